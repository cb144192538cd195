import numpy as np
import pytest

import inkapp
from inkapp.progress import Cancelled

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ENDS = np.array([[[0, 0.1], [1, 0.3]], [[0.1, 1], [0.4, 0]], [[0.2, 0.9], [1, 0.6]]])
PLANES = np.array(
    [[[1, 0.1, 20], [0, 0.9, 5], [1e-4, 0, 1]], [[0.8, 0, 130], [0.1, 1, -9], [0, 0, 1]]]
)


def lines(count=60, noise=0.004, outliers=60):
    rng = np.random.default_rng(0)
    points = np.vstack([a + rng.random((count, 1)) * (b - a) for a, b in ENDS])
    points += rng.normal(0, noise, points.shape)
    truth = np.repeat([1, 2, 3, 0], [count] * 3 + [outliers])
    return np.vstack([points, rng.random((outliers, 2))]), truth


def mapped(matrix, points):
    images = np.column_stack([points, np.ones(len(points))]) @ matrix.T
    return images[:, :2] / images[:, 2:]


def agreement(truth, labels):
    """The share of points whose label is the commonest one of their true shape."""
    right = np.sum((truth == 0) & (labels == 0))
    right += sum(np.bincount(labels[truth == k])[1:].max() for k in range(1, truth.max() + 1))
    return right / len(truth)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (300, 5e9), (1e200, 0)])
def test_lines_are_found_at_any_scale_and_offset(scale, offset):
    points, truth = lines()
    fit = inkapp.fit_shapes(points * scale + offset, "line")
    assert len(fit.shapes) == 3
    assert agreement(truth, fit.labels) > 0.92
    for line in fit.shapes:
        normal = line.direction[::-1] * [1, -1]
        misses = abs((ENDS - (line.point - offset) / scale) @ normal).max(axis=1)
        assert misses.min() < 0.01


@pytest.mark.parametrize("noise", [0, 1e-4, 0.02])
def test_the_noise_level_is_not_needed(noise):
    points, truth = lines(noise=noise, outliers=0)
    fit = inkapp.fit_shapes(points, "line")
    assert len(fit.shapes) == 3
    assert agreement(truth, fit.labels) > (0.999 if noise < 0.01 else 0.85)


@pytest.mark.parametrize("noise", [0, 0.05])
def test_circles_have_their_centres_and_radii(noise):
    rng = np.random.default_rng(0)
    rims = np.exp(2j * np.pi * rng.random(150)) * np.repeat([4, 2], [90, 60])
    rims += np.repeat([10 + 10j, 13 + 9j], [90, 60])
    points = np.column_stack([rims.real, rims.imag]) + rng.normal(0, noise, (150, 2))
    fit = inkapp.fit_shapes(np.vstack([points, rng.uniform(5, 15, (80, 2))]), "circle")
    found = [[*circle.centre, circle.radius] for circle in fit.shapes]
    np.testing.assert_allclose(found, [[10, 10, 4], [13, 9, 2]], atol=noise + 1e-4)


@pytest.mark.parametrize("noise", [0, 0.5, 2])
def test_each_plane_gets_its_homography(noise):
    rng = np.random.default_rng(0)
    sources = rng.uniform(0, 300, (150, 2)) + np.repeat([[0, 0], [300, 0]], [90, 60], axis=0)
    targets = np.vstack([mapped(PLANES[0], sources[:90]), mapped(PLANES[1], sources[90:])])
    matches = np.hstack([sources, targets + rng.normal(0, noise, targets.shape)])
    fit = inkapp.fit_shapes(np.vstack([matches, rng.uniform(0, 600, (100, 4))]), "homography")
    assert np.mean(fit.labels == np.repeat([1, 2, 0], [90, 60, 100])) > 0.97
    assert abs(mapped(fit.shapes[1].matrix, sources[90:]) - targets[90:]).max() < 2 * noise + 0.01


@pytest.mark.parametrize("shape", ["line", "circle", "homography"])
@pytest.mark.parametrize("cloud", ["uniform", "normal", "grid"])
def test_noise_holds_no_shapes(shape, cloud):
    rng, size = np.random.default_rng(0), (400, 4 if shape == "homography" else 2)
    points = rng.integers(0, 100, size) if cloud == "grid" else getattr(rng, cloud)(size=size)
    fit = inkapp.fit_shapes(points, shape)
    assert not fit.shapes
    assert not fit.labels.any()


@pytest.mark.parametrize("shape", ["line", "circle", "homography"])
@pytest.mark.parametrize("count", range(8))
def test_a_few_points_however_often_repeated_are_outliers(shape, count):
    points = np.random.default_rng(0).random((count, 4 if shape == "homography" else 2))
    assert inkapp.fit_shapes(points.repeat(9, axis=0), shape).labels.tolist() == [0] * 9 * count


@pytest.mark.parametrize("count", [5, 40])
@pytest.mark.parametrize("step", [(1, 0), (0, 1), (1, 2)])
def test_points_in_a_row_are_one_line(count, step):
    assert (inkapp.fit_shapes(np.outer(range(count), step), "line").labels == 1).all()


def test_a_line_may_have_a_gap():
    rng = np.random.default_rng(0)
    points = np.column_stack(
        [rng.random(600) + 3 * (rng.random(600) < 0.3), rng.normal(0, 0.01, 600)]
    )
    assert len(inkapp.fit_shapes(points, "line").shapes) == 1


def test_order_repeats_and_missing_values_change_nothing():
    points, _ = lines()
    labels = inkapp.fit_shapes(points, "line", seed=3).labels
    rows = np.random.default_rng(1).permutation(2 * len(points)) % len(points)
    messy = np.vstack([points[rows], [np.nan, 0], [1, np.inf]])
    assert inkapp.fit_shapes(messy, "line", seed=3).labels.tolist() == [*labels[rows], 0, 0]


def test_a_distant_stray_is_an_outlier():
    points, truth = lines()
    fit = inkapp.fit_shapes(np.vstack([points, [1e30, -1e12]]), "line")
    assert fit.labels[-1] == 0
    assert agreement(truth, fit.labels[:-1]) > 0.92


def test_many_points_are_all_labelled():
    points, truth = lines(count=10_000, outliers=10_000)
    fit = inkapp.fit_shapes(points, "line")
    assert len(fit.shapes) == 3
    assert agreement(truth, fit.labels) > 0.94


def test_a_fit_can_be_cancelled():
    def cancel(share, doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        inkapp.fit_shapes(lines()[0], "line", progress=cancel)


@pytest.mark.parametrize(
    ("points", "shape", "named"),
    [
        ([[0, 1]], "oval", "shape"),
        ([[0, 1]], "homography", "points"),
        ([["a", 1]], "line", "points"),
    ],
)
def test_a_bad_argument_is_named(points, shape, named):
    with pytest.raises(ValueError, match=named):
        inkapp.fit_shapes(points, shape)
