"""The descriptors of a project's objects, which are kept in the cache."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.errors import InkappError
from inkapp.formats.pictures import read_picture
from inkapp.image.array_cache import Arrays, feature_cache
from inkapp.image.objects.appearance import describe_objects
from inkapp.ink.appearance import describe_symbols
from inkapp.progress import Progress
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import NOT_OBJECTS
from inkapp.project.page import Page
from inkapp.project.project import Project
from inkapp.project.store.shapes import encode_shape

VERSION = 1
"""Change this whenever a descriptor does."""

SHARD = 256
"""So many items share an entry of the cache."""

_log = logging.getLogger(__name__)


class Described(NamedTuple):
    """The labels and suggestions of one item, with a row of each array for each.

    Attributes:
        stamp: The state of the item that all this is true of.
        digest: Of all that `vectors` depend on, which a change of class leaves as it is.
        classes: Their stored ids.
    """

    stamp: str
    digest: str
    ids: Ints
    classes: Ints
    confirmed: Bools
    vectors: Floats


def described(
    project: Project, stamps: Mapping[int, str], progress: Progress
) -> dict[int, Described]:
    """Describe items of one kind. Those that have no objects, or cannot be read, are left out."""
    cache, shards = feature_cache(), defaultdict[int, list[int]](list)
    found: dict[int, Described] = {}
    for item in stamps:
        shards[item // SHARD].append(item)
    done = 0
    for shard, items in shards.items():
        key = f"descriptors {VERSION} {project.folder} {project.item(items[0]).kind} {shard}"
        kept = _unpacked(cache.get(key))
        stale = [item for item in items if item not in kept or kept[item].stamp != stamps[item]]
        try:
            for index, item in enumerate(stale):
                progress((done + index) / len(stamps), "Describing")
                if fresh := _describe(project, item, stamps[item], kept.pop(item, None)):
                    kept[item] = fresh
        finally:  # A job that is cancelled keeps what it has done.
            if stale and kept:
                cache.put(key, _packed(kept))
        done += len(items)
        progress(done / len(stamps), "Describing")
        found |= {item: kept[item] for item in items if item in kept}
    return found


def _describe(project: Project, item: int, stamp: str, old: Described | None) -> Described | None:
    page = project.any_page(item)
    if not (objects := [o for o in page.shown if o.class_name not in NOT_OBJECTS]):
        return None
    digest = sha256(b"".join(_evidence(project, page, objects))).hexdigest()[:16]
    try:
        vectors = old.vectors if old and old.digest == digest else _vectors(project, page, objects)
    except InkappError as error:
        _log.warning("Not compared with its classes: %s", error)
        return None
    class_ids = {each.name: each.id for each in page.classes}
    rows = ((each.id, class_ids[each.class_name], each.is_confirmed) for each in objects)
    ids, classes, confirmed = map(np.array, zip(*rows, strict=True))
    return Described(stamp, digest, ids, classes, confirmed, vectors)


def _evidence(project: Project, page: Page[Any], objects: Sequence[Any]) -> Iterator[bytes]:
    if isinstance(page, InkPage):
        yield repr([each.pieces for each in objects]).encode()
        yield from (each.points.tobytes() for each in page.strokes)
    else:
        yield repr(project.item(page.item).fingerprint).encode()
        yield from (repr(encode_shape(each.shape)).encode() for each in objects)


def _vectors(project: Project, page: Page[Any], objects: Sequence[Any]) -> Floats:
    if isinstance(page, InkPage):
        vectors = describe_symbols(page.strokes, [each.pieces for each in objects])
    else:
        item = project.item(page.item)
        assert item.path is not None
        rgb = read_picture(project.folder / item.path, item.page).rgb
        vectors = describe_objects(rgb, [each.shape for each in objects])
    return vectors.astype(np.float16)


def joined(parts: Iterable[Described]) -> Arrays:
    """Return the ids, classes, states and vectors of some items, end to end."""
    return [np.concatenate(each) for each in zip(*(part[2:] for part in parts), strict=True)]


def _packed(kept: Mapping[int, Described]) -> Arrays:
    heads = ((item, len(each.ids), each.stamp, each.digest) for item, each in kept.items())
    return [*map(np.array, zip(*heads, strict=True)), *joined(kept.values())]


def _unpacked(arrays: Arrays | None) -> dict[int, Described]:
    if arrays is None:
        return {}
    items, counts, stamps, digests, *columns = arrays
    parts = (np.split(each, np.cumsum(counts)[:-1]) for each in columns)
    rows = zip(stamps.tolist(), digests.tolist(), *parts, strict=True)
    return dict(zip(items.tolist(), map(Described._make, rows), strict=True))
