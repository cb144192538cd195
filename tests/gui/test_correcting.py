"""Selecting ink and correcting it, and editing classes."""

import numpy as np
from gui.driver import SHIFT, box, line
from PySide6.QtGui import QColor

from inkapp.gui.commands.table import Command
from inkapp.ink.strokes import Piece

BOX, SHAFT, HEAD = Piece(0, 0, 41), Piece(1, 0, 11), Piece(2, 0, 21)
ON_BOX, ON_SHAFT, ON_HEAD = (100, 0), (300, 50), (365, 15)


def symbol_at(page, stroke, point=0):
    place = Piece(stroke, point, point + 1)
    return next(each for each in page.shown if any(map(place.overlap, each.pieces)))


def test_clicks_narrow_from_symbol_to_stroke_to_fragment(labelled):
    seen = []
    for _ in range(4):
        labelled.click(ON_HEAD)
        seen.append(labelled.selection)
    assert seen == [(SHAFT, HEAD), (HEAD,), (Piece(2, 0, 10),), (SHAFT, HEAD)]


def test_shift_click_adds_and_takes_away(labelled):
    labelled.click(ON_BOX)
    labelled.click(ON_SHAFT, modifiers=SHIFT)
    assert labelled.selection == (BOX, SHAFT, HEAD)
    labelled.click(ON_BOX, modifiers=SHIFT)
    assert labelled.selection == (SHAFT, HEAD)
    labelled.click((300, 100))
    assert not labelled.selection


def test_a_lasso_takes_one_side_of_a_box_and_delete_removes_it(labelled):
    labelled.drag(box(-15, -15, 215, 12), device="pen")
    assert labelled.selection == (Piece(0, 0, 10),)
    labelled.press("Del")
    np.testing.assert_allclose(labelled.stored().strokes[0].points, box(0, 0, 200, 100)[10:])


def test_a_digit_sets_the_class_and_the_ink_changes_colour(labelled):
    labelled.click(ON_BOX)
    labelled.press("1", "Esc")
    assert symbol_at(labelled.stored(), 0).class_name == "arrow"
    shown, wanted = labelled.colour_at(ON_BOX), QColor(labelled.page.classes[0].colour)
    assert abs(shown.hue() - wanted.hue()) < 5


def test_a_digit_with_nothing_selected_says_so(labelled):
    labelled.press("1")
    assert "Nothing is selected" in labelled.advice


def test_a_digit_gives_the_pen_a_class(blank):
    blank.press("3")
    blank.drag(line((100, 100), (300, 100)))
    blank.settle()
    assert symbol_at(blank.stored(), 0).class_name == blank.page.classes[2].name


def test_group_and_ungroup(labelled):
    labelled.press("Ctrl+A", "G")
    labelled.settle()
    assert [each.pieces for each in labelled.stored().shown] == [(BOX, SHAFT, HEAD)]
    labelled.press("Shift+G")
    labelled.settle()
    assert len({symbol_at(labelled.stored(), stroke) for stroke in range(3)}) == 3


def test_a_slash_cuts_a_stroke_between_two_symbols(labelled):
    labelled.press("C")
    labelled.drag([(310, 20), (310, 80)])
    labelled.settle()
    page = labelled.stored()
    assert len(page.strokes) == 3
    assert symbol_at(page, 1, 4) != symbol_at(page, 1, 5)


def test_dragging_moves_the_selection_and_keeps_it(labelled):
    labelled.click(ON_SHAFT)
    labelled.drag(line(ON_SHAFT, (300, 90)))
    page = labelled.stored()
    np.testing.assert_allclose(page.strokes[1].points, line((220, 90), (400, 90)))
    assert labelled.selection == symbol_at(page, 1).pieces == (SHAFT, HEAD)


def test_confirming_one_symbol_strengthens_its_halo(reviewing):
    reviewing.press("Ctrl+A", "G")
    reviewing.settle()
    reviewing.press("Esc")
    beside = (100, 100 + 3 / reviewing.zoom)
    suggested = reviewing.colour_at(beside)
    reviewing.press("Ctrl+A", "Shift+Return", "Esc")
    assert len(reviewing.stored().confirmed) == 1
    assert reviewing.colour_at(beside).lightness() < suggested.lightness()
    reviewing.press("T")
    assert reviewing.colour_at(beside).name() == "#ffffff"


def test_repainting_what_changed_gives_the_same_picture_as_repainting_all(labelled):
    labelled.click(ON_SHAFT)
    labelled.drag(line(ON_SHAFT, (280, 120)))
    labelled.press("2", "Esc")
    patched = labelled.look()
    whole = labelled.look_afresh()
    first, second = (np.array(each.constBits(), int) for each in (patched, whole))
    assert np.abs(first - second).max() < 16


def test_the_graph_shows_on_request(labelled):
    before = labelled.look()
    labelled.press("Shift+T")
    labelled.wait(lambda: labelled.shows_graph)
    assert labelled.look() != before


def test_the_lists_select_a_symbol_and_set_its_class(labelled):
    labelled.objects.click(1)
    assert labelled.selection == (SHAFT, HEAD)
    labelled.classes.click(1)
    assert symbol_at(labelled.stored(), 1).class_name == "process"


def test_a_class_beyond_the_tenth_is_found_by_typing(labelled):
    for name in [*"abcdefghi", "valve"]:
        labelled.press("N")
        labelled.answer(name)
    labelled.click(ON_BOX)
    labelled.press("/")
    labelled.answer("val")
    assert symbol_at(labelled.stored(), 0).class_name == "valve"
    labelled.press("/")
    labelled.answer("alve")
    assert symbol_at(labelled.stored(), 0).class_name == "alve"


def test_rename_recolour_and_merge_then_undo(labelled):
    labelled.classes.click(0)
    labelled.press("F2")
    labelled.answer("<b>link</b>")
    labelled.choose(Command.RECOLOUR_CLASS)
    labelled.choose_colour("#123456")
    first = labelled.stored().classes[0]
    assert (first.name, first.colour) == ("<b>link</b>", "#123456")

    labelled.choose(Command.MERGE_CLASS)
    labelled.answer("proc")
    assert {each.class_name for each in labelled.stored().shown} == {"process"}
    labelled.press(*["Ctrl+Z"] * 3)
    assert symbol_at(labelled.stored(), 1).class_name == "arrow"


def test_a_name_in_use_is_refused_on_the_status_line(labelled):
    labelled.press("N")
    labelled.answer("arrow")
    assert "already a class" in labelled.advice
