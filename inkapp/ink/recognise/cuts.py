"""Scoring the corners of strokes as places where one symbol ends and another begins."""

from dataclasses import dataclass

from inkapp.arrays import Floats, Ints
from inkapp.ink.graph.features import corner_features
from inkapp.ink.graph.polylines import Polylines
from inkapp.learning.forest import Forest
from inkapp.learning.networks.autodiff import Tape, Variable, Weights

PLAUSIBLE = -2.5
"""A corner with a higher logit of being a cut separates two nodes of the graph."""

_WIDTHS = 96, 48
_NOISE = 0.3


@dataclass(frozen=True, eq=False)
class CornerNetwork:
    """A small network over `corner_features`."""

    weights: Weights

    def scores(self, features: Floats) -> Floats:
        return corner_logits(Tape(self.weights), features).value[:, 0]


Cuts = CornerNetwork | Forest
"""A scorer of corners. Models of format 1 have trees."""


def corner_logits(tape: Tape, features: Floats) -> Variable:
    x = tape.standardised("scale", features, _NOISE)
    for index, width in enumerate(_WIDTHS):
        x = tape.relu(tape.dense(f"hidden{index}", x, width))
    return tape.dense("out", x, 1, gain=0.1)


def plausible_cuts(cuts: Cuts | None, ink: Polylines, corners: Ints) -> Ints:
    if not (cuts and len(corners)):
        return corners[:0]
    return corners[cuts.scores(corner_features(ink, corners)) > PLAUSIBLE]
