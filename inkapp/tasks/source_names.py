"""Which files a project lists, and under what names.

The annotation formats are imported only when they are needed, so that reopening is quick.
"""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from inkapp.errors import InkappError
from inkapp.formats.ink_files import find_ink_files, holds_ink, listed_ink_pages
from inkapp.formats.pictures import is_picture, listed_pages
from inkapp.project.items import Kind
from inkapp.project.project import Project

_log = logging.getLogger(__name__)


def add_files(project: Project, names: Sequence[str]) -> None:
    """Add an item for each page of these files that has none. Names are relative, with "/"."""
    project.sources.add([(name, *_kind_and_pages(project.folder / name)) for name in names])


def source_paths(folder: Path) -> list[str]:
    """List a folder's ink as a project names it."""
    return names_in(folder, find_ink_files(folder))


def is_source(path: Path) -> bool:
    if not is_picture(path):
        return holds_ink(path)
    from inkapp.formats.annotations import is_mask

    return not is_mask(path)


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
