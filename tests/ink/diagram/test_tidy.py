from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Form, joined
from inkapp.ink.diagram.tidy import tidy
from inkapp.ink.strokes import Piece, Stroke, merge_pieces

BOX = (0, 0), (200, 6), (203, 104), (-2, 98), (1, 7)


def drawn(*corners, samples=30):
    points = np.vstack([np.linspace(a, b, samples) for a, b in pairwise(corners)])
    return points + np.random.default_rng(0).normal(0, 0.4, points.shape)


def tidied(points):
    return tidy([Stroke(np.asarray(points, float))], [Piece(0, 0, len(points))])


@pytest.mark.parametrize("samples", [8, 2000])
@pytest.mark.parametrize("scale", [1e-3, 1e4])
@pytest.mark.parametrize(
    ("end", "form"), [((100, 4), Form.LEVEL), ((-5, -100), Form.LEVEL), ((100, 40), Form.SLANTED)]
)
def test_a_line_is_judged_alike_at_any_scale_and_rate(samples, scale, end, form):
    (segment,) = tidied(drawn((0, 0), end, samples=samples) * scale)
    assert segment.form is form
    assert sum(segment.shares.values()) == pytest.approx(1)


def test_a_circle_is_all_curves_that_follow_it():
    ring = Curve(CurveKind.CIRCLE, np.array([[0, 0], [50, 0]])).outline()
    segments = tidied(ring)
    assert {each.form for each in segments} == {Form.CURVED}
    outline = np.vstack([curve.outline() for curve in joined(segments)])
    assert np.hypot(*outline.T) == pytest.approx(50, abs=1.5)


def test_a_rough_box_closes_with_square_corners_and_its_ink_is_shared_out():
    points = drawn(*BOX)
    segments = tidied(points)
    sides = [curve.points for curve in joined(segments)]
    assert len(sides) == 4
    for side, following in zip(sides, [*sides[1:], sides[0]], strict=True):
        assert side[1] == pytest.approx(following[0])
        assert np.abs(side[1] - side[0]).min() == pytest.approx(0)
    assert merge_pieces([each.piece for each in segments]) == (Piece(0, 0, len(points)),)


def test_another_form_may_be_picked():
    first, *others = tidied(drawn(*BOX))
    top, right, *_ = joined([replace(first, form=Form.CURVED), *others])
    assert top.kind is CurveKind.BEND
    assert top.points[-1] == pytest.approx(right.points[0])


@pytest.mark.parametrize("points", [[(3, 4)], [(3, 4)] * 5])
def test_a_dot_stays_where_it_is(points):
    (curve,) = joined(tidied(points))
    assert (curve.outline() == (3, 4)).all()


def test_an_arc_goes_the_long_way_round_if_its_middle_does():
    outline = Curve(CurveKind.ARC, np.array([[1.0, 0], [0, -1], [0, 1]])).outline()
    assert np.hypot(*outline.T) == pytest.approx(1)
    assert outline[:, 0].min() == pytest.approx(-1, abs=0.01)
