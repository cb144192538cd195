"""Listing what a merge could not decide, and settling it."""

from collections.abc import Iterable

from inkapp.project.merging.conflicts import Conflict, Side, Version
from inkapp.project.project import Project

__all__ = [
    "Conflict",
    "Side",
    "Version",
    "conflicted_items",
    "conflicts_of",
    "settle",
    "settle_all",
]


def conflicted_items(project: Project) -> list[int]:
    """List the items that have conflicts, in their order."""
    return project.conflicts.items()


def conflicts_of(project: Project, item: int) -> list[Conflict]:
    """List an item's conflicts. Settling one may change the others, so list them again then."""
    return project.conflicts.of(item)


def settle(project: Project, conflict: Conflict, keep: Side) -> None:
    """Keep one version, as one step of undo. Take a new snapshot of the page afterwards."""
    project.conflicts.settle(conflict, keep)


def settle_all(project: Project, items: Iterable[int], keep: Side) -> None:
    """Settle every conflict of these items one way, as one step of undo."""
    project.conflicts.settle_all(items, keep)
