"""Suggestions for the items that the user has yet to open."""

from inkapp.progress import Progress, silent
from inkapp.project.items import Kind
from inkapp.project.page import PREDICT, Request
from inkapp.project.project import Project
from inkapp.proposers.session import Resources, Session
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.projects.opening import load_page


def resources_of(project: Project, pictures: PictureCache) -> Resources:
    return Resources(project, lambda item: pictures.get(item).picture.rgb)


def suggest_ahead(
    resources: Resources, item: int, progress: Progress = silent, *, seen: bool = False
) -> None:
    """Read an item and store what the models make of it, unless that is stored already."""
    project, kind = resources.project, resources.project.item(item).kind
    session = Session(resources, item, kind)
    if kind is Kind.INK:
        load_page(project, item)
    elif project.any_page(item).wants_suggestion:
        _ = session.rgb  # Reading it may bring labels, and tells the page its size.
    page = project.any_page(item)
    if page.wants_suggestion and page.question == Request(PREDICT):
        session.answer(page, page.question, progress, seen=seen)
