"""Symbols as the canvas shows them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry.curve import Curve
from inkapp.gui.badges import Badge, class_badges
from inkapp.ink.diagram.parts import Role
from inkapp.ink.recognise.recognition import DOUBTFUL
from inkapp.ink.strokes import Stroke, Symbol
from inkapp.project.page import ConfirmedSymbol, Page

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
UP_LEFT = len(DIRECTIONS) * 5 // 8


def is_doubtful(symbol: Symbol) -> bool:
    return symbol.confidence < DOUBTFUL


@dataclass(frozen=True)
class Mark:
    """All that decides how a symbol looks, so that equal marks need no repainting.

    `ink` holds strokes and not their indices, which shift whenever an earlier stroke is erased.
    """

    ink: tuple[tuple[Stroke, int, int], ...]
    badge: Badge
    role: Role
    doubtful: bool
    hidden: bool = False
    transcription: str = ""
    curves: tuple[Curve, ...] = ()

    @property
    def confirmed(self) -> bool:
        return self.badge.filled

    @property
    def reaches_far(self) -> bool:
        return bool(self.curves or self.transcription)

    @cached_property
    def hull(self) -> Floats:
        """The farthest point in each of `DIRECTIONS`. Pushed out along them, they round off."""
        points = np.concatenate([stroke.points[start:stop] for stroke, start, stop in self.ink])
        farthest: Floats = points[(points @ DIRECTIONS.T).argmax(axis=0)]
        return farthest

    @cached_property
    def outlines(self) -> list[Floats]:
        return [curve.outline() for curve in self.curves]

    @cached_property
    def box(self) -> tuple[float, ...]:
        return (*self.hull.min(axis=0).tolist(), *self.hull.max(axis=0).tolist())


def marks_of(page: Page, symbols: Iterable[Symbol], earlier: Iterable[Mark]) -> list[Mark]:
    """Return a mark for each of these symbols, reusing earlier ones for their hulls."""
    known = {mark: mark for mark in earlier}
    filled = class_badges(page.classes)
    hollow = {name: replace(badge, filled=False) for name, badge in filled.items()}

    def mark_of(symbol: Symbol) -> Mark:
        ink = tuple((page.strokes[stroke], start, stop) for stroke, start, stop in symbol.pieces)
        name = symbol.class_name
        role = page.roles[name]
        if not isinstance(symbol, ConfirmedSymbol):
            return Mark(ink, hollow[name], role, is_doubtful(symbol))
        traits = symbol.traits
        return Mark(
            ink, filled[name], role, False, traits.hidden, traits.transcription, symbol.curves
        )

    marks = list(map(mark_of, symbols))
    return [known.get(mark, mark) for mark in marks] if known else marks
