"""Painting arrays and shapes. An array costs what it covers of the screen, whatever its size."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor
from typing import assert_never

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPolygonF

from inkapp.arrays import Floats
from inkapp.geometry import Bounds, Shape
from inkapp.geometry.drawing import Area, Band, Dot, Grips, Joints, Polyline, Primitive, Raster
from inkapp.gui.canvas.geometry import (
    on_screen,
    paint_track,
    polygon,
)
from inkapp.gui.canvas.shades import HATCH, STRIPE, hatching
from inkapp.gui.canvas.view import View
from inkapp.gui.theme import faded, luma, mixed, text_on

# Lengths are in screen pixels.
DOT = 5
JOINT = 3.5
HANDLE = 3.5
DASH = 5
BRACKET = 22
RIM = 4
"""No outline reaches farther than this from its shape."""
SMALL, SMALL_IN_CROWD = 26, 120
"""A smaller polygon has a hairline: it would vanish under a wide outline, or a crowd would lag."""
INTRICATE = 200
"""So has one with more vertices than this, as Qt is slow over a wide one."""

# Overlays lie on the picture and not on the theme's paper, so they look the same in both themes.
LIGHT, DARK = QColor("white"), QColor("black")
SHADOW = faded("black", 0.6)
BRIGHT, BRIGHTER = 0.55, 0.64
"""The least luma of an outline, and of a thin one. With its shadow it shows on any picture."""
HOLLOW = 1 / 3
"""The share of the opacity that fills a box or a curve."""

_HAIRLINE_SHADOW = QPen(SHADOW, 0)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))

Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class ShapeLook:
    """The appearance of a shape. Its outline is unbroken, and the selection's is white.

    A suggestion has a thinner outline and is hatched, where a label is filled evenly.
    """

    colour: str
    opacity: float
    suggested: bool = False
    selected: bool = False
    edges: tuple[tuple[int, int], ...] = ()
    in_crowd: bool = False

    @property
    def edge(self) -> QColor:
        return (
            LIGHT if self.selected else _bright(self.colour, BRIGHTER if self.suggested else BRIGHT)
        )

    @property
    def width(self) -> int:
        return (1 if self.suggested else 2) + self.selected

    def fill(self, share: float = 1) -> QColor:
        """Return the colour of the inside, or of its stripes, at a share of the usual opacity."""
        if self.suggested:
            return faded(_bright(self.colour, BRIGHT), min(1.25 * share**0.5 * self.opacity, 1))
        return faded(self.colour, share * self.opacity)


@lru_cache(1024)
def _brush(look: ShapeLook, share: float) -> QBrush:
    return hatching(look.fill(share).rgba()) if look.suggested else QBrush(look.fill(share))


@lru_cache(1024)
def _pens(look: ShapeLook, join: Qt.PenJoinStyle) -> tuple[QPen, QPen]:
    """Return the pens of an outline's shadow, and of the bright line along its middle."""
    return QPen(SHADOW, look.width + 2, j=join), QPen(look.edge, look.width, j=join)


@lru_cache(1024)
def _bright(name: str, least: float) -> QColor:
    """Lighten a colour as far as it must be, first without washing it out."""
    colour = QColor(name)
    if luma(colour) >= least:
        return colour
    vivid = QColor.fromHsvF(
        colour.hsvHueF(), colour.hsvSaturationF(), min(colour.valueF() + 0.3, 1)
    )
    return mixed(vivid, LIGHT, max(least - luma(vivid), 0) / max(1 - luma(vivid), 0.01))


@dataclass(frozen=True)
class Patch:
    """A part of an array, at one value for each device pixel from (`left`, `top`)."""

    values: Bytes
    left: int
    top: int

    def paint(self, painter: QPainter, colours: list[int] | None = None) -> None:
        """Paint RGB values, or else indices into `colours`."""
        height, width = self.values.shape[:2]
        layout = QImage.Format.Format_Indexed8 if colours else QImage.Format.Format_RGB888
        image = QImage(self.values.data, width, height, self.values.strides[0], layout)
        if colours:
            image.setColorTable(colours)
        ratio = painter.device().devicePixelRatioF()
        image.setDevicePixelRatio(ratio)
        painter.drawImage(QPointF(self.left, self.top) / ratio, image)


def sample(
    painter: QPainter,
    view: View,
    area: QRectF,
    values: Bytes,
    place: Bounds,
    *,
    rim: int = 0,
    smooth: bool = False,
) -> Patch | None:
    """Resample an array that spans `place`, where it falls in `area`, with `rim` zeros around."""
    ratio = painter.device().devicePixelRatioF()
    scale = view.scale * ratio
    across = _Axis(
        area.left(), area.right(), place[::2], values.shape[1], scale, view.x * ratio, rim
    )
    down = _Axis(
        area.top(), area.bottom(), place[1::2], values.shape[0], scale, view.y * ratio, rim
    )
    source = values[down.source, across.source]
    if across.count <= 0 or down.count <= 0 or not source.size:
        return None
    matrix = np.array([[across.step, 0, across.offset], [0, down.step, down.offset]])
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)
    border = cv2.BORDER_CONSTANT if rim else cv2.BORDER_REPLICATE
    seen = cv2.warpAffine(source, matrix, (across.count, down.count), None, flags, border)
    return Patch(np.asarray(seen, np.uint8), across.first, down.first)


class _Axis:
    """One axis of a resampling: `count` device pixels from `first`, and their `source`."""

    def __init__(
        self,
        low: float,
        high: float,
        place: tuple[int, ...],
        length: int,
        scale: float,
        shift: float,
        rim: int,
    ) -> None:
        start, stop = (end * scale + shift for end in place)
        self.first = max(floor(low * scale + shift), round(start)) - rim
        self.count = min(ceil(high * scale + shift), round(stop)) + rim - self.first
        self.step = length / (stop - start)
        centre = (self.first + 0.5 - start) * self.step - 0.5
        skipped = max(floor(centre), 0)
        self.source = slice(skipped, max(ceil(centre + self.count * self.step) + 1, 0))
        self.offset = centre - skipped


def paint_shape(painter: QPainter, view: View, area: QRectF, shape: Shape, look: ShapeLook) -> None:
    for primitive in shape.drawing():
        paint_primitive(painter, view, area, primitive, look)


def paint_primitive(
    painter: QPainter, view: View, area: QRectF, primitive: Primitive, look: ShapeLook
) -> None:
    match primitive:
        case Raster():
            _paint_raster(painter, view, area, primitive, look)
        case Dot(centre):
            _paint_dot(painter, on_screen(centre, view), look)
        case Band(points, radius):
            _paint_band(painter, on_screen(points, view), look.colour, 2 * radius * view.scale)
        case Polyline(points, closed):
            _paint_polyline(painter, on_screen(points, view), look, closed)
        case Area(vertices, hollow):
            _paint_area(painter, on_screen(vertices, view), look, hollow)
        case Joints():
            _paint_joints(painter, view, primitive, look)
        case Grips(places):
            paint_handles(painter, on_screen(places, view))
        case _:
            assert_never(primitive)


def paint_click(painter: QPainter, centre: Floats, colour: str, includes: bool) -> None:
    """Paint a disc with a plus or a minus on it."""
    middle, arm = QPointF(*centre), DOT - 1.5
    painter.setPen(QPen(LIGHT, 1.5))
    painter.setBrush(QColor(colour))
    painter.drawEllipse(middle, DOT + 2, DOT + 2)
    painter.setPen(QPen(text_on(QColor(colour)), 1.5))
    for reach in (QPointF(arm, 0), QPointF(0, arm))[: 1 + includes]:
        painter.drawLine(middle - reach, middle + reach)


def paint_brackets(painter: QPainter, corners: Floats, colour: str) -> None:
    """Paint only the corners of a box, which tells a hint from an object."""
    for index, corner in enumerate(corners):
        sides = corners[[index - 1, (index + 1) % len(corners)]] - corner
        ends = corner + (sides / 3).clip(-BRACKET, BRACKET)
        _paint_band(painter, np.array([ends[0], corner, ends[1]]), colour, 2.5)


def paint_handles(painter: QPainter, places: Floats, size: float = HANDLE) -> None:
    painter.setPen(QPen(SHADOW, 1))
    painter.setBrush(LIGHT)
    for x, y in places:
        painter.drawEllipse(QPointF(x, y), size, size)


def paint_crosshairs(painter: QPainter, pointer: QPointF) -> None:
    """Paint a hairline each way through the pointer, beside a dark one for light pictures."""
    room = painter.window()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for shift, colour in ((1, SHADOW), (0, faded(LIGHT, 0.85))):
        x, y = pointer.x() + shift, pointer.y() + shift
        painter.setPen(QPen(colour, 0))
        painter.drawLine(QPointF(x, 0), QPointF(x, room.height()))
        painter.drawLine(QPointF(0, y), QPointF(room.width(), y))
    painter.restore()


def paint_label(painter: QPainter, pointer: QPointF, text: str, is_bold: bool) -> None:
    """Paint a few words beside the pointer, on whichever side has room."""
    font, room = painter.font(), QRectF(painter.window())
    font.setBold(is_bold)
    painter.setFont(font)
    metrics = painter.fontMetrics()
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 12, metrics.height() + 4)
    box.moveTopLeft(pointer + QPointF(14, 12))
    if box.right() > room.right():
        box.moveRight(pointer.x() - 14)
    box.moveBottom(min(box.bottom(), room.bottom()))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded("black", 0.72))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(LIGHT)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _paint_joints(painter: QPainter, view: View, joints: Joints, look: ShapeLook) -> None:
    """The box is a hairline, to leave the pose in front. What is occluded is black or dashed."""
    points = on_screen(joints.points, view)
    if joints.corners is not None:
        outline = on_screen(joints.corners[[0, 1, 2, 3, 0]], view)
        _paint_hairline(painter, polygon(outline), look)
    for edge in look.edges:
        if {*edge}.issubset(joints.visible):
            _paint_band(painter, points[[*edge]], look.colour, 2)
        elif {*edge}.issubset(joints.placed):
            _paint_dashes(painter, points[[*edge]], look.colour)
    radius = JOINT + look.selected
    for index in joints.placed:
        painter.setPen(QPen(LIGHT, 1.2))
        painter.setBrush(QColor(look.colour) if index in joints.visible else DARK)
        painter.drawEllipse(QPointF(*points[index]), radius, radius)


def _paint_raster(
    painter: QPainter, view: View, area: QRectF, raster: Raster, look: ShapeLook
) -> None:
    """Count at each pixel how many of three ever smaller copies hold it, which picks its colour."""
    patch = sample(painter, view, area, raster.pixels.view(np.uint8), raster.bounds, rim=RIM)
    if patch is None:
        return
    thickness = round(painter.device().devicePixelRatioF())
    grown = cv2.dilate(patch.values, _CROSS, iterations=thickness)
    core = cv2.erode(patch.values, _CROSS, iterations=look.width * thickness)
    depth = np.asarray(grown + patch.values + core, np.uint8)
    if look.suggested:
        height, width = depth.shape
        across = (np.arange(height + width) + patch.left + patch.top) // thickness % HATCH >= STRIPE
        depth += core & sliding_window_view(across, width)[:height]
    Patch(depth, patch.left, patch.top).paint(painter, _raster_colours(look))


@lru_cache(256)
def _raster_colours(look: ShapeLook) -> list[int]:
    """List the colours outside, just outside, at the edge, inside, and between stripes."""
    return [0, SHADOW.rgba(), look.edge.rgba(), look.fill().rgba(), 0]


def _paint_dot(painter: QPainter, centre: Floats, look: ShapeLook) -> None:
    """A suggested point is hollow, as it is too small for hatching."""
    middle = QPointF(*centre)
    painter.setPen(QPen(LIGHT, 3 if look.selected else 1.5))
    painter.setBrush(QColor(look.colour))
    painter.drawEllipse(middle, DOT, DOT)
    if look.suggested:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(DARK if look.selected else LIGHT)
        painter.drawEllipse(middle, DOT / 2.5, DOT / 2.5)


def _paint_band(painter: QPainter, points: Floats, colour: str, width: float) -> None:
    width = max(width, 1.5)
    paint_track(painter, points, LIGHT, width + 2)
    paint_track(painter, points, QColor(colour), width)


def _paint_polyline(painter: QPainter, points: Floats, look: ShapeLook, is_closed: bool) -> None:
    track = polygon(points)
    if is_closed:
        _paint_inside(painter, track, _brush(look, HOLLOW))
    _paint_outline(painter, track, look)


def _paint_area(painter: QPainter, vertices: Floats, look: ShapeLook, is_hollow: bool) -> None:
    """An upright box is put on the grid of pixels, where it is crisp and quick."""
    outline = polygon(vertices)
    box = outline.boundingRect()
    if is_hollow and (vertices[0, 0] == vertices[1, 0] or vertices[0, 1] == vertices[1, 1]):
        _paint_box(painter, box, look)
        return
    _paint_inside(painter, outline, _brush(look, HOLLOW if is_hollow else 1))
    outline.append(outline.first())
    is_small = max(box.width(), box.height()) < (SMALL_IN_CROWD if look.in_crowd else SMALL)
    if (is_small or len(vertices) > INTRICATE) and not (look.selected or is_hollow):
        _paint_hairline(painter, outline, look)
    else:
        _paint_outline(painter, outline, look)


def _paint_box(painter: QPainter, box: QRectF, look: ShapeLook) -> None:
    middle = look.width / 2
    sides = box.left(), box.top(), box.right(), box.bottom()
    left, top, right, bottom = (round(each - middle) + middle for each in sides)
    box = QRectF(left, top, right - left, bottom - top)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillRect(box, _brush(look, HOLLOW))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in _pens(look, Qt.PenJoinStyle.MiterJoin):
        painter.setPen(pen)
        painter.drawRect(box)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _paint_inside(painter: QPainter, outline: QPolygonF, brush: QBrush) -> None:
    """The outline will cover its edge, so that need not be smooth."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawPolygon(outline)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _paint_outline(painter: QPainter, track: QPolygonF, look: ShapeLook) -> None:
    for pen in _pens(look, Qt.PenJoinStyle.BevelJoin):
        painter.setPen(pen)
        painter.drawPolyline(track)


def _paint_hairline(painter: QPainter, track: QPolygonF, look: ShapeLook) -> None:
    painter.setPen(_HAIRLINE_SHADOW)
    for shift in (1,) if look.in_crowd else (-1, 1):
        painter.drawPolyline(track.translated(shift, shift))
    painter.setPen(QPen(look.edge, 0))
    painter.drawPolyline(track)


def _paint_dashes(painter: QPainter, points: Floats, colour: str) -> None:
    track, dashes = polygon(points), QPen(QColor(colour), 2, c=Qt.PenCapStyle.FlatCap)
    dashes.setDashPattern([DASH / 2] * 2)  # In widths of the pen.
    for pen in (QPen(LIGHT, 2), dashes):
        painter.setPen(pen)
        painter.drawPolyline(track)
