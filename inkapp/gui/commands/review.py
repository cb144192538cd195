"""Going through the items: previous, next, accept, skip, flag and tag."""

from collections.abc import Callable
from functools import partial

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.workspace import Workspace
from inkapp.project.items import Item, Kind, Status
from inkapp.project.page import AnyPage
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project


class Review:
    """Keeps to the items that the list shows, so a filter narrows the round.

    `accepted` is told of each item that becomes accepted.
    """

    def __init__(
        self,
        workspace: Workspace,
        items: ItemList,
        prompt: Prompt,
        accepted: Callable[[Item], object],
    ) -> None:
        self._accepted = accepted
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
        handlers[Command.TAG] = partial(self._tag, item)
        if page is not None and (isinstance(page, PicturePage) or page.strokes):
            handlers[Command.ACCEPT] = partial(self._accept, page)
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

    def _accept(self, page: AnyPage) -> None:
        before = self._items[page.item].status
        self._settle(page.item, lambda project: project.accept(page))
        if before is not Status.ACCEPTED and self._items[page.item].status is Status.ACCEPTED:
            self._accepted(self._items[page.item])

    def _flag(self, item: int) -> None:
        self._prompt.ask(
            "Flag this item with a note",
            lambda note: self._settle(item, lambda project: project.flag(item, note)),
            self._items[item].note,
        )

    def _tag(self, item: int) -> None:
        def tag(text: str) -> None:
            tags = [each.strip() for each in text.split(",") if each.strip()]
            self._workspace.perform(lambda project: project.set_tags(item, tags))

        self._prompt.ask(
            "Tag this item, with commas between", tag, ", ".join(self._items[item].tags)
        )

    def _settle(self, item: int, settle: Callable[[Project], object]) -> None:
        if self._workspace.perform(settle):
            following = self._items.next_to_review(item)
            if following is not None:
                self._workspace.open(following)


def verdict(item: Item, work_remains: bool) -> str:
    """Say what to do next if the item or the whole project is settled, or else nothing."""
    if item.status is Status.FLAGGED:
        flag = f"Flagged: “{item.note}”. " if item.note else "Flagged. "
        return flag + with_keys("{ACCEPT} accepts it as it is shown.")
    if not work_remains:
        if item.kind is Kind.IMAGE:
            return "Nothing is left to review."
        return with_keys(
            "Nothing is left to review. "
            "{EXPORT} exports the accepted items, and {CHECK} looks for mistakes."
        )
    if item.status is Status.ACCEPTED:
        return with_keys("Accepted. {ACCEPT} goes to the next item that needs review.")
    return ""
