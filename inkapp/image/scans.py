"""Separating ink from paper: an Ising model over the pixels that the evidence leaves in doubt."""

from collections.abc import Iterator

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.resizing import Pixels
from inkapp.image.scan_evidence import STEPS, read_evidence
from inkapp.image.scan_scribbles import INK, PAPER, corrected_odds
from inkapp.image.scan_tiles import Tile, Window, tiles
from inkapp.inference.ising import Ising
from inkapp.inference.ising_samplers import Chain, MetropolisHastings, SwendsenWang
from inkapp.learning.forest import sigmoid
from inkapp.progress import Progress, silent, stage

SAMPLERS: tuple[type[Chain], ...] = MetropolisHastings, SwendsenWang
DEFAULT_SAMPLER: type[Chain] = SwendsenWang
SWEEPS = 50

TRUST = 0.8
"""The field is this share of the network's log odds, which already reflect a pixel's neighbours."""

COUPLING = 0.5
"""The nats that neighbours of equal darkness pay to differ."""

EDGE = 0.1
"""The step in darkness, as a share of the ink's strength, over which the coupling fades."""

SURE = 4 * COUPLING + 2
"""A pixel with a stronger field is held. Its neighbours could not turn it in the minimum cut."""

_TILE = 1024
_MARGIN = 32
_RACE_SIDE = 384


class Scan:
    """A picture of a page, with the work that does not depend on scribbles done once.

    `scribbles` are (h, w) integers: -1 unmarked, 0 paper, 1 ink. They are hard constraints.
    """

    def __init__(self, rgb: Pixels, progress: Progress = silent) -> None:
        if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
            raise ValueError(f"rgb must be (h, w, 3) uint8, not {rgb.shape} {rgb.dtype}")
        self.shape = rgb.shape[0], rgb.shape[1]
        self._evidence = read_evidence(np.ascontiguousarray(rgb), progress)

    def ink(self, scribbles: Ints | None = None, progress: Progress = silent) -> Bools:
        """Return the (h, w) most probable ink."""
        ink = np.empty(self.shape, bool)
        for tile, field, free, model, step in self._tiles(scribbles, progress, "Cutting"):
            labels = field > 0
            labels[free] = model.most_probable(step)
            ink[tile.own] = labels[tile.kept]
        return ink

    def confidence(self, scribbles: Ints | None = None, progress: Progress = silent) -> Floats:
        """Return the (h, w) float32 posterior probability of ink. It is repeatable."""
        confidence = np.empty(self.shape, np.float32)
        random = np.random.default_rng(0)
        for tile, field, free, model, step in self._tiles(scribbles, progress, "Sampling"):
            chances = sigmoid(field / TRUST)
            chain = DEFAULT_SAMPLER(model, model.field > 0, random)
            chances[free] = chain.marginals(SWEEPS, step)
            confidence[tile.own] = chances[tile.kept]
        return confidence

    def race(
        self, scribbles: Ints | None = None, seconds: float = 1.0, progress: Progress = silent
    ) -> dict[str, Floats]:
        """Run each sampler for `seconds` from the same random start, on the `busiest` model.

        Return each one's (n, 2) seconds and energies. An energy is in nats above the least.
        """
        model = self.busiest(scribbles)
        least = model.energy(model.most_probable())
        random = np.random.default_rng(0)
        start = random.random(len(model.field)) < 0.5
        traces = {}
        for index, sampler in enumerate(SAMPLERS):
            sampler(model, start, random).sweep()  # loading a kernel is no part of the race
            step = stage(progress, index / len(SAMPLERS), (index + 1) / len(SAMPLERS))
            trace = sampler(model, start, random).energy_trace(seconds, step)
            traces[sampler.name] = trace - (0, least)
        return traces

    def busiest(self, scribbles: Ints | None = None) -> Ising:
        """Return the model of the small part of the picture that has the most pixels in doubt."""
        odds = self._odds(scribbles)
        windows = [tile.own for tile in tiles(self.shape, _RACE_SIDE)]
        window = max(windows, key=lambda each: np.sum(np.abs(_field(odds, scribbles, each)) < SURE))
        return self._model(_field(odds, scribbles, window), window)[1]

    def _tiles(
        self, scribbles: Ints | None, progress: Progress, doing: str
    ) -> Iterator[tuple[Tile, Floats, Bools, Ising, Progress]]:
        """Yield each tile with its field, its pixels in doubt, their model, and its progress."""
        odds = self._odds(scribbles)
        parts = tiles(self.shape, _TILE, _MARGIN)
        for index, tile in enumerate(parts):
            step = stage(progress, index / len(parts), (index + 1) / len(parts))
            step(0, doing)
            field = _field(odds, scribbles, tile.seen)
            yield tile, field, *self._model(field, tile.seen), step

    def _odds(self, scribbles: Ints | None) -> Pixels:
        if scribbles is None:
            return self._evidence.odds
        if scribbles.shape != self.shape:
            raise ValueError(f"scribbles must have the shape {self.shape}, not {scribbles.shape}")
        if scribbles.min() < -1 or scribbles.max() > INK:
            raise ValueError("scribbles must be -1 (unmarked), 0 (paper) or 1 (ink)")
        return corrected_odds(self._evidence, scribbles)

    def _model(self, field: Floats, window: Window) -> tuple[Bools, Ising]:
        dark = self._evidence.dark[window] / np.float32(EDGE * self._evidence.strength)
        down, right = (COUPLING / (1 + np.diff(dark, axis=axis) ** 2) for axis in (0, 1))
        free = np.abs(field) < SURE
        return free, Ising.on_grid(field, down, right, free)


def _field(odds: Pixels, scribbles: Ints | None, window: Window) -> Floats:
    field: Floats = odds[window] * np.float32(TRUST / STEPS)
    if scribbles is not None:
        field[scribbles[window] == PAPER] = -np.inf
        field[scribbles[window] == INK] = np.inf
    return field
