"""Make the picture of the window for the README: python tools/make_screenshots.py [--dark]"""

import argparse
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from inkapp.gui.settings import Settings
from inkapp.gui.theme import apply_theme
from inkapp.gui.window import Window

ROOT = Path(__file__).parents[1]
SIZE = (1366, 768)
PATIENCE_SECONDS = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs/images/window.png")
    options = parser.parse_args()

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setStyle("Fusion")
    apply_theme(app, Qt.ColorScheme.Dark if options.dark else Qt.ColorScheme.Light)
    with TemporaryDirectory() as home:
        window = Window(Settings(Path(home)))
        window.resize(*SIZE)
        window.show()
        window.open(shutil.copytree(ROOT / "datasets/sample", Path(home) / "Sample"))
        wait(lambda: window.view and window.view.editor.scene.graph)
        window.grab()  # Painting the list asks for its thumbnails.
        drawn = time.monotonic() + 1
        wait(lambda: time.monotonic() > drawn)
        window.grab().save(str(options.output))
        window.close()


def wait(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The window showed no suggestion.")
        QApplication.processEvents()
        time.sleep(0.01)


if __name__ == "__main__":
    main()
