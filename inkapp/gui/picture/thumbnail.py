"""A picture in miniature."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage

from inkapp.formats.pictures import read_thumbnail


def picture_thumbnail(path: Path, page: int, size: QSize) -> QImage:
    """Fill `size` with the middle of the picture. Any thread may call this."""
    rgb = read_thumbnail(path, page, 2 * size.width())
    height, width = rgb.shape[:2]
    image = QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    middle = size.scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    left, top = (width - middle.width()) // 2, (height - middle.height()) // 2
    image = image.copy(left, top, middle.width(), middle.height())
    return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
