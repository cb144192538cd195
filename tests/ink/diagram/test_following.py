"""What goes along with a node that is moved."""

from itertools import pairwise

import numpy as np
import pytest

from inkapp.ink.diagram.following import followers
from inkapp.ink.diagram.parts import Diagram
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol

SHIFT = np.array([60.0, 80.0])


def path(*corners):
    sides = [np.linspace(a, b, 20, endpoint=False) for a, b in pairwise(corners)]
    return np.vstack([*sides, corners[-1]])


def box(x, y, width=160, height=100):
    right, bottom = x + width, y + height
    return path((x, y), (right, y), (right, bottom), (x, bottom), (x, y))


def follow(moved, *symbols):
    """Each symbol is a class and its lines."""
    strokes, made = [], []
    for name, *lines in symbols:
        pieces = (Piece(len(strokes) + n, 0, len(each)) for n, each in enumerate(lines))
        made.append(Symbol(name, tuple(pieces)))
        strokes += map(Stroke, lines)
    return followers(Diagram(Drawing(tuple(strokes), tuple(made))), [moved], SHIFT)


def test_a_straight_arrow_turns_and_its_head_keeps_its_shape():
    head = path((380, 40), (395, 50), (380, 60))
    arrow = "arrow", path((165, 50), (395, 50)), head
    found = follow(
        1, ("box", box(0, 0)), ("box", box(400, 0)), arrow, ("text", box(270, 20, 20, 15))
    )
    first, tip, last = found.warped[2](head[[0, 20, -1]])
    assert tip == pytest.approx([455, 130], abs=2)
    assert np.hypot(*(first - tip)) == pytest.approx(np.hypot(*(last - tip)), abs=1)
    assert np.hypot(*(first - last)) == pytest.approx(20, abs=1)
    assert found.warped[3](np.zeros((1, 2)))[0] == pytest.approx(SHIFT / 2, abs=5)


def test_an_elbow_stays_square():
    corners = np.array([(165, 50), (480, 50), (480, 295)])
    found = follow(1, ("box", box(0, 0)), ("box", box(400, 300)), ("arrow", path(*corners)))
    expected = np.array([(165, 50), (540, 50), (540, 375)])
    assert found.warped[2](corners) == pytest.approx(expected, abs=4)


@pytest.mark.parametrize("moved", [0, 1, 2])
def test_a_forked_wire_stays_on_all_its_nodes(moved):
    ends = np.array([(165, 50), (595, 50), (595, 350)])
    wire = "wire", path(*ends[:2]), path((380, 50), (380, 350), ends[2])
    found = follow(moved, ("and", box(0, 0)), ("or", box(600, 0)), ("or", box(600, 300)), wire)
    assert found.warped[3](ends) - ends == pytest.approx(np.outer(np.eye(3)[moved], SHIFT), abs=2)


def test_a_container_takes_its_contents():
    nodes = ("box", box(50, 50)), ("box", box(400, 50)), ("box", box(400, 400))
    arrows = ("arrow", path((215, 100), (395, 100))), ("arrow", path((480, 155), (480, 395)))
    found = follow(0, ("pool", box(0, 0, 700, 260)), *nodes, *arrows, ("text", box(90, 90, 40, 20)))
    assert (found.carried, {*found.warped}) == ({1, 2, 4, 6}, {5})
