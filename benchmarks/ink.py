"""Accuracy and speed of the ink recogniser."""

import resource
import sys
from collections.abc import Sequence
from functools import partial

import numpy as np

import inkapp
from benchmarks.drawings import evaluate, prior_without, read
from benchmarks.figures import DATA, seconds, show
from inkapp.inference.partitions.constrained import Constraints, solve_partition
from inkapp.inference.partitions.junction_tree import SAME_LABEL
from inkapp.ink.corrections import HasClass
from inkapp.ink.graph.truth import UNKNOWN, point_owners, true_joins, true_partition
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import EncodedPage, Recogniser
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.ink.train.training import fit
from inkapp.models.measures import pooled

LABELS_ONLY = np.where(np.arange(3) == SAME_LABEL, -1e6, 0)
"""With neighbours of one class always joined, the model is a CRF over labels alone."""


def paper_errors(model: InkModel, drawings: Sequence[Drawing], edges: bool, offset) -> list[float]:
    """Return the labelling error over fragments, and the grouping error over edges."""
    labelling, grouping = [], []
    for drawing in drawings:
        page = EncodedPage(model, drawing.strokes)
        page.cut_at(np.empty(0, int))
        graph, free = page.graph, Constraints.none(len(page.graph))
        features = page.crf_features(free)

        def score(pairs, features=features):
            scores = features.pairwise(pairs) @ model.weights.pairwise
            if np.any(offset):
                scores[:, 0] = np.logaddexp(scores[:, 0], scores[:, SAME_LABEL])
            return scores + offset

        unary, kept = features.unary @ model.weights.unary, features.edges[: None if edges else 0]
        best = solve_partition(unary, features.allowed, kept, score, free).best
        owners = point_owners(page.ink, drawing.symbols)
        truth = true_partition(graph, owners, drawing.symbols, model.classes)
        starts = [page.ink.span(fragment)[0] for fragment in page.fragments]
        node = np.searchsorted(graph.starts, starts, side="right") - 1
        labelling.append((best.labels != truth.labels)[node[truth.labels[node] != UNKNOWN]])
        joins = true_joins(graph, truth)
        grouping.append((true_joins(graph, best) != joins)[joins != UNKNOWN])
    return [100 * np.concatenate(errors).mean() for errors in (labelling, grouping)]


def report(kind: str, symbols: float, diagrams: float | None = None) -> InkModel:
    model, val = fit(read(f"{kind}/train")), read(f"{kind}/val")
    result, recognise = evaluate(model, val), Recogniser(model).predict
    show(f"{kind} val: strokes", 100 * result["strokes"].share, "%")
    show(f"{kind} val: symbols", 100 * result["symbols"].share, "%", least=symbols)
    show(f"{kind} val: diagrams", 100 * result["diagrams"].share, "%", least=diagrams)
    outcomes = []
    for drawing in val:
        true = {(symbol.class_name, merge_pieces(symbol.pieces)) for symbol in drawing.symbols}
        found = recognise(drawing.strokes).symbols
        outcomes += [(each.confidence, (each.class_name, each.pieces) in true) for each in found]
    confidence, right = np.transpose(outcomes)
    excess = np.bincount((confidence * 10).astype(int), confidence - right)
    show(f"{kind} val: calibration error", 100 * np.abs(excess).sum() / len(right), "%")
    return model


def flowcharts() -> None:
    model, val = report("flowcharts", 98.5, 78), read("flowcharts/val")
    show("labelling error, unary terms only", paper_errors(model, val, False, 0)[0], "%")
    for name, offset in ("label-only CRF", LABELS_ONLY), ("joint", 0):
        labelling, grouping = paper_errors(model, val, True, offset)
        show(f"labelling error, {name}", labelling, "%")
        show(f"grouping error, {name}", grouping, "%")


def circuits() -> None:
    report("circuits", 93)


def homework() -> None:
    report("homework", 80)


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
    show("flowcharts, unseen charts: symbols", 100 * total["symbols"].share, "%")


def speed() -> None:
    model = InkModel.built_in()
    first, again = [], []
    for drawing in (d for d in read("flowcharts/val") if 90 <= len(d.strokes) <= 110):
        first.append(seconds(lambda d=drawing: Recogniser(model).predict(d.strokes), 3))
        solve = partial(Recogniser(model).predict, drawing.strokes)
        corrections = [HasClass(solve().symbols[0].pieces, "arrow")]
        again.append(seconds(partial(solve, corrections), 3))
    show("labelling 90 to 110 strokes, warm, median", 1e3 * np.median(first), "ms", most=50)
    show("re-solving them after a correction, median", 1e3 * np.median(again), "ms", most=16)


def training() -> None:
    drawings = read("flowcharts", "*/*.inkml")
    show(f"training on {len(drawings)} flowcharts", seconds(lambda: fit(drawings)), "s", most=180)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    show("peak memory of the process", peak, "GB", most=2)


if __name__ == "__main__":
    for part in speed, training, flowcharts, circuits, homework, unseen_charts:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
