"""Which objects of two people are the same."""

import numpy as np
import pytest

from inkapp.geometry import Bounds, Box, Line, Mask, Point, Polygon, RotatedBox
from inkapp.ink.strokes import Piece
from inkapp.project.matching import match_objects
from inkapp.project.objects import InkObject, PictureObject

FRAME = Bounds(0, 0, 200, 200)


def figure(kind, *numbers):
    return kind(np.array(numbers, float).reshape(-1, 2))


def things(*shapes, name="cell"):
    return [PictureObject(name, each) for each in shapes]


def test_symbols_pair_by_class_and_ink_however_it_is_cut():
    ours = [InkObject("a", (Piece(0, 0, 9),)), InkObject("a", (Piece(1, 0, 9),))]
    theirs = [InkObject("b", (Piece(1, 0, 9),)), InkObject("a", (Piece(0, 4, 9), Piece(0, 0, 4)))]
    assert match_objects(ours, theirs) == [(0, 1)]


def test_objects_pair_one_to_one_and_as_many_as_can():
    ours = things(figure(Box, 20, 0, 50, 10), figure(Box, 28, 0, 58, 10))
    theirs = things(figure(Box, 21, 0, 51, 10), figure(Box, 12, 0, 42, 10))
    assert match_objects(ours, theirs, FRAME) == [(0, 1), (1, 0)]
    assert match_objects(ours, theirs[:1], FRAME) == [(0, 0)]
    assert match_objects(ours, things(ours[0].shape, name="other"), FRAME) == []


UPPER, LOWER = figure(Polygon, 0, 0, 40, 0, 0, 40), figure(Polygon, 40, 40, 40, 0, 0, 40)


@pytest.mark.parametrize(
    ("ours", "theirs", "agree"),
    [
        (figure(Box, 0, 0, 20, 10), figure(Box, 0, 0, 10, 10), True),
        (figure(Box, 0, 0, 21, 10), figure(Box, 0, 0, 10, 10), False),
        (UPPER, LOWER, False),
        (UPPER, figure(Box, 0, 0, 40, 40), True),
        (UPPER, UPPER.mask(FRAME), True),
        (Mask.of(np.eye(30, dtype=bool)), figure(Box, 0, 0, 30, 30), True),
        (
            figure(RotatedBox, 0, 5, 5, 0, 50, 45, 45, 50),
            figure(RotatedBox, 45, 0, 50, 5, 5, 50, 0, 45),
            False,
        ),
        (figure(Point, 50, 50), figure(Point, 51, 51), True),
        (figure(Point, 50, 50), figure(Point, 60, 50), False),
        (figure(Line, 0, 0, 90, 90), figure(Line, 1, 0, 90, 92), True),
        (figure(Line, 0, 0, 90, 90), figure(Line, 90, 0, 0, 90), False),
        (figure(Box, 300, 0, 310, 10), figure(Box, 300, 0, 310, 10), True),
    ],
)
def test_shapes_overlap_as_closely_as_both_say(ours, theirs, agree):
    assert bool(match_objects(things(ours), things(theirs), FRAME)) is agree
    assert bool(match_objects(things(theirs), things(ours), FRAME)) is agree
