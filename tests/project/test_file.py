"""The project's one file: whole while it is open, and growing only with what was painted."""

import shutil
import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from inkapp.errors import InkappError
from inkapp.geometry import Mask
from inkapp.project.edits import object_edits
from inkapp.project.project import PROJECT_FILE, Project

SIDE = 1000


def copy_of(project, tmp_path_factory):
    """Wait for the log to be emptied, and then copy the one file."""
    log = project.folder / f"{PROJECT_FILE}-wal"
    for _ in range(3000):
        if not log.stat().st_size:
            break
        time.sleep(0.01)
    folder = tmp_path_factory.mktemp("copy")
    shutil.copy(project.folder / PROJECT_FILE, folder)
    return Project(folder, read_only=True)


def test_a_copy_of_the_open_file_has_every_edit(project, tmp_path_factory):
    for count in (1, 2):
        project.add_class(f"class {count}")
        with copy_of(project, tmp_path_factory) as copy:
            assert len(copy.classes()) == count


def test_a_reader_only_delays_that(project, tmp_path_factory):
    with closing(sqlite3.connect(project.folder / PROJECT_FILE)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM classes").fetchall()
        project.add_class("cat")
        time.sleep(0.7)
        project.add_class("dog")
    with copy_of(project, tmp_path_factory) as copy:
        assert len(copy.classes()) == 2


def test_a_project_that_is_open_on_another_machine_is_read_from_a_copy(project, tmp_path_factory):
    project.add_class("cat")
    share = shutil.copytree(project.folder, tmp_path_factory.mktemp("share") / "project")
    (share / ".inkapp" / "machine").write_text("another")
    (share / f"{PROJECT_FILE}-shm").unlink()
    with Project(share, read_only=True) as reader:
        assert [each.name for each in reader.classes()] == ["cat"]
        assert not (share / f"{PROJECT_FILE}-shm").exists()


def painted(folder, strokes):
    """Paint and rub out at random. Return what the mask was after each stroke."""
    folder.mkdir()
    random, states = np.random.default_rng(0), []
    with Project(folder) as project:
        project.add_files(["a.png"], {"a.png": 1})
        project.imports.picture(1, SIDE, SIDE, "a")
        page = project.picture_page(1)
        for index in range(strokes):
            dab = Mask.of(
                random.random((60, 60)) < 0.5, *map(int, random.integers(SIDE - 60, size=2))
            )
            ids = [each.id for each in page.objects]
            if index % 10 == 9:
                mask = page.objects[0].shape
                page = object_edits.rub_out(page, ids, Mask.of(mask.pixels[:5], *mask.bounds[:2]))
            else:
                page = object_edits.paint(page, ids, "cat", dab)
            page = project.save("Paint", page)
            states.append(page.objects[0].shape.encode())
    return states


def test_the_size_grows_no_faster_than_the_strokes(tmp_path):
    for strokes in (30, 300):
        painted(tmp_path / str(strokes), strokes)
    few, many = ((tmp_path / name / PROJECT_FILE).stat().st_size for name in ("30", "300"))
    assert many < 5 * few


def test_every_stroke_is_undone_exactly_after_reopening(tmp_path):
    states = painted(tmp_path / "project", 80)
    with Project(tmp_path / "project") as project:
        for state in reversed(states):
            assert project.picture_page(1).objects[0].shape.encode() == state
            project.undo()


@pytest.mark.parametrize("name", ["می\u200cشود", "👩\u200d🔬", "赤\u3000信号", "a\u00a0b"])
def test_a_class_name_may_hold_joiners_and_any_space(project, name):
    assert project.add_class(name).name == name


@pytest.mark.parametrize("name", ["\u200d", "\u3000", "a\u2028b", "a\0b"])
def test_a_class_name_is_visible_and_on_one_line(project, name):
    with pytest.raises(InkappError, match="printable"):
        project.add_class(name)
