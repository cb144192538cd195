"""Handing out items as files that open as projects, and sending the work on them back."""

from collections.abc import Sequence
from pathlib import Path

from inkapp.progress import Progress, silent
from inkapp.project.project import Project

SUFFIX = ".inkapp"
"""That of a handout. `open_project` unpacks one into a folder beside it, and opens that."""


def hand_out(
    project: Project,
    folder: Path,
    people: Sequence[str],
    *,
    items: Sequence[int] | None = None,
    overlap: float = 0,
    progress: Progress = silent,
) -> dict[Path, list[int]]:
    """Write `<person>.inkapp` into a folder for each person, and return the items in each file.

    `items` are by default those still to review. `overlap`, from 0 to 1, is the share of them
    that go to two people. The project is not changed.
    """
    raise NotImplementedError


def hand_back(project: Project, path: Path, progress: Progress = silent) -> int:
    """Write the whole project as one file for a colleague to merge, and count its items."""
    raise NotImplementedError
