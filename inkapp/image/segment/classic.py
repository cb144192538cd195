"""The built-in engine: a small network weighs the cues for each region, over a few rounds."""

from functools import cache, lru_cache
from importlib.resources import files
from math import sqrt

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.image.resizing import Pixels
from inkapp.image.segment.cues import WORKING_PIXELS, LabelCues, OneVsRest, PictureCues
from inkapp.image.segment.engine import Evidence, PixelBox, Prompt
from inkapp.learning import archive
from inkapp.learning.networks.autodiff import Tape, Variable, Weights
from inkapp.learning.probabilities import sigmoid

ROUNDS = 3
"""Each round after the first estimates the appearance again, from the one before."""

WEIGHT = 10.0
"""A boundary's cost at the working size. In a smaller view, an object has less area to pay it."""

COLOUR = 0.35
"""How much a pixel's own colour counts beside its region's score."""

BLUR = 1.5
SURE = 3.0

MARGIN = 0.3
"""How far around a box the engine looks, as a share of the box's size."""


class ClassicEngine:
    """The segmentation engine that needs no download: a small network over classical cues."""

    def __init__(self, rgb: Pixels, weights: Weights | None = None) -> None:
        self._whole = PixelBox(0, 0, rgb.shape[1], rgb.shape[0])
        self._tape = Tape(built_in_weights() if weights is None else weights)
        self.picture_cues = lru_cache(3)(lambda window: PictureCues(rgb[window.slices]))

    def evidence(self, prompt: Prompt) -> Evidence:
        """Look at the whole picture or around the box, then closer if the object is tiny."""
        window = self.window_for(prompt)
        costs = self._costs(prompt, window)
        if prompt.background and np.prod(window.shape) > 4 * WORKING_PIXELS:
            x, y, width, height = cv2.boundingRect(costs.argmin(axis=2).astype(np.uint8))
            if 0 < 40 * width * height < costs[..., 0].size:
                zoom = window.shape[1] / costs.shape[1]
                found = np.array([x, y, x + width, y + height]) * zoom + window[:2] * 2
                window = self._around(PixelBox(*found.astype(int)), prompt, margin=1.0)
                costs = self._costs(prompt, window)
        weight = WEIGHT * sqrt(min(costs[..., 0].size / WORKING_PIXELS, 1))
        return Evidence(costs, window, weight, one_object=prompt.is_object)

    def window_for(self, prompt: Prompt) -> PixelBox:
        return self._around(prompt.box, prompt, MARGIN) if prompt.box else self._whole

    def _around(self, box: PixelBox, prompt: Prompt, margin: float) -> PixelBox:
        """Widen a box to hold the marks of objects, then by a margin, within the picture."""
        marks = prompt.marks
        points = np.column_stack([marks.x, marks.y])[marks.label > 0]
        low, high = np.vstack([points, box[:2]]).min(0), np.vstack([points + 1, box[2:]]).max(0)
        pad = int(margin * (high - low).mean()) + 2
        return PixelBox(
            *np.maximum(low - pad, 0).tolist(), *np.minimum(high + pad, self._whole[2:]).tolist()
        )

    def _costs(self, prompt: Prompt, window: PixelBox) -> Floats:
        picture = self.picture_cues(window)
        odds = [self._odds(picture, each) for each in one_vs_rest(prompt, window, picture.shape)]
        if len(odds) < prompt.labels:
            odds.insert(0, np.zeros_like(odds[0]))
        return -np.dstack(odds)

    def _odds(self, picture: PictureCues, task: OneVsRest) -> Floats:
        """Return each pixel's log odds of having the label."""
        cues = LabelCues(picture, task)
        logits = region_logits(self._tape, f"{cues.kind}0", cues.first()).value[:, 0]
        for index in range(1, ROUNDS):
            logits = region_logits(
                self._tape, f"{cues.kind}{index}", cues.after(sigmoid(logits))
            ).value[:, 0]
        return pixel_odds(picture, logits)


def pixel_odds(picture: PictureCues, logits: Floats) -> Floats:
    """Soften the regions' logits, and add what each pixel's own colour says."""
    chances = sigmoid(logits)
    colour = picture.colour_odds(chances**2, (1 - chances) ** 2).astype(np.float32)
    regional = logits.clip(-SURE, SURE).astype(np.float32)[picture.regions.index]
    blurred = cv2.GaussianBlur(regional, (0, 0), BLUR)
    return np.asarray(blurred + COLOUR * colour[picture.palette.index])


def one_vs_rest(prompt: Prompt, window: PixelBox, shape: tuple[int, int]) -> list[OneVsRest]:
    """Set each label against the rest. The background is whatever no other label claims."""
    marks = prompt.marks.drawn(window, shape)
    box = prompt.box and prompt.box.drawn(window, shape)
    return [
        OneVsRest(marks == label, (marks >= 0) & (marks != label), box, prompt.is_object)
        for label in range(prompt.background, prompt.labels)
    ]


def region_logits(tape: Tape, name: str, features: Floats) -> Variable:
    """Turn the regions' cues into their logits, by the network for one kind and round."""
    cues = tape.standardised(f"{name}.scale", features, noise=0.3)
    return tape.dense(f"{name}.logit", tape.relu(tape.dense(f"{name}.hidden", cues, 48)), 1)


@cache
def built_in_weights() -> Weights:
    data = (files("inkapp.resources") / "classic.model").read_bytes()
    with archive.unpacked(data, "cues") as (_, arrays):
        return archive.part("weights", arrays)
