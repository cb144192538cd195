"""Train the built-in model's twin for tracings, which is also their prior.

    python -m tools.train_sketches resources/sketch.model

It learns from the training halves of flowcharts and circuits, printed on made paper and traced, and
from real photographs of process diagrams. Only the flowchart's classes are kept.
"""

from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.drawings import read
from benchmarks.figures import DATA
from inkapp.arrays import Bools
from inkapp.ink.diagram.samples import runs_of
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.network import with_classes
from inkapp.ink.recognise.recogniser import SURELY_INK
from inkapp.ink.strokes import INKINESS, PAPER, Drawing, Piece, Symbol
from inkapp.ink.train.augmentation import retrace
from inkapp.ink.train.sgd import TrainingPage, fit_network, with_classes_of
from inkapp.learning.networks.autodiff import fit_scale
from inkapp.learning.probabilities import UNCALIBRATED
from inkapp.progress import silent
from inkapp.tasks.datasets.dataset import open_datasets
from inkapp.tasks.datasets.sketches import sketches_of
from tools.made_sketches import printed_and_traced

SHARES = {"printed": 2, "rendered": 1.3, "as flowcharts": 2.5, "bpmn": 4, "circuits": 0.5}
STEPS, RATE = 24_000, 1.8e-3

TITLED = 0.3
"""The share of steps whose page gets a title."""

HELD_OUT = 6
"""One in this many writers of the photographs is left out, to choose settings on."""

AS_FLOWCHART = {
    **dict.fromkeys(("sequence_flow", "message_flow", "association"), "arrow"),
    "gateway": "decision",
    "event": "connection",
    "text": "text",
    PAPER: PAPER,
}
SQUARE, ROUND = 0.11, 0.19
"""A task is a process or a terminator by its corners' gaps to its box, over its shorter side."""


def photographs() -> list[Drawing]:
    with open_datasets([DATA / "sketches/bpmn/train"]) as (dataset,):
        sources = sketches_of(dataset)
        writers = [each.name.stem.split("_")[1] for each in sources]
        held = sorted({*writers})[::HELD_OUT]
        kept = (each for each, writer in zip(sources, writers, strict=True) if writer not in held)
        return [without_sure_paper(each.read().labels.drawing) for each in kept]


def without_sure_paper(drawing: Drawing) -> Drawing:
    """Take the label of paper off strokes that are surely ink: titles, which nobody labelled."""

    def is_faint(piece: Piece) -> bool:
        return drawing.strokes[piece.stroke].channels[INKINESS].values.max() < SURELY_INK

    symbols = (
        replace(each, pieces=tuple(filter(is_faint, each.pieces)))
        if each.class_name == PAPER
        else each
        for each in drawing.symbols
    )
    return replace(drawing, symbols=tuple(each for each in symbols if each.pieces))


def titled(drawing: Drawing, random: np.random.Generator) -> Drawing:
    """Copy a few of its texts into a line above or below the diagram, as one more text."""
    texts = [each for each in drawing.symbols if each.class_name == "text"]
    if not texts:
        return drawing
    ink = np.concatenate([stroke.points for stroke in drawing.strokes])
    low, high, zoom = ink.min(axis=0), ink.max(axis=0), random.uniform(0.9, 1.8)
    gap, strokes = random.uniform(0.02, 0.2) * (high - low).max(), list(drawing.strokes)
    place = np.array([random.uniform(low[0], (low[0] + high[0]) / 2), 0])
    is_above = random.random() < 0.6
    for index in random.integers(len(texts), size=random.integers(1, 5)):
        own = [drawing.strokes[piece.stroke] for piece in texts[index].pieces]
        points = np.concatenate([stroke.points for stroke in own])
        corner, size = points.min(axis=0), zoom * np.ptp(points, axis=0)
        place[1] = low[1] - gap - size[1] if is_above else high[1] + gap
        strokes += (replace(s, points=(s.points - corner) * zoom + place) for s in own)
        place[0] += size[0] + zoom * Polylines.of(own).unit
    added = range(len(drawing.strokes), len(strokes))
    title = Symbol("text", tuple(Piece(n, 0, len(strokes[n].points)) for n in added))
    return Drawing(tuple(strokes), (*drawing.symbols, title))


def as_flowchart(drawing: Drawing) -> Drawing:
    """Name the symbols that a flowchart has too. The others become context."""

    def name_of(index: int) -> str | None:
        if drawing.symbols[index].class_name != "task":
            return AS_FLOWCHART.get(drawing.symbols[index].class_name)
        ink = np.concatenate(runs_of(drawing, index))
        (left, top), (right, bottom) = ink.min(axis=0), ink.max(axis=0)
        corners = np.array([[left, top], [right, top], [left, bottom], [right, bottom]])
        gaps = np.linalg.norm(ink - corners[:, None], axis=2).min(axis=1)
        roundness = np.median(gaps) / (np.ptp(ink, axis=0).min() + 1)
        return "process" if roundness < SQUARE else "terminator" if roundness > ROUND else None

    named = ((each, name_of(index)) for index, each in enumerate(drawing.symbols))
    return replace(drawing, symbols=tuple(replace(s, class_name=n) for s, n in named if n))


def prefixed(drawing: Drawing, kind: str) -> Drawing:
    """Give a kind classes of its own, except for text and paper."""
    symbols = (
        each
        if each.class_name in ("text", PAPER)
        else replace(each, class_name=f"{kind}/{each.class_name}")
        for each in drawing.symbols
    )
    return replace(drawing, symbols=tuple(symbols))


def read_kinds() -> dict[str, list[Drawing]]:
    random, charts, real = np.random.default_rng(0), read("flowcharts/train"), photographs()
    return {
        "printed": [printed_and_traced(each, random)[0] for each in charts],
        "rendered": [retrace(each, random) for each in 2 * charts],
        "as flowcharts": list(map(as_flowchart, real)),
        "bpmn": [prefixed(each, "bpmn") for each in real],
        "circuits": [prefixed(retrace(e, random), "circuits") for e in read("circuits/train")],
    }


def for_tracings(prior: InkModel, examples: Sequence[Drawing]) -> InkModel:
    """Give a network of pen ink idle inputs for the surroundings."""
    model, random = replace(prior, is_for_tracings=True), np.random.default_rng(0)
    features = [TrainingPage.varied(each, model, random).features for each in examples]
    network = dict(model.network)
    for name, layer in ("nodes", "nodes.in"), ("arcs", "arcs"):
        known = network[f"{name}.scale"]
        added = fit_scale(np.vstack([vars(each)[name][:, known.shape[1] :] for each in features]))
        network[f"{name}.scale"] = np.hstack([known, added])
        network[layer] = np.insert(network[layer], [-1] * added.shape[1], 0, axis=0)
    return replace(model, network=network)


def train_on(kinds: Mapping[str, Sequence[Drawing]], steps: int = STEPS) -> InkModel:
    """Return a model with the classes of every kind."""
    kinds = {name: [each for each in own if each.symbols] for name, own in kinds.items()}
    everything = [drawing for drawings in kinds.values() for drawing in drawings]
    blank = replace(InkModel.prior(), twin=None, notes=None, calibration=UNCALIBRATED, curve=())
    model = for_tracings(with_classes_of(blank, everything, keep=False), everything[::10])
    prefixes = np.array([name.rpartition("/")[0] for name in model.outputs])
    is_common = np.isin(model.outputs, ["text", PAPER])
    own = {name: is_common | (prefixes == (name if name in prefixes else "")) for name in kinds}
    shares = np.array([SHARES[name] for name in kinds])

    def choose(random: np.random.Generator) -> tuple[Drawing, Bools]:
        name = random.choice(list(kinds), p=shares / shares.sum())
        drawing = kinds[name][random.integers(len(kinds[name]))]
        return titled(drawing, random) if random.random() < TITLED else drawing, own[name]

    return fit_network(model, choose, steps, RATE, None, silent)


def for_flowcharts(model: InkModel, charts: Sequence[Drawing]) -> InkModel:
    kept = [index for index, name in enumerate(model.outputs) if "/" not in name]
    return replace(
        model,
        outputs=tuple(model.outputs[index] for index in kept),
        network=with_classes(model.network, kept, 0),
        look=model.usual_look(charts),
        experience=len(charts),
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    options, found = parser.parse_args(), read_kinds()
    options.output.write_bytes(
        for_flowcharts(train_on(found, options.steps), found["printed"]).to_bytes()
    )
