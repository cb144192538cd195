"""From a drawing to InkML."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from inkapp.formats.exchange import InkLabels
from inkapp.formats.inkml.brushes import declaration, unit_of
from inkapp.formats.inkml.channels import ATTRIBUTES, UNITS_SUFFIX
from inkapp.formats.inkml.document import NAMESPACE
from inkapp.formats.inkml.markup import Node, attribute_list, checked, descendants, id_in
from inkapp.formats.inkml.outline import Outline
from inkapp.formats.inkml.source import FORMAT, fresh_ids
from inkapp.formats.inkml.values import encode
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.ink.strokes import Brush, Channel, Drawing, Stroke

_Layout = tuple[tuple[str, tuple[tuple[str, str], ...]], ...]
"""The name and properties of each of a trace's channels, in a form that can key a dict."""


def serialise(drawing: Drawing) -> bytes:
    """Write every stroke as a trace of absolute values, and every symbol as a group of views."""
    return _document(drawing.strokes, Outline(InkLabels.imported(drawing), annotated=False))


def serialise_labels(labels: InkLabels) -> bytes:
    """Write all else that is known too, and what the drawing's own InkML file said."""
    return _document(labels.strokes, Outline(labels))


def _encode(labels: InkLabels, place: Place, _: Classes) -> Encoded:
    outline = Outline(labels)
    losses = ("your edits in a formula's LaTeX and MathML",) * outline.has_stale_formula
    return Encoded({place.name(".inkml"): _document(labels.strokes, outline)}, losses=losses)


def _document(strokes: Sequence[Stroke], outline: Outline) -> bytes:
    """Traces and groups are written as text, since building a tree of them is slow."""
    # Recorded coordinates may be in other units than `points`, so one file never mixes the two.
    recorded = all({"X", "Y"} <= stroke.channels.keys() for stroke in strokes)
    traces = [_channels(stroke, recorded) for stroke in strokes]
    layouts = [_layout(channels) for channels in traces]

    header = Element("ink")
    references = _declare(header, list(dict.fromkeys(layouts)))
    indent(header)
    lines = [checked(tostring(each, "unicode")).rstrip() for each in header]
    lines += _lines(outline.notes)
    brushes, attributes = _brushes(strokes, outline, unit_of(strokes) if recorded else None)
    lines += _lines([Node("definitions", children=brushes)] if brushes else [])
    for layout, run in groupby(range(len(traces)), layouts.__getitem__):
        indices, reference = list(run), references[layout]
        for index, text in zip(indices, _texts([traces[n] for n in indices]), strict=True):
            lines.append(f"<trace{attribute_list(attributes[index])}{reference}>{text}</trace>")
    lines += _lines(outline.groups)
    body = "\n  ".join([f'<ink xmlns="{NAMESPACE}"{attribute_list(outline.attributes)}>', *lines])
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n</ink>\n'.encode()


def _brushes(
    strokes: Sequence[Stroke], outline: Outline, unit: float | None
) -> tuple[list[Node], list[dict[str, str]]]:
    """Declare the brushes that the source's own do not cover. Return the traces' attributes too."""
    fresh = fresh_ids("brush", {id_in(each.attributes) for each in descendants(outline.notes)})
    names = defaultdict[Brush, str](lambda: next(fresh))
    attributes = [
        {**own, "brushRef": f"#{names[stroke.brush]}"}
        if stroke.brush and "brushRef" not in own
        else own
        for stroke, own in zip(strokes, outline.traces, strict=True)
    ]
    return [declaration(name, each, unit) for each, name in names.items()], attributes


def _channels(stroke: Stroke, recorded: bool) -> dict[str, Channel]:
    """Put X and Y first, where readers that ignore the format look for them."""
    axes = {
        name: stroke.channels[name] if recorded else Channel(stroke.points[:, column])
        for column, name in enumerate("XY")
    }
    return axes | {name: each for name, each in stroke.channels.items() if name not in axes}


def _texts(traces: Sequence[Mapping[str, Channel]]) -> list[str]:
    """Encode traces that have one layout."""
    return encode(
        [np.concatenate([trace[name].values for trace in traces]) for name in traces[0]],
        [each.properties.get("type") == "boolean" for each in traces[0].values()],
        (len(trace["X"].values) for trace in traces),
    )


def _layout(channels: Mapping[str, Channel]) -> _Layout:
    return tuple((name, tuple(each.properties.items())) for name, each in channels.items())


def _declare(ink: Element, layouts: Sequence[_Layout]) -> dict[_Layout, str]:
    """Declare the layouts, and return the attribute by which a trace takes each.

    A lone <traceFormat> is all that many research scripts understand, so it is used if it can be.
    """
    keys = {key for layout in layouts for _, properties in layout for key, _ in properties}
    if len(layouts) <= 1 and keys <= set(ATTRIBUTES):
        for layout in layouts:
            _add_format(ink, layout)
        return dict.fromkeys(layouts, "")
    definitions = SubElement(ink, "definitions")
    for index, layout in enumerate(layouts):
        context = SubElement(definitions, "context", {"xml:id": f"context{index}"})
        source = SubElement(context, "inkSource", {"xml:id": f"source{index}"})
        _add_format(source, layout)
        _add_channel_properties(source, layout)
    return {layout: f' contextRef="#context{index}"' for index, layout in enumerate(layouts)}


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


def _lines(nodes: Sequence[Node], margin: str = "") -> Iterator[str]:
    """Indent groups. Within any other element, space may have a meaning."""
    for node in nodes:
        if node.tag == "traceGroup":
            yield f"{margin}<traceGroup{attribute_list(node.attributes)}>"
            yield from _lines(node.children, margin + "  ")
            yield f"{margin}</traceGroup>"
        else:
            yield margin + node.markup()


WRITER = Writer(
    _encode,
    holds=(Feature.ATTRIBUTES, Feature.TAGS, Feature.ROLES, Feature.HANDWRITING),
    restores=FORMAT,
)
