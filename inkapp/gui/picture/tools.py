"""The tools that press and drag: select, fill, the figures, and boxes and clicks as hints."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Box, Point, Shape
from inkapp.gui.canvas.geometry import array
from inkapp.gui.canvas.parts import REACH, WOBBLE, Gesture, Sample, Tool
from inkapp.gui.canvas.view import View
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.picture.edits import PictureEdits
from inkapp.gui.picture.layers import handled_shape, split_places
from inkapp.gui.picture.painting import ShapeLook, paint_shape
from inkapp.gui.picture.scene import PictureScene, rectangle

TRACE_STEP = 14
"""Dragging the polygon tool leaves a vertex every so many screen pixels."""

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

    def grab_handle(self, sample: Sample) -> "Drag | None":
        """Begin to drag a handle of the selected shape, or a new one in the middle of a side."""
        shape, place = handled_shape(self.scene), array(sample.position)
        if shape is None:
            return None
        nearest = int(np.hypot(*(shape.handles - place).T).argmin())
        if self.apart(shape.handles[nearest], place) <= REACH:
            return self._drag_handle(sample, shape, nearest)
        for index, middle in split_places(shape, self.canvas.view).items():
            if self.apart(middle, place) <= REACH:
                return self._drag_handle(sample, shape.with_new_handle(index, middle), index)
        return None

    def _drag_handle(self, sample: Sample, shape: Shape, index: int) -> "Drag":
        def clicked() -> None:
            if has_shift(sample) and (simpler := shape.without_handle(index)) is not None:
                self.edits.reshape(simpler)

        return Drag(
            self,
            sample,
            clicked=clicked,
            preview=lambda end: [shape.with_handle(index, end)],
            dropped=lambda end: self.edits.reshape(shape.with_handle(index, end)),
            overhangs=shape.overhangs,
        )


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

    def move(self, sample: Sample) -> None:
        place = self._place(sample)
        strays = self._end is not None or self._tool.apart(self._start, place) >= WOBBLE
        if strays and self._dropped:
            self._end = place
            self._tool.canvas.update()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        if self._end is not None and self._preview:
            self._tool.paint_previews(painter, view, self._preview(self._end))

    def finish(self) -> None:
        if self._end is not None and self._dropped:
            self._dropped(self._end)
        elif self.clicked:
            self.clicked()


class SelectTool(PointerTool):
    """The tool that selects by a click or a box, and drags the selection or its handles."""

    cursor = Qt.CursorShape.ArrowCursor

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
        drag.clicked = lambda: scene.select(kept ^ {*hits[:1]} if kept else self._next(hits))
        return drag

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


class BoxHintTool(PointerTool):
    """The tool that hints by a box around the object. Clicks then correct the result."""

    def begin(self, sample: Sample) -> Gesture:
        drag = self.drag_box(sample, lambda box: self.edits.hint(box, True))
        drag.clicked = lambda: self.edits.hint(Point(array(sample.position)[None]), True)
        return drag

    def alternate(self) -> Tool:
        return ClickHintTool(self.canvas, self.scene, self.edits, includes=False)


class BoxTool(PointerTool):
    """The tool that draws boxes."""

    def begin(self, sample: Sample) -> Gesture:
        return self.grab_handle(sample) or self.drag_box(sample, self.edits.add_figure)


class PointTool(PointerTool):
    """The tool that places points."""

    def begin(self, sample: Sample) -> Gesture:
        point = Point(position_of(sample)[None])
        return self.grab_handle(sample) or Drag(
            self, sample, clicked=lambda: self.edits.add_figure(point)
        )


class PolygonTool(PointerTool):
    """The tool for polygons. A click adds a vertex, a drag many, and either end closes it."""

    def begin(self, sample: Sample) -> Gesture:
        draft, place = self.scene.draft, self.place(sample)
        if not len(draft):
            return self.grab_handle(sample) or _Outlining(self, sample)
        if min(self.apart(draft[0], place), self.apart(draft[-1], place)) <= REACH:
            return Drag(self, sample, clicked=self.edits.close_polygon)
        return _Outlining(self, sample)


class _Outlining:
    """The polygon tool's gesture, which adds vertices to the draft."""

    def __init__(self, tool: PolygonTool, sample: Sample) -> None:
        self._tool = tool
        self._last = tool.place(sample)
        tool.scene.select(())
        tool.scene.set_draft(np.vstack([tool.scene.draft, self._last]))

    def move(self, sample: Sample) -> None:
        scene, self._last = self._tool.scene, self._tool.place(sample)
        if self._tool.apart(scene.draft[-1], self._last) >= TRACE_STEP:
            scene.set_draft(np.vstack([scene.draft, self._last]))

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        """The draft outlasts the gesture, so a layer paints it."""

    def finish(self) -> None:
        draft = self._tool.scene.draft
        if len(draft) > 3 and self._tool.apart(draft[0], self._last) <= TRACE_STEP:
            self._tool.edits.close_polygon()


def has_shift(sample: Sample) -> bool:
    return bool(sample.modifiers & Qt.KeyboardModifier.ShiftModifier)
