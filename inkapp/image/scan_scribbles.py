"""How a scribble that contradicts the evidence changes the evidence around it."""

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.resizing import Pixels
from inkapp.image.scan_evidence import STEPS, InkEvidence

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
