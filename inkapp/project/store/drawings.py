"""Pages as rows. A page knows what was stored, so only the rows that differ are visited."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from itertools import zip_longest
from operator import attrgetter

from inkapp.ink.corrections import Apart, Correction, HasClass, Together
from inkapp.project import classes
from inkapp.project.changes import common_ends, difference, reusing
from inkapp.project.classes import ClassTable
from inkapp.project.items import Kind
from inkapp.project.models import model_in_use
from inkapp.project.objects import Origin, Traits
from inkapp.project.page import AnyPage, InkObject, InkPage, Stored, without
from inkapp.project.pieces import ink_of
from inkapp.project.store import diagrams
from inkapp.project.store.answers import read_symbols, suggestion_row, write_suggestion
from inkapp.project.store.database import Row, select_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.strokes import StrokeIds, StrokeRows

_OBJECTS = "SELECT * FROM objects WHERE item = ? AND shape = 'ink' ORDER BY id"
_CORRECTIONS = "SELECT * FROM corrections WHERE item = ? AND position >= ? ORDER BY position"


def read_page(
    db: sqlite3.Connection, stroke_rows: StrokeRows, item: int, known: InkPage | None = None
) -> InkPage:
    """Read the item's page. Whatever still holds of a `known` snapshot of it is reused."""
    state, table = select_row(db, "items", item), ClassTable(db)
    suggestion = suggestion_row(db, item)
    stored = known.stored if known and table.still_has(known.classes) else None
    if stored is None or known is None or known.revision != state["revision"]:
        stored = _read_work(db, stroke_rows, item, table, stored)
    if suggestion != stored.suggestion:
        symbols = tuple(read_symbols(suggestion, stored.strokes, table))
        taken = ink_of(ink_of(symbols).touched(stored.confirmed) if stored.confirmed else ())
        suggested = reusing(known.suggested if known else (), without(symbols, taken))
        stored = replace(stored, suggested=suggested, suggestion=suggestion)
    return InkPage(
        item=item,
        revision=state["revision"],
        strokes=stored.strokes.strokes,
        confirmed=stored.confirmed,
        corrections=stored.corrections,
        suggested=stored.suggested,
        solved=suggestion is not None and suggestion["revision"] == state["revision"],
        exact=suggestion is None or bool(suggestion["exact"]),
        classes=tuple(table),
        correction_count=state["correction_count"],
        writer=state["writer"],
        model=model_in_use(db, Kind.INK),
        suggested_by=suggestion["model"] if suggestion else None,
        links=diagrams.read_links(db, item),
        scatter=bool(state["scatter"]),
        stored=stored,
    )


def write_page(recorder: Recorder, stroke_rows: StrokeRows, page: InkPage) -> InkPage:
    """Store the page, and advance the item's revision if the user's work changed.

    Return a snapshot that spares `read_page` from reading back what was written.
    """
    db, old = recorder.db, page.stored
    assert old is not None, "Only a page from the store can be saved."
    ids = stroke_rows.write(recorder, page.item, old.strokes, page.strokes)
    confirmed, rows = _write_confirmed(recorder, page, old, ids)
    corrections = _write_corrections(recorder, page, old, ids)
    if not recorder.has_changes:
        return page
    recorder.update("items", page.item, {"correction_count": page.correction_count})
    advance_revision(db, page.item)
    # Further strokes leave a suggestion as it is, and the new revision marks it as out of date.
    if page.solved or page.suggested != old.suggested or not ids.keeps_numbers_of(old.strokes):
        exact, solved, model = page.exact, page.solved, page.suggested_by
        write_suggestion(
            db, page.item, page.suggested, ids, exact=exact, solved=solved, model=model
        )
    suggestion = suggestion_row(db, page.item)
    stored = Stored(ids, confirmed, rows, corrections, page.suggested, suggestion)
    return replace(page, revision=page.revision + 1, stored=stored)


def is_current(db: sqlite3.Connection, page: AnyPage) -> bool:
    """Tell whether the item and its model are still those of a snapshot."""
    state = select_row(db, "items", page.item)
    return (state["revision"], model_in_use(db, state["kind"])) == (page.revision, page.model)


def advance_revision(db: sqlite3.Connection, item: int) -> None:
    db.execute("UPDATE items SET revision = revision + 1 WHERE id = ?", (item,))


def _read_work(
    db: sqlite3.Connection,
    stroke_rows: StrokeRows,
    item: int,
    table: ClassTable,
    old: Stored | None,
) -> Stored:
    """Read all but the suggestion. Old symbols are reused if their rows and numbers hold."""
    ids = stroke_rows.read(db, item)
    rows = {row["id"]: row for row in db.execute(_OBJECTS, (item,))}
    same = {}
    if old and ids.keeps_numbers_of(old.strokes):
        same = {each.id: each for each in old.confirmed if old.rows[each.id] == rows.get(each.id)}
    confirmed = tuple(same.get(key) or _confirmed(row, ids, table) for key, row in rows.items())
    corrections = tuple(_correction(row, ids, table) for row in db.execute(_CORRECTIONS, (item, 0)))
    return Stored(ids, confirmed, rows, corrections, (), None)


def _confirmed(row: sqlite3.Row, ids: StrokeIds, table: ClassTable) -> InkObject:
    name, pieces = table.with_id(row["class"]).name, ids.pieces(json.loads(row["geometry"]))
    return InkObject(
        name,
        pieces,
        origin=Origin(row["origin"]),
        traits=Traits.from_row(row),
        id=row["id"],
        curves=diagrams.read_curves(row["curves"]),
        segments=diagrams.read_segments(row["segments"], ids),
    )


def _correction(row: sqlite3.Row, ids: StrokeIds, table: ClassTable) -> Correction:
    sides = tuple(map(ids.pieces, json.loads(row["geometry"])))
    if row["kind"] == "class":
        return HasClass(sides[0], table.with_id(row["class"]).name)
    return Together(sides[0]) if row["kind"] == "together" else Apart(sides)


def _write_confirmed(
    recorder: Recorder, page: InkPage, old: Stored, ids: StrokeIds
) -> tuple[tuple[InkObject, ...], Mapping[int | None, sqlite3.Row]]:
    """Return the symbols as they are now stored, and their rows."""
    db = recorder.db
    gone, come = difference(old.confirmed, page.confirmed)
    if not ids.keeps_numbers_of(old.strokes):
        gone, come = _renumbered_difference(page, old, ids)
    class_ids = classes.ids_for(db, (each.class_name for each in come))
    table, rows, written = ClassTable(db), dict(old.rows), {}
    row_ids: dict[int, int] = {}
    for symbol in come:
        values = {
            "item": page.item,
            "class": class_ids[symbol.class_name],
            "origin": symbol.origin.value,
            "shape": "ink",
            "geometry": json.dumps(ids.geometry(symbol.pieces)),
            **symbol.traits.columns(),
            **diagrams.curve_columns(symbol, ids),
        }
        row = None if symbol.id in row_ids else old.rows.get(symbol.id)
        row_id = write_row(recorder, table, "objects", row, values)
        row_ids.setdefault(symbol.id or row_id, row_id)
        rows[row_id] = object_row(db, row_id)
        name = table.with_id(class_ids[symbol.class_name]).name
        if (row_id, name) != (symbol.id, symbol.class_name):
            written[id(symbol)] = replace(symbol, id=row_id, class_name=name)
    for symbol in gone:
        if symbol.id and symbol.id not in row_ids:
            recorder.delete("objects", symbol.id)
            del rows[symbol.id]
    linked = {end for link in page.links for end in (link.symbol, link.other) if end}
    diagrams.write_links(recorder, page, {end: end for end in linked if end in rows} | row_ids)
    if page.confirmed is old.confirmed:
        return old.confirmed, rows
    confirmed = (written.get(id(each), each) for each in page.confirmed)
    return tuple(sorted(confirmed, key=attrgetter("id"))), rows


def _renumbered_difference(
    page: InkPage, old: Stored, ids: StrokeIds
) -> tuple[list[InkObject], list[InkObject]]:
    """Find what has gone and come by the strokes themselves, as their numbers have shifted."""

    def content(symbol: InkObject, strokes: StrokeIds) -> object:
        ink = [
            strokes.geometry(each)
            for each in (symbol.pieces, *((s.piece,) for s in symbol.segments))
        ]
        forms = [(each.form, each.curves) for each in symbol.segments]
        return ink, forms, symbol.class_name, symbol.origin, symbol.traits, symbol.curves

    gone, come = {each.id: each for each in old.confirmed}, []
    for symbol in page.confirmed:
        was = gone.get(symbol.id)
        if was and content(was, old.strokes) == content(symbol, ids):
            del gone[symbol.id]
        else:
            come.append(symbol)
    return list(gone.values()), come


def _write_corrections(
    recorder: Recorder, page: InkPage, old: Stored, ids: StrokeIds
) -> tuple[Correction, ...]:
    """Return the corrections as they are now stored."""
    db, start = recorder.db, 0
    if ids.keeps_numbers_of(old.strokes):
        start, _ = common_ends(old.corrections, page.corrections)
    fresh = page.corrections[start:]
    class_ids = classes.ids_for(db, (c.class_name for c in fresh if isinstance(c, HasClass)))
    table, stored = ClassTable(db), db.execute(_CORRECTIONS, (page.item, start)).fetchall()
    for position, (row, correction) in enumerate(zip_longest(stored, fresh), start):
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
    named = (
        replace(c, class_name=table.name_now(c.class_name)) if isinstance(c, HasClass) else c
        for c in fresh
    )
    return (*page.corrections[:start], *named)


def object_row(db: sqlite3.Connection, row_id: int) -> sqlite3.Row:
    row: sqlite3.Row = db.execute("SELECT * FROM objects WHERE id = ?", (row_id,)).fetchone()
    return row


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
