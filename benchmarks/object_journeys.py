"""Label 30 pictures of objects from nothing in the real window, and count the actions.

python -m benchmarks.object_journeys [SET...] [--pictures N] [--split train] [--engine classic]

The user is simulated from the true boxes. They wait for the model, fix each picture until its F1
is 0.95, and accept it. Every key, click and drag is an action, the letters of class names too.
They never move the threshold. Where the truth has masks, they draw by segmenting in a box.
"""

import shutil
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PySide6.QtWidgets import QApplication
from scipy.optimize import linear_sum_assignment

from benchmarks.figures import DATA, show
from benchmarks.journeys import made, open_window
from benchmarks.window_clocks import wait
from inkapp.geometry import Bounds
from inkapp.image.objects.boxes import ious
from inkapp.models.detections import detections_of
from inkapp.project.objects import PictureObject
from inkapp.tasks.datasets.dataset import open_datasets
from tests.gui.driver import NONE, Driver, line

SETS = ("blood", "nuclei", "cars")
GOAL = 0.95
MATCH = 0.5
REDRAWN = 0.25
"""The user takes a suggestion with this IoU for a bad fit of a missed object."""
MOST_TRIES = 2
"""To draw one object, or to reject one suggestion."""


@dataclass(frozen=True)
class Mistakes:
    """What is wrong on a picture: true objects that nothing matches, and the reverse."""

    right: int
    missed: list[PictureObject]
    false: list[PictureObject]

    @classmethod
    def of(cls, truth: Sequence[PictureObject], page) -> "Mistakes":
        shown = page.shown
        names = (np.array([each.class_name for each in some], str) for some in (truth, shown))
        matches = (overlaps(truth, shown, page.frame) >= MATCH) & np.equal.outer(*names)
        rows, columns = linear_sum_assignment(matches, maximize=True)
        found = matches[rows, columns]
        missed = [each for row, each in enumerate(truth) if row not in rows[found]]
        false = [each for column, each in enumerate(shown) if column not in columns[found]]
        return cls(int(found.sum()), missed, false)

    @property
    def wrong(self) -> int:
        return len(self.missed) + len(self.false)


class Annotator:
    """A user who knows the truth, and counts what they do."""

    def __init__(self, user: Driver, tool: str) -> None:
        self.actions = Counter[str]()
        self._user = user
        self._press(tool, "tools and classes")

    def label(self, truth: Sequence[PictureObject]) -> Mistakes:
        """Correct the picture in hand, accept it, and return what is still wrong."""
        tries = Counter[int]()
        while f1([mistakes := Mistakes.of(truth, self.settled())]) < GOAL:
            missed, false = (
                [each for each in some if tries[each.id] < MOST_TRIES]
                for some in (mistakes.missed, [o for o in mistakes.false if not o.is_confirmed])
            )
            if missed:
                chosen = self._first_to_draw(missed, false)
                self._draw(chosen)
            elif false:
                chosen = min(false, key=lambda each: np.prod(each.shape.bounds.shape))
                self._reject(chosen)
            else:
                break
            tries[chosen.id] += 1
        item = self._user.item
        while not self._user.project.any_page(item).accepted:
            self._press("Return", "accepting")
            self.settled()
        return mistakes

    def settled(self):
        user = self._user
        wait(lambda: not user.view.learning.is_behind)
        wait(lambda: user.page and not user.page.wants_suggestion)
        return user.settle_picture()

    def _first_to_draw(self, missed: list, false: list) -> PictureObject:
        """Keep to the class in hand, and begin where one drag mends two mistakes."""
        has_twin = overlaps(missed, false, self._user.page.frame).max(axis=1, initial=0) >= REDRAWN
        ranks = [
            (each.class_name == self._in_hand, twin)
            for each, twin in zip(missed, has_twin, strict=True)
        ]
        return missed[ranks.index(max(ranks))]

    def _draw(self, wanted: PictureObject) -> None:
        corners = boxes([wanted], self._user.page.frame).reshape(2, 2)
        self._user.send("move", corners[0], button=NONE)
        if wanted.class_name != self._in_hand or not self._user.page.classes:
            self._take_class(wanted.class_name)
        self.actions["drawing"] += 1
        self._user.drag(line(*corners))

    def _reject(self, unwanted: PictureObject) -> None:
        """Click where no smaller suggestion would be hit instead."""
        page, size = self._user.page, np.prod(unwanted.shape.bounds.shape)
        smaller = (
            each.shape.mask(page.frame)
            for each in page.suggested
            if each.id != unwanted.id and np.prod(each.shape.bounds.shape) <= size
        )
        whole = unwanted.shape.mask(page.frame)
        free = whole.without(smaller) or whole
        places = np.argwhere(free.pixels)[:, ::-1] + free.bounds[:2] + 0.5
        self.actions["rejecting"] += 1
        self._user.reject_at(places[len(places) // 2])

    def _take_class(self, name: str) -> None:
        user, names = self._user, [each.name for each in self._user.page.classes]
        if user.view.picture_editor.selection.takes_class:
            self._press("Esc", "tools and classes")
        if name in names:
            self._press(str(names.index(name) + 1), "tools and classes")
        else:
            self._press("/", "naming classes")
            self.actions["naming classes"] += len(name) + 1
            user.answer(name)
            QApplication.processEvents()

    def _press(self, key: str, purpose: str) -> None:
        self.actions[purpose] += 1
        self._user.press(key)
        QApplication.processEvents()

    @property
    def _in_hand(self) -> str:
        return self._user.view.picture_editor.edits.class_name


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.object_journeys", description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", default=SETS, help=", ".join(SETS))
    parser.add_argument("--pictures", type=int, default=30)
    parser.add_argument("--split", choices=("train", "val"), default="val")
    parser.add_argument("--engine", choices=("neural", "classic"), default="neural")
    options = parser.parse_args()
    bare = patch("inkapp.image.extra.is_installed", lambda: False)
    with TemporaryDirectory() as home, bare if options.engine == "classic" else nullcontext():
        user = open_window(Path(home))
        for name in options.sets:
            source, folder = DATA / "objects" / name / options.split, made(Path(home) / name)
            journey(user, name, copy_pictures(source, folder, options.pictures), folder)
        user.window.close()


def copy_pictures(source: Path, folder: Path, count: int) -> dict[str, Sequence[PictureObject]]:
    """Copy a dataset's first pictures without their labels, and return those by name."""
    with open_datasets([source], False) as (dataset,):
        pictures = sorted(dataset.pictures, key=lambda each: each.name)[:count]
        for each in pictures:
            shutil.copy(each.path, folder)
        return {each.path.name: each.read().objects for each in pictures}


def journey(user: Driver, name: str, truths: dict, folder: Path) -> None:
    user.open(folder)
    user.settle_picture()
    has_masks = any(each.shape.is_solid for truth in truths.values() for each in truth)
    annotator, results, began = Annotator(user, "X" if has_masks else "R"), [], time.perf_counter()
    for _ in truths:
        if has_masks:
            wait(lambda: user.page and not user.view.picture_editor.encoder.state)
        results.append(annotator.label(truths[user.item_name]))
    count, actions = sum(map(len, truths.values())), annotator.actions
    show(f"{name}: actions an object, of {count}", actions.total() / count, "", most=0.4)
    for purpose, number in actions.most_common():
        show(f"{name}: of those, {purpose}", number / count, "")
    show(f"{name}: F1 of what was accepted", f1(results), "", least=GOAL)
    show(f"{name}: time a picture", (time.perf_counter() - began) / len(truths), "s")


def f1(results: Sequence[Mistakes]) -> float:
    right, wrong = sum(each.right for each in results), sum(each.wrong for each in results)
    return 2 * right / (2 * right + wrong) if wrong else 1.0


def boxes(objects: Sequence[PictureObject], frame: Bounds) -> np.ndarray:
    """One that covers nothing has an empty box."""
    found = (detections_of([each], frame) for each in objects)
    return np.reshape([own[0].box if own else (0, 0, 0, 0) for own in found], (-1, 4)).astype(float)


def overlaps(first: Sequence, second: Sequence, frame: Bounds) -> np.ndarray:
    return ious(boxes(first, frame), boxes(second, frame))


if __name__ == "__main__":
    main()
