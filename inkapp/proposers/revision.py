"""Revising suggested masks by hints, and how far scribbles spread over them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bools
from inkapp.errors import InkappError
from inkapp.geometry import Mask, union
from inkapp.image.resizing import Pixels
from inkapp.models.regions import connected_regions
from inkapp.project.objects import Origin, PictureObject, State
from inkapp.project.picture_page import SEGMENT, PicturePage

SEEDS_ACROSS = 48
ALIKE = 30
"""Colours that are closer than this, in RGB, are taken for one surface."""

MOST_SAMPLES = 128
FLOOD = 0.6
"""An answer that surrounds this share of the seeds has ignored them, as the neural engine may."""

Scribbles = NDArray[np.int8]


class Labelling:
    """Held masks as a class for each pixel, which can be split back into the same instances.

    Attributes:
        ids: (h, w). 0 is the background, and the `first` classes have the numbers from 1.
    """

    def __init__(
        self, objects: Sequence[PictureObject], first: Sequence[str], page: PicturePage
    ) -> None:
        self._objects, self._page = objects, page
        self._names = list(dict.fromkeys([*first, *(each.class_name for each in objects)]))
        if len(self._names) > np.iinfo(np.uint8).max:
            raise InkappError("Too many classes are suggested here. Confirm or reject some first.")
        self.ids = np.zeros(page.frame.shape, np.uint8)
        for each in objects:
            each.shape.mask(page.frame).stamp(self.ids, self._names.index(each.class_name) + 1)

    def revised(self, ids: Pixels) -> list[PictureObject]:
        """Return the objects that new classes for the pixels change, and any that they add.

        Changed pixels leave their objects, and join one of their class that they touch. Those of
        confirmed masks and polygons join none.
        """
        changed, frame = ids != self.ids, self._page.frame
        lost = Mask.of(changed)
        labels = (each.shape for each in self._page.confirmed if each.shape.is_solid)
        won = lost.without(shape.mask(frame) for shape in labels).over(frame)
        shapes = {each.id: each.shape.mask(frame).without([lost]) for each in self._objects}
        added = []
        for label in filter(None, np.unique(ids[won])):
            name = self._names[label - 1]
            own = [each.id for each in self._objects if each.class_name == name]
            for part in connected_regions(won & (ids == label)):
                around = part.grown(1)
                if key := next((key for key in own if shapes[key].meets(around)), None):
                    shapes[key] = union(shapes[key], part)
                else:
                    added.append(segmented(name, part))
        revised = (each for each in self._objects if shapes[each.id] is not each.shape)
        return [*(replace(each, shape=shapes[each.id]) for each in revised), *added]


def segmented(class_name: str, mask: Mask) -> PictureObject:
    return PictureObject(
        class_name, mask, state=State.SUGGESTED, origin=Origin.MODEL, proposer=SEGMENT
    )


def spread(
    ids: Pixels, scribbles: Scribbles, rgb: Pixels, segment: Callable[[Scribbles], Pixels]
) -> Pixels:
    """Return `ids` with each scribbled class grown into the regions that are contradicted.

    Each is segmented as one object, against the other scribbles and a lattice of seeds from `ids`.
    Asking about all classes at once would move boundaries that the user has not questioned.
    """
    marked, step = scribbles >= 0, max(max(ids.shape) // SEEDS_ACROSS, 1)
    wrong = marked & (scribbles != ids)
    zone = _regions_under(ids, wrong)
    seeds = _seeds(ids, zone, rgb, rgb[wrong], step) & ~marked
    revised = ids.copy()
    for label in np.unique(scribbles[wrong]):
        own, rivals = scribbles == label, seeds & (ids != label)
        question = np.full(ids.shape, -1, np.int8)
        question[rivals | marked], question[own] = 0, 1
        won = _without_dots(segment(question) > 0, step**2 / 2)
        if won[rivals].sum() > FLOOD * rivals.sum():
            won &= cv2.dilate(rivals.view(np.uint8), np.ones((2 * step + 1,) * 2, np.uint8)) == 0
        revised[won & zone] = label
    revised[marked] = scribbles[marked]
    return revised


def _regions_under(ids: Pixels, wrong: Bools) -> Bools:
    zone = np.zeros(ids.shape, bool)
    for label in np.unique(ids[wrong]):
        inside = ids == label
        _, parts = cv2.connectedComponents(inside.view(np.uint8))
        zone |= np.isin(parts, np.unique(parts[wrong & inside]))
    return zone


def _seeds(ids: Pixels, zone: Bools, rgb: Pixels, corrected: Pixels, step: int) -> Bools:
    """Leave out boundaries, and whatever in `zone` looks like the colours being corrected."""
    lattice = np.s_[step // 2 :: step, step // 2 :: step]
    coarse, square = np.ascontiguousarray(ids[lattice]), np.ones((3, 3), np.uint8)
    samples = corrected[:: len(corrected) // MOST_SAMPLES + 1].astype(float)
    gaps = np.linalg.norm(rgb[lattice][:, :, None] - samples, axis=-1)
    doubted = zone[lattice] & (gaps < ALIKE).any(axis=-1)
    seeds = np.zeros(ids.shape, bool)
    seeds[lattice] = (cv2.erode(coarse, square) == cv2.dilate(coarse, square)) & ~doubted
    return seeds


def _without_dots(won: Bools, least_area: float) -> Bools:
    """Fill small holes. Seeds are hard marks, so each that is overrun leaves one."""
    _, holes, stats, _ = cv2.connectedComponentsWithStats((~won).view(np.uint8), connectivity=4)
    return np.asarray(won | (stats[:, cv2.CC_STAT_AREA] < least_area)[np.asarray(holes, np.int32)])
