"""XML as plain data, which a project can store and the writer can give back."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from xml.etree.ElementTree import Element

from msgspec import Struct

from inkapp.errors import InkappError

ID_KEYS = ("xml:id", "id")

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A parser turns a bare carriage return into a line feed, and in an attribute, any into a space.
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_VALUE = _IN_TEXT | str.maketrans({'"': "&quot;", "\t": "&#9;", "\n": "&#10;"})


class Node(Struct, array_like=True, omit_defaults=True):
    """An element. `tail` is the text that follows it within its parent."""

    tag: str
    attributes: dict[str, str] = {}
    text: str = ""
    children: list["Node"] = []
    tail: str = ""

    @classmethod
    def of(cls, element: Element, tail: str = "") -> "Node":
        children = [cls.of(child, child.tail or "") for child in element]
        return cls(element.tag, dict(element.attrib), element.text or "", children, tail)

    @property
    def name(self) -> str:
        """The tag without its prefix."""
        return self.tag.rpartition(":")[2]

    def markup(self) -> str:
        start = self.tag + attribute_list(self.attributes)
        inner = escaped(self.text) + "".join(c.markup() + escaped(c.tail) for c in self.children)
        return f"<{start}>{inner}</{self.tag}>" if inner else f"<{start} />"


def descendants(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yield the nodes and all within them."""
    waiting = list(nodes)[::-1]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def id_in(attributes: Mapping[str, str]) -> str:
    return (attributes.get("xml:id") or attributes.get("id") or "").strip()


def cited_id(reference: str) -> str:
    return reference.strip().removeprefix("#")


def attribute_list(attributes: Mapping[str, str]) -> str:
    return "".join(f' {key}="{quoted(value)}"' for key, value in attributes.items())


@lru_cache(maxsize=1024)
def quoted(value: str) -> str:
    return checked(value).translate(_IN_VALUE)


@lru_cache(maxsize=1024)
def escaped(text: str) -> str:
    return text and checked(text).translate(_IN_TEXT)


def checked(text: str) -> str:
    if _NOT_XML.search(text):
        raise InkappError(f"XML cannot hold {text[:80]!r}. Remove its control characters.")
    return text
