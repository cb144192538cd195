"""The rolling backup of a project's file. Only a copy that proves sound replaces the last."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from inkapp.project.store.database import Database
from inkapp.project.store.faults import damaged, disk_full, explained
from inkapp.project.store.lock import OWN_FOLDER, Lock

QUICK_BYTES = 16 * 2**20
"""A file up to this size is backed up on closing too. A larger one would keep the user waiting."""

SPARE_BYTES = 8 * 2**20
"""Room that a backup leaves on the disk for edits."""


class Backups:
    """The maker of a project's backups. Copying blocks no edit, and any thread may do it."""

    def __init__(self, database: Database) -> None:
        self._database, self._path = database, database.path
        self._copied = database.writes

    @property
    def is_behind(self) -> bool:
        """Whether anything was stored since the last backup, or else since opening."""
        return self._copied != self._database.writes

    def make(self) -> None:
        """Check the whole file and back it up, or else raise `Damaged`."""
        path, writes = self._path, self._database.writes
        with explained(path), self._database.reading() as db, _draft(path) as draft:
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if shutil.disk_usage(draft.parent).free < db.execute(query).fetchone()[0] + SPARE_BYTES:
                raise disk_full(path)
            with closing(sqlite3.connect(draft)) as copy:
                db.backup(copy)
                if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                    raise damaged(path)
            draft.replace(backup_of(path))
        self._copied = writes

    def catch_up(self) -> None:
        """Back up what has changed, if that is quick."""
        with explained(self._path):
            if self.is_behind and self._path.stat().st_size <= QUICK_BYTES:
                self.make()


def backup_of(path: Path) -> Path:
    return path.parent / OWN_FOLDER / "backup.sqlite"


def backup_time(path: Path) -> datetime | None:
    backup = backup_of(path)
    return datetime.fromtimestamp(backup.stat().st_mtime) if backup.exists() else None


def guard(path: Path) -> None:
    """Before opening, see that a new, empty project cannot take the place of the backup."""
    backup = backup_of(path)
    with explained(path):
        for leftover in backup.parent.glob("*.part*"):
            with suppress(OSError):
                leftover.unlink()
        if backup.exists() and not path.exists():
            backup.rename(_dated(backup, "earlier"))
        elif backup.exists() and not path.stat().st_size:
            raise damaged(path)


def restore(path: Path) -> Path:
    """Replace a damaged file by its backup, or by nothing, and return where it is now kept."""
    kept, backup = _dated(path, "damaged"), backup_of(path)
    with closing(Lock(path)), explained(path), _draft(path) as draft:
        if backup.exists():
            _copy(backup, draft)
        # Copied and not moved, so that a crash at any point leaves a file to restore again.
        _copy(path, kept)
        with suppress(FileNotFoundError):
            Path(f"{path}-wal").replace(f"{kept}-wal")
        Path(f"{path}-shm").unlink(missing_ok=True)
        if backup.exists():
            draft.replace(path)
        else:
            path.unlink()
    return kept


def _copy(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    with target.open("r+b") as file:
        os.fsync(file.fileno())


def _dated(path: Path, word: str) -> Path:
    return path.with_stem(f"{path.stem}-{word}-{datetime.now():%Y%m%d-%H%M%S-%f}")


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    draft = backup_of(path).with_name(f"{uuid4().hex}.part")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)
