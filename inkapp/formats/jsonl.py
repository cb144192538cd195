"""inkapp's own JSON Lines: one drawing a line, with all that is known of it."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Raw, Struct, field
from msgspec.json import encode

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import limits
from inkapp.formats.ink.parsing import parse_json
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Diagram, Link, LinkKind, Role
from inkapp.ink.strokes import Channel, Drawing, Piece, Stroke, Symbol
from inkapp.project.objects import Origin, Traits

_Point = tuple[float, float]


class _Channel(Struct):
    values: list[float | None]
    properties: dict[str, str] = {}


class _Stroke(Struct):
    """The points are parsed only once they have been counted."""

    points: Raw
    channels: dict[str, _Channel] = {}


class _Curve(Struct):
    kind: CurveKind
    points: Annotated[list[_Point], Meta(min_length=2, max_length=3)]


class _Symbol(Struct):
    class_name: Annotated[str, Meta(min_length=1)] = field(name="class")
    ranges: Annotated[list[Piece], Meta(min_length=1)]
    origin: Origin = Origin.IMPORT
    confidence: float = 1.0
    attributes: dict[str, str] = {}
    curves: list[_Curve] = []


class _Link(Struct):
    symbol: int
    kind: LinkKind
    other: int | None


class _Record(Struct, kw_only=True):
    format: Literal["inkapp-ink"]
    version: Literal[1] = 1
    name: str = ""
    writer: str | None = None
    tags: list[str] = []
    strokes: list[_Stroke]
    symbols: list[_Symbol] = []
    links: list[_Link] = []
    roles: dict[str, Role] = {}


def serialise(labels: InkLabels, name: str) -> bytes:
    """Return one line, with its end."""
    record = _Record(
        format="inkapp-ink",
        name=name,
        writer=labels.drawing.writer,
        tags=list(labels.tags),
        strokes=list(map(_stroke_record, labels.drawing.strokes)),
        symbols=[_symbol_record(labels, index) for index in range(len(labels.origins))],
        links=[_Link(*link) for link in labels.diagram.links],
        roles=dict(labels.diagram.roles),
    )
    try:
        line = encode(record)
    except UnicodeEncodeError as error:
        raise InkappError(f"{error.object!r} is not valid Unicode. Type it again.") from error
    for end in "\x85\u2028\u2029":  # JSON allows them, but str.splitlines would cut there.
        line = line.replace(end.encode(), b"\\u%04x" % ord(end))
    return line + b"\n"


def parse(line: bytes) -> InkLabels:
    record = parse_json(line, _Record)
    points = sum(bytes(each.points).count(b"[") - 1 for each in record.strokes)
    limits.check_page(len(record.strokes), points)
    strokes = tuple(map(_stroke, record.strokes))
    symbols = tuple(_symbol(each, strokes) for each in record.symbols)
    links = tuple(Link(each.symbol, each.kind, each.other) for each in record.links)
    ends = {end for link in links for end in (link.symbol, link.other) if end is not None}
    if not ends <= set(range(len(symbols))):
        raise InkappError("a link names a symbol that is not there. Count symbols from 0.")
    curves = {
        index: tuple(Curve(curve.kind, np.array(curve.points)) for curve in each.curves)
        for index, each in enumerate(record.symbols)
        if each.curves
    }
    traits = tuple(Traits(attributes=tuple(sorted(s.attributes.items()))) for s in record.symbols)
    said = {index: each.transcription for index, each in enumerate(traits) if each.transcription}
    diagram = Diagram(Drawing(strokes, symbols, record.writer), record.roles, links, said, curves)
    origins = tuple(each.origin for each in record.symbols)
    return InkLabels(diagram, origins, traits, tuple(record.tags))


def _stroke_record(stroke: Stroke) -> _Stroke:
    channels = {
        name: _Channel(each.values.tolist(), dict(each.properties))
        for name, each in stroke.channels.items()
    }
    return _Stroke(Raw(encode(stroke.points.tolist())), channels)


def _symbol_record(labels: InkLabels, index: int) -> _Symbol:
    symbol = labels.drawing.symbols[index]
    return _Symbol(
        symbol.class_name,
        [Piece(*map(int, piece)) for piece in symbol.pieces],
        labels.origins[index],
        float(symbol.confidence),
        dict(labels.traits[index].attributes),
        [_Curve(each.kind, each.points.tolist()) for each in labels.diagram.curves.get(index, ())],
    )


def _stroke(record: _Stroke) -> Stroke:
    points = np.array(parse_json(record.points, list[_Point]))
    if not len(points) or any(len(each.values) != len(points) for each in record.channels.values()):
        raise InkappError("a stroke is empty, or a channel lacks a value for a point. Correct it.")
    channels = {
        name: Channel(np.array(each.values, float), each.properties)
        for name, each in record.channels.items()
    }
    return Stroke(points, channels)


def _symbol(record: _Symbol, strokes: tuple[Stroke, ...]) -> Symbol:
    for stroke, start, stop in record.ranges:
        if not (0 <= stroke < len(strokes) and 0 <= start < stop <= len(strokes[stroke].points)):
            raise InkappError(
                f"the range {[stroke, start, stop]} is outside the ink. "
                "Give a stroke, a start and a stop, from 0 and half-open."
            )
    return Symbol(record.class_name, tuple(record.ranges), record.confidence)
