"""The models that a project has had, thinned so that their number is bounded."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from inkapp.errors import InkappError
from inkapp.project import classes
from inkapp.project.items import Kind
from inkapp.project.store.database import Database, Row, delete_row, insert_row

RECENT = 3
MOST_SPACED = 10

_COLUMNS = "id, number, created, making, base, learned, curve"


class ModelRole(StrEnum):
    """What a model is for. A project uses one model for each role."""

    SYMBOLS = "symbols"
    REGIONS = "regions"


ROLES = {Kind.INK: (ModelRole.SYMBOLS,), Kind.IMAGE: (ModelRole.REGIONS,)}
"""The roles whose models suggest for each kind of item."""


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
        number: Counts the project's models of this role, from 1.
        base: The id of the model that its line began with, or None for the default one.
        learned: The edition of each item that it may have learned from, by the item's id.
        curve: Its training losses.
    """

    id: int
    number: int
    created: datetime
    making: Making
    base: int | None
    learned: Mapping[int, int]
    curve: tuple[float, ...]


class Superseded(Exception):
    """The model that was being built on is no longer the one in use."""


class Models:
    """A project's stored models. An id of None is the role's built-in model, if it has one."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._current: dict[ModelRole, StoredModel] = {}

    def current_id(self, role: ModelRole) -> int | None:
        with self._database.reading() as db:
            return model_in_use(db, role)

    def current(self, role: ModelRole) -> StoredModel | None:
        """The answer is kept, since it is wanted after each edit and `learned` may be long."""
        with self._database.reading() as db:
            if (model := model_in_use(db, role)) is None:
                return None
            known = self._current.get(role)
            if known is None or known.id != model:
                row = db.execute(f"SELECT {_COLUMNS} FROM models WHERE id = ?", (model,)).fetchone()
                known = self._current[role] = _stored(row)
            return known

    def history(self, role: ModelRole) -> list[StoredModel]:
        """List the models that are kept, newest first."""
        with self._database.reading() as db:
            return _history(db, role)

    def data(self, model: int) -> bytes:
        with self._database.reading() as db:
            return bytes(_require(db, model, "data"))

    def add_base(self, role: ModelRole, making: Making, data: bytes) -> None:
        """Use a model that has learned nothing from this project."""
        with self._database.writing() as db:
            model = _add(db, role, {"making": making, "data": data})
            db.execute("UPDATE models SET base = id WHERE id = ?", (model,))
            _offer(db, role, ())

    def add(
        self,
        role: ModelRole,
        making: Making,
        data: bytes,
        *,
        after: StoredModel | None,
        learned: Mapping[int, int],
        curve: Sequence[float],
    ) -> None:
        """Use a model in place of `after`, or raise `Superseded` if another has its place."""
        row = {
            "making": making,
            "base": after.base if after else None,
            "learned": json.dumps(sorted(learned.items())),
            "curve": json.dumps(list(map(float, curve))),
            "data": data,
        }
        with self._database.writing() as db:
            if model_in_use(db, role) != (after.id if after else None):
                raise Superseded
            _add(db, role, row)

    def restore(self, role: ModelRole, model: int | None) -> None:
        with self._database.writing() as db:
            if model is not None:
                _require(db, model, "id")
            _use(db, role, model)
            _offer(db, role, ())

    def offer_classes(self, role: ModelRole, model: int | None, names: Sequence[str]) -> None:
        """Say which classes a model suggests. They show while it is in use, and are not listed."""
        with self._database.writing() as db:
            if model_in_use(db, role) == model:
                _offer(db, role, names)


def models_in_use(db: sqlite3.Connection, kind: Kind) -> tuple[int, ...]:
    return tuple(filter(None, (model_in_use(db, role) for role in ROLES[kind])))


def offered_classes(db: sqlite3.Connection, kind: Kind) -> list[int]:
    """List the classes that the models for a kind of item can suggest."""
    query = "SELECT class FROM model_classes WHERE role = ?"
    return [row["class"] for role in ROLES[kind] for row in db.execute(query, (role,))]


def model_in_use(db: sqlite3.Connection, role: ModelRole) -> int | None:
    row = db.execute("SELECT id FROM models WHERE role = ? AND in_use", (role,)).fetchone()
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


def _add(db: sqlite3.Connection, role: ModelRole, row: Row) -> int:
    query = "SELECT coalesce(max(number), 0) + 1 FROM models WHERE role = ?"
    (number,) = db.execute(query, (role,)).fetchone()
    model = insert_row(db, "models", {"role": role, "number": number, **row})
    _use(db, role, model)
    history = _history(db, role)
    for dropped in {each.id for each in history} - worth_keeping(history):
        delete_row(db, "models", dropped)
    return model


def _use(db: sqlite3.Connection, role: ModelRole, model: int | None) -> None:
    db.execute("UPDATE models SET in_use = 0 WHERE role = ? AND in_use", (role,))
    db.execute("UPDATE models SET in_use = 1 WHERE id = ?", (model,))


def _offer(db: sqlite3.Connection, role: ModelRole, names: Sequence[str]) -> None:
    wanted = set(map(classes.knowing(db, names).id_of, names))
    query = "SELECT class FROM model_classes WHERE role = ?"
    if wanted != {row["class"] for row in db.execute(query, (role,))}:
        db.execute("DELETE FROM model_classes WHERE role = ?", (role,))
        db.executemany("INSERT INTO model_classes VALUES (?, ?)", ((role, key) for key in wanted))


def _require(db: sqlite3.Connection, model: int, column: str) -> bytes:
    row = db.execute(f"SELECT {column} FROM models WHERE id = ?", (model,)).fetchone()
    if row is None:
        raise InkappError("That model is no longer kept. Choose another.")
    value: bytes = row[column]
    return value


def _history(db: sqlite3.Connection, role: ModelRole) -> list[StoredModel]:
    query = f"SELECT {_COLUMNS} FROM models WHERE role = ? ORDER BY id DESC"
    return list(map(_stored, db.execute(query, (role,))))


def _stored(row: sqlite3.Row) -> StoredModel:
    return StoredModel(
        id=row["id"],
        number=row["number"],
        created=datetime.fromisoformat(row["created"]).replace(tzinfo=UTC),
        making=Making(row["making"]),
        base=row["base"],
        learned=dict(json.loads(row["learned"])),
        curve=tuple(json.loads(row["curve"])),
    )
