"""Going through the items: previous, next, accept, skip and flag."""

from collections.abc import Callable
from functools import partial

from inkapp.gui.actions import Handlers
from inkapp.gui.commands import Command
from inkapp.gui.item_list import ItemList
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.workspace import Workspace
from inkapp.project.project import Project


class Review:
    """Keeps to the items that the list shows, so a filter narrows the round."""

    def __init__(self, workspace: Workspace, items: ItemList, prompt: Prompt) -> None:
        self._workspace = workspace
        self._items = items
        self._prompt = prompt

    def handlers(self) -> Handlers:
        item, page = self._workspace.item, self._workspace.page
        handlers: Handlers = {Command.NEW_PAGE: self.add_page}
        if item is None:
            return handlers
        handlers[Command.SKIP] = partial(self._settle, item, lambda project: project.skip(item))
        handlers[Command.FLAG] = partial(self._flag, item)
        if page is not None and page.strokes:
            handlers[Command.ACCEPT] = partial(self._settle, item, lambda each: each.accept(page))
        for command in (Command.PREVIOUS, Command.NEXT):
            other = self._items.neighbour(item, forwards=command is Command.NEXT)
            if other is not None:
                handlers[command] = partial(self._workspace.open, other)
        return handlers

    def add_page(self) -> None:
        def add(project: Project) -> None:
            item = project.add_page()
            self._items.put(item)
            self._workspace.open(item.id)

        self._workspace.perform(add)

    def _flag(self, item: int) -> None:
        self._prompt.ask(
            "Flag this item with a note",
            lambda note: self._settle(item, lambda project: project.flag(item, note)),
            self._items[item].note,
        )

    def _settle(self, item: int, verdict: Callable[[Project], object]) -> None:
        if self._workspace.perform(verdict):
            following = self._items.next_to_review(item)
            if following is not None:
                self._workspace.open(following)
