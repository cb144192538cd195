"""Items: the pages of a project, and how far the review of each has come."""

import json
import sqlite3
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    INK = "ink"
    IMAGE = "image"


class Status(StrEnum):
    NEW = "new"
    IN_PROGRESS = "in progress"
    ACCEPTED = "accepted"
    SKIPPED = "skipped"
    FLAGGED = "flagged"


TO_REVIEW = frozenset({Status.NEW, Status.IN_PROGRESS})


@dataclass(frozen=True)
class Item:
    """A page of a source file, or a page drawn here.

    Attributes:
        path: The source, relative to the project and with "/". None for a page drawn here.
        page: Counts from 0 within the source, or among the pages drawn here.
        fingerprint: The SHA-256 of the source when it was read. None until then.
        doubt: 1 - the lowest confidence in the pending suggestion. None before the first one.
        traced_from: The picture that this drawing was traced from, which gave it its `title`.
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
    traced_from: int | None = None
    title: str | None = None

    @property
    def name(self) -> str:
        if self.path is None:
            return self.title or f"Page {self.page + 1}"
        return f"{self.path}, page {self.page + 1}" if self.page else self.path

    @property
    def needs_review(self) -> bool:
        return self.status in TO_REVIEW


def item_from_row(row: sqlite3.Row) -> Item:
    return Item(
        id=row["id"],
        path=row["path"],
        page=row["page"],
        kind=Kind(row["kind"]),
        status=Status(row["status"]),
        note=row["note"],
        tags=tuple(json.loads(row["tags"])) if row["tags"] != "[]" else (),
        fingerprint=row["fingerprint"],
        doubt=row["doubt"],
        correction_count=row["correction_count"],
        traced_from=row["traced_from"],
        title=row["title"],
    )
