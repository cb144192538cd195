"""Notebooks of Xournal++ and Xournal."""

from xml.etree.ElementTree import Element

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.ink import limits
from inkapp.formats.ink.brushes import brush
from inkapp.formats.ink.pages import InkReader, Pages
from inkapp.formats.ink.parsing import parse_xml, root_tag
from inkapp.formats.ink.source import InkFile
from inkapp.ink.strokes import Brush, Channel, Drawing, Stroke, Swell


def _detect(head: bytes) -> bool:
    return root_tag(head) in ("xournal", "MrWriter")


def _read(file: InkFile) -> Pages:
    root = parse_xml(file.data)
    return Pages.of(root.findall("page") or [root], _drawing)


def _drawing(page: Element) -> Drawing:
    """Take the layers from the bottom up."""
    ink = [each for each in page.iterfind("layer/stroke") if (each.text or "").strip()]
    limits.check_page(len(ink), limits.count_numbers(" ".join(each.text or "" for each in ink)) / 2)
    widths = limits.count_numbers(" ".join(each.get("width", "") for each in ink))
    limits.check_page(0, widths - len(ink))
    return Drawing(tuple(_stroke(each, number) for number, each in enumerate(ink, start=1)))


def _stroke(element: Element, number: int) -> Stroke:
    try:
        points = _numbers(element.text or "").reshape(-1, 2)
        widths = _numbers(element.get("width", ""))
    except ValueError as error:
        raise InkappError(
            f"stroke {number} is not pairs of numbers with widths. Correct or remove it."
        ) from error
    # The pen's nominal width comes first. With pressure, that of each segment follows.
    pen = _brush(element, float(widths[0]) if len(widths) else None)
    if len(widths) < 2 or not (widths[0] > 0 and np.isfinite(widths / widths[0]).all()):
        return Stroke(points, brush=pen)
    segments = np.minimum(np.arange(1, len(points) + 1), len(widths) - 1)
    return Stroke(points, {"F": Channel(widths[segments] / widths[0])}, pen)


def _brush(element: Element, width: float | None) -> Brush | None:
    """A highlighter and whiteout let the ink show through, whatever their colour says."""
    colour = element.get("color", "")
    if element.get("tool") not in ("highlighter", "eraser"):
        return brush(width, colour, swell=Swell.IN_PROPORTION)
    return brush(width, colour[:7] if colour.startswith("#") else colour, 0.5, Swell.NOT)


def _numbers(text: str) -> Floats:
    """Xournal wrote decimal commas under some locales."""
    return np.array(text.replace(",", ".").split(), np.float64)


READER = InkReader(_detect, _read, (".xopp", ".xoj"), is_paged=True)
