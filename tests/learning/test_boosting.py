import numpy as np

from inkapp.learning.boosting import grow_forest
from inkapp.progress import silent

FEATURES = np.random.default_rng(0).normal(size=(900, 4)).astype(np.float32)
RULE = FEATURES[:, 2] > 0.5


def test_a_forest_learns_a_rule_from_the_rows_with_targets():
    targets = np.where(np.arange(900) < 600, RULE, -1)
    scores = grow_forest(FEATURES, targets, silent).scores(FEATURES)
    assert ((scores > 0) == RULE)[600:].mean() > 0.95


def test_one_kind_of_target_gives_a_constant():
    scores = grow_forest(FEATURES, np.zeros(900, int), silent).scores(FEATURES)
    assert np.ptp(scores) == 0
    assert scores[0] < -5
