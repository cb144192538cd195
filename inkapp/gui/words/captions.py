"""Paints what objects say, beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from inkapp.geometry import Bounds
from inkapp.gui.canvas.view import View
from inkapp.gui.theme import colours, faded
from inkapp.image.words import SURE
from inkapp.project.objects import Traits
from inkapp.project.picture_page import PicturePage

# Lengths are in screen pixels.
WIDTH, SIZE = 220, 12
SMALLEST_CAPTIONED = 16
"""A picture's object that is smaller than this would vanish among the captions."""


class Caption(NamedTuple):
    """Some words as they show. A reading is dashed and slanted, and coloured if it is doubtful."""

    text: str
    is_reading: bool
    is_doubtful: bool

    @classmethod
    def of(cls, traits: Traits) -> Self | None:
        if not (traits.attributes and traits.transcription):
            return None
        confidence = traits.reading_confidence
        is_doubtful = confidence is not None and confidence < SURE
        return cls(" ".join(traits.transcription.split()), confidence is not None, is_doubtful)

    def box(self, beside: QRectF, *, under: bool = True) -> QRectF:
        """Return its place: under an area of the screen, or else in its middle."""
        metrics = QFontMetrics(self._font())
        width = min(metrics.horizontalAdvance(self.text), WIDTH)
        box = QRectF(0, 0, width + 10, metrics.height() + 2)
        box.moveCenter(beside.center())
        if under:
            box.moveTop(beside.bottom() + 3)
        return box

    def paint(self, painter: QPainter, box: QRectF) -> None:
        theme = colours()
        painter.setFont(self._font())
        text = painter.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, WIDTH)
        colour = theme.warning if self.is_doubtful else theme.text
        style = Qt.PenStyle.DashLine if self.is_reading else Qt.PenStyle.SolidLine
        painter.setPen(QPen(QColor(theme.warning if self.is_doubtful else theme.faint), 1, style))
        painter.setBrush(faded(theme.panel, 0.92))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)

    def _font(self) -> QFont:
        font = QFont()
        font.setPixelSize(SIZE)
        font.setItalic(self.is_reading)
        return font


@dataclass
class PictureCaptions:
    """The layer of a picture's captions, each under the bounds of its object."""

    shown: Sequence[tuple[Bounds, Caption]] = ()

    def follow(self, page: PicturePage | None) -> bool:
        """Tell whether any caption has changed."""
        described = [each for each in page.shown if each.traits.attributes] if page else []
        before, self.shown = (
            self.shown,
            [
                (each.shape.bounds, caption)
                for each in described
                if (caption := Caption.of(each.traits)) and not each.traits.is_invisible
            ],
        )
        return list(before) != self.shown

    def paint(self, painter: QPainter, view: View, area: QRectF) -> None:
        around = view.padded(area, WIDTH)
        for bounds, caption in self.shown:
            box = QRectF(bounds.left, bounds.top, *bounds.shape[::-1])
            if max(bounds.shape) * view.scale >= SMALLEST_CAPTIONED and around.intersects(box):
                caption.paint(painter, caption.box(view.area_on_screen(box)))
