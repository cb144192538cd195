"""The model file: a NumPy archive of plain arrays, one of which is a JSON header."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError

FORMAT = 3
"""The latest. A file has the earliest format that can hold it, so that older releases read it."""

MAX_BYTES = 512 * 2**20
"""The most that a model's arrays may hold once unpacked."""

Arrays = Mapping[str, NDArray[Any]]


class NotAModel(InkappError):
    """The error for bytes that are no sound archive."""


def pack(kind: str, header: Mapping[str, Any], arrays: Arrays, version: int = 1) -> bytes:
    text = json.dumps({"format": version, "kind": kind, **header})
    named: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **named)
    return buffer.getvalue()


def kind_of(data: bytes) -> str:
    """Tell what a model labels."""
    with unpacked(data) as (header, _):
        return str(header["kind"])


@contextmanager
def unpacked(data: bytes, kind: str | None = None) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """Give the header and the arrays. What the block finds missing or malformed is damage."""
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).filelist) > MAX_BYTES:
            raise InkappError(f"The model unpacks to more than the limit of {MAX_BYTES >> 20} MB.")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["format"] > FORMAT:
                raise InkappError("The model is from a newer inkapp. Upgrade inkapp to use it.")
            if kind and header["kind"] != kind:
                raise InkappError(f"The model labels {header['kind']}, not {kind}.")
            yield header, arrays
    except _DAMAGE as error:
        raise NotAModel(
            "This is not an inkapp model, or it is damaged. Restore it, or train it again."
        ) from error


_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    MemoryError,
    NotImplementedError,
    TypeError,
    ValueError,
)


def nest(parts: Mapping[str, Arrays]) -> dict[str, NDArray[Any]]:
    """Put each part's arrays under its name, so that they can share an archive."""
    return {f"{name}/{key}": array for name, own in parts.items() for key, array in own.items()}


def part(name: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """Take out the arrays that `nest` put under a name."""
    prefix = f"{name}/"
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
