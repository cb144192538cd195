"""The models that a project has had, thinned so that their number is bounded."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

from inkapp.errors import InkappError
from inkapp.project import classes, settings
from inkapp.project.class_list import ClassList
from inkapp.project.items import Kind
from inkapp.project.organising.keys import keys_kept
from inkapp.project.store.database import Database, Row, delete_row, insert_row, select_row
from inkapp.project.store.history import Recorder

RECENT = 3
MOST_SPACED = 10

Editions = Mapping[int, int]
"""The ids of items, each with an edition of its labels."""

Basis = tuple[float | str, ...]
"""What the models' answers depend on: the ids of those in use, then the user's settings of them."""

_CHOSEN_GEOMETRIES = "SELECT group_concat(id || geometry) FROM classes WHERE geometry NOT NULL"
_COLUMNS = "id, number, created, making, base, json_array_length(learned) AS items, learned, curve"


class ModelRole(StrEnum):
    """What a model is for. A project uses one model for each role."""

    SYMBOLS = "symbols"
    REGIONS = "regions"
    OBJECTS = "objects"


ROLES = {Kind.INK: (ModelRole.SYMBOLS,), Kind.IMAGE: (ModelRole.REGIONS, ModelRole.OBJECTS)}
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
        item_count: How many items it has `learned`.
        curve: Its training losses.
    """

    id: int
    number: int
    created: datetime
    making: Making
    base: int | None
    item_count: int
    curve: tuple[float, ...]
    _learned: str = field(compare=False, repr=False)

    @cached_property
    def learned(self) -> Editions:
        """All that it may have learned from. This can be long, so it is decoded on demand."""
        return dict(json.loads(self._learned))


@dataclass(frozen=True)
class Choice:
    """How the model that the user last chose differed from the accepted items at that moment.

    Learning leaves these differences alone, as closing them would undo the choice.

    Attributes:
        kept: What it had learned, though that was no longer accepted.
        left_out: What was accepted, though it had not learned that.
    """

    kept: Editions = field(default_factory=dict)
    left_out: Editions = field(default_factory=dict)

    @classmethod
    def between(cls, learned: Editions, accepted: Editions) -> Self:
        return cls(
            dict(learned.items() - accepted.items()), dict(accepted.items() - learned.items())
        )

    def to_learn(self, accepted: Editions) -> Editions:
        """Keep those of the accepted items that were not left out, or have changed since."""
        return {item: now for item, now in accepted.items() if self.left_out.get(item) != now}


_NO_DIFFERENCE = Choice()


class _Age(NamedTuple):
    """What decides whether a model is worth keeping."""

    id: int
    number: int
    making: str
    base: int | None


class Superseded(Exception):
    """The model that was being built on is no longer the one in use."""


class Models:
    """A project's stored models. An id of None is the role's built-in model, if it has one.

    Whatever puts a model in use takes the `classes` that it can suggest, so the two never disagree.
    """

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

    def has_history(self, role: ModelRole) -> bool:
        with self._database.reading() as db:
            return bool(db.execute("SELECT 1 FROM models WHERE role = ?", (role,)).fetchone())

    def history(self, role: ModelRole) -> list[StoredModel]:
        """List the models that are kept, from the latest to be made or restored."""
        query = f"SELECT {_COLUMNS} FROM models WHERE role = ? ORDER BY id DESC"
        with self._database.reading() as db:
            return list(map(_stored, db.execute(query, (role,))))

    def choice(self, role: ModelRole) -> Choice:
        with self._database.reading() as db:
            query = "SELECT value FROM settings WHERE key = ?"
            row = db.execute(query, (_choice_key(role),)).fetchone()
        return Choice(*map(dict, json.loads(row["value"]))) if row else _NO_DIFFERENCE

    def data(self, model: int) -> bytes:
        with self._database.reading() as db:
            return bytes(_require(db, model, "data"))

    def add_base(
        self,
        role: ModelRole,
        making: Making,
        data: bytes,
        classes: Sequence[str] = (),
        choice: Choice = _NO_DIFFERENCE,
    ) -> None:
        """Use a model that has learned nothing from this project, as the user's choice."""
        with self._database.writing() as db:
            model = _add(db, role, {"making": making, "data": data}, classes)
            db.execute("UPDATE models SET base = id WHERE id = ?", (model,))
            _extend_skeletons(db, ClassList.of(classes))
            _choose(db, role, choice)

    def restore(
        self,
        role: ModelRole,
        model: int | None,
        classes: Sequence[str] = (),
        choice: Choice = _NO_DIFFERENCE,
    ) -> None:
        """Use an earlier model, as the user's choice. One that is no base gets a new id."""
        with self._database.writing() as db:
            if model is not None and _require(db, model, "base") != model:
                model = _move_to_front(db, model)
            _use(db, role, model, classes)
            _choose(db, role, choice)

    def add(
        self,
        role: ModelRole,
        making: Making,
        data: bytes,
        *,
        after: StoredModel | None,
        learned: Editions,
        curve: Sequence[float] = (),
        classes: Sequence[str] = (),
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
            _require_in_use(db, role, after)
            _add(db, role, row, classes)

    def go_back(
        self,
        role: ModelRole,
        model: StoredModel | None,
        *,
        after: StoredModel | None,
        classes: Sequence[str],
    ) -> None:
        """Use an earlier model in place of `after`, or raise `Superseded` as `add` does."""
        with self._database.writing() as db:
            _require_in_use(db, role, after)
            _use(db, role, model.id if model else None, classes)

    def forget_choice(self, role: ModelRole) -> None:
        """Let the model follow all the accepted items again."""
        with self._database.writing() as db:
            _choose(db, role, _NO_DIFFERENCE)

    def offer_classes(self, role: ModelRole, model: int | None, names: Sequence[str]) -> None:
        """Say which classes a model suggests. They show while it is in use, and are not listed."""
        with self._database.writing() as db:
            if model_in_use(db, role) == model:
                _offer(db, role, names)


def basis_of(db: sqlite3.Connection, kind: Kind) -> Basis:
    """It is empty while no stored model is in use for this kind of item."""
    models = tuple(filter(None, (model_in_use(db, role) for role in ROLES[kind])))
    if kind is Kind.INK or not models:
        return models
    (geometries,) = db.execute(_CHOSEN_GEOMETRIES).fetchone()
    return (*models, *filter(None, (threshold_in_use(db), geometries)))


def threshold_in_use(db: sqlite3.Connection) -> float | None:
    """Return the threshold of the model of objects, if there is such a model."""
    return settings.threshold(db) if model_in_use(db, ModelRole.OBJECTS) else None


def offered_classes(db: sqlite3.Connection, kind: Kind) -> list[int]:
    """List the classes that the models for a kind of item can suggest."""
    query = "SELECT class FROM model_classes WHERE role = ?"
    return [row["class"] for role in ROLES[kind] for row in db.execute(query, (role,))]


def shown_classes(db: sqlite3.Connection, kind: Kind) -> tuple[classes.ObjectClass, ...]:
    """List the dataset's classes and those that the models for a kind of item can suggest."""
    return classes.ClassTable(db).including(offered_classes(db, kind), ())


def model_in_use(db: sqlite3.Connection, role: ModelRole) -> int | None:
    row = db.execute("SELECT id FROM models WHERE role = ? AND in_use", (role,)).fetchone()
    return row["id"] if row else None


def _worth_keeping(history: Sequence[_Age]) -> set[int]:
    """Choose the latest few, the latest of each making, ever sparser older ones, and their bases.

    A model whose number is divisible by 2^k outlives 2^(k + 1) newer ones, so one is left for each
    doubling of age.
    """
    newest = history[0].number
    spaced = [each for each in history if newest - each.number < 2 * (each.number & -each.number)]
    latest = {each.making: each for each in reversed(history)}
    kept = (*history[:RECENT], *spaced[:MOST_SPACED], *latest.values())
    return {each.id for each in kept} | {each.base for each in kept if each.base}


def _add(db: sqlite3.Connection, role: ModelRole, row: Row, names: Sequence[str]) -> int:
    query = "SELECT coalesce(max(number), 0) + 1 FROM models WHERE role = ?"
    (number,) = db.execute(query, (role,)).fetchone()
    model = insert_row(db, "models", {"role": role, "number": number, **row})
    _use(db, role, model, names)
    query = "SELECT id, number, making, base FROM models WHERE role = ? ORDER BY id DESC"
    history = [_Age(*each) for each in db.execute(query, (role,))]
    for dropped in {each.id for each in history} - _worth_keeping(history):
        delete_row(db, "models", dropped)
    return model


def _move_to_front(db: sqlite3.Connection, model: int) -> int:
    """Unlearning goes back by id. It must meet this model before those that it was preferred to."""
    row = select_row(db, "models", model)
    delete_row(db, "models", model)
    return insert_row(db, "models", {**row, "id": None})


def _use(db: sqlite3.Connection, role: ModelRole, model: int | None, names: Sequence[str]) -> None:
    db.execute("UPDATE models SET in_use = 0 WHERE role = ? AND in_use", (role,))
    db.execute("UPDATE models SET in_use = 1 WHERE id = ?", (model,))
    _offer(db, role, names)
    classes.adopt_roles(db, ClassList.of(names).roles)


def _choose(db: sqlite3.Connection, role: ModelRole, choice: Choice) -> None:
    if choice == _NO_DIFFERENCE:
        db.execute("DELETE FROM settings WHERE key = ?", (_choice_key(role),))
    else:
        value = json.dumps([list(choice.kept.items()), list(choice.left_out.items())])
        db.execute("REPLACE INTO settings VALUES (?, ?)", (_choice_key(role), value))


def _choice_key(role: ModelRole) -> str:
    return f"choice of {role}"


def _offer(db: sqlite3.Connection, role: ModelRole, names: Sequence[str]) -> None:
    wanted = set(map(classes.knowing(db, names).id_of, names))
    query = "SELECT class FROM model_classes WHERE role = ?"
    if wanted != {row["class"] for row in db.execute(query, (role,))}:
        (kind,) = (kind for kind, roles in ROLES.items() if role in roles)
        with keys_kept(Recorder(db), lambda: shown_classes(db, kind)):
            db.execute("DELETE FROM model_classes WHERE role = ?", (role,))
            db.executemany("INSERT INTO model_classes VALUES (?, ?)", ((role, c) for c in wanted))


def _extend_skeletons(db: sqlite3.Connection, offered: ClassList) -> None:
    """Give classes the keypoints that a model finds, after any that they have."""
    for name, given in offered.skeletons.items():
        if known := classes.ClassTable(db).find(name):
            classes.set_skeleton(Recorder(db), known.id, (known.skeleton or given) | given)


def _require(db: sqlite3.Connection, model: int, column: str) -> Any:
    row = db.execute(f"SELECT {column} FROM models WHERE id = ?", (model,)).fetchone()
    if row is None:
        raise InkappError("That model is no longer kept. Choose another.")
    return row[column]


def _require_in_use(db: sqlite3.Connection, role: ModelRole, model: StoredModel | None) -> None:
    if model_in_use(db, role) != (model.id if model else None):
        raise Superseded


def _stored(row: sqlite3.Row) -> StoredModel:
    return StoredModel(
        id=row["id"],
        number=row["number"],
        created=datetime.fromisoformat(row["created"]).replace(tzinfo=UTC),
        making=Making(row["making"]),
        base=row["base"],
        item_count=row["items"],
        curve=tuple(json.loads(row["curve"])),
        _learned=row["learned"],
    )
