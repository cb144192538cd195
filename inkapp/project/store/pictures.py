"""The work on pictures as rows. Writing a page changes only the rows that differ from it."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import cast

from inkapp.geometry import Bounds, Figure
from inkapp.project import classes
from inkapp.project.changes import difference
from inkapp.project.classes import ClassTable
from inkapp.project.models import threshold_in_use
from inkapp.project.objects import PictureObject, State, by_id, reusing
from inkapp.project.page import Request
from inkapp.project.picture_page import Hint, PicturePage
from inkapp.project.store import answers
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
from inkapp.project.store.shapes import ShapeRows, geometry_text

_HINTS = "SELECT * FROM corrections WHERE item = ? ORDER BY position"
_REQUEST = "SELECT * FROM requests WHERE item = ?"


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
            read = [self._object(db, table, row) for row in rows]
            stored = reusing(known.stored if known else (), read)
        objects, rejected = parted(stored)
        answer, request = answers.answer_row(db, item), db.execute(_REQUEST, (item,)).fetchone()
        proposed = [*self._proposed(db, table, answer)] if answer else []
        page = PicturePage(
            frame=Bounds(0, 0, state["width"] or 0, state["height"] or 0),
            objects=objects,
            rejected=rejected,
            hints=tuple(self._hint(db, table, row) for row in db.execute(_HINTS, (item,))),
            request=request and _request(table, request),
            threshold=threshold_in_use(db),
            proposed=reusing(known.proposed if known else (), proposed),
            classes=page_classes(db, table, state, proposed),
            stored=stored,
            **answers.page_fields(db, state, answer),
        )
        if answer is None or (page.question and page.question.proposer == answer["proposer"]):
            return page
        return replace(page.unanswered(), classes=page_classes(db, table, state, ()))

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

    def write_answer(
        self, db: sqlite3.Connection, page: PicturePage, objects: Sequence[PictureObject]
    ) -> None:
        table = classes.knowing(db, sorted({each.class_name for each in objects}))
        packed = [self._shapes.pack(each.shape) for each in objects]
        shapes = (
            {"shape": kind, "geometry": json.loads(geometry), "bytes": len(data)}
            for kind, geometry, data in packed
        )
        lines, blobs = answers.lines_of(objects, shapes, table), (data for *_, data in packed)
        answers.write_answer(db, page.item, objects, lines, b"".join(blobs), solved=True)

    def _proposed(
        self, db: sqlite3.Connection, table: ClassTable, answer: sqlite3.Row
    ) -> Iterator[PictureObject]:
        """Undo leaves an answer alone, and so may have confirmed what that revises."""
        entries, blobs = answers.read_entries(answer["objects"].splitlines()), answer["data"]
        rows = rows_of(db, answer["item"], (each["uid"] for each in entries))
        start = 0
        for each in entries:
            data = blobs[start : (start := start + each["bytes"])]
            if each["uid"] not in rows or rows[each["uid"]].state == State.SUGGESTED:
                shape = self._shapes.unpack((each["shape"], geometry_text(each["geometry"]), data))
                yield PictureObject.of(answers.read_fields(each, table) | {"shape": shape})

    def _object(self, db: sqlite3.Connection, table: ClassTable, row: ObjectRow) -> PictureObject:
        fields = read_fields(row, table)
        fields["shape"] = self._shapes.read(db, row.shape, row.geometry, row.blob)
        return PictureObject.of(fields)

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
            if (old := former.get(each.id)) is None:
                kind, columns = self._shapes.write(db, each.shape)
            elif old.shape is each.shape:
                return {}
            else:
                kind, columns = self._shapes.rewrite(db, each.shape, old.shape, rows[each.id].blob)
            return {"shape": kind, **columns}

        if not (gone or come):
            return page.stored
        former, writer = by_id(gone), ObjectWriter(recorder, table, page.item)
        db = recorder.db
        rows = rows_of(db, page.item, former) if gone else {}
        writer.write(rows, gone, come, geometry)
        return writer.as_stored(page.stored, gone, come)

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
