"""What a search asks for."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from inkapp.project.items import Status
from inkapp.project.objects import Origin, State

ANY_CONFIDENCE = (0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Filter:
    """The conditions of a search. All must hold, each by any of its values. An empty one holds.

    An item passes the conditions on objects if one of its objects passes them all.

    Attributes:
        text: Part of an item's name, note or tags, or of an object's class or transcription, in any
            letter case.
        classes: By name, now or before a rename or a merge. "" is no class.
        subsets: "" is no subset.
        authors: "" is no author.
        states: Without any, labels and suggestions pass, and rejections do not.
        confidence: The least and the most.
        in_conflict: Whether to keep only the items in conflict.
        removed: Whether to search the items that were removed, instead of the dataset's.
    """

    text: str = ""
    classes: Collection[str] = frozenset()
    statuses: Collection[Status] = frozenset()
    subsets: Collection[str] = frozenset()
    tags: Collection[str] = frozenset()
    authors: Collection[str] = frozenset()
    origins: Collection[Origin] = frozenset()
    states: Collection[State] = frozenset()
    confidence: tuple[float, float] = ANY_CONFIDENCE
    in_conflict: bool = False
    removed: bool = False

    @property
    def is_about_objects(self) -> bool:
        """Whether an item needs an object to pass."""
        is_bounded = self.confidence != ANY_CONFIDENCE
        return is_bounded or any((self.classes, self.authors, self.origins, self.states))


EVERYTHING = Filter()


class Order(StrEnum):
    """An order of objects. Those that tie stay as they are stored: by item, from the bottom up."""

    STORED = "stored"
    DOUBT = "doubt"
    SMALLEST = "smallest"
    LARGEST = "largest"
