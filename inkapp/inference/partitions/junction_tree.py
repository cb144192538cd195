"""Exact inference over the labelled partitions of a triangulated graph (Cowans & Szummer 2005).

A labelled partition splits the nodes into connected parts and gives each part a label. Its score
is the sum of `unary[node, label]`, `pairwise[edge, case]` and any `Ties`, and its probability is
proportional to the exponential of that. A score of -inf forbids a choice.

The tree has one clique for each node: the node, then its later neighbours. Those neighbours are
the separator, and the first of them owns the parent clique. A state of a clique is a labelled
partition of its members, stored as each member's label and *leader*: the position of the first
member of its part. So parts have no numbers, and no partition is counted twice.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.compiled import inlined, tight_kernel
from inkapp.inference.graphs import components
from inkapp.inference.partitions.triangulation import ChordalGraph

SAME_PART, SAME_LABEL, OTHER_LABEL = 0, 1, 2
"""The cases of an edge: within a part, between parts of one label, between labels."""


class Ties(NamedTuple):
    """Terms for pairs of labels: an edge between two parts scores its strength times their entry.

    Attributes:
        table: Symmetric. Any labels beyond it share its last row.
        strengths: (m,) for each edge.
    """

    table: Floats
    strengths: Floats

    @classmethod
    def none(cls, edges: int) -> "Ties":
        return cls(np.zeros((1, 1)), np.zeros(edges))

    def rows(self, labels: Ints) -> Ints:
        return np.minimum(labels, len(self.table) - 1)


@dataclass(frozen=True, eq=False)
class Partition:
    """A labelled partition: each node's label, and the number of its part."""

    labels: Ints
    parts: Ints

    def cases(self, edges: Ints) -> Ints:
        """Return the case of each of the (m, 2) edges."""
        a, b = edges.T
        apart = np.where(self.labels[a] == self.labels[b], SAME_LABEL, OTHER_LABEL)
        return np.where(self.parts[a] == self.parts[b], SAME_PART, apart)

    def tied(self, edges: Ints, ties: Ties) -> Floats:
        """Return the gradient of its score in the table of some ties."""
        counts, apart = np.zeros(ties.table.shape), self.cases(edges) != SAME_PART
        np.add.at(counts, tuple(ties.rows(self.labels[edges[apart].T])), ties.strengths[apart])
        return (counts + counts.T) / 2


@dataclass(frozen=True, eq=False)
class Marginals:
    """The log normaliser, and the probabilities of (n, labels) labels and (m, 3) edge cases.

    `tied` is the expectation of `Partition.tied`.
    """

    log_z: float
    labels: Floats
    cases: Floats
    tied: Floats


class _States(NamedTuple):
    """The states of all cliques, end to end in rank order."""

    first: Ints  # (n + 1,) each clique's first state
    first_edge: Ints  # (n + 1,) the first edge from each clique's own node
    parent: Ints  # (n,) each clique's parent, or -1
    label: Ints  # the label of the clique's own node
    case: Ints  # (states, width) the cases of that node's edges
    other: Ints  # (states, width) the labels at their other ends
    message: Ints  # the entry of the clique's message that the state projects to
    first_projection: Ints  # (n + 1,) where each clique's run of `projection` starts
    projection: Ints  # the same entry, for each state of the clique's parent
    message_size: int


class JunctionTree:
    """A junction tree whose clique states are listed once, for any number of score tables.

    `allowed` is (n, labels) and leaves each node at least one label. `pairwise` tables have a
    row for each of `edges`.
    """

    def __init__(self, graph: ChordalGraph, allowed: Bools) -> None:
        self.edges = graph.edges
        self._order = graph.order
        self._rank = np.argsort(graph.order)
        self._states = _list_states(graph.later, allowed[graph.order])

    def most_probable(self, unary: Floats, pairwise: Floats, ties: Ties | None = None) -> Partition:
        states = self._states
        belief, _ = self._collected(unary, pairwise, _or_none(ties, pairwise), maximise=True)
        chosen = np.full(len(unary), -1)
        _decode(states, belief, chosen)
        has_edge = np.arange(states.case.shape[1]) < np.diff(states.first_edge)[:, None]
        joined = self.edges[states.case[chosen][has_edge] == SAME_PART]
        return Partition(states.label[chosen][self._rank], components(len(unary), joined))

    def marginals(self, unary: Floats, pairwise: Floats, ties: Ties | None = None) -> Marginals:
        states, ties = self._states, _or_none(ties, pairwise)
        belief, messages = self._collected(unary, pairwise, ties, maximise=False)
        labels, cases = np.zeros(unary.shape), np.zeros(pairwise.shape)
        probability, separator = np.zeros_like(belief), np.zeros_like(messages)
        _distribute(states, belief, messages, probability, separator, labels, cases)
        tied = np.zeros(ties.table.shape)
        _expect_ties(states, probability, ties.strengths, tied)
        roots = states.message[states.first[:-1][states.parent < 0]]
        return Marginals(
            float(messages[roots].sum()), labels[self._rank], cases, (tied + tied.T) / 2
        )

    def _collected(
        self, unary: Floats, pairwise: Floats, ties: Ties, maximise: bool
    ) -> tuple[Floats, Floats]:
        states = self._states
        belief, messages = np.zeros(len(states.label)), np.full(states.message_size, -np.inf)
        _collect(states, unary[self._order], pairwise, *ties, maximise, belief, messages)
        return belief, messages


def _or_none(ties: Ties | None, pairwise: Floats) -> Ties:
    return ties or Ties.none(len(pairwise))


def _list_states(later: Ints, allowed: Bools) -> _States:
    """Enumerate the cliques' states and their projections.

    A state is numbered by one digit a member: which of its labels it starts a part with, or
    which earlier member it joins. The radix of the member at position j is its labels plus j.
    """
    members = np.column_stack([np.arange(len(later)), later])
    options = allowed.sum(axis=1)
    choices = np.argsort(~allowed, axis=1, kind="stable")
    slots = np.where(allowed, allowed.cumsum(axis=1) - 1, -1)

    def numbers(nodes: Ints) -> Ints:
        radix = np.where(nodes >= 0, options[nodes] + np.arange(nodes.shape[1]), 1)
        return np.asarray(radix.prod(axis=1))

    counts, first = numbers(members), np.zeros(len(members) + 1, np.int64)
    labels, leaders = np.zeros((2, counts.sum(), members.shape[1]), np.int16)
    _enumerate(members, counts, options, choices, slots, first, labels, leaders)
    labels, leaders = labels[: first[-1]], leaders[: first[-1]]
    parent = later[:, 0].copy()
    first_message = _offsets(numbers(later))
    first_projection = _offsets(np.where(parent >= 0, np.diff(first)[parent], 0))
    message, projection = np.empty(first[-1], np.int64), np.empty(first_projection[-1], np.int64)
    scratch = np.empty(members.shape[1], np.int64)
    _project(
        members, options, slots, first, labels, leaders, first_message, scratch, message, projection
    )
    apart = np.where(labels[:, 1:] == labels[:, :1], SAME_LABEL, OTHER_LABEL)
    return _States(
        first=first,
        first_edge=_offsets((later >= 0).sum(axis=1)),
        parent=parent,
        label=labels[:, 0].astype(np.int64),
        case=np.where(leaders[:, 1:] == 0, SAME_PART, apart).astype(np.int8),
        other=np.ascontiguousarray(labels[:, 1:]),
        message=message,
        first_projection=first_projection,
        projection=projection,
        message_size=int(first_message[-1]),
    )


def _offsets(sizes: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes)])


@tight_kernel
def _enumerate(
    members: Ints,
    numbers: Ints,
    options: Ints,
    choices: Ints,
    slots: Ints,
    first: Ints,
    labels: Ints,
    leaders: Ints,
) -> None:
    """Keep the numbers in which every joiner follows a leader whose label it may take."""
    state = 0
    for clique in range(len(members)):
        for number in range(numbers[clique]):
            valid = True
            for position in range(members.shape[1]):
                node = members[clique, position]
                if node < 0 or not valid:
                    break
                digit = number % (options[node] + position)
                number //= options[node] + position
                if digit < options[node]:
                    leader, label = position, choices[node, digit]
                else:
                    leader = digit - options[node]
                    label = labels[state, leader]
                    valid = leaders[state, leader] == leader and slots[node, label] >= 0
                leaders[state, position], labels[state, position] = leader, label
            state += valid
        first[clique + 1] = state


@tight_kernel
def _project(
    members: Ints,
    options: Ints,
    slots: Ints,
    first: Ints,
    labels: Ints,
    leaders: Ints,
    first_message: Ints,
    positions: Ints,
    message: Ints,
    projection: Ints,
) -> None:
    """Number each separator's state within every state of its clique and of its parent."""
    filled = 0
    for clique in range(len(members)):
        for host in (clique, members[clique, 1]):
            if host < 0:
                continue
            size = 0
            for position in range(members.shape[1]):
                node = members[host, position]
                if node >= 0 and size + 1 < members.shape[1] and node == members[clique, size + 1]:
                    positions[size] = position
                    size += 1
            for state in range(first[host], first[host + 1]):
                number = 0
                for index in range(size - 1, -1, -1):
                    node = members[host, positions[index]]
                    digit = slots[node, labels[state, positions[index]]]
                    for earlier in range(index - 1, -1, -1):
                        if leaders[state, positions[earlier]] == leaders[state, positions[index]]:
                            digit = options[node] + earlier
                    number = number * (options[node] + index) + digit
                if host == clique:
                    message[state] = first_message[clique] + number
                else:
                    projection[filled] = first_message[clique] + number
                    filled += 1


@inlined
def _tie(states: _States, state: int, slot: int, table: Floats) -> tuple[int, int]:
    last = len(table) - 1
    return min(states.label[state], last), min(int(states.other[state, slot]), last)


@tight_kernel
def _collect(
    states: _States,
    unary: Floats,
    pairwise: Floats,
    table: Floats,
    strengths: Floats,
    maximise: bool,
    belief: Floats,
    messages: Floats,
) -> None:
    """Pass messages to the roots. A state's belief is its score plus its children's messages."""
    for clique in range(len(states.parent)):
        first_edge = states.first_edge[clique]
        for state in range(states.first[clique], states.first[clique + 1]):
            score = belief[state] + unary[clique, states.label[state]]
            for slot in range(states.first_edge[clique + 1] - first_edge):
                edge, case = first_edge + slot, states.case[state, slot]
                score += pairwise[edge, case]
                if case != SAME_PART:
                    score += strengths[edge] * table[_tie(states, state, slot, table)]
            belief[state] = score
            entry = states.message[state]
            high, low = max(messages[entry], score), min(messages[entry], score)
            if not maximise and low > -np.inf:
                high += np.log1p(np.exp(low - high))
            messages[entry] = high
        start = states.first_projection[clique]
        for offset in range(states.first_projection[clique + 1] - start):
            state = states.first[states.parent[clique]] + offset
            belief[state] += messages[states.projection[start + offset]]


@tight_kernel
def _distribute(
    states: _States,
    belief: Floats,
    messages: Floats,
    probability: Floats,
    separator: Floats,
    labels: Floats,
    cases: Floats,
) -> None:
    """Add up marginals from the roots down: P(state) = P(separator) P(state | separator)."""
    for clique in range(len(states.parent) - 1, -1, -1):
        if states.parent[clique] < 0:
            separator[states.message[states.first[clique]]] = 1.0
        start = states.first_projection[clique]
        for offset in range(states.first_projection[clique + 1] - start):
            state = states.first[states.parent[clique]] + offset
            separator[states.projection[start + offset]] += probability[state]
        first_edge = states.first_edge[clique]
        for state in range(states.first[clique], states.first[clique + 1]):
            if belief[state] > -np.inf:
                entry = states.message[state]
                probability[state] = separator[entry] * np.exp(belief[state] - messages[entry])
                labels[clique, states.label[state]] += probability[state]
                for slot in range(states.first_edge[clique + 1] - first_edge):
                    cases[first_edge + slot, states.case[state, slot]] += probability[state]


@tight_kernel
def _expect_ties(states: _States, probability: Floats, strengths: Floats, tied: Floats) -> None:
    for clique in range(len(states.parent)):
        first_edge = states.first_edge[clique]
        for state in range(states.first[clique], states.first[clique + 1]):
            for slot in range(states.first_edge[clique + 1] - first_edge):
                if states.case[state, slot] != SAME_PART:
                    weight = probability[state] * strengths[first_edge + slot]
                    tied[_tie(states, state, slot, tied)] += weight


@tight_kernel
def _decode(states: _States, belief: Floats, chosen: Ints) -> None:
    """From the roots down, choose each clique's best state that agrees with its parent's."""
    for clique in range(len(states.parent) - 1, -1, -1):
        parent = states.parent[clique]
        entry = states.message[states.first[clique]]
        if parent >= 0:
            offset = chosen[parent] - states.first[parent]
            entry = states.projection[states.first_projection[clique] + offset]
        for state in range(states.first[clique], states.first[clique + 1]):
            if states.message[state] == entry and (
                chosen[clique] < 0 or belief[state] > belief[chosen[clique]]
            ):
                chosen[clique] = state
