"""The two small networks that judge boxes on a view's features, and say how to move them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Bytes, Floats, Ints
from inkapp.errors import InkappError
from inkapp.image.objects import boxes
from inkapp.image.objects.pooling import pool
from inkapp.image.objects.views import STRIDES, TURNS, View
from inkapp.learning.networks.autodiff import Tape, Variable, Weights

NOTES = 3 + TURNS

_SIDE_UNIT = 0.15
"""The share of a box by which an output of 1 moves a side."""

_CHUNK = 1024


@dataclass(frozen=True)
class Reading:
    """How a head reads one map: `points` a side, over the box enlarged by `reach`, `width` deep."""

    points: int
    reach: float
    width: int = 1

    @cached_property
    def grid(self) -> Floats:
        """The places along a side of the box, as shares of it."""
        return ((np.arange(self.points) + 0.5) / self.points - 0.5) * self.reach + 0.5


OUTLINE = Reading(16, 1.3)
"""The grid on which a mask is predicted."""

SCORE, SIDES, MASK = 0, slice(1, 5), slice(5, 5 + OUTLINE.points**2)
CLASSES = slice(MASK.stop, None)
"""The columns of the refiner's output. The proposer's has only the score and the sides."""

ELLIPSE = (4 - 16 * np.add.outer(*[(OUTLINE.grid - 0.5) ** 2] * 2)).ravel().astype(np.float32)
"""The logits to which a mask's outputs are added, so that an untaught one is the box's ellipse."""


@dataclass(frozen=True)
class Head:
    """A network over boxes: one projection for all the samples of a map, then dense layers."""

    readings: tuple[Reading, ...]
    hidden: tuple[int, ...]

    def blank(self, maps: Sequence[NDArray[Any]], count: int) -> list[NDArray[Any]]:
        """Make room for the (boxes, points, channels) samples of each map."""
        pairs = zip(self.readings, maps, strict=True)
        return [
            np.empty((count, read.points**2, each.shape[2]), each.dtype) for read, each in pairs
        ]

    def sample(
        self,
        maps: Sequence[NDArray[Any]],
        at: Floats,
        samples: Sequence[NDArray[Any]],
        rows: Ints,
    ) -> None:
        """Fill some rows of what `blank` gave."""
        for reading, each, stride, out in zip(self.readings, maps, STRIDES, samples, strict=True):
            pool(each, stride, at, reading.grid, out, rows)

    def run(self, tape: Tape, samples: Sequence[Bytes], notes: Floats, outputs: int) -> Variable:
        """Return the outputs for samples of the maps as they are. This is the way that learns."""
        parts = [
            tape.dense(
                f"map{n}", tape.scaled(f"scale{n}", each.reshape(-1, each.shape[2])), r.width
            )
            for n, (r, each) in enumerate(zip(self.readings, samples, strict=True))
        ]
        return self.top(tape, parts, notes, outputs)

    def top(self, tape: Tape, parts: Sequence[Variable], notes: Floats, outputs: int) -> Variable:
        """Go on from projected samples."""
        x = tape.relu(tape.joined([*parts, Variable(notes)], len(notes)))
        for index, width in enumerate(self.hidden):
            x = tape.relu(tape.dense(f"hidden{index}", x, width))
        return tape.dense("out", x, outputs, gain=0.1)


PROPOSER = Head(
    (Reading(4, 1.2, 4), Reading(3, 1.2, 16), Reading(3, 1.2, 24), Reading(2, 1.2, 32)), (64,)
)
REFINER = Head(
    (Reading(12, 1.5, 6), Reading(7, 1.4, 16), Reading(4, 1.4, 16), Reading(2, 1.2, 24)), (128, 128)
)


class HeadOnView:
    """A trained head on one view. It projects whole maps, which serve any number of boxes."""

    def __init__(self, head: Head, weights: Weights, view: View) -> None:
        self._head, self._tape, self._view = head, Tape(weights), view
        self._maps, self._biases = [], []
        for index, each in enumerate(view.maps):
            (mean, spread), layer = weights[f"scale{index}"], weights[f"map{index}"]
            if each.shape[2] != len(mean):
                raise InkappError(
                    "The model was trained on other features. "
                    "Set INKAPP_DINO as it was then, or train the model again."
                )
            matrix = layer[:-1] / spread[:, None]
            flat = each.reshape(-1, each.shape[2]).astype(np.float32) @ matrix
            self._maps.append(flat.reshape(*each.shape[:2], -1))
            self._biases.append(layer[-1] - mean @ matrix)

    def __call__(self, at: Floats) -> Floats:
        return np.concatenate(
            [self._run(part) for part in np.array_split(at, len(at) // _CHUNK + 1)]
        )

    def _run(self, at: Floats) -> Floats:
        samples = self._head.blank(self._maps, len(at))
        self._head.sample(self._maps, at, samples, np.arange(len(at)))
        parts = []
        for each, bias in zip(samples, self._biases, strict=True):
            flat = each.reshape(len(at), -1)
            parts.append(Variable(np.add(flat, np.tile(bias, each.shape[1]), out=flat)))
        return self._head.top(self._tape, parts, notes_on(self._view, at), 0).value


def notes_on(view: View, at: Floats) -> Floats:
    """Say what samples cannot: a box's size and shape, and how the view was zoomed and turned."""
    notes = np.zeros((len(at), NOTES), np.float32)
    notes[:, :2] = 2 * np.log2(np.maximum(boxes.sides(at), 1) / 16)
    notes[:, 2], notes[:, 3 + view.turn] = view.level + 2, 1
    return notes


def moved(at: Floats, outputs: Floats) -> Floats:
    """Move the sides of boxes as a head's outputs say."""
    return boxes.at_least(at + _SIDE_UNIT * np.tile(boxes.sides(at), 2) * outputs[:, SIDES], 2)


def moves(at: Floats, wanted: Floats) -> Floats:
    """Return the outputs that would move boxes to others."""
    return np.asarray((wanted - at) / (_SIDE_UNIT * np.tile(boxes.sides(at), 2)))
