"""Where wires meet gates, and which of those pins are outputs. Lengths are in pixels."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.diagram.node_shapes import NodeFigure, NodeShape
from inkapp.ink.diagram.samples import InkIndex, resample

_STEP = 4.0
_MOST_POINTS = 200
_LARGEST_BUBBLE = 60.0
_TOUCH = 7.0
_OPPOSITE = -0.3
"""The cosine between pins on opposite sides is less than this."""


class Pin(NamedTuple):
    """The end of a wire on a node, and the direction in which the wire leaves."""

    node: int
    place: Floats
    outwards: Floats


def with_bubbles(
    figures: Mapping[int, NodeFigure], spared: Container[int | None]
) -> dict[int, NodeFigure]:
    """Make each small figure that touches a gate a part of it, since wires reach the gate by it."""
    gates = {s: each for s, each in figures.items() if each.shape is NodeShape.OUTLINE}
    sizes = {symbol: np.hypot(*each.size) for symbol, each in figures.items()}
    large = (s for s in gates if sizes[s] > _LARGEST_BUBBLE)
    index = InkIndex({s: resample(gates[s].lines(), _STEP, _MOST_POINTS)[0] for s in large})
    found = dict(figures)
    for symbol in (
        each for each in figures if sizes[each] <= _LARGEST_BUBBLE and each not in spared
    ):
        bubble = figures[symbol]
        gate = int(index.nearest(bubble.centre[None], sizes[symbol] / 2 + _TOUCH)[1][0, 0])
        if gate >= 0:
            found[gate] = NodeFigure.around([*found[gate].lines(), *found.pop(symbol).lines()])
    return found


def rate_outputs(pins: Sequence[Pin], figures: Mapping[int, NodeFigure]) -> list[int]:
    """Rate each pin from 2, surely an output, to -2, surely an input.

    An output is alone, opposite several inputs. Of two opposite pins it is at the narrow end of a
    gate. Failing both, it faces the way that the sure ones do, or to the right.
    """
    by_node = defaultdict(list)
    for pin in pins:
        by_node[pin.node].append(pin)
    ratings = [_rate(pin, by_node[pin.node], figures[pin.node]) for pin in pins]
    sure = (pin.outwards for pin, rating in zip(pins, ratings, strict=True) if rating == 2)
    flow = sum(sure, np.array([0.5, 0]))
    flow /= np.hypot(*flow) or 1
    return [
        each or round(float(pin.outwards @ flow)) for pin, each in zip(pins, ratings, strict=True)
    ]


def _rate(pin: Pin, pins: Sequence[Pin], figure: NodeFigure) -> int:
    ways = np.array([each.outwards for each in pins])
    sides = np.array([each.place for each in pins]) - figure.centre
    ways += sides / np.maximum(np.hypot(*sides.T), 1)[:, None]
    ways /= np.maximum(np.hypot(*ways.T), 1e-9)[:, None]
    own = ways[next(index for index, each in enumerate(pins) if each is pin)]
    beside, opposite = (ways @ own > 0).sum(), (ways @ own < _OPPOSITE).sum()
    if opposite and beside != opposite:
        return 2 if beside < opposite else -2
    if not opposite or figure.shape is not NodeShape.OUTLINE:
        return 0
    bulk = resample([figure.border()], _STEP, _MOST_POINTS)[0].mean(axis=0)
    return int(np.sign((figure.centre - bulk) @ own))
