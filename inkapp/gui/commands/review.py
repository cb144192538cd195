"""Going through the items: previous, next, accept, skip, flag and tag."""

from collections.abc import Callable
from functools import partial
from typing import Any

from inkapp.errors import InkappError
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.item_list import ItemList
from inkapp.gui.panels.prompt import Prompt
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workspace import Workspace
from inkapp.project.ink_page import InkPage
from inkapp.project.items import Item, Status
from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import InkSet, ink_of
from inkapp.project.project import Project
from inkapp.proposers.comparison import unlike
from inkapp.tasks.batch.running import counted

_PARTIAL = {Command.ACCEPT: None, Command.ACCEPT_PARTIAL: True, Command.ACCEPT_COMPLETE: False}


class Review:
    """The commands of review. They keep to the items that the list shows.

    `accepted` is told of each item that the user accepts.
    """

    def __init__(
        self,
        workspace: Workspace,
        items: ItemList,
        suggestions: Suggestions,
        prompt: Prompt,
        accepted: Callable[[Item], object],
    ) -> None:
        self._workspace, self._items, self._suggestions = workspace, items, suggestions
        self._prompt, self._accepted = prompt, accepted

    def handlers(self) -> Handlers:
        item, page = self._workspace.item, self._workspace.page
        handlers: Handlers = {Command.NEW_PAGE: self.add_page}
        if item is None:
            return handlers
        handlers[Command.SKIP] = partial(self._settle, item, lambda project: project.skip(item))
        handlers[Command.FLAG] = partial(self._flag, item)
        handlers[Command.TAG] = partial(self._tag, item)
        if page is not None and not (isinstance(page, InkPage) and not page.strokes):
            handlers |= {key: partial(self._accept, page, way) for key, way in _PARTIAL.items()}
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

    def _accept(self, shown: Page[Any], as_partial: bool | None) -> None:
        """Enter may wait for the answer to an edit, but accepts nothing that was not shown."""

        def accept(project: Project) -> None:
            page = self._workspace.page
            assert page is not None
            _require_seen(page, shown)
            project.accept(page, partial=as_partial)

        def go_on() -> None:
            self._accepted(self._items[shown.item])
            self._go_on(shown.item)
            if as_partial is None and self._items[shown.item].partial and not shown.partial:
                self._workspace.remarked.emit("Accepted as partial, as it has only brush strokes.")

        if _awaits_model(shown) and not self._suggestions.has_failed:
            self._workspace.remarked.emit(
                with_keys("The model has yet to answer. Look at that, then press {ACCEPT}.")
            )
        elif self._suggestions.is_adding:
            self._workspace.remarked.emit(
                with_keys("Suggestions are on their way. Look at them, then press {ACCEPT}.")
            )
        else:
            self._workspace.perform(accept, go_on)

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
        self._workspace.perform(settle, partial(self._go_on, item))

    def _go_on(self, item: int) -> None:
        if (following := self._items.next_to_review(item)) is not None:
            self._workspace.open(following)


def _require_seen(page: Page[Any], shown: Page[Any]) -> None:
    """Wait for the answer to the last edit, and object if it is not much like what was `shown`."""
    seen = {each.id: each for each in shown.shown}
    if isinstance(page, PicturePage):
        if page.has_work:
            page.require_answer()
        fresh = (each for each in page.suggested if seen.get(each.id) != each)
        if unlike(page, fresh, shown.shown):
            raise InkappError(
                with_keys("The answer has only just come. Look at it, then press {ACCEPT}.")
            )
        return
    page.require_answer()
    if moved := [each for each in page.suggested if each.changed and each.id not in seen]:
        raise InkappError(
            f"Your correction changed {counted(len(moved), 'other suggestion')}. "
            + with_keys("{MOST_DOUBTFUL} shows what, and {ACCEPT} accepts.")
        )


def _awaits_model(page: Page[Any]) -> bool:
    """Tell whether the models are about to label something that shows no suggestion yet."""
    if not page.needs_suggestion or page.question != Request(PREDICT):
        return False
    if isinstance(page, InkPage):
        corrected = (piece for each in page.corrections for piece in each.pieces)
        return bool(InkSet(corrected).outside(ink_of(page.proposed).outside(page.loose_ink)))
    return not page.proposed


def verdict(item: Item, page: Page[Any], work_remains: bool) -> str:
    """Say what to do next if the item or the whole project is settled, or else nothing."""
    if item.status is Status.FLAGGED:
        flag = f"Flagged: “{item.note}”. " if item.note else "Flagged. "
        return flag + with_keys("{ACCEPT} accepts it as it is shown.")
    if item.status is Status.ACCEPTED and page.suggested:
        return f"Accepted, but for {counted(len(page.suggested), 'suggestion')}. " + with_keys(
            "Exports leave out what is not confirmed: {ACCEPT} confirms all."
        )
    if not work_remains:
        return with_keys(
            "Nothing is left to review. "
            "{EXPORT} exports the accepted items, and {CHECK} looks for mistakes."
        )
    if item.status is Status.ACCEPTED:
        how = "Accepted as partial: what is unmarked is unknown." if item.partial else "Accepted."
        return how + with_keys(" {ACCEPT} goes to the next item that needs review.")
    return ""
