"""Lets one window or command at a time change a project."""

import sqlite3
from pathlib import Path

from inkapp.project.store.faults import explained

OWN_FOLDER = ".inkapp"
"""Holds the lock and the backup. It is hidden, so it is never searched for sources."""


class Lock:
    """A transaction that stays open on an empty database.

    SQLite takes the system's own file lock for it, which ends with the process, however that ends.
    """

    def __init__(self, project_file: Path) -> None:
        folder = project_file.parent / OWN_FOLDER
        with explained(project_file):
            folder.mkdir(exist_ok=True)
            self._db = sqlite3.connect(folder / "lock", timeout=0, check_same_thread=False)
            try:
                self._db.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
            except sqlite3.Error:
                self.close()
                raise

    def close(self) -> None:
        self._db.close()
