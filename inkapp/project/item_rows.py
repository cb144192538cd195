"""Adding and finding items. None of this is in the history."""

import sqlite3

from inkapp.project.database import insert_row
from inkapp.project.items import TO_REVIEW, Status, item_from_row


def first_to_review(db: sqlite3.Connection) -> int | None:
    """Return the first item that needs review, or else the first of all."""
    first = "SELECT min(id) FROM items WHERE status = ? AND listed"
    firsts = {status: db.execute(first, (status,)).fetchone()[0] for status in Status}
    waiting = [firsts[status] for status in TO_REVIEW if firsts[status]]
    return min(waiting or filter(None, firsts.values()), default=None)


def add_page(db: sqlite3.Connection) -> int:
    query = "SELECT count(*) FROM items WHERE path IS NULL AND traced_from IS NULL AND listed"
    (count,) = db.execute(query).fetchone()
    return insert_row(db, "items", {"page": count})


def tracing_of(db: sqlite3.Connection, picture: int) -> int | None:
    row = db.execute("SELECT id FROM items WHERE traced_from = ?", (picture,)).fetchone()
    return row and int(row["id"])


def add_tracing(db: sqlite3.Connection, picture: int) -> int:
    source = item_from_row(db.execute("SELECT * FROM items WHERE id = ?", (picture,)).fetchone())
    return insert_row(db, "items", {"traced_from": picture, "title": f"{source.name}, traced"})
