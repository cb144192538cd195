"""The gallery's edits: reclassing, confirming, rejecting and deleting, and accepting items."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command, with_keys
from inkapp.gui.dataset.gallery.crops import claims
from inkapp.gui.dataset.gallery.sheet import Sheet
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.project.objects import NO_CLASS
from inkapp.project.project import Project
from inkapp.project.search.actions import Action
from inkapp.project.search.bulk import Outcome
from inkapp.project.search.found import Found
from inkapp.project.store.history import Step
from inkapp.tasks.batch.running import counted

T = TypeVar("T")

_ACTIONS = {
    Command.CONFIRM: Action.CONFIRM,
    Command.REJECT: Action.REJECT,
    Command.DELETE: Action.DELETE,
}
_DONE = {
    Action.RECLASS: "Reclassed",
    Action.CONFIRM: "Confirmed",
    Action.REJECT: "Rejected",
    Action.DELETE: "Deleted",
}


class Judging(QObject):
    """The commands that edit what the gallery shows. Each is one step of undo.

    A worker stores them in turn, so the next key need not wait. They act on the selection, or else
    on the object at the cursor.

    Attributes:
        judged: The items that its edits have changed.
        reported: Sends what a step has done, once that is stored.
    """

    reported = Signal(str)

    def __init__(self, workspace: Workspace, sheet: Sheet) -> None:
        super().__init__(sheet)
        self.worker = Worker("judge", self)
        self.judged: set[int] = set()
        self._workspace, self._sheet, self._grid = workspace, sheet, sheet.grid
        self._starts: list[int | None] = []  # Of the screenful of each step that can be undone.
        self.worker.failed.connect(lambda _: self.reported.emit(""))
        sheet.contents.replaced.connect(self.forget_places)

    def handlers(self) -> Handlers:
        handlers: Handlers = {}
        if self._workspace.next_undo or self.worker.busy:
            handlers[Command.UNDO] = self._undo
        if self._workspace.next_redo or self.worker.busy:
            handlers[Command.REDO] = self._redo
        if self._grid.count:
            handlers[Command.ACCEPT] = self.confirm_screenful
            handlers |= {key: partial(self.edit, action) for key, action in _ACTIONS.items()}
        return handlers

    def forget_places(self) -> None:
        self._starts.clear()

    def confirm_screenful(self) -> None:
        """Confirm the suggestions that show, set the selected ones aside, and turn to the next."""
        sheet, grid = self._sheet, self._grid
        places, screenful = sheet.unmarked(), grid.screenful
        if not (sheet.is_drawn and all(map(sheet.was_seen, places))):
            self._workspace.remarked.emit(
                with_keys("These crops are only just coming. Look at them, then press {ACCEPT}.")
            )
            return
        if places and not self._edit(places, Action.CONFIRM):
            return
        grid.set_aside.update(
            place
            for place in np.flatnonzero(grid.selected).tolist()
            if (crop := sheet.crop(place)) and crop.awaits_verdict
        )
        grid.select_all(False)
        if screenful.stop < grid.count:
            grid.scroll_to(screenful.stop)

    def edit(self, action: Action, class_name: str = NO_CLASS) -> None:
        """Confirming says that a suggestion is right, which takes having been shown it."""
        sheet, grid = self._sheet, self._grid
        places = np.flatnonzero(grid.selected)
        if not len(places):
            if not grid.count or not sheet.was_drawn[grid.current]:
                return
            places = np.array([grid.current])
        chosen = places[sheet.was_drawn[places]] if action is Action.CONFIRM else places
        if self._edit(chosen.tolist(), action, class_name, unseen=len(places) - len(chosen)):
            grid.set_aside.difference_update(chosen.tolist() if grid.set_aside else ())
            grid.select_all(False)

    def accept(self, items: Collection[int], *, partial_pictures: bool) -> None:
        def done(accepted: Sequence[int]) -> None:
            self.note_step(accepted)
            self.reported.emit(f"Accepted {counted(len(accepted), 'item')}.")

        self.submit(
            lambda project: project.bulk.accept(items, partial_pictures=partial_pictures), done
        )

    def _edit(
        self, places: list[int], action: Action, class_name: str = NO_CLASS, unseen: int = 0
    ) -> bool:
        """An object whose crop is at hand is edited only if it is still as that shows it.

        Any other is confirmed only if it still claims what it did on the screen.
        """
        listed, start = self._sheet.contents.listed, self._grid.screenful.start
        near = self._sheet.near(places)
        drawn = [crop.found for place in near if (crop := self._sheet.crop(place)) and crop.found]

        drawn_as = self._sheet.drawn_as[places]

        def work(project: Project) -> Outcome:
            others = project.search.find(map(listed.key, set(places).difference(near)))
            objects = Found(np.concatenate([o.records for o in (others, *drawn)]), others.names)
            is_due = np.ones(len(objects), bool)
            if action is Action.CONFIRM:
                seen = dict(zip(map(listed.key, places), drawn_as, strict=True))
                is_due = claims(objects) == [seen[key] for key in objects]
            outcome = project.bulk.edit(objects[is_due], action, class_name)
            return replace(outcome, outdated=outcome.outdated + int((~is_due).sum()))

        def done(outcome: Outcome) -> None:
            self.note_step(outcome.items, start)
            report = f"{_DONE[action]} {counted(outcome.edited, 'object')}"
            left = _left_alone(outcome, action, unseen)
            report = f"{report}, but not {left}." if left else f"{report}."
            self.reported.emit(f"{report} {outcome.reason}".strip())

        if len(places) > self._grid.capacity:
            self.reported.emit("Storing…")
        return self.submit(work, done)

    def note_step(self, items: Sequence[int], start: int | None = None) -> None:
        if items:
            self._starts.append(start)
            self.judged.update(items)
            self._workspace.follow_edit(items)

    def _undo(self) -> None:
        """Go back to the screenful of the step, so that the user sees what changed."""

        def done(step: Step | None) -> None:
            start = self._starts.pop() if step and self._starts else None
            if start is not None and start != self._grid.screenful.start:
                self._grid.scroll_to(start)
            self._replayed("Undone", step)

        if self._workspace.is_waiting or self._workspace.store_error:
            self._workspace.undo()
        else:
            self.submit(Project.undo, done)

    def _redo(self) -> None:
        def done(step: Step | None) -> None:
            self._starts += [None] if step else []
            self._replayed("Redone", step)

        self.submit(Project.redo, done)

    def _replayed(self, report: str, step: Step | None) -> None:
        if step:
            self._workspace.follow_edit(None)
            self.reported.emit(f"{report}: {step.label}.")

    def submit(self, work: Callable[[Project], T], done: Callable[[T], object]) -> bool:
        if is_free := self._workspace.is_stored():
            self.worker.submit(lambda _: work(self._workspace.project), done)
        return is_free


def _left_alone(outcome: Outcome, action: Action, unseen: int) -> str:
    refusals = {Action.REJECT: "confirmed already", Action.CONFIRM: "with no class"}
    counts = {
        "not yet shown": unseen,
        "changed meanwhile": outcome.outdated,
        "locked or hidden": outcome.protected,
        refusals.get(action, "unable to take it"): outcome.refused,
    }
    return " or ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
