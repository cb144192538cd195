"""Separating ink from paper: an Ising model over the pixels that the evidence leaves in doubt.

A scribble fixes its own pixels. Where it contradicts the evidence, it also shifts that around it.
"""

from collections.abc import Iterator
from copy import copy

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.resizing import Pixels
from inkapp.image.scans.evidence import STEPS, InkEvidence, read_evidence
from inkapp.image.scans.tiling import Tile, Window, tiles
from inkapp.inference.sampling.ising import Ising, MarkovChain, MetropolisHastings, SwendsenWang
from inkapp.learning.probabilities import sigmoid
from inkapp.progress import Progress, silent, stage

PAPER, INK = 0, 1

REACH = 96
"""A scribble is felt this many pixels away, and further where strokes are wide."""

JOINED = 24.0
APART = 2.0
"""The push in nats on what looks like the corrected pixels, if it touches them and if not."""

_AROUND = np.ones((5, 5), np.uint8)
_CROSSING = np.ones((13, 13), np.uint8)
"""A false stroke is followed through true ink of about this width."""


def corrected_odds(evidence: InkEvidence, scribbles: Ints) -> Pixels:
    """Return the evidence's odds, pushed around each scribble, fully for half the reach."""
    odds = evidence.odds.copy()
    reach = round(REACH * evidence.zoom)
    for label, sign in (PAPER, -1), (INK, 1):
        marked = (scribbles == label).view(np.uint8)
        for outline in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            top, left = max(0, y - reach), max(0, x - reach)
            window = np.s_[top : y + height + reach, left : x + width + reach]
            inside = np.zeros_like(marked[window])
            cv2.drawContours(inside, [outline], 0, (1,), cv2.FILLED, offset=(-left, -top))
            inked = evidence.odds[window] > 0
            wrong = (inside & marked[window]).view(bool) & (inked != label)
            if wrong.any():
                dark = cv2.blur(evidence.dark[window], (3, 3)) - np.float32(evidence.paper)
                if label == INK:
                    alike, paths = _as_dark(dark, wrong, evidence.strength)
                else:
                    alike = _as_faint(dark, wrong, evidence.strength) & inked
                    paths = cv2.dilate(alike.view(np.uint8), _CROSSING).view(bool) & inked
                push = sign * STEPS * alike * _push(paths, alike & wrong, reach)
                odds[window] = (odds[window] + push).clip(-127, 127)
    return odds


def _as_faint(dark: Floats, wrong: Bools, strength: float) -> Bools:
    """Find what is no darker than the false ink. Peaks are compared, so true ink keeps its rim."""
    peaks = cv2.dilate(dark, _AROUND)
    return np.asarray(peaks <= np.median(peaks[wrong]) + 0.15 * strength)


def _as_dark(dark: Floats, wrong: Bools, strength: float) -> tuple[Bools, Bools]:
    """Find what is about as dark as the missed ink, and what is at least that dark.

    The first leaves out darker strokes, which would swell, except where the missed ink meets them.
    Ink drawn on bare paper resembles nothing, or it would flood the page.
    """
    core, paper = np.quantile(dark[wrong], 0.85), np.median(dark)  # a brush also covers paper
    grain = np.median(np.abs(dark - paper))
    paths = dark > paper + max(0.55 * (core - paper), 4 * grain, 0.04 * strength)
    faint = paths & (cv2.dilate(dark, _AROUND) <= 2 * core)
    return paths & cv2.dilate(faint.view(np.uint8), _AROUND, iterations=2).view(bool), paths


def _push(paths: Bools, seeds: Bools, reach: int) -> Floats:
    """Return nats that fade with distance from the seeds, and are high where paths lead to them."""
    if not seeds.any():
        return np.zeros(paths.shape, np.float32)
    count, numbered = cv2.connectedComponents(paths.view(np.uint8))
    parts = np.asarray(numbered, np.int32)
    force = np.full(count, APART, np.float32)
    force[parts[seeds]] = JOINED
    distance = cv2.distanceTransform((~seeds).view(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(force[parts] * (2 - 2 * distance / reach).clip(0, 1))


SAMPLERS: tuple[type[MarkovChain], ...] = MetropolisHastings, SwendsenWang
DEFAULT_SAMPLER: type[MarkovChain] = SwendsenWang
SWEEPS = 50

TRUST = 0.8
"""The field is this share of the network's log odds, which already reflect a pixel's neighbours."""

COUPLING = 0.5
"""The nats that neighbours of equal darkness pay to differ."""

EDGE = 0.1
"""The step in darkness, as a share of the ink's strength, over which the coupling fades."""

SURE = 4 * COUPLING + 2
"""A pixel with a stronger field is held. Its neighbours could not turn it in the minimum cut."""

_RIM = 2.4
"""The sides of pixels that border a unit of a line's length, on average over its directions."""

_WORTH_ZOOMING = 1.15
_TILE = 1024
_MARGIN = 32
_RACE_SIDE = 384


class Scan:
    """A binariser for one picture of a page, which does once what does not depend on scribbles.

    `scribbles` are (h, w) integers: -1 unmarked, 0 paper, 1 ink. They are hard constraints.
    """

    def __init__(self, rgb: Pixels, progress: Progress = silent) -> None:
        if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
            raise ValueError(f"rgb must be (h, w, 3) uint8, not {rgb.shape} {rgb.dtype}")
        self._evidence = read_evidence(np.ascontiguousarray(rgb), progress)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._evidence.odds.shape

    def with_pen(self, width: float, most_zoom: float) -> "Scan":
        """Return the scan on a finer grid, if its lines are thinner than `width` pixels.

        Interpolated odds keep the gaps within small letters, which an enlarged mask has lost.
        """
        ink = (self._evidence.odds > 0).view(np.uint8)
        rims = sum(int(np.count_nonzero(np.diff(ink, axis=axis))) for axis in (0, 1))
        zoom = min(most_zoom, width * rims / (_RIM * max(1, int(ink.sum()))))
        if zoom < _WORTH_ZOOMING:
            return self
        finer = copy(self)
        finer._evidence = self._evidence.enlarged(zoom)
        return finer

    def ink(self, scribbles: Ints | None = None, progress: Progress = silent) -> Bools:
        """Return the (h, w) most probable ink."""
        ink = np.empty(self.shape, bool)
        for tile, field, free, model, step in self._tiles(scribbles, progress, "Cutting"):
            labels = field > 0
            labels[free] = model.most_probable(step)
            ink[tile.own] = labels[tile.kept]
        return ink

    def confidence(
        self, scribbles: Ints | None = None, progress: Progress = silent, sweeps: int = SWEEPS
    ) -> Floats:
        """Return the (h, w) float32 posterior probability of ink. It is repeatable."""
        confidence = np.empty(self.shape, np.float32)
        random = np.random.default_rng(0)
        for tile, field, free, model, step in self._tiles(scribbles, progress, "Sampling"):
            chances = sigmoid(field / TRUST)
            chain = DEFAULT_SAMPLER(model, model.field > 0, random)
            chances[free] = chain.marginals(sweeps, step)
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
