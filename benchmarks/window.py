"""Time the window: its start, the pen on a crowded page, and a very long list of items.

python benchmarks/window.py        (with no display, put `xvfb-run -a` in front)
"""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication, QWidget

from inkapp.formats import inkml
from inkapp.gui.commands import Command
from inkapp.gui.ink.suggestions import PEN_PAUSE_MS
from inkapp.gui.settings import Settings
from inkapp.gui.theme import apply_theme
from inkapp.gui.window import Window
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.project.project import Project

STARTS = 7
STROKES = 2000
SAMPLES = 300
ITEMS = 100_000

EMPTY_WINDOW = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, event):
        os._exit(0)
app = QApplication([])
window = Window()
window.resize(1280, 720)
window.show()
app.exec()
"""
INKAPP_WINDOW = """
import os
from inkapp.__main__ import main
from inkapp.gui.window import Window
Window.paintEvent = lambda self, event: os._exit(0)
main([])
"""


def main() -> None:
    logging.disable(logging.WARNING)  # The long list's files do not exist.
    with TemporaryDirectory() as folder:
        home = Path(folder)
        time_start(home)
        app = QApplication([])
        app.setStyle("Fusion")
        apply_theme(app, Qt.ColorScheme.Light)
        window = Window(Settings(home))
        window.resize(1366, 768)
        window.show()
        time_pen(window, home / "crowded")
        time_list(window, home / "long")
        window.close()


def time_start(home: Path) -> None:
    def start(script: str) -> float:
        environment = os.environ | {"XDG_DATA_HOME": str(home)}
        command = [sys.executable, "-c", script]
        return timed(lambda: subprocess.run(command, env=environment, check=True))

    runs = [(start(EMPTY_WINDOW), start(INKAPP_WINDOW)) for _ in range(STARTS)]
    empty, ours = np.median(runs, axis=0)
    print(f"Start to first paint: {ours:.0f} ms, {ours / empty:.1f}x an empty window (target 4x)")


def time_pen(window: Window, folder: Path) -> None:
    folder.mkdir()
    (folder / "page.inkml").write_bytes(inkml.serialise(crowded_page()))
    window.open(folder)
    wait(lambda: window.view and window.view.workspace.page)
    wait(lambda: not window.view.editor.scene.lacks_fragments())
    window.commands[Command.PEN].trigger()
    canvas = window.view.stage.canvas
    redraw = timed(canvas.invalidate)

    kind = (QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType.Pen)
    pen = QPointingDevice("pen", 1, *kind, QInputDevice.Capability.Pressure, 1, 3)
    angles = np.linspace(0, 4 * np.pi, SAMPLES)
    places = [
        QPointF(400 + 5 * each * np.cos(each), 330 + 5 * each * np.sin(each)) for each in angles
    ]
    print(f"On a page of {STROKES:,} strokes:")
    for state in ("idle", "while the model works"):
        send(canvas, pen, QEvent.Type.TabletPress, places[0])
        moves = [send(canvas, pen, QEvent.Type.TabletMove, place) for place in places]
        lift = send(canvas, pen, QEvent.Type.TabletRelease, places[-1])
        median, slow = np.percentile(moves, [50, 99])
        print(f"  pen sample to ink, {state}: {median:.2f} ms, 99% in {slow:.2f} ms (target 4 ms)")
        print(f"  pen lift to stored and painted: {lift:.0f} ms")
        resume = time.monotonic() + PEN_PAUSE_MS / 1000 + 0.05
        wait(lambda resume=resume: time.monotonic() > resume)
    print(f"  full redraw: {redraw:.0f} ms")
    window.close_project()


def time_list(window: Window, folder: Path) -> None:
    folder.mkdir()
    with Project(folder) as project:
        project.add_files(f"{index}.inkml" for index in range(ITEMS))
    opening = timed(lambda: (window.open(folder), wait(lambda: window.view)))
    panel = window.view.left
    print(f"With {ITEMS:,} items, whose files are not read:")
    print(f"  open, in the background: {opening:.0f} ms")
    print(f"  jump to the end: {timed(panel.table.scrollToBottom):.0f} ms")
    print(f"  search: {timed(lambda: panel.search.setText('77')):.0f} ms")


def crowded_page() -> Drawing:
    """Return rows of squiggles, in symbols of four strokes."""
    random = np.random.default_rng(0)
    strokes = tuple(
        Stroke(
            np.cumsum(random.normal(size=(40, 2)), axis=0) + 14 * np.array(divmod(index, 52))[::-1]
        )
        for index in range(STROKES)
    )
    symbols = tuple(
        Symbol(f"class {first % 7}", tuple(Piece(first + each, 0, 40) for each in range(4)))
        for first in range(0, STROKES, 4)
    )
    return Drawing(strokes, symbols)


def send(canvas: QWidget, pen: QPointingDevice, kind: QEvent.Type, place: QPointF) -> float:
    tip, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    event = QTabletEvent(kind, pen, place, place, 0.6, 0, 0, 0, 0, 0, plain, tip, tip)
    return timed(lambda: QApplication.sendEvent(canvas, event))


def timed(action: Callable[[], object]) -> float:
    """Return the milliseconds that an action takes, with the painting that it causes."""
    start = time.perf_counter()
    action()
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


def wait(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.005)


if __name__ == "__main__":
    main()
