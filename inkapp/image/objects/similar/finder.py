"""Finding the other objects of a picture that are like some examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.labelled import Rgb, checked_rgb
from inkapp.image.objects import boxes
from inkapp.image.objects.features import Features, features_for
from inkapp.image.objects.similar import THRESHOLD, confidence
from inkapp.image.objects.similar.candidates import Candidates, Locator
from inkapp.image.objects.similar.likeness import likeness
from inkapp.image.objects.similar.views import Levels, View, nearest, zoom_for
from inkapp.progress import Progress, silent

_FIRST = 3
"""The first examples set the zoom, so that a correction does not start the work again."""

_VARIED, _MOST_EXAMPLES = 8, 120
"""So many examples get variants, and so many are learned from: the first and the latest."""

_BACKGROUND, _COLD = 250, 0.3
_LAYOUT_SHARE = 0.7
_HEAT_SHARE = 0.3
_SAME_PLACE, _INSIDE, _AS_REJECTED = 0.35, 0.7, 0.5


@dataclass(frozen=True)
class Match:
    """An object that is like the examples.

    Attributes:
        box: Its extent, as x0, y0, x1, y1.
        confidence: The chance that it is right.
    """

    box: tuple[float, float, float, float]
    confidence: float


def find_similar(
    rgb: ArrayLike, boxes: ArrayLike, engine: str = "auto", *, rejected: ArrayLike = ()
) -> list[Match]:
    """Find the other objects of a picture that look like some examples, surest first.

    Args:
        rgb: (height, width, 3) uint8.
        boxes: One or more (x0, y0, x1, y1), each tight around an example. None is returned.
        engine: "classic", "neural", or "auto" for neural where that is installed.
        rejected: Boxes around things that are not wanted.
    """
    rgb = checked_rgb(rgb)
    examples, refused = _checked("boxes", boxes, rgb), _checked("rejected", rejected, rgb)
    if not len(examples):
        raise ValueError("boxes must hold at least one example")
    return Finder(rgb, features_for(engine)).find(examples, refused, examples)


class Finder:
    """A search of one picture, which keeps its features from one set of examples to the next."""

    def __init__(self, rgb: Rgb, features: Features) -> None:
        self._rgb, self._features = rgb, features
        self._limits = np.tile(rgb.shape[1::-1], 2)
        self._levels: Levels | None = None

    def find(
        self,
        examples: Floats,
        rejected: Floats,
        taken: Floats,
        progress: Progress = silent,
        threshold: float = THRESHOLD,
    ) -> list[Match]:
        """Return the other objects, surest first. Boxes are (n, 4), oldest first.

        Args:
            taken: The objects that are not to be found again, such as the examples.
            threshold: The least confidence.
        """
        found, cues = self.weigh(examples, rejected, taken, progress)
        chances = confidence.chances(cues, self._features.engine)
        return [
            Match(tuple(found[index].tolist()), float(chances[index]))
            for index in np.argsort(-chances)
            if chances[index] >= threshold
        ]

    def weigh(
        self, examples: Floats, rejected: Floats, taken: Floats, progress: Progress = silent
    ) -> tuple[Floats, Floats]:
        """Return the boxes that have a place to themselves, and their `confidence.cues`."""
        examples = examples[_ends(len(examples), _MOST_EXAMPLES)]
        levels, size = self._levels_for(examples, progress), _typical_size(examples)
        sheets = {n: levels.variants(examples[n]) for n in _ends(len(examples), _VARIED)}
        progress(0.9, "Comparing")
        marked = levels.marked(examples, progress)
        locator = Locator([*sheets.values(), *marked], levels.covariance)
        found = Candidates.joined([locator.candidates(each) for each in marked])
        found = replace(found, boxes=found.boxes.clip(0, self._limits))
        found = found[_is_open(found.boxes, taken, rejected)]
        if not len(found.boxes):
            return found.boxes, np.zeros((0, len(confidence.CUES)))

        def described(some: Floats) -> Floats:
            views = [each.view for each in marked]
            return _described(locator, views, some)

        seen, own = described(found.boxes), described(examples)
        wanted = np.vstack(
            [own, *(_described(locator, [s.view], s.boxes) for s in sheets.values())]
        )
        cold = seen[found.heat < _COLD][:_BACKGROUND]
        background = np.vstack([described(self._anywhere(size, taken)), cold])
        scores = likeness(seen, wanted, described(rejected[-_MOST_EXAMPLES:]), background)
        kept = _unrivalled(found.boxes, scores + _HEAT_SHARE * found.heat)
        return found.boxes[kept], confidence.cues(found[kept], scores[kept], examples)

    def _levels_for(self, examples: Floats, progress: Progress) -> Levels:
        zoom = zoom_for(_typical_size(examples[:_FIRST]), self._rgb)
        if self._levels is None or self._levels.zoom != zoom:
            self._levels = Levels(self._rgb, zoom, self._features, progress)
        return self._levels

    def _anywhere(self, size: float, taken: Floats) -> Floats:
        """Scatter boxes over the picture. Few fit an object, even where those are crowded."""
        rng, shape = np.random.default_rng(0), (_BACKGROUND, 2)
        places, sides = rng.random(shape) * self._limits[:2], size * rng.lognormal(0, 0.3, shape)
        scattered = boxes.about(places, sides)
        return scattered[(boxes.ious(scattered, taken) < _AS_REJECTED).all(axis=1)]


def _checked(name: str, given: ArrayLike, rgb: Rgb) -> Floats:
    """Return boxes as an (n, 4) array, cut to the picture."""
    try:
        found = np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be rows of x0, y0, x1, y1: {error}") from error
    if len(np.atleast_1d(found)) and found.shape[1:] != (4,):
        raise ValueError(f"{name} must be rows of x0, y0, x1, y1, not of shape {found.shape}")
    found = found.reshape(-1, 4)
    inside = found.clip(0, np.tile(rgb.shape[1::-1], 2))
    is_usable = np.isfinite(found).all(axis=1) & (boxes.sides(inside) >= 1).all(axis=1)
    if not is_usable.all():
        raise ValueError(
            f"{name} must be x0, y0, x1, y1 around at least a pixel of the picture, "
            f"not {found[~is_usable][0].tolist()}"
        )
    return np.asarray(inside)


def _typical_size(found: Floats) -> float:
    return float(np.exp(np.log(boxes.sides(found)).mean()))


def _ends(count: int, most: int) -> list[int]:
    return [index for index in range(count) if index < _FIRST or count - index <= most - _FIRST]


def _described(locator: Locator, views: Sequence[View], found: Floats) -> Floats:
    """Join what is in the middle of each box to its layout, in the view that suits its size."""
    homes, parts = nearest([view.object_size for view in views], found), []
    for index, view in enumerate(views):
        own = found[homes == index]
        middle, layout = view.on_grid(own, 2, 0.2).mean(axis=1), locator.layout(view, own)
        parts.append(
            np.hstack([_scaled(middle, 1 - _LAYOUT_SHARE), _scaled(layout, _LAYOUT_SHARE)])
        )
    return np.vstack(parts)[np.argsort(np.argsort(homes, kind="stable"))]


def _scaled(rows: Floats, energy: float) -> Floats:
    return np.asarray(rows * energy**0.5 / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


def _are_rivals(first: Floats, second: Floats) -> Bools:
    """Tell for each pair whether they overlap too much to be two objects."""
    common = boxes.intersections(first[:, None], second)
    own, other = boxes.areas(first)[:, None], boxes.areas(second)
    is_inside = common > _INSIDE * np.minimum(own, other)
    return np.asarray(is_inside | (common > _SAME_PLACE * (own + other - common)))


def _is_open(found: Floats, taken: Floats, rejected: Floats) -> Bools:
    is_taken = _are_rivals(found, taken).any(axis=1)
    is_rejected = (boxes.ious(found, rejected) > _AS_REJECTED).any(axis=1)
    return np.asarray((boxes.sides(found).min(axis=1) >= 1) & ~is_taken & ~is_rejected)


def _unrivalled(found: Floats, scores: Floats) -> Ints:
    """Suppress non-maxima. Return the indices of the rest, best first."""
    kept, left = [], np.argsort(-scores)
    while len(left):
        kept.append(left[0])
        left = left[1:][~_are_rivals(found[left[:1]], found[left[1:]])[0]]
    return np.array(kept)
