"""Canvas transforms: where a context puts its traces on the page."""

from xml.etree.ElementTree import Element

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.ink.brushes import magnification
from inkapp.formats.inkml.document import Document
from inkapp.ink.strokes import Stroke

_IDENTITY = np.eye(2, 3)


def on_canvas(document: Document, strokes: dict[Element, Stroke]) -> dict[Element, Stroke]:
    """Apply each trace's transform to the values that were recorded."""
    if document.root.find(".//canvasTransform") is None:
        return strokes
    placed = dict(strokes)
    matrices: dict[Element, Floats] = {}
    for trace, transform in document.traces_with("canvasTransform"):
        if transform is not None and trace in strokes:
            if transform not in matrices:
                matrices[transform] = _matrix(document, transform)
            placed[trace] = _moved(strokes[trace], matrices[transform])
    return placed


def _matrix(document: Document, transform: Element) -> Floats:
    """Return the rows for X and Y. Each has a factor for every channel, and then an offset."""
    mapping = transform.find("mapping")
    if mapping is not None and "mappingRef" in mapping.attrib:
        mapping = document.target(mapping, "mappingRef", "mapping")
    if mapping is None or (kind := mapping.get("type", "unknown")) in ("identity", "unknown"):
        return _IDENTITY
    text = mapping.findtext("affine") or mapping.findtext("matrix") or ""
    try:
        rows = [[float(word) for word in row.split()] for row in text.split(",", 2)[:2]]
    except ValueError:
        rows = []
    if kind != "affine" or len(rows) < 2 or min(map(len, rows)) < 2:
        raise InkappError("a canvasTransform is not an affine matrix. Save it without one.")
    return np.array([[x, y, rest[-1] if rest else 0] for x, y, *rest in rows])


def _moved(stroke: Stroke, matrix: Floats) -> Stroke:
    if np.array_equal(matrix, _IDENTITY):
        return stroke
    channels = dict(stroke.channels)
    axes = [channels.pop(name).values for name in "XY" if name in channels]
    recorded = np.column_stack(axes) if axes else stroke.points
    brush = stroke.brush and stroke.brush.scaled(magnification(matrix))
    return Stroke(recorded @ matrix[:, :2].T + matrix[:, 2], channels, brush)
