"""Filling items from their sources. None of this is in the history."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from inkapp.geometry.curve import Curve
from inkapp.ink.diagram.parts import Link
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.project.classes import ClassTable
from inkapp.project.items import Status
from inkapp.project.objects import Origin, Traits
from inkapp.project.page import FixedLink, InkObject
from inkapp.project.picture_page import PictureObject
from inkapp.project.pieces import is_fully_labelled, is_scatter
from inkapp.project.store import pictures
from inkapp.project.store.database import Database, select_row, update_row
from inkapp.project.store.drawings import read_page, write_page
from inkapp.project.store.history import Recorder
from inkapp.project.store.shapes import ShapeRows
from inkapp.project.store.strokes import StrokeRows


@dataclass(frozen=True)
class Extras:
    """What a source says of a drawing beyond its symbols, which are named by their index."""

    traits: Mapping[int, Traits] = field(default_factory=dict)
    curves: Mapping[int, tuple[Curve, ...]] = field(default_factory=dict)
    links: tuple[Link, ...] = ()
    tags: tuple[str, ...] = ()


class Imports:
    """The user's own work is never replaced."""

    def __init__(self, database: Database, strokes: StrokeRows, shapes: ShapeRows) -> None:
        self._database, self._strokes, self._shapes = database, strokes, shapes

    def is_touched(self, item: int) -> bool:
        """Tell whether the user has worked on the item. If so, its source no longer matters."""
        with self._database.reading() as db:
            return _is_touched(db, item)

    def drawing(self, item: int, drawing: Drawing, fingerprint: str, extras: Extras) -> None:
        """Store what the item's source holds, unless the item is touched."""
        with self._database.writing() as db:
            state = select_row(db, "items", item)
            if _is_touched(db, item) or state["fingerprint"] == fingerprint:
                return
            status = Status.ACCEPTED if is_fully_labelled(drawing) else Status.NEW
            if state["status"] in (Status.SKIPPED, Status.FLAGGED):
                status = state["status"]
            confirmed, links = _confirmed(drawing, extras)
            page = replace(read_page(db, self._strokes, item), suggested=(), solved=False)
            page = replace(page, strokes=drawing.strokes, confirmed=confirmed, links=links)
            write_page(Recorder(db), self._strokes, page)
            source = {
                "writer": drawing.writer,
                "fingerprint": fingerprint,
                "scatter": is_scatter(drawing),
            }
            update_row(db, "items", item, {"status": status, **source})
            _add_tags(db, item, extras.tags)

    def picture(self, item: int, width: int, height: int, fingerprint: str) -> None:
        """Note what the item's source was found to be."""
        with self._database.writing() as db:
            source = {"width": width, "height": height, "fingerprint": fingerprint}
            update_row(db, "items", item, source)

    def objects(
        self, item: int, objects: Sequence[PictureObject], tags: Iterable[str]
    ) -> int | None:
        """Add those that the picture lacks, accept it, and count them. None if it is touched."""
        with self._database.writing() as db:
            if _is_touched(db, item):
                return None
            page, table = pictures.read_page(db, self._shapes, item), ClassTable(db)

            def cover(each: PictureObject) -> tuple[object, ...]:
                mask = each.shape.mask(page.frame)
                return table.name_now(each.class_name), mask.bounds, hash(mask.pixels.tobytes())

            held = set(map(cover, page.confirmed))
            new = [each for each in objects if not held or cover(each) not in held]
            page = replace(page, confirmed=(*page.confirmed, *new), suggested=())
            pictures.write_page(Recorder(db), self._shapes, page)
            update_row(db, "items", item, {"status": Status.ACCEPTED})
            _add_tags(db, item, tags)
            return len(new)


def _is_touched(db: sqlite3.Connection, item: int) -> bool:
    """An item that was skipped or flagged before its source could be read holds no work yet."""
    query = """SELECT 1 FROM steps JOIN items ON items.id = steps.item
               WHERE item = ? AND (fingerprint IS NOT NULL OR path IS NULL)"""
    return db.execute(query, (item,)).fetchone() is not None


def _confirmed(
    drawing: Drawing, extras: Extras
) -> tuple[tuple[InkObject, ...], tuple[FixedLink, ...]]:
    confirmed = tuple(
        InkObject(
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
    return confirmed, links


def _add_tags(db: sqlite3.Connection, item: int, tags: Iterable[str]) -> None:
    held = json.loads(select_row(db, "items", item)["tags"])
    update_row(db, "items", item, {"tags": json.dumps(sorted({*held, *tags}))})
