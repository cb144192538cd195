"""The work on pictures as rows. Writing a page changes only the rows that differ from it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from operator import attrgetter
from typing import cast

from inkapp.geometry import Bounds, Figure
from inkapp.project import classes
from inkapp.project.changes import difference, reusing
from inkapp.project.classes import ClassTable
from inkapp.project.items import Kind
from inkapp.project.models import offered_classes
from inkapp.project.objects import PictureObject, State
from inkapp.project.page import Request
from inkapp.project.picture_page import Hint, PicturePage
from inkapp.project.store import answers
from inkapp.project.store.database import Row, select_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.objects import ObjectWriter, object_rows, parted, read_fields, write_row
from inkapp.project.store.shapes import ShapeRows

_HINTS = "SELECT * FROM corrections WHERE item = ? ORDER BY position"
_REQUEST = "SELECT * FROM requests WHERE item = ?"
_SOME_OBJECTS = """SELECT * FROM objects
                   WHERE item = ? AND coalesce(uid, id) IN (SELECT value FROM json_each(?))"""


class PictureRows:
    """The `PageRows` of pictures."""

    def __init__(self) -> None:
        self._shapes = ShapeRows()

    def read(
        self, db: sqlite3.Connection, item: int, known: PicturePage | None = None
    ) -> PicturePage:
        state, table = select_row(db, "items", item), ClassTable(db)
        if known and known.revision == state["revision"] and table.still_has(known.classes):
            stored = known.stored
        else:
            rows = object_rows(db, item).values()
            read = (self._object(db, table, row) for row in rows)
            stored = reusing(known.stored if known else (), read)
        objects, rejected = parted(stored)
        answer, request = answers.answer_row(db, item), db.execute(_REQUEST, (item,)).fetchone()
        page = PicturePage(
            frame=Bounds(0, 0, state["width"] or 0, state["height"] or 0),
            objects=objects,
            rejected=rejected,
            hints=tuple(self._hint(db, table, row) for row in db.execute(_HINTS, (item,))),
            request=request and _request(table, request),
            proposed=reusing(
                known.proposed if known else (), self._proposed(table, answer, stored)
            ),
            classes=(),
            stored=stored,
            **answers.page_fields(db, state, answer),
        )
        page = answers.standing(page, answer)
        cited = {*map(attrgetter("class_name"), chain(stored, page.proposed))}
        return replace(page, classes=table.including(offered_classes(db, Kind.IMAGE), cited))

    def write(self, recorder: Recorder, page: PicturePage) -> PicturePage:
        db = recorder.db
        gone, come = difference(page.stored, page.objects + page.rejected)
        asked = [
            each.class_name for each in (*page.hints, page.request) if each and each.class_name
        ]
        table = classes.knowing(db, [*(each.class_name for each in come), *asked])
        classes.enlist(recorder, table, asked)
        stored = self._write_objects(recorder, table, page, gone, come)
        self._write_hints(recorder, table, page)
        _write_request(recorder, table, page)
        if not recorder.has_changes:
            return page
        answers.advance_revision(db, page.item)
        if not page.proposed:
            db.execute("DELETE FROM answers WHERE item = ?", (page.item,))
        return replace(page, revision=page.revision + 1, stored=stored)

    def encode(self, page: PicturePage, proposed: PictureObject) -> answers.Encoded:
        kind, geometry, data = self._shapes.pack(proposed.shape)
        return {"shape": kind, "geometry": json.loads(geometry)}, data

    def _proposed(
        self, table: ClassTable, answer: sqlite3.Row | None, stored: Iterable[PictureObject]
    ) -> Iterator[PictureObject]:
        """Undo leaves an answer alone, and so may have confirmed what that revises."""
        if answer is None:
            return
        settled = {each.id for each in stored if each.state is not State.SUGGESTED}
        for own, (each, data) in answers.read_answer(answer, table):
            if own["id"] not in settled:
                shape = self._shapes.unpack((each["shape"], json.dumps(each["geometry"]), data))
                yield PictureObject(shape=shape, **own)

    def _object(self, db: sqlite3.Connection, table: ClassTable, row: sqlite3.Row) -> PictureObject:
        shape = self._shapes.read(db, row["shape"], row["geometry"], row["blob"])
        return PictureObject(table.name_of(row["class"]), shape, **read_fields(row))

    def _hint(self, db: sqlite3.Connection, table: ClassTable, row: sqlite3.Row) -> Hint:
        shape = self._shapes.read(db, row["kind"], row["geometry"], row["blob"])
        return Hint(table.name_of(row["class"]) or None, cast(Figure, shape))

    def _write_objects(
        self,
        recorder: Recorder,
        table: ClassTable,
        page: PicturePage,
        gone: Sequence[PictureObject],
        come: Sequence[PictureObject],
    ) -> tuple[PictureObject, ...]:
        """Return the objects and the rejections as they are now stored."""

        def geometry(each: PictureObject) -> Row:
            if each.id in former and former[each.id].shape is each.shape:
                return {}
            kind, columns = self._shapes.write(recorder.db, each.shape)
            return {"shape": kind, **columns}

        former = {each.id: each for each in gone}
        found = recorder.db.execute(_SOME_OBJECTS, (page.item, json.dumps([*former])))
        rows = {row["uid"] or row["id"]: row for row in found} if former else {}
        writer = ObjectWriter(recorder, table, page.item, rows)
        writer.write(gone, come, geometry)
        written = {each.id: each for each in writer.as_stored(come, come)}
        kept = [
            written.pop(each.id) if each.id in former else each
            for each in page.stored
            if each.id in written or each.id not in former
        ]
        return (*kept, *written.values())

    def _write_hints(self, recorder: Recorder, table: ClassTable, page: PicturePage) -> None:
        db = recorder.db
        stored = db.execute(_HINTS, (page.item,)).fetchall()
        for position, (row, hint) in enumerate(zip_longest(stored, page.hints)):
            if hint is None:
                recorder.delete("corrections", row["id"])
            elif row is None or hint != self._hint(db, table, row):
                kind, columns = self._shapes.write(db, hint.shape)
                values = {"item": page.item, "position": position, "kind": kind, **columns}
                values["class"] = table.id_of(hint.class_name)
                write_row(recorder, table, "corrections", row, values)


def _request(table: ClassTable, row: sqlite3.Row) -> Request:
    name = table.name_of(row["class"]) or None
    return Request(row["proposer"], name, json.loads(row["arguments"]))


def _write_request(recorder: Recorder, table: ClassTable, page: PicturePage) -> None:
    row = recorder.db.execute(_REQUEST, (page.item,)).fetchone()
    if request := page.request:
        values = {
            "item": page.item,
            "proposer": request.proposer,
            "class": table.id_of(request.class_name),
            "arguments": json.dumps(request.arguments),
        }
        write_row(recorder, table, "requests", row, values)
    elif row is not None:
        recorder.delete("requests", row["id"])
