"""Finding the others from three examples: `python -m benchmarks.similar [--fit]`.

Each picture is searched for its commonest class, from three of those objects drawn at random. A
correction rejects the surest wrong suggestion, or draws a missed object, whichever mistake is more
common. Examples and drawn objects count neither as found nor as there to be found.

`--fit` prints the weights of `confidence`, from `train` and every other picture of `coco`.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.figures import DATA, seconds, show
from inkapp import find_similar
from inkapp.arrays import Bools, Floats
from inkapp.image.extra import is_installed
from inkapp.image.objects import boxes
from inkapp.image.objects.features import features_for
from inkapp.image.objects.measures import Counts, Matches
from inkapp.image.objects.similar import THRESHOLD, confidence
from inkapp.image.objects.similar.finder import Finder
from inkapp.learning.probabilities import sigmoid
from inkapp.tasks.datasets.inputs import read_rgb

KINDS = ("blood", "nuclei", "cars")
EXAMPLES, CORRECTIONS = 3, 5
FITTED = 18
"""The weights are fitted to so many pictures of each kind."""


@dataclass(frozen=True)
class Search:
    """What the user has said of a picture, and the objects that are left to find."""

    examples: Floats
    rejected: Floats
    left: Floats

    def judged(self, found: Floats) -> Bools:
        """Tell which boxes are right, if the surest come first."""
        order, outside = -np.arange(len(found)), np.zeros(len(found))
        return Matches.of(order, boxes.ious(found, self.left), outside).right[0]

    def corrected(self, found: Floats) -> "Search":
        wrong = found[~self.judged(found)]
        missed = np.flatnonzero(~replace(self, left=found).judged(self.left))
        if len(wrong) > len(missed):
            return replace(self, rejected=np.vstack([self.rejected, wrong[:1]]))
        examples = np.vstack([self.examples, self.left[missed[:1]]])
        return replace(self, examples=examples, left=np.delete(self.left, missed[:1], axis=0))


def pictures(
    kind: str, split: str, starts: Iterable[int] = (EXAMPLES,)
) -> Iterator[tuple[Path, Search]]:
    """Yield searches, which take turns to begin with each of these numbers of examples."""
    starts = cycle(starts)
    if kind == "coco":
        labels, folder = DATA / "coco/annotations/instances_val2017.json", DATA / "coco/val2017"
    else:
        labels = DATA / "objects" / kind / split / "annotations.json"
        folder = labels.with_name("images")
    document, rng = json.loads(labels.read_bytes()), np.random.default_rng(0)
    for image in document["images"][split == "val" :: 2] if kind == "coco" else document["images"]:
        own = [each for each in document["annotations"] if each["image_id"] == image["id"]]
        for name, count in Counter(each["category_id"] for each in own).most_common(1):
            alike = [each for each in own if each["category_id"] == name]
            if count > EXAMPLES and not any(each.get("iscrowd") for each in alike):
                truth = rng.permutation([each["bbox"] for each in alike]).astype(float)
                truth[:, 2:] += truth[:, :2]
                examples, left = np.split(truth, [next(starts)])
                yield folder / Path(image["file_name"]).name, Search(examples, truth[:0], left)


def rounds(path: Path, search: Search, engine: str) -> Iterator[tuple[Counts, Floats, Bools]]:
    """Yield the counts before each correction and after the last, and all candidates' cues."""
    finder = Finder(read_rgb(path), features_for(engine))
    for _ in range(CORRECTIONS + 1):
        found, cues = finder.weigh(search.examples, search.rejected, search.examples)
        chances = confidence.chances(cues, engine)
        order, shown = np.argsort(-chances), int((chances >= THRESHOLD).sum())
        right = search.judged(found[order])
        yield Counts(int(right[:shown].sum()), shown, len(search.left)), cues[order], right
        search = search.corrected(found[order[:shown]])


def measure(engine: str) -> None:
    scores = {}
    for kind in (*KINDS, "coco"):
        counts = [[r[0] for r in rounds(*each, engine)] for each in pictures(kind, "val")]
        scores[kind] = [Counts(*total).f1 for total in np.sum(counts, axis=0)]
    for step, when, target in (0, "from three", 0.68), (CORRECTIONS, "after five corrections", 0.8):
        for kind, own in scores.items():
            show(f"{engine}: F1 {when}, {kind}", own[step], "")
        mean = np.mean([scores[kind][step] for kind in KINDS])
        show(f"{engine}: F1 {when}, mean but for coco", mean, "", least=target)
    for kind in KINDS:
        path, search = next(pictures(kind, "val"))
        taken = seconds(partial(find_similar, read_rgb(path), search.examples, engine), repeats=3)
        show(f"{engine}: a search of {kind}", taken, "s", most=0.5)


def fit(engine: str) -> None:
    """Weigh crowded pictures down, so that each counts about alike."""
    rows = [
        (cues, right, np.full(len(right), 1 / (counts.true + 10)))
        for kind in (*KINDS, "coco")
        for each in islice(pictures(kind, "train", (3, 1, 2)), FITTED)
        for counts, cues, right in rounds(*each, engine)
    ]
    cues, right, shares = map(np.concatenate, zip(*rows, strict=True))

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = cues @ weights
        gradient = (shares * (sigmoid(logits) - right)) @ cues
        return shares @ (np.logaddexp(0, logits) - right * logits), gradient

    print(engine, minimize(loss, np.zeros(cues.shape[1]), jac=True).x.round(2).tolist())


def main() -> None:
    for engine in ["neural", "classic"] if is_installed() else ["classic"]:
        (fit if "--fit" in sys.argv else measure)(engine)


if __name__ == "__main__":
    main()
