"""The program that turns SVG on its input into "png" or "pdf" on its output, with no display."""

import math
import re
import sys

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, Qt, QUuid
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer

DOTS_PER_INCH = 96
"""Of the SVG's pixels."""

SHARPNESS = 2
"""A PNG has this many pixels to one of the SVG, within `MOST_PIXELS` and `LONGEST_SIDE`."""
MOST_PIXELS = 32_000_000
LONGEST_SIDE = 16_384

_DATE = re.compile(rb"/(?:Creation|Mod)Date \(.*?\)")
_FAMILIES = re.compile(rb'(font-family="[^,"]*)[^"]*')
_POINTS_PER_INCH = 72
_INCHES_PER_METRE = 1 / 0.0254


def _png(svg: bytes) -> bytes:
    drawing, file = _open(svg)
    sides = drawing.viewBoxF().width(), drawing.viewBoxF().height()
    scale = min(SHARPNESS, math.sqrt(MOST_PIXELS / math.prod(sides)), LONGEST_SIDE / max(sides))
    width, height = (math.ceil(side * scale) for side in sides)
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        drawing.render(painter)
    density = round(scale * DOTS_PER_INCH * _INCHES_PER_METRE)
    image.setDotsPerMeterX(density)
    image.setDotsPerMeterY(density)
    QImageWriter(file, b"png").write(image)
    return bytes(file.data().data())


def _pdf(svg: bytes) -> bytes:
    """It has no date, so one diagram gives the same file. Spaces keep the offsets true."""
    drawing, file = _open(svg)
    document = QPdfWriter(file)
    points = drawing.viewBoxF().size() * _POINTS_PER_INCH / DOTS_PER_INCH
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    document.setPageSize(QPageSize(points, QPageSize.Unit.Point, matchPolicy=exactly))
    document.setPageMargins(QMarginsF())
    document.setResolution(DOTS_PER_INCH)
    document.setDocumentId(QUuid.createUuidV5(QUuid(), svg))
    document.setDocumentXmpMetadata(b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>')
    with QPainter(document) as painter:
        drawing.render(painter)
    return _DATE.sub(lambda date: b" " * len(date[0]), bytes(file.data().data()), count=2)


def _open(svg: bytes) -> tuple[QSvgRenderer, QBuffer]:
    """Qt takes a list of font families for one name, so it is given the first alone."""
    drawing, file = QSvgRenderer(QByteArray(_FAMILIES.sub(rb"\1", svg, count=1))), QBuffer()
    if not drawing.isValid():
        sys.exit("the SVG is not valid")
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    return drawing, file


def main(kind: str) -> None:
    # Elsewhere the usual platform needs no display, and only that one finds the system's fonts.
    platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
    QGuiApplication(["inkapp", *platform])
    sys.stdout.buffer.write({"png": _png, "pdf": _pdf}[kind](sys.stdin.buffer.read()))


if __name__ == "__main__":
    main(sys.argv[1])
