import numpy as np
import pytest
from scipy import ndimage
from toy_pictures import COINS, TRAY, coin

from inkapp.geometry import union
from inkapp.image.segment.readings import Readings, mask_iou

PART, ONE, ALL = (each.over(TRAY) for each in (coin(7, 9), coin(7), union(*map(coin, range(24)))))


def readings(*masks):
    logits = [ndimage.gaussian_filter(np.where(each, 8.0, -8.0), 1) for each in masks]
    return Readings.of(np.array(logits, np.float32), np.full(3, 0.9), COINS[7], TRAY.shape)


def test_each_reading_comes_once():
    found = readings(ALL, PART, ONE)
    masks = found.logits[found.ranked()] > 0
    assert len(masks) == 3
    assert all(any(mask_iou(mask, each) > 0.9 for mask in masks) for each in (PART, ONE, ALL))


@pytest.mark.parametrize(("size", "meant"), [(18, PART), (42, ONE)], ids=["small", "large"])
def test_known_sizes_decide_between_a_part_and_its_whole(size, meant):
    found = readings(ALL, PART, ONE)
    assert mask_iou(found.logits[found.ranked([size] * 24)[0]] > 0, meant) > 0.9


@pytest.mark.parametrize("fill", [False, True])
def test_masks_of_nothing_or_everything_can_be_ranked(fill):
    assert len(readings(*[np.full(TRAY.shape, fill)] * 3).ranked()) == 1
