"""The learning loop, for drawings and pictures alike: quick updates, full refits and checks."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from inkapp.errors import InkappError
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Kind
from inkapp.project.models import Making, StoredModel, Superseded
from inkapp.project.project import Project
from inkapp.project.records import Prediction
from inkapp.tasks.batch.running import BatchError, Report
from inkapp.tasks.measures import Tally
from inkapp.tasks.projects.loading import import_labelled
from inkapp.tasks.subjects import Model, subject_for

NOUNS = {Kind.INK: "drawing", Kind.IMAGE: "picture"}
HELD_OUT_ONE_IN = 5
MOST_HELD_OUT = 30
FOLDS = 3


@dataclass(frozen=True)
class Trial:
    """How much of some held-out items the model in use and a retrained one got right."""

    items: int
    current: Tally
    retrained: Tally

    @property
    def passed(self) -> bool:
        return self.retrained.right >= self.current.right


@dataclass(frozen=True)
class Retraining:
    """`trial` is None if there were too few items to hold any out."""

    report: Report
    trial: Trial | None


class Learner:
    """Learns from the accepted items of one kind. A cancelled job leaves the model as it was."""

    def __init__(self, project: Project, kind: Kind) -> None:
        self._project, self._kind = project, kind
        self._subject = subject_for(project, kind)

    def learn(self, items: Collection[int], progress: Progress = silent) -> None:
        """Update the model with those of these items that are accepted."""
        while True:
            accepted, current = self._accepted(), self._project.models.current(self._kind)
            new = [item for item in accepted if item in items and self._subject.teaches(item)]
            if not new:
                return None
            earlier = [item for item in accepted if item not in new]
            model = self._subject.update(self._start(current, new), new, earlier, progress)
            progress(1, "Storing the model")
            with suppress(Superseded):
                return self._store(model, Making.UPDATED, current, {*accepted, *_learned(current)})

    def retrain(self, progress: Progress = silent) -> Retraining:
        """Refit on every accepted item, unless a trial shows that refitting makes things worse."""
        items, report = self._gather(progress)
        current = self._project.models.current(self._kind)
        trial = self._try_refitting(current, items, stage(progress, 0, 0.5))
        if trial is None or trial.passed:
            model = self._fit(current, items, stage(progress, 0.5 if trial else 0, 1))
            progress(1, "Storing the model")
            self._replace(model, items, _learned(current))
        return Retraining(report, trial)

    def check(self, progress: Progress = silent) -> Report:
        """Cross-validate, and record a prediction for each confirmed object."""
        items, report = self._gather(progress)
        if len(items) < 2:
            raise InkappError(f"A check needs two accepted {NOUNS[self._kind]}s. Accept another.")
        current, folds = self._project.models.current(self._kind), min(FOLDS, len(items))
        predictions: list[Prediction] = []
        for fold in range(folds):
            part, held = stage(progress, fold / folds, (fold + 1) / folds), items[fold::folds]
            rest = [item for index, item in enumerate(items) if index % folds != fold]
            model = self._fit(current, rest, stage(part, 0, 0.8))
            predictions += self._test(model, held, stage(part, 0.8, 1))[1]
        self._project.records.replace_predictions(self._kind, predictions)
        return report

    def _accepted(self) -> list[int]:
        return [each.item for each in self._project.records.accepted(self._kind)]

    def _gather(self, progress: Progress) -> tuple[list[int], Report]:
        """Find every item to learn from, among them labelled files that have not been shown."""
        listed = [item for item in self._project.items() if item.kind is self._kind]
        problems = import_labelled(self._project, listed, stage(progress, 0, 0))
        accepted = self._accepted()
        items = list(filter(self._subject.teaches, accepted))
        if not items:
            advice = f"There is nothing to learn from. Accept a {NOUNS[self._kind]} first."
            raise BatchError(problems or [advice])
        return items, Report(
            len(items), len(listed) - len(accepted), tuple(problems), NOUNS[self._kind]
        )

    def _start(self, stored: StoredModel | None, items: Sequence[int]) -> Any:
        """Load a model to build on. A base is left behind if it is for other work than this."""
        if stored and stored.making is Making.EMPTY:
            return None
        model = self._subject.load(stored.id if stored else None)
        is_base = stored is None or stored.making is Making.FILE
        return None if model and is_base and not self._subject.suits(model, items) else model

    def _fit(self, current: StoredModel | None, items: Sequence[int], progress: Progress) -> Any:
        history = self._project.models.history(self._kind)
        base = next((each for each in history if current and each.id == current.base), None)
        return self._subject.fit(self._start(base, items), items, progress)

    def _try_refitting(
        self, current: StoredModel | None, items: Sequence[int], progress: Progress
    ) -> Trial | None:
        """Hold out the items that the model in use has not learned from, or else the latest."""
        count = min(len(items) // HELD_OUT_ONE_IN, MOST_HELD_OUT)
        if not count:
            return None
        ordered = sorted(items, key=lambda item: item not in _learned(current))
        rest, held = ordered[:-count], ordered[-count:]
        rival = self._without(current, held, rest, stage(progress, 0, 0.1))
        if rival is None:
            return None
        refitted = self._fit(current, rest, stage(progress, 0.1, 0.8))
        before, _ = self._test(rival, held, stage(progress, 0.8, 0.9))
        after, _ = self._test(refitted, held, stage(progress, 0.9, 1))
        return Trial(count, before, after)

    def _without(
        self,
        current: StoredModel | None,
        held: Sequence[int],
        rest: Sequence[int],
        progress: Progress,
    ) -> Any:
        """Return the model in use as it would be had it never learned from the held-out items.

        That is its latest forerunner that had not, updated with the others that it has learned.
        """
        if current is None or current.learned.isdisjoint(held):
            return self._subject.load(current.id if current else None)
        allowed = current.learned.difference(held)
        forerunners = (
            each
            for each in self._project.models.history(self._kind)
            if each.id < current.id and each.base == current.base and each.learned <= allowed
        )
        forerunner = next(forerunners, None)
        known = _learned(forerunner)
        new = [item for item in rest if item not in known]
        if not new:
            return self._subject.load(forerunner.id if forerunner else None)
        earlier = [item for item in rest if item in known]
        return self._subject.update(self._start(forerunner, new), new, earlier, progress)

    def _test(
        self, model: Model, items: Sequence[int], progress: Progress
    ) -> tuple[Tally, list[Prediction]]:
        total, predictions = Tally(), []
        for index, item in enumerate(items):
            progress(index / len(items), "Testing")
            tally, found = self._subject.test(model, item)
            total += tally
            predictions += found
        return total, predictions

    def _replace(self, model: Model, items: Sequence[int], known: frozenset[int]) -> None:
        """Use a refitted model, and teach it what updates have learned since they knew `known`."""
        while True:
            latest = self._project.models.current(self._kind)
            with suppress(Superseded):
                self._store(model, Making.RETRAINED, latest, items)
                return self.learn(_learned(latest).difference(known, items))

    def _store(
        self, model: Model, making: Making, after: StoredModel | None, learned: Collection[int]
    ) -> None:
        data, curve = model.to_bytes(), self._subject.curve(model)
        self._project.models.add(
            self._kind, making, data, after=after, learned=learned, curve=curve
        )


def _learned(stored: StoredModel | None) -> frozenset[int]:
    return stored.learned if stored else frozenset()
