"""The geometry of SVG's elements: their outlines, lengths and transforms."""

import math
import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.ink import limits
from inkapp.formats.svg.paths import NUMBER

SHAPES = ("path", "polyline", "polygon", "line", "rect", "circle", "ellipse")

Size = tuple[float, float]
"""The width and height of a viewport, which percentages are of."""

PIXELS = {
    "": 1,
    "px": 1,
    "pt": 4 / 3,
    "pc": 16,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
    "em": 16,
}
_LENGTH = re.compile(rf"((?>{NUMBER}))([a-z%]*)")
_TRANSFORM = re.compile(r"\b(\w++)\s*+\(([^()]*+)\)")
_ACROSS = ("x", "x1", "x2", "cx", "rx", "width")


def path_data(element: Element, viewport: Size) -> str:
    """Give any shape as the path that it is equivalent to."""

    def lengths(names: str) -> list[float]:
        return [length(element, name, viewport) for name in names.split()]

    match element.tag:
        case "path":
            return element.get("d", "").removeprefix("none")
        case "polyline" | "polygon":
            points = element.get("points", "").strip()
            return points and f"M{points}{'z' if element.tag == 'polygon' else ''}"
        case "line":
            return "M{} {} {} {}".format(*lengths("x1 y1 x2 y2"))
        case "rect":
            return _box(*lengths("x y width height rx ry"))
    x, y, rx, ry = lengths("cx cy r r" if element.tag == "circle" else "cx cy rx ry")
    arc = f"A{rx} {ry} 0 0 1"
    return f"M{x + rx} {y}{arc} {x - rx} {y}{arc} {x + rx} {y}" if min(rx, ry) > 0 else ""


def length(element: Element, name: str, viewport: Size, default: float = 0) -> float:
    text = element.get(name, "auto").strip().lower()
    if text in ("auto", ""):
        return default
    whole = math.hypot(*viewport) / math.sqrt(2) if name == "r" else viewport[name not in _ACROSS]
    if (value := quantity(text, PIXELS | {"%": whole / 100})) is None:
        raise InkappError(f"a <{element.tag}> has {text[:40]!r} for {name}. Give it a number.")
    return value


def line_width(text: str, viewport: Size) -> float | None:
    """Return a `stroke-width` in user units, or None if it is no length."""
    return quantity(text, PIXELS | {"%": math.hypot(*viewport) / math.sqrt(2) / 100})


def quantity(text: str, units: Mapping[str, float]) -> float | None:
    """Read a number with one of these units, each of which has its worth."""
    found = _LENGTH.fullmatch(text)
    return float(found[1]) * units[found[2]] if found and found[2] in units else None


def transform(text: str) -> Floats:
    """Return the 3 by 3 matrix of a list of transforms."""
    matrix = np.eye(3)
    for count, step in enumerate(_TRANSFORM.finditer(text), start=1):
        limits.check_depth(count)
        matrix = matrix @ transform_step(step[1], _numbers(step[2]))
    return matrix


def view(element: Element, size: Size) -> tuple[Floats, Size]:
    """Fit an element's `viewBox` into a viewport. Return the matrix, and the size within."""
    box = _numbers(element.get("viewBox", ""))
    if len(box) != 4 or min(box[2:]) <= 0:
        return np.eye(3), size
    fit = element.get("preserveAspectRatio", "")
    scale = np.divide(size, box[2:])
    if "none" not in fit:
        scale[:] = scale.max() if "slice" in fit else scale.min()
    align = [0 if f"{axis}Min" in fit else 1 if f"{axis}Max" in fit else 0.5 for axis in "xY"]
    x, y = (size - scale * box[2:]) * align - scale * box[:2]
    return affine(scale[0], 0, 0, scale[1], x, y), (box[2], box[3])


def affine(a: float, b: float, c: float, d: float, e: float, f: float) -> Floats:
    return np.array([[a, c, e], [b, d, f], [0, 0, 1]], float)


def _numbers(text: str) -> list[float]:
    """Nothing here takes over six, so a seventh is enough to tell that there are too many."""
    return [float(each[0]) for _, each in zip(range(7), re.finditer(NUMBER, text), strict=False)]


def transform_step(name: str, values: list[float]) -> Floats:
    match name, values:
        case "matrix", [a, b, c, d, e, f]:
            return affine(a, b, c, d, e, f)
        case "translate", [x] | [x, _]:
            return affine(1, 0, 0, 1, x, sum(values[1:]))
        case "scale", [x] | [x, _]:
            return affine(x, 0, 0, values[-1], 0, 0)
        case "rotate", [degrees] | [degrees, _, _]:
            x, y = values[1:] or (0, 0)
            cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
            return affine(cos, sin, -sin, cos, x - cos * x + sin * y, y - sin * x - cos * y)
        case "skewX", [degrees]:
            return affine(1, 0, np.tan(np.radians(degrees)), 1, 0, 0)
        case "skewY", [degrees]:
            return affine(1, np.tan(np.radians(degrees)), 0, 1, 0, 0)
    raise InkappError(f"its transform {name[:40]} is unknown, or lacks a number. Correct it.")


def _box(x: float, y: float, width: float, height: float, rx: float, ry: float) -> str:
    if min(width, height) <= 0:
        return ""
    rx, ry = min(rx or ry, width / 2), min(ry or rx, height / 2)
    right, bottom = x + width, y + height
    if min(rx, ry) <= 0:
        return f"M{x} {y}H{right}V{bottom}H{x}z"
    arc = f"A{rx} {ry} 0 0 1"
    return (
        f"M{x + rx} {y}H{right - rx}{arc} {right} {y + ry}V{bottom - ry}{arc} {right - rx} {bottom}"
        f"H{x + rx}{arc} {x} {bottom - ry}V{y + ry}{arc} {x + rx} {y}"
    )
