"""The format of the project file: making a new one, and bringing an older one up to date."""

import sqlite3
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from inkapp.errors import InkappError

MIGRATIONS = ("format_1", "format_2")
"""Modules whose `migrate` takes a file to the next format. They are loaded only when needed.

To change the format, copy `schema.sql` to `format_<number>.sql` here, add the next migration, and
add a fixture with `tests/fixtures/make.py`. The rows in `steps.changes` must be migrated too.
"""

FORMAT = 1 + len(MIGRATIONS)

_APPLICATION_ID = int.from_bytes(b"inka")


def start(db: sqlite3.Connection) -> None:
    """Make a project of a file that is empty."""
    if db.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript(
            f"""BEGIN IMMEDIATE; {_schema(FORMAT)}; PRAGMA application_id = {_APPLICATION_ID};
            PRAGMA user_version = {FORMAT}; COMMIT"""
        )


def format_of(db: sqlite3.Connection, path: Path) -> int:
    """Return the file's format, or refuse one that cannot be opened."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID or version < 1:
        raise InkappError(f"{path} is not an inkapp project. Move it elsewhere.")
    if version > FORMAT:
        raise InkappError(f"{path} is from a newer inkapp. Upgrade to open it.")
    return version


def upgrade(db: sqlite3.Connection, version: int) -> None:
    """Bring a file from its format to today's, in one transaction."""
    # These let a table be replaced while others refer to it by name.
    db.executescript("PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON")
    with db:
        db.execute("BEGIN IMMEDIATE")
        for reached, name in enumerate(MIGRATIONS[version - 1 :], version + 1):
            import_module(f"{__package__}.{name}").migrate(db, _schema(reached))
        db.execute(f"PRAGMA user_version = {FORMAT}")
    db.executescript("PRAGMA foreign_keys = ON; PRAGMA legacy_alter_table = OFF")


def _schema(version: int) -> str:
    name = "schema.sql" if version == FORMAT else f"migrations/format_{version}.sql"
    return files("inkapp.project.store").joinpath(name).read_text(encoding="utf-8")
