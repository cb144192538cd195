"""The files that a project lists, and their moves. None of this is in the history."""

import json
from collections.abc import Iterator, Sequence

from inkapp.errors import InkappError
from inkapp.project.items import Kind
from inkapp.project.sidecars import NO_SIDECARS
from inkapp.project.store.database import Database, update_row

CHUNK = 1000
"""Rows to a transaction, so that an edit never waits long behind a large folder."""

_GIVEN = "SELECT value FROM json_each(?)"
# A picture that comes back, or that has moved, may pair with a sidecar that had none.
_LOOK_AGAIN = f"""UPDATE sidecars SET stamp = '{NO_SIDECARS}'
                  WHERE item IN (SELECT id FROM items WHERE path IN ({_GIVEN}))"""
# Labels in an ink file can be read again. Those imported for a picture may have no other home.
_HOLDS_WORK = """(EXISTS (SELECT 1 FROM steps WHERE item = items.id) OR kind = 'image'
    AND (status = 'accepted' OR EXISTS (SELECT 1 FROM objects WHERE item = items.id)))"""


class Sources:
    """The list of a project's files, which are named by their relative paths."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, files: Sequence[tuple[str, Kind, int]]) -> None:
        """List each page of these files, given as path, kind and number of pages."""
        query = """INSERT INTO items (path, kind, page)
                   SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),
                          json_extract(value, '$[2]') FROM json_each(?) WHERE true
                   ON CONFLICT (path, page) DO UPDATE SET listed = 1 WHERE NOT listed"""
        for rows in _batches(files):
            with self._database.writing() as db:
                db.execute(query, (json.dumps(rows),))

    def note_scan(self) -> None:
        with self._database.writing() as db:
            db.execute("INSERT OR IGNORE INTO settings VALUES ('scanned', 1)")

    def is_scanned(self) -> bool:
        """Tell whether the whole folder has been listed, and not just files opened one by one."""
        with self._database.reading() as db:
            return db.execute("SELECT 1 FROM settings WHERE key = 'scanned'").fetchone() is not None

    def paths(self) -> set[str]:
        query = "SELECT DISTINCT path FROM items WHERE path IS NOT NULL AND listed"
        with self._database.reading() as db:
            return {path for (path,) in db.execute(query)}

    def exceed(self, count: int) -> bool:
        """Tell whether more items than this are listed, without counting them all."""
        query = "SELECT 1 FROM items WHERE listed LIMIT 1 OFFSET ?"
        with self._database.reading() as db:
            return db.execute(query, (count,)).fetchone() is not None

    def reach(self, path: str) -> bool:
        """Tell whether this file is listed, or any file in this folder. "0" sorts next to "/"."""
        query = """SELECT 1 FROM items WHERE listed
                   AND (path = :path OR path > :path || '/' AND path < :path || '0')"""
        with self._database.reading() as db:
            return db.execute(query, {"path": path}).fetchone() is not None

    def first_item(self, path: str) -> int | None:
        query = "SELECT id FROM items WHERE path = ? AND listed ORDER BY page LIMIT 1"
        with self._database.reading() as db:
            row = db.execute(query, (path,)).fetchone()
        return row and int(row["id"])

    def fingerprints(self, paths: Sequence[str]) -> dict[str, list[str]]:
        """Group those of these files that have been read by the content that they had."""
        query = f"""SELECT DISTINCT fingerprint, path FROM items
                    WHERE path IN ({_GIVEN}) AND fingerprint IS NOT NULL"""
        grouped: dict[str, list[str]] = {}
        with self._database.reading() as db:
            for fingerprint, path in db.execute(query, (json.dumps(paths),)):
                grouped.setdefault(fingerprint, []).append(path)
        return grouped

    def paths_with(self, fingerprint: str) -> list[str]:
        query = "SELECT DISTINCT path FROM items WHERE fingerprint = ? AND path IS NOT NULL"
        with self._database.reading() as db:
            return [path for (path,) in db.execute(query, (fingerprint,))]

    def holds_work(self, item: int) -> bool:
        query = f"SELECT {_HOLDS_WORK} FROM items WHERE id = ?"
        with self._database.reading() as db:
            return bool(db.execute(query, (item,)).fetchone()[0])

    def set_fingerprint(self, item: int, fingerprint: str) -> None:
        with self._database.writing() as db:
            update_row(db, "items", item, {"fingerprint": fingerprint})

    def move(self, old: str, new: str) -> None:
        """Give a file's items another path. Those that have it give way, unless they hold work."""
        with self._database.writing() as db:
            if db.execute(
                f"SELECT 1 FROM items WHERE path = ? AND {_HOLDS_WORK}", (new,)
            ).fetchone():
                raise InkappError(f"{new} has work of its own. Choose another file, or a copy.")
            db.execute("UPDATE items SET path = NULL, listed = 0 WHERE path = ?", (new,))
            db.execute("UPDATE items SET path = ?, listed = 1 WHERE path = ?", (new, old))
            db.execute(_LOOK_AGAIN, (json.dumps([new]),))

    def drop(self, paths: Sequence[str]) -> list[str]:
        """Stop listing files that are gone, and return those that stay for what they hold."""
        holding = f"""SELECT DISTINCT path FROM items WHERE path IN ({_GIVEN})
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
