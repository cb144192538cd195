"""A folder of source files, and the one SQLite file that keeps the work done on them."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import Any, Self, cast

from inkapp.errors import InkappError
from inkapp.geometry import Skeleton
from inkapp.ink.diagram.parts import Role
from inkapp.project import classes, items, skeletons
from inkapp.project.checks.store import Checks
from inkapp.project.class_geometry import Geometries, stored_geometries
from inkapp.project.class_list import ClassList, Slot
from inkapp.project.classes import ClassTable, ObjectClass
from inkapp.project.edits import review
from inkapp.project.imports import Imports
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Item, Kind, Status
from inkapp.project.merging.conflicts import Conflicts
from inkapp.project.merging.merges import Merges
from inkapp.project.merging.opinions import Opinions
from inkapp.project.models import Models, shown_classes
from inkapp.project.objects import Object, SourceFields
from inkapp.project.organising.class_edits import ClassEdits
from inkapp.project.organising.item_edits import ItemEdits
from inkapp.project.organising.keys import keys_kept
from inkapp.project.organising.tracings import Tracings, bring_to_front, reviewed_with
from inkapp.project.page import Page, SomePage
from inkapp.project.picture_page import PicturePage
from inkapp.project.records import Records
from inkapp.project.search.bulk import BulkEdits
from inkapp.project.search.listing import Listing, read_listing
from inkapp.project.search.queries import Search
from inkapp.project.settings import ProjectSettings
from inkapp.project.sidecars import Sidecars
from inkapp.project.sources import Sources
from inkapp.project.store import answers, backups, history, source_fields
from inkapp.project.store.database import Database, Row
from inkapp.project.store.history import Recorder, Step
from inkapp.project.store.lock import Lock
from inkapp.project.store.pages import Pages
from inkapp.project.store.signatures import Signature, count_unsigned, sign_since

PROJECT_FILE = "inkapp.sqlite"

_log = logging.getLogger(__name__)

_ACCEPT = "Accept"
_QUICK_STEP_BYTES = 50_000


class Project:
    """An open project. Each method is one transaction, and any thread may call it.

    Items and classes are named by id. An edit is stored by the time that its method returns, and
    faults raise `InkappError`.
    """

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        """Open the folder's project, or start one there.

        Raises:
            InUse: It is open elsewhere, and neither is `read_only`.
            Damaged: `backups.restore` may mend it.
        """
        self.folder, self.read_only = folder.absolute(), read_only
        path = self.folder / PROJECT_FILE
        with ExitStack() as held:
            if not read_only:
                held.enter_context(closing(Lock(path)))
                backups.guard(path)
            self._database = held.enter_context(closing(Database(path, read_only=read_only)))
            self._held = held.pop_all()
        self._opened = Signature.now("")
        self.backups = backups.Backups(self._database)
        if not read_only:
            self._held.callback(self._back_up)
        self.sources = Sources(self._database)
        self.models = Models(self._database)
        self.records = Records(self._database)
        self.settings = ProjectSettings(self._database)
        self.item_edits = ItemEdits(self._database)
        self.tracings = Tracings(self._database)
        self.class_edits = ClassEdits(self._database)
        self._pages = Pages()
        self.imports = Imports(self._database, self._pages)
        self.merges, self.conflicts = Merges(self._database), Conflicts(self._database)
        self.opinions = Opinions(self._database)
        self.sidecars = Sidecars(self._database, self._pages)
        self.search = Search(self._database)
        self.bulk = BulkEdits(self._database, self._pages)
        self.checks = Checks(self._database, self._pages)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._held.close()

    @property
    def writes(self) -> int:
        """How many transactions have changed something since opening. Asking costs nothing."""
        return self._database.writes

    def work_on_copy(self) -> None:
        """Let a project that is only being read take changes, which are lost on closing it."""
        self._database.detach()

    @property
    def author(self) -> str:
        """The name that edits sign labels with. It is empty on opening, whoever made the file."""
        return self._database.author

    @author.setter
    def author(self, name: str) -> None:
        self._database.author = " ".join(name.split())

    def sign_earlier_work(self) -> None:
        """Put the author's name to the labels that were made without one since opening."""
        with self._database.writing() as db:
            sign_since(db, self._opened._replace(author=self.author))

    def sign_all_work(self, name: str) -> None:
        """Put a name, unless it is empty, to all the labels that `count_unsigned` counts."""
        if name := " ".join(name.split()):
            with self._database.writing() as db:
                sign_since(db, Signature(name))

    def count_unsigned(self) -> int:
        """Count the labels that were made here with no name."""
        with self._database.reading() as db:
            return count_unsigned(db)

    def _back_up(self) -> None:
        try:
            self.backups.catch_up()
        except InkappError as error:
            _log.warning("No backup was made. %s", error)

    # Items

    def items(self, *, with_removed: bool = False) -> tuple[Item, ...]:
        """Return every item, in the order in which they were added. See also `tracings`."""
        with self._database.reading() as db:
            return items.read_items(db, with_removed=with_removed)

    def listing(self, near: int | None = None) -> Listing:
        """Outline every entry, or in a time that does not grow with the project, those near one."""
        with self._database.reading() as db:
            return read_listing(db, near)

    def item(self, item: int) -> Item:
        with self._database.reading() as db:
            return items.read_item(db, item)

    def source_fields(self, item: int) -> SourceFields:
        """Return what imported files said of an item that inkapp does not use."""
        with self._database.reading() as db:
            return source_fields.of_item(db, item)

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

    def skip(self, item: int) -> None:
        self._set_aside("Skip", item, {"status": Status.SKIPPED})

    def flag(self, item: int, note: str) -> None:
        self._set_aside("Flag", item, {"status": Status.FLAGGED, "note": note})

    def _set_aside(self, label: str, item: int, values: Row) -> None:
        with self._step(label, item) as recorder:
            for side in reviewed_with(recorder.db, item):
                recorder.update("items", side, values)

    # Pages

    def page(self, item: int) -> InkPage:
        """Return a drawing as it is stored. `tasks.projects.loading` reads its source first."""
        if not isinstance(page := self.any_page(item), InkPage):
            raise InkappError("A picture holds no ink. Choose a drawing.")
        return page

    def picture_page(self, item: int) -> PicturePage:
        return cast(PicturePage, self.any_page(item))

    def any_page(self, item: int) -> Page[Any]:
        with self._database.reading() as db:
            return cast(Page[Any], self._pages.read(db, item))

    def refreshed(self, page: SomePage) -> SomePage:
        """Return the item's latest snapshot, reading only what has changed since this one."""
        with self._database.reading() as db:
            return self._pages.reread(db, page)

    def save(self, label: str, page: SomePage, *, joins: bool = False) -> SomePage:
        """Store an edit of the item's latest page as one undo step, and return the new snapshot.

        The item is then in progress, unless it is accepted or flagged. An edit that `joins` becomes
        a part of the newest step, if that is one like it.
        """
        with self._step(label, page.item, work=True, joins=joins) as recorder:
            return self._pages.reread(recorder.db, self._pages.write_edit(recorder, page))

    def save_with_acceptance(self, drawing: int, page: PicturePage) -> None:
        """Store an edit of a picture, to be undone together with accepting its tracing."""
        with self._step(_ACCEPT, drawing, work=True, joins=True) as recorder:
            self._pages.write_edit(recorder, page)

    def accept(self, page: SomePage, *, partial: bool | None = None) -> SomePage:
        """Confirm all that the page shows. If `partial`, whatever is unmarked stays unknown."""
        if isinstance(page, InkPage) and not page.strokes:
            raise InkappError("This page has no ink to accept. Draw something, or skip it.")
        if partial is None and not page.accepted and (problem := self.sidecars.problem(page.item)):
            raise InkappError(f"{problem} To do without its labels, accept it as complete.")
        partial = review.is_partial_by_default(page) if partial is None else partial
        with self._step(_ACCEPT, page.item, work=True) as recorder:
            written = self._pages.write_acceptance(recorder, page, partial)
            bring_to_front(recorder, page.item)
            return self._pages.reread(recorder.db, written)

    def store_answer(
        self, page: SomePage, objects: Sequence[Object], *, exact: bool = False
    ) -> SomePage | None:
        """Make these suggestions the answer to the page's question, and return the new snapshot.

        Return None, and store nothing, if the item, its models or a skeleton has changed since.
        """
        with self._database.writing() as db:
            if not answers.is_current(db, page) or skeletons.have_changed(db, page.classes):
                return None
            self._pages.write_answer(db, page, objects, exact=exact)
        return self.refreshed(page)

    # Classes. Snapshots hold class names, so take a new one after any of these edits.

    def classes(self) -> tuple[ObjectClass, ...]:
        """List the dataset's classes, in the order of their ids in exports."""
        with self._database.reading() as db:
            return tuple(ClassTable(db))

    def class_list(self) -> ClassList:
        """List their names, with what imported files said of them and of the dataset."""
        with self._database.reading() as db:
            return source_fields.class_list(db)

    def class_numbering(self) -> list[Slot]:
        """List their names, and the ids that merging or removing has left vacant."""
        with self._database.reading() as db:
            return classes.numbering(db)

    def classes_for(self, kind: Kind) -> tuple[ObjectClass, ...]:
        """List the dataset's classes and those that the models for a kind of item can suggest."""
        with self._database.reading() as db:
            return shown_classes(db, kind)

    def geometries(self, names: Iterable[str] | None = None) -> Geometries:
        """Tell which of these classes, or of all, are regions, and the shapes of the others."""
        with self._database.reading() as db:
            return stored_geometries(db, names)

    def current_names(self, names: Iterable[str]) -> dict[str, str]:
        """Map class names to what renaming and merging have made of them."""
        with self._database.reading() as db:
            table = ClassTable(db)
        return {name: table.name_now(name) for name in names}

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

    def set_geometry(self, class_id: int, geometry: str | None) -> None:
        """Choose what a class is learned and suggested as. With None, its labels decide."""
        with self._step("Set geometry") as recorder:
            recorder.update("classes", class_id, {"geometry": geometry})

    def set_skeleton(self, class_id: int, skeleton: Skeleton, origins: skeletons.Origins) -> None:
        with self._step("Change skeleton") as recorder:
            skeletons.change(recorder, class_id, skeleton, origins)

    def merge_class(self, class_id: int, into: int, kind: Kind = Kind.INK) -> None:
        """The other classes keep the keys that they have on this kind of item."""
        with (
            self._step("Merge classes") as recorder,
            keys_kept(recorder, lambda: self.classes_for(kind)),
        ):
            skeletons.merge(recorder, class_id, into)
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

    def is_slow_to_replay(self, *, forwards: bool) -> bool:
        """Tell whether the next undo, or redo, changes some hundreds of rows or more."""
        with self._database.reading() as db:
            return history.next_size(db, forwards=forwards) > _QUICK_STEP_BYTES

    def _step(
        self, label: str, item: int | None = None, *, work: bool = False, joins: bool = False
    ) -> AbstractContextManager[Recorder]:
        return history.recording(self._database, Step(label, item, work), joins=joins)

    def _replay(self, *, forwards: bool) -> Step | None:
        with self._database.writing() as db:
            changed = history.next_items(db, forwards=forwards)
            step = history.replay(db, skeletons.follow_replay, forwards=forwards)
            answers.advance_revision(db, *changed)
            answers.update_doubt(db, *changed)
            if step and step.item is None:
                self.search.catch_up(changed)
            return step
