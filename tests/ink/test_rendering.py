import numpy as np
import pytest
from toy_ink import toy_drawing

from inkapp.geometry import paint
from inkapp.ink.rendering import render
from inkapp.ink.strokes import Drawing, Stroke


def test_ink_is_dark_and_smooth_on_white():
    picture = render(toy_drawing(0, count=6), 500)
    assert picture.rgb.shape == (*picture.frame.shape, 3)
    assert max(picture.frame.shape) == 500
    assert (picture.rgb[[0, -1]] == 255).all()
    assert len(np.unique(picture.rgb)) > 20
    x, y = np.concatenate([stroke.points for stroke in picture.drawing.strokes]).astype(int).T
    assert picture.rgb[y, x].mean() < 90


def test_masks_are_the_ink_of_their_symbols():
    picture = render(toy_drawing(0), 500, pen_width=4)
    assert np.array_equal(paint(picture.masks, picture.frame), picture.ink)
    for symbol, mask in zip(picture.drawing.symbols, picture.masks, strict=True):
        points = np.vstack([piece.points(picture.drawing.strokes) for piece in symbol.pieces])
        assert mask.bounds == pytest.approx([*points.min(axis=0), *points.max(axis=0)], abs=4)


def test_units_and_position_play_no_part():
    page = toy_drawing(0)
    moved = Drawing(tuple(Stroke(stroke.points * 1024 - 2**20) for stroke in page.strokes))
    assert np.array_equal(render(page, 300).rgb, render(moved, 300).rgb)


def test_a_dot_shows_and_an_empty_page_is_white():
    assert render(Drawing((Stroke(np.ones((1, 2))),))).ink.any()
    assert (render(Drawing(()), 50).rgb == 255).all()
