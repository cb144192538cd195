"""The lessons of pictures that were learned lately, so that an update can go over them again."""

from collections import Counter
from collections.abc import Container, Hashable, Sequence
from threading import Lock
from typing import NamedTuple

from inkapp.image.objects.train.lessons import Lesson

MOST_BYTES = 400 * 2**20


class _Entry(NamedTuple):
    """A lesson, its picture's key, and the names that its labels stood for."""

    lesson: Lesson
    key: Hashable
    names: dict[int, str]


class LessonCache:
    """A cache that thins out every picture's lessons before it drops a picture's last.

    A lesson is worth more the fewer its picture has, the rarer its classes, and the newer it is.
    It is worth nothing if the latest update did not ask for its picture, which may have changed.
    """

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._wanted: set[Hashable] = set()
        self._lock = Lock()

    def get(self, keys: Sequence[Hashable], classes: Sequence[str]) -> list[list[Lesson]]:
        """Return the lessons of each picture, where their labels still mean the same classes."""
        self._wanted = set(keys)
        meanings, found = dict(enumerate(classes)).items(), dict[Hashable, list[Lesson]]()
        for each in self._entries:
            if each.names.items() <= meanings:
                found.setdefault(each.key, []).append(each.lesson)
        return [found.get(key, []) for key in keys]

    def put(self, key: Hashable, classes: Sequence[str], lessons: Sequence[Lesson]) -> None:
        new = [_Entry(each, key, {n: classes[n] for n in each.labels.tolist()}) for each in lessons]
        with self._lock:
            self._wanted.add(key)
            entries = [*(each for each in self._entries if each.key != key), *new]
            excess = sum(each.lesson.nbytes for each in entries) - MOST_BYTES
            while excess > 0:
                excess -= entries.pop(_least_worth(entries, self._wanted)).lesson.nbytes
            self._entries = entries


def _least_worth(entries: Sequence[_Entry], wanted: Container[Hashable]) -> int:
    pictures = Counter(each.key for each in entries)
    classes = Counter(name for each in entries for name in each.names.values())

    def worth(index: int) -> float:
        _, key, names = entries[index]
        rarity = max((1 / classes[name] for name in names.values()), default=0)
        return (key in wanted) * (1 / pictures[key] + 4 * rarity) * (2 + index / len(entries))

    return min(range(len(entries)), key=worth)


LESSONS = LessonCache()
