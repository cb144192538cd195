"""The findings of a project's latest check, and the settling of them."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from inkapp.progress import Progress, silent
from inkapp.project.checks.findings import Fault, Finding, reject_opinion, take_opinion
from inkapp.project.checks.rows import finding_in
from inkapp.project.classes import ClassTable
from inkapp.project.items import Kind
from inkapp.project.store.database import Database, Row, insert_row
from inkapp.project.store.history import Step, recording
from inkapp.project.store.pages import Pages

_NOT_KEPT = """SELECT findings.* FROM findings JOIN items ON items.id = item
               WHERE status = 'accepted' AND listed AND NOT EXISTS (
                   SELECT 1 FROM kept_labels
                   WHERE item = findings.item AND digest = findings.digest)"""


class OpenFinding(NamedTuple):
    """A finding that is not settled. Its `id` lasts until the next check."""

    id: int
    item: int
    finding: Finding


class Checks:
    """The findings of a project. Only those of accepted items are open."""

    def __init__(self, database: Database, pages: Pages) -> None:
        self._database, self._pages = database, pages

    def replace(self, kind: Kind, rows: Iterable[Row]) -> None:
        query = "DELETE FROM findings WHERE item IN (SELECT id FROM items WHERE kind = ?)"
        with self._database.writing() as db:
            db.execute(query, (kind,))
            for row in rows:
                insert_row(db, "findings", row)

    def open(self, progress: Progress = silent) -> list[OpenFinding]:
        """List them, the worst first. This reads the page of each item that has any."""
        with self._database.reading() as db:
            rows = db.execute(f"{_NOT_KEPT} ORDER BY item").fetchall()
        found: list[OpenFinding] = []
        for item, own in _by_item(rows):
            progress(len(found) / len(rows), "Reading the findings")
            with self._database.reading() as db:
                page, table = self._pages.read(db, item), ClassTable(db)
            findings = ((row["id"], finding_in(page, row, table)) for row in own)
            found += (OpenFinding(key, item, each) for key, each in findings if each)
        return sorted(found, key=lambda each: (-each.finding.severity, each.id))

    def take_opinions(self, ids: Collection[int]) -> list[int]:
        """Put findings right, as one step of undo, and list their items, which stay accepted."""
        return self._settle("Take the model's opinion", ids, take=True)

    def keep_labels(self, ids: Collection[int]) -> list[int]:
        """Likewise dismiss findings. No later check repeats them."""
        return self._settle("Keep the label", ids, take=False)

    def _settle(self, label: str, ids: Collection[int], *, take: bool) -> list[int]:
        """One that an earlier one has settled already is passed over."""
        query = f"{_NOT_KEPT} AND findings.id IN (SELECT value FROM json_each(?)) ORDER BY item"
        with self._database.reading() as db:
            chosen = db.execute(query, (json.dumps([*ids]),)).fetchall()
        is_work = take or any(row["fault"] == Fault.MISSING for row in chosen)
        with recording(self._database, Step(label, None, is_work)) as recorder:
            db, items = recorder.db, set()
            for item, rows in _by_item(chosen):
                page, table = self._pages.read(db, item), ClassTable(db)
                for row in rows:
                    if not (finding := finding_in(page, row, table)):
                        continue
                    items.add(item)
                    if take or finding.fault is Fault.MISSING:
                        page = (take_opinion if take else reject_opinion)(page, finding)
                    else:
                        recorder.insert("kept_labels", {"item": item, "digest": row["digest"]})
                self._pages.write(recorder, page)
        return sorted(items)


def _by_item(rows: Iterable[sqlite3.Row]) -> Iterator[tuple[int, Iterator[Row]]]:
    return groupby(map(dict, rows), itemgetter("item"))
