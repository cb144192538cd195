"""Keeps the curves of symbols true to their ink, as that is moved, erased or taken from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from inkapp.arrays import Floats
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.geometry.shapes.refitting import curve_through
from inkapp.ink.diagram.parts import Form, Segment, joined
from inkapp.ink.strokes import Stroke
from inkapp.project.objects import InkObject
from inkapp.project.pieces import InkSet, Pieces

Shift = tuple[float, float]

_MOST_TILT = 0.1
"""A level segment becomes slanted if it is bent to a steeper slope than this."""


def follow(
    symbols: Iterable[InkObject],
    chosen: InkSet,
    shift: Shift | None,
    renumber: Callable[[Pieces], Pieces],
    strokes: Sequence[Stroke],
) -> tuple[InkObject, ...]:
    """Bring symbols up to date after the chosen ink has moved, or with no shift, has left them.

    `renumber` says what old pieces are among the new `strokes`. A fitted symbol that changes shape
    is fitted again. A tidied one goes back to its ink if any of its segments is torn.
    """
    followed = []
    for symbol in symbols:
        if not (pieces := renumber(symbol.pieces)):
            continue
        kept = symbol
        if pieces != symbol.pieces or symbol.segments:
            segments = _segments(symbol.segments, chosen, shift, renumber)
            kept = symbol.but(pieces=pieces, segments=segments)
        if not symbol.curves or not chosen.inside(symbol.pieces):
            followed.append(kept)
        elif shift and not chosen.outside(symbol.pieces):
            followed.append(replace(kept, curves=tuple(_moved(c, shift) for c in symbol.curves)))
        elif symbol.is_fitted:
            followed.append(fitted(kept, symbol.curves[0].kind, strokes))
        else:
            followed.append(replace(kept, curves=joined(segments)))
    return tuple(followed)


def fitted(symbol: InkObject, kind: CurveKind, strokes: Sequence[Stroke]) -> InkObject:
    """Give a symbol the curve of this kind that is nearest to all its ink, if there is one."""
    curve = curve_through(kind, np.concatenate([each.points(strokes) for each in symbol.pieces]))
    return replace(symbol, curves=(curve,) if curve else (), segments=())


def warped(
    symbol: InkObject, place: Callable[[Floats], Floats], strokes: Sequence[Stroke]
) -> InkObject:
    """Bring a symbol's curves along with its ink, each point of which has gone to a new `place`."""

    def follow(segment: Segment) -> Segment:
        curves = {form: replace(c, points=place(c.points)) for form, c in segment.curves.items()}
        short, long = np.sort(np.ptp(curves[segment.form].points, axis=0))
        if segment.form is not Form.LEVEL or segment.is_overruled or short <= _MOST_TILT * long:
            return replace(segment, curves=curves)
        # The shares follow too, or the new form would pass for the user's choice.
        level, slanted = segment.shares[Form.LEVEL], segment.shares[Form.SLANTED]
        shares = {**segment.shares, Form.LEVEL: slanted, Form.SLANTED: level}
        return replace(segment, curves=curves, shares=shares, form=Form.SLANTED)

    if symbol.is_fitted:
        return fitted(symbol, symbol.curves[0].kind, strokes)
    segments = tuple(map(follow, symbol.segments))
    return symbol.but(segments=segments, curves=joined(segments))


def _segments(
    segments: Iterable[Segment],
    chosen: InkSet,
    shift: Shift | None,
    renumber: Callable[[Pieces], Pieces],
) -> tuple[Segment, ...]:
    kept = []
    for segment in segments:
        ink = (segment.piece,)
        if not chosen.inside(ink):
            kept.append(replace(segment, piece=renumber(ink)[0]))
        elif chosen.outside(ink):
            return ()
        elif shift:
            curves = {form: _moved(curve, shift) for form, curve in segment.curves.items()}
            kept.append(replace(segment, piece=renumber(ink)[0], curves=curves))
    return tuple(kept)


def _moved(curve: Curve, shift: Shift) -> Curve:
    return replace(curve, points=curve.points + np.array(shift))
