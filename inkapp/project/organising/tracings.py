"""A photograph and its tracing: two items in the store, and one *entry* to the user.

An entry has the photograph's id, name and place. Its review is that of the side *in front*: the
tracing once that has been worked on, and else the photograph. Any other item is its own entry.
"""

import sqlite3
from dataclasses import replace
from pathlib import PurePosixPath

from inkapp.project.items import TO_REVIEW, Item, Kind, Status, read_item, read_items
from inkapp.project.store.database import Database, insert_row
from inkapp.project.store.history import Recorder

TRACED = ", traced"
"""Ends the title of a tracing, which the gallery shows."""

IS_ENTRY = """(traced_from IS NULL OR status != 'new' AND NOT EXISTS (
    SELECT 1 FROM items AS picture WHERE picture.id = items.traced_from
    AND picture.listed = items.listed AND picture.removed = items.removed))"""
"""A tracing with work on it stands alone if only one of the two was removed."""

ENTRY = f"iif({IS_ENTRY}, id, traced_from)"
"""The id of an item's entry."""

_LEADING = """FROM items AS tracing WHERE tracing.traced_from = items.id AND status != 'new'
    AND listed = items.listed AND removed = items.removed
    AND EXISTS (SELECT 1 FROM strokes WHERE item = tracing.id)"""


def in_front(value: str) -> str:
    """Make SQL that takes a value, which is never NULL, from the side of an entry in front."""
    return f"coalesce((SELECT {value} {_LEADING}), {value})"


class Tracings:
    """The tracings of a project, and the entries that they are part of."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, picture: int) -> int | None:
        with self._database.reading() as db:
            return _tracing_of(db, picture)

    def made_for(self, picture: int) -> int:
        """Return a picture's tracing, after adding a blank one if it has none."""
        if known := self.of(picture):
            return known
        with self._database.writing() as db:
            row = {"traced_from": picture, "title": read_item(db, picture).name + TRACED}
            return _tracing_of(db, picture) or insert_row(db, "items", row)

    def pictures(self) -> dict[int, int]:
        with self._database.reading() as db:
            return pictures_by_tracing(db)

    def other_side(self, item: int) -> int | None:
        with self._database.reading() as db:
            return other_side(db, item)

    def front(self, entry: int) -> int:
        with self._database.reading() as db:
            return _front(db, entry)

    def entry(self, item: int) -> Item:
        """Describe the entry that an item is a side of."""
        with self._database.reading() as db:
            return _entry(db, read_item(db, item))

    def entries(self) -> list[Item]:
        with self._database.reading() as db:
            pictures = pictures_by_tracing(db)
            traced = {*pictures.values()}
            items = (each for each in read_items(db) if each.id not in pictures)
            return [_entry(db, each) if each.id in traced else each for each in items]

    def first_to_review(self) -> int | None:
        """Return the first entry that needs review, or else the first of all."""
        query = f"""SELECT min(entry) FROM (
            SELECT min(id) AS entry FROM items WHERE status = ?1 AND listed AND {IS_ENTRY}
                AND NOT EXISTS (SELECT 1 {_LEADING})
            UNION ALL SELECT id FROM items
                WHERE id IN (SELECT traced_from FROM items WHERE traced_from IS NOT NULL)
                AND +listed AND {in_front("status")} = ?1)"""
        with self._database.reading() as db:
            firsts = {status: db.execute(query, (status,)).fetchone()[0] for status in Status}
        waiting = [firsts[status] for status in TO_REVIEW if firsts[status]]
        return min(waiting or filter(None, firsts.values()), default=None)

    def side_to_open(self, entry: int, previous: int | None) -> int:
        """Choose the side in front, except that a tracing leads on to more of its folder's.

        That of a picture with no work on it may be blank, and is traced when it is read.
        """
        with self._database.reading() as db:
            front = _front(db, entry)
            follows = front == entry and previous and _follows_tracing(db, entry, previous)
        return self.made_for(entry) if follows else front


def pictures_by_tracing(db: sqlite3.Connection) -> dict[int, int]:
    """Map each tracing that is no entry of its own to its picture."""
    query = f"SELECT id, traced_from FROM items WHERE traced_from IS NOT NULL AND NOT {IS_ENTRY}"
    return dict(map(tuple, db.execute(query)))


def other_side(db: sqlite3.Connection, item: int) -> int | None:
    query = f"""SELECT iif(id = ?1, traced_from, id) FROM items
                WHERE (id = ?1 OR traced_from = ?1) AND NOT {IS_ENTRY}"""
    row = db.execute(query, (item,)).fetchone()
    return row and int(row[0])


def reviewed_with(db: sqlite3.Connection, item: int) -> list[int]:
    """List an item and its other side, but not a tracing that nobody has worked on."""
    other = other_side(db, item)
    return (
        [item, other] if other and (_is_picture(db, other) or _front(db, item) == other) else [item]
    )


def bring_to_front(recorder: Recorder, picture: int) -> None:
    """Let a picture that was accepted stand for its entry, unless the tracing is accepted too."""
    front = _front(recorder.db, picture)
    if front != picture and read_item(recorder.db, front).status is not Status.ACCEPTED:
        recorder.update("items", front, {"status": Status.NEW})


def _tracing_of(db: sqlite3.Connection, picture: int) -> int | None:
    row = db.execute("SELECT id FROM items WHERE traced_from = ?", (picture,)).fetchone()
    return row and int(row["id"])


def _front(db: sqlite3.Connection, entry: int) -> int:
    query = f"SELECT {in_front('id')} FROM items WHERE id = ?"
    return int(db.execute(query, (entry,)).fetchone()[0])


def _is_picture(db: sqlite3.Connection, item: int) -> bool:
    return read_item(db, item).kind is Kind.IMAGE


def _entry(db: sqlite3.Connection, item: Item) -> Item:
    if (other := other_side(db, item.id)) is None:
        return item
    picture, tracing = sorted((item, read_item(db, other)), key=lambda e: e.kind is Kind.INK)
    front = tracing if _front(db, picture.id) == tracing.id else picture
    own_title = None if (tracing.title or TRACED).endswith(TRACED) else tracing.title
    return replace(
        picture,
        status=front.status,
        note=front.note or picture.note,
        doubt=front.doubt,
        partial=front.partial,
        conflicts=picture.conflicts + tracing.conflicts,
        tags=tuple(sorted({*picture.tags, *tracing.tags})),
        title=picture.title or own_title,
        subset=picture.subset or tracing.subset,
        writer=picture.writer or tracing.writer,
    )


def _follows_tracing(db: sqlite3.Connection, item: int, previous: int) -> bool:
    if (traced := read_item(db, previous).traced_from) is None:
        return False
    picture, last = read_item(db, item), read_item(db, traced)
    is_labelled = db.execute("SELECT 1 FROM objects WHERE item = ?", (item,)).fetchone()
    is_bare = picture.kind is Kind.IMAGE and picture.status is Status.NEW and not is_labelled
    folders = {PurePosixPath(each.path or "").parent for each in (picture, last)}
    is_dropped = _tracing_of(db, item) and not other_side(db, item)
    return is_bare and len(folders) == 1 and not (picture.removed or is_dropped)
