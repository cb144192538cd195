"""The text of a trace: points parted by commas, each with one value for each channel."""

import math
import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import accumulate, islice, pairwise

import msgspec
import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.inkml.channels import ChannelFormat, TraceFormat

_PLAIN = b"-0123456789., \t\r\n"
_ROWS = bytes.maketrans(b",\t\r\n", b"\n   ")
_VALUE = re.compile(
    r"""(?:(?P<order>[!'"])\s*)?
        (?P<value>[-+]?(?:\#[0-9a-fA-F]+ | (?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?) | [TF*?])
        | (?P<stray>\S)""",
    re.VERBOSE | re.ASCII,
)
_ABSOLUTE, _DIFFERENCE = "!", "'"
_MOST_WHOLE = 1e15
"""Whole numbers below this are written as integers, which is quicker and looks the same."""


def decode(text: str, channels: TraceFormat) -> Floats:
    """Return (points, channels) absolute values, NaN where one is unknown or left out."""
    for attempt in (decode_plain, _decode_differences):
        if (table := attempt(text, channels)) is not None:
            return table
    return _decode_any(text, channels)


def decode_plain(text: str, channels: TraceFormat) -> Floats | None:
    """Read the usual trace, a full table of spaced decimals, in one call. Else give None."""
    data = text.encode()
    if data.translate(None, _PLAIN) or not data.strip(b", \t\r\n"):
        return None
    try:
        given = np.loadtxt(BytesIO(data.translate(_ROWS)), ndmin=2, comments=None)
    except ValueError:
        return None
    rows, width = given.shape
    if rows != data.count(b",") + 1 or width > len(channels) or np.isinf(given).any():
        return None
    if any(each.intermittent for each in channels[width:]):
        return None
    table = np.full((rows, len(channels)), np.nan)
    table[:, :width] = given
    return table


def encode(columns: Sequence[Floats], boolean: Sequence[bool], counts: Iterable[int]) -> list[str]:
    """Write traces of `counts` points, from their joined columns, as each call is costly.

    Values are absolute, each with the fewest digits that read back as the same number.
    """
    rows = list(zip(*map(_values, columns, boolean), strict=True))
    traces = [rows[start:stop] for start, stop in pairwise([0, *accumulate(counts)])]
    # A JSON encoder finds those digits ten times faster than `repr`.
    text = msgspec.json.encode(traces)[3:-2].replace(b".0,", b",").replace(b".0]", b"]")
    text = text[:-1].replace(b"]],[[", b"\n").replace(b",", b" ").replace(b"] [", b", ")
    text = text.replace(b"null", b"?").replace(b"true", b"T").replace(b"false", b"F")
    return text.decode().split("\n")


def _values(column: Floats, boolean: bool) -> Sequence[float | None]:
    if boolean:
        return [None if math.isnan(value) else bool(value) for value in column.tolist()]
    is_whole = (np.abs(column) < _MOST_WHOLE).all() and (column == np.trunc(column)).all()
    values: list[float] = (column.astype(np.int64) if is_whole else column).tolist()
    return values


def _decode_differences(text: str, channels: TraceFormat) -> Floats | None:
    """Read Office's usual trace: a point, its differences, and then second differences only."""
    marked = text.split(",", 3)[1:3]
    if len(marked) < 2 or text.count("'") + text.count('"') != 2 * len(channels):
        return None
    for point, mark in zip(marked, "'\"", strict=True):
        if [order for order, _, _ in _VALUE.findall(point)] != [mark] * len(channels):
            return None
    spaced = text.replace("'", " ").replace('"', " ").replace("-", " -")
    table = decode_plain(spaced, channels)
    if table is None:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        table[1:] = table[1:].cumsum(axis=0)
        table = table.cumsum(axis=0)
    return table if np.isfinite(table).all() else None


def _decode_any(text: str, channels: TraceFormat) -> Floats:
    decoders = [_ChannelDecoder(channel) for channel in channels]
    rows = []
    for number, point in enumerate(text.split(","), start=1):
        values = [each.groups("") for each in islice(_VALUE.finditer(point), len(channels) + 1)]
        if not values or any(stray for _, _, stray in values):
            raise InkappError(f"has {point.strip()[:40]!r} for point {number}, not numbers")
        if len(values) > len(channels):
            raise InkappError(f"has more values than channels at point {number}")
        row = [each.read(*value[:2]) for each, value in zip(decoders, values, strict=False)]
        rows.append(row + [each.omitted() for each in decoders[len(row) :]])
    table = np.array(rows, dtype=np.float64)
    if np.isinf(table).any():
        raise InkappError("has a value too large to hold")
    return table


class _ChannelDecoder:
    """The state of one channel along a trace. An order of difference holds until the next."""

    def __init__(self, channel: ChannelFormat) -> None:
        self._intermittent = channel.intermittent
        self._order = _ABSOLUTE
        default = _VALUE.fullmatch(channel.properties.get("default", "0"))
        self._value = _number(default["value"]) if default and default["value"] else 0.0
        self._velocity = self._acceleration = 0.0

    def read(self, order: str, word: str) -> float:
        """`*` repeats the last value, difference or second difference, as the order says."""
        self._order = order or self._order
        if word == "?":
            return math.nan
        if self._order == _ABSOLUTE:
            value = self._value if word == "*" else _number(word)
            velocity = value - self._value
        else:
            if self._order == _DIFFERENCE:
                velocity = self._velocity if word == "*" else _number(word)
            else:
                velocity = self._velocity + (self._acceleration if word == "*" else _number(word))
            value = self._value + velocity
        self._acceleration = velocity - self._velocity
        self._value, self._velocity = value, velocity
        return value

    def omitted(self) -> float:
        return self.read("", "*") if self._intermittent else math.nan


def _number(word: str) -> float:
    if word in ("T", "F", "*", "?"):
        return float(word == "T")
    try:
        return float.fromhex(word.replace("#", "")) if "#" in word else float(word)
    except OverflowError:
        return math.inf
