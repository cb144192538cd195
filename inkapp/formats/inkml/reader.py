"""From InkML to a drawing."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import limits
from inkapp.formats.ink.pages import InkReader, Pages
from inkapp.formats.ink.parsing import parse_xml, root_tag
from inkapp.formats.ink.source import InkFile
from inkapp.formats.inkml.brushes import with_brushes
from inkapp.formats.inkml.channels import DEFAULT_FORMAT, Formats, TraceFormat, read_format
from inkapp.formats.inkml.document import FOREIGN, GROUPS, Document, annotations
from inkapp.formats.inkml.flowchart import Flowchart
from inkapp.formats.inkml.keeping import Keeper
from inkapp.formats.inkml.notes import class_of, read_links, read_object, read_page, with_text
from inkapp.formats.inkml.source import FORMAT, Group, as_fields
from inkapp.formats.inkml.transforms import on_canvas
from inkapp.formats.inkml.values import decode, decode_plain
from inkapp.formats.inkml.whole_label import read_label, read_subset
from inkapp.formats.writer import UNREAD
from inkapp.ink.strokes import Channel, Piece, Stroke, Symbol
from inkapp.project.pieces import is_fully_labelled, whole_strokes

_AXES = ("X", "Y")
_OWN_NOTES = "InkML's other annotations, such as LaTeX truth and copyright"


class _Trace(NamedTuple):
    """The text of a trace, with its number from 1 and its count of points."""

    number: int
    text: str
    points: int


def _detect(head: bytes) -> bool:
    return root_tag(head) == "ink"


def _read(file: InkFile) -> Pages:
    """Each reading parses afresh, as a `Document` takes its tree apart."""
    return Pages(1, lambda _: _labels(Document(parse_xml(file.data, FOREIGN)), file))


def _labels(document: Document, file: InkFile) -> InkLabels:
    """Read the strokes in document order, and as much else as is wanted."""
    strokes = on_canvas(document, with_brushes(document, _read_strokes(document)))
    page = read_page(document, tuple(strokes.values()))
    if not file.wants_labels:
        return page
    ink = tuple(whole_strokes(page.strokes))
    symbols = _SymbolReader(document, dict(zip(strokes, ink, strict=True))).symbols(document.root)
    objects = [read_object(symbol, dict(annotations(group))) for group, symbol in symbols.items()]
    if ink and not symbols and (label := read_label(document)):
        objects = [with_text(read_object(Symbol(label[0], ink), {}), label[1])]
    links = tuple(read_links(document, symbols))
    page = replace(page, objects=tuple(objects), links=links, subset=read_subset(document))
    return _with_source(page, Keeper(document, strokes, symbols)) if file.wants_source else page


def _with_source(page: InkLabels, keeper: Keeper) -> InkLabels:
    """Add all else that the file says. inkapp's own annotations prevail over that."""
    sheet = keeper.sheet()
    sheet.is_implied = bool(page.objects) and not keeper.groups
    groups = [Group(0)] if sheet.is_implied else keeper.groups
    chart = Flowchart(sheet.notes, groups)
    sheet.chart_ids = chart.cited
    is_whole = page.partial or is_fully_labelled(page.drawing)
    sheet.has_loose_ink = bool(page.objects) and not is_whole
    objects = tuple(
        with_text(each, chart.text(index)).but(source=as_fields(groups[index]))
        for index, each in enumerate(page.objects)
    )
    annotated = {link[:2] for link in page.links}
    links = (*page.links, *(link for link in chart.links() if link[:2] not in annotated))
    unread = {UNREAD: {FORMAT: [_OWN_NOTES]}} if sheet.notes else {}
    return replace(page, objects=objects, links=links, source={**as_fields(sheet), **unread})


def _read_strokes(document: Document) -> dict[Element, Stroke]:
    """Traces that share a format are decoded together, as most of the cost is for each call."""
    limits.check_page(sum(each.get("type") != "penUp" for each in document.root.iter("trace")), 0)
    traces = dict(_traces(Formats(document), document.root, _initial_format(document)))
    not_ink = _uncited_definitions(document)
    batches: dict[TraceFormat, dict[Element, _Trace]] = defaultdict(dict)
    points = values = 0
    for number, (trace, channels) in enumerate(traces.items(), start=1):
        text = (trace.text or "").strip()
        if text and trace.get("type") != "penUp" and trace not in not_ink:
            text = text.removesuffix(",")
            batches[channels][trace] = own = _Trace(number, text, text.count(",") + 1)
            points += own.points
            values += own.points * len(channels)
    limits.check_page(0, points)
    limits.check_count(values, limits.MOST_VALUES, "values")
    steps = (each.step for channels in batches for each in channels if each.name == "X")
    unit = next(filter(None, steps), None)
    strokes: dict[Element, Stroke] = {}
    for channels, batch in batches.items():
        strokes.update(zip(batch, _strokes(list(batch.values()), channels, unit), strict=True))
    return {trace: strokes[trace] for trace in traces if trace in strokes}


def _initial_format(document: Document) -> TraceFormat:
    """Some files define their only format and never refer to it."""
    declared = list(document.root.iter("traceFormat"))
    if len(declared) != 1:
        return DEFAULT_FORMAT
    return read_format(declared[0], document.root.find(".//inkSource"))


def _traces(
    formats: Formats, parent: Element, current: TraceFormat
) -> Iterator[tuple[Element, TraceFormat]]:
    """Yield each trace with its format. A format or context holds for the siblings after it."""
    for child in parent:
        match child.tag:
            case "trace":
                yield child, formats.cited(child) or current
            case "traceGroup" | "definitions":
                yield from _traces(formats, child, formats.cited(child) or current)
            case "context" if parent.tag != "definitions":
                current = formats.of_context(child) or current
            case "traceFormat" if parent.tag != "definitions":
                current = read_format(child)


def _uncited_definitions(document: Document) -> set[Element]:
    """A trace among the definitions is on the page only if a view puts it there."""
    hidden = set(document.root.iterfind("definitions//trace"))
    views = document.root.iter("traceView") if hidden else ()
    for target in {document.target(view, "traceDataRef", "trace", "traceGroup") for view in views}:
        if target is not None:
            cited = list(target.iter("trace"))
            document.spend(len(cited))
            hidden.difference_update(cited)
    return hidden


def _strokes(traces: Sequence[_Trace], formats: TraceFormat, unit: float | None) -> list[Stroke]:
    """Bring X and Y to `unit` millimetres a step, since devices sample the two axes unequally."""
    table = _table(traces, formats)
    bounds = [0, *accumulate(each.points for each in traces)]
    points = np.empty((len(table), 2))
    for each, values in zip(formats, table.T, strict=True):
        if each.name in _AXES:
            scale = each.step / unit if each.step and unit else 1
            with np.errstate(over="ignore", invalid="ignore"):
                points[:, _AXES.index(each.name)] = values * (scale * each.direction)
    if not (sound := np.abs(points) <= limits.MOST_COORDINATE).all():
        trace = traces[bisect(bounds, int(sound.argmin()) // 2) - 1]
        raise InkappError(f"trace {trace.number} has {limits.NOT_FINITE}. Correct or remove it.")

    # X and Y are kept as channels only if they say something that the points do not.
    plain = all(each.properties.keys() <= {"type"} for each in formats if each.name in _AXES)
    channels: list[dict[str, Channel]] = [{} for _ in traces]
    for each, values in zip(formats, table.T, strict=True):
        if not (plain and each.name in _AXES):
            for index in np.flatnonzero(np.logical_or.reduceat(~np.isnan(values), bounds[:-1])):
                own = values[bounds[index] : bounds[index + 1]].copy()
                channels[index][each.name] = Channel(own, each.properties)
    spans = zip(pairwise(bounds), channels, strict=True)
    return [Stroke(points[start:stop], own) for (start, stop), own in spans]


def _table(traces: Sequence[_Trace], formats: TraceFormat) -> Floats:
    text = ",".join(each.text for each in traces)
    if len(text) > limits.MOST_VALUES:
        limits.check_count(limits.count_numbers(text), limits.MOST_VALUES, "values")
    if (table := decode_plain(text, formats)) is not None:
        return table
    tables = []
    for trace in traces:
        try:
            tables.append(decode(trace.text, formats))
        except InkappError as error:
            raise InkappError(f"trace {trace.number} {error}. Correct or remove it.") from error
    return np.concatenate(tables)


class _SymbolReader:
    """The reader of symbols: innermost groups with a truth. Those around them only wrap them."""

    def __init__(self, document: Document, whole: Mapping[Element, Piece]) -> None:
        self._document = document
        self._whole = whole

    def symbols(self, parent: Element) -> dict[Element, Symbol]:
        found: dict[Element, Symbol] = {}
        for group in (child for child in parent if child.tag in GROUPS):
            if inner := self.symbols(group):
                found |= inner
            elif (name := class_of(group)) is not None and (pieces := self._pieces(group)):
                found[group] = Symbol(name, pieces)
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
            target = self._document.target(element, "traceDataRef", "trace", *GROUPS)
            if element in self._whole:
                pieces.append(self._whole[element])
            elif target is not None and target in self._whole:
                pieces.append(_cited_part(element, self._whole[target]))
            elif target is not None and target.tag in GROUPS:
                if "from" in element.attrib or "to" in element.attrib:
                    raise InkappError("a traceView cites part of a group. Cite its traces instead.")
                self._document.spend(len(list(target.iter())))
                waiting.append(target)
            elif element.tag in GROUPS:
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


READER = InkReader(_detect, _read, (".inkml",))
