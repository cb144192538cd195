"""Finds the pictures of masks that were written apart from them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path, PurePath

from inkapp.errors import InkappError
from inkapp.formats.annotations.review_file import PictureName
from inkapp.formats.files import digest_of
from inkapp.formats.names import fold


class Pictures:
    """The pictures that masks may belong to. Each is given to one mask."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._free = dict.fromkeys(paths)
        self._digest = cache(digest_of)
        self._by_stem = defaultdict[str, list[Path]](list)
        for path in self._free:
            self._by_stem[fold(path.stem)].append(path)

    def take(self, mask: Path, name: PurePath, made_on: PictureName | None) -> Path:
        """Find a mask's picture by content if that is known, and otherwise by the mask's `name`."""
        if made_on and made_on.page:
            raise InkappError(
                f"{mask} is of page {made_on.page + 1} of {made_on.name}, but only a first page "
                "takes labels from files. Save that page by itself, and label it again."
            )
        name = PurePath(made_on.name) if made_on else name
        named = [each for each in self._by_stem[fold(name.stem)] if each in self._free]
        if made_on:
            fitting = [each for each in named if self._digest(each) == made_on.sha256]
            fitting = fitting or [e for e in self._by_digest[made_on.sha256] if e in self._free]
        else:
            fitting = [each for each in named if _agreement(each, name) == len(name.parts) - 1]
        if made_on and named and not fitting:
            raise InkappError(f"{named[0]} has changed since {mask} was made. Label it again.")
        if not fitting or (len(fitting) > 1 and not made_on):
            raise InkappError(
                f"{mask} is a mask, and its picture is not to be found. "
                "Import it into the project that holds the picture."
            )
        picture = max(fitting, key=lambda each: _agreement(each, name))
        del self._free[picture]
        return picture

    @cached_property
    def _by_digest(self) -> dict[str | None, list[Path]]:
        """This reads every picture, so it is kept for those that were renamed."""
        pictures = defaultdict(list)
        for path in self._free:
            pictures[self._digest(path)].append(path)
        return pictures


def _agreement(path: Path, name: PurePath) -> int:
    """Count the folders, from the innermost, that a path has in common with a name."""
    pairs = zip(path.parent.parts[::-1], name.parent.parts[::-1], strict=False)
    return len(list(takewhile(lambda pair: fold(pair[0]) == fold(pair[1]), pairs)))
