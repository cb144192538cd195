"""The brushes of traces."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from xml.etree.ElementTree import Element

from inkapp.formats.ink.brushes import brush, number
from inkapp.formats.inkml.channels import MILLIMETRES, ChannelFormat
from inkapp.formats.inkml.document import Document
from inkapp.formats.inkml.markup import Node
from inkapp.ink.strokes import Brush, Stroke, Swell

_HIGHLIGHTER_OPACITY = 0.5
"""That of a brush which only darkens what is under it."""


def with_brushes(document: Document, strokes: dict[Element, Stroke]) -> dict[Element, Stroke]:
    """Give each stroke its brush, whose width is then in the unit of its points."""
    if document.root.find(".//brushProperty") is None:
        return strokes
    read = cache(partial(_brush, document, unit_of(strokes.values())))
    return strokes | {
        trace: replace(strokes[trace], brush=read(declared))
        for trace, declared in document.traces_with("brush")
        if declared is not None and trace in strokes
    }


def unit_of(strokes: Iterable[Stroke]) -> float | None:
    """Return the millimetres in a unit of their points, if their recorded X tells."""
    axes = (each.channels["X"] for each in strokes if "X" in each.channels)
    return next(filter(None, (ChannelFormat("X", each.properties).step for each in axes)), None)


def declaration(name: str, pen: Brush, unit: float | None) -> Node:
    """With no `unit`, a width is in that of the traces."""
    stated: dict[str, dict[str, str]] = {}
    if pen.width:
        side = {"value": f"{pen.width * (unit or 1):.6g}"} | ({"units": "mm"} if unit else {})
        stated |= {"width": side, "height": side}
    if pen.colour:
        stated["color"] = {"value": pen.colour}
    if pen.opacity < 1:
        stated["transparency"] = {"value": str(round(255 * (1 - pen.opacity)))}
    if pen.swell is Swell.NOT:
        stated["ignorePressure"] = {"value": "true"}
    properties = [Node("brushProperty", {"name": key, **each}) for key, each in stated.items()]
    return Node("brush", {"xml:id": name}, children=properties)


def _brush(document: Document, unit: float | None, declared: Element) -> Brush | None:
    """A tip that is not round counts as wide as its longer side."""
    given = {each.get("name"): each for each in reversed(list(_properties(document, declared)))}
    values = {name: each.get("value", "") for name, each in given.items()}
    sides = [_length(given[name], unit) for name in ("width", "height") if name in given]
    opacity = 1 - number(values.get("transparency", "0")) / 255
    if values.get("rasterOp") == "maskPen":
        opacity = min(_HIGHLIGHTER_OPACITY, opacity)
    swell = Swell.NOT if values.get("ignorePressure") in ("1", "true") else Swell.GENTLY
    return brush(max(filter(None, sides), default=None), values.get("color", ""), opacity, swell)


def _properties(document: Document, declared: Element) -> Iterator[Element]:
    """Yield a brush's own, and then those of the brushes that it builds on."""
    seen: set[Element] = set()
    current: Element | None = declared
    while current is not None and current not in seen:
        seen.add(current)
        document.spend(1 + len(current))
        yield from current.iterfind("brushProperty")
        current = document.target(current, "brushRef", "brush")


def _length(side: Element, unit: float | None) -> float | None:
    value, units = number(side.get("value", "")), side.get("units")
    if units is None:
        return value
    return value * MILLIMETRES[units] / unit if unit and units in MILLIMETRES else None
