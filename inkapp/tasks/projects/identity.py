"""Telling whether a file holds the pixels or the ink that an item was made from."""

import os
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.content import picture_content
from inkapp.formats.files import read_bytes
from inkapp.formats.ink.files import parse_drawing
from inkapp.formats.pictures import Picture, is_picture
from inkapp.geometry import Bounds
from inkapp.project.items import Item
from inkapp.project.project import Project
from inkapp.project.sources import Identity, ink_content

KEPT_FROM_BYTES = 100_000
"""A smaller file is read afresh each time, which is quick and does not rely on its timestamp."""


def read_source(path: Path) -> tuple[bytes, str]:
    """Return a file's bytes and fingerprint. The latest are kept, for files of many pages."""
    with suppress(OSError):
        state = path.stat()
        if state.st_size >= KEPT_FROM_BYTES:
            return _read_kept(
                path, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns
            )
    return _read(path)


def file_state(path: Path | str) -> str | None:
    """Sum up what changes whenever a file is written or replaced. It starts with the size."""
    with suppress(OSError):
        state = os.stat(path)  # noqa: PTH116 (much the quicker, for a large project)
        return f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns} {state.st_ino}"
    return None


def identify(path: Path, page: int = 0, known: Picture | None = None) -> Identity:
    return identify_with_frame(path, page, known)[0]


def identify_with_frame(
    path: Path, page: int = 0, known: Picture | None = None
) -> tuple[Identity, Bounds | None]:
    """Also give the upright bounds, if it is a picture."""
    state = file_state(path)
    data, fingerprint = read_source(path)
    if is_picture(path):
        content, frame = picture_content(path, page, known)
        return Identity(fingerprint, content, state), frame
    return Identity(fingerprint, ink_content(parse_drawing(data, path, page).strokes), state), None


def as_held(path: Path, page: int, known: Identity) -> Identity | None:
    """Return a page's identity now, or None unless it has the known content. Read it if need be."""
    state = file_state(path)
    if state is None or state == known.file_state:
        return known if state else None
    with suppress(InkappError):
        if known.content and read_source(path)[1] == known.fingerprint:
            return known._replace(file_state=state)
        if known.is_same(found := identify(path, page)):
            return found
    return None


def is_replaced(project: Project, item: Item) -> bool:
    """Tell whether an item's file is there, but shows something else than when it was read."""
    if item.path is None or (known := project.sources.identity(item.id)) is None:
        return False
    path = project.folder / item.path
    return as_held(path, item.page, known) is None and file_state(path) is not None


def _read(path: Path) -> tuple[bytes, str]:
    data = read_bytes(path)
    return data, sha256(data).hexdigest()


@lru_cache(maxsize=2)
def _read_kept(path: Path, *_state: int) -> tuple[bytes, str]:
    return _read(path)
