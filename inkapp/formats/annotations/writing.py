"""What all writers share: class ids, label images, and the phrases for what is lost."""

from collections.abc import Iterator, Sequence

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.errors import InkappError
from inkapp.formats.exchange import Classes, PictureLabels
from inkapp.formats.masks.folder import one_line
from inkapp.formats.masks.png import MOST_CLASSES, UNLABELLED
from inkapp.geometry import Bounds, Box, Mask, Shape, paint
from inkapp.project.objects import PictureObject

ATTRIBUTES, TAGS, VOID = "attributes", "tags", "unlabelled pixels"
EMPTY_OBJECTS = "objects that cover no pixel"
OVERLAPS = "overlapping objects"
FIGURES = "shapes other than as pixels"


def class_id(each: PictureObject, classes: Classes) -> int:
    """Count from 1, since 0 is the background."""
    return classes.index(each.class_name) + 1


def losses(*cases: tuple[object, str]) -> tuple[str, ...]:
    """Return the phrases whose conditions hold."""
    return tuple(phrase for condition, phrase in cases if condition)


def has_attributes(labels: PictureLabels) -> bool:
    return any(each.traits.attributes for each in labels.objects)


def has_void(labels: PictureLabels) -> bool:
    return bool(labels.void and open_void(labels))


def open_void(labels: PictureLabels) -> Mask:
    """Return the unlabelled pixels that no object has since covered."""
    area = labels.void.bounds & labels.frame
    if area.is_empty:
        return labels.void.mask(labels.frame)
    covered = paint((each.shape.mask(area) for each in labels.objects), area)
    return Mask.of(labels.void.over(area) & ~covered, *area[:2])


def covering(labels: PictureLabels) -> Iterator[tuple[PictureObject, Mask]]:
    """Yield the objects that cover a pixel, each with its pixels."""
    for each in labels.objects:
        if mask := each.shape.mask(labels.frame):
            yield each, mask


def extent(shape: Shape, mask: Mask, frame: Bounds) -> Floats:
    """Return the corners of a box that is in the frame, or else those of the shape's pixels."""
    if isinstance(shape, Box):
        return shape.points.clip(frame[:2], frame[2:])
    return np.array(mask.bounds, float).reshape(2, 2)


def label_image(labels: PictureLabels, masks: Sequence[Mask], ids: Sequence[int]) -> Ints:
    """Paint masks from the bottom up, over the background and the unlabelled pixels."""
    image = np.zeros(labels.frame.shape, np.int16)
    labels.void.mask(labels.frame).stamp(image, UNLABELLED)
    for mask, number in zip(masks, ids, strict=True):
        mask.stamp(image, number)
    return image


def overlap(masks: Sequence[Mask], image: Ints) -> bool:
    """Tell whether any of the masks that a label image was painted from hides another."""
    return bool(sum(np.count_nonzero(mask.pixels) for mask in masks) > np.count_nonzero(image > 0))


def check_mask_classes(classes: Classes) -> None:
    if len(classes) >= MOST_CLASSES:
        raise InkappError(
            f"Masks hold {MOST_CLASSES - 1} classes, not {len(classes):,}. Export as COCO instead."
        )


def line_breaks(classes: Classes) -> tuple[bool, str]:
    return any(name != one_line(name) for name in classes), "line breaks in class names"
