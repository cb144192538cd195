import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkapp import InkappError
from inkapp.ink.recognition import Recognition
from inkapp.ink.strokes import Piece, Stroke, Symbol
from inkapp.project import stroke_edits, symbol_edits
from inkapp.project.database import FORMAT_VERSION
from inkapp.project.items import Kind, Status
from inkapp.project.models import Making
from inkapp.project.project import PROJECT_FILE, Project


def recognition_of(page):
    symbols = tuple(Symbol("line", (piece,), 0.75) for piece in page.unconfirmed_ink)
    return Recognition(symbols, True, (), (), np.empty((0, 2), int), np.empty(0))


def work_on(page):
    """What the user has made of a page, as values that compare equal across connections."""
    ink = [stroke.points.tolist() for stroke in page.strokes]
    return ink, set(page.drawing.symbols), page.corrections


def random_edit(data, page):
    kind = data.draw(st.sampled_from(range(8))) if page.strokes else 0
    if kind == 0:
        points = np.c_[np.arange(6.0), np.full(6, page.revision)]
        return stroke_edits.add_stroke(page, Stroke(points))
    pieces = []
    for stroke in data.draw(st.lists(st.integers(0, len(page.strokes) - 1), min_size=1)):
        start = data.draw(st.integers(0, len(page.strokes[stroke].points) - 1))
        stop = data.draw(st.integers(start + 1, len(page.strokes[stroke].points)))
        pieces.append(Piece(stroke, start, stop))
    edits = [
        lambda: stroke_edits.erase(page, pieces),
        lambda: stroke_edits.move(page, pieces, 1, 2),
        lambda: symbol_edits.set_class(page, pieces, data.draw(st.sampled_from("ab"))),
        lambda: symbol_edits.group(page, pieces),
        lambda: symbol_edits.ungroup(page, pieces),
        lambda: symbol_edits.cut(page, pieces[0].stroke, pieces[0].start),
        lambda: symbol_edits.confirm(page, pieces),
    ]
    with suppress(InkappError):
        return edits[kind - 1]()
    return page


@settings(max_examples=40)
@given(st.data())
def test_any_edits_are_stored_then_undone_and_redone_after_reopening(data):
    with TemporaryDirectory() as folder:
        with Project(Path(folder)) as project:
            page = project.page(project.add_page().id)
            states = [work_on(page)]
            for _ in range(12):
                edited = random_edit(data, project.store_suggestion(page, recognition_of(page)))
                page = project.save("Edit", edited)
                assert work_on(page) == work_on(edited)
                if page.revision != edited.revision:
                    states.append(work_on(page))
        with Project(Path(folder)) as project:
            for state in reversed(states):
                assert work_on(project.page(page.item)) == state
                last = project.undo()
            assert last is None
            for state in states:
                assert work_on(project.page(page.item)) == state
                last = project.redo()
            assert last is None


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
    assert project.store_suggestion(page, recognition_of(page)) is None
    with pytest.raises(InkappError, match="changed during this edit"):
        project.save("Cut", symbol_edits.cut(page, 3, 5))
    assert project.page(page.item) == edited


def test_status_follows_the_review_and_its_undoing(project, page):
    page = project.accept(project.store_suggestion(page, recognition_of(page)))
    assert (project.item(page.item).status, len(page.confirmed)) == (Status.ACCEPTED, 3)
    project.save("Cut", symbol_edits.cut(page, 2, 5))
    assert project.item(page.item).status is Status.IN_PROGRESS
    project.flag(page.item, "Two charts?")
    assert project.item(page.item).note == "Two charts?"
    project.undo()
    project.undo()
    assert project.item(page.item).status is Status.ACCEPTED


def test_a_new_model_outdates_suggestions(project, page):
    assert not project.store_suggestion(page, recognition_of(page)).needs_suggestion
    assert project.item(page.item).doubt == 0.25
    project.models.add_base(Kind.INK, Making.FILE, b"model")
    outdated = project.page(page.item)
    assert outdated.wants_suggestion
    assert not outdated.needs_suggestion
    assert project.store_suggestion(page, recognition_of(page)) is None


def test_a_failed_edit_stores_none_of_itself(project, page):
    erased = stroke_edits.erase(page, [Piece(0, 0, 10)])
    with pytest.raises(IndexError):
        project.save("Broken", replace(erased, suggested=(Symbol("x", (Piece(9, 0, 1),)),)))
    assert project.page(page.item) == page


def test_threads_share_a_project(project):
    with ThreadPoolExecutor(4) as pool:
        items = list(pool.map(lambda _: project.add_page(), range(20)))
    assert sorted(item.page for item in items) == list(range(20))


@pytest.mark.parametrize(
    ("pragma", "reason"),
    [
        (f"user_version = {FORMAT_VERSION + 1}", "newer inkapp"),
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


def test_a_damaged_file_is_refused(tmp_path):
    (tmp_path / PROJECT_FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(InkappError, match="file is intact"):
        Project(tmp_path)
