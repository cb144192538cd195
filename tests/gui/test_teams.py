"""Teams in the window, on ink and on pictures: handing out, merging, conflicts and comparing."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from gui.driver import Driver, box, line
from PIL import Image
from PySide6.QtGui import QColor
from toy_teams import box as square
from toy_teams import copy_of, label, pictures

from inkapp.formats import inkml
from inkapp.gui.app.settings import Settings
from inkapp.gui.app.window import Window
from inkapp.gui.commands.table import Command
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.project.items import Status
from inkapp.tasks.comparing.datasets import compare_paths
from inkapp.tasks.datasets.dataset import open_datasets
from inkapp.tasks.teams.merging import merge

LEFTS = (20, 180)
"""Where each item has a square."""


@dataclass
class Work:
    """A folder of unlabelled items, all different, and the way to label one."""

    folder: Path
    is_ink: bool

    def fill(self, count):
        self.folder.mkdir()
        for number in range(count):
            if self.is_ink:
                strokes = (Stroke(box(left, 40, left + 100, 140 + number)) for left in LEFTS)
                ink = inkml.serialise(Drawing(tuple(strokes)))
                (self.folder / f"{number}.inkml").write_bytes(ink)
            else:
                rgb = np.full((200, 300, 3), (60, 100 + 10 * number, 70), np.uint8)
                for left in LEFTS:
                    rgb[40:140, left : left + 100] = (200, 190, 170)
                Image.fromarray(rgb).save(self.folder / f"{number}.png")
        return self.folder

    def label_all(self, person, *classes):
        """Give the squares of each item these classes, and accept it."""
        person.wait(lambda: person.page)
        person.tick(Command.KEEP_SUGGESTING, False)
        for _ in range(len(person.items)):
            person.wait(lambda: person.page and not person.page.accepted)
            for left, name in zip(LEFTS, classes, strict=True):
                person.press("Esc")
                if self.is_ink:
                    person.press("V")
                    person.click((left + 50, 40))
                    person.set_class(name)
                else:
                    person.set_class(name)
                    person.press("R")
                    person.drag(line((left, 40), (left + 100, 140)))
            person.press("Return")
        assert set(person.statuses()) == {Status.ACCEPTED}


@pytest.fixture(params=["ink", "pictures"])
def work(request, tmp_path):
    return Work(tmp_path / "project", request.param == "ink")


@pytest.fixture
def colleague(user, qtbot, tmp_path):
    """Give a person a window of their own."""

    def arrive(name):
        settings = Settings(tmp_path / f"home of {name}")
        settings.save_author(name)
        qtbot.addWidget(window := Window(settings))
        window.show()
        (person := Driver(qtbot, window)).activate()
        return person

    return arrive


def come_back(colleague, work, handout, *classes):
    """Have its owner label a handout, and return the file that they send back."""
    person = colleague(handout.stem)
    assert person.drop(handout)
    person.wait(lambda: person.has_project)
    work.label_all(person, *classes)
    returned = person.team.hand_back(work.folder.with_name(handout.name))
    assert person.close()
    return returned


@pytest.fixture
def returned(user, colleague, work, tmp_path):
    """The files of Ann and Bob, who disagree on the second square of both items."""
    user.open(work.fill(2))
    ann, bob = user.team.hand_out("Ann, Bob", tmp_path / "handouts", overlap=4)
    files = [
        come_back(colleague, work, ann, "cat", "dog"),
        come_back(colleague, work, bob, "cat", "owl"),
    ]
    user.activate()
    return files


def classes_in(project):
    pages = (project.any_page(each.id) for each in project.items())
    return [sorted(each.class_name for each in page.confirmed) for page in pages]


def test_three_people_label_merge_settle_and_export_a_split(user, colleague, work, tmp_path):
    user.open(work.fill(6))
    handouts = user.team.hand_out("Ann, Bob, Cy", tmp_path / "handouts", overlap=4)
    opinions = {"Ann": "dog", "Bob": "owl", "Cy": "dog"}
    files = [come_back(colleague, work, each, "cat", opinions[each.stem]) for each in handouts]

    user.activate()
    user.team.merge(*files)
    assert len(user.items) == 6
    assert "4 in conflict" in user.notice
    assert (user.team.shows_conflicts, user.items.tally) == (True, "4 of 6 in conflict")
    user.ask_to_export()
    going, staying, _ = user.export_forecast()
    assert (going[0], staying) == ("2", "4 in conflict")
    user.press("Esc")
    user.activate()

    for _ in range(4):
        (_, mine), _ = user.team.versions
        user.press("Ctrl+Left" if "dog" in mine else "Ctrl+Right")
    assert not user.team.conflict
    with user.store() as project:
        assert classes_in(project) == [["cat", "dog"]] * 6

    user.choose(Command.COMPARE_PEOPLE)
    user.wait_for_job()
    user.answer("Bob and Cy")
    user.wait_for_job()
    assert user.team.agreement == "50% agreement on 2 items, 2 with differences"
    assert [title for title, _ in user.team.versions] == ["Bob", "Cy"]

    dialog = user.ask_to_export()
    dialog.splits.setCurrentText("80% train, 20% val")
    dialog.together.setChecked(False)
    dialog.folder.setText(str(out := tmp_path / "out"))
    user.confirm_export()
    with open_datasets([out]) as (dataset,):
        subsets = Counter(each.read().subset for each in (*dataset.drawings, *dataset.pictures))
    assert subsets == {"train": 5, "val": 1}
    comparison = compare_paths(work.folder, out)
    assert (comparison.items, comparison.counts.f1, comparison.notes) == (6, 1, ())


def test_the_queue_shows_both_versions_and_each_choice_can_be_undone(user, returned):
    user.team.merge(*returned)
    first, versions = user.team.conflict, user.team.versions
    assert {(title.split(", ")[1], detail) for title, detail in versions} == {
        ("by Ann", "Object: dog"),
        ("by Bob", "Object: owl"),
    }
    mine, theirs = user.team.looks()
    assert mine != theirs
    user.press("Ctrl++")
    assert len(set(user.team.zooms)) == 1
    user.press("D")
    second = user.team.conflict
    assert second != first
    user.press("D", "Ctrl+Right")
    assert (user.team.conflict, user.items.in_conflict) == (second, [second])
    user.press("Ctrl+Z")
    assert (user.team.conflict, user.team.versions) == (first, versions)
    user.press("Ctrl+Z")
    user.wait(lambda: not user.items.count(Status.ACCEPTED))
    assert not user.team.conflict


def test_thumbnails_follow_a_merge(user, colleague, tmp_path, monkeypatch):
    def shows_red():
        colours = map(QColor, user.items.thumbnail_colours(3))
        return any(each.red() > 200 and each.green() < 100 for each in colours)

    monkeypatch.setattr("inkapp.gui.dataset.thumbnails.PAUSE_MS", 0)
    work = Work(tmp_path / "project", is_ink=False)
    user.open(work.fill(5))
    user.settle_picture()
    user.set_class("cat")
    user.classes.click(0)
    user.choose(Command.RECOLOUR_CLASS)
    user.choose_colour("#ff0000")
    (handout,) = user.team.hand_out("Ann", tmp_path / "handouts")
    back = come_back(colleague, work, handout, "cat", "cat")
    user.activate()
    assert not shows_red()
    user.team.merge(back)
    user.wait(shows_red)


def test_dropped_files_are_merged_and_one_alone_asks_first(user, returned):
    user.drop(returned[0])
    user.press("Return")
    user.wait_for_job()
    assert "0 in conflict" in user.notice
    assert not user.team.shows_conflicts
    user.drop(*returned)
    user.wait_for_job()
    assert "2 in conflict" in user.notice
    for status, count in ("Accepted", 0), ("In conflict", 2):
        user.items.show_only(status)
        assert len(user.items.names) == count


def test_an_edit_during_a_merge_is_refused_at_once(user, returned, monkeypatch):
    def slowly(*arguments):
        release.wait(60)
        return merge(*arguments)

    release = Event()
    monkeypatch.setattr("inkapp.tasks.teams.merging.merge", slowly)
    user.drop(*returned)
    user.press("Ctrl+D")
    user.choose(Command.SKIP)
    release.set()
    user.wait_for_job()
    with user.store() as project:
        assert [each.status for each in project.items()] == [Status.ACCEPTED] * 2
        assert [*map(len, classes_in(project))] == [2, 2]


def test_a_project_is_compared_with_a_handout(user, returned):
    user.team.merge(returned[0])
    user.team.compare_with(returned[1])
    assert user.team.agreement == "50% agreement on 2 items, 2 with differences"
    assert user.team.by_class["cat"] == "0 unmatched · 100%"
    user.team.click_differing(1)
    assert [title for title, _ in user.team.versions] == ["This project", "Bob.inkapp"]
    ours, theirs = user.team.looks()
    assert ours != theirs
    user.choose(Command.OPEN_ITEM)
    assert user.item_name == user.team.differing[1]


def test_the_model_is_compared_with_what_was_accepted(user, model, chart):
    model.thinks(0, "decision")
    user.choose(Command.COMPARE_MODEL)
    user.wait_for_job()
    assert user.team.agreement == "80% agreement on 1 item, 1 with differences"
    assert user.team.by_class["decision"] == "1 unmatched · 0%"
    assert not user.stored().suggested


def test_what_cannot_be_done_is_explained(viewing, tmp_path):
    viewing.choose(Command.COMPARE_MODEL)
    viewing.wait_for_job()
    assert "No item is accepted" in viewing.notice
    viewing.choose(Command.COMPARE_PEOPLE)
    viewing.wait_for_job()
    assert "with an overlap" in viewing.notice
    (broken := tmp_path / "broken.inkapp").write_text("no handout")
    viewing.team.merge(broken)
    assert viewing.was_warned
    assert "broken.inkapp" in viewing.notice


def test_class_settings_in_conflict_are_asked_about(user, tmp_path):
    with pictures(tmp_path / "mine") as mine:
        cat = mine.add_class("cat").id
        with copy_of(mine, "ann") as ann:
            for project, name, shape in (mine, "feline", "box"), (ann, "kitten", "mask"):
                project.rename_class(cat, name)
                project.set_geometry(cat, shape)
    user.open(mine.folder)
    user.team.merge(ann.folder / "inkapp.sqlite")
    assert "Class settings: 2 in conflict" in user.notice
    user.take_remedy()
    for answer in "Mine: box", "Theirs: kitten":
        user.answer(answer)
        user.wait_for_job()
    assert user.notice == "No setting of a class is in conflict any more."
    with user.store() as project:
        assert [(each.name, each.geometry) for each in project.classes()] == [("kitten", "box")]


def test_handing_back_unsigned_labels_warns_and_offers_to_sign(user, tmp_path):
    with pictures(tmp_path / "ann") as ann:
        label(ann, 1, "cat", square(0, 0))
    user.open(ann.folder)
    user.team.hand_back(tmp_path / "done.inkapp")
    assert ("1 label with no name" in user.notice, user.was_warned) == (True, True)
    user.take_remedy()
    user.answer("Ann")
    user.wait_for_job()
    assert user.notice.endswith("Send it to whoever merges.")
    with user.store() as project:
        assert project.any_page(1).objects[0].author == "Ann"
