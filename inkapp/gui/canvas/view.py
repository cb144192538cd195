"""Which part of the page the canvas shows."""

from dataclasses import dataclass

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

FIT_MARGIN = 44
"""Pixels left free on each side of a fitted page."""


@dataclass(frozen=True)
class View:
    """A map from the page to the screen: `point * scale + (x, y)`, in logical pixels."""

    scale: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @classmethod
    def fitting(
        cls, area: QRectF, screen: QSizeF, enlarge: bool, margin: int = FIT_MARGIN
    ) -> "View":
        """Return the view that centres `area`, as large as it fits. A mere dot is not enlarged."""
        share = max(
            area.width() / max(screen.width() - 2 * margin, 1),
            area.height() / max(screen.height() - 2 * margin, 1),
        )
        scale = 1 / share if share > (0 if enlarge else 1) else 1.0
        centre = area.center() * scale
        return cls(scale, screen.width() / 2 - centre.x(), screen.height() / 2 - centre.y())

    @property
    def transform(self) -> QTransform:
        return QTransform(self.scale, 0, 0, self.scale, self.x, self.y)

    def to_page(self, point: QPointF) -> QPointF:
        return QPointF((point.x() - self.x) / self.scale, (point.y() - self.y) / self.scale)

    def to_screen(self, point: QPointF) -> QPointF:
        return QPointF(point.x() * self.scale + self.x, point.y() * self.scale + self.y)

    def area_on_page(self, area: QRectF) -> QRectF:
        return QRectF(self.to_page(area.topLeft()), self.to_page(area.bottomRight()))

    def area_on_screen(self, area: QRectF) -> QRectF:
        return QRectF(self.to_screen(area.topLeft()), self.to_screen(area.bottomRight()))

    def padded(self, area: QRectF, pixels: float) -> QRectF:
        """Grow an area of the page by a margin that is measured on the screen."""
        return area + QMarginsF(pixels, pixels, pixels, pixels) / self.scale

    def panned(self, shift: QPointF) -> "View":
        return View(self.scale, self.x + shift.x(), self.y + shift.y())

    def zoomed(self, factor: float, about: QPointF) -> "View":
        """Magnify, keeping the screen point `about` over the same place on the page."""
        return View(
            self.scale * factor,
            about.x() + (self.x - about.x()) * factor,
            about.y() + (self.y - about.y()) * factor,
        )
