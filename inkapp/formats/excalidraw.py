"""The freehand ink of Excalidraw's scenes and libraries."""

import re
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.ink import limits
from inkapp.formats.ink.brushes import brush, number
from inkapp.formats.ink.pages import InkReader, Pages
from inkapp.formats.ink.parsing import as_utf8, parse_json
from inkapp.formats.ink.source import InkFile
from inkapp.ink.strokes import Brush, Channel, Drawing, Stroke

_TYPE = re.compile(rb'"type"\s*:\s*"excalidraw')
_FREEHAND = {"freedraw": 3, "draw": 1}
"""The types of ink, and about how many times its `strokeWidth` each is drawn."""
_NOTHING = msgspec.Raw(b"[]")
_Point = Annotated[list[float | None], msgspec.Meta(min_length=2)]
"""JavaScript writes NaN as null. Some scripts add a third value."""


class _Element(msgspec.Struct, rename="camel"):
    """An element. Its numbers stay unparsed or may be null: only a fault in ink does harm."""

    type: str = ""
    is_deleted: bool | None = False
    x: float | None = 0.0
    y: float | None = 0.0
    angle: float | None = 0.0
    points: msgspec.Raw = _NOTHING
    pressures: msgspec.Raw = _NOTHING
    simulate_pressure: bool | None = False
    stroke_color: object = None
    stroke_width: object = None
    opacity: object = None


class _LibraryItem(msgspec.Struct):
    """One drawing of a library."""

    elements: list[_Element]


class _File(msgspec.Struct, rename="camel"):
    """A scene with `elements`, or a library with `library_items` (in version 1, `library`)."""

    type: str = ""
    elements: list[_Element] = []
    library_items: list[_LibraryItem | list[_Element]] = []
    library: list[list[_Element]] = []


def _detect(head: bytes) -> bool:
    text = as_utf8(head).lstrip()
    return text.startswith(b"{") and bool(_TYPE.search(text))


def _read(source: InkFile) -> Pages:
    """A scene is one page, and so is each item of a library."""
    file = parse_json(as_utf8(source.data), _File)
    if not file.type.startswith("excalidraw"):
        raise InkappError("it is JSON, but holds no ink. Choose a file of another format.")
    items = [each if isinstance(each, list) else each.elements for each in file.library_items]
    return Pages.of(items or file.library or [file.elements], _drawing)


def _drawing(elements: Sequence[_Element]) -> Drawing:
    ink = [each for each in elements if each.type in _FREEHAND and not each.is_deleted]
    limits.check_page(len(ink), sum(bytes(each.points).count(b"[") - 1 for each in ink))
    return Drawing(tuple(filter(None, map(_stroke, ink))))


def _stroke(element: _Element) -> Stroke | None:
    """Points are relative to the element, which turns clockwise about the middle of their box."""
    points = np.array([each[:2] for each in parse_json(element.points, list[_Point])], float)
    if not len(points):
        return None
    if element.angle:
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        cos, sin = np.cos(element.angle), np.sin(element.angle)
        points = (points - middle) @ np.array([[cos, sin], [-sin, cos]]) + middle
    pressures = np.array(parse_json(element.pressures, list[float | None]), float)
    measured = len(pressures) == len(points) and not element.simulate_pressure
    channels = {"F": Channel(pressures, {"min": "0", "max": "1"})} if measured else {}
    return Stroke(points + np.array([element.x, element.y], float), channels, _brush(element))


def _brush(element: _Element) -> Brush | None:
    width = number(str(element.stroke_width)) * _FREEHAND[element.type]
    return brush(width, str(element.stroke_color), number(str(element.opacity)) / 100)


_SCENE, _LIBRARY = ".excalidraw", ".excalidrawlib"
READER = InkReader(_detect, _read, (_SCENE, _LIBRARY), is_paged=True, single_suffixes=(_SCENE,))
