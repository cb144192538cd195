"""Take a crowded photograph to a diagram in the real window, and time its longest stalls.

python -m benchmarks.sketch_journey        (with no display, put `xvfb-run -a` in front)

Nothing is loaded beforehand, so the libraries that each step needs count too. With the extra
`neural`, opening loads PyTorch.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import DATA, show
from benchmarks.journeys import Stalls, Step, made, open_window
from benchmarks.window_clocks import rest, wait
from inkapp.ink.diagram.parts import ENDS_ON
from inkapp.project.pieces import point_count
from tests.gui.driver import Driver, line
from tests.reader_weights import packaged_reader

PHOTOGRAPH = DATA / "sketches/bpmn/train/images/ex07_writer0048.jpg"


def sketch(user: Driver, folder: Path, step: Step) -> None:
    def do(name: str, *keys: str) -> None:
        step(name)
        user.press(*keys)
        wait(lambda: user.page and not user.page.needs_suggestion)
        rest()

    shutil.copy(PHOTOGRAPH, folder)
    step("opening")
    user.open(folder)
    do("opening")
    do("tracing", "Shift+P")
    show("sketch: traced", len(user.page.strokes), "strokes")
    do("tidying", "Y")
    step("moving a node")
    nodes = (each for each in user.page.symbols if user.page.role_of(each) in ENDS_ON)
    node = max(nodes, key=lambda each: point_count(each.pieces))
    user.press("V")
    user.select(node.pieces)
    strokes, place = user.page.strokes, node.pieces[0].points(user.page.strokes)[0]
    user.drag(line(place, place + 40))
    do("moving a node")
    assert user.page.strokes != strokes, user.advice
    do("undoing that", "Ctrl+Z")
    do("transcribing", "Esc", "W")
    user.press("Esc")
    step("exporting the page")
    user.preview_page("drawio").reject()
    user.activate()
    do("accepting", "Return")
    do("undoing that too", "Ctrl+Z")


if __name__ == "__main__":
    os.environ["INKAPP_READER"] = str(packaged_reader() or "off")
    with TemporaryDirectory() as home:
        user = open_window(Path(home))
        stalls = Stalls()
        sketch(user, made(Path(home, "sketch")), stalls.begin)
        stalls.report("sketch")
        user.window.close()
