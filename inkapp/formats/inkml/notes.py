"""What InkML has no element for, as annotations: review, origins, attributes, links and tags."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from inkapp.formats.exchange import InkLabels
from inkapp.formats.inkml.document import Document, annotation, annotations
from inkapp.formats.review import UNKNOWN_CONFIDENCE, UNREVIEWED, awaits_review, score_of, scored
from inkapp.ink.diagram.parts import Link, LinkKind
from inkapp.ink.strokes import Stroke, Symbol
from inkapp.project.attributes import as_text
from inkapp.project.objects import NO_CLASS, TRANSCRIPTION, InkObject, Origin, Traits

Notes = list[tuple[str, str]]
"""The type and text of each annotation of an element."""

_TAG, _REVIEW, _CONFIDENCE, _PARTIAL = "tag", "review", "confidence", "partial"
_ORIGIN, _TRANSCRIPTION, _ATTRIBUTE, _LINK = "origin", "transcription", "attribute:", "link:"
_ORIGINS = {origin.value: origin for origin in Origin}
_LINKS = {_LINK + kind: kind for kind in LinkKind}


def symbol_id(index: int) -> str:
    return f"s{index}"


def page_notes(labels: InkLabels) -> Notes:
    """Return the annotations of the whole drawing, other than its writer."""
    marks = [(_REVIEW, UNREVIEWED)] * awaits_review(labels)
    marks += [(_PARTIAL, "true")] * labels.leaves_ink_out
    return marks + [(_TAG, tag) for tag in labels.tags]


def symbol_notes(labels: InkLabels) -> list[Notes]:
    """Return the annotations of each symbol, other than its class."""
    notes = list(map(_notes_of, labels.objects))
    for symbol, kind, other in labels.links:
        notes[symbol].append((_LINK + kind, "" if other is None else f"#{symbol_id(other)}"))
    return notes


def class_of(group: Element) -> str | None:
    """Return None if the group is no symbol. A suggestion is one, even if it has no class yet."""
    return annotation(group, "truth") or (NO_CLASS if annotation(group, _REVIEW) else None)


def with_notes(
    document: Document, strokes: tuple[Stroke, ...], symbols: Mapping[Element, Symbol]
) -> InkLabels:
    """Add what the annotations say to the symbols, which are given by their groups."""
    numbers: dict[Element | None, int] = {group: index for index, group in enumerate(symbols)}
    links = tuple(
        Link(index, _LINKS[kind], numbers.get(document.named(text, "traceGroup")))
        for index, group in enumerate(symbols)
        for kind, text in annotations(group)
        if kind in _LINKS
    )
    return InkLabels(
        strokes,
        tuple(_object(symbol, dict(annotations(group))) for group, symbol in symbols.items()),
        annotation(document.root, "writer"),
        links,
        tags=tuple(text for kind, text in annotations(document.root) if kind == _TAG and text),
        accepted=annotation(document.root, _REVIEW) != UNREVIEWED,
        partial=annotation(document.root, _PARTIAL) == "true",
    )


def _notes_of(each: InkObject) -> Notes:
    notes: Notes = [(_ORIGIN, each.origin)]
    if (score := score_of(each)) is not None:
        notes += [(_REVIEW, UNREVIEWED), (_CONFIDENCE, str(score))]
    for name, value in each.traits.attributes:
        kind = _TRANSCRIPTION if name == TRANSCRIPTION else _ATTRIBUTE + name
        notes.append((kind, as_text(value)))
    return notes


def _object(symbol: Symbol, notes: Mapping[str, str]) -> InkObject:
    attributes = {
        TRANSCRIPTION if kind == _TRANSCRIPTION else kind.removeprefix(_ATTRIBUTE): text
        for kind, text in notes.items()
        if text and (kind == _TRANSCRIPTION or kind.startswith(_ATTRIBUTE))
    }
    each = InkObject(
        symbol.class_name,
        symbol.pieces,
        origin=_ORIGINS.get(notes.get(_ORIGIN, ""), Origin.IMPORT),
        traits=Traits(attributes=tuple(sorted(attributes.items()))),
    )
    is_marked = notes.get(_REVIEW, "").strip() == UNREVIEWED
    return scored(each, notes.get(_CONFIDENCE) or (UNKNOWN_CONFIDENCE if is_marked else None))
