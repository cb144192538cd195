"""The latest answer to an item's question, which is one row and no part of the history.

Each object is an *entry*: a line of JSON.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from inkapp.project.classes import ClassTable
from inkapp.project.items import Kind, Status
from inkapp.project.models import basis_of
from inkapp.project.objects import Object, Origin, State, Traits
from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.settings import Switch, is_on
from inkapp.project.store.database import Row, select_row

_USUAL = {"state": State.SUGGESTED, "origin": Origin.MODEL, "proposer": PREDICT}


def answer_row(db: sqlite3.Connection, item: int) -> sqlite3.Row | None:
    query = "SELECT * FROM answers WHERE item = ?"
    row: sqlite3.Row | None = db.execute(query, (item,)).fetchone()
    return row


def read_entries(lines: Iterable[str]) -> list[Row]:
    entries: list[Row] = json.loads(f"[{','.join(lines)}]")
    return entries


def read_fields(entry: Row, table: ClassTable) -> dict[str, Any]:
    """Return the fields of an `Object`."""
    fields = {
        "class_name": table.name_of(entry["class"]),
        "id": entry["uid"],
        "confidence": entry["confidence"],
        "source": entry.get("source", {}),
        **_USUAL,
    }
    if "origin" in entry:
        fields["origin"] = Origin(entry["origin"])
    if "proposer" in entry:
        fields["proposer"] = entry["proposer"]
    if "changed" in entry:
        fields["changed"] = True
    if "attributes" in entry:
        fields["traits"] = Traits(attributes=tuple(entry["attributes"].items()))
    return fields


def lines_of(objects: Iterable[Object], geometries: Iterable[Row], table: ClassTable) -> list[str]:
    """One call to the encoder is much the quickest. No string in JSON holds a bare quote."""
    entries = [_entry(*pair, table) for pair in zip(objects, geometries, strict=True)]
    return json.dumps(entries)[1:-1].replace(', {"uid"', '\n{"uid"').splitlines()


def _entry(each: Object, geometry: Row, table: ClassTable) -> Row:
    entry = {
        "uid": each.id,
        "class": table.id_of(each.class_name),
        "confidence": float(each.confidence),
        **geometry,
    }
    if each.origin != _USUAL["origin"]:
        entry["origin"] = each.origin
    if each.proposer not in (PREDICT, ""):
        entry["proposer"] = each.proposer
    if each.changed:
        entry["changed"] = True
    if each.traits.attributes:
        entry["attributes"] = dict(each.traits.attributes)
    if each.source:
        entry["source"] = each.source
    return entry


def begin_answer(db: sqlite3.Connection, page: Page[Any], *, exact: bool) -> None:
    """Make way for a new answer to the page's question."""
    assert page.question is not None
    db.execute(
        "REPLACE INTO answers (item, proposer, models, exact, objects) VALUES (?, ?, ?, ?, '')",
        (page.item, page.question.proposer, json.dumps(page.models), bool(exact)),
    )


def write_answer(
    db: sqlite3.Connection,
    item: int,
    objects: Iterable[Object],
    lines: Iterable[str],
    data: bytes = b"",
    *,
    solved: bool,
) -> None:
    """Replace the objects of an item's answer. If `solved`, they are for its present revision."""
    least = min((each.confidence for each in objects if not each.is_paper), default=None)
    db.execute(
        """UPDATE answers SET objects = ?, data = ?, doubt = 1 - ?,
           revision = (SELECT revision FROM items WHERE id = item AND ?) WHERE item = ?""",
        ("\n".join(lines), data, least and float(least), solved, item),
    )


@contextmanager
def keeping_entries(db: sqlite3.Connection, item: int) -> Iterator[None]:
    """Leave in an answer the objects that the block gives rows to, so that undo shows them again.

    A page hides an entry that has a row. Only an open page is answered anew after an undo.
    """
    answer = answer_row(db, item)
    yield
    if answer is not None:
        db.execute(
            """INSERT OR IGNORE INTO answers (item, proposer, models, exact, objects)
               VALUES (:item, :proposer, :models, :exact, '')""",
            dict(answer),
        )
        query = "UPDATE answers SET objects = :objects, data = :data WHERE item = :item"
        db.execute(query, dict(answer))


def update_doubt(db: sqlite3.Connection, *items: int) -> None:
    """An old answer stands in for the next, but an accepted item may never have another."""
    db.executemany(
        """UPDATE items SET doubt = (SELECT max(doubt) FROM (
               SELECT doubt FROM answers
               WHERE item = items.id AND (revision = items.revision OR status != 'accepted')
               UNION ALL
               SELECT 1 - min(confidence) FROM objects
               WHERE item = items.id AND state != 'confirmed' AND state = 'suggested'
           )) WHERE id = ?""",
        zip(items),
    )


def page_fields(db: sqlite3.Connection, state: Row, answer: sqlite3.Row | None) -> dict[str, Any]:
    """Return the arguments of a `Page` that follow from its item's row and its answer's."""
    models = basis_of(db, Kind(state["kind"]))
    return {
        "item": state["id"],
        "revision": state["revision"],
        "solved": answer is not None and answer["revision"] == state["revision"],
        "exact": answer is not None and bool(answer["exact"]),
        "outdated": answer is not None and answer["models"] != json.dumps(models),
        "models": models,
        "suggesting": is_on(db, Switch.SUGGESTING),
        "correction_count": state["correction_count"],
        "accepted": state["status"] == Status.ACCEPTED and not state["conflicts"],
        "partial": bool(state["partial"]),
    }


def is_current(db: sqlite3.Connection, page: Page[Any]) -> bool:
    """Tell whether the item, and any models that its question is for, are those of a snapshot."""
    if page.question == Request(PREDICT) and basis_of(db, page.kind) != page.models:
        return False
    return bool(select_row(db, "items", page.item, "revision")["revision"] == page.revision)


def forget_with_shape(db: sqlite3.Connection, name: str) -> None:
    """Drop the answers that hold a kind of shape, so that they are worked out again."""
    db.execute("DELETE FROM answers WHERE instr(objects, ?)", (json.dumps({"shape": name})[1:-1],))


def advance_revision(db: sqlite3.Connection, *items: int) -> None:
    db.executemany("UPDATE items SET revision = revision + 1 WHERE id = ?", zip(items))
