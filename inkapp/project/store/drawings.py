"""Drawings as rows. A page knows what was stored, so only the rows that differ are visited."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import partial
from itertools import chain, zip_longest
from operator import attrgetter

from inkapp.ink.corrections import Apart, Correction, HasClass, Together
from inkapp.project import classes
from inkapp.project.changes import common_ends, difference, reusing
from inkapp.project.classes import ClassTable
from inkapp.project.ink_page import InkPage, StoredInk, struck_out, without
from inkapp.project.items import Kind
from inkapp.project.models import offered_classes
from inkapp.project.objects import InkObject, Object
from inkapp.project.pieces import ink_of
from inkapp.project.store import answers, diagrams
from inkapp.project.store.database import Row, select_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.objects import ObjectWriter, object_rows, parted, read_fields, write_row
from inkapp.project.store.strokes import StrokeIds, StrokeRows

_CORRECTIONS = "SELECT * FROM corrections WHERE item = ? AND position >= ? ORDER BY position"
_KINDS = {HasClass: "class", Together: "together", Apart: "apart"}


class DrawingRows:
    """The `PageRows` of drawings."""

    def __init__(self) -> None:
        self._strokes = StrokeRows()

    def read(self, db: sqlite3.Connection, item: int, known: InkPage | None = None) -> InkPage:
        state, table = select_row(db, "items", item), ClassTable(db)
        answer = answers.answer_row(db, item)
        stored = known.stored if known and table.still_has(known.classes) else None
        if stored is None or known is None or known.revision != state["revision"]:
            stored = _read_work(db, self._strokes.read(db, item), item, table, stored)
        if answer != stored.answer:
            proposed = reusing(known.proposed if known else (), _proposed(answer, stored, table))
            stored = replace(stored, proposed=proposed, answer=answer)
        objects = chain(stored.objects, stored.rejected, stored.proposed)
        cited = {*map(attrgetter("class_name"), objects)}
        page = InkPage(
            strokes=stored.strokes.strokes,
            objects=stored.objects,
            rejected=stored.rejected,
            corrections=stored.corrections,
            proposed=stored.proposed,
            classes=table.including(offered_classes(db, Kind.INK), cited),
            writer=state["writer"],
            links=diagrams.read_links(db, item),
            scatter=bool(state["scatter"]),
            stored=stored,
            **answers.page_fields(db, state, answer),
        )
        return answers.standing(page, answer)

    def write(self, recorder: Recorder, page: InkPage) -> InkPage:
        old = page.stored
        ids = self._strokes.write(recorder, page.item, old.strokes, page.strokes)
        objects, rejected, rows = _write_objects(recorder, page, ids)
        diagrams.write_links(recorder, page, rows)
        corrections = _write_corrections(recorder, page, ids)
        if not recorder.has_changes:
            return page
        answers.advance_revision(recorder.db, page.item)
        # Further strokes leave an answer as it is, and the new revision marks it as out of date.
        if page.solved or page.proposed != old.proposed or not ids.keeps_numbers_of(old.strokes):
            encode = partial(_encode, ids)
            answers.write_answer(recorder.db, page.item, page.proposed, encode, solved=page.solved)
        answer = answers.answer_row(recorder.db, page.item)
        stored = StoredInk(ids, objects, rejected, rows, corrections, page.proposed, answer)
        return replace(page, revision=page.revision + 1, stored=stored)

    def encode(self, page: InkPage, proposed: InkObject) -> answers.Encoded:
        return _encode(page.stored.strokes, proposed)


def _encode(ids: StrokeIds, symbol: InkObject) -> answers.Encoded:
    return {"shape": "ink", "geometry": ids.geometry(symbol.pieces)}, b""


def _proposed(
    answer: sqlite3.Row | None, stored: StoredInk, table: ClassTable
) -> tuple[InkObject, ...]:
    """Return what is proposed for the loose ink that remains, as undo leaves an answer alone."""
    symbols = tuple(
        InkObject(pieces=pieces, **own)
        for own, (each, _) in (answers.read_answer(answer, table) if answer else ())
        if (pieces := stored.strokes.pieces(each["geometry"])) and own["id"] not in stored.rows
    )
    settled = (*stored.objects, *struck_out(stored.rejected))
    taken = ink_of(symbols).touched(settled) if settled else ()
    return without(symbols, ink_of(taken))


def _read_work(
    db: sqlite3.Connection, ids: StrokeIds, item: int, table: ClassTable, old: StoredInk | None
) -> StoredInk:
    """Read all but the answer. Old symbols are reused if their rows and numbers hold."""
    rows, same = object_rows(db, item), {}
    if old and ids.keeps_numbers_of(old.strokes):
        same = {each.id: each for each in old.objects if old.rows[each.id] == rows.get(each.id)}
    objects, rejected = parted(
        same.get(key) or _symbol(row, ids, table) for key, row in rows.items()
    )
    corrections = tuple(_correction(row, ids, table) for row in db.execute(_CORRECTIONS, (item, 0)))
    return StoredInk(ids, objects, rejected, rows, corrections)


def _symbol(row: sqlite3.Row, ids: StrokeIds, table: ClassTable) -> InkObject:
    return InkObject(
        table.name_of(row["class"]),
        ids.pieces(json.loads(row["geometry"])),
        curves=diagrams.read_curves(row["curves"]),
        segments=diagrams.read_segments(row["segments"], ids),
        **read_fields(row),
    )


def _correction(row: sqlite3.Row, ids: StrokeIds, table: ClassTable) -> Correction:
    sides = tuple(map(ids.pieces, json.loads(row["geometry"])))
    if row["kind"] == "class":
        return HasClass(sides[0], table.name_of(row["class"]))
    return Together(sides[0]) if row["kind"] == "together" else Apart(sides)


def _write_objects(
    recorder: Recorder, page: InkPage, ids: StrokeIds
) -> tuple[tuple[InkObject, ...], tuple[InkObject, ...], Mapping[int, sqlite3.Row]]:
    """Return the objects and the rejections as they are now stored, and their rows."""

    def geometry(symbol: InkObject) -> Row:
        ink = json.dumps(ids.geometry(symbol.pieces))
        return {"shape": "ink", "geometry": ink, **diagrams.curve_columns(symbol, ids)}

    old = page.stored
    before, after = old.rejected + old.objects, page.rejected + page.objects
    if ids.keeps_numbers_of(old.strokes):
        gone, come = difference(before, after)
    else:
        gone, come = _renumbered_difference(before, old.strokes, after, ids)
    if not (gone or come):
        return page.objects, page.rejected, old.rows
    table = classes.knowing(recorder.db, sorted({each.class_name for each in come}))
    writer = ObjectWriter(recorder, table, page.item, old.rows)
    writer.write(gone, come, geometry)
    return writer.as_stored(page.objects, come), writer.as_stored(page.rejected, come), writer.rows


def _renumbered_difference(
    before: Iterable[InkObject], old: StrokeIds, after: Iterable[InkObject], new: StrokeIds
) -> tuple[list[InkObject], list[InkObject]]:
    """Find what has gone and come by the strokes themselves, as their numbers have shifted."""

    def content(symbol: InkObject, strokes: StrokeIds) -> object:
        segments = [
            (strokes.geometry((each.piece,)), each.form, each.curves) for each in symbol.segments
        ]
        return strokes.geometry(symbol.pieces), segments, _rest(symbol)

    gone, come = {each.id: each for each in before}, []
    for symbol in after:
        was = gone.get(symbol.id)
        if was and content(was, old) == content(symbol, new):
            del gone[symbol.id]
        else:
            come.append(symbol)
    return list(gone.values()), come


_rest = attrgetter("curves", *(each.name for each in fields(Object)))


def _write_corrections(recorder: Recorder, page: InkPage, ids: StrokeIds) -> tuple[Correction, ...]:
    """Return the corrections as they are now stored."""
    db, old, start = recorder.db, page.stored, 0
    if ids.keeps_numbers_of(old.strokes):
        start, _ = common_ends(old.corrections, page.corrections)
    fresh = page.corrections[start:]
    if not (stored := db.execute(_CORRECTIONS, (page.item, start)).fetchall()) and not fresh:
        return page.corrections
    names = [each.class_name for each in fresh if isinstance(each, HasClass)]
    table = classes.knowing(db, names)
    classes.enlist(recorder, table, names)
    for position, (row, correction) in enumerate(zip_longest(stored, fresh), start):
        if correction is None:
            recorder.delete("corrections", row["id"])
            continue
        sides = correction.sides if isinstance(correction, Apart) else (correction.pieces,)
        values = {
            "item": page.item,
            "position": position,
            "kind": _KINDS[type(correction)],
            "class": table.id_of(correction.class_name)
            if isinstance(correction, HasClass)
            else None,
            "geometry": json.dumps([ids.geometry(side) for side in sides]),
        }
        write_row(recorder, table, "corrections", row, values)
    named = (
        replace(c, class_name=table.name_now(c.class_name)) if isinstance(c, HasClass) else c
        for c in fresh
    )
    return (*page.corrections[:start], *named)
