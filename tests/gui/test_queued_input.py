"""Input on a drawing that arrives while the model works."""

import pytest
from gui.chart import ARROW, LEFT, LOWER, NOWHERE, ON, RIGHT, ink, inks, symbol_of, write_chart
from gui.driver import SHIFT, line

from inkapp import InkappError
from inkapp.project.items import Status

SCRAWL = line((20, 250), (150, 250))


def correct_left(user):
    """Make an edit after which the rest of the page has to be solved again."""
    user.click(ON[LEFT])
    user.set_class("data")


def test_enter_waits_for_the_answer_to_a_correction_and_goes_through(bare_chart, model):
    with model.busy():
        correct_left(bare_chart)
        bare_chart.press("Return")
        assert "1 action queued" in bare_chart.advice
        assert bare_chart.statuses()[0] is Status.IN_PROGRESS
    bare_chart.wait(lambda: bare_chart.item == 2)
    stored = bare_chart.stored(1)
    assert (stored.accepted, len(stored.confirmed)) == (True, 5)
    assert symbol_of(stored, LEFT).class_name == "data"


def test_enter_stops_if_the_answer_changed_another_symbol(bare_chart, model):
    with model.busy():
        model.thinks(2, "terminator")
        correct_left(bare_chart)
        bare_chart.press("Return", "Return", "D")
    bare_chart.settle()
    assert (bare_chart.item, inks(bare_chart.stored().confirmed)) == (1, {ink(LEFT)})
    assert "changed 1 suggestion" in bare_chart.advice
    bare_chart.press("Return")
    assert symbol_of(bare_chart.stored(1), LOWER).is_confirmed


@pytest.mark.parametrize(("answer", "is_accepted"), [("process", True), ("decision", False)])
def test_enter_accepts_a_new_group_only_with_a_class_that_showed(
    bare_chart, model, answer, is_accepted
):
    with model.busy():
        model.thinks(1, answer)
        bare_chart.click(ON[RIGHT])
        bare_chart.click(ON[ARROW], modifiers=SHIFT)
        bare_chart.press("G", "Return")
    bare_chart.settle()
    assert bare_chart.stored(1).accepted == is_accepted


def test_enter_accepts_ink_that_was_drawn_with_a_class(blank, model):
    with model.busy():
        blank.press("3")
        blank.drag(SCRAWL)
        blank.press("Return")
    blank.settle()
    assert [each.class_name for each in blank.stored().confirmed] == [blank.page.classes[2].name]


def test_enter_before_the_first_answer_accepts_nothing(user, model, tmp_path):
    with model.busy():
        user.open(write_chart(tmp_path / "charts" / "a.inkml"))
        user.wait(lambda: user.page)
        user.press("Return")
        assert "has yet to answer" in user.advice
    user.settle()
    assert (user.statuses(), user.stored().confirmed) == ([Status.NEW], ())


def test_a_queued_stroke_shows_at_once_and_enter_does_not_accept_its_symbol(bare_chart, model):
    paper = bare_chart.colour_at(NOWHERE)
    with model.busy():
        correct_left(bare_chart)
        bare_chart.click(ON[RIGHT])
        bare_chart.press("Shift+Return", "P")
        bare_chart.drag(SCRAWL)
        assert bare_chart.colour_at(SCRAWL[5]) != paper
        bare_chart.press("Ctrl+Z")
        assert bare_chart.colour_at(SCRAWL[5]) == paper
        bare_chart.drag(SCRAWL)
        bare_chart.press("Return")
    bare_chart.settle()
    stored = bare_chart.stored(1)
    assert (len(stored.strokes), inks(stored.confirmed)) == (7, {ink(LEFT), ink(RIGHT)})


@pytest.mark.parametrize("key", ["Shift+Return", "L", "Shift+Del"])
def test_a_queued_verdict_spares_a_symbol_that_changed_meanwhile(bare_chart, model, key):
    with model.busy():
        model.thinks(2, "terminator")
        correct_left(bare_chart)
        bare_chart.click(ON[LOWER])
        bare_chart.press(key)
    bare_chart.settle()
    assert symbol_of(bare_chart.stored(), LOWER).changed


def test_queued_edits_find_their_ink_after_one_has_renumbered_it(bare_chart, model):
    user = bare_chart
    with model.busy():
        correct_left(user)
        for symbol, key in ((ARROW, "Shift+Return"), (RIGHT, "Del"), (ARROW, "L"), (LOWER, "Del")):
            user.click(NOWHERE)
            user.click(ON[symbol])
            user.press(key)
    user.settle()
    stored = user.stored()
    assert len(stored.strokes) == 4
    assert [(each.class_name, each.traits.locked) for each in stored.confirmed] == [
        ("data", False),
        ("arrow", True),
    ]


def test_undo_takes_back_the_last_queued_input_alone(bare_chart, model):
    with model.busy():
        correct_left(bare_chart)
        bare_chart.click(ON[RIGHT])
        bare_chart.press("Shift+Return", "Return", "Ctrl+Z")
    bare_chart.settle()
    assert inks(bare_chart.stored(1).confirmed) == {ink(LEFT), ink(RIGHT)}


def test_escape_drops_the_selection_first_and_the_queue_second(bare_chart, model):
    for symbol, escapes, confirmed in ((RIGHT, 1, True), (LOWER, 2, False)):
        with model.busy():
            bare_chart.click(ON[LEFT])
            bare_chart.set_class(f"class {symbol}")
            bare_chart.click(ON[symbol])
            bare_chart.press("Shift+Return", *["Esc"] * escapes)
        bare_chart.settle()
        assert symbol_of(bare_chart.stored(), symbol).is_confirmed == confirmed
        assert "queued" not in bare_chart.advice


def test_turning_the_page_and_closing_wait_for_the_queue(bare_chart, model):
    with model.busy():
        correct_left(bare_chart)
        bare_chart.click(ON[RIGHT])
        bare_chart.press("Shift+Return", "D")
        assert (bare_chart.item, bare_chart.close()) == (1, False)
    bare_chart.wait(lambda: bare_chart.item == 2)
    assert inks(bare_chart.stored(1).confirmed) == {ink(LEFT), ink(RIGHT)}


def test_a_new_class_is_added_once_and_given_in_its_turn(bare_chart, model):
    with model.busy():
        correct_left(bare_chart)
        bare_chart.click(ON[RIGHT])
        bare_chart.press("Shift+Return")
        bare_chart.click(ON[LOWER])
        bare_chart.set_class("tank")
        bare_chart.click(ON[ARROW])
    bare_chart.settle()
    stored = bare_chart.stored()
    assert inks(each for each in stored.shown if each.class_name == "tank") == {ink(LOWER)}


def test_a_model_that_fails_lets_go_of_the_queue_and_enter_tries_again(bare_chart, model):
    with model.busy():
        model.problem = InkappError("The model is damaged.")
        correct_left(bare_chart)
        bare_chart.press("Return")
    bare_chart.wait(lambda: "damaged" in bare_chart.notice)
    assert not bare_chart.stored().accepted
    model.problem = None
    bare_chart.press("Return")
    bare_chart.wait(lambda: bare_chart.stored(1).accepted)
