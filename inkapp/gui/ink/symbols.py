"""Symbols as the canvas shows them, kept ready to paint, point at and list."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from inkapp.arrays import Floats
from inkapp.geometry.curve import Curve
from inkapp.gui.canvas.badges import Badge, badge_of, class_badges
from inkapp.gui.canvas.geometry import largest, meeting
from inkapp.gui.canvas.shades import Shades
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.brushes import ink_radius
from inkapp.gui.ink.geometry import StrokeIndex
from inkapp.gui.panels.entries import (
    Entry,
    doubt_order,
    is_doubtful,
    is_imported_prediction,
    is_plain_paper,
    suggested_entry,
)
from inkapp.gui.words.captions import Caption
from inkapp.ink.diagram.parts import Role
from inkapp.ink.strokes import Piece, Stroke, merge_pieces
from inkapp.project.changes import common_ends, shifted
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject
from inkapp.project.pieces import Pieces, SymbolChanges, stroke_of, symbol_changes

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
NEAR = 0.5
"""Symbols are neighbours within this share of the size of one of them."""

SymbolInk = tuple[tuple[Stroke, int, int], ...]
"""Strokes and not their indices, which shift whenever an earlier stroke is erased."""

_stroke_in = itemgetter(0)


def strokes_of(page: InkPage, symbol: InkObject) -> SymbolInk:
    return tuple((page.strokes[stroke], start, stop) for stroke, start, stop in symbol.pieces)


@dataclass(frozen=True)
class SymbolLook:
    """The appearance of a symbol. Equal looks need no repainting.

    `curves` are those of a fitted shape.
    """

    ink: SymbolInk
    badge: Badge
    role: Role
    confirmed: bool
    doubtful: bool
    hidden: bool = False
    caption: Caption | None = None
    curves: tuple[Curve, ...] = ()
    is_paper: bool = False

    @property
    def reaches_far(self) -> bool:
        return bool(self.curves or self.caption)

    @cached_property
    def hull(self) -> Floats:
        """The farthest point in each of `DIRECTIONS`."""
        points = np.concatenate([stroke.points[start:stop] for stroke, start, stop in self.ink])
        radius = max(ink_radius(stroke) for stroke, _, _ in self.ink)
        farthest: Floats = points[(points @ DIRECTIONS.T).argmax(axis=0)] + radius * DIRECTIONS
        return farthest

    @cached_property
    def outlines(self) -> list[Floats]:
        return [curve.outline() for curve in self.curves]

    @cached_property
    def box(self) -> tuple[float, ...]:
        return (*self.hull.min(axis=0).tolist(), *self.hull.max(axis=0).tolist())

    def caption_box(self, view: View) -> QRectF:
        """Return its caption's place on the screen: under a text, and amid anything else."""
        assert self.caption
        ink = view.area_on_screen(QRectF(QPointF(*self.box[:2]), QPointF(*self.box[2:])))
        return self.caption.box(ink, under=self.role is Role.TEXT)


def looks_of(
    page: InkPage, symbols: Iterable[InkObject], earlier: Iterable[SymbolLook]
) -> list[SymbolLook]:
    """Return a look for each of these symbols, reusing earlier ones for their hulls."""
    known, badges = {look: look for look in earlier}, class_badges(page.classes)

    def look_of(symbol: InkObject) -> SymbolLook:
        return SymbolLook(
            strokes_of(page, symbol),
            badge_of(badges, symbol),
            page.role_of(symbol),
            symbol.is_confirmed,
            is_doubtful(symbol),
            symbol.traits.is_invisible or is_plain_paper(symbol),
            Caption.of(symbol.traits),
            symbol.curves if symbol.is_fitted else (),
            symbol.is_paper,
        )

    looks = list(map(look_of, symbols))
    return [known.get(look, look) for look in looks] if known else looks


@dataclass(eq=False)
class ShownSymbol:
    """A symbol with its look.

    Attributes:
        box: Holds all the strokes that it has any part of.
        start: Its earliest piece.
    """

    symbol: InkObject
    look: SymbolLook
    box: Sequence[float]
    start: Piece

    def become(self, alias: InkObject) -> None:
        self.symbol, self.start = alias, min(alias.pieces)
        vars(self).pop("ink", None)

    @cached_property
    def ink(self) -> Pieces:
        return merge_pieces(self.symbol.pieces)

    @cached_property
    def area(self) -> QRectF:
        return QRectF(QPointF(*self.box[:2]), QPointF(*self.box[2:]))

    @cached_property
    def size(self) -> float:
        return max(self.area.width(), self.area.height())

    def pieces_of(self, stroke: int) -> Pieces:
        start = bisect_left(self.ink, stroke, key=stroke_of)
        return self.ink[start : bisect_right(self.ink, stroke, start, key=stroke_of)]

    @cached_property
    def rank(self) -> tuple[float, ...]:
        """Sorts those that need a look first, from the worst."""
        symbol = self.symbol
        is_ranked = self.look.doubtful or not symbol.class_name or is_imported_prediction(symbol)
        return doubt_order(symbol) if is_ranked else (True, 1)

    @cached_property
    def entry(self) -> Entry:
        symbol, look = self.symbol, self.look
        if not symbol.is_confirmed:
            return suggested_entry(look.badge, symbol)
        state = "tidied" if symbol.segments else "fitted" if symbol.curves else "confirmed"
        state = symbol.traits.protection or state
        return Entry(
            look.badge, symbol.class_name, state, quote=look.caption.text if look.caption else ""
        )


class SymbolIndex:
    """The symbols that show, by stroke and by place. An edit visits only those that it changed.

    Attributes:
        shown: In the order of `InkPage.shown`. It is a new list only when they have changed.
    """

    def __init__(self) -> None:
        self.shown: list[ShownSymbol] = []
        self._owners: dict[Stroke, tuple[ShownSymbol, ...]] = {}
        self._page: InkPage | None = None
        self._by_symbol: dict[int, ShownSymbol] = {}
        self._boxes = np.empty((0, 4))
        self._far_reaching: list[SymbolLook] | None = None
        self._doubtful: list[ShownSymbol] | None = None
        self._paper: set[int] | None = None
        self._shades = Shades()

    def owners(self, stroke: int) -> tuple[ShownSymbol, ...]:
        """Return those that have any part of a stroke."""
        return self._owners.get(self._page.strokes[stroke], ()) if self._page else ()

    def look_at(self, ink: SymbolInk) -> SymbolLook | None:
        """Return the look of the symbol that has just this ink, if one has."""
        looks = (each.look for each in self._owners.get(ink[0][0], ()))
        return next((look for look in looks if look.ink == ink), None)

    def within(self, area: QRectF) -> Iterator[ShownSymbol]:
        return (self.shown[index] for index in meeting(self._boxes, area))

    def largest(self, area: QRectF, least: float, most: int) -> list[ShownSymbol]:
        return [self.shown[index] for index in largest(self._boxes, area, least, most)]

    def paper(self) -> set[int]:
        """Return the strokes of which any part is paper."""
        if self._paper is None:
            inks = (each.ink for each in self.shown if each.look.is_paper)
            self._paper = {piece.stroke for ink in inks for piece in ink}
        return self._paper

    def doubtful(self) -> list[ShownSymbol]:
        if self._doubtful is None:
            self._doubtful = [each for each in self.shown if each.look.doubtful]
        return self._doubtful

    def shade(self, symbol: ShownSymbol) -> int:
        """It goes with the symbol's first piece, so it outlasts a new answer or a confirmation."""
        name = symbol.symbol.class_name

        def rivals() -> list[object]:
            margin = NEAR * symbol.size
            near = self.within(symbol.area.adjusted(-margin, -margin, margin, margin))
            return [(name, each.look.ink[0]) for each in near if each.symbol.class_name == name]

        return self._shades.of((name, symbol.look.ink[0]), name, rivals)

    def listed(self) -> list[ShownSymbol]:
        return [each for each in self.shown if not is_plain_paper(each.symbol)]

    def far_reaching(self) -> list[SymbolLook]:
        """List the looks with curves or a transcription, which may show far from their ink."""
        if self._far_reaching is None:
            looks = (each.look for each in self.shown)
            self._far_reaching = [look for look in looks if look.reaches_far and not look.hidden]
        return self._far_reaching

    def follow(self, page: InkPage | None, index: StrokeIndex) -> list[ShownSymbol]:
        """Return those that look different now: as they were, and as they are."""
        old, self._page = self._page, page
        if not (old and page and old.item == page.item):
            self._shades = Shades()
        gone, come, aliases = _changes(old, page)
        if not (gone or come or aliases):
            return []
        left = [self._by_symbol.pop(id(symbol)) for symbol in gone]
        for key, alias in aliases.items():
            each = self._by_symbol[id(alias)] = self._by_symbol.pop(key)
            each.become(alias)
        self._disown(left)
        looks = looks_of(page, come, (each.look for each in left)) if page else []
        starts = (min(each.pieces) for each in come)
        arrived = list(map(ShownSymbol, come, looks, index.boxes_of(come).tolist(), starts))
        for each in arrived:
            self._by_symbol[id(each.symbol)] = each
            for stroke in {*map(_stroke_in, each.look.ink)}:
                self._owners[stroke] = (*self._owners.get(stroke, ()), each)
        after = page.shown if page else ()
        self._arrange(list(map(self._by_symbol.__getitem__, map(id, after))))
        same = {id(each.look) for each in left} & set(map(id, looks))
        return [each for each in (*left, *arrived) if id(each.look) not in same]

    def _arrange(self, shown: list[ShownSymbol]) -> None:
        head, tail = common_ends(self.shown, shown)
        between = np.reshape([each.box for each in shown[head : len(shown) - tail]], (-1, 4))
        self._boxes = np.vstack(
            [self._boxes[:head], between, self._boxes[len(self.shown) - tail :]]
        )
        self.shown = shown
        self._far_reaching = self._doubtful = self._paper = None

    def _disown(self, left: Sequence[ShownSymbol]) -> None:
        if not self._by_symbol:
            self._owners.clear()
            return
        for each in left:
            for stroke in {*map(_stroke_in, each.look.ink)}:
                if rest := tuple(own for own in self._owners.pop(stroke) if own is not each):
                    self._owners[stroke] = rest


def _changes(old: InkPage | None, new: InkPage | None) -> SymbolChanges:
    """A symbol has changed too if its class has."""
    if old and new and old.classes == new.classes:
        return symbol_changes(old.shown, new.shown, shifted(old.strokes, new.strokes))
    return SymbolChanges([*old.shown] if old else [], [*new.shown] if new else [], {})
