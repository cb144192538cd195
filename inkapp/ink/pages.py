"""All that a model makes of a page's strokes before it hears of any correction."""

import numpy as np

from inkapp.arrays import Ints
from inkapp.inference.partitions import Constraints
from inkapp.ink.constraints import clamp
from inkapp.ink.context import Scores, context_of
from inkapp.ink.cuts import PLAUSIBLE, corner_features, corners
from inkapp.ink.features import geometric_features
from inkapp.ink.graph import InkGraph
from inkapp.ink.model import InkModel
from inkapp.ink.network import BLOCKS, Round, first_round, next_round
from inkapp.ink.polylines import Polylines
from inkapp.ink.potentials import Evidence
from inkapp.ink.strokes import Stroke
from inkapp.learning.graph_layers import normalised
from inkapp.learning.tape import Tape


class MeasuredPage:
    """Keeps the graph and the network's first round, which corrections do not change.

    Attributes:
        model: The one given, or the earlier model within it that knows this kind of drawing.
    """

    def __init__(self, model: InkModel, strokes: tuple[Stroke, ...]) -> None:
        self.strokes = strokes
        self.ink = Polylines.of(strokes)
        at = corners(self.ink)
        self.fragments = self.ink.pieces(np.union1d(self.ink.first[:-1], at))
        if model.earlier:
            whole_strokes = InkGraph.of(self.ink, at[:0])
            model = model.suited_to(whole_strokes, geometric_features(whole_strokes))
        self.model = model
        self._plausible = at[:0]
        if model.cuts and len(at):
            self._plausible = at[model.cuts.scores(corner_features(self.ink, at)) > PLAUSIBLE]
        self._tape = Tape(model.network)
        self._cuts: Ints | None = None

    def cut_at(self, points: Ints) -> None:
        """Make `graph`, with nodes that end at these points and at the plausible cuts."""
        cuts = np.union1d(self._plausible, points)
        if self._cuts is None or not np.array_equal(cuts, self._cuts):
            self.graph = InkGraph.of(self.ink, cuts)
            features = geometric_features(self.graph)
            self._first = first_round(self._tape, self.graph, features, len(self.model.outputs))
            self._cuts = cuts

    def evidence(self, constraints: Constraints) -> Evidence:
        last = self._first
        rounds = [self._scores(last, constraints)]
        for _ in BLOCKS[1:]:
            last = next_round(self._tape, self.graph, last, context_of(self.graph, rounds[-1]))
            rounds.append(self._scores(last, constraints))
        return Evidence(self.graph, rounds, normalised(self._tape, last.nodes).value)

    def _scores(self, scored: Round, constraints: Constraints) -> Scores:
        """Add up the outputs of merged classes, and make sure of what the user said."""
        scores, model = scored.scores, self.model
        shares = np.exp(scores.classes) @ np.equal.outer(model.outputs, model.classes)
        return clamp(self.graph, Scores(np.log(shares + 1e-12), scores.joins), constraints)
