"""Training a project's model in full, and testing it on items that are held out."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from inkapp.models.estimator import Example, Model
from inkapp.models.measures import Tally, pooled
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Kind
from inkapp.project.models import ROLES, Editions, Making, ModelRole, StoredModel, Superseded
from inkapp.project.project import Project
from inkapp.tasks.batch.running import BatchError, Report
from inkapp.tasks.examples import item_classes
from inkapp.tasks.learning import ByItem, Learner, among, learned_by
from inkapp.tasks.projects.loading import import_labelled
from inkapp.tasks.projects.sidecars import SidecarReader

T = TypeVar("T")

HELD_OUT_ONE_IN = 5
MOST_HELD_OUT = 30


@dataclass(frozen=True)
class Trial:
    """How much of some held-out items the model in use and a retrained one got right."""

    items: int
    current: Tally
    retrained: Tally

    @property
    def passed(self) -> bool:
        """A share of nothing is NaN, and no evidence against the retrained one."""
        return not self.retrained.share < self.current.share


@dataclass(frozen=True)
class Retraining:
    """The outcome of retraining.

    Attributes:
        trial: None if there were too few items to hold any out.
        could_learn: Whether the model that was in use is of a kind that learns.
    """

    report: Report
    trial: Trial | None
    could_learn: bool = True

    @property
    def is_adopted(self) -> bool:
        """A model that cannot learn gives way only to one that is shown to be better."""
        if self.could_learn:
            return self.trial is None or self.trial.passed
        return self.trial is not None and self.trial.retrained.share > self.trial.current.share


def for_each_role(
    job: Callable[[Learner, Progress], T], project: Project, medium: Kind, progress: Progress
) -> dict[ModelRole, T]:
    """Retrain or check all the models for a kind of item."""
    learners = _busy_learners(project, medium, stage(progress, 0, 0))
    return {
        each.role: job(each, stage(progress, rank / len(learners), (rank + 1) / len(learners)))
        for rank, each in enumerate(learners)
    }


def retrain(learner: Learner, progress: Progress = silent) -> Retraining:
    """Refit on every accepted item, unless a trial shows that refitting makes things worse.

    With no item accepted, a model that has learned from some gives way to its base.
    """
    editions, examples, report = gather(learner, progress)
    current = learner.current()
    if learned_by(current) and not (examples or report.problems):
        learner.project.models.forget_choice(learner.role)
        with suppress(Superseded):
            learner.go_back(learner.forerunner(current, {}), current)
        return Retraining(report, None)
    require_some(learner, examples, report)
    trial = _try_refitting(learner, current, editions, examples, stage(progress, 0, 0.5))
    outcome = Retraining(report, trial, learner.can_learn(current))
    if outcome.is_adopted:
        model = learner.fit(current, examples, stage(progress, 0.5 if trial else 0, 1))
        _replace(learner, current, model, editions, progress)
        if not outcome.could_learn:
            learner.project.settings.set_threshold(None)
    return outcome


def _busy_learners(project: Project, medium: Kind, progress: Progress) -> list[Learner]:
    """List those of a kind of item's roles that have something to learn or to forget.

    If none has, it is the first, whose job then says so.
    """
    learners = [Learner(project, role) for role in ROLES[medium]]
    if len(learners) == 1:
        return learners
    bring_labels(project, medium, progress)
    busy = [
        each
        for each in learners
        if learned_by(each.current()) or any(map(each.syllabus().has_labels_in, each.accepted()))
    ]
    return busy or [each for each in learners if each.current()][:1] or learners[:1]


def gather(learner: Learner, progress: Progress) -> tuple[Editions, ByItem, Report]:
    """Read every item to learn from, among them labelled files that have not been shown."""
    reading = stage(progress, 0, 0)
    count, unread = bring_labels(learner.project, learner.kind.medium, reading)
    if not learner.can_start(learner.current(), accepted := learner.accepted()):
        accepted = {}
    examples, report = learner.read(accepted, reading)
    problems = tuple(dict.fromkeys([*unread, *report.problems]))
    left_out = report.left_out + count - len(accepted)
    return (
        among(accepted, examples),
        examples,
        replace(report, left_out=left_out, problems=problems),
    )


def bring_labels(project: Project, medium: Kind, progress: Progress) -> tuple[int, list[str]]:
    """Return the number of items of a kind, and why any of their files could not be read."""
    listed = [item for item in project.items() if item.kind is medium]
    unread = [*import_labelled(project, listed, progress)]
    if medium is Kind.IMAGE:
        unread += SidecarReader(project).bring_all(progress).problems
    return len(listed), unread


def require_some(learner: Learner, examples: ByItem, report: Report) -> None:
    if not examples:
        advice = f"There is nothing to learn from. Accept a {report.noun} first."
        if not learner.can_learn(learner.current()) and learner.accepted():
            advice = "There is nothing to learn from, as no accepted object is a box or an outline."
        raise BatchError(report.problems or [advice])


def _try_refitting(
    learner: Learner,
    current: StoredModel | None,
    editions: Editions,
    examples: ByItem,
    progress: Progress,
) -> Trial | None:
    """Hold out the items that the model in use has not learned from, or else the latest."""
    if not (count := min(len(examples) // HELD_OUT_ONE_IN, MOST_HELD_OUT)):
        return None
    known = learned_by(current)
    held = sorted(examples, key=lambda item: item not in known)[-count:]
    rest, tests = _without(examples, held), [examples[item] for item in held]
    rival = _rival(learner, current, among(editions, rest), rest, stage(progress, 0, 0.1))
    if rival is None:
        return None
    refitted = Predictor(learner.kind, learner.fit(current, rest, stage(progress, 0.1, 0.8)))
    before = _score(learner, rival, tests, stage(progress, 0.8, 0.9))
    return Trial(count, before, _score(learner, refitted, tests, stage(progress, 0.9, 1)))


def _rival(
    learner: Learner,
    current: StoredModel | None,
    allowed: Editions,
    examples: ByItem,
    progress: Progress,
) -> Predictor | None:
    """Return the model in use as it would be had it learned from none but the allowed items.

    If it has, that is its latest forerunner that had not, updated with those that this lacks.
    """
    forerunner = learner.forerunner(current, allowed)
    known = learned_by(forerunner)
    new = [example for item, example in examples.items() if item not in known]
    if forerunner == current or not new:
        return learner.load(forerunner)
    return Predictor(learner.kind, learner.update(forerunner, new, known, progress))


def _score(
    learner: Learner, predictor: Predictor, examples: Sequence[Example[Any]], progress: Progress
) -> Tally:
    classes, results = item_classes(learner.project), []
    for index, example in enumerate(examples):
        progress(index / len(examples), "Testing")
        results.append(predictor.score(example.read(), classes))
    return pooled(results).overall


def _replace(
    learner: Learner, old: StoredModel | None, model: Model, learned: Editions, progress: Progress
) -> None:
    """Use a refitted model. If updates have come since `old`, let it catch up with them."""
    while True:
        latest = learner.current()
        with suppress(Superseded):
            learner.store(model, Making.RETRAINED, latest, learned, progress)
            break
    learner.project.models.forget_choice(learner.role)
    while latest != old and learner.learn(stage(progress, 1, 1)):
        pass


def _without(examples: ByItem, held: Sequence[int]) -> ByItem:
    left_out = set(held)
    return {item: example for item, example in examples.items() if item not in left_out}
