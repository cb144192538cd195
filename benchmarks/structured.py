"""The three learners on handwritten words and on snakes.

Each learner's deviation is chosen by cross-validation inside the training set.
"""

import sys
import time
from dataclasses import dataclass
from itertools import product

import numpy as np

from benchmarks.figures import DATA, show
from inkapp.inference.message_passing import chain_edges
from inkapp.learning.learners import LEARNERS, fit
from inkapp.learning.structured.crf import CrfExamples, TableField, grid_edges

LETTERS, SNAKE_PARTS = 26, 11


@dataclass(frozen=True)
class Task:
    """Examples, the settings to try, and the targets that the SVM is held to."""

    name: str
    train: list
    test: list
    deviations: tuple[float, ...]
    passes: dict[str, int]
    least_percent: float
    most_seconds: float


def letters() -> Task:
    """A word is a chain of letters, each 128 pixels and a constant."""
    data = np.load(DATA / "structured" / "letters.npz")
    ends = data["lengths"].cumsum()[:-1]
    pixels = np.column_stack([data["X"], np.ones(len(data["X"]))])
    words = [
        (TableField(word, chain_edges(len(word)), np.ones((len(word) - 1, 1)), LETTERS), truth)
        for word, truth in zip(np.split(pixels, ends), np.split(data["y"], ends), strict=True)
    ]
    first = data["folds"] == 1
    train, test = ([words[i] for i in np.flatnonzero(side)] for side in (first, ~first))
    passes = {"likelihood": 60, "perceptron": 10, "ssvm": 8}
    return Task("letters", train, test, (0.1, 0.2, 0.3, 0.5, 1.0), passes, 78.6, 0.5)


def snakes() -> Task:
    data = dict(np.load(DATA / "structured" / "snakes.npz"))
    palette = np.unique(data["X_train"], axis=0)

    def read(side):
        shapes = data[f"shapes_{side}"]
        ends = shapes.prod(axis=1).cumsum()[:-1]
        colours = np.split((data[f"X_{side}"][:, None] == palette).all(axis=2), ends)
        fields = (snake(c.reshape(*shape, -1)) for c, shape in zip(colours, shapes, strict=True))
        return list(zip(fields, np.split(data[f"Y_{side}"], ends), strict=True))

    passes = {"likelihood": 60, "perceptron": 40, "ssvm": 40}
    return Task("snakes", read("train"), read("test"), (0.1, 0.3, 1.0), passes, 99, 60)


def snake(colours) -> TableField:
    """A pixel has the one-hot colours of its 3 x 3 patch, and an edge both patches, by its axis."""
    height, width, _ = colours.shape
    padded = np.pad(colours.astype(float), ((1, 1), (1, 1), (0, 0)), mode="edge")
    shifts = [padded[y : y + height, x : x + width] for y, x in product(range(3), repeat=2)]
    patches = np.concatenate(shifts, axis=2).reshape(height * width, -1)
    edges, axes = grid_edges((height, width))
    by_axis = np.eye(2)[axes][:, :, None, None] * patches[edges][:, None]
    return TableField(patches, edges, by_axis.reshape(len(edges), -1), SNAKE_PARTS)


def learn(task, learner, examples, deviation):
    start = np.zeros(examples[0][0].size)
    return fit(learner, CrfExamples(examples), start, deviation, passes=task.passes[learner])


def percent_right(weights, examples) -> float:
    return 100 * np.concatenate([f.predict(weights) == truth for f, truth in examples]).mean()


def cross_validate(task, learner, deviation, folds=3) -> float:
    scores = []
    for fold in range(folds):
        rest = [example for index, example in enumerate(task.train) if index % folds != fold]
        weights = learn(task, learner, rest, deviation).weights
        scores.append(percent_right(weights, task.train[fold::folds]))
    return float(np.mean(scores))


def report(task, learner) -> None:
    name, held = f"{task.name}, {learner}", learner == "ssvm"
    # From zero, the perceptron's deviation only scales its weights.
    choices = task.deviations[-1:] if learner == "perceptron" else task.deviations
    score, deviation = max((cross_validate(task, learner, each), each) for each in choices)
    show(f"{name}: cross-validated, at deviation {deviation:g}", score, "%")
    wall, cpu = time.perf_counter(), time.process_time()
    result = learn(task, learner, task.train, deviation)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    right = percent_right(result.weights, task.test)
    show(f"{name}: test", right, "%", least=task.least_percent if held else None)
    show(f"{name}: training", wall, "s", most=task.most_seconds if held else None)
    show(f"{name}: training, on the processor", cpu, "s")
    if result.gap is not None:
        kind = "estimated duality gap" if result.gap_is_estimate else "duality gap"
        show(f"{name}: {kind} for each example", result.gap, "")


if __name__ == "__main__":
    for load in (letters, snakes):
        if load.__name__ in sys.argv[1:] or not sys.argv[1:]:
            loaded = load()
            for each in LEARNERS:
                report(loaded, each)
