"""A drawing's symbols as the panel lists them."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from inkapp.gui.canvas.geometry import bounds, on_screen, paint_track
from inkapp.gui.canvas.view import View
from inkapp.gui.editor import ObjectListing
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import ShownSymbol
from inkapp.gui.panels.entries import doubt_order, is_plain_paper
from inkapp.gui.theme import colours

MOST_PIECES, MOST_POINTS = 30, 40
"""A row's portrait has this many pieces of ink, with this many points each."""


class SymbolList:
    """The scene's symbols as `rows`, which are sorted again only when those have changed."""

    def __init__(self, scene: InkScene) -> None:
        self.rows: list[ShownSymbol] = []
        self._scene = scene
        self._listed: Sequence[ShownSymbol] = ()
        self._listing = ObjectListing("", [], None)

    def listing(self) -> ObjectListing:
        symbols, selection = self._scene.symbols, self._scene.selection
        if symbols.shown is not self._listed:
            self._listed = symbols.shown
            self._sort()
        owners = symbols.owners(selection[0].stroke) if selection else ()
        chosen = (
            each for each in owners if each.ink == selection and not is_plain_paper(each.symbol)
        )
        marked = next(map(self.rows.index, chosen), None)
        return replace(self._listing, marked=marked)

    def doubts(self) -> list[int]:
        symbols = [each.symbol for each in self.rows]
        suggested = (row for row, each in enumerate(symbols) if not each.is_confirmed)
        return sorted(suggested, key=lambda row: doubt_order(symbols[row]))

    def _sort(self) -> None:
        as_drawn = sorted(self._scene.symbols.listed(), key=attrgetter("start"))
        rows = self.rows = sorted(as_drawn, key=attrgetter("rank"))
        entries = list(map(attrgetter("entry"), rows))
        count = sum(not each.look.is_paper for each in rows)
        self._listing = ObjectListing(f"{count:,}", entries, None, self._paint)

    def _paint(self, painter: QPainter, box: QRectF, row: int) -> None:
        strokes, ink = self._scene.strokes, self.rows[row].ink
        pieces = ink[:: len(ink) // MOST_PIECES + 1]
        lines = [strokes[stroke].points[start:stop] for stroke, start, stop in pieces]
        view = View.fitting(bounds(np.concatenate(lines)), box.size(), enlarge=True, margin=3)
        view = view.panned(box.topLeft())
        for points in lines:
            few = np.vstack([points[:: len(points) // MOST_POINTS + 1], points[-1]])
            paint_track(painter, on_screen(few, view), QColor(colours().text), 1)
