"""Photographs and scans from the disk: the one loader for the view, the models and export."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path, PurePath

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import (
    TiffImageFile,
)

from inkapp.errors import InkappError
from inkapp.formats.files import read_bytes
from inkapp.formats.picture_decoding import Picture as Picture
from inkapp.formats.picture_decoding import decode, stored_layout
from inkapp.geometry import Bounds

PICTURE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 250_000_000

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP")
_ENDINGS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}
_PNG_ORIENTATIONS = (b"eXIf", b"Raw profile type exif", b"XML:com.adobe.xmp")
_LONGEST_JPEG_SIDE = 65_500
_DECODING_ERRORS = (
    *(OSError, EOFError, SyntaxError, struct.error, cv2.error),
    *(ValueError, TypeError, LookupError, OverflowError),
)
"""Pillow has no error of its own for a damaged file: each decoder raises what it runs into."""

# Pillow's own limit is lower, and misses later pages. `open_page` checks MAX_PIXELS instead.
Image.MAX_IMAGE_PIXELS = None


def is_picture(path: PurePath) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def listed_pages(path: Path) -> int:
    """Only a TIFF is opened to tell. A damaged one counts as one page, which fails when read."""
    try:
        return count_pages(path) if path.suffix.lower() in (".tif", ".tiff") else 1
    except InkappError:
        return 1


def count_pages(path: Path) -> int:
    """Only a TIFF has several pages. An animation is its first frame."""
    with _open(path) as image:
        return _page_count(image)


def read_picture(path: Path, page: int = 0) -> Picture:
    """Decode a page, counted from 0."""
    with open_page(path, page) as image:
        return decode(image, path, page)


def read_thumbnail(path: Path, page: int, size: int) -> NDArray[np.uint8]:
    """Return the page's `rgb`, shrunk to fit a square of side `size`."""
    with open_page(path, page) as image:
        image.draft(None, (size, size))  # A JPEG can be decoded at down to an eighth of its size.
        small = Image.fromarray(decode(image, path, page).rgb)
    small.thumbnail((size, size))
    return np.array(small)


def upright_file(path: Path, page: int = 0) -> tuple[bytes, str, Bounds]:
    """Return a page as a file that every program reads alike, with its suffix and its bounds.

    A plain upright JPEG or PNG is not decoded. A copy is lossless, unless it is of a JPEG.
    """
    with open_page(path, page) as image:
        suffix = ".jpg" if image.format in ("JPEG", "MPO") else ".png"
        if _is_plain(image) and orientation(image, path, data := read_bytes(path)) == 1:
            if not data.endswith(_ENDINGS[str(image.format)]):
                image.load()  # This fails if it is cut short, but not if something follows it.
            return data, suffix, Bounds(0, 0, *image.size)
    copy = Image.fromarray(read_picture(path, page).rgb)
    return picture_file(copy, suffix), suffix, Bounds(0, 0, *copy.size)


def picture_file(image: Image.Image, suffix: str) -> bytes:
    """Encode as ".png" or ".jpg"."""
    file = BytesIO()
    if suffix == ".png":
        image.save(file, "PNG", compress_level=3)
    elif max(image.size) <= _LONGEST_JPEG_SIDE:
        image.save(file, "JPEG", quality=95, subsampling=0)
    else:
        raise InkappError(
            f"A JPEG's sides are at most {_LONGEST_JPEG_SIDE:,} pixels. Choose another format."
        )
    return file.getvalue()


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
        raise InkappError(
            f"{path} is damaged, or not a kind of JPEG, PNG, TIFF, WebP or BMP that inkapp reads. "
            "Save it again from another program."
        ) from error
    except _DECODING_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise InkappError(
                f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
            ) from error
        raise InkappError(f"{path} is damaged: {error}. Replace it with a good copy.") from error


def _is_plain(image: ImageFile) -> bool:
    """Whether it is one still of opaque 8-bit grey or RGB, in a JPEG or a PNG."""
    return (
        image.format in _ENDINGS
        and stored_layout(image) in ("L", "RGB")
        and not image.has_transparency_data
        and not (image.format == "PNG" and getattr(image, "is_animated", False))
    )


def _page_count(image: ImageFile) -> int:
    return image.n_frames if isinstance(image, TiffImageFile) else 1
