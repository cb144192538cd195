"""An object that has both keypoints and an outline, as the people of COCO do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds
from inkapp.geometry.drawing import Grips, Primitive
from inkapp.geometry.figures import Box, Polygon
from inkapp.geometry.keypoints import Keypoints, Visibility
from inkapp.geometry.masks import Mask
from inkapp.geometry.multi_polygon import MultiPolygon

Outline = Polygon | MultiPolygon | Mask

_OUTLINES: dict[str, type[Outline]] = {each.name: each for each in (Polygon, MultiPolygon, Mask)}


@dataclass(frozen=True, eq=False)
class OutlinedKeypoints(Keypoints):
    """Keypoints that cover their object's outline, whose extent is their box.

    Its handles are the points that are placed, and then those of the outline.
    """

    name = "outlined keypoints"
    is_solid = True

    outline: Outline

    @classmethod
    def joining(cls, keypoints: Keypoints, outline: Outline) -> Self:
        corners = outline.handles if len(outline.handles) else outline.bounds.corners
        box = Box.between(corners.min(axis=0), corners.max(axis=0))
        return cls(keypoints.points, keypoints.visibility, box, outline)

    @cached_property
    def bounds(self) -> Bounds:
        return self._bare.bounds

    @cached_property
    def handles(self) -> Floats:
        return np.vstack([self.points[self.placed], self.outline.handles])

    @property
    def apex(self) -> Floats:
        return self.outline.apex

    @property
    def region(self) -> Shape:
        return self.outline

    def encode(self) -> tuple[dict[str, Any], bytes]:
        fields, data = self.outline.encode()
        return {"points": self.rows.tolist(), "shape": self.outline.name, "outline": fields}, data

    @classmethod
    def decode(cls, fields: Mapping[str, Any], data: bytes) -> Self:
        keypoints = Keypoints.of(np.array(fields["points"], float).reshape(-1, 3))
        return cls.joining(keypoints, _OUTLINES[fields["shape"]].decode(fields["outline"], data))

    def mask(self, frame: Bounds) -> Mask:
        return self.outline.mask(frame)

    def exact_box(self, frame: Bounds) -> Floats | None:
        return self.outline.exact_box(frame)

    def exact_polygon(self, frame: Bounds) -> Floats | None:
        return self.outline.exact_polygon(frame)

    def drawing(self) -> Sequence[Primitive]:
        return [*self.outline.drawing(), self._joints(None)]

    def guides(self) -> Sequence[Primitive]:
        return [Grips(self.outline.handles)]

    def is_touched(self, track: Mask) -> bool:
        return self.outline.is_touched(track) or super().is_touched(track)

    def moved(self, dx: float, dy: float) -> Self:
        return self.joining(self._bare.moved(dx, dy), self.outline.moved(dx, dy))

    def transformed(self, matrix: Floats) -> Self:
        return self.joining(self._bare.transformed(matrix), self.outline.transformed(matrix))

    def without(self, others: Iterable[Mask]) -> Shape:
        if not isinstance(self.outline, Mask):
            return self
        rest = self.outline.without(others)
        return self if rest is self.outline else rest and self.joining(self, rest)

    def with_point(self, index: int, place: Floats, visibility: Visibility) -> Self:
        bare = self._bare.with_point(index, place, visibility)
        return replace(self, points=bare.points, visibility=bare.visibility)

    def rearranged(self, origins: Sequence[int | None]) -> Self:
        return self.joining(self._bare.rearranged(origins), self.outline)

    def with_handle(self, index: int, place: Floats) -> Self:
        if index < len(self.placed):
            return super().with_handle(index, place)
        return self.joining(self, self.outline.with_handle(index - len(self.placed), place))

    def splits(self, shortest: float) -> dict[int, Floats]:
        return {len(self.placed) + n: place for n, place in self.outline.splits(shortest).items()}

    def with_new_handle(self, index: int, place: Floats) -> Self:
        return self.joining(self, self.outline.with_new_handle(index - len(self.placed), place))

    def without_handle(self, index: int) -> Self | None:
        if index < len(self.placed):
            return super().without_handle(index)
        rest = self.outline.without_handle(index - len(self.placed))
        return None if rest is None else self.joining(self, rest)

    @property
    def _bare(self) -> Keypoints:
        return Keypoints(self.points, self.visibility, self.box)


def within(region: Shape, keypoints: Keypoints) -> Keypoints | None:
    """Give keypoints their object's box or outline. Return None for any other kind of shape."""
    if isinstance(region, Box):
        return Keypoints(keypoints.points, keypoints.visibility, region)
    return OutlinedKeypoints.joining(keypoints, region) if isinstance(region, Outline) else None
