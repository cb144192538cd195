"""The latest answer to an item's question, which is one row and no part of the history."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from inkapp.project import classes
from inkapp.project.classes import ClassTable
from inkapp.project.items import Status
from inkapp.project.models import models_in_use
from inkapp.project.objects import Object, Origin, SomeObject, State, Traits
from inkapp.project.page import PREDICT, Page, Request, SomePage
from inkapp.project.settings import Switch, is_on
from inkapp.project.store.database import Row, select_row

Encoded = tuple[Row, bytes]
"""The columns of an object's geometry, and its bulk data."""


def answer_row(db: sqlite3.Connection, item: int) -> sqlite3.Row | None:
    query = "SELECT * FROM answers WHERE item = ?"
    row: sqlite3.Row | None = db.execute(query, (item,)).fetchone()
    return row


def read_answer(row: sqlite3.Row, table: ClassTable) -> Iterator[tuple[dict[str, Any], Encoded]]:
    """Yield the arguments of each `Object`, and its geometry."""
    start, data = 0, row["data"] or b""
    for each in json.loads(row["objects"]):
        fields = {
            "class_name": table.name_of(each["class"]),
            "id": each["uid"],
            "state": State.SUGGESTED,
            "origin": Origin(each["origin"]) if "origin" in each else Origin.MODEL,
            "confidence": each["confidence"],
            "proposer": each.get("proposer", PREDICT),
            "changed": "changed" in each,
        }
        if "attributes" in each:
            fields["traits"] = Traits(attributes=tuple(each["attributes"].items()))
        stop = start + each.get("bytes", 0)
        yield fields, (each, data[start:stop])
        start = stop


def begin_answer(db: sqlite3.Connection, page: Page[Any], *, exact: bool) -> None:
    """Make way for a new answer to the page's question."""
    assert page.question is not None
    db.execute(
        "REPLACE INTO answers (item, proposer, models, exact, objects) VALUES (?, ?, ?, ?, '[]')",
        (page.item, page.question.proposer, json.dumps(page.models), bool(exact)),
    )


def write_answer(
    db: sqlite3.Connection,
    item: int,
    objects: Sequence[SomeObject],
    encode: Callable[[SomeObject], Encoded],
    *,
    solved: bool,
) -> None:
    """Replace the objects of an item's answer. If `solved`, they are for its present revision."""
    table = classes.knowing(db, sorted({each.class_name for each in objects}))
    encoded = list(map(encode, objects))
    entries = [_entry(each, table, *own) for each, own in zip(objects, encoded, strict=True)]
    db.execute(
        """UPDATE answers SET objects = ?, data = ?, doubt = ?,
           revision = (SELECT revision FROM items WHERE id = item AND ?) WHERE item = ?""",
        (
            json.dumps(entries),
            b"".join(data for _, data in encoded),
            max((1 - each["confidence"] for each in entries), default=None),
            solved,
            item,
        ),
    )


def update_doubt(db: sqlite3.Connection, item: int) -> None:
    """An old answer stands in for the next, but an accepted item may never have another."""
    db.execute(
        """UPDATE items SET doubt = (SELECT max(doubt) FROM (
               SELECT doubt FROM answers
               WHERE item = :item AND (revision = items.revision OR status != 'accepted')
               UNION ALL
               SELECT 1 - min(confidence) FROM objects WHERE item = :item AND state = 'suggested'
           )) WHERE id = :item""",
        {"item": item},
    )


def page_fields(db: sqlite3.Connection, state: Row, answer: sqlite3.Row | None) -> dict[str, Any]:
    """Return the arguments of a `Page` that follow from its item's row and its answer's."""
    models = models_in_use(db, state["kind"])
    return {
        "item": state["id"],
        "revision": state["revision"],
        "solved": answer is not None and answer["revision"] == state["revision"],
        "exact": answer is not None and bool(answer["exact"]),
        "outdated": answer is not None and answer["models"] != json.dumps(models),
        "models": models,
        "suggesting": is_on(db, Switch.SUGGESTING),
        "correction_count": state["correction_count"],
        "accepted": state["status"] == Status.ACCEPTED,
        "partial": bool(state["partial"]),
    }


def standing(page: SomePage, answer: sqlite3.Row | None) -> SomePage:
    """Leave out an answer to another question than the page's."""
    if answer is None or (page.question and page.question.proposer == answer["proposer"]):
        return page
    return replace(page, proposed=(), solved=False, exact=False, outdated=False)


def is_current(db: sqlite3.Connection, page: Page[Any]) -> bool:
    """Tell whether the item, and any models that its question is for, are those of a snapshot."""
    if page.question == Request(PREDICT) and models_in_use(db, page.kind) != page.models:
        return False
    return bool(select_row(db, "items", page.item)["revision"] == page.revision)


def advance_revision(db: sqlite3.Connection, item: int) -> None:
    db.execute("UPDATE items SET revision = revision + 1 WHERE id = ?", (item,))


def _entry(each: Object, table: ClassTable, geometry: Row, data: bytes) -> dict[str, Any]:
    entry = {
        "uid": each.id,
        "class": table.id_of(each.class_name),
        "confidence": float(each.confidence),
        **geometry,
    }
    unusual = {
        "origin": each.origin is not Origin.MODEL and each.origin,
        "proposer": each.proposer != PREDICT and each.proposer,
        "changed": each.changed,
        "attributes": dict(each.traits.attributes),
        "bytes": len(data),
    }
    return entry | {key: value for key, value in unusual.items() if value}
