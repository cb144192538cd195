"""Grouping and labelling a page of ink, under the user's corrections.

A class that the user gave to some ink also spreads to ink that looks like it.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.partitions.constrained import (
    Constraints,
    Solution,
    solve_partition,
)
from inkapp.inference.partitions.junction_tree import Partition, Ties
from inkapp.inference.partitions.precompiling import compile_beside
from inkapp.ink.corrections import Correction, HasClass
from inkapp.ink.graph.features import (
    corners,
    geometric_features,
    pooled_max,
    pooled_mean,
    pooled_min,
)
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.recognise.constraints import UserInput, clamp, constrain, piece_boundaries
from inkapp.ink.recognise.crf import LEAST_CHANCE, CrfFeatures
from inkapp.ink.recognise.cuts import plausible_cuts
from inkapp.ink.recognise.large_pages import LargePage
from inkapp.ink.recognise.lookalikes import Embedding, Lookalikes
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.network import (
    BLOCKS,
    SURE,
    Round,
    Scores,
    context_of,
    first_round,
    likely_groups,
    next_round,
)
from inkapp.ink.recognise.note_pages import NotePage
from inkapp.ink.recognise.recognition import Recognition
from inkapp.ink.recognise.scraps import Verdict, gather_scraps
from inkapp.ink.strokes import INKINESS, PAPER, Piece, Stroke, Symbol, is_traced, merge_pieces
from inkapp.learning.networks.autodiff import Tape
from inkapp.learning.networks.graph_layers import normalised
from inkapp.learning.probabilities import calibrated, sigmoid
from inkapp.progress import Progress, silent


class Candidates(NamedTuple):
    """The symbols that the network judged whole: each node's, and the chance that each is right."""

    group: Ints
    chances: Floats

    def of_parts(self, parts: Ints) -> Floats:
        """Return the chance of each part that is one of them, and 1 for any other."""
        pairs = np.unique(np.column_stack([parts, self.group]), axis=0)
        part, group = pairs.T
        is_same = (np.bincount(part)[part] == 1) & (np.bincount(group)[group] == 1)
        chances = np.ones(len(parts))
        chances[part[is_same]] = self.chances[group[is_same]]
        return chances


class EncodedPage:
    """A page with its graph and the network's first round, which corrections do not change.

    Attributes:
        model: The one given, or the earlier model within it that knows this kind of drawing.
        candidates: Those of the latest `crf_features`.
    """

    def __init__(self, model: InkModel, strokes: tuple[Stroke, ...]) -> None:
        self.strokes = strokes
        self.ink = Polylines.of(strokes)
        at = corners(self.ink)
        self.fragments = self.ink.pieces(np.union1d(self.ink.first[:-1], at))
        self.model = model = model.suited_to(self.ink, is_traced(strokes))
        self.lookalikes = Lookalikes(strokes, model.classes)
        self._plausible = plausible_cuts(model.cuts, self.ink, at)
        self._tape = Tape(model.network)
        self._cuts: Ints | None = None

    def cut_at(self, points: Ints) -> None:
        """Make `graph`, with nodes that end at these points and at the plausible cuts."""
        cuts = np.union1d(self._plausible, points)
        if self._cuts is None or not np.array_equal(cuts, self._cuts):
            self.graph = self.model.graph_of(self.ink, cuts)
            features = geometric_features(self.graph)
            self._first = first_round(self._tape, self.graph, features, len(self.model.outputs))
            self._cuts = cuts

    def crf_features(self, constraints: Constraints) -> CrfFeatures:
        last = self._first
        rounds = [self._scores(last, constraints)]
        for _ in BLOCKS[1:]:
            context = context_of(self.graph, rounds[-1])
            self._before_last, last = last, next_round(self._tape, self.graph, last, context)
            rounds.append(self._scores(last, constraints))
        assert last.candidates
        self._last = last
        self.candidates = Candidates(context.group, sigmoid(last.candidates.value[:, 1]))
        return CrfFeatures(self.graph, rounds)

    def judge(self, parts: Ints) -> Verdict:
        """Run the last round of the latest `crf_features` again, on these candidates."""
        a, b = parts[self.graph.pairs.T]
        context = context_of(self.graph, Scores(np.empty(0), np.where(a == b, 1.0, -1.0)))
        last = next_round(self._tape, self.graph, self._before_last, context)
        assert last.candidates
        chances = sigmoid(last.candidates.value[:, 1])[context.group]
        return Verdict(pooled_max(chances, parts, parts.max() + 1, 0)[parts], last.join_logits)

    def embedding(self) -> Embedding:
        """Return that of the latest `crf_features`."""
        nodes = normalised(self._tape, self._last.nodes).value
        return Embedding(self.graph, nodes, likely_groups(self.graph, self._first.scores))

    def class_chances(self, solution: Solution, classes: Sequence[str]) -> dict[str, Floats]:
        """Return each class's marginals. Pruned classes have none, so the network ranks those."""
        chances = dict(zip(classes, solution.labels.T, strict=True))
        shares = np.exp(self._first.scores.classes) * LEAST_CHANCE
        for name, share in zip(self.model.outputs, shares.T, strict=True):
            chances[name] = np.maximum(chances[name], share)
        return chances

    def _scores(self, scored: Round, constraints: Constraints) -> Scores:
        """Add up the outputs of merged classes, and make sure of what the user said."""
        scores, model = scored.scores, self.model
        shares = np.exp(scores.classes) @ np.equal.outer(model.outputs, model.classes)
        return clamp(self.graph, Scores(np.log(shares + 1e-12), scores.joins), constraints)


MOST_AT_ONCE, MOST_TRACED_AT_ONCE = 400, 5000
"""A page with more strokes is solved in tiles. A tracing cuts each letter and box into several."""


def is_large(strokes: Sequence[Stroke]) -> bool:
    count = len(strokes)
    return count > MOST_TRACED_AT_ONCE or (count > MOST_AT_ONCE and not is_traced(strokes))


class Recogniser:
    """An ink model's predictor. It caches the last page, so give each thread its own."""

    def __init__(self, model: InkModel) -> None:
        self.model = model
        self._page: EncodedPage | None = None
        self._large = LargePage()
        self._notes: NotePage | None = None
        compile_beside("inkapp.ink.graph")

    def predict(
        self,
        strokes: Sequence[Stroke],
        corrections: Sequence[Correction] = (),
        confirmed: Sequence[Symbol] = (),
        progress: Progress = silent,
    ) -> Recognition:
        """Find the most probable symbols of the ink that is not in a confirmed symbol."""
        if not strokes:
            return Recognition((), True, (), (), np.empty((0, 2), np.int64), np.empty(0))
        page, given = tuple(strokes), UserInput(tuple(corrections), tuple(confirmed))
        notes = self.model.notes
        if notes is None or (is_traced(page) and not notes.everywhere):
            return self._by_network(page, given, progress)
        solve = partial(self._by_network, progress=progress)
        if self._notes is None or self._notes.strokes != page:
            self._notes = NotePage(page, notes, solve)
        return self._notes.recognise(given, solve)

    def _by_network(
        self, strokes: tuple[Stroke, ...], given: UserInput, progress: Progress
    ) -> Recognition:
        if not is_large(strokes):
            self._large = LargePage()
            return self._at_once(strokes, given)
        self._large = self._large.edited(strokes, given, self._at_once, progress)
        return self._large.found.recognition()

    def _at_once(self, strokes: tuple[Stroke, ...], given: UserInput) -> Recognition:
        if self._page is None or self._page.strokes != strokes:
            self._page = EncodedPage(self.model, strokes)
        page, corrections, confirmed = self._page, given.corrections, given.confirmed
        page.cut_at(piece_boundaries(page.ink, [*corrections, *confirmed]))
        named = [each for each in (*corrections, *confirmed) if isinstance(each, HasClass | Symbol)]
        classes = list(dict.fromkeys([*page.model.classes, *(each.class_name for each in named)]))
        constraints = constrain(page.graph, corrections, confirmed, classes)
        solution = _solve(page, constraints, len(classes))
        nodes = page.ink.pieces(page.graph.starts)
        if page.model.is_for_tracings:
            best, chances = _gathered(page, solution, constraints, classes, nodes)
        else:
            best = solution.best
            chances = _confidence(solution) * np.sqrt(page.candidates.of_parts(best.parts))
        confidence = calibrated(chances, page.model.calibration)
        symbols = _suggestions(best, confidence.tolist(), constraints, tuple(nodes), classes)
        embedding = page.embedding() if page.model.only_groups else None
        return Recognition(
            symbols=page.lookalikes.spread(symbols, given, embedding),
            exact=solution.exact,
            fragments=page.fragments,
            nodes=nodes,
            edges=solution.edges,
            joined=solution.joined,
            class_chances=page.class_chances(solution, classes),
        )


def _solve(page: EncodedPage, constraints: Constraints, classes: int) -> Solution:
    features, weights = page.crf_features(constraints), page.model.weights
    unseen = (0, 0), (0, classes - len(page.model.classes))
    unary = np.pad(features.unary @ weights.unary, unseen, constant_values=-SURE)
    allowed = np.pad(features.allowed, unseen)
    _offer_stated_classes(features, constraints, unary, allowed)
    return solve_partition(
        unary,
        allowed,
        features.edges,
        lambda edges: features.pairwise(edges) @ weights.pairwise,
        constraints,
        Ties(page.model.ties, features.contacts),
    )


def _offer_stated_classes(
    features: CrfFeatures, constraints: Constraints, unary: Floats, allowed: Bools
) -> None:
    """Let ink that is probably joined to corrected ink follow it, even into a pruned class."""
    stated = np.where(constraints.closed, -1, constraints.label)[constraints.unit]
    for label in np.unique(stated[stated >= 0]):
        follows = np.isin(features.group, features.group[stated == label])
        allowed[follows, label] = True
        unary[follows, label] = np.maximum(unary[follows, label], unary[follows].max(axis=1) - 1)


_MANY_LINES, SURELY_INK = 5, 0.96
"""Paper of so many lines, which are so surely ink, is as likely to be a title or a note. A
network cannot tell if its training pages left those unlabelled, and so as paper."""


def _gathered(
    page: EncodedPage,
    solution: Solution,
    constraints: Constraints,
    classes: Sequence[str],
    nodes: Sequence[Piece],
) -> tuple[Partition, Floats]:
    """Return a tracing's partition, and each part's chance of being whole, well classed ink."""
    is_said = (np.bincount(constraints.unit) > 1) | (constraints.label >= 0)
    is_said[constraints.apart] = True
    is_free, is_open = (~each[constraints.unit] for each in (is_said, constraints.closed))
    is_paper = np.equal(classes, PAPER)[solution.best.labels]
    best, whole = gather_scraps(page.graph, solution.best, is_free, is_open & ~is_paper, page.judge)
    classed = solution.labels[np.arange(len(whole)), best.labels]
    inkiness = np.array([_inkiness(page.strokes[each.stroke]) for each in nodes])
    lengths = np.array([each.stop - each.start for each in nodes], float)
    values = np.column_stack([classed * np.where(is_paper, 1, whole * inkiness), inkiness])
    chances, inky = pooled_mean(values, best.parts, lengths, best.parts.max() + 1).T
    lines = np.bincount(best.parts, is_paper & is_free)
    return best, np.where((lines >= _MANY_LINES) & (inky > SURELY_INK), chances / 2, chances)


def _inkiness(stroke: Stroke) -> float:
    """A line is ink if any good part of it surely is."""
    channel = stroke.channels.get(INKINESS)
    return float(channel.values.max()) if channel else 1.0


def _suggestions(
    best: Partition,
    confidence: Sequence[float],
    constraints: Constraints,
    nodes: Sequence[Piece],
    classes: Sequence[str],
) -> tuple[Symbol, ...]:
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
