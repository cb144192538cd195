"""The journeys with ink in the real window, from a blank page or bare ink to exported files."""

from xml.etree import ElementTree

import numpy as np
from gui.driver import RIGHT, box, line

import inkapp
from inkapp.formats import inkml
from inkapp.gui.commands.table import Command
from inkapp.ink.strokes import Drawing, Piece, Stroke
from inkapp.project.models import ModelRole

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
    corrected = user.stored().shown
    (tank,) = user.stored().confirmed
    assert (tank.class_name, tank.pieces) == ("tank", (Piece(0, 0, 41),))

    user.press("Ctrl+Z")
    user.settle()
    assert "tank" not in {each.class_name for each in user.stored().shown}

    folder = user.folder
    user.press("Ctrl+W")
    user.open(folder)
    user.settle()
    user.press("Ctrl+Shift+Z")
    user.settle()
    assert [each.pieces for each in user.page.shown] == [each.pieces for each in corrected]

    user.press("Return", "Ctrl+R")
    user.wait_for_job()
    assert user.notice == "Learned from 1 drawing."
    assert user.model_card.summary == "Retrained on 1 drawing"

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


def test_draw_correct_and_export_for_drawio_with_the_dialogs_own_answers(blank, tmp_path):
    user = blank
    for stroke in FLOWCHART:
        user.drag(stroke, device="pen")
    user.settle()
    user.click((300, 60), device="pen", button=RIGHT)
    user.press("/")
    user.answer("term")
    user.settle()
    user.ask_to_export()
    user.confirm_export()

    (path,) = (tmp_path / "docs").rglob("*.drawio")
    root = ElementTree.parse(path)
    classes = {each.get("id"): each.get("class") for each in root.iter("object")}
    (edge,) = root.iterfind(".//mxCell[@edge]")
    assert (classes[edge.get("source")], classes[edge.get("target")]) == ("terminator", "decision")


def test_label_bare_ink_with_new_classes_by_pen_and_keys(user, tmp_path):
    resistor = line((0, 0), (15, -25), (40, 25), (65, -25), (90, 25), (115, -25), (130, 0))
    lamp = 40 * np.column_stack([np.cos(turn := np.linspace(0, 2 * np.pi, 40)), np.sin(turn)])
    layouts = ((0, 0), (300, 0)), ((250, 120), (60, 0)), ((0, 200), (280, 30))
    folder = tmp_path / "circuits"
    folder.mkdir()
    for number, (here, there) in enumerate(layouts):
        drawing = Drawing((Stroke(resistor + here), Stroke(lamp + there)))
        (folder / f"{number}.inkml").write_bytes(inkml.serialise(drawing))
    user.open(folder)
    user.tick(Command.KEEP_LEARNING)
    user.settle()
    user.choose(Command.START_EMPTY)
    user.wait_for_job()
    for name, stroke in zip(("resistor", "lamp"), user.page.strokes, strict=True):
        user.settle()
        user.drag(
            box(*stroke.points.min(axis=0) - 20, *stroke.points.max(axis=0) + 20), device="pen"
        )
        user.press("G", "/")
        user.answer(name)
    for _ in layouts:
        user.wait_for_learning()
        user.wait(lambda: user.page and not user.page.wants_suggestion)
        user.press("Return")
    assert user.classes.shortcuts[:2] == [("1", "resistor"), ("2", "lamp")]

    user.export("inkml", tmp_path / "out")
    for number in range(len(layouts)):
        symbols = inkapp.read_ink(tmp_path / f"out/{number}.inkml").symbols
        found = sorted((each.pieces[0].stroke, each.class_name) for each in symbols)
        assert found == [(0, "resistor"), (1, "lamp")]


def test_a_cancelled_retraining_keeps_the_model(labelled):
    labelled.press("Ctrl+R")
    labelled.model_card.cancel_training()
    labelled.wait_for_job()
    with labelled.store() as project:
        assert project.models.current(ModelRole.SYMBOLS) is None
    assert not labelled.notice


def test_retraining_with_nothing_accepted_says_what_to_do(blank):
    blank.press("Ctrl+R")
    blank.wait_for_job()
    assert "Accept a drawing first" in blank.notice
