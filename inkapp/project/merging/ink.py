"""Knowing a stroke again after it was moved or cut, so that a colleague's labels follow it.

A stroke's subject is a digest of the samples that it first had. Its parts keep their places among
those, and a `Range` counts them likewise.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from inkapp.arrays import Floats
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.facts import Details, Fact, Facts, Ink, Part, Range, Topic, digest
from inkapp.project.store.database import Row
from inkapp.project.store.strokes import Geometry

_ROUNDING = 1e-9
"""How far a move can change the steps between points, as a share of their coordinates."""


class Placed(NamedTuple):
    """A stroke of a page, as a part of the one that was first drawn."""

    subject: str
    part: Part


class Layout:
    """The strokes of a page by their rows or their indices, and ranges as pieces of them."""

    def __init__(self, strokes: Mapping[int, Placed]) -> None:
        self.strokes = strokes
        self._parts = defaultdict[str, list[tuple[int, int, Part]]](list)
        for place, (key, (subject, part)) in enumerate(strokes.items()):
            self._parts[subject].append((place, key, part))

    def ranges(self, geometry: Geometry) -> list[Range]:
        placed = ((self.strokes[key], a, b) for key, a, b in geometry if key in self.strokes)
        return joined((s, part.start + a, part.start + b) for (s, part), a, b in placed)

    def geometry(self, ranges: Iterable[Range]) -> Geometry:
        """Leave out what is not on the page."""
        pieces = sorted(
            (place, key, max(start, part.start) - part.start, min(stop, part.stop) - part.start)
            for subject, start, stop in ranges
            for place, key, part in self._parts.get(subject, ())
        )
        return [[key, start, stop] for _, key, start, stop in pieces if start < stop]


def joined(ranges: Iterable[Range]) -> list[Range]:
    """Sort ranges, and join those that touch."""
    found: list[Range] = []
    for subject, start, stop in sorted(ranges):
        if found and found[-1][0] == subject and start <= found[-1][2]:
            found[-1] = subject, found[-1][1], max(stop, found[-1][2])
        else:
            found.append((subject, start, stop))
    return found


def has_points(ink: object, start: int, stop: int) -> bool:
    runs = joined(("", p.start, p.stop) for p in ink.parts) if isinstance(ink, Ink) else ()
    return any(first <= start and stop <= last for _, first, last in runs)


def in_order(facts: Facts) -> list[Placed]:
    """List the strokes of these facts as they were drawn."""
    inks = ((d.order, f.subject, f.value) for f, d in facts.items() if isinstance(f.value, Ink))
    ordered = sorted(inks, key=lambda each: each[:2])
    return [Placed(subject, part) for _, subject, ink in ordered for part in ink.parts]


def read_ink(
    rows: Collection[Row], before: Facts, former: Facts, blobs: Blobs
) -> tuple[Facts, Layout]:
    """Give each stroke the subject of the one that it was `before`, or else a new one.

    Undo may also have brought back one of the `former` facts, which no longer held.
    """
    ordered = sorted(rows, key=lambda row: (row["position"], row["id"]))
    samples = {row["id"]: blobs.of_stroke(row["samples"], row["channels"]) for row in ordered}
    unclaimed = defaultdict[str, list[Placed]](list)
    for each in reversed(in_order(before)):
        unclaimed[each.part.samples].append(each)
    placed = {key: unclaimed[name].pop() for key, name in samples.items() if unclaimed.get(name)}
    orders = {f.subject: d for f, d in before.items() if f.topic is Topic.INK}
    vanished = {each for some in unclaimed.values() for each in some}
    restored = _restored(samples, placed, former)
    placed |= restored
    back = {each.subject for each in restored.values()}
    orders = {f.subject: d for f, d in former.items() if f.subject in back} | orders
    vanished = {each for each in vanished if not _overlaps(each, restored.values())}
    remains = _Remains([each for each in in_order(before) if each in vanished], blobs)
    new: list[Row] = []
    for row in (row for row in ordered if row["id"] not in placed):
        points = blobs.stroke(name := samples[row["id"]]).points
        if (found := remains.claim(name, points)) is None:
            found = Placed(unused_name(name, orders), Part(0, len(points), name))
            orders[found.subject] = Details()
            new.append(row)
        placed[row["id"]] = found
    # Strokes that came together stay together, whatever a colleague drew meanwhile.
    batch = digest("".join(samples[row["id"]] for row in new).encode())
    for row in new:
        order = float(new[0]["position"]), batch, float(row["position"])
        orders[placed[row["id"]].subject] = Details(order=order)
    parts = defaultdict[str, list[Part]](list)
    for subject, part in placed.values():
        parts[subject].append(part)
    facts = {
        Fact(Topic.INK, subject, Ink(tuple(sorted(some, key=lambda p: p.start)))): orders[subject]
        for subject, some in parts.items()
    }
    return facts, Layout({key: placed[key] for key in samples})


def _restored(
    samples: Mapping[int, str], placed: Mapping[int, Placed], former: Facts
) -> dict[int, Placed]:
    """Place the other strokes that are just as a part once was, if that is not on the page."""
    known, taken = defaultdict[str, list[Placed]](list), defaultdict[str, list[Placed]](list)
    inks = ((f.subject, f.value) for f in former if isinstance(f.value, Ink))
    for each in sorted({Placed(s, part) for s, ink in inks for part in ink.parts}, key=_span):
        known[each.part.samples].append(each)
    for each in placed.values() if known else ():
        taken[each.subject].append(each)
    found = {}
    for key, name in samples.items():
        free = (each for each in known.get(name, ()) if not _overlaps(each, taken[each.subject]))
        if key not in placed and (first := next(free, None)):
            found[key] = first
            taken[first.subject].append(first)
    return found


def _span(each: Placed) -> Range:
    return each.subject, each.part.start, each.part.stop


def _overlaps(each: Placed, others: Iterable[Placed]) -> bool:
    subject, start, stop = _span(each)
    return any(s == subject and a < stop and start < b for s, a, b in map(_span, others))


def unused_name(name: str, taken: Container[str]) -> str:
    names = (f"{name}+{number}" if number else name for number in count())
    return next(each for each in names if each not in taken)


class _Remains:
    """The strokes that have vanished, of which new ones may be moved or cut parts."""

    def __init__(self, vanished: Sequence[Placed], blobs: Blobs) -> None:
        self._points = {each: blobs.stroke(each.part.samples).points for each in vanished}
        self._claimed = {each: np.zeros(len(p), bool) for each, p in self._points.items()}

    def claim(self, samples: str, points: Floats) -> Placed | None:
        """Prefer a part that lies where it did, then a whole stroke. A dot is like any point."""
        if not self._points:
            return None
        found = []
        size, tolerance = len(points), _ROUNDING * (1 + np.abs(points).max(initial=0))
        for order, (old, former) in enumerate(self._points.items()):
            if not 0 < size <= len(former):
                continue
            spans = former[size - 1 :] - former[: len(former) - size + 1]
            is_alike = np.abs(spans - (points[-1] - points[0])).max(axis=1) <= tolerance
            for start in np.flatnonzero(is_alike).tolist():
                shifts = points - former[start : start + size]
                is_moved, is_cut = bool(shifts.any()), size < len(former)
                if not (
                    np.abs(shifts - shifts[0]).max() > tolerance
                    or (is_moved and is_cut and size == 1)
                    or self._claimed[old][start : start + size].any()
                ):
                    found.append((is_moved, is_cut, order, start, old))
        if not found:
            return None
        *_, start, old = min(found)
        self._claimed[old][start : start + size] = True
        start += old.part.start
        return Placed(old.subject, Part(start, start + size, samples))
