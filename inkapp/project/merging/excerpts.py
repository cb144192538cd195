"""Project files for colleagues. An excerpt is built up from nothing, so nothing else can leak."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from inkapp.project.merging import journal, past
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import Ink, Label
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.past import CLASSES, Snapshot
from inkapp.project.merging.reading import read_page
from inkapp.project.merging.tracking import Tracked
from inkapp.project.merging.writing import PageWriter
from inkapp.project.models import Making
from inkapp.project.settings import Switch
from inkapp.project.store.database import Database, Row, insert_row, select_row
from inkapp.project.store.history import Recorder

_OF_ITEM = (
    *("id", "path", "page", "kind", "width", "height"),
    *("fingerprint", "content", "scatter", "traced_from"),
)
_SETTINGS = (*Switch, "threshold")


def write_excerpt(
    db: sqlite3.Connection, path: Path, classes: Ledger, items: Iterable[tuple[Tracked, Row]]
) -> None:
    with closing(Database(path)) as database, database.writing() as new:
        new.execute("PRAGMA defer_foreign_keys = ON")
        for table in ("classes", "model_classes"):
            for row in db.execute(f"SELECT * FROM {table}"):
                insert_row(new, table, dict(row))
        for row in db.execute("SELECT * FROM settings"):
            if row["key"] in _SETTINGS:
                insert_row(new, "settings", dict(row))
        for key, role, data in db.execute("SELECT id, role, data FROM models WHERE in_use"):
            model = {"id": key, "base": key, "role": role, "data": data, "making": Making.FILE}
            insert_row(new, "models", model | {"number": 1, "in_use": True})
        journal.note_marks(new, journal.known_marks(db) | journal.latest_mark(db))
        rows = past.read_rows(new, CLASSES)
        past.store_ledger(Recorder(new), CLASSES, rows, classes.for_colleague())
        keys = ClassKeys(new)
        for tracked, columns in items:
            own = select_row(db, "items", tracked.state["id"], *_OF_ITEM)
            _write_item(new, keys, tracked, {**own, **columns})


def write_whole(db: sqlite3.Connection, path: Path) -> None:
    with closing(sqlite3.connect(path)) as copy:
        db.backup(copy)
        copy.executescript(
            """DELETE FROM models; DELETE FROM model_classes; DELETE FROM answers;
            DELETE FROM settings WHERE key LIKE 'choice of %'; VACUUM"""
        )


def _write_item(db: sqlite3.Connection, keys: ClassKeys, tracked: Tracked, columns: Row) -> None:
    """What imported files said of it stays behind, as that may name the owner's paths."""
    item = insert_row(db, "items", columns)
    ledger, rows = tracked.ledger.for_colleague(), past.read_rows(db, item)
    blobs = Blobs(db, ledger)
    for value in (each.fact.value for each in ledger.entries.values() if each.fact):
        if isinstance(value, Ink):
            blobs.copy_from(tracked.blobs, (part.samples for part in value.parts))
        elif isinstance(value, Label):
            blobs.copy_from(tracked.blobs, [value.blob])
    facts = {fact: replace(details, source="{}") for fact, details in tracked.page.facts.items()}
    blank = read_page(db, keys, Snapshot(0, rows), Ledger())
    ledger.subjects = PageWriter(Recorder(db), keys, blobs, rows, blank).write(facts, conflicts=0)
    past.store_ledger(Recorder(db), item, rows, ledger)
