"""All that has happened to a project, in order: each step, and each undo and redo of one.

Unlike the steps that stand, this list only grows. So two copies of a project agree on it up to the
moment of copying, and of two files from one person the older is a beginning of the newer.
"""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from inkapp.project.merging.facts import digest
from inkapp.project.store.history import REPLAY, Change, inverse

Marks = dict[str, int]
"""The ids of a journal's events, in order, by digests that are the same in copies of it."""

_IDENTITIES = "SELECT id, coalesce(token, id || created || changes) AS identity FROM steps"


class Event(NamedTuple):
    """The making, undoing or redoing of a `step`, which is a row of the history."""

    id: int
    step: sqlite3.Row
    forwards: bool

    @property
    def changes(self) -> list[Change]:
        made: list[Change] = json.loads(self.step["changes"])
        return made if self.forwards else inverse(made)


def events(db: sqlite3.Connection, checkpoints: Sequence[int]) -> list[Event]:
    """List them in order, but for those that were reversed before any checkpoint saw them."""
    later: list[Event] = []
    for event in _latest_first(db):
        is_reversed = later and later[-1].step is event.step
        if is_reversed and not has_checkpoint(checkpoints, event.id, later[-1].id):
            later.pop()
        else:
            later.append(event)
    return later[::-1]


def _latest_first(db: sqlite3.Connection) -> Iterator[Event]:
    """Earlier releases kept no record of undoing, so a step that they undid was never made."""
    rows = {row["id"]: row for row in db.execute("SELECT * FROM steps ORDER BY id DESC")}
    standing = {key for key, row in rows.items() if not row["undone"]}
    for key, row in rows.items():
        step, forwards = key, True
        if row["undone"] == REPLAY:
            ((_, step, was, _),) = json.loads(row["changes"])
            forwards = bool(was["undone"])
        if step in rows and forwards == (step in standing):
            standing ^= {step}
            yield Event(key, rows[step], forwards)


def has_checkpoint(checkpoints: Sequence[int], start: int, stop: int) -> bool:
    """Tell whether one of some sorted events is `start`, or lies after it and before `stop`."""
    return bisect_left(checkpoints, start) < bisect_left(checkpoints, stop)


def latest_event(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM steps").fetchone()[0])


def _mark(row: sqlite3.Row) -> str:
    return digest(str(row["identity"]).encode())


def marks_of(db: sqlite3.Connection) -> Marks:
    return {_mark(row): row["id"] for row in db.execute(f"{_IDENTITIES} ORDER BY id")}


def latest_mark(db: sqlite3.Connection) -> set[str]:
    return set(map(_mark, db.execute(f"{_IDENTITIES} ORDER BY id DESC LIMIT 1")))


def known_marks(db: sqlite3.Connection) -> set[str]:
    """Return the events, of any project, at which work is known to have changed hands."""
    row = db.execute("SELECT value FROM settings WHERE key = 'marks'").fetchone()
    return set(row["value"].split()) if row else set()


def note_marks(db: sqlite3.Connection, marks: Iterable[str]) -> None:
    if (every := (known := known_marks(db)).union(marks)) != known:
        db.execute("REPLACE INTO settings VALUES ('marks', ?)", (" ".join(sorted(every)),))


def passed_marks(db: sqlite3.Connection) -> set[str]:
    """Return the events of other projects that a merge, which still stands, has gone beyond."""
    query = """SELECT value FROM settings WHERE key GLOB 'passed *'
               AND NOT EXISTS (SELECT 1 FROM steps WHERE id = substr(key, 8) AND undone)"""
    return {mark for (marks,) in db.execute(query) for mark in marks.split()}


def note_passed(db: sqlite3.Connection, marks: Iterable[str]) -> None:
    """They count as passed for as long as the latest step stands."""
    query = """INSERT INTO settings SELECT 'passed ' || coalesce(max(id), 0), ? FROM steps
               WHERE undone = 0 ON CONFLICT DO UPDATE SET value = value || ' ' || excluded.value"""
    if new := {*marks} - passed_marks(db):
        db.execute(query, (" ".join(sorted(new)),))


def fork_of(mine: Mapping[str, int], theirs: Mapping[str, int]) -> set[str]:
    """Return the mark of the last event that two journals share, if they share any."""
    return {*[mark for mark in mine if mark in theirs][-1:]}
