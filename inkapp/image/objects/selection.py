"""Choosing among overlapping boxes, as a labelling with label costs.

Every box is both a vote and a label. A vote goes to a box that is like it, or else it is wasted at
the price of its score, and each box that gets any vote has a cost. Unlike greedy suppression, this
keeps the box that its neighbours agree on, and two that overlap if each has votes of its own.
"""

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.objects import boxes
from inkapp.inference.graphs import components
from inkapp.inference.minimise import minimise
from inkapp.inference.problems import Problem

APART, SAME = 0.3, 0.65
"""A box serves a vote not at all, and fully, at these likenesses."""

NESTED = 0.55
"""The likeness of two boxes of one class, if one lies wholly in the other."""

LABEL_COST = 0.5
"""What a box costs, as a share of the best score among those that are like it."""

DOUBT = 0.5
"""What a vote pays for each point of score that its box lacks."""

_NO_EDGES = np.empty((0, 2), np.int32)


def likeness(first: Floats, second: Floats, same_class: Bools) -> Floats:
    """Return the (n, m) IoUs, raised for boxes of one class that lie one in the other."""
    smaller = np.minimum.outer(boxes.areas(first), boxes.areas(second)).clip(1e-9)
    nesting = boxes.intersections(first[:, None], second[None]) / smaller
    return np.asarray(np.maximum(boxes.ious(first, second), NESTED * nesting**2 * same_class))


def select(found: Floats, scores: Floats, labels: Ints) -> Ints:
    """Return the box that each box votes for, or -1. One that is chosen votes for itself."""
    chosen = np.arange(len(found))
    for group in _groups(found):
        own = found[group]
        alike = likeness(own, own, np.equal.outer(labels[group], labels[group]))
        parts = components(len(group), np.argwhere(alike > APART))
        for part in np.split(np.argsort(parts, kind="stable"), np.cumsum(np.bincount(parts))):
            if len(part) > 1:
                votes = _solve(alike[np.ix_(part, part)], scores[group[part]])
                chosen[group[part]] = np.append(group[part], -1)[votes]
    return chosen


def _groups(found: Floats, most: int = 300) -> list[Ints]:
    """Split boxes into sets that do not meet, by gaps in x or in y, until the sets are small."""
    waiting: list[Ints] = [np.arange(len(found))]
    groups = []
    while waiting:
        group = waiting.pop()
        for axis in (0, 1) if len(group) > most else ():
            order = group[np.argsort(found[group, axis])]
            reach = np.maximum.accumulate(found[order, axis + 2])
            if len(gaps := np.flatnonzero(found[order[1:], axis] >= reach[:-1]) + 1):
                waiting += np.split(order, gaps)
                break
        else:
            groups.append(group)
    return groups


def _solve(alike: Floats, scores: Floats) -> Ints:
    """Return the box that each votes for, or -1."""
    labels = _distinct(alike, scores)
    alike = alike[:, labels]
    misfit = ((SAME - alike) / (SAME - APART)).clip(0, 2) + DOUBT * (1 - scores[labels])
    unary = scores[:, None] * np.column_stack([misfit, np.ones(len(scores))])
    costs = LABEL_COST * (scores[:, None] * (alike > (APART + SAME) / 2)).max(axis=0)
    if len(labels) > 1:
        votes = minimise(Problem.on_graph(unary, _NO_EDGES, 0, np.append(costs, 0))).labels
    else:
        votes = unary.argmin(axis=1)
    chosen = np.append(labels, -1)[votes]
    used = np.unique(chosen[chosen >= 0])
    chosen[used] = used
    return chosen


def _distinct(alike: Floats, scores: Floats) -> Ints:
    """List the boxes that are worth a label. A copy of a surer one would only cost a move."""
    kept, is_copy = [], np.zeros(len(scores), bool)
    for index in np.argsort(-scores, kind="stable"):
        if not is_copy[index]:
            kept.append(index)
            is_copy |= alike[index] >= SAME
    return np.array(kept)
