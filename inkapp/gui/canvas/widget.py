"""The canvas: cached layers under the gesture in progress."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QRegion, QResizeEvent
from PySide6.QtWidgets import QWidget

from inkapp.gui.canvas.badge_layer import BadgeLayer
from inkapp.gui.canvas.parts import Gesture, Grip, Layer, Sample, Tool
from inkapp.gui.canvas.view import FIT_MARGIN, View

ZOOM_RANGE = (1 / 32, 256)
"""The least and greatest magnification, relative to the fitted page."""
SETTLE_MS = 90
"""While the view keeps changing the old picture is stretched. It is redrawn after this pause."""
TILE = 96
FRAME_SECONDS = 0.006
"""That redrawing goes tile by tile, and lets events in after each such time."""


class Framing(NamedTuple):
    """What a canvas shows of its page, and the arguments of `fit` while those still hold."""

    view: View
    fitted: tuple[QRectF, bool] | None


class Canvas(QWidget):
    """The widget that shows a page. It caches its layers, and redraws only what has changed.

    A pen sample therefore costs one small copy from that picture, whatever the page holds.
    """

    gesture_began = Signal()
    gesture_ended = Signal()
    hovered = Signal(QPointF)  # A place of the page.
    menu_wanted = Signal(QPointF)  # Likewise.
    left = Signal()  # By the pointer.
    view_changed = Signal()

    def __init__(self, margin: int = FIT_MARGIN) -> None:
        super().__init__()
        self._margin = margin
        self.setAccessibleName("Canvas")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 240)
        self.view = View()
        self.gesture: Gesture | None = None
        self._hover: QPointF | None = None
        self._layers: Sequence[Layer] = ()
        self._backdrop: Sequence[Layer] = ()
        self.badges: BadgeLayer[Any] | None = None
        self._tools: Mapping[Grip, Tool] = {}
        self._fitted: tuple[QRectF, bool] | None = None
        self._fitted_scale = 1.0
        self._crowded = False
        self._picture = QPixmap()
        self._picture_view = self.view
        self._stale = QRegion()
        self._rough = QRegion()  # The part of the picture that waits to be redrawn in tiles.
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._catch_up)
        self._sharpener = QTimer(self, singleShot=True, interval=0)
        self._sharpener.timeout.connect(self._sharpen)

    def set_layers(
        self,
        layers: Sequence[Layer],
        backdrop: Layer | None = None,
        *,
        badges: BadgeLayer[Any] | None = None,
        crowded: bool = False,
    ) -> None:
        """Show layers, the lowest first. `backdrop` is quick, and is painted as the view moves.

        If they are `crowded`, painting much of them at once would stall the window.
        """
        self.badges, self._crowded = badges, crowded
        self._backdrop = [backdrop] if backdrop else []
        self._layers = [*self._backdrop, *layers]
        self.invalidate()

    def clear(self) -> None:
        """Show nothing, and take no gesture."""
        self.abandon_gesture()
        self._picture = QPixmap()
        self.set_layers([])
        self.set_tools({})

    @property
    def is_sharp(self) -> bool:
        """Whether the layers have caught up with the last pan, zoom or change."""
        return self._picture_view == self.view and self._rough.isEmpty() and self._stale.isEmpty()

    def set_tools(self, tools: Mapping[Grip, Tool]) -> None:
        self.refresh_hover()
        self._tools = tools
        self.restore_cursor()

    def restore_cursor(self) -> None:
        tool = self._tools.get(Grip.TIP)
        self.setCursor(tool.shown_cursor() if tool else Qt.CursorShape.ArrowCursor)

    def invalidate(self, area: QRectF | None = None) -> None:
        """Have the layers paint an area of the page again, or by default all that shows."""
        if self.badges:
            self.badges.outdate(area)
        if area is None:
            self._stale, self._rough = QRegion(), QRegion()
            if self._picture_view != self.view:
                self._picture, self._picture_view = QPixmap(), self.view
        pixels = self.rect() if area is None else self._pixels(area)
        self._stale += pixels
        self.update(pixels)

    def overpaint(self, layer: Layer, area: QRectF) -> None:
        """Add to an area something that the layers now paint, without their painting it again."""
        if self._picture_view != self.view or self._picture.isNull():
            self.invalidate(area)
            return
        if self.badges:
            self.badges.make_way(area)
        with QPainter(self._picture) as painter:
            self._paint(painter, [layer], self.view, self._pixels(area))
        self.refresh(area)

    def refresh(self, area: QRectF) -> None:
        """Have the gesture paint an area of the page again, over the cached layers."""
        self.update(self._pixels(area))

    def fit(self, area: QRectF | None, enlarge: bool = True) -> None:
        """Keep `area` fitted until the user pans, zooms or draws. None gives natural size."""
        screen = QSizeF(self.size())
        self.view = View() if area is None else View.fitting(area, screen, enlarge, self._margin)
        self._fitted = None if area is None else (area, enlarge)
        self._fitted_scale = self.view.scale
        self.invalidate()
        self.view_changed.emit()

    @property
    def magnification(self) -> float:
        """The scale, relative to the fitted page."""
        return self.view.scale / self._fitted_scale

    @property
    def framing(self) -> Framing:
        return Framing(self.view, self._fitted)

    @framing.setter
    def framing(self, framing: Framing) -> None:
        self.view, self._fitted = framing
        self.invalidate()
        self.view_changed.emit()

    def reveal(self, area: QRectF) -> None:
        """Pan to an area of the page, unless its middle shows already."""
        centre = self.view.to_screen(area.center())
        if not QRectF(self.rect()).contains(centre):
            self.pan(QPointF(self.rect().center()) - centre)

    def pan(self, shift: QPointF) -> None:
        self._look(self.view.panned(shift))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Magnify about a screen point, by default the middle."""
        least, greatest = (limit / self.magnification for limit in ZOOM_RANGE)
        about = QPointF(self.rect().center()) if about is None else about
        self._look(self.view.zoomed(min(max(factor, least), greatest), about))

    def hover(self, pointer: QPointF | None) -> None:
        """Note where on the screen the pointer is, or that it has left."""
        self._hover = pointer
        if pointer is None:
            self.left.emit()
        else:
            self.hovered.emit(self.view.to_page(pointer))
        self.refresh_hover()

    def refresh_hover(self) -> None:
        if (tool := self._tools.get(Grip.TIP)) and tool.hovers:
            self.update()

    def begin_gesture(self, grip: Grip, sample: Sample) -> None:
        if self.gesture is None and grip in self._tools:
            self._fitted = None
            self.gesture = self._tools[grip].begin(sample)
            self.gesture_began.emit()

    def end_gesture(self) -> None:
        """Let the gesture in progress, if any, make its edit."""
        gesture = self.gesture
        if gesture is not None:
            self.abandon_gesture()
            gesture.finish()

    def abandon_gesture(self) -> None:
        if self.gesture is not None:
            self.gesture = None
            self.update()
            self.gesture_ended.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.invalidate()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted is not None:
            self.fit(*self._fitted)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._update_picture()
        if self.badges and self.is_sharp:
            self.update(self.badges.arrange(self.view, self.size(), self.font()) - event.region())
        with QPainter(self) as painter:
            self._paint_picture(painter)
            if self.badges:
                self._paint(painter, [self.badges], self.view, event.rect())
            if self.gesture is not None:
                self._paint(painter, [self.gesture], self.view, event.rect())
            elif self._hover is not None and (tool := self._tools.get(Grip.TIP)):
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                tool.paint_hover(painter, self.view, self.view.to_page(self._hover))

    def _look(self, view: View) -> None:
        self.view, self._fitted = view, None
        self._settle.start()
        self.update()
        self.view_changed.emit()

    def _pixels(self, area: QRectF) -> QRect:
        return (self.view.area_on_screen(area) & QRectF(self.rect())).toAlignedRect()

    def _update_picture(self) -> None:
        ratio = self.devicePixelRatioF()
        if self._picture.size() != self.size() * ratio:
            self._picture = QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture_view, self._stale = self.view, QRegion(self.rect())
            self._redraw(self.rect(), self._backdrop if self._crowded else ())
        if self._picture_view != self.view:
            return
        stale, self._stale = self._stale.boundingRect(), QRegion()
        if self._crowded and stale.width() * stale.height() > TILE**2:
            self._rough += stale
            self._sharpener.start()
        elif not stale.isEmpty():
            self._redraw(stale, self._layers)

    def _paint_picture(self, painter: QPainter) -> None:
        """Paint the cached picture where it belongs now, and the backdrop wherever it is not."""
        painter.save()
        if self._picture_view != self.view:
            to_page, _ = self._picture_view.transform.inverted()
            stretch = to_page * self.view.transform
            covered = stretch.mapRect(QRectF(self.rect())).toRect().adjusted(1, 1, -1, -1)
            uncovered = QRegion(self.rect()) - QRegion(covered & self.rect())
            for bare in cast(Iterable[QRect], uncovered):
                painter.fillRect(bare, self.palette().base())
                self._paint(painter, self._backdrop, self.view, bare)
            painter.setTransform(stretch)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmap(QPoint(), self._picture)
        painter.restore()

    def _catch_up(self) -> None:
        """Adopt the stretched picture, to be sharpened a little in each frame."""
        if self._picture_view != self.view and not self._picture.isNull():
            stretched = self._picture.copy()
            with QPainter(stretched) as painter:
                self._paint_picture(painter)
            self._picture, self._picture_view = stretched, self.view
            self._rough = QRegion(self.rect())
        self._sharpener.start()

    def _sharpen(self) -> None:
        deadline = time.perf_counter() + FRAME_SECONDS
        while self._picture_view == self.view and not self._rough.isEmpty():
            if time.perf_counter() > deadline:
                self._sharpener.start()
                return
            corner = next(iter(cast(Iterable[QRect], self._rough))).topLeft()
            tile = QRect(corner.x(), corner.y(), TILE, TILE) & self._rough.boundingRect()
            self._rough -= QRegion(tile)
            self._redraw(tile, self._layers)
            self.update(tile)

    def _redraw(self, pixels: QRect, layers: Sequence[Layer]) -> None:
        with QPainter(self._picture) as painter:
            painter.setClipRect(pixels)
            painter.setFont(self.font())
            painter.fillRect(pixels, self.palette().base())
            self._paint(painter, layers, self.view, pixels)

    @staticmethod
    def _paint(painter: QPainter, layers: Sequence[Layer], view: View, pixels: QRect) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer in layers:
            painter.save()
            layer.paint(painter, view, view.area_on_page(QRectF(pixels)))
            painter.restore()
