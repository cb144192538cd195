"""Writes Pascal VOC's XML. What came from such a file is written again, but for what was edited."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import VOC_PICTURES
from inkapp.formats.annotations.writing import NOT_XML
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.ink.parsing import parse_xml
from inkapp.formats.review import UNREVIEWED, awaits_review, score_of
from inkapp.formats.voc.boxes import (
    DEFAULTS,
    PARTIAL,
    ROTATED,
    SCORES,
    SIDES,
    VOC,
    attributes_in,
    origin_of,
    shape_in,
    text_at,
)
from inkapp.geometry import Bounds, Figure, Polygon, RotatedBox, Shape
from inkapp.project.attributes import Value, as_text
from inkapp.project.objects import PictureObject

_OUTLINES: dict[type[Shape], str] = {Polygon: "polygon", RotatedBox: "robndbox"}


def has_outline(each: PictureObject) -> bool:
    """Tell whether its element came with a polygon or a rotated box, and so needs no mask."""
    tag = _OUTLINES.get(type(each.shape))
    return bool(tag and VOC in each.source and _kept(each).find(tag) is not None)


def came_without_masks(labels: PictureLabels) -> bool:
    return bool(_rest(labels)) and text_at(_root(labels), "segmented") != "1"


def is_as_it_came(each: PictureObject, labels: PictureLabels, bounds: Bounds) -> bool:
    """Tell whether the coordinates in an object's element still hold."""
    kept, origin = each.source.get(VOC), origin_of(_root(labels))
    if not kept or kept["origin"] != origin:
        return False
    if not isinstance(each.shape, Figure):
        return bool(kept.get("mask") == list(bounds))
    return np.array_equal(shape_in(_kept(each), origin).points, each.shape.points)


def document(
    name: PurePosixPath,
    labels: PictureLabels,
    boxes: Sequence[tuple[PictureObject, Bounds]],
    *,
    segmented: bool,
) -> Element:
    root, frame = _root(labels), labels.frame
    if not _rest(labels):
        _set(root, folder=PurePosixPath(VOC_PICTURES, name.parent), filename=name.name)
        _set(_child(root, "size"), width=0, height=0, depth=3)
        _set(root, segmented=0)
    _set(root, filename=name.name)
    _set(_child(root, "size"), width=frame.right, height=frame.bottom)
    marks = {"segmented": segmented, UNREVIEWED: awaits_review(labels)}
    marks[PARTIAL] = not labels.is_complete
    _set(root, **{tag: 1 for tag, is_set in marks.items() if is_set})
    root.extend([_element(each, labels, bounds) for each, bounds in boxes])
    return root


def serialise(root: Element) -> bytes:
    indent(root)
    # All ASCII, for scripts that open it in the system's encoding. A bare CR would be read as LF.
    return bytes(tostring(root, "us-ascii")).replace(b"\r", b"&#13;") + b"\n"


def _rest(labels: PictureLabels) -> str:
    return str(labels.source.get(VOC, {}).get("xml", ""))


def _root(labels: PictureLabels) -> Element:
    return parse_xml(rest.encode()) if (rest := _rest(labels)) else Element("annotation")


def _kept(each: PictureObject) -> Element:
    return parse_xml(each.source[VOC]["xml"].encode())


def _element(each: PictureObject, labels: PictureLabels, bounds: Bounds) -> Element:
    element = _kept(each) if VOC in each.source else Element("object")
    if VOC not in each.source:
        _set(element, name=each.class_name, **DEFAULTS)
    elif reading.class_name_of(text_at(element, "name")) != each.class_name:
        _set(element, name=each.class_name)
    if not is_as_it_came(each, labels, bounds):
        _set_shape(element, each, bounds, origin_of(_root(labels)))
    _remove(element, *SCORES)
    if (score := score_of(each)) is not None:
        _set(element, score=score)
    attributes = dict(each.traits.attributes)
    if each.traits.is_crowd:  # Evaluation passes over a difficult object as it does over a crowd.
        attributes.setdefault("difficult", True)
    if attributes != attributes_in(element):
        _set_attributes(element, attributes)
    return element


def _set_shape(element: Element, each: PictureObject, bounds: Bounds, origin: int) -> None:
    shape, sides = each.shape, (bounds.left + origin, bounds.top + origin, *bounds[2:])
    _set(_child(element, "bndbox"), **dict(zip(SIDES, sides, strict=True)))
    _remove(element, *_OUTLINES.values())
    if isinstance(shape, RotatedBox) and has_outline(each):
        values = np.round([*shape.centre, *shape.size, shape.angle], 6)
        _set(SubElement(element, "robndbox"), **dict(zip(ROTATED, values, strict=True)))
    elif isinstance(shape, Polygon) and has_outline(each):
        polygon = SubElement(element, "polygon")
        for number, vertex in enumerate(shape.points + origin, 1):
            for axis, value in zip("xy", vertex, strict=True):
                text = np.format_float_positional(value, 6, trim="-")
                SubElement(polygon, f"{axis}{number}").text = text


def _set_attributes(element: Element, attributes: Mapping[str, Value]) -> None:
    """Loaders take VOC's own flags for whole numbers, so any other value is listed apart."""
    texts = {key: as_text(value) for key, value in attributes.items()}
    for key, default in DEFAULTS.items():
        value = texts.get(key, default)
        written = value if key == "pose" else "1" if value in ("true", "1") else "0"
        if written != default or element.find(key) is not None:
            _set(element, **{key: written})
        if written != default:
            del texts[key]
    _remove(element, "attributes")
    for key, value in texts.items():
        _set(SubElement(_child(element, "attributes"), "attribute"), name=key, value=value)


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def _set(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        _child(parent, tag).text = NOT_XML.sub("\ufffd", str(value))


def _remove(parent: Element, *tags: str) -> None:
    parent[:] = [each for each in parent if each.tag not in tags]
