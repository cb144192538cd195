"""The format of the project file: making a new one, and bringing an older one up to date."""

import sqlite3
from importlib.resources import files
from pathlib import Path

from inkapp.errors import InkappError

MIGRATIONS: tuple[str, ...] = ()
"""SQL scripts, of which the first takes format 1 to format 2.

To change the format, leave `schema.sql` as it is, add a script here, and add a fixture with
`tests/fixtures/make.py`. The rows that `steps.changes` holds must be migrated too.
"""

_APPLICATION_ID = int.from_bytes(b"inka")


def format_version() -> int:
    return 1 + len(MIGRATIONS)


def prepare(db: sqlite3.Connection, path: Path, *, read_only: bool) -> None:
    """Leave the file in today's format, or else refuse it and leave it unchanged."""
    if not read_only and db.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
        schema = files("inkapp.project.store").joinpath("schema.sql").read_text(encoding="utf-8")
        db.execute("PRAGMA journal_mode = WAL")
        _advance(db, 1, f"{schema}; PRAGMA application_id = {_APPLICATION_ID}")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID or version < 1:
        raise InkappError(f"{path} is not an inkapp project. Move it elsewhere.")
    if version > format_version():
        raise InkappError(f"{path} is from a newer inkapp. Upgrade to open it.")
    if version < format_version() and read_only:
        raise InkappError(f"{path} is from an older inkapp. Open it in the window to update it.")
    for reached, script in enumerate(MIGRATIONS[version - 1 :], version + 1):
        _advance(db, reached, script)


def _advance(db: sqlite3.Connection, version: int, script: str) -> None:
    db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {version}; COMMIT")
