import pytest
from toy_ink import toy_drawing

from inkapp.ink.training import train


@pytest.fixture(scope="session")
def toy_model():
    return train([toy_drawing(seed) for seed in range(3)])
