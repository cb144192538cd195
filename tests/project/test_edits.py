from dataclasses import replace

import pytest

from inkapp import InkappError
from inkapp.ink.corrections import Apart, HasClass, Together
from inkapp.ink.strokes import Piece, Symbol
from inkapp.project.edits import stroke_edits, symbol_edits
from inkapp.project.objects import Origin

A, B, C, D = (Piece(stroke, 0, 10) for stroke in range(4))


def test_classing_a_whole_confirmed_symbol_keeps_it_confirmed(page):
    edited = symbol_edits.set_class(page, [A, B], "oval")
    assert edited.drawing.symbols == (Symbol("oval", (A, B)),)
    assert edited.confirmed[0].origin is Origin.USER
    assert not edited.corrections


def test_classing_part_of_a_confirmed_symbol_keeps_the_class_of_the_rest(page):
    edited = symbol_edits.set_class(page, [B], "arrow")
    assert not edited.confirmed
    assert {HasClass((A,), "box"), HasClass((B,), "arrow")} <= set(edited.corrections)


def test_a_group_takes_the_class_of_the_confirmed_symbol_in_it(page):
    edited = symbol_edits.group(page, [A, B, C])
    assert edited.corrections == (HasClass((A, B), "box"), Together((A, B, C)))


def test_ungrouping_parts_strokes_and_keeps_their_class(page):
    edited = symbol_edits.ungroup(page, [A, B])
    assert edited.corrections == (HasClass((A, B), "box"), Apart(((A,), (B,))))


def test_a_cut_parts_a_stroke_but_leaves_it_one_trace(page):
    edited = symbol_edits.cut(page, 2, 4)
    assert edited.strokes == page.strokes
    assert edited.corrections == (Apart(((Piece(2, 0, 4),), (Piece(2, 4, 10),))),)


def test_confirming_records_who_made_each_symbol(page):
    page = symbol_edits.set_class(page, [C], "text")
    page = replace(page, suggested=(Symbol("text", (C,)), Symbol("arrow", (D,))), solved=True)
    edited = symbol_edits.confirm_all(page)
    assert [each.origin for each in edited.confirmed] == [Origin.IMPORT, Origin.USER, Origin.MODEL]
    assert not edited.corrections
    assert not edited.suggested


def test_labels_follow_ink_that_is_split_by_erasing(project, page):
    page = symbol_edits.set_class(page, [D], "text")
    edited = project.save("Erase", stroke_edits.erase(page, [Piece(0, 3, 6), C]))
    assert [len(stroke.points) for stroke in edited.strokes] == [3, 4, 10, 10]
    assert edited.strokes[1].channels["F"].values[-1] == 1
    assert edited.confirmed[0].pieces == (Piece(0, 0, 3), Piece(1, 0, 4), Piece(2, 0, 10))
    assert edited.corrections == (HasClass((Piece(3, 0, 10),), "text"),)


def test_moving_keeps_order_labels_and_the_other_strokes(project, page):
    edited = project.save("Move", stroke_edits.move(page, [B], 5, 20))
    assert edited.strokes[1].points[0].tolist() == [5, 21]
    assert edited.strokes[2] is page.strokes[2]
    assert edited.confirmed == page.confirmed


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda page: symbol_edits.group(page, []), "Nothing is selected"),
        (lambda page: symbol_edits.group(page, [A, B]), "one symbol already"),
        (lambda page: symbol_edits.ungroup(page, [C]), "nothing to ungroup"),
        (lambda page: symbol_edits.cut(page, 2, 0), "ends here"),
        (symbol_edits.confirm_all, "not ready"),
    ],
)
def test_an_edit_that_cannot_apply_says_why(page, edit, reason):
    with pytest.raises(InkappError, match=reason):
        edit(page)
