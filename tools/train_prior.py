"""Train the class-free ink prior on several kinds of drawing.

    python -m tools.train_prior resources/prior.model

Only training halves are used. `--without` leaves kinds out, as the benchmarks of cold starts need.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import inkapp
from benchmarks.figures import DATA
from inkapp.arrays import Bools
from inkapp.formats.ink.files import find_ink_files
from inkapp.ink.recognise.crf import CrfWeights
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.network import BLOCKS, input_scales
from inkapp.ink.strokes import Drawing
from inkapp.ink.train.sgd import TrainingPage, fit_network, with_classes_of
from inkapp.learning.probabilities import UNCALIBRATED
from inkapp.progress import silent

SHARES = {
    "flowcharts/train": 3,
    "circuits/train": 2,
    "homework/train": 2,
    "maths": 0.7,
    "formulas/train": 2.8,
}
STEPS = 48_000
RATE = 2e-3


def read_kind(folder: str) -> list[Drawing]:
    """Name each class with its kind, since two sets may mean different things by one word."""
    drawings = map(inkapp.read_ink, find_ink_files(DATA / folder))
    return [
        replace(
            d, symbols=tuple(replace(s, class_name=f"{folder}/{s.class_name}") for s in d.symbols)
        )
        for d in drawings
        if d.symbols
    ]


def train_prior(without: Sequence[str] = (), steps: int = STEPS) -> InkModel:
    kinds = {name: read_kind(name) for name in SHARES if name.split("/")[0] not in without}
    everything = [drawing for drawings in kinds.values() for drawing in drawings]
    blank = InkModel(
        (), {}, CrfWeights.trusting(len(BLOCKS)), UNCALIBRATED, None, np.empty(0), 0, ()
    )
    model, random = with_classes_of(blank, everything), np.random.default_rng(0)
    examples = [TrainingPage.varied(drawing, model, random) for drawing in everything[::8]]
    scales = input_scales([e.features for e in examples], [e.context(random) for e in examples])
    own = {name: np.strings.startswith(model.outputs, name) for name in kinds}
    shares = np.array([SHARES[name] for name in kinds])

    def choose(random: np.random.Generator) -> tuple[Drawing, Bools]:
        name = random.choice(list(kinds), p=shares / shares.sum())
        return kinds[name][random.integers(len(kinds[name]))], own[name]

    model = fit_network(
        replace(model, network=model.network | scales), choose, steps, RATE, "likelihood", silent
    )
    look = model.look_of(examples[0].features)
    return replace(model, look=look).without_classes()


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--without", nargs="+", default=())
    parser.add_argument("--steps", type=int, default=STEPS)
    options = parser.parse_args()
    options.output.write_bytes(train_prior(options.without, options.steps).to_bytes())
