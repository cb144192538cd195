"""Fitting an unknown number of shapes to points in the user's own units."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from inkapp.arrays import Floats, Ints
from inkapp.geometry.shapes.families import (
    CIRCLE,
    HOMOGRAPHY,
    LINE,
    Family,
    Homographies,
    LinesAndCircles,
)
from inkapp.geometry.shapes.models import MOST_NOISE, Estimator, ShapeModels
from inkapp.geometry.shapes.pearl import Pearl, SearchSettings, State
from inkapp.progress import Progress, silent, stage

SCATTERED = SearchSettings(
    coherence=0, proposals=(300, 60, 30, 30, 16, 16, 16), patience=3, most_points=2000
)
MATCHES = SearchSettings(
    coherence=1, proposals=(80, 30, 16, 12, 12, 12), patience=2, most_points=500, noise_range=3
)

SHAPES: dict[str, tuple[Family, SearchSettings]] = {
    "line": (LinesAndCircles((LINE,)), SCATTERED),
    "circle": (
        LinesAndCircles((CIRCLE,)),
        replace(SCATTERED, proposals=(600, 120, 60, 40, 30, 20, 20, 20, 20)),
    ),
    "homography": (Homographies(), MATCHES),
}

FINEST = 1e-5
"""The least noise that is assumed, as a share of the points' spread."""

_FARTHEST = 1e5
_BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class Line:
    """An infinite line through `point`, the mean of its points, along the unit `direction`."""

    point: Floats
    direction: Floats


@dataclass(frozen=True, eq=False)
class Circle:
    """A circle, in the units of the points."""

    centre: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class Homography:
    """A projective map between two pictures of a plane.

    `matrix` is (3, 3), and takes (x1, y1, 1) to a multiple of (x2, y2, 1).
    """

    matrix: Floats


Shape = Line | Circle | Homography


@dataclass(frozen=True, eq=False)
class Fit:
    """The shapes that were found, and the assignment of points to them.

    Points labelled k lie on `shapes[k - 1]`, and 0 marks outliers. Larger shapes come first.
    """

    labels: Ints
    shapes: tuple[Shape, ...]


def fit_shapes(points: ArrayLike, shape: str, *, seed: int = 0, progress: Progress = silent) -> Fit:
    """Find the shapes among points, knowing neither their number nor the noise.

    Args:
        points: (n, 2) as x, y, or for homographies (n, 4) as x1, y1, x2, y2. Rows that are not
            finite are outliers, and equal rows count once. Their order does not matter.
        shape: "line", "circle" or "homography".
        seed: The same seed gives the same result.

    Raises:
        ValueError: An argument is malformed. The message names it.
    """
    if shape not in SHAPES:
        raise ValueError(f"shape must be one of {', '.join(map(repr, SHAPES))}, not {shape!r}")
    if seed < 0:
        raise ValueError(f"seed must be at least 0, not {seed}")
    family, search = SHAPES[shape]
    return fit_family(as_points(points, 2 * family.dimensions), family, search, seed, progress)


def as_points(points: ArrayLike, columns: int) -> Floats:
    try:
        array = np.asarray(points, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"points must be an (n, {columns}) array of numbers") from error
    if array.shape != (0,) and array.shape[1:] != (columns,):
        raise ValueError(f"points must be (n, {columns}), not {array.shape}")
    return array.reshape(-1, columns)


def fit_family(
    points: Floats,
    family: Family,
    search: SearchSettings,
    seed: int,
    progress: Progress,
    noise: tuple[float, float] = (0, np.inf),
) -> Fit:
    """Do the work of `fit_shapes`. `noise` gives its least and most, in the points' units."""
    labels = np.zeros(len(points), np.int32)
    finite = np.isfinite(points).all(axis=1)
    distinct, rows = np.unique(points[finite], axis=0, return_inverse=True)
    if len(distinct) <= max(family.kinds):
        return Fit(labels, ())
    frame = _Frame.of(distinct)
    scaled = frame.inward(distinct)
    least, most = np.divide(noise, frame.scales[-1])
    floor, ceiling = max(FINEST, _rounding(scaled), least), min(MOST_NOISE, most)
    rng = np.random.default_rng(seed)
    sample = Estimator(family, rng.permutation(scaled)[: search.most_points], floor, ceiling)
    state = Pearl(sample, search, stage(progress, 0, 0.9)).run(rng)
    found = _assign(scaled, sample, state, search.coherence, stage(progress, 0.9, 1))
    models = state.shapes.models
    sizes = np.bincount(found, minlength=len(models) + 1)[1:]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    ranks = np.zeros(len(models) + 1, np.int32)
    ranks[order + 1] = np.arange(1, len(order) + 1)
    labels[finite] = ranks[found][rows.ravel()]
    return Fit(labels, tuple(frame.outward(models, index) for index in order))


def _assign(
    points: Floats, sample: Estimator, state: State, coherence: float, progress: Progress
) -> Ints:
    """Give each point its likeliest source, helped by the labels of the sample around it."""
    tree = KDTree(sample.points)
    blocks = []
    for start in range(0, len(points), _BLOCK):
        progress(start / len(points), "Labelling points")
        block = points[start : start + _BLOCK]
        near = tree.query(block, range(1, 6 if coherence else 2))[1].clip(0, tree.n - 1)
        intensities = replace(sample, points=block).evaluate(state.shapes.models).intensities
        votes = (state.labels[near] == np.arange(1, len(intensities) + 1)[:, None, None]).sum(
            axis=2
        )
        scores = np.vstack([np.zeros(len(block)), intensities * np.exp(coherence * votes)])
        inlying = intensities.sum(axis=0) > state.outliers[near[:, 0]]
        blocks.append(scores.argmax(axis=0) * inlying)
    return np.concatenate(blocks)


def _rounding(points: Floats) -> float:
    """Return the noise of coordinates on a grid, whose rows would otherwise be perfect lines."""
    gaps = (np.diff(np.unique(column)) for column in points.T)
    steps = [each.min() for each in gaps if 3 <= len(each) < 0.9 * (len(points) - 1)]
    return min(0.4 * float(max(steps, default=0)), 0.01)


@dataclass(frozen=True, eq=False)
class _Frame:
    """A robust normalisation: the middle and spread of each picture's points, by column."""

    origin: Floats
    scales: Floats

    @classmethod
    def of(cls, points: Floats) -> "_Frame":
        low, high = np.quantile(points, [0.1, 0.9], axis=0)
        spans = np.hypot(*(high - low).reshape(-1, 2).T) / 2.5
        return cls(low / 2 + high / 2, np.where(spans > 0, spans, 1).repeat(2))

    def inward(self, points: Floats) -> Floats:
        reach = _FARTHEST * self.scales
        return np.asarray((points - self.origin).clip(-reach, reach) / self.scales)

    def outward(self, models: ShapeModels, index: int) -> Shape:
        parameters, scale = models.parameters[index], self.scales[0]
        if models.kinds[index] == HOMOGRAPHY:
            first, second = (
                np.array([[size, 0, x], [0, size, y], [0, 0, 1]])
                for (x, y), size in zip(self.origin.reshape(2, 2), self.scales[::2], strict=True)
            )
            matrix = second @ parameters.reshape(3, 3) @ np.linalg.inv(first)
            return Homography(matrix / (matrix[2, 2] or 1))
        middle, normal, (a, b, _) = np.split(parameters, [2, 4])
        middle = self.origin + scale * middle
        if models.kinds[index] == LINE:
            return Line(middle, np.array([-normal[1], normal[0]]))
        return Circle(middle - scale * normal * b / (2 * a), float(scale / abs(2 * a)))
