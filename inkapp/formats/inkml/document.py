"""InkML as a tree of elements, with the differences between its dialects smoothed over."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from inkapp.errors import InkappError
from inkapp.formats.ink.limits import check_count

NAMESPACE = "http://www.w3.org/2003/InkML"

MOST_STEPS = 300_000
"""References can cite references, so a small file can stand for a great deal of work."""


class Document:
    """A parsed file, whose references can be followed."""

    def __init__(self, root: Element) -> None:
        if root.tag != "ink":
            raise InkappError("it is XML, but not InkML. Choose a file whose root is <ink>.")
        self.root = root
        self._steps = 0
        for foreign in list(root.iter("annotationXML")):
            foreign.clear()
        self._by_id: dict[tuple[str, str], Element] = {}
        for element in root.iter():
            for key in ("xml:id", "id"):
                if name := element.get(key):
                    self._by_id.setdefault((element.tag, name.strip()), element)

    def target(self, element: Element, reference: str, *tags: str) -> Element | None:
        return self.named(element.get(reference), *tags)

    def named(self, reference: str | None, *tags: str) -> Element | None:
        """Find what a reference names, among the elements with one of these tags.

        Research sets number traces and groups independently, so an id alone may name either.
        """
        if reference:
            name = reference.strip().removeprefix("#")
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
