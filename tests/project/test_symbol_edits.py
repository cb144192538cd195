from dataclasses import replace

import numpy as np
import pytest
from project.toy_pages import A, B, C, D, answered, guessed_symbol, inks, names

from inkapp import InkappError
from inkapp.geometry.curve import CurveKind
from inkapp.ink.corrections import Apart, HasClass, Together
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project import curves
from inkapp.project.edits import review, stroke_edits, symbol_edits
from inkapp.project.objects import NO_CLASS, Origin
from inkapp.project.page import NotReady
from inkapp.project.settings import Switch

BOX = ("box", (A, B))


@pytest.fixture
def guessed(project, page):
    """C is proposed as text, and D as an arrow."""
    return project.store_answer(page, [guessed_symbol("text", C), guessed_symbol("arrow", D)])


@pytest.fixture
def held(project, page):
    """C and D are held as one suggested arrow."""
    return project.save("Stub", review.suggest(page, [guessed_symbol("arrow", C, D)]))


@pytest.fixture
def manual(project, page):
    project.settings.turn(Switch.SUGGESTING, False)
    return project.refreshed(page)


def lock(traits):
    return replace(traits, locked=True)


def test_classing_a_whole_confirmed_symbol_keeps_it_confirmed(page):
    edited = symbol_edits.set_class(page, [A, B], "oval")
    assert inks(edited.confirmed) == {("oval", (A, B))}
    assert (edited.confirmed[0].origin, edited.confirmed[0].id) == (Origin.USER, page.objects[0].id)
    assert not edited.corrections


def test_classing_part_of_a_confirmed_symbol_keeps_the_class_of_the_rest(page):
    edited = symbol_edits.set_class(page, [B], "arrow")
    assert inks(edited.confirmed) == {("box", (A,)), ("arrow", (B,))}


def test_classing_one_suggestion_confirms_it_alone(guessed):
    edited = symbol_edits.set_class(guessed, [C], "data")
    assert inks(edited.confirmed) == {BOX, ("data", (C,))}
    assert (edited.confirmed[1].id, edited.confirmed[1].confidence) == (guessed.proposed[0].id, 1)
    assert edited.suggested == guessed.proposed[1:]


def test_classing_several_suggestions_leaves_their_grouping_to_the_recogniser(guessed):
    edited = symbol_edits.set_class(guessed, [C, D], "data")
    assert (inks(edited.confirmed), edited.corrections) == ({BOX}, (HasClass((C, D), "data"),))
    assert edited.needs_suggestion


@pytest.mark.parametrize(
    ("taken", "gap", "is_grouped"),
    [((1, 2), 0, True), ((1, 2, 3), 0, True), ((1, 2), 5, False), ((1, 2, 3, 4, 5), 0, False)],
    ids=["two parts", "a part and a whole", "parts that lie apart", "several wholes"],
)
def test_a_class_that_redraws_one_symbols_border_groups_its_ink(page, taken, gap, is_grouped):
    along = np.column_stack([np.arange(10.0), np.zeros(10)])
    strokes = tuple(Stroke(along + np.array([(9 + gap) * rank, 0])) for rank in range(6))
    ink = [Piece(rank, 0, 10) for rank in range(6)]
    proposed = tuple(guessed_symbol("wire", *ink[rank : rank + 2]) for rank in (0, 2, 4))
    page = replace(page, strokes=strokes, objects=(), proposed=proposed)
    selection = tuple(ink[rank] for rank in taken)
    edited = symbol_edits.set_class(page, selection, "gate")
    assert (Together(selection) in edited.corrections, edited.confirmed) == (is_grouped, ())


def test_classing_part_of_a_held_suggestion_leaves_the_rest_one(held):
    edited = symbol_edits.set_class(held, [C], "arrow")
    assert inks(edited.confirmed) == {BOX, ("arrow", (C,))}
    assert inks(edited.suggested) == {("arrow", (D,))}


def test_a_group_takes_the_class_and_the_id_of_the_confirmed_symbol_in_it(page):
    (grouped,) = symbol_edits.group(page, [A, B, C]).confirmed
    assert grouped == replace(page.confirmed[0], pieces=(A, B, C), origin=Origin.USER)


def test_a_label_outlasts_a_larger_suggestion_that_is_grouped_with_it(held):
    page = symbol_edits.ungroup(held, [A, B])
    (label,) = (each for each in page.confirmed if each.pieces == (B,))
    grouped = symbol_edits.group(page, [B, C, D]).confirmed[-1]
    assert (grouped.id, grouped.class_name) == (label.id, "box")


@pytest.mark.parametrize("start", ["guessed", "held", "manual"])
def test_a_little_of_a_label_confirms_no_group(request, start):
    edited = symbol_edits.group(request.getfixturevalue(start), [Piece(1, 8, 10), C, D])
    assert inks(edited.confirmed) == {("box", (A, Piece(1, 0, 8)))}


def test_grouping_loose_ink_is_a_correction(guessed):
    assert symbol_edits.group(guessed, [C, D]).corrections == (Together((C, D)),)


def test_ungrouping_parts_strokes_and_keeps_their_class(page):
    edited = symbol_edits.ungroup(page, [A, B])
    assert inks(edited.confirmed) == {("box", (A,)), ("box", (B,))}


def test_a_cut_parts_a_stroke_but_leaves_it_one_trace(page):
    edited = symbol_edits.cut(page, 2, 4)
    assert edited.strokes == page.strokes
    assert edited.corrections == (Apart(((Piece(2, 0, 4),), (Piece(2, 4, 10),))),)


@pytest.mark.parametrize("start", ["guessed", "held"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda page: symbol_edits.group(page, [C, Piece(3, 0, 5)]),
        lambda page: symbol_edits.ungroup(page, [Piece(2, 0, 5)]),
        lambda page: symbol_edits.cut(page, 2, 5),
        lambda page: stroke_edits.move(page, [C, D], 1, 1),
        lambda page: stroke_edits.erase(page, [Piece(2, 3, 5)]),
        lambda page: stroke_edits.add_stroke(page, Stroke(np.zeros((1, 2)))),
        lambda page: stroke_edits.paste(page, stroke_edits.excerpt(page, [C, D]), 1),
    ],
)
def test_regrouping_and_drawing_confirm_nothing(project, request, start, edit):
    edited = project.save("Edit", edit(request.getfixturevalue(start)))
    assert inks(edited.confirmed) == {BOX}


def test_confirming_keeps_who_made_each_symbol_and_drops_its_corrections(project, page):
    page = project.save("Class", symbol_edits.set_class(page, [C], "text"))
    answer = [guessed_symbol("text", C, origin=Origin.USER), guessed_symbol("arrow", D)]
    edited = review.confirm_all(project.store_answer(page, answer))
    assert [each.origin for each in edited.confirmed] == [Origin.IMPORT, Origin.USER, Origin.MODEL]
    assert not edited.corrections
    assert not edited.suggested


def test_confirming_one_symbol_leaves_the_answer_standing(project, guessed):
    edited = project.save("Confirm", symbol_edits.confirm(guessed, [Piece(2, 0, 1)]))
    assert inks(edited.confirmed) == {BOX, ("text", (C,))}
    assert (edited.proposed, edited.needs_suggestion) == (guessed.proposed[1:], False)


def test_a_trait_confirms_only_its_own_symbol(guessed):
    edited = symbol_edits.set_traits(guessed, [C], lock)
    assert [each.traits.locked for each in edited.confirmed] == [False, True]
    assert names(edited.suggested) == ["arrow"]


def test_rejected_ink_stays_on_the_page_and_is_not_asked_about_again(project, guessed):
    edited = project.save("Reject", symbol_edits.reject(guessed, [C]))
    assert (inks(edited.rejected), edited.loose_ink) == ({("text", (C,))}, (D,))
    assert edited.strokes == guessed.strokes
    assert (
        project.save("Reject", symbol_edits.reject(answered(project, edited), [D])).question is None
    )


def test_a_rejection_that_is_redone_covers_the_answer_that_came_meanwhile(project, guessed):
    project.save("Reject", symbol_edits.reject(guessed, [C]))
    project.undo()
    answered(project, project.page(guessed.item))
    project.redo()
    assert inks(project.page(guessed.item).proposed) == {("line", (D,))}


def test_classing_rejected_ink_takes_the_rejection_back(project, guessed):
    edited = symbol_edits.set_class(symbol_edits.reject(guessed, [C]), [C], "data")
    assert (inks(edited.confirmed), edited.rejected) == ({BOX, ("data", (C,))}, ())


def test_a_rejected_fit_never_strikes_out_its_ink(project, page):
    fit = curves.fitted(guessed_symbol("line", C, proposer="fit"), CurveKind.LINE, page.strokes)
    page = project.save("Reject", review.reject(review.suggest(page, [fit]), [fit.id]))
    assert (names(page.rejected), page.loose_ink) == (["line"], (C, D))
    dot = stroke_edits.erase(page, [Piece(2, 1, 10)])
    assert dot.loose_ink == (Piece(2, 0, 1), D)


def test_with_suggesting_off_no_answer_shows_or_is_awaited(project, guessed, manual):
    assert (manual.question, manual.proposed, manual.needs_suggestion) == (None, (), False)
    assert inks(project.accept(manual).confirmed) == {BOX}


def test_with_suggesting_off_a_class_takes_effect_at_once(manual):
    edited = symbol_edits.set_class(manual, [C, D], "arrow")
    assert (inks(edited.confirmed), edited.corrections) == ({BOX, ("arrow", (C, D))}, ())


def test_a_group_with_no_class_cannot_be_confirmed_or_accepted(project, manual):
    page = project.save("Group", symbol_edits.group(manual, [C, D]))
    assert inks(page.suggested) == {(NO_CLASS, (C, D))}
    with pytest.raises(InkappError, match="no class yet"):
        symbol_edits.confirm(page, [C])
    with pytest.raises(InkappError, match="no class: 1"):
        project.accept(page)
    classed = symbol_edits.set_class(page, [C, D], "arrow")
    assert classed.confirmed[1].id == page.suggested[0].id
    assert [each.name for each in project.classes()] == ["box"]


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
    "edit",
    [
        review.confirm_all,
        lambda page: symbol_edits.confirm(page, [C]),
        lambda page: symbol_edits.reject(page, [C]),
        lambda page: symbol_edits.set_traits(page, [C], lock),
        lambda page: symbol_edits.ungroup(page, [C, D]),
    ],
)
def test_an_edit_that_needs_the_answer_waits_for_it(project, page, edit):
    with pytest.raises(NotReady):
        edit(page)
    assert edit(project.store_answer(page, [guessed_symbol("arrow", C, D)])) != page


def test_an_edit_of_what_is_held_needs_no_answer(page):
    assert symbol_edits.set_traits(page, [A], lock).confirmed[0].traits.locked


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda page: symbol_edits.group(page, []), "Nothing is selected"),
        (lambda page: symbol_edits.group(page, [A, B]), "one symbol already"),
        (lambda page: symbol_edits.ungroup(page, [C]), "nothing to ungroup"),
        (lambda page: symbol_edits.cut(page, 2, 0), "ends here"),
        (lambda page: symbol_edits.confirm(page, [A]), "No suggestion is selected"),
    ],
)
def test_an_edit_that_cannot_apply_says_why(guessed, edit, reason):
    with pytest.raises(InkappError, match=reason):
        edit(guessed)
