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
    FRAME_COLOUR,
    INK_COLOUR,
    LINE_WIDTH,
    PEN_WIDTH,
    number,
    numbers,
    printable,
    xml_document,
)
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.layout import Connector, Container, Layout, Node, Part, name_of
from inkapp.ink.diagram.node_shapes import RING, WAVE, NodeFigure, NodeShape
from inkapp.ink.diagram.samples import point_along

_LAYER = "1"
_LINE = f"strokeColor={INK_COLOUR};strokeWidth={LINE_WIDTH};"
_TEXT = f"html=1;fontColor={INK_COLOUR};"


def _draw(layout: Layout) -> bytes:
    file = Element("mxfile", host="inkapp")
    page = SubElement(file, "diagram", id="page", name="Page 1")
    root = SubElement(SubElement(page, "mxGraphModel", grid="0", page="0"), "root")
    SubElement(root, "mxCell", id="0")
    SubElement(root, "mxCell", {"id": _LAYER, "parent": "0"})
    for node in layout.nodes.values():
        _add_node(root, node, layout.nodes)
    for connector in layout.connectors:
        _add_connector(root, connector, layout.nodes)
    for note in layout.notes:
        _add_note(root, note)
    for index, line in enumerate(layout.ink):
        _add_ink(root, f"ink{index}", [line], _LAYER, np.zeros(2))
    return xml_document(file)


def _add_cell(root: Element, part: Part, style: str, **kind: str) -> Element:
    """Add a cell, with its class as data. The label is HTML, which the XML escapes again."""
    block = part.label.block
    is_wrapped = "whiteSpace=wrap" in style
    label = "<br>".join(map(html.escape, block.text.splitlines() if is_wrapped else block.rows))
    data = {"id": part.name, "label": label, "class": printable(part.class_name)}
    style += f"{_TEXT}fontSize={block.font_size};"
    return SubElement(
        SubElement(root, "object", data), "mxCell", {"style": style, "parent": _LAYER, **kind}
    )


def _add_box(cell: Element, corner: Floats, size: Floats) -> Element:
    box = numbers("x y width height", [*corner, *size])
    return SubElement(cell, "mxGeometry", {**box, "as": "geometry"})


def _add_point(parent: Element, purpose: str, point: Floats) -> None:
    SubElement(parent, "mxPoint", {**numbers("x y", point), "as": purpose})


def _add_node(root: Element, node: Node, nodes: Mapping[int, Node]) -> None:
    """A node is a child of its container, and is placed from that one's corner."""
    figure, parent = node.figure, _LAYER
    origin: Floats = np.zeros(2)
    if node.parent is not None:
        parent, origin = name_of(node.parent), nodes[node.parent].figure.corner
    if isinstance(node, Container):
        style = (
            f"swimlane;startSize={number(node.header)};horizontal={int(not node.label.is_turned)};"
        )
        style += "whiteSpace=wrap;collapsible=0;fontStyle=0;fillColor=none;"
        style += f"strokeColor={FRAME_COLOUR};strokeWidth={LINE_WIDTH};"
    else:
        style = (
            f"{_shape(figure)}fillColor={INK_COLOUR if node.is_junction else FILL_COLOUR};{_LINE}"
        )
        style += "whiteSpace=wrap;" * node.is_label_centred
    cell = _add_cell(root, node, style, vertex="1", parent=parent)
    geometry = _add_box(cell, figure.corner - origin, figure.size)
    if node.label.text and not (node.is_label_centred or isinstance(node, Container)):
        _add_point(geometry, "offset", node.label.centre - figure.centre)
    marks = () if figure.shape is NodeShape.OUTLINE else figure.marks()
    _add_ink(root, f"{node.name}-ink", [*node.label.ink, *marks], node.name, figure.corner)


def _shape(figure: NodeFigure) -> str:
    match figure.shape:
        case NodeShape.RECTANGLE:
            return "rounded=0;"
        case NodeShape.ROUNDED:
            return f"rounded=1;arcSize={number(100 * figure.rounding)};"
        case NodeShape.DIAMOND:
            return "rhombus;"
        case NodeShape.ELLIPSE | NodeShape.DOT:
            return "ellipse;"
        case NodeShape.DOUBLE_CIRCLE:
            return f"ellipse;shape=doubleEllipse;margin={number(RING)};"
        case NodeShape.PARALLELOGRAM:
            style = "shape=parallelogram;perimeter=parallelogramPerimeter;fixedSize=1;"
            return f"{style}size={number(abs(figure.slant))};flipH={int(figure.slant < 0)};"
        case NodeShape.CYLINDER:
            return (
                f"shape=cylinder;boundedLbl=1;size={number(4 / 3 * figure.lid / figure.size[1])};"
            )
        case NodeShape.DOCUMENT:
            return f"shape=document;boundedLbl=1;size={number(2.5 * WAVE)};"
        case NodeShape.SHEET:
            return f"shape=note;size={number(figure.fold)};"
        case NodeShape.OUTLINE:
            return _stencil(figure)


def _add_connector(root: Element, connector: Connector, nodes: Mapping[int, Node]) -> None:
    route, name = connector.route, connector.name
    start, end = ("block" if has_head else "none" for has_head in connector.heads)
    style = f"startArrow={start};endArrow={end};rounded=0;{_LINE}"
    style += f"endSize=7;startSize=7;dashed={int(connector.is_dashed)};labelBackgroundColor=none;"
    ends = {}
    for kind, side, node, point in (
        ("source", "exit", connector.source, route[0]),
        ("target", "entry", connector.target, route[-1]),
    ):
        if node is not None:
            ends[kind] = name_of(node)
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


def _add_note(root: Element, note: Part) -> None:
    label = note.label
    if label.text:
        cell = _add_cell(root, note, "text;align=center;verticalAlign=middle;", vertex="1")
        size = label.size + label.block.font_size
        _add_box(cell, label.centre - size / 2, size)
    _add_ink(root, f"{note.name}-ink", label.ink, _LAYER, np.zeros(2))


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
