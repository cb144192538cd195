"""The files that a project lists, and their moves. None of this is in the history."""

import itertools
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import PurePosixPath
from typing import NamedTuple

from inkapp.errors import InkappError
from inkapp.ink.strokes import Stroke
from inkapp.project.items import Kind
from inkapp.project.store.database import Database

CHUNK = 1000
"""Rows to a transaction, so that an edit never waits long behind a large folder."""

NO_SIDECARS = ""
"""The stamp of a project that has no sidecars, under which no new picture is due."""

LEFT_OUT = 2
"""The `removed` of an item that a merge or an import has left out, where the user's act is 1."""

_GIVEN = "SELECT value FROM json_each(?)"
# A picture that comes back, or that has moved, may pair with a sidecar that had none.
_LOOK_AGAIN = f"""UPDATE sidecars SET stamp = '{NO_SIDECARS}'
                  WHERE item IN (SELECT id FROM items WHERE path IN ({_GIVEN}))"""
_IDENTITY = "fingerprint, content, file_state"
_IS_READ = "(fingerprint != '' OR content IS NOT NULL)"
# Labels in an ink file can be read again. Those imported for a picture may have no other home.
_HOLDS_WORK = """(EXISTS (SELECT 1 FROM steps WHERE item = items.id)
    OR EXISTS (SELECT 1 FROM step_items WHERE item = items.id) OR kind = 'image'
    AND (status = 'accepted' OR EXISTS (SELECT 1 FROM objects WHERE item = items.id)))"""


class Identity(NamedTuple):
    """What a page of a file was found to be. Each part is None until it is known.

    Attributes:
        fingerprint: The SHA-256 of the whole file.
        content: A digest of the pixels or strokes alone, which is what makes an item.
        file_state: While the file's is the same, it need not be read again.
    """

    fingerprint: str | None
    content: str | None
    file_state: str | None

    def is_same(self, found: "Identity") -> bool:
        return found.fingerprint == self.fingerprint or found.content == self.content


class Listed(NamedTuple):
    """An item whose file has been read."""

    item: int
    path: str
    page: int
    identity: Identity


def ink_content(strokes: Iterable[Stroke]) -> str:
    """Digest the points alone, to the precision that every format of ink keeps."""
    digest = sha256(b"ink")
    for stroke in strokes:
        digest.update(len(stroke.points).to_bytes(8) + stroke.points.astype("<f4").tobytes())
    return digest.hexdigest()


class Sources:
    """The list of a project's files, which are named by their relative paths.

    Attributes:
        moves: Counts the files that were given another path since the project was opened.
    """

    def __init__(self, database: Database) -> None:
        self.moves = 0
        self._database = database

    def add(self, files: Sequence[tuple[str, Kind, int]]) -> None:
        """List each page of these files, given as path, kind and number of pages."""
        query = """INSERT INTO items (path, kind, page)
                   SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),
                          json_extract(value, '$[2]') FROM json_each(?) WHERE true
                   ON CONFLICT (path, page) DO UPDATE SET listed = 1
                   WHERE NOT (listed OR removed)"""
        for rows in _batches(files):
            with self._database.writing() as db:
                db.execute(query, (json.dumps(rows),))

    def leave_out(self, items: Sequence[int]) -> None:
        """Stop listing the pages of a new file that other items show already."""
        query = f"UPDATE items SET listed = 0, removed = {LEFT_OUT} WHERE id IN ({_GIVEN})"
        if items:
            with self._database.writing() as db:
                db.execute(query, (json.dumps(items),))

    def note_scan(self) -> None:
        with self._database.writing() as db:
            db.execute("INSERT OR IGNORE INTO settings VALUES ('scanned', 1)")

    def is_scanned(self) -> bool:
        """Tell whether the whole folder has been listed, and not just files opened one by one."""
        with self._database.reading() as db:
            return db.execute("SELECT 1 FROM settings WHERE key = 'scanned'").fetchone() is not None

    def paths(self) -> set[str]:
        """Those of removed items count, as their files are not new."""
        query = "SELECT DISTINCT path FROM items WHERE path IS NOT NULL AND (listed OR removed)"
        with self._database.reading() as db:
            return {path for (path,) in db.execute(query)}

    def exceed(self, count: int) -> bool:
        """Tell whether more items than this are listed, without counting them all."""
        query = "SELECT 1 FROM items WHERE listed LIMIT 1 OFFSET ?"
        with self._database.reading() as db:
            return db.execute(query, (count,)).fetchone() is not None

    def reach(self, path: str) -> bool:
        """Tell whether this file is listed, or any file in this folder. "0" sorts next to "/"."""
        query = """SELECT 1 FROM items WHERE (listed OR removed)
                   AND (path = :path OR path > :path || '/' AND path < :path || '0')"""
        with self._database.reading() as db:
            return db.execute(query, {"path": path}).fetchone() is not None

    def first_item(self, path: str) -> int | None:
        query = "SELECT id FROM items WHERE path = ? AND listed ORDER BY page LIMIT 1"
        with self._database.reading() as db:
            row = db.execute(query, (path,)).fetchone()
        return row and int(row["id"])

    def first_read_pages(self) -> list[Listed]:
        """Stand for each file that has been read by the first of its pages that has."""
        query = f"""SELECT id, path, min(page), {_IDENTITY} FROM items
                    WHERE path IS NOT NULL AND (listed OR removed) AND {_IS_READ} GROUP BY path"""
        with self._database.reading() as db:
            rows = db.execute(query)
            return [Listed(item, path, page, Identity(*rest)) for item, path, page, *rest in rows]

    def identity(self, item: int) -> Identity | None:
        query = f"SELECT {_IDENTITY} FROM items WHERE id = ? AND {_IS_READ}"
        with self._database.reading() as db:
            row = db.execute(query, (item,)).fetchone()
        return row and Identity(*row)

    def identify(self, identities: Mapping[int, Identity]) -> None:
        """Note what these items' files are now. Ink keeps the fingerprint that its page is from."""
        query = """UPDATE items SET fingerprint = iif(kind = 'image', ?, fingerprint),
                   content = ?, file_state = ? WHERE id = ?"""
        rows = [(*identity, item) for item, identity in identities.items()]
        for start in range(0, len(rows), CHUNK):
            with self._database.writing() as db:
                db.executemany(query, rows[start : start + CHUNK])

    def without_subset(self) -> dict[int, str]:
        """Map the items that are in some subfolder, and in no subset, to their paths."""
        query = "SELECT id, path FROM items WHERE subset IS NULL AND instr(path, '/') AND listed"
        with self._database.reading() as db:
            return dict(map(tuple, db.execute(query)))

    def fill_subsets(self, subsets: Mapping[int, str]) -> None:
        """Give these items their subsets, unless they have one by now."""
        query = "UPDATE items SET subset = ?2 WHERE id = ?1 AND subset IS NULL"
        rows = [*subsets.items()]
        for start in range(0, len(rows), CHUNK):
            with self._database.writing() as db:
                db.executemany(query, rows[start : start + CHUNK])

    def duplicates(self) -> list[list[int]]:
        """Group the items that are known to have the same content."""
        query = """SELECT json_group_array(id) FROM items WHERE content IS NOT NULL AND listed
                   GROUP BY content HAVING count(*) > 1"""
        with self._database.reading() as db:
            return sorted(sorted(json.loads(ids)) for (ids,) in db.execute(query))

    def holds_work(self, item: int) -> bool:
        query = f"SELECT {_HOLDS_WORK} FROM items WHERE id = ?"
        with self._database.reading() as db:
            return bool(db.execute(query, (item,)).fetchone()[0])

    def set_fingerprint(self, item: int, fingerprint: str) -> None:
        """Take the item's file, as it is now, for the one that its work was done on."""
        with self._database.writing() as db:
            note_fingerprint(db, item, fingerprint)

    def move(self, old: str, new: str) -> None:
        """Give a file's items another path. Those that have it give way, unless they hold work."""
        with self._database.writing() as db:
            if _holds_work(db, new):
                raise InkappError(f"{new} has work of its own. Choose another file, or a copy.")
            self.move_all({old: new})

    def move_all(self, moves: Mapping[str, str]) -> None:
        """Change paths all at once. Work on a file that was overwritten stays, as missing."""
        remember = f"""INSERT INTO sidecars (item, stamp, picture)
                       SELECT id, '{NO_SIDECARS}', path FROM items WHERE path = ? AND kind = 'image'
                       ON CONFLICT DO UPDATE SET picture = coalesce(picture, excluded.picture)"""
        rename = "UPDATE items SET path = ?, listed = NOT removed WHERE path = ?"
        with self._database.writing() as db:
            db.executemany(remember, ((old,) for old in moves))
            db.executemany(rename, ((f"/{old}", old) for old in moves))  # No relative path is so.
            for old, new in moves.items():
                if _holds_work(db, new):
                    db.execute(rename, (_free_name(db, new), new))
                db.execute("UPDATE items SET path = NULL, listed = 0 WHERE path = ?", (new,))
                db.execute(rename, (new, f"/{old}"))
            db.execute(_LOOK_AGAIN, (json.dumps([*moves.values()]),))
        self.moves += len(moves)

    def drop(self, paths: Sequence[str]) -> list[str]:
        """Stop listing files that are gone, and return those that stay for what they hold."""
        holding = f"""SELECT DISTINCT path FROM items WHERE path IN ({_GIVEN}) AND NOT removed
                      AND ({_HOLDS_WORK} OR kind = 'ink' AND fingerprint IS NOT NULL)"""
        kept: list[str] = []
        for start in range(0, len(paths), CHUNK):
            some = paths[start : start + CHUNK]
            with self._database.writing() as db:
                staying = [path for (path,) in db.execute(holding, (json.dumps(some),))]
                going = json.dumps(list(set(some).difference(staying)))
                db.execute(f"UPDATE items SET listed = 0 WHERE path IN ({_GIVEN})", (going,))
                db.execute(_LOOK_AGAIN, (json.dumps(some),))
            kept += staying
        return kept


def note_fingerprint(db: sqlite3.Connection, item: int, fingerprint: str) -> None:
    """If it is new, what else was known of the file no longer holds."""
    query = """UPDATE items SET fingerprint = :new, content = NULL, file_state = NULL
               WHERE id = :item AND fingerprint IS NOT :new"""
    db.execute(query, {"item": item, "new": fingerprint})


def _holds_work(db: sqlite3.Connection, path: str) -> bool:
    query = f"SELECT 1 FROM items WHERE path = ? AND {_HOLDS_WORK}"
    return db.execute(query, (path,)).fetchone() is not None


def _free_name(db: sqlite3.Connection, name: str) -> str:
    path, query = PurePosixPath(name), "SELECT 1 FROM items WHERE path = ?"
    names = (str(path.with_stem(path.stem + " (replaced)" * n)) for n in itertools.count(1))
    return next(each for each in names if not db.execute(query, (each,)).fetchone())


def _batches(files: Sequence[tuple[str, Kind, int]]) -> Iterator[list[tuple[str, Kind, int]]]:
    """Give a row for each page. A file is never split, so a crash cannot list half of it."""
    rows: list[tuple[str, Kind, int]] = []
    for path, kind, pages in files:
        rows += ((path, kind, page) for page in range(pages))
        if len(rows) >= CHUNK:
            yield rows
            rows = []
    if rows:
        yield rows
