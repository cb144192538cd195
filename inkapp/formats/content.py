"""Digests of what a picture shows, whatever its file is called and whatever that says about it."""

from hashlib import sha256
from pathlib import Path

import numpy as np

from inkapp.formats.files import read_bytes, read_start
from inkapp.formats.metadata import coded_parts, stripped_jpeg
from inkapp.formats.picture_copies import as_jpeg, copy_picture
from inkapp.formats.pictures import Picture, read_picture
from inkapp.geometry import Bounds

_JPEG_START = b"\xff\xd8\xff"


def picture_content(path: Path, page: int = 0, known: Picture | None = None) -> tuple[str, Bounds]:
    """Return a page's digest and its upright bounds. `known` spares decoding it again.

    A JPEG stands for the coded picture that an export would hold. So most are never decoded, and
    one that an export has to turn is still known when it comes back.
    """
    if is_jpeg(path):
        copy = copy_picture(path, page)
        return _coded_digest(copy.data), copy.frame
    picture = known or read_picture(path, page)
    values = np.ascontiguousarray(picture.rgb if picture.deep is None else picture.deep)
    digest = sha256(repr(values.shape).encode())
    digest.update(values.data)
    return digest.hexdigest(), Bounds(0, 0, values.shape[1], values.shape[0])


def content_as_jpeg(path: Path, page: int = 0) -> str:
    """Return the digest of a page as it is in an export whose format holds only JPEGs."""
    copy = copy_picture(path, page)
    if copy.suffix == ".jpg" or copy.is_deep:
        return picture_content(path, page)[0]
    return _coded_digest(stripped_jpeg(as_jpeg(copy.data)))


def pixel_digest(path: Path, page: int = 0) -> str:
    """Digest a page as `picture_content` does, except that a JPEG is never turned."""
    if is_jpeg(path):
        return _coded_digest(stripped_jpeg(read_bytes(path)))
    return picture_content(path, page)[0]


def is_jpeg(path: Path) -> bool:
    return read_start(path, len(_JPEG_START)) == _JPEG_START


def _coded_digest(stripped: bytes) -> str:
    digest = sha256()
    for part in coded_parts(stripped):
        digest.update(part)
    return digest.hexdigest()
