"""Spreading work that releases the GIL over the machine's cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Return the results in order. The first exception is raised, and drops the waiting tasks."""
    tasks = list(tasks)
    if len(tasks) < 2:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, tasks))


def in_ranges(work: Callable[[int, int], Result], count: int, least: int = 50_000) -> list[Result]:
    """Call `work(start, stop)` on a share of `range(count)` for each core, if `least` is left."""
    shares = max(1, min(CORES, count // least))
    return in_threads(lambda i: work(count * i // shares, count * (i + 1) // shares), range(shares))
