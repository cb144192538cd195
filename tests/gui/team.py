"""The driver's part for teams. Tests get it as `Driver.team`."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from inkapp.gui.commands.table import Command

from .panels import _Panel, click_row


class Team(_Panel):
    """The Team menu, its dialog, and the tabs of conflicts and comparisons."""

    @property
    def _team(self):
        return self._view.team

    def hand_out(self, people, folder, overlap=0, items=""):
        """`overlap` is a row of that menu, and `items` the start of one. Return the files."""
        dialog = self._team.dialog
        self._user.choose(Command.HAND_OUT)
        self._user.wait(lambda: dialog.isVisible() and not self._view.jobs.worker.busy)
        QTest.keyClicks(dialog.names, people)
        dialog.overlaps.setCurrentIndex(overlap)
        dialog.scope.setCurrentIndex(dialog.scope.findText(items, Qt.MatchFlag.MatchStartsWith))
        dialog.destination.setText(str(folder))
        QTest.keyClick(dialog, Qt.Key.Key_Return)
        self._user.activate()
        self._user.wait_for_job()
        return sorted(folder.glob("*"))

    def hand_back(self, path):
        self._run(Command.HAND_BACK, path)
        return path

    def merge(self, *paths):
        self._run(Command.MERGE, *paths)
        self._user.wait(lambda: not self._view.items.worker.busy)

    def compare_with(self, path):
        self._run(Command.COMPARE_FOLDER if path.is_dir() else Command.COMPARE_FILE, path)

    def _run(self, command, *paths):
        """The dialog first goes to their folder, or it would add namesakes from where it was."""
        self._user.choose(command)
        (dialog,) = (d for d in self._user.window.findChildren(QFileDialog) if d.isVisible())
        dialog.setDirectory(str(paths[0].parent))
        names = [each.name for each in paths]
        self._user.choose_path(" ".join(f'"{each}"' for each in names) if names[1:] else names[0])
        self._user.wait_for_job()

    @property
    def shows_conflicts(self):
        return self._view.views.current is self._team.conflicts

    @property
    def conflict(self):
        """The name of the item whose conflict shows, or nothing."""
        return self._team.conflicts.title.text()

    @property
    def agreement(self):
        return self._team.comparison.summary.text()

    @property
    def by_class(self):
        return dict(self._team.comparison.classes.rows)

    @property
    def differing(self):
        return [name for name, _ in self._team.comparison.items.rows]

    def click_differing(self, row):
        click_row(self._team.comparison.items.table, row)

    @property
    def versions(self):
        """The two lines over each version."""
        return [(pane.title.text(), pane.detail.text()) for pane in self._panel.panes]

    def looks(self):
        """Return the image of each version."""
        self._user.wait(lambda: not self._panel.worker.busy)
        return [pane.canvas.grab().toImage() for pane in self._panel.panes]

    @property
    def zooms(self):
        return [pane.canvas.view.scale for pane in self._panel.panes]

    @property
    def _panel(self):
        return self._view.views.current.versions
