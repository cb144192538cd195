"""The one way in which any proposer is asked, and its answer is kept."""

from collections.abc import Callable, Container
from dataclasses import replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

from inkapp.errors import InkappError
from inkapp.image.labelled import Rgb
from inkapp.models.in_use import ModelInUse
from inkapp.progress import Progress, silent
from inkapp.project.edits import review
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.objects import State
from inkapp.project.page import Page, Request, SomePage
from inkapp.project.project import Project
from inkapp.proposers import comparison
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.table import PROPOSERS


class Resources:
    """The models and pictures that proposers share. Give each thread that predicts its own.

    Attributes:
        pixels: Reads the picture of an item.
        smoothness: Multiplies the cost of the boundaries that are segmented.
    """

    def __init__(self, project: Project, pixels: Callable[[int], Rgb]) -> None:
        self.project, self.pixels = project, pixels
        self.smoothness = 1.0
        self.models = {role: ModelInUse(project, role) for role in ModelRole}


class Session:
    """The proposers of one item. Each is made when it is first asked."""

    def __init__(self, resources: Resources, item: int, kind: Kind) -> None:
        self.resources, self.project, self.item = resources, resources.project, item
        self._entries = PROPOSERS[kind]
        self._proposers: dict[str, Proposer[Any]] = {}

    @cached_property
    def rgb(self) -> Rgb:
        return self.resources.pixels(self.item)

    def proposer(self, name: str) -> Any:
        if name not in self._proposers:
            made = resolve_name(f"inkapp.proposers.{self._entries[name].location}")(self)
            self._proposers.setdefault(name, made)
        return self._proposers[name]

    def propose(self, page: Page[Any], request: Request, progress: Progress = silent) -> Proposal:
        """Ask a proposer. Whatever it finds is a suggestion, and none has been rejected before."""
        name, is_held = request.proposer, bool(self._entries[request.proposer].step)
        proposal: Proposal = self.proposer(name).propose(page, request, progress)
        objects = [
            each
            if each.state is State.SUGGESTED and each.proposer
            else replace(each, state=State.SUGGESTED, proposer=name)
            for each in proposal.objects
        ]
        if is_held and objects and not (objects := comparison.undecided(page, objects)):
            raise InkappError("All that was found has been confirmed or rejected before.")
        return replace(proposal, objects=objects)

    def answer(
        self,
        page: SomePage,
        request: Request,
        progress: Progress = silent,
        *,
        seen: Container[int] = (),
    ) -> tuple[Proposal, SomePage | None]:
        """Ask a proposer, and store what it finds as the answer to the page's question.

        Return the new page too, or None if that changed meanwhile. If by then the item is among
        those `seen`, whatever differs from its last answer is marked.
        """
        proposal = self.propose(page, request, progress)
        objects = comparison.follow(page, proposal.objects, mark=self.item in seen)
        progress(1, "Storing")  # A cancelled job stops here.
        return proposal, self.project.store_answer(page, objects, exact=proposal.exact)


def with_proposal(page: SomePage, proposal: Proposal) -> SomePage:
    """Hold the suggestions of a proposer that has a `step`."""
    return review.suggest(page, proposal.objects, proposal.replaces)
