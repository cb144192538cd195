import os
from pathlib import Path

import pytest
from hypothesis import settings
from reader_weights import packaged_reader

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# As in the app. The workers fill the cores, and inherit this before they import NumPy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["INKAPP_READER"] = "off"  # A test that reads asks for the fixture `reader`.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets, which is no part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def reader(monkeypatch):
    """The ONNX file of a real reader, which is in use for the test."""
    if (file := packaged_reader()) is None:
        pytest.skip("the extra `test` is not installed, whose rapidocr holds the weights")
    monkeypatch.setenv("INKAPP_READER", str(file))
    return file
