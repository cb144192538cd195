"""Noticing the suggestions that a new model takes away, which leave nothing to mark."""

from typing import Any

from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.picture_page import PicturePage
from inkapp.tasks.batch.running import counted


class Withdrawals:
    """A record of what the models last suggested on each picture that was shown.

    Ink needs none, since it always goes to some other symbol, and that is marked.
    """

    def __init__(self) -> None:
        self._shown: dict[int, tuple[int, set[int]]] = {}

    def news_of(self, page: Page[Any]) -> str:
        """Take note of a page that is being shown, and say what it has lost without an edit."""
        if not (isinstance(page, PicturePage) and page.question == Request(PREDICT)):
            return ""
        now = page.revision, {each.id for each in page.proposed}
        revision, before = self._shown.setdefault(page.item, now)
        if page.wants_suggestion:
            return ""
        self._shown[page.item] = now
        lost = len(before - now[1]) if revision == page.revision else 0
        if not lost:
            return ""
        return f"The model has withdrawn {counted(lost, 'suggestion')} that it showed here."

    def excuse(self, page: Page[Any]) -> None:
        """The user has asked for whatever this page loses next."""
        self._shown[page.item] = page.revision, set()
