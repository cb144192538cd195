"""The CSS of an SVG file, as far as it decides what is ink and where that lies."""

import re
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element

from inkapp.formats.ink import limits
from inkapp.formats.svg.css_transforms import PLACING, refuse

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_PLAIN = re.compile(r"\*|#[\w-]++|[\w-]*+(?:\.[\w-]++)?")
_PASSING = re.compile(r":(?:hover|focus|active|target)|keyframes")
_ARGUMENTS = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)")
_NAME = re.compile(r"(?:^|[.#])[\w-]++")


class StyleSheet:
    """A file's rules for some properties. Only those for a tag, a class or an id are applied.

    Any other that may move an element makes that an error, since its ink would be misplaced.
    """

    def __init__(self, text: str, properties: Collection[str]) -> None:
        limits.check_size(len(text), 16 * limits.MEGABYTE)
        limits.check_count(text.count("}") + text.count(","), limits.MOST_STROKES, "style rules")
        self._properties = {*properties, *PLACING}
        self._rules: dict[str, dict[str, str]] = {}
        self._unapplied: dict[str, str] = {}
        for condition, selectors, body in _rules(text):
            declared = self._declarations(body)
            moves = not declared.keys().isdisjoint(PLACING)
            for selector in map(str.strip, selectors.split(",")):
                if not condition and _PLAIN.fullmatch(selector):
                    self._rules.setdefault(selector, {}).update(declared)
                elif moves and not _PASSING.search(rule := f"{condition} {selector}".strip()):
                    self._unapplied[_subject(selector)] = rule

    def declared(self, element: Element) -> dict[str, str]:
        """Return what the rules and its own `style` say of an element."""
        own: dict[str, str] = {}
        if self._rules:
            for selector in _selectors(element):
                own |= self._rules.get(selector, {})
        return own | self._declarations(element.get("style", ""))

    def check_placing(self, element: Element) -> None:
        if self._unapplied:
            for rule in filter(None, map(self._unapplied.get, _selectors(element))):
                refuse(f"the rule {rule} is not for one tag, class or id alone")

    def _declarations(self, text: str) -> dict[str, str]:
        pairs = (each.partition(":") for each in _COMMENT.sub("", text).split(";", 1000))
        named = ((name.strip().lower().removeprefix("-webkit-"), value) for name, _, value in pairs)
        return {name: value.partition("!")[0] for name, value in named if name in self._properties}


def _rules(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield each rule's outermost condition, such as `@media print`, its selectors and its body."""
    heads: list[str] = []
    for part in _COMMENT.sub("", text).split("}"):
        *opened, body = part.split("{", limits.MOST_DEPTH + 1)
        heads += (each.rpartition(";")[2].strip() for each in opened)
        limits.check_depth(len(heads))
        if heads:
            selectors = heads.pop()
            yield heads[0][:80] if heads else "", selectors, body


def _selectors(element: Element) -> list[str]:
    """List the plain selectors that match an element, the weakest first."""
    classes = [f".{name}" for name in element.get("class", "").split()]
    tagged = [element.tag + name for name in classes]
    return ["*", element.tag, *classes, *tagged, f"#{element.get('id')}"]


def _subject(selector: str) -> str:
    """Return a plain selector that matches at least the elements that this one does."""
    last = re.split(r"[\s>+~]", _ARGUMENTS.sub("", selector))[-1]
    return str(["*", *_NAME.findall(last)][-1])
