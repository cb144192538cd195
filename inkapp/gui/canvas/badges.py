"""The small coloured tag that stands for a class, on the canvas and in the lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from inkapp.gui.theme import colours, legible, text_on
from inkapp.project.classes import ObjectClass
from inkapp.project.ink_page import LOOKALIKE
from inkapp.project.objects import Object
from inkapp.project.organising.keys import class_keys


@dataclass(frozen=True)
class Badge:
    """A class's tag, whose text tells classes apart where colour cannot.

    A hollow badge is a suggestion's, and a `flagged` one has a dot, as that suggestion has changed.
    """

    text: str
    colour: str
    filled: bool = True
    flagged: bool = False

    def box(self, font: QFont, centre: QPointF, height: int) -> QRectF:
        """Return the area that it covers."""
        width = QFontMetrics(_font(font, height)).horizontalAdvance(self.text) + height / 2
        box = QRectF(0, 0, max(width, height), height)
        box.moveCenter(centre)
        return box

    def paint(self, painter: QPainter, centre: QPointF, height: int) -> None:
        painter.save()
        painter.setFont(_font(painter.font(), height))
        box = self.box(painter.font(), centre, height)
        colour = legible(self.colour)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1))
        painter.setBrush(colour if self.filled else QColor(colours().paper))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(text_on(colour) if self.filled else colour)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.text)
        if self.flagged:
            painter.setPen(QPen(QColor(colours().paper), 1.5))
            painter.setBrush(QColor(colours().danger))
            painter.drawEllipse(box.topRight() + QPointF(-1, 1), 4, 4)
        painter.restore()


def _font(base: QFont, height: int) -> QFont:
    font = QFont(base)
    font.setPixelSize(round(height * 0.68))
    font.setWeight(QFont.Weight.DemiBold)
    return font


def class_badges(classes: Sequence[ObjectClass]) -> dict[str, Badge]:
    """Return each class's badge by its name. It shows the class's key, or else its initials."""
    keys = {each.id: key for key, each in class_keys(classes).items()}
    return {each.name: Badge(keys.get(each.id, each.name[:2]), each.colour) for each in classes}


_NO_CLASS = Badge("?", "#888888")
_shared = cache(Badge)


def badge_of(badges: Mapping[str, Badge], shown: Object) -> Badge:
    """Return an object's badge, given those of the classes."""
    badge = badges.get(shown.class_name, _NO_CLASS)
    if shown.is_confirmed:
        return badge
    text = f"≈{badge.text}" if shown.proposer == LOOKALIKE else badge.text
    return _shared(text, badge.colour, shown.is_classed_by_user, shown.changed)
