"""Ink in its own width and colour, on the canvas and through the store."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from inkapp import read_ink
from inkapp.gui.commands.table import Command
from inkapp.gui.ink.brushes import shown_colour
from inkapp.gui.theme import DARK, LIGHT, apply_theme, luma
from inkapp.ink.strokes import Brush, Piece

NOTES = """<xournal><page><layer>
<stroke tool="pen" color="#e01010ff" width="10">0 0 100 0 200 0 300 0</stroke>
<stroke tool="pen" color="#000000ff" width="4">0 100 300 100</stroke>
<stroke tool="highlighter" color="#ffff007f" width="40">50 100 250 100</stroke>
</layer></page></xournal>"""


@pytest.fixture
def notes(user, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.xopp").write_text(NOTES)
    user.open(tmp_path / "notes")
    user.settle()
    return user


def test_ink_has_its_own_width_and_colour_within_its_halo(notes, qapp):
    notes.press("Ctrl+A", "1", "Esc")
    notes.settle()
    beside = (150, 5 + 1.5 / notes.zoom)
    assert notes.colour_at((150, 4)).name() == "#e01010"
    halo = notes.colour_at(beside)
    assert halo.blue() > halo.red() + 30
    assert notes.colour_at((150, 100)).name() == LIGHT.text
    assert notes.colour_at((150, 115)).getRgb()[:3] == pytest.approx((255, 255, 127), abs=2)

    notes.tick(Command.HIDE_OVERLAYS)
    assert notes.colour_at(beside).name() == LIGHT.paper
    apply_theme(qapp, Qt.ColorScheme.Dark)
    notes.look_afresh()
    assert notes.colour_at((150, 100)).name() == DARK.text


def test_a_broad_stroke_is_erased_at_its_edge_and_leaves_no_trace(notes):
    notes.tick(Command.HIDE_OVERLAYS)
    notes.look()
    notes.click((150, 118), device="eraser")
    notes.settle()
    assert len(notes.stored().strokes) == 2
    assert notes.look() == notes.look_afresh()


def test_brushes_outlast_edits_reopening_and_export(notes, tmp_path):
    red, black, yellow = (each.brush for each in notes.page.strokes)
    notes.select([Piece(0, 2, 4)])
    notes.drag([(250, 0), (250, 20), (250, 40)])
    notes.press("Esc", "Ctrl+A", "1", "Return")
    notes.settle()
    notes.reopen()
    notes.settle()
    assert [each.brush for each in notes.stored().strokes] == [red, red, black, yellow]
    notes.export("jsonl", tmp_path / "out")
    exported = read_ink(tmp_path / "out" / "data.jsonl")
    assert [each.brush for each in exported.strokes] == [red, red, black, yellow]


@pytest.mark.parametrize("look", [LIGHT, DARK])
def test_any_pen_reads_on_either_paper(look):
    for name in QColor.colorNames():
        colour = shown_colour(Brush(colour=QColor(name).name()), look)
        assert abs(luma(colour) - luma(QColor(look.paper))) > 0.3
