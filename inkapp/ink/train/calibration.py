"""Making an ink model's confidence mean how often it is right."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.strokes import Drawing, merge_pieces
from inkapp.learning.probabilities import UNCALIBRATED, calibrate


def usual_calibration(experience: int) -> Floats:
    """Return what suits a network that was trained in full on this many drawings.

    It was fitted on unseen writers of circuits and coursework, from a prior that had seen neither.
    Drawings that are held out for a while do worse: the network grows surer once it has them too.
    """
    return np.array([0.52, 0.33 * np.log(min(experience, 300)) - 1.5])


def calibrate_on(model: InkModel, drawings: Sequence[Drawing], freedom: float) -> InkModel:
    """Move the model's confidence towards how often its suggestions for unseen ink are right."""
    recogniser = Recogniser(replace(model, calibration=UNCALIBRATED, earlier=None))
    chances, right = [], []
    for drawing in drawings:
        true = {(symbol.class_name, merge_pieces(symbol.pieces)) for symbol in drawing.symbols}
        labelled = {piece.stroke for _, pieces in true for piece in pieces}
        for symbol in recogniser.predict(drawing.strokes).symbols:
            if any(piece.stroke in labelled for piece in symbol.pieces):
                chances.append(symbol.confidence)
                right.append((symbol.class_name, symbol.pieces) in true)
    found = calibrate(np.array(chances), np.array(right, bool), model.calibration, freedom)
    return replace(model, calibration=found)
