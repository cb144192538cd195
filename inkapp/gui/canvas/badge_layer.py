"""Chooses which objects on the canvas wear a badge, and where each has room."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QFont, QPainter, QRegion

from inkapp.arrays import Floats
from inkapp.gui.canvas.badges import LONGEST_NAME, Badge
from inkapp.gui.canvas.geometry import bounds, crossings
from inkapp.gui.canvas.view import View
from inkapp.gui.theme import LIGHT

# Lengths are in screen pixels.
HEIGHT = 15
CLEARANCE = 2
"""What is kept free around a badge."""
REPEAT_CELL, CROWD_CELL = (300, 240), (150, 110)
"""The first holds one badge of a common name. Among a crowd, the second holds one of any name."""

COMMON, CROWD = 36, 240
"""If all in sight wore badges, more bulk than this would make one name common, or all a crowd."""
TRIES = 2
"""How many objects of a cell are asked whether they have room."""
MOST = 150
"""A source need list no more objects than this."""

Key = TypeVar("Key")


class Need(IntEnum):
    """How much an object needs its badge, from the most."""

    SELECTED = 0
    CHANGED = 1
    DOUBTFUL = 2
    PLAIN = 3


class Wearer(NamedTuple, Generic[Key]):
    """An object that could wear a badge. Its source knows it by `key`."""

    key: Key
    badge: Badge
    need: Need
    box: Sequence[float]


class BadgeSource(Protocol[Key]):
    """What a kind of item tells the layer of badges."""

    @property
    def is_picture(self) -> bool:
        """Whether badges lie on a picture. They then look the same in both themes, and the first
        badge of each name shows even where it has no room."""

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
        self._spots: dict[Hashable, _Spots] = {}
        self._view, self._size = View(), QSize()
        self._is_outdated = True

    def outdate(self, area: QRectF | None) -> None:
        """Note that an area of the page has changed, or with None, any of it."""
        self._is_outdated = True
        self._forget(area)

    def make_way(self, area: QRectF) -> None:
        """Note a new obstacle in an area of the page, which matters only to a badge there."""
        pixels = self._view.area_on_screen(area)
        self._is_outdated |= any(pixels.intersects(each.box) for each in self.placed)
        self._forget(area)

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
        near, look = (
            view.padded(area, LONGEST_NAME * HEIGHT / 2),
            LIGHT if self._source.is_picture else None,
        )
        for each in self.placed:
            if near.contains(each.middle):
                each.badge.paint(painter, view.to_screen(each.middle), HEIGHT, look)

    def key_at(self, point: QPointF) -> Key | None:
        """Find the object whose badge is at a point of the page."""
        pixel = self._view.to_screen(point).toPoint()
        return next((each.key for each in self.placed if each.box.contains(pixel)), None)

    def _forget(self, area: QRectF | None) -> None:
        self._spots = {
            memo: spots
            for memo, spots in self._spots.items()
            if area is not None and not spots.around.intersects(area)
        }

    def _place(self, screen: QRect, font: QFont) -> Iterator[Placed[Key]]:
        """What is selected or has changed shows its badge even if that covers something."""
        view, taken, tries = self._view, QRegion(), Counter[Hashable]()
        wearers = self._source.wearers(view, view.area_on_page(QRectF(screen)))
        named: set[str] = set()
        common, in_crowd = _census(wearers)
        for wearer in sorted(wearers, key=lambda each: _precedence(each, common)):
            is_common, is_urgent = wearer.badge.name in common, wearer.need <= Need.CHANGED
            cells = _cells(wearer, view, is_common, in_crowd)
            if any(tries[cell] >= TRIES for cell in cells):
                continue
            tries.update(cells)
            spots = self._spots_of(wearer, font)
            may_cover = is_urgent or (self._source.is_picture and wearer.badge.name not in named)
            for spot in spots.best if spots.are_free or may_cover else ():
                box = view.area_on_screen(spot).toRect()
                if screen.contains(box) and not taken.intersects(box):
                    taken += box
                    named.add(wearer.badge.name)
                    tries.update(dict.fromkeys(cells, TRIES))
                    yield Placed(wearer.key, wearer.badge, spot.center(), box)
                    break

    def _spots_of(self, wearer: Wearer[Key], font: QFont) -> _Spots:
        memo = *wearer.box, wearer.badge.text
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


def _census(wearers: Sequence[Wearer[Key]]) -> tuple[set[str], bool]:
    """Return the names that are common, and whether there is a crowd.

    A badge's bulk is its letters and two more, so a formula keeps more badges than a flowchart.
    """
    counts = Counter(each.badge.name for each in wearers)
    bulks = {name: count * (min(len(name), LONGEST_NAME) + 2) for name, count in counts.items()}
    common = {name for name, bulk in bulks.items() if bulk > COMMON and counts[name] > 2}
    return common, sum(bulks.values()) > CROWD


def _precedence(wearer: Wearer[Key], common: set[str]) -> tuple[float, ...]:
    """The neediest come first, then those with a name that is not common, and then the largest."""
    left, top, right, bottom = wearer.box
    return wearer.need, wearer.badge.name in common, left + top - right - bottom, top, left


def _cells(wearer: Wearer[Key], view: View, is_common: bool, in_crowd: bool) -> list[Hashable]:
    """List the cells whose one badge it competes for. They are fixed to the page, as it pans."""
    left, top, right, bottom = wearer.box
    x, y = (left + right) / 2 * view.scale, (top + bottom) / 2 * view.scale
    in_crowd_cell = x // CROWD_CELL[0], y // CROWD_CELL[1]
    if wearer.need <= Need.CHANGED:
        return [(wearer.need, in_crowd_cell)] if is_common else []
    cells: list[Hashable] = [in_crowd_cell] if in_crowd else []
    if is_common:
        cells.append((wearer.badge.name, x // REPEAT_CELL[0], y // REPEAT_CELL[1]))
    return cells
