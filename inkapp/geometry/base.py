"""The interface that every geometry implements.

Coordinates are x then y, in pixels of the upright picture. Pixel (0, 0) is the square from (0, 0)
to (1, 1), and a shape covers the pixels whose centres it holds.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.drawing import Primitive

if TYPE_CHECKING:
    from inkapp.geometry.masks import Mask


class Shape(ABC):
    """The geometry of one object in a picture. It is never changed, and compares by identity.

    Attributes:
        name: What its kind is stored and shown as.
        dimension: 0 for a place, which says nothing of the object's extent, 1 for a line, and 2
            for an area.
        is_solid: Whether it is exactly its object's pixels, so that fills and suggestions give way
            to it. A box is not: it only encloses them.
        shows_handles: Whether its handles are marked while it is selected.
        overhangs: Whether its handles may be dragged beyond the picture.
        always_badged: Whether its class is shown beside it even while it is not selected.
    """

    name: ClassVar[str]
    dimension: ClassVar[int] = 2
    is_solid: ClassVar[bool] = False
    shows_handles: ClassVar[bool] = True
    overhangs: ClassVar[bool] = False
    always_badged: ClassVar[bool] = True

    if TYPE_CHECKING:  # At run time a property would keep a dataclass from having it as a field.

        @property
        def bounds(self) -> Bounds:
            """A rectangle that holds every pixel that it covers."""

    # Storing

    @abstractmethod
    def encode(self) -> tuple[dict[str, Any], bytes]:
        """Return its fields, fit for JSON, and any bulk data. Projects keep both for good."""

    @classmethod
    @abstractmethod
    def decode(cls, fields: Mapping[str, Any], data: bytes) -> Self:
        """Rebuild a shape from what `encode` returned."""

    def equals(self, other: "Shape") -> bool:
        """Tell whether another is of its kind and has exactly its geometry."""
        return self is other or (type(self) is type(other) and self.encode() == other.encode())

    # Converting

    @abstractmethod
    def mask(self, frame: Bounds) -> "Mask":
        """Return the pixels that it covers inside `frame`."""

    @classmethod
    def from_mask(cls, mask: "Mask") -> "Shape":
        """Fit this kind of shape to some pixels. Most kinds leave them as a mask."""
        return mask

    def exact_box(self, frame: Bounds) -> Floats | None:
        """Return the corners of its extent inside `frame`, or None if only its pixels can tell."""
        return None

    def exact_polygon(self, frame: Bounds) -> Floats | None:
        """Return its vertices as a polygon inside `frame`, or None if its pixels must be traced."""
        return None

    # Showing and pointing

    @abstractmethod
    def drawing(self) -> Sequence[Primitive]:
        """Return what to draw for it, from the bottom up."""

    def guides(self) -> Sequence[Primitive]:
        """Return what else to draw under its handles, while it is selected."""
        return ()

    @property
    @abstractmethod
    def apex(self) -> Floats:
        """Its topmost point."""

    def is_hit(self, place: Floats, reach: float) -> bool:
        """Tell whether a click is on an area, or within `reach` of anything thinner."""
        return bool(self.mask(Bounds.around(place[None], reach if self.dimension < 2 else 0)))

    def is_touched(self, track: "Mask") -> bool:
        """Tell whether the pixels of an eraser's track meet it."""
        return self.mask(track.bounds).meets(track)

    # Editing

    @abstractmethod
    def moved(self, dx: float, dy: float) -> Self:
        """Return it shifted."""

    @abstractmethod
    def transformed(self, matrix: Floats) -> Self:
        """Return the shape of its kind that is nearest to its image under a (2, 3) affine map."""

    def clipped(self, frame: Bounds) -> "Shape":
        """Return what a picture keeps of it. Only a shape made of pixels loses any."""
        return self

    def without(self, others: Iterable["Mask"]) -> "Shape":
        """Take pixels away, if it is made of them. If that takes none, return this very shape."""
        return self

    def parts(self) -> Iterator["Shape"]:
        """Yield its separate pieces."""
        yield self

    @property
    def handles(self) -> Floats:
        """The (n, 2) places at which it can be dragged into another shape."""
        return np.empty((0, 2))

    def with_handle(self, index: int, place: Floats) -> Self:
        """Return it with one of its `handles` dragged to a place."""
        raise IndexError(index)

    def sides(self, shortest: float) -> dict[int, Floats]:
        """Return the middles of the sides of at least a length that can be dragged, by number."""
        return {}

    def with_side(self, index: int, place: Floats) -> Self:
        """Return it with one of its `sides` dragged into line with a place."""
        raise IndexError(index)

    def splits(self, shortest: float) -> dict[int, Floats]:
        """Return where handles can be added, on sides of at least a length, by their new index."""
        return {}

    def with_new_handle(self, index: int, place: Floats) -> Self:
        """Return it with a handle added at one of its `splits`."""
        raise IndexError(index)

    def without_handle(self, index: int) -> Self | None:
        """Return it with one handle fewer, or None if it cannot spare that one."""
        return None
