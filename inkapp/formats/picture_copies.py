"""The copy of a picture that leaves in an export: upright, of one page, and read alike by all."""

import re
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile
from PIL.PngImagePlugin import PngInfo

from inkapp.errors import InkappError
from inkapp.formats.files import read_bytes
from inkapp.formats.metadata import JPEG_END, PNG_SIGNATURE, png_chunks, stripped_jpeg, stripped_png
from inkapp.formats.pictures import Picture, open_page, orientation, read_picture, stored_layout
from inkapp.geometry import Bounds

_PNG_END = b"IEND\xaeB`\x82"
_PLAIN_LAYOUTS = {"L": False, "RGB": False, "I;16B": True, "RGB;16B": True}
"""Opaque grey and colour, and whether each has 16 bits."""

_OFTEN_PLAIN = (".jpg", ".jpeg", ".png")
"""Such a file is read whole at once, so that it is opened only once."""

_LONGEST_JPEG_SIDE = 65_500
_PROFILE_SPACE = slice(16, 20)
_XMP_ORIENTATION = re.compile(rb'tiff:Orientation="\d"|<tiff:Orientation>\d</tiff:Orientation>')
_TAGS = ExifTags.Base
_DESCRIBING_TAGS = (
    *(_TAGS.ImageDescription, _TAGS.Make, _TAGS.Model, _TAGS.Software, _TAGS.DateTime),
    *(_TAGS.Artist, _TAGS.Copyright),
)


@dataclass(frozen=True)
class PictureCopy:
    """A picture file, whose name should end in `suffix`. If deep, it has over 8 bits a channel."""

    data: bytes
    suffix: str
    frame: Bounds
    is_deep: bool = False


def copy_picture(path: Path, page: int = 0, *, keep_metadata: bool = False) -> PictureCopy:
    """Copy a page with its colour profile, and with nothing else unless that is asked for.

    A plain upright JPEG or PNG is not decoded. Any other copy is lossless, unless it is of a JPEG.
    """
    whole = read_bytes(path) if path.suffix.lower() in _OFTEN_PLAIN else None
    with open_page(path, page, whole) as image:
        suffix = ".jpg" if image.format in ("JPEG", "MPO") else ".png"
        if _is_plain(image) and orientation(image, path, data := whole or read_bytes(path)) == 1:
            bare = stripped_jpeg(data) if suffix == ".jpg" else stripped_png(data)
            is_deep = _PLAIN_LAYOUTS[stored_layout(image)]
            if not bare.endswith(JPEG_END if suffix == ".jpg" else _PNG_END):
                read_picture(path)  # It fails if pixels are missing, not if only the end mark is.
                bare += JPEG_END if suffix == ".jpg" else b""
            frame = Bounds(0, 0, *image.size)
            return PictureCopy(data if keep_metadata else bare, suffix, frame, is_deep)
        notes = _notes(image, keep_metadata)
    picture = read_picture(path, page)
    frame = Bounds(0, 0, *picture.rgb.shape[1::-1])
    if picture.deep is None:
        return PictureCopy(picture_file(Image.fromarray(picture.rgb), suffix, notes), suffix, frame)
    return PictureCopy(*_deep_file(picture, picture.deep, notes), frame, is_deep=True)


def as_jpeg(data: bytes) -> bytes:
    """Encode a copy of 8 bits again, with all that it has kept."""
    with Image.open(BytesIO(data)) as image:
        return picture_file(image.convert("RGB"), ".jpg", _notes(image, keep_metadata=True))


def picture_file(image: Image.Image, suffix: str, notes: dict[str, Any] | None = None) -> bytes:
    """Encode as ".png", ".jpg" or ".tif". `notes` are Pillow's options for metadata."""
    file, notes = BytesIO(), dict(notes or {})
    space = b"RGB " if image.mode == "RGB" else b"GRAY"
    if notes.get("icc_profile", b"")[_PROFILE_SPACE] != space:  # It was for other channels.
        notes["icc_profile"] = None
    if suffix == ".png":
        image.save(file, "PNG", compress_level=3, **notes)
    elif suffix == ".tif":
        image.save(file, "TIFF", **notes)
    elif max(image.size) <= _LONGEST_JPEG_SIDE:
        image.save(file, "JPEG", quality=95, subsampling=0, **notes)
    else:
        raise InkappError(
            f"A JPEG's sides are at most {_LONGEST_JPEG_SIDE:,} pixels. Choose another format."
        )
    return file.getvalue()


def _is_plain(image: ImageFile) -> bool:
    """Whether it is one still of opaque grey or RGB, in a JPEG or a PNG."""
    return (
        image.format in ("JPEG", "MPO", "PNG")
        and stored_layout(image) in _PLAIN_LAYOUTS
        and not image.has_transparency_data
        and not (image.format == "PNG" and getattr(image, "is_animated", False))
    )


def _notes(image: ImageFile, keep_metadata: bool) -> dict[str, Any]:
    """Gather what an upright copy should say, which is nothing of how the original was stored."""
    notes: dict[str, Any] = {"icc_profile": image.info.get("icc_profile") or b""}
    if not keep_metadata:
        return notes
    old, exif, texts = image.getexif(), Image.Exif(), PngInfo()
    exif.update({tag: old[tag] for tag in _DESCRIBING_TAGS if tag in old})
    exif.update({tag: old.get_ifd(tag) for tag in ExifTags.IFD if tag in old})
    for key, text in getattr(image, "text", {}).items():
        if not key.startswith(("XML:", "Raw profile")):
            texts.add_text(key, text)
    if xmp := _XMP_ORIENTATION.sub(b"", image.info.get("xmp", b"")):
        texts.add_itxt("XML:com.adobe.xmp", xmp)
    said = {"exif": exif and exif.tobytes(), "xmp": xmp, "comment": image.info.get("comment")}
    return notes | {"pnginfo": texts} | {key: value for key, value in said.items() if value}


def _deep_file(picture: Picture, deep: NDArray[Any], notes: dict[str, Any]) -> tuple[bytes, str]:
    """A PNG holds whole numbers from 0 to 65,535. Other values need a TIFF."""
    if deep.dtype.kind == "f" or deep.min() < 0 or deep.max() >= 2**16:
        return picture_file(Image.fromarray(deep), ".tif", notes), ".tif"
    values, mode = (
        np.atleast_3d(deep.astype(np.uint16))[..., ::-1],
        "L" if deep.ndim == 2 else "RGB",
    )
    if picture.alpha is not None:
        colours = np.broadcast_to(values, (*deep.shape[:2], 3))
        values, mode = np.dstack([colours, picture.alpha * np.uint16(257)]), "RGB"
    # Pillow cannot write 16-bit colour, and OpenCV no metadata, so their chunks are joined.
    header, *pixels = (c for _, c in png_chunks(cv2.imencode(".png", values)[1].tobytes()))
    blank = png_chunks(picture_file(Image.new(mode, (1, 1)), ".png", notes))
    said = (chunk for kind, chunk in blank if kind not in (b"IHDR", b"IDAT", b"IEND"))
    return b"".join([PNG_SIGNATURE, header, *said, *pixels]), ".png"
