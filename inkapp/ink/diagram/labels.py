"""Where the words of a node, a container or a connector go, and how large they are set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.spatial.distance import cdist

from inkapp.arrays import Bools, Floats
from inkapp.ink.diagram.layout import Container, Label
from inkapp.ink.diagram.node_shapes import RING, WAVE, NodeFigure, NodeShape
from inkapp.ink.diagram.samples import middle_of, nearest_on, simplified
from inkapp.ink.diagram.typesetting import FONT_SIZE, set_free, set_within

_SMALL_FONT = FONT_SIZE - 2
"""For what stands beside a connector or a node."""
_SMALLEST_INK = 0.7
"""Handwriting shrinks to fit its node, but to no less than this."""
_PADDING = 5.0
_WIDEST_HEADER = 80.0
_TAPERS = {NodeShape.DIAMOND: 1.15, NodeShape.ELLIPSE: 2.2, NodeShape.DOUBLE_CIRCLE: 2.2}
_BOX_TAPER = 12


def gathered(
    texts: Mapping[int, Sequence[Floats]], said: Mapping[int, str], own: str, otherwise: Floats
) -> Label:
    """Make one label, in reading order, of some texts and what their owner itself says.

    It lies where they were written, or with no texts, at `otherwise`.
    """
    points = {text: np.concatenate(ink) for text, ink in texts.items()}
    rows = _in_rows(points)
    typed = [text for row in rows for text in row if said.get(text, "").strip()]
    ink = [run for text in sorted(texts) if text not in typed for run in texts[text]]
    lines = [own, *(" ".join(said[text] for text in row if text in typed) for row in rows)]
    placed = [points[text] for text in typed] or ink or [otherwise[None]]
    block = set_free("\n".join(filter(str.strip, lines)), _SMALL_FONT)
    return Label(middle_of(np.concatenate(placed)), block, tuple(map(simplified, ink)), (*texts,))


def _in_rows(points: Mapping[int, Floats]) -> list[list[int]]:
    """Texts share a row if each one's middle is within the other's height."""
    spans = {text: (each[:, 1].min(), each[:, 1].max()) for text, each in points.items()}
    rows: list[list[int]] = []
    for text in sorted(spans, key=lambda text: sum(spans[text])):
        above, own = spans[rows[-1][0] if rows else text], spans[text]
        if rows and np.mean(own) < above[1] and np.mean(above) > own[0]:
            rows[-1].append(text)
        else:
            rows.append([text])
    return [sorted(row, key=lambda text: points[text][:, 0].min()) for row in rows]


def of_node(label: Label, drawn: NodeFigure, figure: NodeFigure) -> Label:
    """Set a label in the middle of its node, or clear of it if it was written outside."""
    is_inside = drawn.holds(label.centre)
    label = label.moved(figure.centre - drawn.centre)
    if not is_inside and label.texts:
        return _clear_of(label, figure)
    taper, room = _TAPERS.get(figure.shape, _BOX_TAPER), _room(figure)
    if label.ink and not label.text:
        extent = np.ptp(np.concatenate(label.ink), axis=0)
        if (extent > figure.size / 4).any() and not figure.strokes:
            zoom = np.clip(1 / np.linalg.norm(extent / room, taper), _SMALLEST_INK, 1)
            ink = tuple(figure.centre + zoom * (line - label.centre) for line in label.ink)
            label = replace(label, ink=ink)
    return replace(label, centre=figure.centre, block=set_within(label.text, room, taper))


def bared(figure: NodeFigure, label: Label) -> NodeFigure:
    """Drop the marks in a standard shape that would strike through its typed text."""
    if figure.shape is NodeShape.OUTLINE or not label.text:
        return figure
    middle = label.centre - figure.centre
    gaps = (np.abs(nearest_on(each, middle) - middle) - label.size / 2 for each in figure.strokes)
    return replace(figure, strokes=(*compress(figure.strokes, (gap.max() > 0 for gap in gaps)),))


def _room(figure: NodeFigure) -> Floats:
    taken = {
        NodeShape.DOUBLE_CIRCLE: (2 * RING, 2 * RING),
        NodeShape.CYLINDER: (0, 4 * figure.lid),
        NodeShape.DOCUMENT: (0, 3 * WAVE * figure.size[1]),
    }.get(figure.shape, (1.4 * abs(figure.slant) + figure.radius / 2, 0))
    return np.asarray(np.maximum(figure.size - taken - (2 * _PADDING, _PADDING), 1))


def _clear_of(label: Label, figure: NodeFigure) -> Label:
    """Put typed text squarely against the side of a figure that it was written by."""
    if not label.text:
        return label
    offset, reach = label.centre - figure.centre, (figure.size + label.size) / 2 + _PADDING
    axis = int((np.abs(offset) / reach).argmax())
    offset[axis] = np.copysign(reach[axis], offset[axis])
    if abs(offset[1 - axis]) < figure.size[1 - axis] / 2:
        offset[1 - axis] = 0
    return replace(label, centre=figure.centre + offset)


def with_heading(container: Container) -> Container:
    """Move a container's words into a strip at the left or the top, whichever they were nearer."""
    label, figure = container.label, container.figure
    if not label.text:
        return container
    from_left, from_top = label.centre - figure.corner
    axis = int(not label.texts or from_top < from_left or from_left > 2 * _WIDEST_HEADER)
    length = figure.size[1 - axis] - 2 * _PADDING
    room = np.array([max(length, 1), 3 * FONT_SIZE])
    block = set_within(" ".join(label.text.split()), room, _BOX_TAPER)
    header = min(block.size[1] + 2 * _PADDING, figure.size[axis])
    centre = figure.centre.copy()
    centre[axis] = figure.corner[axis] + header / 2
    heading = replace(label, centre=centre, block=block, is_turned=axis == 0)
    return replace(container, label=heading, header=float(header))


def beside_heading(figure: NodeFigure, parent: Container) -> NodeFigure:
    """Bring a lane's end to its pool's heading, if it is under that or near."""
    axis = int(not parent.label.is_turned)
    step = np.zeros(2)
    step[axis] = parent.figure.corner[axis] + parent.header - figure.corner[axis]
    if not (parent.header and -_WIDEST_HEADER < step[axis] < figure.size[axis]):
        return figure
    return replace(figure, centre=figure.centre + step / 2, size=figure.size - step)


def of_connector(label: Label, drawn: Floats, route: Floats) -> Label:
    """Keep a label on its side of a connector whose route has moved, close by and off the line."""
    old = nearest_on(drawn, label.centre)
    anchor = nearest_on(route, old)
    way = label.centre - old
    if not label.text:
        return label.moved(anchor - old)
    leg = int(
        np.argmin(
            [
                np.hypot(*nearest_on(route[n : n + 2], anchor) - anchor)
                for n in range(len(route) - 1)
            ]
        )
    )
    along = route[leg + 1] - route[leg]
    along /= np.hypot(*along) or 1
    across = np.array([along[1], -along[0]])
    is_past_end = cdist([old], drawn[[0, -1]]).min() < 1 and abs(way @ along) > abs(way @ across)
    if is_past_end:
        anchor = route[[0, -1]][cdist([old], drawn[[0, -1]]).argmin()]
    way = (
        along * np.copysign(1, way @ along)
        if is_past_end
        else across * np.copysign(1, way @ across)
    )
    centre = anchor + way * (np.abs(way) @ label.size / 2 + _PADDING)
    return replace(label.moved(anchor - old), centre=centre)


def off_nodes(label: Label, boxes: Floats) -> Label:
    """Push typed text the shortest way off these (n, 2, 2) boxes, if one step does it."""
    reach = (label.size + _PADDING) / 2
    low, high = boxes[:, 0] - reach, boxes[:, 1] + reach

    def covered(centre: Floats) -> Bools:
        return np.asarray(((low + 1 < centre) & (centre < high - 1)).all(axis=1))

    met = covered(label.centre) & bool(label.text)
    ways = (np.vstack([low[met], high[met]]) - label.centre)[:, None] * np.eye(2)
    free = [way for way in ways.reshape(-1, 2) if not covered(label.centre + way).any()]
    return label.moved(min(free, key=lambda way: np.hypot(*way))) if free else label
