"""The measures of detections, against pycocotools and by hand."""

import math

import numpy as np
import pytest
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from inkapp.geometry import Bounds, Mask
from inkapp.image.objects.detection import Detection
from inkapp.image.objects.measures import Evaluation, match_boxes, match_masks

FRAME = Bounds(0, 0, 40, 30)
CLASSES = ("a", "b", "c")


def square(name, left, top=0, side=10, confidence=1.0):
    mask = Mask.of(np.ones((side, side), bool), left, top)
    return Detection(name, mask, tuple(mask.bounds), confidence)


def blob(random, near=None, largest=9):
    """Small whole numbers make for ties, in overlap and in confidence alike."""
    name, corner = random.choice(CLASSES), random.integers(1, 14, 2)
    size = random.integers(3, largest, 2)
    if near:
        name, corner = near.class_name, np.maximum(near.box[:2] + random.integers(-1, 2, 2), 0)
        size = np.array(near.shape.bounds.shape) + random.integers(0, 2, 2)
    mask = Mask.of(random.random(size) < 0.93, *corner.tolist()).mask(FRAME)
    return Detection(str(name), mask, tuple(mask.bounds), random.integers(1, 20) / 20)


def picture(random):
    truth = [blob(random) for _ in range(random.integers(8))]
    crowds = [blob(random, largest=17) for _ in range(random.integers(3))]
    found = [blob(random, each) for each in truth for _ in range(random.integers(3))]
    found += [blob(random) for _ in range(random.choice([0, 5, 350], p=[0.3, 0.6, 0.1]))]
    return found, truth, crowds


def as_coco(entries, pictures):
    annotations = [
        {
            "id": number,
            "image_id": image,
            "category_id": CLASSES.index(each.class_name),
            "bbox": [*each.box[:2], *each.shape.bounds.shape[::-1]],
            "segmentation": coco_masks.encode(np.asfortranarray(each.shape.over(FRAME))),
            "area": 1,
            "iscrowd": is_crowd,
            "score": each.confidence,
        }
        for number, (image, each, is_crowd) in enumerate(entries, 1)
    ]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": n, "width": 40, "height": 30} for n in range(pictures)],
        "categories": [{"id": n} for n in range(len(CLASSES))],
        "annotations": annotations,
    }
    coco.createIndex()
    return coco


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_average_precision_is_that_of_pycocotools(kind, seed):
    random = np.random.default_rng(seed)
    pictures = [picture(random) for _ in range(5)]
    found, truth, crowds = (
        [(n, each, part == 2) for n, some in enumerate(pictures) for each in some[part]]
        for part in range(3)
    )
    theirs = COCOeval(as_coco(crowds + truth, 5), as_coco(found, 5), kind)
    theirs.evaluate()
    theirs.accumulate()
    theirs.summarize()

    ours = Evaluation.pooled(
        match_boxes(*each) if kind == "bbox" else match_masks(FRAME, *each) for each in pictures
    )
    averages = [ours.average_precision(iou) for iou in (None, 0.5, 0.75)]
    assert averages == pytest.approx(theirs.stats[:3], abs=1e-12)
    by_class = theirs.eval["precision"][..., 0, -1].mean(axis=(0, 1))
    for name, expected in zip(CLASSES, by_class, strict=True):
        assert np.nan_to_num(ours.only([name]).average_precision(), nan=-1) == pytest.approx(
            expected
        )


def test_a_match_is_one_to_one_and_of_the_right_class():
    truth = [square("a", 0), square("a", 20), square("b", 40)]
    found = [square("a", 2), square("a", 0, confidence=0.5), square("b", 20), square("b", 40)]
    evaluation = match_boxes(found, truth)
    assert evaluation.counts() == (2, 4, 3)
    assert evaluation.counts().f1 == pytest.approx(4 / 7)
    assert evaluation.only(["a"]).counts(0.75) == (1, 2, 2)


def test_f1_counts_more_than_a_hundred_objects():
    objects = [square("a", 20 * n) for n in range(150)]
    assert match_boxes(objects, objects).counts().f1 == 1


def test_what_lies_in_a_crowd_of_its_class_or_on_unknown_pixels_does_not_count():
    found, crowds = [square("a", 0), square("b", 0), square("b", 50)], [square("a", 0, side=30)]
    assert match_boxes(found, [], crowds, np.array([0, 0, 0.6])).counts() == (0, 1, 0)


def test_nothing_has_no_measure():
    evaluation = match_masks(FRAME, [], [])
    assert math.isnan(evaluation.counts().f1)
    assert math.isnan(evaluation.average_precision())
