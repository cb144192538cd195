"""The graph network that scores each node's class, and each pair's being in one symbol.

It works in rounds. The first sees geometry. Each later one also sees its context: the symbols that
the round before suggests, so that whole symbols are judged by their shape. Stored models address
the context's columns by position.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.inference.graphs import components
from inkapp.inference.partitions.multicut import contract_greedily
from inkapp.ink.graph import descriptors
from inkapp.ink.graph.descriptors import rasters
from inkapp.ink.graph.features import (
    FAR,
    Features,
    box_relations,
    columns,
    enclosure,
    log_length,
    pooled_max,
    pooled_min,
    with_log_lengths,
)
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.learning.networks.autodiff import Tape, Variable, Weights, fit_scale
from inkapp.learning.networks.graph_layers import (
    add,
    concatenate,
    gather,
    messages,
    normalised,
    pooled,
)
from inkapp.learning.probabilities import log_softmax

SURE = 10.0
"""The logit, or negated log probability, of what the user stated. Scores stay just below it."""

JOIN_LIMIT = 0.99 * SURE

_VETO = 1000
"""How many votes of the network's what the user stated outweighs."""


@dataclass(frozen=True, eq=False)
class Scores:
    """The (n, classes) log probabilities of nodes, and the (m,) logits that pairs are joined."""

    classes: Floats
    joins: Floats


@dataclass(frozen=True, eq=False)
class Context:
    """A later round's input: each node's likely `group`, and features of groups and of arcs."""

    group: Ints
    groups: Floats
    arcs: Floats


def likely_groups(graph: InkGraph, scores: Scores) -> Ints:
    """A tracing has so many pairs that one is usually wrong, so there they vote."""
    if graph.surroundings is None:
        return components(len(graph), graph.pairs[scores.joins > 0])
    votes = np.where(np.abs(scores.joins) >= SURE, _VETO * scores.joins, scores.joins)
    return contract_greedily(len(graph), graph.pairs, votes)


def boxes_of(graph: InkGraph, group: Ints, count: int) -> Floats:
    """Return the (count, 4) bounding boxes of groups of nodes."""
    left, top, right, bottom = graph.shapes.boxes.T
    return np.column_stack(
        [pooled_min(side, group, count, np.inf) for side in (left, top)]
        + [pooled_max(side, group, count, -np.inf) for side in (right, bottom)]
    )


def context_of(graph: InkGraph, scores: Scores) -> Context:
    group = likely_groups(graph, scores)
    described = graph.shapes.of_groups(group)
    count = len(described)
    boxes = boxes_of(graph, group, count)
    groups = columns(
        with_log_lengths(described),
        enclosure(boxes, described[:, descriptors.SIZE]),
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
        with_log_lengths(unions)[:, descriptors.BRIEF],
        log_length(pooled_min(graph.arcs.distance[: len(joins)], link, len(keys), FAR)),
    )
    return columns(both[link], 1 * (a == b), np.sign(joins) * (np.abs(joins) >= SURE))


BLOCKS = (2, 2, 1)
"""How many times each round passes messages."""

NODE_WIDTH, ARC_WIDTH = 96, 48
NOISE = 0.2

TIES, MOST_TIED = "ties", 256
"""The symmetric weights of pairs of classes whose symbols touch, and how many classes have any."""

_SHARED_OUT = 0.25
"""How much of a candidate symbol's score each of its arcs carries."""


@dataclass(frozen=True, eq=False)
class Round:
    """The network's state after a round, and its logits for classes and for each arc.

    Attributes:
        candidates: In the last round, (groups, 2) for the symbols of its context: the score that
            the arcs carry, and the logit that the symbol is right: exactly, or in a tracing by
            its box.
    """

    index: int
    nodes: Variable
    arcs: Variable
    classes: Variable
    joins: Variable
    candidates: Variable | None = None

    @property
    def join_logits(self) -> Floats:
        """Add up the two arcs of each pair."""
        return np.asarray(self.joins.value.reshape(2, -1).sum(axis=0))

    @property
    def scores(self) -> Scores:
        classes = log_softmax(self.classes.value.astype(np.float64))
        return Scores(classes, self.join_logits.astype(np.float64).clip(-JOIN_LIMIT, JOIN_LIMIT))


def first_round(tape: Tape, graph: InkGraph, features: Features, classes: int) -> Round:
    nodes = _embed(tape, "nodes", features.nodes)
    arcs = tape.dense("arcs", tape.standardised("arcs.scale", features.arcs), ARC_WIDTH)
    return _finish(tape, graph, 0, nodes, arcs, classes)


def next_round(tape: Tape, graph: InkGraph, last: Round, context: Context) -> Round:
    index, count = last.index + 1, len(context.groups)
    members = pooled(tape, normalised(tape, last.nodes), context.group, count, 0.2)
    whole = concatenate(tape, _embed(tape, "groups", context.groups), members)
    whole = _mlp(tape, f"{index}.whole", whole)
    nodes = add(tape, last.nodes, gather(tape, whole, context.group))
    links = tape.dense(f"{index}.links", tape.standardised("links.scale", context.arcs), ARC_WIDTH)
    classes = last.classes.value.shape[1]
    scored = _finish(tape, graph, index, nodes, add(tape, last.arcs, links), classes)
    return (
        _with_candidates(tape, graph, scored, context, whole)
        if index == len(BLOCKS) - 1
        else scored
    )


def _with_candidates(
    tape: Tape, graph: InkGraph, scored: Round, context: Context, whole: Variable
) -> Round:
    """Score each symbol of the context as a whole.

    A junction tree has no room for a term over a large symbol. So the score is shared out among
    the pairs that would make it: for joining those inside it, and for cutting those that leave it.
    """
    members = pooled(tape, normalised(tape, scored.nodes), context.group, len(context.groups), 0.2)
    hidden = tape.dense("candidates.in", concatenate(tape, whole, members), ARC_WIDTH)
    candidates = tape.dense("candidates.out", tape.relu(hidden), 2, gain=0.1)
    own, other = context.group[graph.arcs.node], context.group[graph.arcs.other]
    shares = np.outer(np.where(own == other, _SHARED_OUT, -_SHARED_OUT), [1, 0]).astype(np.float32)
    of_arcs = gather(tape, candidates, own)
    carried = tape.record(
        (of_arcs.value * shares).sum(axis=1, keepdims=True),
        lambda back: of_arcs.receive(back * shares),
    )
    return replace(scored, joins=add(tape, scored.joins, carried), candidates=candidates)


def input_scales(features: Sequence[Features], contexts: Sequence[Context]) -> Weights:
    """Return the weights with which a new network starts."""
    inputs = {
        "nodes": [each.nodes for each in features],
        "arcs": [each.arcs for each in features],
        "groups": [each.groups for each in contexts],
        "links": [each.arcs for each in contexts],
    }
    return {f"{name}.scale": fit_scale(np.vstack(rows)) for name, rows in inputs.items()}


def with_classes(weights: Weights, kept: Sequence[int], added: int) -> Weights:
    """Copy a network, keeping these outputs and adding untrained ones."""
    changed = {name: each.copy() for name, each in weights.items()}
    for name in filter(is_class_layer, weights):
        new = np.zeros((len(weights[name]), added), np.float32)
        changed[name] = np.ascontiguousarray(np.hstack([weights[name][:, kept], new]))
    ties = weights.get(TIES, np.zeros((0, 0), np.float32))
    rows = np.minimum(kept[:MOST_TIED], MOST_TIED - 1).astype(int)
    return changed | {
        TIES: np.pad(ties[np.ix_(rows, rows)], (0, min(added, MOST_TIED - len(rows))))
    }


def is_class_layer(name: str) -> bool:
    return name.endswith(".classes")


def _embed(tape: Tape, name: str, features: Floats) -> Variable:
    return _mlp(tape, name, tape.standardised(f"{name}.scale", features, NOISE))


def _mlp(tape: Tape, name: str, x: Variable) -> Variable:
    hidden = tape.relu(tape.dense(f"{name}.in", x, 4 * NODE_WIDTH // 3))
    return tape.dense(f"{name}.out", hidden, NODE_WIDTH)


def _finish(
    tape: Tape, graph: InkGraph, index: int, nodes: Variable, arcs: Variable, classes: int
) -> Round:
    for block in range(BLOCKS[index]):
        name, seen = f"{index}.{block}", normalised(tape, nodes)
        sent = _arc_messages(tape, graph, name, seen, arcs)
        received = concatenate(tape, seen, pooled(tape, sent, graph.arcs.node, len(graph), 0.15))
        nodes, arcs = add(tape, nodes, _mlp(tape, name, received)), add(tape, arcs, sent)
    seen = normalised(tape, nodes)
    joins = tape.dense(
        f"{index}.joins", _arc_messages(tape, graph, f"{index}.last", seen, arcs), 1, gain=0.1
    )
    return Round(index, nodes, arcs, tape.dense(f"{index}.classes", seen, classes, gain=0.1), joins)


def _arc_messages(
    tape: Tape, graph: InkGraph, name: str, nodes: Variable, arcs: Variable
) -> Variable:
    along = tape.dense(f"{name}.along", arcs, ARC_WIDTH, gain=0.5)
    ends = tape.dense(f"{name}.ends", nodes, 2 * ARC_WIDTH, gain=0.5)
    return messages(tape, along, ends, graph.arcs.node, graph.arcs.other)
