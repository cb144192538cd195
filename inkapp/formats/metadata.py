"""Cuts all that a JPEG or PNG says about its picture out of the file, without decoding it.

What is kept is listed, not what is dropped: makers hide places and names in blocks of their own,
and after the end of the picture.
"""

from collections.abc import Iterator

import numpy as np

JPEG_END = b"\xff\xd9"
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

_END, _SCAN, _JFIF, _LAST_APPLICATION, _COMMENT = 0xD9, 0xDA, 0xE0, 0xEF, 0xFE
_COLOUR_SEGMENTS = {0xE2: b"ICC_PROFILE\0", 0xEE: b"Adobe"}
_JFIF_FIELDS = 12
"""The bytes of a JFIF segment before its thumbnail."""

_PIXEL_CHUNKS = {
    *(b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"sBIT", b"bKGD", b"pHYs"),
    *(b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"mDCV", b"cLLI"),
}


def stripped_jpeg(data: bytes) -> bytes:
    """Keep the coded picture, its resolution and its colours' meaning. The end may be missing."""
    view = memoryview(data)
    parts: list[bytes | memoryview] = [view[:2]]
    start = data.find(b"\xff", 2)
    while 0 <= start < len(data) - 1:
        marker = data[start + 1]
        if marker == _END:
            parts.append(JPEG_END)
            break
        if marker in (0, 0xFF):  # Padding.
            start = data.find(b"\xff", start + 1)
            continue
        body, stop = start + 4, start + 2 + max(int.from_bytes(data[start + 2 : start + 4]), 2)
        if marker == _SCAN:
            stop = _end_of_scan(data, stop)
        if marker == _JFIF and data.startswith(b"JFIF\0", body) and stop - body > _JFIF_FIELDS:
            parts += b"\xff\xe0\x00\x10", view[body : body + _JFIF_FIELDS], b"\0\0"
        elif not (_JFIF <= marker <= _LAST_APPLICATION or marker == _COMMENT) or (
            marker in _COLOUR_SEGMENTS and data.startswith(_COLOUR_SEGMENTS[marker], body)
        ):
            parts.append(view[start:stop])
        start = data.find(b"\xff", stop)
    return b"".join(parts)


def coded_parts(stripped: bytes) -> Iterator[memoryview]:
    """Yield the parts of a stripped JPEG that its pixels are decoded from."""
    view, start = memoryview(stripped), 2
    while start < len(view) - 1 and (marker := view[start + 1]) != _SCAN:
        stop = start + 2 + int.from_bytes(view[start + 2 : start + 4])
        if not _JFIF <= marker <= _LAST_APPLICATION:
            yield view[start:stop]
        start = stop
    yield view[start:]


def stripped_png(data: bytes) -> bytes:
    """Keep the pixels, their size and their colours' meaning."""
    kept = (chunk for kind, chunk in png_chunks(data) if kind in _PIXEL_CHUNKS)
    return b"".join([PNG_SIGNATURE, *kept])


def png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield each chunk's type and all its bytes, up to the end of the picture."""
    view, start, kind = memoryview(data), len(PNG_SIGNATURE), b""
    while start < len(data) and kind != b"IEND":
        kind = data[start + 4 : start + 8]
        stop = start + 12 + int.from_bytes(data[start : start + 4])
        yield kind, view[start:stop]
        start = stop


def _end_of_scan(data: bytes, start: int) -> int:
    """Find the next marker. In coded data, 0xFF is followed by 0 or by a restart's number."""
    coded = np.frombuffer(data, np.uint8)[start:]
    (places,) = ((coded[:-1] == 0xFF) & (coded[1:] != 0)).nonzero()
    markers = places[coded[places + 1] & 0xF8 != 0xD0]
    return start + int(markers[0]) if len(markers) else len(data)
