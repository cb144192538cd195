"""Train the ranker of a click's readings: `python -m tools.train_readings`.

It learns from every other COCO and GrabCut photograph, from the `train` halves of the scenes and
the nuclei, and from made trays of like things. The coins are left out. Needs the extra `neural`.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import softmax

from benchmarks import instances
from benchmarks.instances import Instances
from inkapp.arrays import Floats
from inkapp.image.segment.neural import DEFAULT_MODEL
from inkapp.image.segment.readings import Readings, log_odds, mask_iou
from inkapp.image.segment.sam import Sam
from inkapp.learning import archive
from inkapp.learning.networks.autodiff import Adam, Tape, Weights, fit_scale, one_cycle
from inkapp.progress import silent

STEPS, BATCH = 600, 64
TEMPERATURE = 0.1
"""A reading whose IoU is higher by this much should be e times as likely."""

EVERY_OTHER = slice(0, None, 2)


class Click(NamedTuple):
    """A simulated click: the features of its readings, and their IoUs with the object."""

    features: Floats
    ious: Floats


def clicks(
    pictures: Iterable[Instances], strays: int, most: int, seed_step: int = 1
) -> Iterator[Click]:
    """Click on up to `most` objects a picture: at the deepest point, and at `strays` others."""
    for seed, picture in zip(count(0, seed_step), pictures):
        if not picture.masks:
            continue
        sam, random = Sam(picture.rgb, DEFAULT_MODEL, silent), np.random.default_rng(seed)
        for mask in picture.masks[:: -(-len(picture.masks) // most)]:
            anywhere = [instances.anywhere(mask, random) for _ in range(strays)]
            for place in instances.deepest(mask), *anywhere:
                logits, scores = sam.decode([(*place, True)], several=True)
                readings = Readings.of(logits, scores, place, mask.shape)
                found = (cv2.resize(each, mask.shape[::-1]) > 0 for each in readings.logits)
                yield Click(readings.features, np.array([mask_iou(each, mask) for each in found]))


def fit(kinds: Sequence[tuple[float, Sequence[Click]]]) -> Weights:
    """Minimise the listwise cross-entropy. Each kind of picture has the share that it is given."""
    examples = [click for _, own in kinds for click in own]
    chances = np.array([share / len(own) for share, own in kinds for _ in own])
    weights = {"scale": fit_scale(np.vstack([each.features for each in examples]))}
    adam, random = Adam(weights, decay=1), np.random.default_rng(0)
    for step in range(STEPS):
        batch = [examples[i] for i in random.choice(len(examples), BATCH, p=chances / sum(chances))]
        tape = Tape(weights, random)
        odds = log_odds(tape, np.vstack([each.features for each in batch]))
        parts = np.split(odds.value[:, 0], np.cumsum([len(each.ious) for each in batch])[:-1])
        pairs = zip(parts, batch, strict=True)
        errors = [softmax(own) - softmax(each.ious / TEMPERATURE) for own, each in pairs]
        odds.receive(np.concatenate(errors, dtype=np.float32)[:, None])
        adam.step(tape.gradients(), 0.01 * one_cycle(step / STEPS))
    return weights


if __name__ == "__main__":
    trained = fit(
        [
            (4, [*clicks(instances.coco(EVERY_OTHER), 1, 99, seed_step=2)]),
            (3, [*clicks(instances.grabcut(EVERY_OTHER), 3, 1, seed_step=2)]),
            (0.7, [*clicks(instances.nuclei("train", slice(8)), 1, 8)]),
            (1, [*clicks(instances.trays(8), 1, 6)]),
            (1.5, [*clicks(instances.scenes("train"), 2, 4)]),
        ]
    )
    path = Path(__file__).parents[1] / "resources" / "readings.model"
    path.write_bytes(archive.pack("readings", {}, archive.nest({"weights": trained})))
