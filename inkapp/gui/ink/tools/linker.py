"""The link tool: drag an end of a connector, or a text, to what it belongs with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from inkapp.gui.canvas.geometry import array
from inkapp.gui.canvas.parts import REACH, WOBBLE, Gesture, Sample, Tool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.ink.diagram_layers import paint_link
from inkapp.gui.ink.geometry import inside
from inkapp.gui.ink.links import ShownLink, ShownLinks
from inkapp.gui.ink.painting import paint_band
from inkapp.gui.ink.scene import InkScene
from inkapp.gui.theme import colours, faded
from inkapp.ink.diagram.parts import ENDS_ON, LinkKind, Role
from inkapp.project.pieces import Pieces

Relink = Callable[[Pieces, Mapping[LinkKind, Pieces | None]], object]

_OPPOSITE = {LinkKind.SOURCE: LinkKind.TARGET, LinkKind.TARGET: LinkKind.SOURCE}


@dataclass
class Linker(Tool):
    """The link tool. `relink` takes a symbol, and what its links should now lead to."""

    canvas: Canvas
    scene: InkScene
    links: ShownLinks
    relink: Relink

    cursor = Qt.CursorShape.ArrowCursor

    def begin(self, sample: Sample) -> Gesture:
        return _Drag(self, sample)

    @property
    def reach(self) -> float:
        return REACH / self.canvas.view.scale

    def link_at(self, place: QPointF) -> ShownLink | None:
        """Pick up the nearest handle, or else a connector or text by any part of it."""

        def distance(link: ShownLink) -> float:
            return float(np.hypot(*(link.handle - array(place))))

        links = [link for link in self.links.found if distance(link) <= self.reach]
        if not links:
            ink = self.symbol_at(place, Role.CONNECTOR, Role.TEXT)
            links = [link for link in self.links.found if link.symbol == ink]
        return min(links, key=distance, default=None)

    def symbol_at(self, place: QPointF, *roles: Role) -> Pieces | None:
        """Find the symbol whose ink is nearest, or else the smallest around the place."""
        scene = self.scene
        looks = {
            each.symbol.pieces: each.look
            for each in scene.symbols.listed()
            if each.look.role in roles and not (each.look.hidden or each.look.is_paper)
        }
        for hit in scene.index.near(place, self.reach):
            if (owner := scene.owner(hit)) and owner.pieces in looks:
                return owner.pieces
        around = [
            ink
            for ink, look in looks.items()
            if look.role in (Role.NODE, Role.TEXT) and inside(array(place)[None], look.hull)[0]
        ]
        return min(around, key=lambda ink: np.ptp(looks[ink].hull, axis=0).prod(), default=None)


class _Drag:
    """The link tool's gesture.

    A click changes nothing. An end that is dropped on the other end's node turns them round.
    """

    def __init__(self, tool: Linker, sample: Sample) -> None:
        self._tool = tool
        self._start = self._end = sample.position
        self._link = tool.link_at(sample.position)
        self._other: Pieces | None = None
        self._strayed = False

    def move(self, sample: Sample) -> None:
        if self._link is None:
            return
        tool, self._end = self._tool, sample.position
        self._strayed |= QLineF(self._start, self._end).length() * tool.canvas.view.scale >= WOBBLE
        roles = [*ENDS_ON, Role.CONNECTOR] if self._link.kind is LinkKind.DESCRIBES else ENDS_ON
        self._other = tool.symbol_at(self._end, *roles)
        tool.canvas.update()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if self._link is not None and self._strayed:
            glow = faded(colours().accent, 0.25)
            paint_band(painter, view, self._tool.scene.strokes, self._other or (), glow, 10)
            held = replace(self._link, other=self._other, fixed=True, anchor=array(self._end))
            paint_link(painter, view, held)

    def finish(self) -> None:
        link = self._link
        if link is None or not self._strayed:
            return
        others = {link.kind: self._other}
        for twin in self._tool.links.found:
            is_twin = twin.symbol == link.symbol and twin.kind is _OPPOSITE.get(link.kind)
            if is_twin and self._other and twin.other == self._other:
                others[twin.kind] = link.other
        self._tool.relink(link.symbol, others)
