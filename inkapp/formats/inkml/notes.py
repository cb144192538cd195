"""What InkML has no element for, as annotations: origins, attributes, links and tags."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from inkapp.formats.exchange import InkLabels
from inkapp.formats.inkml.document import Document, annotations
from inkapp.ink.diagram.parts import Diagram, Link, LinkKind
from inkapp.ink.strokes import Drawing
from inkapp.project.objects import TRANSCRIPTION, Origin, Traits

Notes = list[tuple[str, str]]
"""The type and text of each annotation of an element."""

TAG = "tag"

_ORIGIN, _TRANSCRIPTION, _ATTRIBUTE, _LINK = "origin", "transcription", "attribute:", "link:"
_ORIGINS = {origin.value: origin for origin in Origin}
_LINKS = {_LINK + kind: kind for kind in LinkKind}


def symbol_id(index: int) -> str:
    return f"s{index}"


def notes_of(labels: InkLabels) -> list[Notes]:
    """Return the annotations of each symbol, other than its class."""
    notes: list[Notes] = [[(_ORIGIN, origin)] for origin in labels.origins]
    for own, traits in zip(notes, labels.traits, strict=True):
        for name, value in traits.attributes:
            own.append((_TRANSCRIPTION if name == TRANSCRIPTION else _ATTRIBUTE + name, value))
    for symbol, kind, other in labels.diagram.links:
        notes[symbol].append((_LINK + kind, "" if other is None else f"#{symbol_id(other)}"))
    return notes


def with_notes(drawing: Drawing, document: Document, groups: Sequence[Element]) -> InkLabels:
    """`groups` are those that the drawing's symbols were read from."""
    numbers: dict[Element | None, int] = {group: index for index, group in enumerate(groups)}
    origins, traits, links = [], [], []
    for index, group in enumerate(groups):
        notes = dict(annotations(group))
        origins.append(_ORIGINS.get(notes.get(_ORIGIN, ""), Origin.IMPORT))
        attributes = {
            TRANSCRIPTION if kind == _TRANSCRIPTION else kind.removeprefix(_ATTRIBUTE): text
            for kind, text in notes.items()
            if text and (kind == _TRANSCRIPTION or kind.startswith(_ATTRIBUTE))
        }
        traits.append(Traits(attributes=tuple(sorted(attributes.items()))))
        links += [
            Link(index, _LINKS[kind], numbers.get(document.named(text, "traceGroup")))
            for kind, text in annotations(group)
            if kind in _LINKS
        ]
    said = {index: each.transcription for index, each in enumerate(traits) if each.transcription}
    tags = tuple(text for kind, text in annotations(document.root) if kind == TAG and text)
    diagram = Diagram(drawing, links=tuple(links), transcriptions=said)
    return InkLabels(diagram, tuple(origins), tuple(traits), tags)
