"""Turns gestures and commands into edits of the picture in hand."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QObject

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Figure, Mask, Polygon, Scribble, Shape
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.editor import PASTE_SHIFT
from inkapp.gui.picture.scene import PictureScene
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.project.classes import PALETTE, ObjectClass
from inkapp.project.edits import hint_edits, object_edits, review
from inkapp.project.objects import PictureObject, TraitsChange
from inkapp.project.page import Request
from inkapp.project.picture_page import Hint, PicturePage
from inkapp.proposers.table import CLEAN, INK
from inkapp.tasks.batch.running import counted

FIRST_CLASS = "object"
"""The class that is made for whoever starts labelling before naming any."""

Edit = Callable[..., PicturePage]


class PictureEdits(QObject):
    """The edits of a picture. Each method is one step to undo. `class_id` is the tools' class."""

    def __init__(self, workspace: Workspace, scene: PictureScene, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.class_id: int | None = None
        self._workspace, self._scene, self._canvas = workspace, scene, canvas
        self._copied: tuple[int, list[PictureObject]] | None = None
        self._worker = Worker("edit", self)
        self._worker.failed.connect(workspace.remarked)
        workspace.changed.connect(self._drop_queued)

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

    def hint(self, shape: Figure, includes: bool) -> None:
        if shape.mask(self._scene.frame):
            hint = Hint(self.class_name if includes else None, shape)
            self._scene.select(())
            self._edit(f"Hint with a {shape.name}", hint_edits.add, hint)
            if self._workspace.is_waiting:
                self._scene.set_queued((*self._scene.queued, hint))

    def erase_hints(self, hints: Collection[Hint]) -> None:
        self._edit("Erase", hint_edits.remove, hints)

    def paint(self, track: Scribble) -> None:
        pixels = track.mask(self._scene.frame)
        self._make("Paint", object_edits.paint, self._scene.selection, self.class_name, pixels)

    def fill(self, place: Floats) -> None:
        pixel = Bounds.around(place[None]) & self._scene.frame
        if not pixel.is_empty:
            ids = self._scene.selection
            self._in_background("Fill", object_edits.fill, ids, self.class_name, *pixel[:2])

    def rub_out(self, track: Scribble) -> None:
        masks = {each.id for each in self._scene.selected if isinstance(each.shape, Mask)}
        self._edit("Erase", object_edits.rub_out, masks, track.mask(self._scene.frame))

    def add_figure(self, figure: Figure) -> None:
        label = f"Add {figure.name}"
        if figure.mask(self._scene.frame):
            self._make(label, object_edits.add, PictureObject(self.class_name, figure))

    def close_polygon(self) -> None:
        vertices = self._scene.draft
        if len(vertices) < 3:
            self._workspace.remarked.emit("A polygon needs three corners. Click the next.")
        else:
            self._scene.drop_draft()
            self.add_figure(Polygon(vertices))

    def clean(self, then: Callable[[], object]) -> None:
        """Begin to clean the scan, with the class of its ink in hand."""

        def began() -> None:
            ink = self._scene.page and self._scene.page.class_asked_of(CLEAN)
            self.class_id = next((c.id for c in self._workspace.classes if c.name == ink), None)
            self._scene.select(())
            then()

        self._edit(Command.CLEAN_SCAN.title, hint_edits.ask, Request(CLEAN, INK), then=began)

    def reshape(self, shape: Shape) -> None:
        self._edit("Reshape", object_edits.reshape, *self._scene.selection, shape)

    def move(self, shift: Floats) -> None:
        self._edit("Move", object_edits.move, self._scene.selection, *shift)

    def set_class(self, class_name: str) -> None:
        self._edit("Set class", object_edits.set_class, self._scene.selection, class_name)

    def set_traits(self, label: str, change: TraitsChange) -> None:
        self._edit(label, object_edits.set_traits, self._scene.selection, change)

    @property
    def _class(self) -> ObjectClass | None:
        classes = self._workspace.classes
        chosen = (each for each in classes if each.id == self.class_id)
        return next(chosen, classes[0] if classes else None)

    def _copy(self, page: PicturePage) -> None:
        self._copied = page.item, self._scene.selected
        self._workspace.reload()

    def _paste(self, page: PicturePage, source: int, objects: list[PictureObject]) -> None:
        shift = PASTE_SHIFT / self._canvas.view.scale if source == page.item else 0
        self._make("Paste", object_edits.paste, objects, shift, count=len(objects))

    def _discard(self, page: PicturePage) -> None:
        def tell() -> None:
            if not (page.hints or page.request):
                rejected = f"Rejected {counted(len(page.suggested), 'suggestion')}. "
                self._workspace.remarked.emit(rejected + with_keys("{UNDO} takes that back."))

        self._edit("Discard", hint_edits.discard, then=tell)

    def _drop_queued(self) -> None:
        if not self._workspace.is_waiting:
            self._scene.set_queued(())

    def _edit(
        self, label: str, edit: Edit, *arguments: object, then: Callable[[], object] | None = None
    ) -> None:
        self._workspace.edit(PicturePage, label, lambda page: edit(page, *arguments), then)

    def _make(self, label: str, edit: Edit, *arguments: object, count: int = 1) -> None:
        """Edit, and select the last `count` objects that the edit has made or confirmed."""
        made: list[int] = []

        def make(page: PicturePage) -> PicturePage:
            edited, old = edit(page, *arguments), {each.id: each.state for each in page.shown}
            made[:] = [each.id for each in edited.objects if old.get(each.id) is not each.state]
            return edited

        self._edit(
            label, make, then=lambda: self._scene.select(made[-count:] or self._scene.selection)
        )

    def _in_background(self, label: str, edit: Edit, *arguments: object) -> None:
        """Make an edit that may visit every pixel. If another comes first, it is made again."""

        def start() -> None:
            page = self._scene.page
            if page is None or page.item != item:
                raise InkappError(f"{label} was not finished when the picture was left.")
            if page.has_work:
                page.require_answer()
            self._worker.submit(lambda _: edit(page, *arguments), apply)

        def apply(edited: PicturePage) -> None:
            now = self._scene.page
            is_current = now and (now.item, now.revision) == (item, edited.revision)
            if is_current and not self._workspace.is_waiting:
                self._make(label, lambda _: edited)
            else:
                self._workspace.attempt(start)

        item = self._workspace.item
        self._workspace.attempt(start)
