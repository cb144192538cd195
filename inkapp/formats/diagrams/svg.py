"""SVG, within the Tiny profile so that every viewer draws it alike."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.diagrams.markup import (
    FILL_COLOUR,
    INK_COLOUR,
    LINE_WIDTH,
    PEN_WIDTH,
    number,
    numbers,
    point_list,
    printable,
    xml_document,
)
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.layout import FONT_SIZE, LINE_HEIGHT, Connector, Label, Layout, Node
from inkapp.ink.diagram.node_shapes import ROUNDING, NodeFigure, NodeShape
from inkapp.ink.diagram.samples import point_along, travelled

_HEAD = np.array([-1, -10 + 3.5j, -10 - 3.5j])
"""A head that points right, with its outline's tip at 0."""
_BASELINE = 0.35 * FONT_SIZE
"""How far below the middle of a row its letters stand."""


def _draw(layout: Layout) -> bytes:
    size = numbers("width height", layout.size)
    view = f"0 0 {size['width']} {size['height']}"
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": view, **size})
    SubElement(root, "rect", size, fill="white")
    style = {
        "fill": "none",
        "stroke": INK_COLOUR,
        "stroke-width": number(LINE_WIDTH),
        "stroke-linecap": "round",
        "stroke-linejoin": "round",
        "font-family": "Helvetica, Arial, sans-serif",
        "font-size": number(FONT_SIZE),
        "text-anchor": "middle",
    }
    page = SubElement(root, "g", style)
    for part in layout.parts():
        group = SubElement(page, "g", id=f"s{part.symbol}")
        SubElement(group, "title").text = printable(part.class_name)
        if isinstance(part, Node):
            _add_figure(group, part.figure)
        elif isinstance(part, Connector):
            _add_connector(group, part)
        _add_label(group, part.label)
    _add_lines(page, layout.ink, PEN_WIDTH)
    return xml_document(root)


def _add_figure(group: Element, figure: NodeFigure) -> None:
    match figure.shape:
        case NodeShape.RECTANGLE | NodeShape.ROUNDED:
            radius = ROUNDING * figure.size.min() if figure.shape is NodeShape.ROUNDED else 0
            box = numbers("x y width height rx", [*figure.corner, *figure.size, radius])
            SubElement(group, "rect", box, fill=FILL_COLOUR)
        case NodeShape.ELLIPSE:
            box = numbers("cx cy rx ry", [*figure.centre, *figure.size / 2])
            SubElement(group, "ellipse", box, fill=FILL_COLOUR)
        case NodeShape.DIAMOND | NodeShape.PARALLELOGRAM:
            SubElement(group, "polygon", points=point_list(figure.border()[:-1]), fill=FILL_COLOUR)
        case NodeShape.OUTLINE:
            _add_lines(group, figure.lines(), LINE_WIDTH)


def _add_connector(group: Element, connector: Connector) -> None:
    for end, node in (("source", connector.source), ("target", connector.target)):
        if node is not None:
            group.set(f"data-{end}", f"s{node}")
    _add_lines(group, [connector.route, *connector.branches], LINE_WIDTH)
    for route, has_head in zip(
        (connector.route, connector.route[::-1]), connector.heads, strict=True
    ):
        if has_head:
            neck = point_along(route, 5 / max(travelled(route)[-1], 5))
            tip = complex(*route[0])
            head = tip + _HEAD * np.exp(1j * np.angle(tip - complex(*neck)))
            corners = point_list(zip(head.real, head.imag, strict=True))
            SubElement(group, "polygon", points=corners, fill=INK_COLOUR)


def _add_label(group: Element, label: Label) -> None:
    rows, (x, y) = label.rows(), label.centre
    for index, row in enumerate(rows):
        down = (index - (len(rows) - 1) / 2) * LINE_HEIGHT * FONT_SIZE + _BASELINE
        place = numbers("x y", [x, y + down])
        SubElement(group, "text", place, fill=INK_COLOUR, stroke="none").text = row
    _add_lines(group, label.ink, PEN_WIDTH)


def _add_lines(group: Element, lines: Sequence[Floats], width: float) -> None:
    if lines:
        path = " ".join(f"M{point_list(line[:1])} L{point_list(line[1:])}" for line in lines)
        SubElement(group, "path", {"d": path, "stroke-width": number(width)})


WRITER = diagram_writer(".svg", _draw, holds_ink=True)
