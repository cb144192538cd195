"""Pairs masks with pictures whose names differ, as `a_mask.png` does from `a.jpg`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from inkapp.formats.names import fold, pair
from inkapp.formats.pictures import PICTURE_SUFFIXES

_MASK_WORDS = ("mask", "masks", "seg", "segmentation", "gt", "label", "labels")
_PICTURE_WORDS = ("image", "images", "img", "rgb", "sat")
_ROLES = frozenset({*_MASK_WORDS, *_PICTURE_WORDS})
_MASK_WORD = "|".join(_MASK_WORDS)
_MASK_NAME = re.compile(
    rf"(?:(?P<start>.+[-_. ])(?:{_MASK_WORD})(?:[-_]\d)?|(?:{_MASK_WORD})(?P<end>[-_. ].+))"
    r"\.(?:png|tiff?|bmp|gif)",
    re.IGNORECASE,
)
"""A JPEG such as `face_mask.jpg` is more likely a photograph."""
_WORD = re.compile(r"\d+|[^\W\d_]+")

Pairs = dict[Path, Path | None]


def masked_stems(name: str) -> list[str]:
    """List the stems that a picture may have, if a file beside it is named as its mask."""
    if not (match := _MASK_NAME.fullmatch(name)):
        return []
    start, end = match["start"] or "", match["end"] or ""
    return [start[:-1] + end[1:], *(start + word + end for word in _PICTURE_WORDS)]


@lru_cache(maxsize=64)
def are_named_alike(pictures: frozenset[str], masks: frozenset[str]) -> bool:
    """Tell from folded stems whether any mask's starts with the words of a picture's."""
    known = {tuple(_telling(_WORD.findall(stem))) for stem in pictures}
    named = (_telling(_WORD.findall(stem)) for stem in masks)
    return any(tuple(own[: last + 1]) in known for own in named for last in range(len(own)))


def pair_masks(pictures: Path, masks: Path) -> tuple[Pairs, list[Path]]:
    """Do as `pair` does. Those left over are paired if only the words for their roles differ."""
    pairs, strays = pair(pictures, masks, ".png", *sorted(PICTURE_SUFFIXES - {".png"}))
    free = [picture for picture, mask in pairs.items() if mask is None]
    if not (free and strays):
        return pairs, strays
    for drops_endings in (False, True):
        found = _by_key(strays, masks, drops_endings)
        for key, alike in _by_key(free, pictures, drops_endings and len(free) > 1).items():
            if len(alike) == len(found.get(key, ())) == 1:
                pairs[alike[0]] = found[key][0]
        used = set(pairs.values())
        free = [picture for picture in free if pairs[picture] is None]
        strays = [mask for mask in strays if mask not in used]
    return pairs, strays


def _by_key(
    files: Sequence[Path], folder: Path, drops_ending: bool
) -> dict[tuple[str, ...], list[Path]]:
    words = {file: _WORD.findall(fold(file.stem)) for file in files}
    dropped = _ending(words.values()) if drops_ending else 0
    found = defaultdict(list)
    for file, own in words.items():
        if kept := _telling(own[: len(own) - dropped]):
            found[fold(file.parent.relative_to(folder).as_posix()), *kept].append(file)
    return found


def _telling(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in _ROLES]


def _ending(names: Iterable[list[str]]) -> int:
    """Count the words that all names end in. Numbers before those tell pictures apart."""
    columns = zip(*(words[:0:-1] for words in names), strict=False)
    shared = [each[0] for each in takewhile(lambda column: len({*column}) == 1, columns)]
    while shared and shared[-1].isdecimal():
        shared.pop()
    return len(shared)
