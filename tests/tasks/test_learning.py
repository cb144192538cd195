"""The loop's bookkeeping, with a model that only remembers which items it was shown."""

import json
from dataclasses import dataclass, replace

import pytest

from inkapp.progress import Cancelled
from inkapp.project.items import Kind
from inkapp.project.models import Making
from inkapp.tasks.learning import Learner
from inkapp.tasks.measures import Tally
from inkapp.tasks.projects.opening import load_page, open_project


@dataclass(frozen=True)
class Memory:
    items: list
    refitted: bool = False

    def to_bytes(self):
        return json.dumps([self.items, self.refitted]).encode()


class Memorising:
    """Gets 5 of 10 right, or `refit_score` once refitted."""

    def __init__(self, project):
        self.project, self.refit_score, self.tested = project, 5, []

    def load(self, model):
        return Memory(*json.loads(self.project.models.data(model))) if model else Memory([])

    def teaches(self, item):
        return True

    def suits(self, base, items):
        return True

    def fit(self, start, items, progress):
        progress(0.5, "Fitting")
        return Memory([*start.items, *items], refitted=True)

    def update(self, start, new, earlier, progress):
        return replace(start, items=sorted({*start.items, *new, *earlier}))

    def test(self, model, item):
        self.tested.append((item, model))
        return Tally(self.refit_score if model.refitted else 5, 10), []

    def curve(self, model):
        return ()


@pytest.fixture
def subject(tmp_path, write_ink, monkeypatch):
    """Items 1 to 10 have been learned one by one. 11 is labelled but unread, and 12 unlabelled."""
    for index in range(11):
        write_ink(f"{index:02}.inkml", "dash")
    write_ink("new.inkml", None)
    with open_project(tmp_path).project as project:
        subject = Memorising(project)
        monkeypatch.setattr("inkapp.tasks.learning.subject_for", lambda *_: subject)
        subject.learner = Learner(project, Kind.INK)
        for item in range(1, 11):
            load_page(project, item)
            subject.learner.learn({item})
        yield subject


def in_use(subject):
    return subject.load(subject.project.models.current_id(Kind.INK))


def test_an_item_that_is_not_accepted_teaches_nothing(subject):
    before = subject.project.models.current(Kind.INK)
    load_page(subject.project, 12)
    subject.learner.learn({12})
    assert subject.project.models.current(Kind.INK) == before


def test_both_models_are_judged_on_what_neither_learned_and_the_refit_takes_all(subject):
    retraining = subject.learner.retrain()
    assert [item for item, _ in subject.tested] == [10, 11, 10, 11]
    assert all(model.items == list(range(1, 10)) for _, model in subject.tested)
    assert in_use(subject) == Memory(list(range(1, 12)), refitted=True)
    assert (retraining.report.done, retraining.report.left_out) == (11, 1)


def test_a_worse_refit_does_not_replace_the_model(subject):
    subject.refit_score = 4
    assert not subject.learner.retrain().trial.passed
    assert subject.project.models.current(Kind.INK).making is Making.UPDATED


def test_what_is_accepted_during_a_refit_is_not_lost(subject, write_ink):
    def accept_meanwhile(share, doing):
        if doing == "Storing the model":
            write_ink("new.inkml", "dash")
            load_page(subject.project, 12)
            subject.learner.learn({12})

    subject.learner.retrain(accept_meanwhile)
    assert in_use(subject) == Memory(list(range(1, 13)), refitted=True)


def test_a_cancelled_refit_keeps_the_model(subject):
    def cancel(share, doing):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        subject.learner.retrain(cancel)
    assert not in_use(subject).refitted


def test_a_check_tests_each_item_once_with_a_model_that_has_not_seen_it(subject):
    subject.learner.check()
    assert sorted(item for item, _ in subject.tested) == list(range(1, 12))
    assert not any(item in model.items for item, model in subject.tested)
