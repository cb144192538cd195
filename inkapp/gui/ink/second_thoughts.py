"""The commands that ask the model for another reading, and that take back a class's spread."""

from functools import partial
from typing import Any

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.suggestions import Suggestions
from inkapp.gui.workspace import Workspace
from inkapp.project.edits import symbol_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject
from inkapp.project.page import Page, Request
from inkapp.project.pieces import InkSet, Pieces, point_count
from inkapp.proposers.proposer import Proposal
from inkapp.proposers.table import READING


class SecondThoughts:
    """The commands that turn down what the model made of some ink, without saying what it is."""

    def __init__(self, workspace: Workspace, suggestions: Suggestions, scene: InkScene) -> None:
        self._workspace, self._suggestions, self._scene = workspace, suggestions, scene
        self._classed: Pieces = ()
        self._earlier: set[int] = set()
        suggestions.answered.connect(self._select_reading)

    def handlers(self) -> Handlers:
        page, selection = self._workspace.page_of(InkPage), self._scene.selection
        handlers: Handlers = {}
        if page is None or page.is_manual:
            return handlers
        if page.lookalikes or (self._is_just_classed and page.needs_suggestion):
            handlers[Command.TAKE_BACK_SPREAD] = partial(
                self._workspace.edit, InkPage, Command.TAKE_BACK_SPREAD.title, self._taken_back
            )
        if any(not each.is_confirmed for each in self._scene.symbols_holding(selection)):
            request = Request(READING, arguments={"ink": selection})
            handlers[Command.NEXT_READING] = partial(self._suggestions.run, request)
        return handlers

    def begin_spread(self) -> None:
        """Take note that the selection is about to be given a class."""
        page = self._workspace.page_of(InkPage)
        self._classed = self._scene.selection
        self._earlier = {each.id for each in page.lookalikes} if page else set()

    def latest_spread(self) -> list[InkObject]:
        """List the symbols that took the class just given, as long as its ink stays selected."""
        page = self._workspace.page_of(InkPage)
        if page is None or not self._is_just_classed:
            return []
        names = {each.class_name for each in self._scene.symbols_holding(self._classed)}
        return [s for s in page.lookalikes if s.class_name in names and s.id not in self._earlier]

    @property
    def _is_just_classed(self) -> bool:
        return bool(self._classed) and self._classed == self._scene.selection

    def _taken_back(self, page: InkPage) -> InkPage:
        """Take it from the latest lookalikes, the selected ones, or with no selection from all."""
        page.require_answer()
        selection = self._scene.selection
        chosen = InkSet(selection).touched(page.lookalikes) if selection else page.lookalikes
        return symbol_edits.take_back_spread(page, self.latest_spread() or chosen)

    def _select_reading(self, request: Request, _: Page[Any], proposal: Proposal) -> None:
        """Select its largest symbol, so that the next key is about that."""
        if request.proposer == READING and self._scene.selection == request.arguments["ink"]:
            self._scene.select(max((each.pieces for each in proposal.objects), key=point_count))
