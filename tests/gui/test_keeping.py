"""What the window does when files, projects and its own code go wrong."""

import subprocess
import sys

import pytest
from gui.driver import line
from project.test_faults import spoil_table
from toy_pictures import write_mask_folder

from inkapp.gui.commands.table import Command
from inkapp.ink.recognise.model import InkModel
from inkapp.project.items import Status
from inkapp.project.models import Making, ModelRole
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import open_project

TROUBLED_RUN = """
import sys, threading
from pathlib import Path
import platformdirs
platformdirs.user_data_path = lambda *_, **__: Path(sys.argv[1])
from PySide6.QtCore import QTimer
from inkapp.gui.app import start as app

class Window(app.Window):
    def showEvent(self, event):
        self.script = self.steps()
        QTimer(self, interval=10, timeout=lambda: next(self.script, None)).start()

    def until_shown(self, words):
        while words not in self.notice.message.text():
            yield
        print(words, flush=True)

    def steps(self):
        while self.view is None:
            yield
        QTimer.singleShot(0, lambda: {}["in a slot"])
        yield from self.until_shown("in a slot")
        jobs, started = self.view.jobs.worker, threading.Event()
        jobs.submit(lambda _: {}["in a worker"], print)
        yield from self.until_shown("in a worker")
        self.view.workspace.project.add_page()
        jobs.submit(lambda _: (started.set(), threading.Event().wait()), print)
        started.wait()
        self.close()

app.Window = Window
sys.exit(app.run(Path(sys.argv[2])))
"""


@pytest.fixture
def flagged(album):
    """The album, whose picture `a` has been shown and has a note."""

    (album / "b.png").unlink()
    with open_project(album).project as project:
        load_picture(project, 1)
        project.flag(1, "mine")
    return album


def test_bugs_are_shown_and_logged_and_a_job_that_never_stops_does_not_block_exit(album, tmp_path):
    command = [sys.executable, "-c", TROUBLED_RUN, tmp_path, album]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert (result.stdout, result.stderr.count("Traceback")) == ("in a slot\nin a worker\n", 0)
    assert (tmp_path / "inkapp.log").read_text("utf-8").count("Traceback") == 2
    with Project(album) as project:
        assert len(project.items()) == 3


def test_a_second_window_is_turned_away(user, album):
    with Project(album):
        user.start_opening(album)
        user.wait(lambda: "open in another" in user.notice)
    assert not user.has_project


def test_a_window_may_open_its_own_project_again(viewing, album):
    viewing.open(album / "b.png")
    viewing.wait(lambda: viewing.page)
    assert viewing.item == 2


@pytest.mark.parametrize("table", ["items", "classes", "predictions"])
def test_a_damaged_project_is_restored_from_its_backup(user, flagged, table):
    spoil_table(flagged / PROJECT_FILE, table)
    user.start_opening(flagged)
    user.wait(lambda: "Its backup is from" in user.notice)
    user.take_remedy()
    user.wait(lambda: user.page)
    assert user.items[1].note == "mine"
    assert len(list(flagged.glob("inkapp-damaged-*.sqlite"))) == 1


def test_a_damaged_model_is_explained_and_the_work_stays(user, folder):
    with open_project(folder).project as project:
        project.models.add_base(ModelRole.SYMBOLS, Making.FILE, b"PK but no model")
    user.open(folder / "b.inkml")
    user.wait(lambda: "damaged" in user.notice)
    assert len(user.page.strokes) == 3


def test_a_missing_picture_is_found_by_the_user(user, flagged, tmp_path):
    (flagged / "a.png").rename(tmp_path / "away.png")
    user.open(flagged)
    user.wait(lambda: "a.png is missing" in user.notice)
    assert user.can(Command.RELINK)
    user.take_remedy()
    user.choose_path(tmp_path / "away.png")
    user.wait(lambda: user.page)
    assert not user.can(Command.RELINK)


def test_a_large_project_shows_an_item_and_then_catches_up(user, flagged):
    (flagged / "long.tif").touch()
    with Project(flagged) as project:
        project.add_files(["long.tif"], {"long.tif": 6000})
    (flagged / "a.png").rename(flagged / "z.png")
    user.open(flagged)
    user.go_to(1)
    user.wait(lambda: user.page and user.items[1].name == "z.png")
    user.wait(lambda: len(user.items) == 6001)


def test_erasing_every_scribble_of_a_class_leaves_the_other_classes(viewing):
    viewing.drag(line((80, 180), (240, 180)))
    viewing.press("/")
    viewing.answer("tile")
    viewing.drag(line((60, 60), (100, 100)))
    assert len(viewing.settle_picture().suggested) == 2
    viewing.drag(line((60, 100), (100, 60)), device="eraser")
    page = viewing.settle_picture()
    assert [each.class_name for each in page.suggested] == ["object"]
    viewing.drag(line((150, 165), (150, 195)), device="eraser")
    assert not viewing.settle_picture().suggested
    assert not viewing.notice


def test_running_the_model_again_keeps_manual_work_and_rejections(reviewing):
    reviewing.click((0, 50))
    reviewing.press("1")
    reviewing.settle()
    before, project = reviewing.stored(), reviewing.project
    stated = before.classes[0].name
    project.models.add_base(ModelRole.SYMBOLS, Making.FILE, InkModel.built_in().to_bytes())
    reviewing.reload()
    reviewing.wait(lambda: not reviewing.page.wants_suggestion)
    after = reviewing.stored()
    assert (after.confirmed, after.corrections) == (before.confirmed, before.corrections)
    assert [each.class_name for each in after.shown if each.pieces[0].stroke == 0] == [stated]
    assert len(after.shown) == len(before.shown)


def test_a_folder_and_a_file_are_imported_from_the_menu(viewing, folder, tmp_path):
    user = viewing
    user.press("Ctrl+I")
    user.choose_path(write_mask_folder(tmp_path / "set"))
    user.wait(lambda: user.items.count(Status.ACCEPTED) == 3)
    user.wait(lambda: "Imported" in user.notice)
    assert "That is 3 pictures, with 6 objects of 3 classes." in user.notice
    user.wait(lambda: user.can(Command.IMPORT_FILE))
    user.choose(Command.IMPORT_FILE)
    user.choose_path(folder / "a.inkml")
    user.wait(lambda: user.items.count(Status.ACCEPTED) == 4)
    with user.store() as project:
        paths = {item.path for item in project.items()}
    assert {"set/images/0.bmp", "a.inkml"} <= paths
