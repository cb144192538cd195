"""Turning the user's corrections and confirmed symbols into constraints on a graph's nodes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import combinations, product
from typing import TypeVar

import numpy as np

from inkapp.arrays import Ints
from inkapp.inference.partitions.constrained import Constraints, find_pairs
from inkapp.ink.corrections import Apart, Correction, HasClass, Together
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.recognise.network import SURE, Scores
from inkapp.ink.strokes import Piece, Symbol

Renumbering = Mapping[int, int]
"""The new index of each stroke that is kept."""

Given = TypeVar("Given", bound=Correction | Symbol)


@dataclass(frozen=True, eq=False)
class UserInput:
    """The corrections and confirmed symbols of a page, which can be looked up by stroke."""

    corrections: tuple[Correction, ...] = ()
    confirmed: tuple[Symbol, ...] = ()

    def about(self, numbers: Renumbering) -> "UserInput":
        """Keep what is said of these strokes, in the same order and by their new numbers."""
        corrections, confirmed = (
            sorted({index for stroke in numbers for index in mentions.get(stroke, ())})
            for mentions in self._mentions
        )
        return UserInput(
            tuple(renumbered(self.corrections[index], numbers) for index in corrections),
            tuple(renumbered(self.confirmed[index], numbers) for index in confirmed),
        )

    def changes_from(self, old: "UserInput") -> list[int]:
        """Return the strokes of which something was said, taken back, or put in another order."""
        changed: list[Correction | Symbol] = []
        if self.confirmed != old.confirmed:
            changed += set(self.confirmed) ^ set(old.confirmed)
        matcher = SequenceMatcher(None, old.corrections, self.corrections, autojunk=False)
        for change, old_start, old_stop, start, stop in matcher.get_opcodes():
            if change != "equal":
                changed += old.corrections[old_start:old_stop] + self.corrections[start:stop]
        return [piece.stroke for each in changed for piece in each.pieces]

    @cached_property
    def _mentions(self) -> list[dict[int, list[int]]]:
        return [_by_stroke(self.corrections), _by_stroke(self.confirmed)]


def renumbered(given: Given, numbers: Renumbering) -> Given:
    """Return the same of the strokes that are kept: the same object, if that changes nothing."""
    if all(numbers.get(piece.stroke) == piece.stroke for piece in given.pieces):
        return given
    if isinstance(given, Apart):
        return replace(given, sides=tuple(_moved(side, numbers) for side in given.sides))
    return replace(given, pieces=_moved(given.pieces, numbers))


def _moved(pieces: Iterable[Piece], numbers: Renumbering) -> tuple[Piece, ...]:
    return tuple(Piece(numbers[own], start, stop) for own, start, stop in pieces if own in numbers)


def _by_stroke(given: Sequence[Correction | Symbol]) -> dict[int, list[int]]:
    mentions = defaultdict(list)
    for index, each in enumerate(given):
        for piece in each.pieces:
            mentions[piece.stroke].append(index)
    return mentions


def piece_boundaries(ink: Polylines, given: Iterable[Correction | Symbol]) -> Ints:
    """Return the points inside strokes at which any of these begin or end."""
    ends = [end for each in given for piece in each.pieces for end in ink.span(piece)]
    return np.setdiff1d(np.array(ends, np.int64), ink.first)


def constrain(
    graph: InkGraph,
    corrections: Sequence[Correction],
    confirmed: Sequence[Symbol],
    classes: Sequence[str],
) -> Constraints:
    """Apply the confirmed symbols, then the corrections from the newest, skipping contradictions.

    The graph is cut at their `piece_boundaries`, and `classes` has every class that they name.
    """
    units = _Units(len(graph))

    def nodes(pieces: Iterable[Piece]) -> list[int]:
        return [node for piece in pieces for node in graph.nodes_between(*graph.ink.span(piece))]

    for symbol in confirmed:
        units.close(nodes(symbol.pieces), classes.index(symbol.class_name))
    for correction in reversed(corrections):
        match correction:
            case HasClass(pieces, class_name):
                units.classify(nodes(pieces), classes.index(class_name))
            case Together(pieces):
                units.join(nodes(pieces))
            case Apart(sides):
                units.separate([nodes(side) for side in sides])
    return units.constraints()


def clamp(graph: InkGraph, scores: Scores, constraints: Constraints) -> Scores:
    """Make the scores certain of what the constraints say, so that it spreads as context."""
    label = constraints.label[constraints.unit, None]
    known = (label >= 0) & (label < scores.classes.shape[1])
    certain = np.where(label == np.arange(scores.classes.shape[1]), 0.0, -SURE)
    ends = constraints.unit[graph.pairs]
    a, b = constraints.label[ends].T
    apart = constraints.closed[ends].any(axis=1) | ((a != b) & (a >= 0) & (b >= 0))
    apart |= find_pairs(constraints.apart, ends) >= 0
    joins = np.where(ends[:, 0] == ends[:, 1], SURE, np.where(apart, -SURE, scores.joins))
    return Scores(np.where(known, certain, scores.classes), joins)


class _Units:
    """Disjoint sets of nodes that must share a symbol. Each is named by one of its nodes."""

    def __init__(self, count: int) -> None:
        self._unit = np.arange(count)
        self._label = np.full(count, -1)
        self._closed = np.zeros(count, bool)
        self._apart: list[tuple[int, int]] = []

    def close(self, nodes: list[int], label: int) -> None:
        if free := self._open(nodes):
            self._unit[free] = free[0]
            self._label[free[0]], self._closed[free[0]] = label, True

    def classify(self, nodes: list[int], label: int) -> None:
        units = self._unit[nodes]
        self._label[units[self._label[units] < 0]] = label

    def join(self, nodes: list[int]) -> None:
        """Join each unit to the first earlier one that nothing newer keeps it from."""
        hosts: list[int] = []
        for unit in self._open(nodes):
            host = next((host for host in hosts if self._may_join(host, unit)), None)
            if host is None:
                hosts.append(unit)
            else:
                self._unit[self._unit == unit] = host
                self._label[host] = max(self._label[host], self._label[unit])

    def separate(self, sides: list[list[int]]) -> None:
        for left, right in combinations(map(self._open, sides), 2):
            self._apart += [(a, b) for a, b in product(left, right) if a != b]

    def constraints(self) -> Constraints:
        names, unit = np.unique(self._unit, return_inverse=True)
        apart = np.unique(np.sort(unit[self._apart_nodes()], axis=1), axis=0)
        return Constraints(unit, self._label[names], self._closed[names], apart)

    def _open(self, nodes: list[int]) -> list[int]:
        """Return the distinct units of the nodes, except confirmed ones."""
        units = self._unit[nodes]
        return list(dict.fromkeys(units[~self._closed[units]].tolist()))

    def _may_join(self, a: int, b: int) -> bool:
        labels = {self._label[a], self._label[b]} - {-1}
        forbidden = np.isin(self._unit[self._apart_nodes()], (a, b)).all(axis=1)
        return len(labels) < 2 and not forbidden.any()

    def _apart_nodes(self) -> Ints:
        return np.array(self._apart, np.int64).reshape(-1, 2)
