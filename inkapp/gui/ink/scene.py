"""What the layers paint and the tools point at: a page, its fragments and the selection."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Signal

from inkapp.gui.canvas.geometry import array, bounds
from inkapp.gui.ink.geometry import Hit, StrokeIndex, ink_boxes, surrounded
from inkapp.gui.ink.symbols import ShownSymbol, SymbolIndex, SymbolInk, SymbolLook
from inkapp.ink.recognise.recognition import Recognition
from inkapp.ink.strokes import Piece, Stroke, merge_pieces
from inkapp.project.changes import difference
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject
from inkapp.project.pieces import InkSet, Pieces, stroke_of

CLOSED = 0.85
"""A shape that was drawn by hand has gaps, so it need only surround this share of a point."""


class InkScene(QObject):
    """A drawing as it shows. `damaged` sends the area of the page that each change touches.

    Curves and transcriptions reach beyond their ink, so a change to one sends `all_damaged`.
    If the change is just one more stroke, in no symbol, `stroke_added` sends its index instead.
    """

    damaged = Signal(QRectF)
    all_damaged = Signal()
    stroke_added = Signal(int)
    strokes_changed = Signal()
    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.index = StrokeIndex()
        self.symbols = SymbolIndex()
        self.redrawn: frozenset[SymbolInk] = frozenset()
        self.selection: Pieces = ()
        self.queued: list[Stroke] = []
        self.scatter = False
        self.graph: Recognition | None = None
        self._fragmented: Sequence[Stroke] = ()
        self._fragments: Sequence[Piece] = ()
        self._renumbered: dict[Stroke, int] | None = None

    @property
    def strokes(self) -> Sequence[Stroke]:
        return self.index.strokes

    def show(self, page: InkPage | None) -> None:
        """Show another page, or none. The selection lasts as long as the strokes are the same."""
        old, strokes = self.index, page.strokes if page else ()
        gone, come = difference(old.strokes, strokes)
        if gone or come:
            if dropped := self.selection:  # Unannounced, as all else is about to change too.
                self.selection = ()
                self.damaged.emit(self.bounds(dropped))
            self.index, self.graph = StrokeIndex(strokes, old), None
        self.scatter = page is not None and page.scatter
        changed = self.symbols.follow(page, self.index)
        if gone or come:
            self.strokes_changed.emit()
        is_other_page = not (old.strokes and strokes) and len(gone) + len(come) > 1
        if is_other_page or any(each.look.reaches_far for each in changed):
            self.all_damaged.emit()
        elif come and not (gone or changed) and come == [strokes[-1]]:
            self.stroke_added.emit(len(strokes) - 1)
        elif gone or come or changed:
            boxes = np.vstack([ink_boxes([*gone, *come]), *(each.box for each in changed)])
            self.damaged.emit(bounds(boxes.reshape(-1, 2)))

    def show_queued(self, strokes: Sequence[Stroke]) -> None:
        """Show the strokes that wait their turn to join the page. `queued` stays the same list."""
        if changed := {*strokes} ^ {*self.queued}:
            self.queued[:] = strokes
            self.damaged.emit(bounds(np.vstack([each.points for each in changed])))

    def select(self, pieces: Iterable[Piece]) -> None:
        old, self.selection = self.selection, merge_pieces(list(pieces))
        if old != self.selection:
            self.damaged.emit(self.bounds((*old, *self.selection)))
            self.selection_changed.emit()

    def bounds(self, pieces: Pieces) -> QRectF:
        """Return the box around the strokes that hold these pieces."""
        return self.index.bounds(map(stroke_of, pieces)) or QRectF()

    def symbols_holding(self, pieces: Pieces) -> list[InkObject]:
        """List the symbols that hold any of this ink."""
        owners = self.symbols.owners
        near = dict.fromkeys(each for piece in pieces for each in owners(piece.stroke))
        return InkSet(pieces).touched(each.symbol for each in near)

    def whole(self, stroke: int) -> Piece:
        return Piece(stroke, 0, len(self.strokes[stroke].points))

    def runs(self, stroke: int) -> list[tuple[Piece, SymbolLook | None]]:
        """Divide a stroke among its symbols, with None for ink that is in no symbol."""
        whole = self.whole(stroke)
        owned = [(piece, owner.look) for piece, owner in self._owned(stroke)]
        if len(owned) == 1 and owned[0][0] == whole:
            return [*owned]
        loose = InkSet(piece for piece, _ in owned).outside([whole]) if owned else [whole]
        return [*owned, *((piece, None) for piece in loose)]

    def fragments(self, stroke: int) -> list[Piece]:
        """Return a stroke's fragments. Until they have been found, it counts as one."""
        number = self._fragment_number(stroke)
        if number is None:
            return [self.whole(stroke)]
        start, stop = (bisect_left(self._fragments, n, key=stroke_of) for n in (number, number + 1))
        return [fragment._replace(stroke=stroke) for fragment in self._fragments[start:stop]]

    def parts(self, stroke: int) -> list[Piece]:
        """Return a stroke's fragments, divided further wherever a cut has ended a symbol."""
        fragments = self.fragments(stroke)
        return [part for run, _ in self.runs(stroke) for part in InkSet([run]).inside(fragments)]

    def surrounding(self, point: QPointF) -> ShownSymbol | None:
        """Find the smallest symbol that is a closed shape around a point."""

        def is_around(symbol: ShownSymbol) -> bool:
            lines = (piece.points(self.strokes) for piece in symbol.ink)
            return not symbol.look.hidden and surrounded(array(point), lines) >= CLOSED

        def area(symbol: ShownSymbol) -> float:
            left, top, right, bottom = symbol.look.box
            return (right - left) * (bottom - top)

        around = filter(is_around, self.symbols.within(QRectF(point, point)))
        return min(around, key=area, default=None)

    def lacks_fragments(self) -> bool:
        if self.scatter or not self.strokes:
            return False
        is_longer = len(self.strokes) > len(self._fragmented)
        return is_longer or bool(difference(self._fragmented, self.strokes)[1])

    def learn_fragments(self, strokes: Sequence[Stroke], fragments: Sequence[Piece]) -> None:
        """Take the fragments of all these strokes, in order."""
        self._fragmented, self._fragments, self._renumbered = strokes, fragments, None

    def is_redrawn(self, look: SymbolLook) -> bool:
        """Tell whether clean lines or set text show in place of a symbol's ink."""
        return bool(look.curves or (self.redrawn and look.ink in self.redrawn))

    def owner(self, hit: Hit) -> InkObject | None:
        owners = (owner for piece, owner in self._owned(hit.stroke) if piece.overlap(hit.point))
        return next((owner.symbol for owner in owners), None)

    def levels(self, hit: Hit) -> list[Pieces]:
        """List what there is at a place, ever smaller: its symbol, stroke and fragment.

        In a tidied symbol, the segment stands for the last two.
        """
        point, owner = hit.point, self.owner(hit)
        segments = owner.segments if owner else ()
        parts: list[Pieces] = [(each.piece,) for each in segments if each.piece.overlap(point)]
        if not parts:
            run = next(piece for piece, _ in self.runs(hit.stroke) if piece.overlap(point))
            fragment = next(piece for piece in self.fragments(hit.stroke) if piece.overlap(point))
            parts = [(run,), InkSet([run]).inside([fragment])]
        return list(dict.fromkeys([merge_pieces(owner.pieces), *parts] if owner else parts))

    def _owned(self, stroke: int) -> list[tuple[Piece, ShownSymbol]]:
        return [
            (piece, owner)
            for owner in self.symbols.owners(stroke)
            for piece in owner.pieces_of(stroke)
        ]

    def _fragment_number(self, stroke: int) -> int | None:
        """Return the index that a stroke had when its fragments were found."""
        if self._renumbered is None:
            self._renumbered = {each: index for index, each in enumerate(self._fragmented)}
        return self._renumbered.get(self.strokes[stroke])
