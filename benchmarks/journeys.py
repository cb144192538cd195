"""A real window, its simulated user, and a watch on its event loop."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.figures import show
from benchmarks.window_clocks import wait
from inkapp.gui.app.interpreter import favour_the_window
from inkapp.gui.app.settings import Settings
from inkapp.gui.app.window import Window
from inkapp.gui.theme import apply_theme
from tests.gui.driver import Driver

LOOKING_SECONDS = 2
"""How long the user looks at a new item, while the model learns from the last."""

Step = Callable[[str], object]
"""Is told the name of each step as it begins."""


class Stalls:
    """Keeps the longest gap between two turns of the event loop, for each step."""

    def __init__(self) -> None:
        self._gaps = defaultdict(float)
        self._timer = QTimer(interval=0, timeout=self._turn)
        self.begin("")
        self._timer.start()

    def begin(self, step: str) -> None:
        self._step, self._last = step, time.perf_counter()

    def report(self, journey: str) -> None:
        self._timer.stop()
        for step in filter(None, self._gaps):
            show(f"{journey}: longest stall, {step}", 1000 * self._gaps[step], "ms", most=50)

    def _turn(self) -> None:
        step, last = self._step, self._last
        self.begin(step)
        self._gaps[step] = max(self._gaps[step], self._last - last)


def open_window(home: Path) -> Driver:
    favour_the_window()
    app = QApplication([])
    app.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    app.setStyle("Fusion")
    apply_theme(app, Qt.ColorScheme.Light)
    window = Window(Settings(home))
    window.resize(1366, 768)
    window.show()
    user = Driver(SimpleNamespace(waitUntil=lambda condition, timeout: wait(condition)), window)
    user.activate()
    return user


def made(folder: Path) -> Path:
    folder.mkdir()
    return folder
