"""Pen, eraser, palm, mouse and wheel, through to the stored strokes."""

import numpy as np
import pytest
from gui.driver import RIGHT, line
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

ACROSS = line((100.25, 100.5), (300.75, 100.5))


def test_the_pen_stores_every_sample_with_pressure_and_time(blank):
    pressures = np.linspace(0.1, 1, len(ACROSS))
    for index, (place, pressure) in enumerate(zip(ACROSS, pressures, strict=True)):
        event = blank.send("move" if index else "press", place, "pen", pressure=pressure)
        assert event.isAccepted()
    blank.send("release", ACROSS[-1], "pen", pressure=0)

    (stroke,) = blank.stored().strokes
    np.testing.assert_allclose(stroke.points, ACROSS)
    np.testing.assert_allclose(stroke.channels["F"].values, pressures, atol=1e-6)
    assert (np.diff(stroke.channels["T"].values) > 0).all()


def test_the_mouse_draws_without_pressure(blank):
    blank.drag(ACROSS)
    (stroke,) = blank.stored().strokes
    np.testing.assert_allclose(stroke.points, ACROSS)
    assert "F" not in stroke.channels


@pytest.mark.parametrize("device", ["pen", "mouse"])
def test_a_tap_is_a_dot(blank, device):
    blank.click((50, 50), device=device, pressure=1)
    assert blank.stored().strokes[0].points.tolist() == [[50, 50]]
    assert blank.colour_at((50, 50)) != blank.colour_at((200, 200))


def test_ink_shows_before_the_pen_lifts(blank):
    blank.send("press", (100, 100), "pen")
    blank.send("move", (200, 100), "pen")
    assert blank.colour_at((150, 100)).lightness() < 100
    assert not blank.stored().strokes


@pytest.mark.parametrize("intruder", ["mouse", "touch"])
def test_other_devices_are_ignored_while_the_pen_is_down(blank, intruder):
    blank.send("press", (10, 10), "pen")
    blank.drag(ACROSS, device=intruder)
    blank.send("move", (20, 20), "pen")
    blank.send("release", (20, 20), "pen")
    assert [each.points.tolist() for each in blank.stored().strokes] == [[[10, 10], [20, 20]]]


def test_the_eraser_end_takes_all_it_crosses_in_one_step(blank):
    for y in (100, 150, 400):
        blank.drag(line((100, y), (300, y)), device="pen")
    blank.drag([(200, 50), (200, 200)], device="eraser")
    assert [each.points[0, 1] for each in blank.stored().strokes] == [400]
    blank.press("Ctrl+Z")
    assert [each.points[0, 1] for each in blank.stored().strokes] == [100, 150, 400]


def test_a_larger_eraser_reaches_farther(blank):
    blank.drag(ACROSS)
    blank.press("E")
    blank.click((200, 115))
    assert blank.stored().strokes
    blank.press(*"]]]]")
    blank.click((200, 115))
    assert not blank.stored().strokes


def test_the_barrel_button_selects_with_the_pen_in_hand(blank):
    blank.drag(ACROSS, device="pen")
    blank.click((200, 100), device="pen", button=RIGHT)
    assert blank.selection
    assert len(blank.stored().strokes) == 1


def test_ink_lands_under_the_pointer_after_a_pan_and_a_zoom(blank):
    QTest.keyPress(blank.canvas, Qt.Key.Key_Space)
    blank.drag([(100, 100), (140, 130)])
    QTest.keyRelease(blank.canvas, Qt.Key.Key_Space)
    at, control = QPointF(240, 230), Qt.KeyboardModifier.ControlModifier
    turn = (QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, control)
    QApplication.sendEvent(blank.canvas, QWheelEvent(at, at, *turn, Qt.NoScrollPhase, False))
    QTest.mouseClick(blank.canvas, Qt.MouseButton.LeftButton, pos=at.toPoint())

    assert blank.zoom > 1.5
    (stroke,) = blank.stored().strokes
    np.testing.assert_allclose(stroke.points, [[200, 200]])


def test_undo_in_mid_gesture_drops_the_gesture(blank):
    blank.drag(ACROSS)
    blank.send("press", (200, 100), "eraser")
    blank.press("Ctrl+Z")
    blank.send("release", (200, 100), "eraser")
    blank.press("Ctrl+Shift+Z")
    assert len(blank.stored().strokes) == 1
