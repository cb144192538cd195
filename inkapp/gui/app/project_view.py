"""What the window shows while a project is open: its parts, laid out and wired together."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QWidget

from inkapp.gui.app.author import AuthorQuestion
from inkapp.gui.app.exporting import Exporting
from inkapp.gui.app.guide import Guide, queue_advice
from inkapp.gui.app.jobs import Jobs
from inkapp.gui.app.learning import Learning
from inkapp.gui.app.page_export import PageExport
from inkapp.gui.app.settings import Settings
from inkapp.gui.app.toolbars import Toolbars
from inkapp.gui.canvas.pointer import ZOOM_STEP
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.class_edits import ClassEditCommands
from inkapp.gui.commands.classes import ClassCommands
from inkapp.gui.commands.items import ItemCommands
from inkapp.gui.commands.models import ModelCommands, model_name
from inkapp.gui.commands.review import Review, verdict
from inkapp.gui.commands.table import INK_ONLY, PICTURE_ONLY, Command, with_keys
from inkapp.gui.commands.tracing import Tracing
from inkapp.gui.commands.traits import TraitCommands, set_value
from inkapp.gui.dataset import thumbnails
from inkapp.gui.dataset.doubts import DoubtTour, ObjectFinder, Rater
from inkapp.gui.dataset.gallery.view import Gallery
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.dataset.panel import ItemsPanel
from inkapp.gui.dataset.statistics.view import StatisticsView
from inkapp.gui.dataset.thumbnails import item_thumbnail
from inkapp.gui.dataset.views import DatasetViews
from inkapp.gui.editor import Editor
from inkapp.gui.ink.diagram_commands import DiagramCommands
from inkapp.gui.ink.editor import InkEditor
from inkapp.gui.panels.dashboard.panel import Dashboard
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.panes import Panes
from inkapp.gui.panels.side import SidePanel
from inkapp.gui.panels.stage import Stage
from inkapp.gui.panels.status import StatusLine
from inkapp.gui.panels.widgets import column
from inkapp.gui.picture.editor import PictureEditor
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.teams.commands import TeamCommands
from inkapp.gui.words.reading import Reading
from inkapp.gui.words.review import WordReview, reading_advice
from inkapp.gui.workspace import Workspace
from inkapp.project.classes import ObjectClass
from inkapp.project.items import Kind, Status
from inkapp.project.models import ModelRole
from inkapp.project.organising.keys import KEYS
from inkapp.project.page import Page
from inkapp.project.project import Project
from inkapp.project.search.listing import Listing
from inkapp.project.settings import Switch
from inkapp.tasks.model_choice import role_in_hand

_SWITCHES = {Command.KEEP_SUGGESTING: Switch.SUGGESTING, Command.KEEP_LEARNING: Switch.LEARNING}


class ProjectView(QWidget):
    """The window's contents while a project is open.

    It is ready once `building` has been run through, which pauses where the window may take a turn.
    `handlers_changed` is sent whenever `handlers` may give a different answer.
    """

    handlers_changed = Signal()

    def __init__(
        self,
        project: Project,
        listing: Listing,
        actions: Actions,
        settings: Settings,
        notice: Notice,
    ) -> None:
        super().__init__()
        self._actions, self._notice = actions, notice
        self.workspace = workspace = Workspace(project, self)
        self.items = ItemList(project, listing, self)
        workspace.changed.connect(self._look_ahead)  # First, as `Suggestions` goes by it.
        self.building = self._build(settings)

    def _build(self, settings: Settings) -> Iterator[None]:
        workspace, actions, notice = self.workspace, self._actions, self._notice
        project = workspace.project
        self.stage = Stage(actions)
        self.views = DatasetViews(self.stage, actions)
        self.suggestions = suggestions = Suggestions(workspace, self.items, self.stage.canvas)
        self.ink_editor = InkEditor(workspace, suggestions, self.stage.canvas, actions, settings)
        self.picture_editor = PictureEditor(
            workspace, self.items, suggestions, self.stage.canvas, actions, settings
        )
        self.learning = Learning(workspace)
        self.jobs = Jobs(workspace, notice, self)
        self.tracing = Tracing(workspace, self.jobs.worker, self.stage.canvas)
        self.review = Review(workspace, self.items, suggestions, self.stage.prompt, self.tracing)
        self.diagram = DiagramCommands(workspace, suggestions, self.ink_editor, self.jobs.worker)
        self.reading = Reading(workspace, suggestions, notice)
        self.words = WordReview(workspace, self.stage.canvas, self.reading)
        self.rater = Rater(workspace, self.items)
        self.gallery = Gallery(
            workspace, self.items, self.rater, self.views, self.stage.prompt, actions, settings
        )
        self.views.add("Gallery", self.gallery)
        yield
        self.dashboard = Dashboard(project, self.items, actions)
        self._models = ModelCommands(project, self.jobs, self.learning, self.gallery.findings, self)
        self._tour = DoubtTour(workspace)
        self._finder = ObjectFinder(workspace, lambda sought: self._editor.show_object(sought))
        self._classes = ClassCommands(
            workspace,
            self.stage.prompt,
            lambda chosen: (self.views.current or self._editor).choose_class(chosen),
            self._class_added,
        )
        self._traits = TraitCommands(workspace, self.stage.prompt)
        self._thumbnails = thumbnails.Thumbnails(partial(item_thumbnail, project), self)
        self.left = ItemsPanel(workspace, self.items, self._thumbnails, actions)
        self.exporting = Exporting(workspace, self.left, self.jobs, settings, self)
        self.page_export = PageExport(workspace, settings, notice, self)
        cards = self.picture_editor.point_card, self.picture_editor.panel, self.diagram.card
        self.right = SidePanel(actions, self.jobs.worker, *cards)
        yield
        self.statistics = StatisticsView(workspace, self.views, self._thumbnails)
        self.views.add("Statistics", self.statistics)
        prompt, mark = self.stage.prompt, self.right.classes.table.mark
        self._class_edits = ClassEditCommands(workspace, self.jobs, prompt, mark)
        self.item_edits = ItemCommands(workspace, self.items, self.left, prompt, notice.tell)
        self.author = AuthorQuestion(workspace, settings, prompt)
        self.status = StatusLine(self.stage.canvas)
        self.team = TeamCommands(
            workspace, self.views, self.left, self.jobs, self.stage.prompt, actions
        )
        self._guide = Guide(workspace, self.status, self.stage.caption, notice, self._advice)
        self._toolbars = Toolbars(workspace, self.items, self.stage, actions)
        yield
        self._panes = Panes(settings, self)
        self._lay_out()
        self._connect()
        self._refresh()
        self.learning.catch_up()

    def handlers(self) -> Handlers:
        workspace, marked = self.workspace, self.right.classes.marked
        handlers: Handlers = {
            **self.jobs.handlers(),
            **self.exporting.handlers(),
            **self.team.handlers(),
            **self._models.handlers(self._role),
            **self._classes.handlers(
                None if marked is None else workspace.classes[marked], self._kind
            ),
            **self._class_edits.handlers(marked, self._kind),
            **self.item_edits.handlers(),
            **self.author.handlers(),
            Command.SHOW_MODEL: self._toggle_dashboard,
            Command.KEEP_SUGGESTING: partial(self._turn, Command.KEEP_SUGGESTING),
            Command.KEEP_LEARNING: partial(
                self._turn, Command.KEEP_LEARNING, self.learning.start_over
            ),
        }
        if self._is_picture:
            name = self.picture_editor.placing.class_name
            if marked is not None and self.picture_editor.point_card.isHidden():
                name = workspace.classes[marked].name
            handlers[Command.EDIT_SKELETON] = partial(self._classes.edit_skeleton, name)
        if workspace.next_undo:
            handlers[Command.UNDO] = workspace.undo
        if workspace.next_redo:
            handlers[Command.REDO] = workspace.redo
        if self.views.current is None:
            handlers = self._page_handlers() | handlers | self._editor.handlers()
        return handlers | self.views.handlers() | {Command.NEW_PAGE: self._add_page}

    def _add_page(self) -> None:
        self.views.show_canvas()
        self.review.add_page()

    def _page_handlers(self) -> Handlers:
        """These act on the item in hand, so they rest while the dataset view hides that."""
        return {
            **self._traits.handlers(self._editor),
            **self.review.handlers(),
            **self.tracing.handlers(),
            **self.diagram.handlers(),
            **self.page_export.handlers(),
            **self.words.handlers(self._editor),
            **self._tour.handlers(self._editor),
            Command.ZOOM_IN: partial(self.stage.canvas.zoom, ZOOM_STEP),
            Command.ZOOM_OUT: partial(self.stage.canvas.zoom, 1 / ZOOM_STEP),
        }

    def use_model(self, path: Path) -> None:
        self._models.use(self._kind, path)

    def finish_work(self) -> bool:
        """End any gesture that is under way, and tell whether all work is then stored."""
        self.stage.canvas.end_gesture()
        if self.workspace.is_waiting:
            self.workspace.remarked.emit(with_keys("Input is still waiting. {UNDO} takes it back."))
            return False
        if self.gallery.judging.worker.busy:
            self.workspace.remarked.emit("An edit is being stored. Try again in a moment.")
            return False
        return self.workspace.is_stored() and self.tracing.is_stored()

    def shut(self) -> None:
        """Stop the workers and let go of the project."""
        self._panes.save()
        workers = (
            self.items.worker,
            self.jobs.worker,
            self.exporting.worker,
            self.page_export.worker,
            self.rater.worker,
            self.item_edits.worker,
            self.left.filter.worker,
            self.tracing.worker,
            self.reading.worker,
            self.ink_editor.links.worker,
            self.ink_editor.tidied.worker,
        )
        for part in (
            self.suggestions,
            self.picture_editor,
            self.learning,
            self._thumbnails,
            *workers,
        ):
            part.close()
        self.dashboard.shut()
        self.views.shut()
        self.workspace.close()
        self.workspace.project.close()

    def _lay_out(self) -> None:
        layout = column(self._panes.whole, self.status, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.left.add_footer(self.author)
        self._panes.fill(self.left, self.views, self.dashboard, self.right)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # So any click takes the keys from a field.
        self.setFocusProxy(self.views)

    def _connect(self) -> None:
        self.workspace.item_updated.connect(self._update_item)
        self.workspace.item_opened.connect(self.stage.prompt.dismiss)
        for source in (self.workspace, self.suggestions, self.ink_editor, self.picture_editor):
            source.changed.connect(self._refresh)
        self.picture_editor.panel.offered.connect(self._notice.tell)
        self.suggestions.failed.connect(self._notice.warn)
        for part in (self.learning, self.rater, self.tracing, self.ink_editor.links):
            part.worker.failed.connect(self._notice.warn)
        for worker in self.gallery.workers:
            worker.failed.connect(self._notice.warn)
        for follow in (self.items.reload, self.learning.catch_up, self.dashboard.read_again):
            self.workspace.many_updated.connect(follow)
        self.learning.warned.connect(self._notice.warn)
        self.learning.worker.busy_changed.connect(self._catch_up)
        self.jobs.imported.connect(self.workspace.many_updated)
        self.learning.labels_changed.connect(self.dashboard.read_again)
        self.jobs.worker.busy_changed.connect(self.dashboard.read_again)
        self.dashboard.restoring.connect(self._models.restore)
        self.dashboard.visited.connect(self.views.visit)
        self.views.visited.connect(self._finder.find)
        self.views.changed.connect(self._refresh)
        self.statistics.class_chosen.connect(self.gallery.show_class)
        self.left.table.chosen.connect(self.views.show_canvas)
        self.workspace.changed.connect(self._finder.arrive)
        self._thumbnails.follow(self.workspace)
        self.items.modelReset.connect(self.handlers_changed)
        self.items.modelReset.connect(self._look_ahead)
        self.items.filter_changed.connect(self.handlers_changed)
        for field in (self.left.filter.search, self.right.fields, self.author):
            field.left.connect(self.setFocus)
        self.right.fields.chosen.connect(lambda name, value: set_value(self._editor, name, value))
        self.right.fields.refused.connect(self.workspace.remarked)
        self.right.class_marked.connect(self.handlers_changed)
        self.right.classes.table.chosen.connect(self._class_clicked)
        self.right.objects.table.chosen.connect(lambda row: self._editor.go_to(row))
        for key in KEYS:
            shortcut = QShortcut(key, self, context=Qt.ShortcutContext.WindowShortcut)
            shortcut.activated.connect(partial(self._classes.choose_by_key, key))

    @property
    def _kind(self) -> Kind:
        item = self.workspace.item
        return Kind.INK if item is None else self.items.item(item).kind

    @property
    def _role(self) -> ModelRole:
        return role_in_hand(
            self.workspace.project, self._kind, self.picture_editor.edits.class_name
        )

    @property
    def _is_picture(self) -> bool:
        return self._kind is Kind.IMAGE

    @property
    def _editor(self) -> Editor:
        return self.picture_editor if self._is_picture else self.ink_editor

    def _refresh(self) -> None:
        editor = self._editor if self.views.current is None else None
        in_hand = self._editor.active_class()
        geometry = self._classes.geometry_name(in_hand) if in_hand and self._is_picture else ""
        self.right.show_page(self.workspace.classes, editor, in_hand, geometry)
        self._toolbars.refresh(self._editor.toolbox, self._diversion())
        for command, switch in _SWITCHES.items():
            self._actions[command].setChecked(self.workspace.project.settings.is_on(switch))
        self._show_model()
        self.diagram.refresh_card()
        self.picture_editor.show_cards()
        self.right.make_room(self._is_picture and self.picture_editor.is_placing)
        foreign = {*(INK_ONLY if self._is_picture else PICTURE_ONLY)}
        self._actions.put_away(foreign - self.tracing.handlers().keys())
        self.right.of_page.setVisible(self.views.current is None)
        self._guide.refresh(self.views.current)
        self.handlers_changed.emit()

    def _diversion(self) -> str:
        """Name what Enter does in place of accepting, if anything."""
        if len(self.picture_editor.scene.draft):
            return "Close the shape"
        page = self.workspace.page
        return "To the tracing" if page and self.tracing.holds_labels_of(page) else ""

    def _show_model(self) -> None:
        kind, role, busy = self._kind, self._role, self.learning.is_behind
        model = self.workspace.project.models.current(role)
        is_suggesting = self._actions[Command.KEEP_SUGGESTING].isChecked()
        name = model_name(role, model) if is_suggesting else "Not suggesting"
        self.right.model.summary.setText("Learning…" if busy else name)
        self.right.offer_own_classes(
            kind is Kind.INK and not (model or self.ink_editor.scene.scatter)
        )
        self.dashboard.refresh(role)
        self.dashboard.setVisible(self._actions[Command.SHOW_MODEL].isChecked())

    def _turn(self, command: Command, then: Callable[[], object] | None = None) -> None:
        on = self._actions[command].isChecked()
        self.workspace.perform(lambda project: project.settings.turn(_SWITCHES[command], on), then)

    def _toggle_dashboard(self) -> None:
        """The canvas changes its height, so the page is fitted to it again."""
        self._refresh()
        self._actions[Command.FIT].trigger()

    def _catch_up(self, is_learning: bool) -> None:
        if not is_learning:
            self.suggestions.catch_up()
        self._show_model()

    def _advice(self, page: Page[Any]) -> str:
        if waiting := len(self.workspace.previews):
            return queue_advice(waiting, self.suggestions.doing)
        if self.items.item(page.item).conflicts:
            return with_keys("This item is in conflict. {CONFLICTS} shows both versions.")
        is_bare = page.kind is Kind.IMAGE and not (page.accepted or page.confirmed)
        if is_bare and self.items.entry(page.item).status is Status.ACCEPTED:
            return with_keys("Accepted, with masks from its tracing. {TRACE} flips to that.")
        settled = verdict(self.items.item(page.item), page, self.items.work_remains)
        readings = "" if self._editor.selected_objects() else reading_advice(page)
        return self._editor.advice(page, settled) + readings

    def _class_added(self, added: ObjectClass) -> None:
        """In a drawing the pen stays free, so that the model goes on recognising new ink."""
        if self._is_picture:
            self.picture_editor.edits.take_class(added.id)

    def _class_clicked(self, row: int) -> None:
        if (self.views.current or self._editor).takes_class():
            self._classes.choose_by_row(row)

    def _update_item(self, item: int) -> None:
        self.items.put(self.workspace.project.item(item))

    def _look_ahead(self) -> None:
        """Prefetch what D, Enter and A would open."""
        if (page := self.workspace.page) is not None:
            after, before = (self.items.neighbour(page.item, forwards=way) for way in (True, False))
            entries = filter(None, (after, self.items.next_to_review(page.item), before))
            wanted = [*map(self.workspace.side_to_open, entries)]
            self.workspace.prefetcher.want(wanted)
