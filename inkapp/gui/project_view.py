"""What the window shows while a project is open: its parts, laid out and wired together."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QShortcut
from PySide6.QtWidgets import QSplitter, QWidget

from inkapp.gui import thumbnails
from inkapp.gui.actions import Actions, Handlers
from inkapp.gui.canvas.pointer import ZOOM_STEP
from inkapp.gui.class_commands import ClassCommands
from inkapp.gui.commands import CLASS_KEYS, Command
from inkapp.gui.ink import wording
from inkapp.gui.ink.editor import InkEditor
from inkapp.gui.ink.suggestions import Suggestions
from inkapp.gui.ink.thumbnail import thumbnail
from inkapp.gui.item_list import ItemList
from inkapp.gui.jobs import Jobs
from inkapp.gui.panels.items import ItemsPanel
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.side import SidePanel
from inkapp.gui.panels.stage import Stage
from inkapp.gui.panels.status import StatusLine
from inkapp.gui.panels.widgets import column, counted
from inkapp.gui.review import Review
from inkapp.gui.settings import Settings
from inkapp.gui.workspace import Workspace
from inkapp.project.items import Item
from inkapp.project.pieces import Pieces
from inkapp.project.project import Project
from inkapp.tasks.projects import load_page

PANEL_WIDTHS = (240, 860, 250)


class ProjectView(QWidget):
    """`handlers_changed` is sent whenever `handlers` may give a different answer."""

    handlers_changed = Signal()

    def __init__(
        self,
        project: Project,
        items: Sequence[Item],
        actions: Actions,
        settings: Settings,
        notice: Notice,
    ) -> None:
        super().__init__()
        self._settings, self._notice = settings, notice
        self._object_ink: list[Pieces] = []
        self._store_error = ""
        self.workspace = workspace = Workspace(project, self)
        self.items = ItemList(items, self)
        self.stage = Stage(actions)
        self.editor = InkEditor(workspace, self.stage.canvas, actions, settings)
        self.review = Review(workspace, self.items, self.stage.prompt)
        self.jobs = Jobs(workspace, notice, self)
        self.suggestions = Suggestions(
            workspace, self.items, self.editor.scene, self.stage.canvas, actions[Command.SHOW_GRAPH]
        )
        self._classes = ClassCommands(workspace, self.stage.prompt, self.editor.choose_class)
        self._thumbnails = thumbnails.Thumbnails(self._draw_thumbnail, self)
        self.left = ItemsPanel(workspace, self.items, self._thumbnails, actions)
        self.right = SidePanel(actions, self.jobs.worker)
        self.status = StatusLine()
        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._lay_out()
        self._connect()
        self._refresh()

    def handlers(self) -> Handlers:
        workspace, canvas, marked = self.workspace, self.stage.canvas, self.right.classes.marked
        handlers: Handlers = {
            **self.editor.handlers(),
            **self.review.handlers(),
            **self.jobs.handlers(),
            **self._classes.handlers(None if marked is None else workspace.classes[marked]),
            Command.ZOOM_IN: partial(canvas.zoom, ZOOM_STEP),
            Command.ZOOM_OUT: partial(canvas.zoom, 1 / ZOOM_STEP),
        }
        if workspace.store_error or workspace.project.next_undo():
            handlers[Command.UNDO] = workspace.undo
        if workspace.project.next_redo():
            handlers[Command.REDO] = workspace.redo
        return handlers

    def finish_work(self) -> bool:
        """End any gesture that is under way, and tell whether all work is then stored."""
        self.stage.canvas.end_gesture()
        return self.workspace.is_stored()

    def shut(self) -> None:
        """Stop the workers and let go of the project."""
        self._settings.save_layout("panels", self._splitter.saveState())
        for part in (self.suggestions, self.jobs.worker, self._thumbnails, self.workspace):
            part.close()
        self.workspace.project.close()

    def _lay_out(self) -> None:
        for panel in (self.left, self.stage, self.right):
            self._splitter.addWidget(panel)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes(PANEL_WIDTHS)
        self._splitter.restoreState(self._settings.layout("panels"))
        layout = column(self._splitter, self.status, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.stage.canvas)

    def _connect(self) -> None:
        self.workspace.remarked.connect(self.status.remark)
        self.workspace.item_updated.connect(self._update_item)
        self.workspace.item_opened.connect(self.stage.prompt.dismiss)
        self.editor.changed.connect(self._refresh)
        self.editor.scene.strokes_changed.connect(self._renew_thumbnail)
        self.suggestions.failed.connect(self._notice.warn)
        self._thumbnails.ready.connect(self._update_item)
        self.items.modelReset.connect(self.handlers_changed)
        self.left.search.left.connect(self.setFocus)
        self.right.class_marked.connect(self.handlers_changed)
        self.right.classes.table.chosen.connect(self._class_clicked)
        self.right.objects.table.chosen.connect(
            lambda row: self.editor.go_to(self._object_ink[row])
        )
        for rank, key in enumerate(CLASS_KEYS):
            shortcut = QShortcut(key, self, context=Qt.ShortcutContext.WindowShortcut)
            shortcut.activated.connect(partial(self._classes.choose_by_rank, rank))

    def _refresh(self) -> None:
        workspace, scene, objects = self.workspace, self.editor.scene, self.right.objects
        self.right.classes.show_entries(wording.class_entries(workspace.classes, scene))
        entries = wording.object_entries(scene)
        self._object_ink = list(entries)
        objects.show_entries(list(entries.values()))
        objects.summary.setText(counted(len(entries), "symbol") if entries else "")
        selected = scene.selection
        objects.table.mark(self._object_ink.index(selected) if selected in entries else None)
        self.right.model.summary.setText(self.jobs.model_name())
        self._advise()
        self.handlers_changed.emit()

    def _advise(self) -> None:
        workspace, page = self.workspace, self.workspace.page
        caption = workspace.problem
        if page is not None:
            item, remains = self.items[page.item], self.items.work_remains
            delay = self.suggestions.delay(page)
            self.status.advise(wording.advice(self.editor, page, item, remains, delay))
        elif workspace.item is None:
            caption = "There are no InkML files in this folder."
            self.status.advise(f"{Command.NEW_PAGE.key_name} starts a blank page.")
        elif workspace.problem:
            self.status.advise(f"This item cannot be read. {Command.SKIP.key_name} skips it.")
        self.stage.caption.setText(caption)
        self.stage.caption.setVisible(bool(caption))
        self.status.show_stored(not workspace.store_error)
        if workspace.store_error != self._store_error:
            self._store_error = workspace.store_error
            self._notice.warn(self._store_error)

    def _class_clicked(self, row: int) -> None:
        if self.editor.scene.selection:
            self._classes.choose_by_rank(row)

    def _update_item(self, item: int) -> None:
        self.items.put(self.workspace.project.item(item))

    def _draw_thumbnail(self, item: int) -> QImage:
        strokes = load_page(self.workspace.project, item).strokes
        return thumbnail(strokes, thumbnails.SIZE * 2)  # Twice the size, for dense displays.

    def _renew_thumbnail(self) -> None:
        if self.workspace.page is not None:
            self._thumbnails.renew(self.workspace.page.item)
