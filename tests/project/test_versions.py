"""Files of every format that there has been open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
from fixtures.contents import contents, state
from fixtures.make import DRAWING
from project.toy_pages import box
from toy_pictures import disc

from inkapp.ink.strokes import Piece, Stroke
from inkapp.models.in_use import ModelInUse
from inkapp.models.predictor import load_model
from inkapp.models.symbols import measure
from inkapp.project.edits import hint_edits, object_edits, stroke_edits, symbol_edits
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.objects import PictureObject
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.store.migrations import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMATS = [f"format-{number}" for number in range(1, FORMAT + 1)]


@pytest.fixture(params=FORMATS)
def kept(request, tmp_path):
    return shutil.copytree(FIXTURES / request.param, tmp_path / "kept")


every_project = pytest.mark.parametrize("kept", [*FORMATS, "format-1/edited"], indirect=True)


def sql(folder, query):
    with closing(sqlite3.connect(folder / PROJECT_FILE)) as db:
        return db.execute(query).fetchall()


def assert_is_sound(folder):
    assert sql(folder, "PRAGMA integrity_check") == [("ok",)]
    assert sql(folder, "PRAGMA foreign_key_check") == []


def edit(project, item):
    page = project.any_page(item.id)
    if item.kind is Kind.IMAGE:
        return object_edits.add(
            hint_edits.remove(page, page.hints), PictureObject("new", box(0, 0))
        )
    page = stroke_edits.add_stroke(page, Stroke(np.zeros((1, 2))))
    return symbol_edits.set_class(page, [Piece(0, 0, 1), Piece(len(page.strokes) - 1, 0, 1)], "new")


def test_the_project_uses_every_table(kept):
    folder = kept / "project"
    tables = sql(folder, "SELECT name FROM sqlite_master WHERE type = 'table'")
    assert [name for (name,) in tables if not sql(folder, f"SELECT 1 FROM {name}")] == []


def test_it_comes_to_have_the_schema_of_a_new_project(kept, project):
    query = "SELECT name, sql FROM sqlite_master ORDER BY name"
    Project(kept / "project").close()
    assert sql(kept / "project", query) == sql(project.folder, query)


@every_project
def test_it_shows_the_same_at_every_point_of_its_history(kept):
    with Project(kept / "project") as project:
        assert_is_sound(project.folder)
        assert contents(project) == json.loads((kept / "contents.json").read_text("utf-8"))
        assert_is_sound(project.folder)


@every_project
def test_it_takes_new_edits_all_along_its_history(kept):
    with Project(kept / "project") as project:
        while project.next_undo():
            before = state(project)
            for item in project.items():
                project.save("Edit", edit(project, item))
            assert state(project) != before
            for _ in project.items():
                project.undo()
            assert state(project) == before
            for _ in range(7):
                project.undo()
        assert_is_sound(project.folder)


@every_project
def test_a_search_finds_what_it_shows_all_along_its_history(kept):
    with Project(kept / "project") as project:
        for _ in chain([None], iter(project.undo, None)):
            pages = (project.any_page(item.id) for item in project.items())
            shown = [((p.item, o.id), o.class_name, o.state) for p in pages for o in p.shown]
            found = project.search.objects()
            assert [(k, found.class_name(n), found.state(n)) for n, k in enumerate(found)] == shown


def test_its_model_loads(kept):
    with Project(kept / "project") as project:
        assert ModelInUse(project, ModelRole.REGIONS).get().classes


def test_the_ink_model_labels_the_drawing_that_it_learned(kept):
    with Project(kept / "project") as project:
        drawing = project.page(DRAWING).drawing
    found = load_model(str(kept / "ink.model")).predict(drawing.strokes)
    assert measure(drawing.symbols, found)["symbols"].share > 0.8


def test_the_picture_model_finds_the_ball(kept):
    model, (rgb, ids) = load_model(str(kept / "picture.model")).model, disc()
    is_ball = model.predict(rgb).ids == model.classes.index("ball")
    assert (is_ball == ids.astype(bool)).mean() > 0.9
