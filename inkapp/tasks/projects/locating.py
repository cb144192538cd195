"""Finding the project that a file or folder belongs to."""

import os
from pathlib import Path, PurePath

from inkapp.formats.archives import is_zip, unzip_beside
from inkapp.formats.files import read_bytes
from inkapp.formats.ink.files import holds_ink, parse_drawing
from inkapp.formats.pictures import count_pages, is_picture
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.projects.files import check_name, is_unicode


def locate(path: Path) -> tuple[Path, str | None]:
    """Return the folder of the project that a path opens, and the name in it if it is a source."""
    path = real_place(path)
    if path.is_dir():
        return path, None
    if is_zip(path):
        return unzip_beside(path), None
    if path.name == PROJECT_FILE and path.is_file():
        return path.parent, None
    check_name(PurePath(path.name))
    folder = project_around(path)
    if folder is None:
        if not (is_picture(path) or holds_ink(path)) and (dataset := _annotated_by(path)):
            return dataset, None
        # Start no project for a file that is not a picture, ink or points.
        if is_picture(path):
            count_pages(path)
        else:
            parse_drawing(read_bytes(path), path)
        folder = path.parent
    return folder, path.relative_to(folder).as_posix()


def real_place(path: Path) -> Path:
    """Resolve a path, but keep a linked file in the folder that holds the link."""
    return path.parent.resolve() / path.name if os.path.isfile(path) else path.resolve()  # noqa: PTH113 (false, where Path raises)


def project_around(path: Path) -> Path | None:
    """Return the nearest folder above whose project lists this file, or a file in this folder."""
    return next((each for each in path.parents if _lists(each, path)), None)


def _annotated_by(path: Path) -> Path | None:
    """Return the folder that holds both an annotation file and its pictures."""
    from inkapp.formats.annotations.finding import find_annotations

    sets = find_annotations(path)
    return Path(os.path.commonpath([path.parent, sets[0].root])) if sets else None


def _lists(folder: Path, path: Path) -> bool:
    name = path.relative_to(folder).as_posix()
    if not os.path.isfile(folder / PROJECT_FILE) or not is_unicode(name):  # noqa: PTH113
        return False
    with Project(folder, read_only=True) as project:
        return project.sources.reach(name)
