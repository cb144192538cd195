"""The primitives that shapes are drawn with, as plain data in a picture's coordinates."""

from typing import NamedTuple

from inkapp.arrays import Bools, Floats
from inkapp.geometry.bounds import Bounds


class Raster(NamedTuple):
    """A tinted set of pixels, with an edge."""

    bounds: Bounds
    pixels: Bools


class Dot(NamedTuple):
    """A disc that has the same size on the screen at any zoom."""

    centre: Floats


class Band(NamedTuple):
    """An opaque line through (n, 2) points, whose radius is in the picture's pixels."""

    points: Floats
    radius: float


class Polyline(NamedTuple):
    """A thin line through (n, 2) points. A closed one is faintly tinted inside."""

    points: Floats
    closed: bool = False


class Area(NamedTuple):
    """A tinted polygon. A hollow one has a fainter tint and a bolder outline."""

    vertices: Floats
    hollow: bool = False


class Joints(NamedTuple):
    """Keypoints and any box of theirs, to be joined as their class's skeleton says.

    `placed` and `visible` are rows of `points`.
    """

    points: Floats
    placed: list[int]
    visible: list[int]
    corners: Floats | None


class Grips(NamedTuple):
    """Handles at (n, 2) places."""

    places: Floats


Primitive = Raster | Dot | Band | Polyline | Area | Joints | Grips
