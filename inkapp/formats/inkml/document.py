"""InkML as a tree of elements, with the differences between its dialects smoothed over."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring, iterparse

from inkapp.errors import InkappError

NAMESPACE = "http://www.w3.org/2003/InkML"
MAX_DEPTH = 100

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# The parser raises the last two for an encoding that it does not support or know.
_XML_ERRORS = (ParseError, ValueError, LookupError)


class Document:
    """A parsed file. InkML's tags have no namespace here, whether or not the file gave one."""

    def __init__(self, data: bytes) -> None:
        self.root = _parse_xml(data)
        if _tag(self.root) != "ink":
            raise InkappError("it is XML, but not InkML. Choose a file whose root is <ink>.")
        self._by_id: dict[tuple[str, str], Element] = {}
        self._index(self.root, 0)

    def target(self, element: Element, reference: str, *tags: str) -> Element | None:
        """Follow a reference to an element with one of these tags.

        Research sets number traces and groups independently, so an id alone may name either.
        """
        name = element.get(reference, "").strip().removeprefix("#")
        return next((self._by_id[tag, name] for tag in tags if (tag, name) in self._by_id), None)

    def _index(self, element: Element, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise InkappError(f"its elements nest over {MAX_DEPTH} deep. Flatten its groups.")
        element.tag = _tag(element)
        for name in filter(None, (element.get(_XML_ID), element.get("id"))):
            self._by_id.setdefault((element.tag, name.strip()), element)
        if element.tag != "annotationXML":
            for child in element:
                self._index(child, depth + 1)


def annotation(element: Element, kind: str) -> str | None:
    """Return the text of the element's own annotation of this type, unless that is blank."""
    texts = (each.text for each in element.findall("annotation") if each.get("type") == kind)
    return (next(texts, None) or "").strip() or None


def is_inkml(path: Path) -> bool:
    """Tell from its first element whether a file is InkML."""
    try:
        with path.open("rb") as file:
            _, root = next(iterparse(file, events=("start",)))
    except (OSError, *_XML_ERRORS):
        return False
    return _tag(root) == "ink"


def _parse_xml(data: bytes) -> Element:
    try:
        return fromstring(data)
    except DefusedXmlException as error:
        raise InkappError("it declares XML entities. Remove its DOCTYPE.") from error
    except _XML_ERRORS as error:
        raise InkappError(
            f"it is not well-formed XML ({error}). Repair it, or save it again as InkML."
        ) from error


def _tag(element: Element) -> str:
    return element.tag.removeprefix(f"{{{NAMESPACE}}}")
