"""Groups of duplicates, as plain data. `duplicates` finds them, and loads slowly."""

from dataclasses import dataclass
from typing import NamedTuple


class Member(NamedTuple):
    """An item as a list of duplicates names it. `item` is its id, if it is in a project."""

    name: str
    subset: str
    item: int | None = None


@dataclass(frozen=True)
class Duplicates:
    """Items that are copies of each other. `is_equal` if all have the very same content."""

    members: tuple[Member, ...]
    is_equal: bool

    @property
    def subsets(self) -> list[str]:
        return sorted({each.subset for each in self.members} - {""})

    @property
    def leaks(self) -> bool:
        """Whether it is in several subsets, so that a model is tested on what it has learned."""
        return len(self.subsets) > 1
