"""Pascal VOC's XML: a file a picture, with boxes whose pixels count from 1 and are inclusive."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import VOC_PICTURES
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.ink.parsing import parse_xml
from inkapp.formats.review import UNREVIEWED, awaits_review, is_confirmed, score_of
from inkapp.geometry import Bounds, Box
from inkapp.project.attributes import as_text
from inkapp.project.objects import PictureObject

MEGABYTES = 8
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_ROOT = re.compile(rb"<annotation[\s>]|<!DOCTYPE\s+annotation\b")
_FIRST_TAG = re.compile(rb"<(?:!DOCTYPE|\w)")
_PARTIAL = "partial"
_SIDES = ("xmin", "ymin", "xmax", "ymax")
_DEFAULTS = {"pose": "Unspecified", "truncated": "0", "occluded": "0", "difficult": "0"}


@dataclass(frozen=True)
class Boxes:
    """The contents of one file. `size` is the width and height, where they are given."""

    picture_name: str = ""
    size: tuple[str, str] = ("", "")
    objects: tuple[PictureObject, ...] = ()
    losses: tuple[str, ...] = ()
    unreviewed: bool = False
    partial: bool = False

    @property
    def awaits_review(self) -> bool:
        return self.unreviewed or not all(map(is_confirmed, self.objects))


def is_voc(head: bytes) -> bool:
    first = _FIRST_TAG.search(head)
    return bool(first and _ROOT.match(head, first.start()))


def read_boxes(file: Path) -> Boxes:
    with reading.naming(file):
        root = parse_xml(reading.read_limited(file, MEGABYTES))
        elements = root.findall("object")
        boxed = [each for each in elements if each.find("bndbox") is not None]
        losses = ["objects without a box"] * (len(boxed) < len(elements))
        losses += ["parts of objects"] * (root.find("object/part") is not None)
        size = _text(root, "size/width"), _text(root, "size/height")
        objects = reading.limited(map(_object, boxed))
        marks = (_text(root, tag).lower() in ("1", "true") for tag in (UNREVIEWED, _PARTIAL))
        return Boxes(_text(root, "filename"), size, objects, tuple(losses), *marks)


def boxes_file(
    name: PurePosixPath,
    labels: PictureLabels,
    boxes: Sequence[tuple[PictureObject, Bounds]],
    *,
    segmented: bool,
) -> bytes:
    root, frame = Element("annotation"), labels.frame
    _add(root, folder=PurePosixPath(VOC_PICTURES, name.parent), filename=name.name)
    _add(SubElement(root, "size"), width=frame.right, height=frame.bottom, depth=3)
    _add(root, segmented=int(segmented))
    marks = {UNREVIEWED: awaits_review(labels), _PARTIAL: not labels.is_complete}
    _add(root, **{tag: 1 for tag, is_set in marks.items() if is_set})
    for each, (left, top, right, bottom) in boxes:
        element = SubElement(root, "object")
        attributes = {key: as_text(value) for key, value in each.traits.attributes}
        _add(element, name=each.class_name)
        for key, default in _DEFAULTS.items():
            value = attributes.get(key, default)
            flag = {"true": "1", "false": "0", "1": "1"}.get(value, "0")
            _add(element, **{key: value if key == "pose" else flag})
            if value != default and (key == "pose" or value == "true"):
                del attributes[key]
        _add(SubElement(element, "bndbox"), xmin=left + 1, ymin=top + 1, xmax=right, ymax=bottom)
        if (score := score_of(each)) is not None:
            _add(element, score=score)
        if attributes:
            listed = SubElement(element, "attributes")
            for key, value in attributes.items():
                _add(SubElement(listed, "attribute"), name=key, value=value)
    indent(root)
    # All ASCII, for scripts that open it in the system's encoding. A bare CR would be read as LF.
    return bytes(tostring(root, "us-ascii")).replace(b"\r", b"&#13;") + b"\n"


def _add(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = NOT_XML.sub("\ufffd", str(value))


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _object(element: Element) -> PictureObject:
    corners = reading.points_from([_text(element, f"bndbox/{side}") for side in _SIDES])
    box = Box.between((corners.min(axis=0) - 1).clip(0), corners.max(axis=0))
    given = {key: _text(element, key) for key in _DEFAULTS}
    attributes = {
        key: "true" if value == "1" and key != "pose" else value
        for key, value in given.items()
        if value != _DEFAULTS[key]
    }
    for each in element.findall("attributes/attribute"):
        attributes[each.findtext("name", "")] = each.findtext("value", "")
    score = _text(element, "score") or _text(element, "confidence")
    return reading.imported(reading.class_name_of(_text(element, "name")), box, attributes, score)
