"""A picture as a graph of regions, with features of colour, texture and context.

A region's features are scaled so that the Euclidean distance between two says how unlike the
regions are, with about 1 between unrelated ones. Stored models address the columns by position.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from threading import Lock

import cv2
import numpy as np
from scipy.sparse import csr_array

from inkapp.arrays import Floats, Ints
from inkapp.image import extra
from inkapp.image.array_cache import Arrays, feature_cache
from inkapp.image.labelled import VOID, LabelledPicture, checked_rgb
from inkapp.image.resizing import Pixels, averaged, enlarged, lab, shape_within
from inkapp.image.superpixels import Superpixels
from inkapp.progress import Progress, silent

_SCALES = (0.7, 1.4, 2.8)
"""Of the texture filters, in pixels."""

_OWN, _ALIKE, _NEAR, _WHOLE, _PLACE = 0.15, 0.15, 0.1, 0.1, 0.6
_PATCHES, _BESIDE_PATCHES = 0.7, 0.1
"""The weights of the groups of columns."""


def classic_features(lab: Pixels, regions: Superpixels) -> Floats:
    """Describe colour, texture and place, then the look of similar neighbours and of the whole."""
    own = _own_features(lab, regions)
    places = regions.means(np.indices(lab.shape[:2]).transpose(1, 2, 0) + 0.5) / lab.shape[:2]
    apart, unlike = squared_distances(places, places), squared_distances(own, own)

    def around(reach: float, tolerance: float) -> Floats:
        weights = np.exp(-apart / reach**2 - unlike / tolerance**2) * regions.sizes
        return np.asarray(weights @ own / weights.sum(axis=1, keepdims=True))

    parts = (
        (own, _OWN),
        (around(0.2, 2.5), _ALIKE),
        (around(0.12, np.inf), _NEAR),
        (around(np.inf, np.inf), _WHOLE),
        (np.column_stack([places[:, 0], np.abs(places[:, 1] - 0.5)]), _PLACE),
    )
    return np.column_stack([part * weight for part, weight in parts])


def neural_features(patches: Pixels, lab: Pixels, regions: Superpixels) -> Floats:
    """Average a network's (rows, columns, width) patch features over each region.

    Patches straddle borders, so the region's own colour and texture follow.
    """
    rows, columns, width = patches.shape
    ys, xs = (
        np.arange(size) * cells // size
        for size, cells in zip(regions.index.shape, (rows, columns), strict=True)
    )
    patch = (ys[:, None] * columns + xs).ravel()
    overlaps = csr_array(
        (np.ones(patch.size, np.float32), (regions.index.ravel(), patch)),
        shape=(len(regions), rows * columns),
    )
    sums = overlaps @ patches.reshape(-1, width)
    directions = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return np.column_stack([directions * _PATCHES, _own_features(lab, regions) * _BESIDE_PATCHES])


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Compare each row of `first` with each of `second`."""
    squared = first @ (-2 * second.T)
    squared += (first**2).sum(axis=1)[:, None]
    squared += (second**2).sum(axis=1)
    return np.asarray(squared)


def _own_features(lab: Pixels, regions: Superpixels) -> Floats:
    return np.column_stack([_colour(regions.means(lab)), regions.means(_texture(lab))])


def _colour(lab: Floats) -> Floats:
    """Stretch pale colours apart: a vivid one varies more with the light."""
    return np.column_stack([lab[:, 0] / 20, np.arcsinh(lab[:, 1:] / 6) * 1.2])


def _texture(lab: Pixels) -> Pixels:
    """Return the strength, direction and straightness of detail at each scale."""
    light = np.ascontiguousarray(lab[..., 0])
    maps = []
    for scale in _SCALES:
        blurred = cv2.GaussianBlur(light, (0, 0), scale)
        dx, dy = (cv2.Sobel(blurred, -1, order, 1 - order) * scale for order in (1, 0))
        energy, upright, slanted = (
            cv2.GaussianBlur(each, (0, 0), 2 * scale)
            for each in (dx * dx + dy * dy + 4, dx * dx - dy * dy, 2 * dx * dy)
        )
        maps += [
            np.log(np.abs(light - blurred) + 0.2),
            np.log(energy) / 3,
            1.5 * upright / energy,
            3 * np.hypot(upright, slanted) / energy,
        ]
    chroma = lab[..., 1:] - cv2.GaussianBlur(lab, (0, 0), _SCALES[-1])[..., 1:]
    return np.dstack([*maps, np.log(np.abs(chroma) + 0.3)])


_VERSION = "scene 4"
"""Names the cache's entries. It must change whenever what `_describe` computes does."""

_WORKING_PIXELS = 80_000
_REGIONS = 600
_KEPT_EXAMPLES = 300


@dataclass(frozen=True, eq=False)
class RegionGraph:
    """A picture's region adjacency graph, with features of its regions and edges.

    Attributes:
        index: (h, w) each pixel's region, at the working size.
        features: (regions, width), in half precision.
        edges: (m, 2) regions that touch.
        edge_features: (m, k) reasons, none negative, for the two to have one class.
    """

    index: Ints
    features: Floats
    edges: Ints
    edge_features: Floats


@dataclass(frozen=True, eq=False)
class LabelledGraph:
    """A region graph with each region's commonest class, or -1, and its weight, up to 1."""

    graph: RegionGraph
    labels: Ints
    weights: Floats


class FeatureExtractor:
    """An extractor of region graphs from pictures, with the features of one engine.

    Args:
        engine: "classic", "neural", or "auto" for neural where that is installed. If it then fails
            to load, the cause is logged as a warning and classic is used.
    """

    def __init__(self, engine: str, progress: Progress = silent) -> None:
        self.engine, self._version = "classic", _VERSION
        self._patches: Callable[[Pixels], Pixels] | None = None
        extra.load(engine, lambda: self._load_network(progress), lambda: None)

    def graph(self, rgb: Pixels) -> RegionGraph:
        rgb = checked_rgb(rgb)
        return RegionGraph(*feature_cache().fetch(self._version, rgb, lambda: self._describe(rgb)))

    def example(self, labelled: LabelledPicture) -> LabelledGraph:
        key = self._version, labelled.key
        with _keeping:
            example = _kept.get(key)
        if example is None:
            rgb, ids = labelled.rgb(), labelled.ids()
            if ids.shape != rgb.shape[:2]:
                raise ValueError(f"ids must be {rgb.shape[:2]} like the picture, not {ids.shape}")
            example = _example(self.graph(rgb), ids)
        if labelled.key is not None:
            with _keeping:
                _kept[key] = example
                if len(_kept) > _KEPT_EXAMPLES:
                    del _kept[next(iter(_kept))]
        return example

    def _load_network(self, progress: Progress) -> None:
        progress(0, "Starting the neural engine")
        from inkapp.image.regions.dino import Dino

        dino = Dino(progress)
        self.engine, self._patches = "neural", dino.patches
        self._version = f"{_VERSION} {dino.version}"

    def _describe(self, rgb: Pixels) -> Arrays:
        colours = lab(averaged(rgb, shape_within(rgb.shape, _WORKING_PIXELS)))
        regions = Superpixels.of(colours, _REGIONS)
        if self._patches:
            features = neural_features(self._patches(rgb), colours, regions)
        else:
            features = classic_features(colours, regions)
        index, edges = regions.index.astype(np.uint16), regions.edges.astype(np.int64)
        return [
            index,
            features.astype(np.float16),
            edges,
            _edge_features(regions, colours, features),
        ]


_kept: dict[Hashable, LabelledGraph] = {}
_keeping = Lock()


def _edge_features(regions: Superpixels, colours: Pixels, features: Floats) -> Floats:
    """Give each border's length: plain, then less for a step in colour, an edge or a new look."""
    (a, b), means = regions.edges.T, regions.means(colours)
    steps = [np.linalg.norm(each[a] - each[b], axis=1) for each in (means, features)]
    gaps = np.column_stack([np.zeros(len(a)), *steps, regions.contrasts])
    usual = gaps.sum(axis=0) / max(1, len(gaps)) + 1e-3
    lengths = regions.lengths / np.sqrt(regions.sizes.mean())
    return np.asarray(lengths[:, None] * np.exp(-((gaps / usual) ** 2) / 2), np.float32)


def _example(graph: RegionGraph, ids: Ints) -> LabelledGraph:
    """Count at full size, so that the thinnest scribble is seen."""
    index, count = enlarged(graph.index, ids.shape), len(graph.features)
    votes = np.zeros((count, VOID + 1))
    for class_id in np.flatnonzero(np.bincount(ids[ids >= 0], minlength=VOID)[:VOID]):
        votes[:, class_id] = np.bincount(index[ids == class_id], minlength=count)
    most = votes.max(axis=1)
    labels = np.where(most > 0, votes.argmax(axis=1), -1)
    usual = np.median(most[most > 0]) if most.any() else 1
    return LabelledGraph(
        graph, labels, np.minimum(most / usual, 1) * most / votes.sum(axis=1).clip(1)
    )
