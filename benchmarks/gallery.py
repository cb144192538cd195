"""The gallery on 100,000 items with 1,000,000 objects: its first screen, scrolling and its keys.

python -m benchmarks.gallery [FOLDER]

A folder that is given keeps the project, and spares building it again. A stall is the longest turn
of the main thread's loop, with the workers running: by the wall clock, and by that thread's own.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.dataset import build
from benchmarks.figures import seconds, show
from benchmarks.journeys import open_window
from benchmarks.window_clocks import felt, pause, resident_megabytes, rest, wait
from inkapp.gui.dataset.gallery.contents import Sort
from inkapp.gui.dataset.gallery.sheet import GLANCE_SECONDS
from inkapp.project.project import PROJECT_FILE

ROWS, PAGES, JUMPS, SCREENFULS = 300, 50, 100, 10
FRAME_SECONDS = 1 / 60


class Stalls:
    """A loop of the main thread that notes how long each of its turns takes."""

    def __init__(self) -> None:
        self._turns: list[tuple[float, float]] = []

    def until(self, condition: Callable[[], object], action: Callable[[], object]) -> None:
        self._turn(action)
        while not condition():
            time.sleep(0.002)
            self._turn(lambda: None)

    def for_a_frame(self, action: Callable[[], object]) -> None:
        end = time.perf_counter() + FRAME_SECONDS
        self.until(lambda: time.perf_counter() > end, action)

    def show(self, name: str) -> None:
        wall, own = np.max(self._turns, axis=0)
        show(f"Longest stall, {name}", wall, "ms", most=50)
        show("  on the main thread's clock", own, "ms")
        self.forget()

    def forget(self) -> None:
        self._turns.clear()

    def _turn(self, action: Callable[[], object]) -> None:
        start = time.perf_counter()
        own = felt(action)
        self._turns.append((1000 * (time.perf_counter() - start), own))


def measure(user) -> None:
    gallery, stalls = user.view.gallery, Stalls()
    sheet, bar = gallery.sheet, gallery.sheet.grid.verticalScrollBar()
    drawn = partial(stalls.until, lambda: sheet.grid.count and sheet.is_drawn)

    def press(key: str, times: int = 1) -> None:
        for _ in range(times):
            drawn(partial(user.press, key))

    start = time.process_time()
    show("First screen", seconds(partial(press, "Ctrl+D")), "s", most=1)
    show("  on the clocks of all threads", time.process_time() - start, "s")
    for sort in (Sort.LARGEST, Sort.CLASS, Sort.DOUBT):
        choose = partial(gallery.sort.setCurrentText, sort)
        show(f"  {sort.lower()}", seconds(partial(drawn, choose)), "s", most=1)
    stalls.forget()

    for row in range(ROWS):
        stalls.for_a_frame(partial(bar.setValue, row))
    stalls.show("scrolling a row each frame")
    press("PgDown", PAGES)
    stalls.show("turning pages")
    before = resident_megabytes()
    for row in range(0, bar.maximum(), bar.maximum() // JUMPS):
        stalls.for_a_frame(partial(bar.setValue, row))
    stalls.show("dragging the scroll bar to the end")
    press("PgUp", PAGES)
    show(f"Memory gained over that and {PAGES} more pages", resident_megabytes() - before, "MB")

    press("F5")
    stalls.forget()
    waits = []
    for _ in range(SCREENFULS):
        pause(2 * GLANCE_SECONDS)
        waits.append(seconds(partial(press, "Return")))
        stalls.until(lambda: not gallery.judging.worker.busy, lambda: None)
    show(f"Confirming {sheet.grid.capacity}, until the next are drawn", 1000 * max(waits), "ms")
    stalls.show("confirming")
    user.press(*["Ctrl+Z"] * SCREENFULS)
    wait(lambda: not gallery.judging.worker.busy)


def main() -> None:
    with (
        TemporaryDirectory() as scratch,
        patch("inkapp.image.extra.is_installed", lambda: False),
        patch("inkapp.tasks.learning.Learner.follow", lambda *_: False),
    ):
        folder = Path(sys.argv[1]) if sys.argv[1:] else Path(scratch) / "project"
        if not (folder / PROJECT_FILE).exists():
            build(folder)
        user = open_window(Path(scratch))
        user.open(folder)
        pause(2)  # The backup and the rescan begin a moment after opening.
        rest()
        measure(user)
        user.close()
        rest()


if __name__ == "__main__":
    main()
