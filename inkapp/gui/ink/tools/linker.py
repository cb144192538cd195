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
from inkapp.ink.diagram.parts import LinkKind, Role
from inkapp.project.pieces import Pieces

Relink = Callable[[Pieces, Mapping[LinkKind, Pieces | None]], object]

_OPPOSITE = {LinkKind.SOURCE: LinkKind.TARGET, LinkKind.TARGET: LinkKind.SOURCE}


@dataclass
class Linker(Tool):
    """`relink` takes a symbol, and what its links should now lead to."""

    canvas: Canvas
    scene: InkScene
    ties: ShownLinks
    relink: Relink

    cursor = Qt.CursorShape.ArrowCursor

    def begin(self, sample: Sample) -> Gesture:
        return _Drag(self, sample)

    @property
    def reach(self) -> float:
        return REACH / self.canvas.view.scale

    def tie_at(self, place: QPointF) -> ShownLink | None:
        """Pick up the nearest handle, or else a connector or text by any part of it."""

        def distance(tie: ShownLink) -> float:
            return float(np.hypot(*(tie.handle - array(place))))

        ties = [tie for tie in self.ties.found if distance(tie) <= self.reach]
        if not ties:
            ink = self.symbol_at(place, Role.CONNECTOR, Role.TEXT)
            ties = [tie for tie in self.ties.found if tie.symbol == ink]
        return min(ties, key=distance, default=None)

    def symbol_at(self, place: QPointF, *roles: Role) -> Pieces | None:
        """Find the symbol whose ink is nearest, or else the smallest around the place."""
        scene = self.scene
        marks = {
            each.symbol.pieces: each.mark
            for each in scene.placing.placed
            if each.mark.role in roles and not each.mark.hidden
        }
        for hit in scene.index.near(place, self.reach):
            if (owner := scene.owner(hit)) and owner.pieces in marks:
                return owner.pieces
        around = [
            ink
            for ink, mark in marks.items()
            if mark.role is not Role.CONNECTOR and inside(array(place)[None], mark.hull)[0]
        ]
        return min(around, key=lambda ink: np.ptp(marks[ink].hull, axis=0).prod(), default=None)


class _Drag:
    """A click changes nothing. An end that is dropped on the other end's node turns them round."""

    def __init__(self, tool: Linker, sample: Sample) -> None:
        self._tool = tool
        self._start = self._end = sample.position
        self._tie = tool.tie_at(sample.position)
        self._other: Pieces | None = None
        self._strayed = False

    def move(self, sample: Sample) -> None:
        if self._tie is None:
            return
        tool, self._end = self._tool, sample.position
        self._strayed |= QLineF(self._start, self._end).length() * tool.canvas.view.scale >= WOBBLE
        roles = [Role.NODE, Role.CONNECTOR] if self._tie.kind is LinkKind.DESCRIBES else [Role.NODE]
        self._other = tool.symbol_at(self._end, *roles)
        tool.canvas.update()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if self._tie is not None and self._strayed:
            glow = faded(colours().accent, 0.25)
            paint_band(painter, view, self._tool.scene.strokes, self._other or (), glow, 10)
            held = replace(self._tie, other=self._other, fixed=True, anchor=array(self._end))
            paint_link(painter, view, held)

    def finish(self) -> None:
        tie = self._tie
        if tie is None or not self._strayed:
            return
        others = {tie.kind: self._other}
        for twin in self._tool.ties.found:
            is_twin = twin.symbol == tie.symbol and twin.kind is _OPPOSITE.get(tie.kind)
            if is_twin and self._other and twin.other == self._other:
                others[twin.kind] = tie.other
        self._tool.relink(tie.symbol, others)
