"""Moving ink in a diagram, where a node takes its text and the ends of its connectors along."""

from collections.abc import Mapping

import numpy as np

from inkapp.ink.diagram.following import Warp, followers
from inkapp.ink.diagram.parts import ENDS_ON
from inkapp.project.edits import review, stroke_edits
from inkapp.project.ink_page import InkPage
from inkapp.project.pieces import InkSet, Pieces, ink_of, renumbered


def move(page: InkPage, pieces: Pieces, dx: float, dy: float) -> tuple[InkPage, Pieces]:
    """Return the page after the move, and where this ink is among its strokes.

    A node that is moved by itself is confirmed. What follows is only held, so that the model leaves
    it as it is. Locked, hidden and partly selected symbols do not follow.
    """
    ink, symbols = InkSet(pieces), () if page.scatter else page.symbols
    touched = {each.id for each in ink.touched(symbols)}
    moved = [n for n, s in enumerate(symbols) if s.id in touched and not ink.outside(s.pieces)]
    found = followers(page.diagram_of(symbols), moved, np.array([dx, dy]))
    free = {n for n, s in enumerate(symbols) if not (s.id in touched or s.traits.protection)}
    carried = [symbols[n] for n in found.carried & free]
    warps = {symbols[n].id: warp for n, warp in found.warped.items() if n in free}
    if carried or warps:
        page = page.hold({*warps, *(each.id for each in carried), *(symbols[n].id for n in moved)})
    if len(touched) == len(moved) == 1:
        node = symbols[moved[0]]
        if node.class_name and page.role_of(node) in ENDS_ON:
            page = review.confirm(page, {node.id})
    together = InkSet((*pieces, *ink_of(carried).pieces))
    landed = stroke_edits.split_off(page.strokes, together, (dx, dy)).follow(pieces)
    return _warped(stroke_edits.move(page, together.pieces, dx, dy), warps, landed)


def _warped(page: InkPage, warps: Mapping[int, Warp], landed: Pieces) -> tuple[InkPage, Pieces]:
    """Each warp may split strokes, and so renumber those that have `landed`."""
    before = page.strokes
    for symbol, warp in warps.items():
        page = stroke_edits.warp(page, symbol, warp)
    return page, renumbered(landed, before, page.strokes) or ()
