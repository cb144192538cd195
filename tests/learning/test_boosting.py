import numpy as np

from inkapp.learning.boosting import Booster
from inkapp.progress import silent

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(900, 4)).astype(np.float32)
FOLDS = np.arange(900) % 3


def test_a_forest_learns_a_rule():
    targets = np.digitize(FEATURES[:, 2], [-0.5, 0.5])
    forest, held_out = Booster(40, 8, 0.3).cross_fit(FEATURES, targets, FOLDS, 3, silent)
    assert (forest.scores(FEATURES).argmax(axis=1) == targets).mean() > 0.98
    assert (held_out.argmax(axis=1) == targets).mean() > 0.95


def test_held_out_scores_do_not_remember_their_rows():
    noise = RANDOM.integers(2, size=900)
    forest, held_out = Booster(200, 64, 0.5).cross_fit(FEATURES, noise, FOLDS, None, silent)
    assert ((forest.scores(FEATURES)[:, 0] > 0) == noise).mean() > 0.85
    assert ((held_out[:, 0] > 0) == noise).mean() < 0.6
