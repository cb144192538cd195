"""Excalidraw's JSON scene."""

import json
from collections.abc import Iterator, Sequence
from typing import Any
from zlib import crc32

import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.diagrams.markup import (
    FILL_COLOUR,
    FRAME_COLOUR,
    INK_COLOUR,
    LINE_WIDTH,
    PEN_WIDTH,
    printable,
)
from inkapp.formats.diagrams.writing import diagram_writer
from inkapp.ink.diagram.layout import Connector, Container, Layout, Node, Part, name_of
from inkapp.ink.diagram.node_shapes import NodeShape
from inkapp.ink.diagram.samples import resample
from inkapp.ink.diagram.typesetting import LINE_HEIGHT

_Element = dict[str, Any]

_TYPES = {
    NodeShape.RECTANGLE: "rectangle",
    NodeShape.ROUNDED: "rectangle",
    NodeShape.DIAMOND: "diamond",
    NodeShape.ELLIPSE: "ellipse",
    NodeShape.DOUBLE_CIRCLE: "ellipse",
    NodeShape.DOT: "ellipse",
}
_UNSEEN = "transparent"
_HELVETICA = 2
_ADAPTIVE_RADIUS = 3
_FREEDRAW_GAIN = 4.25
"""Excalidraw draws freehand lines this much wider than their `strokeWidth`."""
_FREEDRAW_STEP = 1.0
"""It also smooths from point to point, so sparse points would round the corners of letters."""


def _draw(layout: Layout) -> bytes:
    elements: list[_Element] = []
    frames, owners = [], {}
    for part in layout.parts():
        if isinstance(part, Container) and part.parent is None:
            owners[part.key] = _frame(part)
            frames.append(owners[part.key])
            elements += _ink(f"{part.name}-ink", part.label.ink)
        else:
            own = list(_elements(part))
            owners[part.key] = next((each for each in own if each["id"] == part.name), own[0])
            is_group = sum(each.get("containerId") is None for each in own) > 1
            frame = _frame_around(part, layout)
            for each in own:
                each |= {"groupIds": [f"g{part.key}"] * is_group, "frameId": frame}
            elements += own
        owners[part.key]["customData"] = {"class": printable(part.class_name)}
    for connector in layout.connectors:
        for node in dict.fromkeys((connector.source, connector.target)):
            if node is not None:
                owners[node]["boundElements"].append({"id": connector.name, "type": "arrow"})
    scene = {
        "type": "excalidraw",
        "version": 2,
        "source": "inkapp",
        "elements": [*elements, *frames, *_ink("ink", layout.ink)],
        "appState": {"viewBackgroundColor": "#ffffff"},
        "files": {},
    }
    return (json.dumps(scene, ensure_ascii=False, separators=(",", ":")) + "\n").encode()


def _frame(container: Container) -> _Element:
    """Frames do not nest, so only the outermost containers are frames."""
    figure, title = container.figure, container.label.text or printable(container.class_name)
    return _element("frame", container.name, figure.corner, figure.size) | {"name": title}


def _frame_around(part: Part, layout: Layout) -> str | None:
    """A frame clips what is in it, so it takes only the nodes that lie wholly within."""
    if not isinstance(part, Node) or part.parent is None:
        return None
    frame = part
    while frame.parent is not None:
        frame = layout.nodes[frame.parent]
    is_within = np.abs(part.extent() - frame.figure.centre) <= frame.figure.size / 2 + 1
    return frame.name if is_within.all() else None


def _elements(part: Part) -> Iterator[_Element]:
    """Yield the elements of a part, from the bottom up.

    Bound text is always put in its owner's middle, so text beside its owner is only grouped.
    """
    name = part.name
    if isinstance(part, Node | Connector):
        owner, lines = _node(name, part) if isinstance(part, Node) else _arrow(name, part)
        # Excalidraw lifts bound text to just above its owner, where a filled line would hide it.
        yield from [*lines, owner] if owner["strokeColor"] == _UNSEEN else [owner, *lines]
        if part.label.text:
            is_bound = isinstance(part, Node) and part.is_label_centred
            owner["boundElements"] += [{"id": f"{name}-text", "type": "text"}] * is_bound
            yield _text(f"{name}-text", part, name if is_bound else None)
    elif part.label.text:
        yield _text(name, part, None)
    yield from _ink(f"{name}-ink", part.label.ink)


def _element(kind: str, name: str, corner: Floats, size: Floats, **own: Any) -> _Element:
    x, y, width, height = np.round([*corner, *size], 2).tolist()
    return {
        "type": kind,
        "id": name,
        "x": x,
        "y": y,
        "width": width,
        "height": height,
        "angle": 0,
        "strokeColor": INK_COLOUR,
        "backgroundColor": "transparent",
        "fillStyle": "solid",
        "strokeWidth": LINE_WIDTH,
        "strokeStyle": "solid",
        "roughness": 0,
        "roundness": None,
        "opacity": 100,
        "seed": crc32(name.encode()) >> 1,
        "version": 1,
        "isDeleted": False,
        "groupIds": [],
        "boundElements": [],
        **own,
    }


def _line(kind: str, name: str, points: Floats, **own: Any) -> _Element:
    relative = (points - points[0]).round(2).tolist()
    return _element(kind, name, points[0], np.ptp(points, axis=0), points=relative, **own)


def _node(name: str, node: Node) -> tuple[_Element, list[_Element]]:
    figure = node.figure
    if isinstance(node, Container):
        box = _element("rectangle", name, figure.corner, figure.size, strokeColor=FRAME_COLOUR)
        return box, _lines(name, node.rule(), strokeColor=FRAME_COLOUR)
    inner = _lines(name, [*figure.details(), *figure.marks()])
    if kind := _TYPES.get(figure.shape):
        fill = INK_COLOUR if node.is_junction else FILL_COLOUR
        element = _element(kind, name, figure.corner, figure.size, backgroundColor=fill)
        if figure.radius:
            element["roundness"] = {"type": _ADAPTIVE_RADIUS, "value": round(figure.radius, 2)}
        return element, inner
    # Neither arrows nor labels can be bound to a line, so an unseen box takes them.
    box = _element("rectangle", name, figure.corner, figure.size, strokeColor=_UNSEEN)
    if node.is_filled:
        inner.insert(
            0, _line("line", f"{name}-border", figure.border(), backgroundColor=FILL_COLOUR)
        )
    return box, inner


def _arrow(name: str, connector: Connector) -> tuple[_Element, list[_Element]]:
    style = "dashed" if connector.is_dashed else "solid"
    arrow = _line("arrow", name, connector.route, elbowed=False, strokeStyle=style)
    nodes = (connector.source, connector.target)
    for end, node, has_head in zip(("start", "end"), nodes, connector.heads, strict=True):
        binding = None if node is None else {"elementId": name_of(node), "focus": 0, "gap": 1}
        arrow[f"{end}Binding"] = binding
        arrow[f"{end}Arrowhead"] = "triangle" if has_head else None
    return arrow, _lines(name, connector.branches)


def _lines(name: str, lines: Sequence[Floats], **own: Any) -> list[_Element]:
    return [_line("line", f"{name}-line{n}", points, **own) for n, points in enumerate(lines)]


def _text(name: str, part: Part, container: str | None) -> _Element:
    label, block = part.label, part.label.block
    return _element(
        "text",
        name,
        label.centre - block.size / 2,
        block.size,
        angle=1.5 * np.pi if label.is_turned else 0,
        text="\n".join(block.rows),
        originalText=label.text if container else "\n".join(block.rows),
        fontSize=block.font_size,
        fontFamily=_HELVETICA,
        lineHeight=LINE_HEIGHT,
        textAlign="center",
        verticalAlign="middle",
        containerId=container,
        autoResize=True,
    )


def _ink(name: str, lines: Sequence[Floats]) -> Iterator[_Element]:
    for index, line in enumerate(lines):
        points = resample([line], _FREEDRAW_STEP, most=5000)[0]
        points = points if len(points) > 1 else line
        yield _line(
            "freedraw",
            f"{name}{index}",
            points,
            pressures=[0.5] * len(points),
            simulatePressure=False,
            strokeWidth=round(PEN_WIDTH / _FREEDRAW_GAIN, 2),
        )


WRITER = diagram_writer(".excalidraw", _draw, holds_ink=True)
