"""The lessons of pictures that were learned lately, so that an update can go over them again."""

from collections.abc import Hashable, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from inkapp.image.objects.train.lessons import Lesson

MOST_BYTES = 400 * 2**20


class _Entry(NamedTuple):
    """The lessons of one picture, and the names that their labels stood for."""

    lessons: Sequence[Lesson]
    names: dict[int, str]


class LessonCache:
    """A first-in, first-out cache, so that in time every picture of a large project has a turn."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = Lock()

    def get(self, key: Hashable, classes: Sequence[str]) -> Sequence[Lesson]:
        """Return nothing unless their labels still mean the same classes."""
        entry = self._entries.get(key)
        is_valid = entry and entry.names.items() <= dict(enumerate(classes)).items()
        return entry.lessons if entry and is_valid else ()

    def put(self, key: Hashable, classes: Sequence[str], lessons: Sequence[Lesson]) -> None:
        labels = np.unique(np.concatenate([each.labels for each in lessons])).tolist()
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = _Entry(lessons, {label: classes[label] for label in labels})
            sizes = {k: sum(each.nbytes for each in e.lessons) for k, e in self._entries.items()}
            while sum(sizes.values()) > MOST_BYTES:
                oldest = next(iter(sizes))
                del sizes[oldest], self._entries[oldest]


LESSONS = LessonCache()
