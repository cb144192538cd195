"""Keeping a project's model in step with its accepted items.

What there is to learn is always worked out from the store, as the difference between the accepted
items and those that the model in use has learned. So nothing is lost by closing the project.
"""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from inkapp.models.estimator import Example, Examples, FitOptions, Model
from inkapp.models.in_use import load_stored, suggestible_by
from inkapp.models.kinds import kind_in, kind_of
from inkapp.models.predictor import Predictor
from inkapp.progress import Progress, silent
from inkapp.project.models import Editions, Making, ModelRole, StoredModel, Superseded
from inkapp.project.project import Project
from inkapp.tasks.batch.running import Report
from inkapp.tasks.syllabus import Syllabus

ROUND = 8
"""The most items that one quick update learns."""

ByItem = Mapping[int, Example[Any]]

_log = logging.getLogger(__name__)


class Learner:
    """The trainer of one of a project's models. A cancelled job leaves the model as it was.

    Until there is something to learn, it imports neither an engine nor the file formats. An item
    that cannot be read, or that teaches nothing, is not tried again until its labels change.
    """

    def __init__(self, project: Project, role: ModelRole) -> None:
        self.project, self.role, self.kind = project, role, kind_in(role)
        self._unusable: dict[int, int] = {}
        self._learning_files: dict[int, bool] = {}

    def learn(self, progress: Progress = silent) -> bool:
        """Take one step towards a model of the items now accepted. False if there is none."""
        return self.follow(self.accepted(), progress)

    def follow(self, accepted: Editions, progress: Progress) -> bool:
        """Take one step towards a model of these items, but for those of the user's `Choice`.

        A model cannot forget. So if it has learned what was since taken back, the step starts from
        its latest forerunner that had not, or is a refit where that would lose too much.
        """
        current = self.current()  # First, so that a choice made from here on supersedes the step.
        if not self.can_learn(current):
            return False
        choice = self.project.models.choice(self.role)
        wanted = choice.to_learn(accepted)
        if not self.can_start(current, wanted):
            wanted = {}
        start = self.forerunner(current, {**choice.kept, **wanted})
        known = learned_by(start)
        lost = [item for item in learned_by(current) if item in wanted and item not in known]
        is_costly = len(lost) > ROUND or self._loses_refit(start, current)
        to_refit = among(wanted, wanted.keys() & learned_by(current)) if is_costly else {}
        with suppress(Superseded):
            if examples := self._read_quietly(to_refit, progress):
                model = self.fit(current, examples, progress)
                self.store(model, Making.RETRAINED, current, among(wanted, examples), progress)
            elif new := self._next_round(wanted, known, progress):
                model = self.update(start, list(new.values()), known, progress)
                learned = {**known, **among(wanted, new)}
                self.store(model, Making.UPDATED, current, learned, progress)
            elif start != current:
                self.go_back(start, current)
            else:
                return False
        return True

    def accepted(self) -> Editions:
        """List the accepted items in the order in which they were last worked on."""
        accepted = self.project.records.accepted(self.kind.medium)
        return self.syllabus().editions({each.item: each.edition for each in accepted})

    def syllabus(self) -> Syllabus:
        return Syllabus(self.project, self.role)

    def can_start(self, current: StoredModel | None, items: Editions) -> bool:
        """Without a label of the role's, items teach only a model that came from elsewhere."""
        is_from_elsewhere = bool(current and current.base) and self.can_learn(current)
        return is_from_elsewhere or any(map(self.syllabus().has_labels_in, items))

    def current(self) -> StoredModel | None:
        return self.project.models.current(self.role)

    def can_learn(self, stored: StoredModel | None) -> bool:
        """Tell whether a model is of a kind that learns. One from a file may not be."""
        if stored is None or stored.making is not Making.FILE:
            return True
        if stored.id not in self._learning_files:
            self._learning_files[stored.id] = kind_of(self.project.models.data(stored.id)).learns
        return self._learning_files[stored.id]

    def forerunner(self, model: StoredModel | None, allowed: Editions) -> StoredModel | None:
        """Return the latest model of a line, up to this one, that has learned only these."""

        def is_allowed(each: StoredModel) -> bool:
            return each.learned.items() <= allowed.items()

        if model is None or is_allowed(model):
            return model
        return next(filter(is_allowed, self._line(model)), None)

    def read(self, editions: Editions, progress: Progress) -> tuple[ByItem, Report]:
        """Return the examples of those that can be read and have not changed, in the same order."""
        from inkapp.tasks.examples import item_examples

        return item_examples(self.project, self.syllabus(), editions, progress)

    def load(self, stored: StoredModel | None) -> Predictor | None:
        return load_stored(self.project, self.role, stored.id if stored else None)

    def fit(
        self,
        current: StoredModel | None,
        examples: ByItem,
        progress: Progress,
        options: FitOptions | None = None,
    ) -> Any:
        """Train in full on the base of a model, taking the items in the order that `train` does."""
        from inkapp.tasks.examples import item_classes

        ordered = [examples[item] for item in sorted(examples)]
        base = next((each for each in self._line(current) if each.id == each.base), None)
        start, classes = self._start(base, ordered), item_classes(self.project)
        return self.kind.estimator.fit(start, ordered, classes, options or FitOptions(), progress)

    def update(
        self,
        stored: StoredModel | None,
        new: Examples[Any],
        earlier: Editions,
        progress: Progress,
    ) -> Any:
        from inkapp.tasks.examples import item_classes, unread_examples

        replay = unread_examples(self.project, self.syllabus(), earlier)
        start, classes = self._start(stored, new), item_classes(self.project)
        return self.kind.estimator.update(start, new, replay, classes, progress)

    def store(
        self,
        model: Model,
        making: Making,
        after: StoredModel | None,
        learned: Editions,
        progress: Progress,
    ) -> None:
        """Use a model in place of `after`, or raise `Superseded` if another has its place."""
        data, curve = model.to_bytes(), self.kind.estimator.curve(model)
        classes = self.kind.estimator.suggestible(model)
        progress(1, "Storing the model")
        self.project.models.add(
            self.role, making, data, after=after, learned=learned, curve=curve, classes=classes
        )

    def go_back(self, model: StoredModel | None, after: StoredModel | None) -> None:
        """Use an earlier model in place of `after`, or raise `Superseded` as `store` does."""
        classes = suggestible_by(self.load(model))
        self.project.models.go_back(self.role, model, after=after, classes=classes)

    def _line(self, model: StoredModel | None) -> list[StoredModel]:
        """List a model and the earlier ones that have the same base, newest first."""
        if model is None:
            return []
        history = self.project.models.history(self.role)
        return [each for each in history if each.id <= model.id and each.base == model.base]

    def _loses_refit(self, start: StoredModel | None, current: StoredModel | None) -> bool:
        since = start.id if start else 0
        return start != current and any(
            each.making is Making.RETRAINED and each.id > since for each in self._line(current)
        )

    def _next_round(self, wanted: Editions, known: Editions, progress: Progress) -> ByItem:
        """Read the latest few that are not known, so that an acceptance waits for no backlog."""
        missing = [item for item in wanted if item not in known]
        if missing and not known:  # A first model needs something to find.
            missing.sort(key=self.syllabus().has_labels_in)
        for stop in range(len(missing), 0, -ROUND):
            latest = among(wanted, missing[max(stop - ROUND, 0) : stop])
            if examples := self._read_quietly(latest, progress):
                return examples
        return {}

    def _read_quietly(self, editions: Editions, progress: Progress) -> ByItem:
        untried = {item: now for item, now in editions.items() if self._unusable.get(item) != now}
        if not untried:
            return {}
        examples, report = self.read(untried, progress)
        for problem in report.problems:
            _log.warning("Not learned from: %s", problem)
        syllabus = self.syllabus()
        for item in untried.keys() - examples.keys():
            if syllabus.is_current(item, untried[item]):
                self._unusable[item] = untried[item]
        return examples

    def _start(self, stored: StoredModel | None, examples: Examples[Any]) -> Any:
        """Load a model to build on. A base is left behind if it is for other work than this."""
        if (stored and stored.making is Making.EMPTY) or not self.can_learn(stored):
            return None
        model = predictor.model if (predictor := self.load(stored)) else None
        is_base = stored is None or stored.making is Making.FILE
        return (
            None if model and is_base and not self.kind.estimator.suits(model, examples) else model
        )


def learned_by(stored: StoredModel | None) -> Editions:
    return stored.learned if stored else {}


def among(editions: Editions, items: Iterable[int]) -> Editions:
    """Keep the editions of some of the items."""
    return {item: editions[item] for item in items}
