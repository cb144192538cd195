"""The tools that press and drag: select, fill, and boxes and clicks as hints."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Box, Point, Shape
from inkapp.gui.canvas.geometry import array
from inkapp.gui.canvas.parts import REACH, WOBBLE, Gesture, Sample, Tool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.layers import handled_shape, side_places, split_places
from inkapp.gui.picture.painting import ShapeLook, paint_crosshairs, paint_shape
from inkapp.gui.picture.scene import PictureScene, rectangle

_DECIMALS = 2
"""Of a pixel. No hand is finer, and further digits would only clutter exports."""


def position_of(sample: Sample) -> Floats:
    return array(sample.position).round(_DECIMALS)


@dataclass
class PointerTool(Tool):
    """A tool that clicks and drags, and keeps to the picture."""

    canvas: Canvas
    scene: PictureScene
    edits: PictureEdits

    def place(self, sample: Sample) -> Floats:
        """Return the nearest place on the picture."""
        return position_of(sample).clip(self.scene.frame[:2], self.scene.frame[2:])

    def apart(self, first: Floats, second: Floats) -> float:
        """Measure a distance on the screen."""
        return float(np.hypot(*(first - second))) * self.canvas.view.scale

    def paint_previews(self, painter: QPainter, view: View, shapes: list[Shape]) -> None:
        edges = next((each.edges for each in self.scene.shown if each.selected), ())
        look = ShapeLook("#ffffff", 0.2, selected=True, edges=edges)
        for shape in shapes:
            paint_shape(painter, view, view.area_on_page(QRectF(self.canvas.rect())), shape, look)

    def drag_box(self, sample: Sample, done: Callable[[Box], object]) -> "Drag":
        start = self.place(sample)

        def box(end: Floats) -> Box:
            return Box.between(start.round(), end.round())

        def dropped(end: Floats) -> None:
            if np.ptp(box(end).points, axis=0).all():
                done(box(end))

        return Drag(self, sample, preview=lambda end: [box(end)], dropped=dropped)

    def grab_handle(self, sample: Sample, reach: float = REACH) -> "Drag | None":
        """Begin to drag a handle of the selected shape, or the middle of one of its sides."""
        shape, place, view = handled_shape(self.scene), array(sample.position), self.canvas.view
        if shape is None:
            return None
        nearest = int(np.hypot(*(shape.handles - place).T).argmin())
        if self.apart(shape.handles[nearest], place) <= reach:
            return self._drag_handle(sample, shape, nearest)
        for index, middle in split_places(shape, view).items():
            if self.apart(middle, place) <= reach:
                return self._drag_handle(sample, shape.with_new_handle(index, middle), index)
        for index, middle in side_places(shape, view).items():
            if self.apart(middle, place) <= reach:
                return self._reshape(sample, shape, partial(shape.with_side, index))
        return None

    def _drag_handle(self, sample: Sample, shape: Shape, index: int) -> "Drag":
        drag = self._reshape(sample, shape, partial(shape.with_handle, index))
        if has_shift(sample) and (simpler := shape.without_handle(index)) is not None:
            drag.clicked = lambda: self.edits.reshape(simpler)
        return drag

    def _reshape(self, sample: Sample, shape: Shape, reshaped: Callable[[Floats], Shape]) -> "Drag":
        return Drag(
            self,
            sample,
            preview=lambda end: [reshaped(end)],
            dropped=lambda end: self.edits.reshape(reshaped(end)),
            overhangs=shape.overhangs,
        )


class AimedTool(PointerTool):
    """A tool that shows crosshairs, to line a corner up with the far edges of an object."""

    hovers = True
    shows_crosshairs = True

    def paint_hover(self, painter: QPainter, view: View, position: QPointF) -> None:
        if self.shows_crosshairs:
            paint_crosshairs(painter, view.to_screen(position))


class Drag:
    """A gesture that is a click until it strays. Then it shows `preview`, and ends in `dropped`.

    It keeps to the picture, unless it `overhangs`.
    """

    def __init__(
        self,
        tool: PointerTool,
        sample: Sample,
        *,
        clicked: Callable[[], object] | None = None,
        preview: Callable[[Floats], list[Shape]] | None = None,
        dropped: Callable[[Floats], object] | None = None,
        overhangs: bool = False,
    ) -> None:
        self.clicked = clicked
        self._tool, self._preview, self._dropped = tool, preview, dropped
        self._place = position_of if overhangs else tool.place
        self._start = self._place(sample)
        self._end: Floats | None = None

    @property
    def shapes(self) -> list[Shape]:
        """What it shows now, which is nothing while it is a click."""
        return self._preview(self._end) if self._end is not None and self._preview else []

    def move(self, sample: Sample) -> None:
        place = self._place(sample)
        strays = self._end is not None or self._tool.apart(self._start, place) >= WOBBLE
        if strays and self._dropped:
            self._end = place
            self._tool.canvas.update()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if shapes := self.shapes:
            self._tool.paint_previews(painter, view, shapes)

    def finish(self) -> None:
        if self._end is not None and self._dropped:
            self._dropped(self._end)
        elif self.clicked:
            self.clicked()


@dataclass
class SelectTool(PointerTool):
    """The tool that selects by a click or a box, and drags the selection or its handles.

    The other button's click opens the context menu. While a different tool is in hand, it does so
    only on the selection, so that it can still just select.
    """

    is_other_button: bool = False
    is_borrowed: bool = False

    cursor = Qt.CursorShape.ArrowCursor

    def alternate(self) -> Tool:
        return replace(self, is_other_button=True)

    def borrowed(self) -> Tool:
        return replace(self, is_other_button=True, is_borrowed=True)

    def begin(self, sample: Sample) -> Gesture:
        if grabbed := self.grab_handle(sample):
            return grabbed
        scene, start = self.scene, self.place(sample)
        hits = scene.objects_at(array(sample.position), REACH / self.canvas.view.scale)
        kept = scene.selection if has_shift(sample) else frozenset()
        if scene.selection.intersection(hits) and not kept:
            shapes = [each.shape for each in scene.selected]
            drag = Drag(
                self,
                sample,
                preview=lambda end: [shape.moved(*(end - start)) for shape in shapes],
                dropped=lambda end: self.edits.move(end - start),
            )
        else:
            drag = self.drag_box(sample, lambda box: scene.select([*kept, *self._inside(box)]))
        drag.clicked = lambda: self._click(sample, hits, kept)
        return drag

    def _click(self, sample: Sample, hits: list[int], kept: frozenset[int]) -> None:
        scene = self.scene
        if kept or not self.is_other_button:
            scene.select(kept ^ {*hits[:1]} if kept else self._next(hits))
            return
        is_selected = not scene.selection.isdisjoint(hits[:1] if self.is_borrowed else hits)
        scene.select(scene.selection if is_selected else hits[:1])
        if is_selected or not self.is_borrowed:
            self.canvas.menu_wanted.emit(sample.position)

    def _inside(self, box: Box) -> list[int]:
        near = self.scene.shown_within(rectangle(box.bounds))
        return [each.id for each in near if each.shape.bounds | box.bounds == box.bounds]

    def _next(self, hits: list[int]) -> list[int]:
        """Each further click goes on to the next object at that place."""
        after = [rank + 1 for rank, hit in enumerate(hits) if self.scene.selection == {hit}]
        return [hits[sum(after) % len(hits)]] if hits else []


class RejectTool(PointerTool):
    """The tool that rejects the smallest suggestion under a click."""

    def begin(self, sample: Sample) -> Gesture:
        hits = self.scene.objects_at(array(sample.position), REACH / self.canvas.view.scale)
        return Drag(self, sample, clicked=lambda: self.edits.reject_first(hits))


class FillTool(PointerTool):
    """The tool that paints as far as the objects around a click."""

    def begin(self, sample: Sample) -> Gesture:
        return Drag(self, sample, clicked=lambda: self.edits.fill(array(sample.position)))


@dataclass
class ClickHintTool(PointerTool):
    """The tool that hints at a pixel of the object, or with its other button, of background."""

    includes: bool = True

    def begin(self, sample: Sample) -> Gesture:
        point = Point(array(sample.position)[None])
        return Drag(self, sample, clicked=lambda: self.edits.hint(point, self.includes))

    def alternate(self) -> Tool:
        return replace(self, includes=False)


class BoxHintTool(AimedTool):
    """The tool that hints by a box around the object. Clicks then correct the result."""

    def begin(self, sample: Sample) -> Gesture:
        drag = self.drag_box(sample, lambda box: self.edits.hint(box, True))
        drag.clicked = lambda: self.edits.hint(Point(array(sample.position)[None]), True)
        return drag

    def alternate(self) -> Tool:
        return ClickHintTool(self.canvas, self.scene, self.edits, includes=False)


def has_shift(sample: Sample) -> bool:
    return bool(sample.modifiers & Qt.KeyboardModifier.ShiftModifier)
