"""What the cache of lessons keeps when it is full."""

from types import SimpleNamespace

import numpy as np

from inkapp.image.objects.train.lesson_cache import MOST_BYTES, LessonCache

CLASSES = ("common", "rare")


def lessons(label, count):
    return [SimpleNamespace(labels=np.array([label]), nbytes=MOST_BYTES // 12)] * count


def test_every_picture_keeps_a_lesson_before_any_keeps_many():
    cache = LessonCache()
    for key in range(5):
        cache.put(key, CLASSES, lessons(0, 8))
    kept = list(map(len, cache.get(range(5), CLASSES)))
    assert min(kept) >= 1
    assert sum(kept) == 12


def test_a_rare_class_outlasts_newer_pictures():
    cache = LessonCache()
    for key in range(30):
        cache.put(key, CLASSES, lessons(int(key == 0), 2))
    assert list(map(bool, cache.get([0, 1, 29], CLASSES))) == [True, False, True]


def test_pictures_that_are_no_longer_asked_for_go_first():
    cache = LessonCache()
    for key in range(12):
        cache.put(key, CLASSES, lessons(1, 1))
    cache.get([3], CLASSES)
    cache.put("new", CLASSES, lessons(0, 11))
    assert list(map(len, cache.get([3, "new"], CLASSES))) == [1, 11]


def test_lessons_are_not_used_once_their_labels_mean_other_classes():
    cache = LessonCache()
    cache.put(0, CLASSES, lessons(0, 1))
    assert cache.get([0], ("common", "other")) != [[]]
    assert cache.get([0], CLASSES[::-1]) == [[]]
