"""InkML as a tree of elements, with the differences between its dialects smoothed over."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from inkapp.errors import InkappError
from inkapp.formats.ink.limits import check_count
from inkapp.formats.inkml.markup import ID_KEYS, Node, cited_id

NAMESPACE = "http://www.w3.org/2003/InkML"

GROUPS = ("traceGroup", "traceView")
FOREIGN = "annotationXML"
"""The element whose content is of any other vocabulary."""

MOST_STEPS = 300_000
"""References can cite references, so a small file can stand for a great deal of work."""


class Document:
    """A parsed file, whose references can be followed."""

    def __init__(self, root: Element) -> None:
        if root.tag != "ink":
            raise InkappError("it is XML, but not InkML. Choose a file whose root is <ink>.")
        self.root = root
        self._steps = 0
        self._foreign: dict[Element, Node] = {}
        for foreign in root.iter(FOREIGN):  # Emptied, so that nothing in it is taken for ink.
            self._foreign[foreign] = Node.of(foreign)
            foreign.clear()
        self._by_id: dict[tuple[str, str], Element] = {}
        for element in root.iter():
            for key in ID_KEYS:
                if name := element.get(key):
                    self._by_id.setdefault((element.tag, name.strip()), element)

    @property
    def ids(self) -> set[str]:
        return {name for _, name in self._by_id}

    def node(self, element: Element) -> Node:
        """Copy an element as the file has it."""
        if element in self._foreign:
            return self._foreign[element]
        children = [self.node(child) for child in element]
        return Node(element.tag, dict(element.attrib), element.text or "", children)

    def part(self, context: Element, tag: str) -> Element | None:
        """A context either holds each of its parts or refers to it."""
        own = context.find(tag)
        return self.target(context, f"{tag}Ref", tag) if own is None else own

    def traces_with(self, tag: str) -> Iterator[tuple[Element, Element | None]]:
        """Yield each trace with that part of its context, such as its brush."""
        return self._traces_with(tag, self.root, None)

    def _traces_with(
        self, tag: str, parent: Element, current: Element | None
    ) -> Iterator[tuple[Element, Element | None]]:
        """A context holds for the siblings after it."""
        for child in parent:
            if child.tag == "trace":
                yield child, self._inherited(child, tag, current)
            elif child.tag in ("traceGroup", "definitions"):
                yield from self._traces_with(tag, child, self._inherited(child, tag, current))
            elif child.tag == "context" and parent.tag != "definitions":
                current = self._inherited(child, tag, current)

    def _inherited(self, element: Element, tag: str, current: Element | None) -> Element | None:
        """One that cites a context starts afresh from that, rather than from the current one."""
        seen = set()
        while (own := self.part(element, tag)) is None and element not in seen:
            if (context := self.target(element, "contextRef", "context")) is None:
                return None if "contextRef" in element.attrib else current
            self.spend(1)
            seen.add(element)
            element, current = context, None
        return own

    def target(self, element: Element, reference: str, *tags: str) -> Element | None:
        return self.named(element.get(reference), *tags)

    def named(self, reference: str | None, *tags: str) -> Element | None:
        """Find what a reference names, among the elements with one of these tags.

        Research sets number traces and groups independently, so an id alone may name either.
        """
        if reference:
            name = cited_id(reference)
            for tag in tags:
                if (found := self._by_id.get((tag, name))) is not None:
                    return found
        return None

    def spend(self, steps: int) -> None:
        """Count the elements that are visited by way of a reference."""
        self._steps += steps
        check_count(self._steps, MOST_STEPS, "elements cited through other elements")


def annotations(element: Element) -> Iterator[tuple[str, str]]:
    """Yield the type and text of each of the element's own annotations."""
    return ((each.get("type", ""), each.text or "") for each in element.findall("annotation"))


def annotation(element: Element, kind: str) -> str | None:
    """Return the text of the element's own annotation of this type, unless that is blank."""
    return next((text for own, text in annotations(element) if own == kind), "").strip() or None
