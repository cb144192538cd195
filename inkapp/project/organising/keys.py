"""The number keys that choose classes.

A class has the key that the user fixed for it, or else the one that it had when others came or
went, or else the first that is free.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter

from inkapp.project.classes import ObjectClass
from inkapp.project.store.history import Recorder

KEYS = "1234567890"


def class_keys(classes: Sequence[ObjectClass]) -> dict[str, ObjectClass]:
    """Map each key that is in use to its class."""
    keys: dict[str, ObjectClass] = {}
    for claim in map(attrgetter, ("key", "kept_key")):
        for each in filter(claim, classes):
            if each not in keys.values():
                keys.setdefault(claim(each), each)
    placed = {each.id for each in keys.values()}
    free = [key for key in KEYS if key not in keys]
    keys.update(zip(free, (each for each in classes if each.id not in placed), strict=False))
    return {key: keys[key] for key in KEYS if key in keys}


@contextmanager
def keys_kept(recorder: Recorder, shown: Callable[[], Sequence[ObjectClass]]) -> Iterator[None]:
    """Let the classes that are `shown` both before and after the block keep their keys."""
    before = {each.id: key for key, each in class_keys(shown()).items()}
    yield
    classes = shown()
    after = {each.id: key for key, each in class_keys(classes).items()}
    staying = [each.id for each in classes if each.id in before]
    if any(after.get(each) != before[each] for each in staying):
        for each in classes:
            recorder.update("classes", each.id, {"kept_key": before.get(each.id)})
