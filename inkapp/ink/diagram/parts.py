"""A diagram as plain data: roles, links, and the segments of tidied ink.

Symbols are named by their index in the drawing.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.strokes import Drawing, Piece

REACH = 0.12
"""Ends meet if they are nearer than this share of the whole's size, and than half a segment."""


class Form(StrEnum):
    """The form of a segment. `LEVEL` is level or upright, whichever is nearer."""

    LEVEL = "level"
    SLANTED = "slanted"
    CURVED = "curved"


@dataclass(frozen=True, eq=False)
class Segment:
    """A stretch of ink between two corners.

    It has the posterior share and the curve of each form, and the chosen `form`.
    """

    piece: Piece
    shares: Mapping[Form, float]
    curves: Mapping[Form, Curve]
    form: Form

    @property
    def curve(self) -> Curve:
        return self.curves[self.form]

    @property
    def is_overruled(self) -> bool:
        """Whether the user chose another form than the likeliest."""
        return self.form is not likeliest(self.shares)


def likeliest(shares: Mapping[Form, float]) -> Form:
    return max(Form, key=shares.__getitem__)


def joined(segments: Sequence[Segment]) -> tuple[Curve, ...]:
    """Return the curves of one symbol's segments, with nearby ends moved onto each other.

    Level and upright ones stay so, and decide where a corner lies.
    """
    if not segments:
        return ()
    ends = np.concatenate([each.curve.points[[0, -1]] for each in segments])
    spans = np.abs(ends[1::2] - ends[::2])
    is_level = np.array([each.form is Form.LEVEL for each in segments])
    held = (is_level[:, None] & (spans < spans[:, ::-1])).repeat(2, axis=0)
    reach = np.minimum(REACH * np.hypot(*np.ptp(ends, axis=0)), np.hypot(*spans.T).repeat(2) / 2)
    near = np.hypot(*(ends[:, None] - ends).T) <= np.minimum.outer(reach, reach)
    for index, (first, second) in enumerate(pairwise(segments)):
        if first.piece[::2] == second.piece[:2]:
            near[2 * index + 1, 2 * index + 2] = True
    places = ends.copy()
    for axis in range(2):
        ties = near.copy()
        holding = np.flatnonzero(held[::2, axis])
        ties[2 * holding, 2 * holding + 1] = True
        groups, weights = _groups(ties), np.where(held[:, axis], 1, 1e-6)
        totals = np.bincount(groups, weights * ends[:, axis])
        places[:, axis] = totals[groups] / np.bincount(groups, weights)[groups]
    moved = zip(segments, places.reshape(-1, 2, 2), strict=True)
    return tuple(_between(each.curve, *pair) for each, pair in moved)


def _groups(ties: Bools) -> Ints:
    """Number each end by the lowest one that ties lead to."""
    ties, groups = ties | ties.T, np.arange(len(ties))
    while ((lowest := np.where(ties, groups, groups[:, None]).min(axis=1)) != groups).any():
        groups = lowest
    return groups


def _between(curve: Curve, start: Floats, end: Floats) -> Curve:
    if curve.kind is CurveKind.LINE:
        return replace(curve, points=np.array([start, end]))
    first, control, last = curve.points
    return replace(curve, points=np.array([start, control + (start + end - first - last) / 2, end]))


class Role(StrEnum):
    """The part that the symbols of a class play in a diagram."""

    NODE = "node"
    CONNECTOR = "connector"
    TEXT = "text"
    CONTAINER = "container"


ENDS_ON = (Role.NODE, Role.CONTAINER)
"""The roles of what a connector may join."""

_ROLES = {
    **dict.fromkeys(("arrow", "wire", "line", "edge", "link", "connector"), Role.CONNECTOR),
    **dict.fromkeys(("flow", "association"), Role.CONNECTOR),
    **dict.fromkeys(("text", "label", "note"), Role.TEXT),
    **dict.fromkeys(("pool", "lane", "swimlane", "group", "cluster", "container"), Role.CONTAINER),
}


@lru_cache(maxsize=1024)
def default_role(class_name: str) -> Role:
    """Go by the name's last word: a "Dashed arrow" is a connector, but a "text box" is a node."""
    words = re.findall(r"[^\W\d_]+", class_name.casefold())
    return _ROLES.get(words[-1].removesuffix("s"), Role.NODE) if words else Role.NODE


class LinkKind(StrEnum):
    """A kind of relation between two symbols.

    A connector has a `SOURCE` and a `TARGET`, and a text `DESCRIBES` any other symbol.
    """

    SOURCE = "source"
    TARGET = "target"
    DESCRIBES = "describes"


class Link(NamedTuple):
    """A relation from a connector or text to `other`: None for a loose end or a free text."""

    symbol: int
    kind: LinkKind
    other: int | None


@dataclass(frozen=True)
class Diagram:
    """A drawing, and what the user has said of it. The rest is found when it is needed.

    Attributes:
        roles: By class name. A class that is missing has its default role.
        links: Those that the user fixed.
        transcriptions: By symbol.
        curves: By symbol, what the user fitted or tidied it to.
        segments: By symbol, what its curves were chosen from if it was tidied.
    """

    drawing: Drawing
    roles: Mapping[str, Role] = field(default_factory=dict)
    links: tuple[Link, ...] = ()
    transcriptions: Mapping[int, str] = field(default_factory=dict)
    curves: Mapping[int, tuple[Curve, ...]] = field(default_factory=dict)
    segments: Mapping[int, tuple[Segment, ...]] = field(default_factory=dict)

    def role_of(self, symbol: int) -> Role:
        name = self.drawing.symbols[symbol].class_name
        return self.roles.get(name) or default_role(name)
