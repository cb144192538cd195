"""Speed and accuracy of the recogniser on pages of thousands of strokes."""

import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np

from benchmarks.drawings import evaluate, read
from benchmarks.figures import seconds, show
from inkapp.arrays import Floats
from inkapp.ink.corrections import HasClass
from inkapp.ink.recognise.constraints import renumbered
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.models.symbols import measure

STROKES = 10_000


def tiled(drawings: Sequence[Drawing], count: int, gap: float, width: float) -> Drawing:
    """Set drawings in rows of this width, `gap` apart, until there are `count` strokes."""
    strokes, symbols = [], []
    x = y = bottom = 0.0
    for drawing in cycle(drawings):
        if len(strokes) >= count:
            break
        points = _points(drawing)
        shift = (x, y) - points.min(axis=0)
        numbers = {index: len(strokes) + index for index in range(len(drawing.strokes))}
        symbols += [renumbered(symbol, numbers) for symbol in drawing.symbols]
        strokes += [Stroke(stroke.points + shift) for stroke in drawing.strokes]
        x, low = points.max(axis=0) + shift + gap
        bottom = max(bottom, low)
        if x > width:
            x, y = 0.0, bottom
    return Drawing(tuple(strokes), tuple(symbols))


def in_one_hand(drawings: Sequence[Drawing]) -> Iterator[Drawing]:
    """Scale each drawing so that its median stroke has size 1."""
    for drawing in drawings:
        size = np.median([np.hypot(*np.ptp(s.points, axis=0)) for s in drawing.strokes])
        yield replace(drawing, strokes=tuple(Stroke(s.points / size) for s in drawing.strokes))


def _points(drawing: Drawing) -> Floats:
    return np.vstack([stroke.points for stroke in drawing.strokes])


def time_page(name: str, page: Drawing) -> None:
    recognise, strokes = Recogniser(InkModel.built_in()).predict, page.strokes
    name, scale = f"{name}, {len(strokes):,} strokes", round(len(strokes) / STROKES)
    show(f"{name}: labelling", seconds(partial(recognise, strokes)), "s", most=5 * scale)
    if page.symbols:
        right = measure(page.symbols, recognise(strokes).symbols)["symbols"].share
        show(f"{name}: symbols", 100 * right, "%")
    times: dict[str, list[float]] = {}

    def edit(kind: str, job: Callable[[], object]) -> None:
        times.setdefault(kind, []).append(1e3 * seconds(job))

    for index in np.random.default_rng(0).integers(len(strokes), size=9).tolist():
        drawn = (
            *strokes,
            Stroke(strokes[index].points[::-1] + np.ptp(strokes[index].points, 0) / 4),
        )
        edit("a new stroke", partial(recognise, drawn))
        symbols = recognise(strokes).symbols
        symbol = symbols[index % len(symbols)]
        edit("a correction", partial(recognise, strokes, [HasClass(symbol.pieces, "arrow")]))
        recognise(strokes)
        edit("a confirmation", partial(recognise, strokes, (), [symbol]))
        recognise(strokes)
        edit("an erasure", partial(recognise, strokes[:index] + strokes[index + 1 :]))
        recognise(strokes)
    for kind, taken in times.items():
        most = 100 if kind == "a new stroke" and scale == 1 else None
        show(f"{name}: {kind}, median", np.median(taken), "ms", most=most)
    show(f"{name}: a new stroke, worst", max(times["a new stroke"]), "ms")


def flowcharts() -> None:
    val = read("flowcharts/val")
    show(
        "the same flowcharts one by one: symbols",
        100 * evaluate(InkModel.built_in(), val)["symbols"].share,
        "%",
    )
    time_page("flowcharts", tiled(val, STROKES, 200, 20_000))


def crowded() -> None:
    """No blank band parts these, as in one large figure."""
    time_page("crowded", tiled(list(in_one_hand(read("flowcharts/val"))), STROKES, 0, 250))


def strip() -> None:
    time_page("one long row", tiled(list(in_one_hand(read("flowcharts/val"))), STROKES, 0, np.inf))


def handwriting() -> None:
    page = tiled(list(in_one_hand(read("maths"))), STROKES, 0.5, 100)
    time_page("handwriting", Drawing(page.strokes))


def growth() -> None:
    time_page("flowcharts", tiled(read("flowcharts/val"), 5 * STROKES, 200, 45_000))


if __name__ == "__main__":
    for part in flowcharts, crowded, strip, handwriting, growth:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
            show("peak memory of the process so far", peak, "MB")
