"""The formats that take a drawing as ink, and what each leaves out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from inkapp.formats import inkml, jsonl
from inkapp.formats.catalogue import DIAGRAM_FORMATS
from inkapp.formats.exchange import Classes, Encoded, Encoder, InkLabels, Place
from inkapp.ink.diagram.parts import Role, default_role

_INKLESS = ("mermaid", "graphml")


def ink_encoder(format_name: str) -> Encoder[InkLabels]:
    if format_name in DIAGRAM_FORMATS:
        return Encoder(partial(_as_diagram, format_name))
    return {"inkml": Encoder(_as_inkml), "jsonl": Encoder(_as_line, _line_files)}[format_name]


def _as_inkml(labels: InkLabels, place: Place, _: Classes) -> Encoded:
    losses = (
        *["tidied or fitted curves"] * len(labels.diagram.curves),
        *[
            "roles that differ from their class's default"
            for index, symbol in enumerate(labels.drawing.symbols)
            if labels.diagram.role_of(index) is not default_role(symbol.class_name)
        ],
    )
    return Encoded({place.name(".inkml"): inkml.serialise_labels(labels)}, losses=losses)


def _as_line(labels: InkLabels, place: Place, _: Classes) -> Encoded:
    return Encoded({}, (place.subset, jsonl.serialise(labels, str(place.stem))))


def _line_files(records: Sequence[tuple[str, bytes]], _: Classes) -> dict[str, bytes]:
    subsets = defaultdict(list)
    for subset, line in records:
        subsets[subset or "data"].append(line)
    return {f"{subset}.jsonl": b"".join(lines) for subset, lines in subsets.items()}


def _as_diagram(format_name: str, labels: InkLabels, place: Place, _: Classes) -> Encoded:
    from inkapp.formats.diagrams import WRITERS  # Loads Numba.

    writer, diagram = WRITERS[format_name], labels.diagram
    losses = tuple(
        "texts with no transcription"
        for symbol in range(len(labels.objects) if format_name in _INKLESS else 0)
        if diagram.role_of(symbol) is Role.TEXT and symbol not in diagram.transcriptions
    )
    return Encoded({place.name(writer.suffix): writer.serialise(diagram)}, losses=losses)
