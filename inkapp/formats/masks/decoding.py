"""What the pixels of a set of masks mean: class ids, black and white, or the colours of classes.

One mask often cannot tell. 255 is unlabelled beside class ids, and the object in a set that is all
black and white. So the set decides, and its other masks are read only where there is such a doubt.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.errors import InkappError
from inkapp.formats.masks.legend import LABEL_MAP, MOST_NAMES, Legend, is_background
from inkapp.formats.masks.png import (
    MOST_CLASSES,
    UNLABELLED,
    VOC_COLOURS,
    VOID,
    Pixels,
    code_of,
    read_pixels,
)

_TWO_CLASSES = ("background", "object")
_VOC_IDS = {code_of(colour): number for number, colour in enumerate(VOC_COLOURS[:VOID])}
_VOC_IDS[code_of(VOC_COLOURS[VOID])] = UNLABELLED
_HALF = 127
_NOISE = 32
"""How far blurring or JPEG may take a level from black or white, away from any edge."""
_FEWEST_BLURRED = 8
"""The fewest levels in an object that is too small to stay white when it is blurred."""
_MOST_SHADES = 32
_MOST_FLAT = 0.25
"""The greatest share of a soft mask's greys that may lie in areas of one level."""


class Decoded(NamedTuple):
    """A mask's (h, w) class ids, with -1 where unlabelled, and what could not be read of it."""

    ids: Ints
    losses: tuple[str, ...] = ()


class _Survey(NamedTuple):
    """What the masks of a set hold between them."""

    is_two_tone: bool
    highest_id: int
    colours: frozenset[int]
    shades: Sequence[int]
    """Its grey levels, if classes were spread evenly from black to white to make them visible."""


class Decoder:
    """The reader of one set's masks."""

    def __init__(self, masks: Sequence[Path], legend: Legend | None) -> None:
        self._masks, self._legend = masks, legend
        listed = legend.colours if legend else {}
        self._listed = {code_of(colour): number for colour, number in listed.items()}

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The classes by their ids. Without a list, all masks are read to find them."""
        if self._legend:
            names = self._legend.names
            lacks_background = len(names) == 1 and not is_background(names[0])
            return (_TWO_CLASSES[0], *names) if lacks_background else names
        if self._survey.is_two_tone:
            return _TWO_CLASSES
        if shades := self._survey.shades:
            return (_TWO_CLASSES[0], *map(str, shades[1:]))
        if self._unlisted is _VOC_IDS:
            highest = max(
                [self._survey.highest_id, *map(_VOC_IDS.__getitem__, self._survey.colours)]
            )
            return tuple(map(str, range(min(highest + 1, MOST_CLASSES))))
        return (_TWO_CLASSES[0], *(f"#{code:06x}" for code in self._unlisted if code))

    def decode(self, mask: Path) -> Decoded:
        pixels = _read(mask)
        if self._is_in_listed_colours(pixels):
            decoded = _by_colour(pixels, self._listed)
        elif pixels.levels is None:
            decoded = _by_colour(pixels, self._colours_for(mask, pixels))
        elif self._is_in_shades(pixels.levels) and not pixels.is_lossy:
            decoded = Decoded(np.searchsorted(self._survey.shades, pixels.levels))
        elif len(self.classes) > VOID + 1 and not pixels.is_lossy:
            decoded = Decoded(pixels.levels)
        elif self._is_black_and_white(pixels):
            decoded = Decoded(self._white_in(mask, pixels.levels))
        else:
            decoded = Decoded(pixels.ids(mask))
        if (highest := decoded.ids.max()) >= len(self.classes):
            listing = self._legend.path.name if self._legend else "a list of classes"
            raise InkappError(
                f"{mask} holds the id {highest}, but the classes end at {len(self.classes) - 1}. "
                f"Correct the mask, or add lines to {listing}, whose first line names id 0."
            )
        return decoded

    def _is_in_listed_colours(self, pixels: Pixels) -> bool:
        """Beside a list of colours, grey levels and palette indices may still be class ids."""
        if not self._listed or pixels.levels is None:
            return bool(self._listed)
        drawn = pixels.codes[pixels.levels != VOID] if pixels.palette is not None else pixels.codes
        if {*np.unique(drawn).tolist()} <= {UNLABELLED, *self._listed}:
            return True
        is_soft = pixels.is_lossy or pixels.levels[pixels.levels != VOID].max(initial=0) > _HALF
        return bool(is_soft and code_of((VOID, VOID, VOID)) in self._listed)

    def _is_in_shades(self, levels: Ints) -> bool:
        """Listed ids, with or without unlabelled pixels, leave no doubt."""
        greys = levels[levels != VOID].max(initial=0)
        if self._legend and (0 < greys < len(self.classes) or not levels.any()):
            return False
        return len(self._survey.shades) == len(self.classes)

    def _is_black_and_white(self, pixels: Pixels) -> bool:
        assert pixels.levels is not None
        if not _is_two_tone(pixels):
            return False
        if pixels.is_lossy:
            return True
        greys = pixels.levels[pixels.levels != VOID]
        are_listed = self._legend and 0 < greys.max(initial=0) < len(self.classes)
        return not are_listed and bool(pixels.levels.any()) and self._survey.is_two_tone

    def _white_in(self, mask: Path, levels: Ints) -> Ints:
        white = levels > _HALF
        if self._legend and len(self.classes) != len(_TWO_CLASSES) and white.any():
            raise InkappError(
                f"{mask} is only black and white, but {self._legend.path.name} names "
                f"{len(self.classes)} classes. List only the background and the class of white."
            )
        return white.astype(np.int32)

    def _colours_for(self, mask: Path, pixels: Pixels) -> Mapping[int, int]:
        """Where no list gives colours, they are VOC's, or else each is a class."""
        own = _main_colours(pixels)
        if self._legend and own <= _VOC_IDS.keys() and len(self.classes) > len(_TWO_CLASSES):
            return _VOC_IDS
        if pixels.is_lossy or not own <= self._unlisted.keys():
            fault = "the blurred colours of a JPEG" if pixels.is_lossy else "too many colours"
        elif self._legend and not self._has_one_colour and self._unlisted is not _VOC_IDS:
            fault = f"colours, but {self._legend.path.name} does not say which class has which"
        else:
            return self._unlisted
        raise InkappError(
            f"{mask} holds {fault}. List the classes in {LABEL_MAP}, with lines like cat:255,0,0::"
        )

    @property
    def _has_one_colour(self) -> bool:
        return len(self._survey.colours - {0}) == 1 and len(self.classes) == len(_TWO_CLASSES)

    @cached_property
    def _unlisted(self) -> Mapping[int, int]:
        """The id of each of the set's colours. It is empty if there are too many for classes."""
        colours = self._survey.colours
        if colours <= _VOC_IDS.keys() and not (self._legend and self._has_one_colour):
            return _VOC_IDS
        ids = {code: number for number, code in enumerate(sorted({0, *colours}))}
        return ids if len(ids) <= MOST_CLASSES and not self._survey.highest_id else {}

    @cached_property
    def _survey(self) -> _Survey:
        is_two_tone, levels, colours = True, {0}, set[int]()
        for pixels in self._readable():
            if pixels.levels is None:
                own = _main_colours(pixels)
                colours.update(own if len(own) <= MOST_CLASSES and not pixels.is_lossy else ())
            elif not pixels.is_lossy:
                levels.update(
                    np.flatnonzero(np.bincount(pixels.levels.clip(0, MOST_NAMES).ravel())).tolist()
                )
            is_two_tone = is_two_tone and _is_two_tone(pixels)
        shades = sorted(levels)
        is_even = np.abs(shades - np.linspace(0, VOID, len(shades))).max() <= 1
        are_shades = is_even and 2 < len(shades) <= _MOST_SHADES and not (is_two_tone or colours)
        return _Survey(
            is_two_tone, max(levels - {VOID}), frozenset(colours), shades if are_shades else ()
        )

    def _readable(self) -> Iterator[Pixels]:
        """A bad mask fails when it is decoded."""
        for mask in self._masks:
            with suppress(InkappError):
                yield _read(mask)


def _read(mask: Path) -> Pixels:
    """A mask that is only black and transparent marks its object by opacity."""
    pixels = read_pixels(mask)
    if pixels.levels is not None and pixels.levels.max() == 0 and pixels.levels.min() == UNLABELLED:
        return Pixels((pixels.levels + 1) * VOID)
    return pixels


def read_instances(mask: Path) -> Ints:
    """Read a mask of instances: their numbers, VOC's colours for those, or any other colours."""
    pixels = read_pixels(mask)
    if pixels.levels is not None:
        return pixels.ids(mask)
    codes = np.union1d(pixels.codes.clip(0), [0])
    if {*codes.tolist()} <= _VOC_IDS.keys():
        return _by_colour(pixels, _VOC_IDS).ids
    return np.searchsorted(codes, pixels.codes)


def _is_two_tone(pixels: Pixels) -> bool:
    """Tell whether a mask is black and white, and grey only along the edges between the two."""
    levels = pixels.levels
    if levels is None or pixels.palette is not None or levels.max() > VOID:
        return False
    between = (levels > 0) & (levels < VOID)
    if not between.any():
        return bool(levels.max() > 0 or levels.min() == 0)
    greys = between & (levels >= _NOISE) & (levels <= VOID - _NOISE)
    # A PNG may have been a JPEG once. Class ids do not reach near white and skip all the greys.
    is_noisy = pixels.is_lossy or bool((between & (levels > VOID - _NOISE)).any())
    has_white = bool(levels.max() > VOID - _NOISE)
    if not greys.any():
        return is_noisy and has_white
    if not has_white and len(np.unique(levels)) < _FEWEST_BLURRED:
        return False
    flat = _flat(levels, _NOISE // 4 if pixels.is_lossy else 0)
    judged = greys if is_noisy else between
    return bool(np.count_nonzero(flat & judged) <= _MOST_FLAT * np.count_nonzero(judged))


def _flat(levels: Ints, tolerance: int) -> Bools:
    """Return the pixels whose eight neighbours have their level."""
    square = np.ones((3, 3), np.uint8)
    steps = cv2.morphologyEx(levels.clip(0).astype(np.uint8), cv2.MORPH_GRADIENT, square)
    return np.asarray(steps <= tolerance)


def _main_colours(pixels: Pixels) -> set[int]:
    """Leave out the blends of soft edges: colours that fill no area, if those are the most."""
    used = {*np.unique(pixels.codes).tolist()} - {UNLABELLED}
    filling = {*_in_areas(pixels.codes).tolist()} - {UNLABELLED}
    is_soft = len(used) > 2 * len(filling) > 2 and not used <= _VOC_IDS.keys()
    return filling if is_soft else used


def _in_areas(values: Ints) -> Ints:
    """List the values that fill a square of 2 by 2 pixels somewhere."""
    rest = values[1:, 1:]
    is_flat = (rest == values[:-1, 1:]) & (rest == values[1:, :-1]) & (rest == values[:-1, :-1])
    return np.unique(rest[is_flat])


def _by_colour(pixels: Pixels, ids: Mapping[int, int]) -> Decoded:
    """Blends go to the nearest colour. An area of a colour that is no class's is unlabelled."""
    codes, places = np.unique(pixels.codes, return_inverse=True)
    known = {code_of(VOC_COLOURS[VOID]): UNLABELLED, UNLABELLED: ids.get(0, UNLABELLED), **ids}
    numbers = np.array([known.get(code, UNLABELLED) for code in codes.tolist()], np.int32)
    strange = np.array([code not in known for code in codes.tolist()])
    areas = np.zeros_like(strange)
    if strange.any() and not pixels.is_lossy:
        areas[_in_areas(places)] = True
    if (blends := strange & ~areas).any():
        numbers[blends] = _nearest(codes[blends], ids)
    return Decoded(numbers[places], ("colours of no class",) * bool((strange & areas).any()))


def _nearest(codes: Ints, ids: Mapping[int, int]) -> Ints:
    shifts = np.array([16, 8, 0])
    levels = codes[:, None] >> shifts & 0xFF
    least, numbers = np.full(len(codes), np.inf), np.zeros(len(codes), np.int32)
    for code, number in ids.items():
        distances = ((levels - (code >> shifts & 0xFF)) ** 2).sum(axis=1)
        numbers[distances < least] = number
        least = np.minimum(least, distances)
    return numbers
