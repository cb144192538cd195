"""The data of an SVG path, as lines of points. A point is a complex number here."""

import cmath
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from inkapp.errors import InkappError
from inkapp.formats.ink import limits

Line = NDArray[np.complex128]

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"

_TOLERANCE = 0.002
"""How far a chord may stray from its curve, as a share of the size of the whole subpath."""
_MOST_CHORDS = 32
_ARGUMENTS = {"m": 2, "l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2, "a": 7, "z": 0}
_COMMAND = re.compile(r"([mlhvcsqtaz])([^mlhvcsqtaz]*)", re.IGNORECASE)
_NUMBER = re.compile(NUMBER)
_STRAY = re.compile(r"[^-+.,\d\semlhvcsqtaz]", re.IGNORECASE)
# An arc's flags are one digit each, and may abut what follows.
_ARC = re.compile(
    r"[\s,]*+".join(["", *[f"((?>{NUMBER}))"] * 3, *["([01])"] * 2, *[f"((?>{NUMBER}))"] * 2])
)


def subpaths(data: str) -> Iterator[Line]:
    """Yield each subpath that draws something. A bare move does not."""
    if _STRAY.search(data):
        raise InkappError(f"a path has {limits.NOT_FINITE}. Correct or remove it.")
    pen = _Pen()
    for letter, values in _commands(data):
        if letter in "Mm" or pen.closed:
            if len(pen.controls) > 1:
                yield _flattened(pen.controls)
            pen.lift()
        pen.follow(letter, values)
    if len(pen.controls) > 1:
        yield _flattened(pen.controls)


def _commands(data: str) -> Iterator[tuple[str, Sequence[float]]]:
    """Spell out the commands that repeat by having more arguments."""
    for command in _COMMAND.finditer(data):
        letter, text = command.groups()
        count = _ARGUMENTS[letter.lower()]
        values = list(map(float, _arc_words(text) if letter in "Aa" else _NUMBER.findall(text)))
        if len(values) == count:
            yield letter, values
        elif count and values and not len(values) % count:
            for first in range(0, len(values), count):
                yield letter, values[first : first + count]
                letter = {"M": "L", "m": "l"}.get(letter, letter)
        else:
            raise InkappError(
                f"a path has too few or too many numbers at {command[0][:40]!r}. Correct it."
            )


def _arc_words(text: str) -> list[str]:
    words: list[str] = []
    position = 0
    while arc := _ARC.match(text, position):
        words += arc.groups()
        position = arc.end()
    return [] if _NUMBER.search(text, position) else words


class _Pen:
    """A subpath in the making, as cubic Bézier curves: its start, then three controls a curve."""

    def __init__(self) -> None:
        self.controls = [0j]
        self.closed = False
        self._last = ""
        self._handle = 0j

    def lift(self) -> None:
        self.controls, self.closed = self.controls[-1:], False

    def follow(self, letter: str, values: Sequence[float]) -> None:
        kind, here = letter.lower(), self.controls[-1]
        origin = here if letter == kind else 0j
        if kind == "z":
            self.closed = True
            if here != self.controls[0] or len(self.controls) == 1:
                self._line(self.controls[0])
        elif kind == "h":
            self._line(complex(origin.real + values[0], here.imag))
        elif kind == "v":
            self._line(complex(here.real, origin.imag + values[0]))
        else:
            end = origin + complex(values[-2], values[-1])
            if kind == "m":
                self.controls = [end]
            elif kind == "l":
                self._line(end)
            elif kind == "a":
                self._arc(values, end)
            else:
                self._curve(kind, origin, values, end)
        self._last = kind

    def _line(self, end: complex) -> None:
        third = (end - self.controls[-1]) / 3
        self.controls += (end - 2 * third, end - third, end)

    def _curve(self, kind: str, origin: complex, values: Sequence[float], end: complex) -> None:
        here = self.controls[-1]
        if kind in "cq":
            first = origin + complex(values[0], values[1])
        elif self._last in (("c", "s") if kind == "s" else ("q", "t")):
            first = 2 * here - self._handle
        else:
            first = here
        if kind in "cs":
            self._handle = origin + complex(values[-4], values[-3])
            self.controls += (first, self._handle, end)
        else:
            self._handle = first
            self.controls += ((here + 2 * first) / 3, (end + 2 * first) / 3, end)

    def _arc(self, values: Sequence[float], end: complex) -> None:
        """Work where the ellipse is the unit circle, as in appendix B.2 of SVG 2."""
        here, (width, height, degrees, large, clockwise) = self.controls[-1], map(abs, values[:5])
        if not (width and height and math.isfinite(degrees)):
            self._line(end)
            return
        tilt = cmath.rect(1, math.radians(values[2]))
        half = (here - end) / 2 / tilt
        half = complex(half.real / width, half.imag / height)
        reach = math.hypot(half.real, half.imag)
        if not 0 < reach < math.inf:
            self._line(end)
            return
        if reach > 1:  # The radii grow until the ends can be joined.
            width, height, half, reach = width * reach, height * reach, half / reach, 1
        way = 1 if clockwise else -1
        sweep = way * (2 * math.pi - 2 * math.asin(reach) if large else 2 * math.asin(reach))
        centre = (1j if large else -1j) * way * half / reach * math.sqrt(1 - reach**2)
        count = math.ceil(abs(sweep) / (math.pi / 2))
        turn, lean = cmath.rect(1, sweep / count), 4j / 3 * math.tan(sweep / count / 4)
        spoke = half - centre
        for _ in range(count):
            for control in (spoke * (1 + lean), spoke * turn * (1 - lean), spoke * turn):
                point = centre + control
                point = complex(point.real * width, point.imag * height)
                self.controls.append((here + end) / 2 + tilt * point)
            spoke *= turn
        self.controls[-1] = end


def _flattened(controls: Sequence[complex]) -> Line:
    """Wang's bound gives each curve's chords from the second differences of its controls."""
    points = np.array(controls)
    a, b, c, d = points[:-1:3], points[1::3], points[2::3], points[3::3]
    bend = np.maximum(abs(a - 2 * b + c), abs(b - 2 * c + d))
    tolerance = _TOLERANCE * abs(points - points[0]).max()
    if bend.max() <= tolerance < math.inf:
        return points[::3]
    chords = np.ceil(np.sqrt(0.75 * bend / tolerance))
    counts = np.fmin(np.fmax(chords, 1), _MOST_CHORDS).astype(int)
    limits.check_page(0, counts.sum())
    curve = np.repeat(np.arange(len(counts)), counts)
    t = (np.arange(len(curve)) + 1 - (counts.cumsum() - counts)[curve]) / counts[curve]
    s = 1 - t
    along = s**3 * a[curve] + 3 * s * t * (s * b[curve] + t * c[curve]) + t**3 * d[curve]
    return np.concatenate([points[:1], along])
