"""Canvas transforms: where a context puts its traces on the page."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.inkml.document import Document
from inkapp.ink.strokes import Stroke

_IDENTITY = np.eye(2, 3)


def on_canvas(document: Document, strokes: dict[Element, Stroke]) -> dict[Element, Stroke]:
    """Apply each trace's transform to the values that were recorded."""
    if document.root.find(".//canvasTransform") is None:
        return strokes
    placed = dict(strokes)
    matrices: dict[Element, Floats] = {}
    for trace, transform in _transforms(document, document.root, None):
        if transform is not None and trace in strokes:
            if transform not in matrices:
                matrices[transform] = _matrix(document, transform)
            placed[trace] = _moved(strokes[trace], matrices[transform])
    return placed


def _transforms(
    document: Document, parent: Element, current: Element | None
) -> Iterator[tuple[Element, Element | None]]:
    """Yield each trace with its transform. A context holds for the siblings after it."""
    for child in parent:
        if child.tag == "trace":
            yield child, _transform_of(document, child, current)
        elif child.tag in ("traceGroup", "definitions"):
            yield from _transforms(document, child, _transform_of(document, child, current))
        elif child.tag == "context" and parent.tag != "definitions":
            current = _transform_of(document, child, current)


def _transform_of(document: Document, element: Element, current: Element | None) -> Element | None:
    """One that cites a context starts afresh from that, rather than from the current one."""
    while (own := document.part(element, "canvasTransform")) is None:
        if (context := document.target(element, "contextRef", "context")) is None:
            return None if "contextRef" in element.attrib else current
        document.spend(1)
        element, current = context, None
    return own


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
    return Stroke(recorded @ matrix[:, :2].T + matrix[:, 2], channels)
