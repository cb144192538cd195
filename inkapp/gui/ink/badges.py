"""Where the badges of a drawing's symbols may go."""

from dataclasses import dataclass
from heapq import nlargest
from itertools import compress

import numpy as np
from PySide6.QtCore import QRectF

from inkapp.arrays import Floats
from inkapp.gui.canvas.badge_layer import HEIGHT, MOST, Need, Wearer
from inkapp.gui.canvas.geometry import box_sides, segments, simplified
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.layers import Weight
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.ink.symbols import ShownSymbol
from inkapp.gui.words.captions import SIZE as CAPTION_SIZE
from inkapp.ink.diagram.parts import Role

# Lengths are in screen pixels.
GAP = 3
"""Between ink and the room of its badge, which leaves the halo free."""
SMALLEST, SMALLEST_IF_DENSE = 14, 48
"""A smaller symbol would be lost beside its badge, so it has one only if it needs it."""
COMPACT = 110
"""Any larger symbol may be far from the sides of its box."""

_SIDES = np.array([[0, -1], [0, 1], [-1, 0], [1, 0]])
_CORNERS = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]])
_DIAGONALS = [0, 1, 2, 3, 0, 3, 2, 1]
_ALONG = (0.5, 0.35, 0.65, 0.2, 0.8)
"""Shares of the length of a symbol's ink."""


@dataclass
class SymbolBadges:
    """The source of a drawing's badges, which keep off all ink and transcriptions."""

    scene: InkScene
    weight: Weight
    is_picture = False

    def wearers(self, view: View, sight: QRectF) -> list[Wearer[ShownSymbol]]:
        """A clean diagram's colours tell its classes, and a transcription marks a text as one."""
        scene, symbols = self.scene, self.scene.symbols
        selected = symbols.owners(scene.selection[0].stroke) if scene.selection else ()
        needy = [each for each in symbols.doubtful() if sight.intersects(each.area)]
        least = SMALLEST_IF_DENSE if self.weight.is_dense(view) else SMALLEST
        found = [
            *(each for each in selected if each.ink == scene.selection),
            *nlargest(MOST, needy, key=lambda each: (each.symbol.changed, each.size)),
            *symbols.largest(sight, least / view.scale, MOST),
        ]
        wearers = []
        for each in dict.fromkeys(found):
            look, need = each.look, self._need(each)
            is_text = look.role is Role.TEXT and look.caption
            is_plain = is_text or (scene.redrawn and look.ink in scene.redrawn)
            if not (look.hidden or (is_plain and need is Need.PLAIN)):
                wearers.append(Wearer(each, look.badge.named(look.doubtful), need, each.box))
        return wearers

    def spots(self, key: ShownSymbol, view: View, half: Floats) -> Floats:
        """A badge goes beside the ink. A compact symbol's first tries around and in its box."""
        look, reach = key.look, half + GAP / view.scale
        lines = [stroke.points[start:stop] for stroke, start, stop in look.ink]
        if look.role is Role.CONNECTOR:
            return _beside(_along(max(lines, key=lambda line: np.ptp(line, axis=0).sum())), reach)
        points = np.concatenate(lines)
        low, high = np.reshape(look.box, (2, 2))
        middle, extent = (low + high) / 2, (high - low) / 2
        rim = middle + np.vstack([_SIDES, _CORNERS]) * extent
        beside = _beside(points[np.abs(points - rim[:, None]).sum(axis=2).argmin(axis=1)], reach)
        if 2 * extent.max() * view.scale > COMPACT:
            return beside
        around = rim[: len(_SIDES)] + _SIDES * reach
        return np.vstack([around[:2], middle, around[2:], beside])

    def obstacles(self, view: View, area: QRectF) -> Floats:
        """Paper is no obstacle, or a page of squares would have no room at all."""
        scene, paper = self.scene, self.scene.symbols.paper()
        near = [each for each in scene.index.within(area) if each not in paper]
        is_small = scene.index.sizes(near) * view.scale < HEIGHT
        # No badge can reach into so small a box without meeting one of its diagonals.
        diagonals = scene.index.boxes(near)[is_small][:, _DIAGONALS].reshape(-1, 2, 2)
        large = (scene.strokes[index].points for index in compress(near, ~is_small))
        lines = [simplified(points, 1 / view.scale) for points in large]
        captioned = scene.symbols.within(view.padded(area, 2 * CAPTION_SIZE))
        for each in captioned if scene.symbols.far_reaching() else ():
            if each.look.caption and not each.look.hidden:
                box = view.area_on_page(each.look.caption_box(view))
                lines.append(box_sides(np.array([box.getCoords()]))[0])
        return np.concatenate([diagonals, segments(lines)])

    def _need(self, symbol: ShownSymbol) -> Need:
        if self.scene.selection and symbol.ink == self.scene.selection:
            return Need.SELECTED
        if symbol.look.doubtful:
            return Need.CHANGED if symbol.symbol.changed else Need.DOUBTFUL
        return Need.PLAIN


def _beside(places: Floats, reach: Floats) -> Floats:
    """Hand-drawn lines slope, so a badge needs a little more room squarely beside one."""
    ways = np.vstack([_SIDES * 1.15, _CORNERS * 0.9])
    return np.asarray((places + ways[:, None] * reach).reshape(-1, 2))


def _along(points: Floats) -> Floats:
    lengths = np.cumsum(np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T))
    wanted = lengths[-1] * np.array(_ALONG)
    return np.column_stack([np.interp(wanted, lengths, axis) for axis in points.T])
