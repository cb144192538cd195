"""Cleaning scans: accuracy on old pages and on sketches, speed, and how well the two samplers mix.

python -m benchmarks.scans
"""

import time

import cv2
import numpy as np
from PIL import Image

from benchmarks.drawings import read
from benchmarks.figures import DATA, seconds, show
from inkapp.image.scans import find_ink
from inkapp.image.scans.binarisation import SAMPLERS, Scan
from inkapp.ink.rendering import render
from tools.made_photographs import PAPERS, photographed
from tools.scan_examples import real_sketches, zones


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


def share_near(mask, other, reach):
    return cv2.dilate(other.view(np.uint8), np.ones((2 * reach + 1,) * 2))[mask].sum() / max(
        1, mask.sum()
    )


def photographed_sketches():
    """Judge by the annotations of writers that the network has not seen, all on squared paper."""
    kept, stray = [], []
    for rgb, annotations in real_sketches(unseen=True):
        ink, (near, _, lines) = Scan(rgb).ink(), zones(rgb.shape, annotations)
        kept.append(share_near(lines, ink, 8))
        stray.append(1 - share_near(ink, near, 0))
    show("bpmn, unseen writers: annotated lines with ink", 100 * np.mean(kept), "%")
    show("bpmn, unseen writers: ink away from all annotations", 100 * np.mean(stray), "%")


def made_sketches(drawings):
    random = np.random.default_rng(0)
    for paper in PAPERS:
        shares = []
        for drawing in drawings:
            picture = render(drawing, 1200)
            rgb, homography = photographed(picture.ink, random, paper)
            truth = (
                cv2.warpPerspective(picture.ink.view(np.uint8), homography, rgb.shape[1::-1]) > 0
            )
            ink = Scan(rgb).ink()
            shares.append((share_near(truth, ink, 2), share_near(ink, truth, 2)))
        for name, share in zip(("ink found", "precision"), np.mean(shares, axis=0), strict=True):
            show(f"flowcharts printed on {paper} paper: {name}", 100 * share, "%")
    large = cv2.resize(photographed(picture.ink, random, "squared")[0], (3000, 4000))
    show(
        "the ink of a 12 MP photograph", seconds(lambda: find_ink(large), repeats=2), "s", most=0.8
    )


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
    photographed_sketches()
    made_sketches(read("flowcharts/val")[::10])
    mixing(everything[::6])
