"""How the benchmarks of the window measure it and wait for it."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.workers import all_finish


def timed(action: Callable[[], object]) -> float:
    """Return the milliseconds that an action takes, with the painting that it causes."""
    start = time.perf_counter()
    action()
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


def felt(action: Callable[[], object]) -> float:
    """Return the milliseconds of the main thread that an action takes, with its first frame."""
    start = time.thread_time()
    action()
    QApplication.processEvents()
    return 1000 * (time.thread_time() - start)


def longest_frame(canvas: Canvas, action: Callable[[], object]) -> float:
    frames = [felt(action)]
    while not canvas.is_sharp:
        frames.append(felt(lambda: None))
    return max(frames)


def resident_megabytes() -> float:
    """Only Linux has this file."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def rest() -> None:
    """Wait for the workers. The end of one job can start another, so they are asked repeatedly."""
    for _ in range(4):
        wait(lambda: all_finish(0))
        QApplication.processEvents()


def pause(seconds: float) -> None:
    until = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > until)


def wait(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.005)
