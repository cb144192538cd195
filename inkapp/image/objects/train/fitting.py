"""Fitting and updating a detector: what it looks at, for how long, and how it is calibrated.

A detector is tested on a picture before it learns from it. Those outcomes calibrate its scores.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from math import ceil, prod, sqrt
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry import Box
from inkapp.geometry.conversion import kind_of
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import Detection, Lazy, MarkedPicture, extents
from inkapp.image.objects.detector import SHAPES, Detector
from inkapp.image.objects.features import features_for
from inkapp.image.objects.heads import CLASSES
from inkapp.image.objects.measures import match_boxes
from inkapp.image.objects.preset import NO_PRESET
from inkapp.image.objects.pyramid import Pyramid
from inkapp.image.objects.train.lesson_cache import LESSONS
from inkapp.image.objects.train.lessons import Lesson, lessons_of
from inkapp.image.objects.train.trainer import Trainer
from inkapp.progress import Progress, silent, stage
from inkapp.threads import in_threads


class Effort(NamedTuple):
    """How many rounds each head is trained for, and how many pixels are mined for mistakes."""

    proposer: int
    refiner: int
    mined: float


SIZE, SIZE_IN_CONTEXT = 36, 56
LARGE = 0.12
"""Objects of this share of their pictures' sides are seen in context, and at a larger size."""

UPDATE = Effort(8, 6, 8e6)
UPDATE_PIXELS = 2.5e6
"""What an update looks at of its new pictures, in all."""

RECALLED, RECALLED_PIXELS = 3, 0.35e6
"""How many earlier pictures that are not cached an update reads again, and its pixels of each."""

MOST_RECALLED, HELD_A_CLASS = 6, 3
"""It reads more, up to this many, while some class has fewer pictures than that in the cache."""

FAIR_SAMPLE, NEW_CLASS_COVERAGE = 30, 0.8
"""So many pictures stand for any number. With a new class, the coverage is at least the second."""

FIT_PIXELS, FIT_PIXELS_EACH = 32e6, (0.4e6, 3e6)
"""What a fit holds at once, and the least and most of that for a picture."""

FIT = Effort(5, 10, 25e6)
"""For each half of a fit on ten pictures. It grows as the root of their number."""

HELD_OUT_ONE_IN, MOST_TESTED = 4, 12
KEPT_OUTCOMES, OUTCOMES_A_PICTURE, KEPT_SIZES = 400, 60, 100


def fit(
    pictures: Sequence[Lazy],
    engine: str = "auto",
    progress: Progress = silent,
    start: Detector | None = None,
    *,
    quick: bool = False,
) -> Detector:
    """Learn from one picture or more.

    Args:
        engine: "classic", "neural", or "auto": that of `start`, or else neural where installed.
        start: A detector of other pictures, to go on from.
        quick: Whether to take no longer than an update.
    """
    if start and engine not in ("auto", start.engine):
        raise InkappError(
            f"The model to start from is {start.engine}, not {engine}. Train with its engine."
        )
    engine = features_for(start.engine if start else engine, stage(progress, 0, 0.03)).engine
    detector = _introduced(start, engine, pictures, stage(progress, 0.03, 0.06))
    random, progress = np.random.default_rng(0), stage(progress, 0.06, 1)
    if quick:
        return _updated(detector, pictures, (), progress)
    pixels = float(np.clip(FIT_PIXELS / len(pictures), *FIT_PIXELS_EACH))
    order = random.permutation(len(pictures))
    batches = np.array_split(order, ceil(len(order) * pixels / FIT_PIXELS - 1e-9))
    for index, batch in enumerate(batches):
        part = stage(progress, index / len(batches), (index + 1) / len(batches))
        detector = _fitted(detector, [pictures[n] for n in batch], pixels, random, part)
    return detector


def update(
    start: Detector, new: Sequence[Lazy], earlier: Sequence[Lazy], progress: Progress = silent
) -> Detector:
    """Learn a few more pictures in a couple of seconds, going over some earlier ones too."""
    new = [each.remembered() for each in new]
    tested = _tested(start, new[-1:], stage(progress, 0, 0.1))
    detector = _introduced(tested, start.engine, new, stage(progress, 0.1, 0.1))
    return _updated(detector, new, earlier, stage(progress, 0.1, 1))


def _updated(
    detector: Detector, new: Sequence[Lazy], earlier: Sequence[Lazy], progress: Progress
) -> Detector:
    random = np.random.default_rng(len(earlier))
    cached = LESSONS.get([_key(detector, each) for each in earlier], detector.classes)
    missing = [each for each, lessons in zip(earlier, cached, strict=True) if not lessons]
    held = Counter(
        detector.classes[n] for own in cached for n in {*chain(*(e.labels for e in own))}
    )
    recalled = _recalled([missing[n] for n in random.permutation(len(missing))], held)
    jobs = [(each, UPDATE_PIXELS / len(new)) for each in new]
    jobs += ((each, RECALLED_PIXELS) for each in recalled)
    read = _lessons(detector, jobs, random, stage(progress, 0, 0.3))
    detector = replace(detector, pictures=detector.pictures + len(new))
    return _trained(
        detector, [*read, *filter(None, cached)], UPDATE, random, stage(progress, 0.3, 1)
    )


def _recalled(pictures: Sequence[Lazy], held: Counter[str]) -> list[Lazy]:
    """Choose pictures to read again: those of the classes that fewest are `held` of, then any."""
    telling, chosen = [each for each in pictures if each.classes], list[Lazy]()

    def need(picture: Lazy) -> int:
        return sum(max(HELD_A_CLASS - held[name], 0) ** 2 for name in picture.classes)

    while telling and len(chosen) < MOST_RECALLED and need(best := max(telling, key=need)):
        telling.remove(best)
        chosen.append(best)
        held.update(best.classes)
    others = (each for each in pictures if each not in chosen)
    return [*chosen, *islice(others, max(RECALLED - len(chosen), 0))]


def _fitted(
    detector: Detector,
    pictures: Sequence[Lazy],
    pixels: float,
    random: np.random.Generator,
    progress: Progress,
) -> Detector:
    """Train without a few of the pictures, test on those, and train again on all."""
    read = _lessons(
        detector, [(each, pixels) for each in pictures], random, stage(progress, 0, 0.3)
    )
    growth = max(sqrt(len(pictures) / 10), 0.7)
    effort = Effort(round(FIT.proposer * growth), round(FIT.refiner * growth), FIT.mined)
    held = min(len(pictures) // HELD_OUT_ONE_IN, MOST_TESTED)
    detector = replace(detector, pictures=detector.pictures + len(pictures))
    detector = _trained(detector, read[held:], effort, random, stage(progress, 0.3, 0.6))
    detector = _tested(detector, pictures[:held], stage(progress, 0.6, 0.65))
    return _trained(detector, read, effort, random, stage(progress, 0.65, 1))


def _introduced(
    start: Detector | None, engine: str, pictures: Sequence[Lazy], progress: Progress
) -> Detector:
    """Take in the classes of some pictures' objects, with their sizes and kinds of shape."""
    sizes, shapes = defaultdict[str, list[float]](list), defaultdict[str, Counter[str]](Counter)
    shares = []
    for index, picture in enumerate(pictures):
        progress(index / len(pictures), "Reading")
        marked = picture.read()
        for each, size in zip(marked.objects, boxes.sizes(extents(marked.objects)), strict=True):
            shares.append(size / sqrt(prod(marked.frame.shape)))
            sizes[each.class_name].append(max(size, 1))
            shapes[each.class_name][_shape_of(each)] += 1
    if not (start or sizes):
        raise InkappError("There is no object to learn from. Draw one, and accept its picture.")
    if start is None:
        has_context = engine == "neural" and bool(np.median(shares) >= LARGE)
        size = SIZE_IN_CONTEXT if has_context else SIZE
        pyramid = Pyramid.around(np.concatenate(list(sizes.values())), size)
        start = Detector((), (), engine, has_context, pyramid, (), {}, {}, np.empty((0, 2)))
    added = tuple(name for name in sizes if name not in start.classes)
    classes = start.classes + added
    pairs = zip(classes, start.sizes + (np.empty(0),) * len(added), strict=True)
    all_sizes = [np.append(own, sizes[name]) for name, own in pairs]
    geometries = (
        shapes[name].most_common(1)[0][0] if name in shapes else start.geometries[index]
        for index, name in enumerate(classes)
    )
    return replace(
        start,
        classes=classes,
        geometries=tuple(geometries),
        preset=NO_PRESET,
        pyramid=start.pyramid.covering(all_sizes),
        sizes=tuple(_thinned(each) for each in all_sizes),
    )


def _shape_of(found: Detection) -> str:
    return kind if (kind := kind_of(found.shape)) in SHAPES else Box.name


def _thinned(sizes: Floats) -> Floats:
    """Keep the distribution, and its extremes, in a bounded number of values."""
    return np.quantile(sizes, np.linspace(0, 1, KEPT_SIZES)) if len(sizes) > KEPT_SIZES else sizes


def _key(detector: Detector, picture: Lazy) -> Hashable:
    return picture.key, detector.engine, detector.pyramid.size, detector.pyramid.zoom


def _lessons(
    detector: Detector,
    jobs: Sequence[tuple[Lazy, float]],
    random: np.random.Generator,
    progress: Progress,
) -> list[list[Lesson]]:
    """Cut the lessons of each picture, in about so many pixels."""
    backbone, read = detector.backbone(stage(progress, 0, 0)), []
    for index, (picture, pixels) in enumerate(jobs):
        progress(index / len(jobs), "Looking at the pictures")
        marked = _of_classes(picture.read(), detector.classes)
        read.append(
            lessons_of(marked, detector.classes, detector.pyramid, backbone, pixels, random)
        )
        if picture.key is not None:
            LESSONS.put(_key(detector, picture), detector.classes, read[-1])
    return read


def _of_classes(picture: MarkedPicture, classes: Sequence[str]) -> MarkedPicture:
    """An earlier picture may have been given a class since it was learned."""
    return replace(picture, objects=[o for o in picture.objects if o.class_name in classes])


def _trained(
    detector: Detector,
    pictures: Sequence[Sequence[Lesson]],
    effort: Effort,
    random: np.random.Generator,
    progress: Progress,
) -> Detector:
    lessons = [each for own in pictures for each in own]
    trainer = Trainer(
        lessons, detector.pyramid, len(detector.classes), _coverage(detector, len(pictures))
    )
    proposer, refiner = (
        {name: each.copy() for name, each in weights.items()}
        for weights in (detector.proposer, detector.refiner)
    )
    if not proposer:
        trainer.train_proposer(proposer, effort.proposer // 2, random, stage(progress, 0, 0.15))
    trainer.mine(proposer, effort.mined, random)
    first, second = random.spawn(2)
    jobs = (
        partial(
            trainer.train_proposer, proposer, effort.proposer, first, stage(progress, 0.3, 0.3)
        ),
        partial(trainer.train_refiner, refiner, effort.refiner, second, stage(progress, 0.3, 1)),
    )
    _, losses = in_threads(lambda job: job(), jobs)
    return replace(detector, proposer=proposer, refiner=refiner, losses=tuple(losses))


def _coverage(detector: Detector, pictures: int) -> float:
    """Tell how well so many pictures stand for all that it knows. A new class cannot wait."""
    if not detector.refiner:
        return 1
    has_new_class = detector.refiner["out"][:, CLASSES].shape[1] < len(detector.classes)
    share = pictures / min(detector.pictures, FAIR_SAMPLE)
    return min(max(share, NEW_CLASS_COVERAGE * has_new_class), 1)


def _tested(detector: Detector, pictures: Sequence[Lazy], progress: Progress) -> Detector:
    """Add the outcomes on those of some new pictures that are complete."""
    outcomes = [detector.outcomes]
    for index, picture in enumerate(pictures):
        if (marked := picture.read()).is_complete and not marked.unknown:
            part = stage(progress, index / len(pictures), (index + 1) / len(pictures))
            outcomes.append(_outcomes(detector, marked, part))
    return replace(detector, outcomes=np.concatenate(outcomes)[-KEPT_OUTCOMES:])


def _outcomes(detector: Detector, picture: MarkedPicture, progress: Progress) -> Floats:
    found = detector.candidates(picture.rgb, progress).scored()
    matches = match_boxes(found, picture.objects).classes.values()
    rows = np.vstack(
        [np.empty((0, 2)), *(np.column_stack([m.confidences, m.right[0]]) for m in matches)]
    )
    return rows[:: len(rows) // OUTCOMES_A_PICTURE + 1]
