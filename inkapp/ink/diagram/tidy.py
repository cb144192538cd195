"""Deciding whether each segment of some ink was meant to be level or upright, slanted or curved."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from inkapp.arrays import Complexes, Floats
from inkapp.geometry.curve import Curve, CurveKind
from inkapp.inference.sampling.reversible_jump import model_shares
from inkapp.ink.diagram.parts import Form, Segment, likeliest
from inkapp.ink.graph.fragments import find_corners
from inkapp.ink.strokes import Piece, Stroke, merge_pieces

SAMPLES = 12
"""Every segment is judged on this many: dense samples would always vote for the richest form."""

WOBBLE = 0.095
SPREADS = np.array([1.0, 0.45, 0.3])
"""A hand's noise, and the priors of offset, slope and bend, in half lengths of the segment."""

# Shares of the size of the ink.
TOLERANCE = 0.03
TREMOR = 0.006
HOOK = 0.05
"""Shorter flicks at the ends of a stroke are ignored, and corners are judged over this reach."""

SHARP = np.radians(48)
MOST_BULGE = 0.3
"""A parabola stands for an arc whose height is up to this share of its chord."""

_ALONG = np.linspace(-1, 1, SAMPLES)
_BASIS = np.column_stack([np.ones(SAMPLES), _ALONG, _ALONG**2 - np.mean(_ALONG**2)])


def tidy(strokes: Sequence[Stroke], pieces: Sequence[Piece]) -> tuple[Segment, ...]:
    """Cut one symbol's ink at its corners, and give each segment its most probable form."""
    pieces = merge_pieces(pieces)
    if not pieces:
        return ()
    whole = _size(np.concatenate([piece.points(strokes) for piece in pieces]))
    segments = []
    for piece in pieces:
        path = piece.points(strokes) @ np.array([1, 1j])
        size = min(whole, 2 * _size(piece.points(strokes)))  # A long arrow keeps its small head.
        for start, stop in pairwise(breaks_of(path, size)):
            end = stop + 1 if stop + 1 == len(path) else stop
            part = Piece(piece.stroke, piece.start + start, piece.start + end)
            segments.append(_judge(part, path[start : stop + 1], whole))
    return tuple(segments)


def breaks_of(path: Complexes, size: float) -> list[int]:
    """List the ends and corners of a path of complex points, and where a long curve is divided."""
    points, last = np.column_stack([path.real, path.imag]), len(path) - 1
    found = find_corners(points, np.array([0, len(path)]), np.array([TOLERANCE * size]))
    travelled, reach = _travelled(path), HOOK * size
    inner = np.flatnonzero(found & (travelled > reach) & (travelled < travelled[-1] - reach))
    before, after = (np.interp(travelled[inner] + way, travelled, path) for way in (-reach, reach))
    turns = np.abs(np.angle((after - path[inner]) * (path[inner] - before).conj()))
    breaks = [0, *inner.tolist(), last]
    for index in np.argsort(turns, kind="stable")[: np.sum(turns < SHARP)]:
        at = breaks.index(inner[index])
        if _is_one_segment(path[breaks[at - 1] : breaks[at + 1] + 1], TOLERANCE * size):
            del breaks[at]
    return breaks


def _is_one_segment(path: Complexes, tolerance: float) -> bool:
    _, half, across = _own_frame(path)
    fitted = _BASIS @ _coefficients(across)
    misfit = np.abs(across - fitted).max() * abs(half)
    is_simple = _travelled(path)[-1] < 1.3 * 2 * abs(half) and np.ptp(fitted) < 2 * MOST_BULGE
    return bool(is_simple and misfit < 0.6 * tolerance)


def form_shares(path: Complexes, tremor: float, tilt_weight: float = 1) -> dict[Form, float]:
    """Return each form's posterior share. `tremor` is the noise that even a short path has."""
    _, half, across = _own_frame(path)
    noise = np.hypot(WOBBLE, tremor / abs(half)) if half else WOBBLE
    # Adding the chord's tilt makes the constant model a line along the page's nearer axis.
    shares = model_shares(_BASIS, across + tilt_weight * _tilt(half) * _ALONG, noise, SPREADS)
    return dict(zip(Form, shares.tolist(), strict=True))


def _tilt(chord: complex) -> float:
    return float((np.angle(chord) + np.pi / 4) % (np.pi / 2) - np.pi / 4)


def _judge(piece: Piece, path: Complexes, size: float) -> Segment:
    middle, half, across = _own_frame(path)
    tilt, shares = _tilt(half), form_shares(path, TREMOR * size)
    offset, slope, _ = _coefficients(across)
    centre, ends = middle + 1j * half * offset, np.array([-1, 1])
    axis = np.round(np.exp(1j * (np.angle(half) - tilt)))
    bulge = across @ (1 - _ALONG**2) / np.sum((1 - _ALONG**2) ** 2)
    curves = {
        Form.LEVEL: _curve(CurveKind.LINE, centre + ends * axis * abs(half) * np.cos(tilt)),
        Form.SLANTED: _curve(CurveKind.LINE, centre + ends * half * (1 + 1j * slope)),
        Form.CURVED: _curve(CurveKind.BEND, middle + half * np.array([-1, 2j * bulge, 1])),
    }
    return Segment(piece, shares, curves, likeliest(shares))


def _own_frame(path: Complexes) -> tuple[complex, complex, Floats]:
    """Return the chord's middle and half, and the path's distance from it at even steps."""
    middle, half = (path[0] + path[-1]) / 2, (path[-1] - path[0]) / 2
    if not half:
        return middle, half, np.zeros(SAMPLES)
    local = (path - middle) / half
    return middle, half, np.interp(_ALONG, np.maximum.accumulate(local.real), local.imag)


def _coefficients(across: Floats) -> Floats:
    return np.asarray(across @ _BASIS / (_BASIS**2).sum(axis=0))


def _size(points: Floats) -> float:
    return float(np.hypot(*np.ptp(points, axis=0)))


def _travelled(path: Complexes) -> Floats:
    return np.cumsum(np.abs(np.diff(path, prepend=path[0])))


def _curve(kind: CurveKind, path: Complexes) -> Curve:
    return Curve(kind, np.column_stack([path.real, path.imag]))
