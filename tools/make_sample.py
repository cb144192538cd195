"""Draw the sample project: flowcharts from a simulated, seeded hand.

python tools/make_sample.py [FOLDER] [--labelled]
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from inkapp.arrays import Floats
from inkapp.formats import inkml
from inkapp.formats.files import write_bytes
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol

SEED = 1
CELL = np.array([330.0, 165.0])
FONT_UNIT = 3.3
SAMPLE_SPACING = 4.0

# Each pair of digits is a control point, x then y, and "|" lifts the pen. Small letters stand
# between y = 3 and the baseline at 7. A repeated point is a corner.
FONT = {
    "a": "43 13 05 17 45 43 43 46 57",
    "b": "00 07 07 13 43 47 07",
    "c": "43 13 05 17 47",
    "d": "44 13 05 17 46 40 40 46 57",
    "e": "05 45 33 03 07 47",
    "f": "40 10 13 18|04 34",
    "g": "43 13 05 17 45 43 43 49 09",
    "h": "00 07 07 13 43 47",
    "i": "03 07 17|01 11",
    "k": "00 07|33 05 05 37",
    "l": "00 06 17",
    "m": "03 07 07 13 33 37 37 43 63 67",
    "n": "03 07 07 13 43 47",
    "o": "23 03 07 47 43 13",
    "p": "03 09|04 23 44 46 07",
    "r": "03 07 07 04 23 33",
    "s": "33 03 05 35 37 07",
    "t": "11 16 27 37|03 33",
    "u": "03 07 37 43 43 47",
    "v": "03 27 27 43",
    "w": "03 17 17 34 34 57 57 63",
    "x": "03 47|43 07",
    "y": "03 06 36 43 43 39 09",
    "1": "03 21 21 27",
    "=": "04 44|06 46",
    "+": "05 45|23 27",
    "<": "43 05 05 47",
    "?": "01 20 42 24 25|27 28",
}


@dataclass(frozen=True)
class Node:
    class_name: str
    text: str
    column: float
    row: float

    @property
    def centre(self) -> Floats:
        return np.asarray(CELL * (self.column, self.row))

    @property
    def half_size(self) -> Floats:
        pad, height = {"connection": (26, 26), "decision": (62, 54), "data": (44, 34)}.get(
            self.class_name, (28, 35)
        )
        return np.array([_text_width(self.text) / 2 + pad, height])


@dataclass(frozen=True)
class Arrow:
    """Joins two nodes by their indices, turning at the cells in `via`."""

    source: int
    target: int
    text: str = ""
    via: tuple[tuple[float, float], ...] = ()


CHARTS = {
    "1-make-tea": (
        [
            Node("terminator", "start", 0, 0),
            Node("process", "boil water", 0, 1),
            Node("decision", "milk?", 0, 2.1),
            Node("process", "add milk", 1, 2.1),
            Node("data", "serve tea", 0, 3.2),
            Node("terminator", "end", 0, 4.2),
        ],
        [
            *(Arrow(0, 1), Arrow(1, 2), Arrow(2, 3, "yes"), Arrow(2, 4, "no")),
            *(Arrow(3, 4, via=((1, 3.2),)), Arrow(4, 5)),
        ],
    ),
    "2-count-up": (
        [
            Node("terminator", "begin", 0, 0),
            Node("data", "read n", 1, 0),
            Node("process", "i = 1", 2, 0),
            Node("decision", "i < n", 2, 1.2),
            Node("data", "print i", 1, 1.2),
            Node("process", "i = i + 1", 1, 2.3),
            Node("terminator", "stop", 3, 1.2),
        ],
        [
            *(Arrow(0, 1), Arrow(1, 2), Arrow(2, 3), Arrow(3, 4, "yes"), Arrow(4, 5)),
            *(Arrow(5, 3, via=((2, 2.3),)), Arrow(3, 6, "no")),
        ],
    ),
    "3-review": (
        [
            Node("connection", "", 0, 0),
            Node("data", "next page", 0, 0.9),
            Node("process", "suggest", 0, 1.9),
            Node("decision", "right?", 0, 3),
            Node("process", "fix one", 1, 3),
            Node("process", "accept", 0, 4.1),
            Node("connection", "", 0, 5),
        ],
        [
            *(Arrow(0, 1), Arrow(1, 2), Arrow(2, 3), Arrow(3, 4, "no")),
            *(Arrow(4, 2, via=((1, 1.9),)), Arrow(3, 5, "yes"), Arrow(5, 6)),
        ],
    ),
}


class Hand:
    """Follows ideal paths, missing their corners a little and drifting along the way."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._slant = rng.uniform(0, 0.25)
        self._strokes: list[Stroke] = []
        self._symbols: list[Symbol] = []

    @property
    def drawing(self) -> Drawing:
        return Drawing(tuple(self._strokes), tuple(self._symbols))

    def draw_node(self, node: Node) -> None:
        paths = (node.centre + node.half_size * path for path in self._outline(node.class_name))
        self._draw(node.class_name, paths, drift=1.6)
        self.write(node.text, node.centre)

    def draw_arrow(self, arrow: Arrow, nodes: Sequence[Node]) -> None:
        source, target = nodes[arrow.source], nodes[arrow.target]
        shaft = np.array([source.centre, *(CELL * cell for cell in arrow.via), target.centre])
        leaving, arriving = _unit(shaft[1] - shaft[0]), _unit(shaft[-1] - shaft[-2])
        shaft[0] += leaving * (source.half_size + 2)
        shaft[-1] -= arriving * (target.half_size + 4)
        back, side = arriving * self._rng.uniform(13, 19), arriving[::-1] * self._rng.uniform(8, 11)
        head = shaft[-1] + np.array([side - back, (0, 0), -side - back])
        self._draw("arrow", [self._missed(shaft, 1.2), self._missed(head, 0.8)], drift=1.0)
        beside = (38, 22) if leaving[1] else (45 * leaving[0], -24)
        self.write(arrow.text, shaft[0] + beside)

    def write(self, text: str, centre: Floats) -> None:
        left = centre[0] - _text_width(text) / 2
        paths = []
        for letter in text:
            origin = np.array([left, centre[1]]) + self._rng.normal(0, 0.7, 2)
            for path in _glyph(letter):
                x, y = (self._missed(path, 0.15) - (0, 4.5)).T
                paths.append(origin + FONT_UNIT * _rounded(np.c_[x - self._slant * y, y]))
            left += _text_width(letter)
        self._draw("text", paths, drift=0.3)

    def _outline(self, class_name: str) -> list[Floats]:
        """Return a shape's strokes in the square from -1 to 1."""
        if class_name in ("terminator", "connection"):
            angles = self._rng.uniform(-2.4, -1.2) - np.linspace(0, self._rng.uniform(6.3, 6.6), 60)
            return [np.c_[np.cos(angles), np.sin(angles)]]
        corners = {
            "process": [(-1, -1), (-1, 1), (1, 1), (1, -1)],
            "data": [(-0.78, -1), (-1.12, 1), (0.78, 1), (1.12, -1)],
            "decision": [(0, -1), (-1, 0), (0, 1), (1, 0)],
        }[class_name]
        routes = [[[0, 1, 2, 3, 0]], [[0, 1], [0, 3, 2, 1]], [[0, 1, 2], [0, 3, 2]]]
        chosen = routes[self._rng.integers(len(routes))]
        return [self._missed(np.array(corners)[route], 0.025) for route in chosen]

    def _missed(self, points: Floats, deviation: float) -> Floats:
        return points + self._rng.normal(0, deviation, points.shape)

    def _draw(self, class_name: str, paths: Iterable[Floats], drift: float) -> None:
        pieces = []
        for path in paths:
            points = _sampled(path)
            along = np.arange(len(points))[:, None] * SAMPLE_SPACING
            for wavelength, size in ((260, drift), (70, drift / 3)):
                phases = self._rng.uniform(0, 2 * np.pi, 2)
                points = points + size * np.sin(2 * np.pi * along / wavelength + phases)
            pieces.append(Piece(len(self._strokes), 0, len(points)))
            self._strokes.append(Stroke((points + CELL / 2).round(1)))
        if pieces:
            self._symbols.append(Symbol(class_name, tuple(pieces)))


def draw_chart(nodes: Sequence[Node], arrows: Sequence[Arrow], hand: Hand) -> Drawing:
    """Draw as people do: an arrow onward, then the node that it reaches."""
    hand.draw_node(nodes[0])
    drawn = {0}
    for arrow in arrows:
        hand.draw_arrow(arrow, nodes)
        if arrow.target not in drawn:
            hand.draw_node(nodes[arrow.target])
            drawn.add(arrow.target)
    return hand.drawing


def _glyph(letter: str) -> Iterator[Floats]:
    for path in FONT[letter].split("|") if letter != " " else ():
        yield np.array([[float(x), float(y)] for x, y in map(tuple, path.split())])


def _text_width(text: str) -> float:
    widths = (max((path[:, 0].max() for path in _glyph(letter)), default=2) for letter in text)
    return FONT_UNIT * sum(width + 1.6 for width in widths)


def _rounded(path: Floats) -> Floats:
    """Cut corners twice, by Chaikin's rule."""
    for _ in range(2):
        cuts = [a + share * (b - a) for a, b in pairwise(path) for share in (0.25, 0.75)]
        path = np.array([path[0], *cuts, path[-1]])
    return path


def _sampled(path: Floats) -> Floats:
    """Keep every vertex, and add points between those that are far apart."""
    runs = (
        np.linspace(a, b, 1 + int(np.hypot(*(b - a)) / SAMPLE_SPACING), endpoint=False)
        for a, b in pairwise(path)
    )
    return np.vstack([*runs, path[-1]])


def _unit(vector: Floats) -> Floats:
    return vector / float(np.hypot(*vector))


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw the sample project.")
    sample = Path(__file__).parents[1] / "datasets" / "sample"
    parser.add_argument("folder", nargs="?", type=Path, default=sample)
    parser.add_argument("--labelled", action="store_true", help="also write the true symbols")
    options = parser.parse_args()
    rng = np.random.default_rng(SEED)
    for name, (nodes, arrows) in CHARTS.items():
        drawing = draw_chart(nodes, arrows, Hand(rng))
        if not options.labelled:
            drawing = replace(drawing, symbols=())
        write_bytes(options.folder / f"{name}.inkml", inkml.serialise(drawing))


if __name__ == "__main__":
    main()
