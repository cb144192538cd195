"""The project's SQLite file, and transactions on it from any thread."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from threading import Event, RLock, Thread, local
from typing import Any, cast
from urllib.parse import quote

from inkapp.errors import InkappError
from inkapp.project.store import migrations
from inkapp.project.store.faults import explained, in_use
from inkapp.project.store.lock import is_locked_elsewhere

_LOG_INDEX_BYTES = 2**20

IDLE_SECONDS = 0.5
"""The pause in the edits after which they are moved from SQLite's log into the file."""

LONGEST_LAG_SECONDS = 10
"""They are moved this often even if there is no such pause."""

Row = Mapping[str, Any]

AMONG = "IN (SELECT value FROM json_each(?))"
"""A test against a list of any length, which is given as JSON."""


class Database:
    """A project's file. Each transaction borrows a connection, so threads never share one.

    An edit goes to the write-ahead log, without waiting for the disk. A thread soon empties that
    into the file, so that whatever copies or syncs the one file gets the whole project.

    Attributes:
        writes: Counts the transactions that have changed something.
        author: The name that steps of the history sign labels with. It is not in the file.
    """

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        self.writes = 0
        self.author = ""
        self._read_only = read_only
        self._idle: list[sqlite3.Connection] = []
        # SQLite's own waiting polls, so a busy worker could keep the window from its turn.
        self._turn = RLock()
        self._thread = local()
        with explained(path):
            self._uri = _uri_of(path.absolute()) + (_read_only_query(path) if read_only else "")
        self._copy: TemporaryDirectory[str] | None = None
        self._checkpointer: Thread | None = None
        self._checkpointing = RLock()
        self._closing = Event()
        try:
            self._prepare()
        except InkappError:
            self.close()
            raise

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begin a transaction that sees one state of the project, and blocks no writer."""
        outer = getattr(self._thread, "db", None)
        return nullcontext(outer) if outer else self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Begin a transaction that is stored whole, or not at all if its block raises.

        One that a thread begins inside another is part of that, as is whatever it reads meanwhile.
        """
        if outer := getattr(self._thread, "db", None):
            yield outer
            return
        with self._turn:
            if self._closing.is_set():
                raise InkappError(f"{self.path.parent} has been closed. Open it again.")
            with self._transaction("BEGIN IMMEDIATE") as db:
                before, self._thread.db = db.total_changes, db
                try:
                    yield db
                finally:
                    self._thread.db = None
                changed = db.total_changes != before
            self.writes += changed
            if changed and not (self._checkpointer or self._copy):
                self._checkpointer = Thread(target=self._checkpoint_when_idle, daemon=True)
                self._checkpointer.start()

    def detach(self) -> None:
        """Go on with a temporary copy of a file that is only to be read. It takes changes."""
        if self._copy is None:
            with (
                self._connection() as db,
                closing(sqlite3.connect(path := self._scratch())) as copy,
            ):
                db.backup(copy)
            self._uri = _uri_of(path)
        self._read_only = False
        self._disconnect()

    def close(self) -> None:
        """Close the file. A transaction that is under way ends normally."""
        self._closing.set()
        with self._checkpointing:
            self._disconnect()
        if self._copy:
            self._copy.cleanup()

    def _prepare(self) -> None:
        """Bring an older file up to date, or if it is only to be read, a copy of it."""
        if self._read_only and is_locked_elsewhere(self.path):
            self._copy_files()
        with self._connection() as db:
            if not self._read_only:
                migrations.start(db)
            version = migrations.format_of(db, self.path)
            if not self._read_only:
                if version != migrations.FORMAT:
                    migrations.upgrade(db, version)
                _checkpoint(db)
        if self._read_only and version != migrations.FORMAT:
            self.detach()
            with self._connection() as db:
                migrations.upgrade(db, version)
            self._read_only = True
            self._disconnect()

    def _copy_files(self) -> None:
        """Read from a copy, since two machines cannot share the memory that indexes the log."""
        with explained(self.path):
            path, changed = self._scratch(), self.path.stat().st_mtime_ns
            shutil.copyfile(self.path, path)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{self.path}-wal", f"{path}-wal")
            if self.path.stat().st_mtime_ns != changed:
                raise in_use(self.path)
        self._uri = _uri_of(path)

    def _scratch(self) -> Path:
        self._copy = TemporaryDirectory(ignore_cleanup_errors=True)
        return Path(self._copy.name) / self.path.name

    def _checkpoint_when_idle(self) -> None:
        """Try until the log is empty. A reader or a full disk may keep it from that for a while."""
        seen, lag = self.writes, 0.0
        while not self._closing.wait(IDLE_SECONDS):
            lag += IDLE_SECONDS
            if seen == self.writes or lag >= LONGEST_LAG_SECONDS:
                lag = 0
                with self._turn, self._checkpointing, suppress(InkappError):
                    if self._closing.is_set():
                        return
                    with self._connection() as db:
                        if _checkpoint(db):
                            self._checkpointer = None
                            return
            seen = self.writes

    def _disconnect(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute(begin)
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with explained(self.path):
            db = self._borrow()
            try:
                yield db
            finally:
                self._idle.append(db)
                if self._closing.is_set():
                    self.close()

    def _borrow(self) -> sqlite3.Connection:
        try:
            return self._idle.pop()
        except IndexError:
            db = sqlite3.connect(self._uri, uri=True, isolation_level=None, check_same_thread=False)
        db.row_factory = sqlite3.Row
        # With a write-ahead log, NORMAL survives a crash without waiting for the disk on each edit.
        # A power cut can then harm only a checkpoint, and macOS's plain sync is too weak for that.
        try:
            db.executescript(
                f"""PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
                PRAGMA checkpoint_fullfsync = ON; PRAGMA query_only = {self._read_only}"""
            )
        except sqlite3.Error:
            db.close()
            raise
        return db


def insert_row(db: sqlite3.Connection, table: str, row: Row) -> int:
    """Add a row, outside the history, and return its id."""
    return cast(int, db.execute(_insertion(table, *row), tuple(row.values())).lastrowid)


def update_row(db: sqlite3.Connection, table: str, row_id: int, values: Row) -> None:
    """Set some columns of a row, outside the history."""
    db.execute(_update(table, *values), (*values.values(), row_id))


def delete_row(db: sqlite3.Connection, table: str, row_id: int) -> None:
    """Remove a row, outside the history."""
    db.execute(f"DELETE FROM {_quoted(table)} WHERE id = ?", (row_id,))


def select_row(db: sqlite3.Connection, table: str, row_id: int, *columns: str) -> Row:
    """Return these columns of a row, or all of them."""
    row = db.execute(_selection(table, *columns), (row_id,)).fetchone()
    return dict(zip(row.keys(), row, strict=True))


def select_rows(
    db: sqlite3.Connection, table: str, row_ids: Iterable[int], *columns: str
) -> list[sqlite3.Row]:
    """Return the id and these columns of some rows."""
    names = ", ".join(map(_quoted, ("id", *columns)))
    query = f"SELECT {names} FROM {_quoted(table)} WHERE id {AMONG}"
    return db.execute(query, (json.dumps([*row_ids]),)).fetchall()


@lru_cache
def _insertion(table: str, *columns: str) -> str:
    marks = ", ".join("?" * len(columns))
    return f"INSERT INTO {_quoted(table)} ({', '.join(map(_quoted, columns))}) VALUES ({marks})"


@lru_cache
def _update(table: str, *columns: str) -> str:
    settings = ", ".join(f"{_quoted(column)} = ?" for column in columns)
    return f"UPDATE {_quoted(table)} SET {settings} WHERE id = ?"


@lru_cache
def _selection(table: str, *columns: str) -> str:
    return f"SELECT {', '.join(map(_quoted, columns)) or '*'} FROM {_quoted(table)} WHERE id = ?"


def _checkpoint(db: sqlite3.Connection) -> bool:
    """Empty the log into the file, and tell whether no reader was in the way. Wait for none."""
    (patience,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute("PRAGMA busy_timeout = 0")
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {patience}")


def _quoted(name: str) -> str:
    """Quote a table or column name, since those in the history come from the file."""
    return '"' + name.replace('"', '""') + '"'


def _uri_of(path: PurePath) -> str:
    """`as_uri` would make a host of a Windows share's server, and SQLite refuses any host."""
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), safe="/:")


def _read_only_query(path: Path) -> str:
    """Choose how to read beside a window, now or later, and leave nothing behind.

    Plain read-only mode would leave a log and its index, so it serves only where they are. Where
    they cannot be made, no window can change the file either.
    """
    if Path(f"{path}-wal").exists():
        return "?mode=ro"
    writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    has_room = shutil.disk_usage(path.parent).free > _LOG_INDEX_BYTES
    return "?mode=rw" if writable and has_room else "?immutable=1"
