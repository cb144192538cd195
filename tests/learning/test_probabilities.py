import numpy as np
import pytest

from inkapp.learning.probabilities import UNCALIBRATED, calibrate, calibrated


def test_overconfidence_is_undone():
    random = np.random.default_rng(0)
    true = random.uniform(0.3, 0.99, 5000)
    stated = calibrated(true, np.array([2.0, 1.0]))
    found = calibrate(stated, random.random(5000) < true, UNCALIBRATED)
    assert calibrated(stated, found) == pytest.approx(true, abs=0.04)


def test_no_outcomes_change_nothing():
    assert calibrate(np.empty(0), np.empty(0, bool), UNCALIBRATED).tolist() == [1, 0]
