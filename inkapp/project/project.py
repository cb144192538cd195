"""A folder of source files, and the one SQLite file that keeps the work done on them."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from inkapp.errors import InkappError
from inkapp.ink.recognition import Recognition
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.project import classes, history, symbol_edits
from inkapp.project.classes import ClassTable, ObjectClass
from inkapp.project.database import Database, insert_row, select_row, update_row
from inkapp.project.history import Recorder, Step
from inkapp.project.items import Item, Status, item_from_row
from inkapp.project.page import ConfirmedSymbol, Origin, Page
from inkapp.project.page_rows import advance_revision, read_page, write_page, write_suggestion
from inkapp.project.pieces import is_fully_labelled
from inkapp.project.stroke_rows import StrokeRows

PROJECT_FILE = "inkapp.sqlite"


class Project:
    """Each method is one transaction, and any thread may call it. Faults raise `InkappError`.

    Items and classes are named by id. An edit is stored by the time that its method returns.
    """

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        """Open the folder's project, or start one there."""
        self.folder = folder.absolute()
        self._database = Database(folder / PROJECT_FILE, read_only=read_only)
        self._strokes = StrokeRows()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    # Items

    def items(self) -> tuple[Item, ...]:
        """Return every item, in the order in which they were added."""
        with self._database.reading() as db:
            return tuple(map(item_from_row, db.execute("SELECT * FROM items ORDER BY id")))

    def item(self, item: int) -> Item:
        with self._database.reading() as db:
            return item_from_row(db.execute("SELECT * FROM items WHERE id = ?", (item,)).fetchone())

    def add_files(self, paths: Iterable[str]) -> None:
        """Add an item for each relative path that has none. The files are not read."""
        with self._database.writing() as db:
            known = {row["path"] for row in db.execute("SELECT path FROM items")}
            new = [(path,) for path in paths if path not in known]
            db.executemany("INSERT INTO items (path) VALUES (?)", new)

    def add_page(self) -> Item:
        """Add a blank page to draw on."""
        with self._database.writing() as db:
            (count,) = db.execute("SELECT count(*) FROM items WHERE path IS NULL").fetchone()
            item = insert_row(db, "items", {"page": count})
        return self.item(item)

    def is_touched(self, item: int) -> bool:
        """Tell whether the user has worked on the item. If so, its source no longer matters."""
        with self._database.reading() as db:
            return _is_touched(db, item)

    def import_drawing(self, item: int, drawing: Drawing, fingerprint: str) -> None:
        """Store what the item's source holds, outside the history, unless the item is touched."""
        confirmed = tuple(
            ConfirmedSymbol(symbol.class_name, merge_pieces(symbol.pieces), origin=Origin.IMPORT)
            for symbol in drawing.symbols
        )
        status = Status.ACCEPTED if is_fully_labelled(drawing) else Status.NEW
        with self._database.writing() as db:
            state = select_row(db, "items", item)
            if _is_touched(db, item) or state["fingerprint"] == fingerprint:
                return
            if state["status"] in (Status.SKIPPED, Status.FLAGGED):
                status = state["status"]
            page = replace(self._page(db, item), suggested=(), solved=False)
            page = replace(page, strokes=drawing.strokes, confirmed=confirmed)
            write_page(Recorder(db), self._strokes, page)
            source = {"status": status, "writer": drawing.writer, "fingerprint": fingerprint}
            update_row(db, "items", item, source)

    def skip(self, item: int) -> None:
        with self._step("Skip", item) as recorder:
            recorder.update("items", item, {"status": Status.SKIPPED})

    def flag(self, item: int, note: str) -> None:
        with self._step("Flag", item) as recorder:
            recorder.update("items", item, {"status": Status.FLAGGED, "note": note})

    # Pages

    def page(self, item: int) -> Page:
        """Return the item as it is stored. `tasks.projects.load_page` reads its source first."""
        with self._database.reading() as db:
            return self._page(db, item)

    def save(self, label: str, page: Page) -> Page:
        """Store an edit of the item's latest page as one undo step, and return the new snapshot.

        The item is then in progress, except that a flagged one keeps its flag.
        """
        with self._step(label, page.item) as recorder:
            flagged = self._write(recorder, page) is Status.FLAGGED
            if recorder.has_changes and not flagged:
                recorder.update("items", page.item, {"status": Status.IN_PROGRESS})
            return self._page(recorder.db, page.item)

    def accept(self, page: Page) -> Page:
        """Confirm all that the page suggests. It is refused while `page.needs_suggestion`."""
        if not page.strokes:
            raise InkappError("This page has no ink to accept. Draw something, or skip it.")
        with self._step("Accept", page.item) as recorder:
            self._write(recorder, symbol_edits.confirm_all(page))
            recorder.update("items", page.item, {"status": Status.ACCEPTED})
            return self._page(recorder.db, page.item)

    def store_suggestion(self, page: Page, recognition: Recognition) -> Page | None:
        """Make what was recognised on `page` the item's suggestion, and return the new snapshot.

        Return None, and store nothing, if the item has changed since `page` was taken.
        """
        with self._database.writing() as db:
            if select_row(db, "items", page.item)["revision"] != page.revision:
                return None
            _, ids = self._strokes.read(db, page.item)
            symbols, exact = recognition.symbols, recognition.exact
            write_suggestion(db, page.item, symbols, ids, exact=exact, solved=True)
            return self._page(db, page.item)

    # Classes. Snapshots hold class names, so take a new one after any of these edits.

    def classes(self) -> tuple[ObjectClass, ...]:
        with self._database.reading() as db:
            return tuple(ClassTable(db))

    def current_names(self, names: Iterable[str]) -> dict[str, str]:
        """Map class names to what renaming and merging have made of them."""
        with self._database.reading() as db:
            table = ClassTable(db)
        return {name: known.name if (known := table.find(name)) else name for name in names}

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

    def merge_class(self, class_id: int, into: int) -> None:
        with self._step("Merge classes") as recorder:
            classes.merge(recorder, class_id, into)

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

    # Models

    def model_id(self) -> int | None:
        """Return the id of the project's own ink model, or None if it has not trained one."""
        query = "SELECT max(id) FROM models WHERE kind = 'ink' AND NOT retired"
        with self._database.reading() as db:
            model: int | None = db.execute(query).fetchone()[0]
            return model

    def model_data(self, model: int) -> bytes:
        with self._database.reading() as db:
            return bytes(select_row(db, "models", model)["data"])

    def add_model(self, data: bytes) -> None:
        """Use this ink model from now on. Pending suggestions are then out of date."""
        with self._database.writing() as db:
            insert_row(db, "models", {"kind": "ink", "data": data})
            db.execute("UPDATE suggestions SET revision = NULL")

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
            return step

    def _page(self, db: sqlite3.Connection, item: int) -> Page:
        return read_page(db, self._strokes, item)

    def _write(self, recorder: Recorder, page: Page) -> Status:
        """Store the page unless it was edited from an old snapshot, and return its status."""
        state = select_row(recorder.db, "items", page.item)
        if state["revision"] != page.revision:
            raise InkappError("The item changed during this edit. Open it again, then repeat it.")
        write_page(recorder, self._strokes, page)
        return Status(state["status"])


def _is_touched(db: sqlite3.Connection, item: int) -> bool:
    """An item that was skipped or flagged before its source could be read holds no work yet."""
    query = """SELECT 1 FROM steps JOIN items ON items.id = steps.item
               WHERE item = ? AND (fingerprint IS NOT NULL OR path IS NULL)"""
    return db.execute(query, (item,)).fetchone() is not None
