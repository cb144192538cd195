"""Which files a project lists, under what names, and what to do when one is missing."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from inkapp.errors import InkappError
from inkapp.formats.annotations.tree import is_mask
from inkapp.formats.files import read_bytes, write_bytes
from inkapp.formats.ink.files import find_ink_files, holds_ink, listed_ink_pages, parse_drawing
from inkapp.formats.masks.png import has_note
from inkapp.formats.pictures import Picture, is_picture, listed_pages, read_picture
from inkapp.geometry import Bounds
from inkapp.project.items import Item, Kind
from inkapp.project.project import Project
from inkapp.tasks.projects.identity import is_replaced, read_source

_log = logging.getLogger(__name__)

FEW_ITEMS = 1000
"""A project with no more is rescanned in a moment, so nothing is gained by putting that off."""


@dataclass(frozen=True)
class Mismatch:
    """A source that is not what the work was done on. `fingerprint` is None if it is gone."""

    message: str
    fingerprint: str | None


def is_gone(project: Project, name: str) -> bool:
    return not os.path.isfile(project.folder / name)  # noqa: PTH113 (false, where Path raises)


def find_mismatch(project: Project, item: Item) -> Mismatch | None:
    if item.path is None:
        return None
    if is_gone(project, item.path):
        is_copied = item.kind is Kind.INK and item.fingerprint
        kept = "This is the project's copy of its ink" if is_copied else "Any work on it is kept"
        return Mismatch(f"{item.path} is missing. {kept}.", None)
    if item.fingerprint is None or not project.sources.holds_work(item.id):
        return None
    fingerprint = read_source(project.folder / item.path)[1]
    if fingerprint == item.fingerprint or (
        item.kind is Kind.IMAGE and not is_replaced(project, item)
    ):
        return None
    advice = (
        "This is the project's copy of its ink"
        if item.kind is Kind.INK
        else "Its labels are not used until you keep them"
    )
    return Mismatch(f"{item.path} has changed since it was labelled. {advice}.", fingerprint)


def relink(project: Project, item: Item, path: Path) -> None:
    """Make a file the source of an item whose own is gone. One from outside is copied in."""
    assert item.path is not None
    if not is_gone(project, item.path):
        raise InkappError(f"{item.path} is no longer missing. Open its item again.")
    if item.kind is Kind.IMAGE:
        check_fit(project, item.id, read_picture(path, item.page), path)
    else:
        parse_drawing(read_bytes(path), path, item.page)
    folder, path = project.folder.resolve(), path.parent.resolve() / path.name
    if not path.is_relative_to(folder):
        copy = (folder / item.path).with_suffix(path.suffix)
        if copy.exists() or not copy.resolve().is_relative_to(folder):
            raise InkappError(f"Cannot copy {path.name} to {copy}. Move it into {folder} first.")
        write_bytes(copy, read_bytes(path))
        path = copy
    if (name := path.relative_to(folder).as_posix()) != item.path:
        project.sources.move(item.path, name)


def check_fit(project: Project, item: int, picture: Picture, path: Path) -> bool:
    """Refuse a picture of another size than the work on an item. Tell whether there is any."""
    page, (height, width) = project.picture_page(item), picture.rgb.shape[:2]
    has_work = page.has_work
    if has_work and page.frame != Bounds(0, 0, width, height):
        raise InkappError(
            f"{path} was {page.frame.right} x {page.frame.bottom} pixels when it was labelled, "
            f"and is now {width} x {height}. Put the original back."
        )
    return has_work


def add_files(project: Project, names: Sequence[str]) -> None:
    """Add an item for each page of these files that has none. Names are relative, with "/"."""
    project.sources.add([(name, *_kind_and_pages(project.folder / name)) for name in names])


def source_paths(folder: Path) -> list[str]:
    """List a folder's ink as a project names it."""
    return names_in(folder, find_ink_files(folder))


def is_source(path: Path) -> bool:
    return not is_mask(path) if is_picture(path) else holds_ink(path)


def without_masks(files: Iterable[Path], folders: Sequence[Path]) -> list[Path]:
    """Leave out the masks that a model wrote into these folders, which no folder's name tells."""
    return [f for f in files if not (any(map(f.is_relative_to, folders)) and has_note(f))]


def names_in(folder: Path, paths: Iterable[Path]) -> list[str]:
    names = []
    for path in paths:
        name = path.relative_to(folder).as_posix()
        if is_unicode(name):
            names.append(name)
        else:
            _log.warning("Left out %r, whose name is not valid Unicode. Rename it.", name)
    return names


def check_name(path: PurePath) -> None:
    if not is_unicode(str(path)):
        raise InkappError(f"The name {str(path)!r} is not valid Unicode. Rename the file.")


def is_unicode(name: str) -> bool:
    """Python stands surrogates in for a name's undecodable bytes, and SQLite cannot hold those."""
    return not any("\ud800" <= character <= "\udfff" for character in name)


def _kind_and_pages(path: Path) -> tuple[Kind, int]:
    return (
        (Kind.IMAGE, listed_pages(path)) if is_picture(path) else (Kind.INK, listed_ink_pages(path))
    )
