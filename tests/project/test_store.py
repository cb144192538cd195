import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from inkapp import InkappError
from inkapp.geometry import Box
from inkapp.ink.recognise.recognition import Recognition
from inkapp.ink.strokes import Piece, Stroke, Symbol
from inkapp.project.edits import hint_edits, object_edits, stroke_edits, symbol_edits
from inkapp.project.items import Kind, Status
from inkapp.project.models import Making
from inkapp.project.objects import PictureObject
from inkapp.project.picture_page import Hint
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.store import backups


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


def random_picture_edit(data, page):
    x, y = data.draw(st.tuples(st.integers(0, 20), st.integers(0, 20)))
    name, ids = data.draw(st.sampled_from("ab")), [each.id for each in page.confirmed]
    ids = data.draw(st.lists(st.sampled_from(ids), min_size=1, unique=True)) if ids else []
    box = Box(np.array([[x, y], [x + 9, y + 9]], float))
    edits = [
        lambda: object_edits.add(page, PictureObject(name, box)),
        lambda: object_edits.paint(page, ids[:1], name, box.mask(page.frame)),
        lambda: object_edits.rub_out(page, ids, box.mask(page.frame)),
        lambda: object_edits.delete(page, ids),
        lambda: object_edits.move(page, ids, 1, 2),
        lambda: object_edits.set_class(page, ids, name),
        lambda: object_edits.group(page, ids),
        lambda: hint_edits.add(page, Hint(name, box)),
    ]
    with suppress(InkappError):
        return edits[data.draw(st.sampled_from(range(len(edits)))) if ids else 0]()
    return page


def work_on_picture(page):
    def pixels(each):
        return each.class_name, each.shape.mask(page.frame).over(page.frame).tobytes()

    return list(map(pixels, page.confirmed)), list(map(pixels, page.hints))


class History(RuleBasedStateMachine):
    """The model is a list of states and a place in it. A state has each item's work and status."""

    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.project = Project(Path(self.folder.name))
        self.project.add_files(["a.png"], {"a.png": 1})
        self.picture, self.drawing = 1, self.project.add_page().id
        self.project.imports.picture(self.picture, 32, 32, "fingerprint")
        self.states, self.place = [self.stored()], 0

    def teardown(self):
        self.project.close()
        self.folder.cleanup()

    def stored(self):
        work = {
            self.picture: work_on_picture(self.project.picture_page(self.picture)),
            self.drawing: work_on(self.project.page(self.drawing)),
        }
        return {item.id: (work[item.id], item.status) for item in self.project.items()}

    def step(self, item, work, status):
        self.states[self.place + 1 :] = [self.states[self.place] | {item: (work, status)}]
        self.place += 1

    def save(self, edited, work):
        if self.project.save("Edit", edited).revision != edited.revision:
            self.step(edited.item, work, Status.IN_PROGRESS)
        else:
            assert work == self.states[self.place][edited.item][0]

    @rule(data=st.data())
    def edit_drawing(self, data):
        page = self.project.page(self.drawing)
        edited = random_edit(data, self.project.store_suggestion(page, recognition_of(page)))
        self.save(edited, work_on(edited))

    @rule(data=st.data())
    def edit_picture(self, data):
        edited = random_picture_edit(data, self.project.picture_page(self.picture))
        self.save(edited, work_on_picture(edited))

    @rule(item=st.sampled_from([1, 2]))
    def skip(self, item):
        work, status = self.states[self.place][item]
        self.project.skip(item)
        if status is not Status.SKIPPED:
            self.step(item, work, Status.SKIPPED)

    @rule()
    def undo(self):
        assert (self.project.undo() is not None) == (self.place > 0)
        self.place = max(self.place - 1, 0)

    @rule()
    def redo(self):
        assert (self.project.redo() is not None) == (self.place < len(self.states) - 1)
        self.place = min(self.place + 1, len(self.states) - 1)

    @rule(from_backup=st.booleans())
    def reopen(self, from_backup):
        self.project.close()
        if from_backup:
            backups.restore(self.project.folder / PROJECT_FILE)
        self.project = Project(self.project.folder)

    @invariant()
    def agrees_with_the_model(self):
        assert self.stored() == self.states[self.place]


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=25, stateful_step_count=40)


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
        (f"user_version = {format_version() + 1}", "newer inkapp"),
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
