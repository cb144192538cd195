"""Corrections do what was meant: parts, spreads, other readings, and the ways to select."""

import pytest
from gui.chart import ARROW, LEFT, LOWER, ON, RIGHT, TEXT, ink, symbol_of, write_chart
from gui.driver import SHIFT, box

from inkapp.ink.strokes import Piece


def classes(user, *symbols):
    user.settle()
    return [symbol_of(user.stored(), each).class_name for each in symbols]


@pytest.fixture
def unscripted(user, tmp_path):
    """The window on an unlabelled chart, with the built-in model's own suggestions."""
    user.open(write_chart(tmp_path / "charts" / "a.inkml"))
    user.settle()
    return user


@pytest.mark.parametrize("name", ["head", "arrow"])
def test_a_class_given_to_part_of_a_symbol_makes_that_part_a_symbol(bare_chart, name):
    for _ in ("symbol", "stroke"):
        bare_chart.click((383, 42))
    bare_chart.set_class(name)
    assert classes(bare_chart, LEFT, RIGHT, LOWER) == ["process"] * 3
    (label,) = bare_chart.stored().confirmed
    assert (label.class_name, label.pieces) == (name, ink(ARROW)[1:])


def test_parts_of_several_symbols_leave_the_rest_of_each(bare_chart):
    bare_chart.drag(box(385, -15, 615, 12))
    bare_chart.drag(box(385, 235, 615, 262), modifiers=SHIFT)
    bare_chart.set_class("lid")
    bare_chart.settle()
    lids = [each for each in bare_chart.stored().shown if each.is_classed_by_user]
    assert sorted(piece for each in lids for piece in each.pieces) == list(bare_chart.selection)


def test_a_class_spreads_visibly_and_one_key_takes_that_back(unscripted):
    before = classes(unscripted, LEFT, LOWER, ARROW, TEXT)
    unscripted.click(ON[RIGHT])
    unscripted.set_class("tank")
    assert classes(unscripted, LOWER, ARROW, TEXT) == ["tank", *before[2:]]
    assert "“tank” spread to" in unscripted.advice
    unscripted.press("Shift+Z")
    assert classes(unscripted, RIGHT, LEFT, LOWER, ARROW, TEXT) == ["tank", *before]
    assert not any(each.changed for each in unscripted.page.shown)
    unscripted.press("Ctrl+Z")
    assert classes(unscripted, LOWER) == ["tank"]


def test_a_spread_stays_taken_back_but_another_class_may_follow(unscripted):
    unscripted.click(ON[RIGHT])
    unscripted.set_class("tank")
    unscripted.press("Shift+Z")
    unscripted.settle()
    unscripted.reopen()
    unscripted.settle()
    unscripted.click(ON[ARROW])
    unscripted.set_class("pipe")
    assert classes(unscripted, LOWER) != ["tank"]
    unscripted.click(ON[RIGHT])
    unscripted.set_class("vat")
    assert classes(unscripted, LOWER) == ["vat"]


def test_one_key_goes_round_the_next_likeliest_readings_and_confirms_none(unscripted):
    def reading():
        unscripted.wait_for_job()
        unscripted.settle()
        return frozenset((each.class_name, each.pieces) for each in unscripted.stored().shown)

    unscripted.click(ON[ARROW])
    seen = [reading()]
    while "The first reading" not in unscripted.advice:
        unscripted.press(",")
        seen.append(reading())
        assert len(seen) < 12
    assert seen[-1] == seen[0]
    assert len(set(seen)) == len(seen) - 1
    assert len({name for each in seen for name, pieces in each if pieces == ink(ARROW)}) > 1
    assert len({frozenset(pieces for _, pieces in each) for each in seen}) > 1
    assert not unscripted.stored().confirmed


@pytest.mark.parametrize("page", ["chart", "bare_chart"])
def test_the_lasso_takes_a_piece_that_a_cut_made(request, page):
    user = request.getfixturevalue(page)
    user.press("C")
    user.click((262, 50))
    user.settle()
    user.press("V")
    user.drag(box(203, 30, 255, 70))
    assert user.selection == (Piece(3, 0, 3),)


def test_a_click_inside_a_closed_shape_selects_it_and_one_beside_an_open_one_nothing(chart):
    chart.click((160, 50))
    assert chart.selection == ink(LEFT)
    chart.click((500, 300), modifiers=SHIFT)
    assert chart.selection == (*ink(LEFT), *ink(LOWER))
    chart.click((300, 200))
    assert not chart.selection


def test_a_click_on_a_badge_selects_its_symbol_unless_badges_are_hidden(chart):
    badge = max((box.center().toTuple() for _, box in chart.badges()), key=lambda at: at[1])
    chart.click(badge)
    assert chart.selection == ink(LOWER)
    chart.press("T")
    chart.click(badge)
    assert not chart.selection


def test_tab_goes_through_the_symbols_as_they_were_drawn(chart):
    chart.click((300, 200))
    seen = []
    for key in ("Tab", "Tab", "Shift+Tab", "Shift+Tab"):
        chart.press(key)
        seen.append(chart.selection)
    assert seen == [ink(LEFT), ink(RIGHT), ink(LEFT), ink(TEXT)]


def test_finding_a_class_respects_case(chart):
    for symbol, name in ((LEFT, "x"), (RIGHT, "X"), (LOWER, "X"), (TEXT, "x"), (ARROW, "P")):
        chart.click(ON[symbol])
        chart.set_class(name)
    assert classes(chart, LEFT, RIGHT, LOWER, TEXT, ARROW) == ["x", "X", "X", "x", "P"]
