"""Reads Pascal VOC's XML: a file a picture, with boxes whose pixels count from 1 and are inclusive.

Each object, and the rest of the file, is kept as it came too, for the writer to start from.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import numpy as np

from inkapp.formats.annotations import reading
from inkapp.formats.ink.parsing import parse_xml
from inkapp.formats.review import UNREVIEWED
from inkapp.formats.writer import UNREAD
from inkapp.geometry import Box, Figure, Polygon, RotatedBox
from inkapp.project.attributes import Value
from inkapp.project.objects import PictureObject

VOC = "voc"
MEGABYTES = 8
PARTIAL = "partial"
SIDES = ("xmin", "ymin", "xmax", "ymax")
ROTATED = ("cx", "cy", "w", "h", "angle")
"""The children of roLabelImg's `robndbox`."""
DEFAULTS = {"pose": "Unspecified", "truncated": "0", "occluded": "0", "difficult": "0"}
SCORES = ("score", "confidence")
SHAPES = ("bndbox", "polygon", "robndbox")

_ROOT = re.compile(rb"<annotation[\s>]|<!DOCTYPE\s+annotation\b")
_FIRST_TAG = re.compile(rb"<(?:!DOCTYPE|\w)")
_COORDINATE = re.compile(r"[xy]\d*")
_OF_MIT = ("imagesize", "source/sourceAnnotation", "object/deleted")
_READ = {"name", "type", "attributes", *DEFAULTS, *SCORES, *SHAPES}


@dataclass(frozen=True)
class Boxes:
    """The contents of one file.

    Attributes:
        size: The width and height, where they are given.
        rest: Its XML, without the objects.
    """

    picture_name: str = ""
    size: tuple[str, str] = ("", "")
    objects: tuple[PictureObject, ...] = ()
    losses: tuple[str, ...] = ()
    rest: str = ""
    unreviewed: bool = False
    partial: bool = False

    @property
    def awaits_review(self) -> bool:
        return self.unreviewed or not all(each.is_confirmed for each in self.objects)


def is_voc(head: bytes) -> bool:
    first = _FIRST_TAG.search(head)
    return bool(first and _ROOT.match(head, first.start()))


def read_boxes(file: Path, *, counts_from_0: bool = False) -> Boxes:
    with reading.naming(file):
        root = parse_xml(reading.read_limited(file, MEGABYTES))
        if any(root.find(path) is not None for path in _OF_MIT) and root.find(".//bndbox") is None:
            return _read_mit(root)
        origin = 0 if counts_from_0 else origin_of(root)
        elements = root.findall("object")
        shaped = [each for each in elements if any(child.tag in SHAPES for child in each)]
        objects = reading.limited(_object(each, origin) for each in shaped)
        losses = ("objects without a box",) * (len(elements) - len(shaped))
        size = text_at(root, "size/width"), text_at(root, "size/height")
        marks = [text_at(root, tag).lower() in ("1", "true") for tag in (UNREVIEWED, PARTIAL)]
        root[:] = (each for each in root if each.tag not in ("object", UNREVIEWED, PARTIAL))
        return Boxes(text_at(root, "filename"), size, objects, losses, _as_text(root), *marks)


def _read_mit(root: Element) -> Boxes:
    """MIT's LabelMe has the same root, but counts from 0 and keeps deleted objects."""
    elements = [each for each in root.findall("object") if text_at(each, "deleted") != "1"]
    objects = reading.limited(filter(None, map(_mit_object, elements)))
    losses = ("objects without an outline",) * (len(elements) - len(objects))
    size = text_at(root, "imagesize/ncols"), text_at(root, "imagesize/nrows")
    return Boxes(text_at(root, "filename"), size, objects, losses)


def _mit_object(element: Element) -> PictureObject | None:
    pairs = [[text_at(each, "x"), text_at(each, "y")] for each in element.iterfind("polygon/pt")]
    points, is_box = reading.points_from(pairs), text_at(element, "type") == "bounding_box"
    if len(points) < (2 if is_box else 3):
        return None
    shape = Box(np.array([points.min(axis=0), points.max(axis=0)])) if is_box else Polygon(points)
    attributes = {
        "occluded": text_at(element, "occluded") == "yes" or None,
        "description": text_at(element, "attributes"),
    }
    return reading.imported(reading.class_name_of(text_at(element, "name")), shape, attributes)


def origin_of(root: Element) -> int:
    """Return the number of the first pixel. CVAT and Datumaro count from 0, and sign like this."""
    return int(any(text_at(root, f"source/{tag}") != "Unknown" for tag in ("annotation", "image")))


def text_at(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def attributes_in(element: Element) -> dict[str, Value]:
    given = {key: text_at(element, key) for key in DEFAULTS}
    attributes: dict[str, Value] = {
        key: True if value == "1" and key != "pose" else value
        for key, value in given.items()
        if value not in ("", DEFAULTS[key])
    }
    for each in element.findall("attributes/attribute"):
        attributes[each.findtext("name", "")] = each.findtext("value", "")
    return reading.attributes_of(attributes)


def shape_in(element: Element, origin: int) -> Figure:
    if (rotated := element.find("robndbox")) is not None:
        *values, angle = (text_at(rotated, key) for key in ROTATED)
        centre, size = reading.points_from(values)
        return RotatedBox.about(centre, size, float(angle))
    listed = (each for each in element.iterfind("polygon//") if _COORDINATE.fullmatch(each.tag))
    vertices = reading.points_from([each.text for each in listed])
    if len(vertices) >= 3:
        return Polygon(vertices - origin)
    corners = reading.points_from([text_at(element, f"bndbox/{side}") for side in SIDES])
    return Box(np.array([(corners.min(axis=0) - origin).clip(0), corners.max(axis=0)]))


def _object(element: Element, origin: int) -> PictureObject:
    name, shape = reading.class_name_of(text_at(element, "name")), shape_in(element, origin)
    score = next(filter(None, (text_at(element, tag) for tag in SCORES)), None)
    source: dict[str, object] = {VOC: {"xml": _as_text(element), "origin": origin}}
    if unread := sorted({each.tag for each in element} - _READ):
        phrases = ("parts of objects" if tag == "part" else f"<{tag}> of objects" for tag in unread)
        source[UNREAD] = {VOC: list(phrases)}
    return reading.imported(name, shape, attributes_in(element), score, source)


def _as_text(element: Element) -> str:
    element.tail = None
    return tostring(element, "unicode").replace("\r", "&#13;")
