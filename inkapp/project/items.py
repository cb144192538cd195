"""Items: the pages of a project, and how far the review of each has come."""

import sqlite3
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    NEW = "new"
    IN_PROGRESS = "in progress"
    ACCEPTED = "accepted"
    SKIPPED = "skipped"
    FLAGGED = "flagged"


@dataclass(frozen=True)
class Item:
    """A page of a source file, or a page drawn here.

    Attributes:
        path: The source, relative to the project and with "/". None for a page drawn here.
        page: Counts from 0 within the source, or among the pages drawn here.
        fingerprint: The SHA-256 of the source when its ink was stored. None until then.
        doubt: 1 - the lowest confidence in the pending suggestion. None before the first one.
    """

    id: int
    path: str | None
    page: int
    status: Status
    note: str
    fingerprint: str | None
    doubt: float | None
    correction_count: int

    @property
    def name(self) -> str:
        return self.path or f"Page {self.page + 1}"

    @property
    def needs_review(self) -> bool:
        return self.status in (Status.NEW, Status.IN_PROGRESS)


def item_from_row(row: sqlite3.Row) -> Item:
    return Item(
        id=row["id"],
        path=row["path"],
        page=row["page"],
        status=Status(row["status"]),
        note=row["note"],
        fingerprint=row["fingerprint"],
        doubt=row["doubt"],
        correction_count=row["correction_count"],
    )
