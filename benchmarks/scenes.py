"""Picture models on the scenes, from train to val: `python -m benchmarks.scenes`.

The first run encodes 100 pictures with DINOv2, at about 0.7 s each on one core. Later runs find
them in the cache.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from benchmarks.figures import DATA, calibration_error, seconds, show
from inkapp.arrays import Floats, Ints
from inkapp.image.extra import is_installed
from inkapp.image.labelled import VOID, LabelledPicture
from inkapp.image.regions.classifier import RegionCrf
from inkapp.image.regions.features import RegionGraph
from inkapp.image.regions.model import RegionModel
from inkapp.image.resizing import enlarged
from inkapp.models.kinds import kind_for
from inkapp.models.predictor import Predictor
from inkapp.project.items import Kind
from inkapp.tasks.datasets.dataset import open_datasets
from inkapp.tasks.datasets.inputs import read_rgb
from inkapp.tasks.evaluating import evaluate

TARGETS = {"classic": 72, "neural": 92}
SCRIBBLE_SPACING = 40
"""Scribbles are simulated by keeping one row of the mask in so many."""


class NoCrf(RegionCrf):
    """The CRF's rival, in which each region takes the class of its best score."""

    def predict(self, graph: RegionGraph, scores: Floats) -> tuple[Ints, Floats]:
        return scores.argmax(axis=1), softmax(self.sharpness * scores, axis=1).max(axis=1)


def read(split: str) -> tuple[list[LabelledPicture], tuple[str, ...]]:
    with open_datasets([DATA / "scenes" / split]) as (dataset,):
        table = dataset.table

    def example(source) -> LabelledPicture:
        path = source.path
        return LabelledPicture(lambda: read_rgb(path), lambda: source.read().class_ids(table), path)

    return list(map(example, dataset.pictures)), table


def scribbled(example: LabelledPicture) -> LabelledPicture:
    ids, rows = example.ids(), slice(SCRIBBLE_SPACING // 2, None, SCRIBBLE_SPACING)
    marks = np.full_like(ids, VOID)
    marks[rows] = ids[rows]
    return LabelledPicture(example.rgb, lambda: marks)


def mirrored(example: LabelledPicture) -> LabelledPicture:
    rgb, ids = example.rgb()[:, ::-1].copy(), example.ids()[:, ::-1]
    return LabelledPicture(lambda: rgb, lambda: ids, (example.key, "mirrored"))


def percent_right(model: RegionModel) -> float:
    measures, _ = evaluate([DATA / "scenes" / "val"], Predictor(kind_for(Kind.IMAGE), model))
    return 100 * measures["pixels"].share


def percent_miscalibrated(model: RegionModel) -> float:
    val, classes = read("val")
    same = np.equal.outer(np.array(classes), np.array(model.classes))
    said, right = [], []
    for example in val:
        truth, found = example.ids(), model.predict(example.rgb())
        known = (truth >= 0) & (truth != VOID)
        said.append(enlarged(found.confidence, truth.shape)[known])
        right.append(same[truth[known], found.ids[known]])
    return 100 * calibration_error(np.concatenate(said), np.concatenate(right))


def measure(engine: str) -> None:
    train, classes = read("train")
    model = RegionModel.fit(train, classes, engine)
    show(f"{engine}: pixels right", percent_right(model), "%", least=TARGETS[engine])
    show(f"{engine}: calibration error", percent_miscalibrated(model), "%")
    rival = replace(model, crf=NoCrf(sharpness=model.crf.sharpness))
    show(f"{engine}, with no CRF: pixels right", percent_right(rival), "%")
    show(f"{engine}, with no CRF: calibration error", percent_miscalibrated(rival), "%")
    model = RegionModel.fit([scribbled(each) for each in train], classes, engine)
    show(f"{engine}: pixels right, from scribbles", percent_right(model), "%")

    # The window has described the newest picture already, in order to suggest its labels.
    many = [*train, *read("val")[0], *map(mirrored, train[:10])]
    RegionModel.fit(many, classes, engine)
    many[-1] = replace(many[-1], key=None)
    taken = seconds(lambda: RegionModel.fit(many, classes, engine), repeats=2)
    show(f"{engine}: training again on accepting the 100th picture", taken, "s", most=2)


def main() -> None:
    for engine in TARGETS if is_installed() else ["classic"]:
        measure(engine)


if __name__ == "__main__":
    main()
