"""Suggestions for the items that the user has yet to open."""

from collections.abc import Container

from inkapp.progress import Progress, silent
from inkapp.project.items import Kind, Status
from inkapp.project.page import PREDICT, Request
from inkapp.project.project import Project
from inkapp.proposers.session import Resources, Session
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.projects.opening import load_page


def resources_of(project: Project, pictures: PictureCache) -> Resources:
    return Resources(project, lambda item: pictures.get(item).picture.rgb)


def suggest_ahead(
    resources: Resources, item: int, progress: Progress = silent, *, seen: Container[int] = ()
) -> None:
    """Read an item and store what the models make of it, unless that is stored already.

    What changes is marked if the item has been `seen`, or was worked on at any time.
    """
    project, listed = resources.project, resources.project.item(item)
    session = Session(resources, item, listed.kind)
    if listed.kind is Kind.INK:
        load_page(project, item)
    elif project.any_page(item).wants_suggestion:
        _ = session.rgb  # Reading it may bring labels, and tells the page its size.
    page = project.any_page(item)
    if page.wants_suggestion and page.question == Request(PREDICT):
        seen = seen if listed.status is Status.NEW else {item}
        session.answer(page, page.question, progress, seen=seen)
        project.search.catch_up([item])
