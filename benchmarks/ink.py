"""Accuracy and speed of the ink recogniser."""

import resource
import sys
from collections.abc import Sequence
from functools import partial

import numpy as np

import inkapp
from benchmarks.drawings import evaluate, prior_without, read
from benchmarks.figures import DATA, calibration_error, seconds, show
from benchmarks.learning import corrections
from inkapp.ink.corrections import HasClass
from inkapp.ink.recognise.constraints import constrain, piece_boundaries
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.network import BLOCKS
from inkapp.ink.recognise.recogniser import EncodedPage, Recogniser
from inkapp.ink.strokes import Drawing, Symbol, merge_pieces
from inkapp.ink.train.training import fit
from inkapp.learning.learners import LEARNERS
from inkapp.learning.probabilities import calibrated, sigmoid
from inkapp.models.measures import Measures, pooled
from inkapp.models.symbols import measure


def thresholded(model: InkModel, strokes, confirmed=()) -> list[Symbol]:
    """Join the pairs that the network finds likely, and give each group its mean class."""
    page = EncodedPage(model, strokes)
    page.cut_at(piece_boundaries(page.ink, confirmed))
    classes = list(dict.fromkeys([*model.classes, *(each.class_name for each in confirmed)]))
    constraints = constrain(page.graph, (), confirmed, classes)
    features, nodes = page.crf_features(constraints), page.ink.pieces(page.graph.starts)
    logs, group, pairs = features.unary[..., -1], features.group, page.graph.pairs
    joins = features.pairwise(pairs)[:, len(BLOCKS) - 1]
    agreed = sigmoid(np.where(np.equal(*group[pairs.T]), joins, -joins))
    symbols = []
    for each in np.unique(group[~constraints.closed[constraints.unit]]):
        own = np.flatnonzero(group == each)
        label = logs[own].mean(axis=0).argmax()
        chance = min(
            np.exp(logs[own, label]).min(), agreed[(group[pairs] == each).any(1)].min(initial=1)
        )
        confidence = calibrated(np.array([chance]), model.calibration)[0]
        symbols.append(Symbol(classes[label], merge_pieces([nodes[n] for n in own]), confidence))
    return symbols


def outcomes(drawings: Sequence[Drawing], predict) -> tuple[Measures, float]:
    """Return the measures, and the calibration error over ten bins."""
    results, rows = [], []
    for drawing in drawings:
        true = {(symbol.class_name, merge_pieces(symbol.pieces)) for symbol in drawing.symbols}
        found = predict(drawing.strokes)
        results.append(measure(drawing.symbols, found))
        rows += [(each.confidence, (each.class_name, each.pieces) in true) for each in found]
    confidence, right = np.transpose(rows)
    return pooled(results), calibration_error(confidence, right)


def report(name: str, model: InkModel, val: Sequence[Drawing], symbols, diagrams=None, error=None):
    """Measure the partition model, and beside it the same network with a threshold."""
    recogniser = Recogniser(model)
    rivals = {
        "": lambda strokes, given=(): recogniser.predict(strokes, (), given).symbols,
        ", threshold": partial(thresholded, model),
    }
    for rival, predict in rivals.items():
        targets = (None,) * 3 if rival else (symbols, diagrams, error)
        result, miscalibration = outcomes(val, predict)
        fixes = sum(corrections(each, partial(predict, each.strokes)) for each in val)
        show(f"{name}{rival}: strokes", 100 * result["strokes"].share, "%")
        show(f"{name}{rival}: symbols", 100 * result["symbols"].share, "%", least=targets[0])
        show(f"{name}{rival}: diagrams", 100 * result["diagrams"].share, "%", least=targets[1])
        show(f"{name}{rival}: calibration error", 100 * miscalibration, "%", most=targets[2])
        show(f"{name}{rival}: symbols fixed in 100", 100 * fixes / result["symbols"].total, "")


def flowcharts() -> None:
    report("flowcharts", fit(read("flowcharts/train")), read("flowcharts/val"), 98.5, 78)


def circuits() -> None:
    report("circuits", fit(read("circuits/train")), read("circuits/val"), 97, 65)


def homework() -> None:
    report("homework", fit(read("homework/train")), read("homework/val"), 88, error=4)


def formulas() -> None:
    maths, val = read("maths"), read("formulas/val")
    report("formulas, after maths", fit(maths), val, 88)
    report("formulas, after both", fit(maths + read("formulas/train")), val, 92)


def learners() -> None:
    """Half of the writers of `train` teach, and the rest test, from a prior that saw neither."""
    prior = prior_without("circuits")
    for learner in (*LEARNERS, None):
        results = []
        for kind in "circuits", "homework":
            drawings = read(f"{kind}/train")
            first = sorted({each.writer for each in drawings})[::2]
            halves = [
                [d for d in drawings if (d.writer in first) == side] for side in (True, False)
            ]
            for train, test in halves, halves[::-1]:
                results.append(evaluate(fit(train, start=prior, learner=learner, quick=True), test))
        show(f"{learner or 'no partition'}: symbols", 100 * pooled(results)["symbols"].share, "%")


def unseen_charts() -> None:
    """Every writer copied the same few charts, so hold out charts instead of writers."""
    paths = sorted((DATA / "flowcharts").glob("*/*.inkml"))
    pages = [(int(p.stem.split("_")[1].rstrip("b")) % 2, inkapp.read_ink(p)) for p in paths]
    results = []
    for fold in range(2):
        model = fit([d for chart, d in pages if chart != fold], start=prior_without("flowcharts"))
        results.append(evaluate(model, [drawing for chart, drawing in pages if chart == fold]))
    total = pooled(results)
    show("flowcharts, unseen charts: strokes", 100 * total["strokes"].share, "%")
    show("flowcharts, unseen charts: symbols", 100 * total["symbols"].share, "%", least=97.5)


def speed() -> None:
    model = InkModel.built_in()
    first, again = [], []
    for drawing in (d for d in read("flowcharts/val") if 90 <= len(d.strokes) <= 110):
        first.append(seconds(lambda d=drawing: Recogniser(model).predict(d.strokes), 3))
        solve = partial(Recogniser(model).predict, drawing.strokes)
        corrections = [HasClass(solve().symbols[0].pieces, "arrow")]
        again.append(seconds(partial(solve, corrections), 3))
    show("labelling 90 to 110 strokes, warm, median", 1e3 * np.median(first), "ms", most=15)
    show("re-solving them after a correction, median", 1e3 * np.median(again), "ms", most=16)


def training() -> None:
    drawings = read("flowcharts", "*/*.inkml")
    show(f"training on {len(drawings)} flowcharts", seconds(lambda: fit(drawings)), "s", most=180)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    show("peak memory of the process", peak, "GB", most=2)


if __name__ == "__main__":
    for part in speed, training, flowcharts, circuits, homework, formulas, learners, unseen_charts:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
