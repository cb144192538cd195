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
