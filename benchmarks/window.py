"""Time the window: its start, edits, solving again, turning to the next item, and a long list.

python -m benchmarks.window [PART...]        (with no display, put `xvfb-run -a` in front)

Edits and turns are timed on the main thread's processor clock, with the painting that they cause.
"""

import logging
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication, QWidget

import inkapp
from benchmarks.drawings import read
from benchmarks.figures import DATA, show
from benchmarks.journeys import made, open_window
from benchmarks.large_pages import tiled
from benchmarks.window_clocks import felt, longest_frame, resident_megabytes, rest, timed, wait
from inkapp.formats import inkml
from inkapp.gui.app.window import Window
from inkapp.gui.canvas.parts import Grip, Sample
from inkapp.gui.commands.table import Command
from inkapp.gui.suggestions import PEN_PAUSE_MS, Suggestions
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject, Origin, State
from inkapp.project.page import PREDICT
from inkapp.project.pieces import Pieces
from inkapp.project.project import Project

STARTS = 7
STROKES = 2000
MOST_STROKES = 10_000
DOTS = 20_000
TURNS = 1000
SAMPLES = 300
ITEMS = 100_000

EMPTY_WINDOW = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, event):
        os._exit(0)
app = QApplication([])
window = Window()
window.resize(1280, 720)
window.show()
app.exec()
"""
INKAPP_WINDOW = """
import os
from inkapp.__main__ import main
from inkapp.gui.app.window import Window
Window.paintEvent = lambda self, event: os._exit(0)
main([])
"""
OPENING_WINDOW = """
import sys
from PySide6.QtCore import QTimer
from inkapp.__main__ import main
from inkapp.gui.app.window import Window
from inkapp.gui.dataset.thumbnails import PAUSE_MS
from inkapp.gui.workers import all_finish
def watch(window, _):
    def look():
        page = window.view and window.view.workspace.page
        if not (page and page.solved and all_finish(0) and window.view.stage.canvas.is_sharp):
            end.start()
    end = QTimer(window, interval=2 * PAUSE_MS, timeout=window.close)
    QTimer(window, interval=50, timeout=look).start()
Window.showEvent = watch
main(sys.argv[1:])
"""


def main() -> None:
    logging.disable(logging.WARNING)  # The long list's files do not exist.
    with (
        TemporaryDirectory() as folder,
        patch("inkapp.image.extra.is_installed", lambda: False),
        patch("inkapp.tasks.learning.Learner.follow", lambda *_: False),
    ):
        home = Path(folder)
        window = open_window(home).window
        for name in sys.argv[1:] or PARTS:
            (home / name).mkdir()
            PARTS[name](window, home / name)
            window.close_project()
        window.close()


def time_start(_: Window, home: Path) -> None:
    def start(script: str) -> float:
        environment = os.environ | {"XDG_DATA_HOME": str(home)}
        command = [sys.executable, "-c", script]
        return timed(lambda: subprocess.run(command, env=environment, check=True))

    runs = [(start(EMPTY_WINDOW), start(INKAPP_WINDOW)) for _ in range(STARTS)]
    empty, ours = np.median(runs, axis=0)
    print(f"Start to first paint: {ours:.0f} ms, {ours / empty:.1f}x an empty window (target 4x)")


def time_opening(_: Window, home: Path) -> None:
    """Compare whole processes on a page of flowcharts, until the window has nothing left to do."""

    def processor_seconds(*words: object) -> float:
        before, environment = os.times(), os.environ | {"XDG_DATA_HOME": str(home)}
        command = [sys.executable, *map(str, words)]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        return sum(os.times()[2:4]) - sum(before[2:4])

    page = Drawing(tiled(read("flowcharts/val"), MOST_STROKES, 200, 20_000).strokes)
    (file := made(home / "page") / "page.inkml").write_bytes(inkml.serialise(page))
    label = min(processor_seconds("-m", "inkapp", "label", file, "-o", home / n) for n in "ab")
    window = processor_seconds("-c", OPENING_WINDOW, file.parent)
    name = f"Opening {MOST_STROKES:,} strokes, in processor time"
    show(name, window, "s")
    show(f"{name}, against label", window / label, "x", most=1.5)


def time_pen(window: Window, folder: Path) -> None:
    open_crowded(window, folder, STROKES)
    window.commands[Command.PEN].trigger()
    canvas = window.view.stage.canvas

    kind = (QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType.Pen)
    pen = QPointingDevice("pen", 1, *kind, QInputDevice.Capability.Pressure, 1, 3)
    angles = np.linspace(0, 4 * np.pi, SAMPLES)
    places = [
        QPointF(400 + 5 * each * np.cos(each), 330 + 5 * each * np.sin(each)) for each in angles
    ]
    print(f"On a page of {STROKES:,} strokes:")
    for state in ("idle", "while the model works"):
        send(canvas, pen, QEvent.Type.TabletPress, places[0])
        moves = [send(canvas, pen, QEvent.Type.TabletMove, place) for place in places]
        send(canvas, pen, QEvent.Type.TabletRelease, places[-1])
        median, slow = np.percentile(moves, [50, 99])
        print(f"  pen sample to ink, {state}: {median:.2f} ms, 99% in {slow:.2f} ms (target 4 ms)")
        resume = time.monotonic() + PEN_PAUSE_MS / 1000 + 0.05
        wait(lambda resume=resume: time.monotonic() > resume)


def time_crowded(count: int, window: Window, folder: Path) -> None:
    open_crowded(window, folder, count)
    time_edits(window, count)


@patch.object(Suggestions, "_ask", lambda _: None)
def time_edits(window: Window, count: int) -> None:
    """The model is held back, so that a suggestion of known size arrives when it is wanted."""
    view, name = window.view, f"{count:,} strokes"
    workspace, scene, canvas = view.workspace, view.ink_editor.scene, view.stage.canvas
    window.commands[Command.PEN].trigger()

    def lift(step: int) -> float:
        for phase, place in enumerate(np.linspace((100, 100), (130, 140), 20) + 30 * step):
            sample = Sample(QPointF(*place), 0.6, phase, Qt.KeyboardModifier.NoModifier)
            canvas.begin_gesture(Grip.TIP, sample)
            canvas.gesture.move(sample)
        wait(lambda: canvas.is_sharp)
        QApplication.processEvents()
        return felt(canvas.end_gesture)

    def suggest(symbols: Sequence[InkObject]) -> float:
        page = workspace.project.store_answer(workspace.page, symbols, exact=True)
        return felt(lambda: workspace.reload(page))

    def on_symbols(what: str, action: Callable[[], object], strokes: int = 4) -> None:
        storing, frames = [], []
        for index in range(100, 110):
            scene.select(workspace.page.shown[index].pieces[:strokes])
            wait(lambda: canvas.is_sharp)
            start = time.thread_time()
            action()
            storing.append(1000 * (time.thread_time() - start))
            frames.append(longest_frame(canvas, lambda: None))
        report(f"{what}, stored", storing, 10)
        report(f"{what}, longest frame after", frames, 50)

    def set_class() -> None:
        view.ink_editor.choose_class(workspace.classes[0])

    def report(what: str, times: Sequence[float], most: float) -> None:
        show(f"{name}: {what}", np.median(times), "ms", most=most)

    report("pen lift to stored and painted", [lift(step) for step in range(10)], 10)
    report("undoing that", [felt(workspace.undo) for _ in range(10)], 50)
    symbols = workspace.page.drawing.symbols
    report("selecting", [felt(partial(scene.select, s.pieces)) for s in symbols[:10]], 50)
    on_symbols("setting a class", set_class)
    on_symbols("erasing early ink", window.commands[Command.DELETE].trigger)
    report("undoing that", [felt(workspace.undo) for _ in range(10)], 50)
    redraw = longest_frame(canvas, canvas.invalidate)
    show(f"{name}: redrawing all, longest frame", redraw, "ms", most=50)

    symbols = [suggestion(each.class_name, each.pieces) for each in workspace.page.confirmed]
    workspace.edit(InkPage, "Release", lambda page: replace(page, objects=(), solved=False))
    show(f"{name}: a suggestion for all of them arrives", suggest(symbols), "ms", most=50)
    wait(lambda: canvas.is_sharp)
    lifts, arrivals = [], []
    for step in range(10):
        lifts.append(lift(step))
        symbols.append(suggestion("class 0", (scene.whole(len(scene.strokes) - 1),)))
        arrivals.append(suggest(symbols))
    report("pen lift among suggestions", lifts, 10)
    report("the new stroke's suggestion arrives", arrivals, 50)
    on_symbols("classing part of a suggestion", set_class, strokes=1)
    on_symbols("classing a suggestion", set_class)
    on_symbols("erasing a suggestion's early ink", window.commands[Command.DELETE].trigger)
    suggest(workspace.page.proposed)
    frames = [felt(window.commands[Command.ACCEPT].trigger)]
    while workspace.is_waiting:
        frames.append(felt(lambda: time.sleep(0.002)))
    assert workspace.page.accepted
    show(f"{name}: accepting them all, longest frame", max(frames), "ms", most=50)


def time_solving(window: Window, folder: Path) -> None:
    """Give one stroke of each real flowchart another class, and wait for the answer to show."""
    paths = sorted((DATA / "flowcharts" / "val").rglob("*.inkml"))
    for path in paths:
        (folder / path.name).write_bytes(inkml.serialise(Drawing(inkapp.read_ink(path).strokes)))
    window.open(folder)
    wait(lambda: window.view and window.view.workspace.page)
    workspace, editor, times = window.view.workspace, window.view.ink_editor, []
    for item in workspace.project.items():
        workspace.open(item.id)
        wait(lambda: workspace.page and not workspace.page.needs_suggestion)
        rest()
        editor.scene.select(max((each.pieces for each in workspace.page.shown), key=len)[:1])
        for chosen in workspace.classes[:3]:
            start = time.process_time()
            editor.choose_class(chosen)
            wait(lambda: not workspace.page.needs_suggestion)
            QApplication.processEvents()
            times.append(1000 * (time.process_time() - start))
    show("Correction to the answer shown, on all threads, median", np.median(times), "ms")


def time_dots(window: Window, folder: Path) -> None:
    points = np.random.default_rng(0).uniform(0, 1000, (DOTS, 2))
    np.savetxt(folder / "dots.csv", points, delimiter=",", header="x,y", comments="")
    window.open(folder / "dots.csv")
    wait(lambda: window.maintenance)
    view, frames = window.view, []
    while not (view.workspace.page and view.stage.canvas.is_sharp):
        frames.append(felt(lambda: time.sleep(0.002)))
    show(f"{DOTS:,} dots: opening, longest frame", max(frames), "ms", most=50)
    scene = view.ink_editor.scene
    clicks = [felt(lambda dot=dot: scene.select([scene.whole(dot)])) for dot in range(10)]
    show(f"{DOTS:,} dots: selecting one, median", np.median(clicks), "ms", most=50)


def time_turns(pattern: str, source: Path, window: Window, folder: Path) -> None:
    """Step through real files. The first tenth of the turns wait for the prefetching."""
    for index, path in zip(range(TURNS + 1), cycle(sorted(source.rglob(pattern)))):
        copy = folder / f"{index:04}{path.suffix}"
        if path.suffix == ".inkml":
            strokes = inkapp.read_ink(path).strokes
            copy.write_bytes(inkml.serialise(Drawing(strokes)))
        else:
            shutil.copy(path, copy)
    window.open(folder)
    wait(lambda: window.view and window.view.workspace.page)
    workspace, times, memory = window.view.workspace, [], []
    for turn in range(TURNS):
        if turn < TURNS // 10:
            rest()
        taken = felt(window.commands[Command.NEXT].trigger)
        if turn < TURNS // 10:
            is_ready = workspace.page and not workspace.page.needs_suggestion
            times.append(taken if is_ready else np.inf)
        wait(lambda: workspace.page and not workspace.page.needs_suggestion)
        if (turn + 1) % (TURNS // 10) == 0:
            rest()
            memory.append(resident_megabytes())
    name = folder.name.capitalize()
    show(f"{name}: next item, median", np.median(times), "ms", most=50)
    show(f"{name}: next item, slowest", max(times), "ms", most=50)
    print(f"{name}: MB after each {TURNS // 10} items:", *(f"{each:.0f}" for each in memory))


def time_list(window: Window, folder: Path) -> None:
    with Project(folder) as project:
        project.add_files(f"{index}.inkml" for index in range(ITEMS))
    opening = timed(lambda: (window.open(folder), wait(lambda: window.maintenance)))
    panel = window.view.left
    print(f"With {ITEMS:,} items, whose files are not read:")
    print(f"  open, in the background: {opening:.0f} ms")
    print(f"  jump to the end: {timed(panel.table.scrollToBottom):.0f} ms")
    print(f"  search: {timed(lambda: panel.search.setText('77')):.0f} ms")


def open_crowded(window: Window, folder: Path, strokes: int) -> None:
    (folder / "page.inkml").write_bytes(inkml.serialise(crowded_page(strokes)))
    window.open(folder)
    wait(lambda: window.view and window.view.workspace.page)
    wait(lambda: not window.view.ink_editor.scene.lacks_fragments())
    rest()
    wait(lambda: window.view.stage.canvas.is_sharp)


def crowded_page(count: int) -> Drawing:
    """Return rows of squiggles, in symbols of four strokes."""
    random, columns = np.random.default_rng(0), int(1.17 * count**0.5)
    strokes = tuple(
        Stroke(
            np.cumsum(random.normal(size=(40, 2)), axis=0)
            + 14 * np.array(divmod(index, columns))[::-1]
        )
        for index in range(count)
    )
    symbols = tuple(
        Symbol(f"class {first % 7}", tuple(Piece(first + each, 0, 40) for each in range(4)))
        for first in range(0, count, 4)
    )
    return Drawing(strokes, symbols)


def suggestion(class_name: str, pieces: Pieces) -> InkObject:
    return InkObject(
        class_name, pieces, state=State.SUGGESTED, origin=Origin.MODEL, proposer=PREDICT
    )


def send(canvas: QWidget, pen: QPointingDevice, kind: QEvent.Type, place: QPointF) -> float:
    tip, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    event = QTabletEvent(kind, pen, place, place, 0.6, 0, 0, 0, 0, 0, plain, tip, tip)
    return timed(lambda: QApplication.sendEvent(canvas, event))


PARTS = {
    "start": time_start,
    "opening": time_opening,
    "pen": time_pen,
    "edits": partial(time_crowded, STROKES),
    "large": partial(time_crowded, MOST_STROKES),
    "solving": time_solving,
    "dots": time_dots,
    "drawings": partial(time_turns, "*.inkml", DATA / "flowcharts"),
    "pictures": partial(time_turns, "*.jpg", DATA / "grabcut" / "images"),
    "list": time_list,
}

if __name__ == "__main__":
    main()
