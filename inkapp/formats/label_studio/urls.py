"""Finds the pictures that tasks name by URL among the files at hand. Nothing is ever fetched."""

import re
from base64 import urlsafe_b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePath, PurePosixPath
from typing import TypeVar
from urllib.parse import parse_qs, quote, unquote

from inkapp.formats.annotations.tree import Tree
from inkapp.formats.files import find_files
from inkapp.formats.names import fold
from inkapp.formats.pictures import PICTURE_SUFFIXES, is_picture

File = TypeVar("File", bound=PurePath)

_HASHES = re.compile(r"^([0-9a-f]{8}(-|__))+")
"""What Label Studio puts before the name of a file that is uploaded, or that it downloads."""


def local_url(name: str) -> str:
    """Return the URL of a file below the root of Label Studio's local files."""
    return f"/data/local-files/?d={quote(name, errors='replace')}"


def path_in(url: str) -> PurePosixPath:
    path, _, query = url.partition("?")
    fields = parse_qs(query.replace("+", "%2B"))
    if "fileuri" in fields:  # A file in cloud storage, as Label Studio's proxy serves it.
        with suppress(ValueError):
            return PurePosixPath(urlsafe_b64decode(fields["fileuri"][0]).decode())
    return PurePosixPath(fields.get("d", [unquote(path)])[0].replace("\\", "/"))


def names_picture(value: object) -> bool:
    return isinstance(value, str) and path_in(value).suffix.lower() in PICTURE_SUFFIXES


def likeness(url: str, picture: PurePath) -> tuple[int, bool]:
    """Count the last parts that the two share, and tell whether the names agree to the letter."""
    path = path_in(url)
    pairs = zip(map(_plain, path.parts[::-1]), map(_plain, picture.parts[::-1]), strict=False)
    shared = takewhile(lambda pair: pair[0] == pair[1], pairs)
    return len([*shared]), fold(path.name) == fold(picture.name)


class PictureFinder:
    """A look-up of URLs among the pictures of one dataset, and then among those elsewhere."""

    def __init__(self, tree: Tree, dataset: Path) -> None:
        self._tree, self._dataset = tree, dataset

    def find(self, url: str, subset: str, folders: Sequence[Path]) -> Path | None:
        """The subset's own folder comes first. Of pictures that fit equally well, none is taken."""
        bases = [*filter(None, (self._tree.entry(each, subset) for each in folders)), *folders]
        named = (self._tree.named(name, bases) for name in (str(path_in(url)), url))
        if exact := next(filter(None, named), None):
            return exact
        alike = best_fits(url, self._own) or best_fits(url, self._others)
        nearest = ([each for each in alike if base in each.parents] for base in bases)
        return next((each[0] for each in (alike, *nearest) if len(each) == 1), None)

    @cached_property
    def _own(self) -> dict[str, list[Path]]:
        return by_name(self._nearby())

    @cached_property
    def _others(self) -> dict[str, list[Path]]:
        return by_name(self._tree.elsewhere())

    def _nearby(self) -> Iterator[Path]:
        """A file that was given alone may lie in a home folder, which is not searched whole."""
        dataset = self._dataset
        yield from (each for each in self._tree.files(*PICTURE_SUFFIXES) if dataset in each.parents)
        for folder in self._tree.picture_folders(dataset):
            is_own = folder == dataset
            yield from (
                filter(is_picture, folder.glob("*")) if is_own else find_files(folder, is_picture)
            )


def by_name(pictures: Iterable[File]) -> dict[str, list[File]]:
    named = defaultdict(list)
    for each in dict.fromkeys(pictures):
        named[_plain(each.name)].append(each)
    return named


def best_fits(url: str, named: Mapping[str, list[File]]) -> list[File]:
    """List those of some pictures `by_name` that a URL is most like."""
    path = path_in(url)
    alike = (each for each in named.get(_plain(path.name), ()) if _may_be(path, each))
    fits = {each: likeness(url, each) for each in alike}
    best = max(fits.values(), default=None)
    return [each for each, fit in fits.items() if fit == best]


def _plain(name: str) -> str:
    """Spell a name as an upload does, without its hash: "a (1).jpg" becomes "a_1.jpg"."""
    return re.sub(r"[^-\w.]", "", re.sub("[ +]", "_", _HASHES.sub("", fold(name))))


def _may_be(path: PurePath, picture: PurePath) -> bool:
    """Two uploads of one name have different hashes, and are different pictures."""
    hashes = [
        re.findall(r"^(?:[0-9a-f]{8}__)?([0-9a-f]{8})-", each.name) for each in (path, picture)
    ]
    return not all(hashes) or hashes[0] == hashes[1]
