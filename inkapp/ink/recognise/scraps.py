"""Gathering up the scraps that a tracing's partition leaves.

A tracing has ten times as many pieces as symbols, so a few always end up alone: a barb, a dash, the
corner of a box. No term over a pair can tell that a part is too little to be a symbol. The
network's verdict on whole candidates can.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.objects import boxes
from inkapp.inference.graphs import components
from inkapp.inference.partitions.junction_tree import Partition
from inkapp.ink.graph import descriptors
from inkapp.ink.graph.features import pooled_max
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.recognise.network import boxes_of

SCRAP = 0.55
"""A part with less chance than this of being a symbol joins a neighbour, if one will have it."""

LEAST_JOIN, KINSHIP = -5.0, 2.0
"""The lowest logit across which it does so, and what a common class adds to that."""

SLIGHT, UNCHANGED = 0.3, 0.7
"""Another class takes in only a scrap of less than this share of its ink, that keeps this much of
the overlap with its own box."""

HARM = 0.3
"""A join is taken back if it costs the best of its parts more than this of its chance."""

SWEEPS = 3

THINNEST = 2.5
"""Boxes are compared once they are this wide, in typical stroke sizes, as a line has no width."""


class Verdict(NamedTuple):
    """The network's view of a partition.

    Attributes:
        chances: For each node, that its part is a symbol.
        joins: For each pair, the logit that the two are in one symbol.
    """

    chances: Floats
    joins: Floats


def span_alike(first: Floats, second: Floats, least: float = 0.5) -> Bools:
    """Tell which pairs of boxes have at least this intersection over union."""
    return boxes.paired_ious(*(boxes.at_least(each, THINNEST) for each in (first, second))) >= least


def gather_scraps(
    graph: InkGraph,
    found: Partition,
    is_free: Bools,
    is_open: Bools,
    judge: Callable[[Ints], Verdict],
) -> tuple[Partition, Floats]:
    """Return a partition with fewer scraps, and the chance of each node's part.

    Args:
        graph: The tracing's.
        found: Its most probable partition.
        is_free: The nodes of which the user has said nothing. Only parts of those change.
        is_open: The nodes whose parts may grow.
        judge: Gives the verdict on some parts.
    """
    verdict = judge(found.parts)
    for _ in range(SWEEPS):
        swept = _sweep(graph, found, verdict, is_free, is_open)
        after, count = judge(swept.parts), len(found.parts)
        before = pooled_max(verdict.chances, swept.parts, count, 0)[swept.parts]
        stays = after.chances >= before - HARM
        parts = np.unique(np.where(stays, count + swept.parts, found.parts), return_inverse=True)[1]
        found = Partition(np.where(stays, swept.labels, found.labels), parts)
        verdict = Verdict(np.where(stays, after.chances, verdict.chances), after.joins)
    return found, verdict.chances


def _throughout(holds: Bools, parts: Ints) -> Bools:
    """Tell for each node whether something holds of all the nodes of its part."""
    return np.asarray(np.bincount(parts, ~holds)[parts] == 0)


def _sweep(
    graph: InkGraph, found: Partition, verdict: Verdict, is_free: Bools, is_open: Bools
) -> Partition:
    """Join each scrap to its best neighbour. As it has only one, no two symbols are ever joined."""
    parts, labels, count = found.parts, found.labels, found.parts.max() + 1
    is_scrap = (verdict.chances < SCRAP) & _throughout(is_free, parts) & is_open
    node, other = graph.arcs.node, graph.arcs.other
    is_kin = labels[node] == labels[other]
    logits = np.tile(verdict.joins, 2) + KINSHIP * is_kin
    extents = boxes_of(graph, parts, count)
    own, host = extents[parts[node]], extents[parts[other]]
    both = np.hstack([np.minimum(own, host)[:, :2], np.maximum(own, host)[:, 2:]])
    ink = np.bincount(parts, graph.described[:, descriptors.LENGTH])[parts]
    is_slight = ink[node] < SLIGHT * ink[other]
    fits = is_scrap[other] | span_alike(host, both, UNCHANGED)
    is_welcome = is_open[other] & (is_kin | (is_slight & fits))
    arcs = np.flatnonzero(
        is_scrap[node] & is_welcome & (parts[node] != parts[other]) & (logits > LEAST_JOIN)
    )
    arcs = arcs[np.argsort(-logits[arcs], kind="stable")]
    arcs = arcs[np.unique(parts[node[arcs]], return_index=True)[1]]
    joined = components(count, np.column_stack([parts[node[arcs]], parts[other[arcs]]]))[parts]

    # The class is that of the symbol among them, or else of the scrap with the most ink.
    ranks = np.lexsort((ink, ~is_scrap)).argsort().astype(float)
    leaders = np.argsort(ranks)[pooled_max(ranks, joined, joined.max() + 1, 0).astype(int)]
    return Partition(labels[leaders][joined], joined)
