"""The text of a trace: points parted by commas, each with one value for each channel."""

import math
import re
from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.inkml.channels import ChannelFormat, TraceFormat

_PLAIN = re.compile(r"[-0-9.,\s]*")
_VALUE = re.compile(
    r"""(?:(?P<order>[!'"])\s*)?
        (?P<value>[-+]?(?:\#[0-9a-fA-F]+ | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) | [TF*?])
        | (?P<stray>\S)""",
    re.VERBOSE,
)
_ABSOLUTE, _DIFFERENCE = "!", "'"


def decode(text: str, channels: TraceFormat) -> Floats:
    """Return (points, channels) absolute values, NaN where one is unknown or left out."""
    text = text.strip().removesuffix(",")
    table = _decode_plain(text, channels)
    if table is None:
        table = _decode_any(text, channels)
    if np.isinf(table).any():
        raise InkappError("has a value too large to hold")
    return table


def encode(columns: Sequence[Floats], boolean: Sequence[bool]) -> str:
    """Write absolute values, each with the fewest digits that read back as the same number."""
    words = map(_words, columns, boolean)
    return ", ".join(map(" ".join, zip(*words, strict=True)))


def _words(column: Floats, boolean: bool) -> list[str]:
    if boolean:
        return ["?" if math.isnan(value) else "T" if value else "F" for value in column.tolist()]
    return [repr(value).removesuffix(".0").replace("nan", "?") for value in column.tolist()]


def _decode_plain(text: str, channels: TraceFormat) -> Floats | None:
    """Read the usual trace, a full table of spaced decimals, ten times faster. Else give None."""
    if not _PLAIN.fullmatch(text):
        return None
    rows = [point.split() for point in text.split(",")]
    try:
        given = np.array(rows, dtype=np.float64)
    except ValueError:
        return None
    width = given.shape[1]
    if not 0 < width <= len(channels) or any(each.intermittent for each in channels[width:]):
        return None
    table = np.full((len(rows), len(channels)), np.nan)
    table[:, :width] = given
    return table


def _decode_any(text: str, channels: TraceFormat) -> Floats:
    decoders = [_ChannelDecoder(channel) for channel in channels]
    rows = []
    for number, point in enumerate(text.split(","), start=1):
        values = _VALUE.findall(point)
        if not values or any(stray for _, _, stray in values):
            raise InkappError(f"has {point.strip()[:40]!r} for point {number}, not numbers")
        if len(values) > len(channels):
            raise InkappError(f"has more values than channels at point {number}")
        row = [each.read(*value[:2]) for each, value in zip(decoders, values, strict=False)]
        rows.append(row + [each.omitted() for each in decoders[len(row) :]])
    return np.array(rows, dtype=np.float64)


class _ChannelDecoder:
    """Follows one channel along a trace. An order of difference holds until the next is given."""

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
