"""Make the pictures in the docs, by working the real window: python -m tools.make_screenshots"""

import argparse
import os
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inkapp.formats import inkml
from inkapp.formats.files import write_bytes
from inkapp.gui.app.project_view import ProjectView
from inkapp.gui.app.settings import Settings
from inkapp.gui.app.window import Window
from inkapp.gui.commands.table import Command
from inkapp.gui.theme import apply_theme, colours
from inkapp.gui.workers import all_finish
from inkapp.project.ink_page import LOOKALIKE, InkPage
from tools.make_sample import CHARTS, Hand, draw_chart

ROOT = Path(__file__).parents[1]
STILL, FRAME, CAPTION_HEIGHT = (1366, 768), (1280, 680), 52
QUIET_SECONDS, PATIENCE_SECONDS, FRAME_MS = 1, 300, 1900

MISREAD_HAND = 33
"""The seed of a hand whose two slanted boxes the built-in model takes for upright ones."""

BEANS = (250, 132), (441, 385)
DIAMOND = (246, 585), (333, 527), (426, 515), (581, 570), (527, 628), (426, 657), (246, 590)
IN_DIAMOND = (430, 583)
WORDS = (
    *("start", "take order", "no", "in stock?", "roast more"),
    *("yes", "send parcel", "end", "pack beans"),
)
"""The sketch's texts, in the order in which the window asks for them."""

Place = tuple[float, float]


class User:
    """Someone at the window, who waits for it to come to rest after each act."""

    def __init__(self, window: Window) -> None:
        self.window = window

    @property
    def view(self) -> ProjectView:
        assert self.window.view
        return self.window.view

    @property
    def page(self) -> InkPage:
        page = self.view.workspace.page_of(InkPage)
        assert page
        return page

    def do(self, act: Callable[[], object]) -> None:
        act()
        deadline = time.monotonic() + PATIENCE_SECONDS
        last_busy = time.monotonic()
        while time.monotonic() < last_busy + QUIET_SECONDS:
            if time.monotonic() > deadline:
                raise TimeoutError("The window never came to rest.")
            QApplication.processEvents()
            time.sleep(0.01)
            if not all_finish(0):
                last_busy = time.monotonic()

    def press(self, *keys: str) -> None:
        for key in keys:
            target = QApplication.focusWidget() or self.window
            self.do(lambda key=key, to=target: QTest.keySequence(to, QKeySequence(key)))

    def answer(self, text: str) -> None:
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.press("Return")

    def drag(
        self, *places: Place, held: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> None:
        """One place is a click."""
        canvas, left = self.view.stage.canvas, Qt.MouseButton.LeftButton
        points = [canvas.view.to_screen(QPointF(*place)).toPoint() for place in places]
        QTest.mousePress(canvas, left, held, points[0])
        for point in points[1:]:
            QTest.mouseMove(canvas, point)
        self.do(lambda: QTest.mouseRelease(canvas, left, held, points[-1]))

    def look(self) -> QPixmap:
        self.window.notice.hide()
        self.do(self.window.grab)  # Painting the list asks for its thumbnails.
        return self.window.grab()


def mark_beans(user: User) -> None:
    user.press("N")
    user.answer("bean")
    user.press("K")
    for place in BEANS:
        user.drag(place)
        user.press("Shift+Return")


def tutorial(user: User) -> Iterator[str]:
    """Follow the tutorial, and yield a name whenever the window is worth a picture."""
    user.do(user.window.commands[Command.OPEN_SAMPLE].trigger)
    yield "window"
    user.press("Return", "Return", "Return")
    mark_beans(user)
    user.press("Shift+D")
    yield "picture"
    user.press("Return", "Return", "Shift+P")
    user.drag(*DIAMOND)
    user.drag(IN_DIAMOND, held=Qt.KeyboardModifier.ShiftModifier)
    user.press("4", "Escape")
    yield "trace"
    user.press("Y", "W")
    for words in WORDS:
        user.answer(words)
    user.press("Escape", "Return")
    yield "diagram"


def loop(user: User, folder: Path) -> Iterator[str]:
    """Correct a drawing and label a picture, and yield a caption for each frame."""
    drawing = draw_chart(*CHARTS["2-count-up"], Hand(np.random.default_rng(MISREAD_HAND)))
    write_bytes(folder / "1-count-up.inkml", inkml.serialise(replace(drawing, symbols=())))
    shutil.copytree(ROOT / "datasets/photos", folder, dirs_exist_ok=True)
    slanted = next(each for each in drawing.symbols if each.class_name == "data")
    user.do(lambda: user.window.open(folder))
    yield "The model suggests. It has both slanted boxes wrong."
    user.drag(tuple(slanted.pieces[0].points(drawing.strokes)[8]))
    yield "Click one, and press 3 for “data”."
    user.press("3", "Escape")
    if not any(each.proposer == LOOKALIKE for each in user.page.suggested):
        raise SystemExit("The model no longer misreads this hand. Choose another MISREAD_HAND.")
    yield "The rest is solved again, and the other follows."
    user.press("Return", "A")
    yield "Enter accepts, and the model learns."
    user.press("D")
    mark_beans(user)
    yield "On a picture, click two objects."
    user.press("Shift+D")
    yield "Shift+D finds the others."
    user.press("Return")
    yield "Accept, and the model labels the next picture."


def captioned(picture: QPixmap, caption: str) -> QPixmap:
    frame = QPixmap(picture.width(), picture.height() + CAPTION_HEIGHT)
    frame.fill(QColor(colours().accent))
    with QPainter(frame) as painter:
        painter.drawPixmap(0, CAPTION_HEIGHT, picture)
        font = painter.font()
        font.setPixelSize(CAPTION_HEIGHT // 2 - 2)
        painter.setFont(font)
        painter.setPen(Qt.GlobalColor.white)
        strip = QRect(0, 0, frame.width(), CAPTION_HEIGHT)
        painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, caption)
    return frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs/images")
    options = parser.parse_args()

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setStyle("Fusion")
    apply_theme(app, Qt.ColorScheme.Dark if options.dark else Qt.ColorScheme.Light)
    with (
        TemporaryDirectory() as home,
        patch("inkapp.extras.find_spec", lambda _: None),
        patch("inkapp.tasks.projects.opening.data_folder", lambda: Path(home)),
    ):
        settings = Settings(Path(home))
        settings.save_author("")
        user = User(Window(settings))
        user.window.resize(*FRAME)
        user.window.show()
        first, *others = (
            Image.fromqpixmap(captioned(user.look(), caption)).convert("RGB")
            for caption in loop(user, Path(home, "Loop"))
        )
        first.save(
            options.output / "loop.webp", append_images=others, duration=FRAME_MS, quality=72
        )
        user.window.resize(*STILL)
        for name in tutorial(user):
            still = Image.fromqpixmap(user.look()).convert("RGB")
            still.save(options.output / f"{name}.webp", quality=88)
        user.window.close()


if __name__ == "__main__":
    main()
