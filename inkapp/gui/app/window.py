"""The main window: its menus, and either the welcome screen or a project.

Whatever needs NumPy is imported as a project opens, on a worker, so that the window shows at once.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget

from inkapp.formats.archives import PROJECT_SUFFIX
from inkapp.gui.app.settings import Settings
from inkapp.gui.commands.actions import Actions, Handlers
from inkapp.gui.commands.table import MENUS, WELCOME_MENUS, Command
from inkapp.gui.panels.notice import Notice
from inkapp.gui.panels.shortcuts import ShortcutSheet
from inkapp.gui.panels.welcome import Welcome
from inkapp.gui.panels.widgets import ask_for_path
from inkapp.gui.workers import Worker, explain
from inkapp.project.store.faults import Damaged, InUse, ProjectFault

if TYPE_CHECKING:
    from inkapp.gui.app.maintenance import Maintenance
    from inkapp.gui.app.project_view import ProjectView
    from inkapp.project.search.listing import Listing
    from inkapp.tasks.projects.opening import Opened

FIRST_SIZE = (1280, 720)
MODEL_SUFFIXES = (".onnx", ".model", ".pt")
"""The files that may be dropped on the window. The last is taken only to say how to export it."""

_Found = tuple["Opened", "Listing"]


class Window(QMainWindow):
    """The main window. `view` and `maintenance` are None at the welcome screen."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.view: ProjectView | None = None
        self.maintenance: Maintenance | None = None
        self.commands = Actions(self)
        self.notice = Notice(self)
        self.welcome = Welcome(self.commands)
        self._settings = settings
        self._building: Iterator[None] = iter(())
        self._opener = Worker("open", self)
        self._chores = Worker("chores", self)
        self._screens = QStackedWidget()
        self._screens.addWidget(self.welcome)
        self.setCentralWidget(self._screens)
        self._menus = {title: self.menuBar().addMenu(title) for title in MENUS}
        for title, menu in self._menus.items():
            self.commands.fill(menu, MENUS[title])
            menu.setToolTipsVisible(True)
        self.setAcceptDrops(True)
        self.resize(*FIRST_SIZE)
        self.restoreGeometry(settings.layout("window"))
        model_panel = self.commands[Command.SHOW_MODEL]
        model_panel.setChecked(settings.is_shown("model"))
        model_panel.toggled.connect(partial(settings.save_shown, "model"))

        self.welcome.chosen.connect(self.open)
        self._opener.failed.connect(self.notice.warn)
        self._chores.failed.connect(self.notice.warn)
        self.close_project()

    def open(self, path: Path) -> None:
        """Open a folder or file in place of the current project, which stays if that fails."""
        self._open(path, partial(_open_path, path))

    def close_project(self) -> bool:
        """Go back to the welcome screen, unless that would lose an edit. Tell whether it did."""
        self._finish_building()
        if self.view is not None and not self.view.finish_work():
            return False
        self._show_welcome()
        return True

    def _show_welcome(self) -> None:
        self.notice.lie_over(self._screens)
        if self.maintenance is not None:
            maintenance, self.maintenance = self.maintenance, None
            maintenance.close()
        if self.view is not None:
            view, self.view = self.view, None
            view.shut()
            self._screens.removeWidget(view)
            view.deleteLater()
            self.notice.hide()
        self.setWindowTitle("inkapp")
        self.welcome.show_recent(self._settings.recent())
        self._bind()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            self._opener.cancel()
            self._settings.save_layout("window", self.saveGeometry())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _model_in(event) or _handouts_in(event):
            event.setDropAction(Qt.DropAction.CopyAction)  # After a move, its source may delete it.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        path, handouts = _model_in(event), _handouts_in(event)
        if not (path or handouts):
            return
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if path is None:
            self._take_handouts(handouts)
        elif self.view is None:
            self.notice.tell("Open the folder that you want to label, then drop the model again.")
        else:
            self.view.use_model(path)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.commands.recolour()
        super().changeEvent(event)

    def _take_handouts(self, paths: list[Path]) -> None:
        if self.view is not None:
            self.view.team.take(paths, self.open)
        elif len(paths) == 1:
            self.open(paths[0])
        else:
            self.notice.tell(
                "Open the project that they are to be merged into, then drop them again."
            )

    def _bind(self) -> None:
        modes = QFileDialog.FileMode
        handlers: Handlers = {
            Command.OPEN_FOLDER: lambda: ask_for_path(
                self, "Open folder", modes.Directory, self.open
            ),
            Command.OPEN_FILE: lambda: ask_for_path(
                self, "Open file", modes.ExistingFile, self.open
            ),
            Command.OPEN_SAMPLE: partial(self._open, None, _open_sample),
            Command.NEW_PAGE: partial(self._open, None, _open_blank_page),
            Command.QUIT: self.close,
            Command.MINIMISE: self.showMinimized,
            Command.SHORTCUTS: lambda: ShortcutSheet(self).show(),
            Command.SHOW_LOG: partial(self.notice.reveal, self._settings.log),
            Command.ADD_LAUNCHER: lambda: self._chores.submit(_add_launcher, self.notice.tell),
        }
        if self.view is not None:
            handlers |= {Command.CLOSE_PROJECT: self.close_project, **self.view.handlers()}
        if self.maintenance is not None:
            handlers |= self.maintenance.handlers()
        self.commands.bind(handlers)
        for title, menu in self._menus.items():
            menu.menuAction().setVisible(self.view is not None or title in WELCOME_MENUS)

    def _open(self, path: Path | None, opener: Callable[[], "Opened"]) -> None:
        def arrive(found: _Found | ProjectFault) -> None:
            if not isinstance(found, ProjectFault):
                self._build_view(path, *found)
            elif isinstance(found, Damaged):
                self._offer_backup(found.path)
            elif not (isinstance(found, InUse) and self._holds(found.path)):
                self.notice.warn(explain(found))
            elif self.close_project():
                self._open(path, opener)

        self.notice.tell("Opening…")
        self._opener.submit(lambda _: _find(opener), arrive)

    def _holds(self, file: Path) -> bool:
        self._finish_building()
        return self.view is not None and self.view.workspace.project.folder == file.parent

    def _build_view(self, path: Path | None, opened: "Opened", listing: "Listing") -> None:
        """Closing one project, building the next and showing it take several turns."""
        self._finish_building()
        if self.view is not None:
            if self.close_project():
                QTimer.singleShot(1, self, partial(self._build_view, path, opened, listing))
            else:
                opened.project.close()
            return
        self._building = self._build(path, opened, listing)
        self._build_on()

    def _build_on(self) -> None:
        for _ in islice(self._building, 1):
            QTimer.singleShot(1, self, self._build_on)

    def _finish_building(self) -> None:
        for _ in self._building:
            pass

    def _build(self, path: Path | None, opened: "Opened", listing: "Listing") -> Iterator[None]:
        from inkapp.gui.app.project_view import ProjectView

        with ExitStack() as on_failure:
            project = on_failure.enter_context(opened.project)
            try:
                view = ProjectView(project, listing, self.commands, self._settings, self.notice)
                yield from view.building
            except Damaged as damage:
                self._offer_backup(damage.path)
                return
            on_failure.pop_all()
        self.view = view
        self._settings.add_recent(path.absolute() if path else project.folder)
        QTimer.singleShot(1, self, partial(self._show_view, self.view, opened))

    def _show_view(self, view: "ProjectView", opened: "Opened") -> None:
        from inkapp.gui.app.maintenance import Maintenance
        from inkapp.project.project import PROJECT_FILE

        if view is not self.view:
            return
        folder = opened.project.folder
        self.notice.hide()
        self.maintenance = Maintenance(view, opened, self.notice)
        self.maintenance.damage_found.connect(partial(self._offer_backup, folder / PROJECT_FILE))
        for part in (view, self.maintenance):
            part.handlers_changed.connect(self._bind)
        self._screens.addWidget(view)
        self._screens.setCurrentWidget(view)
        self.notice.lie_over(view.views)
        view.setFocus()
        self.setWindowTitle(f"{folder.name} - inkapp")
        if opened.item is not None:
            view.workspace.turn_to(opened.item)
        self._bind()

    def _offer_backup(self, file: Path) -> None:
        from inkapp.project.store import backups

        def restore() -> None:
            if self._holds(file):
                self._show_welcome()
            self._opener.submit(lambda _: backups.restore(file), lambda _: self.open(file.parent))

        made = backups.backup_time(file)
        backup = f"Its backup is from {made:%d %b %H:%M}" if made else "It has no backup"
        self.notice.offer(
            f"{file} is damaged. {backup}. The damaged file will be kept beside it.",
            "Restore the backup" if made else "Start afresh",
            restore,
            "error",
        )


def _dragged(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls()]


def _handouts_in(event: QDropEvent) -> list[Path]:
    """Return the handouts that are being dragged, if they are all."""
    paths = _dragged(event)
    return paths if all(each.suffix.lower() == PROJECT_SUFFIX for each in paths) else []


def _model_in(event: QDropEvent) -> Path | None:
    """Return the model file that is being dragged, if that is all."""
    paths = _dragged(event)
    return paths[0] if len(paths) == 1 and paths[0].suffix.lower() in MODEL_SUFFIXES else None


def _find(opener: Callable[[], "Opened"]) -> _Found | ProjectFault:
    import_module("inkapp.gui.app.maintenance")
    try:
        opened = opener()
        with ExitStack() as on_failure:
            project = on_failure.enter_context(opened.project)
            listing = project.listing(near=opened.item or 1)
            on_failure.pop_all()
    except ProjectFault as fault:
        return fault
    return opened, listing


def _open_path(path: Path) -> "Opened":
    from inkapp.tasks.projects.opening import open_project

    return open_project(path, hurry=True)


def _open_sample() -> "Opened":
    from inkapp.tasks.projects.opening import open_sample

    return open_sample()


def _open_blank_page() -> "Opened":
    from inkapp.tasks.projects.opening import open_blank_page

    return open_blank_page()


def _add_launcher(_: object) -> str:
    from inkapp.tasks.launcher import add_launcher

    return add_launcher()
