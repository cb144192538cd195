"""Paints lines of ink."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtGui import QColor, QPainter

from inkapp.arrays import Floats
from inkapp.gui.canvas.geometry import (
    on_screen,
    paint_track,
)
from inkapp.gui.canvas.view import View
from inkapp.ink.strokes import Piece, Stroke

PRESSURE = "F"
LIGHTEST, HEAVIEST = 0.45, 1.55
"""The width of ink with no pressure and with full pressure, relative to a mouse's."""
WIDTH_STEP = 0.4
"""Widths are rounded to this many pixels, so that a stroke takes a few calls to paint."""


def paint_line(
    painter: QPainter, points: Floats, colour: QColor, width: float, pressure: Floats | None = None
) -> None:
    """Paint (n, 2) screen points as a line, which swells with (n,) pressures from 0 to 1."""
    if pressure is None:
        paint_track(painter, points, colour, width)
        return
    steps = np.ceil(width * (LIGHTEST + (HEAVIEST - LIGHTEST) * pressure) / WIDTH_STEP)
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(steps)) + 1), len(points)]):
        paint_line(painter, points[start : stop + 1], colour, steps[start] * WIDTH_STEP)


def paint_piece(
    painter: QPainter, view: View, stroke: Stroke, piece: Piece, colour: QColor, width: float
) -> None:
    """Paint a piece as ink, up to the start of the next so that no gap shows between them."""
    span = slice(piece.start, piece.stop + 1)
    pressure = _pressure(stroke) if width > 1 else None
    points = on_screen(stroke.points[span], view)
    paint_line(painter, points, colour, width, None if pressure is None else pressure[span])


def paint_band(
    painter: QPainter,
    view: View,
    strokes: Sequence[Stroke],
    pieces: Iterable[Piece],
    colour: QColor,
    width: float,
) -> None:
    """Paint pieces at an even width, as a highlighter would."""
    for piece in pieces:
        paint_line(painter, on_screen(piece.points(strokes), view), colour, width)


def _pressure(stroke: Stroke) -> Floats | None:
    """Scale the recorded pressure to 0-1, by its stated maximum or else by the stroke's own."""
    channel = stroke.channels.get(PRESSURE)
    if channel is None or not np.isfinite(channel.values).all():
        return None
    stated = channel.properties.get("max", "")
    full = max(channel.values.max(), int(stated) if stated.isdecimal() else 1)
    scaled: Floats = (channel.values / full).clip(0, 1)
    return scaled
