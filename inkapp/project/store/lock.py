"""Lets one window or command at a time change a project."""

import platform
import sqlite3
from contextlib import suppress
from pathlib import Path

from inkapp.project.store.faults import explained

OWN_FOLDER = ".inkapp"
"""Holds the lock and the backup. It is hidden, so it is never searched for sources."""

_MACHINE = platform.node().encode(errors="replace")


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
                self._db.close()
                raise
            self._sign = folder / "machine"
            with suppress(OSError):  # A project on a full disk still opens.
                self._sign.write_bytes(_MACHINE)

    def close(self) -> None:
        with suppress(OSError):
            self._sign.unlink()
        self._db.close()


def is_locked_elsewhere(project_file: Path) -> bool:
    """Tell whether another machine has the project open, or had when it crashed or was copied."""
    with suppress(OSError):
        return (project_file.parent / OWN_FOLDER / "machine").read_bytes() not in (_MACHINE, b"")
    return False
