"""What opening a project of an older format does to its file, and what it costs."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from fixtures.contents import state

from inkapp.__main__ import main
from inkapp.project.items import Kind
from inkapp.project.objects import VOID_CLASS, Origin
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.search.filters import Filter
from inkapp.project.store import backups, migrations
from inkapp.project.store.faults import Damaged, InUse
from inkapp.project.store.lock import Lock

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
EXPECTED = json.loads((FORMAT_1 / "edited" / "contents.json").read_text("utf-8"))["now"]

DIE_AT = """
import os, pathlib, sqlite3, sys
from inkapp.project.project import Project

def connect(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")  # So that changes reach the disk before they are committed.
    db.set_trace_callback(lambda sql: sql.startswith(sys.argv[2]) and os._exit(9))
    return db

sqlite3.connect = connect
Project(pathlib.Path(sys.argv[1]))
"""

AS_NOBODY = """
import os, pathlib, sys
from inkapp.project.project import Project
if os.getuid() == 0:  # Permissions do not bind root. Nobody else may be able to load its Python.
    Project(pathlib.Path(sys.argv[1]), read_only=True).close()
    os.setuid(65534)
with Project(pathlib.Path(sys.argv[1]), read_only=True) as project:
    print(sum(item.partial for item in project.items()))
"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1 / "edited" / "project", tmp_path / "project")


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def dump(folder):
    with closing(sqlite3.connect(folder / PROJECT_FILE)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


def edit(folder, script):
    with closing(sqlite3.connect(folder / PROJECT_FILE)) as db:
        db.executescript(script)


def test_brush_dabs_are_partial_for_as_long_as_they_are_accepted(folder):
    with Project(folder) as project:
        item = project.sources.first_item("dabs.png")
        assert project.item(item).partial
        steps = [(step.label, project.item(item).partial) for step in iter(project.redo, None)]
    assert steps[:4] == [("Paint", False), ("Accept", True), ("Carry", False), ("Accept", False)]


@pytest.mark.parametrize(("origin", "name"), [("import", VOID_CLASS), ("user", "unlabelled")])
def test_only_imported_void_stays_void(folder, origin, name):
    edit(folder, "UPDATE classes SET name = 'unlabelled' WHERE name = 'road'")
    edit(folder, f"UPDATE objects SET origin = '{origin}' WHERE class = 10")
    with Project(folder) as project:
        assert project.classes()[-1].name == name


def test_classes_that_were_merged_before_leave_no_gap_in_the_ids(folder):
    with Project(folder) as project:
        assert project.class_numbering() == [each.name for each in project.classes()]


def test_an_edition_stands_for_one_set_of_labels_through_the_history(folder):
    with Project(folder) as project:
        labels = {}
        while project.undo():
            now = state(project)
            for item, edition in (a for kind in Kind for a in project.records.accepted(kind)):
                held = now[project.item(item).name]["labels"]
                geometry = [each[1:] for each in held]
                assert labels.setdefault((item, edition), geometry) == geometry


@pytest.mark.parametrize("is_used", [False, True])
def test_the_placeholder_class_stays_only_if_something_has_it(folder, is_used):
    edit(folder, "INSERT INTO classes (name, colour, listed) VALUES ('symbol', '#000000', 1)")
    if is_used:
        edit(folder, "UPDATE objects SET class = (SELECT max(id) FROM classes)")
    with Project(folder) as project:
        assert ("symbol" in [each.name for each in project.classes()]) is is_used


@pytest.mark.parametrize("statement", ['INSERT INTO "answers"', "COMMIT"])
def test_a_migration_that_is_killed_leaves_format_1_whole(folder, statement):
    before = dump(folder)
    assert subprocess.run([sys.executable, "-c", DIE_AT, folder, statement]).returncode == 9
    assert (folder / f"{PROJECT_FILE}-wal").stat().st_size
    assert dump(folder) == before
    with Project(folder) as project:
        assert state(project) == EXPECTED


def test_a_migration_that_fails_leaves_format_1_whole(folder):
    edit(folder, "UPDATE steps SET changes = '[[' WHERE id = (SELECT max(id) FROM steps)")
    before = dump(folder)
    with pytest.raises(Damaged):
        Project(folder)
    assert dump(folder) == before


def test_commands_that_only_read_leave_it_unchanged(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "project", tmp_path / "project")
    before, model = files(folder), tmp_path / "ink.model"
    for words in (
        ["export", folder, "-o", tmp_path / "out", "--format", "inkml"],
        ["train", folder, "-o", model],
        ["evaluate", folder, "--model", model],
    ):
        assert main(list(map(str, words))) == 0
        assert files(folder) == before


@pytest.mark.skipif(os.name == "nt", reason="a folder's mode has no effect on Windows")
def test_it_is_read_in_a_read_only_folder(folder):
    with TemporaryDirectory() as name:
        copy = shutil.copytree(folder, Path(name), dirs_exist_ok=True)
        for path in (*copy.iterdir(), copy):
            path.chmod(0o555 if path.is_dir() else 0o444)
        before = files(copy)
        assert subprocess.check_output([sys.executable, "-c", AS_NOBODY, copy], text=True) == "1\n"
        assert files(copy) == before


def test_it_is_read_but_not_migrated_beside_an_older_window(folder):
    path = folder / PROJECT_FILE
    with closing(Lock(path)), closing(sqlite3.connect(path, isolation_level=None)) as window:
        window.execute("UPDATE items SET note = 'only in the log'")
        before = dump(folder)
        with Project(folder, read_only=True) as project:
            assert project.item(1).note == "only in the log"
        with pytest.raises(InUse):
            Project(folder)
        assert dump(folder) == before


def test_its_backup_restores_a_project_that_has_since_been_migrated(folder):
    path = folder / PROJECT_FILE
    original = path.read_bytes()
    Project(folder).close()
    backups.backup_of(path).write_bytes(original)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(Damaged):
        Project(folder)
    backups.restore(path)
    with Project(folder) as project:
        assert state(project) == EXPECTED


def add_accepted_pictures(db, count):
    """Give each a box and the two steps that made and accepted it."""
    for _ in range(count):
        item = db.execute("INSERT INTO items (kind, status) VALUES ('image', 'accepted')").lastrowid
        box = {"item": item, "class": 1, "origin": "user", "shape": "box", "geometry": "{}"}
        query = f"INSERT INTO objects ({', '.join(box)}) VALUES (?, ?, ?, ?, ?)"
        added = ["objects", db.execute(query, [*box.values()]).lastrowid, None, box]
        accepted = ["items", item, {"status": "new"}, {"status": "accepted"}]
        db.executemany(
            "INSERT INTO steps (label, item, changes) VALUES (?, ?, ?)",
            [("Add", item, json.dumps([added])), ("Accept", item, json.dumps([accepted]))],
        )


def test_the_work_grows_with_the_project_and_the_memory_hardly_at_all(folder):
    def cost(count):
        ticks = iter(range(10**9))
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            with closing(sqlite3.connect(folder / PROJECT_FILE)) as source:
                source.backup(db)
            add_accepted_pictures(db, count)
            db.row_factory = sqlite3.Row
            db.set_progress_handler(lambda: next(ticks) < 0, 100)
            tracemalloc.start()
            migrations.upgrade(db, 1)
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        return next(ticks), peak

    _, (work, memory), (more_work, more_memory) = map(cost, (0, 300, 1200))
    assert more_work < 4.2 * work
    assert more_memory - memory < 900 * 200


@pytest.fixture
def format_2(tmp_path):
    return shutil.copytree(FORMAT_1.with_name("format-2") / "project", tmp_path / "project")


def test_format_2_is_searched_without_being_changed(format_2):
    before = files(format_2)
    with Project(format_2, read_only=True) as project:
        assert project.search.items(Filter(text="BALL")).tolist() == [2]
    assert files(format_2) == before


def test_an_old_step_of_many_items_is_undone_in_their_summaries_too(format_2):
    """Changing a skeleton was such a step."""
    changes = [
        ["objects", 1, {"origin": "tracing"}, {"origin": "model"}],
        ["items", 1, {"edition": 1}, {"edition": 2}],
    ]
    edit(format_2, f"INSERT INTO steps (label, changes) VALUES ('Old', '{json.dumps(changes)}')")
    with Project(format_2) as project:
        traced = Filter(origins={Origin.TRACING})
        assert not project.search.objects(traced)
        project.undo()
        assert len(project.search.objects(traced)) == 1
