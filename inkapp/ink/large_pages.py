"""Recognising a large page region by region, and after an edit only the regions that it touched."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.components import components
from inkapp.ink.corrections import Correction, Together
from inkapp.ink.patchwork import Patchwork
from inkapp.ink.recognition import Recognition
from inkapp.ink.regions import MARGIN, distances, margin, regions, stroke_boxes
from inkapp.ink.statements import Numbers, Statements
from inkapp.ink.strokes import Stroke, Symbol
from inkapp.progress import Progress

Solver = Callable[[tuple[Stroke, ...], Statements], Recognition]
"""Recognises strokes as one page."""


@dataclass(frozen=True, eq=False)
class LargePage:
    """A page as it was last solved. It starts empty."""

    strokes: tuple[Stroke, ...] = ()
    boxes: Floats = field(default_factory=lambda: stroke_boxes(()))
    said: Statements = field(default_factory=Statements)
    found: Patchwork = field(default_factory=lambda: Patchwork(0))

    def edited(
        self, strokes: tuple[Stroke, ...], said: Statements, solve: Solver, progress: Progress
    ) -> "LargePage":
        """Return the solved page that has these strokes and statements instead."""
        numbers = _kept(self.strokes, strokes)
        old, new = (np.fromiter(each, np.int64) for each in (numbers, numbers.values()))
        stale, boxes = np.ones(len(strokes), bool), np.empty((len(strokes), 4))
        stale[new], boxes[new] = False, self.boxes[old]
        boxes[stale] = stroke_boxes([strokes[index] for index in np.flatnonzero(stale).tolist()])

        erased = np.delete(np.arange(len(self.strokes)), old)
        if len(erased) and len(new):
            bereft = self.found.symbols_at(erased.tolist())
            stale[[numbers[p.stroke] for s in bereft for p in s.pieces if p.stroke in numbers]] = (
                True
            )
            stale[distances(boxes, self.boxes[erased]).argmin()] = True
        unmoved = not len(erased) and np.array_equal(old, new)
        stale[said.changes_from(self.said if unmoved else self.said.about(numbers))] = True

        page = LargePage(strokes, boxes, said, self.found.carried_over(numbers, len(strokes)))
        page._solve(stale, solve, progress)
        return page

    def _solve(self, stale: Bools, solve: Solver, progress: Progress) -> None:
        """Read each stale region with its margin, and with any ink that corrections join to it."""
        together = [each for each in self.said.corrections if isinstance(each, Together)]
        tie = components(len(stale), _links(together))
        loose = np.bincount(tie)[tie] <= MARGIN
        total = np.count_nonzero(stale)
        for region in regions(self.boxes, stale):
            progress(1 - np.count_nonzero(stale) / total, "Labelling")
            core = _with_tied(region, tie)
            around = margin(self.boxes, core)
            read = _with_tied(np.append(core, around[loose[around]]), tie)
            numbers = {stroke: index for index, stroke in enumerate(read.tolist())}
            found = solve(tuple(self.strokes[each] for each in numbers), self.said.about(numbers))

            # The seam moves out into the margin until it parts no symbol, old or new.
            older = np.vstack([_links(self.found.symbols_at(numbers)), _links(together)])
            older = np.searchsorted(read, older[np.isin(older, read).all(axis=1)])
            linked = components(len(read), np.vstack([older, _links(found.symbols)]))
            taken = read[_with_tied(np.searchsorted(read, core), linked)]
            self.found.patch(found, read, taken)
            stale[taken] = False


def _kept(old: Sequence[Stroke], new: Sequence[Stroke]) -> Numbers:
    """Match strokes by identity. One that was put before an earlier one counts as drawn anew."""
    place = dict(zip(new, range(len(new)), strict=True))
    places = np.array([place.get(stroke, -1) for stroke in old], np.int64)
    kept = np.flatnonzero(places > np.maximum.accumulate(np.append(-1, places))[:-1])
    return dict(zip(kept.tolist(), places[kept].tolist(), strict=True))


def _links(groups: Iterable[Correction | Symbol]) -> Ints:
    """Return (k, 2) pairs of strokes that connect the ink of each group."""
    links = [(a.stroke, b.stroke) for each in groups for a, b in pairwise(each.pieces)]
    return np.array(links, np.int64).reshape(-1, 2)


def _with_tied(strokes: Ints, tie: Ints) -> Ints:
    """Add every stroke that shares a number in `tie` with one of these, and sort them."""
    chosen = np.zeros(len(tie), bool)
    chosen[tie[strokes]] = True
    return np.flatnonzero(chosen[tie])
