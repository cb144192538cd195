"""The learning loop in the real window."""

from dataclasses import replace

import pytest
from gui.driver import covers, line
from toy_ink import named, toy_drawing

from inkapp.formats import inkml
from inkapp.gui.commands.table import Command
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.strokes import merge_pieces
from inkapp.project.models import Making, ModelRole
from inkapp.project.records import Records
from inkapp.tasks.learning import Learner

SQUARES, BAR = ((40, 40, 120, 120), (200, 40, 280, 120)), (60, 160, 260, 200)


def write(folder, drawings):
    folder.mkdir()
    for index, drawing in enumerate(drawings):
        (folder / f"{index}.inkml").write_bytes(inkml.serialise(drawing))
    return folder


def run(user, command):
    user.choose(command)
    user.wait_for_job()


def accept_and_learn(user):
    """Accept, and wait for the new model's suggestion for the next item."""
    user.tick(Command.KEEP_LEARNING)
    user.press("Return")
    user.wait_for_learning()
    assert not user.was_warned, user.notice
    user.wait(lambda: user.page and not user.page.wants_suggestion)
    return user.stored()


def model(user, role=ModelRole.SYMBOLS):
    with user.store() as project:
        return project.models.current(role)


def listed(user):
    return {name for _, name in user.classes.shortcuts}


def reopen(user):
    user.reopen()
    user.wait(lambda: user.page)
    user.wait_for_learning()


@pytest.fixture
def toys(user, tmp_path):
    """The first of three unlabelled drawings."""
    user.open(write(tmp_path / "toys", (replace(toy_drawing(n, 6), symbols=()) for n in range(3))))
    user.settle()
    return user


def test_classes_of_ones_own_are_learned_from_one_drawing(toys, tmp_path):
    user = toys
    user.classes.use_own()
    user.wait(lambda: not user.page.wants_suggestion)
    user.settle()
    assert not listed(user)
    for symbol in toy_drawing(0, 6).symbols:
        user.select(symbol.pieces)
        user.press("G", "/")
        user.answer(symbol.class_name)
        user.settle()
    page = accept_and_learn(user)
    assert set(model(user).learned) == {1}
    assert page.models == (model(user).id,)
    assert len(named(page.suggested) & named(toy_drawing(1, 6).symbols)) >= 4

    assert listed(user) == {"ring", "cross", "box"}

    run(user, Command.SAVE_MODEL)
    user.choose_path(tmp_path / "toys.model")
    user.wait(lambda: "Saved" in user.notice)
    user.wait_for_job()
    run(user, Command.USE_MODEL)
    user.choose_path(tmp_path / "toys.model")
    user.wait(lambda: "Using" in user.notice)
    user.wait_for_learning()
    assert model(user).making is Making.FILE

    user.press("Shift+M")
    panel = user.dashboard
    user.wait(lambda: panel.model_count == 4)
    assert panel.corrections == [12]
    panel.restore_model(1)
    user.wait(lambda: panel.learning_curve)
    assert model(user).making is Making.UPDATED


def test_undoing_the_only_acceptance_brings_back_the_built_in_model(toys):
    accept_and_learn(toys)
    assert model(toys)
    toys.press("Ctrl+Z")
    toys.wait_for_learning()
    assert model(toys) is None


def test_the_classes_follow_the_model_whatever_is_undone(toys):
    user, built_in = toys, set(InkModel.built_in().classes)

    def check(offered):
        """The user's one class is there unless its adding is undone."""
        user.wait(lambda: not user.page.wants_suggestion)
        with user.store() as project:
            own = {each.name for each in project.classes()}
        assert own == (set() if user.can(Command.REDO) else {"ring"})
        assert listed(user) == offered | own
        assert not user.was_warned, user.notice

    def undo_redo_and_reopen(offered):
        check(offered)
        user.press("Ctrl+Z")
        assert not user.can(Command.UNDO)
        check(offered)
        user.press("Ctrl+Shift+Z")
        check(offered)
        reopen(user)
        check(offered)

    user.press("N")
    user.answer("ring")
    check(built_in)
    user.classes.use_own()
    undo_redo_and_reopen(set())
    user.press("Shift+M")
    user.wait(lambda: user.dashboard.model_count == 2)
    user.dashboard.restore_model(1)
    user.wait_for_job()
    undo_redo_and_reopen(built_in)


def test_a_file_that_is_no_model_is_refused(toys):
    run(toys, Command.USE_MODEL)
    toys.choose_path(toys.folder / "0.inkml")
    toys.wait(lambda: "not an inkapp model" in toys.notice)
    assert model(toys) is None


def test_a_key_goes_through_the_suggestions_from_the_least_sure(toys):
    for symbol in sorted(toys.page.suggested, key=lambda each: each.confidence)[:2]:
        toys.press("U")
        assert toys.selection == merge_pieces(symbol.pieces)


def test_items_that_were_never_opened_are_sorted_by_doubt(toys):
    toys.items.sort_by_doubt()
    with toys.store() as project:
        doubts = [project.item(toys.items.at(row).id).doubt for row in range(3)]
    assert doubts == sorted(doubts, reverse=True)


def test_a_check_leads_to_a_wrong_label_until_it_is_fixed(user, tmp_path):
    drawings = [toy_drawing(seed) for seed in range(3)]
    ring = next(each for each in drawings[2].symbols if each.class_name == "ring")
    wrong = [
        replace(ring, class_name="box") if each is ring else each for each in drawings[2].symbols
    ]
    user.open(write(tmp_path / "toys", [*drawings[:2], replace(drawings[2], symbols=tuple(wrong))]))
    user.settle()
    user.press("Shift+M")
    run(user, Command.CHECK)
    user.wait(lambda: user.gallery.is_shown)
    assert user.gallery.keys[0] == (
        3,
        next(o.id for o in user.project.page(3).objects if o.pieces == ring.pieces),
    )
    panel = user.dashboard
    user.wait(lambda: panel.shows_confusion)
    mistakes = panel.example_count
    panel.click_example(0)
    user.wait(lambda: user.selection)
    assert (user.page.item, user.selection) == (3, ring.pieces)

    user.press("/")
    user.answer("ring")
    user.wait(lambda: panel.example_count == mistakes - 1)
    cell = panel.pick_cell("ring", "ring")
    assert str(panel.example_count) == cell


@pytest.fixture
def taught(viewing):
    """Picture `b`, after accepting `a` with a brush stroke on each of its three colours."""
    viewing.press("B")
    strokes = {
        "grass": ((10, 140), (310, 140), (310, 10), (10, 10)),
        "square": ((60, 60), (100, 60), (60, 100), (100, 100)),
        "bar": ((80, 180), (240, 180)),
    }
    for name, corners in strokes.items():
        viewing.press("/")
        viewing.answer(name)
        viewing.drag(line(*corners))
    accept_and_learn(viewing)
    return viewing


def of_class(objects, name):
    return [each for each in objects if each.class_name == name]


def test_mere_strokes_teach_the_model_to_label_the_next_picture(taught):
    page = taught.settle_picture()
    assert page.item == 2
    assert not page.confirmed
    taught.press("U")
    (pointed,) = taught.selected_objects
    assert pointed.confidence == min(each.confidence for each in page.suggested)
    taught.press("Return")
    page = taught.stored()
    assert covers(page, *of_class(page.confirmed, "bar"), BAR)
    assert len(of_class(page.confirmed, "square")) == 2


def test_a_scribble_corrects_its_own_region_and_leaves_the_rest(taught):
    taught.press("P")
    taught.drag(line((215, 60), (265, 100)))
    page = taught.settle_picture()
    assert covers(page, *of_class(page.suggested, "square"), SQUARES[0])
    bars = of_class(page.suggested, "bar")
    assert [any(covers(page, each, box) for each in bars) for box in (SQUARES[1], BAR)] == [
        True
    ] * 2


def test_the_brush_takes_pixels_from_the_region_under_it(taught):
    taught.drag(line((160, 180), (160, 80)))
    page = taught.settle_picture()
    (owner,) = (each for each in page.shown if each.shape.over(page.frame)[100, 160])
    assert (owner.class_name, page.confirmed) == ("bar", (owner,))


def test_the_models_labelling_can_be_discarded_and_brought_back(taught):
    taught.press("Del")
    assert not taught.settle_picture().shown
    taught.press("Ctrl+Z")
    assert taught.settle_picture().suggested


def paint_bar(user, name):
    """Paint along the bar of the picture in hand."""
    user.press("/")
    user.answer(name)
    user.press("B")
    user.drag(line((70, 180), (250, 180)))


def region_model(user):
    return model(user, ModelRole.REGIONS)


def is_up_to_date(user):
    with user.store() as project:
        accepted = Learner(project, ModelRole.REGIONS).accepted()
    return region_model(user).learned == accepted


@pytest.fixture
def painted(viewing):
    """Picture `b`, after the model has learned a stroke along the bar of `a`."""
    paint_bar(viewing, "bar")
    accept_and_learn(viewing)
    return viewing


@pytest.fixture
def readings(monkeypatch):
    """Gains an entry whenever all of a project's accepted items are read."""
    calls, read = [], Records.accepted
    monkeypatch.setattr(Records, "accepted", lambda *given: calls.append(given) or read(*given))
    return calls


def test_a_run_of_fixes_is_learned_once_the_user_pauses(painted, readings):
    user, before = painted, region_model(painted)
    user.press("A")
    user.settle_picture()
    user.press("V")
    user.click((100, 180))
    for x in 100, 110, 120:
        user.drag(line((x, 180), (x + 10, 180)))
    user.wait_until_idle()
    assert user.stored().accepted
    assert not readings
    assert not is_up_to_date(user)
    assert user.model_card.summary == "Learning…"
    user.wait_for_learning()
    assert is_up_to_date(user)
    assert region_model(user).number == before.number + 1


def test_other_edits_cost_the_loop_and_the_panel_no_look_at_the_project(painted, readings):
    user = painted
    user.press("Shift+M")
    user.wait(lambda: user.dashboard.model_count)
    user.wait_until_idle()
    readings.clear()
    paint_bar(user, "bar")
    user.press("Ctrl+Z", "A")
    user.settle_picture()
    user.wait_for_learning()
    user.wait_until_idle()
    assert not readings


def test_a_fix_that_was_waiting_at_closing_is_learned_on_reopening(painted):
    painted.press("A")
    painted.settle_picture()
    paint_bar(painted, "bar")
    assert not is_up_to_date(painted)
    reopen(painted)
    assert is_up_to_date(painted)


def test_learning_stays_paused_through_reopening_and_then_catches_up(painted):
    user = painted
    user.tick(Command.KEEP_LEARNING, False)
    user.press("Return")
    reopen(user)
    assert not user.is_ticked(Command.KEEP_LEARNING)
    assert not is_up_to_date(user)
    user.tick(Command.KEEP_LEARNING)
    user.wait_for_learning()
    assert is_up_to_date(user)
    reopen(user)
    assert user.is_ticked(Command.KEEP_LEARNING)


def test_a_model_that_was_put_aside_stays_so_until_retraining(painted):
    run(painted, Command.START_EMPTY)
    reopen(painted)
    assert region_model(painted) is None
    run(painted, Command.RETRAIN)
    assert is_up_to_date(painted)


def test_retraining_while_paused_forgets_the_only_acceptance_once_it_is_undone(painted):
    painted.tick(Command.KEEP_LEARNING, False)
    painted.press("Ctrl+Z")
    painted.settle_picture()
    run(painted, Command.RETRAIN)
    assert "forgotten" in painted.notice
    assert region_model(painted) is None
