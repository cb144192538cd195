"""Writes `annotations.xml` and `images/<subset>/`, as CVAT exports a project or a task."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from inkapp.formats.annotations import writing
from inkapp.formats.annotations.writing import NOT_XML
from inkapp.formats.cvat import labels, shapes
from inkapp.formats.cvat.document import (
    AUTOMATIC,
    GROUP,
    MANUAL,
    NAME,
    OCCLUDED,
    PARTIAL,
    REGION,
    SCORE,
    Node,
    child,
    from_node,
    set_texts,
)
from inkapp.formats.exchange import LabelledPicture, PictureLabels
from inkapp.formats.masks.folder import IMAGES
from inkapp.formats.review import UNREVIEWED, awaits_review, score_of
from inkapp.formats.subsets import subset_named
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry import Keypoints, MultiPolygon, Scribble, Shape
from inkapp.project.attributes import Value, as_text
from inkapp.project.objects import PictureObject, SourceFields

_NO_SUBSET = "default"
_OTHER_SHAPES = "polylines or pixels"
_NEW: Node = {"tag": "", "fields": {"source": MANUAL}}


@dataclass(frozen=True)
class _Record:
    """The element of one picture, and each of its attributes as a label, a name and a value."""

    image: Element
    attributes: list[tuple[str, str, Value]]


def _encode(item: LabelledPicture, place: Place, classes: Classes) -> Encoded:
    own = item.labels
    image = from_node(own.source.get(NAME, {"tag": "image"}))
    path = _name(image, place, item.suffix)
    height, width = own.frame.shape
    image.attrib |= {"width": str(width), "height": str(height)}
    marks = {UNREVIEWED: awaits_review(own), PARTIAL: own.partial}
    image.attrib |= {key: "1" for key, is_marked in marks.items() if is_marked}
    _set_tags(image, own.tags)
    objects = [each for each in own.objects if writing.is_instance(each, classes)]
    drawn = [*_elements(objects, own, classes)]
    image[:0] = _with_points_joined(drawn)
    attributes = [(o.class_name, *pair) for o, _ in drawn for pair in _attributes(o).items()]
    losses = writing.losses(
        (len({each.id for each, _ in drawn}) < len(objects), writing.EMPTY_OBJECTS),
        (any(_is_painted(each.shape) for each in objects), f"shapes other than as {_OTHER_SHAPES}"),
    )
    return Encoded({f"{IMAGES}/{path}": item.data}, _Record(image, attributes), losses)


def _name(image: Element, place: Place, suffix: str) -> PurePosixPath:
    """Set the picture's name and subset, and return its path below `images`.

    The source's word for a subset stays, such as "Validation", if it still means the same.
    """
    subset, name = image.get("subset", ""), PurePosixPath(f"{place.stem}{suffix}")
    if subset_named(subset) != place.subset or not re.fullmatch(r"[\w -]+", subset):
        subset = place.subset
    path = subset / name if place.subset else name
    image.attrib.pop("subset", None)
    image.set("name", str(path.relative_to(subset) if path.is_relative_to(subset) else path))
    if subset:
        image.set("subset", subset)
    return path


def _name_in(source: SourceFields) -> str:
    name: str = source.get(NAME, {}).get("fields", {}).get("name", "")
    return name


def _set_tags(image: Element, tags: Sequence[str]) -> None:
    for each in image.findall("tag"):
        if each.get("label") not in tags:
            image.remove(each)
    kept = {each.get("label") for each in image.iterfind("tag")}
    image.extend(Element("tag", label=tag, source=MANUAL) for tag in tags if tag not in kept)


def _attributes(each: PictureObject) -> dict[str, Value]:
    attributes = dict(each.traits.attributes)
    if _is_occluded(each):
        del attributes[OCCLUDED]
    score = score_of(each)
    return attributes if score is None else attributes | {SCORE: score}


def _is_occluded(each: PictureObject) -> bool:
    return as_text(dict(each.traits.attributes).get(OCCLUDED, "")) == "true"


def _is_painted(shape: Shape) -> bool:
    """Tell whether a shape of a kind that CVAT holds has to go as pixels after all."""
    if isinstance(shape, Keypoints):
        return isinstance(shape.region, MultiPolygon)
    return isinstance(shape, Scribble) and not shapes.is_polyline(shape)


def _parts(each: PictureObject) -> list[tuple[Shape, Node]]:
    """List the shapes to write, each with what its file said of it. Keypoints may be two."""
    shape, node = each.shape, each.source.get(NAME, _NEW)
    if not isinstance(shape, Keypoints):
        return [(shape, node)]
    region = [(shape.region, node.get(REGION, _NEW))] if shape.region else []
    return region + [(shape, node)] * bool(shape.placed)


def _elements(
    objects: Sequence[PictureObject], own: PictureLabels, classes: Classes
) -> Iterator[tuple[PictureObject, Element]]:
    """The parts of an object share a group, and lie no lower than the objects before it."""
    nodes = [
        *(each.source.get(NAME, {}) for each in objects),
        *own.source.get(NAME, {}).get("children", ()),
    ]
    taken = {node.get("fields", {}).get(GROUP) for node in nodes}
    free, height = (each for each in map(str, count(1)) if each not in taken), None
    for each in objects:
        parts, skeleton = _parts(each), classes.skeletons.get(each.class_name)
        group = each.source.get(NAME, {}).get("fields", {}).get(GROUP, "0")
        shared = {GROUP: next(free) if group == "0" else group} if len(parts) > 1 else {}
        for shape, node in parts:
            if (element := shapes.write(shape, own.frame, skeleton)) is not None:
                _describe(element, each, from_node(node))
                given = int(element.get("z_order", 0))
                height = given if height is None else max(height, given)
                element.attrib |= {"z_order": str(height), **shared}
                yield each, element


def _describe(element: Element, each: PictureObject, old: Element) -> None:
    """Add the class, the attributes, and whatever else the object's file said of it."""
    attributes, fields = _attributes(each), {"label": each.class_name, **old.attrib}
    if SCORE in attributes:  # Only its maker tells a suggestion from an object with such a field.
        fields["source"] = MANUAL if each.is_confirmed else AUTOMATIC
    if element.tag != "skeleton" or _is_occluded(each):
        fields[OCCLUDED] = str(int(_is_occluded(each)))
    element.attrib = fields | element.attrib
    points = {point.get("label"): point for point in element}
    for part in old:
        if part.tag != "points":
            if part.tag != "attribute" or part.get("name") not in attributes:
                element.append(part)
        elif (point := points.get(part.get("label"))) is not None:
            point.attrib = part.attrib | point.attrib
            point.extend(part)
    for name, value in attributes.items():
        SubElement(element, "attribute", name=name).text = as_text(value)


def _with_points_joined(drawn: list[tuple[PictureObject, Element]]) -> Iterator[Element]:
    """Points that came as one element go as one, while nothing tells them apart."""
    firsts: dict[object, Element] = {}
    for each, element in drawn:
        first = element
        if element.tag == "points" and NAME in each.source:
            key = each.source[NAME]["number"], each.class_name, each.traits, score_of(each)
            first = firsts.setdefault(key, element)
        if first is element:
            yield element
        else:
            first.set("points", f"{first.get('points')};{element.get('points')}")


def _index(records: Sequence[_Record], classes: Classes) -> dict[str, bytes]:
    images = [record.image for record in records]
    uses: dict[str, dict[str, list[Value]]] = defaultdict(lambda: defaultdict(list))
    for label, name, value in (each for record in records for each in record.attributes):
        uses[label][name].append(value)
    kinds: dict[str, set[str]] = defaultdict(set)
    for each in (each for image in images for each in image if "label" in each.attrib):
        kinds[each.attrib["label"]].add(each.tag)
    if any("subset" in image.attrib for image in images):
        for image in images:
            image.attrib.setdefault("subset", _NO_SUBSET)
    _number(images)
    meta, holder = _meta(classes, images)
    child(holder, "labels").extend(labels.write_labels(classes, uses, kinds))
    root = set_texts(Element("annotations"), version="1.1")
    root.extend([meta, *images])
    indent(root)
    text = NOT_XML.sub("\ufffd", tostring(root, "unicode")).replace("\r", "&#13;")
    return {"annotations.xml": f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()}


def _number(images: list[Element]) -> None:
    """Keep the source's ids, except where a subset would have one twice."""
    ids = {image.get("id") for image in images}
    free, taken = (each for each in map(str, count()) if each not in ids), set()
    for image in images:
        own = image.attrib.pop("id", "")
        if not own.isdecimal() or (image.get("subset"), own) in taken:
            own = next(free)
        taken.add((image.get("subset"), own))
        image.attrib = {"id": own, **image.attrib}


def _meta(classes: Classes, images: list[Element]) -> tuple[Element, Element]:
    """Return `<meta>` and what in it holds the labels: a project if there are subsets.

    Datumaro reads only a task or a project, and learns a project's subsets from its tasks.
    """
    meta = from_node(classes.dataset_source.get(NAME, {}).get("meta", {"tag": "meta"}))
    holder = next((each for each in meta if each.tag in ("project", "task", "job")), None)
    if holder is None:
        holder = set_texts(SubElement(meta, "task"), name="inkapp", mode="annotation")
    sizes = Counter(image.attrib["subset"] for image in images if "subset" in image.attrib)
    is_same = holder.tag == "project" and {each.text for each in holder.iter("subset")} == {*sizes}
    holder.tag = "project" if sizes else "task"
    if not is_same:
        for each in [*holder]:
            is_stale = each.tag == "subset" and (sizes or subset_named(each.text or ""))
            if is_stale or each.tag in ("tasks", "subsets"):
                holder.remove(each)
        set_texts(holder, size=len(images))
        for subset, size in sizes.items():
            task = SubElement(child(holder, "tasks"), "task")
            set_texts(task, name=subset, size=size, mode="annotation", subset=subset)
    return meta, holder


WRITER = Writer(
    _encode,
    _index,
    holds=(Feature.ATTRIBUTES, Feature.TAGS),
    geometries=shapes.KINDS,
    other_shapes=_OTHER_SHAPES,
    name_in=_name_in,
)
