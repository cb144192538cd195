"""inkapp's own JSON Lines: one drawing a line, with all that is known of it."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Literal

import numpy as np
from msgspec import UNSET, Meta, Raw, Struct, UnsetType, field
from msgspec.json import encode

from inkapp.errors import InkappError
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink import limits
from inkapp.formats.ink.brushes import brush
from inkapp.formats.ink.lines import line_reader
from inkapp.formats.ink.parsing import parse_json
from inkapp.formats.review import UNKNOWN_CONFIDENCE, awaits_review, score_of, scored
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.ink.diagram.parts import Link, LinkKind, Role
from inkapp.ink.strokes import Brush, Channel, Piece, Stroke
from inkapp.project.attributes import Value
from inkapp.project.objects import InkObject, Origin, SourceFields, Traits
from inkapp.project.organising.item_edits import is_title

_FORMAT = "jsonl"

_Point = tuple[float, float]


class _Channel(Struct):
    """A channel of a stroke, with null where a value is unknown."""

    values: list[float | None]
    properties: dict[str, str] = {}


class _Stroke(Struct):
    """A stroke, whose points are parsed only once they have been counted."""

    points: Raw
    channels: dict[str, _Channel] = {}
    brush: Brush | UnsetType = UNSET


class _Curve(Struct):
    """A curve that a symbol was tidied or fitted to."""

    kind: CurveKind
    points: Annotated[list[_Point], Meta(min_length=2, max_length=3)]


class _Symbol(Struct):
    """A symbol. Only a suggestion is written with `unreviewed` and `confidence`."""

    class_name: Annotated[str, Meta(min_length=1)] = field(name="class")
    ranges: Annotated[list[Piece], Meta(min_length=1)]
    origin: Origin = Origin.IMPORT
    unreviewed: bool | UnsetType = UNSET
    confidence: float | UnsetType = UNSET
    attributes: dict[str, Value] = {}
    curves: list[_Curve] = []


class _Link(Struct):
    """A link between symbols, which count from 0."""

    symbol: int
    kind: LinkKind
    other: int | None


class _Record(Struct, kw_only=True):
    """One line of the file."""

    format: Literal["inkapp-ink"]
    version: Literal[1] = 1
    name: str = ""
    unreviewed: bool | UnsetType = UNSET
    partial: bool | UnsetType = UNSET
    writer: str | None = None
    tags: list[str] = []
    strokes: list[_Stroke]
    symbols: list[_Symbol] = []
    links: list[_Link] = []
    roles: dict[str, Role] = {}


def _encode(labels: InkLabels, place: Place, _: Classes) -> Encoded:
    name = f"{place.subset or 'data'}.jsonl"
    return Encoded({}, lines={name: _serialise(labels, str(place.stem))})


def _serialise(labels: InkLabels, name: str) -> bytes:
    """Return one line, with its end."""
    record = _Record(
        format="inkapp-ink",
        name=name,
        unreviewed=awaits_review(labels) or UNSET,
        partial=labels.leaves_ink_out or UNSET,
        writer=labels.writer,
        tags=list(labels.tags),
        strokes=list(map(_stroke_record, labels.strokes)),
        symbols=list(map(_symbol_record, labels.objects)),
        links=[_Link(*link) for link in labels.links],
        roles=dict(labels.roles),
    )
    try:
        line = encode(record)
    except UnicodeEncodeError as error:
        raise InkappError(f"{error.object!r} is not valid Unicode. Type it again.") from error
    for end in "\x85\u2028\u2029":  # JSON allows them, but str.splitlines would cut there.
        line = line.replace(end.encode(), b"\\u%04x" % ord(end))
    return line + b"\n"


def _parse(line: bytes) -> InkLabels:
    record = parse_json(line, _Record)
    points = sum(bytes(each.points).count(b"[") - 1 for each in record.strokes)
    limits.check_page(len(record.strokes), points)
    strokes = tuple(map(_stroke, record.strokes))
    symbols = tuple(_symbol(each, strokes) for each in record.symbols)
    links = tuple(Link(each.symbol, each.kind, each.other) for each in record.links)
    ends = {end for link in links for end in (link.symbol, link.other) if end is not None}
    if not ends <= set(range(len(symbols))):
        raise InkappError("a link names a symbol that is not there. Count symbols from 0.")
    tags, accepted, partial = (
        tuple(record.tags),
        record.unreviewed is not True,
        record.partial is True,
    )
    labels = InkLabels(
        strokes, symbols, record.writer, links, record.roles, tags, accepted, partial
    )
    return replace(labels, source={_FORMAT: {"name": record.name}}) if record.name else labels


def line_name(source: SourceFields) -> PurePosixPath | None:
    """Return the name that a drawing's line gave it, if that can be the relative path of a file."""
    parts = source.get(_FORMAT, {}).get("name", "").split("/")
    return PurePosixPath(*parts) if all(map(is_title, parts)) else None


def _stroke_record(stroke: Stroke) -> _Stroke:
    channels = {
        name: _Channel(each.values.tolist(), dict(each.properties))
        for name, each in stroke.channels.items()
    }
    return _Stroke(Raw(encode(stroke.points.tolist())), channels, stroke.brush or UNSET)


def _symbol_record(each: InkObject) -> _Symbol:
    score = score_of(each)
    return _Symbol(
        each.class_name,
        [Piece(*map(int, piece)) for piece in each.pieces],
        each.origin,
        unreviewed=UNSET if score is None else True,
        confidence=UNSET if score is None else score,
        attributes=dict(each.traits.attributes),
        curves=[_Curve(curve.kind, curve.points.tolist()) for curve in each.curves],
    )


def _stroke(record: _Stroke) -> Stroke:
    points = np.array(parse_json(record.points, list[_Point]))
    if not len(points) or any(len(each.values) != len(points) for each in record.channels.values()):
        raise InkappError("a stroke is empty, or a channel lacks a value for a point. Correct it.")
    channels = {
        name: Channel(np.array(each.values, float), each.properties)
        for name, each in record.channels.items()
    }
    if (given := record.brush) is UNSET:
        return Stroke(points, channels)
    pen = brush(given.width, given.colour or "", given.opacity, given.swell)
    return Stroke(points, channels, pen)


def _symbol(record: _Symbol, strokes: tuple[Stroke, ...]) -> InkObject:
    for stroke, start, stop in record.ranges:
        if not (0 <= stroke < len(strokes) and 0 <= start < stop <= len(strokes[stroke].points)):
            raise InkappError(
                f"the range {[stroke, start, stop]} is outside the ink. "
                "Give a stroke, a start and a stop, from 0 and half-open."
            )
    each = InkObject(
        record.class_name,
        tuple(record.ranges),
        origin=record.origin,
        traits=Traits(attributes=tuple(sorted(record.attributes.items()))),
        curves=tuple(Curve(curve.kind, np.array(curve.points)) for curve in record.curves),
    )
    if record.confidence is UNSET:
        return scored(each, UNKNOWN_CONFIDENCE) if record.unreviewed is True else each
    is_suggested = record.confidence < 1 if record.unreviewed is UNSET else record.unreviewed
    return scored(each, record.confidence) if is_suggested else each


READER = line_reader(re.compile(rb'"format"\s*:\s*"inkapp-ink"'), _parse)
WRITER = Writer(_encode, holds=tuple(Feature), has_lines=True)
