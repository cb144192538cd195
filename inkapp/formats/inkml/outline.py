"""The ids, groups and annotations of a file to write: the source's, as far as they still hold."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from inkapp.formats.exchange import InkLabels
from inkapp.formats.inkml.flowchart import Flowchart
from inkapp.formats.inkml.markup import ID_KEYS, Node, cited_id, descendants, id_in
from inkapp.formats.inkml.notes import is_symbol_note, link_note, note, page_notes, symbol_notes
from inkapp.formats.inkml.source import FORMAT, Group, Sheet, fresh_ids, from_fields, matched
from inkapp.formats.inkml.whole_label import EXPRESSION, relabelled
from inkapp.project.objects import InkObject, Origin
from inkapp.project.pieces import is_fully_labelled

_REFERENCES = ("href", "xlink:href", "ref", "idref", "traceDataRef", "traceRef", "source", "target")


class Outline:
    """All of a file but its channels and values.

    Attributes:
        attributes: Those of the root.
        traces: The attributes of each stroke's trace.
        notes: What comes before the traces.
        groups: What comes after them.
    """

    def __init__(self, labels: InkLabels, *, annotated: bool = True) -> None:
        """Unless `annotated`, a symbol has only its class."""
        self._labels = labels
        self._sheet = sheet = from_fields(labels.source, Sheet) or Sheet()
        foreign = {id_in(each.attributes) for each in descendants(sheet.notes)}
        old = {*sheet.group_ids, *(id_in(each.attributes) for each in sheet.traces)}
        self.attributes = sheet.attributes
        self.traces = self._trace_attributes(fresh_ids("t", old | foreign))
        self._trace_ids = list(map(id_in, self.traces))
        self._symbols = self._symbol_groups(fresh_ids("s", old | foreign))
        said = self._annotations() if annotated else [[] for _ in labels.objects]
        symbols = list(zip(self._symbols, labels.objects, said, strict=True))
        if sheet.is_implied:
            symbols = self._without_implied(symbols)
        self._children = defaultdict[int | None, list[tuple[Group, Node | None]]](list)
        for group, each, notes in symbols:
            self._children[group.parent].append((group, self._symbol(group, each, notes)))
        for group in sheet.wrappers:
            self._children[group.parent].append((group, None))
        self.notes, self.groups = sheet.notes, self._groups(None)
        if FORMAT in labels.source:
            self._prune(old, foreign)
        self.notes = page_notes(labels, marks_partial=not sheet.has_loose_ink) + self.notes

    @property
    def has_stale_formula(self) -> bool:
        """Whether symbols have changed since the file's LaTeX and MathML spelled them out."""
        sheet = self._sheet
        present = {id_in(each.attributes) for each in (*self._symbols, *sheet.wrappers)}
        is_edited = any(each.origin is not Origin.IMPORT for each in self._labels.objects)
        is_changed = is_edited or not present.issuperset(sheet.group_ids)
        return is_changed and any(each.name == "math" for each in descendants(sheet.notes))

    def _trace_attributes(self, fresh: Iterator[str]) -> list[dict[str, str]]:
        known = self._sheet.traces
        key = "id" if known and "id" in known[0].attributes else "xml:id"
        found = matched(self._labels.strokes, known)
        return [each.attributes if each else {key: next(fresh)} for each in found]

    def _symbol_groups(self, fresh: Iterator[str]) -> list[Group]:
        """A group that had no id gets one only if a link needs it."""
        sheet, linked = self._sheet, {link.other for link in self._labels.links}
        wrappers = {each.order for each in sheet.wrappers}
        groups = []
        for index, each in enumerate(self._labels.objects):
            kept = from_fields(each.source, Group)
            group = kept or Group(sys.maxsize, sheet.home)
            if group.parent not in wrappers:
                group.parent = None
            if not id_in(group.attributes) and (not kept or index in linked):
                group.attributes["xml:id"] = next(fresh)
            groups.append(group)
        return groups

    def _annotations(self) -> list[list[Node]]:
        """Say in inkapp's own annotations whatever the source's have no place for."""
        objects, links = self._labels.objects, self._labels.links
        chart = Flowchart(self._sheet.notes, self._symbols)
        chart.update(objects, links, self._sheet.chart_ids)
        notes = [symbol_notes(each, chart.text(index)) for index, each in enumerate(objects)]
        stated = set(chart.links())
        for symbol, kind, other in (link for link in links if link not in stated):
            name = None if other is None else id_in(self._symbols[other].attributes)
            notes[symbol].append(link_note(kind, name))
        return notes

    def _without_implied(
        self, symbols: list[tuple[Group, InkObject, list[Node]]]
    ) -> list[tuple[Group, InkObject, list[Node]]]:
        """The file's one label stands for a group, as long as there is no more to say."""
        is_whole = len(symbols) == 1 and is_fully_labelled(self._labels.drawing)
        if is_whole or not symbols:
            self._sheet.notes = relabelled(self._sheet.notes, symbols[0][1] if symbols else None)
        if not is_whole:
            return symbols
        _, each, notes = symbols[0]
        is_plain = each.origin is Origin.IMPORT and len(notes) == (each.class_name == EXPRESSION)
        return [] if is_plain else symbols

    def _symbol(self, group: Group, symbol: InkObject, notes: Sequence[Node]) -> Node:
        places = {name: place for place, name in reversed(list(enumerate(group.cites)))}
        ids, pieces, views = self._trace_ids, symbol.pieces, []
        if places:
            pieces = tuple(sorted(pieces, key=lambda p: places.get(ids[p.stroke], len(ids))))
        for stroke, start, stop in pieces:
            view = {"traceDataRef": self._sheet.prefix + ids[stroke]}
            if stop - start < len(self._labels.strokes[stroke].points):
                view |= {"from": str(start + 1), "to": str(stop)}
            views.append(Node("traceView", view))
        truth = [note("truth", symbol.class_name)] if symbol.class_name else []
        before, after = group.notes[: group.leading], group.notes[group.leading :]
        return Node("traceGroup", group.attributes, "", [*truth, *notes, *before, *views, *after])

    def _groups(self, parent: int | None) -> list[Node]:
        nodes = []
        for group, symbol in sorted(self._children[parent], key=lambda pair: pair[0].order):
            if symbol:
                nodes.append(symbol)
            elif (inner := self._groups(group.order)) or not _has_truth(group.notes):
                # Around no symbol, a wrapper with a truth would be read as one.
                nodes.append(Node("traceGroup", group.attributes, "", group.notes + inner))
        return nodes

    def _prune(self, old: set[str], foreign: set[str]) -> None:
        """Remove whatever cites a trace or group that is gone, which may empty further groups."""
        whole, size = Node("ink", children=self.groups), None
        while size != (size := len(nodes := list(descendants(whole.children)))):
            present = {*self._trace_ids, *(id_in(each.attributes) for each in nodes)}
            gone = old - present - foreign
            for each in (whole, *nodes):
                each.children = [c for c in each.children if _holds(c, present, gone)]
        page = Node("ink", children=self.notes)
        for each in descendants([page] if gone else []):
            each.children = [child for child in each.children if not _cites(child, gone)]
        self.notes, self.groups = page.children, whole.children


def _has_truth(notes: Sequence[Node]) -> bool:
    return any(e.tag == "annotation" and e.attributes.get("type") == "truth" for e in notes)


def _holds(node: Node, present: Collection[str], gone: Collection[str]) -> bool:
    if node.tag == "traceView":
        return cited_id(node.attributes.get("traceDataRef", "")) in present
    if node.tag == "traceGroup":
        return any(each.tag in ("traceGroup", "traceView") for each in node.children)
    return not (gone and _cites(node, gone))


def _cites(node: Node, gone: Collection[str]) -> bool:
    """A class or a transcription may be spelled like a reference, but is none."""
    values = [(key, value) for key, value in node.attributes.items() if key not in ID_KEYS]
    if node.tag == "annotation" and not is_symbol_note(node.attributes.get("type")):
        values.append(("", node.text.strip()))
    cited = (value for key, value in values if key in _REFERENCES or value.startswith("#"))
    return any(cited_id(value) in gone for value in cited)
