"""Go through the two journeys with pictures in the real window, and time its longest stall.

python -m benchmarks.picture_journeys        (with no display, put `xvfb-run -a` in front)

Each journey runs twice, briefly to load what it needs and then in full. The user is simulated from
the true masks, and the classic engine answers.
"""

import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from benchmarks.drawings import read
from benchmarks.figures import DATA, show
from benchmarks.journeys import LOOKING_SECONDS, Stalls, Step, made, open_window
from benchmarks.tracing import photograph
from benchmarks.window_clocks import pause, rest, wait
from inkapp.ink.rendering import render
from tests.gui.driver import RIGHT, Driver, line

SCENES = DATA / "scenes" / "train"
UNLABELLED = 255
NOTICED = 0.04
"""The user scribbles on a wrong region that covers this share of the picture."""
MOST_CORRECTIONS = 3


def main() -> None:
    with TemporaryDirectory() as home, patch("inkapp.image.extra.is_installed", lambda: False):
        user = open_window(Path(home))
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
        wait(lambda path=path: user.page and user.view.items.item(user.page.item).name == path.name)
        step("looking")
        pause(LOOKING_SECONDS)
        count, shares = correct(user, truth, names, step)
        scribbles.append(count)
        rights.append((shares[0], shares[-1]))
        step("accepting")
        user.press("Return")
        QApplication.processEvents()  # The next step would restart the clock before this turn.
    rest()
    step("exporting")
    user.export("coco", made(folder.with_suffix(".coco")))
    step("exported")
    (path,) = folder.with_suffix(".coco").rglob("*.json")
    assert len(json.loads(path.read_text())["images"]) == taught + reviewed
    untouched, accepted = np.transpose(rights)
    return [
        (f"scenes: scribbles a picture, first {taught}", np.mean(scribbles[:taught]), ""),
        (f"scenes: scribbles a picture, next {reviewed}", np.mean(scribbles[taught:]), ""),
        (f"scenes: pixels right untouched, next {reviewed}", 100 * untouched[taught:].mean(), "%"),
        ("scenes: pixels right when accepted", 100 * accepted.mean(), "%"),
    ]


def correct(user: Driver, truth: np.ndarray, names: list[str], step: Step) -> tuple[int, list]:
    """Scribble on the widest mistakes. Return how often, and each share of right pixels seen."""
    known, shares = truth != UNLABELLED, []
    most = MOST_CORRECTIONS + len(np.unique(truth[known]))
    while True:
        wait(lambda: not (user.page.needs_suggestion or user.view.suggestions.doing))
        step("looking")
        shown = np.zeros(truth.shape, np.uint8)
        for each in user.page.shown:
            each.shape.stamp(shown, names.index(each.class_name))
        wrong = known & (shown != truth)
        label = np.bincount(truth[wrong], minlength=1).argmax()
        region = wrong & (truth == label)
        shares.append(1 - wrong.sum() / known.sum())
        if region.mean() < NOTICED or len(shares) > most:
            return len(shares) - 1, shares
        track = across(region)
        step("choosing a class")
        if label:
            user.press("/")
            QApplication.processEvents()
            user.answer(names[label])
            QApplication.processEvents()
        step("scribbling")
        user.drag(track, device="pen", **({} if label else {"button": RIGHT}))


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
    do("fitting", lambda: user.press("Shift+F"), lambda: not user.view.suggestions.is_job)
    assert any(each.is_fitted for each in user.page.suggested), user.notice
    step("accepting")
    user.press("Return")
    rest()
    step("accepted")
    return figures


if __name__ == "__main__":
    main()
