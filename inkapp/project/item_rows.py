"""Adding items, and filling them from their sources. None of this is in the history."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from inkapp.ink.diagram.parts import Link
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.project import picture_rows
from inkapp.project.classes import ClassTable
from inkapp.project.database import insert_row, select_row, update_row
from inkapp.project.history import Recorder
from inkapp.project.items import TO_REVIEW, Status, item_from_row
from inkapp.project.page import ConfirmedSymbol, FixedLink
from inkapp.project.page_rows import read_page, write_page
from inkapp.project.picture_page import PictureObject
from inkapp.project.pieces import is_fully_labelled, is_scatter
from inkapp.project.shape_rows import ShapeRows
from inkapp.project.stroke_rows import StrokeRows
from inkapp.project.traits import Origin, Traits
from inkapp.shapes.curve import Curve


def first_to_review(db: sqlite3.Connection) -> int | None:
    """Return the first item that needs review, or else the first of all."""
    first = "SELECT min(id) FROM items WHERE status = ? AND listed"
    firsts = {status: db.execute(first, (status,)).fetchone()[0] for status in Status}
    waiting = [firsts[status] for status in TO_REVIEW if firsts[status]]
    return min(waiting or filter(None, firsts.values()), default=None)


def add_page(db: sqlite3.Connection) -> int:
    query = "SELECT count(*) FROM items WHERE path IS NULL AND traced_from IS NULL AND listed"
    (count,) = db.execute(query).fetchone()
    return insert_row(db, "items", {"page": count})


def tracing_of(db: sqlite3.Connection, picture: int) -> int | None:
    row = db.execute("SELECT id FROM items WHERE traced_from = ?", (picture,)).fetchone()
    return row and int(row["id"])


def add_tracing(db: sqlite3.Connection, picture: int) -> int:
    source = item_from_row(db.execute("SELECT * FROM items WHERE id = ?", (picture,)).fetchone())
    return insert_row(db, "items", {"traced_from": picture, "title": f"{source.name}, traced"})


def is_touched(db: sqlite3.Connection, item: int) -> bool:
    """An item that was skipped or flagged before its source could be read holds no work yet."""
    query = """SELECT 1 FROM steps JOIN items ON items.id = steps.item
               WHERE item = ? AND (fingerprint IS NOT NULL OR path IS NULL)"""
    return db.execute(query, (item,)).fetchone() is not None


@dataclass(frozen=True)
class Extras:
    """What a source says of a drawing beyond its symbols, which are named by their index."""

    traits: Mapping[int, Traits] = field(default_factory=dict)
    curves: Mapping[int, tuple[Curve, ...]] = field(default_factory=dict)
    links: tuple[Link, ...] = ()
    tags: tuple[str, ...] = ()


def import_drawing(
    db: sqlite3.Connection,
    strokes: StrokeRows,
    item: int,
    drawing: Drawing,
    fingerprint: str,
    extras: Extras,
) -> None:
    state = select_row(db, "items", item)
    if is_touched(db, item) or state["fingerprint"] == fingerprint:
        return
    status = Status.ACCEPTED if is_fully_labelled(drawing) else Status.NEW
    if state["status"] in (Status.SKIPPED, Status.FLAGGED):
        status = state["status"]
    confirmed = tuple(
        ConfirmedSymbol(
            symbol.class_name,
            merge_pieces(symbol.pieces),
            origin=Origin.IMPORT,
            traits=extras.traits.get(index, Traits()),
            curves=extras.curves.get(index, ()),
            id=~index,  # Negative until it is stored.
        )
        for index, symbol in enumerate(drawing.symbols)
    )
    links = tuple(
        FixedLink(~symbol, kind, None if other is None else ~other)
        for symbol, kind, other in extras.links
    )
    page = replace(read_page(db, strokes, item), suggested=(), solved=False)
    page = replace(page, strokes=drawing.strokes, confirmed=confirmed, links=links)
    write_page(Recorder(db), strokes, page)
    source = {"writer": drawing.writer, "fingerprint": fingerprint, "scatter": is_scatter(drawing)}
    update_row(db, "items", item, {"status": status, **source})
    _add_tags(db, item, extras.tags)


def import_objects(
    db: sqlite3.Connection,
    shapes: ShapeRows,
    item: int,
    objects: Sequence[PictureObject],
    tags: Iterable[str],
) -> int | None:
    if is_touched(db, item):
        return None
    page, table = picture_rows.read_page(db, shapes, item), ClassTable(db)

    def cover(each: PictureObject) -> tuple[object, ...]:
        mask = each.shape.mask(page.frame)
        return table.name_now(each.class_name), mask.bounds, hash(mask.pixels.tobytes())

    held = set(map(cover, page.confirmed))
    new = [each for each in objects if not held or cover(each) not in held]
    page = replace(page, confirmed=(*page.confirmed, *new), suggested=())
    picture_rows.write_page(Recorder(db), shapes, page)
    update_row(db, "items", item, {"status": Status.ACCEPTED})
    _add_tags(db, item, tags)
    return len(new)


def _add_tags(db: sqlite3.Connection, item: int, tags: Iterable[str]) -> None:
    held = json.loads(select_row(db, "items", item)["tags"])
    update_row(db, "items", item, {"tags": json.dumps(sorted({*held, *tags}))})
