"""Finding the others from a few examples."""

import cv2
import numpy as np
import pytest
from toy_pictures import COINS, RADIUS, coin, tray

from inkapp import find_similar
from inkapp.geometry import iou
from inkapp.image.objects import boxes
from inkapp.image.objects.similar import views
from inkapp.image.objects.similar.outlines import Outliner

TRUTH = boxes.about(np.array(COINS, float), np.full(2, 2 * RADIUS))


def found_in(rgb, examples, **options):
    matches = find_similar(rgb, examples, "classic", **options)
    return np.reshape([each.box for each in matches], (-1, 4))


def which(found, truth, least=0.6):
    """List the true box that each is, or -1."""
    overlaps = boxes.ious(found, truth)
    return sorted(np.where(overlaps.max(axis=1) > least, overlaps.argmax(axis=1), -1))


@pytest.mark.parametrize("count", [1, 3, 23])
def test_the_others_are_found_once_and_the_examples_are_not(count):
    assert which(found_in(tray(), TRUTH[:count]), TRUTH) == list(range(count, 24))


def test_the_surest_come_first():
    chances = [each.confidence for each in find_similar(tray(), TRUTH[:2].tolist(), "classic")]
    assert chances == sorted(chances, reverse=True)
    assert 0 < chances[-1] <= chances[0] <= 1


def test_each_has_its_own_extent():
    rgb, radii = np.full((256, 384, 3), 40, np.uint8), np.resize([18, 14, 22, 16, 20], 24)
    for centre, radius in zip(COINS, radii, strict=True):
        cv2.circle(rgb, centre, int(radius), (220, 120, 40), cv2.FILLED)
    truth = boxes.about(np.array(COINS) + 0.5, 2 * radii[:, None] + np.ones(2))
    assert which(found_in(rgb, truth[:3]), truth, least=0.75) == list(range(3, 24))


def test_long_objects_are_found_lying_and_standing():
    rgb = tray() // 8
    truth = boxes.about(np.array(COINS, float), np.resize([(48, 10), (48, 10), (10, 48)], (24, 2)))
    for left, top, right, bottom in truth.astype(int):
        rgb[top:bottom, left:right] = (90, 200, 220)
    assert which(found_in(rgb, truth[:2]), truth) == list(range(2, 24))


def test_a_rejection_takes_its_like_with_it():
    rgb = tray()
    rgb[130:, :, 2] //= 2
    found = which(found_in(rgb, TRUTH[:3], rejected=TRUTH[[12, 16, 21]]), TRUTH)
    assert found == list(range(3, 12))


def test_a_picture_is_searched_in_tiles(monkeypatch):
    monkeypatch.setattr(views, "_TILE", 128)
    assert which(found_in(tray(), TRUTH[:3]), TRUTH) == list(range(3, 24))


def test_examples_of_far_apart_sizes_find_both():
    small = np.tile(cv2.resize(tray(1), (96, 64), interpolation=cv2.INTER_AREA), (1, 4, 1))
    truth = np.vstack([TRUTH, *(TRUTH / 4 + (96 * n, 256, 96 * n, 256) for n in range(4))])
    found = which(
        found_in(np.vstack([tray(), small]), truth[[0, 1, 2, 33, 62, 100]]), truth, least=0.5
    )
    assert len({*found} & {*range(24)}) > 18
    assert len({*found} & {*range(24, 120)}) > 70


@pytest.mark.parametrize(
    ("size", "box"),
    [((1, 1), (0, 0, 1, 1)), ((40, 60), (-9, -9, 99, 99)), ((3, 400), (0, 1, 400, 2))],
)
def test_an_example_that_fills_the_picture_has_no_others(size, box):
    assert find_similar(np.zeros((*size, 3), np.uint8), [box], "classic") == []


def test_a_lone_object_has_no_others():
    rgb = tray()
    rgb[66:], rgb[:, 70:] = 55, 55
    assert find_similar(rgb, TRUTH[:1], "classic") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"rgb": np.zeros((9, 9))}, "rgb must be"),
        ({"boxes": []}, "at least one example"),
        ({"boxes": [1, 2, 30, 40]}, "boxes must be rows"),
        ({"boxes": [[1, 2, 30, 40], [1]]}, "boxes must be rows"),
        ({"boxes": [[30, 2, 1, 40]]}, "at least a pixel"),
        ({"boxes": [[1, 2, np.nan, 40]]}, "at least a pixel"),
        ({"rejected": [[900, 2, 950, 40]]}, "rejected must be"),
        ({"engine": "quick"}, "engine must be one of"),
    ],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        find_similar(**{"rgb": tray(), "boxes": TRUTH[:1], "engine": "classic"} | arguments)


@pytest.mark.parametrize("examples", [[], [coin(0), coin(9)]])
def test_boxes_become_masks(examples):
    masks = Outliner(tray(), examples).masks(TRUTH + np.array([-2, 0, 1, 2]))
    assert min(iou(mask, coin(number)) for number, mask in enumerate(masks)) > 0.85
