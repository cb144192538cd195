"""How quickly the ink model learns: from ten drawings, and from a user who starts with nothing."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.drawings import evaluate, prior_without, read
from benchmarks.figures import show
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, Symbol, merge_pieces
from inkapp.ink.train.training import fit, update
from inkapp.models.measures import pooled
from inkapp.project.pieces import ink_of

Suggest = Callable[[Sequence[Symbol]], Sequence[Symbol]]


def three_drawings() -> None:
    for kind in "flowcharts", "circuits":
        train, val, prior = read(f"{kind}/train"), read(f"{kind}/val"), prior_without(kind)
        draws = (train[first :: len(train) // 3][:3] for first in (0, 7, 14))
        result = pooled(evaluate(fit(each, start=prior), val) for each in draws)
        show(f"{kind} val after 3 drawings: symbols", 100 * result["symbols"].share, "%")


def ten_drawings() -> None:
    for kind, step, target in ("flowcharts", 20, 90), ("circuits", 10, 82):
        model = fit(read(f"{kind}/train")[::step], start=prior_without(kind))
        share = evaluate(model, read(f"{kind}/val"))["symbols"].share
        show(f"{kind} val after 10 drawings: symbols", 100 * share, "%", least=target)


def corrections(drawing: Drawing, suggest: Suggest) -> int:
    """Fix the most doubtful wrong suggestion, by confirming a true symbol, until none is wrong."""
    true = [replace(symbol, pieces=merge_pieces(symbol.pieces)) for symbol in drawing.symbols]
    confirmed: list[Symbol] = []
    while True:
        shown = sorted(suggest(confirmed), key=lambda symbol: symbol.confidence)
        right = {replace(symbol, confidence=1.0) for symbol in shown} | {*confirmed}
        wrong = [symbol for symbol in true if symbol not in right]
        if not wrong:
            return len(confirmed)
        overlaps = [
            [sum(a.overlap(b) for a in each.pieces for b in symbol.pieces) for symbol in wrong]
            for each in shown
        ]
        confirmed.append(wrong[np.argmax(next((row for row in overlaps if any(row)), 0))])


def without_solving(first: Sequence[Symbol]) -> Suggest:
    """Keep the first suggestions, less the ink that each correction takes from them."""
    return lambda confirmed: [
        replace(symbol, pieces=ink_of(confirmed).outside(symbol.pieces)) for symbol in first
    ]


def simulated_user() -> None:
    drawings, model = read("circuits/train"), prior_without("circuits")
    solved = unsolved = 0
    times = []
    for index, drawing in enumerate(drawings):
        recognise, strokes = Recogniser(model).predict, drawing.strokes
        solved += corrections(drawing, lambda c, r=recognise, s=strokes: r(s, (), c).symbols)
        unsolved += corrections(drawing, without_solving(recognise(strokes).symbols))
        start = time.perf_counter()
        model = update(model, [drawing], drawings[:index])
        times.append(time.perf_counter() - start)
    symbols = sum(len(drawing.symbols) for drawing in drawings)
    show("corrections per 100 symbols", 100 * solved / symbols, "", most=15)
    show("corrections saved by re-solving", 100 * (1 - solved / unsolved), "%", least=25)
    show("one update with about 90 drawings accepted", np.median(times[-10:]), "s", most=2)


def forgetting() -> None:
    """The built-in model has seen `val`, so only the change in its figure means anything."""
    val, model = read("flowcharts/val"), InkModel.built_in()
    later = {
        "built-in": model,
        "after one more flowchart": update(model, read("flowcharts/train")[:1]),
        "after 5 circuits": fit(read("circuits/train")[::20], start=model),
    }
    for name, each in later.items():
        show(f"flowchart symbols, {name}", 100 * evaluate(each, val)["symbols"].share, "%")
    show(
        "circuit symbols, after those",
        100 * evaluate(each, read("circuits/val"))["symbols"].share,
        "%",
    )


if __name__ == "__main__":
    for part in three_drawings, ten_drawings, simulated_user, forgetting:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
