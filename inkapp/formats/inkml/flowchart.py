"""Texts and arrow ends in annotationXML: FlowchartML, and a group's own <transcription>.

In FlowchartML a group's `href` names a <node>, an <arrow> with its `source` and `target`, or a
<text> within the node or arrow that it describes.
"""

from collections.abc import Iterator, Sequence

from inkapp.formats.inkml.markup import Node, cited_id, descendants, id_in
from inkapp.formats.inkml.source import Group
from inkapp.ink.diagram.parts import Link, LinkKind
from inkapp.project.objects import InkObject

_ENDS = (LinkKind.SOURCE, LinkKind.TARGET)


class Flowchart:
    """What the notes of a file say of its symbols, which are given by their groups."""

    def __init__(self, notes: Sequence[Node], groups: Sequence[Group]) -> None:
        self._groups = groups
        self._charts = [c for note in notes for c in note.children if c.name == "flowchart"]
        parts = {id_in(each.attributes): each for each in descendants(self._charts)}
        self._symbols: dict[str, int] = {}
        for symbol, group in enumerate(groups if parts else ()):
            for name in filter(parts.__contains__, _hrefs(group)):
                self._symbols.setdefault(name, symbol)
        self._parts = {symbol: parts[name] for name, symbol in self._symbols.items()}

    @property
    def cited(self) -> list[str]:
        """The ids of the parts that have a symbol."""
        return list(self._symbols)

    def text(self, symbol: int) -> str:
        holder = self._text_holder(symbol)
        return holder.text.strip() if holder else ""

    def links(self) -> list[Link]:
        links = []
        for symbol, part in self._parts.items():
            for kind in _ENDS if part.name == "arrow" else ():
                if (other := self._symbols.get(part.attributes.get(kind, ""))) is not None:
                    links.append(Link(symbol, kind, other))
            for child in part.children:
                if (text := self._symbol_of(child)) is not None and child.name == "text":
                    links.append(Link(text, LinkKind.DESCRIBES, symbol))
        return links

    def update(self, objects: Sequence[InkObject], links: Sequence[Link], cited: list[str]) -> None:
        """Make the notes agree with the symbols. `cited` is what that property was at first."""
        gone = set(cited).difference(self._symbols)
        for chart in self._charts:
            _remove(chart, gone)
        for symbol, each in enumerate(objects):
            if (text := each.traits.transcription) != self.text(symbol) and (
                holder := self._text_holder(symbol)
            ):
                holder.text = text
            part = self._parts.get(symbol)
            if part and part.name == "node" and "type" in part.attributes and each.class_name:
                part.attributes["type"] = each.class_name
        stated = set(self.links())
        for link in stated.difference(links):
            self._set(link._replace(other=None))
        for link in links:
            if link not in stated:
                self._set(link)

    def _set(self, link: Link) -> None:
        if not (part := self._parts.get(link.symbol)):
            return
        other = None if link.other is None else self._parts.get(link.other)
        if link.kind in _ENDS and part.name == "arrow":
            part.attributes.pop(link.kind, None)
            if other:
                part.attributes[link.kind.value] = id_in(other.attributes)
        elif link.kind is LinkKind.DESCRIBES and part.name == "text" and not part.children:
            for each in descendants(self._charts):
                each.children = [child for child in each.children if child is not part]
            (other if other and other.name != "text" else self._charts[0]).children.append(part)

    def _symbol_of(self, part: Node) -> int | None:
        return self._symbols.get(id_in(part.attributes))

    def _text_holder(self, symbol: int) -> Node | None:
        if (part := self._parts.get(symbol)) and part.name == "text":
            return part
        own = (child for note in self._groups[symbol].notes for child in note.children)
        return next((each for each in own if each.name == "transcription"), None)


def _hrefs(group: Group) -> Iterator[str]:
    return filter(None, (cited_id(note.attributes.get("href", "")) for note in group.notes))


def _remove(parent: Node, gone: set[str]) -> None:
    """Take out these parts, and the ends that name them. Their texts become free ones."""
    kept = []
    for part in parent.children:
        _remove(part, gone)
        for kind in _ENDS:
            if part.attributes.get(kind) in gone:
                del part.attributes[kind]
        kept += part.children if id_in(part.attributes) in gone else [part]
    parent.children = kept
