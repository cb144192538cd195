import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkapp.geometry import Bounds, Box, Mask, Polygon, carving, clipping, paint
from inkapp.geometry.conversion import converted
from inkapp.geometry.crumbs import without_crumbs
from inkapp.geometry.outlines import fill

FRAME = Bounds(0, 0, 100, 100)
# On so coarse a grid, sides often overlap and pass through vertices.
OUTLINES = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3, max_size=7).map(
    lambda corners: np.array(corners) * 19.0 + (0.13, 0.29)
)


def rectangle(*sides):
    return Polygon(Box(np.reshape(sides, (2, 2)).astype(float)).vertices)


def pixels(*shapes):
    return paint([each.mask(FRAME) for each in shapes], FRAME)


@given(OUTLINES, OUTLINES)
def test_clipping_agrees_with_pixels(first, second):
    ours, theirs = fill(first, FRAME), fill(second, FRAME)
    is_clear = np.ones(FRAME.shape, bool)  # Vertices are rounded, so a centre on a side may differ.
    for shift in ((0.02, 0), (-0.02, 0), (0, 0.02), (0, -0.02)):
        is_clear &= (fill(first + shift, FRAME) == ours) & (fill(second + shift, FRAME) == theirs)
    for operation, wanted in (
        (clipping.united, ours | theirs),
        (clipping.subtracted, ours & ~theirs),
    ):
        found = pixels(*map(Polygon, operation([first], [second])))
        assert (found == wanted)[is_clear].all()


def test_carving_keeps_a_polygons_other_vertices():
    triangle = Polygon(np.array([[10.25, 10.5], [90.75, 20.25], [40.5, 80.25]]))
    holed = carving.trimmed(triangle, rectangle(40, 30, 50, 40), FRAME)
    grown = carving.joined(holed, rectangle(0, 50, 35, 60), FRAME)
    assert all(vertex in grown.points.tolist() for vertex in triangle.points.tolist())
    assert pixels(grown)[[35, 55], [45, 5]].tolist() == [False, True]


@pytest.mark.parametrize("name", [Mask.name, Polygon.name])
@given(st.lists(st.tuples(st.floats(25, 75), st.floats(25, 75)), min_size=1, max_size=2))
def test_the_pieces_of_a_cut_make_up_the_whole(name, bends):
    whole = carving.joined(rectangle(10, 10, 90, 90), rectangle(0, 94, 20, 99), FRAME)
    path = np.array([(50.1, 0), *np.add(np.round(bends), (0.13, 0.29)), (50.1, 92)])
    pieces = carving.cut(converted(whole, name, FRAME), path, FRAME)
    assert len(pieces) >= 2
    assert (sum(pixels(each).astype(int) for each in pieces) != pixels(whole)).sum() <= 3


def test_what_is_stranded_beside_a_cut_goes_and_other_small_parts_stay():
    mask = Mask.of(pixels(rectangle(10, 10, 90, 60), rectangle(5, 62, 7, 64)))
    rest = without_crumbs(mask, [rectangle(12, 0, 40, 61).mask(FRAME)])
    assert np.array_equal(pixels(rest), pixels(rectangle(40, 10, 90, 60), rectangle(5, 62, 7, 64)))


def test_a_small_object_is_no_crumb():
    rest = without_crumbs(
        rectangle(10, 10, 14, 14).mask(FRAME), [rectangle(0, 0, 50, 12).mask(FRAME)]
    )
    assert rest.area == 8
