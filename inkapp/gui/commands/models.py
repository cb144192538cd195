"""The commands about models, and how their outcomes are worded.

Retraining is imported on the worker, so that a project opens without the file formats.
"""

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QFileDialog, QWidget

from inkapp.gui.app.jobs import Jobs
from inkapp.gui.app.learning import Learning
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.gallery.findings import Findings
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.models.kinds import kind_in
from inkapp.progress import Progress
from inkapp.project.items import Kind
from inkapp.project.models import ROLES, Making, ModelRole, StoredModel
from inkapp.project.project import Project
from inkapp.tasks import model_choice
from inkapp.tasks.batch.running import Report, counted

if TYPE_CHECKING:
    from inkapp.tasks.retraining import Retraining

T = TypeVar("T")

_FROM_NOW_ON = (
    f"It learns what you accept from now on. {Command.RETRAIN.title} teaches it the rest."
)
_AS_IT_IS = f"It does not learn. {Command.RETRAIN.title} tests whether a learned one is better."


def model_name(role: ModelRole, model: StoredModel | None) -> str:
    if model is None:
        return "Built-in flowchart" if role is ModelRole.SYMBOLS else "No model"
    items = counted(model.item_count, kind_in(role).noun)
    return {
        Making.UPDATED: f"Learned from {items}",
        Making.RETRAINED: f"Retrained on {items}",
        Making.FILE: "From a file",
        Making.EMPTY: "No model",
    }[model.making]


class ModelCommands:
    """The Model menu. Each command waits its turn with the other long jobs."""

    def __init__(
        self, project: Project, jobs: Jobs, learning: Learning, findings: Findings, parent: QWidget
    ) -> None:
        self._findings = findings
        self._project, self._jobs, self._learning, self._parent = project, jobs, learning, parent

    def handlers(self, role: ModelRole) -> Handlers:
        """Saving is of the model in this role. The rest concern every role for such items."""
        if self._jobs.worker.busy:
            return {Command.SHOW_FINDINGS: self._findings.show}
        modes, medium = QFileDialog.FileMode, kind_in(role).medium
        save, use = partial(self._save, role), partial(self.use, medium)
        return {
            Command.RETRAIN: partial(self._retrain, medium),
            Command.CHECK: partial(self._check, medium),
            Command.SHOW_FINDINGS: self._findings.show,
            Command.SAVE_MODEL: partial(self._ask, "Save model", modes.AnyFile, save),
            Command.USE_MODEL: partial(self._ask, "Use model", modes.ExistingFile, use),
            Command.START_EMPTY: partial(self._start_empty, medium),
            Command.REMOVE_UNUSED: self._remove_unused,
        }

    def restore(self, role: ModelRole, model: StoredModel | None) -> None:
        work = partial(model_choice.restore_model, self._project, role, model)
        self._choose(work, partial(_with_prospects, "Restored that model."))

    def use(self, medium: Kind, path: Path) -> None:
        if self._jobs.worker.busy:
            self._jobs.notice.warn("Another job is running. Try again when it is done.")
            return
        work = partial(model_choice.use_model_file, self._project, medium, path)
        self._choose(work, partial(_with_prospects, f"Using the model from {path}."))

    def _retrain(self, medium: Kind) -> None:
        def work(progress: Progress) -> "dict[ModelRole, Retraining]":
            from inkapp.tasks.retraining import for_each_role, retrain

            return for_each_role(retrain, self._project, medium, progress)

        def retrained(done: "dict[ModelRole, Retraining]") -> None:
            named = (f"{role.title()}: " * (len(done) > 1) + _outcome(done[role]) for role in done)
            self._jobs.report(" ".join(named), _fullest(each.report for each in done.values()))

        self._jobs.worker.submit(work, retrained)

    def _check(self, medium: Kind) -> None:
        """The gallery does not take the canvas from a user who has gone on labelling."""
        latest_step = self._project.records.latest_step()

        def work(progress: Progress) -> tuple[Report, int]:
            from inkapp.tasks.checking.cross_validation import check_labels

            report = check_labels(self._project, medium, progress)
            return report, len(self._project.checks.open())

        def checked(outcome: tuple[Report, int]) -> None:
            report, count = outcome
            said = f"Checked {counted(report.done, report.noun)}: "
            said += f"{counted(count, 'possible mistake')}."
            is_idle = self._project.records.latest_step() == latest_step
            if self._findings.are_shown or (count and is_idle):
                self._findings.show()
            elif count:
                said += f" {Command.SHOW_FINDINGS.key_name} shows what was found."
            self._jobs.report(said, report)

        self._jobs.worker.submit(work, checked)

    def _ask(self, title: str, mode: QFileDialog.FileMode, act: Callable[[Path], None]) -> None:
        ask_for_path(self._parent, title, mode, act, self._project.folder)

    def _save(self, role: ModelRole, path: Path) -> None:
        work = partial(model_choice.save_model, self._project, role, path)
        in_use = [*filter(self._project.models.current_id, ROLES[kind_in(role).medium])]
        saved = f"Saved the model to {path}."
        if len(in_use) > 1:
            saved = f"Saved the model of {role} to {path}. For the other, take one of its classes."
        self._jobs.worker.submit(lambda _: work(), lambda _: self._jobs.notice.tell(saved))

    def _start_empty(self, medium: Kind) -> None:
        def work() -> None:
            for role in ROLES[medium]:
                model_choice.start_without_model(self._project, role)

        outcome = (
            f"The model and its classes are set aside. {Command.ADD_CLASS.key_name} adds a class "
            "of your own, and each item that you accept from now on teaches a new model."
        )
        self._choose(work, lambda _: outcome)

    def _remove_unused(self) -> None:
        def removed(count: int) -> None:
            self._jobs.notice.tell(
                f"Removed {count:,} of the classes."
                if count
                else "Every class is in a label or in the model. "
                f"“{Command.START_EMPTY.title}” removes the model's too."
            )

        work = partial(model_choice.remove_unused_classes, self._project)
        self._jobs.worker.submit(lambda _: work(), removed)

    def _choose(self, work: Callable[[], T], outcome: Callable[[T], str]) -> None:
        def chosen(result: T) -> None:
            self._learning.start_over()
            self._jobs.notice.tell(outcome(result))

        self._jobs.worker.submit(lambda _: work(), chosen)


def _with_prospects(outcome: str, learns: bool) -> str:
    return f"{outcome} {_FROM_NOW_ON if learns else _AS_IT_IS}"


def _fullest(reports: Iterable[Report]) -> Report:
    """The roles read the same items, so one report serves for all."""
    return max(reports, key=attrgetter("done"))


def _outcome(retraining: "Retraining") -> str:
    noun, trial = retraining.report.noun, retraining.trial
    if not retraining.report.done:
        return f"No {noun} is accepted, so the model has forgotten all that it learned here."
    learned = f"Learned from {counted(retraining.report.done, noun)}."
    if retraining.could_learn:
        verdict = learned if retraining.is_adopted else "Kept the current model."
    elif retraining.is_adopted:
        verdict = f"{learned} That model replaces yours, which the model panel can restore."
    else:
        verdict = f"Kept your model. “{Command.START_EMPTY.title}” puts it aside, to learn anew."
        if trial is None:
            return f"Too few {noun}s are accepted to test a new model on. {verdict}"
    if trial is None:
        return verdict
    scores = (
        f"On {counted(trial.items, f'held-out {noun}')}, retraining got "
        f"{trial.retrained.share:.1%} right, against {trial.current.share:.1%}."
    )
    return f"{verdict} {scores}"
