"""Go through the two journeys with ink in the real window, and time its longest stall.

python -m benchmarks.ink_journeys        (with no display, put `xvfb-run -a` in front)

Each journey runs twice, briefly to load what it needs and then in full, with learning on. The user
is simulated from the true symbols, and has only a pen and keys.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PySide6.QtWidgets import QApplication

from benchmarks.drawings import read
from benchmarks.figures import show
from benchmarks.journeys import LOOKING_SECONDS, Stalls, Step, made, open_window
from benchmarks.window_clocks import pause, rest
from inkapp.formats import inkml
from inkapp.gui.commands.table import Command
from inkapp.ink.strokes import Drawing, Piece, Symbol
from inkapp.project.organising.keys import class_keys
from inkapp.project.pieces import whole_strokes
from tests.gui.driver import RIGHT, SHIFT, Driver

CIRCUITS = 20
ROUNDS = 3
"""A correction can spoil a symbol that was right, so the user looks over the page again."""


def main() -> None:
    charts, circuits = read("flowcharts/val"), read("circuits/train")
    circuits = [circuits[index] for index in np.random.default_rng(0).permutation(len(circuits))]
    with TemporaryDirectory() as name, patch("inkapp.image.extra.is_installed", lambda: False):
        home = Path(name)
        user = open_window(home)
        draw_flowchart(user, home / "first", lambda _: None, charts[0])
        label_circuits(user, home / "few", lambda _: None, circuits[-2:])
        stalls = Stalls()
        figures = draw_flowchart(user, home / "chart", stalls.begin, charts[20])
        stalls.report("flowchart")
        stalls = Stalls()
        figures += label_circuits(user, home / "circuits", stalls.begin, circuits[:CIRCUITS])
        stalls.report("circuits")
        for figure in figures:
            show(*figure)
        user.window.close()


def draw_flowchart(user: Driver, folder: Path, step: Step, chart: Drawing) -> list[tuple]:
    """Draw a chart on a blank page, correct it, and export it for draw.io without accepting."""
    step("opening")
    user.open(made(folder))
    press(user, "Ctrl+N")
    user.settle()
    points = np.vstack([stroke.points for stroke in chart.strokes])
    room = np.array(user.canvas.size().toTuple()) - 80
    scale = (room / np.ptp(points, axis=0)).min()
    step("drawing")
    for stroke in chart.strokes:
        user.drag((stroke.points - points.min(axis=0)) * scale + 40, device="pen")
    corrected = correct(user, chart.symbols, step)
    step("exporting")
    user.export("drawio", folder / "out")
    step("exported")
    (path,) = (folder / "out").glob("*.drawio")
    assert 'edge="1"' in path.read_text("utf-8")
    return [(f"flowchart: symbols corrected, of {len(chart.symbols)}", corrected, "")]


def label_circuits(user: Driver, folder: Path, step: Step, circuits: list[Drawing]) -> list[tuple]:
    """Label bare ink with classes that no model has, and export it as InkML."""
    made(folder)
    for rank, circuit in enumerate(circuits):
        (folder / f"{rank:02}.inkml").write_bytes(inkml.serialise(replace(circuit, symbols=())))
    step("opening")
    user.open(folder)
    user.settle()
    step("starting with no model")
    user.choose(Command.START_EMPTY)
    user.wait_for_job()
    shares, left = [], 0
    for circuit in circuits:
        step("looking")
        pause(LOOKING_SECONDS)
        shares.append(100 * correct(user, circuit.symbols, step) / len(circuit.symbols))
        left += sum(not is_shown(user, symbol) for symbol in circuit.symbols)
        step("accepting")
        press(user, "Return")
    rest()
    step("exporting")
    user.export("inkml", folder / "out")
    step("exported")
    assert len(list((folder / "out").glob("*.inkml"))) == len(circuits), user.notice
    half = len(circuits) // 2
    return [
        ("circuits: symbols corrected, first drawing", shares[0], "%"),
        (f"circuits: symbols corrected, first {half}", np.mean(shares[:half]), "%"),
        (f"circuits: symbols corrected, last {half}", np.mean(shares[half:]), "%"),
        ("circuits: symbols still wrong when accepted", left, ""),
    ]


def correct(user: Driver, truth: tuple[Symbol, ...], step: Step) -> int:
    """Group and class each symbol that shows wrongly, and count how often that was."""
    count = 0
    for symbol in truth * ROUNDS:
        user.settle()
        if is_shown(user, symbol):
            continue
        count += 1
        step("selecting")
        select(user, symbol)
        step("correcting")
        if strokes_of(symbol.pieces) not in (strokes_of(each.pieces) for each in user.page.shown):
            press(user, "G")
            user.settle()
        names = [each.name for each in user.page.classes]
        keys = {each.name: key for key, each in class_keys(user.page.classes).items()}
        if symbol.class_name in keys and not is_shown(user, symbol):
            press(user, keys[symbol.class_name])
        elif symbol.class_name not in keys:
            if symbol.class_name not in names:
                press(user, "N")
                user.answer(symbol.class_name)
            press(user, "/")
            user.answer(symbol.class_name)
    user.settle()
    return count


def select(user: Driver, symbol: Symbol) -> None:
    """Tap the symbol's strokes. Where taps take other ink too, stand in for a careful lasso."""
    press(user, "Esc")
    for piece in symbol.pieces:
        if piece.stroke not in strokes_of(user.selection):
            points = user.page.strokes[piece.stroke].points
            user.click(points[len(points) // 2], device="pen", button=RIGHT, modifiers=SHIFT)
    if (wanted := strokes_of(symbol.pieces)) != strokes_of(user.selection):
        whole = whole_strokes(user.page.strokes)
        user.select([whole[stroke] for stroke in wanted])
        QApplication.processEvents()


def is_shown(user: Driver, symbol: Symbol) -> bool:
    wanted = symbol.class_name, strokes_of(symbol.pieces)
    return any((each.class_name, strokes_of(each.pieces)) == wanted for each in user.page.shown)


def strokes_of(pieces: tuple[Piece, ...]) -> set[int]:
    return {piece.stroke for piece in pieces}


def press(user: Driver, key: str) -> None:
    user.press(key)
    QApplication.processEvents()


if __name__ == "__main__":
    main()
