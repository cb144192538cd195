"""Sketches of diagrams, drawn with a seeded shaky hand."""

from itertools import pairwise

import numpy as np

from inkapp.ink.diagram.parts import Diagram
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol

_TURN = np.linspace(0, 2 * np.pi, 40)
_HALF = np.linspace(-np.pi / 2, np.pi / 2, 12)
_CAP = np.column_stack([30 + 30 * np.cos(_HALF), 30 * np.sin(_HALF)])
OUTLINES = {
    "rectangle": [(-60, -30), (60, -30), (60, 30), (-60, 30), (-60, -30)],
    "rounded": [*_CAP, *-_CAP, _CAP[0]],
    "diamond": [(0, -30), (60, 0), (0, 30), (-60, 0), (0, -30)],
    "ellipse": np.column_stack([60 * np.cos(_TURN), 30 * np.sin(_TURN)]),
    "parallelogram": [(-35, -30), (60, -30), (35, 30), (-60, 30), (-35, -30)],
    "outline": [(-60, -30), (60, 0), (-60, 30), (-60, -30)],
}


class Sketch:
    """Each method draws a symbol and returns its index."""

    def __init__(self):
        self.strokes, self.symbols = [], []
        self._random = np.random.default_rng(0)

    def stroke(self, corners):
        corners = np.array(corners, float)
        legs = [
            np.linspace(a, b, 1 + int(np.hypot(*b - a) / 4), False) for a, b in pairwise(corners)
        ]
        points = np.vstack([*legs, corners[-1]])
        self.strokes.append(Stroke(points + self._random.normal(0, 0.3, points.shape)))
        return Piece(len(self.strokes) - 1, 0, len(points))

    def symbol(self, name, *lines):
        self.symbols.append(Symbol(name, tuple(map(self.stroke, lines))))
        return len(self.symbols) - 1

    def node(self, x, y, shape="rectangle", name="process", zoom=1):
        return self.symbol(name, np.multiply(OUTLINES[shape], zoom) + np.array([x, y]))

    def arrow(self, *corners, both=False):
        heads = [_head(*corners[-2:]), _head(*corners[1::-1])]
        return self.symbol("arrow", corners, *heads[: 1 + both])

    def text(self, x, y, name="text"):
        return self.symbol(name, [(x + 6 * n, y + 6 * (-1) ** n) for n in range(-3, 4)])

    def diagram(self, **said):
        return Diagram(Drawing(tuple(self.strokes), tuple(self.symbols)), **said)


def _head(before, tip):
    tip, back = complex(*tip), complex(*before) - complex(*tip)
    path = tip + 16 * back / abs(back) * np.array([np.exp(0.5j), 0, np.exp(-0.5j)])
    return np.column_stack([path.real, path.imag])


def chart():
    """Nodes 0, 1 and 2 in a column; arrows 3 and 4 down it and 5 back up; texts 6 in 0, 7 by 3."""
    sketch = Sketch()
    sketch.node(0, 0)
    sketch.node(8, 150, "diamond", "decision")
    sketch.node(-5, 300, "parallelogram", "data")
    sketch.arrow((3, 33), (7, 116))
    sketch.arrow((8, 183), (2, 266))
    sketch.arrow((48, 300), (160, 304), (163, 3), (64, 0))
    sketch.text(4, 3)
    sketch.text(34, 75)
    return sketch
