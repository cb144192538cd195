import numpy as np
import pytest
from project.toy_pages import A, B, blank_page

from inkapp.ink.strokes import Channel, Drawing, Stroke
from inkapp.project.items import Kind
from inkapp.project.objects import InkObject, Origin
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
    box = InkObject("box", (A, B), origin=Origin.IMPORT)
    project.add_files(["a.inkml"])
    item = project.sources.first_item("a.inkml")
    project.imports.drawing(item, Drawing(strokes, (), "Ann"), "fingerprint", [box])
    return project.page(item)


@pytest.fixture
def picture(project):
    return blank_page(project, Kind.IMAGE)
