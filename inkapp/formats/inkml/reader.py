"""From InkML to a drawing."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.inkml.channels import DEFAULT_FORMAT, TraceFormat, format_of, read_format
from inkapp.formats.inkml.document import Document, annotation
from inkapp.formats.inkml.values import decode
from inkapp.ink.strokes import Channel, Drawing, Piece, Stroke, Symbol

MAX_COORDINATE = 1e15

_AXES = ("X", "Y")
_GROUPS = ("traceGroup", "traceView")


def parse(data: bytes, *, labels: bool = True) -> Drawing:
    """Read the strokes in document order and, unless `labels` is false, the symbols.

    An `InkappError` from here gives the cause, for the caller to put the file's name before.
    """
    document = Document(data)
    strokes = _read_strokes(document)
    whole = {
        trace: Piece(index, 0, len(stroke.points))
        for index, (trace, stroke) in enumerate(strokes.items())
    }
    symbols = _SymbolReader(document, whole).symbols(document.root) if labels else []
    return Drawing(tuple(strokes.values()), tuple(symbols), annotation(document.root, "writer"))


def _read_strokes(document: Document) -> dict[Element, Stroke]:
    traces = dict(_traces(document, document.root, _initial_format(document)))
    steps = (each.step for channels in traces.values() for each in channels if each.name == "X")
    unit = next(filter(None, steps), None)
    not_ink = _uncited_definitions(document)
    strokes = {}
    for number, (trace, channels) in enumerate(traces.items(), start=1):
        text = (trace.text or "").strip()
        if text and trace.get("type") != "penUp" and trace not in not_ink:
            try:
                strokes[trace] = _stroke(text, channels, unit)
            except InkappError as error:
                raise InkappError(f"trace {number} {error}. Correct or remove it.") from error
    return strokes


def _initial_format(document: Document) -> TraceFormat:
    """Some files define their only format and never refer to it."""
    declared = list(document.root.iter("traceFormat"))
    if len(declared) != 1:
        return DEFAULT_FORMAT
    return read_format(declared[0], document.root.find(".//inkSource"))


def _traces(
    document: Document, parent: Element, current: TraceFormat
) -> Iterator[tuple[Element, TraceFormat]]:
    """Yield each trace with its format. A format or context holds for the siblings after it."""
    for child in parent:
        match child.tag:
            case "trace":
                yield child, format_of(document, child, current)
            case "traceGroup" | "definitions":
                yield from _traces(document, child, format_of(document, child, current))
            case "context" if parent.tag != "definitions":
                current = format_of(document, child, current)
            case "traceFormat" if parent.tag != "definitions":
                current = read_format(child)


def _uncited_definitions(document: Document) -> set[Element]:
    """A trace among the definitions is on the page only if a view puts it there."""
    hidden = set(document.root.iterfind("definitions//trace"))
    for view in document.root.iter("traceView") if hidden else ():
        target = document.target(view, "traceDataRef", "trace", "traceGroup")
        if target is not None:
            hidden.difference_update(target.iter("trace"))
    return hidden


def _stroke(text: str, formats: TraceFormat, unit: float | None) -> Stroke:
    """Bring X and Y to `unit` millimetres a step, since devices sample the two axes unequally."""
    table = decode(text, formats)
    points = np.empty((len(table), 2))
    channels = {}
    for each, values in zip(formats, table.T, strict=True):
        if each.name in _AXES:
            scale = each.step / unit if each.step and unit else 1
            points[:, _AXES.index(each.name)] = values * (scale * each.direction)
        if each.name in _AXES or not np.isnan(values).all():
            channels[each.name] = Channel(values, each.properties)
    if not (np.abs(points) <= MAX_COORDINATE).all():
        raise InkappError(f"has a point whose X or Y is missing or over {MAX_COORDINATE:g}")
    if all(channels[axis].properties.keys() <= {"type"} for axis in _AXES):
        del channels["X"], channels["Y"]  # They say nothing that the points do not.
    return Stroke(points, channels)


class _SymbolReader:
    """A symbol is an innermost group with a truth. The groups around it only wrap symbols."""

    def __init__(self, document: Document, whole: Mapping[Element, Piece]) -> None:
        self._document = document
        self._whole = whole

    def symbols(self, parent: Element) -> list[Symbol]:
        found = []
        for group in (child for child in parent if child.tag in _GROUPS):
            if inner := self.symbols(group):
                found += inner
            elif (name := annotation(group, "truth")) and (pieces := self._pieces(group)):
                found.append(Symbol(name, pieces))
        return found

    def _pieces(self, group: Element) -> tuple[Piece, ...]:
        """Gather ink as it is cited, unmerged, because the measures count cited pieces."""
        pieces = []
        seen = set()
        waiting = [group]
        while waiting:
            element = waiting.pop()
            if element in seen:
                continue
            seen.add(element)
            target = self._document.target(element, "traceDataRef", "trace", *_GROUPS)
            if element in self._whole:
                pieces.append(self._whole[element])
            elif target is not None and target in self._whole:
                pieces.append(_cited_part(element, self._whole[target]))
            elif target is not None and target.tag in _GROUPS:
                if "from" in element.attrib or "to" in element.attrib:
                    raise InkappError("a traceView cites part of a group. Cite its traces instead.")
                waiting.append(target)
            elif element.tag in _GROUPS:
                waiting += reversed(element)
        return tuple(piece for piece in dict.fromkeys(pieces) if piece.start < piece.stop)


def _cited_part(view: Element, whole: Piece) -> Piece:
    """Like a dangling reference, the part of a range beyond the trace's end cites nothing."""
    first, last = view.get("from", "1"), view.get("to", str(whole.stop))
    try:
        start, stop = int(first) - 1, int(last)
    except ValueError:
        start = stop = -1
    if start < 0 or (stop <= start and "to" in view.attrib):
        raise InkappError(
            f"a traceView runs from {first!r} to {last!r}. Give rising point numbers, from 1."
        )
    return Piece(whole.stroke, start, min(stop, whole.stop))
