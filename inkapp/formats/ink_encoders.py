"""The formats that take a drawing as ink, and what each leaves out."""

from functools import partial

from inkapp.formats import inkml
from inkapp.formats.catalogue import DIAGRAM_FORMATS
from inkapp.formats.exchange import Classes, Encoded, Encoder, InkLabels, Place
from inkapp.ink.diagram.parts import Role

_INKLESS = ("mermaid", "graphml")


def ink_encoder(format_name: str) -> Encoder[InkLabels]:
    if format_name in DIAGRAM_FORMATS:
        return Encoder(partial(_as_diagram, format_name))
    return Encoder(_as_inkml)


def _as_inkml(labels: InkLabels, place: Place, _: Classes) -> Encoded:
    diagram = labels.diagram
    losses = (
        *["attributes" for traits in labels.traits if traits.attributes],
        *["links"] * len(diagram.links),
        *["tidied or fitted curves"] * len(diagram.curves),
        *["tags"] * len(labels.tags),
    )
    return Encoded({place.name(".inkml"): inkml.serialise(labels.drawing)}, losses=losses)


def _as_diagram(format_name: str, labels: InkLabels, place: Place, _: Classes) -> Encoded:
    from inkapp.formats.diagrams import WRITERS  # Loads Numba.

    writer, diagram = WRITERS[format_name], labels.diagram
    losses = tuple(
        "texts with no transcription"
        for symbol in range(len(labels.origins) if format_name in _INKLESS else 0)
        if diagram.role_of(symbol) is Role.TEXT and symbol not in diagram.transcriptions
    )
    return Encoded({place.name(writer.suffix): writer.serialise(diagram)}, losses=losses)
