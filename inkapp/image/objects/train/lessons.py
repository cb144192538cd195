"""Turning marked pictures into augmented views, each with its truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bools, Bytes, Floats, Ints
from inkapp.geometry import Bounds, Box
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import Detection, MarkedPicture, extents
from inkapp.image.objects.pyramid import Pyramid
from inkapp.image.objects.views import Backbone, View, Viewer
from inkapp.threads import in_threads

WINDOW = 448
"""The longest side of a view, in its own pixels."""

MOST_VIEWS = 12
"""Of one level of one picture."""

ZOOM_JITTER, STRETCH = 0.3, 0.1
"""In octaves, either way."""

TONE, TINT = 0.35, 0.03
"""The spreads of the logarithms of gamma and gain, and of each channel's gain."""

TURNS = (1, 6, 3, 0, 4, 2, 5, 7, 0, 1)
"""Upright and mirrored views come more often, as some things have a right way up."""

OUTLINE_SIDE = 32
_UNKNOWN_SIDE = 128


@dataclass(frozen=True, eq=False)
class Lesson:
    """A view, and the truth in its coordinates.

    Attributes:
        objects: (n, 4) boxes, cut to the view.
        labels: (n,) their classes.
        shown: (n,) the share of each that is in view.
        outlines: (n, side, side) how much of each cell of its box it covers, from 0 to 255.
        outlined: (n,) whether that is known.
        rejected: (m, 4) boxes.
        unknown: A coarse map over the view, of where nothing is known.
        is_complete: Whether there are no other objects.
    """

    view: View
    objects: Floats
    labels: Ints
    shown: Floats
    outlines: Bytes
    outlined: Bools
    rejected: Floats
    unknown: Bools
    is_complete: bool

    @cached_property
    def is_cut_off(self) -> Bools:
        """Whether so little of each object is in view that it may or may not be found."""
        return self.shown <= 0.6

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (*self.view.maps, self.outlines))

    def is_unknown(self, places: Floats) -> Bools:
        cells = places[:, ::-1] * np.divide(self.unknown.shape, self.view.frame.shape)
        rows, columns = cells.astype(int).clip(0, np.subtract(self.unknown.shape, 1)).T
        return np.asarray(self.unknown[rows, columns])


def lessons_of(
    picture: MarkedPicture,
    classes: Sequence[str],
    pyramid: Pyramid,
    backbone: Backbone,
    pixels: float,
    random: np.random.Generator,
) -> list[Lesson]:
    """Cut views of about so many pixels in all. Every level gets one at least."""
    objects, rejected = extents(picture.objects), extents(picture.rejected)
    labels = np.array([classes.index(each.class_name) for each in picture.objects], int)
    outlined = np.array([not isinstance(each.shape, Box) for each in picture.objects], bool)
    outlines = np.zeros((len(objects), OUTLINE_SIDE, OUTLINE_SIDE), np.uint8)
    for index in np.flatnonzero(outlined).tolist():
        outlines[index] = _outline(picture.objects[index])
    viewer = Viewer(picture.rgb, backbone)

    def lesson(window: tuple[int, Bounds, Floats, int, Floats]) -> Lesson:
        level, area, zoom, turn, tones = window
        view = viewer.view(area, zoom, level, turn, tones)
        cut, shown = _in_view(view, objects)
        wrong, shown_of_wrong = _in_view(view, rejected)
        kept = shown > 0
        return Lesson(
            view,
            cut[kept],
            labels[kept],
            shown[kept],
            _turned(outlines[kept], turn),
            (outlined & (shown > 0.97))[kept],
            wrong[shown_of_wrong > 0.8],
            _turned(_unknown(picture, area)[None], turn)[0],
            picture.is_complete,
        )

    windows = _windows(picture, pyramid, pixels, random)
    return in_threads(lesson, ((*each, _tones(viewer.exposure, random)) for each in windows))


def _windows(
    picture: MarkedPicture, pyramid: Pyramid, pixels: float, random: np.random.Generator
) -> Iterator[tuple[int, Bounds, Floats, int]]:
    """Yield the level, area, zoom and turn of each view. Each goes to the least seen mark.

    Of those that are seen as little, a rare class comes first.
    """
    frame, marks = picture.frame, extents([*picture.objects, *picture.rejected])
    names = [each.class_name for each in (*picture.objects, *picture.rejected)]
    _, labels, counts = np.unique(np.array(names, str), return_inverse=True, return_counts=True)
    commonness = counts[labels] / counts.max(initial=1)
    homes = pyramid.levels_of(boxes.sizes(marks))
    shares, spare = np.sqrt([np.sum(homes == level) + 1 for level in pyramid.levels]), 0.0
    # Coarse levels are small, and leave what they cannot use to the finer ones.
    for level, share in zip(pyramid.levels[::-1], shares[::-1] / shares.sum(), strict=True):
        spare += share * pixels
        places = boxes.centres(marks[homes == level])
        visits = (random.random(len(marks)) * commonness)[homes == level]
        first = random.integers(len(TURNS))
        for count in range(MOST_VIEWS):
            if count and spare <= 0:
                break
            octaves = random.uniform(-1, 1, 3) @ [[ZOOM_JITTER] * 2, [STRETCH, 0], [0, STRETCH]]
            zoom = pyramid.zoom_at(level) * 2**octaves
            is_free = not len(places) or (picture.is_complete and count % 4 == 3)
            centre = random.random(2) * frame[2:] if is_free else places[visits.argmin()]
            size = np.minimum(WINDOW / zoom, frame[2:]).round().clip(1)
            corner = (centre - size * random.uniform(0.25, 0.75, 2)).clip(0, frame[2:] - size)
            area = Bounds(*map(int, corner), *map(int, corner + size))
            visits += boxes.holds(area, places)
            spare -= prod(size * zoom)
            yield level, area, zoom, TURNS[(first + count) % len(TURNS)] if count else 0


def _tones(curve: Floats, random: np.random.Generator) -> Floats:
    gamma, gain = np.exp(random.uniform(-TONE, TONE, 2))
    return np.asarray(curve[None, :, None] ** gamma * gain * np.exp(random.normal(0, TINT, 3)))


def _in_view(view: View, found: Floats) -> tuple[Floats, Floats]:
    """Return boxes as the view shows them, and the share of each that it shows."""
    whole = view.inward(found)
    cut = boxes.clipped(whole, view.frame)
    return cut, boxes.areas(cut) / np.maximum(boxes.areas(whole), 1e-9)


def _outline(found: Detection) -> Bytes:
    left, top, right, bottom = map(round, found.box)
    area = Bounds(left, top, max(right, left + 1), max(bottom, top + 1))
    pixels = found.shape.mask(area).over(area) * np.uint8(255)
    shrunk = cv2.resize(pixels, (OUTLINE_SIDE, OUTLINE_SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(shrunk, np.uint8)


def _unknown(picture: MarkedPicture, area: Bounds) -> Bools:
    if not picture.unknown:
        return np.zeros((1, 1), bool)
    step = max(max(area.shape) // _UNKNOWN_SIDE, 1)
    return picture.unknown.over(area)[::step, ::step]


def _turned(images: NDArray[Any], turn: int) -> NDArray[Any]:
    """Turn a stack of images as a view is turned."""
    images = images[:, :: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
    return np.array(images.transpose(0, 2, 1) if turn & 4 else images, order="C")
