"""The tools that draw boxes, points and polygons, and those that carve with polygons and lines."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Box, Point, Polygon, RotatedBox, Shape
from inkapp.geometry.drawing import Polyline
from inkapp.gui.canvas.geometry import array
from inkapp.gui.canvas.parts import REACH, Gesture, Sample
from inkapp.gui.canvas.view import View
from inkapp.gui.picture.layers import handled_shape
from inkapp.gui.picture.painting import ShapeLook, paint_primitive
from inkapp.gui.picture.tools import AimedTool, Drag, PointerTool, has_shift, position_of

# Lengths are in screen pixels.
TRACE_STEP = 14
"""Dragging a polygon tool or the knife leaves a vertex at this interval."""
ON_HANDLE = 4
"""A drawing tool grabs a handle only from this near, since the next object often begins by one."""
LEAST_KEPT = 2 / 3
"""A drag from a box's handle adjusts it while that keeps this IoU, and otherwise draws the next."""
LIKE_SIZE = 1.5
"""It draws the next anyway if it spans another object's width and height to within this factor."""


class BoxTool(AimedTool):
    """The tool that draws boxes, and makes small adjustments to the selected one."""

    def begin(self, sample: Sample) -> Gesture:
        return self.adjust_or(sample, self.drag_box(sample, self.edits.add_figure))

    def adjust_or(self, sample: Sample, drawing: Drag) -> Gesture:
        """Nothing else begins at the handle that turns a box, so that one always turns it."""
        box, adjusting = handled_shape(self.scene), self.grab_handle(sample, ON_HANDLE)
        if adjusting is None or has_shift(sample) or not isinstance(box, Box | RotatedBox):
            return drawing
        if (
            isinstance(box, RotatedBox)
            and self.apart(box.handles[-1], array(sample.position)) <= ON_HANDLE
        ):
            return adjusting
        page, name = self.scene.page, self.edits.class_name
        others = (o for o in page.shown if o.id not in self.scene.selection) if page else ()
        sizes = [each.shape.bounds.shape for each in others if each.class_name == name]
        return _AdjustingOrDrawing(box, adjusting, drawing, np.reshape(sizes, (-1, 2)))


@dataclass
class _AdjustingOrDrawing:
    """A drag from a box's handle, which shows and does whichever of two things it looks like.

    Attributes:
        sizes: The heights and widths of the other objects of the class in hand.
    """

    box: Box | RotatedBox
    adjusting: Drag
    drawing: Drag
    sizes: Floats

    def move(self, sample: Sample) -> None:
        self.adjusting.move(sample)
        self.drawing.move(sample)

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        self._meant().paint(painter, view, area)

    def finish(self) -> None:
        self._meant().finish()

    def _meant(self) -> Drag:
        is_new = any(map(self._is_usual, self.drawing.shapes))
        is_kept = any(map(self._is_alike, self.adjusting.shapes))
        return self.adjusting if is_kept and not is_new else self.drawing

    def _is_usual(self, shape: Shape) -> bool:
        size = np.array(shape.bounds.shape)
        is_near = np.maximum(size, self.sizes) <= LIKE_SIZE * np.minimum(size, self.sizes)
        return bool(is_near.all(axis=1).any())

    def _is_alike(self, shape: Shape) -> bool:
        return RotatedBox(self.box.vertices).iou(RotatedBox(shape.handles[:4])) >= LEAST_KEPT


class PointTool(PointerTool):
    """The tool that places points, and drags the selected one."""

    def begin(self, sample: Sample) -> Gesture:
        drag = self.grab_handle(sample) or Drag(self, sample)
        if not self.grab_handle(sample, ON_HANDLE):
            drag.clicked = lambda: self.edits.add_figure(Point(position_of(sample)[None]))
        return drag


class PolygonTool(PointerTool):
    """The tool for polygons. A click adds a vertex, a drag many, and either end closes it.

    One that is begun with Shift is always a new object, and never a touch-up.
    """

    _is_new = False

    def begin(self, sample: Sample) -> Gesture:
        draft, place = self.scene.draft, self.place(sample)
        if not len(draft):
            return self._start(sample)
        if min(self.apart(draft[0], place), self.apart(draft[-1], place)) <= REACH:
            return Drag(self, sample, clicked=self.close)
        return _Outlining(self, sample)

    def close(self) -> bool:
        """Make the edit, and tell whether the draft had corners enough."""
        if len(vertices := self.scene.draft) < 3:
            return False
        self.scene.drop_draft()
        self._use(Polygon(vertices))
        return True

    def _start(self, sample: Sample) -> Gesture:
        """A drag from a handle reshapes the selection, but a click there begins its neighbour."""

        def start() -> Gesture:
            self._is_new = has_shift(sample)
            self.scene.select(())
            return _Outlining(self, sample)

        if drag := self.grab_handle(sample, ON_HANDLE):
            drag.clicked = drag.clicked or start
        return drag or start()

    def _use(self, polygon: Polygon) -> None:
        (self.edits.add_figure if self._is_new else self.edits.outline)(polygon)


class AddPolygonTool(PolygonTool):
    """The tool that adds an area to a mask or a polygon. It keeps the selection."""

    def _start(self, sample: Sample) -> Gesture:
        return _Outlining(self, sample)

    def _use(self, polygon: Polygon) -> None:
        self.edits.add_area(polygon)


class SubtractPolygonTool(AddPolygonTool):
    """The tool that takes an area from a mask or a polygon."""

    def _use(self, polygon: Polygon) -> None:
        self.edits.subtract_area(polygon)


class _Outlining:
    """A polygon tool's gesture, which adds vertices to the draft."""

    def __init__(self, tool: PolygonTool, sample: Sample) -> None:
        self._tool = tool
        self._last = tool.place(sample)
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
            self._tool.close()


class KnifeTool(PointerTool):
    """The tool that cuts objects in pieces along a drag."""

    def begin(self, sample: Sample) -> Gesture:
        return _Cutting(self, sample)


class _Cutting:
    """The knife's gesture. It may begin and end outside the picture."""

    def __init__(self, tool: KnifeTool, sample: Sample) -> None:
        self._tool = tool
        self._path: Floats = np.array([position_of(sample)] * 2)  # The last follows the pointer.

    def move(self, sample: Sample) -> None:
        self._path[-1] = position_of(sample)
        if self._tool.apart(*self._path[-2:]) >= TRACE_STEP:
            self._path = np.vstack([self._path, self._path[-1]])
        self._tool.canvas.update()

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        paint_primitive(painter, view, area, Polyline(self._path), ShapeLook("#ffffff", 0))

    def finish(self) -> None:
        self._tool.edits.cut(self._path)
