import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from project.toy_pages import answered, work_on

from inkapp import InkappError
from inkapp.ink.strokes import Piece
from inkapp.project.edits import stroke_edits, symbol_edits
from inkapp.project.items import Status
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import InkObject
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.store import migrations


def test_an_edit_is_on_disk_without_closing(project, page, tmp_path_factory):
    edited = project.save("Cut", symbol_edits.cut(page, 2, 5))
    copy = tmp_path_factory.mktemp("copy")
    for name in (PROJECT_FILE, f"{PROJECT_FILE}-wal"):
        shutil.copy(project.folder / name, copy)
    with Project(copy) as recovered:
        found = recovered.page(page.item)
    assert work_on(found) == work_on(edited)
    assert (found.writer, found.strokes[0].channels["F"].properties) == ("Ann", {"max": "1"})


def test_a_new_edit_forgets_what_was_undone(project, page):
    project.save("Cut", symbol_edits.cut(page, 2, 5))
    project.undo()
    assert project.next_redo().label == "Cut"
    project.skip(page.item)
    assert (project.next_undo().label, project.next_redo()) == ("Skip", None)


def test_stale_suggestions_and_edits_are_not_stored(project, page):
    edited = project.save("Cut", symbol_edits.cut(page, 2, 5))
    assert answered(project, page) is None
    with pytest.raises(InkappError, match="changed during this edit"):
        project.save("Cut", symbol_edits.cut(page, 3, 5))
    assert project.page(page.item) == edited


def test_status_follows_the_review_and_its_undoing(project, page):
    page = project.accept(answered(project, page))
    assert (project.item(page.item).status, len(page.confirmed)) == (Status.ACCEPTED, 3)
    project.save("Cut", symbol_edits.cut(page, 2, 5))
    assert project.item(page.item).status is Status.ACCEPTED
    project.flag(page.item, "Two charts?")
    assert project.item(page.item).note == "Two charts?"
    statuses = [project.item(page.item).status for _ in iter(project.undo, None)]
    assert statuses == [Status.ACCEPTED, Status.ACCEPTED, Status.NEW]


def test_a_new_model_outdates_suggestions(project, page):
    assert not answered(project, page).needs_suggestion
    assert project.item(page.item).doubt == 0.25
    project.models.add_base(ModelRole.SYMBOLS, Making.FILE, b"model")
    outdated = project.page(page.item)
    assert outdated.wants_suggestion
    assert not outdated.needs_suggestion
    assert answered(project, page) is None


def test_a_failed_edit_stores_none_of_itself(project, page):
    erased = stroke_edits.erase(page, [Piece(0, 0, 10)])
    with pytest.raises(IndexError):
        project.save("Broken", replace(erased, objects=(InkObject("x", (Piece(9, 0, 1),)),)))
    assert project.page(page.item) == page


def test_threads_share_a_project(project):
    with ThreadPoolExecutor(4) as pool:
        items = list(pool.map(lambda _: project.add_page(), range(20)))
    assert sorted(item.page for item in items) == list(range(20))


@pytest.mark.parametrize(
    ("pragma", "reason"),
    [
        (f"user_version = {migrations.FORMAT + 1}", "newer inkapp"),
        ("application_id = 7", "not an inkapp project"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_and_unchanged(tmp_path, pragma, reason):
    Project(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / PROJECT_FILE)) as db:
        db.execute(f"PRAGMA {pragma}")
    before = (tmp_path / PROJECT_FILE).read_bytes()
    with pytest.raises(InkappError, match=reason):
        Project(tmp_path)
    assert (tmp_path / PROJECT_FILE).read_bytes() == before
