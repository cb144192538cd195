"""Two versions of an item side by side, on canvases that pan and zoom together."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from inkapp.gui.canvas.badge_layer import BadgeLayer
from inkapp.gui.canvas.pointer import ZOOM_STEP, Pointer
from inkapp.gui.canvas.widget import Canvas
from inkapp.gui.commands.actions import Handlers
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.widgets import Line, column, holder, label, row
from inkapp.gui.teams.layers import PictureLayer, Rendition, VersionLayer
from inkapp.gui.workers import Worker
from inkapp.gui.workspace import Workspace
from inkapp.project.items import Kind
from inkapp.tasks.projects.loading import LoadedPicture

CONTEXT = 0.2
"""The share of the page's longer side that shows around what is in dispute."""
MARGIN = 22
"""In screen pixels, which leaves room for a badge."""
CROWD = 300
"""From this many strokes and objects on, a canvas is painted a little at a time."""


class _TwinCanvas(Canvas):
    """A canvas that takes its `twin` along."""

    twin: Canvas

    def pan(self, shift: QPointF) -> None:
        for each in (self, self.twin):
            Canvas.pan(each, shift)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        for each in (self, self.twin):
            Canvas.zoom(each, factor, about)


class Pane(QFrame):
    """One version: a canvas under whose it is, what it says, and any button that chooses it."""

    def __init__(self, look: str, buttons: Sequence[QWidget]) -> None:
        super().__init__()
        self.setObjectName(look)
        self.title, self.detail = Line("heading"), Line("muted")
        self.canvas = _TwinCanvas(MARGIN)
        self.canvas.setMinimumSize(120, 120)
        self.canvas.setAccessibleName(f"The {look} version")
        Pointer(self.canvas)
        heading = row(holder(column(self.title, self.detail, spacing=2)), *buttons, margin=8)
        heading.setStretch(0, 1)
        layout = column(heading, self.canvas, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def name(self, title: str, detail: str) -> None:
        self.title.setText(title)
        self.detail.setText(detail)
        self.detail.setToolTip(detail)


class VersionsPanel(QStackedWidget):
    """The two `panes`, or in their place a `caption`. Each pane may have one of `buttons`."""

    def __init__(self, workspace: Workspace, buttons: Sequence[QWidget] = ()) -> None:
        super().__init__()
        self.worker = Worker("versions", self)
        self._workspace = workspace
        self._whole: QRectF | None = None
        self.panes = first, second = Pane("first", buttons[:1]), Pane("second", buttons[1:])
        first.canvas.twin, second.canvas.twin = second.canvas, first.canvas
        self.caption = label(look="muted", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setMargin(40)
        self.addWidget(self.caption)
        both = row(first, second, spacing=6)
        for index in range(2):
            both.setStretch(index, 1)
        self.addWidget(holder(both))

    def say(self, caption: str) -> None:
        self.worker.cancel()
        self.caption.setText(caption)
        self.setCurrentWidget(self.caption)

    def show_versions(
        self, item: int | None, renditions: Sequence[Rendition], *, closely: bool = False
    ) -> None:
        """Show all of the item, or `closely` around the dispute. Its picture is read meanwhile."""
        self.worker.cancel()
        self.setCurrentIndex(1)
        workspace, show = self._workspace, partial(self._show, renditions, closely)
        if item is None or workspace.project.item(item).kind is Kind.INK:
            show(None)
            return
        for pane in self.panes:
            pane.canvas.clear()
        self.worker.submit(lambda _: workspace.pictures.get(item), show, self.say)

    def handlers(self) -> Handlers:
        zoom = self.panes[0].canvas.zoom
        return {
            Command.ZOOM_IN: partial(zoom, ZOOM_STEP),
            Command.ZOOM_OUT: partial(zoom, 1 / ZOOM_STEP),
            Command.FIT: lambda: self._fit(self._whole),
        }

    def _show(
        self, renditions: Sequence[Rendition], closely: bool, picture: LoadedPicture | None
    ) -> None:
        project, backdrop = self._workspace.project, PictureLayer(picture) if picture else None
        classes = project.classes_for(Kind.IMAGE if picture else Kind.INK)
        class_colours = {each.name: each.colour for each in classes}
        for pane, shown in zip(self.panes, renditions, strict=True):
            crowded = len(shown.strokes) + len(shown.boxes) > CROWD
            layer = VersionLayer(shown, class_colours)
            pane.canvas.set_layers([layer], backdrop, badges=BadgeLayer(layer), crowded=crowded)
        inks = (each.ink.bounds() for each in renditions)
        self._whole = whole = QRectF(*backdrop.frame) if backdrop else _united(*inks)
        focus = _united(*(each.focus for each in renditions)) if closely else None
        if whole is not None and focus is not None:
            margin = CONTEXT * max(whole.width(), whole.height())
            whole = (focus + QMarginsF(margin, margin, margin, margin)) & whole or whole
        self._fit(whole)

    def _fit(self, area: QRectF | None) -> None:
        for pane in self.panes:
            pane.canvas.fit(area)


def _united(first: QRectF | None, second: QRectF | None) -> QRectF | None:
    return first if second is None else second if first is None else first | second
