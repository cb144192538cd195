"""Grouping and labelling a page of ink, around whatever the user has said of it."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.inference.partitions import Constraints, Solution, prune_labels, solve_partition
from inkapp.ink.constraints import constrain, piece_boundaries
from inkapp.ink.context import SURE
from inkapp.ink.corrections import Correction, HasClass
from inkapp.ink.large_pages import LargePage
from inkapp.ink.lookalikes import CLOSE, LOOSE, Likeness, lookalike_scores
from inkapp.ink.model import InkModel
from inkapp.ink.pages import MeasuredPage
from inkapp.ink.pooling import pooled_min
from inkapp.ink.potentials import Evidence
from inkapp.ink.recognition import UNCLASSED, Recognition
from inkapp.ink.statements import Statements
from inkapp.ink.strokes import Piece, Stroke, Symbol, merge_pieces
from inkapp.learning.calibration import calibrated
from inkapp.learning.forest import log_softmax
from inkapp.progress import Progress, silent

MOST_AT_ONCE = 400
"""A page with more strokes is solved in regions."""


class Recogniser:
    """Applies a model. It remembers the last page, so give each thread its own."""

    def __init__(self, model: InkModel) -> None:
        self.model = model
        self._page: MeasuredPage | None = None
        self._large = LargePage()

    def recognise(
        self,
        strokes: Sequence[Stroke],
        corrections: Sequence[Correction] = (),
        confirmed: Sequence[Symbol] = (),
        progress: Progress = silent,
    ) -> Recognition:
        """Find the most probable symbols of the ink that is not in a confirmed symbol."""
        if not strokes:
            return Recognition((), True, (), (), np.empty((0, 2), np.int64), np.empty(0))
        said = Statements(tuple(corrections), tuple(confirmed))
        if len(strokes) <= MOST_AT_ONCE:
            self._large = LargePage()
            return self._at_once(tuple(strokes), said)
        self._large = self._large.edited(tuple(strokes), said, self._at_once, progress)
        return self._large.found.recognition()

    def _at_once(self, strokes: tuple[Stroke, ...], said: Statements) -> Recognition:
        if self._page is None or self._page.strokes != strokes:
            self._page = MeasuredPage(self.model, strokes)
        page, corrections, confirmed = self._page, said.corrections, said.confirmed
        page.cut_at(piece_boundaries(page.ink, [*corrections, *confirmed]))
        named = [each for each in (*corrections, *confirmed) if isinstance(each, HasClass | Symbol)]
        classes = list(dict.fromkeys([*page.model.classes, *(each.class_name for each in named)]))
        constraints = constrain(page.graph, corrections, confirmed, classes)
        solution = _solve(page, constraints, len(classes))
        nodes = page.ink.pieces(page.graph.starts)
        return Recognition(
            symbols=_suggestions(solution, constraints, tuple(nodes), classes, page.model),
            exact=solution.exact,
            fragments=page.fragments,
            nodes=nodes,
            edges=solution.edges,
            joined=solution.joined,
        )


def _solve(page: MeasuredPage, constraints: Constraints, classes: int) -> Solution:
    evidence, weights = page.evidence(constraints), page.model.weights
    unseen = (0, 0), (0, classes - len(page.model.classes))
    unary = np.pad(evidence.unary @ weights.unary, unseen, constant_values=-SURE)
    allowed = np.pad(evidence.allowed, unseen)
    needed = LOOSE if page.model.classes == (UNCLASSED,) else CLOSE
    _follow_lookalikes(evidence, constraints, needed, unary, allowed)
    _offer_stated_classes(evidence, constraints, unary, allowed)
    return solve_partition(
        unary,
        allowed,
        evidence.edges,
        lambda edges: evidence.pairwise(edges) @ weights.pairwise,
        constraints,
    )


def _follow_lookalikes(
    evidence: Evidence, constraints: Constraints, needed: Likeness, unary: Floats, allowed: Bools
) -> None:
    """Mix the classes of similar ink on this page, as the user gave them, into the model's."""
    stated = constraints.label[constraints.unit]
    if (stated >= 0).any():
        alike = lookalike_scores(evidence.looks, evidence.group, stated, unary.shape[1], needed)
        unary[:] = np.logaddexp(log_softmax(unary), alike)
        allowed[:] = prune_labels(unary, allowed | (alike > unary.max(axis=1, keepdims=True) - 3))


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
    solution: Solution,
    constraints: Constraints,
    nodes: Sequence[Piece],
    classes: Sequence[str],
    model: InkModel,
) -> tuple[Symbol, ...]:
    best = solution.best
    confidence = calibrated(_confidence(solution), model.calibration).tolist()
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
