"""Accuracy and speed of the ink recogniser on the public flowcharts."""

import resource
import sys
from collections.abc import Sequence
from functools import partial

import numpy as np

import inkapp
from benchmarks.figures import DATA, seconds, show
from inkapp.inference.junction_tree import SAME_LABEL, Partition
from inkapp.inference.partitions import Constraints, solve_partition
from inkapp.ink.corrections import HasClass
from inkapp.ink.examples import PartitionExamples
from inkapp.ink.model import InkModel
from inkapp.ink.recogniser import MeasuredPage, Recogniser
from inkapp.ink.strokes import Drawing
from inkapp.ink.training import grow_trees, train, weigh
from inkapp.ink.truth import UNKNOWN, point_owners, true_joins, true_partition
from inkapp.progress import silent
from inkapp.tasks.measures import Measures, measure

LABELS_ONLY = np.where(np.arange(3) == SAME_LABEL, -1e6, 0)
"""With neighbours of one class always joined, the model is a CRF over labels alone."""


def read(folder: str, pattern: str = "*.inkml") -> list[Drawing]:
    return [inkapp.read_ink(path) for path in sorted((DATA / folder).glob(pattern))]


def evaluate(model: InkModel, drawings: Sequence[Drawing]) -> Measures:
    recogniser = Recogniser(model)
    found = (measure(d.symbols, recogniser.recognise(d.strokes).symbols) for d in drawings)
    return sum(found, Measures())


class LabelOnlyExamples(PartitionExamples):
    @property
    def observed(self):
        return self.features_of(Partition(self.truth.labels, self.truth.labels))

    def scores(self, weights):
        unary, pairwise = super().scores(weights)
        return unary, pairwise + LABELS_ONLY


def paper_errors(model: InkModel, drawings: Sequence[Drawing], edges: bool, offset) -> list[float]:
    """Return the labelling error over fragments, and the grouping error over edges."""
    labelling, grouping = [], []
    for drawing in drawings:
        page = MeasuredPage(model, drawing.strokes)
        page.cut_at(np.empty(0, int))
        graph, free = page.graph, Constraints.none(len(page.graph))
        evidence = page.evidence(free)
        best = solve_partition(
            evidence.unary @ model.weights.unary,
            evidence.allowed,
            evidence.edges if edges else evidence.edges[:0],
            lambda pairs, e=evidence: e.pairwise(pairs) @ model.weights.pairwise + offset,
            free,
        ).best
        owners = point_owners(page.ink, drawing.symbols)
        truth = true_partition(graph, owners, drawing.symbols, model.classes)
        starts = [page.ink.span(fragment)[0] for fragment in page.fragments]
        node = np.searchsorted(graph.starts, starts, side="right") - 1
        labelling.append((best.labels != truth.labels)[node[truth.labels[node] != UNKNOWN]])
        joins = true_joins(graph, truth)
        grouping.append((true_joins(graph, best) != joins)[joins != UNKNOWN])
    return [100 * np.concatenate(errors).mean() for errors in (labelling, grouping)]


def accuracy() -> None:
    val = read("flowcharts/val")
    trees, pages = grow_trees(read("flowcharts/train"), silent)
    joint = weigh(trees, PartitionExamples(pages, trees.weights), silent)
    result = evaluate(joint, val)
    show("flowcharts val: strokes", 100 * result.strokes.share, "%", least=99)
    show("flowcharts val: symbols", 100 * result.symbols.share, "%", least=96)
    show("flowcharts val: diagrams", 100 * result.diagrams.share, "%")
    label_only = weigh(trees, LabelOnlyExamples(pages, trees.weights), silent)
    show("labelling error, unary terms only", paper_errors(trees, val, False, 0)[0], "%")
    for name, model, offset in ("label-only CRF", label_only, LABELS_ONLY), ("joint", joint, 0):
        labelling, grouping = paper_errors(model, val, True, offset)
        show(f"labelling error, {name}", labelling, "%")
        show(f"grouping error, {name}", grouping, "%")


def unseen_charts() -> None:
    """Every writer copied the same few charts, so hold out charts instead of writers."""
    paths = sorted((DATA / "flowcharts").glob("*/*.inkml"))
    pages = [
        (int(path.stem.split("_")[1].rstrip("b")) % 3, inkapp.read_ink(path)) for path in paths
    ]
    total = Measures()
    for fold in range(3):
        model = train([drawing for chart, drawing in pages if chart != fold])
        total += evaluate(model, [drawing for chart, drawing in pages if chart == fold])
    show("flowcharts, unseen charts: strokes", 100 * total.strokes.share, "%")
    show("flowcharts, unseen charts: symbols", 100 * total.symbols.share, "%")


def speed() -> None:
    model = InkModel.built_in()
    first, again = [], []
    for drawing in (d for d in read("flowcharts/val") if 90 <= len(d.strokes) <= 110):
        first.append(seconds(lambda d=drawing: Recogniser(model).recognise(d.strokes), 3))
        solve = partial(Recogniser(model).recognise, drawing.strokes)
        corrections = [HasClass(solve().symbols[0].pieces, "arrow")]
        again.append(seconds(partial(solve, corrections), 3))
    show("labelling 90 to 110 strokes, warm, median", 1e3 * np.median(first), "ms", most=50)
    show("re-solving them after a correction, median", 1e3 * np.median(again), "ms", most=16)


def training() -> None:
    drawings = read("flowcharts", "*/*.inkml")
    show(f"training on {len(drawings)} flowcharts", seconds(lambda: train(drawings)), "s", most=180)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    show("peak memory of the process", peak, "GB", most=2)


if __name__ == "__main__":
    for part in speed, training, accuracy, unseen_charts:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
