"""The clean diagram as plain data, in pixels from the top left. Tidy and every export draw this."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape
from inkapp.ink.diagram.samples import point_along, travelled
from inkapp.ink.diagram.typesetting import LINE_HEIGHT, Block

NODE_SIZE = 150.0
"""The diagonal of a typical node."""
MARGIN = 20.0

DASHES = (6, 5)
"""The lengths of a dash and a gap."""
_HEAD = np.array([-1, -11 + 4j, -11 - 4j])
"""A head that points right, with its outline's tip at 0."""
_BASELINE = 0.35
"""How far below the middle of a row its letters stand, in font sizes."""


def moved(lines: Iterable[Floats], shift: Floats) -> tuple[Floats, ...]:
    return tuple(line + shift for line in lines)


@dataclass(frozen=True, eq=False)
class Label:
    """A caption: the transcribed text, centred on `centre`, and the rest as ink.

    Attributes:
        texts: The symbols that it stands for.
        is_turned: Whether the text reads upwards.
    """

    centre: Floats
    block: Block = field(default_factory=Block)
    ink: tuple[Floats, ...] = ()
    texts: tuple[int, ...] = ()
    is_turned: bool = False

    @property
    def text(self) -> str:
        return self.block.text

    @property
    def size(self) -> Floats:
        """The width and height of the text on the page."""
        return self.block.size[::-1] if self.is_turned else self.block.size

    def moved(self, shift: Floats) -> "Label":
        return replace(self, centre=self.centre + shift, ink=moved(self.ink, shift))

    def baselines(self) -> list[tuple[str, float]]:
        """Return each row, and how far below the centre it stands before the text is turned."""
        rows, size = self.block.rows, self.block.font_size
        return [
            (row, size * ((index - (len(rows) - 1) / 2) * LINE_HEIGHT + _BASELINE))
            for index, row in enumerate(rows)
        ]


@dataclass(frozen=True, eq=False)
class Part:
    """A part of the layout. By itself, it is a text that describes nothing.

    `key` is the `symbol`, except for the further parts of a net, which are numbered after the last.
    """

    key: int
    symbol: int
    class_name: str
    label: Label

    @property
    def name(self) -> str:
        return name_of(self.key)

    def moved(self, shift: Floats) -> Self:
        return replace(self, label=self.label.moved(shift))

    def lines(self) -> list[Floats]:
        """Return the polylines that draw it, without its label."""
        return []

    def extent(self) -> Floats:
        """Return the points of its lines and ink, and two corners of its text."""
        label = self.label
        corners = label.centre + np.outer([-0.5, 0.5], label.size)
        return np.concatenate([*self.lines(), *label.ink, *[corners] * bool(label.text)])


def name_of(key: int) -> str:
    return f"s{key}"


@dataclass(frozen=True, eq=False)
class Node(Part):
    """A figure and its label, in the container `parent` if any."""

    figure: NodeFigure
    parent: int | None = None

    @property
    def is_junction(self) -> bool:
        return self.figure.shape is NodeShape.DOT

    @property
    def is_filled(self) -> bool:
        return self.figure.shape is not NodeShape.OUTLINE

    @property
    def is_label_centred(self) -> bool:
        return bool(np.allclose(self.label.centre, self.figure.centre))

    def moved(self, shift: Floats) -> Self:
        figure = replace(self.figure, centre=self.figure.centre + shift)
        return replace(self, figure=figure, label=self.label.moved(shift))

    def lines(self) -> list[Floats]:
        return self.figure.lines()


@dataclass(frozen=True, eq=False)
class Container(Node):
    """A pool, lane or group.

    Its heading is in a strip `header` wide: at the left if the label is turned, or else at the top.
    """

    header: float = 0.0

    @property
    def is_filled(self) -> bool:
        return False

    def rule(self) -> list[Floats]:
        """Return the line between the heading and the rest, if there is a heading."""
        axis = int(not self.label.is_turned)
        line = self.figure.corner + np.outer([0, 1], self.figure.size)
        line[:, axis] = self.figure.corner[axis] + self.header
        return [line] if self.header else []

    def lines(self) -> list[Floats]:
        return [*self.figure.lines(), *self.rule()]


@dataclass(frozen=True, eq=False)
class Connector(Part):
    """An edge of the layout: a route from the border of `source` to that of `target`.

    Each of those is the key of a node, or None.

    Attributes:
        heads: Whether there is one at the source, and at the target.
        branches: Ink that is neither on the route nor in a head, and that leads to no node.
    """

    source: int | None
    target: int | None
    route: Floats
    heads: tuple[bool, bool]
    is_dashed: bool = False
    branches: tuple[Floats, ...] = ()

    def moved(self, shift: Floats) -> Self:
        route, branches = self.route + shift, moved(self.branches, shift)
        return replace(self, route=route, branches=branches, label=self.label.moved(shift))

    def lines(self) -> list[Floats]:
        return [self.route, *self.branches]

    def arrowheads(self) -> list[Floats]:
        """Return a triangle for each head."""
        triangles = []
        for route, has_head in zip((self.route, self.route[::-1]), self.heads, strict=True):
            if has_head:
                neck = point_along(route, 9 / max(travelled(route)[-1], 9))
                tip = complex(*route[0])
                head = tip + _HEAD * np.exp(1j * np.angle(tip - complex(*neck)))
                triangles.append(np.column_stack([head.real, head.imag]))
        return triangles


@dataclass(frozen=True, eq=False)
class Layout:
    """A clean diagram, ready to draw.

    Attributes:
        nodes: By key, with the containers, each before those inside it.
        ink: What is in no symbol.
        to_drawing: The homography from these pixels back to the drawing.
    """

    size: Floats
    nodes: dict[int, Node]
    connectors: tuple[Connector, ...]
    notes: tuple[Part, ...]
    ink: tuple[Floats, ...]
    to_drawing: Floats

    def framed(self) -> "Layout":
        """Move and size the page so that it holds everything, with a margin."""
        lines = [*self.ink, *(part.extent() for part in self.parts())]
        points = np.concatenate(lines or [np.zeros((1, 2))])
        shift = MARGIN - points.min(axis=0)
        return Layout(
            np.ceil(np.ptp(points, axis=0) + 2 * MARGIN),
            {key: node.moved(shift) for key, node in self.nodes.items()},
            tuple(connector.moved(shift) for connector in self.connectors),
            tuple(note.moved(shift) for note in self.notes),
            moved(self.ink, shift),
            self.to_drawing @ np.array([[1, 0, -shift[0]], [0, 1, -shift[1]], [0, 0, 1]]),
        )

    def parts(self) -> list[Part]:
        """List them from the bottom up."""
        return [*self.nodes.values(), *self.connectors, *self.notes]
