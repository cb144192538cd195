"""What one round of scores tells the next: the likely symbols, each described as a whole.

Stored models address these columns by position.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.inference.components import components
from inkapp.ink import shape
from inkapp.ink.features import FAR, box_relations, columns, enclosure, log_length, with_log_lengths
from inkapp.ink.graph import InkGraph
from inkapp.ink.pooling import pooled_max, pooled_min
from inkapp.ink.rasters import rasters

SURE = 10.0
"""The logit, or negated log probability, of what the user stated. Scores stay just below it."""


@dataclass(frozen=True, eq=False)
class Scores:
    """The (n, classes) log probabilities of nodes, and the (m,) logits that pairs are joined."""

    classes: Floats
    joins: Floats


@dataclass(frozen=True, eq=False)
class Context:
    """The likely `group` of each node, and a row of features for each group and each arc."""

    group: Ints
    groups: Floats
    arcs: Floats


def likely_groups(graph: InkGraph, scores: Scores) -> Ints:
    return components(len(graph), graph.pairs[scores.joins > 0])


def context_of(graph: InkGraph, scores: Scores) -> Context:
    group = likely_groups(graph, scores)
    described = graph.shapes.of_groups(group)
    count = len(described)
    left, top, right, bottom = graph.shapes.boxes.T
    boxes = np.column_stack(
        [pooled_min(side, group, count, np.inf) for side in (left, top)]
        + [pooled_max(side, group, count, -np.inf) for side in (right, bottom)]
    )
    groups = columns(
        with_log_lengths(described),
        enclosure(boxes, described[:, shape.SIZE]),
        rasters(graph.shapes.samples, group, boxes, 7),
    )
    own, other = group[graph.arcs.node], group[graph.arcs.other]
    links = _links(graph, group, count, scores.joins)
    arcs = columns(np.vstack([links, links]), box_relations(boxes[own], boxes[other]))
    return Context(group, groups, arcs)


def _links(graph: InkGraph, group: Ints, count: int, joins: Floats) -> Floats:
    """Describe for each pair the ink of both its groups, and all the pairs between those."""
    a, b = group[graph.pairs.T]
    keys, link = np.unique(np.minimum(a, b) * count + np.maximum(a, b), return_inverse=True)
    unions = graph.shapes.of_unions(group, np.column_stack(np.divmod(keys, count)))
    both = columns(
        with_log_lengths(unions)[:, shape.BRIEF],
        log_length(pooled_min(graph.arcs.distance[: len(joins)], link, len(keys), FAR)),
    )
    return columns(both[link], 1 * (a == b), np.sign(joins) * (np.abs(joins) >= SURE))
