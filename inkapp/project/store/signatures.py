"""Who made a label, and when. The name is the person's, so only their labels keep it."""

import json
import sqlite3
from datetime import UTC, datetime
from typing import NamedTuple, Self

from inkapp.project.store.database import Row, update_row

_IS_OWN = """token NOT NULL AND NOT EXISTS (
    SELECT 1 FROM json_each(changes) WHERE json_extract(value, '$[0]') = 'merges')"""
"""Whether a step was made since there are authors, and did not bring in another's labels."""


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


def count_unsigned(db: sqlite3.Connection) -> int:
    """Count the labels that were made or edited in this project's history with no name."""
    query = f"""SELECT count(*) FROM objects
                WHERE author IS NULL AND state = 'confirmed' AND id IN (
                    SELECT json_extract(value, '$[1]')
                    FROM (SELECT changes FROM steps WHERE NOT undone AND {_IS_OWN}),
                         json_each(changes)
                    WHERE json_extract(value, '$[0]') = 'objects'
                    AND json_extract(value, '$[3].edited') NOT NULL)"""
    return int(db.execute(query).fetchone()[0])


def sign_since(db: sqlite3.Connection, signature: Signature) -> None:
    """Put a name to the labels that were made without one since a time, in the history too."""
    author, since = signature
    signed, standing = set[int](), set[int]()
    query = f"SELECT * FROM steps WHERE created >= ? AND {_IS_OWN} ORDER BY id"
    for step in db.execute(query, (since,)).fetchall():
        changes = json.loads(step["changes"])
        for table, row, before, after in changes:
            if table != "objects":
                continue
            if row in signed and before and "edited" in before:
                before["author"] = author
            edited = after and after.get("edited")
            if edited and edited >= since and not after.get("author"):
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
