"""The whole job in the real window, from a blank page to exported files."""

import numpy as np
from gui.driver import box, line

import inkapp
from inkapp.ink.strokes import Piece
from inkapp.project.items import Kind

FLOWCHART = (
    box(200, 60, 400, 140),
    line((300, 145), (300, 250)),
    line((288, 235), (300, 250), (312, 235)),
    line((300, 255), (400, 320), (300, 385), (200, 320), (300, 255)),
)


def test_draw_suggest_correct_undo_reopen_retrain_export(blank, tmp_path):
    user = blank
    for stroke in FLOWCHART:
        user.drag(stroke, device="pen")
    user.settle()
    assert not user.stored().confirmed
    assert {piece.stroke for each in user.stored().suggested for piece in each.pieces} == {
        0,
        1,
        2,
        3,
    }

    user.press("V")
    user.drag(box(180, 40, 420, 150))
    user.press("G", "/")
    user.answer("tank")
    user.settle()
    corrected = user.stored().suggested
    assert [each.pieces for each in corrected if each.class_name == "tank"] == [(Piece(0, 0, 41),)]

    user.press("Ctrl+Z")
    user.settle()
    assert "tank" not in {each.class_name for each in user.stored().shown}

    folder = user.view.workspace.project.folder
    user.press("Ctrl+W")
    user.open(folder)
    user.settle()
    user.press("Ctrl+Shift+Z")
    user.settle()
    assert [each.pieces for each in user.page.suggested] == [each.pieces for each in corrected]

    user.press("Return", "Ctrl+R")
    user.wait(lambda: not user.view.jobs.worker.busy)
    assert user.notice == "Learned from 1 drawing."
    assert user.view.right.model.summary.text() == "Retrained on 1 drawing"

    out = tmp_path / "out"
    out.mkdir()
    user.export("inkml", out)
    user.wait(lambda: "Exported 1 drawing" in user.notice)
    (path,) = out.glob("*.inkml")
    drawing = inkapp.read_ink(path)
    for stroke, drawn in zip(drawing.strokes, FLOWCHART, strict=True):
        np.testing.assert_allclose(stroke.points, drawn)
    assert {(each.class_name, each.pieces) for each in drawing.symbols} == {
        (each.class_name, each.pieces) for each in corrected
    }


def test_a_cancelled_retraining_keeps_the_model(labelled):
    labelled.press("Ctrl+R")
    labelled.view.right.model.cancel.click()
    labelled.wait(lambda: not labelled.view.jobs.worker.busy)
    with labelled.store() as project:
        assert project.models.current(Kind.INK) is None
    assert not labelled.notice


def test_retraining_with_nothing_accepted_says_what_to_do(blank):
    blank.press("Ctrl+R")
    blank.wait(lambda: not blank.view.jobs.worker.busy)
    assert "Accept a drawing first" in blank.notice
