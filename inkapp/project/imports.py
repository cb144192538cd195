"""Filling items from their sources. None of this is in the history."""

import json
import sqlite3
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from inkapp.geometry import Bounds, Keypoints
from inkapp.ink.diagram.parts import Link, Role
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.project import classes, skeletons
from inkapp.project.class_list import ClassList
from inkapp.project.classes import ClassTable
from inkapp.project.ink_page import FixedLink, InkPage
from inkapp.project.items import SET_ASIDE, Status
from inkapp.project.merging.tracking import before_reading
from inkapp.project.objects import InkObject, PictureObject, SomeObject, SourceFields, new_id
from inkapp.project.organising.authors import signed_by_attributes
from inkapp.project.page import Page
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import is_fully_labelled, is_scatter
from inkapp.project.sources import ink_content, note_fingerprint
from inkapp.project.store import answers, source_fields
from inkapp.project.store.database import Database, select_row, update_row
from inkapp.project.store.history import Recorder
from inkapp.project.store.pages import Pages

IMPORT = "import"
"""Stands as the proposer of the suggestions that a file holds."""

IS_TOUCHED = """(EXISTS (SELECT 1 FROM steps WHERE item = items.id AND work)
    OR EXISTS (SELECT 1 FROM step_items WHERE item = items.id AND work)
    OR EXISTS (SELECT 1 FROM items AS tracings JOIN steps ON item = tracings.id
               WHERE tracings.traced_from = items.id AND work))"""
"""Whether the user has worked on an item, or on its tracing, whose steps may label it.

An undone step counts too, since redoing it needs the page that it was made on.
"""


class Imports:
    """The way in for what files say. The user's own work is never replaced."""

    def __init__(self, database: Database, pages: Pages) -> None:
        self._database, self._pages = database, pages

    def together(self) -> AbstractContextManager[object]:
        """Make this thread's calls inside the block one transaction, which is far quicker."""
        return self._database.writing()

    def is_touched(self, item: int) -> bool:
        """Tell whether the user has worked on the item. If so, its source no longer matters."""
        with self._database.reading() as db:
            return is_touched(db, item)

    def classes(self, names: Sequence[str]) -> None:
        """List those of a dataset's classes that the project lacks, in this order."""
        with self._database.writing() as db:
            list_classes(db, names)

    def source_fields(self, item: int, source: SourceFields, note: str) -> None:
        """Keep what a file said of an item that inkapp does not use, and its description."""
        with self._database.writing() as db:
            source_fields.write_item(db, item, source, note)

    def drawing(
        self,
        item: int,
        drawing: Drawing,
        fingerprint: str,
        symbols: Sequence[InkObject],
        links: Iterable[Link] = (),
        tags: Iterable[str] = (),
        *,
        reviewed: bool = True,
        partial: bool = False,
        source: SourceFields | None = None,
        roles: Mapping[str, Role] | None = None,
        again: bool = False,
    ) -> None:
        """Store what the item's source holds, unless the item is touched.

        `links` name `symbols` by index. Fixing a link confirms its symbol, so those of a suggestion
        were only found, and are left to be found again. `again` stores it even if the item was
        filled from a file with this fingerprint.
        """
        with self._database.writing() as db:
            is_stored = select_row(db, "items", item)["fingerprint"] == fingerprint
            if is_touched(db, item) or (is_stored and not again):
                return
            objects = tuple(_imported(each, pieces=merge_pieces(each.pieces)) for each in symbols)
            fixed = tuple(
                FixedLink(objects[symbol].id, kind, None if other is None else objects[other].id)
                for symbol, kind, other in links
                if objects[symbol].is_confirmed
            )
            page: InkPage = self._pages.read(db, item)
            page = replace(page, strokes=drawing.strokes, objects=objects, links=fixed)
            accepted = reviewed and is_settled(page.drawing, partial=partial)
            scatter = is_scatter(drawing)
            note_fingerprint(db, item, fingerprint)
            content = ink_content(drawing.strokes)
            found = {"content": content, "scatter": scatter}
            query = "UPDATE items SET writer = ? WHERE id = ? AND NOT writer_chosen"
            db.execute(query, (drawing.writer, item))
            update_row(db, "items", item, found | {"source": json.dumps(source or {})})
            store(db, self._pages, replace(page, accepted=accepted, partial=partial), tags)
            classes.adopt_roles(db, roles or {})

    def picture(self, item: int, width: int, height: int, fingerprint: str) -> None:
        """Note what the item's source was found to be."""
        with self._database.writing() as db:
            note_picture(db, item, Bounds(0, 0, width, height), fingerprint)

    def frame(self, item: int, frame: Bounds) -> None:
        with self._database.writing() as db:
            update_row(db, "items", item, {"width": frame.right, "height": frame.bottom})

    def tally(self, items: Iterable[int]) -> tuple[int, int]:
        """Count the objects that these items have, and the classes of those."""
        query = """SELECT count(*), count(DISTINCT class) FROM objects
                   WHERE item IN (SELECT value FROM json_each(?)) AND state != 'rejected'"""
        with self._database.reading() as db:
            objects, used = db.execute(query, (json.dumps([*items]),)).fetchone()
        return objects, used

    def title(self, item: int, title: str, earlier: str | None) -> None:
        """Note the title that its file gives an item, unless the user replaced the earlier one."""
        with self._database.writing() as db:
            query = "UPDATE items SET title = ? WHERE id = ? AND (title IS NULL OR title = ?)"
            db.execute(query, (title, item, earlier))

    def subset(self, item: int, subset: str) -> None:
        """Note the subset that a file gives the item, whether it is touched or not."""
        if subset:
            with self._database.writing() as db:
                note_subset(db, item, subset)

    def objects(
        self,
        item: int,
        objects: Sequence[PictureObject],
        tags: Iterable[str],
        given: Sequence[str] = (),
        *,
        reviewed: bool = True,
        partial: bool = False,
    ) -> bool:
        """Merge a file's objects into an untouched picture, and tell whether that changed it."""
        with self._database.writing() as db:
            page: PicturePage = self._pages.read(db, item)
            if is_touched(db, item) or (page.accepted and not reviewed):
                return False
            new, _ = merged(
                page, ClassTable(db), objects, given, reviewed=reviewed, partial=partial
            )
            store(db, self._pages, new, tags)
            return _state(new) != _state(page)


def is_settled(confirmed: Drawing, *, partial: bool) -> bool:
    """Tell whether a reviewed drawing can be accepted: ink in no symbol needs it to be partial."""
    return bool(confirmed.strokes) if partial else is_fully_labelled(confirmed)


def merged(
    page: PicturePage,
    table: ClassTable,
    objects: Sequence[PictureObject],
    given: Sequence[str],
    *,
    reviewed: bool,
    partial: bool,
    superseded: Collection[int] | None = None,
) -> tuple[PicturePage, list[int]]:
    """Add the objects that a picture lacks. Return it, and the ids that they all have on it.

    `given` are the file's classes.

    The picture keeps its labels, and loses the suggestions of earlier files. If the file is a new
    version of one that was merged before, `superseded` are the ids that that one's objects had.
    """

    def key(each: PictureObject) -> tuple[object, ...]:
        mask = each.shape.mask(page.frame)
        return each.class_name, mask.bounds, hash(mask.pixels.tobytes())

    present = defaultdict[object, deque[PictureObject]](deque)
    for each in page.objects:
        if each.id not in (superseded or ()):
            present[key(each)].append(each)
    own = []
    for each in adopted(table, objects, given):
        twins = present and present[key(each)]
        twin = twins.popleft() if twins else None
        if twin and each.is_confirmed and _has_keypoints(each) and not _has_keypoints(twin):
            twin = twin.but(shape=each.shape)
        is_there = twin and (
            twin.is_confirmed or replace(each, id=twin.id, shape=twin.shape) == twin
        )
        own.append(twin if twin and is_there else each)
    ids = [each.id for each in own]
    labels = {each.id for each in page.confirmed}.difference(superseded or ())
    by_id = {each.id: each for each in (*page.objects, *own)}
    staying = labels.union(ids)
    is_complete = page.accepted and not page.partial and superseded is None
    return replace(
        page,
        objects=tuple(each for each in by_id.values() if each.id in staying),
        proposed=(),
        accepted=reviewed,
        partial=partial and not is_complete,
    ), ids


def adopted(
    table: ClassTable, objects: Iterable[SomeObject], given: Sequence[str]
) -> list[SomeObject]:
    """Give a file's objects the project's class names and skeletons. `given` are the file's."""
    theirs = ClassList.of(given).skeletons

    def own(each: Any) -> Any:
        if isinstance(each, PictureObject) and (known := table.find(each.class_name)):
            each = skeletons.conformed(each, theirs.get(each.class_name), known.skeleton)
        return _imported(each, class_name=table.name_now(each.class_name))

    return [*map(own, objects)]


def store(db: sqlite3.Connection, pages: Pages, page: Page[Any], tags: Iterable[str]) -> None:
    """Store a page with its acceptance. An item that the user has set aside stays so."""
    state = select_row(db, "items", page.item)
    if state["revision"]:
        before_reading(db, page.item, {each.id for each in page.confirmed})
    db.execute("DELETE FROM answers WHERE item = ?", (page.item,))
    pages.write(Recorder(db), page)
    values = {
        "tags": json.dumps(sorted({*json.loads(state["tags"]), *tags})),
        "partial": page.partial,
    }
    if state["status"] not in SET_ASIDE:
        values["status"] = Status.ACCEPTED if page.accepted else Status.NEW
    if page.partial != state["partial"]:
        values["edition"] = new_id()
    update_row(db, "items", page.item, values)
    answers.update_doubt(db, page.item)


def list_classes(db: sqlite3.Connection, names: Sequence[str]) -> None:
    classes.enlist(Recorder(db), classes.knowing(db, names), names)
    source_fields.write_classes(db, ClassList.of(names))


def note_picture(db: sqlite3.Connection, item: int, frame: Bounds, fingerprint: str) -> None:
    update_row(db, "items", item, {"width": frame.right, "height": frame.bottom})
    note_fingerprint(db, item, fingerprint)


def note_subset(db: sqlite3.Connection, item: int, subset: str) -> None:
    if subset:
        db.execute("UPDATE items SET subset = ? WHERE id = ? AND NOT subset_chosen", (subset, item))


def is_touched(db: sqlite3.Connection, item: int) -> bool:
    return bool(db.execute(f"SELECT {IS_TOUCHED} FROM items WHERE id = ?", (item,)).fetchone()[0])


def _imported(each: SomeObject, **changes: Any) -> SomeObject:
    return signed_by_attributes(each).but(proposer="" if each.is_confirmed else IMPORT, **changes)


def _has_keypoints(each: PictureObject) -> bool:
    return isinstance(each.shape, Keypoints)


def _state(page: PicturePage) -> object:
    return [(each.id, each.shape.name) for each in page.objects], page.accepted, page.partial
