"""PEARL (Isack and Boykov 2012; Delong et al. 2012): propose, expand, re-estimate, merge.

Shapes and outliers are Poisson sources of points, and the energy is their negative log likelihood,
with a cost for each shape and a weight for each pair of neighbours that differ. Outliers fall on
a shape too, so its label stands for both sources; `State.shares` tells them apart.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from inkapp.arrays import Floats, Ints
from inkapp.geometry.shapes.models import Estimator, Evaluation, ShapeModels, propose
from inkapp.inference.cuts.moves import expand
from inkapp.inference.problems import Problem
from inkapp.progress import Progress

NEIGHBOURS = 6
MOST_ROUNDS = 40
URGENCY = 0.15
"""A point starts proposals as often as this power of its chance of being an outlier.

It is low, since points on shapes must start some too, or a shape that covers two is never split.
"""

_STEPS = 3
_SLIGHT_NOISE = 0.005
_LEAST_FALL = 3.0
_LANDMARKS = 128


@dataclass(frozen=True)
class SearchSettings:
    """The settings of PEARL for one family of shapes.

    Attributes:
        coherence: What it costs, in nats, for two neighbours to differ.
        proposals: How many shapes each round proposes, then how many it refines at each step.
        patience: How many rounds in a row may fail to lower the energy.
        most_points: Of more points than this, a sample is searched.
        noise_range: How many times noisier than the usual shape another may be.
        clutter: Scales the density of outliers. Less says that most points are on some shape.
    """

    coherence: float
    proposals: tuple[int, ...]
    patience: int
    most_points: int
    noise_range: float = np.inf
    clutter: float = 1.0


@dataclass(frozen=True, eq=False)
class State:
    """A candidate solution: shapes, the outliers' intensity, and labels, where 0 is no shape."""

    shapes: Evaluation
    outliers: Floats
    labels: Ints

    @cached_property
    def intensities(self) -> Floats:
        """What each label gives each point, as (labels, points)."""
        return np.vstack([self.outliers, self.outliers + self.shapes.intensities])

    @cached_property
    def explained(self) -> Floats:
        return np.asarray(self.intensities[self.labels, np.arange(len(self.labels))])

    @cached_property
    def shares(self) -> Floats:
        """The chance that each shape gave each point, as (shapes, points)."""
        own = self.labels == np.arange(1, len(self.shapes) + 1)[:, None]
        return np.asarray(own * (1 - self.outliers / self.explained))


class Pearl:
    """The PEARL optimiser for one set of points."""

    def __init__(self, estimator: Estimator, search: SearchSettings, progress: Progress) -> None:
        self._estimator, self._search, self._progress = estimator, search, progress
        self._ceiling = estimator.ceiling
        self._background = search.clutter * _background(estimator.points[:, -2:])
        points = estimator.points
        ranks = range(2, min(NEIGHBOURS + 1, len(points)) + 1)
        distances, nearest = map(np.asarray, KDTree(points).query(points, ranks))
        self._edges = _mutual(nearest) if search.coherence else np.empty((0, 2), int)
        self._crowding = 1 / distances[:, (len(ranks) - 1) // 2].clip(0.1, 10)

    def run(self, rng: np.random.Generator) -> State:
        """Go round until the energy stops falling."""
        count = len(self._background)
        nothing = self._estimator.estimate(np.empty(0, int), np.empty((0, count)))
        best = State(nothing, count * self._background, np.zeros(count, int))
        failures = 0
        for done in range(MOST_ROUNDS):
            self._progress(done / (done + 4), "Fitting shapes")
            state = self._round(best, rng)
            fall = 0 if state is best else self.energy(best) - self.energy(state)
            best = state if fall > 0 else best
            failures = 0 if fall > _LEAST_FALL else failures + 1
            if failures >= self._search.patience:
                break
        return self._dissolve(best)

    def energy(self, state: State) -> float:
        differing = np.count_nonzero(np.not_equal(*state.labels[self._edges.T]))
        return float(
            -np.log(state.explained).sum()
            + state.outliers[0] / self._background[0]
            + self._label_costs(state.shapes).sum()
            + self._search.coherence * differing
        )

    def _label_costs(self, shapes: Evaluation) -> Floats:
        return shapes.models.counts + self._estimator.description_lengths(shapes.models)

    def _round(self, state: State, rng: np.random.Generator) -> State:
        explained = state.explained
        need = (state.outliers / explained) ** URGENCY * self._crowding
        new = propose(self._estimator, explained, need, self._search.proposals, rng)
        if not len(new):
            return state
        shapes = state.shapes + new
        self._limit_noise(shapes.models)
        state = self._settle(replace(state, shapes=shapes))
        return self._reestimate(self._expand(self._merge(state)))

    def _limit_noise(self, models: ShapeModels) -> None:
        """Keep a vague shape from gathering near misses, or from covering two sharp ones."""
        if len(models):
            usual = np.exp(np.average(np.log(models.variances), weights=models.counts) / 2)
            ceiling = np.clip(self._search.noise_range * usual, _SLIGHT_NOISE, self._ceiling)
            self._estimator = replace(self._estimator, ceiling=float(ceiling))

    def _settle(self, state: State) -> State:
        """Let the shapes adapt to each other before any is judged."""
        for _ in range(_STEPS):
            state = self._reestimate(replace(state, labels=state.intensities.argmax(axis=0)))
        return state

    def _expand(self, state: State) -> State:
        """Label the points by expansion moves, which drop any shape that is not worth its cost."""
        if not len(state.shapes):
            return state
        costs = np.append(0, self._label_costs(state.shapes))
        unary = -np.log(state.intensities).T
        # A shape whose points would lose more than dropping it saves needs no cost in the cut.
        best, lowest = unary.argmin(axis=1), np.partition(unary, 1, axis=1)
        losses = np.bincount(best, lowest[:, 1] - lowest[:, 0], len(costs))
        ends = best[self._edges]
        borders = np.bincount(ends[ends[:, 0] != ends[:, 1]].ravel(), minlength=len(costs))
        costs[losses > costs + self._search.coherence * borders] = 0
        potts, _ = Problem.on_graph(unary, self._edges, self._search.coherence, costs).in_integers()
        labels = potts.cheapest()
        expand(potts, labels)
        return replace(state, labels=labels)

    def _reestimate(self, state: State) -> State:
        """Fit each shape to its points, and drop those with too few to test them."""
        shares, shapes = state.shares, state.shapes
        kept = shares.sum(axis=1) > shapes.models.kinds + 0.5
        shapes = self._estimator.estimate(
            shapes.models.kinds[kept], shares[kept], shapes.tail_weights[kept]
        )
        outliers = max(1.0, len(state.labels) - shapes.models.counts.sum())
        renumbered = np.append(0, kept * kept.cumsum())
        return State(shapes, outliers * self._background, renumbered[state.labels])

    def _dissolve(self, state: State) -> State:
        """Try without each shape of a richer kind, letting the others grow over its points.

        No other move undoes a circle that has taken the ends of two lines.
        """
        simplest = min(self._estimator.family.kinds)
        for index in np.flatnonzero(state.shapes.models.kinds > simplest)[::-1]:
            others = state.shapes[np.arange(len(state.shapes)) != index]
            state = min(state, self._settle(replace(state, shapes=others)), key=self.energy)
        return state

    def _merge(self, state: State) -> State:
        """Replace two shapes by one, or one by another kind, while that lowers the energy."""
        while len(state.shapes):
            groups, unions = self._unions(state)
            members = (state.labels == groups[:, :1] + 1) | (state.labels == groups[:, 1:] + 1)
            change = np.log(state.explained / (state.outliers + unions.intensities))
            costs = self._label_costs(state.shapes)[groups]
            costs[groups[:, 0] == groups[:, 1], 1] = 0
            savings = costs.sum(axis=1) - self._label_costs(unions) - np.vecdot(change, members)
            ends = np.sort(state.labels[self._edges] - 1, axis=1)
            borders = (ends[None] == groups[:, None]).all(axis=2).sum(axis=1)
            savings += self._search.coherence * borders * (groups[:, 0] != groups[:, 1])
            kept, chosen = np.ones(len(state.shapes), bool), []
            for index in np.argsort(-savings):
                same = groups[index, 0] == groups[index, 1]
                if savings[index] > same * _LEAST_FALL and kept[groups[index]].all():
                    kept[groups[index]] = False
                    chosen.append(index)
            if not chosen:
                break
            shapes = state.shapes[kept] + unions[np.array(chosen)]
            state = replace(state, shapes=shapes)
            state = self._reestimate(replace(state, labels=state.intensities.argmax(axis=0)))
        return state

    def _unions(self, state: State) -> tuple[Ints, Evaluation]:
        """Pair each shape with itself and those nearest its points. Fit each kind to each pair."""
        shares = state.shares
        nearest = np.argsort(-shares @ np.log(state.shapes.tail_weights).T, axis=1)[:, :3]
        pairs = np.column_stack([np.arange(len(shares)).repeat(nearest.shape[1]), nearest.ravel()])
        pairs = np.unique(np.sort(pairs, axis=1), axis=0)
        family = self._estimator.family.kinds
        groups, kinds = pairs.repeat(len(family), axis=0), np.tile(family, len(pairs))
        new = (groups[:, 0] != groups[:, 1]) | (kinds != state.shapes.models.kinds[groups[:, 0]])
        groups, kinds = groups[new], kinds[new]
        joint = shares[groups].max(axis=1)
        unions = self._estimator.estimate(
            kinds, joint, state.shapes.tail_weights[groups].max(axis=1)
        )
        for _ in range(2):
            unions = self._estimator.estimate(kinds, joint, unions.tail_weights)
        return groups, unions


def _background(places: Floats) -> Floats:
    """Return the density of outliers at each point: that of all points, very broadly seen.

    Unlike one over the bounding box, it finds no shapes in a round cloud, and ignores strays.
    """
    landmarks = places[:: len(places) // _LANDMARKS + 1]
    rank = len(landmarks) // 2
    reach = np.partition(cdist(places, landmarks, "chebyshev"), rank, axis=1)[:, rank, None] + 1e-3
    low, high = places.min(axis=0), places.max(axis=0)
    sides = np.minimum(places + reach, high) - np.maximum(places - reach, low)
    return np.asarray(0.5 / np.maximum(sides, reach).prod(axis=1))


def _mutual(nearest: Ints) -> Ints:
    """Return the (m, 2) pairs of points that are each among the other's nearest."""
    own = np.arange(len(nearest))[:, None]
    mutual = (nearest[nearest] == own[:, :, None]).any(axis=2) & (own < nearest)
    return np.column_stack([mutual.nonzero()[0], nearest[mutual]])
