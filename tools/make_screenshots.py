"""Make the pictures in the docs, by working the real window: python -m tools.make_screenshots"""

import argparse
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inkapp import read_ink
from inkapp.gui.app.project_view import ProjectView
from inkapp.gui.app.settings import Settings
from inkapp.gui.app.window import Window
from inkapp.gui.commands.table import Command
from inkapp.gui.theme import apply_theme
from inkapp.ink.rendering import render

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "datasets/sample"
SIZE = (1366, 768)
PATIENCE_SECONDS = 300


def steps(window: Window, home: Path) -> Iterator[str]:
    """Follow the tutorial, and yield a name whenever the window is worth a picture."""

    def show(path: Path) -> ProjectView:
        old = window.maintenance
        window.open(path)
        wait(lambda: window.maintenance not in (old, None) and window.view.workspace.page)
        assert window.view
        return window.view

    def run(command: Command) -> None:
        wait(window.commands[command].isEnabled)
        window.commands[command].trigger()

    view = show(shutil.copytree(SAMPLE, home / "Sample"))
    wait(lambda: view.workspace.page.suggested)
    yield "window"
    for command in (Command.SELECT_ALL, Command.CONFIRM, Command.DESELECT, Command.TIDY):
        run(command)
    wait(lambda: not (view.jobs.worker.busy or view.workspace.is_waiting))
    wait(lambda: not view.ink_editor.tidied.worker.busy)
    run(Command.SHOW_LINKS)
    yield "diagram"
    run(Command.SHOW_LINKS)

    view = show(saved(stones(), home / "Stones/stones.jpg"))
    view.workspace.perform(lambda project: project.add_class("stone"))
    drag(view, (250, 240), (330, 290))
    wait(lambda: view.workspace.page.suggested)
    yield "picture"

    view = show(saved(photographed_sketch(), home / "Sketches/sketch.jpg"))
    picture = view.workspace.item
    run(Command.TRACE)
    wait(lambda: view.workspace.item != picture and getattr(view.workspace.page, "suggested", ()))
    yield "trace"


def stones() -> np.ndarray:
    random = np.random.default_rng(0)
    rgb = np.full((600, 900, 3), (214, 196, 160), np.float32)
    for place, axes, colour in (
        ((290, 270), (130, 85), (96, 108, 124)),
        ((620, 200), (80, 55), (170, 96, 70)),
        ((590, 430), (105, 70), (110, 128, 96)),
    ):
        cv2.ellipse(rgb, place, axes, random.uniform(0, 60), 0, 360, colour, cv2.FILLED)
    grain = cv2.GaussianBlur(random.normal(0, 30, (600, 900)), (0, 0), 1.2)
    return cv2.GaussianBlur(rgb, (0, 0), 1) + grain[..., None]


def photographed_sketch() -> np.ndarray:
    rgb = cv2.GaussianBlur(render(read_ink(SAMPLE / "2-count-up.inkml"), 1400, 3).rgb, (0, 0), 1)
    light = np.linspace(0.95, 0.65, rgb.shape[1])[:, None] * (1, 0.97, 0.9)
    return rgb * light + np.random.default_rng(0).normal(0, 3, rgb.shape)


def saved(rgb: np.ndarray, path: Path) -> Path:
    path.parent.mkdir()
    Image.fromarray(rgb.clip(0, 255).astype(np.uint8)).save(path, quality=92)
    return path


def drag(view: ProjectView, *places: tuple[float, float]) -> None:
    canvas, left = view.stage.canvas, Qt.MouseButton.LeftButton
    start, end = (canvas.view.to_screen(QPointF(*place)).toPoint() for place in places)
    QTest.mousePress(canvas, left, pos=start)
    QTest.mouseMove(canvas, end)
    QTest.mouseRelease(canvas, left, pos=end)


def wait(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The window never came to the next step.")
        QApplication.processEvents()
        time.sleep(0.01)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs/images")
    options = parser.parse_args()

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setStyle("Fusion")
    apply_theme(app, Qt.ColorScheme.Dark if options.dark else Qt.ColorScheme.Light)
    with TemporaryDirectory() as home, patch("inkapp.image.extra.is_installed", lambda: False):
        window = Window(Settings(Path(home)))
        window.resize(*SIZE)
        window.show()
        for name in steps(window, Path(home)):
            window.grab()  # Painting the list asks for its thumbnails.
            drawn = time.monotonic() + 2
            wait(lambda drawn=drawn: time.monotonic() > drawn)
            path = options.output / f"{name}.webp"
            Image.fromqpixmap(window.grab()).convert("RGB").save(path, quality=92)
        window.close()


if __name__ == "__main__":
    main()
