"""The small coloured tag that stands for a class, on the canvas and in the lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from inkapp.gui.theme import Colours, colours, legible, mixed, text_on
from inkapp.project.classes import ObjectClass
from inkapp.project.ink_page import LOOKALIKE
from inkapp.project.objects import Object
from inkapp.project.organising.keys import class_keys

LONGEST_NAME = 18
"""A longer name loses its middle, as names that are alike mostly differ at an end."""


@dataclass(frozen=True)
class Badge:
    """A class's tag, whose text tells classes apart where colour cannot.

    A hollow badge is a suggestion's, and a `flagged` one has a dot, as that suggestion has changed.
    In a list, which has the `name` beside it, its text is short.
    """

    text: str
    colour: str
    filled: bool = True
    flagged: bool = False
    name: str = ""

    def named(self, is_doubtful: bool = False) -> "Badge":
        """Return it as the canvas shows it: with its name for text, and any doubt as a question."""
        return _named(self, is_doubtful)

    def box(self, font: QFont, centre: QPointF, height: int) -> QRectF:
        """Return the area that it covers."""
        width = QFontMetrics(_font(font, height)).horizontalAdvance(self.text) + height / 2
        box = QRectF(0, 0, max(width, height), height)
        box.moveCenter(centre)
        return box

    def paint(
        self, painter: QPainter, centre: QPointF, height: int, look: Colours | None = None
    ) -> None:
        """Paint it in a look, by default the one in use."""
        look = look or colours()
        painter.save()
        painter.setFont(_font(painter.font(), height))
        box = self.box(painter.font(), centre, height)
        colour = legible(self.colour, look)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1))
        painter.setBrush(colour if self.filled else mixed(QColor(look.paper), colour, 0.12))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(text_on(colour) if self.filled else mixed(colour, QColor(look.text), 0.4))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.text)
        if self.flagged:
            painter.setPen(QPen(QColor(look.paper), 1.5))
            painter.setBrush(QColor(look.danger))
            painter.drawEllipse(box.topRight() + QPointF(-1, 1), 4, 4)
        painter.restore()


@cache
def _named(badge: Badge, is_doubtful: bool) -> Badge:
    name, end = badge.name, LONGEST_NAME // 2
    if len(name) > LONGEST_NAME:
        name = f"{name[: end - 1]}…{name[-end:]}"
    return replace(badge, text=f"{name} ?" if is_doubtful else name)


def _font(base: QFont, height: int) -> QFont:
    font = QFont(base)
    font.setPixelSize(round(height * 0.68))
    font.setWeight(QFont.Weight.DemiBold)
    return font


def class_badges(classes: Sequence[ObjectClass]) -> dict[str, Badge]:
    """Return each class's badge by its name. It shows the class's key, or else its initials."""
    keys = {each.id: key for key, each in class_keys(classes).items()}
    return {
        each.name: Badge(keys.get(each.id, each.name[:2]), each.colour, name=each.name)
        for each in classes
    }


_NO_CLASS = Badge("?", "#888888", name="no class")
_PAPER = Badge("?", "#888888", name="paper")
_shared = cache(Badge)


def badge_of(badges: Mapping[str, Badge], shown: Object) -> Badge:
    """Return an object's badge, given those of the classes."""
    badge = badges.get(shown.class_name, _PAPER if shown.is_paper else _NO_CLASS)
    if shown.is_confirmed:
        return badge
    mark = "≈" if shown.proposer == LOOKALIKE else ""
    text, name = mark + badge.text, mark + badge.name
    return _shared(text, badge.colour, shown.is_classed_by_user, shown.changed, name)
