"""The visible lines of an SVG file, as strokes. Nothing outside the file is ever loaded."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from inkapp.arrays import Floats
from inkapp.formats.ink import limits
from inkapp.formats.ink.brushes import brush, magnification, number
from inkapp.formats.ink.pages import InkReader, Pages
from inkapp.formats.ink.parsing import parse_xml, root_tag
from inkapp.formats.ink.source import InkFile
from inkapp.formats.svg.css_transforms import PLACING, placement, refuse
from inkapp.formats.svg.paths import subpaths
from inkapp.formats.svg.shapes import (
    SHAPES,
    Size,
    affine,
    length,
    line_width,
    path_data,
    view,
)
from inkapp.formats.svg.style_sheet import StyleSheet
from inkapp.ink.strokes import Brush, Drawing, Stroke

_Style = Mapping[str, str]

_CONTAINERS = ("svg", "g", "a", "switch", "use")
_INHERITED = {
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "fill": "black",
    "fill-opacity": "1",
    "visibility": "visible",
}
_PROPERTIES = (*_INHERITED, "display", "opacity")
_ZERO = r"(?:[-+]?(?:0++\.?0*+|\.0++)(?:e[-+]?\d+)?(?:[a-z]*|%))"
_UNPAINTED = re.compile(
    rf"none|transparent|#\w{{3}}0|#\w{{6}}00|(?:rgb|hsl)a?\((?:(?:[^,]*,){{3}}|[^/]*/){_ZERO}\)"
)
_PAGE_SHARE, _BOX_SHARE = 0.25, 0.9
"""A filled shape is paper if it covers this much of the page, and of its own bounding box."""
_WHITE = ("white", "#fff", "#ffffff", "rgb(255,255,255)", "rgb(100%,100%,100%)")
_DEFAULT_SIZE = (300.0, 150.0)


def _detect(head: bytes) -> bool:
    return root_tag(head) == "svg"


def _read(file: InkFile) -> Pages:
    return Pages.of([parse_xml(file.data)], _drawing)


def _drawing(root: Element) -> Drawing:
    """Each subpath is a stroke, in the units of the root's `viewBox`."""
    document = _Document(root)
    document.weigh(root, 1)
    strokes, points = [], 0
    for stroke in document.strokes(root, np.eye(3), _INHERITED, document.size):
        strokes.append(stroke)
        points += len(stroke.points)
        limits.check_page(len(strokes), points)
    return Drawing(tuple(strokes))


class _Weight(NamedTuple):
    """The size of an element once each <use> in it is replaced by its target."""

    elements: int
    characters: int
    strokes: int
    numbers: int


class _Document:
    """A parsed file, with its ids, its style sheet and the `size` of its page."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._by_id = {f"#{each.get('id')}": each for each in root.iterfind(".//*[@id]")}
        self._patterns = {
            f"url({quote}#{each.get('id')}{quote})".lower()
            for each in root.iter("pattern")
            for quote in ("", "'", '"')
        }
        width, height = (length(root, name, _DEFAULT_SIZE, 100) for name in ("width", "height"))
        self.size = view(root, (width, height))[1]
        css = "".join(each.text or "" for each in root.iter("style"))
        self._sheet = StyleSheet(css, _PROPERTIES)
        self._weights: dict[Element, _Weight] = {}
        self._drawn: dict[Element, list[Element]] = {}

    def weigh(self, element: Element, depth: int) -> _Weight:
        """Refuse references that multiply or go round, in time that is linear in the file."""
        limits.check_depth(depth)
        if element not in self._weights:
            data = element.get("d") or element.get("points") or ""
            moves = data.count("M") + data.count("m") or element.tag in SHAPES
            own = _Weight(
                1, sum(map(len, element.attrib.values())), moves, limits.count_numbers(data)
            )
            self._drawn[element] = self._children(element)
            for child in self._drawn[element]:
                own = _Weight(*map(sum, zip(own, self.weigh(child, depth + 1), strict=True)))
                limits.check_page(own.strokes, own.numbers / 2)
                limits.check_count(own.elements, 3 * limits.MOST_STROKES, "elements to draw")
                limits.check_size(own.characters)
            self._weights[element] = own
        return self._weights[element]

    def strokes(
        self, element: Element, matrix: Floats, outer: _Style, size: Size, depth: int = 1
    ) -> Iterator[Stroke]:
        """The element must have been weighed. `size` is what percentages are of."""
        limits.check_depth(depth)
        declared = self._sheet.declared(element)
        style = self._style(element, declared, outer)
        if style.get("display") == "none" or _is_zero(style.get("opacity", "1")):
            return
        self._sheet.check_placing(element)
        if "transform" in element.attrib or not declared.keys().isdisjoint(PLACING):
            matrix = matrix @ self._placement(element, declared, size)
        if element.tag in SHAPES and style["visibility"] not in ("hidden", "collapse"):
            yield from self._ink(element, matrix, style, size)
        if element.tag in ("use", "svg", "symbol") and element is not self._root:
            x, y = length(element, "x", size), length(element, "y", size)
            size = length(element, "width", size, size[0]), length(element, "height", size, size[1])
            fitted, size = view(element, size)
            matrix = matrix @ affine(1, 0, 0, 1, x, y) @ fitted
        for child in self._drawn[element]:
            yield from self.strokes(child, matrix, style, size, depth + 1)

    def _placement(self, element: Element, declared: _Style, size: Size) -> Floats:
        usual = "center" if element is self._root and declared.keys() & PLACING else "initial"
        style = {"transform-origin": element.get("transform-origin", usual), **declared}
        return placement(style, element.get("transform", ""), size, partial(_bounds, element, size))

    def _ink(self, shape: Element, matrix: Floats, style: _Style, size: Size) -> Iterator[Stroke]:
        """Many apps draw pressure as a filled outline. A box, white or a pattern is the paper."""
        is_stroked = _shows(style, "stroke") and not _is_zero(style["stroke-width"])
        is_paper = shape.tag == "rect" or style["fill"] in _WHITE or style["fill"] in self._patterns
        if not is_stroked and (is_paper or not _shows(style, "fill")):
            return
        lines = (
            np.column_stack([line.real, line.imag]) @ matrix[:2, :2].T + matrix[:2, 2]
            for line in subpaths(path_data(shape, size))
        )
        first = list(islice(lines, 2))
        # With a second outline, it may be the ring that a pen leaves around a large box.
        if is_stroked or len(first) != 1 or not _is_sheet(first[0], self.size):
            pen = _brush(style, "stroke" if is_stroked else "fill", matrix, size)
            yield from (Stroke(line, brush=pen) for line in chain(first, lines))

    def _children(self, element: Element) -> list[Element]:
        """Definitions, clips, masks and markers draw nothing where they stand."""
        if element.tag == "use":
            name = element.get("href") or element.get("xlink:href") or ""
            target = self._by_id.get(name.strip())
            return [] if target is None else [target]
        if element.tag not in (*_CONTAINERS, "symbol"):
            return []
        drawn = [child for child in element if child.tag in SHAPES or child.tag in _CONTAINERS]
        return drawn[:1] if element.tag == "switch" else drawn

    def _style(self, element: Element, declared: _Style, outer: _Style) -> _Style:
        own = {name: element.attrib[name] for name in _PROPERTIES if name in element.attrib}
        own |= {name: value for name, value in declared.items() if name in _PROPERTIES}
        plain = {name: "".join(value[:80].lower().split()) for name, value in own.items()}
        inherited = {name: outer[name] for name in _INHERITED}
        style = inherited | {name: value for name, value in plain.items() if value != "inherit"}
        if "opacity" in outer:  # A group's applies to all that is in it.
            style["opacity"] = str(_share(outer, "opacity") * _share(style, "opacity"))
        return style


def _bounds(shape: Element, size: Size) -> Floats:
    if shape.tag not in SHAPES:
        refuse(f"transform-box: fill-box on a <{shape.tag}>")
    points = np.concatenate([*subpaths(path_data(shape, size))] or [np.zeros(1, complex)])
    return np.array([[pick(points.real), pick(points.imag)] for pick in (np.min, np.max)], float)


def _brush(style: _Style, paint: str, matrix: Floats, size: Size) -> Brush | None:
    """The outline of a fill has no width of its own."""
    width = line_width(style["stroke-width"], size) if paint == "stroke" else None
    opacity = _share(style, "opacity") * _share(style, f"{paint}-opacity")
    return brush(width and width * magnification(matrix), style[paint], opacity)


def _share(style: _Style, name: str) -> float:
    value = number(style.get(name, "1"))
    return value if 0 <= value <= 1 else 1


def _shows(style: _Style, paint: str) -> bool:
    return not (_UNPAINTED.fullmatch(style[paint]) or _is_zero(style[f"{paint}-opacity"]))


def _is_zero(value: str) -> bool:
    return value != "1" and bool(re.fullmatch(_ZERO, value))


def _is_sheet(outline: Floats, page: Size) -> bool:
    x, y = outline.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    return bool(area >= max(_PAGE_SHARE * page[0] * page[1], _BOX_SHARE * np.ptp(x) * np.ptp(y)))


READER = InkReader(_detect, _read, (".svg", ".svgz"))
