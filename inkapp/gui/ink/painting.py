"""Paints lines of ink."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtGui import QBrush, QColor, QPainter

from inkapp.arrays import Floats
from inkapp.gui.canvas.geometry import (
    on_screen,
    paint_track,
    simplified,
)
from inkapp.gui.canvas.view import View
from inkapp.gui.ink.brushes import HAIRLINE, gently, shown_colour, shown_width, swelling
from inkapp.gui.theme import Colours
from inkapp.ink.strokes import Piece, Stroke

WIDTH_STEP, STEPS_IN_WIDTH = 0.4, 16
"""Widths are rounded to these pixels, or this part of a broad line, to take few calls to paint."""
FINEST = 0.75
TOLERANCE, ROUGH_TOLERANCE = 0.5, 2
"""How many pixels a halo may stray from its ink, with antialiasing and without."""


def paint_line(
    painter: QPainter, points: Floats, colour: QColor, width: float, pressure: Floats | None = None
) -> None:
    """Paint (n, 2) screen points as a line, which swells with (n,) pressures from 0 to 1."""
    if pressure is None:
        paint_track(painter, points, colour, width)
    else:
        _paint_swelling(painter, points, colour, width, gently(pressure))


def paint_piece(
    painter: QPainter, view: View, stroke: Stroke, piece: Piece, colour: QColor, width: float
) -> None:
    """Paint a piece as ink, up to the start of the next so that no gap shows between them.

    `width` is that of ink with none of its own.
    """
    span, width = slice(piece.start, piece.stop + 1), shown_width(stroke, view.scale, width)
    points = on_screen(stroke.points[span], view)
    if width <= HAIRLINE or (shares := swelling(stroke)) is None:
        paint_track(painter, points, colour, width)
    else:
        _paint_swelling(painter, points, colour, width, shares[span])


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


def paint_halo(
    painter: QPainter,
    view: View,
    stroke: Stroke,
    piece: Piece,
    brush: QBrush | QColor,
    width: float,
    margin: float,
) -> None:
    """Paint an even band that is `margin` wider than `paint_piece` would paint.

    Qt is slow over each joint of a wide line, so the points that make no difference are left out.
    """
    width, points = shown_width(stroke, view.scale, width), stroke.points[piece.start : piece.stop]
    if width > margin and (shares := swelling(stroke)) is not None:
        width *= shares[piece.start : piece.stop].max()
    is_rough = not painter.testRenderHint(QPainter.RenderHint.Antialiasing)
    corners = simplified(on_screen(points, view), ROUGH_TOLERANCE if is_rough else TOLERANCE)
    paint_track(painter, corners, brush, width + margin)


def own_colour(stroke: Stroke, look: Colours) -> QColor:
    return shown_colour(stroke.brush, look) if stroke.brush else QColor(look.text)


def _paint_swelling(
    painter: QPainter, points: Floats, colour: QColor, width: float, shares: Floats
) -> None:
    step = max(WIDTH_STEP, width / STEPS_IN_WIDTH)
    steps = np.ceil(np.maximum(width * shares, FINEST) / step)
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(steps)) + 1), len(points)]):
        paint_track(painter, points[start : stop + 1], colour, steps[start] * step)
