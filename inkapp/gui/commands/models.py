"""The commands about models, and how their outcomes are worded.

Retraining is imported on the worker, so that a project opens without the file formats.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QWidget

from inkapp.gui.app.jobs import Jobs
from inkapp.gui.app.learning import Learning
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.models.kinds import kind_in
from inkapp.progress import Progress
from inkapp.project.models import Making, ModelRole, StoredModel
from inkapp.project.project import Project
from inkapp.tasks import model_choice
from inkapp.tasks.batch.running import Report, counted
from inkapp.tasks.learning import Learner

if TYPE_CHECKING:
    from inkapp.tasks.retraining import Retraining

DEFAULTS = {ModelRole.SYMBOLS: "Built-in flowchart", ModelRole.REGIONS: "No model"}

_FROM_NOW_ON = (
    f"It learns what you accept from now on. {Command.RETRAIN.title} teaches it the rest."
)


def model_name(role: ModelRole, model: StoredModel | None) -> str:
    if model is None:
        return DEFAULTS[role]
    items = counted(model.item_count, kind_in(role).noun)
    return {
        Making.UPDATED: f"Learned from {items}",
        Making.RETRAINED: f"Retrained on {items}",
        Making.FILE: "From a file",
        Making.EMPTY: "No model",
    }[model.making]


class ModelCommands:
    """The Model menu. Each command waits its turn with the other long jobs."""

    def __init__(self, project: Project, jobs: Jobs, learning: Learning, parent: QWidget) -> None:
        self._project, self._jobs, self._learning, self._parent = project, jobs, learning, parent

    def handlers(self, role: ModelRole) -> Handlers:
        if self._jobs.worker.busy:
            return {}
        modes = QFileDialog.FileMode
        return {
            Command.RETRAIN: partial(self._retrain, role),
            Command.CHECK: partial(self._check, role),
            Command.SAVE_MODEL: partial(self._ask, "Save model", modes.AnyFile, self._save, role),
            Command.USE_MODEL: partial(self._ask, "Use model", modes.ExistingFile, self._use, role),
            Command.START_EMPTY: partial(self._start_empty, role),
            Command.REMOVE_UNUSED: self._remove_unused,
        }

    def restore(self, role: ModelRole, model: StoredModel | None) -> None:
        work = partial(model_choice.restore_model, self._project, role, model)
        self._choose(work, f"Restored that model. {_FROM_NOW_ON}")

    def _retrain(self, role: ModelRole) -> None:
        def work(progress: Progress) -> "Retraining":
            from inkapp.tasks.retraining import retrain

            return retrain(Learner(self._project, role), progress)

        self._jobs.worker.submit(work, lambda done: self._jobs.report(_outcome(done), done.report))

    def _check(self, role: ModelRole) -> None:
        def work(progress: Progress) -> Report:
            from inkapp.tasks.retraining import check

            return check(Learner(self._project, role), progress)

        def checked(report: Report) -> None:
            suspects = sum(
                each.is_suspect for each in self._project.records.findings(kind_in(role).medium)
            )
            found = counted(suspects, "possible mistake")
            self._jobs.report(f"Checked {counted(report.done, report.noun)}: {found}.", report)

        self._jobs.worker.submit(work, checked)

    def _ask(
        self,
        title: str,
        mode: QFileDialog.FileMode,
        act: Callable[[ModelRole, Path], None],
        role: ModelRole,
    ) -> None:
        ask_for_path(self._parent, title, mode, partial(act, role), self._project.folder)

    def _save(self, role: ModelRole, path: Path) -> None:
        work = partial(model_choice.save_model, self._project, role, path)
        self._jobs.worker.submit(
            lambda _: work(), lambda _: self._jobs.notice.tell(f"Saved the model to {path}.")
        )

    def _use(self, role: ModelRole, path: Path) -> None:
        work = partial(model_choice.use_model_file, self._project, role, path)
        self._choose(work, f"Using the model from {path}. {_FROM_NOW_ON}")

    def _start_empty(self, role: ModelRole) -> None:
        self._choose(
            partial(model_choice.start_without_model, self._project, role),
            f"Put the model and its classes aside. {Command.ADD_CLASS.key_name} adds a class of "
            "your own, and each item that you accept from now on teaches a new model.",
        )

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

    def _choose(self, work: Callable[[], None], outcome: str) -> None:
        def chosen(_: None) -> None:
            self._learning.start_over()
            self._jobs.notice.tell(outcome)

        self._jobs.worker.submit(lambda _: work(), chosen)


def _outcome(retraining: "Retraining") -> str:
    noun, trial = retraining.report.noun, retraining.trial
    if not retraining.report.done:
        return f"No {noun} is accepted, so the model has forgotten all that it learned here."
    learned = f"Learned from {counted(retraining.report.done, noun)}."
    if trial is None:
        return learned
    scores = (
        f"On {counted(trial.items, f'held-out {noun}')}, retraining got "
        f"{trial.retrained.share:.1%} right, against {trial.current.share:.1%}."
    )
    return f"{learned if trial.passed else 'Kept the current model.'} {scores}"
