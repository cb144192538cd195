"""Training the heads, on boxes drawn afresh about the truth and about the latest mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.image.objects import boxes, heads, scanning
from inkapp.image.objects.heads import PROPOSER, REFINER, Head
from inkapp.image.objects.pyramid import Pyramid
from inkapp.image.objects.train import targets
from inkapp.image.objects.train.lessons import Lesson
from inkapp.image.objects.train.targets import Targets
from inkapp.learning.networks.autodiff import Adam, Tape, Weights, one_cycle
from inkapp.progress import Progress
from inkapp.threads import in_threads

BATCH = 64
ROUND = 4096
"""So many boxes are drawn and sampled together."""

PROPOSER_RATE, REFINER_RATE = 5e-3, 2e-3
DECAY = 3.0
LEAST_PACE = 0.1
PROPOSER_SHARES, REFINER_SHARES = (0.5, 0.25), (0.55, 0.4)
"""The shares of the boxes that are about objects, and about mistakes. The rest are anywhere."""

JITTER = (0.04, 0.22)
"""The range of the spread of a side about the truth, as a share of the box."""

CLASS_BALANCE, CROWD_BALANCE = 0.5, 0.3
"""Objects are drawn by the numbers in their class and in their view, to minus these powers."""

RIGHT_WEIGHT, REJECTED_WEIGHT = 0.15, 3.0
"""How often a right proposal and a rejected box are drawn, beside a sure wrong proposal."""


class Drawn(NamedTuple):
    """Some boxes, and the index of the lesson that each is in."""

    owners: Ints
    boxes: Floats


@dataclass(frozen=True, eq=False)
class Urn:
    """Boxes of many lessons, to be drawn by their weights."""

    contents: Drawn
    weights: Floats

    @classmethod
    def of(cls, parts: Sequence[Floats], weights: Sequence[Floats]) -> Self:
        owners = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        return cls(Drawn(owners, np.concatenate(parts)), np.concatenate(weights))

    def draw(self, count: float, random: np.random.Generator) -> Drawn:
        total, chosen = self.weights.sum(), np.empty(0, int)
        if total:
            chosen = random.choice(len(self.weights), round(count), p=self.weights / total)
        return Drawn(self.contents.owners[chosen], self.contents.boxes[chosen])


class Trainer:
    """The trainer of both heads on some lessons. It changes their weights in place.

    What a partial picture leaves unmarked is never a mistake. Only if no picture is complete do
    places taken at random there stand for the background, as few of them fall on an object.

    Args:
        coverage: From 0 to 1, how well the lessons stand for all that the heads know. The less it
            is, the more gently the weights change, as nothing would teach them the rest again.
    """

    def __init__(
        self, lessons: Sequence[Lesson], pyramid: Pyramid, classes: int, coverage: float
    ) -> None:
        self._lessons, self._pyramid, self._classes = lessons, pyramid, classes
        self._decay, self._pace = DECAY * coverage**2, max(coverage**2, LEAST_PACE)
        self._anchor = np.array([pyramid.size, pyramid.size])
        owned = [targets.own_objects(each, pyramid) for each in lessons]
        labels = [each.labels[own] for each, own in zip(lessons, owned, strict=True)]
        counts = np.bincount(np.concatenate(labels))
        self._objects = Urn.of(
            [each.objects[own] for each, own in zip(lessons, owned, strict=True)],
            [counts[own] ** -CLASS_BALANCE * max(len(own), 8) ** -CROWD_BALANCE for own in labels],
        )
        frames = np.array([each.view.frame for each in lessons], float)
        complete = np.array([each.is_complete for each in lessons])
        weights = boxes.areas(frames) ** 0.7 * (complete | ~complete.any())
        self._frames = Urn(Drawn(np.arange(len(lessons)), frames), weights)
        self._mined: dict[int, scanning.Proposals] = {}

    def mine(self, proposer: Weights, most: float, random: np.random.Generator) -> None:
        """Find the proposer's mistakes in up to so many pixels of the complete lessons."""
        order = [n for n in random.permutation(len(self._lessons)) if self._lessons[n].is_complete]
        before = np.cumsum([0, *boxes.areas(self._frames.contents.boxes[order])])[:-1]
        chosen = [n for n, pixels in zip(order, before, strict=True) if pixels < most]
        propose = partial(scanning.propose, proposer, size=self._pyramid.size)
        found = in_threads(propose, (self._lessons[n].view for n in chosen))
        self._mined.update(zip(chosen, found, strict=True))

    def train_proposer(
        self, weights: Weights, rounds: int, random: np.random.Generator, progress: Progress
    ) -> list[float]:
        mistakes = self._mistakes(lambda found: found.anchors)

        def draw() -> list[Drawn]:
            owners, objects = self._objects.draw(ROUND * PROPOSER_SHARES[0], random)
            is_wide = (random.random(len(owners)) < 0.4) & self._are_complete(owners)
            spreads = np.where(is_wide, 0.45, 0.16)[:, None] * targets.spans(objects, self._pyramid)
            wrong = mistakes.draw(ROUND * PROPOSER_SHARES[1], random)
            near = random.normal(boxes.centres(wrong.boxes), self._pyramid.size / 12)
            return [
                Drawn(owners, self._anchors(random.normal(boxes.centres(objects), spreads))),
                Drawn(wrong.owners, self._anchors(near)),
                self._anywhere(ROUND - len(owners) - len(near), random),
            ]

        label = partial(targets.for_proposer, pyramid=self._pyramid)
        return self._descend(
            PROPOSER, weights, draw, label, PROPOSER_RATE, rounds, random, progress
        )

    def train_refiner(
        self, weights: Weights, rounds: int, random: np.random.Generator, progress: Progress
    ) -> list[float]:
        mistakes = self._mistakes(lambda found: found.boxes)

        def draw() -> list[Drawn]:
            true = self._objects.draw(ROUND * REFINER_SHARES[0], random)
            wrong = mistakes.draw(ROUND * REFINER_SHARES[1], random)
            others = self._anywhere(ROUND - len(true.owners) - len(wrong.owners), random)
            spreads = JITTER[0] * (JITTER[1] / JITTER[0]) ** random.random((len(true.owners), 1))
            pairs = (true, spreads), (wrong, 0.05), (others, 0.2)
            return [Drawn(each.owners, _jittered(each.boxes, by, random)) for each, by in pairs]

        if weights:
            weights["out"] = _widened(weights["out"], heads.MASK.stop + self._classes)
        label = partial(targets.for_refiner, classes=self._classes)
        return self._descend(REFINER, weights, draw, label, REFINER_RATE, rounds, random, progress)

    def _are_complete(self, owners: Ints) -> Bools:
        return np.array([each.is_complete for each in self._lessons])[owners]

    def _anchors(self, places: Floats) -> Floats:
        return boxes.about(places, self._anchor)

    def _anywhere(self, count: int, random: np.random.Generator) -> Drawn:
        owners, frames = self._frames.draw(count, random)
        return Drawn(owners, self._anchors(random.random((count, 2)) * frames[:, 2:]))

    def _mistakes(self, part: Callable[[scanning.Proposals], Floats]) -> Urn:
        """Gather the mined proposals, and what the user rejected at about each lesson's size."""
        parts, weights = [], []
        for index, lesson in enumerate(self._lessons):
            levels = self._pyramid.levels_of(boxes.sizes(lesson.view.outward(lesson.rejected)))
            wrong = lesson.rejected[levels == lesson.view.level]
            weight = np.full(len(wrong), REJECTED_WEIGHT)
            if found := self._mined.get(index):
                is_right = boxes.ious(found.boxes, lesson.objects).max(axis=1, initial=0) >= 0.5
                wrong = np.concatenate([wrong, part(found)])
                weight = np.concatenate(
                    [weight, found.scores * np.where(is_right, RIGHT_WEIGHT, 1)]
                )
            parts.append(wrong)
            weights.append(weight)
        return Urn.of(parts, weights)

    def _descend(
        self,
        head: Head,
        weights: Weights,
        draw: Callable[[], Sequence[Drawn]],
        label: Callable[[Lesson, Floats], Targets],
        rate: float,
        rounds: int,
        random: np.random.Generator,
        progress: Progress,
    ) -> list[float]:
        """Return the mean squared error of the scores in each round."""
        adam, samples = Adam(weights, self._decay), head.blank(self._lessons[0].view.maps, ROUND)
        notes = np.empty((ROUND, heads.NOTES), np.float32)
        width = label(self._lessons[0], np.empty((0, 4))).values.shape[1]
        wanted = np.empty((2, ROUND, width), np.float32)
        errors = np.zeros(rounds)
        for done in range(rounds):
            owners, at = map(np.concatenate, zip(*draw(), strict=True))
            places = random.permutation(ROUND)
            for owner in np.unique(owners):
                lesson, own, rows = (
                    self._lessons[owner],
                    at[owners == owner],
                    places[owners == owner],
                )
                head.sample(lesson.view.maps, own, samples, rows)
                notes[rows], wanted[:, rows] = heads.notes_on(lesson.view, own), label(lesson, own)
            for start in range(0, ROUND, BATCH):
                share, part = (done + start / ROUND) / rounds, slice(start, start + BATCH)
                progress(share, "Learning the objects")
                tape = Tape(weights, random)
                outputs = head.run(tape, [each[part] for each in samples], notes[part], width)
                slopes = targets.gradient(outputs.value, Targets(*wanted[:, part]))
                errors[done] += np.square(slopes[:, heads.SCORE]).sum() / ROUND
                outputs.receive(slopes / BATCH)
                adam.step(tape.gradients(), self._pace * rate * one_cycle(share))
        return [float(each) for each in errors]


def _jittered(at: Floats, spread: Floats | float, random: np.random.Generator) -> Floats:
    scales = np.tile(np.maximum(boxes.sides(at), 8), 2)
    return boxes.at_least(random.normal(at, spread * scales), 4)


def _widened(layer: Floats, width: int) -> Floats:
    """Add the outputs of new classes."""
    return np.pad(layer, ((0, 0), (0, width - layer.shape[1])))
