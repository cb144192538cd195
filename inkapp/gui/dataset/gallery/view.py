"""The gallery's tab: its choices over its grid, and what it tells the user."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QPushButton, QSlider

from inkapp.gui.app.settings import Settings
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.doubts import Rater
from inkapp.gui.dataset.gallery.contents import Sort
from inkapp.gui.dataset.gallery.findings import ADVICE, Findings
from inkapp.gui.dataset.gallery.finished import FinishedItems
from inkapp.gui.dataset.gallery.judging import Judging
from inkapp.gui.dataset.gallery.sheet import Sheet
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.dataset.views import DatasetView, DatasetViews, NotedObject
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.panels.widgets import STRETCH, Line, column, holder, label, row
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.project.classes import ObjectClass
from inkapp.project.objects import State
from inkapp.project.search.actions import Action
from inkapp.project.search.filters import Filter
from inkapp.tasks.batch.running import counted

SIDES = (56, 72, 88, 112, 144, 184, 240, 320)
"""The sizes of a crop, in pixels."""

FIRST_SIDE = 112
LOOK_MS = 300
"""How often the gallery looks for changes to the project, while it is shown."""

ALL_CLASSES = "All classes"
STATES = {
    "All objects": frozenset[State](),
    "Suggestions": frozenset({State.SUGGESTED}),
    "Labels": frozenset({State.CONFIRMED}),
}


class Gallery(DatasetView):
    """Every object that passes the filter, or those of a list that another view sent, as crops."""

    def __init__(
        self,
        workspace: Workspace,
        items: ItemList,
        rater: Rater,
        views: DatasetViews,
        prompt: Prompt,
        actions: Actions,
        settings: Settings,
    ) -> None:
        super().__init__()
        self._workspace, self._items, self._rater = workspace, items, rater
        self._views, self._settings = views, settings
        side = min(SIDES, key=lambda each: abs(each - settings.tool_size("crop", FIRST_SIDE)))
        self.sheet = Sheet(workspace.project, side, self)
        self.judging = Judging(workspace, self.sheet)
        self.finished = FinishedItems(workspace.project, self.judging, prompt)
        self.findings = Findings(workspace.project, self.sheet, self.judging, views)
        self._grid, self._contents = self.sheet.grid, self.sheet.contents
        self._listed: tuple[Filter, Sort] | None = None
        self._report = self._doing = ""
        self._offered: object = None
        self._timer = QTimer(self, interval=LOOK_MS)

        self.classes = _choice("Class of the objects", [ALL_CLASSES])
        self.states = _choice("Labels or suggestions", STATES)
        self.sort = _choice("Order of the objects", Sort)
        self.sides = QSlider(Qt.Orientation.Horizontal)
        self.sides.setRange(0, len(SIDES) - 1)
        self.sides.setPageStep(1)
        self.sides.setValue(SIDES.index(side))
        self.sides.setAccessibleName("Size of the crops")
        self.sides.setToolTip(with_keys("Size of the crops ({SMALLER} and {LARGER})"))
        self.sides.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sides.setFixedWidth(90)
        self.title, self.tally = Line("heading"), Line("muted")
        self.caption = label(look="muted", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back = _button("Show all objects", "Leaves this list (Esc)")
        self.confirm = _button(
            "",
            with_keys("Confirms the suggestions that show and are not selected ({ACCEPT})"),
        )
        self.confirm.setDefault(True)
        self.accept = _command_button(actions, Command.ACCEPT_FINISHED)
        self.keep, self.take = (
            _command_button(actions, each) for each in (Command.KEEP_LABEL, Command.TAKE_OPINION)
        )
        self._choices = holder(row(self.classes, self.states, self.sort, STRETCH))
        self._heading = holder(row(self.title, self.back))
        self._lay_out()
        self._connect()

    def handlers(self) -> Handlers:
        grid, sides = self._grid, self.sides
        handlers: Handlers = {
            Command.LIST_AGAIN: self._list_again,
            **self.judging.handlers(),
            **self.finished.handlers(),
            **self.findings.handlers(),
        }
        for command in (Command.SMALLER, Command.ZOOM_OUT):
            handlers[command] = lambda: sides.setValue(sides.value() - 1)
        for command in (Command.LARGER, Command.ZOOM_IN):
            handlers[command] = lambda: sides.setValue(sides.value() + 1)
        if not self._contents.title:
            handlers[Command.NEXT_CLASS] = partial(self._turn_class, 1)
            handlers[Command.PREVIOUS_CLASS] = partial(self._turn_class, -1)
        if grid.count:
            handlers[Command.SELECT_ALL] = grid.select_all
            handlers[Command.OPEN_OBJECT] = lambda: self._open(grid.current)
        return handlers | {Command.DESELECT: self._escape}

    def advice(self) -> str:
        grid = self._grid
        if not grid.count:
            advice = "{DATASET} goes back to the canvas."
        elif self.findings.are_shown:
            advice = ADVICE if self.findings else "All are settled. {DESELECT} shows all objects."
        elif selected := int(grid.selected.sum()):
            advice = f"{selected:,} selected. "
            advice += "A class's key or {FIND_CLASS} reclasses, and {DELETE} deletes."
            advice += " {ACCEPT} confirms the others." if self.sheet.unmarked() else ""
        elif self.sheet.unmarked() or not self.sheet.is_drawn:
            advice = "Mark the wrong ones with Space or a click. {ACCEPT} confirms the rest."
        elif grid.screenful.stop < grid.count:
            advice = "Space or a click selects, {OPEN_OBJECT} opens in place, and {ACCEPT} goes on."
        else:
            advice = "That is the last of the list. {LIST_AGAIN} lists afresh."
            advice += " {ACCEPT_FINISHED} accepts the finished items." if self.finished else ""
        return f"{self._report} {with_keys(advice)}".strip()

    def choose_class(self, chosen: ObjectClass) -> None:
        self.judging.edit(Action.RECLASS, chosen.name)

    def show_class(self, name: str) -> None:
        """Come into view, with the objects of one class."""
        self._listed = None
        self._views.show_view(self)
        self.states.setCurrentIndex(0)
        if self.classes.findText(name) < 0:  # Only suggestions have it.
            self.classes.addItem(name)
        self.classes.setCurrentText(name)

    def takes_class(self) -> bool:
        return bool(self._grid.selected.any())

    def shut(self) -> None:
        self._timer.stop()
        self.sheet.crops.close()
        for worker in self.workers:
            worker.close()

    @property
    def workers(self) -> tuple[Worker, ...]:
        return (
            self._contents.worker,
            self.judging.worker,
            self.finished.worker,
            self.findings.worker,
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self.sheet.restyle()
        self._offer_classes()
        self._follow_choices()
        self.catch_up()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self._report = ""
        self.sheet.look_away()
        self.judging.forget_places()
        self._rater.ask(False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.sheet.restyle()

    def _lay_out(self) -> None:
        self._grid.viewport().setLayout(column(self.caption, margin=60))
        top = row(self._choices, self._heading, self.sides, margin=8, spacing=12)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        foot = row(self.tally, self.accept, self.confirm, self.keep, self.take, margin=8)
        layout = column(top, self._grid, foot, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self._grid)

    def _connect(self) -> None:
        self._timer.timeout.connect(self.catch_up)
        for box in (self.classes, self.states, self.sort):
            box.activated.connect(self._grid.setFocus)
            box.currentTextChanged.connect(self._follow_choices)
        self._items.filter_changed.connect(self._follow_choices)
        self._workspace.changed.connect(self._offer_classes)
        self._views.objects_sent.connect(self._take)
        self.sides.valueChanged.connect(self._resize)
        self.back.clicked.connect(self._leave_list)
        self.confirm.clicked.connect(self.judging.confirm_screenful)
        self._grid.opened.connect(self._open)
        self._grid.selection_changed.connect(self._refresh)
        self._contents.worker.progressed.connect(self._show_progress)
        self._contents.replaced.connect(partial(self._tell, ""))
        self.judging.reported.connect(self._tell)
        self.judging.reported.connect(self.sheet.catch_up)
        for changed in (
            self.sheet.changed,
            self.finished.changed,
            self.judging.worker.busy_changed,
        ):
            changed.connect(self._refresh)

    def catch_up(self) -> None:
        """The first screen is not kept waiting for anything else."""
        self.sheet.restyle()
        self.sheet.catch_up()
        if not self._contents.is_pending:
            self.finished.catch_up()
            self.findings.catch_up()
            self._rater.ask(not self._contents.title and self.states.currentText() != "Labels")
        self._refresh()

    def _follow_choices(self) -> None:
        """A choice that is made here takes the place of the filter's own."""
        wanted = self._items.wanted
        if self.classes.currentIndex() > 0:
            wanted = replace(wanted, classes={self.classes.currentText()})
        wanted = replace(wanted, states=STATES[self.states.currentText()] or wanted.states)
        choices = wanted, Sort(self.sort.currentText())
        if self.isVisible() and choices != self._listed:
            self._listed, self._doing = choices, ""
            self._contents.search(*choices)

    def _list_again(self) -> None:
        if self.findings.are_shown:
            self.findings.show()
        elif not self._contents.title:
            self._leave_list()

    def _leave_list(self) -> None:
        self._listed = None
        self._follow_choices()

    def _take(self, title: str, objects: Sequence[NotedObject]) -> None:
        self._views.show_view(self)
        self._contents.take(title, objects)

    def _escape(self) -> None:
        if self._grid.selected.any():
            self._grid.select_all(False)
        elif self._contents.title:
            self._leave_list()

    def _open(self, place: int) -> None:
        self._views.visit(*self._contents.listed.key(place))

    def _resize(self, step: int) -> None:
        self._settings.save_tool_size("crop", float(SIDES[step]))
        self.sheet.restyle(SIDES[step])

    def _turn_class(self, steps: int) -> None:
        self.classes.setCurrentIndex((self.classes.currentIndex() + steps) % self.classes.count())

    def _offer_classes(self) -> None:
        names = [ALL_CLASSES, *(each.name for each in self._workspace.classes)]
        box, chosen = self.classes, self.classes.currentText()
        if self.isVisible() and names != [box.itemText(place) for place in range(box.count())]:
            chosen = self._workspace.project.current_names([chosen])[chosen]
            with QSignalBlocker(box):
                box.clear()
                box.addItems(names)
                box.setCurrentText(chosen)
            if box.currentText() != chosen:
                self._follow_choices()

    def _tell(self, report: str) -> None:
        self._report = report
        self._refresh()

    def _show_progress(self, share: float, _: str) -> None:
        self._doing = f"Comparing each object with its class… {share:.0%}"
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        grid, title, unmarked = self._grid, self._contents.title, len(self.sheet.unmarked())
        self._choices.setVisible(not title)
        self._heading.setVisible(bool(title))
        self.title.setText(title)
        self.caption.setText("" if grid.count else self._why_empty())
        self.caption.setVisible(not grid.count)
        self.tally.setText(" · ".join(self._counts()))
        is_last = grid.screenful.stop >= grid.count
        self.confirm.setText(f"Confirm {unmarked:,}" if unmarked or is_last else "Next screenful")
        self.confirm.setEnabled(bool(unmarked) or not is_last)
        self.accept.setText(f"Accept {counted(len(self.finished), 'finished item')}")
        self.accept.setVisible(bool(self.finished))
        self.confirm.setVisible(not self.findings.are_shown)
        for button in (self.keep, self.take):
            button.setVisible(self.findings.are_shown and grid.count > 0)
            button.setEnabled(bool(self.findings))
        offered = self.advice(), title, bool(self.finished), self.judging.worker.busy
        if offered != self._offered:  # Otherwise the whole window would follow each scroll.
            self._offered = offered
            self.changed.emit()

    def _counts(self) -> Iterable[str]:
        grid = self._grid
        if grid.count:
            shown = grid.screenful
            yield f"{shown.start + 1:,} to {shown.stop:,} of {counted(grid.count, 'object')}"
        if grid.count and self.findings.are_shown:
            yield f"{len(self.findings):,} open"
        if grid.set_aside:
            yield f"{len(grid.set_aside):,} set aside"
        if self._workspace.is_reading_labels:
            yield "reading labels…"
        if self._rater.remaining:
            yield f"suggesting for {counted(self._rater.remaining, 'more item')}…"

    def _why_empty(self) -> str:
        if self._contents.is_pending:
            return self._doing or "Looking…"
        if self.findings.are_shown:
            return with_keys("No finding is open. {CHECK} checks the accepted items.")
        if self._contents.title:
            return "This list is empty."
        if self._rater.remaining or self._workspace.is_reading_labels:
            return "Objects will appear here as the items are read."
        if self._listed and self._listed[0] != Filter():
            return "No object passes the filter."
        return "There are no objects yet. Label a few, and a model will suggest more."


def _choice(name: str, choices: Iterable[str]) -> QComboBox:
    box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.addItems(list(choices))
    return box


def _command_button(actions: Actions, command: Command) -> QPushButton:
    button = _button(command.title, command.tooltip)
    button.clicked.connect(actions[command].trigger)
    return button


def _button(text: str, tip: str) -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button
