"""The labels of a file's `<meta>`: classes, the types of their attributes, and skeletons."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from html import escape, unescape
from math import cos, inf, sin, tau
from operator import itemgetter
from xml.etree.ElementTree import Element, SubElement

from inkapp.formats.annotations.reading import class_name_of
from inkapp.formats.cvat import shapes
from inkapp.formats.cvat.document import NAME, Node, child, from_node, set_texts, to_node
from inkapp.geometry import Skeleton
from inkapp.project.attributes import Attribute, AttributeType, Value, as_text, from_text
from inkapp.project.class_list import ClassList

Types = Mapping[tuple[str, str], str]
"""The input type of each attribute, by its label's name and its own."""
Uses = Mapping[str, Mapping[str, Collection[Value]]]
"""The values that each attribute takes, by its label's name and then its own."""

_Placed = tuple[float, Element]
"""A label and its place among those of its file, which is infinite for a new one."""

_CHOICES = ("select", "radio")
_EXAMPLES: Mapping[AttributeType, Value] = {
    AttributeType.FLAG: False,
    AttributeType.INTEGER: 0,
    AttributeType.NUMBER: 0.0,
}
_LABEL_TYPES = {"box": "rectangle"}


def read_classes(root: Element) -> ClassList:
    """List the labels that shapes may have. The points of skeletons and mere tags are none."""
    declared = [*root.iterfind("meta/*/labels/label")]
    used = dict.fromkeys(_label(each) for each in root.iterfind("image/*") if _is_object(each))
    tagged = {_label(each) for each in root.iterfind("image/tag")}
    tagged |= {_name(each) for each in declared if each.findtext("type") == "tag"}
    parts = defaultdict(list)
    for each in declared:
        if each.findtext("parent"):
            parts[class_name_of(each.findtext("parent"))].append(each)
    own = {_name(each): each for each in declared if not each.findtext("parent")}
    places = {each: place for place, each in enumerate(declared)}
    nodes = {
        name: [to_node(each) | {"place": places[each]} for each in (label, *parts[name])]
        for name, label in own.items()
    }
    names = [name for name in own | used if name in used or name not in tagged]
    points = {name: dict.fromkeys(map(_name, parts[name])) for name in names}
    for each in root.iterfind("image/skeleton"):
        points[_label(each)] |= dict.fromkeys(map(_label, each.iterfind("points")))
    holder = root.find("meta/*/labels")
    meta = root.find("meta")
    if holder is not None:
        holder.clear()
    return ClassList(
        names,
        skeletons={
            name: _read_skeleton((*points[name],), own.get(name)) for name in names if points[name]
        },
        sources={name: {NAME: nodes[name]} for name in names if name in nodes},
        attributes={name: (*_read_attributes(own[name]),) for name in names if name in own},
        dataset_source={
            NAME: {
                "tags": {name: nodes[name] for name in nodes if name not in names},
                **({} if meta is None else {"meta": to_node(meta)}),
            }
        },
    )


def read_types(root: Element) -> Types:
    return {
        (_name(label), each.findtext("name", "")): each.findtext("input_type", "")
        for label in root.iterfind("meta/*/labels/label")
        for each in label.iterfind("attributes/attribute")
    }


def typed(text: str, input_type: str) -> Value:
    """Datumaro declares every attribute as text, so only a choice keeps "true" as a word."""
    if input_type in _CHOICES:
        return text
    value = from_text(text.lower() if input_type == "checkbox" else text)
    if input_type == "number" and re.fullmatch(r"-?\d{1,15}\.\d+", text):
        return float(text)
    return text if input_type == "text" and not isinstance(value, bool) else value


def write_labels(classes: ClassList, uses: Uses, kinds: Mapping[str, set[str]]) -> list[Element]:
    """Declare the classes and the tags. `kinds` are the tags of the elements that have each name.

    Those that came from CVAT keep their order. New points come last, since Datumaro numbers them
    among the classes.
    """
    tags = classes.dataset_source.get(NAME, {}).get("tags", {})
    labels: list[_Placed] = []
    points: list[_Placed] = []
    for name in dict.fromkeys([*classes, *tags, *kinds]):
        nodes = classes.sources.get(name, {}).get(NAME) or tags.get(name) or [{"tag": "label"}]
        label, used = set_texts(from_node(nodes[0]), name=name), kinds.get(name, set())
        _declare_type(label, used, is_new="place" not in nodes[0])
        _define_attributes(label, classes.attributes.get(name, ()), uses.get(name, {}))
        _declare_attributes(label, uses.get(name, {}))
        labels.append((nodes[0].get("place", inf), label))
        skeleton = classes.skeletons.get(name)
        if skeleton and ("skeleton" in used or label.findtext("type") == "skeleton"):
            points += _declare_skeleton(label, skeleton, nodes[1:])
    return [each for _, each in sorted(labels + points, key=itemgetter(0))]


def _is_object(element: Element) -> bool:
    return element.tag in shapes.TAGS


def _name(label: Element) -> str:
    return class_name_of(label.findtext("name"))


def _label(element: Element) -> str:
    return class_name_of(element.get("label"))


def _read_skeleton(names: tuple[str, ...], label: Element | None) -> Skeleton:
    """The edges are the lines of a fragment of SVG, whose circles name the points."""
    svg = "" if label is None else label.findtext("svg", "")
    marks = [dict(re.findall(r'\bdata-([\w-]{1,20})="([^"]*)"', each)) for each in svg.split("<")]
    nodes = {str(number): name for number, name in enumerate(names, 1)}
    for mark in marks:
        if "node-id" in mark and "label-name" in mark:
            nodes[mark["node-id"]] = class_name_of(unescape(mark["label-name"]))
    number = {node: names.index(name) for node, name in nodes.items() if name in names}
    ends = ((mark.get("node-from", ""), mark.get("node-to", "")) for mark in marks)
    return Skeleton(names, tuple((number[a], number[b]) for a, b in ends if {a, b} <= {*number}))


def _declare_type(label: Element, used: set[str], *, is_new: bool) -> None:
    """A label that CVAT holds to one kind of shape is freed if it now has others."""
    wanted = {_LABEL_TYPES.get(each, each) for each in used}
    declared = label.findtext("type", "any")
    if "skeleton" in wanted:
        set_texts(label, type="skeleton")
    elif is_new or (declared != "any" and not wanted <= {declared}):
        set_texts(label, type="tag" if wanted == {"tag"} else "any")


def _read_attributes(label: Element) -> Iterator[Attribute]:
    """Take the checkboxes and menus. The values of other attributes tell their own types."""
    declared = {each.findtext("name", ""): each for each in label.iterfind("attributes/attribute")}
    for name, each in declared.items():
        if name and name.isprintable() and "=" not in name and (defined := _definition(each)):
            yield defined


def _definition(declared: Element) -> Attribute | None:
    name, kind = declared.findtext("name", ""), declared.findtext("input_type")
    choices = tuple(filter(None, declared.findtext("values", "").splitlines()))
    if kind in _CHOICES and choices:
        return Attribute(name, AttributeType.CHOICE, choices)
    return Attribute(name) if kind == "checkbox" else None


def _define_attributes(
    label: Element, defined: Iterable[Attribute], uses: Mapping[str, Collection[Value]]
) -> None:
    """Declare what the class defines, whether or not any object has it."""
    for each in defined:
        if _definition(declared := _declared(label, each.name)) == each:
            continue
        if each.type is AttributeType.CHOICE:
            values = "\n".join(each.choices)
            set_texts(declared, input_type="select", default_value=each.choices[0], values=values)
        else:
            examples = [_EXAMPLES.get(each.type, ""), *uses.get(each.name, ())]
            set_texts(declared, **_declaration(examples))


def _declared(label: Element, name: str) -> Element:
    """Return the declaration of an attribute, after adding it if need be."""
    for each in label.iterfind("attributes/attribute"):
        if each.findtext("name") == name:
            return each
    return set_texts(SubElement(child(label, "attributes"), "attribute"), name=name, mutable=False)


def _declare_attributes(label: Element, uses: Mapping[str, Collection[Value]]) -> None:
    """CVAT drops an attribute that is not declared, and refuses a value that does not fit."""
    for name, values in uses.items():
        declared = _declared(label, name)
        kind, needed = declared.findtext("input_type"), _declaration(values)
        if kind in _CHOICES:
            choices = dict.fromkeys(declared.findtext("values", "").splitlines())
            choices |= dict.fromkeys(sorted(map(as_text, values)))
            set_texts(declared, values="\n".join(choices))
        elif kind not in ("text", needed["input_type"]):
            set_texts(declared, **needed)


def _declaration(values: Collection[Value]) -> dict[str, str]:
    if all(isinstance(each, bool) for each in values):
        return {"input_type": "checkbox", "default_value": "false", "values": "false"}
    numbers = [each for each in values if not isinstance(each, str | bool)]
    if len(numbers) < len(values):
        return {"input_type": "text", "default_value": "", "values": ""}
    step = "1" if all(isinstance(each, int) for each in numbers) else "0.000001"
    least, most = as_text(min(0, *numbers)), as_text(max(1, *numbers))
    return {"input_type": "number", "default_value": least, "values": f"{least}\n{most}\n{step}"}


def _declare_skeleton(label: Element, skeleton: Skeleton, nodes: list[Node]) -> Iterator[_Placed]:
    """Yield the label of each point, with its old place unless the skeleton has changed."""
    known = {_name(element): element for element in map(from_node, nodes)}
    is_same = bool(nodes) and _read_skeleton((*known,), label) == skeleton
    if not is_same:
        set_texts(label, svg=_svg(skeleton))
    for index, name in enumerate(skeleton.names):
        point = known.get(name, Element("label"))
        set_texts(point, name=name, type="points", parent=_name(label))
        yield nodes[index]["place"] if is_same else inf, point


def _svg(skeleton: Skeleton) -> str:
    """CVAT shows this as the pattern of a new object. The points stand in a ring."""
    turns = (tau * index / len(skeleton.names) for index in range(len(skeleton.names)))
    places = [(f"{50 + 40 * sin(turn):.1f}", f"{50 - 40 * cos(turn):.1f}") for turn in turns]
    lines = (
        '<line x1="{}" y1="{}" x2="{}" y2="{}" '.format(*places[start], *places[end])
        + f'data-type="edge" data-node-from="{start + 1}" data-node-to="{end + 1}"></line>'
        for start, end in skeleton.edges
    )
    circles = (
        f'<circle r="1.5" cx="{x}" cy="{y}" data-type="element node" data-element-id="{number}" '
        f'data-node-id="{number}" data-label-name="{escape(name)}"></circle>'
        for number, (name, (x, y)) in enumerate(zip(skeleton.names, places, strict=True), 1)
    )
    return "\n".join([*lines, *circles])
