"""The links of the page in hand as the canvas shows them, found on a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Floats, Ints
from inkapp.gui.canvas.geometry import crossings
from inkapp.gui.workers import Worker
from inkapp.ink.diagram.parts import LinkKind, Role
from inkapp.project.ink_page import InkPage
from inkapp.project.pieces import Pieces

DEPTH = 0.16
"""How far a connector's link reaches into a node, as a share of a typical one."""
MARGIN = 0.05
"""How far links keep from words, in the same unit."""

_AROUND = np.array([[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]])


@dataclass(frozen=True, eq=False)
class ShownLink:
    """A link between symbols that are named by their ink.

    Attributes:
        fixed: Whether the user made it.
        handle: Where it is picked up: an end of the connector, or a place beside the text.
        anchor: Where it meets `other`. For a loose one, that is its handle.
    """

    symbol: Pieces
    kind: LinkKind
    other: Pieces | None
    fixed: bool
    handle: Floats
    anchor: Floats


class ShownLinks(QObject):
    """The links of the page in hand.

    `found` is for the latest page, or until that is ready, an earlier one with the same ink.
    """

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.found: Sequence[ShownLink] = ()
        self.worker = Worker("links", self)
        self._page: InkPage | None = None

    def follow(self, page: InkPage | None) -> None:
        """Find the links of this page, or with None, forget them."""
        old, self._page = self._page, page
        if links_depend_on(page) == links_depend_on(old):
            return
        self.worker.cancel()
        if page is None or old is None or page.strokes != old.strokes:
            self._show(())
        if page is not None:
            self.worker.submit(lambda _: find_links(page), self._show)

    def _show(self, links: Sequence[ShownLink]) -> None:
        if links or self.found:
            self.found = links
            self.changed.emit()


def find_links(page: InkPage) -> list[ShownLink]:
    """Leave out the links of hidden symbols."""
    from inkapp.ink.diagram.links import find_structure

    diagram, symbols = page.diagram_of(page.symbols), page.symbols
    structure, links = find_structure(diagram), []

    def points(index: int) -> Floats:
        return np.concatenate([piece.points(page.strokes) for piece in symbols[index].pieces])

    texts = [index for index, each in enumerate(symbols) if page.role_of(each) is Role.TEXT]
    depth, margin = DEPTH * structure.unit, MARGIN * structure.unit
    words = np.reshape([_box(points(index), margin / 2) for index in texts], (-1, 2, 2))
    ends = [_box(end[None], depth) for shaft in structure.shafts.values() for end in shaft.ends]
    words_and_ends = np.concatenate([words, np.reshape(ends, (-1, 2, 2))])

    for (index, kind), other in sorted(structure.links.items()):
        symbol = symbols[index]
        if symbol.traits.is_invisible:
            continue
        if kind is LinkKind.DESCRIBES:
            owner = None if other is None else points(other)
            handle, anchor = _bridge(_box(points(index), margin), owner, words_and_ends)
        else:
            handle = structure.shafts[index].ends[int(kind is LinkKind.TARGET)]
            anchor = handle if other is None else _inside(points(other), handle, depth, words)
        ink = None if other is None else symbols[other].pieces
        fixed = (index, kind, other) in diagram.links
        links.append(ShownLink(symbol.pieces, kind, ink, fixed, handle, anchor))
    return links


def _box(points: Floats, margin: float) -> Floats:
    """Return the middle and the half size of the box around some points."""
    low, high = points.min(axis=0), points.max(axis=0)
    return np.array([(low + high) / 2, (high - low) / 2 + margin])


def _bridge(text: Floats, owner: Floats | None, boxes: Floats) -> tuple[Floats, Floats]:
    """Return the shortest way from beside a text's box to its owner that crosses fewest boxes."""
    places = text[0] + _AROUND * text[1]
    if owner is None:
        return places[0], places[0]
    ways = np.stack([places, [_nearest(owner, each) for each in places]], axis=1)
    lengths = np.hypot(*(ways[:, 1] - ways[:, 0]).T)
    handle, anchor = ways[np.lexsort([lengths, _crossed(ways, boxes)])[0]]
    return handle, anchor


def _inside(node: Floats, end: Floats, depth: float, words: Floats) -> Floats:
    """Return a place just within a node's edge, which stops short of any words there."""
    edge = _nearest(node, end)
    inwards = _box(node, 0)[0] - edge
    reach = inwards * min(1, depth / (np.hypot(*inwards) or 1))
    ways = edge + np.multiply.outer([[0, share] for share in (1, 0.6, 0.3, 0)], reach)
    return np.asarray(ways[_crossed(ways, words).argmin(), 1])


def _crossed(ways: Floats, boxes: Floats) -> Ints:
    return np.asarray(crossings(ways, boxes[:, 0], boxes[:, 1].T).sum(axis=1))


def _nearest(points: Floats, place: Floats) -> Floats:
    return np.asarray(points[np.hypot(*(points - place).T).argmin()])


def links_depend_on(page: InkPage | None) -> object:
    if page is None:
        return None
    return page.item, page.revision, page.strokes, page.proposed, page.classes
