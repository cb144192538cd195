"""The snapshot of the work on a picture."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from inkapp.geometry import Bounds, Figure, Scribble
from inkapp.project.items import Kind
from inkapp.project.objects import PictureObject, by_id
from inkapp.project.page import PREDICT, Page, Request

SEGMENT = "segment"
"""The proposer that answers hints, unless a stored request names another.

The objects that it finds come first in its answer, before any that it trims to make room for them.
"""

POINTED = "pointed"
"""Stands as the proposer of an object that `SEGMENT` found from a click or a box."""

HINTED = (SEGMENT, POINTED)

DETECT = "detect"
"""Stands as the proposer of what `PREDICT` has from the model of objects, and not of regions."""

CARRY = "carry"
"""The proposer of an earlier picture's objects."""

SIMILAR = "similar"
"""The proposer of the other objects that look like the marked ones."""


@dataclass(frozen=True)
class Hint:
    """A mark for a proposer: a `Scribble`, a clicked `Point` or an enclosing `Box`.

    A `class_name` of None marks the background.
    """

    class_name: str | None
    shape: Figure

    @property
    def is_pointing(self) -> bool:
        """Whether it singles out one object, as a box or a click on it does."""
        return self.class_name is not None and not isinstance(self.shape, Scribble)

    def repeats(self, other: "Hint") -> bool:
        """Tell whether both are the same box or click."""
        is_alike = self.is_pointing and self.class_name == other.class_name
        return is_alike and self.shape.equals(other.shape)


@dataclass(frozen=True, kw_only=True)
class PicturePage(Page[PictureObject]):
    """The page of a picture. It holds no pixels of that, and its objects may overlap.

    An answer revises a held suggestion by proposing an object with its id, which may be empty.

    Attributes:
        frame: The bounds of the upright picture. Empty until it has been read.
        hints: Oldest first. To repeat the first asks for its next reading.
        request: What the user has asked for, until its answer is held or discarded.
        threshold: The least confidence of a suggested object. None while no model finds objects.
        stored: The objects and rejections before any edits that are not yet saved.
    """

    kind = Kind.IMAGE

    frame: Bounds
    hints: tuple[Hint, ...]
    request: Request | None
    threshold: float | None = None
    stored: tuple[PictureObject, ...] = field(compare=False, repr=False)

    @property
    def question(self) -> Request | None:
        """Once the user has begun on a picture, only a model of objects still answers."""
        if self.request or self.hints:
            return self.request or Request(SEGMENT)
        can_answer = self.threshold is not None or (self.models and not self.has_work)
        return Request(PREDICT) if can_answer and self.suggesting and not self.accepted else None

    def require_answer(self) -> None:
        """No edit waits for the models: it goes by whatever they have shown so far."""
        if self.request or self.hints:
            super().require_answer()

    @property
    def has_work(self) -> bool:
        return bool(self.objects or self.rejected or self.hints or self.request)

    @property
    def reading(self) -> int:
        """How many readings of the first hint the user has passed over."""
        return sum(hint.repeats(self.hints[0]) for hint in self.hints[1:])

    @property
    def can_read_again(self) -> bool:
        """Whether the only hint is a box or a click, which may mean several things."""
        is_alone = len(self.hints) == self.reading + 1 and not self.request
        return is_alone and self.hints[0].is_pointing

    @cached_property
    def shown(self) -> tuple[PictureObject, ...]:
        if not self.proposed:
            return self.objects
        objects = by_id((*self.objects, *self.proposed))
        for each in self.proposed:
            if not each.shape:
                del objects[each.id]
        return tuple(objects.values())

    def hold(self, ids: Collection[int]) -> Self:
        """The objects of an answer depend on each other, so one is held only with all the rest.

        Only a search for similar objects goes on, as whatever is said of one revises the others.
        """
        if self.class_asked_of(SIMILAR):
            objects = by_id((*self.objects, *(o for o in self.proposed if o.id in ids)))
            proposed = tuple(each for each in self.proposed if each.id not in ids)
            return replace(self, objects=tuple(objects.values()), proposed=proposed, solved=False)
        return self.hold_all() if any(each.id in ids for each in self.proposed) else self.begin()

    def hold_all(self) -> Self:
        """Keep the answer as it shows, and clear the hints and the request for the next."""
        self.require_answer()
        return replace(self, objects=self.shown, proposed=(), hints=(), request=None)

    def begin(self) -> Self:
        """Hold what the models or the hints suggest, so that an edit by hand leaves it alone."""
        return self.hold_all() if (self.hints or self.proposed) and not self.request else self

    def add(self, objects: Sequence[PictureObject]) -> Self:
        page = self.begin()
        return replace(page, objects=(*page.objects, *objects), solved=False)

    def class_asked_of(self, proposer: str) -> str | None:
        """Return the class of the stored request, if that is for this proposer."""
        is_asked = self.request and self.request.proposer == proposer
        return self.request.class_name if self.request and is_asked else None
