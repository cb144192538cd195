"""The tools that say how an object lies: rotated boxes and keypoints."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Line, Point, RotatedBox, Visibility
from inkapp.gui.canvas.geometry import array
from inkapp.gui.canvas.parts import REACH, WOBBLE, Gesture, Sample, Tool
from inkapp.gui.canvas.view import View
from inkapp.gui.picture import painting
from inkapp.gui.picture.figure_tools import BoxTool
from inkapp.gui.picture.placing import Placing
from inkapp.gui.picture.tools import Drag, PointerTool, has_shift, position_of

THINNEST = 2
"""A rotated box that is thinner than this, in screen pixels, was a slip."""


class RotatedBoxTool(BoxTool):
    """The tool that draws one side of a box, by a drag or two clicks, and then its depth."""

    def begin(self, sample: Sample) -> Gesture:
        draft, start = self.scene.draft, position_of(sample)
        if len(draft):
            return self._step(sample, draft)
        drag = self._step(sample, start[None])
        drag.clicked = lambda: self._extend(draft, start)
        return self.adjust_or(sample, drag)

    def paint_hover(self, painter: QPainter, view: View, position: QPointF) -> None:
        if len(draft := self.scene.draft):
            self.paint_previews(painter, view, [self._shape(draft, array(position))])
        else:
            super().paint_hover(painter, view, position)

    def _step(self, sample: Sample, draft: Floats) -> Drag:
        return Drag(
            self,
            sample,
            clicked=lambda: self._extend(draft, position_of(sample)),
            preview=lambda end: [self._shape(draft, end)],
            dropped=lambda end: self._extend(draft, end),
            overhangs=True,
        )

    @staticmethod
    def _shape(draft: Floats, place: Floats) -> Line | RotatedBox:
        if len(draft) == 1:
            return Line(np.vstack([draft, place]))
        return RotatedBox.on_side(draft[0], draft[1], place)

    def _extend(self, draft: Floats, place: Floats) -> None:
        if len(draft) == 2:
            box = RotatedBox.on_side(draft[0], draft[1], place)
            if box.size.min() * self.canvas.view.scale >= THINNEST:
                self.scene.drop_draft()
                self.edits.add_figure(box)
        elif not len(draft) or self.apart(draft[0], place) >= WOBBLE:
            self.scene.select(())
            self.scene.set_draft(np.vstack([draft, place]))


@dataclass
class KeypointTool(PointerTool):
    """The tool that places keypoints in turn, and with its other button, occluded ones."""

    hovers = True

    placing: Placing
    visibility: Visibility = Visibility.VISIBLE

    def alternate(self) -> Tool:
        return replace(self, visibility=Visibility.OCCLUDED)

    def begin(self, sample: Sample) -> Gesture:
        placing, place = self.placing, self.place(sample)
        grabbed = self.grab_handle(sample)
        if grabbed and has_shift(sample):
            return grabbed
        if grabbed:
            drag = grabbed
        elif placing.shape and placing.next_point is not None:
            drag = Drag(
                self,
                sample,
                preview=lambda end: [Point(end[None])],
                dropped=lambda end: placing.place(end, self.visibility),
            )
        else:
            drag = self.drag_box(sample, placing.enclose)
        drag.clicked = lambda: self._click(place)
        return drag

    def paint_hover(self, painter: QPainter, view: View, position: QPointF) -> None:
        """Name the point that a click would touch or place."""
        index = self._point_at(array(position))
        shown = self.placing.next_point if index is None else index
        if names := self.placing.skeleton.names:
            text = f"New {self.edits.class_name}" if shown is None else names[shown]
            painting.paint_label(painter, view.to_screen(position), text, index is None)

    def _click(self, place: Floats) -> None:
        index = self._point_at(place)
        if index is None:
            self.placing.place(place, self.visibility)
        elif self.visibility is Visibility.OCCLUDED:
            self.placing.occlude(index)
        else:
            self.placing.touch(index)

    def _point_at(self, place: Floats) -> int | None:
        """While a point is due, a click places it however near another, as eyes are to a nose."""
        shape = self.placing.shape
        if shape is None or self.placing.next_point is not None:
            return None
        gaps = {index: self.apart(shape.points[index], place) for index in shape.placed}
        return min((n for n in gaps if gaps[n] <= REACH), key=gaps.__getitem__, default=None)
