"""Drawings as rows. A page knows what was stored, so only the rows that differ are visited."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import fields, replace
from itertools import filterfalse, zip_longest
from operator import attrgetter

from inkapp.ink.corrections import Apart, Correction, HasClass, NotLike, Together
from inkapp.project import classes
from inkapp.project.changes import common_ends, shifted
from inkapp.project.classes import ClassTable
from inkapp.project.ink_page import InkPage, StoredInk, struck_out, without
from inkapp.project.objects import InkObject, Object, by_id, id_of, reusing
from inkapp.project.pieces import SymbolChanges, ink_of, symbol_changes, with_numbers
from inkapp.project.store import answers, diagrams
from inkapp.project.store.database import Row, select_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.objects import (
    ObjectRow,
    ObjectWriter,
    object_rows,
    page_classes,
    parted,
    read_fields,
    rows_of,
    write_row,
)
from inkapp.project.store.strokes import StrokeIds, StrokeRows

_CORRECTIONS = "SELECT * FROM corrections WHERE item = ? AND position >= ? ORDER BY position"
_KINDS = {HasClass: "class", Together: "together", Apart: "apart", NotLike: "unlike"}
_Named = HasClass | NotLike


class DrawingRows:
    """The `PageRows` of drawings."""

    def __init__(self) -> None:
        self._strokes = StrokeRows()

    def read(self, db: sqlite3.Connection, item: int, known: InkPage | None = None) -> InkPage:
        state, table = select_row(db, "items", item), ClassTable(db)
        answer = answers.answer_row(db, item)
        stored = known.stored if known and table.still_has(known.classes) else None
        if stored is None or known is None or known.revision != state["revision"]:
            ids = self._strokes.read(db, item, known.stored.strokes if known else None)
            stored = _read_work(db, ids, item, table, stored)
        if answer != stored.answer:
            stored = _with_answer(stored, answer, table, known.proposed if known else ())
        page = InkPage(
            strokes=stored.strokes.strokes,
            objects=stored.objects,
            rejected=stored.rejected,
            corrections=stored.corrections,
            proposed=stored.proposed,
            classes=page_classes(db, table, state, stored.proposed),
            writer=state["writer"],
            links=diagrams.read_links(db, item),
            scatter=bool(state["scatter"]),
            traced_from=state["traced_from"],
            stored=stored,
            **answers.page_fields(db, state, answer),
        )
        return page.unanswered() if page.is_manual else page

    def write(self, recorder: Recorder, page: InkPage) -> InkPage:
        db, old = recorder.db, page.stored
        ids = self._strokes.write(recorder, page.item, old.strokes, page.strokes)
        lost = shifted(old.strokes.strokes, ids.strokes)
        objects, rejected, rows = _write_objects(recorder, page, ids, lost)
        diagrams.write_links(recorder, page, rows)
        corrections = _write_corrections(recorder, page, ids)
        if not recorder.has_changes:
            return page
        answers.advance_revision(db, page.item)
        entries = old.entries
        if lost:
            entries = _lasting_entries(old, symbol_changes(old.proposed, page.proposed, lost))
        # Further strokes leave an answer as it is, and the new revision marks it as out of date.
        if page.solved or lost or page.proposed != old.proposed:
            entries = _write_answer(db, page.item, page.proposed, ids, entries, solved=page.solved)
        answer = answers.answer_row(db, page.item)
        stored = StoredInk(
            ids, objects, rejected, rows, corrections, page.proposed, answer, entries
        )
        return replace(page, revision=page.revision + 1, stored=stored)

    def write_answer(
        self, db: sqlite3.Connection, page: InkPage, objects: Sequence[InkObject]
    ) -> None:
        _write_answer(db, page.item, objects, page.stored.strokes, page.stored.entries, solved=True)


def _lasting_entries(old: StoredInk, changes: SymbolChanges) -> Mapping[str, InkObject]:
    """Keep those of the proposed symbols that have stayed, or have aliases."""
    now = dict(zip(map(id, old.proposed), old.proposed, strict=True)) | changes.aliases
    for each in changes.gone:
        del now[id(each)]
    found = list(map(now.get, map(id, old.entries.values())))
    return {line: each for line, each in zip(old.entries, found, strict=True) if each}


def _write_answer(
    db: sqlite3.Connection,
    item: int,
    symbols: Sequence[InkObject],
    ids: StrokeIds,
    known: Mapping[str, InkObject],
    *,
    solved: bool,
) -> dict[str, InkObject]:
    """Return the entries that were written. Those that are `known` are not encoded again."""
    lines = dict(zip(map(id, known.values()), known, strict=True))
    if new := [each for each in symbols if id(each) not in lines]:
        table = classes.knowing(db, sorted({each.class_name for each in new}))
        shapes = ({"shape": "ink", "geometry": ids.geometry(each.pieces)} for each in new)
        lines.update(zip(map(id, new), answers.lines_of(new, shapes, table), strict=True))
    entries = dict(zip(map(lines.__getitem__, map(id, symbols)), symbols, strict=True))
    answers.write_answer(db, item, symbols, entries, solved=solved)
    return entries


def _with_answer(
    stored: StoredInk, answer: sqlite3.Row | None, table: ClassTable, shown: Sequence[InkObject]
) -> StoredInk:
    """Read what is proposed for the loose ink that remains, as undo leaves an answer alone."""
    lines = answer["objects"].splitlines() if answer else []
    fresh = list(filterfalse(stored.entries.__contains__, lines))
    read, torn = [], []
    for line, entry in zip(fresh, answers.read_entries(fresh), strict=True):
        fields = answers.read_fields(entry, table)
        pieces = fields["pieces"] = stored.strokes.pieces(entry["geometry"])
        read.append(InkObject.of(fields))
        if len(pieces) < len(entry["geometry"]):
            torn.append(line)
    known = {**stored.entries, **dict(zip(fresh, reusing(shown, read), strict=True))}
    entries = dict(zip(lines, map(known.__getitem__, lines), strict=True))
    symbols = tuple(o for o in entries.values() if o.pieces and o.id not in stored.rows)
    for line in torn:  # Its missing strokes may come back.
        del entries[line]
    settled: Sequence[InkObject] = (*stored.objects, *struck_out(stored.rejected))
    if len(symbols) < len(settled):  # Indexing the fewer is quicker.
        settled = ink_of(symbols).touched(settled)
    return replace(
        stored, proposed=without(symbols, ink_of(settled)), answer=answer, entries=entries
    )


def _read_work(
    db: sqlite3.Connection, ids: StrokeIds, item: int, table: ClassTable, old: StoredInk | None
) -> StoredInk:
    """Read all but the answer. Old symbols are reused if their rows and strokes hold."""
    rows = object_rows(db, item)
    same: dict[int, InkObject] = {}
    entries: dict[str, InkObject] = {}
    if old:
        numbers = ids.numbers_of(old.strokes)
        alike = [each for each in old.objects if old.rows[each.id] == rows.get(each.id)]
        same = by_id([*filter(None, with_numbers(alike, numbers))])
        found = with_numbers(old.entries.values(), numbers)
        entries = {line: each for line, each in zip(old.entries, found, strict=True) if each}
    objects, rejected = parted(
        [same.get(key) or _symbol(row, ids, table) for key, row in rows.items()]
    )
    corrections = tuple(_correction(row, ids, table) for row in db.execute(_CORRECTIONS, (item, 0)))
    return StoredInk(ids, objects, rejected, rows, corrections, entries=entries)


def _symbol(row: ObjectRow, ids: StrokeIds, table: ClassTable) -> InkObject:
    fields = read_fields(row, table)
    fields["pieces"] = ids.pieces(json.loads(row.geometry))
    if row.curves != "[]":
        fields["curves"] = diagrams.read_curves(row.curves)
        fields["segments"] = diagrams.read_segments(row.segments, ids)
    return InkObject.of(fields)


def _correction(row: sqlite3.Row, ids: StrokeIds, table: ClassTable) -> Correction:
    sides = tuple(map(ids.pieces, json.loads(row["geometry"])))
    if row["class"] is not None:
        kind = HasClass if row["kind"] == "class" else NotLike
        return kind(sides[0], table.name_of(row["class"]))
    return Together(sides[0]) if row["kind"] == "together" else Apart(sides)


def _write_objects(
    recorder: Recorder, page: InkPage, ids: StrokeIds, lost: Set[int]
) -> tuple[tuple[InkObject, ...], tuple[InkObject, ...], Mapping[int, ObjectRow]]:
    """Return the objects and the rejections as they are now stored, and their rows."""

    def geometry(symbol: InkObject) -> Row:
        ink = json.dumps(ids.geometry(symbol.pieces))
        return {"shape": "ink", "geometry": ink, **diagrams.curve_columns(symbol, ids)}

    old = page.stored
    changes = symbol_changes(old.rejected + old.objects, page.rejected + page.objects, lost)
    gone, come, aliases = changes
    if lost:
        gone, come = _renumbered_difference(gone, old.strokes, come, ids)
    if not (gone or come):
        return page.objects, page.rejected, old.rows
    table = classes.knowing(recorder.db, sorted({each.class_name for each in come}))
    writer = ObjectWriter(recorder, table, page.item)
    writer.write(old.rows, gone, come, geometry)
    rows = dict(old.rows)
    for each in gone:
        del rows[each.id]
    rows |= rows_of(recorder.db, page.item, map(id_of, come))

    def as_stored(were: Sequence[InkObject], new: Sequence[InkObject]) -> tuple[InkObject, ...]:
        were = [*map(aliases.get, map(id, were), were)] if aliases else were
        return writer.as_stored(were, changes.gone, new)

    shown, rejected = parted(changes.come)
    return as_stored(old.objects, shown), parted(as_stored(old.rejected, rejected))[1], rows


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
    names = [each.class_name for each in fresh if isinstance(each, _Named)]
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
            "class": table.id_of(correction.class_name) if isinstance(correction, _Named) else None,
            "geometry": json.dumps([ids.geometry(side) for side in sides]),
        }
        write_row(recorder, table, "corrections", row, values)
    named = (
        replace(c, class_name=table.name_now(c.class_name)) if isinstance(c, _Named) else c
        for c in fresh
    )
    return (*page.corrections[:start], *named)
