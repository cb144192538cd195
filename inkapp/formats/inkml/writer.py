"""From a drawing to InkML."""

import re
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from inkapp.errors import InkappError
from inkapp.formats.inkml.channels import ATTRIBUTES, UNITS_SUFFIX
from inkapp.formats.inkml.document import NAMESPACE
from inkapp.formats.inkml.values import encode
from inkapp.ink.strokes import Channel, Drawing, Stroke, Symbol

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_Layout = tuple[tuple[str, tuple[tuple[str, str], ...]], ...]
"""The name and properties of each of a trace's channels, in a form that can key a dict."""


def serialise(drawing: Drawing) -> bytes:
    """Write every stroke as a trace of absolute values, and every symbol as a group of views."""
    # Recorded coordinates may be in other units than `points`, so one file never mixes the two.
    recorded = all({"X", "Y"} <= stroke.channels.keys() for stroke in drawing.strokes)
    traces = [_channels(stroke, recorded) for stroke in drawing.strokes]
    layouts = [_layout(channels) for channels in traces]

    ink = Element("ink", xmlns=NAMESPACE)
    references = _declare(ink, list(dict.fromkeys(layouts)))
    if drawing.writer:
        _annotate(ink, "writer", drawing.writer)
    for index, (channels, layout) in enumerate(zip(traces, layouts, strict=True)):
        trace = SubElement(ink, "trace", {"xml:id": f"t{index}", **references[layout]})
        trace.text = encode(
            [channel.values for channel in channels.values()],
            [channel.properties.get("type") == "boolean" for channel in channels.values()],
        )
    for symbol in drawing.symbols:
        _add_symbol(ink, symbol, drawing.strokes)
    indent(ink)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(ink, "unicode")}\n'.encode()


def _channels(stroke: Stroke, recorded: bool) -> dict[str, Channel]:
    """Put X and Y first, where readers that ignore the format look for them."""
    axes = {
        name: stroke.channels[name] if recorded else Channel(stroke.points[:, column])
        for column, name in enumerate("XY")
    }
    return axes | {name: each for name, each in stroke.channels.items() if name not in axes}


def _layout(channels: Mapping[str, Channel]) -> _Layout:
    return tuple((name, tuple(each.properties.items())) for name, each in channels.items())


def _declare(ink: Element, layouts: Sequence[_Layout]) -> dict[_Layout, dict[str, str]]:
    """Declare the layouts, and return the attributes by which a trace takes each.

    A lone <traceFormat> is all that many research scripts understand, so it is used if it can be.
    """
    keys = {key for layout in layouts for _, properties in layout for key, _ in properties}
    if len(layouts) <= 1 and keys <= set(ATTRIBUTES):
        for layout in layouts:
            _add_format(ink, layout)
        return {layout: {} for layout in layouts}
    definitions = SubElement(ink, "definitions")
    for index, layout in enumerate(layouts):
        context = SubElement(definitions, "context", {"xml:id": f"context{index}"})
        source = SubElement(context, "inkSource", {"xml:id": f"source{index}"})
        _add_format(source, layout)
        _add_channel_properties(source, layout)
    return {layout: {"contextRef": f"#context{index}"} for index, layout in enumerate(layouts)}


def _add_format(parent: Element, layout: _Layout) -> None:
    declared = SubElement(parent, "traceFormat")
    for name, properties in layout:
        attributes = {key: value for key, value in properties if key in ATTRIBUTES}
        SubElement(declared, "channel", {"name": name, "type": "decimal", **attributes})


def _add_channel_properties(source: Element, layout: _Layout) -> None:
    parent = SubElement(source, "channelProperties")
    for name, properties in layout:
        for key, value in properties:
            if key not in ATTRIBUTES and not key.endswith(UNITS_SUFFIX):
                element = SubElement(parent, "channelProperty", channel=name, name=key, value=value)
                if units := dict(properties).get(key + UNITS_SUFFIX):
                    element.set("units", units)


def _add_symbol(ink: Element, symbol: Symbol, strokes: Sequence[Stroke]) -> None:
    group = SubElement(ink, "traceGroup")
    _annotate(group, "truth", symbol.class_name)
    for stroke, start, stop in symbol.pieces:
        view = SubElement(group, "traceView", traceDataRef=f"#t{stroke}")
        if stop - start < len(strokes[stroke].points):
            view.attrib |= {"from": str(start + 1), "to": str(stop)}


def _annotate(parent: Element, kind: str, text: str) -> None:
    if _NOT_XML.search(text):
        raise InkappError(f"XML cannot hold {text!r}. Remove its control characters.")
    SubElement(parent, "annotation", type=kind).text = text
