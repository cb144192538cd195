"""Turning gestures and commands into edits of the picture in hand."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Figure, Mask, Polygon, Scribble, Shape
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.editor import PASTE_SHIFT
from inkapp.gui.picture.scene import PictureScene, Preview
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.project import skeletons
from inkapp.project.classes import PALETTE, ObjectClass
from inkapp.project.edits import hint_edits, object_edits, review, similar_edits
from inkapp.project.objects import Origin, PictureObject, TraitsChange, by_id
from inkapp.project.page import NotReady, Request
from inkapp.project.picture_page import SIMILAR, Hint, PicturePage
from inkapp.proposers.table import CLEAN, INK
from inkapp.tasks.batch.running import counted

FIRST_CLASS = "object"
"""The class that is made for whoever starts labelling before naming any."""

Edit = Callable[..., PicturePage]


class PictureEdits(QObject):
    """The edits of a picture. Each is one step to undo.

    An edit may be queued, so it takes the tools' class when its turn comes, and not before.
    """

    class_taken = Signal()

    def __init__(self, workspace: Workspace, scene: PictureScene, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._class_id: int | None = None
        self._workspace, self._scene, self._canvas = workspace, scene, canvas
        self._copied: tuple[PicturePage, list[PictureObject]] | None = None
        self._worker = Worker("edit", self)

    @property
    def class_name(self) -> str:
        return self._class.name if self._class else FIRST_CLASS

    @property
    def colour(self) -> str:
        return self._class.colour if self._class else PALETTE[0]

    @property
    def scribble_colour(self) -> str:
        ink = self._scene.page and self._scene.page.class_asked_of(CLEAN)
        return self._scene.badges[ink].colour if ink and ink in self._scene.badges else self.colour

    def handlers(self, page: PicturePage) -> Handlers:
        handlers: Handlers = {}
        if self._copied:
            handlers[Command.PASTE] = partial(self._paste, page, *self._copied)
        if page.hints or page.suggested or page.request or self._workspace.is_waiting:
            handlers[Command.CONFIRM] = partial(self._edit, "Confirm", hint_edits.confirm)
        if page.can_read_again or self._workspace.is_waiting:
            read_again = partial(self._edit, "Next reading", hint_edits.read_again)
            handlers[Command.NEXT_READING] = read_again
        if ids := self._scene.selection:
            handlers |= {
                Command.DELETE: partial(self._edit, "Delete", review.reject, ids),
                Command.GROUP: partial(self._in_background, "Group", object_edits.group, ids),
                Command.UNGROUP: partial(self._in_background, "Ungroup", object_edits.ungroup, ids),
                Command.COPY: partial(self._copy, page),
            }
            if chosen := {each.id for each in self._scene.selected if not each.is_confirmed}:
                handlers[Command.CONFIRM] = partial(self._edit, "Confirm", review.confirm, chosen)
                handlers[Command.REJECT] = partial(self._edit, "Reject", review.reject, chosen)
            elif not (page.hints or page.request):
                handlers.pop(Command.CONFIRM, None)
        elif page.hints or page.request or page.suggested:
            handlers[Command.DELETE] = partial(self._discard, page)
        return handlers

    def close(self) -> None:
        self._worker.close()

    def take_class(self, class_id: int) -> None:
        """Turn to a new object of a class, once any input that came earlier is through."""

        def take() -> None:
            self._class_id = class_id
            self._scene.select(())
            self.class_taken.emit()

        self._workspace.attempt(take)

    def hint(self, shape: Figure, includes: bool) -> None:
        def add(page: PicturePage) -> PicturePage:
            return hint_edits.add(page, Hint(self.class_name if includes else None, shape))

        if shape.mask(self._scene.frame):
            self._scene.select(())
            self._edit(f"Hint with a {shape.name}", add, preview=Preview(shape, includes))

    def paint(self, track: Scribble, is_new: bool = False) -> None:
        def paint(page: PicturePage) -> PicturePage:
            if is_new:
                return object_edits.paint(page, (), self.class_name, track.mask(page.frame))
            return object_edits.brush(page, self._scene.selection, self.class_name, track)

        self._make("Paint", paint, preview=Preview(track))

    def fill(self, place: Floats) -> None:
        def fill(page: PicturePage) -> PicturePage:
            return object_edits.fill(page, ids, self.class_name, pixel.left, pixel.top)

        ids, pixel = self._scene.selection, Bounds.around(place[None]) & self._scene.frame
        if not pixel.is_empty:
            self._in_background("Fill", fill)

    def erase(self, track: Scribble) -> None:
        """Remove the hints under a track, or if there are none, take its pixels from masks."""

        def erase(page: PicturePage) -> PicturePage:
            rubbed = track.mask(page.frame | track.bounds)
            if hints := [hint for hint in page.hints if hint.shape.is_touched(rubbed)]:
                return hint_edits.remove(page, hints)
            masks = {each.id for each in self._scene.selected if isinstance(each.shape, Mask)}
            return object_edits.rub_out(page, masks, rubbed.mask(page.frame))

        self._edit("Erase", erase, preview=Preview(track, includes=False))

    def add_figure(self, figure: Shape) -> None:
        def add(page: PicturePage) -> PicturePage:
            return object_edits.add(page, PictureObject(self.class_name, figure))

        if figure.mask(self._scene.frame):
            self._make(f"Add {figure.name}", add, preview=Preview(figure), is_figure=True)

    def outline(self, polygon: Polygon) -> None:
        """Add a polygon, to the object that it touches up or else as a new one."""

        def add(page: PicturePage) -> PicturePage:
            return object_edits.outline(page, self.class_name, polygon)

        if polygon.mask(self._scene.frame):
            self._make("Add polygon", add, preview=Preview(polygon), is_figure=True)

    def add_area(self, polygon: Polygon) -> None:
        self._in_background("Add a polygon", object_edits.add_area, self._scene.selection, polygon)

    def subtract_area(self, polygon: Polygon) -> None:
        ids = self._scene.selection
        self._in_background("Subtract a polygon", object_edits.subtract_area, ids, polygon)

    def cut(self, path: Floats) -> None:
        self._in_background("Cut", object_edits.cut, self._scene.selection, path)

    def convert(self, name: str) -> None:
        ids = self._scene.selection
        self._in_background(f"Convert to {name}", object_edits.convert, ids, name, count=0)

    def clean(self, then: Callable[[], object]) -> None:
        """Begin to clean the scan, with the class of its ink in hand."""

        def began() -> None:
            self._take_class_asked_of(CLEAN)
            then()

        self._edit(Command.CLEAN_SCAN.title, hint_edits.ask, Request(CLEAN, INK), then=began)

    def find_similar(self, is_selecting: bool) -> None:
        """Begin a search. Other tools select what they draw, which singles no object out."""

        def ask(page: PicturePage) -> PicturePage:
            selected = self._scene.selected
            if not is_selecting and [each.is_confirmed for each in selected] == [True]:
                return similar_edits.ask(page, (), selected[0].class_name)
            return similar_edits.ask(page, self._scene.selection, self.class_name)

        self._edit(Command.FIND_SIMILAR.title, ask, then=self.join_search)

    def join_search(self) -> None:
        """Take the class that the page's search is for, so that what is drawn is an example."""
        if self._scene.page and self._scene.page.class_asked_of(SIMILAR):
            self._take_class_asked_of(SIMILAR)

    def reshape(self, shape: Shape, label: str = "Reshape") -> None:
        self._edit(label, object_edits.reshape, *self._scene.selection, shape)

    def move(self, shift: Floats) -> None:
        self._edit("Move", object_edits.move, self._scene.selection, *shift)

    def reject_first(self, ids: Sequence[int]) -> None:
        """Reject the first of these objects that is a suggestion."""

        def reject(page: PicturePage) -> PicturePage:
            suggested = {each.id for each in page.suggested}
            if (first := next((key for key in ids if key in suggested), None)) is None:
                raise InkappError("No suggestion is there to reject.")
            return review.reject(page, [first])

        self._edit("Reject", reject)

    def nudge(self, dx: int, dy: int) -> None:
        """Move the selection. A run of nudges is one step to undo."""
        ids = self._scene.selection
        move = partial(object_edits.move, ids=ids, dx=dx, dy=dy)
        self._workspace.edit(PicturePage, "Nudge", move, run=ids)

    def set_class(self, chosen: ObjectClass) -> None:
        """Give the selection a class, which the tools then have too."""

        def take() -> None:
            self._class_id = chosen.id
            self.class_taken.emit()

        ids = self._scene.selection
        self._edit("Set class", object_edits.set_class, ids, chosen.name, then=take)

    def set_traits(self, label: str, change: TraitsChange) -> None:
        self._edit(label, object_edits.set_traits, self._scene.selection, change)

    @property
    def _class(self) -> ObjectClass | None:
        classes = self._workspace.classes
        chosen = (each for each in classes if each.id == self._class_id)
        return next(chosen, classes[0] if classes else None)

    def _take_class_asked_of(self, proposer: str) -> None:
        name = self._scene.page and self._scene.page.class_asked_of(proposer)
        self._class_id = next((c.id for c in self._workspace.classes if c.name == name), None)
        self._scene.select(())
        self.class_taken.emit()

    def _copy(self, page: PicturePage) -> None:
        self._copied = page, self._scene.selected
        self._workspace.reload()

    def _paste(self, page: PicturePage, source: PicturePage, objects: list[PictureObject]) -> None:
        def refitted(each: PictureObject) -> PictureObject:
            """The class's skeleton may have changed since the copy was taken."""
            old, new = (skeletons.of_class(p.classes, each.class_name) for p in (source, page))
            return each.but(shape=skeletons.refitted(each.shape, old, new or old, each.class_name))

        def paste(onto: PicturePage) -> PicturePage:
            return object_edits.paste(onto, map(refitted, objects), shift)

        shift = PASTE_SHIFT / self._canvas.view.scale if source.item == page.item else 0
        self._make("Paste", paste, count=len(objects))

    def _discard(self, page: PicturePage) -> None:
        def tell() -> None:
            rejected = f"Rejected {counted(len(page.suggested), 'suggestion')}. "
            self._workspace.announced.emit(rejected + with_keys("{UNDO} takes that back."))

        if page.hints or page.request:
            self._edit("Discard", hint_edits.discard)
        else:
            self._edit("Reject", review.reject, {each.id for each in page.suggested}, then=tell)

    def _edit(
        self,
        label: str,
        edit: Edit,
        *arguments: object,
        then: Callable[[], object] | None = None,
        preview: Preview | None = None,
    ) -> None:
        self._workspace.edit(PicturePage, label, lambda page: edit(page, *arguments), then, preview)

    def _make(
        self,
        label: str,
        edit: Edit,
        *arguments: object,
        count: int = 1,
        preview: Preview | None = None,
        is_figure: bool = False,
    ) -> None:
        """Edit, and select the last `count` objects that the user has thereby made or changed."""
        made: list[int] = []

        def make(page: PicturePage) -> PicturePage:
            edited, old = edit(page, *arguments), by_id(page.shown)
            made[:] = [each.id for each in edited.objects if _is_worked(each, old.get(each.id))]
            return edited

        def select() -> None:
            if count and made:
                self._scene.select(made[-count:], just_drawn=is_figure)

        self._edit(label, make, then=select, preview=preview)

    def _in_background(self, label: str, edit: Edit, *arguments: object, count: int = 1) -> None:
        slow = _SlowEdit(lambda page: edit(page, *arguments), self._worker, self._workspace.reload)
        self._make(label, slow, count=count)


def _is_worked(new: PictureObject, old: PictureObject | None) -> bool:
    """A model's region that only gave way to the edit was not."""
    if old is None or old.state is not new.state:
        return True
    return new.origin is Origin.USER and new.shape is not old.shape


class _SlowEdit:
    """An edit that may visit every pixel. It keeps its place in the queue while a worker makes it.

    `retry` is called when it is worth applying again.
    """

    def __init__(self, edit: Edit, worker: Worker, retry: Callable[[], object]) -> None:
        self._edit, self._worker, self._retry = edit, worker, retry
        self._revision: int | None = None
        self._outcome: PicturePage | InkappError = NotReady()

    def __call__(self, page: PicturePage) -> PicturePage:
        if page.revision != self._revision:
            page.require_answer()
            self._revision, self._outcome = page.revision, NotReady()
            self._worker.cancel()
            self._worker.submit(lambda _: self._edit(page), self._finish, self._fail)
        if isinstance(self._outcome, InkappError):
            raise self._outcome
        return self._outcome

    def _finish(self, outcome: PicturePage | InkappError) -> None:
        self._outcome = outcome
        self._retry()

    def _fail(self, reason: str) -> None:
        self._finish(InkappError(reason))
