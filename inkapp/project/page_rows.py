"""Pages as rows. Writing a page changes only the rows that differ from it."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from inkapp.ink.corrections import Apart, Correction, HasClass, Together
from inkapp.ink.strokes import Symbol
from inkapp.project import classes, diagram_rows
from inkapp.project.classes import ClassTable
from inkapp.project.database import Row, select_row, update_row
from inkapp.project.history import Recorder
from inkapp.project.items import Kind
from inkapp.project.models import model_in_use
from inkapp.project.page import AnyPage, ConfirmedSymbol, Page, map_symbols
from inkapp.project.pieces import ink_of
from inkapp.project.stroke_rows import StrokeIds, StrokeRows
from inkapp.project.traits import Origin, Traits

_OBJECTS = "SELECT * FROM objects WHERE item = ? AND shape = 'ink' ORDER BY id"
_CORRECTIONS = "SELECT * FROM corrections WHERE item = ? ORDER BY position"


def read_page(db: sqlite3.Connection, stroke_rows: StrokeRows, item: int) -> Page:
    state = select_row(db, "items", item)
    table = ClassTable(db)
    strokes, ids = stroke_rows.read(db, item)
    confirmed = tuple(_confirmed(row, ids, table) for row in db.execute(_OBJECTS, (item,)))
    suggestion = db.execute("SELECT * FROM suggestions WHERE item = ?", (item,)).fetchone()
    suggested = (
        Symbol(table.with_id(each["class"]).name, ids.pieces(each["geometry"]), each["confidence"])
        for each in (json.loads(suggestion["objects"]) if suggestion else ())
    )
    return Page(
        item=item,
        revision=state["revision"],
        strokes=strokes,
        confirmed=confirmed,
        corrections=tuple(
            _correction(row, ids, table) for row in db.execute(_CORRECTIONS, (item,))
        ),
        suggested=map_symbols(suggested, ink_of(confirmed).outside),
        solved=suggestion is not None and suggestion["revision"] == state["revision"],
        exact=suggestion is None or bool(suggestion["exact"]),
        classes=tuple(table),
        correction_count=state["correction_count"],
        writer=state["writer"],
        model=model_in_use(db, Kind.INK),
        suggested_by=suggestion and suggestion["model"],
        links=diagram_rows.read_links(db, item),
        scatter=bool(state["scatter"]),
    )


def write_page(recorder: Recorder, stroke_rows: StrokeRows, page: Page) -> None:
    """Store the page, and advance the item's revision if the user's work changed."""
    db = recorder.db
    stated = [each.class_name for each in page.corrections if isinstance(each, HasClass)]
    class_ids = classes.ids_for(db, [*stated, *(each.class_name for each in page.shown)])
    ids = stroke_rows.write(recorder, page.item, page.strokes)
    _write_confirmed(recorder, page, ids, class_ids)
    _write_corrections(recorder, page, ids, class_ids)
    if recorder.has_changes:
        recorder.update("items", page.item, {"correction_count": page.correction_count})
        advance_revision(db, page.item)
        write_suggestion(
            db,
            page.item,
            page.suggested,
            ids,
            exact=page.exact,
            solved=page.solved,
            model=page.suggested_by,
        )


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


def is_current(db: sqlite3.Connection, page: AnyPage) -> bool:
    """Tell whether the item and its model are still those of a snapshot."""
    state = select_row(db, "items", page.item)
    return (state["revision"], model_in_use(db, state["kind"])) == (page.revision, page.model)


def advance_revision(db: sqlite3.Connection, item: int) -> None:
    db.execute("UPDATE items SET revision = revision + 1 WHERE id = ?", (item,))


def _confirmed(row: sqlite3.Row, ids: StrokeIds, table: ClassTable) -> ConfirmedSymbol:
    name, pieces = table.with_id(row["class"]).name, ids.pieces(json.loads(row["geometry"]))
    return ConfirmedSymbol(
        name,
        pieces,
        origin=Origin(row["origin"]),
        traits=Traits.from_row(row),
        id=row["id"],
        curves=diagram_rows.read_curves(row["curves"]),
        segments=diagram_rows.read_segments(row["segments"], ids),
    )


def _correction(row: sqlite3.Row, ids: StrokeIds, table: ClassTable) -> Correction:
    sides = tuple(map(ids.pieces, json.loads(row["geometry"])))
    if row["kind"] == "class":
        return HasClass(sides[0], table.with_id(row["class"]).name)
    return Together(sides[0]) if row["kind"] == "together" else Apart(sides)


def _write_confirmed(
    recorder: Recorder, page: Page, ids: StrokeIds, class_ids: Mapping[str, int]
) -> None:
    stored = {row["id"]: row for row in recorder.db.execute(_OBJECTS, (page.item,))}
    table = ClassTable(recorder.db)
    row_ids = {}
    for symbol in page.confirmed:
        values = {
            "item": page.item,
            "class": class_ids[symbol.class_name],
            "origin": symbol.origin.value,
            "shape": "ink",
            "geometry": json.dumps(ids.geometry(symbol.pieces)),
            **symbol.traits.columns(),
            **diagram_rows.curve_columns(symbol, ids),
        }
        row_id = write_row(recorder, table, "objects", stored.pop(symbol.id, None), values)
        row_ids[symbol.id or row_id] = row_id
    diagram_rows.write_links(recorder, page, row_ids)
    for row_id in stored:
        recorder.delete("objects", row_id)


def _write_corrections(
    recorder: Recorder, page: Page, ids: StrokeIds, class_ids: Mapping[str, int]
) -> None:
    stored = recorder.db.execute(_CORRECTIONS, (page.item,)).fetchall()
    table = ClassTable(recorder.db)
    for position, (row, correction) in enumerate(zip_longest(stored, page.corrections)):
        if correction is None:
            recorder.delete("corrections", row["id"])
            continue
        sides = correction.sides if isinstance(correction, Apart) else (correction.pieces,)
        values = {
            "item": page.item,
            "position": position,
            "kind": {HasClass: "class", Together: "together", Apart: "apart"}[type(correction)],
            "class": class_ids[correction.class_name] if isinstance(correction, HasClass) else None,
            "geometry": json.dumps([ids.geometry(side) for side in sides]),
        }
        write_row(recorder, table, "corrections", row, values)


def write_row(
    recorder: Recorder, table: ClassTable, name: str, row: sqlite3.Row | None, values: Row
) -> int:
    """Insert or update a row, and return its id. A merged class's id means its heir already."""
    if row is None:
        return recorder.insert(name, values)
    meaning = dict(row) | {"class": row["class"] and table.with_id(row["class"]).id}
    if changed := {column: value for column, value in values.items() if meaning[column] != value}:
        recorder.update(name, row["id"], changed)
    return int(row["id"])
