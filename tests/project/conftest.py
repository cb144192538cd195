import numpy as np
import pytest

from inkapp.ink.strokes import Channel, Drawing, Piece, Stroke, Symbol
from inkapp.project.project import Project


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path) as project:
        yield project


@pytest.fixture
def page(project):
    """Four strokes of ten points: a confirmed box of two, and two that are in no symbol."""
    pressure = {"F": Channel(np.linspace(0, 1, 10), {"max": "1"})}
    strokes = tuple(Stroke(np.c_[np.arange(10.0), np.full(10, y)], pressure) for y in range(4))
    box = Symbol("box", (Piece(0, 0, 10), Piece(1, 0, 10)))
    project.add_files(["a.inkml"])
    (item,) = project.items()
    project.imports.drawing(item.id, Drawing(strokes, (box,), "Ann"), "fingerprint", Extras())
    return project.page(item.id)
