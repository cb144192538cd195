"""The bytes of a file of ink, unpacked if need be, and within the limits."""

import gzip
import zlib
from collections.abc import Callable
from io import BytesIO
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from inkapp.errors import InkappError
from inkapp.formats.ink import limits

HEAD = 8192
"""The bytes at the start of a file that tell its format."""

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"


class InkFile:
    """A file that is being read. Only its `head` is in memory until its `data` is asked for.

    Attributes:
        open: Gives the file afresh, as it is stored.
        wants_labels: If not, a fault in its symbols need be no error.
        wants_source: If not, only its strokes, symbols and writer will be used.
    """

    def __init__(
        self,
        opener: Callable[[], BinaryIO],
        size: int,
        wants_labels: bool = True,
        wants_source: bool = True,
    ) -> None:
        self.open, self.size, self.wants_labels = opener, size, wants_labels
        self.wants_source = wants_source
        with opener() as file:
            start = file.read(HEAD)
        self.is_packed = start.startswith((_GZIP, _ZIP))
        self._data: bytes | None = None
        self.head = self.data[:HEAD] if self.is_packed else start

    @property
    def data(self) -> bytes:
        if self._data is None:  # Before Python 3.12, `cached_property` locks out other files.
            limits.check_size(self.size)
            with self.open() as file:
                self._data = _unpacked(file) if self.is_packed else file.read()
        return self._data


def _unpacked(file: BinaryIO) -> bytes:
    """Xournal++ writes gzip, and for a while wrote zip. Neither's stated size is trusted."""
    is_gzip = file.read(len(_GZIP)) == _GZIP
    file.seek(0)
    data = BytesIO()
    try:
        with gzip.open(file) if is_gzip else _zipped_content(ZipFile(file)) as content:
            while chunk := content.read(limits.MEGABYTE):
                limits.check_size(data.tell() + len(chunk))
                data.write(chunk)
    except (OSError, EOFError, zlib.error, BadZipFile, KeyError, RuntimeError, ValueError) as error:
        raise InkappError(f"it cannot be unpacked ({error}). Save it again.") from error
    return data.getvalue()


def _zipped_content(archive: ZipFile) -> IO[bytes]:
    """Other methods than deflate unpack a whole block at once, however large that is."""
    member = archive.getinfo("content.xml")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile("not deflated")
    return archive.open(member)
