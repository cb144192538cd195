"""The writer of a diagram format, made from a function that draws a layout."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from inkapp.formats.diagrams.markup import printable
from inkapp.formats.exchange import InkLabels
from inkapp.formats.writer import Classes, Encoded, Feature, Place, Writer
from inkapp.ink.diagram.arranging import lay_out
from inkapp.ink.diagram.layout import Layout

Draw = Callable[[Layout], bytes]


def diagram_writer(suffix: str, draw: Draw, *, holds_ink: bool) -> Writer[InkLabels]:
    """The same diagram always gives the same file."""
    holds = (Feature.CURVES, Feature.ROLES, *[Feature.HANDWRITING] * holds_ink)
    return Writer(partial(_encode, suffix, draw), holds=holds)


def _encode(suffix: str, draw: Draw, labels: InkLabels, place: Place, _: Classes) -> Encoded:
    diagram = labels.diagram
    texts = {symbol: printable(text) for symbol, text in diagram.transcriptions.items()}
    return Encoded({place.name(suffix): draw(lay_out(replace(diagram, transcriptions=texts)))})
