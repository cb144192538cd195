"""What one round of scores tells the next: the likely classes around a node, and its likely group.

Stored models address these columns by position.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.inference.components import components
from inkapp.ink import shape
from inkapp.ink.features import FAR, Features, box_relations, columns, large_scale
from inkapp.ink.graph import InkGraph
from inkapp.ink.neighbours import within
from inkapp.ink.pooling import pooled_max, pooled_mean, pooled_min
from inkapp.ink.shape import BRIEF, TINY
from inkapp.learning.forest import sigmoid

SURE = 10.0
"""A logit, or a negated log probability, that leaves no doubt."""

CONTEXT_CLASSES = 12
"""Context tells this many classes apart, commonest first. The last stands for all the rest."""


@dataclass(frozen=True, eq=False)
class Scores:
    """The (n, classes) log probabilities of nodes, and the (m,) logits that pairs are joined."""

    classes: Floats
    joins: Floats


def likely_groups(graph: InkGraph, scores: Scores, least: float = 0.0) -> Ints:
    """Number the groups that pairs with a logit above `least` connect."""
    return components(len(graph), graph.pairs[scores.joins > least])


def with_context(graph: InkGraph, geometric: Features, scores: Scores) -> Features:
    """Add to the geometric features what the scores say of each node's and pair's surroundings."""
    chances = np.exp(scores.classes)
    shown = np.add.reduceat(chances, np.arange(min(CONTEXT_CLASSES, chances.shape[1])), axis=1)
    loose = _Groups(graph, scores, shown, least=0.0)
    tight = _Groups(graph, scores, shown, least=3.0)
    arcs, count = graph.arcs, len(graph)
    joins, around = np.tile(scores.joins, 2), shown[arcs.other]
    strongest = pooled_max(joins, arcs.node, count, -SURE)
    a, b = graph.pairs.T
    nodes = columns(
        geometric.nodes,
        shown,
        pooled_mean(around, arcs.node, np.exp(-2 * arcs.distance), count),
        pooled_mean(around, arcs.node, sigmoid(joins), count),
        shown[np.maximum(np.arange(count) - 1, 0)],
        shown[np.minimum(np.arange(count) + 1, count - 1)],
        *(pooled_mean(around, arcs.node, np.exp(-4 * end), count) for end in arcs.end_distance.T),
        strongest,
        loose.node_context(),
        tight.described[tight.of_node][:, BRIEF],
    )
    pairs = columns(
        geometric.pairs,
        scores.joins,
        strongest[a] - scores.joins,
        strongest[b] - scores.joins,
        (chances[a] * chances[b]).sum(axis=1),
        shown[a],
        shown[b],
        (graph.barriers >= 0) * (1 - (chances[a] * chances[graph.barriers]).sum(axis=1)),
        loose.pair_context(),
        tight.pair_context(),
    )
    return Features(nodes, pairs)


class _Groups:
    """The symbols that the scores suggest, each described as a whole."""

    def __init__(self, graph: InkGraph, scores: Scores, chances: Floats, least: float) -> None:
        self._graph, self._joins = graph, scores.joins
        self.of_node = group = likely_groups(graph, scores, least)
        self.described = graph.shapes.of_groups(group)
        self._count = count = len(self.described)
        left, top, right, bottom = graph.shapes.boxes.T
        self._boxes = np.column_stack(
            [pooled_min(side, group, count, np.inf) for side in (left, top)]
            + [pooled_max(side, group, count, -np.inf) for side in (right, bottom)]
        )
        weight = graph.described[:, shape.LENGTH] + 0.3
        self._chances = pooled_mean(chances, group, weight, count)

    def node_context(self) -> Floats:
        graph, group, count = self._graph, self.of_node, self._count
        arcs, joins = graph.arcs, np.tile(self._joins, 2)
        own, other = group[arcs.node], group[arcs.other]
        out = own != other
        size = self.described[:, shape.SIZE]
        outer, inner = within(self._boxes, (self._boxes[:, :2] + self._boxes[:, 2:]) / 2)
        smaller = size[inner] < size[outer]
        outer, inner = outer[smaller], inner[smaller]
        touching = np.exp(-3 * arcs.distance[out])
        whole = columns(
            self.described,
            size / large_scale(graph),
            self._chances,
            pooled_mean(self._chances[other[out]], own[out], touching, count),
            pooled_mean(self._chances[inner], outer, size[inner], count),
            pooled_mean(self._chances[outer], inner, 1 / (size[outer] + TINY), count),
            np.bincount(own[out], touching, count),
            pooled_min(arcs.distance[out], own[out], count, FAR),
            pooled_max(joins[out], own[out], count, -SURE),
            pooled_min(joins[~out], own[~out], count, SURE),
        )
        return columns(whole[group], box_relations(self._boxes[group], graph.shapes.boxes)[:, 2:10])

    def pair_context(self) -> Floats:
        """Describe the two groups of each pair, the ink of both, and all that links them."""
        a, b = self.of_node[self._graph.pairs.T]
        keys, link = np.unique(
            np.minimum(a, b) * self._count + np.maximum(a, b), return_inverse=True
        )
        linked = np.column_stack(np.divmod(keys, self._count))
        joins, count = self._joins, len(linked)
        both = columns(
            self._graph.shapes.of_unions(self.of_node, linked)[:, _UNION],
            pooled_mean(joins[:, None], link, np.ones(len(joins)), count),
            pooled_max(joins, link, count, -SURE),
            pooled_min(joins, link, count, SURE),
            pooled_min(self._graph.arcs.distance[: len(joins)], link, count, FAR),
            (self._chances[linked[:, 0]] * self._chances[linked[:, 1]]).sum(axis=1),
        )
        brief = self.described[:, [shape.SIZE, shape.COUNT, shape.GAPS, shape.GAPS + 2]]
        relations = box_relations(self._boxes[a], self._boxes[b])[:, :6]
        return columns(1.0 * (a == b), both[link], brief[a], brief[b], relations)


_UNION = [*BRIEF, *range(shape.SPREADS, shape.THINNESS), shape.GAPS + 1, shape.GAPS + 2]
