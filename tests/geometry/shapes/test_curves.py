import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from inkapp.geometry.shapes.curves import fit_curves

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CORNERS = np.array([[0, 0], [200, 0], [200, 100], [0, 100], [0, 0]])


def path(corners, count=400):
    return np.linspace(corners[:-1], corners[1:], count // 4, axis=1).reshape(-1, 2)


def arc(sweep, count=400):
    angles = np.linspace(0, sweep, count)
    return 80 * np.column_stack([np.cos(angles), np.sin(angles)])


def drawn(points, seed=0):
    wobble = np.random.default_rng(seed).normal(size=points.shape)
    wobble = gaussian_filter1d(wobble, len(points) / 25, axis=0)
    return points + 2 * wobble / wobble.std()


def kinds(found):
    return sorted(curve.kind for curve, _ in found)


@pytest.mark.parametrize("count", [80, 400, 8000])
@pytest.mark.parametrize("seed", range(2))
def test_a_drawn_rectangle_is_its_four_sides(count, seed):
    found = fit_curves(drawn(path(CORNERS, count), seed))
    assert kinds(found) == ["line"] * 4
    for curve, _ in found:
        assert np.linalg.norm(curve.points[:, None] - CORNERS, axis=2).min(axis=1).max() < 15
    owned = np.concatenate([own for _, own in found])
    assert len(set(owned)) == len(owned) > 0.97 * count


@pytest.mark.parametrize("count", [40, 3000])
def test_a_drawn_circle_is_whole(count):
    ((curve, _),) = fit_curves(drawn(arc(2 * np.pi, count)))
    assert curve.kind == "circle"
    np.testing.assert_allclose(curve.points, [[0, 0], [80, 0]], atol=5)


@pytest.mark.parametrize("sweep", [1.5, np.pi, 5])
def test_an_arc_ends_with_its_points(sweep):
    ((curve, _),) = fit_curves(drawn(arc(sweep)))
    assert curve.kind == "arc"
    np.testing.assert_allclose(curve.points, arc(sweep, 3), atol=9)


def test_a_drawn_oval_is_a_circle_but_an_octagon_is_not():
    assert kinds(fit_curves(drawn(arc(2 * np.pi) * [1.2, 1]))) == ["circle"]
    octagon = path(arc(2 * np.pi, 9))
    assert kinds(fit_curves(octagon, tolerance=0.3)) == ["line"] * 8


def test_a_line_is_split_at_a_gap():
    x = np.r_[0:100, 160:300]
    found = fit_curves(np.column_stack([x, 0 * x]))
    ends = sorted(sorted(curve.points[:, 0]) for curve, _ in found)
    np.testing.assert_allclose(ends, [[0, 99], [160, 299]], atol=1e-6)


def test_lines_and_circles_compete_among_outliers():
    rng = np.random.default_rng(0)
    points = np.vstack([arc(2 * np.pi, 90), np.linspace([-100, -90], [100, 20], 70)])
    points = np.vstack([points + rng.normal(0, 1, points.shape), rng.uniform(-100, 100, (90, 2))])
    assert kinds(fit_curves(points)) == ["circle", "line"]


@pytest.mark.parametrize("points", [[], [[1, 2]] * 50, [[np.nan, 0]] * 9])
def test_next_to_nothing_gives_no_curves(points):
    assert fit_curves(points) == []
