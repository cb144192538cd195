"""Roles, links, transcriptions and tidying, from the window through to the store."""

import numpy as np
import pytest
from gui.chart import ARROW, HEAD, LEFT, LOWER, NOWHERE, RIGHT, TAIL, TEXT, WORD, ink
from gui.driver import line

from inkapp.gui.commands.table import Command
from inkapp.ink.diagram.arranging import lay_out
from inkapp.ink.diagram.parts import Form, Link, LinkKind, Role

SOURCE, TARGET, DESCRIBES = LinkKind


def diagram(user):
    page = user.stored()
    return page.diagram_of(page.shown)


def relink(user, start, end, **how):
    user.press("J")
    user.shown_links()
    user.drag(line(start, end), **how)


def tidy(user):
    user.press("Y")
    user.wait_for_job()


def test_links_show_only_when_asked_for(chart):
    plain = chart.colour_at(TAIL)
    assert not chart.shown_links()
    chart.press("Shift+J")
    assert chart.shown_links() == {
        (ARROW, SOURCE): (LEFT, False),
        (ARROW, TARGET): (RIGHT, False),
        (TEXT, DESCRIBES): (LEFT, False),
    }
    assert chart.colour_at(TAIL) != plain


def test_dragging_an_end_fixes_its_link_in_one_step(chart, device):
    relink(chart, HEAD, (500, 300), device=device)
    assert diagram(chart).links == (Link(ARROW, TARGET, LOWER),)
    assert chart.shown_links()[ARROW, TARGET] == (LOWER, True)
    relink(chart, HEAD, NOWHERE, device=device)
    assert diagram(chart).links == (Link(ARROW, TARGET, None),)
    chart.press("Ctrl+Z")
    assert diagram(chart).links == (Link(ARROW, TARGET, LOWER),)


def test_an_end_dropped_on_the_other_node_reverses_the_connector(chart):
    relink(chart, HEAD, (150, 80))
    assert {*diagram(chart).links} == {(ARROW, TARGET, LEFT), (ARROW, SOURCE, RIGHT)}


def test_a_text_is_dragged_onto_a_connector_and_a_click_does_nothing(chart, device):
    relink(chart, WORD, WORD, device=device)
    assert not chart.stored().links
    relink(chart, WORD, (300, 52), device=device)
    assert diagram(chart).links == (Link(TEXT, DESCRIBES, ARROW),)


def test_a_link_confirms_its_connector_and_not_the_node(bare_chart):
    relink(bare_chart, HEAD, (500, 300))
    stored = bare_chart.stored()
    (arrow,), (link,) = stored.confirmed, stored.links
    (node,) = (each for each in stored.suggested if each.id == link.other)
    assert (link.symbol, arrow.pieces, node.pieces) == (arrow.id, ink(ARROW), ink(LOWER))


def test_a_link_goes_with_its_node_and_returns_on_undo(chart):
    relink(chart, HEAD, (500, 300))
    chart.press("V")
    chart.click((500, 250))
    chart.press("Del")
    assert not chart.stored().links
    chart.press("Ctrl+Z")
    assert diagram(chart).links == (Link(ARROW, TARGET, LOWER),)


def test_a_role_is_stored_and_changes_the_links(chart):
    chart.press("Shift+J")
    chart.classes.click(0)
    chart.press("F2")
    chart.answer("Pfeil")
    assert chart.stored().roles["Pfeil"] is Role.CONNECTOR
    chart.choose(Command.SET_ROLE)
    chart.answer("node")
    assert diagram(chart).roles["Pfeil"] is Role.NODE
    assert {*chart.shown_links()} == {(TEXT, DESCRIBES)}
    chart.press("Ctrl+Z")
    assert chart.stored().roles["Pfeil"] is Role.CONNECTOR


def test_a_transcription_is_stored_and_shown_as_plain_text(chart, device):
    chart.click(WORD, device=device)
    before = chart.colour_at((45, 70))
    chart.press("W")
    chart.answer("<b>x</b> = {y} & z")
    assert diagram(chart).transcriptions == {TEXT: "<b>x</b> = {y} & z"}
    assert chart.objects.titles[TEXT] == "“<b>x</b> = {y} & z”"
    assert chart.colour_at((45, 70)) != before
    chart.press("W", "Backspace", "Return")
    assert not diagram(chart).transcriptions


def test_tidying_keeps_the_ink_and_spares_text(chart):
    ink = chart.page.strokes
    tidy(chart)
    curves = diagram(chart).curves
    assert {*curves} == {LEFT, RIGHT, LOWER, ARROW}
    assert np.ptp(curves[LEFT][0].points[:, 1]) == pytest.approx(0)
    assert chart.page.strokes == ink
    chart.press("Ctrl+Z")
    assert not diagram(chart).curves


def test_tidy_shows_the_diagram_that_is_exported_with_or_without_it(chart):
    before, plain = lay_out(diagram(chart)), chart.colour_at((30, 20))
    tidy(chart)
    shown = chart.shown_tidy()
    for part in (*before.parts(), *lay_out(diagram(chart)).parts()):
        assert np.array_equal(shown[part.key].lines(), part.lines())
    assert chart.colour_at((30, 20)) != plain
    chart.press("Ctrl+Z")
    assert not chart.shown_tidy()


def test_a_text_that_describes_nothing_is_typed_with_the_rest(chart):
    relink(chart, WORD, NOWHERE)
    chart.press("V", "Escape")
    tidy(chart)
    assert TEXT in chart.shown_tidy()


def test_the_card_offers_another_form_and_the_ink(chart, device):
    card = chart.tidy_card
    chart.click((100, 2), device=device)
    tidy(chart)
    assert card.summary == "4 segments"
    chart.click((100, 2), device=device)
    share = chart.stored().confirmed[LEFT].segments[0].shares[Form.SLANTED]
    assert card.share(Form.SLANTED) == f"{share:.0%}"
    card.choose(Form.SLANTED)
    symbol = chart.stored().confirmed[LEFT]
    assert symbol.segments[0].form is Form.SLANTED
    assert np.ptp(symbol.curves[0].points[:, 1]) > 1
    card.restore_ink()
    assert not diagram(chart).curves
    assert card.is_hidden


def test_curves_follow_a_move_and_are_dropped_by_a_cut(chart):
    tidy(chart)
    before = diagram(chart).curves[RIGHT][0].points
    chart.click((500, 0))
    chart.drag(line((500, 0), (530, 40)))
    assert diagram(chart).curves[RIGHT][0].points == pytest.approx(before + np.array([30, 40]))
    chart.press("C")
    chart.click((500, 250))
    assert len(diagram(chart).curves) == 3


def test_erasing_a_stroke_takes_only_its_segments(chart):
    tidy(chart)
    chart.click((380, 40), device="eraser")
    stored = chart.stored()
    (segment,) = stored.confirmed[ARROW].segments
    assert stored.confirmed[ARROW].pieces == (segment.piece,)
    assert len(diagram(chart).curves[ARROW]) == 1
