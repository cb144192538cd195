"""Dragging a node of a diagram."""

import numpy as np
import pytest
from gui.chart import ARROW, HEAD, LEFT, ON, TAIL, TEXT, symbol_of
from gui.driver import line


def test_a_node_takes_its_text_and_its_arrows_end_along_in_one_step(bare_chart):
    user = bare_chart
    before = [stroke.points for stroke in user.page.strokes]
    user.click(ON[LEFT])
    selection = user.selection
    user.drag(line(ON[LEFT], np.add(ON[LEFT], (-50, 120))))
    user.settle()
    page = user.stored()
    shaft, text = page.strokes[3].points, page.strokes[5].points
    assert text == pytest.approx(before[5] + (-50, 120))
    assert shaft[[0, -1]] == pytest.approx(np.array([np.add(TAIL, (-50, 120)), HEAD]), abs=3)
    assert [symbol_of(page, n).is_confirmed for n in (LEFT, ARROW, TEXT)] == [True, False, False]
    assert user.selection == selection
    user.press("Ctrl+Z")
    assert all(map(np.array_equal, (each.points for each in user.stored().strokes), before))
    assert not user.stored().objects


def test_a_tidied_node_is_held_anywhere_inside_and_untidied_ink_is_lassoed(chart):
    def drag_from_inside():
        chart.press("Escape")
        chart.click(ON[LEFT])
        chart.drag(line((150, 60), (150, 180)))
        chart.settle()
        return chart.stored().strokes[0].points[0, 1]

    assert drag_from_inside() == 4
    chart.press("Escape", "Y")
    chart.wait(chart.shown_tidy)
    assert drag_from_inside() == pytest.approx(124)


def test_a_locked_text_stays(chart):
    before = chart.page.strokes[5].points
    chart.click(ON[TEXT])
    chart.press("L")
    chart.click(ON[LEFT])
    chart.drag(line(ON[LEFT], np.add(ON[LEFT], (0, 120))))
    assert np.array_equal(chart.stored().strokes[5].points, before)
