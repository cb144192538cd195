"""Painting an object as a tile: its crop, over a caption. Any thread may do this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import cycle
from operator import or_
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter

from inkapp.arrays import Floats
from inkapp.geometry import Bounds
from inkapp.gui.canvas.badges import Badge
from inkapp.gui.canvas.geometry import meeting, on_screen, paint_track
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.brushes import is_highlighter
from inkapp.gui.ink.geometry import ink_boxes
from inkapp.gui.ink.painting import own_colour, paint_piece
from inkapp.gui.panels.rows import paint_text
from inkapp.gui.picture.painting import ShapeLook, paint_shape
from inkapp.gui.theme import Colours, faded
from inkapp.image.labelled import Rgb
from inkapp.ink.strokes import Piece
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject, PictureObject
from inkapp.project.page import Page

CONTEXT = 1.35
"""The side of a crop, as a multiple of its object's longer side."""

FEWEST_PIXELS = 24
PLACE_SHARE = 0.1
"""A point has no size, so its crop shows this share of the picture's longer side."""

INK_WIDTH, HALO_WIDTH = 1.8, 7
LINE_HEIGHT = 20
NOTE_LINES, NOTE_LINE_HEIGHT = 3, 15
_BADGE_HEIGHT = 15
_TEXT_PIXELS = 12
_LEAST_NAME_WIDTH = 56


@dataclass(frozen=True)
class TileStyle:
    """What all the tiles of a gallery share. `side` is a crop's, and `ratio` the display's."""

    side: int
    ratio: float
    colours: Colours
    has_notes: bool

    @property
    def size(self) -> QSize:
        return QSize(
            self.side, self.side + LINE_HEIGHT + NOTE_LINES * NOTE_LINE_HEIGHT * self.has_notes
        )


@dataclass(frozen=True)
class Caption:
    """The words under a crop. `tone` is the colour of the `detail`, which follows the name."""

    badge: Badge
    name: str
    detail: str
    tone: str
    note: str
    is_struck_out: bool = False


def tile(style: TileStyle, paint_crop: Callable[[QPainter], object], caption: Caption) -> QImage:
    image = QImage(style.size * style.ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(style.ratio)
    image.fill(Qt.GlobalColor.transparent)
    frame, look = QRectF(0, 0, style.side, style.side), style.colours
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(frame, QColor(look.paper))
        painter.setClipRect(frame)
        paint_crop(painter)
        painter.setClipping(False)
        if caption.is_struck_out:
            painter.fillRect(frame, faded(look.paper, 0.7))
            paint_track(
                painter,
                np.array([[4, style.side - 4], [style.side - 4, 4]]),
                QColor(look.danger),
                1.5,
            )
        painter.setPen(QColor(look.line))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(frame.adjusted(0.5, 0.5, -0.5, -0.5))
        _paint_caption(painter, style, caption)
    return image


class InkCrops:
    """The painter of a drawing's symbols, each among faint traces of the ink around it."""

    def __init__(self, page: InkPage, style: TileStyle) -> None:
        self._page, self._style = page, style

    def paint(
        self, symbol: InkObject, rivals: Sequence[InkObject], caption: Caption, painter: QPainter
    ) -> None:
        """Each rival is a halo of its own colour."""
        strokes, look = self._page.strokes, self._style.colours
        lines, *halos = map(self._lines, (symbol, *rivals))
        if not (pieces := self._pieces(symbol)):
            return
        points = np.vstack([line for each in (lines, *halos) for line in each])
        low, high = points.min(axis=0), points.max(axis=0)
        span = CONTEXT * max(*(high - low), self._usual_size)
        view, area = _framing((low + high) / 2, span, self._style.side)
        for halo, colour in zip(halos, cycle((look.warning, look.accent, look.good))):
            for line in halo:
                paint_track(painter, on_screen(line, view), faded(colour, 0.45), HALO_WIDTH)
        for index in meeting(self._boxes, area):
            paint_track(painter, on_screen(strokes[index].points, view), QColor(look.faint), 1)
        for piece in sorted(
            pieces, key=lambda each: not is_highlighter(strokes[each.stroke].brush)
        ):
            stroke = strokes[piece.stroke]
            paint_piece(painter, view, stroke, piece, own_colour(stroke, look), INK_WIDTH)

    def _lines(self, symbol: InkObject) -> list[Floats]:
        strokes = self._page.strokes
        return [strokes[s].points[start : stop + 1] for s, start, stop in self._pieces(symbol)]

    def _pieces(self, symbol: InkObject) -> list[Piece]:
        """The ink of a symbol that is gone may have been erased since."""
        strokes = self._page.strokes
        return [
            each
            for each in symbol.pieces
            if each.stroke < len(strokes) and each.start < len(strokes[each.stroke].points)
        ]

    @cached_property
    def _boxes(self) -> Floats:
        return ink_boxes(self._page.strokes)

    @cached_property
    def _usual_size(self) -> float:
        """No crop shows less than a stroke's usual length, so that a dot stays a dot."""
        return float(np.median((self._boxes[:, 2:] - self._boxes[:, :2]).max(axis=1))) or 1.0


class PictureCrops:
    """The painter of a picture's objects, each outlined. `pixels` is called only if need be."""

    def __init__(self, page: Page[Any], style: TileStyle, pixels: Callable[[], Rgb]) -> None:
        self._style, self._pixels = style, pixels
        self._edges = {each.name: each.skeleton.edges for each in page.classes if each.skeleton}

    def paint(
        self,
        shown: PictureObject,
        rivals: Sequence[PictureObject],
        caption: Caption,
        painter: QPainter,
    ) -> None:
        frame = Bounds(0, 0, self._rgb.shape[1], self._rgb.shape[0])
        least = max(FEWEST_PIXELS, 0 if shown.shape.dimension else PLACE_SHARE * max(frame.shape))
        low, high = reduce(or_, (each.shape.bounds for each in (shown, *rivals))).corners
        size = frame.corners[1]
        span = min(CONTEXT * max(*(high - low), least), max(*size, *(high - low)))
        rim = np.minimum(span, size) / 2  # The crop keeps to the picture, as far as it can.
        centre = ((low + high) / 2).clip(rim, size - rim)
        view, area = _framing(centre, span, self._style.side)
        seen = Bounds.around(centre[None], span / 2) & frame
        if not seen.is_empty:
            place = view.area_on_screen(QRectF(seen.left, seen.top, *seen.shape[::-1]))
            painter.drawImage(place, _resized(self._rgb[seen.within(frame)], place, self._style))
        edges = self._edges.get(shown.class_name, ())
        look = ShapeLook(caption.badge.colour, 0, not shown.is_confirmed, edges=edges)
        paint_shape(painter, view, area, shown.shape, look)
        for each in rivals:
            paint_shape(
                painter, view, area, each.shape, ShapeLook(self._style.colours.warning, 0, True)
            )

    @cached_property
    def _rgb(self) -> Rgb:
        return self._pixels()


def _framing(centre: Floats, span: float, side: int) -> tuple[View, QRectF]:
    """Return the view that fills a crop with a square of the page, and that square."""
    scale = side / span
    x, y = side / 2 - scale * centre
    view = View(float(scale), float(x), float(y))
    return view, view.area_on_page(QRectF(0, 0, side, side))


def _resized(rgb: Rgb, place: QRectF, style: TileStyle) -> QImage:
    width, height = (max(round(each * style.ratio), 1) for each in (place.width(), place.height()))
    method = cv2.INTER_AREA if width < rgb.shape[1] else cv2.INTER_CUBIC
    pixels = cv2.resize(rgb, (width, height), interpolation=method)
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def _paint_caption(painter: QPainter, style: TileStyle, caption: Caption) -> None:
    """A name matters more than its detail, which gives way to it in a small tile."""
    font = QFont()
    font.setPixelSize(_TEXT_PIXELS)
    painter.setFont(font)
    width = painter.fontMetrics().horizontalAdvance
    line = QRect(0, style.side + 2, style.side, LINE_HEIGHT - 2)
    caption.badge.paint(painter, QPointF(10, line.center().y() + 1), _BADGE_HEIGHT)
    line.setLeft(24)
    spare = line.width() - width(caption.detail) - 1
    if spare >= min(width(caption.name) + 4, _LEAST_NAME_WIDTH):
        paint_text(painter, line.adjusted(spare, 0, 0, 0), caption.detail, caption.tone)
        line.setWidth(spare - 2)
    paint_text(painter, line, caption.name, style.colours.text)
    line = QRect(2, style.side + LINE_HEIGHT, style.side - 2, NOTE_LINE_HEIGHT)
    for text in _wrapped(caption.note, lambda text: width(text) <= line.width()):
        paint_text(painter, line, text, style.colours.muted)
        line.translate(0, NOTE_LINE_HEIGHT)


def _wrapped(note: str, fits: Callable[[str], bool]) -> list[str]:
    """Break a note into lines. The last takes all that is left, and is cut short when painted."""
    lines: list[str] = []
    for word in note.split():
        if lines and (len(lines) == NOTE_LINES or fits(f"{lines[-1]} {word}")):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
