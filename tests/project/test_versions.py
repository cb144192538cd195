"""Files of every format that there has been open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fixtures.make import DRAWING, describe
from toy_pictures import disc

from inkapp.models.in_use import ModelInUse
from inkapp.models.predictor import load_model
from inkapp.models.symbols import measure
from inkapp.project.items import Kind
from inkapp.project.project import PROJECT_FILE, Project


@pytest.fixture(params=range(1, format_version() + 1))
def kept(request, tmp_path):
    home = Path(__file__).parents[1] / "fixtures" / f"format-{request.param}"
    return shutil.copytree(home, tmp_path / "kept")


def test_the_project_uses_every_table(kept):
    with closing(sqlite3.connect(kept / "project" / PROJECT_FILE)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        assert [
            name for (name,) in tables if not db.execute(f"SELECT 1 FROM {name}").fetchone()
        ] == []


def test_it_comes_to_have_the_schema_of_a_new_project(kept, project):
    def schema(folder):
        with closing(sqlite3.connect(folder / PROJECT_FILE)) as db:
            return set(db.execute("SELECT name, sql FROM sqlite_master"))

    Project(kept / "project").close()
    assert schema(kept / "project") == schema(project.folder)


def test_it_opens_with_its_work_and_history(kept):
    expected = json.loads((kept / "contents.json").read_text("utf-8"))
    with Project(kept / "project") as project:
        assert describe(project) == expected
        assert ModelInUse(project, Kind.IMAGE).get().classes
        assert project.next_redo().label == "Skip"
        steps = len(list(iter(project.undo, None)))
        assert not any(project.any_page(item.id).confirmed for item in project.items())
        for _ in range(steps):
            project.redo()
        for name, item in describe(project)["items"].items():
            assert item | {"suggested": None} == expected["items"][name] | {"suggested": None}


def test_the_ink_model_labels_the_drawing_that_it_learned(kept):
    with Project(kept / "project") as project:
        page = project.page(DRAWING)
    found = load_model(str(kept / "ink.model")).predict(page.strokes)
    assert measure(page.confirmed, found)["symbols"].share > 0.8


def test_the_picture_model_finds_the_ball(kept):
    model, (rgb, ids) = load_model(str(kept / "picture.model")).model, disc()
    is_ball = model.predict(rgb).ids == model.classes.index("ball")
    assert (is_ball == ids.astype(bool)).mean() > 0.9
