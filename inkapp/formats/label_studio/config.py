"""The labelling config: the XML that declares a project's controls, and the labels of each."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from inkapp.formats.annotations import reading
from inkapp.formats.annotations.writing import NOT_XML
from inkapp.formats.ink.parsing import parse_xml, root_tag
from inkapp.formats.label_studio import shapes
from inkapp.formats.label_studio.document import (
    ATTRIBUTE,
    CHOICES,
    CONTROL,
    IMAGE,
    NAME,
    PARENT,
    TARGET,
    labels_key,
)
from inkapp.geometry import Skeleton
from inkapp.project.class_list import ClassList

FILE = "label_config.xml"

_MEGABYTES = 16
_SKELETON = "skeleton"
"""An attribute of our own, since Label Studio knows no edges and has one list of points for all."""
_DRAWING = ("Rectangle", "Polygon", "Ellipse", "KeyPoint", "Brush")
_OTHERS = ("Labels", "Choices", "TextArea", "Number", "Rating", "Taxonomy", "DateTime")
_TAGS = {tag.lower(): tag for tag in (*_DRAWING, *(f"{t}Labels" for t in _DRAWING), *_OTHERS)}
"""The tag of each type of result."""
_POINTS = f"{shapes.KEYPOINT}labels"


def is_config(file: Path) -> bool:
    head = reading.read_head(file)
    return root_tag(head) == "View" and b"toName" in head


def read_config(file: Path) -> ClassList:
    """List its labels in order, with the skeletons that we wrote and its text as the source."""
    root = parse_xml(reading.read_limited(file, _MEGABYTES))
    controls = (each for each in root.iter() if each.tag.endswith("Labels"))
    labels = [
        (reading.class_name_of(label.get("alias", label.get("value"))), label)
        for each in controls
        for label in each.iter("Label")
    ]
    skeletons = {
        name: Skeleton.decode(json.loads(label.attrib[_SKELETON]))
        for name, label in labels
        if _SKELETON in label.attrib
    }
    source = {NAME: {"config": tostring(root, "unicode")}}
    return ClassList(dict(labels), skeletons=skeletons, dataset_source=source)


class Config:
    """The config of an export: that of its source if any, and whatever else its results need.

    Attributes:
        data_key: Under which a task's data has its picture.
    """

    def __init__(
        self, classes: ClassList, data_key: str, results: Collection[dict[str, Any]]
    ) -> None:
        """Declare a control for each result, and name that control and the picture in it."""
        text = classes.dataset_source.get(NAME, {}).get("config", "<View/>")
        self._root, self._classes = parse_xml(text.encode()), classes
        self._named = {each.attrib["name"]: each for each in self._root.iterfind(".//*[@name]")}
        self._chosen: dict[tuple[object, ...], Element] = {}
        self._options: dict[Element, dict[str | None, Element]] = {}
        if (image := self._root.find(".//Image[@name]")) is None:
            target = next((each[TARGET] for each in results if each.get(TARGET)), IMAGE)
            image = self._add("Image", target, value=f"${data_key}", zoomControl="true")
        self._target, self.data_key = image.attrib["name"], image.get("value", "").lstrip("$")
        regions = {each.get("id") for each in results if shapes.kind_of(each.get("value", {}))}
        declarable = (each for each in results if each.get("type") in _TAGS)
        # Names that came from a file are given first, then those of attributes.
        for each in sorted(declarable, key=lambda r: (not r.get(CONTROL), ATTRIBUTE not in r)):
            self._declare(each, ATTRIBUTE in each or (each.get("id") or ()) in regions)
        self._list_classes()

    def encode(self) -> bytes:
        indent(self._root)
        return (NOT_XML.sub("\ufffd", tostring(self._root, "unicode")) + "\n").encode()

    def _declare(self, result: dict[str, Any], is_of_region: bool) -> None:
        name = result.get(CONTROL) or result.get(ATTRIBUTE)
        is_choice = name in self._named and self._named[name].tag == "Choices"
        if is_choice and not result.get(CONTROL) and result["type"] == "textarea":
            result |= {"type": CHOICES, "value": {CHOICES: result["value"]["text"]}}
        kind, value = result["type"], result["value"]
        is_answer = not (kind in shapes.KINDS or kind.endswith("labels"))
        is_point = kind == _POINTS and bool(result.get(PARENT))
        key = name, kind, is_answer and is_of_region, is_point and not name
        if key not in self._chosen:
            self._chosen[key] = self._control(
                name, _TAGS[kind], is_answer and is_of_region, is_point
            )
        control = self._chosen[key]
        result |= {CONTROL: control.attrib["name"], TARGET: self._target}
        if is_answer and is_of_region:
            result.setdefault(ATTRIBUTE, name)
            if result[ATTRIBUTE] == result[CONTROL]:
                del result[ATTRIBUTE]
        if kind == CHOICES:
            self._offer(control, "Choice", value.get(CHOICES) or ())
            if len(value.get(CHOICES) or ()) > 1:
                control.set("choice", "multiple")
        elif kind == "taxonomy":
            for path in value.get(kind) or ():
                parent = control
                for step in path:
                    (parent,) = self._offer(parent, "Choice", [step])
        elif not is_answer:
            self._offer(control, "Label", value.get(labels_key(value)) or ())

    def _control(self, name: str | None, tag: str, per_region: bool, is_point: bool) -> Element:
        """A new result goes to the first control that fits it."""
        for each in self._named.values():
            fits = each.tag == tag and (each.get("perRegion", "").lower() == "true") == per_region
            if fits and name in (None, each.get("name")):
                return each
        plain = "points" if is_point else "tags" if tag == "Choices" else tag.removesuffix("Labels")
        wanted = re.sub(r"[^\w -]", "_", name or plain.lower())
        extra = {"perRegion": "true"} if per_region else {}
        return self._add(tag, wanted, toName=self._target, **extra)

    def _add(self, tag: str, wanted: str, **fields: str) -> Element:
        names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
        name = next(each for each in names if each not in self._named)
        self._named[name] = SubElement(self._root, tag, {"name": name, **fields})
        return self._named[name]

    def _offer(self, control: Element, tag: str, values: Iterable[Any]) -> list[Element]:
        """Add those of a control's labels or choices that it lacks, and return them all."""
        if control not in self._options:
            own = control.iter(tag) if tag == "Label" else control.iterfind(tag)
            self._options[control] = {each.get("alias", each.get("value")): each for each in own}
        options, texts = self._options[control], [*map(reading.text_of, values)]
        for text in texts:
            if text not in options:
                options[text] = SubElement(control, tag, value=text)
        return [options[text] for text in texts]

    def _list_classes(self) -> None:
        """The first control of objects lists all classes in order, and their skeletons."""
        classes, controls = self._classes, [*self._labelling()]
        of_points = [each for each in controls if each.tag == _TAGS[_POINTS] and classes.skeletons]
        others = [each for each in controls if each not in of_points]
        first = others[0] if others else self._control(None, "RectangleLabels", False, False)
        listed = {each.get("alias", each.get("value")) for each in self._root.iter("Label")}
        is_new = NAME not in classes.dataset_source
        labels = self._offer(first, "Label", (n for n in classes if is_new or n not in listed))
        if is_new:
            first[:] = dict.fromkeys([*labels, *first])
        for label in (label for each in (first, *others) for label in each.iter("Label")):
            label.attrib.pop(_SKELETON, None)
            if skeleton := classes.skeletons.get(label.get("value", "")):
                label.set(_SKELETON, json.dumps(skeleton.encode(), ensure_ascii=False))
        names = dict.fromkeys(name for each in classes.skeletons.values() for name in each.names)
        for control in of_points[:1]:
            for number, label in enumerate(self._offer(control, "Label", names)):
                label.attrib.setdefault("model_index", str(number))

    def _labelling(self) -> Iterator[Element]:
        return (each for each in self._named.values() if each.tag.endswith("Labels"))
