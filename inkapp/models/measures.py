"""How much a model gets right."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from inkapp.image.objects.measures import Evaluation


@dataclass(frozen=True)
class Tally:
    """A count of right answers."""

    right: int = 0
    total: int = 0

    @classmethod
    def of(cls, outcomes: Sequence[bool]) -> Self:
        return cls(sum(outcomes), len(outcomes))

    @property
    def share(self) -> float:
        """From 0 to 1, or NaN if nothing was counted."""
        return self.right / self.total if self.total else float("nan")

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.total + other.total)


@dataclass(frozen=True)
class ObjectMatches:
    """How a detector's suggestions match the true objects.

    Attributes:
        boxed: The classes of which any object, true or suggested, is only a box.
    """

    boxes: Evaluation
    masks: Evaluation
    boxed: frozenset[str]

    @classmethod
    def pooled(cls, parts: Sequence["ObjectMatches"]) -> Self:
        boxed = frozenset[str]().union(*(each.boxed for each in parts))
        masks = Evaluation.pooled(each.masks for each in parts)
        outlined = masks.only(name for name in masks.classes if name not in boxed)
        return cls(Evaluation.pooled(each.boxes for each in parts), outlined, boxed)

    @property
    def evaluations(self) -> dict[str, Evaluation]:
        """That of `boxes`, and that of `masks` if both the truth and the detector have some."""
        _, found, true = self.masks.counts()
        return {"boxes": self.boxes} | ({"masks": self.masks} if found and true else {})


@dataclass(frozen=True)
class Measures:
    """The results of a model on some items, as named tallies.

    Attributes:
        main: The name of the one by which models are compared.
        matches: A detector's, since its average precision is no tally.
    """

    tallies: Mapping[str, Tally]
    main: str
    matches: ObjectMatches | None = None

    def __getitem__(self, name: str) -> Tally:
        return self.tallies[name]

    @property
    def overall(self) -> Tally:
        return self[self.main]


def pooled(results: Iterable[Measures]) -> Measures:
    """Add up one or more results of the same kind of model."""
    first, *rest = results
    tallies = {
        name: sum((each[name] for each in rest), tally) for name, tally in first.tallies.items()
    }
    matches = [each.matches for each in (first, *rest) if each.matches]
    return Measures(tallies, first.main, ObjectMatches.pooled(matches) if matches else None)
