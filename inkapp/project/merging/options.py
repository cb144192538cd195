"""The versions that people have of one thing, and which of them the page shows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inkapp.project.merging.facts import Details, Fact, Label, Topic


class Option(NamedTuple):
    """One version of one thing.

    Attributes:
        covered: The ids of the ledger's facts that it stands for.
    """

    fact: Fact
    details: Details
    covered: tuple[str, ...]
    is_own: bool

    @property
    def label(self) -> Label:
        assert isinstance(self.fact.value, Label)
        return self.fact.value

    def covering(self, others: Iterable["Option"]) -> "Option":
        more = (each for other in others for each in other.covered)
        return self._replace(covered=tuple(dict.fromkeys((*self.covered, *more))))

    def saying(self, value: str | Label) -> "Option":
        return self._replace(fact=Fact(*self.fact.key, value))


class Dispute(NamedTuple):
    """Versions that cannot both stand. The page shows `mine`."""

    topic: Topic
    mine: Sequence[Option]
    theirs: Sequence[Option]

    @property
    def key(self) -> str:
        return " ".join(each.covered[0] for each in (*self.mine, *self.theirs) if each.covered)


def preference(option: Option) -> tuple[bool, bool, str, str, tuple[str, ...]]:
    """Sort the user's own first. The rest of the order does not depend on that of the merges."""
    details = option.details
    return (
        not option.is_own,
        option.fact.value is None,
        details.edited,
        details.author,
        option.covered,
    )


def disputes_among(options: Sequence[Option]) -> list[Dispute]:
    """Set the first against each of the others."""
    return [Dispute(options[0].fact.topic, options[:1], [other]) for other in options[1:]]
