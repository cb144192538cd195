"""The dialog that shows one page as it will be exported."""

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QDialog, QPushButton, QWidget

from inkapp.formats.table import Family, writable
from inkapp.gui.panels.widgets import STRETCH, column, label, restyle, row
from inkapp.gui.theme import colours

PREVIEW = QSize(720, 480)
MARGIN = 12

_UNLIKE_THE_PREVIEW = {
    "mermaid": "Mermaid places the nodes itself.",
    "graphml": "GraphML holds the graph, and draws nothing.",
}


class PageExportDialog(QDialog):
    """A preview over a choice of format. Accepting it asks to save, and `copied` to copy."""

    copied = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export this page")
        self.preview, self.remark = _Preview(), label(wrap=True)
        self.formats = QComboBox()
        self.formats.setAccessibleName("Format")
        for name, each in writable(Family.DIAGRAM).items():
            self.formats.addItem(each.title, name)
        self.copy = QPushButton("Copy", autoDefault=False)
        self.save, cancel = QPushButton("Save…"), QPushButton("Cancel", autoDefault=False)
        self.save.setDefault(True)
        bar = row(label("Format"), self.formats, STRETCH, cancel, self.copy, self.save)
        layout = column(self.preview, self.remark, bar, margin=18, spacing=12)
        layout.setStretch(0, 1)
        self.setLayout(layout)

        cancel.clicked.connect(self.reject)
        self.save.clicked.connect(self.accept)
        self.copy.clicked.connect(self.reject)
        self.copy.clicked.connect(self.copied)

    @property
    def format_name(self) -> str:
        return str(self.formats.currentData())

    def ask(self, format_name: str) -> None:
        self.preview.show_image(QImage())
        restyle(self.remark, "Drawing…", "muted")
        self.formats.setCurrentIndex(max(self.formats.findData(format_name), 0))
        self.formats.setFocus()
        self.open()

    def tell(self, file_name: str, losses: tuple[str, ...]) -> None:
        lost = f"Left out: {', '.join(losses)}." if losses else ""
        notes = " ".join(filter(None, [_UNLIKE_THE_PREVIEW.get(self.format_name), lost]))
        restyle(self.remark, " · ".join(filter(None, [file_name, notes])), "muted")

    def fail(self, problem: str) -> None:
        restyle(self.remark, problem, "error")


class _Preview(QWidget):
    """A picture on white, shrunk to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(PREVIEW / 2)

    def sizeHint(self) -> QSize:
        return PREVIEW

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().line))
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if not self.image.isNull():
                ratio = self.devicePixelRatioF()
                room = (self.size() - QSize(2 * MARGIN, 2 * MARGIN)) * ratio
                shown = self.image.scaled(
                    room.boundedTo(self.image.size()),
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
                area = QRectF(0, 0, shown.width() / ratio, shown.height() / ratio)
                area.moveCenter(QRectF(self.rect()).center())
                painter.drawImage(area, shown)
