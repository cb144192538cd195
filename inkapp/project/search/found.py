"""Objects of many items, as arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkapp.project.objects import Origin, State

RECORD = np.dtype(
    [
        ("id", "<i8"),
        ("item", "<i4"),
        ("class", "<i4"),
        ("confidence", "<f4"),
        ("size", "<f4"),
        ("author", "<u4"),
        ("geometry", "<u4"),
        ("state", "u1"),
        ("origin", "u1"),
        ("protected", "?"),
        ("needs", "u1"),
    ]
)
"""An object in a summary. Projects store these, so a change here is a change of format.

`class` is 0 for none. `author` and `geometry` are checksums. `state` and `origin` index `STATES`
and `ORIGINS`. `needs` is a `summaries.Needs`.
"""

STATES = (State.SUGGESTED, State.CONFIRMED, State.REJECTED)
ORIGINS = (Origin.USER, Origin.MODEL, Origin.IMPORT, Origin.TRACING)

Records = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Found:
    """Some objects as they were when a search found them. Iterating gives each (item, object id).

    Index it with a slice, places or flags for a part of it, in that order.

    Attributes:
        names: What each class id then stood for. Several ids share a name after a merge.
    """

    records: Records
    names: Mapping[int, str]

    def __len__(self) -> int:
        return len(self.records)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.items.tolist(), self.ids.tolist(), strict=True)

    def __getitem__(self, places: slice | ArrayLike) -> Self:
        if isinstance(places, slice):
            return replace(self, records=self.records[places])
        chosen = np.atleast_1d(places)
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(int, copy=False)
        return replace(self, records=self.records.take(chosen))  # Far quicker than indexing.

    @property
    def items(self) -> NDArray[np.int32]:
        return self.records["item"]

    @property
    def ids(self) -> NDArray[np.int64]:
        return self.records["id"]

    @property
    def confidences(self) -> NDArray[np.float32]:
        return self.records["confidence"]

    @property
    def sizes(self) -> NDArray[np.float32]:
        """The longer side of the box around each, in pixels or in the units of its ink."""
        return self.records["size"]

    def class_name(self, place: int) -> str:
        return self.names[int(self.records["class"][place])]

    def state(self, place: int) -> State:
        return STATES[int(self.records["state"][place])]

    def of_classes(self, names: Iterable[str]) -> NDArray[np.bool_]:
        wanted = {*names}
        return flagged(self.records["class"], [k for k, n in self.names.items() if n in wanted])

    def in_states(self, states: Iterable[State]) -> NDArray[np.bool_]:
        return flagged(self.records["state"], [*map(STATES.index, states)])

    def of_origins(self, origins: Iterable[Origin]) -> NDArray[np.bool_]:
        return flagged(self.records["origin"], [*map(ORIGINS.index, origins)])

    def by_authors(self, authors: Iterable[str]) -> NDArray[np.bool_]:
        return np.isin(self.records["author"], [*map(author_code, authors)])

    def of_items(self, items: ArrayLike) -> NDArray[np.bool_]:
        return flagged(self.items, items)

    def count_by_origin(self) -> Counter[Origin]:
        counts = np.bincount(self.records["origin"]).tolist()
        return +Counter(dict(zip(ORIGINS, counts, strict=False)))


def author_code(name: str) -> int:
    return crc32(name.encode())


def flagged(codes: NDArray[np.integer], wanted: ArrayLike) -> NDArray[np.bool_]:
    """Do as `np.isin` does, several times as fast, for codes that are small and not negative."""
    chosen = np.asarray(wanted, int)
    table = np.zeros(chosen.max(initial=0) + 2, bool)
    table[chosen] = True
    return table.take(codes, mode="clip")
