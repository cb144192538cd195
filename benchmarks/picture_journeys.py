"""Go through the two journeys with pictures in the real window, and time its longest stall.

python -m benchmarks.picture_journeys        (with no display, put `xvfb-run -a` in front)

Each journey runs twice, briefly to load what it needs and then in full. The user is simulated from
the true masks, and the classic engine answers.
"""

import json
import shutil
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.drawings import read
from benchmarks.figures import DATA, show
from benchmarks.tracing import photograph
from benchmarks.window_clocks import rest, wait
from inkapp.gui.app import favour_the_window
from inkapp.gui.settings import Settings
from inkapp.gui.theme import apply_theme
from inkapp.gui.window import Window
from inkapp.ink.rendering import render
from tests.gui.driver import RIGHT, Driver, line

SCENES = DATA / "scenes" / "train"
UNLABELLED = 255
NOTICED = 0.04
"""The user scribbles on a wrong region that covers this share of the picture."""
MOST_CORRECTIONS = 3

Step = Callable[[str], object]
"""Is told the name of each step as it begins."""


class Stalls:
    """Keeps the longest gap between two turns of the event loop, for each step.

    `worked` counts only the main thread's own time, so a busy machine does not add to it.
    """

    def __init__(self) -> None:
        self.waited, self.worked = defaultdict(float), defaultdict(float)
        self._timer = QTimer(interval=0, timeout=self._turn)
        self.begin("")
        self._timer.start()

    def begin(self, step: str) -> None:
        self._step, self._last = step, (time.perf_counter(), time.thread_time())

    def report(self, journey: str) -> None:
        self._timer.stop()
        for kind, gaps in ("longest stall", self.waited), ("main thread alone", self.worked):
            step = max(gaps, key=gaps.get)
            show(f"{journey}: {kind} ({step})", 1000 * gaps[step], "ms", most=50)

    def _turn(self) -> None:
        step, (wall, own) = self._step, self._last
        self.begin(step)
        self.waited[step] = max(self.waited[step], self._last[0] - wall)
        self.worked[step] = max(self.worked[step], self._last[1] - own)


def main() -> None:
    with TemporaryDirectory() as home, patch("inkapp.image.extra.is_installed", lambda: False):
        user = start(Path(home))
        label_scenes(user, Path(home) / "few", lambda _: None, taught=2, reviewed=1)
        clean_trace_and_fit(user, Path(home) / "first", lambda _: None, chart=0)
        stalls = Stalls()
        figures = label_scenes(user, Path(home) / "scenes", stalls.begin, taught=20, reviewed=10)
        stalls.report("scenes")
        stalls = Stalls()
        figures += clean_trace_and_fit(user, Path(home) / "scan", stalls.begin, chart=20)
        stalls.report("scan")
        for figure in figures:
            show(*figure)
        user.window.close()


def start(home: Path) -> Driver:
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


def label_scenes(user: Driver, folder: Path, step: Step, taught: int, reviewed: int) -> list[tuple]:
    """Label some pictures, review the model's work on the rest, and export them all as COCO."""
    folder.mkdir()
    pictures = sorted((SCENES / "images").iterdir())
    for rank, index in enumerate(np.random.default_rng(0).permutation(len(pictures))):
        if rank < taught + reviewed:
            shutil.copy(pictures[index], folder / f"{rank:02} {pictures[index].name}")
    names = (SCENES / "classes.txt").read_text().split()
    step("opening")
    user.open(folder)
    scribbles, rights = [], []
    for path in sorted(folder.glob("?? *")):
        truth = np.array(Image.open(SCENES / "masks" / f"{path.stem[3:]}.png"))
        wait(lambda path=path: user.page and user.view.items[user.page.item].name == path.name)
        if len(scribbles) == taught:
            rest()
        count, right = correct(user, truth, names, step)
        scribbles.append(count)
        rights.append(right)
        step("accepting")
        user.press("Return")
    rest()
    step("exporting")
    user.export("coco", made(folder.with_suffix(".coco")))
    step("exported")
    (path,) = folder.with_suffix(".coco").rglob("*.json")
    assert len(json.loads(path.read_text())["images"]) == taught + reviewed
    return [
        (f"scenes: scribbles a picture, first {taught}", np.mean(scribbles[:taught]), ""),
        (f"scenes: scribbles a picture, next {reviewed}", np.mean(scribbles[taught:]), ""),
        ("scenes: pixels right when accepted", 100 * np.mean(rights), "%"),
    ]


def correct(user: Driver, truth: np.ndarray, names: list[str], step: Step) -> tuple[int, float]:
    """Scribble on the widest mistakes. Return how often, and the share of right pixels then."""
    known = truth != UNLABELLED
    for count in range(MOST_CORRECTIONS + len(np.unique(truth[known]))):
        wait(lambda: not (user.page.needs_suggestion or user.view.picture_editor.solver.doing))
        step("looking")
        shown = np.zeros(truth.shape, np.uint8)
        for each in user.page.shown:
            each.shape.stamp(shown, names.index(each.class_name))
        wrong = known & (shown != truth)
        label = np.bincount(truth[wrong], minlength=1).argmax()
        region = wrong & (truth == label)
        if region.mean() < NOTICED:
            return count, 1 - wrong.sum() / known.sum()
        track = across(region)
        step("choosing a class")
        if label:
            user.press("/")
            QApplication.processEvents()
            user.answer(names[label])
            QApplication.processEvents()
        step("scribbling")
        user.drag(track, device="pen", **({} if label else {"button": RIGHT}))
    wait(lambda: not user.page.needs_suggestion)
    return count + 1, 1 - wrong.sum() / known.sum()


def across(region: np.ndarray) -> np.ndarray:
    """Return the longest level or upright track through a region's deepest point."""
    depth = cv2.distanceTransform(np.pad(region, 1).view(np.uint8), cv2.DIST_L2, 3)
    y, x = np.unravel_index(depth.argmax(), depth.shape)

    def span(depths: np.ndarray, at: int) -> np.ndarray:
        outside = np.flatnonzero(depths < depth.max() / 3)
        return np.array([outside[outside < at][-1], outside[outside > at][0] - 2])

    xs, ys = span(depth[y], x), span(depth[:, x], y)
    ends = (xs, (y, y)) if np.ptp(xs) > np.ptp(ys) else ((x, x), ys)
    return line(*np.transpose(ends))


def clean_trace_and_fit(user: Driver, folder: Path, step: Step, chart: int) -> list[tuple]:
    """Clean a spoiled picture of a flowchart, mark a place as paper, trace it and fit shapes."""
    rgb = render(read("flowcharts/val")[chart], 1600, 3).rgb
    Image.fromarray(photograph(rgb, np.random.default_rng(0))).save(made(folder) / "chart.jpg")
    step("opening")
    user.open(folder)
    wait(lambda: user.page)
    figures = []

    def do(name: str, action: Callable[[], object], is_done: Callable[[], object]) -> None:
        step(name)
        began = time.perf_counter()
        action()
        wait(lambda: user.page and is_done() and not user.page.needs_suggestion)
        figures.append((f"scan: {name}", time.perf_counter() - began, "s"))

    do("cleaning", lambda: user.press("Shift+C"), lambda: user.page.suggested)
    do("correcting", lambda: user.drag(line((20, 20), (90, 40)), button=RIGHT), lambda: True)
    do("tracing", lambda: user.press("Shift+P"), lambda: user.view.workspace.underlay)
    wait(lambda: not user.view.jobs.worker.busy)
    do("fitting", lambda: user.press("Shift+F"), lambda: not user.view.jobs.worker.busy)
    assert any(each.is_fitted for each in user.page.confirmed), user.notice
    step("accepting")
    user.press("Return")
    rest()
    step("accepted")
    return figures


def made(folder: Path) -> Path:
    folder.mkdir()
    return folder


if __name__ == "__main__":
    main()
