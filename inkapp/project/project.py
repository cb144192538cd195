"""A folder of source files, and the one SQLite file that keeps the work done on them."""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self, TypeVar, cast

from inkapp.errors import InkappError
from inkapp.ink.diagram.parts import Role
from inkapp.ink.recognise.recognition import Recognition
from inkapp.project import classes, items
from inkapp.project.classes import ClassTable, ObjectClass
from inkapp.project.edits import hint_edits, symbol_edits
from inkapp.project.imports import Imports
from inkapp.project.items import Item, Kind, Status, item_from_row
from inkapp.project.listing import Listing, read_listing
from inkapp.project.models import Models
from inkapp.project.page import AnyPage, InkPage
from inkapp.project.picture_page import PictureObject, PicturePage
from inkapp.project.records import Records
from inkapp.project.sources import Sources
from inkapp.project.store import backups, history
from inkapp.project.store import pictures as picture_rows
from inkapp.project.store.answers import write_suggestion
from inkapp.project.store.database import Database, select_row
from inkapp.project.store.drawings import advance_revision, is_current, read_page, write_page
from inkapp.project.store.history import Recorder, Step
from inkapp.project.store.lock import Lock
from inkapp.project.store.shapes import ShapeRows
from inkapp.project.store.strokes import StrokeRows

PROJECT_FILE = "inkapp.sqlite"

_log = logging.getLogger(__name__)

_ACCEPT = "Accept"
_Page = TypeVar("_Page", bound=AnyPage)


class Project:
    """Each method is one transaction, and any thread may call it. Faults raise `InkappError`.

    Items and classes are named by id. An edit is stored by the time that its method returns.
    """

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        """Open the folder's project, or start one there.

        Raises:
            InUse: It is open elsewhere, and neither is `read_only`.
            Damaged: `backups.restore` may mend it.
        """
        self.folder = folder.absolute()
        path = self.folder / PROJECT_FILE
        with ExitStack() as held:
            if not read_only:
                held.enter_context(closing(Lock(path)))
                backups.guard(path)
            self._database = held.enter_context(closing(Database(path, read_only=read_only)))
            self._held = held.pop_all()
        self.backups = backups.Backups(self._database)
        self._held.callback(self._back_up)
        self.sources = Sources(self._database)
        self.models = Models(self._database)
        self.records = Records(self._database)
        self._strokes = StrokeRows()
        self._shapes = ShapeRows()
        self.imports = Imports(self._database, self._strokes, self._shapes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._held.close()

    def _back_up(self) -> None:
        try:
            self.backups.catch_up()
        except InkappError as error:
            _log.warning("No backup was made. %s", error)

    # Items

    def items(self) -> tuple[Item, ...]:
        """Return every item, in the order in which they were added."""
        with self._database.reading() as db:
            rows = db.execute("SELECT * FROM items WHERE listed ORDER BY id")
            return tuple(map(item_from_row, rows))

    def listing(self, near: int | None = None) -> Listing:
        """Outline every item, or in a time that does not grow with the project, those near one."""
        with self._database.reading() as db:
            return read_listing(db, near)

    def first_to_review(self) -> int | None:
        with self._database.reading() as db:
            return items.first_to_review(db)

    def item(self, item: int) -> Item:
        with self._database.reading() as db:
            return item_from_row(db.execute("SELECT * FROM items WHERE id = ?", (item,)).fetchone())

    def add_files(self, paths: Iterable[str], pictures: Mapping[str, int] | None = None) -> None:
        """Add items for each relative path that has none. The files are not read.

        `pictures` gives the number of pages of each path that is a picture. The rest are ink.
        """
        pages = pictures or {}
        self.sources.add(
            [
                (path, Kind.IMAGE if path in pages else Kind.INK, pages.get(path, 1))
                for path in paths
            ]
        )

    def add_page(self) -> Item:
        """Add a blank page to draw on."""
        with self._database.writing() as db:
            item = items.add_page(db)
        return self.item(item)

    def add_tracing(self, picture: int) -> int:
        """Add a blank drawing that lies over a picture."""
        with self._database.writing() as db:
            return items.add_tracing(db, picture)

    def tracing_of(self, picture: int) -> int | None:
        with self._database.reading() as db:
            return items.tracing_of(db, picture)

    def set_tags(self, item: int, tags: Iterable[str]) -> None:
        with self._step("Tag", item) as recorder:
            recorder.update("items", item, {"tags": json.dumps(sorted(set(tags)))})

    def skip(self, item: int) -> None:
        with self._step("Skip", item) as recorder:
            recorder.update("items", item, {"status": Status.SKIPPED})

    def flag(self, item: int, note: str) -> None:
        with self._step("Flag", item) as recorder:
            recorder.update("items", item, {"status": Status.FLAGGED, "note": note})

    # Pages

    def page(self, item: int) -> InkPage:
        """Return a drawing as it is stored. `tasks.projects.load_page` reads its source first."""
        with self._database.reading() as db:
            return self._page(db, item)

    def picture_page(self, item: int) -> PicturePage:
        with self._database.reading() as db:
            return picture_rows.read_page(db, self._shapes, item)

    def any_page(self, item: int) -> AnyPage:
        return self.page(item) if self.item(item).kind is Kind.INK else self.picture_page(item)

    def refreshed(self, page: _Page) -> _Page:
        """Return the item's latest snapshot, reading only what has changed since this one."""
        with self._database.reading() as db:
            return cast(_Page, self._reread(db, page))

    def save(self, label: str, page: _Page) -> _Page:
        """Store an edit of the item's latest page as one undo step, and return the new snapshot.

        The item is then in progress, except that a flagged one keeps its flag.
        """
        with self._step(label, page.item) as recorder:
            return cast(_Page, self._reread(recorder.db, self._write_edit(recorder, page)))

    def save_with_acceptance(self, drawing: int, page: PicturePage) -> None:
        """Store an edit of a picture, to be undone together with accepting its tracing."""
        with self._database.writing() as db:
            recorder = Recorder(db)
            self._write_edit(recorder, page)
            recorder.join_step(Step(_ACCEPT, drawing))

    def accept(self, page: AnyPage) -> AnyPage:
        """Confirm all that the page suggests. It is refused while `page.needs_suggestion`."""
        if isinstance(page, PicturePage):
            page = hint_edits.confirm(page)
        elif page.strokes:
            page = symbol_edits.confirm_all(page)
        else:
            raise InkappError("This page has no ink to accept. Draw something, or skip it.")
        with self._step(_ACCEPT, page.item) as recorder:
            written, _ = self._write(recorder, page)
            recorder.update("items", page.item, {"status": Status.ACCEPTED})
            return self._reread(recorder.db, written)

    def store_suggestion(self, page: InkPage, recognition: Recognition) -> InkPage | None:
        """Make what was recognised on `page` the item's suggestion, and return the new snapshot.

        Return None, and store nothing, if the item or the model has changed since `page` was taken.
        """
        assert page.stored is not None
        ids = page.stored.strokes
        with self._database.writing() as db:
            if not is_current(db, page):
                return None
            symbols, exact = recognition.symbols, recognition.exact
            write_suggestion(
                db, page.item, symbols, ids, exact=exact, solved=True, model=page.model
            )
        return self.refreshed(page)

    def store_picture_suggestion(
        self, page: PicturePage, objects: Sequence[PictureObject], *, exact: bool = False
    ) -> bool:
        """Make `objects` the item's suggestion, unless it has changed since `page` was taken."""
        with self._database.writing() as db:
            if current := is_current(db, page):
                picture_rows.write_suggestion(db, self._shapes, page, objects, exact=exact)
            return current

    # Classes. Snapshots hold class names, so take a new one after any of these edits.

    def classes(self) -> tuple[ObjectClass, ...]:
        with self._database.reading() as db:
            return tuple(ClassTable(db))

    def current_names(self, names: Iterable[str]) -> dict[str, str]:
        """Map class names to what renaming and merging have made of them."""
        with self._database.reading() as db:
            table = ClassTable(db)
        return {name: table.name_now(name) for name in names}

    def ensure_classes(self, names: Iterable[str]) -> None:
        """Add, outside the history, those of a model's classes that the project has never had."""
        with self._database.writing() as db:
            classes.ids_for(db, names)

    def add_class(self, name: str) -> ObjectClass:
        with self._step("Add class") as recorder:
            class_id = classes.add(recorder, name)
            return ClassTable(recorder.db).with_id(class_id)

    def rename_class(self, class_id: int, name: str) -> None:
        with self._step("Rename class") as recorder:
            classes.rename(recorder, class_id, name)

    def recolour_class(self, class_id: int, colour: str) -> None:
        with self._step("Recolour class") as recorder:
            classes.recolour(recorder, class_id, colour)

    def set_role(self, class_id: int, role: Role) -> None:
        with self._step("Set role") as recorder:
            recorder.update("classes", class_id, {"role": role})

    def merge_class(self, class_id: int, into: int) -> None:
        with self._step("Merge classes") as recorder:
            classes.merge(recorder, class_id, into)

    def remove_unused_classes(self, names: Iterable[str]) -> int:
        """Remove those of these classes that nothing is labelled with, and count them."""
        with self._step("Remove classes") as recorder:
            return classes.remove_unused(recorder, names)

    # History

    def undo(self) -> Step | None:
        """Take back the latest step and return it, or None if there is none."""
        return self._replay(forwards=False)

    def redo(self) -> Step | None:
        return self._replay(forwards=True)

    def next_undo(self) -> Step | None:
        with self._database.reading() as db:
            return history.peek(db, forwards=False)

    def next_redo(self) -> Step | None:
        with self._database.reading() as db:
            return history.peek(db, forwards=True)

    @contextmanager
    def _step(self, label: str, item: int | None = None) -> Iterator[Recorder]:
        with self._database.writing() as db:
            recorder = Recorder(db)
            yield recorder
            recorder.add_to_history(Step(label, item))

    def _replay(self, *, forwards: bool) -> Step | None:
        with self._database.writing() as db:
            step = history.replay(db, forwards=forwards)
            if step and step.item is not None:
                advance_revision(db, step.item)
                if picture := select_row(db, "items", step.item)["traced_from"]:
                    advance_revision(db, picture)
            return step

    def _page(self, db: sqlite3.Connection, item: int) -> InkPage:
        if select_row(db, "items", item)["kind"] != Kind.INK:
            raise InkappError("A picture holds no ink. Choose a drawing.")
        return read_page(db, self._strokes, item)

    def _reread(self, db: sqlite3.Connection, page: AnyPage) -> AnyPage:
        if isinstance(page, PicturePage):
            return picture_rows.read_page(db, self._shapes, page.item, page)
        return read_page(db, self._strokes, page.item, page)

    def _write_edit(self, recorder: Recorder, page: AnyPage) -> AnyPage:
        written, status = self._write(recorder, page)
        if status is not Status.FLAGGED and recorder.has_changes:
            recorder.update("items", page.item, {"status": Status.IN_PROGRESS})
        return written

    def _write(self, recorder: Recorder, page: AnyPage) -> tuple[AnyPage, Status]:
        """Store the page unless it was edited from an old snapshot. Return it and its status."""
        state = select_row(recorder.db, "items", page.item)
        if state["revision"] != page.revision:
            raise InkappError("The item changed during this edit. Open it again, then repeat it.")
        if isinstance(page, PicturePage):
            return picture_rows.write_page(recorder, self._shapes, page), Status(state["status"])
        return write_page(recorder, self._strokes, page), Status(state["status"])
