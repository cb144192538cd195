"""Chooses which objects on the canvas wear a badge, and where each has room."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QFont, QPainter, QRegion

from inkapp.arrays import Floats
from inkapp.gui.canvas.badges import Badge
from inkapp.gui.canvas.geometry import bounds, crossings
from inkapp.gui.canvas.view import View
from inkapp.gui.theme import LIGHT

# Lengths are in screen pixels.
HEIGHT = 15
CLEARANCE = 2
"""What is kept free around a badge."""
REPEAT_CELL, CROWD_CELL = (330, 270), (190, 150)
"""The first holds one badge of a common name. Among a crowd, the second holds one of any name."""

COMMON = 24
"""A name is common if its badges in sight would have more letters than this in all."""
CROWD = 60
"""More objects than this in sight are a crowd."""
TRIES = 3
"""How many objects of a cell are asked whether they have room."""
MOST = 300
"""A source need list no more objects than this."""

Key = TypeVar("Key", bound=Hashable)


class Need(IntEnum):
    """How much an object needs its badge, from the most."""

    SELECTED = 0
    CHANGED = 1
    DOUBTFUL = 2
    PLAIN = 3


class Wearer(NamedTuple, Generic[Key]):
    """An object that could wear a badge. Its `key` changes whenever its shape does."""

    key: Key
    badge: Badge
    need: Need
    box: Sequence[float]


class BadgeSource(Protocol[Key]):
    """What a kind of item tells the layer of badges."""

    @property
    def is_picture(self) -> bool:
        """Whether badges lie on a picture. They then look the same in both themes, and the badge
        of a name that is not common shows even where it has no room."""

    def wearers(self, view: View, sight: QRectF) -> Sequence[Wearer[Key]]:
        """List the objects in an area of the page that are large or needy enough."""

    def spots(self, key: Key, view: View, half: Floats) -> Floats:
        """Return (n, 2) middles for a badge of this half size, the best first, all on the page."""

    def obstacles(self, view: View, area: QRectF) -> Floats:
        """Return the (n, 2, 2) segments in an area that no badge should cover."""


class _Spots(NamedTuple):
    """The `best` boxes for a badge, whether they cover nothing, and the area that decides that."""

    best: list[QRectF]
    are_free: bool
    around: QRectF


class Placed(NamedTuple, Generic[Key]):
    """A badge that shows: its `middle` on the page, and its `box` on the screen when placed."""

    key: Key
    badge: Badge
    middle: QPointF
    box: QRect


class BadgeLayer(Generic[Key]):
    """The badges in sight. They lie over the canvas's cached picture, so moving one is cheap."""

    def __init__(self, source: BadgeSource[Key]) -> None:
        self._source = source
        self.placed: list[Placed[Key]] = []
        self._spots: dict[tuple[Key, str], _Spots] = {}
        self._view, self._size = View(), QSize()
        self._is_outdated = True

    def outdate(self, area: QRectF | None) -> None:
        """Note that an area of the page has changed, or with None, any of it."""
        self._is_outdated = True
        self._spots = {
            key: spots
            for key, spots in self._spots.items()
            if area is not None and not spots.around.intersects(area)
        }

    def arrange(self, view: View, size: QSize, font: QFont) -> QRegion:
        """Place the badges on a screen of this size, and return the pixels that this changes."""
        if not self._is_outdated and (view, size) == (self._view, self._size):
            return QRegion()
        if view.scale != self._view.scale:
            self._spots.clear()
        self._view, self._size, self._is_outdated = view, size, False
        old, self.placed = self.placed, list(self._place(QRect(QPoint(), size), font))
        before, after = ({(each.box, each.badge) for each in side} for side in (old, self.placed))
        changed = QRegion()
        for box, _ in before ^ after:
            changed += box.adjusted(-4, -4, 4, 4)  # The dot of a change overhangs.
        return changed

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        near, look = view.padded(area, Badge.WIDEST), LIGHT if self._source.is_picture else None
        for each in self.placed:
            if near.contains(each.middle):
                each.badge.paint(painter, view.to_screen(each.middle), HEIGHT, look)

    def key_at(self, point: QPointF) -> Key | None:
        """Find the object whose badge is at a point of the page."""
        pixel = self._view.to_screen(point).toPoint()
        return next((each.key for each in self.placed if each.box.contains(pixel)), None)

    def _place(self, screen: QRect, font: QFont) -> Iterator[Placed[Key]]:
        """What is selected or has changed shows its badge even if that covers something."""
        view, taken, tries = self._view, QRegion(), Counter[Hashable]()
        wearers = self._source.wearers(view, view.area_on_page(QRectF(screen)))
        counts = Counter(each.badge.text for each in wearers)
        for wearer in sorted(wearers, key=_precedence):
            text, is_urgent = wearer.badge.text, wearer.need <= Need.CHANGED
            is_common = counts[text] > max(COMMON // max(len(text), 1), 2)
            cells = _cells(wearer, view, is_common, len(wearers) > CROWD)
            if any(tries[cell] >= TRIES for cell in cells):
                continue
            tries.update(cells)
            spots = self._spots_of(wearer, font)
            may_cover = is_urgent or (self._source.is_picture and not is_common)
            for spot in spots.best if spots.are_free or may_cover else ():
                box = view.area_on_screen(spot).toRect()
                if screen.contains(box) and not taken.intersects(box):
                    taken += box
                    tries.update(dict.fromkeys(cells, TRIES))
                    yield Placed(wearer.key, wearer.badge, spot.center(), box)
                    break

    def _spots_of(self, wearer: Wearer[Key], font: QFont) -> _Spots:
        memo = wearer.key, wearer.badge.text
        if memo not in self._spots:
            view, width = self._view, wearer.badge.box(font, QPointF(), HEIGHT).width()
            half = (np.array([width, HEIGHT]) / 2 + CLEARANCE) / view.scale
            middles = self._source.spots(wearer.key, view, half)
            around = bounds(np.vstack([middles - half, middles + half]))
            counts = crossings(self._source.obstacles(view, around), middles, half).sum(axis=0)
            corners, size = (middles - half)[counts == counts.min()].tolist(), QSizeF(*2 * half)
            best = [QRectF(QPointF(*each), size) for each in corners]
            self._spots[memo] = _Spots(best, not counts.min(), around)
        return self._spots[memo]


def _precedence(wearer: Wearer[Key]) -> tuple[float, ...]:
    """The neediest come first, and then the largest."""
    left, top, right, bottom = wearer.box
    return wearer.need, left + top - right - bottom, top, left


def _cells(wearer: Wearer[Key], view: View, is_common: bool, in_crowd: bool) -> list[Hashable]:
    """List the cells whose one badge it competes for. They are fixed to the page, as it pans."""
    left, top, right, bottom = wearer.box
    x, y = (left + right) / 2 * view.scale, (top + bottom) / 2 * view.scale
    cells: list[Hashable] = []
    if is_common:
        width, height = REPEAT_CELL if wearer.need is Need.PLAIN else CROWD_CELL
        cells.append((wearer.badge.text, wearer.need, x // width, y // height))
    if in_crowd and (is_common or wearer.need > Need.CHANGED):
        cells.append((x // CROWD_CELL[0], y // CROWD_CELL[1]))
    return cells
