"""What each picture has had from its sidecars: the label files that lie beside it.

A *stamp* stands for the state of all of a project's sidecars. A picture is *due* to be looked up in
them until that has gone well under today's stamp, or until the user works on it. A file of ink
holds its own labels, so a drawing's stamp is the state of that one file.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from inkapp.errors import InkappError
from inkapp.geometry import Bounds
from inkapp.project import imports
from inkapp.project.class_list import ClassList
from inkapp.project.classes import ClassTable
from inkapp.project.objects import PictureObject, SourceFields
from inkapp.project.picture_page import PicturePage
from inkapp.project.sources import NO_SIDECARS, Identity
from inkapp.project.store import source_fields
from inkapp.project.store.database import Database, select_row, update_row
from inkapp.project.store.pages import Pages

_OPEN = f"""FROM items LEFT JOIN sidecars ON sidecars.item = items.id
    WHERE kind = 'image' AND listed AND NOT page AND NOT {imports.IS_TOUCHED}"""
_IS_DUE = f"(coalesce(stamp, '{NO_SIDECARS}') != :stamp OR problem != '')"
_NAME = "UPDATE sidecars SET picture = (SELECT path FROM items WHERE id = :item) WHERE item = :item"


@dataclass(frozen=True)
class Sidecar:
    """The labels that a file has for one picture.

    Attributes:
        classes: Those of its dataset, in order. They become the project's.
    """

    frame: Bounds
    objects: Sequence[PictureObject]
    tags: Sequence[str]
    classes: Sequence[str]
    reviewed: bool
    partial: bool
    subset: str = ""
    source: SourceFields = field(default_factory=dict)
    note: str = ""

    def digest(self) -> str:
        digest = sha256(repr((self.frame, self.tags, self.reviewed, self.partial)).encode())
        for each in self.objects:
            fields, data = each.shape.encode()
            said = each.class_name, each.state, each.confidence, each.traits.attributes
            digest.update(json.dumps([*said, each.shape.name, fields, each.source]).encode() + data)
        digest.update(json.dumps(self.source).encode())
        return digest.hexdigest()


class Sidecars:
    """The record of a project's sidecars. Each method is one transaction, outside the history."""

    def __init__(self, database: Database, pages: Pages) -> None:
        self._database, self._pages = database, pages

    def due(self, stamp: str) -> dict[int, str]:
        """Map the pictures that are due to their paths."""
        query = f"SELECT id, path {_OPEN} AND {_IS_DUE} ORDER BY id"
        with self._database.reading() as db:
            return dict(map(tuple, db.execute(query, {"stamp": stamp})))

    def drawings(self) -> list[tuple[int, str, str | None]]:
        """List each drawing that still follows its file: its id, its path and its stamp."""
        query = f"""SELECT id, path, stamp FROM items LEFT JOIN sidecars ON sidecars.item = items.id
                    WHERE kind = 'ink' AND listed AND path IS NOT NULL AND NOT {imports.IS_TOUCHED}
                    ORDER BY id"""
        with self._database.reading() as db:
            return [(item, path, stamp) for item, path, stamp in db.execute(query)]

    def stamp(self, drawings: Mapping[int, str]) -> None:
        """Record the states in which these drawings' files were read."""
        with self._database.writing() as db:
            db.executemany("REPLACE INTO sidecars (item, stamp) VALUES (?, ?)", drawings.items())

    def is_due(self, item: int, stamp: str) -> bool:
        with self._database.reading() as db:
            return _is_due(db, item, stamp)

    def problem(self, item: int) -> str:
        """Say why a picture's sidecar cannot be read, unless the user has since worked on it."""
        with self._database.reading() as db:
            row = db.execute(f"SELECT problem {_OPEN} AND id = ?", (item,)).fetchone()
        return (row and row["problem"]) or ""

    def note(self, items: Iterable[int], stamp: str, problem: str = "") -> None:
        """Record that nothing could be read for these pictures. Any labels of theirs stay."""
        query = """INSERT INTO sidecars (item, stamp, problem) SELECT value, :stamp, :problem
                   FROM json_each(:items) WHERE true
                   ON CONFLICT DO UPDATE SET stamp = :stamp, problem = :problem"""
        with self._database.writing() as db:
            db.execute(query, {"items": json.dumps([*items]), "stamp": stamp, "problem": problem})

    def take(self, item: int, stamp: str, sidecar: Sidecar, picture: Identity) -> bool:
        """Put a sidecar's labels in the place of its earlier ones. Tell whether they are new.

        `picture` is the item's file as it is now.
        """
        digest = sidecar.digest()
        query = """INSERT INTO sidecars (item, stamp) VALUES (:item, :stamp)
                   ON CONFLICT DO UPDATE SET stamp = :stamp, problem = ''"""
        with self._database.writing() as db:
            if not _is_due(db, item, stamp):
                return False
            db.execute(query, {"item": item, "stamp": stamp})
            if _is_anothers(db, select_row(db, "items", item, "path")["path"], lambda: digest):
                return False
            db.execute(_NAME, {"item": item})
            imports.note_subset(db, item, sidecar.subset)
            if not (outcome := self._merged(db, item, sidecar, digest, picture)):
                return False
            page, ids = outcome
            source_fields.write_item(db, item, sidecar.source, sidecar.note)
            imports.list_classes(
                db, ClassList.of(sidecar.classes).brought(accepted=sidecar.reviewed)
            )
            imports.note_picture(db, item, sidecar.frame, picture.fingerprint or "")
            update_row(db, "items", item, picture._asdict())
            imports.store(db, self._pages, page, sidecar.tags)
            query = "UPDATE sidecars SET digest = ?, objects = ? WHERE item = ?"
            db.execute(query, (digest, json.dumps(ids), item))
            return True

    def former_paths(self) -> list[str]:
        """List the names that sidecars may still have for pictures that were renamed."""
        query = "SELECT picture FROM sidecars JOIN items ON id = item WHERE picture != path"
        with self._database.reading() as db:
            return [path for (path,) in db.execute(query)]

    def is_anothers(self, path: str, sidecar: Sidecar) -> bool:
        """Tell whether these labels were made on a picture that had this path before."""
        with self._database.reading() as db:
            return _is_anothers(db, path, sidecar.digest)

    def preview(self, item: int, sidecar: Sidecar, picture: Identity | None) -> PicturePage | None:
        """Return the page that `take` would store, if any. None is an unchanged picture."""
        digest = sidecar.digest()
        with self._database.reading() as db:
            outcome = self._merged(db, item, sidecar, digest, picture)
        return outcome[0] if outcome else None

    def _merged(
        self,
        db: sqlite3.Connection,
        item: int,
        sidecar: Sidecar,
        digest: str,
        picture: Identity | None,
    ) -> tuple[PicturePage, list[int]] | None:
        """Suggestions never touch a picture that is accepted."""
        row = db.execute(
            "SELECT * FROM sidecars WHERE item = ? AND digest != ''", (item,)
        ).fetchone()
        if row and row["digest"] == digest:
            return None
        page: PicturePage = self._pages.read(db, item)
        if page.accepted and not sidecar.reviewed:
            return None
        superseded = set(json.loads(row["objects"])) if row else None
        others = {each.id for each in page.confirmed}.difference(superseded or ())
        if others and page.frame != sidecar.frame:
            raise InkappError(
                "The picture has changed its size since it was labelled. Put the original back."
            )
        known = Identity(**select_row(db, "items", item, *Identity._fields))
        if others and picture and known.fingerprint and not known.is_same(picture):
            raise InkappError(
                "The picture has changed since it was labelled. Put the original back."
            )
        return imports.merged(
            replace(page, frame=sidecar.frame),
            ClassTable(db),
            sidecar.objects,
            sidecar.classes,
            reviewed=sidecar.reviewed,
            partial=sidecar.partial,
            superseded=superseded,
        )


def _is_anothers(db: sqlite3.Connection, path: str, digest: Callable[[], str]) -> bool:
    query = """SELECT digest FROM sidecars JOIN items ON id = item
               WHERE picture = :path AND path IS NOT :path"""
    return any(taken == digest() for (taken,) in db.execute(query, {"path": path}).fetchall())


def _is_due(db: sqlite3.Connection, item: int, stamp: str) -> bool:
    query = f"SELECT 1 {_OPEN} AND id = :item AND {_IS_DUE}"
    return db.execute(query, {"item": item, "stamp": stamp}).fetchone() is not None
