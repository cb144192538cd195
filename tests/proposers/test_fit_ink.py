from collections import Counter

import numpy as np

from inkapp.ink.strokes import Stroke
from inkapp.project.pieces import whole_strokes
from inkapp.proposers.fit_ink import fit_ink


def arc(centre, radius, start=0, stop=2 * np.pi):
    turn = np.linspace(start, stop, 40)
    return centre + radius * np.column_stack([np.cos(turn), np.sin(turn)])


def kinds(*lines):
    strokes = tuple(map(Stroke, lines))
    return Counter(curve.kind.value for curve, _ in fit_ink(strokes, whole_strokes(strokes)))


def test_small_figures_on_a_large_page_keep_their_shapes():
    corners = np.array([(0, 0), (60, 0), (60, 40), (0, 40), (0, 0)])
    sides = [np.linspace(corners[side], corners[side + 1], 20) for side in range(4)]
    assert kinds(*sides, arc((3000, 2000), 20)) == {"line": 4, "circle": 1}


def test_a_circle_of_two_strokes_is_one_figure():
    assert kinds(arc(0, 50, 0, 3), arc(0, 50, 3.1, 6.2)) == {"circle": 1}
