"""Growing forests with LightGBM, and scoring their own training rows without having seen them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import lightgbm
import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.learning.forest import Forest
from inkapp.progress import Progress
from inkapp.threads import in_threads

_FEWEST_ROWS = 8
_SETTINGS = {
    "feature_pre_filter": False,
    "feature_fraction": 0.4,
    "lambda_l2": 8.0,
    "max_bin": 63,
    "max_delta_step": 2.0,
    "min_data_in_bin": 1,
    "min_data_in_leaf": 3,
    "min_gain_to_split": 0.01,
    "min_sum_hessian_in_leaf": 0.5,
    "bin_construct_sample_cnt": 20_000,
    "deterministic": True,
    "force_col_wise": True,
    # OpenMP's threads spin while they wait, which is ten times slower once a core is busy.
    "num_threads": 1,
    "seed": 0,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Booster:
    """How much to grow: so many rounds of trees with so many leaves, each added at this rate."""

    rounds: int
    leaves: int
    rate: float

    def fit(self, features: Floats, targets: Ints, progress: Progress) -> Forest:
        """Grow a forest whose one score is the logit that the target is 1."""
        return self.cross_fit(features, targets, np.zeros_like(targets), None, progress)[0]

    def cross_fit(
        self, features: Floats, targets: Ints, folds: Ints, classes: int | None, progress: Progress
    ) -> tuple[Forest, Floats]:
        """Fit a forest to all rows, and score each row by one fitted to the other folds.

        Scores of rows that a forest was grown on are too sure of themselves to learn from.
        Rows whose target is -1 are scored but not learned. With `classes` None the targets are
        0 or 1, and the one score is the logit of 1.
        """
        if len(features) < _FEWEST_ROWS:
            prior = _prior(targets[targets >= 0], classes)
            return prior, prior.scores(features)
        data = lightgbm.Dataset(features, targets.clip(0), params=_SETTINGS).construct()
        names = np.unique(folds)
        chosen = [True, *(folds != fold for fold in names)] if len(names) > 1 else [True]
        ticks = count()

        def tick(_: object) -> None:
            progress(next(ticks) / (self.rounds * len(chosen)), "Growing trees")

        def grow(wanted: Any) -> Forest:
            rows = np.flatnonzero(wanted & (targets >= 0))
            return self._grow(data, rows, targets[rows], classes, tick)

        forest, *others = in_threads(grow, chosen)
        scores = np.empty((len(features), classes or 1))
        for fold, other in zip(names, others or [forest], strict=True):
            scores[folds == fold] = other.scores(features[folds == fold])
        return forest, scores

    def _grow(
        self,
        data: lightgbm.Dataset,
        rows: Ints,
        targets: Ints,
        classes: int | None,
        tick: Callable[[object], None],
    ) -> Forest:
        if len(rows) < _FEWEST_ROWS or (targets == targets[0]).all():
            return _prior(targets, classes)
        objective = {"objective": "multiclass", "num_class": classes} if classes else {}
        grown = lightgbm.train(
            {"objective": "binary", "num_leaves": self.leaves, "learning_rate": self.rate}
            | _SETTINGS
            | objective,
            data.subset(rows.tolist()),
            self.rounds,
            callbacks=[tick],
        )
        return _as_arrays(grown.dump_model()["tree_info"], classes or 1)


def _prior(targets: Ints, classes: int | None) -> Forest:
    scores = np.log(np.bincount(targets, minlength=classes or 2) + 0.1)
    return Forest.constant(scores if classes else np.diff(scores))


def _as_arrays(trees: list[dict[str, Any]], classes: int) -> Forest:
    column: list[int] = []
    value: list[float] = []
    children: list[list[int]] = []

    def add(node: dict[str, Any]) -> int:
        index = len(column)
        column.append(node.get("split_feature", -1))
        value.append(node["threshold"] if column[index] >= 0 else node["leaf_value"])
        children.append([0, 0])
        if column[index] >= 0:
            children[index] = [add(node["left_child"]), add(node["right_child"])]
        return index

    roots = [add(tree["tree_structure"]) for tree in trees]
    return Forest(
        np.array(roots, np.int32).reshape(-1, classes),
        np.array(column, np.int32),
        np.array(value, np.float64),
        np.array(children, np.int32),
    )
