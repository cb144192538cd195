"""A tidy diagram as plain data, in pixels from the top left. Every export draws this."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.node_shapes import NodeFigure

NODE_SIZE = 150.0
"""The diagonal of a typical node."""
MARGIN = 20.0

FONT_SIZE = 14
LINE_HEIGHT = 1.25
LETTER_WIDTH = 0.56 * FONT_SIZE


def moved(lines: Iterable[Floats], shift: Floats) -> tuple[Floats, ...]:
    return tuple(line + shift for line in lines)


@dataclass(frozen=True, eq=False)
class Label:
    """A caption: the transcribed text, centred on `centre`, and the rest as ink."""

    centre: Floats
    text: str = ""
    ink: tuple[Floats, ...] = ()
    columns: int = 40

    def moved(self, shift: Floats) -> "Label":
        return replace(self, centre=self.centre + shift, ink=moved(self.ink, shift))

    def rows(self) -> list[str]:
        """Wrap the text, for formats that do not."""
        wrapper = textwrap.TextWrapper(self.columns, break_long_words=False)
        return [row for line in self.text.splitlines() for row in wrapper.wrap(line) or [""]]

    def size(self) -> Floats:
        """Estimate the width and height of the rows."""
        rows = self.rows()
        width = LETTER_WIDTH * max(map(len, rows), default=0)
        return np.array([width, LINE_HEIGHT * FONT_SIZE * len(rows)])


@dataclass(frozen=True, eq=False)
class Node:
    """A node of the layout: a symbol's figure and its label."""

    symbol: int
    class_name: str
    figure: NodeFigure
    label: Label

    def moved(self, shift: Floats) -> "Node":
        figure = replace(self.figure, centre=self.figure.centre + shift)
        return replace(self, figure=figure, label=self.label.moved(shift))


@dataclass(frozen=True, eq=False)
class Connector:
    """An edge of the layout: a route from the border of `source` to that of `target`.

    Each of those is a symbol, or None.

    Attributes:
        heads: Whether there is one at the source, and at the target.
        branches: Polylines that are neither on the route nor in a head, such as a wire's forks.
    """

    symbol: int
    class_name: str
    source: int | None
    target: int | None
    route: Floats
    heads: tuple[bool, bool]
    branches: tuple[Floats, ...]
    label: Label

    def moved(self, shift: Floats) -> "Connector":
        route, branches = self.route + shift, moved(self.branches, shift)
        return replace(self, route=route, branches=branches, label=self.label.moved(shift))


@dataclass(frozen=True, eq=False)
class Note:
    """A text that describes nothing."""

    symbol: int
    class_name: str
    label: Label


@dataclass(frozen=True, eq=False)
class Layout:
    """A tidy diagram, ready to draw.

    `nodes` is by symbol, each before those inside it. `ink` is what is in no symbol.
    """

    size: Floats
    nodes: dict[int, Node]
    connectors: tuple[Connector, ...]
    notes: tuple[Note, ...]
    ink: tuple[Floats, ...]

    def framed(self) -> "Layout":
        """Move and size the page so that it holds everything, with a margin."""
        labels = [part.label for part in self.parts()]
        lines = [
            *self.ink,
            *(node.figure.border() for node in self.nodes.values()),
            *(line for each in self.connectors for line in (each.route, *each.branches)),
            *(line for label in labels for line in label.ink),
            *(label.centre + np.outer([-0.5, 0.5], label.size()) for label in labels),
        ]
        points = np.concatenate(lines or [np.zeros((1, 2))])
        shift = MARGIN - points.min(axis=0)
        return Layout(
            np.ceil(np.ptp(points, axis=0) + 2 * MARGIN),
            {symbol: node.moved(shift) for symbol, node in self.nodes.items()},
            tuple(connector.moved(shift) for connector in self.connectors),
            tuple(replace(note, label=note.label.moved(shift)) for note in self.notes),
            moved(self.ink, shift),
        )

    def parts(self) -> list[Node | Connector | Note]:
        return [*self.nodes.values(), *self.connectors, *self.notes]
