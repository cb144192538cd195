"""The commands that set a proposer to work on the whole picture, and how they are followed."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Ints
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.panel import STEPS, PicturePanel
from inkapp.gui.picture.scene import PictureScene
from inkapp.gui.suggestions import Suggestions
from inkapp.project.items import Kind
from inkapp.project.page import Page, Request
from inkapp.project.picture_page import CARRY, SEGMENT, PicturePage
from inkapp.proposers.proposer import Proposal
from inkapp.proposers.table import CLEAN, COLOURS, EXACT, FIT

ASKS = {Command.MAIN_COLOURS: COLOURS, Command.FIT_SHAPES: FIT, Command.CARRY: CARRY}
"""The commands that ask a proposer once. Its argument `selection` has the selected objects' ids."""


class PictureJobs(QObject):
    """A picture's long commands. `tool_wanted` sends the tool that corrects what one has made."""

    tool_wanted = Signal(object)
    _watched = Signal(object, object)

    def __init__(
        self,
        suggestions: Suggestions,
        scene: PictureScene,
        edits: PictureEdits,
        panel: PicturePanel,
    ) -> None:
        super().__init__(scene)
        self._suggestions, self._scene = suggestions, scene
        self._edits, self._panel = edits, panel
        suggestions.progressed.connect(self._advance)
        suggestions.changed.connect(self.show_progress)
        suggestions.answered.connect(self._answered)
        suggestions.dropped.connect(self._drop_proof)
        self._watched.connect(self._show_proved)
        panel.proof.stop.clicked.connect(suggestions.stop)

    def handlers(self, page: PicturePage) -> Handlers:
        run, selection = self._suggestions.run, {"selection": self._scene.selection}
        handlers: Handlers = {
            command: partial(run, Request(proposer, arguments=selection))
            for command, proposer in ASKS.items()
        }
        if page.question == Request(SEGMENT):
            handlers[Command.SOLVE_EXACTLY] = self._solve_exactly
        if not page.class_asked_of(CLEAN):
            take_pen = partial(self.tool_wanted.emit, Command.PEN)
            handlers[Command.CLEAN_SCAN] = partial(self._edits.clean, take_pen)
        return handlers

    def show_progress(self) -> None:
        """A hint is answered too soon for a bar, but the first answer to a request is not."""
        page, suggestions = self._scene.page, self._suggestions
        begins = page and page.request and suggestions.doing and not page.proposed
        self._panel.job.setVisible(suggestions.is_job or bool(begins))
        if self._panel.job.isHidden():
            self._advance(0)
        request = suggestions.request
        if request and request.proposer == EXACT and self._panel.proof.isHidden():
            self._panel.proof.begin()
            self._panel.show_proof(True)
            self._show_proved(request, np.full((1, 1), -1))

    def _solve_exactly(self) -> None:
        def watch(proved: Ints) -> None:
            self._watched.emit(request, proved.copy())

        request = Request(EXACT, arguments={"watch": watch})
        self._suggestions.run(request)

    def _answered(self, request: Request, page: Page[Any], proposal: Proposal) -> None:
        if request.proposer == EXACT:
            self._panel.proof.end(proposal.exact, proposal.detail)
            if proposal.exact:
                self._scene.set_proved(None)
        elif request.proposer in ASKS.values() and page.kind is Kind.IMAGE:
            self._scene.select(())  # The next command is about the new suggestions.
            if request.proposer == FIT:
                self.tool_wanted.emit(Command.SELECT)

    def _advance(self, share: float) -> None:
        self._panel.job.setValue(round(share * STEPS))

    def _show_proved(self, request: Request, proved: Ints) -> None:
        if request is self._suggestions.request:
            self._panel.proof.advance(float((proved >= 0).mean()))
            self._scene.set_proved(proved)

    def _drop_proof(self) -> None:
        self._panel.show_proof(False)
        self._scene.set_proved(None)
