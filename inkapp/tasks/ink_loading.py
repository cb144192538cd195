"""Storing the ink of a project's source files, when it is first needed and when they change."""

from collections.abc import Iterable

from inkapp.errors import InkappError
from inkapp.formats.ink_files import parse_ink_labels
from inkapp.ink.strokes import Drawing
from inkapp.progress import Progress
from inkapp.project.imports import Extras
from inkapp.project.items import Item, Kind
from inkapp.project.pieces import is_fully_labelled
from inkapp.project.project import Project
from inkapp.tasks.source_files import read_source


def import_labelled(project: Project, items: Iterable[Item], progress: Progress) -> list[str]:
    """Bring in the new or changed files that may count as accepted. Return what went wrong."""
    problems = []
    for item in items:
        progress(0, "Reading")
        try:
            source = unread_source(project, item)
            if source and (item.fingerprint or is_fully_labelled(source[0])):
                project.imports.drawing(item.id, *source)
        except InkappError as error:
            problems.append(str(error))
    return problems


def unread_source(project: Project, item: Item) -> tuple[Drawing, str, Extras] | None:
    """Return the source's drawing, fingerprint and extras, or None if the stored page stands.

    It stands once the user has worked on it, and while its source is unchanged or gone.
    """
    if item.path is None or item.kind is not Kind.INK or project.imports.is_touched(item.id):
        return None
    path = project.folder / item.path
    if item.fingerprint is not None and not path.exists():
        return None
    data, fingerprint = read_source(path)
    if fingerprint == item.fingerprint:
        return None
    labels = parse_ink_labels(data, path, item.page)
    diagram, traits = labels.diagram, dict(enumerate(labels.traits))
    return labels.drawing, fingerprint, Extras(traits, diagram.curves, diagram.links, labels.tags)
