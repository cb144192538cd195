"""Keeps the toolbars to the work in hand."""

from typing import Any

from inkapp.gui.app.work import Work, kinds_of_work, title_of, tools_of
from inkapp.gui.canvas.toolbox import Toolbox
from inkapp.gui.commands.actions import Actions
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.panels.stage import Stage
from inkapp.gui.workspace import Workspace
from inkapp.project.edits.review import is_partial_by_default
from inkapp.project.items import Kind, Status
from inkapp.project.objects import NO_CLASS
from inkapp.project.page import Page


class Toolbars:
    """The keeper of the tools in view, of the name of the work, and of what Enter will do.

    The kinds of work are settled as an item opens, so that no tool leaves while it is labelled.
    One that the user has taken from a menu or by its key stays for as long as the project is open.
    """

    def __init__(
        self, workspace: Workspace, items: ItemList, stage: Stage, actions: Actions
    ) -> None:
        self._workspace, self._items, self._stage, self._actions = workspace, items, stage, actions
        self._item: int | None = None
        self._kinds: list[Work] = []
        self._taken: set[Command] = set()

    def refresh(self, toolbox: Toolbox, diversion: str) -> None:
        """`diversion` names what Enter does in place of accepting, if anything."""
        if (page := self._workspace.page) is None:
            return
        if page.item != self._item:
            self._item, self._kinds = page.item, kinds_of_work(self._workspace)
        self._taken.update(filter(None, [toolbox.chosen]))
        tools = tools_of(self._kinds, {toolbox.current, *self._taken})
        has_pixels = bool(self._workspace.picture or self._workspace.underlay)
        self._stage.show_work(title_of(self._kinds), tools, has_pixels)
        self._actions[Command.ACCEPT].setIconText(f"{diversion or self._accepting(page)} ↵")

    def _accepting(self, page: Page[Any]) -> str:
        count = sum(not each.is_paper for each in page.suggested)
        if not count and self._items.item(page.item).status is Status.ACCEPTED:
            return "Next to review" if self._items.work_remains else "Accepted"
        if is_partial_by_default(page):
            return "Accept as partial"
        if unclassed := sum(each.class_name == NO_CLASS for each in page.suggested):
            return f"{unclassed:,} to class first"
        if page.kind is Kind.IMAGE and not page.shown:
            return "Accept as empty"
        return f"Accept all {count:,}" if count > 1 else "Accept"
