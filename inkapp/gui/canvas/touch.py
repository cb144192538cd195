"""Fingers on a touch screen: one uses the tool, and more pan and zoom."""

from collections.abc import Mapping
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF
from PySide6.QtGui import QEventPoint, QTouchEvent

from inkapp.gui.canvas.drag import CanvasDrag, Device
from inkapp.gui.canvas.geometry import array
from inkapp.gui.canvas.parts import REACH, Grip, Sample
from inkapp.gui.canvas.widget import Canvas

SECOND_FINGER_MS = 100
"""How late a pinch's second finger may land without the tool's having seen the first."""


class _Role(Enum):
    """What a touch is, from its first finger down to its last finger up."""

    UNDECIDED = auto()
    TOOL = auto()
    PINCH = auto()
    IGNORED = auto()


class Fingers:
    """The touch in progress.

    Two fingers never land at once, so the first is kept from the tool until it strays or lifts.
    """

    def __init__(self, canvas: Canvas, drag: CanvasDrag) -> None:
        self._canvas, self._drag = canvas, drag
        self._role = _Role.IGNORED
        self._places: Mapping[int, QPointF] = {}
        self._held_back: list[Sample] = []

    def follow(self, event: QTouchEvent, *, is_palm: bool) -> None:
        if event.type() == QEvent.Type.TouchCancel:
            self.ignore()
            return
        if event.type() == QEvent.Type.TouchBegin:
            self.ignore()
            self._role, self._places, self._held_back = _Role.UNDECIDED, {}, []
        if is_palm or self._drag.owner is Device.MOUSE:
            self.ignore()
        points = event.points()
        if len(points) > 1 and self._role in (_Role.UNDECIDED, _Role.TOOL):
            self.ignore()
            self._role = _Role.PINCH
        down = {p.id(): p.position() for p in points if p.state() != QEventPoint.State.Released}
        if self._role is _Role.PINCH:
            self._pinch(down)
        elif self._role is not _Role.IGNORED:
            self._use_tool(self._drag.sample(event, points[0].position()), has_lifted=not down)
        self._places = down

    def ignore(self) -> None:
        """Drop what this touch has begun, and all that it does until the hand has lifted."""
        self._role = _Role.IGNORED
        if self._drag.owner is Device.FINGER:
            self._drag.abandon()

    def _use_tool(self, sample: Sample, *, has_lifted: bool) -> None:
        if not (has_lifted and self._places):
            self._held_back.append(sample)
        if self._role is _Role.UNDECIDED:
            if not (has_lifted or self._is_deliberate(self._held_back[0], sample)):
                return
            self._role = _Role.TOOL
            self._drag.begin(Device.FINGER, Grip.TIP, self._held_back.pop(0))
        while self._held_back:
            self._drag.move(self._held_back.pop(0))
        if has_lifted:
            self._drag.end()

    def _is_deliberate(self, first: Sample, last: Sample) -> bool:
        strayed = QLineF(first.position, last.position).length() * self._canvas.view.scale
        return strayed >= REACH and last.milliseconds - first.milliseconds >= SECOND_FINGER_MS

    def _pinch(self, down: Mapping[int, QPointF]) -> None:
        """Keep the page under the fingers that have stayed down."""
        stayed = down.keys() & self._places.keys()
        if not stayed:
            return
        places = np.array([[array(each[n]) for n in stayed] for each in (self._places, down)])
        middles = places.mean(axis=1)
        old_spread, spread = np.linalg.norm(places - middles[:, None], axis=2).mean(axis=1)
        self._canvas.pan(QPointF(*(middles[1] - middles[0])))
        if min(old_spread, spread) >= 1:
            self._canvas.zoom(float(spread / old_spread), QPointF(*middles[1]))
