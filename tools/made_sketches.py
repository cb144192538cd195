"""Labelled pen drawings, printed on made paper, photographed and traced."""

from dataclasses import replace

import cv2
import numpy as np

from inkapp.image.labelled import Rgb
from inkapp.ink.rendering import render
from inkapp.ink.strokes import PAPER, Drawing, Piece, Stroke, Symbol
from inkapp.ink.tracing.labels import labelled_like
from inkapp.tasks.tracing import trace_picture
from tools.made_photographs import photographed

SIDES, PEN_WIDTHS = (800, 1500), (1, 2, 2, 3)


def printed(
    drawing: Drawing, random: np.random.Generator, paper: str | None = None
) -> tuple[Rgb, Drawing]:
    """Return a photograph of the drawing, and the drawing in its pixels."""
    picture = render(drawing, int(random.uniform(*SIDES)), int(random.choice(PEN_WIDTHS)))
    rgb, homography = photographed((255 - picture.rgb[..., 0]) / np.float32(235), random, paper)
    strokes = (
        Stroke(cv2.perspectiveTransform(each.points[None] - 0.5, homography)[0] + 0.5)
        for each in picture.drawing.strokes
    )
    return rgb, replace(drawing, strokes=tuple(strokes))


def printed_and_traced(
    drawing: Drawing, random: np.random.Generator, paper: str | None = None
) -> tuple[Drawing, Drawing]:
    """Return the labelled tracing, whose other strokes are paper, and the drawing in its pixels."""
    rgb, original = printed(drawing, random, paper)
    traced = labelled_like(trace_picture(rgb), original, reach=max(rgb.shape) / 250)
    drawn = {piece.stroke for symbol in traced.symbols for piece in symbol.pieces}
    others = (Piece(n, 0, len(s.points)) for n, s in enumerate(traced.strokes) if n not in drawn)
    paper_symbols = [Symbol(PAPER, pieces)] if (pieces := tuple(others)) else []
    return replace(traced, symbols=(*traced.symbols, *paper_symbols)), original
