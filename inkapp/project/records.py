"""What a project knows of how learning goes: what was accepted, and what models made of it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Ints
from inkapp.geometry import Shape
from inkapp.project.classes import ClassTable
from inkapp.project.imports import IS_TOUCHED
from inkapp.project.items import STANDING, Kind, Status
from inkapp.project.models import basis_of
from inkapp.project.organising.tracings import IS_ENTRY, in_front
from inkapp.project.store.database import Database
from inkapp.project.store.history import ABANDONED
from inkapp.project.store.shapes import ShapeRows

CONTRADICTING = 0.8
"""A model that is this sure of another class casts doubt on a confirmed label."""

_TEACHES = "status = 'accepted' AND NOT conflicts AND listed AND NOT scatter"

_LAST_STEP = """max(
    (SELECT coalesce(max(id), 0) FROM steps WHERE item = items.id AND NOT undone),
    (SELECT coalesce(max(step), 0) FROM step_items WHERE item = items.id AND work
     AND step NOT IN (SELECT id FROM steps WHERE undone = 1)))"""

_ACCEPTANCES = f"""SELECT item, id FROM steps WHERE label = 'Accept' AND item IS NOT NULL
    UNION ALL SELECT json_extract(value, '$[1]'), steps.id FROM steps, json_each(changes)
    WHERE item IS NULL AND undone < {ABANDONED} AND instr(changes, '"accepted"')
    AND json_extract(value, '$[0]') = 'items' AND json_extract(value, '$[3].status') = 'accepted'"""
"""Each item with each step that accepted it, alone or among many."""


class Accepted(NamedTuple):
    """An accepted item. `edition` differs whenever its labels do. Undo brings the old one back."""

    item: int
    edition: int


class Corrected(NamedTuple):
    """The corrections that an accepted item took, and the local day of the last work on it."""

    day: str
    corrections: int


class ItemGroup(NamedTuple):
    """The ids of all the entries of one kind, subset and status. "" is no subset."""

    kind: Kind
    subset: str
    status: Status
    items: Ints


@dataclass(frozen=True)
class Prediction:
    """The class that a model gave an object of an item that it had not learned from."""

    item: int
    object: int
    class_name: str
    confidence: float


@dataclass(frozen=True)
class Outcome:
    """A prediction beside the class that its object has now."""

    confirmed: str
    prediction: Prediction

    @property
    def is_suspect(self) -> bool:
        said = self.prediction
        return said.class_name != self.confirmed and said.confidence >= CONTRADICTING


class Records:
    """The records of a project. Each method is one transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def accepted(self, kind: Kind) -> list[Accepted]:
        """List the accepted items that a model can learn from, as they were last worked on."""
        query = f"""SELECT id, edition FROM items
                    WHERE kind = ? AND {_TEACHES} ORDER BY {_LAST_STEP}, id"""
        with self._database.reading() as db:
            return [*map(Accepted._make, db.execute(query, (kind,)))]

    def corrections(self, *kinds: Kind) -> list[Corrected]:
        """List the accepted items that did not arrive labelled, as they were last worked on."""
        query = f"""SELECT date(created, 'localtime'), correction_count FROM (
                        SELECT item, max(id) AS step, created FROM (
                            SELECT item, id, created FROM steps WHERE work AND NOT undone
                            UNION ALL SELECT step_items.item, id, created FROM step_items
                            JOIN steps ON id = step WHERE step_items.work AND NOT undone
                        ) GROUP BY item
                    ) CROSS JOIN items ON id = item
                    WHERE kind IN (SELECT value FROM json_each(?)) AND {_TEACHES}
                    ORDER BY step, id"""
        with self._database.reading() as db:
            return [*map(Corrected._make, db.execute(query, (json.dumps(kinds),)))]

    def item_groups(self) -> list[ItemGroup]:
        query = f"""SELECT {in_front("kind")} AS sort, coalesce(subset, ''),
                        {in_front(STANDING)} AS standing, group_concat(id)
                    FROM items WHERE listed AND {IS_ENTRY} GROUP BY sort, subset, standing"""
        with self._database.reading() as db:
            return [
                ItemGroup(Kind(kind), subset, Status(status), np.fromstring(ids, int, sep=","))
                for kind, subset, status, ids in db.execute(query)
            ]

    def edited_drawings(self) -> dict[int, int]:
        """Map the drawings whose ink may be in no file, or differ from it, to their revisions."""
        query = f"""SELECT id, revision FROM items
                    WHERE kind = 'ink' AND listed AND (path IS NULL OR {IS_TOUCHED})"""
        with self._database.reading() as db:
            return dict(map(tuple, db.execute(query)))

    def fingerprints(self) -> dict[int, str | None]:
        """Return those of the files of the items that a model can learn from."""
        with self._database.reading() as db:
            return dict(
                map(tuple, db.execute(f"SELECT id, fingerprint FROM items WHERE {_TEACHES}"))
            )

    def arrivals(self) -> dict[int, int]:
        """Rank the items that arrived labelled, and then the rest as they were first accepted."""
        query = f"""SELECT items.id FROM items LEFT JOIN
                    (SELECT item, min(id) AS step FROM ({_ACCEPTANCES}) GROUP BY item)
                    ON item = items.id ORDER BY step, items.id"""
        with self._database.reading() as db:
            return {item: place for place, (item,) in enumerate(db.execute(query))}

    def edition(self, item: int) -> int | None:
        """Return the edition of an item's labels, or None if it is not among the `accepted`."""
        query = f"SELECT edition FROM items WHERE id = ? AND {_TEACHES}"
        with self._database.reading() as db:
            row = db.execute(query, (item,)).fetchone()
        return row["edition"] if row else None

    def classes_in(self, item: int) -> set[str]:
        """Name the classes of an item's labels. The plus keeps SQLite on the index of items."""
        query = "SELECT DISTINCT class FROM objects WHERE item = ? AND +state = 'confirmed'"
        with self._database.reading() as db:
            table = ClassTable(db)
            return {table.name_of(key) for (key,) in db.execute(query, (item,))}

    def holders(self, class_names: Collection[str]) -> dict[int, set[int]]:
        """Map each item that has labels of these classes to the ids that those are stored under."""
        query = """SELECT DISTINCT item, class FROM objects
                   WHERE class IN (SELECT value FROM json_each(?)) AND state = 'confirmed'"""
        held = defaultdict[int, set[int]](set)
        with self._database.reading() as db:
            for item, key in db.execute(query, (_stored_ids(db, class_names),)):
                held[item].add(key)
        return held

    def latest_step(self) -> int | None:
        """Return the id of the step that undo would take back."""
        query = "SELECT max(id) FROM steps WHERE undone = 0"
        with self._database.reading() as db:
            step: int | None = db.execute(query).fetchone()[0]
        return step

    def latest_holders(self, most: int) -> dict[int, set[str]]:
        """Map the items that hold the latest labels of each class to the names of those classes."""
        query = """SELECT DISTINCT item FROM objects WHERE class = ? AND state = 'confirmed'
                   ORDER BY id DESC LIMIT ?"""
        held = defaultdict[int, set[str]](set)
        with self._database.reading() as db:
            table = ClassTable(db)
            for (key,) in db.execute("SELECT id FROM classes").fetchall():
                for (item,) in db.execute(query, (key, most)):
                    held[item].add(table.name_of(key))
        return held

    def stamps(self, kind: Kind) -> dict[int, str]:
        """Give each item that shows objects a token that differs whenever those may."""
        query = """SELECT id, json_array(fingerprint, edition, items.revision, answers.revision,
                                         models, answers.doubt)
                   FROM items LEFT JOIN answers ON item = id WHERE kind = ? AND listed AND (
                       answers.doubt IS NOT NULL
                       OR EXISTS (SELECT 1 FROM objects WHERE objects.item = items.id))"""
        with self._database.reading() as db:
            return dict(map(tuple, db.execute(query, (kind,))))

    def class_names(self, stored_ids: Iterable[int]) -> list[str]:
        with self._database.reading() as db:
            return list(map(ClassTable(db).name_of, stored_ids))

    def unrated(self) -> list[int]:
        """List the items to review that may lack a suggestion from the models in use."""
        query = """SELECT id FROM items LEFT JOIN answers ON item = id
                   WHERE kind = ? AND status IN ('new', 'in progress') AND listed AND NOT scatter
                   AND (answers.revision IS NOT items.revision OR models IS NOT ?)
                   ORDER BY id"""
        unrated: list[int] = []
        with self._database.reading() as db:
            for kind in Kind:
                models = basis_of(db, kind)
                if kind is Kind.INK or models:
                    unrated += (row["id"] for row in db.execute(query, (kind, json.dumps(models))))
        return unrated

    def is_only_in_partial_pictures(self, class_name: str) -> bool:
        """Tell whether partial pictures are labelled with a class, and no complete one is."""
        query = """SELECT DISTINCT partial FROM objects JOIN items ON items.id = item
                   WHERE class = ? AND state = 'confirmed' AND kind = 'image'
                   AND (status = 'accepted' OR partial)"""
        with self._database.reading() as db:
            known = ClassTable(db).find(class_name)
            rows = db.execute(query, (known.id,)) if known else ()
            return {row["partial"] for row in rows} == {True}

    def latest_shapes(self, class_name: str, except_item: int, count: int) -> list[Shape]:
        """List the shapes of a class's labels in other pictures, from the newest."""
        query = """SELECT shape, geometry, blob FROM objects
                   WHERE class = ? AND state = 'confirmed' AND item != ? AND shape != 'ink'
                   ORDER BY id DESC LIMIT ?"""
        with self._database.reading() as db:
            known = ClassTable(db).find(class_name)
            rows = db.execute(query, (known.id, except_item, count)).fetchall() if known else []
            return [ShapeRows().read(db, *row) for row in rows]

    def replace_predictions(self, kind: Kind, predictions: Iterable[Prediction]) -> None:
        query = "DELETE FROM predictions WHERE item IN (SELECT id FROM items WHERE kind = ?)"
        with self._database.writing() as db:
            db.execute(query, (kind,))
            db.executemany(
                "REPLACE INTO predictions VALUES (?, ?, ?, ?)", map(astuple, predictions)
            )

    def outcomes(self, kind: Kind) -> list[Outcome]:
        """List the predictions whose objects still exist, surest first, in today's class names."""
        query = """SELECT predictions.*, class FROM predictions
                   JOIN objects ON objects.item = predictions.item
                   AND coalesce(uid, objects.id) = object
                   JOIN items ON items.id = objects.item
                   WHERE kind = ? AND state = 'confirmed'
                   ORDER BY predictions.confidence DESC, object"""
        with self._database.reading() as db:
            table, rows = ClassTable(db), db.execute(query, (kind,)).fetchall()
        return [
            Outcome(table.with_id(class_id).name, Prediction(item, key, table.name_now(name), sure))
            for item, key, name, sure, class_id in rows
        ]


def _stored_ids(db: sqlite3.Connection, class_names: Collection[str]) -> str:
    """List as JSON the ids of these classes, and of those that were merged into them."""
    table, rows = ClassTable(db), db.execute("SELECT id FROM classes")
    return json.dumps([key for (key,) in rows if table.name_of(key) in class_names])
