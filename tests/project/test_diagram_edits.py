import numpy as np
import pytest
from project.toy_pages import A, B, C, D, guessed_symbol, names

from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Form, Link, LinkKind, Segment
from inkapp.project.edits import diagram_edits, symbol_edits
from inkapp.project.page import NotReady


@pytest.fixture
def guessed(project, page):
    return project.store_answer(page, [guessed_symbol("data", C), guessed_symbol("arrow", D)])


@pytest.fixture
def linked(project, guessed):
    """The arrow D ends at C."""
    return project.save("Link", diagram_edits.link(guessed, (D,), {LinkKind.TARGET: (C,)}))


def segment(piece):
    line = Curve(CurveKind.LINE, np.array([[0.0, piece.stroke], [9, piece.stroke]]))
    return Segment(piece, dict.fromkeys(Form, 1 / len(Form)), dict.fromkeys(Form, line), Form.LEVEL)


def test_a_link_confirms_its_connector_and_only_holds_what_that_leads_to(linked):
    assert (names(linked.confirmed), names(linked.suggested)) == (["box", "arrow"], ["data"])
    assert not linked.proposed
    assert linked.diagram_of(linked.shown).links == (Link(2, LinkKind.TARGET, 1),)
    assert linked.diagram_of(linked.confirmed).links == ()


def test_a_link_to_a_suggestion_lasts_when_that_is_confirmed(project, linked):
    assert project.accept(linked).links == linked.links


def test_a_link_to_a_suggestion_goes_and_comes_back_with_it(project, linked):
    assert not project.save("Reject", symbol_edits.reject(linked, [C])).links
    project.undo()
    assert project.page(linked.item).links == linked.links


def test_tidying_holds_a_suggestion_and_does_not_confirm_it(project, guessed):
    assert diagram_edits.untidy_symbols(guessed, ()) == [(A, B), (C,), (D,)]
    project.save("Tidy", diagram_edits.tidy(guessed, {(C,): (segment(C),)}))
    page = project.page(guessed.item)
    tidied = page.objects[1]
    assert (tidied.id, tidied.confidence, len(tidied.curves)) == (guessed.proposed[0].id, 0.75, 1)
    page = diagram_edits.choose_form(page, (C,), 0, Form.CURVED)
    assert page.objects[1].segments[0].form is Form.CURVED
    page = diagram_edits.restore_ink(page, (C,))
    assert (page.objects[1].curves, names(page.confirmed)) == ((), ["box"])


@pytest.mark.parametrize(
    "edit",
    [
        lambda page: diagram_edits.untidy_symbols(page, ()),
        lambda page: diagram_edits.tidy(page, {(C,): (segment(C),)}),
        lambda page: diagram_edits.link(page, (D,), {LinkKind.TARGET: None}),
    ],
)
def test_what_remains_of_an_old_answer_is_not_tidied_or_linked(guessed, edit):
    with pytest.raises(NotReady):
        edit(symbol_edits.group(guessed, [C, D]))
