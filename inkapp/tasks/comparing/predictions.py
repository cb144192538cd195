"""Comparing a project's accepted items with what its models would suggest for them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from inkapp.errors import InkappError
from inkapp.progress import Progress, silent, stage
from inkapp.project.items import Item, Kind, Status
from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.project import Project
from inkapp.proposers.session import Resources, Session
from inkapp.tasks.comparing.agreement import Comparison, Versions
from inkapp.tasks.comparing.datasets import comparable
from inkapp.tasks.datasets.drawings import drawing_source
from inkapp.tasks.datasets.pictures import item_source
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.projects.opening import load_page
from inkapp.tasks.suggesting import resources_of

_CAVEAT = "A model does better on the items that it has learned from than on new ones."


def compare_with_model(project: Project, progress: Progress = silent) -> Comparison:
    """The models see only the ink or the pixels, and nothing of their answers is stored."""
    accepted = [each for each in project.items() if each.status is Status.ACCEPTED]
    if not accepted:
        raise InkappError("No item is accepted yet, so there is no truth to compare with.")
    items = [each for each in accepted if each.kind is Kind.INK or project.any_page(each.id).models]
    if not items:
        raise InkappError("This project has no model yet. Choose Model > Retrain first.")
    resources, problems = resources_of(project, PictureCache(project)), list[str]()

    def versions() -> Iterator[Versions]:
        for index, item in enumerate(items):
            part = stage(progress, index / len(items), (index + 1) / len(items))
            part(0, "Predicting")
            try:
                yield from _versions(resources, item, part)
            except InkappError as error:
                problems.append(str(error))

    comparison = Comparison.of(("Accepted", "Model"), versions())
    return replace(comparison, notes=(_CAVEAT,), problems=tuple(dict.fromkeys(problems)))


def _versions(resources: Resources, item: Item, progress: Progress) -> Iterator[Versions]:
    project = resources.project
    truth: Any = (drawing_source if item.kind is Kind.INK else item_source)(project, item).read()
    if truth is None:
        return
    bare = _unlabelled(project, item)
    found = Session(resources, item.id, item.kind).propose(bare, Request(PREDICT), progress)
    predicted = replace(truth.keeping(lambda _: False), objects=tuple(found.objects))
    yield Versions((item.name, item.name), comparable(truth), comparable(predicted), item.id)


def _unlabelled(project: Project, item: Item) -> Page[Any]:
    if item.kind is Kind.INK:
        drawing = load_page(project, item.id).unanswered()
        return replace(drawing, objects=(), rejected=(), corrections=(), links=())
    picture = project.picture_page(item.id).unanswered()
    return replace(picture, objects=(), rejected=(), hints=(), request=None)
