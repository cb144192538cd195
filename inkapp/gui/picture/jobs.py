"""The commands that set the solver to work on the whole picture, and how they are followed."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Ints
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.panel import STEPS, PicturePanel
from inkapp.gui.picture.scene import PictureScene
from inkapp.gui.picture.solver import Solver
from inkapp.gui.workspace import Workspace
from inkapp.project.picture_page import PictureObject, PicturePage
from inkapp.tasks.batch.running import counted


class PictureJobs(QObject):
    """`tool_wanted` sends the command of the tool that corrects what a job has made."""

    tool_wanted = Signal(object)

    def __init__(
        self,
        workspace: Workspace,
        scene: PictureScene,
        edits: PictureEdits,
        solver: Solver,
        panel: PicturePanel,
    ) -> None:
        super().__init__(solver)
        self._workspace, self._scene, self._edits = workspace, scene, edits
        self._solver, self._panel = solver, panel
        solver.progressed.connect(self._advance)
        solver.changed.connect(self._show_progress)
        workspace.changed.connect(self._show_progress)
        solver.proof_began.connect(self._begin_proof)
        solver.proving.connect(self._show_proved)
        solver.proof_ended.connect(self._end_proof)
        solver.proof_dropped.connect(self._drop_proof)
        panel.proof.stop.clicked.connect(solver.dismiss)

    def handlers(self, page: PicturePage) -> Handlers:
        handlers: Handlers = {}
        if page.hints and not page.cleaning:
            handlers[Command.SOLVE_EXACTLY] = partial(self._solver.solve_exactly, page)
        if not page.needs_suggestion:
            handlers[Command.MAIN_COLOURS] = self._find_main_colours
            handlers[Command.FIT_SHAPES] = partial(self._fit, page)
        if not (page.needs_suggestion and page.hints):
            if not page.cleaning:
                handlers[Command.CLEAN_SCAN] = self._clean
            if not page.carried:
                handlers[Command.CARRY] = partial(self._carry, page.item)
        return handlers

    def _find_main_colours(self) -> None:
        self._solver.run(
            "Finding the main colours…",
            lambda bench, progress: bench.solver().main_colours(progress),
            self._edits.add_main_colours,
        )

    def _clean(self) -> None:
        if self._edits.clean():
            self.tool_wanted.emit(Command.PEN)

    def _carry(self, item: int) -> None:
        self._solver.run(
            "Carrying labels…",
            lambda bench, progress: bench.carry(item, progress),
            lambda found: self._carried(*found),
        )

    def _carried(self, objects: Sequence[PictureObject], lost: int) -> None:
        if self._edits.carry(objects) and lost:
            self._workspace.remarked.emit(
                f"Carried {counted(len(objects), 'object')}. {lost:,} more could not be found here."
            )

    def _fit(self, page: PicturePage) -> None:
        selection = self._scene.selection
        self._solver.run(
            "Fitting lines, arcs and circles…",
            lambda bench, progress: bench.fit(page, selection, progress),
            lambda found: self._fitted(*found),
        )

    def _fitted(self, superseded: Sequence[int], objects: Sequence[PictureObject]) -> None:
        self._edits.add_fits(superseded, objects)
        self.tool_wanted.emit(Command.SELECT)

    def _show_progress(self) -> None:
        """A hint is answered too soon for a bar, but the first cleaning of a scan is not."""
        page = self._scene.page
        begins_cleaning = page and page.cleaning and self._solver.doing and not page.suggested
        self._panel.job.setVisible(self._solver.is_running or bool(begins_cleaning))
        if self._panel.job.isHidden():
            self._advance(0)

    def _advance(self, share: float) -> None:
        self._panel.job.setValue(round(share * STEPS))

    def _begin_proof(self) -> None:
        self._panel.proof.begin()
        self._panel.show_proof(True)
        self._show_proved(np.full((1, 1), -1))

    def _show_proved(self, proved: Ints) -> None:
        self._panel.proof.advance(float((proved >= 0).mean()))
        self._scene.set_proved(proved)

    def _end_proof(self, optimal: bool) -> None:
        self._panel.proof.end(optimal)
        if optimal:
            self._scene.set_proved(None)

    def _drop_proof(self) -> None:
        self._panel.show_proof(False)
        self._scene.set_proved(None)
