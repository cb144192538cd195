"""Picture pages as rows. Writing a page changes only the rows that differ from it.

Beside the hints, the table of corrections holds what a suggestion starts from: a row of kind
"clean" while a scan is being cleaned, and one such as "carried mask" for each carried object.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from operator import attrgetter

from inkapp.geometry import Bounds, Figure, Shape
from inkapp.project import classes
from inkapp.project.changes import difference, reusing
from inkapp.project.classes import ClassTable
from inkapp.project.items import Kind, Status
from inkapp.project.models import model_in_use
from inkapp.project.objects import Origin, Traits
from inkapp.project.picture_page import Hint, PictureObject, PicturePage
from inkapp.project.store.answers import replace_suggestion, suggestion_row
from inkapp.project.store.database import select_row
from inkapp.project.store.drawings import advance_revision, object_row, write_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.shapes import ShapeRows

_OBJECTS = "SELECT * FROM objects WHERE item = ? AND shape != 'ink' ORDER BY position, id"
_HINTS = """SELECT * FROM corrections WHERE item = ? AND kind IN ('scribble', 'point', 'box')
            ORDER BY position"""
_CLEANING = "SELECT * FROM corrections WHERE item = ? AND kind = 'clean'"
_CARRIED = "SELECT * FROM corrections WHERE item = ? AND kind GLOB 'carried *' ORDER BY position"
_CARRIED_PREFIX = "carried "


def read_page(
    db: sqlite3.Connection, shapes: ShapeRows, item: int, known: PicturePage | None = None
) -> PicturePage:
    """Read the item's page. The objects of a `known` snapshot are reused if they still hold."""
    state, table = select_row(db, "items", item), ClassTable(db)
    if known and known.revision == state["revision"] and table.still_has(known.classes):
        confirmed = known.stored
    else:
        objects = (_object(db, shapes, table, row) for row in db.execute(_OBJECTS, (item,)))
        confirmed = reusing(known.stored if known else (), objects)
    hints = tuple(_hint(db, shapes, table, row) for row in db.execute(_HINTS, (item,)))
    carried = tuple(_carried(db, shapes, table, row) for row in db.execute(_CARRIED, (item,)))
    cleaning = db.execute(_CLEANING, (item,)).fetchone()
    suggestion = suggestion_row(db, item)
    solved = suggestion is not None and suggestion["revision"] == state["revision"]
    model = model_in_use(db, Kind.IMAGE)
    if suggestion and model is None and suggestion["model"] is not None:
        solved = False  # No newer suggestion will come to replace that of a model put aside.
    is_as_carried = bool(carried) and not hints
    standing = suggestion if (solved or hints or cleaning) and not is_as_carried else None
    return PicturePage(
        item=item,
        revision=state["revision"],
        frame=Bounds(0, 0, state["width"] or 0, state["height"] or 0),
        confirmed=confirmed,
        hints=hints,
        suggested=tuple(_suggested(shapes, table, standing)) if standing else carried,
        solved=solved or is_as_carried,
        exact=solved and bool(suggestion and suggestion["exact"]),
        classes=tuple(table),
        correction_count=state["correction_count"],
        model=model,
        suggested_by=suggestion["model"] if suggestion else None,
        declined=bool(state["declined"]) or state["status"] == Status.ACCEPTED,
        cleaning=cleaning and table.with_id(cleaning["class"]).name,
        carried=carried,
        stored=confirmed,
    )


def write_page(recorder: Recorder, shapes: ShapeRows, page: PicturePage) -> PicturePage:
    """Store the page, and advance the item's revision if the user's work changed.

    Return a snapshot that spares `read_page` from reading back what was written.
    """
    gone, come = difference(page.stored, page.confirmed)
    work: list[PictureObject | Hint] = [*come, *page.hints, *page.carried]
    names = [*(each.class_name for each in work), page.cleaning]
    class_ids = classes.add_missing(recorder, filter(None, names))
    stored = _write_confirmed(recorder, shapes, page, gone, come, class_ids)
    _write_marks(recorder, shapes, page.item, page.hints, class_ids, _HINTS)
    _write_marks(recorder, shapes, page.item, page.carried, class_ids, _CARRIED, _CARRIED_PREFIX)
    _write_cleaning(recorder, page, class_ids)
    if select_row(recorder.db, "items", page.item)["status"] != Status.ACCEPTED:
        recorder.update("items", page.item, {"declined": page.declined})
    if recorder.has_changes:
        recorder.update("items", page.item, {"correction_count": page.correction_count})
        advance_revision(recorder.db, page.item)
        if not page.suggested:
            recorder.db.execute("DELETE FROM suggestions WHERE item = ?", (page.item,))
        return replace(page, revision=page.revision + 1, stored=stored)
    return page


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


def _mark(
    db: sqlite3.Connection, shapes: ShapeRows, table: ClassTable, row: sqlite3.Row
) -> tuple[str | None, Shape]:
    """Read the class and the shape of a hint or a carried object."""
    kind = row["kind"].removeprefix(_CARRIED_PREFIX)
    shape = shapes.read(db, kind, row["geometry"], row["blob"])
    return row["class"] and table.with_id(row["class"]).name, shape


def _hint(db: sqlite3.Connection, shapes: ShapeRows, table: ClassTable, row: sqlite3.Row) -> Hint:
    name, shape = _mark(db, shapes, table, row)
    assert isinstance(shape, Figure)
    return Hint(name, shape)


def _carried(
    db: sqlite3.Connection, shapes: ShapeRows, table: ClassTable, row: sqlite3.Row
) -> PictureObject:
    name, shape = _mark(db, shapes, table, row)
    assert name is not None
    return PictureObject(name, shape, Origin.MODEL)


def _suggested(shapes: ShapeRows, table: ClassTable, row: sqlite3.Row) -> Iterator[PictureObject]:
    start = 0
    for each in json.loads(row["objects"]):
        data = row["data"][start : start + each["bytes"]]
        start += len(data)
        shape = shapes.unpack((each["shape"], json.dumps(each["geometry"]), data))
        name = table.with_id(each["class"]).name
        yield PictureObject(name, shape, Origin.MODEL, confidence=each["confidence"])


def _write_confirmed(
    recorder: Recorder,
    shapes: ShapeRows,
    page: PicturePage,
    gone: Sequence[PictureObject],
    come: Sequence[PictureObject],
    class_ids: Mapping[str, int],
) -> tuple[PictureObject, ...]:
    """Return all the page's objects as they are now stored."""
    db, table = recorder.db, ClassTable(recorder.db)
    former, written = {each.id: each for each in gone}, {}
    for each in come:
        old = former.pop(each.id, None)
        row = object_row(db, old.id) if old and old.id else None
        values: dict[str, object] = {"item": page.item, "class": class_ids[each.class_name]}
        values |= {"origin": each.origin.value, **each.traits.columns()}
        if not old or old.shape is not each.shape:
            kind, columns = shapes.write(db, each.shape)
            values |= {"shape": kind, **columns}
        row_id = write_row(recorder, table, "objects", row, values)
        name = table.with_id(class_ids[each.class_name]).name
        written[id(each)] = replace(each, id=row_id, class_name=name, confidence=1.0)
    for erased in filter(None, former):
        recorder.delete("objects", erased)
    objects = (written.get(id(each), each) for each in page.confirmed)
    return tuple(sorted(objects, key=attrgetter("id")))


def _write_marks(
    recorder: Recorder,
    shapes: ShapeRows,
    item: int,
    marks: Sequence[Hint | PictureObject],
    class_ids: Mapping[str, int],
    query: str,
    prefix: str = "",
) -> None:
    db, table = recorder.db, ClassTable(recorder.db)
    stored = db.execute(query, (item,)).fetchall()
    for position, (row, mark) in enumerate(zip_longest(stored, marks)):
        if mark is None:
            recorder.delete("corrections", row["id"])
        elif row is None or (mark.class_name, mark.shape) != _mark(db, shapes, table, row):
            kind, columns = shapes.write(db, mark.shape)
            values = {"item": item, "position": position, "kind": prefix + kind, **columns}
            values["class"] = mark.class_name and class_ids[mark.class_name]
            write_row(recorder, table, "corrections", row, values)


def _write_cleaning(recorder: Recorder, page: PicturePage, class_ids: Mapping[str, int]) -> None:
    row = recorder.db.execute(_CLEANING, (page.item,)).fetchone()
    if page.cleaning:
        values = {"item": page.item, "position": 0, "kind": "clean", "geometry": "{}"}
        values["class"] = class_ids[page.cleaning]
        write_row(recorder, ClassTable(recorder.db), "corrections", row, values)
    elif row is not None:
        recorder.delete("corrections", row["id"])
