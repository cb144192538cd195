"""Train the network of the classic segmenter, and write resources/classic.model.

    python -m tools.train_classic

It learns from every other GrabCut photograph and from the training scenes, with the real prompts
and simulated ones. The remaining photographs stay unseen.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.figures import DATA
from benchmarks.grabcut import photographs
from inkapp.arrays import Floats, Ints
from inkapp.image.resizing import Pixels
from inkapp.image.segment.classic import ROUNDS, ClassicEngine, one_vs_rest, region_logits
from inkapp.image.segment.cues import LabelCues
from inkapp.image.segment.engine import read_prompt
from inkapp.learning import archive
from inkapp.learning.networks.autodiff import Adam, Tape, Weights, fit_scale, one_cycle
from inkapp.learning.probabilities import sigmoid

FOLDS = 4
STEPS = 3000

random = np.random.default_rng(0)


@dataclass
class Example:
    cues: LabelCues
    targets: Ints
    fold: int


def stroke(region: Pixels, length: float) -> Pixels:
    """Draw a line through a region, keeping away from its edge."""
    depth = cv2.distanceTransform(np.pad(region, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    y, x = np.nonzero(depth >= random.uniform(0.3, 0.8) * depth.max())
    at, angle = random.integers(len(x)), random.uniform(0, np.pi)
    half = length * np.hypot(*region.shape) / 2 * np.array([np.cos(angle), np.sin(angle)])
    ends = (np.array([x[at], y[at]]) + np.array([-half, half])).astype(int).tolist()
    line = cv2.line(np.zeros(region.shape, np.uint8), *ends, 1, 3)
    return (line > 0) & (depth >= min(5, 0.3 * depth.max()))


def scribbles_on(truth: Ints, own: int, rival: int) -> Ints:
    """Scribble on the object, and on the background around it."""
    marks = np.full(truth.shape, -1, np.int8)
    away = cv2.distanceTransform((truth != 1).astype(np.uint8), cv2.DIST_L2, 3)
    around = (truth == 0) & (away < random.uniform(0.1, 0.3) * np.hypot(*truth.shape))
    for label, region, count in (1, truth == 1, own), (0, around, rival):
        for _ in range(count if region.any() else 0):
            marks[stroke(region, random.uniform(0.1, 0.35))] = label
    return marks


def simulated(truth: Ints) -> list[dict[str, object]]:
    x, y, width, height = cv2.boundingRect((truth == 1).astype(np.uint8))
    margins = random.uniform(0.3, 1, (4, 4)) * random.uniform(2, 40, (4, 1)) * (-1, -1, 1, 1)
    boxes = np.array([x, y, x + width, y + height]) + margins
    dots = [np.argwhere(stroke(truth == each, 0))[0][::-1] for each in (1, 1, 0)]
    clicks = [(*dot, label) for dot, label in zip(dots, (1, 1, 0), strict=True)]
    return [
        {"scribbles": scribbles_on(truth, 1, 3)},
        {"scribbles": scribbles_on(truth, *random.integers((2, 2), (6, 8)))},
        {"scribbles": scribbles_on(truth, random.integers(1, 3), random.integers(2))},
        {"clicks": clicks[: random.integers(1, 4)]},
        {"box": boxes[0], "scribbles": scribbles_on(truth, 1, random.integers(2))},
        {"box": boxes[1]},
        {"box": boxes[2]},
        {"box": boxes[3], "scribbles": scribbles_on(truth, 0, random.integers(2))},
    ]


def examples(rgb: Pixels, truth: Ints, prompts: list[dict], fold: int) -> Iterator[Example]:
    engine = ClassicEngine(rgb, weights={})
    for stated in prompts:
        arguments = (stated.get(name) for name in ("scribbles", "box", "clicks"))
        prompt, classes = read_prompt(truth.shape, *arguments)
        window = engine.window_for(prompt)
        scene = engine.picture_cues(window)
        seen = cv2.resize(truth[window.slices], scene.shape[::-1], interpolation=cv2.INTER_NEAREST)
        asked = one_vs_rest(prompt, window, scene.shape)
        for name, question in zip(classes[-len(asked) :], asked, strict=False):
            own, known = scene.regions.means(np.dstack([seen == name, seen >= 0])).T
            cues = LabelCues(scene, question)
            yield Example(cues, np.where((known < 0.6) | cues.rival, -1, own > known / 2), fold)


def from_photographs() -> Iterator[Example]:
    for fold, photo in enumerate(photographs()[::2]):
        real = {"scribbles": photo.scribbles1}, {"scribbles": photo.scribbles2}, {"box": photo.box}
        for view in np.asarray, lambda array: np.ascontiguousarray(array.swapaxes(0, 1)[::-1]):
            prompts = (
                [*real]
                if view is np.asarray
                else [{"scribbles": view(r["scribbles"])} for r in real[:2]]
            )
            truth = view(photo.truth).astype(np.int16)
            yield from examples(view(photo.rgb), truth, prompts + simulated(truth), fold)


def from_scenes() -> Iterator[Example]:
    """Scenes teach prompts with several classes, and objects that the photographs lack."""
    for fold, path in enumerate(sorted((DATA / "scenes/train/images").iterdir())):
        rgb = np.array(Image.open(path).convert("RGB"))
        mask = np.array(Image.open(DATA / "scenes/train/masks" / f"{path.stem}.png")).astype(
            np.int16
        )
        truth = np.where((mask == 255) | (mask == 0), -1, mask)
        names = [name for name in np.unique(truth[truth > 0]) if (truth == name).mean() > 0.03]
        if len(names) < 2:
            continue
        marks = np.full(truth.shape, -1, np.int8)
        for name in names * 2:
            marks[stroke(truth == name, random.uniform(0.1, 0.4))] = name
        yield from examples(rgb, truth, [{"scribbles": marks}], fold)
        middle = cv2.erode(np.ones(mask.shape, np.uint8), None, iterations=10, borderValue=0) > 0
        name = max(names, key=lambda name: middle[truth == name].mean())
        truth = np.where(truth < 0, -1, truth == name).astype(np.int16)
        yield from examples(rgb, truth, simulated(truth)[:4], fold)


def fit(name: str, features: Floats, targets: Ints) -> Weights:
    rows = np.flatnonzero(targets >= 0)
    weights = {f"{name}.scale": fit_scale(features[::9])}
    adam = Adam(weights, decay=0.3)
    for step in range(STEPS):
        batch, tape = random.choice(rows, 256), Tape(weights, random)
        logits = region_logits(tape, name, features[batch])
        logits.receive((sigmoid(logits.value) - targets[batch, None]).astype(np.float32))
        adam.step(tape.gradients(), 0.01 * one_cycle(step / STEPS))
    return weights


def train(found: list[Example]) -> tuple[Weights, list[Floats]]:
    """Return the weights, and each example's logits from networks that never saw its picture."""
    sizes = [len(each.targets) for each in found]
    targets = np.concatenate([each.targets for each in found])
    folds = np.repeat([each.fold % FOLDS for each in found], sizes)
    weights: Weights = {}
    logits: list[Floats] = []
    for index in range(ROUNDS):
        name = f"{found[0].cues.kind}{index}"
        rows = [e.cues.after(sigmoid(own)) for e, own in zip(found, logits, strict=False)]
        features = np.vstack(rows or [each.cues.first() for each in found], dtype=np.float32)
        weights |= fit(name, features, targets)
        unseen = np.empty(len(targets))
        for fold in range(FOLDS):
            others = Tape(fit(name, features, np.where(folds == fold, -1, targets)))
            unseen[folds == fold] = region_logits(others, name, features[folds == fold]).value[:, 0]
        logits = np.split(unseen, np.cumsum(sizes)[:-1])
    return weights, logits


if __name__ == "__main__":
    everything = [*from_photographs(), *from_scenes()]
    trained: Weights = {}
    for kind in "marks", "box":
        trained |= train([each for each in everything if each.cues.kind == kind])[0]
    path = Path(__file__).parents[1] / "resources" / "classic.model"
    path.write_bytes(archive.pack("cues", {}, archive.nest({"weights": trained})))
