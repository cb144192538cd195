"""Merging a colleague's work into a project."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inkapp.progress import Progress, silent
from inkapp.project.project import Project


@dataclass(frozen=True)
class Merged:
    """The outcome of a merge.

    Attributes:
        changed: The items that were here, and took something from the other side.
        added: The items that are new here.
        conflicts: The items of the project that are now in conflict.
        problems: Why some items were left out.
    """

    changed: tuple[int, ...]
    added: tuple[int, ...]
    conflicts: tuple[int, ...]
    problems: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        counts = f"{len(self.changed):,} changed, {len(self.added):,} new"
        return f"Items: {counts}, {len(self.conflicts):,} in conflict."


def merge(project: Project, others: Sequence[Path], progress: Progress = silent) -> Merged:
    """Merge handouts, or the folders of other projects, as one step of undo with no item."""
    raise NotImplementedError
