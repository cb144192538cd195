"""What can go wrong with a project's file, in words for the user."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from errno import ENOSPC
from pathlib import Path

from inkapp.errors import InkappError


class ProjectFault(InkappError):
    """A fault that the window may have a remedy for. `path` is the project's file."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message, path)  # Both, so that it can cross to another process.
        self.path = path

    def __str__(self) -> str:
        return str(self.args[0])


class InUse(ProjectFault):
    """The fault of a project that another window or command holds."""


class Damaged(ProjectFault):
    """The fault of a project whose file is not as SQLite wrote it."""


def in_use(path: Path) -> InUse:
    problem = f"{path.parent} is open in another inkapp window or command. Close that first."
    return InUse(problem, path)


def damaged(path: Path) -> Damaged:
    return Damaged(f"{path} is damaged. Open its folder in the window to restore a backup.", path)


def disk_full(path: Path) -> InkappError:
    return InkappError(f"The disk that holds {path.parent} is full. Free some room on it.")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the failures of SQLite and the system into errors about the project file at `path`."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        # Extended codes hold the primary one in their low byte. Python's own errors have none.
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise damaged(path) from error
            case sqlite3.SQLITE_BUSY:
                raise in_use(path) from error
            case sqlite3.SQLITE_FULL:
                raise disk_full(path) from error
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                raise _read_only(path) from error
        raise InkappError(
            f"Cannot use {path}: {error}. Check that its disk is connected and has room."
        ) from error
    except json.JSONDecodeError as error:
        raise damaged(path) from error
    except OSError as error:
        raise (disk_full if error.errno == ENOSPC else _read_only)(path) from error


def _read_only(path: Path) -> InkappError:
    return InkappError(
        f"Cannot write in {path.parent}, so work could not be stored. "
        "Make it writable, or open a copy of it."
    )
