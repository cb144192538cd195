"""The loop's bookkeeping, with a model that only remembers the classes that it was shown.

Each item has a class of its own: item 1 has `a`, item 2 has `b`, and so on.
"""

from dataclasses import replace
from string import ascii_lowercase

import pytest
import toy_model

from inkapp.ink.strokes import Piece
from inkapp.models.measures import Measures, Tally
from inkapp.progress import Cancelled
from inkapp.project.items import Kind
from inkapp.project.models import Making
from inkapp.project.objects import InkObject, Origin
from inkapp.project.project import Project
from inkapp.tasks.learning import ROUND, Learner
from inkapp.tasks.projects.opening import load_page, open_project
from inkapp.tasks.retraining import check, retrain


@pytest.fixture
def learner(tmp_path, write_ink, monkeypatch):
    """Items 1 to 11 are labelled, and so are accepted once they are read. 12 is unlabelled."""
    monkeypatch.setattr("inkapp.models.kinds.KINDS", (toy_model.KIND,))
    for name in ascii_lowercase[:11]:
        write_ink(f"{name}.inkml", name)
    write_ink("new.inkml", None)
    with open_project(tmp_path).project as project:
        yield Learner(project, Kind.INK)


@pytest.fixture
def taught(learner):
    """Items 1 to 10 have been learned one by one."""
    teach(learner, *range(1, 11))
    return learner


def teach(learner, *items):
    for item in items:
        load_page(learner.project, item)
        assert catch_up(learner) == 1


def catch_up(learner):
    """Count the steps that it takes."""
    return len(list(iter(learner.learn, False)))


def known(learner):
    return "".join(learner.load(learner.current()).classes)


def accept_as(project, item, name):
    symbol = InkObject(name, (Piece(0, 0, 10),), origin=Origin.USER)
    page = replace(load_page(project, item), confirmed=(symbol,))
    project.accept(project.save("Class", page))


def with_estimator(monkeypatch, **functions):
    monkeypatch.setattr(toy_model, "ESTIMATOR", replace(toy_model.ESTIMATOR, **functions))


def test_an_item_that_is_not_accepted_teaches_nothing(taught):
    load_page(taught.project, 12)
    assert not taught.learn()


def test_what_was_waiting_at_closing_is_learned_on_reopening(learner, tmp_path):
    accept_as(learner.project, 12, "z")
    learner.project.close()
    with Project(tmp_path) as project:
        again = Learner(project, Kind.INK)
        assert (catch_up(again), known(again)) == (1, "z")


def test_a_backlog_is_learned_in_rounds_from_the_latest(learner):
    for item in range(1, 12):
        load_page(learner.project, item)
    accept_as(learner.project, 12, "z")
    learner.learn()
    assert (len(known(learner)), known(learner)[-1]) == (ROUND, "z")
    assert (catch_up(learner), known(learner)) == (1, "abcdefghijkz")


def test_undoing_the_only_acceptance_goes_back_to_the_base(learner):
    accept_as(learner.project, 12, "z")
    catch_up(learner)
    learner.project.undo()
    assert (catch_up(learner), learner.current()) == (1, None)
    learner.project.redo()
    assert (catch_up(learner), known(learner)) == (1, "z")


def test_a_model_file_stays_when_all_that_was_built_on_it_is_unlearned(learner):
    learner.project.models.add_base(Kind.INK, Making.FILE, toy_model.Memory(("x",)).to_bytes())
    teach(learner, 1)
    learner.project.skip(1)
    assert (catch_up(learner), known(learner)) == (1, "x")


@pytest.mark.parametrize("take_back", [Project.skip, lambda project, item: project.flag(item, "")])
def test_a_recent_item_is_unlearned_by_a_quick_update(taught, take_back):
    take_back(taught.project, 9)
    assert (catch_up(taught), known(taught)) == (1, "abcdefghj")
    assert taught.current().making is Making.UPDATED


def test_a_fixed_label_is_unlearned(taught):
    accept_as(taught.project, 12, "y")
    catch_up(taught)
    taught.project.undo()
    catch_up(taught)
    accept_as(taught.project, 12, "z")
    assert (catch_up(taught), known(taught)) == (1, "abcdefghijz")


def test_an_item_of_long_ago_is_unlearned_by_a_refit(taught):
    taught.project.skip(1)
    assert (catch_up(taught), known(taught)) == (1, "bcdefghij")
    assert taught.current().making is Making.RETRAINED


def test_a_refit_is_not_given_up_for_quick_updates(learner):
    teach(learner, *range(1, 12))
    retrain(learner)
    learner.project.skip(11)
    assert (catch_up(learner), known(learner)) == (1, "abcdefghij")
    assert learner.current().making is Making.RETRAINED


def test_items_that_cannot_be_read_hold_up_nothing(learner, tmp_path):
    for item in range(1, 12):
        load_page(learner.project, item)
    for name in ascii_lowercase[1:11]:
        (tmp_path / f"{name}.inkml").write_text("<ink>")
    assert (catch_up(learner), known(learner)) == (1, "a")


def test_both_models_are_judged_on_what_neither_learned_and_the_refit_takes_all(
    taught, monkeypatch
):
    tested = []

    def score(model, labels, classes):
        tested.append((labels.objects[0].class_name, "".join(model.classes)))
        return Measures({"marks": Tally(5, 10)}, "marks")

    with_estimator(monkeypatch, score=score)
    report = retrain(taught).report
    assert tested == [("j", "abcdefghi"), ("k", "abcdefghi")] * 2
    assert (known(taught), taught.current().making) == ("abcdefghijk", Making.RETRAINED)
    assert (report.done, report.left_out) == (11, 1)


def test_a_worse_refit_does_not_replace_the_model(taught, monkeypatch):
    def score(model, labels, classes):
        return Measures({"marks": Tally(4 if model.refitted else 5, 10)}, "marks")

    with_estimator(monkeypatch, score=score)
    assert not retrain(taught).trial.passed
    assert taught.current().making is Making.UPDATED


def test_what_is_accepted_during_a_refit_is_not_lost(taught, write_ink):
    def accept_meanwhile(share, doing):
        if doing == "Storing the model":
            write_ink("new.inkml", "z")
            load_page(taught.project, 12)
            taught.learn()

    retrain(taught, accept_meanwhile)
    assert taught.load(taught.current()) == toy_model.Memory((*"abcdefghijkz",), refitted=True)


def test_a_cancelled_refit_keeps_the_model(taught):
    def cancel(share, doing):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        retrain(taught, cancel)
    assert taught.current().making is Making.UPDATED


def test_a_check_tests_each_item_once_with_a_model_that_has_not_seen_it(taught, monkeypatch):
    tested = []

    def classify(model, labels):
        tested.append(labels.objects[0].class_name)
        assert tested[-1] not in model.classes
        return ()

    with_estimator(monkeypatch, classify=classify)
    check(taught)
    assert "".join(sorted(tested)) == "abcdefghijk"
