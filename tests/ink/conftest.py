import pytest
from toy_ink import toy_drawing

from inkapp.ink.train.training import fit


@pytest.fixture(scope="session")
def toy_model():
    return fit([toy_drawing(seed) for seed in range(3)])
