"""Brushes from what files say of them. What cannot be understood is left out, and is no error."""

import re
from functools import lru_cache

from PIL import ImageColor

from inkapp.arrays import Floats
from inkapp.formats.ink import limits
from inkapp.ink.strokes import Brush, Swell

_PERCENT = re.compile(r"(\d*\.?\d+)%")
_WITH_ALPHA = re.compile(r"(rgb|hsl)a?\(([^,]+,[^,]+,[^,]+),(\d*\.?\d+)\)")
_LONGEST_COLOUR = 80


@lru_cache(maxsize=1024)
def brush(
    width: float | None, colour: str, opacity: float = 1.0, swell: Swell = Swell.GENTLY
) -> Brush | None:
    """`colour` is as in CSS, and may have an opacity of its own."""
    code, alpha = _colour(colour[:_LONGEST_COLOUR].replace(" ", "").lower())
    if width is not None and not 0 < width <= limits.MOST_COORDINATE:
        width = None
    opacity = round(alpha * (opacity if 0 <= opacity <= 1 else 1), 3)
    return Brush(width, code, opacity, swell) if width or code or opacity < 1 else None


def magnification(matrix: Floats) -> float:
    """Return by how much an affine matrix widens a line, on average."""
    return float(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]) ** 0.5)


def number(text: str) -> float:
    """Return NaN for what is none, which `brush` leaves out."""
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return float("nan")


def _colour(text: str) -> tuple[str | None, float]:
    """Pillow knows neither fractions of a percent nor an alpha from 0 to 1."""
    alpha = 1.0
    if text.startswith("rgb"):
        text = _PERCENT.sub(lambda share: str(round(min(float(share[1]), 100) * 2.55)), text)
    if found := _WITH_ALPHA.fullmatch(text):
        text, alpha = f"{found[1]}({found[2]})", min(float(found[3]), 1)
    try:
        values = [min(max(each, 0), 255) for each in ImageColor.getrgb(text)]
    except ValueError:
        return None, 1.0
    return f"#{bytes(values[:3]).hex()}", values[3] / 255 if len(values) > 3 else alpha
