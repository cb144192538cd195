"""Reopening a project of 100,000 items in the window, and the stalls that follow.

python -m benchmarks.projects
"""

import io
import multiprocessing
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import seconds, show

ITEMS = 100_000
PER_FOLDER = 1000
WATCH_SECONDS = 3
TICK_MS = 2


def prepare(folder: Path) -> None:
    from PIL import Image

    from inkapp.tasks.projects.opening import open_project

    Image.new("RGB", (640, 480), "teal").save(picture := io.BytesIO(), "png")
    for index in range(ITEMS):
        path = folder / f"batch {index // PER_FOLDER}" / f"frame-{index}.png"
        if index % PER_FOLDER:
            path.hardlink_to(path.with_stem(f"frame-{index - index % PER_FOLDER}"))
        else:
            path.parent.mkdir(parents=True)
            path.write_bytes(picture.getvalue())
    taken = seconds(lambda: open_project(folder).project.close())
    show(f"Listing {ITEMS:,} files for the first time", taken, "s")


def watch(folder: Path, home: Path) -> None:
    """Start as the application does, so that loading its modules counts too."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from PySide6.QtCore import Qt, QTimer

    from inkapp.gui.app import start as app

    def script(window):
        start = time.perf_counter()
        while not (window.view and window.view.workspace.page):
            yield
        show("From the window to the first item", time.perf_counter() - start, "s", most=1)
        view, longest = window.view, 0.0
        last = busy = time.perf_counter()
        while last < busy + WATCH_SECONDS:
            yield
            now = time.perf_counter()
            longest, last = max(longest, now - last), now
            if window.maintenance.worker.busy or view.items.worker.busy:
                busy = now
        assert view.items.rowCount() == ITEMS + 1
        show("From the window to listed, rescanned and backed up", busy - start, "s")
        show("Longest stall meanwhile", 1000 * longest, "ms", most=50)
        actions = {
            "Jump to the end": view.left.table.scrollToBottom,
            "Sort by doubt": lambda: view.left.order.setCurrentIndex(1),
            "Search": lambda: view.left.filter.search.setText("77"),
            "Filter by status": lambda: view.left.filter.statuses.setCurrentText("To review"),
        }
        for name, action in actions.items():
            asked = time.perf_counter()
            show(name, 1000 * seconds(action), "ms", most=50)
            yield
            if view.items.worker.busy:
                while view.items.worker.busy:
                    yield
                show(f"{name}, until it is listed", time.perf_counter() - asked, "s", most=0.3)
        window.close()

    class Watched(app.Window):
        def showEvent(self, event):
            steps = script(self)
            timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
            timer.timeout.connect(lambda: next(steps, None))
            timer.start()

    app.Window, app.user_data_path = Watched, lambda *_, **__: home
    app.run(folder)


def main() -> None:
    with TemporaryDirectory() as name:
        home = Path(name)
        folder = home / "pictures"
        maker = multiprocessing.get_context("spawn").Process(target=prepare, args=(folder,))
        maker.start()
        maker.join()
        (folder / "new.png").hardlink_to(folder / "batch 0" / "frame-0.png")
        watcher = multiprocessing.get_context("spawn").Process(target=watch, args=(folder, home))
        watcher.start()
        watcher.join()


if __name__ == "__main__":
    main()
