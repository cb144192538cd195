"""What the snapshots of drawings and pictures have in common.

A page shows two sorts of suggestion. The *proposed* ones are a proposer's answer to the page's
`question`: they are worked out again after each edit, and are no part of the history. The *held*
ones are among its `objects`, so they stay as they are, and undo brings them back.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar

from inkapp.errors import InkappError
from inkapp.project.classes import ObjectClass
from inkapp.project.items import Kind
from inkapp.project.models import Basis
from inkapp.project.objects import SomeObject, State, in_state

PREDICT = "predict"
"""The proposer that applies the project's models, without being asked."""


class NotReady(InkappError):
    """The error of an edit that needs the answer to the page's question, and came before it."""


@dataclass(frozen=True)
class Request:
    """A question for a proposer. If it is stored, its `arguments` must be JSON values."""

    proposer: str
    class_name: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Page(ABC, Generic[SomeObject]):
    """An immutable snapshot of the work on one item, safe to hand to another thread.

    Every class name is the project's current one.

    Attributes:
        item: The item's id.
        revision: Grows with every edit, and through undo too.
        objects: The confirmed objects and the held suggestions, oldest first.
        rejected: The suggestions that the user has turned down.
        proposed: The answer. After an edit, it is what remains of the last one.
        solved: Whether `proposed` was worked out for this revision.
        exact: Whether `proposed` is known to be the best answer under its model.
        outdated: Whether `proposed` came from other models than `models`.
        models: Stands for those in use for this kind of item, as they are set. A built-in one
            adds nothing to it.
        suggesting: Whether the project's models suggest at all.
        classes: The project's, those of its models, and any others that this page cites.
        partial: Whether what is unmarked is unknown, and not background.
        stored: What the store held at this revision. Only what differs from it is written.
    """

    kind: ClassVar[Kind]

    item: int
    revision: int
    objects: tuple[SomeObject, ...]
    rejected: tuple[SomeObject, ...]
    proposed: tuple[SomeObject, ...]
    solved: bool
    exact: bool
    outdated: bool
    models: Basis
    suggesting: bool
    classes: tuple[ObjectClass, ...]
    correction_count: int
    accepted: bool
    partial: bool
    stored: Any = field(compare=False, repr=False)

    @property
    @abstractmethod
    def question(self) -> Request | None:
        """What a proposer should be answering for this page, if anything."""

    @abstractmethod
    def hold(self, ids: Collection[int]) -> Self:
        """Make held suggestions of any of these that are proposed, so that they can be edited."""

    @abstractmethod
    def add(self, objects: Sequence[SomeObject]) -> Self:
        """Add objects, last."""

    @cached_property
    def shown(self) -> tuple[SomeObject, ...]:
        """What the user sees, from the bottom up."""
        return (*self.objects, *self.proposed)

    @cached_property
    def confirmed(self) -> tuple[SomeObject, ...]:
        return in_state(self.objects, State.CONFIRMED)

    @cached_property
    def suggested(self) -> tuple[SomeObject, ...]:
        return in_state(self.shown, State.SUGGESTED)

    @property
    def needs_suggestion(self) -> bool:
        return not self.solved and self.question is not None

    @property
    def wants_suggestion(self) -> bool:
        """An earlier model's answer may be accepted, but is worth replacing."""
        return self.needs_suggestion or (self.outdated and self.question == Request(PREDICT))

    def require_answer(self) -> None:
        """What remains of an old answer may contradict the latest edit."""
        if self.needs_suggestion:
            raise NotReady("The suggestion is not ready yet.")

    def unanswered(self) -> Self:
        return replace(self, proposed=(), solved=False, exact=False, outdated=False)

    def on_top_of(self, stored: Self) -> Self:
        """Take this edit for one of a later snapshot, to which its own forerunner was saved."""
        if stored.revision == self.revision:
            return self
        return replace(self, revision=stored.revision, stored=stored.stored)

    def with_objects(self, objects: Iterable[SomeObject]) -> Self:
        """Take the result of one correction."""
        count = self.correction_count + 1
        return replace(self, objects=tuple(objects), solved=False, correction_count=count)


SomePage = TypeVar("SomePage", bound=Page[Any])
