"""Trace formats: which channels a trace's values belong to, and what units they are in."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from inkapp.errors import InkappError
from inkapp.formats.ink.limits import check_count
from inkapp.formats.inkml.document import Document

MOST_CHANNELS = 64

ATTRIBUTES = ("type", "default", "min", "max", "orientation", "respectTo", "units")
"""The properties that are attributes of a <channel>. Any other is a <channelProperty>."""

UNITS_SUFFIX = " units"
"""Added to the name of a <channelProperty>, this names the property that holds its units."""

MILLIMETRES = {
    "m": 1000.0,
    "cm": 10.0,
    "mm": 1.0,
    "himetric": 0.01,
    "in": 25.4,
    "pc": 25.4 / 6,
    "pt": 25.4 / 72,
}


@dataclass(frozen=True, eq=False)
class ChannelFormat:
    """One column of a trace. A point that omits an intermittent value keeps the last one."""

    name: str
    properties: Mapping[str, str]
    intermittent: bool = False

    @property
    def direction(self) -> int:
        return -1 if self.properties.get("orientation") == "-ve" else 1

    @property
    def step(self) -> float | None:
        """The length of one unit in millimetres, where the file tells."""
        units = self.properties.get("units", "")
        try:
            resolution = float(self.properties.get("resolution", 0))
        except ValueError:
            return None
        if not 0 < resolution < math.inf:
            return MILLIMETRES.get(units)
        per = self.properties.get("resolution" + UNITS_SUFFIX, units).removeprefix("1/")
        return MILLIMETRES[per] / resolution if per in MILLIMETRES else None


TraceFormat = tuple[ChannelFormat, ...]

# The standard's default is X and Y. Some research files add a third value and declare nothing.
DEFAULT_FORMAT = tuple(ChannelFormat(name, {}) for name in ("X", "Y", "UNDECLARED"))


class Formats:
    """The trace formats of a document's contexts, each of which is found once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._known: dict[Element, TraceFormat | None] = {}

    def cited(self, element: Element) -> TraceFormat | None:
        """Return the format that a trace or group takes from its context, if there is one."""
        context = self._document.target(element, "contextRef", "context")
        return None if context is None else self.of_context(context)

    def of_context(self, context: Element) -> TraceFormat | None:
        heirs = []
        parent: Element | None = context
        while parent is not None and parent not in self._known:
            heirs.append(parent)
            self._known[parent] = self._declared(parent)
            if self._known[parent]:
                break
            parent = self._document.target(parent, "contextRef", "context")
        found = None if parent is None else self._known[parent]
        self._known.update(dict.fromkeys(heirs, found))
        return found

    def _declared(self, context: Element) -> TraceFormat | None:
        source = self._document.part(context, "inkSource")
        declared = self._document.part(context, "traceFormat")
        if declared is None and source is not None:
            declared = source.find("traceFormat")
        if declared is None:
            return None
        parts = [declared] if source is None else [declared, source]
        self._document.spend(sum(len(list(part.iter())) for part in parts))
        return read_format(declared, source)


def read_format(declared: Element, source: Element | None = None) -> TraceFormat:
    """Read a <traceFormat>, with what its <inkSource> says of each channel."""
    regular = declared.findall("channel")
    listed = [*regular, *declared.findall("intermittentChannels/channel")]
    check_count(len(listed), MOST_CHANNELS, "channels in a traceFormat")
    channels = tuple(
        ChannelFormat(each.get("name", ""), _properties(each, source), each not in regular)
        for each in listed
    )
    names = {channel.name for channel in channels}
    if not {"X", "Y"} <= names or len(names) < len(channels):
        raise InkappError("a traceFormat lacks X or Y, or repeats a channel. Correct its names.")
    return channels


def _properties(channel: Element, source: Element | None) -> dict[str, str]:
    properties = {key: value for key, value in channel.items() if key in ATTRIBUTES}
    for each in () if source is None else source.findall("channelProperties/channelProperty"):
        if each.get("channel") == channel.get("name") and (name := each.get("name")):
            properties[name] = each.get("value", "")
            if units := each.get("units"):
                properties[name + UNITS_SUFFIX] = units
    return properties
