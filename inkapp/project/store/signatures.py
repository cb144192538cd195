"""Who made a label, and when. The name is the person's, so only their labels keep it."""

import json
import sqlite3
from datetime import UTC, datetime
from typing import NamedTuple, Self

from inkapp.project.store.database import Row, update_row


class Signature(NamedTuple):
    """A name and a time in UTC, such as "2027-01-31 09:30:00". Either is empty if not known."""

    author: str = ""
    edited: str = ""

    @classmethod
    def now(cls, author: str) -> Self:
        return cls(author, f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}")

    def columns(self) -> Row:
        """Give those of a row of `objects`."""
        return {"author": self.author or None, "edited": self.edited or None}


def sign_since(db: sqlite3.Connection, signature: Signature) -> None:
    """Put a name to the labels that were made without one since a time, in the history too."""
    author, since = signature
    signed, standing = set[int](), set[int]()
    for step in db.execute(
        "SELECT * FROM steps WHERE created >= ? ORDER BY id", (since,)
    ).fetchall():
        changes = json.loads(step["changes"])
        for table, row, before, after in changes:
            if table != "objects":
                continue
            if row in signed and before and "edited" in before:
                before["author"] = author
            if after and (after.get("edited") or "") >= since and not after.get("author"):
                after["author"] = author
                if before:
                    before.setdefault("author", None)
                signed.add(row)
                if not step["undone"]:
                    standing.add(row)
        update_row(db, "steps", step["id"], {"changes": json.dumps(changes)})
    rows = json.dumps([*standing])
    among = "id IN (SELECT value FROM json_each(?))"
    db.execute(f"UPDATE objects SET author = ? WHERE author IS NULL AND {among}", (author, rows))
    holders = f"SELECT item FROM objects WHERE {among}"
    db.execute(f"UPDATE items SET revision = revision + 1 WHERE id IN ({holders})", (rows,))
