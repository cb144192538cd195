"""Renaming, removing and describing items. Their files are never touched."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from inkapp.errors import InkappError
from inkapp.project.items import read_item
from inkapp.project.organising.tracings import ENTRY, TRACED, other_side, pictures_by_tracing
from inkapp.project.store.database import Database, Row, select_row
from inkapp.project.store.history import Recorder, Step, recording

LONGEST_TITLE = 100
_NOT_IN_NAMES = '/\\:*?"<>|'


class ItemEdits:
    """The edits of whole entries. Each method is one step of undo, however many it is given."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def rename(self, items: Sequence[int], title: str) -> None:
        """Give items a title for the list and exports, numbered if they are several.

        With no title, they go by their files' names again.
        """
        title, digits = _checked_title(title), len(str(len(items)))
        with self._step("Rename", items) as recorder:
            for number, item in enumerate(items, 1):
                own = f"{title}-{number:0{digits}}" if title and len(items) > 1 else title
                if not own and (picture := read_item(recorder.db, item).traced_from):
                    own = read_item(recorder.db, picture).name + TRACED
                recorder.update("items", item, {"title": own or None})
                renamed = read_item(recorder.db, item)
                if not renamed.traced_from and (tracing := other_side(recorder.db, item)):
                    recorder.update("items", tracing, {"title": renamed.name + TRACED})

    def remove(self, items: Collection[int]) -> None:
        """Take items out of the list, exports and learning. Their work is kept."""
        self._set("Remove", items, {"removed": True, "listed": False}, opens=False)

    def restore(self, items: Collection[int]) -> None:
        self._set("Bring back", items, {"removed": False, "listed": True}, opens=False)

    def tag(self, items: Collection[int], added: Iterable[str], taken: Iterable[str] = ()) -> None:
        """Add and take away some tags, and leave the items' others."""
        added, taken = {*added}, {*taken}
        with self._step("Tag", items) as recorder:
            for item in _sides(recorder.db, items):
                tags = json.loads(select_row(recorder.db, "items", item, "tags")["tags"])
                recorder.update(
                    "items", item, {"tags": json.dumps(sorted({*tags} - taken | added))}
                )

    def set_writer(self, items: Collection[int], writer: str) -> None:
        """Say who drew or photographed these, whatever their files say."""
        writer = writer.strip()
        self._set("Set writer", items, {"writer": writer or None, "writer_chosen": True})

    def set_subset(self, items: Collection[int], subset: str) -> None:
        """Put items in a subset, or in none, whatever their files and folders say."""
        self._set("Set subset", items, {"subset": subset or None, "subset_chosen": True})

    def common_tags(self, items: Collection[int]) -> list[str]:
        query = f"""SELECT tag.value FROM (
                        SELECT {ENTRY} AS entry, tags FROM items
                        WHERE id IN (SELECT value FROM json_each(?))
                    ), json_each(tags) AS tag
                    GROUP BY tag.value HAVING count(DISTINCT entry) = ? ORDER BY tag.value"""
        with self._database.reading() as db:
            sides = json.dumps(_sides(db, items))
            return [tag for (tag,) in db.execute(query, (sides, len(items)))]

    def _set(self, label: str, items: Collection[int], values: Row, *, opens: bool = True) -> None:
        with self._step(label, items if opens else ()) as recorder:
            for item in _sides(recorder.db, items):
                recorder.update("items", item, values)

    @contextmanager
    def _step(self, label: str, items: Collection[int]) -> Iterator[Recorder]:
        """A step of one item is that item's, so that undoing it goes there."""
        item = next(iter(items)) if len(items) == 1 else None
        with recording(self._database, Step(label, item)) as recorder:
            yield recorder


def _sides(db: sqlite3.Connection, items: Collection[int]) -> list[int]:
    """Add the tracings of these pictures."""
    chosen, pictures = {*items}, pictures_by_tracing(db)
    return [*items, *(tracing for tracing, picture in pictures.items() if picture in chosen)]


def is_title(text: str) -> bool:
    """Tell whether a user could give an item this very title."""
    with suppress(InkappError):
        return bool(text) and _checked_title(text) == text
    return False


def _checked_title(title: str) -> str:
    """It must serve as a file's name on any system."""
    title = title.strip()
    if odd := [each for each in title if each in _NOT_IN_NAMES or not each.isprintable()]:
        raise InkappError(
            f"A name cannot hold {odd[0]!r}, as exports name files by it. Leave it out."
        )
    if title.startswith("."):
        raise InkappError("A name that starts with a dot would hide its files. Leave the dot out.")
    if len(title.encode()) > LONGEST_TITLE:
        raise InkappError(f"A name can be {LONGEST_TITLE} bytes long at most. Shorten it.")
    return title
