"""Cleaning scans: accuracy, speed, and how well the two samplers mix.

python -m benchmarks.scans
"""

import time

import cv2
import numpy as np
from PIL import Image

from benchmarks.figures import DATA, show
from inkapp.image.scans.binarisation import SAMPLERS, Scan


def pages():
    """Return each page with its true ink. Those at even places are the tuning half."""
    return [
        (
            np.array(Image.open(path).convert("RGB")),
            np.array(Image.open(DATA / "scans/masks" / path.name).convert("L")) < 128,
        )
        for path in sorted((DATA / "scans/images").iterdir())
    ]


def f_measure(ink, truth):
    return 200 * np.sum(ink & truth) / (ink.sum() + truth.sum())


def accuracy(found):
    Scan(found[0][0]).confidence()
    Scan(found[0][0]).ink()
    scores, cleaning, sampling = [], 0.0, 0.0
    for rgb, truth in found:
        start = time.perf_counter()
        scan = Scan(rgb)
        ink = scan.ink()
        cleaned = time.perf_counter()
        scan.confidence()
        cleaning += cleaned - start
        sampling += time.perf_counter() - cleaned
        scores.append(f_measure(ink, truth))
    megapixels = sum(truth.size for _, truth in found) / 1e6
    show("scans: mean F-measure", np.mean(scores), "%", least=91)
    show("scans: mean F-measure, tuning half", np.mean(scores[::2]), "%")
    show("scans: mean F-measure, unseen half", np.mean(scores[1::2]), "%", least=91)
    show("scans: cleaning a megapixel", cleaning / megapixels, "s", most=0.5)
    show("scans: confidence for a megapixel", sampling / megapixels, "s")


def resolutions(found):
    for zoom, method in (0.5, cv2.INTER_AREA), (3, cv2.INTER_CUBIC):
        scores = []
        for rgb, truth in found:
            ink = Scan(cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=method)).ink()
            scaled = cv2.resize(truth.astype(np.float32), ink.shape[::-1]) >= 0.5
            scores.append(f_measure(ink, scaled))
        show(f"scans: mean F-measure, unseen half at {zoom:g}x", np.mean(scores), "%")


def effective_samples(chain, sweeps=1000, batch=50):
    """Return independent samples a second, from batch means of all the pixels' labels."""
    chain.marginals(batch)
    sums, spent = np.zeros((sweeps // batch, len(chain.labels))), 0.0
    for sweep in range(sweeps):
        start = time.process_time()
        chain.sweep()
        spent += time.process_time() - start
        sums[sweep // batch] += chain.labels
    means = sums / batch
    chances = means.mean(axis=0)
    return len(means) * np.sum(chances * (1 - chances)) / means.var(axis=0, ddof=1).sum() / spent


def mixing(found):
    models = [Scan(rgb).busiest() for rgb, _ in found]
    for sampler in SAMPLERS:
        chains = (sampler(each, each.field > 0, np.random.default_rng(0)) for each in models)
        rate = np.median([effective_samples(chain) for chain in chains])
        show(f"scans: effective samples a second, {sampler.name}", rate, "")


if __name__ == "__main__":
    everything = pages()
    accuracy(everything)
    resolutions(everything[1::2])
    mixing(everything[::6])
