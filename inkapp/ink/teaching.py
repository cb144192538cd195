"""Stochastic gradient descent on a model's network, one varied page at a time."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from inkapp.arrays import Bools
from inkapp.ink.lessons import Lesson
from inkapp.ink.model import InkModel
from inkapp.ink.network import is_class_layer, with_classes
from inkapp.ink.strokes import Drawing
from inkapp.learning.tape import Adam, Tape, one_cycle
from inkapp.progress import Progress

CLASS_RATE = 4e-3
"""The layers that name classes always learn quickly: they may be new."""

DECAY = 0.1
CURVE_POINTS = 400

_STEPS_A_POINT = 40

Choice = Callable[[np.random.Generator], tuple[Drawing, Bools | None]]
"""Picks a drawing, and the outputs that compete on it if not all do."""


def with_classes_of(model: InkModel, drawings: Iterable[Drawing], keep: bool = True) -> InkModel:
    """Give the model an output for each class of the drawings. Without `keep`, only for those."""
    kept = model.outputs if keep else ()
    names = sorted({s.class_name for drawing in drawings for s in drawing.symbols} - {*kept})
    network = with_classes(model.network, range(len(kept)), len(names))
    return replace(model, outputs=(*kept, *names), network=network)


def teach(model: InkModel, choose: Choice, steps: int, rate: float, progress: Progress) -> InkModel:
    """Return the model after one cycle of the learning rate. The same call gives the same model."""
    random = np.random.default_rng([model.experience, len(model.curve)])
    network = {name: each.copy() for name, each in model.network.items()}
    adam = Adam(network, DECAY)
    boosts = dict.fromkeys(filter(is_class_layer, network), CLASS_RATE / rate)
    # Of the outputs of a merged class, the first learns and the others keep what they know.
    firsts = np.array([model.outputs.index(name) == at for at, name in enumerate(model.outputs)])
    losses = []
    for step in range(steps):
        progress(step / steps, "Learning")
        drawing, taught = choose(random)
        tape, lesson = Tape(network, random), Lesson.varied(drawing, model.outputs, random)
        losses.append(lesson.teach(tape, firsts if taught is None else taught))
        adam.step(tape.gradients(), rate * one_cycle(step / steps), boosts)
    points = np.array_split(losses, max(1, steps // _STEPS_A_POINT))
    curve = (*model.curve, *(round(float(each.mean()), 4) for each in points))
    # Files hold half precision, and a model should answer alike before and after it is saved.
    network = {name: each.astype(np.float16).astype(np.float32) for name, each in network.items()}
    return replace(model, network=network, curve=curve[-CURVE_POINTS:])
