"""Pages of either kind as rows."""

import sqlite3
from collections.abc import Sequence
from typing import Any, Protocol, cast

from inkapp.errors import InkappError
from inkapp.project.edits import review
from inkapp.project.items import Kind, Status
from inkapp.project.objects import Object, new_id
from inkapp.project.page import Page, SomePage
from inkapp.project.store import answers
from inkapp.project.store.database import select_row
from inkapp.project.store.drawings import DrawingRows
from inkapp.project.store.history import Recorder
from inkapp.project.store.pictures import PictureRows


class PageRows(Protocol[SomePage]):
    """The reader and writer of one kind of page."""

    def read(self, db: sqlite3.Connection, item: int, known: SomePage | None = None) -> SomePage:
        """Read an item's page. Whatever still holds of a `known` snapshot of it is reused."""

    def write(self, recorder: Recorder, page: SomePage) -> SomePage:
        """Store a page, and advance its item's revision if that changes anything.

        Return a snapshot that spares `read` from reading back what was written.
        """

    def write_answer(self, db: sqlite3.Connection, page: SomePage, objects: Sequence[Any]) -> None:
        """Store the objects of a new answer to the page's question."""


class Pages:
    """The reader and writer of every page of a project."""

    def __init__(self) -> None:
        self._rows: dict[Kind, PageRows[Any]] = {Kind.INK: DrawingRows(), Kind.IMAGE: PictureRows()}

    def read(self, db: sqlite3.Connection, item: int) -> Any:
        return self._rows[select_row(db, "items", item, "kind")["kind"]].read(db, item)

    def reread(self, db: sqlite3.Connection, page: SomePage) -> SomePage:
        return cast(SomePage, self._rows[page.kind].read(db, page.item, page))

    def write(self, recorder: Recorder, page: SomePage) -> SomePage:
        """Store a page, unless it was edited from an old snapshot."""
        if select_row(recorder.db, "items", page.item, "revision")["revision"] != page.revision:
            raise InkappError("The item changed during this edit. Open it again, then repeat it.")
        written: SomePage = self._rows[page.kind].write(recorder, page)
        if written is not page:
            recorder.pages.add(page.item)
            recorder.update("items", page.item, {"correction_count": page.correction_count})
            answers.update_doubt(recorder.db, page.item)
        return written

    def write_edit(self, recorder: Recorder, page: SomePage) -> SomePage:
        """Store a page as the user's work on its item."""
        written = self.write(recorder, page)
        if recorder.has_changes:
            status = Status(select_row(recorder.db, "items", page.item, "status")["status"])
            recorder.update("items", page.item, {"status": status.after_edit})
        return written

    def write_acceptance(
        self, recorder: Recorder, page: SomePage, partial: bool, *, words: bool = True
    ) -> SomePage:
        """Store a page with all that it shows confirmed, and accept its item."""
        written = self.write(recorder, review.confirm_all(page, partial=partial, words=words))
        recorder.update("items", page.item, {"status": Status.ACCEPTED, "partial": partial})
        if partial != page.partial:
            recorder.update("items", page.item, {"edition": new_id()})
        return written

    def write_answer(
        self, db: sqlite3.Connection, page: Page[Any], objects: Sequence[Object], *, exact: bool
    ) -> None:
        answers.begin_answer(db, page, exact=exact)
        self._rows[page.kind].write_answer(db, page, objects)
        answers.update_doubt(db, page.item)
