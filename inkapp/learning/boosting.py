"""Growing a forest with LightGBM."""

from typing import Any

import lightgbm
import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.learning.forest import Forest
from inkapp.progress import Progress

_ROUNDS = 100
_FEWEST_ROWS = 8
_SETTINGS = {
    "objective": "binary",
    "num_leaves": 12,
    "learning_rate": 0.1,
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


def grow_forest(features: Floats, targets: Ints, progress: Progress) -> Forest:
    """Learn the logit that the target is 1 rather than 0. Rows whose target is -1 are left out."""
    features, targets = features[targets >= 0], targets[targets >= 0]
    counts = np.bincount(targets, minlength=2)
    if len(targets) < _FEWEST_ROWS or not counts.all():
        return Forest.constant(float(np.log((counts[1] + 0.1) / (counts[0] + 0.1))))
    grown = lightgbm.train(
        _SETTINGS,
        lightgbm.Dataset(features, targets, params=_SETTINGS),
        _ROUNDS,
        callbacks=[lambda state: progress(state.iteration / _ROUNDS, "Growing trees")],
    )
    return _as_arrays(grown.dump_model()["tree_info"])


def _as_arrays(trees: list[dict[str, Any]]) -> Forest:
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
        np.array(roots, np.int32),
        np.array(column, np.int32),
        np.array(value, np.float64),
        np.array(children, np.int32),
    )
