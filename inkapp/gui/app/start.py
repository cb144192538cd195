"""Starts the window."""

import ctypes
import logging
import multiprocessing
import os
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from inkapp.gui.app.interpreter import favour_the_window
from inkapp.gui.app.settings import Settings
from inkapp.gui.app.window import Window
from inkapp.gui.theme import apply_theme, colours, glyph
from inkapp.gui.workers import all_finish, explain

LOG_BYTES = 1_000_000
GRACE_SECONDS = 1.0
"""How long cancelled jobs have to stop once the window has closed."""


def run(path: Path | None) -> int:
    """Show the window, on a folder or file if one is given, and return the exit status."""
    favour_the_window()
    app = QApplication(["inkapp"])
    keep_every_sample()
    app.setStyle("Fusion")
    apply_theme(app, app.styleHints().colorScheme())
    app.setWindowIcon(QIcon(glyph("app", colours().accent)))
    _own_the_taskbar_button(app)
    settings = Settings(user_data_path("inkapp", appauthor=False))

    window = Window(settings)
    try:
        _log_to(settings.log)
    except OSError as error:
        window.notice.warn(
            f"Cannot write to {settings.home}: {error.strerror}. "
            "Folders open as usual, but your preferences will not be kept."
        )
    app.styleHints().colorSchemeChanged.connect(lambda scheme: apply_theme(app, scheme))
    sys.excepthook = lambda _kind, error, _trace: window.notice.warn(explain(error))
    window.show()
    if path is not None:
        window.open(path)
    status = app.exec()
    settings.flush()
    if not all_finish(GRACE_SECONDS):
        _leave_at_once(status)
    return status


def keep_every_sample() -> None:
    """Stop the platform from thinning out a quick stroke. The application must exist already."""
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, False)
    if sys.platform == "darwin":  # Qt has no switch for AppKit's own coalescing.
        objc = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
        objc.objc_getClass.restype = objc.sel_registerName.restype = ctypes.c_void_p
        objc.objc_msgSend.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_bool)
        objc.objc_msgSend.restype = None
        setter = objc.sel_registerName(b"setMouseCoalescingEnabled:")
        objc.objc_msgSend(objc.objc_getClass(b"NSEvent"), setter, False)


def _leave_at_once(status: int) -> None:
    """Python would wait for a job that cannot be stopped, such as compiling.

    Nothing is lost: the project is closed, and files appear whole or not at all.
    """
    for child in multiprocessing.active_children():
        child.terminate()
    logging.shutdown()
    os._exit(status)


def _own_the_taskbar_button(app: QApplication) -> None:
    """Otherwise Windows and Wayland show Python's icon there, or none."""
    app.setDesktopFileName("inkapp")
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("inkapp")


def _log_to(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger("inkapp").addHandler(handler)
