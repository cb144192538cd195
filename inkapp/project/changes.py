"""What differs between two snapshots. An edit reuses all that it leaves alone, so identity tells.

These run at the speed of C, which is what lets a small edit of a large page cost little.
"""

from collections.abc import Iterable, Sequence
from itertools import compress, count, islice
from operator import is_not, not_
from typing import TypeVar

T = TypeVar("T")


def common_ends(old: Sequence[T], new: Sequence[T]) -> tuple[int, int]:
    """Count the objects that both start with, and of the rest, those that both end with."""
    if old is new:
        return len(old), 0
    most = min(len(old), len(new))
    head = _first_difference(old, new, most)
    return head, _first_difference(islice(reversed(old), most - head), reversed(new), most - head)


def difference(old: Sequence[T], new: Sequence[T]) -> tuple[list[T], list[T]]:
    """Return the objects that have gone, and those that have come, each in their order."""
    head, tail = common_ends(old, new)
    before, after = (each[head : len(each) - tail] for each in (old, new))
    return absent(before, after), absent(after, before)


def shifted(old: Sequence[T], new: Sequence[T]) -> set[int]:
    """Return the indices of `old` at which `new` has another object, or none."""
    if old is new:
        return set()
    return {*compress(count(), map(is_not, old, new)), *range(len(new), len(old))}


def _first_difference(old: Iterable[T], new: Iterable[T], default: int) -> int:
    return next(compress(count(), map(is_not, old, new)), default)


def absent(these: Sequence[T], others: Sequence[T]) -> list[T]:
    """List those of these that are not among the others."""
    is_present = set(map(id, others)).__contains__
    return list(compress(these, map(not_, map(is_present, map(id, these)))))
