"""The models that a project has had, thinned so that their number is bounded."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from inkapp.errors import InkappError
from inkapp.project.items import Kind
from inkapp.project.store.database import Database, Row, delete_row, insert_row

RECENT = 3
MOST_SPACED = 10

_COLUMNS = "id, number, created, making, base, learned, curve"


class Making(StrEnum):
    """How a model came to be. Those from a file, and empty ones, are bases for the rest."""

    UPDATED = "updated"
    RETRAINED = "retrained"
    FILE = "file"
    EMPTY = "empty"


@dataclass(frozen=True)
class StoredModel:
    """What is known of a model without loading it.

    Attributes:
        number: Counts the project's models of this kind, from 1.
        base: The id of the model that its line began with, or None for the default one.
        learned: Every item that it may have learned from.
        curve: Its training losses.
    """

    id: int
    number: int
    created: datetime
    making: Making
    base: int | None
    learned: frozenset[int]
    curve: tuple[float, ...]


class Superseded(Exception):
    """The model that was being built on is no longer the one in use."""


class Models:
    """Each method is one transaction. An id of None is the kind's default model, if it has one."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._current: dict[Kind, StoredModel] = {}

    def current_id(self, kind: Kind) -> int | None:
        with self._database.reading() as db:
            return model_in_use(db, kind)

    def current(self, kind: Kind) -> StoredModel | None:
        """The answer is kept, since it is wanted after each edit and `learned` may be long."""
        with self._database.reading() as db:
            if (model := model_in_use(db, kind)) is None:
                return None
            known = self._current.get(kind)
            if known is None or known.id != model:
                row = db.execute(f"SELECT {_COLUMNS} FROM models WHERE id = ?", (model,)).fetchone()
                known = self._current[kind] = _stored(row)
            return known

    def history(self, kind: Kind) -> list[StoredModel]:
        """List the models that are kept, newest first."""
        with self._database.reading() as db:
            return _history(db, kind)

    def data(self, model: int) -> bytes:
        with self._database.reading() as db:
            return bytes(_require(db, model, "data"))

    def add_base(self, kind: Kind, making: Making, data: bytes) -> None:
        """Use a model that has learned nothing from this project."""
        with self._database.writing() as db:
            model = _add(db, kind, {"making": making, "data": data})
            db.execute("UPDATE models SET base = id WHERE id = ?", (model,))

    def add(
        self,
        kind: Kind,
        making: Making,
        data: bytes,
        *,
        after: StoredModel | None,
        learned: Collection[int],
        curve: Sequence[float],
    ) -> None:
        """Use a model in place of `after`, or raise `Superseded` if another has its place."""
        row = {
            "making": making,
            "base": after.base if after else None,
            "learned": json.dumps(sorted(learned)),
            "curve": json.dumps(list(map(float, curve))),
            "data": data,
        }
        with self._database.writing() as db:
            if model_in_use(db, kind) != (after.id if after else None):
                raise Superseded
            _add(db, kind, row)

    def restore(self, kind: Kind, model: int | None) -> None:
        with self._database.writing() as db:
            if model is not None:
                _require(db, model, "id")
            _use(db, kind, model)


def model_in_use(db: sqlite3.Connection, kind: Kind) -> int | None:
    row = db.execute("SELECT id FROM models WHERE kind = ? AND in_use", (kind,)).fetchone()
    return row["id"] if row else None


def worth_keeping(history: Sequence[StoredModel]) -> set[int]:
    """Choose the latest few, the latest of each making, ever sparser older ones, and their bases.

    A model whose number is divisible by 2^k outlives 2^(k + 1) newer ones, so one is left for each
    doubling of age.
    """
    newest = history[0].number
    spaced = [each for each in history if newest - each.number < 2 * (each.number & -each.number)]
    latest = {each.making: each for each in reversed(history)}
    kept = (*history[:RECENT], *spaced[:MOST_SPACED], *latest.values())
    return {each.id for each in kept} | {each.base for each in kept if each.base}


def _add(db: sqlite3.Connection, kind: Kind, row: Row) -> int:
    query = "SELECT coalesce(max(number), 0) + 1 FROM models WHERE kind = ?"
    (number,) = db.execute(query, (kind,)).fetchone()
    model = insert_row(db, "models", {"kind": kind, "number": number, **row})
    _use(db, kind, model)
    history = _history(db, kind)
    for dropped in {each.id for each in history} - worth_keeping(history):
        delete_row(db, "models", dropped)
    return model


def _use(db: sqlite3.Connection, kind: Kind, model: int | None) -> None:
    db.execute("UPDATE models SET in_use = 0 WHERE kind = ? AND in_use", (kind,))
    db.execute("UPDATE models SET in_use = 1 WHERE id = ?", (model,))


def _require(db: sqlite3.Connection, model: int, column: str) -> bytes:
    row = db.execute(f"SELECT {column} FROM models WHERE id = ?", (model,)).fetchone()
    if row is None:
        raise InkappError("That model is no longer kept. Choose another.")
    value: bytes = row[column]
    return value


def _history(db: sqlite3.Connection, kind: Kind) -> list[StoredModel]:
    query = f"SELECT {_COLUMNS} FROM models WHERE kind = ? ORDER BY id DESC"
    return list(map(_stored, db.execute(query, (kind,))))


def _stored(row: sqlite3.Row) -> StoredModel:
    return StoredModel(
        id=row["id"],
        number=row["number"],
        created=datetime.fromisoformat(row["created"]).replace(tzinfo=UTC),
        making=Making(row["making"]),
        base=row["base"],
        learned=frozenset(json.loads(row["learned"])),
        curve=tuple(json.loads(row["curve"])),
    )
