"""Count the keys, clicks and lassos that it takes to label `homework/train` from nothing.

python -m benchmarks.ink_actions [DRAWINGS]        (with no display, put `xvfb-run -a` in front)

The user is simulated from the true symbols. It sees what the canvas shows and has only the real
window's gestures, of which it counts every one, even if that turns out to be in vain. It finds
commands by their names in the menus, so the file also runs in a checkout of another release.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PySide6.QtGui import QAction

from benchmarks.drawings import read
from benchmarks.figures import show
from benchmarks.journeys import made, open_window
from benchmarks.window_clocks import rest
from inkapp.arrays import Floats
from inkapp.formats import inkml
from inkapp.ink.strokes import Drawing, Piece, Symbol, merge_pieces
from inkapp.project.pieces import InkSet, point_count
from tests.gui.driver import PLAIN, SHIFT, Driver

ENOUGH = 0.8
"""The share of a true piece's points that a symbol must have to hold it, as in the measures."""

TRIES = 3
"""A correction can spoil a symbol that was right, so the user comes back to it this often.

It gives up on ink that it cannot select, such as half of a line that was drawn twice.
"""

STOPS = 5
LASSO_GAP = 3
"""How many pixels the lasso keeps from the ink that it goes round."""

CLEARANCE = 12
"""A drag that starts within this many pixels of the selection would move that."""

DIGITS = "1234567890"


def main(count: int | None = None) -> None:
    drawings = read("homework/train")[:count]
    with TemporaryDirectory() as name:
        folder = made(Path(name) / "homework")
        for rank, drawing in enumerate(drawings):
            bare = inkml.serialise(replace(drawing, symbols=()))
            (folder / f"{rank:02}.inkml").write_bytes(bare)
        driver = open_window(Path(name))
        driver.open(folder)
        driver.settle()
        user = User(driver)
        user.command("Start with no model").trigger()
        errors, reached, left = [], [], 0
        for rank, drawing in enumerate(drawings):
            before = user.actions.total()
            user.look_at(drawing)
            errors.append(len(user.wrong()))
            reached.append(user.errors_at_first_stops())
            left += user.label()
            spent = user.actions.total() - before
            show(f"drawing {rank + 1}: {errors[-1]} of {len(drawing.symbols)} wrong", spent, "")
        rest()
        driver.window.close()
    for gesture, times in user.actions.most_common():
        show(f"homework: {gesture}", times, "")
    symbols, total = sum(len(each.symbols) for each in drawings), user.actions.total()
    show(f"homework: all actions, for {symbols} symbols", total, "")
    show("homework: actions for 100 symbols", 100 * total / symbols, "")
    show("homework: symbols still wrong when accepted", left, "")
    later = slice(len(drawings) // 2, None)
    share = 100 * sum(reached[later]) / max(sum(errors[later]), 1)
    show(f"homework: errors at U's first {STOPS} stops, in the later half", share, "%", least=80)


class User:
    """The simulated user. `actions` counts its gestures by kind."""

    def __init__(self, driver: Driver) -> None:
        self.actions: Counter[str] = Counter()
        self._driver = driver
        self._drawing = Drawing(())

    def command(self, name: str) -> QAction | None:
        actions = self._driver.window.findChildren(QAction)
        return next((each for each in actions if each.text() == name and each.isEnabled()), None)

    def look_at(self, drawing: Drawing) -> None:
        """Wait until the model has learned from the last drawing, and has answered for this one."""
        self._drawing = drawing
        for _ in range(2):
            rest()
            self._driver.settle()
        assert len(self._driver.page.strokes) == len(drawing.strokes), self._driver.advice

    def wrong(self) -> list[Symbol]:
        shown = {(each.class_name, self._held(each.pieces)) for each in self._shown()}
        truth = self._drawing.symbols
        return [s for s in truth if (s.class_name, frozenset(s.pieces)) not in shown]

    def errors_at_first_stops(self) -> int:
        """This is a measurement and no part of the labelling, so its keys do not count."""
        visited: list[Piece] = []
        for _ in range(STOPS):
            self._driver.press("U")
            visited += self._driver.selection
        self._driver.press("Esc", "Ctrl+F")
        return sum(bool(self._held(visited) & {*each.pieces}) for each in self.wrong())

    def label(self) -> int:
        """Correct the drawing and accept it. Return how many of its symbols were still wrong."""
        tries: Counter[Symbol] = Counter()
        while wrong := [each for each in self.wrong() if tries[each] < TRIES]:
            symbol = min(wrong, key=tries.__getitem__)
            tries[symbol] += 1
            if self._select(symbol):
                self._correct(symbol)
            else:
                tries[symbol] = TRIES
        left, item = len(self.wrong()), self._driver.page.item
        self._press("Return", "keys that accept")
        if self._driver.page.item == item and "no class" in self._driver.advice:
            self._press("Ctrl+Return", "keys that accept")
        return left

    def _correct(self, symbol: Symbol) -> None:
        """Say first what looks wrong, and then the other thing only if it still is."""
        holders = InkSet(self._driver.selection).touched(self._shown())
        steps = [self._set_class, self._group]
        if len(holders) > 1 and all(each.class_name == symbol.class_name for each in holders):
            steps.reverse()
        for step in steps:
            if symbol in self.wrong():
                step(symbol)

    def _group(self, symbol: Symbol) -> None:
        if not self._is_grouped(symbol):
            self._press("G", "keys that group or ungroup")

    def _set_class(self, symbol: Symbol) -> None:
        before, names = self.wrong(), [each.name for each in self._driver.view.workspace.classes]
        if key := dict(zip(names, DIGITS, strict=False)).get(symbol.class_name):
            self._press(key, "digits")
        else:
            self._press("/", "keys that name a class")
            self._driver.answer(symbol.class_name)
            self.actions["keys that name a class"] += len(symbol.class_name) + 1
            self._driver.settle()
        take_back = self.command("Take back the spread")
        if take_back and "spread to" in self._driver.advice and len(self.wrong()) >= len(before):
            self._press(take_back.shortcut().toString(), "keys that take back a spread")

    def _select(self, symbol: Symbol) -> bool:
        """Try the cheapest way first."""
        ways = self._by_click, self._by_lasso, self._by_cutting, self._piece_by_piece
        for way in ways:
            if not self._is_selected(symbol.pieces):
                way(symbol)
        return self._is_selected(symbol.pieces)

    def _by_click(self, symbol: Symbol) -> None:
        if self._is_grouped(symbol):
            self._click(self._clear_place(symbol.pieces))

    def _by_lasso(self, symbol: Symbol) -> None:
        scale, strokes = self._driver.canvas.view.scale, self._drawing.strokes
        loop = _outline([scale * piece.points(strokes) for piece in symbol.pieces]) / scale
        if selection := self._driver.selection:
            room = _gaps(loop, self._points(selection))
            loop = np.roll(loop, -room.argmax(), axis=0)
            if room.max() * scale < CLEARANCE:
                self._press("Esc", "keys that deselect")
        self.actions["lassos"] += 1
        self._driver.drag(loop)

    def _by_cutting(self, symbol: Symbol) -> None:
        """Cut where a piece ends inside a stroke, and one symbol shows on both sides."""
        shown = [piece for each in self._shown() for piece in each.pieces]
        ends = [
            self._drawing.strokes[piece.stroke].points[end]
            for piece in merge_pieces(symbol.pieces)
            for end in piece[1:]
            if any(each.overlap(Piece(piece.stroke, end - 2, end + 2)) == 4 for each in shown)
        ]
        if ends:
            self._press("C", "keys that change the tool")
            for end in ends:
                self._click(end, "cuts")
            self._press("V", "keys that change the tool")
            (self._by_click if self._is_grouped(symbol) else self._by_lasso)(symbol)

    def _piece_by_piece(self, symbol: Symbol) -> None:
        """Free each piece from any ink that is not the symbol's, then collect them."""
        for piece in symbol.pieces:
            if not self._held_with(piece) <= {*symbol.pieces}:
                for _ in ("symbol", "stroke", "fragment"):
                    self._click(self._clear_place([piece]))
                    if self._is_selected([piece]):
                        self._press("Shift+G", "keys that group or ungroup")
                        break
        for rank, piece in enumerate(symbol.pieces):
            if not rank and self._held(self._driver.selection) == self._held_with(piece):
                continue
            if not rank or piece not in self._held(self._driver.selection):
                self._click(self._clear_place([piece]), modifiers=SHIFT if rank else PLAIN)

    def _shown(self) -> list:
        return [*self._driver.page.confirmed, *self._driver.page.suggested]

    def _held(self, ink: Iterable[Piece]) -> frozenset[Piece]:
        """Return the true pieces that this ink holds."""
        inside = InkSet(ink).inside
        pieces = (piece for each in self._drawing.symbols for piece in each.pieces)
        return frozenset(p for p in pieces if point_count(inside([p])) >= ENOUGH * point_count([p]))

    def _held_with(self, piece: Piece) -> frozenset[Piece]:
        return self._held(p for s in InkSet([piece]).touched(self._shown()) for p in s.pieces)

    def _is_grouped(self, symbol: Symbol) -> bool:
        holders = InkSet(symbol.pieces).touched(self._shown())
        return any(self._held(each.pieces) == {*symbol.pieces} for each in holders)

    def _is_selected(self, pieces: Sequence[Piece]) -> bool:
        return self._held(self._driver.selection) == {*pieces}

    def _points(self, pieces: Iterable[Piece]) -> Floats:
        return np.vstack([piece.points(self._drawing.strokes) for piece in pieces])

    def _clear_place(self, pieces: Sequence[Piece]) -> Floats:
        """Find the point of this ink that is farthest from any other."""
        others = InkSet(pieces).outside(p for each in self._shown() for p in each.pieces)
        points = self._points(pieces)
        return points[_gaps(points, self._points(others)).argmax() if others else 0]

    def _press(self, key: str, kind: str) -> None:
        self.actions[kind] += 1
        self._driver.press(key)
        self._driver.settle()

    def _click(self, place: Floats, kind: str = "clicks", **how: object) -> None:
        self.actions[kind] += 1
        self._driver.click(place, **how)
        self._driver.settle()


def _gaps(points: Floats, others: Floats) -> Floats:
    return np.linalg.norm(points[:, None] - others, axis=2).min(axis=1)


def _outline(lines: Sequence[Floats]) -> Floats:
    """Return one loop that keeps close to these lines, going to each part and back."""
    origin = np.vstack(lines).min(axis=0) - 2 * LASSO_GAP
    pixels = [np.rint(np.vstack([line, line[-1:]]) - origin).astype(np.int32) for line in lines]
    mask = np.zeros(np.vstack(pixels).max(axis=0)[::-1] + 2 * LASSO_GAP, np.uint8)
    cv2.polylines(mask, pixels, False, 1, 2 * LASSO_GAP + 1)
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = [cv2.approxPolyDP(each, 1, True)[:, 0] for each in contours]
    return np.vstack([[*ring, ring[0], rings[0][0]] for ring in rings]) + origin


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
