"""The gallery's grid, filled with crops, and what the user has been shown of them."""

import time
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from inkapp.gui.dataset.gallery.contents import Contents, Listed
from inkapp.gui.dataset.gallery.crops import Crop, Crops, Key, claims
from inkapp.gui.dataset.gallery.grid import Grid
from inkapp.gui.dataset.gallery.tiles import TileStyle
from inkapp.gui.dataset.views import NotedObject
from inkapp.gui.theme import colours
from inkapp.project.project import Project

GLANCE_SECONDS = 0.25
"""A key that comes sooner after a crop than this was pressed before the user could see it."""

SCREENFULS_AHEAD = 2


class Sheet(QObject):
    """The link between the list of objects, their crops and the grid. Objects are named by place.

    Attributes:
        was_drawn: A flag for each object whose crop has been on the screen.
        drawn_as: What each such crop claimed, or 0.
        changed: Sent when the screenful, or what it shows, is different.
    """

    changed = Signal()

    def __init__(self, project: Project, side: int, parent: QObject) -> None:
        super().__init__(parent)
        style = TileStyle(side, 1, colours(), has_notes=False)
        self.contents = Contents(project, self._reached, self)
        self.crops = Crops(project, style, self)
        self.grid = Grid(style.size, self._show, self._describe)
        self.was_drawn, self.drawn_as = np.zeros(0, bool), np.zeros(0, np.int64)
        self._project, self._writes = project, project.writes
        self._furthest = 0
        self._on_screen: dict[int, tuple[Crop, float]] = {}
        self.contents.replaced.connect(self._start_over)
        self.contents.extended.connect(self._extend)
        self.grid.moved.connect(self._follow)
        self.crops.ready.connect(self._repaint)

    @property
    def is_drawn(self) -> bool:
        """Whether the whole screenful has been painted."""
        return all(place in self._on_screen for place in self.grid.screenful)

    def crop(self, place: int) -> Crop | None:
        """Return an object's crop as it is on the screen, or else as it will be."""
        if place in self._on_screen:
            return self._on_screen[place][0]
        return self.crops.get(self.contents.listed.key(place))

    def near(self, places: Sequence[int]) -> list[int]:
        """Pick those of these ascending places whose crops are at hand."""
        kept = self._kept
        part = places[bisect_left(places, kept.start) : bisect_left(places, kept.stop)]
        return [place for place in part if self.crop(place)]

    def unmarked(self) -> list[int]:
        """List the suggestions of the screenful that are neither selected nor set aside."""
        grid = self.grid
        return [
            place
            for place in grid.screenful
            if not (grid.selected[place] or place in grid.set_aside)
            and (crop := self.crop(place))
            and crop.awaits_verdict
        ]

    def was_seen(self, place: int) -> bool:
        shown = self._on_screen.get(place)
        return shown is not None and time.monotonic() - shown[1] >= GLANCE_SECONDS

    def restyle(self, side: int | None = None) -> None:
        """Follow the theme, the display and the list, and take another size if given one."""
        style = replace(
            self.crops.style,
            side=side or self.crops.style.side,
            ratio=self.grid.devicePixelRatioF(),
            colours=colours(),
            has_notes=any(each.note for each in self.contents.listed.sent),
        )
        if style != self.crops.style:
            self._on_screen.clear()
            self.crops.restyle(style)
            self.grid.resize_tiles(style.size)

    def annotate(self, objects: Sequence[NotedObject]) -> None:
        """Give the objects of a list that was sent new notes, each in its place."""
        self.contents.listed = Listed.of(objects)
        self._follow()
        self.crops.outdate()

    def catch_up(self) -> None:
        """Show whatever has been stored since the last call."""
        if self._writes != self._project.writes:
            self._writes = self._project.writes
            self.crops.outdate()
        self.contents.catch_up()

    def look_away(self) -> None:
        """Note that the grid is hidden. What changes meanwhile has not moved under the user."""
        self._on_screen.clear()

    @property
    def _kept(self) -> range:
        """The objects whose crops are wanted."""
        first, capacity = self.grid.screenful.start, self.grid.capacity
        stop = min(first + (1 + SCREENFULS_AHEAD) * capacity, self.grid.count)
        return range(max(first - capacity, 0), stop)

    def _reached(self) -> int:
        """The next screenful is kept too, since its crops are ready."""
        selected = np.flatnonzero(self.grid.selected)
        return max(self._furthest + self.grid.capacity, int(selected.max(initial=0)) + 1)

    def _start_over(self) -> None:
        self._furthest = 0
        self._forget_drawn(0)
        self._on_screen.clear()
        self.crops.want([])
        self.grid.reset(len(self.contents.listed))
        self.restyle()

    def _extend(self, kept: int) -> None:
        self._forget_drawn(kept)
        self.grid.replace_tail(kept, len(self.contents.listed))

    def _forget_drawn(self, kept: int) -> None:
        rest = 0, len(self.contents.listed) - kept
        self.was_drawn = np.pad(self.was_drawn[:kept], rest)
        self.drawn_as = np.pad(self.drawn_as[:kept], rest)

    def _follow(self) -> None:
        screenful, kept, listed = self.grid.screenful, self._kept, self.contents.listed
        self._furthest = max(self._furthest, screenful.stop)
        self._on_screen = {at: each for at, each in self._on_screen.items() if at in screenful}
        ahead, behind = range(screenful.start, kept.stop), range(kept.start, screenful.start)
        self.crops.want([listed[place] for place in chain(ahead, reversed(behind))])
        self.changed.emit()

    def _repaint(self, keys: set[Key], redrawn: set[Key]) -> None:
        key = self.contents.listed.key
        places = [place for place in self.grid.in_view if key(place) in keys]
        for place in places:
            if key(place) not in redrawn and place in self._on_screen:
                self._note(place, self.crops.get(key(place)))
        self.grid.repaint_tiles([place for place in places if key(place) in redrawn])
        if places:
            self.changed.emit()

    def _show(self, place: int) -> QImage | None:
        crop = self.crops.get(self.contents.listed.key(place))
        if place in self.grid.screenful:
            self._note(place, crop)
        return crop.image if crop else None

    def _note(self, place: int, crop: Crop | None) -> None:
        """A suggestion that changes on the screen is set aside, as the user judged another."""
        if crop is None:
            return
        old, since = self._on_screen.get(place, (None, time.monotonic()))
        if old and old.awaits_verdict and crop.awaits_verdict and not crop.claims_the_same(old):
            self.grid.set_aside.add(place)
            self.grid.repaint_tiles([place])
        self._on_screen[place], self.was_drawn[place] = (crop, since), True
        self.drawn_as[place] = claims(crop.found)[0] if crop.found else 0

    def _describe(self, place: int) -> str:
        name = self._project.item(self.contents.listed[place].item).name
        caption = crop.caption if (crop := self.crop(place)) else None
        words = (f"{caption.name} {caption.detail}", caption.note) if caption else ()
        return "\n".join(filter(None, (*words, name)))
