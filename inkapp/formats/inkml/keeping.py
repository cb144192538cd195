"""Gathers from a file the ids, annotations and wrappers that inkapp has no use for."""

from collections.abc import Mapping
from itertools import takewhile
from xml.etree.ElementTree import Element

from inkapp.formats.inkml.document import GROUPS, Document
from inkapp.formats.inkml.markup import ID_KEYS, Node, id_in
from inkapp.formats.inkml.notes import is_page_note, is_symbol_note
from inkapp.formats.inkml.source import Group, Sheet, Trace, checksum, fresh_ids
from inkapp.ink.strokes import Stroke, Symbol

_REWRITTEN = frozenset(
    (
        "trace",
        *GROUPS,
        "definitions",
        "context",
        "traceFormat",
        "inkSource",
        "canvasTransform",
        "mapping",
    )
)
_OUTDATED = ("xmlns", "contextRef", "continuation", "priorRef", "traceDataRef", "from", "to")
"""Attributes that speak of how the ink was written down, which the writer does in its own way."""


class Keeper:
    """The gatherer for one file. `groups` are those of its symbols, in their order."""

    def __init__(
        self,
        document: Document,
        strokes: Mapping[Element, Stroke],
        symbols: Mapping[Element, Symbol],
    ) -> None:
        self._document, self._symbols = document, symbols
        self._traces = _traces(document, strokes)
        self._ids = [id_in(each.attributes) for each in self._traces.values()]
        view = document.root.find(".//traceView")
        is_bare = view is not None and not view.get("traceDataRef", "#").startswith("#")
        self._prefix = "" if is_bare else "#"
        self._wrappers: list[Group] = []
        self.groups: list[Group] = []
        self._gather(document.root, None)

    def sheet(self) -> Sheet:
        root = self._document.root
        own = (each for each in root if _is_note(each) and not is_page_note(_kind(each)))
        notes = list(map(self._document.node, own))
        if brushes := [self._document.node(e) for e in root.iterfind("definitions//brush")]:
            notes.insert(0, Node("definitions", children=brushes))
        parents = {each.parent for each in self.groups}
        return Sheet(
            _attributes(root),
            notes,
            list(self._traces.values()),
            self._wrappers,
            [name for each in (*self._wrappers, *self.groups) if (name := id_in(each.attributes))],
            home=parents.pop() if len(parents) == 1 else None,
            prefix=self._prefix,
        )

    def _gather(self, parent: Element, within: int | None) -> None:
        for element in parent:
            if element.tag not in GROUPS or (within is not None and self._is_view(element)):
                continue
            group = Group(len(self._wrappers) + len(self.groups), within, _attributes(element))
            if symbol := self._symbols.get(element):
                own = [e for e in element if _is_note(e) and not is_symbol_note(_kind(e))]
                group.notes = list(map(self._document.node, own))
                group.leading = len(set(takewhile(_is_note, element)).intersection(own))
                group.cites = [self._ids[piece.stroke] for piece in symbol.pieces]
                self.groups.append(group)
            else:
                group.notes = [note for each in element if (note := self._wrapped(each))]
                self._wrappers.append(group)
                self._gather(element, group.order)

    def _wrapped(self, element: Element) -> Node | None:
        """A wrapper comes to cite the traces that it held, as all are written at the top."""
        if trace := self._traces.get(element):
            return Node("traceView", {"traceDataRef": self._prefix + id_in(trace.attributes)})
        is_kept = _is_note(element) or self._is_view(element)
        return self._document.node(element) if is_kept else None

    def _is_view(self, element: Element) -> bool:
        return element.tag == "traceView" and not len(element) and element not in self._symbols


def _traces(document: Document, strokes: Mapping[Element, Stroke]) -> dict[Element, Trace]:
    """Give an id to each trace that has none, or the same as an earlier one."""
    fresh, traces = fresh_ids("t", document.ids), {}
    for element, stroke in strokes.items():
        attributes = _attributes(element)
        if document.named(id_in(attributes), "trace") is not element:
            others = {key: value for key, value in attributes.items() if key not in ID_KEYS}
            attributes = {"xml:id": next(fresh), **others}
        traces[element] = Trace(attributes, len(stroke.points), checksum(stroke))
    return traces


def _attributes(element: Element) -> dict[str, str]:
    return {key: value for key, value in element.items() if key not in _OUTDATED}


def _kind(element: Element) -> str | None:
    return element.get("type") if element.tag == "annotation" else None


def _is_note(element: Element) -> bool:
    return element.tag not in _REWRITTEN and (not len(element) or element.find(".//trace") is None)
