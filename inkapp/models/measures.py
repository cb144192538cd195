"""How much a model gets right."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self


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
class Measures:
    """The results of a model on some items, as named tallies.

    Attributes:
        main: The name of the one by which models are compared.
    """

    tallies: Mapping[str, Tally]
    main: str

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
    return Measures(tallies, first.main)
