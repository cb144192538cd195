"""Learning where a stroke passes from one symbol to another."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.ink.graph.features import corner_features, corners
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.graph.truth import UNKNOWN, point_owners, true_cuts
from inkapp.ink.recognise.cuts import CornerNetwork, corner_logits
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.ink.train.augmentation import vary
from inkapp.learning.networks.autodiff import Adam, Tape, fit_scale, one_cycle
from inkapp.learning.probabilities import sigmoid
from inkapp.progress import Progress

PAGES, STEPS = 400, 1500
BATCH, CUTS_A_BATCH = 128, 24
RATE, DECAY = 4e-3, 1.0

CAUTION = 2.0
"""Added to every logit, as the partition can undo a needless cut but cannot make a missing one."""


def fit_cuts(drawings: Sequence[Drawing], progress: Progress) -> CornerNetwork | None:
    """Train the network that scores corners, if any stroke serves two symbols."""
    if not any(map(_shares_a_stroke, drawings)):
        return None
    random = np.random.default_rng(0)
    pages = islice(cycle(drawings), max(PAGES, len(drawings)))
    examples = [each for page in pages if (each := _corners_of(vary(page, random)))]
    if not any(is_cut.any() for _, is_cut in examples):
        return None
    features, is_cut = map(np.concatenate, zip(*examples, strict=True))
    # Cuts are rare, so they are drawn more often than they occur, and the bias is put right after.
    chances = np.where(is_cut, CUTS_A_BATCH / is_cut.sum(), BATCH / len(is_cut))
    weights = {"scale": fit_scale(features)}
    adam = Adam(weights, DECAY)
    for step, rows in enumerate(
        random.choice(len(is_cut), (STEPS, BATCH), p=chances / chances.sum())
    ):
        progress(step / STEPS, "Learning where to cut")
        tape = Tape(weights, random)
        logits = corner_logits(tape, features[rows])
        logits.receive((sigmoid(logits.value) - is_cut[rows, None]) / BATCH)
        adam.step(tape.gradients(), RATE * one_cycle(step / STEPS))
    weights["out"][-1] -= np.log(chances.max() / chances.min()) - CAUTION
    return CornerNetwork(weights)


def _corners_of(drawing: Drawing) -> tuple[Floats, Bools] | None:
    """Describe the corners of labelled ink, and tell which are cuts."""
    ink = Polylines.of(drawing.strokes)
    if not len(at := corners(ink)):
        return None
    owner = point_owners(ink, drawing.symbols)
    known = owner[at] != UNKNOWN
    return corner_features(ink, at)[known], np.isin(at, true_cuts(ink, owner, at))[known]


def _shares_a_stroke(drawing: Drawing) -> bool:
    strokes = [piece.stroke for symbol in drawing.symbols for piece in merge_pieces(symbol.pieces)]
    return len(set(strokes)) < len(strokes)
