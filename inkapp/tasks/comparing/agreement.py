"""The agreement between two versions of an item, and over many items."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.image.objects.measures import Counts
from inkapp.project.matching import Pairs, match_objects
from inkapp.project.objects import Object

Version = InkLabels | PictureLabels


@dataclass(frozen=True, eq=False)
class Versions:
    """Two versions of the labels of one item.

    Attributes:
        names: What each side calls the item.
        item: Its id, if the first side is a project.
    """

    names: tuple[str, str]
    first: Version
    second: Version
    item: int | None = None

    @cached_property
    def pairs(self) -> Pairs:
        """The objects that agree, by their indices."""
        frame = self.first.frame if isinstance(self.first, PictureLabels) else None
        first: Sequence[Object] = self.first.objects
        return match_objects(first, self.second.objects, frame)

    @property
    def counts(self) -> Counts:
        """The first side stands as what was `found`, and the second as `true`."""
        return Counts(len(self.pairs), len(self.first.objects), len(self.second.objects))

    @property
    def unmatched(self) -> int:
        """The number of objects that only one side has."""
        both, first, second = self.counts
        return first + second - 2 * both


@dataclass(frozen=True)
class Comparison:
    """The agreement over the items that two sides both labelled.

    Attributes:
        sides: What to call each.
        classes: The objects that agree, and those of each side, by class.
        differences: The items that differ, from the least agreement up.
        notes: Sentences on what was and was not compared.
        problems: One line for each file that could not be read.
    """

    sides: tuple[str, str]
    items: int
    classes: Mapping[str, Counts]
    differences: Sequence[Versions]
    notes: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()

    @classmethod
    def of(cls, sides: tuple[str, str], compared: Iterable[Versions]) -> Self:
        both, first, second = Counter[str](), Counter[str](), Counter[str]()
        items, differences = 0, []
        for each in compared:
            items += 1
            both.update(each.first.objects[index].class_name for index, _ in each.pairs)
            first.update(found.class_name for found in each.first.objects)
            second.update(found.class_name for found in each.second.objects)
            if each.unmatched:
                differences.append(each)
        differences.sort(key=lambda each: (each.counts.f1, -each.unmatched, each.names))
        names = sorted({*first, *second})
        classes = {name: Counts(both[name], first[name], second[name]) for name in names}
        return cls(sides, items, classes, differences)

    @property
    def counts(self) -> Counts:
        """All classes together. Its `f1` is the agreement."""
        return Counts(*map(sum, zip((0, 0, 0), *self.classes.values(), strict=True)))
