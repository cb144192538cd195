"""Pictures as a picture model sees them: described regions, and what their labels say of each."""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from threading import Lock

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.errors import InkappError
from inkapp.image import extra
from inkapp.image.appearance import classic_features, neural_features
from inkapp.image.array_cache import Arrays, feature_cache
from inkapp.image.labelled import VOID, Labelled
from inkapp.image.regions import Regions
from inkapp.image.resizing import Pixels, averaged, enlarged, lab, shape_within
from inkapp.progress import Progress, silent

_VERSION = "scene 4"
"""Names the cache's entries. It must change whenever what `_describe` computes does."""

_WORKING_PIXELS = 80_000
_REGIONS = 600
_KEPT_EXAMPLES = 300

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Scene:
    """The regions of a picture.

    Attributes:
        index: (h, w) each pixel's region, at the working size.
        features: (regions, width), in half precision.
        edges: (m, 2) regions that touch.
        ties: (m, k) reasons, none negative, for the two to have one class.
    """

    index: Ints
    features: Floats
    edges: Ints
    ties: Floats


@dataclass(frozen=True, eq=False)
class Example:
    """A scene with the commonest class of each region, or -1, and how far that counts, up to 1."""

    scene: Scene
    labels: Ints
    weights: Floats


class Describer:
    """Turns pictures into scenes, with the features of one engine.

    Args:
        engine: "classic", "neural", or "auto" for neural where that is installed. If it then fails
            to load, the cause is logged as a warning and classic is used.
    """

    def __init__(self, engine: str, progress: Progress = silent) -> None:
        self.engine, self._maker = "classic", _VERSION
        self._patches: Callable[[Pixels], Pixels] | None = None
        if engine == "neural":
            self._load_network(progress)
        elif engine == "auto" and extra.is_installed():
            try:
                self._load_network(progress)
            except InkappError as error:
                _log.warning("%s Carrying on with the classic engine.", error)

    def scene(self, rgb: Pixels) -> Scene:
        if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size:
            raise ValueError(f"rgb must be (height, width, 3) uint8, not {rgb.shape} {rgb.dtype}")
        return Scene(*feature_cache().fetch(self._maker, rgb, lambda: self._describe(rgb)))

    def example(self, labelled: Labelled) -> Example:
        key = self._maker, labelled.key
        with _keeping:
            example = _kept.get(key)
        if example is None:
            rgb, ids = labelled.rgb(), labelled.ids()
            if ids.shape != rgb.shape[:2]:
                raise ValueError(f"ids must be {rgb.shape[:2]} like the picture, not {ids.shape}")
            example = _example(self.scene(rgb), ids)
        if labelled.key is not None:
            with _keeping:
                _kept[key] = example
                if len(_kept) > _KEPT_EXAMPLES:
                    del _kept[next(iter(_kept))]
        return example

    def _load_network(self, progress: Progress) -> None:
        extra.require_installed()
        progress(0, "Starting the neural engine")
        from inkapp.image.dino import Dino

        dino = Dino(progress)
        self.engine, self._patches = "neural", dino.patches
        self._maker = f"{_VERSION} {dino.version}"

    def _describe(self, rgb: Pixels) -> Arrays:
        colours = lab(averaged(rgb, shape_within(rgb.shape, _WORKING_PIXELS)))
        regions = Regions.of(colours, _REGIONS)
        if self._patches:
            features = neural_features(self._patches(rgb), colours, regions)
        else:
            features = classic_features(colours, regions)
        index, edges = regions.index.astype(np.uint16), regions.edges.astype(np.int64)
        return [index, features.astype(np.float16), edges, _ties(regions, colours, features)]


_kept: dict[Hashable, Example] = {}
_keeping = Lock()


def _ties(regions: Regions, colours: Pixels, features: Floats) -> Floats:
    """Give each border's length: plain, then less for a step in colour, an edge or a new look."""
    (a, b), means = regions.edges.T, regions.means(colours)
    steps = [np.linalg.norm(each[a] - each[b], axis=1) for each in (means, features)]
    gaps = np.column_stack([np.zeros(len(a)), *steps, regions.contrasts])
    usual = gaps.sum(axis=0) / max(1, len(gaps)) + 1e-3
    lengths = regions.lengths / np.sqrt(regions.sizes.mean())
    return np.asarray(lengths[:, None] * np.exp(-((gaps / usual) ** 2) / 2), np.float32)


def _example(scene: Scene, ids: Ints) -> Example:
    """Count at full size, so that the thinnest scribble is seen."""
    index, count = enlarged(scene.index, ids.shape), len(scene.features)
    votes = np.zeros((count, VOID + 1))
    for class_id in np.flatnonzero(np.bincount(ids[ids >= 0], minlength=VOID)[:VOID]):
        votes[:, class_id] = np.bincount(index[ids == class_id], minlength=count)
    most = votes.max(axis=1)
    labels = np.where(most > 0, votes.argmax(axis=1), -1)
    usual = np.median(most[most > 0]) if most.any() else 1
    return Example(scene, labels, np.minimum(most / usual, 1) * most / votes.sum(axis=1).clip(1))
