"""How unlike the rest of its class each of a project's objects is. It takes no model."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from random import Random
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.learning import outliers
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Kind
from inkapp.project.project import Project
from inkapp.tasks.checking.descriptors import described, joined

MOST_OTHERS = 2000
"""Besides the items that are asked about, at most so many are looked at to compare them with."""

SUGGESTION_WEIGHT = 0.2
"""A suggestion says less than a label of what its class looks like."""


class Comparison(NamedTuple):
    """Objects beside their classes, with a row of each array for each.

    Attributes:
        scores: From 0 for one that is typical of its class to 1 for one that is typical of another.
        likest: The name of the class that it is most like.
    """

    items: Ints
    ids: Ints
    scores: Floats
    likest: np.ndarray


def unlikeness(project: Project, items: Ints, ids: Ints, progress: Progress = silent) -> Floats:
    """Score labels and suggestions, each given by its item and its id. Show the highest first.

    One that has no class, or whose picture cannot be read, gets 0.
    """
    scores, asked = np.zeros(len(ids)), _keys(items, ids)
    for compared in compare(project, set(items.tolist()), progress):
        known = _keys(compared.items, compared.ids)
        order = np.argsort(known)
        rows = order[np.searchsorted(known[order], asked).clip(max=len(order) - 1)]
        is_found = known[rows] == asked
        scores[is_found] = compared.scores[rows[is_found]]
    return scores


def compare(project: Project, items: Collection[int], progress: Progress) -> Iterator[Comparison]:
    """Compare the objects of these items, and of some others: drawings, and then pictures."""
    stamps = {kind: _with_others(project.records.stamps(kind), items) for kind in Kind}
    done, total = 0, sum(map(len, stamps.values()))
    for own in filter(None, stamps.values()):
        part = stage(progress, done / total, (done + len(own)) / total)
        done += len(own)
        if found := described(project, own, stage(part, 0, 0.8)):
            ids, stored, confirmed, vectors = joined(found.values())
            names, classes = _numbered(project, stored)
            weights = np.where(confirmed, 1, SUGGESTION_WEIGHT)
            scores, likest = outliers.unlikeness(vectors, classes, weights, stage(part, 0.8, 1))
            holders = np.repeat([*found], [len(each.ids) for each in found.values()])
            yield Comparison(holders, ids, scores, names[likest])


def _with_others(stamps: Mapping[int, str], items: Collection[int]) -> dict[int, str]:
    """The others are drawn in a fixed order, so that they are mostly in the cache."""
    if not (asked := {item: stamps[item] for item in items if item in stamps}):
        return {}
    shuffled = Random(0).sample([*stamps], len(stamps))
    others = islice((item for item in shuffled if item not in asked), MOST_OTHERS)
    return dict(sorted((asked | {item: stamps[item] for item in others}).items()))


def _numbered(project: Project, stored: Ints) -> tuple[np.ndarray, Ints]:
    """Turn the stored ids of classes into numbers from 0, in which merged classes are one."""
    keys, places = np.unique(stored, return_inverse=True)
    names = np.array(project.records.class_names(keys.tolist()), object)
    distinct, numbers = np.unique(names, return_inverse=True)
    return distinct, numbers[places]


def _keys(items: Ints, ids: Ints) -> np.ndarray:
    """NumPy sorts and searches complex numbers as pairs, and a double holds any id exactly."""
    return np.asarray(items + 1j * ids)
