"""The items of a dataset that are equal or nearly so.

Each item is read once for its content and its signature. Those are kept in the user's cache, and
so are the pairs that they give, so nothing is written beside the dataset.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from inkapp.arrays import Bytes, Ints
from inkapp.errors import InkappError
from inkapp.formats.content import is_jpeg, picture_content
from inkapp.formats.ink.files import parse_drawing
from inkapp.formats.pictures import read_picture, read_thumbnail
from inkapp.image import near_duplicates as pictures
from inkapp.image.array_cache import Arrays, user_cache
from inkapp.ink import near_duplicates as drawings
from inkapp.ink.strokes import Stroke
from inkapp.progress import Progress, sparingly, stage
from inkapp.project.items import Kind
from inkapp.project.project import Project
from inkapp.project.sources import ink_content
from inkapp.tasks.batch.parallel import spread
from inkapp.tasks.projects.identity import file_state, read_source
from inkapp.tasks.statistics.groups import Duplicates, Member

_METHOD = 1
"""Raise it when signatures or their comparison change, so that the old ones are not used."""

_RUN = 128
"""Items to an entry of the cache, on average."""


class Comparable(NamedTuple):
    """An item that is yet to be compared.

    Attributes:
        version: Differs whenever what it shows may, and from that of any other item.
        read: Gives its content and its signature.
    """

    member: Member
    kind: Kind
    version: str
    read: Callable[[], tuple[str, NDArray[Any]]]

    @classmethod
    def of_file(cls, member: Member, kind: Kind, path: Path, page: int) -> "Comparable":
        read = _read_picture if kind is Kind.IMAGE else _read_ink
        return cls(member, kind, f"{path} {page} {file_state(path)}", partial(read, path, page))


class _Medium(NamedTuple):
    """The signatures of one kind of item, and how they are compared."""

    length: int
    dtype: DTypeLike
    near_pairs: Callable[[Any, Progress], Iterator[tuple[int, int]]]


_MEDIA = {
    Kind.INK: _Medium(drawings.LENGTH, np.float32, drawings.near_pairs),
    Kind.IMAGE: _Medium(pictures.LENGTH, np.uint8, pictures.near_pairs),
}


def project_duplicates(project: Project, progress: Progress) -> list[Duplicates]:
    """Ink that the user has worked on is compared as it stands, and all else as its file is."""

    def stored(item: int) -> tuple[str, NDArray[Any]]:
        return _of_strokes(project.page(item).strokes)

    def comparables() -> Iterator[Comparable]:
        edited, report = project.records.edited_drawings(), sparingly(progress)
        for item in project.tracings.entries():
            report(0, "Looking for duplicates")
            member = Member(item.name, item.subset or "", item.id)
            if item.id in edited:
                version = f"{project.folder} {item.id} {item.fingerprint} {edited[item.id]}"
                yield Comparable(member, item.kind, version, partial(stored, item.id))
            elif item.path:
                yield Comparable.of_file(member, item.kind, project.folder / item.path, item.page)

    return find_duplicates([*comparables()], progress)


def find_duplicates(items: Sequence[Comparable], progress: Progress) -> list[Duplicates]:
    """Group the copies, those in several subsets first. What cannot be read is passed over."""
    groups, progress = [], sparingly(progress)
    for kind, medium in _MEDIA.items():
        if len(some := [each for each in items if each.kind is kind]) > 1:
            contents, signatures = _signed(some, medium, stage(progress, 0, 0.8))
            for rows in _groups(contents, signatures, medium, stage(progress, 0.8, 1)):
                members = tuple(some[row].member for row in rows)
                groups.append(Duplicates(members, len({*contents[rows]}) == 1))
    return sorted(groups, key=lambda each: (not each.leaks, not each.is_equal))


def _signed(items: Sequence[Comparable], medium: _Medium, progress: Progress) -> Arrays:
    """Runs end where their versions say, so a new item changes only the entry that it falls in."""
    contents = np.zeros(len(items), "S64")
    signatures = np.zeros((len(items), medium.length), medium.dtype)

    def read(start: int, stop: int) -> Arrays:
        results: Any = spread(tuple, [each.read for each in items[start:stop]], holds_gil=False)
        for row, result in enumerate(results, start):
            progress(row / len(items), "Looking for duplicates")
            if not isinstance(result, InkappError):
                contents[row], signatures[row] = result
        return [contents[start:stop], signatures[start:stop]]

    versions = [ascii(each.version).encode() for each in items]
    cache, start = user_cache("signatures"), 0
    for stop, version in enumerate(versions, 1):
        if stop == len(items) or not crc32(version) % _RUN:
            key = np.frombuffer(b"".join(versions[start:stop]), np.uint8)
            kept = cache.fetch(f"signatures {_METHOD}", key, partial(read, start, stop))
            contents[start:stop], signatures[start:stop] = kept
            start = stop
    return [contents, signatures]


def _groups(
    contents: NDArray[np.bytes_], signatures: Bytes, medium: _Medium, progress: Progress
) -> list[list[int]]:
    """Of equal items only the first is searched, so that they cannot crowd out its neighbours."""
    _, firsts, twins = np.unique(contents, return_index=True, return_inverse=True)
    known = np.flatnonzero(contents)
    searched = np.sort(firsts[np.any(signatures, axis=1).take(firsts)])
    near = searched[_near_pairs(signatures[searched], medium, progress)]
    ends = np.vstack([near, np.column_stack([known, firsts[twins[known]]])]).T
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(len(contents),) * 2)
    components = connected_components(graph, directed=False)[1]
    groups = defaultdict[int, list[int]](list)
    for row in np.flatnonzero(np.bincount(components)[components] > 1).tolist():
        groups[components[row]].append(row)
    return [*groups.values()]


def _near_pairs(signatures: Bytes, medium: _Medium, progress: Progress) -> Ints:
    def search() -> Arrays:
        pairs = [*medium.near_pairs(signatures, progress)] if len(signatures) > 1 else []
        return [np.array(pairs, np.intp).reshape(-1, 2)]

    return user_cache("signatures").fetch(f"pairs {_METHOD}", signatures, search)[0]


def _read_picture(path: Path, page: int) -> tuple[str, NDArray[Any]]:
    """A JPEG's content needs no decoding, and its signature only a fraction of that."""
    picture = None if is_jpeg(path) else read_picture(path, page)
    rgb = picture.rgb if picture else read_thumbnail(path, page, 2 * pictures.READ_SIDE)
    return picture_content(path, page, picture)[0], pictures.signature(rgb)


def _read_ink(path: Path, page: int) -> tuple[str, NDArray[Any]]:
    return _of_strokes(parse_drawing(read_source(path)[0], path, page).strokes)


def _of_strokes(strokes: Sequence[Stroke]) -> tuple[str, NDArray[Any]]:
    """Blank pages are no copies of each other."""
    return ink_content(strokes) if strokes else "", drawings.signature(strokes)
