"""Several polygons that make one object, such as a sofa behind a person."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry.base import Shape
from inkapp.geometry.bounds import Bounds, extent_of
from inkapp.geometry.drawing import Primitive
from inkapp.geometry.figures import Polygon
from inkapp.geometry.masks import NO_PIXELS, Mask, union


@dataclass(frozen=True, eq=False)
class MultiPolygon(Shape):
    """The union of some polygons, which may overlap. Its handles are theirs in turn."""

    name = "polygons"
    is_solid = True

    polygons: tuple[Polygon, ...]

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds.around(self.handles)

    @property
    def apex(self) -> Floats:
        return np.asarray(self.handles[self.handles[:, 1].argmin()])

    @cached_property
    def handles(self) -> Floats:
        return np.concatenate([each.points for each in self.polygons])

    def encode(self) -> tuple[dict[str, Any], bytes]:
        return {"polygons": [each.points.tolist() for each in self.polygons]}, b""

    @classmethod
    def decode(cls, fields: Mapping[str, Any], data: bytes) -> Self:
        return cls(tuple(Polygon(np.array(points, float)) for points in fields["polygons"]))

    def mask(self, frame: Bounds) -> Mask:
        masks = [mask for each in self.polygons if (mask := each.mask(frame))]
        return union(*masks) if masks else NO_PIXELS

    def exact_box(self, frame: Bounds) -> Floats | None:
        inside = Polygon(self.handles).exact_polygon(frame)
        return None if inside is None else np.array(extent_of(inside)).reshape(2, 2)

    def drawing(self) -> Sequence[Primitive]:
        return [primitive for each in self.polygons for primitive in each.drawing()]

    def moved(self, dx: float, dy: float) -> Self:
        return type(self)(tuple(each.moved(dx, dy) for each in self.polygons))

    def transformed(self, matrix: Floats) -> Self:
        return type(self)(tuple(each.transformed(matrix) for each in self.polygons))

    def parts(self) -> Iterator[Polygon]:
        return iter(self.polygons)

    def with_handle(self, index: int, place: Floats) -> Self:
        number, vertex = self._locate(index)
        return self._with(number, self.polygons[number].with_handle(vertex, place))

    def splits(self, shortest: float) -> dict[int, Floats]:
        return {
            start + vertex: place
            for start, each in zip(self._starts, self.polygons, strict=True)
            for vertex, place in each.splits(shortest).items()
        }

    def with_new_handle(self, index: int, place: Floats) -> Self:
        number, vertex = self._locate(index)
        return self._with(number, self.polygons[number].with_new_handle(vertex, place))

    def without_handle(self, index: int) -> Self | None:
        number, vertex = self._locate(index)
        rest = self.polygons[number].without_handle(vertex)
        return None if rest is None else self._with(number, rest)

    @cached_property
    def _starts(self) -> list[int]:
        """The index of each polygon's first handle."""
        return [0, *np.cumsum([len(each.points) for each in self.polygons[:-1]]).tolist()]

    def _locate(self, index: int) -> tuple[int, int]:
        number = int(np.searchsorted(self._starts, index, side="right")) - 1
        return number, index - self._starts[number]

    def _with(self, number: int, polygon: Polygon) -> Self:
        return type(self)((*self.polygons[:number], polygon, *self.polygons[number + 1 :]))


def as_one(polygons: Sequence[Polygon]) -> Polygon | MultiPolygon:
    """Make one shape of one or more polygons."""
    return polygons[0] if len(polygons) == 1 else MultiPolygon(tuple(polygons))
