"""Grouping and labelling a page of ink, around whatever the user has said of it."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.partitions import Constraints, Solution, solve_partition
from inkapp.ink.constraints import clamp, constrain, piece_boundaries
from inkapp.ink.context import SURE, with_context
from inkapp.ink.corrections import Correction, HasClass
from inkapp.ink.cuts import PLAUSIBLE, corner_features, corners
from inkapp.ink.features import geometric_features
from inkapp.ink.graph import InkGraph
from inkapp.ink.model import InkModel
from inkapp.ink.polylines import Polylines
from inkapp.ink.pooling import pooled_min
from inkapp.ink.potentials import Evidence
from inkapp.ink.recognition import Recognition
from inkapp.ink.strokes import Piece, Stroke, Symbol, merge_pieces


class Recogniser:
    """Applies a model. It remembers the last page's geometry, so give each thread its own."""

    def __init__(self, model: InkModel) -> None:
        self.model = model
        self._page: MeasuredPage | None = None

    def recognise(
        self,
        strokes: Sequence[Stroke],
        corrections: Sequence[Correction] = (),
        confirmed: Sequence[Symbol] = (),
    ) -> Recognition:
        """Find the most probable symbols of the ink that is not in a confirmed symbol."""
        if not strokes:
            return Recognition((), True, (), (), np.empty((0, 2), np.int64), np.empty(0))
        if self._page is None or self._page.strokes != tuple(strokes):
            self._page = MeasuredPage(self.model, tuple(strokes))
        page = self._page
        page.cut_at(piece_boundaries(page.ink, [*corrections, *confirmed]))
        named = [each for each in (*corrections, *confirmed) if isinstance(each, HasClass | Symbol)]
        classes = list(dict.fromkeys([*self.model.classes, *(each.class_name for each in named)]))
        constraints = constrain(page.graph, corrections, confirmed, classes)
        solution = self._solve(page.evidence(constraints), constraints, len(classes))
        nodes = page.ink.pieces(page.graph.starts)
        return Recognition(
            symbols=_suggestions(solution, constraints, nodes, classes),
            exact=solution.exact,
            fragments=page.fragments,
            nodes=nodes,
            edges=solution.edges,
            joined=solution.joined,
        )

    def _solve(self, evidence: Evidence, constraints: Constraints, classes: int) -> Solution:
        weights = self.model.weights
        unseen = (0, 0), (0, classes - len(self.model.classes))
        unary = np.pad(evidence.unary @ weights.unary, unseen, constant_values=-SURE)
        allowed = np.pad(evidence.allowed, unseen)
        _offer_stated_classes(evidence, constraints, unary, allowed)
        return solve_partition(
            unary,
            allowed,
            evidence.edges,
            lambda edges: evidence.pairwise(edges) @ weights.pairwise,
            constraints,
        )


class MeasuredPage:
    """All that a model makes of a page's strokes before it hears of any correction."""

    def __init__(self, model: InkModel, strokes: tuple[Stroke, ...]) -> None:
        self.strokes = strokes
        self.ink = Polylines.of(strokes)
        at = corners(self.ink)
        self.fragments = self.ink.pieces(np.union1d(self.ink.first[:-1], at))
        self._model = model
        self._plausible = at[:0]
        if model.cuts and len(at):
            self._plausible = at[model.cuts.scores(corner_features(self.ink, at))[:, 0] > PLAUSIBLE]
        self._cuts: Ints | None = None

    def cut_at(self, points: Ints) -> None:
        """Make `graph`, with nodes that end at these points and at the plausible cuts."""
        cuts = np.union1d(self._plausible, points)
        if self._cuts is None or not np.array_equal(cuts, self._cuts):
            self.graph = InkGraph.of(self.ink, cuts)
            self._geometric = geometric_features(self.graph)
            self._first = self._model.rounds[0].scores(self._geometric)
            self._cuts = cuts

    def evidence(self, constraints: Constraints) -> Evidence:
        rounds = [clamp(self.graph, self._first, constraints)]
        for later in self._model.rounds[1:]:
            scores = later.scores(with_context(self.graph, self._geometric, rounds[-1]))
            rounds.append(clamp(self.graph, scores, constraints))
        return Evidence(self.graph, rounds)


def _offer_stated_classes(
    evidence: Evidence, constraints: Constraints, unary: Floats, allowed: Bools
) -> None:
    """Let ink that is probably joined to corrected ink follow it, even into a pruned class."""
    stated = np.where(constraints.closed, -1, constraints.label)[constraints.unit]
    for label in np.unique(stated[stated >= 0]):
        follows = np.isin(evidence.group, evidence.group[stated == label])
        allowed[follows, label] = True
        unary[follows, label] = np.maximum(unary[follows, label], unary[follows].max(axis=1) - 1)


def _suggestions(
    solution: Solution, constraints: Constraints, nodes: Sequence[Piece], classes: Sequence[str]
) -> tuple[Symbol, ...]:
    best = solution.best
    confidence = _confidence(solution).tolist()
    members: dict[int, list[int]] = {}
    for node in np.flatnonzero(~constraints.closed[constraints.unit]).tolist():
        members.setdefault(int(best.parts[node]), []).append(node)
    return tuple(
        Symbol(
            classes[best.labels[own[0]]], merge_pieces([nodes[n] for n in own]), confidence[part]
        )
        for part, own in members.items()
    )


def _confidence(solution: Solution) -> Floats:
    """Rate each part by its least probable decision: a node's class, or a join or cut."""
    best, (a, b) = solution.best, solution.edges.T
    agreed = np.where(best.parts[a] == best.parts[b], solution.joined, 1 - solution.joined)
    labelled = solution.labels[np.arange(len(best.labels)), best.labels]
    chances = np.concatenate([labelled, agreed, agreed])
    parts = np.concatenate([best.parts, best.parts[a], best.parts[b]])
    return pooled_min(chances, parts, len(best.parts), 1.0)
