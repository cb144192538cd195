"""What a proposer is."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from inkapp.progress import Progress
from inkapp.project.page import Page, Request, SomePage

if TYPE_CHECKING:
    from inkapp.proposers.session import Session


@dataclass(frozen=True)
class Proposal:
    """What a proposer has found. Its session makes suggestions of the objects.

    Attributes:
        replaces: The ids of the earlier suggestions that these take the place of.
        exact: Whether it is known to be the best answer under the proposer's model.
        remark: A line for the user.
        detail: Anything else that the window may show of how it was found.
    """

    objects: Sequence[Any]
    replaces: Collection[int] = ()
    exact: bool = False
    remark: str = ""
    detail: Any = None


class Proposer(ABC, Generic[SomePage]):
    """A source of suggestions for one item. It may keep whatever it works out about that."""

    def __init__(self, session: "Session") -> None:
        self.session = session

    @abstractmethod
    def propose(self, page: SomePage, request: Request, progress: Progress) -> Proposal:
        """Answer a request, or raise `InkappError` to say why there is no answer."""

    def warm_up(self, page: SomePage) -> None:
        """Do the slow part of a first request, while the user has yet to make one."""


def earlier(page: Page[Any], *proposers: str) -> set[int]:
    """Return the ids of the page's suggestions from these proposers."""
    return {each.id for each in page.suggested if each.proposer in proposers}
