"""How wide a stroke's own brush shows, and in what colour, so that it reads on either paper."""

from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor

from inkapp.arrays import Floats
from inkapp.gui.theme import Colours, faded, luma, mixed
from inkapp.ink.strokes import Brush, Stroke, Swell

PRESSURE = "F"
LIGHTEST, HEAVIEST = 0.45, 1.55
"""The width of ink with no pressure and with full pressure, relative to a mouse's."""

# Widths are in screen pixels.
HAIRLINE = 1
"""Qt paints a line no wider than this many times faster."""
THINNEST, WIDEST = 1.5, 2000
BROAD = 3
"""A highlighter shows at least this wide. Among hairlines, a brush that is thinner is one too."""

SEE_THROUGH = 0.8
"""A brush with less opacity is a highlighter."""
_CONTRAST_ON_LIGHT, _CONTRAST_ON_DARK = 0.33, 0.46
"""The difference in luma from the paper at which a thin line reads, even on a halo."""
_GREYISH = 0.12
"""Red, green and blue that lie this close make no colour."""
_BLACKISH = 0.3
_FAINTEST, _STRONGEST_ON_LIGHT, _STRONGEST_ON_DARK = 0.25, 0.55, 0.4
"""A highlighter's opacity is kept within these, so that both it and the ink on it show."""


def is_highlighter(brush: Brush | None) -> bool:
    return brush is not None and brush.opacity < SEE_THROUGH


def shown_width(stroke: Stroke, scale: float, plain: float) -> float:
    """`plain` is the width of ink that has none of its own."""
    own = stroke.brush.width * scale if stroke.brush and stroke.brush.width else 0
    if not own or (plain <= HAIRLINE and own < BROAD):
        return plain
    return min(max(own, BROAD if is_highlighter(stroke.brush) else THINNEST), WIDEST)


def gently(pressure: Floats) -> Floats:
    return LIGHTEST + (HEAVIEST - LIGHTEST) * pressure


def swelling(stroke: Stroke) -> Floats | None:
    """Return the share of its width at each point. A highlighter's steps would show as blots."""
    channel = stroke.channels.get(PRESSURE)
    swell = stroke.brush.swell if stroke.brush else Swell.GENTLY
    is_even = swell is Swell.NOT or is_highlighter(stroke.brush)
    if is_even or channel is None or not np.isfinite(channel.values).all():
        return None
    if swell is Swell.IN_PROPORTION:
        return channel.values.clip(0, HEAVIEST)
    stated = channel.properties.get("max", "")
    full = max(channel.values.max(), int(stated) if stated.isdecimal() else 1)
    return gently((channel.values / full).clip(0, 1))


def ink_radius(stroke: Stroke) -> float:
    """Return how far on the page its own brush reaches from a stroke's points, at most."""
    if not (stroke.brush and stroke.brush.width):
        return 0.0
    return stroke.brush.width / 2 * (HEAVIEST if PRESSURE in stroke.channels else 1)


@lru_cache(maxsize=1024)
def has_hue(brush: Brush) -> bool:
    colour = QColor(brush.colour or "black")
    return colour.hsvSaturationF() * colour.valueF() > _GREYISH


def shown_colour(brush: Brush, look: Colours) -> QColor:
    """Black is the colour of text. Any other moves towards that only as far as it must."""
    return _shown_colour(brush.colour or "black", brush.opacity, look.paper, look.text)


@lru_cache(maxsize=1024)
def _shown_colour(name: str, opacity: float, paper: str, text: str) -> QColor:
    colour, ground, ink = QColor(name), luma(QColor(paper)), luma(QColor(text))
    is_grey, is_dark = not has_hue(Brush(colour=name)), ground < ink
    if is_grey and luma(colour) < _BLACKISH:
        colour = QColor(text)
    # Luma mixes linearly, so the share of text's colour that it lacks can be worked out.
    contrast = (luma(colour) - ground) * (1 if is_dark else -1)
    is_pale_highlighter = opacity < SEE_THROUGH and not (is_grey or is_dark)
    least = _CONTRAST_ON_DARK if is_dark else _CONTRAST_ON_LIGHT
    if contrast < least and not is_pale_highlighter:
        lacking = (least - contrast) / (abs(ink - ground) - contrast)
        colour = mixed(colour, QColor(text), lacking)
    if opacity >= SEE_THROUGH:
        return colour
    strongest = _STRONGEST_ON_DARK if is_dark else _STRONGEST_ON_LIGHT
    return faded(colour, min(max(opacity, _FAINTEST), strongest))
