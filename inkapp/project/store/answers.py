"""The pending suggestion of an item, which is one row and no part of the history."""

import json
import sqlite3
from collections.abc import Sequence

from inkapp.ink.strokes import Symbol
from inkapp.project import classes
from inkapp.project.classes import ClassTable
from inkapp.project.store.database import Row, select_row, update_row
from inkapp.project.store.strokes import StrokeIds


def suggestion_row(db: sqlite3.Connection, item: int) -> sqlite3.Row | None:
    query = "SELECT * FROM suggestions WHERE item = ?"
    row: sqlite3.Row | None = db.execute(query, (item,)).fetchone()
    return row


def read_symbols(row: sqlite3.Row | None, ids: StrokeIds, table: ClassTable) -> list[Symbol]:
    """Return what is suggested for the strokes that remain."""
    return [
        Symbol(table.with_id(each["class"]).name, pieces, each["confidence"])
        for each in (json.loads(row["objects"]) if row else ())
        if (pieces := ids.pieces(each["geometry"]))
    ]


def write_suggestion(
    db: sqlite3.Connection,
    item: int,
    symbols: Sequence[Symbol],
    ids: StrokeIds,
    *,
    exact: bool,
    solved: bool,
    model: int | None,
) -> None:
    """Replace the item's suggestion. `solved` says that it answers the item's present revision."""
    class_ids = classes.ids_for(db, (symbol.class_name for symbol in symbols))
    objects = [
        {
            "class": class_ids[symbol.class_name],
            "shape": "ink",
            "geometry": ids.geometry(symbol.pieces),
            "confidence": float(symbol.confidence),
        }
        for symbol in symbols
    ]
    replace_suggestion(db, item, objects, exact=exact, solved=solved, model=model)


def replace_suggestion(
    db: sqlite3.Connection,
    item: int,
    objects: Sequence[Row],
    *,
    exact: bool,
    solved: bool,
    model: int | None,
    data: bytes | None = None,
) -> None:
    revision = select_row(db, "items", item)["revision"] if solved else None
    db.execute(
        """REPLACE INTO suggestions (item, revision, model, exact, objects, data)
           VALUES (?, ?, ?, ?, ?, ?)""",
        (item, revision, model, bool(exact), json.dumps(objects), data),
    )
    doubt = max((1 - each["confidence"] for each in objects), default=None)
    update_row(db, "items", item, {"doubt": doubt})
