"""Listing what a merge could not decide, and settling it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from inkapp.ink.strokes import Stroke
from inkapp.project.objects import Object
from inkapp.project.project import Project


class Side(StrEnum):
    """The version to keep. Mine is the one that the page shows."""

    MINE = "mine"
    THEIRS = "theirs"


@dataclass(frozen=True)
class Version:
    """One side of a conflict.

    Attributes:
        text: What it says, in a few words: "cat", "deleted", "skipped".
        author: Who made it, if that is known.
        objects: Those in dispute. There are none if it deleted them, or for an item's field.
        strokes: The whole drawing in this version, which the pieces of `objects` index.
    """

    text: str
    author: str | None
    objects: tuple[Object, ...]
    strokes: tuple[Stroke, ...]


@dataclass(frozen=True)
class Conflict:
    """Two versions of one thing in an item.

    Attributes:
        key: Tells it from the item's other conflicts.
        topic: One of object, ink, link, status, partial, subset, note and writer.
    """

    item: int
    key: str
    topic: str
    mine: Version
    theirs: Version


def conflicted_items(project: Project) -> list[int]:
    """List the items that have conflicts, in their order."""
    raise NotImplementedError


def conflicts_of(project: Project, item: int) -> list[Conflict]:
    """List an item's conflicts. Settling one may change the others, so list them again then."""
    raise NotImplementedError


def settle(project: Project, conflict: Conflict, keep: Side) -> None:
    """Keep one version, as one step of undo. Take a new snapshot of the page afterwards."""
    raise NotImplementedError


def settle_all(project: Project, items: Iterable[int], keep: Side) -> None:
    """Settle every conflict of these items one way, as one step of undo."""
    raise NotImplementedError
