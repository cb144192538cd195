import numpy as np
import pytest

from inkapp.formats import inkml
from inkapp.formats.files import write_bytes
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol


@pytest.fixture
def write_ink(tmp_path):
    """Write a file with one straight stroke for each label. A label of None is no symbol."""

    def write(name, *labels):
        line = np.c_[np.arange(10.0), np.zeros(10)]
        strokes = tuple(Stroke(line + 30 * index) for index in range(len(labels)))
        symbols = tuple(
            Symbol(label, (Piece(index, 0, 10),)) for index, label in enumerate(labels) if label
        )
        write_bytes(tmp_path / name, inkml.serialise(Drawing(strokes, symbols)))
        return tmp_path / name

    return write
