"""Fitting lines, circles and homographies: python -m benchmarks.shapes"""

from functools import partial

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.figures import DATA, seconds, show
from inkapp import fit_shapes

SEEDS = range(5)


def misclassification(truth, labels):
    """Return the percentage wrong under the best matching. Outliers match only outliers."""
    table = np.zeros((truth.max() + 1, labels.max() + 1))
    np.add.at(table, (truth, labels), 1)
    shapes = table[1:, 1:]
    right = table[0, 0] + shapes[linear_sum_assignment(shapes, maximize=True)].sum()
    return 100 * (1 - right / len(truth))


def shuffled(path, seed):
    table = np.random.default_rng(seed).permutation(np.loadtxt(path, delimiter=",", skiprows=1))
    return table[:, :-1], table[:, -1].astype(int)


def shape_of(path):
    if path.parent.name == "pairs":
        return "homography"
    return "circle" if path.name.startswith("circle") else "line"


def sequential_magsac(matches, threshold=3.0, least=15):
    """Take out one plane after another, with OpenCV's default iterations and confidence."""
    labels = np.zeros(len(matches), int)
    while len(left := np.flatnonzero(labels == 0)) >= least:
        _, inliers = cv2.findHomography(
            matches[left, :2], matches[left, 2:], cv2.USAC_MAGSAC, threshold
        )
        if inliers is None or inliers.sum() < least:
            break
        labels[left[inliers.ravel() > 0]] = labels.max() + 1
    return labels


def accuracy(folder, most):
    errors = []
    for path in sorted((DATA / folder).glob("*.csv")):
        runs = []
        for seed in SEEDS:
            points, truth = shuffled(path, seed)
            labels = fit_shapes(points, shape_of(path), seed=seed).labels
            runs.append(misclassification(truth, labels))
        errors.append(np.mean(runs))
        show(f"  {path.stem}", errors[-1], "%")
    show(f"{folder}: misclassification", np.mean(errors), "%", most=most)
    show(f"{folder}: the files tuned on", np.mean(errors[::2]), "%")
    show(f"{folder}: the other files", np.mean(errors[1::2]), "%")


def speed():
    ours = theirs = 0
    errors = []
    for path in sorted((DATA / "pairs").glob("*.csv")):
        matches, truth = shuffled(path, 0)
        ours += seconds(partial(fit_shapes, matches, "homography"), 3)
        theirs += seconds(partial(sequential_magsac, matches), 3)
        errors.append(misclassification(truth, sequential_magsac(matches)))
    show("pairs: sequential MAGSAC's misclassification", np.mean(errors), "%")
    show("pairs: time for a pair", 1000 * ours / len(errors), "ms")
    show("pairs: time over sequential MAGSAC's", ours / theirs, "x", most=6)
    for count in (1000, 10_000, 100_000):
        rng = np.random.default_rng(0)
        ends = rng.random((2, 5, 2))[:, rng.integers(5, size=count)]
        points = ends[0] + rng.random((count, 1)) * (ends[1] - ends[0])
        points += rng.normal(0, 0.005, points.shape)
        points[::3] = rng.random(points[::3].shape)
        show(f"five lines, {count:,} points", seconds(partial(fit_shapes, points, "line")), "s")


if __name__ == "__main__":
    accuracy("points", most=11)
    accuracy("pairs", most=6)
    speed()
