"""What is fitted on drawings that the network has not learned from, where it is not too sure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkapp.arrays import Floats
from inkapp.inference.junction_tree import Partition
from inkapp.inference.partitions import Constraints
from inkapp.ink.examples import fit_weights
from inkapp.ink.model import InkModel
from inkapp.ink.pages import MeasuredPage
from inkapp.ink.potentials import Evidence
from inkapp.ink.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.ink.truth import point_owners, true_partition
from inkapp.learning.calibration import UNCALIBRATED, calibrate
from inkapp.progress import Progress

SHARE = 0.15
MOST = 40


def hold_out(drawings: Sequence[Drawing]) -> tuple[list[Drawing], list[Drawing]]:
    """Split drawings into most and a few, by whole writers if that can be done."""
    wanted = min(MOST, max(1, round(SHARE * len(drawings))))
    writers = [drawing.writer or index for index, drawing in enumerate(drawings)]
    held: list[int] = []
    for writer in list(dict.fromkeys(writers))[::-2]:
        own = [index for index, each in enumerate(writers) if each == writer]
        if len(held) + len(own) <= 1.3 * wanted:
            held += own
    held = held or list(range(0, len(drawings), len(drawings) // wanted))
    return [d for i, d in enumerate(drawings) if i not in held], [drawings[i] for i in held]


def scored_page(model: InkModel, drawing: Drawing) -> tuple[Evidence, Partition]:
    page = MeasuredPage(replace(model, earlier=None), drawing.strokes)
    page.cut_at(np.empty(0, np.int64))
    owners = point_owners(page.ink, drawing.symbols)
    truth = true_partition(page.graph, owners, drawing.symbols, model.classes)
    return page.evidence(Constraints.none(len(page.graph))), truth


def weigh(
    model: InkModel, drawings: Sequence[Drawing], learner: str, progress: Progress
) -> InkModel:
    """Fit the conditional model's weights, under a prior centred on those that it has."""
    pages = [scored_page(model, drawing) for drawing in drawings]
    return replace(model, weights=fit_weights(pages, model.weights, learner, progress))


def usual_calibration(experience: int) -> Floats:
    """Return what suits a network that was trained in full on this many drawings.

    It was fitted on unseen writers of flowcharts, circuits and coursework, which agreed. Drawings
    that are held out for a while do worse: the network grows twice as sure once it has them too.
    """
    return np.array([0.43, 0.3 * np.log(min(experience, 300)) - 1.5])


def calibrate_on(model: InkModel, drawings: Sequence[Drawing], freedom: float) -> InkModel:
    """Move the model's confidence towards how often its suggestions for unseen ink are right."""
    recogniser = Recogniser(replace(model, calibration=UNCALIBRATED, earlier=None))
    chances, right = [], []
    for drawing in drawings:
        true = {(symbol.class_name, merge_pieces(symbol.pieces)) for symbol in drawing.symbols}
        labelled = {piece.stroke for _, pieces in true for piece in pieces}
        for symbol in recogniser.recognise(drawing.strokes).symbols:
            if any(piece.stroke in labelled for piece in symbol.pieces):
                chances.append(symbol.confidence)
                right.append((symbol.class_name, symbol.pieces) in true)
    found = calibrate(np.array(chances), np.array(right, bool), model.calibration, freedom)
    return replace(model, calibration=found)
