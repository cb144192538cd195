"""The frame around the work: commands, start-up, themes and workers."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest
from gui.driver import Driver
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QLabel,
    QLineEdit,
    QProgressBar,
    QSlider,
    QSpinBox,
)

from inkapp.gui.app.settings import Settings
from inkapp.gui.app.window import Window
from inkapp.gui.commands.table import MENUS, Command
from inkapp.gui.panels.shortcuts import ShortcutSheet, key_groups
from inkapp.gui.theme import DARK, apply_theme
from inkapp.gui.workers import Worker
from inkapp.tasks import launcher

WATCHED_RUN = """
import sys, threading
from pathlib import Path
import platformdirs
platformdirs.user_data_path = lambda *_, **__: Path(sys.argv[1])
from PySide6.QtCore import QTimer
from inkapp.gui.app import start as app

def report(event, details):
    if event == "import" and details[0] in ("numpy", "numba"):
        print(details[0], threading.current_thread() is threading.main_thread())

class Window(app.Window):
    def showEvent(self, event):
        QTimer(self, interval=20, timeout=self.leave_once_solved).start()

    def leave_once_solved(self):
        if self.view and self.view.workspace.page and self.view.workspace.page.solved:
            self.close()

sys.addaudithook(report)
app.Window = Window
sys.exit(app.run(Path(sys.argv[2])))
"""


def test_every_command_is_in_a_menu_and_no_key_serves_two(qapp):
    listed = [command for menu in MENUS.values() for section in menu for command in section]
    assert sorted(listed, key=str) == sorted(Command, key=str)
    keys = [key.toString() for command in Command for key in command.keys]
    assert all(keys)
    assert len(keys) == len(set(keys))


def test_the_manual_lists_every_key(qapp):
    manual = (Path(__file__).parents[2] / "docs" / "window.md").read_text("utf-8")
    missing = [name for keys in key_groups().values() for name in keys if name not in manual]
    assert not missing


def test_the_shortcut_sheet_opens_and_fits_a_small_screen(user):
    user.press("F1")
    sheet = user.window.findChild(ShortcutSheet)
    texts = {each.text() for each in sheet.findChildren(QLabel)}
    assert {"Ungroup", Command.UNGROUP.key_name} <= texts
    assert sheet.height() <= 720


def test_every_tooltip_gives_the_key(user):
    for command in Command:
        tooltip = user.tooltip(command)
        assert tooltip.startswith(command.title)
        assert command.key_name in tooltip


def test_every_control_has_a_name_for_screen_readers(viewing):
    viewing.ask_to_export()
    kinds = QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QProgressBar, QSlider
    controls = [each for kind in kinds for each in viewing.window.findChildren(kind)]
    nameless = [
        (type(each).__name__, type(each.parent()).__name__)
        for each in controls
        if each.isVisibleTo(each.window())
        and not isinstance(each.parent(), QLineEdit | QSpinBox)
        and not QAccessible.queryAccessibleInterface(each).text(QAccessible.Text.Name)
        and not each.window().windowFlags() & Qt.WindowType.Popup & ~Qt.WindowType.Window
    ]
    assert len(controls) > 40
    assert not nameless


def test_tools_for_the_other_kind_of_item_are_put_away(viewing, folder):
    assert (viewing.sees(Command.BRUSH), viewing.sees(Command.CUT)) == (True, False)
    viewing.open(folder)
    assert (viewing.sees(Command.BRUSH), viewing.sees(Command.CUT)) == (False, True)


def test_the_layout_is_remembered(labelled, folder, qtbot, tmp_path):
    labelled.window.resize(790, 600)
    labelled.press("Shift+M")
    width = labelled.items.resize(200, 900)
    labelled.close()
    again = Driver(qtbot, Window(Settings(tmp_path / "home")))
    qtbot.addWidget(again.window)
    again.window.show()
    again.open(folder)
    again.settle()
    assert again.dashboard.is_shown
    assert again.items.width == width


@pytest.mark.parametrize(
    ("items", "key", "saved_as"),
    [
        ("album", "P", "Scribbler"),
        ("album", "B", "Brush"),
        ("album", "E", "Rubber"),
        ("folder", "P", "Pen"),
        ("folder", "E", "Eraser"),
    ],
)
def test_a_tool_keeps_the_size_that_the_first_release_saved(
    user, request, tmp_path, items, key, saved_as
):
    settings = Settings(tmp_path / "home")
    settings.save_tool_size(saved_as, 4.0)
    user.open(request.getfixturevalue(items))
    user.wait(lambda: user.page)
    user.press(key, "]")
    assert user.advice.endswith("size: 5.0")
    assert settings.tool_size(saved_as, 1.0) == 5.0


def test_a_folder_and_a_file_are_opened_by_their_dialogs(user, album, folder):
    user.press("Ctrl+O")
    user.choose_path(album)
    user.wait(lambda: user.page)
    assert user.folder == album
    user.press("Ctrl+Shift+O")
    user.choose_path(folder / "b.inkml")
    user.wait(lambda: user.folder == folder and user.page)
    assert user.items[user.page.item].name == "b.inkml"


def test_no_label_takes_text_for_markup(labelled):
    formats = {each.textFormat() for each in labelled.window.findChildren(QLabel)}
    assert formats == {Qt.TextFormat.PlainText}


def test_the_canvas_follows_the_theme(labelled, qapp):
    apply_theme(qapp, Qt.ColorScheme.Dark)
    labelled.wait(lambda: labelled.colour_at((260, 90)).name() == DARK.paper)


def test_the_sample_opens_with_suggestions_and_is_remembered(user):
    user.choose(Command.OPEN_SAMPLE)
    user.settle()
    assert user.stored().suggested
    folder = user.folder
    user.press("Ctrl+W")
    user.click_recent(0)
    user.settle()
    assert user.folder == folder


def test_the_main_thread_loads_neither_numpy_nor_numba(folder, tmp_path):
    command = [sys.executable, "-c", WATCHED_RUN, tmp_path, folder / "b.inkml"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    # PySide 6.8.0 loads NumPy itself, before anything is watched.
    assert set(result.stdout.splitlines()) - {"numpy False"} == {"numba False"}


def test_nothing_is_heard_of_a_cancelled_job(qtbot, qapp):
    worker, started, go_on, heard = Worker("test", qapp), threading.Event(), threading.Event(), []

    def work(_):
        started.set()
        go_on.wait()
        return "stale"

    worker.submit(work, heard.append)
    started.wait()
    worker.cancel()
    worker.submit(lambda _: "fresh", heard.append)
    go_on.set()
    qtbot.waitUntil(lambda: not worker.busy)
    assert heard == ["fresh"]


def test_the_longest_advice_fits_the_first_window(bare_chart):
    bare_chart.click((500, 0))
    assert "rejects" in bare_chart.advice
    assert bare_chart.advice_fits
    bare_chart.press("Ctrl+Return")
    bare_chart.settle()
    bare_chart.press("Ctrl+Return")
    assert "Nothing is left" in bare_chart.advice
    assert bare_chart.advice_fits


def test_the_help_menu_adds_a_launcher(user, tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "user_applications_path", lambda: tmp_path / "applications")
    monkeypatch.setattr(launcher, "user_data_path", lambda *_, **__: tmp_path)
    user.choose(Command.ADD_LAUNCHER)
    user.wait(lambda: "among your applications" in user.notice)
    assert (tmp_path / "applications" / launcher.LAUNCHER.name).exists()
