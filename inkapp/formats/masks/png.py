"""Mask and scribble PNGs: class ids as palette indices or grey levels, with 255 for unlabelled."""

from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from PIL.PngImagePlugin import PngInfo

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats.files import write_bytes
from inkapp.formats.pictures import open_page

UNLABELLED = -1
"""Stands in arrays for the 255 of a file."""

MOST_CLASSES = _VOID = 255
_NOTE = "inkapp-review"
_COLOUR_CODE = np.array([1 << 16, 1 << 8, 1], np.int32)


def read_ids(path: Path) -> Ints:
    """Return the upright (h, w) class ids, as for scribbles or a mask whose classes are named."""
    levels = _read_levels(path)
    return np.where(levels == _VOID, UNLABELLED, levels)


def read_mask(path: Path) -> Ints:
    """As `read_ids`, for a mask with no list of classes: if it is black and white, white is 1."""
    ids = read_ids(path)
    return -ids if _is_black_and_white(path, ids) else ids


def read_colour_ids(path: Path, colours: Sequence[tuple[int, int, int]]) -> Ints:
    """As `read_ids`, but an RGB file holds `colours`. Any other colour is unlabelled."""
    with open_page(path) as image:
        if image.mode not in ("RGB", "RGBA"):
            return read_ids(path)
        codes = np.asarray(ImageOps.exif_transpose(image))[..., :3] @ _COLOUR_CODE
    ids = np.full(codes.shape, UNLABELLED, np.int32)
    for number, colour in enumerate(colours):
        ids[codes == colour @ _COLOUR_CODE] = number
    return ids


def survey(path: Path) -> tuple[bool, int]:
    """Tell whether a mask is black and white, and its highest id."""
    ids = read_ids(path)
    return _is_black_and_white(path, ids), int(ids.max())


def write_mask(path: Path, ids: Ints, colours: Sequence[tuple[int, int, int]] = ()) -> None:
    write_bytes(path, mask_file(ids, colours))


def mask_file(ids: Ints, colours: Sequence[tuple[int, int, int]] = (), note: str = "") -> bytes:
    """Encode (h, w) class ids as palette indices. Classes beyond `colours` get Pascal VOC's.

    A `note` goes into a text chunk, which other programs pass over.
    """
    if ids.max() >= _VOID:
        raise InkappError(
            f"A mask holds class ids up to {_VOID - 1}, not {ids.max()}. Use fewer classes."
        )
    levels = ids.astype(np.uint8)
    levels[ids < 0] = _VOID
    # With under 256 entries Pillow would pack the indices into fewer bits, and lose the 255.
    palette = [*colours[:_VOID], *VOC_COLOURS[min(len(colours), _VOID) :]]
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


def _is_black_and_white(path: Path, ids: Ints) -> bool:
    """A file with a palette never is, as its indices are ids."""
    with open_page(path) as image:
        return image.mode != "P" and bool(ids.max() <= 0)


def _read_levels(path: Path) -> Ints:
    with open_page(path) as image:
        if image.format == "JPEG":
            raise InkappError(f"{path} is a JPEG, which blurs class ids. Make it again as a PNG.")
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode in ("P", "L", "I;16", "I;16B", "I"):
            return np.asarray(image).astype(np.int32)
        rgba = np.asarray(image.convert("RGBA"))
    drawn = rgba[..., 3] > 0
    if (rgba[drawn, 1:3] != rgba[drawn, :1]).any():
        raise InkappError(
            f"{path} holds colours, not class ids. Save it with palette indices or grey levels."
        )
    return np.where(drawn, rgba[..., 0], _VOID).astype(np.int32)


def _voc_colour(index: int) -> tuple[int, int, int]:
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
