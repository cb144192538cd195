"""Filling in the tracings that nobody has worked on, as a drawing is filled from its file."""

from hashlib import sha256
from threading import Lock

from inkapp.ink.strokes import Drawing
from inkapp.project.project import Project
from inkapp.tasks.projects.loading import load_picture

_TURN = Lock()
"""The workers that read and suggest ahead ask for the same tracing at about the same time."""


def trace_if_due(project: Project, item: int) -> None:
    """Trace a blank tracing's picture, or one that has changed since. It is no step of undo."""
    if not _due_picture(project, item):
        return
    from inkapp.tasks.tracing import trace_picture

    with _TURN:
        if picture := _due_picture(project, item):
            strokes = trace_picture(load_picture(project, picture).rgb)
            project.imports.drawing(item, Drawing(strokes), _fingerprint(project, picture), ())


def _due_picture(project: Project, item: int) -> int | None:
    tracing = project.item(item)
    picture = tracing.traced_from
    if not picture or project.imports.is_touched(item):
        return None
    if tracing.fingerprint is None:
        return None if project.page(item).strokes else picture
    return picture if tracing.fingerprint != _fingerprint(project, picture) else None


def _fingerprint(project: Project, picture: int) -> str:
    """It follows the picture's, but must not be taken for it."""
    return sha256(f"tracing of {project.item(picture).fingerprint}".encode()).hexdigest()
