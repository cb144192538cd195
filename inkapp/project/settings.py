"""The choices that a project remembers. They are no part of the history."""

import sqlite3
from enum import StrEnum

from inkapp.image.objects.detection import THRESHOLD
from inkapp.project.store.database import Database


class Switch(StrEnum):
    """A choice that is on until the user turns it off."""

    SUGGESTING = "suggesting"
    LEARNING = "learning"


class ProjectSettings:
    """The settings of one project. Each method is one transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def is_on(self, switch: Switch) -> bool:
        with self._database.reading() as db:
            return is_on(db, switch)

    def turn(self, switch: Switch, on: bool) -> None:
        with self._database.writing() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (switch, on))

    def threshold(self) -> float:
        with self._database.reading() as db:
            return threshold(db)

    def set_threshold(self, least: float | None) -> None:
        """Set the least confidence of the objects that are suggested, or with None, reset it."""
        with self._database.writing() as db:
            db.execute("REPLACE INTO settings VALUES ('threshold', ?)", (least,))


def threshold(db: sqlite3.Connection) -> float:
    row = db.execute("SELECT value FROM settings WHERE key = 'threshold' AND value").fetchone()
    return THRESHOLD if row is None else float(row["value"])


def is_on(db: sqlite3.Connection, switch: Switch) -> bool:
    query = "SELECT 1 FROM settings WHERE key = ? AND NOT value"
    return db.execute(query, (switch,)).fetchone() is None
