"""Overlapping tiles, which bound the memory that a large picture takes."""

from dataclasses import dataclass
from itertools import pairwise, product

Window = tuple[slice, ...]


@dataclass(frozen=True)
class Tile:
    """A rectangle of a picture, with a margin that overlaps its neighbours.

    Attributes:
        own: The pixels that no other tile answers for.
        seen: Those, with a margin around them.
        kept: Where `own` lies within `seen`.
    """

    own: Window
    seen: Window
    kept: Window


def tiles(shape: tuple[int, ...], side: int, margin: int = 0, multiple: int = 1) -> list[Tile]:
    """Cover a picture with even tiles of about `side` at most, which start at a `multiple`."""

    def spans(length: int) -> list[tuple[slice, slice, slice]]:
        count = -(-length // side)
        starts = [length * index // count // multiple * multiple for index in range(count)]
        found = []
        for start, stop in pairwise([*starts, length]):
            first, last = max(0, start - margin), min(length, stop + margin)
            found.append(
                (slice(start, stop), slice(first, last), slice(start - first, stop - first))
            )
        return found

    return [Tile(*zip(*pair, strict=True)) for pair in product(spans(shape[0]), spans(shape[1]))]
