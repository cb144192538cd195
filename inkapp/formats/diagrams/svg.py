"""SVG, within the Tiny profile so that every viewer draws it alike."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

from inkapp.arrays import Floats
from inkapp.formats.diagrams.markup import (
    FILL_COLOUR,
    FRAME_COLOUR,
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
from inkapp.ink.diagram.layout import DASHES, Connector, Container, Label, Layout, Node, name_of
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape


def draw(layout: Layout) -> bytes:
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
        "text-anchor": "middle",
    }
    page = SubElement(root, "g", style)
    for part in layout.parts():
        group = SubElement(page, "g", id=part.name)
        SubElement(group, "title").text = printable(part.class_name)
        if isinstance(part, Container):
            group.set("stroke", FRAME_COLOUR)
            _add_lines(group, part.lines(), LINE_WIDTH)
        elif isinstance(part, Node):
            _add_figure(group, part.figure)
        elif isinstance(part, Connector):
            _add_connector(group, part)
        _add_label(group, part.label)
    _add_lines(page, layout.ink, PEN_WIDTH)
    return xml_document(root)


def _add_figure(group: Element, figure: NodeFigure) -> None:
    fill = INK_COLOUR if figure.shape is NodeShape.DOT else FILL_COLOUR
    match figure.shape:
        case NodeShape.RECTANGLE | NodeShape.ROUNDED:
            box = numbers("x y width height rx", [*figure.corner, *figure.size, figure.radius])
            SubElement(group, "rect", box, fill=fill)
        case NodeShape.ELLIPSE | NodeShape.DOUBLE_CIRCLE | NodeShape.DOT:
            box = numbers("cx cy rx ry", [*figure.centre, *figure.size / 2])
            SubElement(group, "ellipse", box, fill=fill)
        case shape if shape is not NodeShape.OUTLINE:
            SubElement(group, "polygon", points=point_list(figure.border()[:-1]), fill=fill)
    _add_lines(group, [*figure.details(), *figure.marks()], LINE_WIDTH)


def _add_connector(group: Element, connector: Connector) -> None:
    for end, node in (("source", connector.source), ("target", connector.target)):
        if node is not None:
            group.set(f"data-{end}", name_of(node))
    dashes = {"stroke-dasharray": point_list([DASHES])} if connector.is_dashed else {}
    _add_lines(group, connector.lines(), LINE_WIDTH, **dashes)
    for head in connector.arrowheads():
        SubElement(group, "polygon", points=point_list(head), fill=INK_COLOUR)


def _add_label(group: Element, label: Label) -> None:
    x, y = label.centre
    style = {"font-size": number(label.block.font_size), "fill": INK_COLOUR, "stroke": "none"}
    if label.is_turned:
        style["transform"] = f"rotate(-90 {number(x)} {number(y)})"
    for row, down in label.baselines():
        SubElement(group, "text", numbers("x y", [x, y + down]) | style).text = row
    _add_lines(group, label.ink, PEN_WIDTH, stroke=INK_COLOUR)


def _add_lines(group: Element, lines: Sequence[Floats], width: float, **style: str) -> None:
    if lines:
        path = " ".join(f"M{point_list(line[:1])} L{point_list(line[1:])}" for line in lines)
        SubElement(group, "path", {"d": path, "stroke-width": number(width), **style})


WRITER = diagram_writer(".svg", draw, holds_ink=True)
