import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.spatial import KDTree
from toy_ink import line, toy_drawing, whole

from inkapp.geometry import Bounds, paint
from inkapp.ink.rendering import render
from inkapp.ink.strokes import INKINESS, Drawing, Piece, Stroke, Symbol, is_traced
from inkapp.ink.tracing import symbol_masks, trace_mask
from inkapp.ink.tracing.labels import LabelledPoints
from inkapp.ink.tracing.skeleton import Skeleton
from inkapp.ink.train.augmentation import retrace

MASKS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14), fill=st.nothing())


def drawn(*lines, width=3):
    canvas = np.zeros((200, 200), np.uint8)
    cv2.polylines(canvas, [np.array(each, np.int32) for each in lines], False, 1, width)
    return canvas > 0


def ends(strokes):
    """The ends of each stroke, to the nearest ten pixels."""
    return sorted(tuple(stroke.points[[0, -1]].round(-1).ravel()) for stroke in strokes)


def test_a_line_runs_along_the_centres_of_its_middle_pixels():
    ink = np.zeros((20, 60), bool)
    ink[9:12, 5:55] = True
    (stroke,) = trace_mask(ink)
    assert stroke.points[:, 1] == pytest.approx(10.5, abs=0.1)
    assert stroke.points[[0, -1], 0] == pytest.approx([5.5, 54.5], abs=1.5)


@pytest.mark.parametrize("width", [1, 3, 8])
def test_lines_go_straight_through_a_crossing(width):
    ink = drawn([(20, 30), (180, 170)], [(20, 160), (180, 40)], width=width)
    assert ends(trace_mask(ink)) == [(20, 30, 180, 170), (20, 160, 180, 40)]


def test_a_line_ends_where_it_meets_another():
    ink = drawn([(20, 50), (180, 50)], [(100, 50), (100, 180)])
    assert ends(trace_mask(ink)) == [(20, 50, 180, 50), (100, 50, 100, 180)]


def test_a_fork_with_no_clear_way_on_is_left_open():
    ink = drawn([(20, 100), (100, 100), (180, 60)], [(100, 100), (180, 140)])
    assert len(trace_mask(ink)) == 3


def test_a_ring_is_one_smooth_closed_stroke():
    ink = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 60, 1, 4) > 0
    (ring,) = trace_mask(ink)
    assert np.array_equal(ring.points[0], ring.points[-1])
    assert np.hypot(*(ring.points - 100.5).T) == pytest.approx(60, abs=1)
    assert np.hypot(*np.diff(ring.points, axis=0).T).sum() == pytest.approx(120 * np.pi, rel=0.01)


def test_noise_goes_and_dots_stay():
    ink = drawn([(20, 100), (180, 100)], [(100, 50), (100, 50)], width=6)
    ink[100, 60] = False
    ink[150, 30] = ink[94:100, 120] = True
    assert ends(trace_mask(ink)) == [(20, 100, 180, 100), (100, 50, 100, 50)]


def test_only_large_lines_are_broken_at_corners():
    ticks = [[(x, 20), (x + 10, 40), (x + 20, 20)] for x in (60, 100, 140)]
    strokes = trace_mask(drawn(*ticks, [(20, 60), (20, 180), (180, 180)]))
    assert ends(strokes[:3]) == [(x, 20, x + 20, 20) for x in (60, 100, 140)]
    assert ends(strokes[3:]) == [(20, 60, 20, 180), (20, 180, 180, 180)]


def test_writing_is_ordered_by_line_and_from_the_left():
    places = [(x, y - x // 20) for y in (40, 120) for x in (20, 40, 60, 80)]
    strokes = trace_mask(drawn(*([(x, y), (x, y + 30)] for x, y in places)))
    assert np.array([s.points[0] for s in strokes]) == pytest.approx(np.array(places), abs=3)


@given(MASKS)
@settings(deadline=None, derandomize=True)
def test_thinning_keeps_every_part_and_hole(ink):
    skeleton, thin = Skeleton.of(ink), np.zeros_like(ink)
    x, y = skeleton.points[skeleton.path].astype(int).T
    thin[y, x] = True

    def parts_and_holes(pixels):
        framed = np.pad(pixels, 1).astype(np.uint8)
        paper = cv2.connectedComponents(1 - framed, connectivity=4)
        return cv2.connectedComponents(framed)[0], paper[0]

    assert not (thin & ~ink).any()
    assert parts_and_holes(thin) == parts_and_holes(ink)


@given(MASKS)
@settings(deadline=None, derandomize=True)
def test_any_mask_gives_strokes_within_the_picture(ink):
    for stroke in trace_mask(ink):
        assert len(stroke.points)
        assert ((stroke.points > 0) & (stroke.points < ink.shape[::-1])).all()


@pytest.mark.parametrize(("side", "pen_width"), [(300, 1), (600, 3), (1200, 9)])
def test_traced_lines_lie_on_the_drawn_ones(side, pen_width):
    picture = render(toy_drawing(0), side, pen_width)
    true, found = (
        LabelledPoints.of(d).points for d in (picture.drawing, Drawing(trace_mask(picture.ink)))
    )
    assert KDTree(true).query(found)[0].mean() < 0.6
    assert KDTree(found).query(true)[0].max() < 2 * pen_width + 1


def test_masks_share_out_the_ink_of_labelled_strokes():
    picture = render(toy_drawing(0), 400)
    _, *symbols = picture.drawing.symbols
    masks = symbol_masks(picture.ink, Drawing(picture.drawing.strokes, tuple(symbols)))
    for found, true in zip(masks, picture.masks[1:], strict=True):
        assert np.array_equal(found.over(picture.frame), true.over(picture.frame))


def test_masks_divide_a_stroke_between_its_symbols():
    stroke = Stroke(line([(0, 2.5), (40, 2.5)], steps=4))
    halves = Symbol("a", (Piece(0, 0, 2),)), Symbol("b", (Piece(0, 2, 5),))
    masks = symbol_masks(np.ones((5, 40), bool), Drawing((stroke,), halves))
    assert [mask.bounds.left for mask in masks] == pytest.approx([0, 15], abs=1)
    assert paint(masks, Bounds(0, 0, 40, 5)).all()
    assert not any(symbol_masks(np.zeros((5, 40), bool), Drawing((stroke,), halves)))


def test_a_retraced_page_keeps_its_symbols():
    page = toy_drawing(3)
    partly = Drawing(page.strokes, page.symbols[1:])
    traced = retrace(partly, np.random.default_rng(0))
    names = [sorted(symbol.class_name for symbol in each.symbols) for each in (traced, partly)]
    assert names[0] == names[1]
    assert sum(len(symbol.pieces) for symbol in traced.symbols) < len(traced.strokes)


def test_a_dot_can_be_retraced():
    strokes = (Stroke(np.zeros((1, 2))),)
    traced = retrace(
        Drawing(strokes, (Symbol("dot", whole(strokes, 0)),)), np.random.default_rng(0)
    )
    assert [symbol.class_name for symbol in traced.symbols] == ["dot"]


def test_a_filled_head_is_traced_as_its_outline_and_a_thick_line_is_not():
    canvas = drawn([(10, 50), (140, 50)], [(10, 100), (190, 100)], [(10, 120), (190, 120)])
    canvas = cv2.fillPoly(canvas.view(np.uint8), [np.array([(140, 35), (175, 50), (140, 65)])], 1)
    cv2.line(canvas, (20, 170), (180, 170), 1, 15)
    points = np.concatenate([stroke.points for stroke in trace_mask(canvas > 0)])
    head, bar = points[points[:, 1] < 80], points[points[:, 1] > 150]
    assert np.ptp(head[:, 1]) > 20
    assert np.ptp(bar[:, 1]) < 4


def test_strokes_say_how_surely_they_are_ink():
    ink = drawn([(10, 50), (190, 50)], [(10, 150), (190, 150)])
    sure, faint = trace_mask(ink, np.where(np.arange(200)[:, None] < 100, 1, np.full(200, 0.6)))
    assert is_traced([sure, faint])
    assert ({*sure.channels[INKINESS].values}, {*faint.channels[INKINESS].values}) == ({1}, {0.6})
