"""The links of the page in hand as the canvas shows them, found on a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from inkapp.arrays import Floats
from inkapp.gui.workers import Worker
from inkapp.ink.diagram.parts import LinkKind
from inkapp.project.ink_page import InkPage
from inkapp.project.pieces import Pieces

DEPTH = 0.16
"""How far a connector's link reaches into a node, as a share of a typical one."""


@dataclass(frozen=True, eq=False)
class ShownLink:
    """A link between symbols that are named by their ink.

    Attributes:
        fixed: Whether the user made it.
        handle: Where it is picked up: an end of the connector, or a corner of the text.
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

    depth = DEPTH * structure.unit

    def points(index: int) -> Floats:
        return np.concatenate([piece.points(page.strokes) for piece in symbols[index].pieces])

    for (index, kind), other in sorted(structure.links.items()):
        symbol = symbols[index]
        if symbol.traits.is_invisible:
            continue
        if kind is LinkKind.DESCRIBES:
            handle, anchor = _bridge(points(index), None if other is None else points(other))
        else:
            handle = structure.shafts[index].ends[int(kind is LinkKind.TARGET)]
            anchor = handle if other is None else _inside(points(other), handle, depth)
        ink = None if other is None else symbols[other].pieces
        fixed = (index, kind, other) in diagram.links
        links.append(ShownLink(symbol.pieces, kind, ink, fixed, handle, anchor))
    return links


def _bridge(text: Floats, other: Floats | None) -> tuple[Floats, Floats]:
    """Return the top right corner of a text, and the nearest point of what it belongs to."""
    corner = np.array([text[:, 0].max(), text[:, 1].min()])
    return corner, corner if other is None else _nearest(other, corner)


def _inside(node: Floats, end: Floats, depth: float) -> Floats:
    """Return a place just within a node's edge, where a link does not strike through its text."""
    edge = _nearest(node, end)
    inwards = (node.min(axis=0) + node.max(axis=0)) / 2 - edge
    return np.asarray(edge + inwards * min(1, depth / (np.hypot(*inwards) or 1)))


def _nearest(points: Floats, place: Floats) -> Floats:
    return np.asarray(points[np.hypot(*(points - place).T).argmin()])


def links_depend_on(page: InkPage | None) -> object:
    if page is None:
        return None
    return page.item, page.revision, page.strokes, page.proposed, page.classes
