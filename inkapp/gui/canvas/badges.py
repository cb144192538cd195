"""The small coloured tag that stands for a class, on the canvas and in the lists."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from inkapp.gui.commands.table import CLASS_KEYS
from inkapp.gui.theme import colours, legible, text_on
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.project.classes import ObjectClass


@dataclass(frozen=True)
class Badge:
    """Its text tells classes apart where colour cannot. A hollow badge is a suggestion's."""

    text: str
    colour: str
    filled: bool = True

    def paint(self, painter: QPainter, centre: QPointF, height: int) -> None:
        painter.save()
        font = painter.font()
        font.setPixelSize(round(height * 0.68))
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        width = painter.fontMetrics().horizontalAdvance(self.text) + height / 2
        box = QRectF(0, 0, max(width, height), height)
        box.moveCenter(centre)
        colour = legible(self.colour)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1))
        painter.setBrush(colour if self.filled else QColor(colours().paper))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(text_on(colour) if self.filled else colour)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.text)
        painter.restore()


def class_badges(classes: Sequence[ObjectClass]) -> dict[str, Badge]:
    """Return each class's badge by its name. It shows the class's key, or else its initials."""
    return {
        each.name: Badge(CLASS_KEYS[rank] if rank < len(CLASS_KEYS) else each.name[:2], each.colour)
        for rank, each in enumerate(in_key_order(classes))
    }


def in_key_order(classes: Sequence[ObjectClass]) -> tuple[ObjectClass, ...]:
    """The stand-in of a model with no classes comes last, to leave the keys to the user's own."""
    return tuple(sorted(classes, key=lambda each: each.name == UNCLASSED))
