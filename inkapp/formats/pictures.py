"""Photographs and scans from the disk: the one loader for the view, the models and export."""

import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePath
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import (
    BITSPERSAMPLE,
    PHOTOMETRIC_INTERPRETATION,
    PLANAR_CONFIGURATION,
    TiffImageFile,
)

from inkapp.errors import InkappError
from inkapp.formats.files import read_bytes, read_start
from inkapp.formats.unsupported import why_unsupported

PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"}
    | {".avif", ".heic", ".heif", ".hif", ".pdf"}
)
MAX_PIXELS = 250_000_000

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "HEIF", "PDF")
_PAGED_SUFFIXES, _PAGED_FORMATS = (".tif", ".tiff", ".pdf"), ("TIFF", "PDF")
_JPEG_START, _JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"
_NOISE = bytes(range(37, 250, 3))
_PNG_ORIENTATIONS = (b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp")
_DEEP_GREY_MODES = ("I;16", "I;16B", "I", "F")
_PACKED_GREY_STEPS = {"L;2": 85, "L;4": 17}
_SEPARATE_PLANES, _WHITE_IS_ZERO = 2, 0
_DECODING_ERRORS = (
    *(OSError, EOFError, SyntaxError, struct.error, cv2.error),
    *(ValueError, TypeError, LookupError, OverflowError, RuntimeError),
)
"""Pillow has no error of its own for a damaged file: each decoder raises what it runs into."""

# Pillow's own limit is lower, and misses later pages. `open_page` checks MAX_PIXELS instead.
Image.MAX_IMAGE_PIXELS = None


def _open_heif(file: IO[bytes], name: str | bytes) -> ImageFile:
    if sys.version_info >= (3, 15):
        from pillow_heif import HeifImageFile
    else:
        from pi_heif import HeifImageFile

    image: ImageFile = HeifImageFile(file, name)
    return image


def _open_pdf(file: IO[bytes], name: str | bytes) -> ImageFile:
    from inkapp.formats.pdf import PdfImageFile

    return PdfImageFile(file, name)


Image.register_open("HEIF", _open_heif, lambda start: start[4:8] == b"ftyp")
Image.register_open("PDF", _open_pdf, lambda start: b"%PDF-" in start)


@dataclass(frozen=True, eq=False)
class Picture:
    """One page of a picture file, upright.

    Attributes:
        rgb: C-contiguous (h, w, 3) levels, with transparency on white. Deep values are stretched
            over `limits`, since few instruments fill their range.
        deep: The values of a picture with over 8 bits a channel, (h, w) or (h, w, 3).
        alpha: The (h, w) opacity of the deep values, if they have one.
    """

    rgb: NDArray[np.uint8]
    deep: NDArray[Any] | None = None
    alpha: NDArray[np.uint8] | None = None

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The values that `rgb` shows as black and as white."""
        return (0, 255) if self.deep is None else _limits(self.deep)

    def with_contrast(self, low: float, high: float) -> NDArray[np.uint8]:
        """Return levels from black at `low` to white at `high`, in the units of `limits`."""
        return _stretch(self.rgb if self.deep is None else self.deep, self.alpha, low, high)


def is_picture(path: PurePath) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def listed_pages(path: Path) -> int:
    """Only a TIFF or PDF is opened. A damaged one counts as one page, which fails when read."""
    try:
        return count_pages(path) if path.suffix.lower() in _PAGED_SUFFIXES else 1
    except InkappError:
        return 1


def count_pages(path: Path) -> int:
    """Only a TIFF or a PDF has several pages. An animation is its first frame."""
    with _open(path) as image:
        return _page_count(image)


def read_picture(path: Path, page: int = 0, data: bytes | None = None) -> Picture:
    """Decode a page, counted from 0. If the file's `data` is given, `path` only names it."""
    if data is not None:
        with open_page(path, page, data) as image:
            return _decode(image, path, page, data)
    return _read(path, page)


def read_thumbnail(path: Path, page: int, size: int) -> NDArray[np.uint8]:
    """Return the page's `rgb`, shrunk to fit a square of side `size`."""
    small = Image.fromarray(_read(path, page, (size, size)).rgb)
    small.thumbnail((size, size))
    return np.array(small)


def orientation(image: ImageFile, path: Path, data: bytes | None = None) -> int:
    """Return the EXIF code, 1 to 8, of the turn that an open page needs to be upright."""
    if image.format == "TIFF":  # Pillow turns these itself.
        return 1
    if image.format == "PNG":  # Pillow would decode all of it to look for EXIF, which few have.
        data = data or read_bytes(path)
        if not any(mark in data for mark in _PNG_ORIENTATIONS):
            return 1
    code = image.getexif().get(ExifTags.Base.Orientation, 1)
    return int(code) if code in range(1, 9) else 1


@contextmanager
def open_page(path: Path, page: int = 0, data: bytes | None = None) -> Iterator[ImageFile]:
    """Lend a page that is yet to be decoded. Damage met inside the block is an `InkappError`.

    `data` is a picture that is embedded in the file at `path`.
    """
    with _open(path, data) as image:
        if page and not 0 < page < _page_count(image):
            raise InkappError(f"{path} has no page {page + 1}. Check whether it was replaced.")
        if page:  # A HEIF opens at its main picture, which need not be its first.
            image.seek(page)
        if image.width * image.height > MAX_PIXELS:
            raise InkappError(
                f"{path} has {image.width} x {image.height} pixels, over the limit of "
                f"{MAX_PIXELS // 10**6} megapixels. Shrink it or cut it into tiles."
            )
        yield image


@contextmanager
def _open(path: Path, data: bytes | None = None) -> Iterator[ImageFile]:
    try:
        with (
            path.open("rb") if data is None else BytesIO(data) as file,
            Image.open(file, formats=_FORMATS) as image,
        ):
            yield image
    except UnidentifiedImageError as error:
        if cause := why_unsupported(path):
            raise InkappError(f"Cannot read {path}: {cause}") from error
        kind = path.suffix[1:].upper() if is_picture(path) else "picture"
        raise InkappError(
            f"{path} is damaged, or not a kind of {kind} that inkapp reads. "
            "Save it again from another program."
        ) from error
    except _DECODING_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise InkappError(
                f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
            ) from error
        raise InkappError(f"{path} is damaged: {error}. Replace it with a good copy.") from error


def _read(path: Path, page: int, least: tuple[int, int] | None = None) -> Picture:
    """A JPEG is decoded at down to an eighth of its size, as far as `least` allows."""

    def decode(data: bytes | None = None) -> Picture:
        with open_page(path, page, data) as image:
            image.draft(None, least)
            return _decode(image, path, page)

    try:
        return decode()
    except InkappError:
        if read_start(path, len(_JPEG_START)) != _JPEG_START:
            raise
        # If it lacks only its end marker, no pixel depends on what is put before that.
        data = read_bytes(path).removesuffix(_JPEG_END[:1])
        picture = decode(data + _JPEG_END)
        if not np.array_equal(picture.rgb, decode(data + _NOISE + _JPEG_END).rgb):
            raise
        return picture


def _page_count(image: ImageFile) -> int:
    return getattr(image, "n_frames", 1) if image.format in _PAGED_FORMATS else 1


def _decode(image: ImageFile, path: Path, page: int, data: bytes | None = None) -> Picture:
    layout = stored_layout(image)
    tags = dict(image.tag_v2) if isinstance(image, TiffImageFile) else {}
    if tags.get(PLANAR_CONFIGURATION) == _SEPARATE_PLANES and 16 in tags.get(BITSPERSAMPLE, ())[1:]:
        # Pillow would decode these as noise, with no error.
        raise InkappError(
            f"{path} keeps 16-bit colours in separate planes, which inkapp cannot read. "
            "Save it with interleaved channels."
        )
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in _DEEP_GREY_MODES:
        deep = np.asarray(image)
        deep = deep.astype(deep.dtype.newbyteorder("="), copy=False)
        if tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO:  # Pillow inverts only 8 bits.
            deep = -deep if deep.dtype.kind == "f" else ~deep
    elif image.mode in ("RGB", "RGBA") and layout.endswith((";16B", ";16L", ";16N")):
        deep = _deep_colours(data or read_bytes(path), page)
    else:
        if layout in _PACKED_GREY_STEPS and "transparency" in image.info:
            # Pillow scales such levels to 8 bits, but not the level that means transparent.
            image.info["transparency"] *= _PACKED_GREY_STEPS[layout]
        return Picture(_on_white(image))
    alpha = _opacity(image, deep)
    return Picture(_stretch(deep, alpha, *_limits(deep)), deep, alpha)


def stored_layout(image: ImageFile) -> str:
    """Return Pillow's raw mode, such as RGB;16B, which it forgets on decoding."""
    arguments = image.tile[0].args if image.tile else None
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def _deep_colours(file: bytes, page: int) -> NDArray[Any]:
    """Decode with OpenCV, as Pillow drops the low byte of 16-bit colour."""
    data = np.frombuffer(file, np.uint8)
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
    decoded, pages = cv2.imdecodemulti(data, flags, range=(page, page + 1))
    if not decoded:
        raise ValueError("its 16-bit colours cannot be decoded")
    return cv2.cvtColor(pages[0], cv2.COLOR_BGR2RGB)


def _opacity(image: Image.Image, deep: NDArray[Any]) -> NDArray[np.uint8] | None:
    if image.mode == "RGBA":
        return np.asarray(image.getchannel("A"))
    if "transparency" in image.info:
        opaque = (np.atleast_3d(deep) != image.info["transparency"]).any(axis=2)
        return np.where(opaque, np.uint8(255), np.uint8(0))
    return None


def _on_white(image: Image.Image) -> NDArray[np.uint8]:
    if not image.has_transparency_data:
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))
    rgba = image.convert("RGBA")
    sheet = Image.new("RGB", image.size, "white")
    sheet.paste(rgba, mask=rgba)
    return np.array(sheet)


def _limits(deep: NDArray[Any]) -> tuple[float, float]:
    """Return the range of the finite values. That of a flat picture starts from 0."""
    values = deep[np.isfinite(deep)] if deep.dtype.kind == "f" else deep
    low, high = (float(values.min()), float(values.max())) if values.size else (0, 0)
    return (low, high) if low < high else (min(low, 0), max(high, 1))


def _stretch(
    values: NDArray[Any], alpha: NDArray[np.uint8] | None, low: float, high: float
) -> NDArray[np.uint8]:
    """Map `low` to black and `high` to white. Equal limits make a threshold, and NaN is black."""
    with np.errstate(all="ignore"):
        levels = np.subtract(values, low, dtype=np.float32)
        levels *= np.divide(255, high - low)
    np.nan_to_num(levels, copy=False).clip(0, 255, out=levels)
    image = Image.fromarray(levels.round(out=levels).astype(np.uint8))
    if alpha is not None:
        image.putalpha(Image.fromarray(alpha))
    return _on_white(image)
