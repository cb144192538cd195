"""Picture pages as rows. Writing a page changes only the rows that differ from it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from inkapp.image.objects import Bounds, Figure
from inkapp.project import classes
from inkapp.project.classes import ClassTable
from inkapp.project.database import select_row
from inkapp.project.history import Recorder
from inkapp.project.items import Kind, Status
from inkapp.project.models import model_in_use
from inkapp.project.page_rows import advance_revision, replace_suggestion, write_row
from inkapp.project.picture_page import Hint, PictureObject, PicturePage
from inkapp.project.shape_rows import ShapeRows
from inkapp.project.traits import Origin, Traits

_OBJECTS = "SELECT * FROM objects WHERE item = ? AND shape != 'ink' ORDER BY position, id"
_HINTS = """SELECT * FROM corrections WHERE item = ? AND kind IN ('scribble', 'point', 'box')
            ORDER BY position"""


def read_page(db: sqlite3.Connection, shapes: ShapeRows, item: int) -> PicturePage:
    state, table = select_row(db, "items", item), ClassTable(db)
    hints = tuple(_hint(db, shapes, table, row) for row in db.execute(_HINTS, (item,)))
    suggestion = db.execute("SELECT * FROM suggestions WHERE item = ?", (item,)).fetchone()
    solved = suggestion is not None and suggestion["revision"] == state["revision"]
    model = model_in_use(db, Kind.IMAGE)
    if solved and model is None and suggestion["model"] is not None:
        solved = False  # No newer suggestion will come to replace that of a model put aside.
    stands = suggestion is not None and (solved or hints)
    return PicturePage(
        item=item,
        revision=state["revision"],
        frame=Bounds(0, 0, state["width"] or 0, state["height"] or 0),
        confirmed=tuple(_object(db, shapes, table, row) for row in db.execute(_OBJECTS, (item,))),
        hints=hints,
        suggested=tuple(_suggested(shapes, table, suggestion)) if stands else (),
        solved=solved,
        exact=solved and bool(suggestion["exact"]),
        classes=tuple(table),
        correction_count=state["correction_count"],
        model=model,
        suggested_by=suggestion and suggestion["model"],
        declined=bool(state["declined"]) or state["status"] == Status.ACCEPTED,
    )


def write_page(recorder: Recorder, shapes: ShapeRows, page: PicturePage) -> None:
    """Store the page, and advance the item's revision if the user's work changed."""
    work: list[PictureObject | Hint] = [*page.confirmed, *page.hints]
    class_ids = classes.add_missing(recorder, (each.class_name for each in work if each.class_name))
    _write_confirmed(recorder, shapes, page, class_ids)
    _write_hints(recorder, shapes, page, class_ids)
    if select_row(recorder.db, "items", page.item)["status"] != Status.ACCEPTED:
        recorder.update("items", page.item, {"declined": page.declined})
    if recorder.has_changes:
        recorder.update("items", page.item, {"correction_count": page.correction_count})
        advance_revision(recorder.db, page.item)
        if not page.suggested:
            recorder.db.execute("DELETE FROM suggestions WHERE item = ?", (page.item,))


def write_suggestion(
    db: sqlite3.Connection,
    shapes: ShapeRows,
    page: PicturePage,
    suggested: Sequence[PictureObject],
    *,
    exact: bool,
) -> None:
    """Replace the item's suggestion with one for its present revision."""
    class_ids = classes.ids_for(db, (each.class_name for each in suggested))
    packed = [shapes.pack(each.shape) for each in suggested]
    objects = [
        {
            "class": class_ids[each.class_name],
            "shape": kind,
            "geometry": json.loads(geometry),
            "confidence": each.confidence,
            "bytes": len(data),
        }
        for each, (kind, geometry, data) in zip(suggested, packed, strict=True)
    ]
    bulk = b"".join(data for _, _, data in packed)
    replace_suggestion(
        db, page.item, objects, exact=exact, solved=True, model=page.model, data=bulk
    )


def _object(
    db: sqlite3.Connection, shapes: ShapeRows, table: ClassTable, row: sqlite3.Row
) -> PictureObject:
    name = table.with_id(row["class"]).name
    shape = shapes.read(db, row["shape"], row["geometry"], row["blob"])
    return PictureObject(name, shape, Origin(row["origin"]), Traits.from_row(row), id=row["id"])


def _hint(db: sqlite3.Connection, shapes: ShapeRows, table: ClassTable, row: sqlite3.Row) -> Hint:
    shape = shapes.read(db, row["kind"], row["geometry"], row["blob"])
    assert isinstance(shape, Figure)
    return Hint(row["class"] and table.with_id(row["class"]).name, shape)


def _suggested(shapes: ShapeRows, table: ClassTable, row: sqlite3.Row) -> Iterator[PictureObject]:
    start = 0
    for each in json.loads(row["objects"]):
        data = row["data"][start : start + each["bytes"]]
        start += len(data)
        shape = shapes.unpack((each["shape"], json.dumps(each["geometry"]), data))
        name = table.with_id(each["class"]).name
        yield PictureObject(name, shape, Origin.MODEL, confidence=each["confidence"])


def _write_confirmed(
    recorder: Recorder, shapes: ShapeRows, page: PicturePage, class_ids: Mapping[str, int]
) -> None:
    db, table = recorder.db, ClassTable(recorder.db)
    stored = {row["id"]: row for row in db.execute(_OBJECTS, (page.item,))}
    for each in page.confirmed:
        row = stored.pop(each.id, None)
        old = row and _object(db, shapes, table, row)
        if each == old:
            continue
        values: dict[str, object] = {"item": page.item, "class": class_ids[each.class_name]}
        values |= {"origin": each.origin.value, **each.traits.columns()}
        if not old or old.shape is not each.shape:
            kind, columns = shapes.write(db, each.shape)
            values |= {"shape": kind, **columns}
        write_row(recorder, table, "objects", row, values)
    for row_id in stored:
        recorder.delete("objects", row_id)


def _write_hints(
    recorder: Recorder, shapes: ShapeRows, page: PicturePage, class_ids: Mapping[str, int]
) -> None:
    db, table = recorder.db, ClassTable(recorder.db)
    stored = db.execute(_HINTS, (page.item,)).fetchall()
    for position, (row, hint) in enumerate(zip_longest(stored, page.hints)):
        if hint is None:
            recorder.delete("corrections", row["id"])
        elif row is None or hint != _hint(db, shapes, table, row):
            kind, columns = shapes.write(db, hint.shape)
            values = {"item": page.item, "position": position, "kind": kind, **columns}
            values["class"] = hint.class_name and class_ids[hint.class_name]
            write_row(recorder, table, "corrections", row, values)
