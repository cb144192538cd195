"""Many pieces as one array, which is quick to renumber and no burden on the garbage collector."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from inkapp.arrays import Ints
from inkapp.ink.strokes import Piece


@dataclass(frozen=True, eq=False)
class PieceTable(Sequence[Piece]):
    """`rows` is (n, 3): stroke, start and stop."""

    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Piece]:
        return map(Piece._make, self.rows.tolist())

    @overload
    def __getitem__(self, index: int) -> Piece: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Piece, ...]: ...

    def __getitem__(self, index: int | slice) -> Piece | tuple[Piece, ...]:
        if isinstance(index, slice):
            return tuple(PieceTable(self.rows[index]))
        return Piece._make(self.rows[index].tolist())

    def __array__(self, dtype: None = None, copy: bool | None = None) -> Ints:
        return np.array(self.rows, dtype, copy=copy)
