"""Flowcharts that are rendered, spoiled like a photograph, traced and labelled.

python -m benchmarks.tracing
"""

from itertools import cycle

import cv2
import numpy as np

from benchmarks.drawings import evaluate, read
from benchmarks.figures import seconds, show
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.rendering import render
from inkapp.ink.strokes import Drawing
from inkapp.ink.tracing.labels import LabelledPoints
from inkapp.ink.train.training import fit
from inkapp.tasks.tracing import trace_picture

PICTURES = [(1000, 1), (1200, 2), (1600, 2), (1600, 3), (2000, 2), (2400, 5)]
"""The longest side and the pen's width, which the drawings take in turn."""


def photograph(rgb, random):
    """Fade and blur the ink, light the page unevenly, and add the sensor's noise."""
    height, width = rgb.shape[:2]
    darkness = (1 - rgb[..., 0] / np.float32(255)) * random.uniform(0.65, 1)
    darkness = cv2.GaussianBlur(darkness, (0, 0), random.uniform(0.6, 1.2) * max(rgb.shape) / 1600)
    light = cv2.resize(
        random.uniform(130, 240, (3, 3)), (width, height), None, 0, 0, cv2.INTER_CUBIC
    )
    grey = light * (1 - darkness) + random.normal(0, random.uniform(3, 9), darkness.shape)
    return cv2.cvtColor(grey.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def traced_pages(drawings):
    """Yield each drawing's rendering, and the strokes traced from a photograph of it."""
    random = np.random.default_rng(0)
    for drawing, (side, pen_width) in zip(drawings, cycle(PICTURES)):
        picture = render(drawing, side, pen_width)
        yield picture, trace_picture(photograph(picture.rgb, random))


def right_length(model, pages):
    """Return the share of the true ink's length whose nearest traced ink has the right class.

    Ink with no traced line within a pen's width and two pixels is wrong. Pages count by their
    length at one size.
    """
    recogniser, right, whole = Recogniser(model), 0, 0
    for picture, strokes in pages:
        truth = LabelledPoints.of(picture.drawing)
        labelled, side = truth.owners >= 0, max(picture.frame.shape)
        whole += labelled.sum() / side
        if strokes:
            found = Drawing(strokes, recogniser.predict(strokes).symbols)
            nearest = LabelledPoints.of(found).owners_near(truth.points, picture.pen_width + 2)
            agree = _classes(found)[nearest] == _classes(picture.drawing)[truth.owners]
            right += agree[labelled].sum() / side
    return right / whole


def _classes(drawing):
    return np.array([*(symbol.class_name for symbol in drawing.symbols), ""])


def main():
    model, val = fit(read("flowcharts/train")), read("flowcharts/val")
    share = right_length(model, traced_pages(val))
    show("flowcharts val, traced: ink length with the right class", 100 * share, "%", least=92)
    show("flowcharts val, pen-drawn: symbols", 100 * evaluate(model, val)["symbols"].share, "%")
    large = photograph(render(val[0], 4000, 8).rgb, np.random.default_rng(0))
    name = f"cleaning and tracing {large[..., 0].size / 1e6:.0f} megapixels"
    show(name, seconds(lambda: trace_picture(large), repeats=2), "s")


if __name__ == "__main__":
    main()
