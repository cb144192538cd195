"""draw.io's uncompressed XML. Ink and odd outlines are stencils, which scale and recolour."""

import base64
import html
import zlib
from collections.abc import Mapping, Sequence
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.diagrams.markup import (
    FILL_COLOUR,
    INK_COLOUR,
    LINE_WIDTH,
    PEN_WIDTH,
    number,
    numbers,
    printable,
    xml_document,
)
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.layout import FONT_SIZE, Connector, Layout, Node, Note
from inkapp.ink.diagram.node_shapes import ROUNDING, NodeFigure, NodeShape
from inkapp.ink.diagram.samples import point_along

_LAYER = "1"
_LINE = f"strokeColor={INK_COLOUR};strokeWidth={LINE_WIDTH};"
_TEXT = f"html=1;fontSize={FONT_SIZE};fontColor={INK_COLOUR};"
_SHAPES = {
    NodeShape.RECTANGLE: "rounded=0;",
    NodeShape.ROUNDED: f"rounded=1;arcSize={number(100 * ROUNDING)};",
    NodeShape.DIAMOND: "rhombus;",
    NodeShape.ELLIPSE: "ellipse;",
    NodeShape.PARALLELOGRAM: "shape=parallelogram;perimeter=parallelogramPerimeter;fixedSize=1;",
}


def _draw(layout: Layout) -> bytes:
    file = Element("mxfile", host="inkapp")
    page = SubElement(file, "diagram", id="page", name="Page 1")
    root = SubElement(SubElement(page, "mxGraphModel", grid="0", page="0"), "root")
    SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": _LAYER, "parent": "0"})
    for node in layout.nodes.values():
        _add_node(root, node)
    for connector in layout.connectors:
        _add_connector(root, connector, layout.nodes)
    for note in layout.notes:
        _add_note(root, note)
    for index, line in enumerate(layout.ink):
        _add_ink(root, f"ink{index}", [line], _LAYER, np.zeros(2))
    return xml_document(file)


def _add_cell(root: Element, part: Node | Connector | Note, style: str, **kind: str) -> Element:
    """Add a cell, with its class as data. The label is HTML, which the XML escapes again."""
    label = html.escape(part.label.text).replace("\n", "<br>")
    data = {"id": f"s{part.symbol}", "label": label, "class": printable(part.class_name)}
    wrapper = SubElement(root, "object", data)
    return SubElement(wrapper, "mxCell", {"style": style + _TEXT, "parent": _LAYER, **kind})


def _add_box(cell: Element, corner: Floats, size: Floats) -> Element:
    box = numbers("x y width height", [*corner, *size])
    return SubElement(cell, "mxGeometry", {**box, "as": "geometry"})


def _add_point(parent: Element, purpose: str, point: Floats) -> None:
    SubElement(parent, "mxPoint", {**numbers("x y", point), "as": purpose})


def _add_node(root: Element, node: Node) -> None:
    figure, name = node.figure, f"s{node.symbol}"
    style = _stencil(figure) if figure.shape is NodeShape.OUTLINE else _SHAPES[figure.shape]
    if figure.slant:
        style += f"size={number(abs(figure.slant))};flipH={int(figure.slant < 0)};"
    style += f"whiteSpace=wrap;fillColor={FILL_COLOUR};{_LINE}"
    _add_box(_add_cell(root, node, style, vertex="1"), figure.corner, figure.size)
    _add_ink(root, f"{name}-ink", node.label.ink, name, figure.corner)


def _add_connector(root: Element, connector: Connector, nodes: Mapping[int, Node]) -> None:
    route, name = connector.route, f"s{connector.symbol}"
    start, end = ("block" if has_head else "none" for has_head in connector.heads)
    style = f"startArrow={start};endArrow={end};rounded=0;{_LINE}"
    ends = {}
    for kind, side, node, point in (
        ("source", "exit", connector.source, route[0]),
        ("target", "entry", connector.target, route[-1]),
    ):
        if node is not None:
            ends[kind] = f"s{node}"
            style += _port(side, nodes[node].figure, point)
    cell = _add_cell(root, connector, style, edge="1", **ends)
    geometry = SubElement(cell, "mxGeometry", {"relative": "1", "as": "geometry"})
    _add_point(geometry, "sourcePoint", route[0])
    _add_point(geometry, "targetPoint", route[-1])
    if len(route) > 2:
        corners = SubElement(geometry, "Array", {"as": "points"})
        for point in route[1:-1]:
            SubElement(corners, "mxPoint", numbers("x y", point))
    # What belongs to an edge is placed from the middle of its length.
    middle = point_along(route, 0.5)
    if connector.label.text:
        _add_point(geometry, "offset", connector.label.centre - middle)
    ink = [*connector.label.ink, *connector.branches]
    _add_ink(root, f"{name}-ink", ink, name, middle, on_edge=True)


def _port(side: str, figure: NodeFigure, point: Floats) -> str:
    """Pin an end to a place in the node's box, which is mirrored along with a mirrored node."""
    x, y = (point - figure.corner) / figure.size
    return f"{side}X={1 - x if figure.slant < 0 else x:z.4f};{side}Y={y:z.4f};{side}Perimeter=0;"


def _add_note(root: Element, note: Note) -> None:
    label = note.label
    if label.text:
        cell = _add_cell(
            root, note, "text;whiteSpace=wrap;align=center;verticalAlign=middle;", vertex="1"
        )
        size = label.size() + FONT_SIZE
        _add_box(cell, label.centre - size / 2, size)
    _add_ink(root, f"s{note.symbol}-ink", label.ink, _LAYER, np.zeros(2))


def _add_ink(
    root: Element,
    name: str,
    lines: Sequence[Floats],
    parent: str,
    origin: Floats,
    *,
    on_edge: bool = False,
) -> None:
    """Add ink as a child of the cell that it belongs to, so that the two move together."""
    if not lines:
        return
    figure = NodeFigure.around(lines)
    style = f"{_stencil(figure)}fillColor=none;strokeColor={INK_COLOUR};strokeWidth={PEN_WIDTH};"
    place = {"id": name, "parent": parent}
    cell = SubElement(root, "mxCell", place, style=style, vertex="1", connectable="0")
    if on_edge:
        geometry = _add_box(cell, np.zeros(2), figure.size)
        geometry.set("relative", "1")
        _add_point(geometry, "offset", figure.corner - origin)
    else:
        _add_box(cell, figure.corner - origin, figure.size)


def _stencil(figure: NodeFigure) -> str:
    """Return the style of an inline shape: XML, URL-encoded, deflated, in base 64."""
    shape = Element("shape", numbers("w h", figure.size), aspect="variable", strokewidth="inherit")
    foreground = SubElement(shape, "foreground")
    SubElement(foreground, "linecap", cap="round")
    SubElement(foreground, "linejoin", join="round")
    path = SubElement(foreground, "path")
    for line in figure.lines():
        for index, point in enumerate(line - figure.corner):
            SubElement(path, "line" if index else "move", numbers("x y", point))
    SubElement(foreground, "stroke")
    packed = zlib.compress(quote(tostring(shape, "unicode")).encode(), wbits=-zlib.MAX_WBITS)
    return f"shape=stencil({base64.b64encode(packed).decode()});"


WRITER = diagram_writer(".drawio", _draw, holds_ink=True)
