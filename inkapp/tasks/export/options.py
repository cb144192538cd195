"""What the user chooses of an export."""

from dataclasses import dataclass
from pathlib import Path

from inkapp.tasks.export.splits import Split


@dataclass(frozen=True)
class ExportOptions:
    """An export: what to write and where.

    Attributes:
        split: With none, items keep their subsets.
        unreviewed: Whether to add suggestions, and the items that await review. A diagram always
            has them.
        keep_metadata: Whether pictures keep their GPS position, their author and the like.
        items: The ids of those of a project's entries to export. None stands for all.
        authors: Whether labels say who made them and when.
    """

    format_name: str
    folder: Path
    split: Split | None = None
    unreviewed: bool = False
    keep_metadata: bool = False
    items: frozenset[int] | None = None
    authors: bool = False
