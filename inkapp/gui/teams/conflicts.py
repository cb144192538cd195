"""The queue of conflicts: one at a time, with a key for each version."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.views import DatasetView
from inkapp.gui.panels.widgets import Line, column, label, row
from inkapp.gui.teams.layers import Rendition
from inkapp.gui.teams.versions import VersionsPanel
from inkapp.gui.workspace import Workspace
from inkapp.project.ink_page import InkPage
from inkapp.project.merging.conflicts import Conflict, Side
from inkapp.project.page import Page
from inkapp.tasks.batch.running import counted

_NONE = "No conflicts. They are listed here when two people have changed the same thing."


class ConflictQueue(DatasetView):
    """The tab that settles conflicts. It follows the project, so undo brings a conflict back.

    Attributes:
        items: Those that are in conflict, in order.
        conflict: The one that shows.
        visited: Sends an item that the user wants to edit on the canvas.
    """

    visited = Signal(int)

    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self._workspace, self._project = workspace, workspace.project
        self.items: list[int] = []
        self.conflict: Conflict | None = None
        self._conflicts: list[Conflict] = []
        self._is_merging = False
        self._painted: object = None  # While that stays the same, so do the user's pan and zoom.
        self._place = 0, 0  # An item, and the number of one of its conflicts.
        self.title, self.tally = Line("heading"), label(look="muted")
        buttons = [
            actions.button(each, "plain") for each in (Command.KEEP_MINE, Command.KEEP_THEIRS)
        ]
        self.versions = VersionsPanel(workspace, buttons)
        steps = map(actions.button, (Command.PREVIOUS, Command.NEXT))
        visit = actions.button(Command.OPEN_ITEM, "plain")
        layout = column(row(self.title, self.tally, *steps, visit), self.versions, margin=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.versions.panes[0].canvas)
        workspace.changed.connect(self.catch_up)
        workspace.item_opened.connect(self._follow_item)

    def handlers(self) -> Handlers:
        if (conflict := self.conflict) is None:
            return {}
        return {
            **self.versions.handlers(),
            Command.KEEP_MINE: partial(self._keep, Side.MINE),
            Command.KEEP_THEIRS: partial(self._keep, Side.THEIRS),
            Command.KEEP_ALL_MINE: partial(self._keep_all, conflict.item, Side.MINE),
            Command.KEEP_ALL_THEIRS: partial(self._keep_all, conflict.item, Side.THEIRS),
            Command.NEXT: partial(self._step, 1),
            Command.PREVIOUS: partial(self._step, -1),
            Command.OPEN_ITEM: partial(self.visited.emit, conflict.item),
        }

    def advice(self) -> str:
        if self.conflict is None:
            return with_keys("{DATASET} goes back to the canvas.")
        return with_keys(
            "{KEEP_MINE} keeps mine and {KEEP_THEIRS} theirs, or with Shift for the whole item. "
            "{NEXT} leaves it for later."
        )

    def set_merging(self, is_merging: bool) -> None:
        """Offer no conflict while a merge may change it."""
        self._is_merging = is_merging
        if is_merging:
            self._say("Merging…")
        self.catch_up()

    def catch_up(self) -> None:
        if self._is_merging or not self.isVisible():
            return
        if (items := self._project.conflicts.items()) != self.items:
            if restored := set(items).difference(self.items):
                self._place = min(restored), 0
            self.items = items
        self._go_to(*self._place)

    def shut(self) -> None:
        self.versions.worker.close()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.catch_up()
            self._follow_item()

    def _follow_item(self) -> None:
        item = self._workspace.item
        if self.conflict and self.isVisible() and item in self.items and item != self._place[0]:
            self._go_to(item, 0)

    def _keep(self, side: Side) -> None:
        if (conflict := self.conflict) is not None:
            self._workspace.perform(lambda project: project.conflicts.settle(conflict, side))
            self._workspace.item_updated.emit(conflict.item)

    def _keep_all(self, item: int, side: Side) -> None:
        self._workspace.perform(lambda project: project.conflicts.settle_all([item], side))
        self._workspace.item_updated.emit(item)

    def _step(self, steps: int) -> None:
        item, number = self._place
        if 0 <= number + steps < len(self._conflicts):
            self._go_to(item, number + steps)
        else:
            other = self.items[(self.items.index(item) + steps) % len(self.items)]
            self._go_to(other, 0 if steps > 0 else -1)

    def _go_to(self, item: int, number: int) -> None:
        """Go on to the next item in conflict, round the end, if this one is not."""
        if not self.items:
            self._say(_NONE)
            return
        found = self.items[bisect_left(self.items, item) % len(self.items)]
        self._conflicts = conflicts = self._project.conflicts.of(found)
        number = number % len(conflicts) if found == item else 0
        self.conflict, self._place = conflicts[number], (found, number)
        self.title.setText(self._project.item(found).name)
        left = counted(len(self.items), "item")
        self.tally.setText(f"Conflict {number + 1:,} of {len(conflicts):,} here · {left} left")
        page = self._project.any_page(found)
        if (wanted := (found, self.conflict.key, page.revision, page.classes)) != self._painted:
            self._painted = wanted
            self._show(self.conflict, page)
        self.changed.emit()

    def _say(self, caption: str) -> None:
        self.conflict = self._painted = None
        self.title.clear()
        self.tally.clear()
        self.versions.say(caption)
        self.changed.emit()

    def _show(self, conflict: Conflict, page: Page[Any]) -> None:
        versions = {"Mine": conflict.mine, "Theirs": conflict.theirs}
        for pane, (whose, version) in zip(self.versions.panes, versions.items(), strict=True):
            title = f"{whose}, by {version.author}" if version.author else whose
            pane.name(title, f"{conflict.topic.capitalize()}: {version.text}")
        renditions = list(_renditions(page, conflict))
        self.versions.show_versions(conflict.item, renditions, closely=True)


def _renditions(page: Page[Any], conflict: Conflict) -> Iterator[Rendition]:
    """The page's other labels lie around both versions. Ink is its own context."""
    mine = {each.id for each in conflict.mine.objects}
    others = [] if isinstance(page, InkPage) else [o for o in page.confirmed if o.id not in mine]
    for version in (conflict.mine, conflict.theirs):
        yield Rendition(version.strokes, others, version.objects)
