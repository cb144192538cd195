"""Choosing among boxes, and cutting their masks."""

import cv2
import numpy as np

from inkapp.geometry import Mask, iou
from inkapp.image.objects.masks import Guess, cut_masks
from inkapp.image.objects.selection import select


def chosen(found, scores, labels=None):
    labels = np.zeros(len(found), int) if labels is None else np.array(labels)
    votes = select(np.array(found, float).reshape(-1, 4), np.array(scores), labels)
    return sorted({*votes.tolist()} - {-1})


def test_nothing_is_chosen_from_nothing():
    assert chosen([], []) == []


def test_duplicates_give_way_to_the_surest():
    assert chosen([(0, 0, 10, 10), (1, 0, 11, 10), (30, 0, 40, 10)], [0.6, 0.9, 0.2]) == [1, 2]


def test_two_touching_objects_beat_a_surer_box_around_both():
    left, right = [(0, 0, 10, 10), (0, 1, 10, 11)], [(10, 0, 20, 10), (10, 1, 20, 11)]
    assert chosen([*left, *right, (0, 0, 20, 10)], [0.8, 0.7, 0.8, 0.7, 0.85]) == [0, 2]


def test_an_object_may_lie_in_one_of_another_class():
    found = [(0, 0, 30, 30), (0, 1, 30, 31), (5, 5, 15, 15)]
    assert chosen(found, [0.9, 0.8, 0.5], [0, 0, 1]) == [0, 2]


def test_thousands_of_boxes_are_chosen_as_a_few_are():
    corners = np.array(list(np.ndindex(40, 40))) * 20
    found = np.tile(corners, 2) + np.array([0, 0, 10, 10])
    scores = [0.9] * len(found) + [0.5] * len(found)
    assert chosen([*found, *(found + 1)], scores) == list(range(len(found)))


def test_touching_objects_share_no_pixel_and_part_at_their_edge():
    rgb, truths = np.full((60, 100, 3), 30, np.uint8), []
    for x, colour in ((32, (200, 60, 60)), (67, (200, 150, 60))):
        pixels = cv2.circle(np.zeros((60, 100), np.uint8), (x, 30), 17, 1, -1) > 0
        rgb[pixels] = colour
        truths.append(Mask.of(pixels))
    places = np.linspace(-1, 1, 16)
    loose = (4 - 6 * np.add.outer(places**2, places**2)).astype(np.float32)
    guesses = [Guess(np.array([x - 24, 6, x + 25, 55.0]), loose) for x in (32, 67)]
    first, second = cut_masks(rgb, guesses)
    assert not first.meets(second)
    assert min(iou(first, truths[0]), iou(second, truths[1])) > 0.9
