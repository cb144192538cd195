"""The gallery on 100,000 items with 1,000,000 objects: its first screen, scrolling and its keys.

python -m benchmarks.gallery [FOLDER]

A folder that is given keeps the project, and spares building it again. A stall is the longest turn
of the main thread's loop by the wall clock, with the workers running.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.dataset import build
from benchmarks.figures import seconds, show
from benchmarks.journeys import open_window
from benchmarks.window_clocks import pause, resident_megabytes, rest, timed, wait
from inkapp.gui.dataset.gallery.contents import Sort
from inkapp.gui.dataset.gallery.sheet import GLANCE_SECONDS
from inkapp.project.project import PROJECT_FILE

ROWS, PAGES, JUMPS, SCREENFULS = 300, 50, 100, 10
FRAME_SECONDS = 1 / 60


def until(condition: Callable[[], object], action: Callable[[], object]) -> float:
    """Act, go on until a condition holds, and return the longest stall in milliseconds."""
    stall = timed(action)
    while not condition():
        time.sleep(0.002)
        stall = max(stall, timed(lambda: None))
    return stall


def for_a_frame(action: Callable[[], object]) -> float:
    end = time.perf_counter() + FRAME_SECONDS
    return until(lambda: time.perf_counter() > end, action)


def measure(user) -> None:
    gallery = user.view.gallery
    sheet, bar = gallery.sheet, gallery.sheet.grid.verticalScrollBar()
    drawn = partial(until, lambda: sheet.grid.count and sheet.is_drawn)
    show("First screen", seconds(lambda: drawn(lambda: user.press("Ctrl+D"))), "s", most=1)
    for sort in (Sort.LARGEST, Sort.CLASS, Sort.DOUBT):
        choose = partial(gallery.sort.setCurrentText, sort)
        show(f"  {sort.lower()}", seconds(partial(drawn, choose)), "s", most=1)

    def turn_pages() -> float:
        return max(drawn(lambda: user.press("PgDown")) for _ in range(PAGES))

    stall = max(for_a_frame(lambda: bar.setValue(bar.value() + 1)) for _ in range(ROWS))
    show("Longest stall, scrolling a row each frame", stall, "ms", most=50)
    show("  turning pages", turn_pages(), "ms", most=50)
    before, places = resident_megabytes(), range(0, bar.maximum(), bar.maximum() // JUMPS)
    stall = max(for_a_frame(partial(bar.setValue, place)) for place in places)
    show("  dragging the scroll bar to the end", stall, "ms", most=50)
    drawn(lambda: user.press("Home"))
    turn_pages()
    show(f"Memory gained over that and {PAGES} more pages", resident_megabytes() - before, "MB")

    drawn(lambda: user.press("F5"))
    stalls, waits = [], []
    for _ in range(SCREENFULS):
        pause(2 * GLANCE_SECONDS)
        start = time.perf_counter()
        stalls.append(drawn(lambda: user.press("Return")))
        waits.append(time.perf_counter() - start)
        stalls.append(until(lambda: not gallery.judging.worker.busy, lambda: None))
    show(f"Confirming {sheet.grid.capacity}, until the next are drawn", 1000 * max(waits), "ms")
    show("  longest stall", max(stalls), "ms", most=50)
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


if __name__ == "__main__":
    main()
