"""The loop's bookkeeping, with a model that only remembers the classes that it was shown.

Each item has a class of its own: item 1 has `a`, item 2 has `b`, and so on.
"""

from dataclasses import replace
from string import ascii_lowercase

import pytest
import toy_model

from inkapp import InkappError
from inkapp.ink.strokes import Piece
from inkapp.models.estimator import Review
from inkapp.models.measures import Measures, Tally
from inkapp.progress import Cancelled, silent
from inkapp.project.items import Kind
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import InkObject, State
from inkapp.project.project import Project
from inkapp.tasks.checking.cross_validation import check_labels
from inkapp.tasks.learning import ROUND, Learner
from inkapp.tasks.model_choice import restore_model, use_model_file
from inkapp.tasks.projects.opening import load_page, open_project
from inkapp.tasks.retraining import retrain

ROLE = ModelRole.SYMBOLS


@pytest.fixture
def learner(tmp_path, write_ink, monkeypatch):
    """Items 1 to 11 are labelled, and so are accepted once they are read. 12 is unlabelled."""
    monkeypatch.setattr("inkapp.models.kinds.KINDS", (toy_model.KIND,))
    for name in ascii_lowercase[:11]:
        write_ink(f"{name}.inkml", name)
    write_ink("new.inkml", None)
    with open_project(tmp_path).project as project:
        yield Learner(project, ROLE)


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
    return "".join(learner.load(learner.current()).model.classes)


def accept_as(project, item, name):
    symbol = InkObject(name, (Piece(0, 0, 10),))
    page = replace(load_page(project, item), objects=(symbol,))
    project.accept(project.save("Class", page))


def fix(project, item, name):
    page = project.page(item)
    project.save("Class", page.with_objects(each.edit(class_name=name) for each in page.objects))


def restore(learner, number):
    history = learner.project.models.history(ROLE)
    restore_model(learner.project, ROLE, next(each for each in history if each.number == number))


def with_estimator(monkeypatch, **functions):
    monkeypatch.setattr(toy_model, "ESTIMATOR", replace(toy_model.ESTIMATOR, **functions))


def test_an_item_that_is_not_accepted_teaches_nothing(taught):
    load_page(taught.project, 12)
    assert not taught.learn()


def test_what_was_waiting_at_closing_is_learned_on_reopening(learner, tmp_path):
    accept_as(learner.project, 12, "z")
    learner.project.close()
    with Project(tmp_path) as project:
        again = Learner(project, ROLE)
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
    learner.project.models.add_base(ROLE, Making.FILE, toy_model.Memory(("x",)).to_bytes())
    teach(learner, 1)
    learner.project.skip(1)
    assert (catch_up(learner), known(learner)) == (1, "x")


@pytest.mark.parametrize("take_back", [Project.skip, lambda project, item: project.flag(item, "")])
def test_a_recent_item_is_unlearned_by_a_quick_update(taught, take_back):
    take_back(taught.project, 9)
    assert (catch_up(taught), known(taught)) == (1, "abcdefghj")
    assert taught.current().making is Making.UPDATED


def test_a_fixed_label_is_relearned_and_undoing_the_fix_brings_the_old_one_back(taught):
    fix(taught.project, 10, "z")
    assert (catch_up(taught), known(taught)) == (1, "abcdefghiz")
    taught.project.undo()
    assert (catch_up(taught), known(taught)) == (1, "abcdefghij")


def test_an_edit_that_changes_no_label_teaches_nothing(taught):
    project, page = taught.project, taught.project.page(10)
    locked = (replace(each, traits=replace(each.traits, locked=True)) for each in page.objects)
    project.save("Lock", page.with_objects(locked))
    project.item_edits.tag([10], ["hard"])
    assert not taught.learn()


def test_a_suggestion_on_an_accepted_item_never_trains(learner, write_ink):
    write_ink("new.inkml", None, None)
    project, page = learner.project, load_page(learner.project, 12)
    page = project.save("Class", page.add([InkObject("y", (Piece(0, 0, 10),))]))
    page = project.accept(project.store_answer(page, []), partial=True)
    pending = InkObject("z", (Piece(1, 0, 10),), state=State.SUGGESTED)
    assert project.save("Suggest", page.add([pending])).accepted
    assert (catch_up(learner), known(learner)) == (1, "y")


def test_a_drawing_that_was_accepted_with_no_symbol_teaches_nothing(learner):
    project = learner.project
    project.accept(project.store_answer(load_page(project, 12), []), partial=True)
    assert not learner.learn()


def test_labels_are_never_learned_under_an_older_edition(learner):
    accept_as(learner.project, 12, "y")
    accepted = learner.accepted()
    fix(learner.project, 12, "z")
    assert not learner.follow(accepted, silent)
    learner.project.undo()
    assert (catch_up(learner), known(learner)) == (1, "y")


def test_a_backlog_does_not_turn_a_quick_unlearning_into_a_refit(learner):
    teach(learner, 1, 2)
    for item in range(3, 12):
        load_page(learner.project, item)
    learner.project.skip(2)
    assert (catch_up(learner), known(learner)) == (2, "acdefghijk")
    assert not learner.load(learner.current()).model.refitted


def test_retraining_clears_the_only_acceptance_once_it_is_undone(learner, tmp_path):
    for name in ascii_lowercase[:11]:
        (tmp_path / f"{name}.inkml").write_bytes((tmp_path / "new.inkml").read_bytes())
    accept_as(learner.project, 12, "z")
    catch_up(learner)
    learner.project.undo()
    assert (retrain(learner).report.done, learner.current()) == (0, None)
    with pytest.raises(InkappError, match="Accept a drawing first"):
        retrain(learner)


def test_a_restored_model_learns_only_what_changes_afterwards(taught):
    restore(taught, 8)
    assert not taught.learn()
    accept_as(taught.project, 12, "z")
    fix(taught.project, 10, "y")
    assert (catch_up(taught), known(taught)) == (1, "abcdefghyz")
    for _ in range(3):
        taught.project.undo()
    assert (catch_up(taught), taught.current().number) == (1, 8)


def test_a_restored_model_keeps_what_had_been_taken_back_until_it_is_relabelled(taught):
    taught.project.skip(10)
    catch_up(taught)
    restore(taught, 10)
    assert (catch_up(taught), known(taught)) == (0, "abcdefghij")
    accept_as(taught.project, 10, "z")
    assert (catch_up(taught), known(taught)) == (1, "abcdefghiz")


def test_undoing_does_not_bring_back_a_refit_that_the_user_turned_down(learner):
    teach(learner, *range(1, 12))
    retrain(learner)
    restore(learner, 11)
    accept_as(learner.project, 12, "z")
    catch_up(learner)
    learner.project.undo()
    assert (catch_up(learner), learner.current().number) == (1, 11)


def test_a_chosen_file_learns_the_earlier_items_only_by_retraining(taught, tmp_path):
    (tmp_path / "x.model").write_bytes(toy_model.Memory(("x",)).to_bytes())
    use_model_file(taught.project, Kind.INK, tmp_path / "x.model")
    assert (catch_up(taught), known(taught)) == (0, "x")
    retrain(taught)
    assert (catch_up(taught), known(taught)) == (0, "abcdefghijkx")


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


def test_items_that_cannot_be_read_hold_up_nothing_and_are_tried_once(learner, tmp_path, caplog):
    for item in range(1, 12):
        load_page(learner.project, item)
    for name in ascii_lowercase[1:11]:
        (tmp_path / f"{name}.inkml").write_text("<ink>")
    assert (catch_up(learner), known(learner)) == (1, "a")
    assert len(caplog.records) == 10


def test_both_models_are_judged_on_what_neither_learned_and_the_refit_takes_all(
    taught, monkeypatch
):
    tested = []

    def score(model, labels, classes, options):
        tested.append((labels.objects[0].class_name, "".join(model.classes)))
        return Measures({"marks": Tally(5, 10)}, "marks")

    with_estimator(monkeypatch, score=score)
    report = retrain(taught).report
    assert tested == [("j", "abcdefghi"), ("k", "abcdefghi")] * 2
    assert (known(taught), taught.current().making) == ("abcdefghijk", Making.RETRAINED)
    assert (report.done, report.left_out) == (11, 1)


def test_a_worse_refit_does_not_replace_the_model(taught, monkeypatch):
    def score(model, labels, classes, options):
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
    assert taught.load(taught.current()).model == toy_model.Memory(
        (*"abcdefghijkz",), refitted=True
    )


def test_a_cancelled_refit_keeps_the_model(taught):
    def cancel(share, doing):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        retrain(taught, cancel)
    assert taught.current().making is Making.UPDATED


def test_a_check_tests_each_item_once_with_a_model_that_has_not_seen_it(taught, monkeypatch):
    tested = []

    def review(model, labels):
        tested.append(labels.objects[0].class_name)
        assert tested[-1] not in model.classes
        return Review()

    with_estimator(monkeypatch, review=review)
    check_labels(taught.project, Kind.INK)
    assert "".join(sorted(tested)) == "abcdefghijk"
