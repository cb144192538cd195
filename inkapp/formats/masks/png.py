"""Mask and scribble PNGs: class ids as palette indices or grey levels, with 255 for unlabelled."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats.pictures import open_page

UNLABELLED = -1
"""Stands in arrays for the 255 of a file."""

MOST_CLASSES = VOID = 255
_NOTE = "inkapp-review"
_COLOUR_CODE = np.array([1 << 16, 1 << 8, 1], np.int32)
_WHITE_OF_16_BITS = 2**16 - 1
_JPEG_TINT = 24
"""How far apart compression may take the red, green and blue of a grey."""

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Pixels:
    """The upright pixels of a mask file, with -1 wherever it is transparent.

    Attributes:
        levels: Its grey levels or palette indices, or None if it holds colours.
        colours: If it does, the code of each pixel's.
        palette: The code of each index's colour, unless those are just the grey levels.
    """

    levels: Ints | None
    colours: Ints | None = None
    palette: Ints | None = None
    is_lossy: bool = False

    @cached_property
    def codes(self) -> Ints:
        """Each pixel's colour, as 0xRRGGBB."""
        if self.levels is None:
            assert self.colours is not None
            return self.colours
        if self.palette is not None:
            return self.palette[self.levels]
        return np.where(self.levels < 0, UNLABELLED, self.levels * _COLOUR_CODE.sum())

    def ids(self, path: Path) -> Ints:
        """Take the levels as class ids."""
        if self.is_lossy:
            raise InkappError(f"{path} is a JPEG, which blurs class ids. Make it again as a PNG.")
        if self.levels is None:
            raise InkappError(
                f"{path} holds colours, not class ids. Save it with palette indices or grey levels."
            )
        return np.where(self.levels == VOID, UNLABELLED, self.levels)


def code_of(colour: Colour) -> int:
    return int.from_bytes(bytes(colour))


def read_ids(path: Path) -> Ints:
    """Return the upright (h, w) class ids of a file that can hold nothing else, as of scribbles."""
    return read_pixels(path).ids(path)


def read_pixels(path: Path) -> Pixels:
    with open_page(path) as image:
        is_lossy = image.format in ("JPEG", "MPO")
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode == "P":
            return _indexed(np.asarray(image).astype(np.int32), image.getpalette() or [])
        if image.mode in ("L", "I;16", "I;16B", "I"):
            levels = np.asarray(image).astype(np.int32)
            is_scaled = levels.max() == _WHITE_OF_16_BITS and not (levels % 257).any()
            return Pixels(levels // 257 if is_scaled else levels, is_lossy=is_lossy)
        rgba = np.asarray(image.convert("RGBA"))
    rgb, drawn = rgba[..., :3], rgba[..., 3] > 0
    if np.ptp(rgb[drawn], axis=1).max(initial=0) > _JPEG_TINT * is_lossy:
        return Pixels(None, np.where(drawn, rgb @ _COLOUR_CODE, UNLABELLED), is_lossy=is_lossy)
    return Pixels(np.where(drawn, rgb[..., 1].astype(np.int32), UNLABELLED), is_lossy=is_lossy)


def _indexed(indices: Ints, palette: Sequence[int]) -> Pixels:
    codes = np.zeros(256, np.int32)
    codes[: len(palette) // 3] = np.reshape(palette, (-1, 3)) @ _COLOUR_CODE
    used = np.flatnonzero(np.bincount(indices.ravel()))
    is_grey = np.array_equal(codes[used], used * _COLOUR_CODE.sum())
    return Pixels(indices, palette=None if is_grey else codes)


def mask_file(ids: Ints, colours: Sequence[Colour] = (), note: str = "") -> bytes:
    """Encode (h, w) class ids as palette indices. Classes beyond `colours` get Pascal VOC's.

    A `note` goes into a text chunk, which other programs pass over.
    """
    if ids.max() >= VOID:
        raise InkappError(
            f"A mask holds class ids up to {VOID - 1}, not {ids.max()}. Use fewer classes."
        )
    levels = ids.astype(np.uint8)
    levels[ids < 0] = VOID
    # With under 256 entries Pillow would pack the indices into fewer bits, and lose the 255.
    palette = [*colours[:VOID], *VOC_COLOURS[min(len(colours), VOID) :]]
    image = Image.fromarray(levels)
    image.putpalette([level for colour in palette for level in colour])
    file, chunks = BytesIO(), PngInfo()
    if note:
        chunks.add_text(_NOTE, note)
    image.save(file, "PNG", pnginfo=chunks)
    return file.getvalue()


def read_note(path: Path) -> str:
    with open_page(path) as image:
        return str(image.info.get(_NOTE, ""))


def _voc_colour(index: int) -> Colour:
    """Deal the bits of the index to red, green and blue in turn, from their highest bit down."""
    red, green, blue = (
        sum((index >> (3 * turn + channel) & 1) << (7 - turn) for turn in range(3))
        for channel in range(3)
    )
    return red, green, blue


VOC_COLOURS = tuple(map(_voc_colour, range(256)))


def has_note(path: Path) -> bool:
    with suppress(InkappError):
        return bool(read_note(path))
    return False
