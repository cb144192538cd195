"""What all writers share: images of class ids, and the phrases for what is lost."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats.annotations.reading import attributes_of, text_of
from inkapp.formats.annotations.review_file import Review
from inkapp.formats.exchange import BACKGROUND, Covering, PictureLabels, mask_table
from inkapp.formats.masks.folder import one_line
from inkapp.formats.masks.png import MOST_CLASSES
from inkapp.formats.review import awaits_review, score_of
from inkapp.formats.writer import Classes
from inkapp.geometry import Bounds, Keypoints, Shape
from inkapp.geometry.bounds import Extent, extent_of
from inkapp.project.attributes import Value
from inkapp.project.objects import PictureObject, SourceFields

EMPTY_OBJECTS = "objects that cover no pixel"
KEYPOINTS = "keypoints"
OVERLAPS = "overlapping objects"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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


def single_objects(labels: PictureLabels, classes: Classes) -> list[PictureObject]:
    """List the instances, for a writer that `drops_crowds`."""
    return [o for o in labels.objects if is_instance(o, classes) and not o.traits.is_crowd]


def name_from(format_name: str, source: SourceFields) -> str:
    """Be a writer's `name_in`, for a format whose reader keeps a picture's `name`."""
    return str(source.get(format_name, {}).get("name", ""))


def without_keypoints(shape: Shape) -> Shape:
    """Return the outline or box of an object that has keypoints, and any other shape as it is."""
    return (shape.region or shape.box) if isinstance(shape, Keypoints) else shape


def box_in(shape: Shape, frame: Bounds) -> Extent | None:
    """Return the sides of a shape's box in the frame, if any. Pixels are the last resort."""
    points = shape.exact_box(frame)
    if points is None and (points := shape.exact_polygon(frame)) is None:
        return mask.bounds if (mask := shape.mask(frame)) else None
    left, top, right, bottom = extent = extent_of(points)
    return extent if left < right and top < bottom else None


def review_of(labels: PictureLabels, written: Sequence[PictureObject]) -> Review | None:
    """Describe a picture by its objects in the shapes that they will be read in."""
    accepted, partial = not awaits_review(labels), not labels.is_complete
    if accepted and not partial:
        return None
    return Review.of(replace(labels, objects=tuple(written), accepted=accepted, partial=partial))


def decimal(value: float, places: int) -> str:
    """Spell a number with no exponent and no needless zeros."""
    return f"{value:z.{places}f}".rstrip("0").rstrip(".")


def class_image(labels: PictureLabels, objects: Covering, classes: Classes) -> Ints:
    """Paint class ids, which count from 1 since 0 is the background."""
    if not {each.class_name for each, _ in objects}.isdisjoint(mask_table(classes)[MOST_CLASSES:]):
        refuse_for_masks(classes)
    return labels.class_ids(mask_table(classes), objects)


def refuse_for_masks(classes: Classes) -> NoReturn:
    raise InkappError(
        f"Masks hold {MOST_CLASSES - 1} classes, but {len(classes):,} are in use. "
        "Export as COCO instead."
    )


def overlap(objects: Covering, class_ids: Ints) -> bool:
    """Tell whether a class image hides part of an object that it was painted from."""
    pixels = (np.count_nonzero(m.pixels) for each, m in objects if each.class_name != BACKGROUND)
    return bool(sum(pixels) > np.count_nonzero(class_ids > 0))


def line_breaks(classes: Classes) -> tuple[bool, str]:
    return any(name != one_line(name) for name in classes), "line breaks in class names"
