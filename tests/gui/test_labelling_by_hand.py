"""Labelling ink with suggesting off, or with a model that only groups."""

import json

import pytest
from gui.chart import ARROW, HEAD, LEFT, LOWER, ON, ink, inks, symbol_of, write_chart
from gui.driver import SHIFT, line

from inkapp.gui.commands.table import Command
from inkapp.project.items import Status
from inkapp.project.objects import NO_CLASS


@pytest.fixture
def by_hand(bare_chart):
    bare_chart.tick(Command.KEEP_SUGGESTING, False)
    bare_chart.settle()
    return bare_chart


@pytest.fixture
def grouping(user, tmp_path):
    """The window on a bare chart, with no model but the one that groups."""
    user.open(write_chart(tmp_path / "charts" / "a.inkml"))
    user.settle()
    user.classes.use_own()
    user.wait(lambda: user.page.models and not user.page.wants_suggestion)
    return user


def test_suggesting_stays_off_through_reopening_until_it_is_turned_on(by_hand, model):
    model.problem = AssertionError("The model was asked.")
    assert not by_hand.page.shown
    by_hand.reopen()
    by_hand.settle()
    by_hand.press("D")
    by_hand.settle()
    by_hand.wait_until_idle()
    assert not by_hand.is_ticked(Command.KEEP_SUGGESTING)
    assert (by_hand.page.shown, by_hand.notice) == ((), "")
    assert by_hand.model_card.summary == "Not suggesting"
    model.problem = None
    by_hand.tick(Command.KEEP_SUGGESTING)
    by_hand.settle()
    assert len(by_hand.stored().suggested) == 5


def test_a_page_is_labelled_and_accepted_by_hand(by_hand):
    by_hand.click(ON[LEFT])
    by_hand.set_class("tank")
    by_hand.click(ON[ARROW])
    by_hand.click((380, 40), modifiers=SHIFT)
    by_hand.press("G", "Return")
    assert "no class" in by_hand.advice
    by_hand.set_class("pipe")
    by_hand.press("Return")
    stored = by_hand.stored(1)
    assert stored.accepted
    assert [(each.class_name, each.pieces) for each in stored.shown] == [
        ("tank", ink(LEFT)),
        ("pipe", ink(ARROW)),
    ]


def test_a_stroke_is_cut_and_its_sides_classed_by_hand(by_hand):
    by_hand.press("C")
    by_hand.click(ON[ARROW])
    by_hand.press("V")
    for place, name in (((230, 50), "tail"), ((350, 50), "head")):
        by_hand.click(place)
        by_hand.set_class(name)
    symbols = by_hand.stored().confirmed
    assert [(each.class_name, each.pieces[0][1:]) for each in symbols] == [
        ("tail", (0, 5)),
        ("head", (5, 11)),
    ]


def test_new_ink_stays_plain_unless_the_pen_has_a_class(by_hand):
    by_hand.press("P")
    by_hand.drag(line((20, 250), (150, 250)))
    by_hand.press("1")
    by_hand.drag(line((20, 300), (150, 300)))
    by_hand.settle()
    (symbol,) = by_hand.stored().shown
    assert (symbol.is_confirmed, symbol.pieces[0].stroke) == (True, 7)


def test_the_answer_that_was_on_its_way_is_not_shown_once_suggesting_is_off(bare_chart, model):
    with model.busy():
        bare_chart.click(ON[LEFT])
        bare_chart.set_class("data")
        bare_chart.tick(Command.KEEP_SUGGESTING, False)
    bare_chart.wait_until_idle()
    assert inks(bare_chart.page.shown) == inks(bare_chart.stored().shown) == {ink(LEFT)}


def test_ink_that_is_only_grouped_has_no_class_and_no_mark(grouping):
    assert {each.class_name for each in grouping.stored().suggested} == {NO_CLASS}
    assert ({*grouping.objects.titles}, grouping.classes.shortcuts) == ({"No class"}, [])
    assert not any(row.badge.flagged for row in grouping.objects.rows)


@pytest.mark.parametrize("key", ["Shift+Return", "L", "Return"])
def test_ink_with_no_class_cannot_be_confirmed(grouping, key):
    grouping.click(ON[LOWER])
    grouping.press(key)
    assert "no class" in grouping.advice
    assert (grouping.statuses(), grouping.stored().confirmed) == ([Status.NEW], ())


def test_accepting_as_partial_leaves_it_unlabelled_and_out_of_the_export(grouping, tmp_path):
    user = grouping
    user.click(HEAD)
    user.press("G")
    user.set_class("pipe")
    user.settle()
    classed = {each.pieces for each in user.page.shown if each.class_name}
    user.press("Ctrl+Return", "Esc")
    user.settle()
    stored = user.stored()
    assert (stored.accepted, stored.partial, inks(stored.shown)) == (True, True, classed)
    assert len(classed) < len(stored.strokes)
    assert user.advice.startswith("Accepted as partial")
    user.export("coco", tmp_path / "out")
    coco = json.loads((tmp_path / "out" / "annotations/instances_default.json").read_text("utf-8"))
    assert [each["name"] for each in coco["categories"]] == ["pipe"]


def test_a_partial_page_is_finished_by_hand_or_taken_back(grouping):
    grouping.click(ON[LOWER])
    grouping.set_class("tank")
    grouping.settle()
    grouping.press("Ctrl+Return", "Ctrl+Z")
    grouping.settle()
    assert NO_CLASS in {each.class_name for each in grouping.stored().suggested}
    grouping.press("Ctrl+Shift+Z", "Esc")
    grouping.click(ON[LEFT])
    grouping.set_class("lamp")
    stored = grouping.stored()
    assert (stored.accepted, stored.partial, stored.suggested) == (True, True, ())
    assert symbol_of(stored, LEFT).class_name == "lamp"
