"""Where an element's style puts it: CSS's `transform`, and the properties that go with it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.svg.shapes import PIXELS, Size, affine, quantity, transform, transform_step

_MOVES = ("translate", "rotate", "scale", "transform")
"""In the order in which they are applied, from the outside in."""

PLACING = (*_MOVES, "transform-origin", "transform-box")

_LONGEST = 1000
_UNSET = ("none", "initial", "unset")
_FUNCTION = re.compile(r"\s*+(\w++)\(([^()]*+)\)")
_DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
_FACTORS = {"": 1, "%": 0.01}
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


def placement(
    style: Mapping[str, str], attribute: str, viewport: Size, bounds: Callable[[], Floats]
) -> Floats:
    """Return an element's 3 by 3 matrix. A `transform` in its style overrules the `attribute`.

    `bounds` gives the (2, 2) corners of its box, and is called only if they matter.
    """
    own = {name: style[name].strip().lower() for name in PLACING if name in style}
    if any(len(value) > _LONGEST for value in own.values()):
        raise InkappError(f"it has a CSS transform of over {_LONGEST:,} characters. Shorten it.")
    moves = [(name, own[name]) for name in _MOVES if own.get(name, "none") not in _UNSET]
    last = np.eye(3) if "transform" in own else transform(attribute)

    def matrix_within(size: Size) -> Floats:
        matrix = np.eye(3)
        for name, value in moves:
            text = value if name == "transform" else f"{name}({','.join(value.split())})"
            matrix = matrix @ _functions(text, size)
        return matrix @ last

    matrix, corner, size = matrix_within(viewport), np.zeros(2), viewport
    if (matrix[:2, :2] == np.eye(2)).all() and not any("%" in value for _, value in moves):
        return matrix  # A plain shift is the same about any origin.
    if (box := own.get("transform-box", "view-box")) in ("fill-box", "content-box"):
        corner, far = bounds()
        size = far[0] - corner[0], far[1] - corner[1]
    elif box not in ("view-box", *_UNSET):
        refuse(f"transform-box: {box}")
    x, y = corner + _origin(own.get("transform-origin", "initial"), size)
    return affine(1, 0, 0, 1, x, y) @ matrix_within(size) @ affine(1, 0, 0, 1, -x, -y)


def refuse(what: str) -> NoReturn:
    raise InkappError(
        f"its CSS transform cannot be applied ({what[:80]}), so ink would be misplaced. "
        "Write that as a transform attribute."
    )


def _functions(text: str, size: Size) -> Floats:
    if _FUNCTION.sub("", text).strip():
        refuse(text)
    matrix = np.eye(3)
    for name, listed in _FUNCTION.findall(text):
        values = [each.strip() for each in listed.split(",")]
        matrix = matrix @ _function(name, values, size, f"{name}({listed})")
    return matrix


def _function(name: str, values: Sequence[str], size: Size, source: str) -> Floats:
    """Depth is left out, since without perspective it moves nothing on the page."""

    def read(units: Mapping[str, float], *texts: str) -> list[float]:
        return [_number(text, units, source) for text in texts]

    def shift(x: str, y: str) -> Floats:
        across, down = ({**PIXELS, "": 0, "%": side / 100} for side in size)
        return transform_step("translate", read(across, x) + read(down, y))

    match name, values:
        case ("translate" | "translatex", [x]):
            return shift(x, "0")
        case "translatey", [y]:
            return shift("0", y)
        case ("translate", [x, y]) | ("translate3d", [x, y, _]):
            return shift(x, y)
        case "translatez", [_]:
            return np.eye(3)
        case ("scale", [_] | [_, _]) | ("scale3d", [_, _, _]):
            return transform_step("scale", read(_FACTORS, *values[:2]))
        case "scalex", [x]:
            return transform_step("scale", read(_FACTORS, x, "1"))
        case "scaley", [y]:
            return transform_step("scale", read(_FACTORS, "1", y))
        case ("rotate" | "rotatez", [angle]):
            return transform_step("rotate", read(_DEGREES, angle))
        case ("skew" | "skewx", [angle]):
            return transform_step("skewX", read(_DEGREES, angle))
        case "skewy", [angle]:
            return transform_step("skewY", read(_DEGREES, angle))
        case "skew", [x, y]:
            across, down = np.tan(np.radians(read(_DEGREES, x, y)))
            return affine(1, down, across, 1, 0, 0)
        case "matrix", [_, _, _, _, _, _]:
            return affine(*read({"": 1}, *values))
    refuse(source)


def _origin(text: str, size: Size) -> list[float]:
    if text in _UNSET or not text:
        return [0, 0]
    x, y = [*text.split(), "center"][:2]
    if x in ("top", "bottom") or y in ("left", "right"):
        x, y = y, x
    return [
        _number(_SIDES.get(word, word), {**PIXELS, "%": side / 100}, f"transform-origin: {text}")
        for word, side in zip((x, y), size, strict=True)
    ]


def _number(text: str, units: Mapping[str, float], source: str) -> float:
    """Zero needs no unit. Other numbers do unless `units` gives a bare one some worth."""
    if (bare := quantity(text, {"": 1})) == 0:
        return 0
    if bare is not None and not units.get(""):
        refuse(f"{source} lacks a unit")
    value = quantity(text, units)
    return refuse(source) if value is None else value
