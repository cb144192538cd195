"""What an InkML file says beyond its ink and labels, kept so that it can be written again."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import TypeVar
from zlib import crc32

from msgspec import Struct, convert, to_builtins

from inkapp.formats.inkml.markup import Node
from inkapp.ink.strokes import Stroke
from inkapp.project.objects import SourceFields

FORMAT = "inkml"


class Trace(Struct, array_like=True):
    """The attributes of a <trace>, with an id among them, and the means to know its stroke."""

    attributes: dict[str, str]
    points: int
    checksum: int


class Group(Struct, omit_defaults=True):
    """A <traceGroup>: a symbol, or a wrapper that is none.

    Attributes:
        order: Its place among all the file's groups.
        parent: The `order` of the wrapper that it is in.
        notes: Its children that inkapp does not write by itself.
        leading: How many of a symbol's notes come before its ink.
        cites: The ids of a symbol's traces, in the order in which it cited them.
    """

    order: int
    parent: int | None = None
    attributes: dict[str, str] = {}
    notes: list[Node] = []
    leading: int = 0
    cites: list[str] = []


class Sheet(Struct, omit_defaults=True):
    """The rest of a file.

    Attributes:
        attributes: Those of its root.
        notes: The root's children that inkapp does not write by itself.
        group_ids: Those of all groups, so that what cites one that is gone can be told.
        chart_ids: Those of the parts of its FlowchartML that had a symbol.
        home: The wrapper for new symbols: the one that held all others.
        prefix: What its references put before an id.
        is_implied: Whether its one symbol had no group, but was a label for all of its ink.
        has_loose_ink: Whether it left ink in no symbol, without a mark that says so.
    """

    attributes: dict[str, str] = {}
    notes: list[Node] = []
    traces: list[Trace] = []
    wrappers: list[Group] = []
    group_ids: list[str] = []
    chart_ids: list[str] = []
    home: int | None = None
    prefix: str = "#"
    is_implied: bool = False
    has_loose_ink: bool = False


Kept = TypeVar("Kept", Group, Sheet)


def as_fields(kept: Group | Sheet) -> SourceFields:
    return {FORMAT: to_builtins(kept)}


def from_fields(source: SourceFields, kind: type[Kept]) -> Kept | None:
    """Give a copy, which the caller may change."""
    return convert(source[FORMAT], kind) if FORMAT in source else None


def checksum(stroke: Stroke) -> int:
    return crc32(stroke.points.astype("<f8", copy=False).tobytes())


def matched(strokes: Sequence[Stroke], traces: Sequence[Trace]) -> list[Trace | None]:
    """Find each stroke's trace: the one with its points or, if it was moved, with its place."""
    if not traces:
        return [None] * len(strokes)
    waiting: dict[tuple[int, int], list[int]] = {}
    for index, trace in reversed(list(enumerate(traces))):
        waiting.setdefault((trace.points, trace.checksum), []).append(index)
    twins = (waiting.get((len(stroke.points), checksum(stroke))) for stroke in strokes)
    found = [each.pop() if each else None for each in twins]
    free, expected = set(range(len(traces))).difference(found), 0
    for number, stroke in enumerate(strokes):
        is_free = found[number] is None and expected in free
        if is_free and traces[expected].points == len(stroke.points):
            found[number] = expected
            free.remove(expected)
        if (own := found[number]) is not None:
            expected = own + 1
    return [None if index is None else traces[index] for index in found]


def fresh_ids(letter: str, taken: Collection[str]) -> Iterator[str]:
    return (name for number in count() if (name := f"{letter}{number}") not in taken)
