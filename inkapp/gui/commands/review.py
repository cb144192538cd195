"""Going through the items: previous, next, accept, skip and flag."""

from collections.abc import Callable
from functools import partial
from typing import Any

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.commands.tracing import Tracing
from inkapp.gui.commands.unseen import awaits_model, require_seen
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workspace import Workspace
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Item, Status
from inkapp.project.page import Page
from inkapp.project.project import Project
from inkapp.tasks.batch.running import counted

_PARTIAL = {Command.ACCEPT: None, Command.ACCEPT_PARTIAL: True, Command.ACCEPT_COMPLETE: False}


class Review:
    """The commands of review. They keep to the items that the list shows.

    `tracing` has a say in accepting either side of a traced picture.
    """

    def __init__(
        self,
        workspace: Workspace,
        items: ItemList,
        suggestions: Suggestions,
        prompt: Prompt,
        tracing: Tracing,
    ) -> None:
        self._workspace, self._items, self._suggestions = workspace, items, suggestions
        self._prompt, self._tracing = prompt, tracing

    def handlers(self) -> Handlers:
        item, page = self._workspace.item, self._workspace.page
        handlers: Handlers = {}
        if item is None:
            return handlers
        handlers[Command.SKIP] = partial(self._settle, item, lambda project: project.skip(item))
        handlers[Command.FLAG] = partial(self._flag, item)
        if page is not None and not (isinstance(page, InkPage) and not page.strokes):
            handlers |= {key: partial(self._accept, page, way) for key, way in _PARTIAL.items()}
        for command in (Command.PREVIOUS, Command.NEXT):
            other = self._items.neighbour(item, forwards=command is Command.NEXT)
            if other is not None:
                handlers[command] = partial(self._workspace.turn_to, other)
        return handlers

    def add_page(self) -> None:
        def add(project: Project) -> None:
            item = project.add_page()
            self._items.put(item)
            self._workspace.open(item.id)

        self._workspace.perform(add)

    def _accept(self, shown: Page[Any], as_partial: bool | None) -> None:
        """Enter may wait for the answer to an edit, but accepts nothing that was not shown."""

        def check(page: Page[Any]) -> None:
            page.require_answer()
            require_seen(page.suggested, page, shown)

        def go_on() -> None:
            self._tracing.label_picture(self._items.item(shown.item))
            self._go_on(shown.item)
            if as_partial is None and self._items.item(shown.item).partial and not shown.partial:
                self._workspace.announced.emit("Accepted as partial, as it has only brush strokes.")

        if as_partial is None and self._tracing.holds_labels_of(shown):
            self._tracing.show_labels(shown.item)
        elif awaits_model(shown) and not self._suggestions.has_failed:
            self._workspace.remarked.emit(
                with_keys("The model has yet to answer. Look at that, then press {ACCEPT}.")
            )
        elif self._suggestions.is_adding:
            self._workspace.remarked.emit(
                with_keys("Suggestions are on their way. Look at them, then press {ACCEPT}.")
            )
        else:
            self._workspace.accept(check, go_on, as_partial)

    def _flag(self, item: int) -> None:
        self._prompt.ask(
            "Flag this item with a note",
            lambda note: self._settle(item, lambda project: project.flag(item, note)),
            self._items.entry(item).note,
        )

    def _settle(self, item: int, settle: Callable[[Project], object]) -> None:
        self._workspace.perform(settle, partial(self._go_on, item))

    def _go_on(self, item: int) -> None:
        if (following := self._items.next_to_review(item)) is not None:
            self._workspace.turn_to(following)


def _unconfirmed(page: Page[Any]) -> int:
    readings = sum(each.traits.has_reading for each in page.confirmed if each.traits.attributes)
    return readings + sum(not each.is_paper for each in page.suggested)


def verdict(item: Item, page: Page[Any], work_remains: bool) -> str:
    """Say what to do next if the item or the whole project is settled, or else nothing."""
    if item.status is Status.FLAGGED:
        flag = f"Flagged: “{item.note}”. " if item.note else "Flagged. "
        return flag + with_keys("{ACCEPT} accepts it as it is shown.")
    if item.status is Status.ACCEPTED and (left := _unconfirmed(page)):
        return f"Accepted, but for {counted(left, 'suggestion')}. " + with_keys(
            "Exports leave out what is not confirmed: {ACCEPT} confirms all."
        )
    is_accepted = item.status is Status.ACCEPTED
    caveat = "Accepted as partial: the rest is unknown. " if is_accepted and item.partial else ""
    if not work_remains:
        return caveat + with_keys(
            "Nothing is left to review. "
            "{EXPORT} exports the accepted items, and {CHECK} looks for mistakes."
        )
    if is_accepted:
        return (caveat or "Accepted. ") + with_keys("{ACCEPT} goes to the next item to review.")
    return ""
