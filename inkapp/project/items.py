"""Items: the pages of a project, and how far the review of each has come."""

import json
import sqlite3
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import PurePath

from inkapp.project.store.database import insert_row


class Kind(StrEnum):
    """The two sorts of item: drawings and pictures."""

    INK = "ink"
    IMAGE = "image"


class Status(StrEnum):
    """The stage of an item's review."""

    NEW = "new"
    IN_PROGRESS = "in progress"
    ACCEPTED = "accepted"
    SKIPPED = "skipped"
    FLAGGED = "flagged"

    @property
    def after_edit(self) -> "Status":
        """Fixing an item leaves it accepted, and editing keeps a flag."""
        return self if self in (Status.ACCEPTED, Status.FLAGGED) else Status.IN_PROGRESS


TO_REVIEW = frozenset({Status.NEW, Status.IN_PROGRESS})
SET_ASIDE = frozenset({Status.SKIPPED, Status.FLAGGED})


@dataclass(frozen=True)
class Item:
    """A page of a source file, or a page drawn here.

    Attributes:
        path: The source, relative to the project and with "/". None for a page drawn here.
        page: Counts from 0 within the source, or among the pages drawn here.
        fingerprint: The SHA-256 of the source when it was read. None until then.
        doubt: 1 - the lowest confidence among its suggestions. None if it has none.
        partial: Whether it was accepted with what is unmarked left unknown.
        conflicts: How many a merge has left. With any, it does not count as accepted.
        traced_from: The picture that this drawing was traced from, which gave it its `title`.
        title: The name that it has instead of its file's.
        subset: Train, val or test, if its labels' file or the user said so.
        subset_chosen: Whether the user did, which no file overrules. Likewise `writer_chosen`.
        removed: Whether the user has taken it out of the dataset.
    """

    id: int
    path: str | None
    page: int
    kind: Kind
    status: Status
    note: str
    tags: tuple[str, ...]
    fingerprint: str | None
    doubt: float | None
    correction_count: int
    partial: bool = False
    conflicts: int = 0
    traced_from: int | None = None
    title: str | None = None
    subset: str | None = None
    writer: str | None = None
    subset_chosen: bool = False
    writer_chosen: bool = False
    removed: bool = False

    @property
    def name(self) -> str:
        if self.title or self.path is None:
            return self.title or f"Page {self.page + 1}"
        return page_name(self.path, self.page)

    @property
    def export_name(self) -> PurePath:
        """A title takes the place of the file's stem. The folder stays, as it may name a subset."""
        if self.path is None:
            return PurePath(self.name.replace(".", " ").replace(",", ""))
        path = PurePath(self.path)
        return path.with_stem(self.title.removesuffix(path.suffix)) if self.title else path

    @property
    def is_set_aside(self) -> bool:
        """One in conflict awaits review, whichever status it shows meanwhile."""
        return self.status in SET_ASIDE and not self.conflicts

    @property
    def needs_review(self) -> bool:
        return self.status in TO_REVIEW and not self.removed


STANDING = "iif(conflicts AND status = 'accepted', 'in progress', status)"
"""The status by which an item is filtered and counted, as one in conflict is not done."""

ITEM_NAME = """CASE WHEN path IS NULL OR title NOT NULL THEN coalesce(title, 'Page ' || (page + 1))
                    WHEN page THEN path || ', page ' || (page + 1) ELSE path END"""
"""`Item.name` in SQL."""


def page_name(path: str, page: int) -> str:
    return f"{path}, page {page + 1}" if page else path


_SELECT = f"SELECT {', '.join(each.name for each in fields(Item))} FROM items"


def read_item(db: sqlite3.Connection, item: int) -> Item:
    return _item(db.execute(f"{_SELECT} WHERE id = ?", (item,)).fetchone())


def read_items(db: sqlite3.Connection, *, with_removed: bool = False) -> tuple[Item, ...]:
    query = f"{_SELECT} WHERE listed OR removed AND ? ORDER BY id"
    return tuple(map(_item, db.execute(query, (with_removed,))))


def add_page(db: sqlite3.Connection) -> int:
    query = """SELECT count(*) FROM items
               WHERE path IS NULL AND traced_from IS NULL AND (listed OR removed)"""
    (count,) = db.execute(query).fetchone()
    return insert_row(db, "items", {"page": count})


def _item(row: sqlite3.Row) -> Item:
    """Columns are found by place, which is far quicker than by name."""
    key, path, page, kind, status, note, tags, fingerprint, doubt, count, partial, *rest = row
    tags = () if tags == "[]" else tuple(json.loads(tags))
    review = Status(status), note, tags, fingerprint, doubt, count, bool(partial)
    return Item(key, path, page, Kind(kind), *review, *rest[:-3], *map(bool, rest[-3:]))
