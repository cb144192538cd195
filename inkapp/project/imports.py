"""Filling items from their sources. None of this is in the history."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from inkapp.ink.diagram.parts import Link
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.project import classes
from inkapp.project.classes import ClassTable
from inkapp.project.ink_page import FixedLink
from inkapp.project.items import Status
from inkapp.project.objects import InkObject, PictureObject, SomeObject
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import is_fully_labelled, is_scatter
from inkapp.project.store.database import Database, select_row, update_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.pages import Pages

IMPORT = "import"
"""Stands as the proposer of the suggestions that a file holds."""


class Imports:
    """The way in for what files say. The user's own work is never replaced."""

    def __init__(self, database: Database, pages: Pages) -> None:
        self._database, self._pages = database, pages

    def is_touched(self, item: int) -> bool:
        """Tell whether the user has worked on the item. If so, its source no longer matters."""
        with self._database.reading() as db:
            return _is_touched(db, item)

    def classes(self, names: Sequence[str]) -> None:
        """List those of a dataset's classes that the project lacks, in this order."""
        with self._database.writing() as db:
            classes.enlist(Recorder(db), classes.knowing(db, names), names)

    def drawing(
        self,
        item: int,
        drawing: Drawing,
        fingerprint: str,
        symbols: Sequence[InkObject],
        links: Iterable[Link] = (),
        tags: Iterable[str] = (),
    ) -> None:
        """Store what the item's source holds, unless the item is touched.

        `links` name `symbols` by index. The item is accepted if confirmed ones hold all its ink.
        """
        with self._database.writing() as db:
            if _is_touched(db, item) or select_row(db, "items", item)["fingerprint"] == fingerprint:
                return
            objects = tuple(_imported(each, pieces=merge_pieces(each.pieces)) for each in symbols)
            fixed = tuple(
                FixedLink(objects[symbol].id, kind, None if other is None else objects[other].id)
                for symbol, kind, other in links
            )
            db.execute("DELETE FROM answers WHERE item = ?", (item,))
            page = replace(self._pages.read(db, item), strokes=drawing.strokes, objects=objects)
            page = replace(page, links=fixed)
            self._pages.write(Recorder(db), page)
            scatter = is_scatter(drawing)
            source = {"writer": drawing.writer, "fingerprint": fingerprint, "scatter": scatter}
            update_row(db, "items", item, source)
            _settle(db, item, is_fully_labelled(page.drawing), tags)

    def picture(self, item: int, width: int, height: int, fingerprint: str) -> None:
        """Note what the item's source was found to be."""
        with self._database.writing() as db:
            source = {"width": width, "height": height, "fingerprint": fingerprint}
            update_row(db, "items", item, source)

    def objects(
        self,
        item: int,
        objects: Sequence[PictureObject],
        tags: Iterable[str],
        *,
        reviewed: bool = True,
        partial: bool = False,
    ) -> int | None:
        """Add those that the picture lacks, and count them. None if it is touched.

        The item is accepted if the file is `reviewed`. Its labels then take the place of any
        suggestions from earlier files, and so do its suggestions.
        """
        with self._database.writing() as db:
            if _is_touched(db, item):
                return None
            page: PicturePage = self._pages.read(db, item)
            table = ClassTable(db)

            def cover(each: PictureObject) -> tuple[object, ...]:
                mask = each.shape.mask(page.frame)
                return table.name_now(each.class_name), mask.bounds, hash(mask.pixels.tobytes())

            held = set(map(cover, page.confirmed))
            new = [_imported(each) for each in objects if not held or cover(each) not in held]
            edited = replace(page, objects=(*page.confirmed, *new), proposed=())
            self._pages.write(Recorder(db), edited)
            if reviewed:
                update_row(db, "items", item, {"partial": partial})
            _settle(db, item, reviewed or page.accepted, tags)
            return len(new)


def _imported(each: SomeObject, **changes: Any) -> SomeObject:
    return replace(each, proposer="" if each.is_confirmed else IMPORT, **changes)


def _is_touched(db: sqlite3.Connection, item: int) -> bool:
    """An undone step counts too, since redoing it needs the page that it was made on."""
    return db.execute("SELECT 1 FROM steps WHERE item = ? AND work", (item,)).fetchone() is not None


def _settle(db: sqlite3.Connection, item: int, accepted: bool, tags: Iterable[str]) -> None:
    """An item that the user has set aside stays so."""
    state = select_row(db, "items", item)
    values = {"tags": json.dumps(sorted({*json.loads(state["tags"]), *tags}))}
    if state["status"] not in (Status.SKIPPED, Status.FLAGGED):
        values["status"] = Status.ACCEPTED if accepted else Status.NEW
    update_row(db, "items", item, values)
