"""The detector, from the first pictures of train to val: `python -m benchmarks.objects`.

"One by one" learns each picture in an update, as the window does. The rest is as `train` does.
"""

import time

import numpy as np

from benchmarks.figures import DATA, calibration_error, show
from inkapp.geometry import Mask, iou
from inkapp.image.extra import is_installed
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import LEAST_THRESHOLD, THRESHOLD, Lazy, extents
from inkapp.image.objects.measures import Evaluation, match_boxes
from inkapp.image.objects.train import fitting
from inkapp.models.detections import marked_picture
from inkapp.tasks.datasets.dataset import open_datasets
from inkapp.tasks.datasets.inputs import read_rgb

TARGETS = {"blood": 0.82, "nuclei": 0.85, "cars": 0.90}


def read(kind, split):
    with open_datasets([DATA / "objects" / kind / split]) as (dataset,):
        return [marked_picture(read_rgb(each.path), each.read()) for each in dataset.pictures]


def timed(times, job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    times.append(time.perf_counter() - start)
    return result


def one_by_one(pictures, engine, times):
    detector = fitting.fit(pictures[:1], engine, quick=True)
    for count in range(1, len(pictures)):
        detector = timed(
            times, fitting.update, detector, pictures[count : count + 1], pictures[:count]
        )
    return detector


def mask_ious(found, truth):
    overlaps = boxes.ious(extents(found), extents(truth))
    pairs = (
        (each, truth[row.argmax()])
        for each, row in zip(found, overlaps, strict=True)
        if row.max() >= 0.5
    )
    return [iou(a.shape, b.shape) for a, b in pairs if isinstance(b.shape, Mask)]


def miscalibration(evaluation):
    matches = evaluation.classes.values()
    said = np.concatenate([each.confidences for each in matches])
    right = np.concatenate([each.right[0] for each in matches])
    return calibration_error(said, right)


def test(detector, pictures, times):
    shown, every, masks = [], [], []
    for picture in pictures:
        start = time.perf_counter()
        candidates = detector.candidates(picture.rgb)
        found = candidates.chosen(THRESHOLD)
        times.append(time.perf_counter() - start)
        shown.append(match_boxes(found, picture.objects))
        every.append(match_boxes(candidates.chosen(LEAST_THRESHOLD), picture.objects))
        masks += mask_ious(found, picture.objects)
    return Evaluation.pooled(shown), Evaluation.pooled(every), masks


def run(data, engine, count, stepwise):
    name = f"{engine}, {count} pictures{', one by one' if stepwise else ''}"
    is_main = (engine, count) == ("neural", 10)
    learning, finding, f1s, tight, errors = [], [], [], [], []
    for kind, (train, val) in data.items():
        pictures = [
            Lazy(lambda each=each: each, (name, kind, n)) for n, each in enumerate(train[:count])
        ]
        if stepwise:
            detector = one_by_one(pictures, engine, learning)
        else:
            detector = timed(learning, fitting.fit, pictures, engine)
        shown, every, masks = test(detector, val, finding)
        f1s.append(shown.counts().f1)
        tight.append(shown.counts(0.75).f1)
        errors.append(miscalibration(every))
        show(f"{name}: F1 on {kind}", f1s[-1], "", least=TARGETS[kind] if is_main else None)
        if masks:
            show(f"{name}: mask IoU on {kind}", np.mean(masks), "", least=0.82 if is_main else None)
    has_target = (engine, count) in {("neural", 2), ("classic", 10)}
    show(f"{name}: mean F1", np.mean(f1s), "", least=0.72 if has_target else None)
    show(f"{name}: mean F1 at IoU 0.75", np.mean(tight), "", least=0.6 if is_main else None)
    show(f"{name}: calibration error", 100 * np.mean(errors), "%")
    show(f"{name}: learning, median", np.median(learning), "s", most=3 if stepwise else None)
    show(f"{name}: learning, longest", max(learning), "s", most=3 if stepwise else None)
    show(f"{name}: a picture, median", np.median(finding), "s", most=0.5)
    show(f"{name}: a picture, longest", max(finding), "s", most=0.5)


def main():
    data = {kind: (read(kind, "train"), read(kind, "val")) for kind in TARGETS}
    first = data["nuclei"][0][0]
    for engine in ("classic", "neural")[: 1 + is_installed()]:
        warm = fitting.fit([Lazy(lambda: first)], engine, quick=True)
        test(warm, [first], [])
        for count, stepwise in ((10, False), (10, True), (2, False)):
            run(data, engine, count, stepwise)


if __name__ == "__main__":
    main()
