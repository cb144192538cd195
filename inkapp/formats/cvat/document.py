"""What the reader and the writer share: names, and elements kept as JSON in a `source`."""

from collections.abc import Iterable, Mapping
from typing import Any
from xml.etree.ElementTree import Element, SubElement

NAME = "cvat"
OCCLUDED, SCORE, PARTIAL = "occluded", "score", "partial"
GROUP = "group_id"
REGION = "region"
"""Where the `source` of keypoints has that of the box or outline that was grouped with them."""
MANUAL, AUTOMATIC = "manual", "auto"
"""What a shape's `source` says of its maker."""

Node = Mapping[str, Any]
"""An element as JSON: its `tag`, and any `fields`, `text` and `children`."""


def to_node(
    element: Element, without: Iterable[str] = (), children: Iterable[Element] | None = None
) -> dict[str, Any]:
    """Keep an element, without some of its XML attributes, and with some or all of its children."""
    used = {*without}
    parts = {
        "fields": {key: value for key, value in element.items() if key not in used},
        "text": element.text if element.text and not element.text.isspace() else "",
        "children": [to_node(each) for each in (element if children is None else children)],
    }
    return {"tag": element.tag} | {key: part for key, part in parts.items() if part}


def from_node(node: Node) -> Element:
    element = Element(node["tag"], node.get("fields", {}))
    element.text = node.get("text")
    element.extend(map(from_node, node.get("children", ())))
    return element


def child(parent: Element, tag: str) -> Element:
    """Return the first child with a tag, which is added if there is none."""
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def set_texts(parent: Element, /, **texts: object) -> Element:
    for tag, text in texts.items():
        child(parent, tag).text = str(text)
    return parent


def is_set(element: Element, key: str) -> bool:
    return element.get(key, "").lower() in ("1", "true")
