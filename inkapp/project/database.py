"""The project's SQLite file, and transactions on it from any thread."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from inkapp.errors import InkappError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"inka")

Row = Mapping[str, Any]


class Database:
    """Lends each transaction a connection of its own, so that threads never share one."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._path = path
        self._uri = path.absolute().as_uri() + (_read_only_query(path) if read_only else "")
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        try:
            self._prepare()
        except InkappError:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begin a transaction that sees one state of the project, and blocks no writer."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begin a transaction that is stored whole, or not at all if its block raises."""
        return self._transaction("BEGIN IMMEDIATE")

    def close(self) -> None:
        """Close the file. A transaction that is under way ends normally."""
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    def _prepare(self) -> None:
        with self._connection() as db:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone() is None:
                _create_tables(db)
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InkappError(f"{self._path} is not an inkapp project. Move it elsewhere.")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InkappError(f"{self._path} is from a newer inkapp. Upgrade to open it.")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute(begin)
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._borrow()
            try:
                yield db
            finally:
                self._idle.append(db)
                if self._closed:
                    self.close()
        except sqlite3.DatabaseError as error:
            raise InkappError(
                f"Cannot use {self._path}: {error}. "
                "Check that its folder is writable, the disk has room and the file is intact."
            ) from error

    def _borrow(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            db = sqlite3.connect(self._uri, uri=True, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        # With a write-ahead log, NORMAL survives a crash without waiting for the disk on each edit.
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
        return db


def insert_row(db: sqlite3.Connection, table: str, row: Row) -> int:
    """Add a row, outside the history, and return its id."""
    marks = ", ".join("?" * len(row))
    sql = f"INSERT INTO {_quoted(table)} ({', '.join(map(_quoted, row))}) VALUES ({marks})"
    return cast(int, db.execute(sql, tuple(row.values())).lastrowid)


def update_row(db: sqlite3.Connection, table: str, row_id: int, values: Row) -> None:
    """Set some columns of a row, outside the history."""
    columns = ", ".join(f"{_quoted(column)} = ?" for column in values)
    db.execute(f"UPDATE {_quoted(table)} SET {columns} WHERE id = ?", (*values.values(), row_id))


def delete_row(db: sqlite3.Connection, table: str, row_id: int) -> None:
    """Remove a row, outside the history."""
    db.execute(f"DELETE FROM {_quoted(table)} WHERE id = ?", (row_id,))


def select_row(db: sqlite3.Connection, table: str, row_id: int) -> Row:
    return dict(db.execute(f"SELECT * FROM {_quoted(table)} WHERE id = ?", (row_id,)).fetchone())


def _quoted(name: str) -> str:
    """Quote a table or column name, since those in the history come from the file."""
    return '"' + name.replace('"', '""') + '"'


def _read_only_query(path: Path) -> str:
    """Plain read-only mode leaves a log and its index behind, so it serves only where one is."""
    return "?mode=ro" if Path(f"{path}-wal").exists() else "?immutable=1"


def _create_tables(db: sqlite3.Connection) -> None:
    schema = files("inkapp.project").joinpath("schema.sql").read_text(encoding="utf-8")
    db.executescript(
        f"""PRAGMA journal_mode = WAL;
        BEGIN IMMEDIATE;
        {schema}
        PRAGMA application_id = {_APPLICATION_ID};
        PRAGMA user_version = {FORMAT_VERSION};
        COMMIT;"""
    )
