"""Pairing the objects that two people, or a person and a model, made of one item."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import cast

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry import Bounds, Box, Keypoints, Mask, Shape, iou
from inkapp.geometry.bounds import extent_of
from inkapp.image.objects import boxes
from inkapp.ink.strokes import merge_pieces
from inkapp.project.objects import InkObject, PictureObject, SomeObject

LEAST_IOU = 0.5

REACH = 0.02
"""Points and lines have no area, so they grow by this share of the picture's longer side."""

Pairs = list[tuple[int, int]]


def match_objects(
    first: Sequence[SomeObject], second: Sequence[SomeObject], frame: Bounds | None = None
) -> Pairs:
    """Pair objects of the same class, one to one, and return their indices in `first`'s order.

    Symbols pair if they have the same ink, so both sides must number their strokes alike. The
    objects of a picture, which need its `frame`, pair at an IoU of `LEAST_IOU`: of their boxes if
    either is only a box, and otherwise of their pixels. As many are paired as can be, and among
    such pairings the one that overlaps most is taken.
    """
    groups = defaultdict[Hashable, tuple[list[int], list[int]]](lambda: ([], []))
    for side, objects in enumerate((first, second)):
        for index, each in enumerate(objects):
            groups[_must_share(each)][side].append(index)
    pairs: Pairs = []
    for ours, theirs in groups.values():
        if not (ours and theirs) or isinstance(first[ours[0]], InkObject):
            pairs += zip(ours, theirs, strict=False)
            continue
        assert frame is not None
        shapes = (
            [cast(PictureObject, objects[index]).shape for index in indices]
            for objects, indices in ((first, ours), (second, theirs))
        )
        overlaps = shape_ious(next(shapes), next(shapes), frame)
        pairs += ((ours[row], theirs[column]) for row, column in _assigned(overlaps))
    return sorted(pairs)


def _must_share(each: object) -> Hashable:
    if isinstance(each, InkObject):
        return each.class_name, merge_pieces(each.pieces)
    assert isinstance(each, PictureObject)
    return each.class_name, each.shape.dimension


def _assigned(overlaps: Floats) -> Pairs:
    """One more pair is worth more than all the overlaps together."""
    from scipy.optimize import linear_sum_assignment  # The window starts without it.

    worth = np.where(overlaps >= LEAST_IOU, len(overlaps) + overlaps, 0)
    best = zip(*linear_sum_assignment(worth, maximize=True), strict=True)
    return [(int(row), int(column)) for row, column in best if worth[row, column]]


def shape_ious(first: Sequence[Shape], second: Sequence[Shape], frame: Bounds) -> Floats:
    """Return the (n, m) overlaps. Only shapes whose boxes meet have their pixels compared."""
    (own_boxes, ours), (other_boxes, theirs) = _covers(first, frame), _covers(second, frame)
    ious = boxes.ious(own_boxes, other_boxes)
    for row, column in np.argwhere(ious).tolist():
        if (own := ours[row]) and (other := theirs[column]):
            ious[row, column] = iou(own, other)
    # A shape with no area still agrees with its own copy.
    for row in np.flatnonzero(boxes.areas(own_boxes) == 0).tolist():
        ious[row] = [first[row].equals(each) for each in second]
    return ious


def _covers(shapes: Sequence[Shape], frame: Bounds) -> tuple[Floats, Sequence[Mask | None]]:
    corners, masks = zip(*(_cover(each, frame) for each in shapes), strict=True)
    return np.reshape(corners, (-1, 4)), masks


def _cover(shape: Shape, frame: Bounds) -> tuple[Floats, Mask | None]:
    """Return the corners of a shape's box, and its pixels unless it says no more than that box."""
    corners = shape.exact_box(frame)
    if corners is not None and isinstance(shape, Box | Keypoints) and not shape.is_solid:
        return corners, None
    mask = shape.mask(frame)
    if mask and shape.dimension < 2:
        mask = mask.grown(round(REACH * max(frame.shape)))
    elif (vertices := shape.exact_polygon(frame)) is not None:
        return np.reshape(extent_of(vertices), (2, 2)), mask
    return mask.bounds.corners if corners is None else corners, mask
