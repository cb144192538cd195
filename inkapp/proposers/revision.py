"""Revising suggested masks by hints, and how far scribbles spread over them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bools
from inkapp.errors import InkappError
from inkapp.geometry import NO_PIXELS, Mask, Polygon, crumbs, union
from inkapp.geometry.conversion import converted, kind_of
from inkapp.image.resizing import Pixels
from inkapp.project.objects import Origin, PictureObject, State, new_id
from inkapp.project.picture_page import DETECT, POINTED, SEGMENT, SIMILAR, PicturePage

SEEDS_ACROSS = 48
ALIKE = 30
"""Colours that are closer than this, in RGB, are taken for one surface."""

MOST_SAMPLES = 128
FLOOD = 0.6
"""An answer that surrounds this share of the seeds has ignored them, as the neural engine may."""

_SINGLED_OUT = (POINTED, DETECT, SIMILAR)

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
        self._masks = {each.id: each.shape.mask(page.frame) for each in objects}
        for each in objects:
            self._masks[each.id].stamp(self.ids, self._names.index(each.class_name) + 1)

    def revised(self, ids: Pixels, scribbles: Scribbles) -> list[PictureObject]:
        """Return the objects that new classes for the pixels change, and any that they add.

        Changed pixels leave their objects, and join those of their class. Pixels of confirmed masks
        and polygons join none.
        """
        ids, frame = self._without_crumbs(ids, scribbles), self._page.frame
        lost = Mask.of(ids != self.ids)
        labels = (each.shape for each in self._page.confirmed if each.shape.is_solid)
        won = lost.without(shape.mask(frame) for shape in labels).over(frame)
        objects = {each.id: each for each in self._objects}
        shapes = {key: mask.without([lost]) for key, mask in self._masks.items()}
        for label in filter(None, np.unique(ids[won])):
            name = self._names[label - 1]
            own = [each for each in self._objects if each.class_name == name]
            pixels, strokes = Mask.of(won & (ids == label)), Mask.of(scribbles == label)
            shapes |= _grown(own, shapes, pixels, strokes)
            for key in [key for key in shapes if key not in objects]:
                objects[key] = replace(segmented(name, shapes[key]), id=key)
        return [
            replace(each, shape=converted(shapes[key], kind_of(each.shape), frame))
            for key, each in objects.items()
            if shapes[key] is not self._masks.get(key)
        ]

    def _without_crumbs(self, ids: Pixels, scribbles: Scribbles) -> Pixels:
        """Give the last crumbs of an object to the class that has taken most of it."""
        changed, ids, frame = Mask.of(ids != self.ids), ids.copy(), self._page.frame
        for mask in filter(changed.meets, self._masks.values()):
            rest, area = mask.without([changed]), mask.bounds.within(frame)
            is_marked = (scribbles[rest.bounds.within(frame)][rest.pixels] >= 0).any()
            if not is_marked and crumbs.is_crumbs(rest, mask):
                rest.stamp(ids, int(np.bincount(ids[area][mask.pixels]).argmax()))
        return ids


def _grown(
    objects: Sequence[PictureObject], shapes: Mapping[int, Mask], pixels: Mask, strokes: Mask
) -> dict[int, Mask]:
    """Share out a class's new pixels. Return the masks of its objects, old and new, by their ids.

    A part joins the objects that it touches into one, but for instances that no stroke lies on.
    One that touches none starts an object if it holds a stroke, and otherwise goes with the
    nearest that does. So a stroke never adds more than one object.
    """
    masks = {each.id: shapes[each.id] for each in objects}
    apart = {o.id for o in objects if o.proposer in _SINGLED_OUT and not masks[o.id].meets(strokes)}
    loose = []
    for part in pixels.parts():
        around = part.grown(1)
        touched = [key for key, mask in masks.items() if mask.meets(around)]
        if joined := [key for key in touched if key not in apart] or touched[:1]:
            whole = union(part, *filter(None, map(masks.get, joined)))
            masks |= dict.fromkeys(joined, NO_PIXELS) | {joined[0]: whole}
        elif part.meets(strokes):
            masks[new_id()] = part
        else:
            loose.append(part)
    stroked = [key for key, mask in masks.items() if mask.meets(strokes)]
    for part in loose if stroked else ():
        key = min(stroked, key=lambda key: masks[key].bounds.gap(part.bounds))
        masks[key] = union(masks[key], part)
    return masks


def is_revisable(each: PictureObject) -> bool:
    """Tell whether an object is a suggested mask or polygon that hints may change."""
    is_free = not (each.is_confirmed or each.traits.protection)
    return is_free and kind_of(each.shape) in (Mask.name, Polygon.name)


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
