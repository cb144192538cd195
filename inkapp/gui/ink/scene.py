"""What the layers paint and the tools point at: a page, its fragments and the selection."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal

from inkapp.gui.canvas.geometry import (
    bounds,
    meeting,
)
from inkapp.gui.ink.geometry import Hit, StrokeIndex
from inkapp.gui.ink.marks import Mark, marks_of
from inkapp.ink.recognition import Recognition
from inkapp.ink.strokes import Piece, Stroke, Symbol, merge_pieces
from inkapp.project.page import ConfirmedSymbol, Page
from inkapp.project.pieces import InkSet, Pieces


class Scene(QObject):
    """Works out which area of the page each change touches, and sends it with `damaged`.

    Curves and transcriptions reach beyond their ink, so a change to one sends `all_damaged`.
    """

    damaged = Signal(QRectF)
    all_damaged = Signal()
    strokes_changed = Signal()
    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.index = StrokeIndex()
        self.symbols: Sequence[Symbol] = ()
        self.marks: Sequence[Mark] = ()
        self.selection: Pieces = ()
        self.scatter = False
        self.graph: Recognition | None = None
        self._mark_boxes = np.empty((0, 4))
        self._owners: defaultdict[int, list[tuple[Piece, int]]] = defaultdict(list)
        self._fragments: WeakKeyDictionary[Stroke, list[Piece]] = WeakKeyDictionary()

    @property
    def strokes(self) -> Sequence[Stroke]:
        return self.index.strokes

    def show(self, page: Page | None) -> None:
        """Show another page, or none. The selection lasts as long as the strokes are the same."""
        old_strokes, old_marks = self.strokes, self.marks
        strokes = page.strokes if page else ()
        if strokes != old_strokes:
            self.select(())
            self.index, self.graph = StrokeIndex(strokes), None
            self.strokes_changed.emit()
        self.scatter = page is not None and page.scatter
        self.symbols = page.shown if page else ()
        self.marks = marks_of(page, old_marks) if page else ()
        self._mark_boxes = np.array([mark.box for mark in self.marks]).reshape(-1, 4)
        self._owners.clear()
        for owner, symbol in enumerate(self.symbols):
            for piece in symbol.pieces:
                self._owners[piece.stroke].append((piece, owner))
        changed = [stroke.points for stroke in {*old_strokes} ^ {*strokes}]
        marks = {*old_marks} ^ {*self.marks}
        changed += [mark.hull for mark in marks]
        if any(mark.curves or mark.transcription for mark in marks):
            self.all_damaged.emit()
        elif changed:
            self.damaged.emit(bounds(np.concatenate(changed)))

    def select(self, pieces: Iterable[Piece]) -> None:
        old, self.selection = self.selection, merge_pieces(list(pieces))
        if old != self.selection:
            self.damaged.emit(self.bounds((*old, *self.selection)))
            self.selection_changed.emit()

    def bounds(self, pieces: Pieces) -> QRectF:
        """Return the box around the strokes that hold these pieces."""
        return self.index.bounds(piece.stroke for piece in pieces) or QRectF()

    def marks_within(self, area: QRectF) -> list[Mark]:
        marks = (self.marks[index] for index in meeting(self._mark_boxes, area))
        return [mark for mark in marks if not mark.hidden]

    def whole(self, stroke: int) -> Piece:
        return Piece(stroke, 0, len(self.strokes[stroke].points))

    def runs(self, stroke: int) -> list[tuple[Piece, Mark | None]]:
        """Divide a stroke among its symbols, with None for ink that is in no symbol."""
        whole = self.whole(stroke)
        owned = [(piece, self.marks[owner]) for piece, owner in self._owners[stroke]]
        if len(owned) == 1 and owned[0][0] == whole:
            return [*owned]
        loose = InkSet(piece for piece, _ in owned).outside([whole]) if owned else [whole]
        return [*owned, *((piece, None) for piece in loose)]

    def fragments(self, stroke: int) -> list[Piece]:
        """Return a stroke's fragments. Until they have been found, it counts as one."""
        found = self._fragments.get(self.strokes[stroke], [self.whole(stroke)])
        return [fragment._replace(stroke=stroke) for fragment in found]

    def lacks_fragments(self) -> bool:
        return not self.scatter and any(stroke not in self._fragments for stroke in self.strokes)

    def learn_fragments(self, strokes: Sequence[Stroke], fragments: Iterable[Piece]) -> None:
        for stroke, own in groupby(fragments, lambda fragment: fragment.stroke):
            self._fragments[strokes[stroke]] = list(own)

    def owner(self, hit: Hit) -> Symbol | None:
        owners = (owner for piece, owner in self._owners[hit.stroke] if piece.overlap(hit.point))
        return next((self.symbols[owner] for owner in owners), None)

    def levels(self, hit: Hit) -> list[Pieces]:
        """List what there is at a place, ever smaller: its symbol, stroke and fragment.

        In a tidied symbol, the segment stands for the last two.
        """
        point, owner = hit.point, self.owner(hit)
        segments = owner.segments if isinstance(owner, ConfirmedSymbol) else ()
        parts: list[Pieces] = [(each.piece,) for each in segments if each.piece.overlap(point)]
        if not parts:
            run = next(piece for piece, _ in self.runs(hit.stroke) if piece.overlap(point))
            fragment = next(piece for piece in self.fragments(hit.stroke) if piece.overlap(point))
            parts = [(run,), InkSet([run]).inside([fragment])]
        return list(dict.fromkeys([merge_pieces(owner.pieces), *parts] if owner else parts))
