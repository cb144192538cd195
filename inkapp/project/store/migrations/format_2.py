"""Takes a project of format 2 to format 3.

New tables start empty, and new columns with their defaults, as they do in the rows that old steps
bring back. Items are summarised when they are first searched.
"""

import json
import sqlite3

from inkapp.project.store.history import items_of, note_items
from inkapp.project.store.migrations.tables import replacing


def migrate(db: sqlite3.Connection, schema: str) -> None:
    with replacing(db, schema, left_empty=["merges"]):
        db.execute(
            """INSERT OR IGNORE INTO unsummarised
               SELECT id FROM items WHERE id NOT IN (SELECT item FROM summaries)"""
        )
        for step, changes in db.execute("SELECT id, changes FROM steps WHERE item IS NULL"):
            note_items(db, step, items_of(json.loads(changes)))
