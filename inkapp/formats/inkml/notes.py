"""What InkML has no element for, as annotations: review, origins, attributes, links and tags."""

from collections.abc import Collection, Mapping
from xml.etree.ElementTree import Element

from inkapp.formats.exchange import InkLabels
from inkapp.formats.inkml.document import Document, annotation, annotations
from inkapp.formats.inkml.markup import Node
from inkapp.formats.inkml.source import FORMAT
from inkapp.formats.review import UNKNOWN_CONFIDENCE, UNREVIEWED, awaits_review, score_of, scored
from inkapp.ink.diagram.parts import Link, LinkKind, Role, default_role
from inkapp.ink.strokes import Stroke, Symbol
from inkapp.project.attributes import as_text
from inkapp.project.objects import NO_CLASS, TRANSCRIPTION, InkObject, Origin, Traits

_WRITER, _TRUTH = "writer", "truth"
_TAG, _REVIEW, _CONFIDENCE, _PARTIAL = "tag", "review", "confidence", "partial"
_ORIGIN, _TRANSCRIPTION, _ATTRIBUTE, _LINK = "origin", "transcription", "attribute:", "link:"
_ORIGINS = {origin.value: origin for origin in Origin}
_ROLES = {f"role:{role}": role for role in Role}
_LINKS = {_LINK + kind: kind for kind in LinkKind}


def is_page_note(kind: str | None) -> bool:
    """Tell whether the root's annotations of this type are inkapp's to read and write."""
    return kind in (_WRITER, _TAG, _REVIEW, _PARTIAL, *_ROLES)


def is_symbol_note(kind: str | None) -> bool:
    """Tell the same of a symbol's annotations."""
    own = (_TRUTH, _REVIEW, _CONFIDENCE, _ORIGIN, _TRANSCRIPTION, *_LINKS)
    return kind in own or (kind or "").startswith(_ATTRIBUTE)


def note(kind: str, text: str) -> Node:
    return Node("annotation", {"type": kind}, text)


def page_notes(labels: InkLabels, *, marks_partial: bool) -> list[Node]:
    notes = [note(_WRITER, labels.writer)] if labels.writer else []
    notes += [note(_REVIEW, UNREVIEWED)] * awaits_review(labels)
    notes += [note(_PARTIAL, "true")] * (marks_partial and labels.leaves_ink_out)
    used = {each.class_name for each in labels.objects}
    roles = (pair for pair in labels.roles.items() if pair[0] in used)
    notes += [note(f"role:{role}", name) for name, role in roles if role is not default_role(name)]
    return notes + [note(_TAG, tag) for tag in labels.tags]


def symbol_notes(each: InkObject, stated_text: str) -> list[Node]:
    """Leave out its class and links, and a transcription that the file has elsewhere."""
    is_as_read = each.origin is Origin.IMPORT and FORMAT in each.source
    notes = [] if is_as_read else [note(_ORIGIN, each.origin)]
    if (score := score_of(each)) is not None:
        notes += [note(_REVIEW, UNREVIEWED), note(_CONFIDENCE, str(score))]
    for name, value in each.traits.attributes:
        if name != TRANSCRIPTION:
            notes.append(note(_ATTRIBUTE + name, as_text(value)))
        elif as_text(value) != stated_text:
            notes.append(note(_TRANSCRIPTION, as_text(value)))
    return notes


def link_note(kind: LinkKind, group_id: str | None) -> Node:
    return note(_LINK + kind, "" if group_id is None else f"#{group_id}")


def class_of(group: Element) -> str | None:
    """Return None if the group is no symbol. A suggestion is one, even if it has no class yet."""
    return annotation(group, _TRUTH) or (NO_CLASS if annotation(group, _REVIEW) else None)


def read_links(document: Document, groups: Collection[Element]) -> list[Link]:
    numbers: dict[Element | None, int] = {group: index for index, group in enumerate(groups)}
    return [
        Link(index, _LINKS[kind], numbers.get(document.named(text, "traceGroup")))
        for index, group in enumerate(groups)
        for kind, text in annotations(group)
        if kind in _LINKS
    ]


def read_page(document: Document, strokes: tuple[Stroke, ...]) -> InkLabels:
    """Read what the annotations say of the whole drawing."""
    return InkLabels(
        strokes,
        writer=annotation(document.root, _WRITER),
        roles={name: _ROLES[kind] for kind, name in annotations(document.root) if kind in _ROLES},
        tags=tuple(text for kind, text in annotations(document.root) if kind == _TAG and text),
        accepted=annotation(document.root, _REVIEW) != UNREVIEWED,
        partial=annotation(document.root, _PARTIAL) == "true",
    )


def with_text(each: InkObject, text: str) -> InkObject:
    """Give a symbol a transcription, unless it has one."""
    if not text or each.traits.transcription:
        return each
    return each.but(traits=each.traits.with_attribute(TRANSCRIPTION, text))


def read_object(symbol: Symbol, notes: Mapping[str, str]) -> InkObject:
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
