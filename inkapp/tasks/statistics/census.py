"""The counts of a dataset, which the statistics and an export's card both show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from inkapp.formats.subsets import SUBSETS
from inkapp.project.items import Kind, Status
from inkapp.project.objects import Object, Origin

ORIGIN_MEANINGS = {
    Origin.USER: "Made or corrected by the user",
    Origin.MODEL: "Suggested by a model, and accepted",
    Origin.IMPORT: "Imported from files",
    Origin.TRACING: "Taken from an accepted tracing",
}

BINS_TO_DOUBLE = 2


class ClassCount(NamedTuple):
    """The objects of one class. `labels` is by subset."""

    name: str
    labels: Counter[str]
    suggestions: int


class SizeBin(NamedTuple):
    """The number of labels whose size is from `least` up to `most`."""

    least: float
    most: float
    labels: int


@dataclass
class Census:
    """Counts of items and objects. That of a dataset is the sum of those of its items.

    "" is no subset, and no author.

    Attributes:
        items: By subset and status.
        labels: Confirmed objects, by class and subset.
        suggestions: Likewise, those that await review.
        origins: Of the labels, as are `authors` and `sizes`.
        sizes: By kind of item and by the number of a bin. A point has no size.
        losses: A phrase for each thing that a format could not hold.
    """

    items: Counter[tuple[str, Status]] = field(default_factory=Counter)
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)
    suggestions: Counter[tuple[str, str]] = field(default_factory=Counter)
    origins: Counter[Origin] = field(default_factory=Counter)
    authors: Counter[str] = field(default_factory=Counter)
    sizes: Counter[tuple[Kind, int]] = field(default_factory=Counter)
    losses: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of_item(
        cls, objects: Sequence[Object], subset: str, accepted: bool, losses: Iterable[str] = ()
    ) -> Self:
        """Count all but the sizes."""
        labels = [each for each in objects if each.is_confirmed]
        return cls(
            Counter([(subset, Status.ACCEPTED if accepted else Status.NEW)]),
            Counter((each.class_name, subset) for each in labels),
            Counter((each.class_name, subset) for each in objects if not each.is_confirmed),
            Counter(each.origin for each in labels),
            Counter(each.author for each in labels),
            losses=Counter(losses),
        )

    def add(self, other: "Census") -> None:
        for name, counts in vars(self).items():
            counts.update(vars(other)[name])

    def add_sizes(self, kind: Kind, sizes: ArrayLike) -> None:
        """Count the longer sides of the boxes around some labels."""
        sides = np.asarray(sizes, np.float32)
        bins = np.floor(BINS_TO_DOUBLE * np.log2(sides[(sides > 0) & (sides < np.inf)])).astype(int)
        first = int(bins.min(initial=0))
        counts = enumerate(np.bincount(bins - first).tolist(), first)
        self.sizes.update({(kind, number): count for number, count in counts if count})

    @property
    def subsets(self) -> Counter[str]:
        """The items of each subset: train, val and test, then any others, and then none."""
        counts = Counter[str]()
        for (subset, _), count in sorted(self.items.items(), key=lambda pair: _rank(pair[0][0])):
            counts[subset] += count
        return counts

    @property
    def statuses(self) -> Counter[Status]:
        subsets = self.subsets
        return Counter({each: sum(self.items[s, each] for s in subsets) for each in Status})

    def classes(self, listed: Iterable[str] = ()) -> list[ClassCount]:
        """List the classes that have objects or are `listed`, from the one with most labels."""
        labels = {name: Counter[str]() for name in listed}
        suggestions = Counter[str]()
        for (name, subset), count in self.labels.items():
            labels.setdefault(name, Counter())[subset] = count
        for (name, _), count in self.suggestions.items():
            suggestions[name] += count
        counts = (
            ClassCount(name, labels.get(name, Counter()), suggestions[name])
            for name in {*labels, *suggestions}
        )
        return sorted(counts, key=lambda each: (-each.labels.total(), -each.suggestions, each.name))

    def size_bins(self, kind: Kind) -> Iterator[SizeBin]:
        """Give every bin from the smallest label's to the largest's."""
        numbers = [number for each, number in self.sizes if each is kind]
        for number in range(min(numbers, default=0), max(numbers, default=-1) + 1):
            least, most = (2 ** (end / BINS_TO_DOUBLE) for end in (number, number + 1))
            yield SizeBin(least, most, self.sizes[kind, number])

    def size_quantile(self, kind: Kind, share: float) -> float:
        """Estimate the size below which a share of the labels are. There must be some."""
        bins = [*self.size_bins(kind)]
        below = np.cumsum([0, *(each.labels for each in bins)])
        edges = np.log([bins[0].least, *(each.most for each in bins)])
        return float(np.exp(np.interp(share * below[-1], below, edges)))


def _rank(subset: str) -> tuple[bool, int, str]:
    return not subset, SUBSETS.index(subset) if subset in SUBSETS else len(SUBSETS), subset
