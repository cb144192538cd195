"""What all writers share: images of class ids, and the phrases for what is lost."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.errors import InkappError
from inkapp.formats.annotations.reading import attributes_of, text_of
from inkapp.formats.exchange import BACKGROUND, Covering, PictureLabels, mask_table
from inkapp.formats.masks.folder import one_line
from inkapp.formats.masks.png import MOST_CLASSES
from inkapp.formats.review import score_of
from inkapp.formats.writer import Classes
from inkapp.geometry import Bounds, Mask, Shape
from inkapp.project.attributes import Value
from inkapp.project.objects import PictureObject

EMPTY_OBJECTS = "objects that cover no pixel"
OVERLAPS = "overlapping objects"


def losses(*cases: tuple[object, str]) -> tuple[str, ...]:
    """Return the phrases whose conditions hold."""
    return tuple(phrase for condition, phrase in cases if condition)


def is_instance(each: PictureObject, classes: Classes) -> bool:
    """Tell an object from a patch that a partial picture marks as background."""
    return each.class_name != BACKGROUND or BACKGROUND in classes


def instances(objects: Covering, classes: Classes) -> Covering:
    return [pair for pair in objects if is_instance(pair[0], classes)]


def as_given(attributes: Mapping[str, Value], given: Mapping[str, Any]) -> dict[str, Any]:
    """Give back the JSON values that were read as text or left out, unless they have been set."""
    read = attributes_of(given)
    unchanged = (
        (key, value)
        for key, value in given.items()
        if repr(read.get(text_of(key))) == repr(attributes.get(text_of(key)))
    )
    return {**attributes, **dict(unchanged)}


def score_field(each: PictureObject, given: Mapping[str, Any]) -> dict[str, Any]:
    """A suggestion keeps the score that it was `given`, to the digit. A label has none."""
    if (score := score_of(each)) is None:
        return {"score": None} if given.get("score", 0) is None else {}
    return {"score": given["score"] if given.get("score") == each.confidence else score}


def extent(shape: Shape, mask: Mask, frame: Bounds) -> Floats:
    """Return the corners of a shape's box inside the frame, given its pixels."""
    return mask.bounds.corners if (exact := shape.exact_box(frame)) is None else exact


def class_image(labels: PictureLabels, objects: Covering, classes: Classes) -> Ints:
    """Paint class ids, which count from 1 since 0 is the background."""
    if len(classes) >= MOST_CLASSES:
        raise InkappError(
            f"Masks hold {MOST_CLASSES - 1} classes, not {len(classes):,}. Export as COCO instead."
        )
    return labels.class_ids(mask_table(classes), objects)


def overlap(objects: Covering, class_ids: Ints) -> bool:
    """Tell whether a class image hides part of an object that it was painted from."""
    pixels = (np.count_nonzero(m.pixels) for each, m in objects if each.class_name != BACKGROUND)
    return bool(sum(pixels) > np.count_nonzero(class_ids > 0))


def line_breaks(classes: Classes) -> tuple[bool, str]:
    return any(name != one_line(name) for name in classes), "line breaks in class names"
