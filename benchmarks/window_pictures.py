"""Time the window on large pictures: a further scribble, a first edit, and frames as it moves.

python -m benchmarks.window_pictures        (with no display, put `xvfb-run -a` in front)
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from benchmarks.figures import DATA, show
from benchmarks.journeys import made, open_window
from benchmarks.window_clocks import felt, longest_frame, rest, timed, wait
from inkapp.geometry import Box, Polygon, Scribble
from inkapp.gui.app.window import Window
from inkapp.image.segment.segmenter import Segmenter
from inkapp.models.in_use import ModelInUse
from inkapp.models.regions import connected_regions
from inkapp.project.edits import object_edits
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import Origin, PictureObject
from inkapp.project.picture_page import PicturePage

PHOTOGRAPH = DATA / "grabcut" / "images" / "124084.jpg"
OBJECTS = 1000
STROKE = np.array([[900.0, 900], [1200, 1000]])


def main() -> None:
    with TemporaryDirectory() as folder, patch("inkapp.image.extra.is_installed", lambda: False):
        window = open_window(Path(folder)).window
        time_scribbles(window, Path(folder) / "12.jpg")
        time_holding(window, made(Path(folder) / "regions") / "12.jpg")
        time_frames(window, Path(folder) / "24.jpg")
        window.close()


def open_enlarged(window: Window, path: Path, size: tuple[int, int]) -> None:
    Image.open(PHOTOGRAPH).resize(size, Image.Resampling.BICUBIC).save(path, quality=92)
    window.close_project()
    window.open(path)
    wait(lambda: window.view and window.view.workspace.page)


def time_scribbles(window: Window, path: Path) -> None:
    open_enlarged(window, path, (4240, 2830))
    editor, workspace = window.view.picture_editor, window.view.workspace

    def scribble(y: float) -> None:
        editor.edits.hint(Scribble(np.linspace((1500, y), (2300, y + 80), 40), 14), True)
        while workspace.page.needs_suggestion:
            QApplication.processEvents()
            time.sleep(0.001)

    segment, inside = Segmenter.segment, []

    def timed_segment(*arguments: object, **options: object) -> np.ndarray:
        start = time.perf_counter()
        labels = segment(*arguments, **options)
        inside.append(1000 * (time.perf_counter() - start))
        return labels

    with patch.object(Segmenter, "segment", timed_segment):
        times = [timed(lambda y=y: scribble(y)) for y in range(900, 1800, 100)]
    show("12 MP: a further scribble to the overlay, median", np.median(times[1:]), "ms", most=100)
    show("12 MP: of that, outside the segmenter", np.median(np.subtract(times, inside)[1:]), "ms")


def time_holding(window: Window, path: Path) -> None:
    """Time the first edit of a picture that the model has labelled, which holds its regions."""
    open_enlarged(window, path, (4240, 2830))
    editor, workspace = window.view.picture_editor, window.view.workspace
    regions = colour_regions(workspace.picture.picture.rgb)
    box, track = Box(np.array([[900.0, 900], [1200, 1200]])), Scribble(STROKE, 14)
    edits = {
        "a box": lambda: editor.edits.add_figure(box),
        "a scribble": lambda: editor.edits.hint(track, True),
        "a brush stroke": lambda: editor.edits.paint(track),
    }
    with patch.object(ModelInUse, "predict", lambda *_: regions):
        workspace.project.models.add_base(ModelRole.REGIONS, Making.FILE, b"")
        workspace.reload()
        for name, edit in edits.items():
            times = []
            for _ in range(5):
                rest()
                assert len(workspace.page.proposed) == len(regions)
                times.append(felt(edit))
                rest()
                workspace.undo()
            figure = f"12 MP, {len(regions)} regions: {name} as the first edit, median"
            show(figure, np.median(times), "ms", most=50)
        rest()


def colour_regions(rgb: np.ndarray) -> list[PictureObject]:
    """Return what a model of three classes might find: the regions where each channel leads."""
    return [
        PictureObject(name, region, origin=Origin.MODEL)
        for channel, name in enumerate(("red", "green", "blue"))
        for region in connected_regions(rgb.argmax(axis=2) == channel)
    ]


def time_frames(window: Window, path: Path) -> None:
    open_enlarged(window, path, (6000, 4000))
    workspace, canvas = window.view.workspace, window.view.stage.canvas
    objects = blobs(workspace.page)
    workspace.edit(PicturePage, "Add", lambda page: object_edits.add(page, *objects))
    pause = time.monotonic() + 2  # The segmenter is being made ready meanwhile.
    wait(lambda: time.monotonic() > pause)
    moving, sharpening = [], []
    for factor in (1, 1.06, 1.06, 1 / 1.06, 1 / 1.06):
        for step in range(20):
            shift = QPointF(15 * np.cos(step / 3), 15 * np.sin(step / 3))
            moving.append(timed(lambda s=shift, f=factor: (canvas.pan(s), canvas.zoom(f))))
        while not canvas.is_sharp:
            sharpening.append(timed(lambda: None))
    name = f"24 MP, {OBJECTS:,} objects"
    show(f"{name}: moving frame, median", np.median(moving), "ms", most=16)
    show(f"{name}: moving frame, slowest", max(moving), "ms", most=16)
    show(f"{name}: sharpening frame, slowest", max(sharpening), "ms", most=16)
    show(
        f"{name}: redrawing all, longest frame",
        longest_frame(canvas, canvas.invalidate),
        "ms",
        most=50,
    )
    paint = window.view.picture_editor.edits.paint
    strokes = [felt(lambda y=y: paint(Scribble(STROKE + y, 40))) for y in range(0, 100, 10)]
    show(f"{name}: a brush stroke, median", np.median(strokes), "ms", most=5)


def blobs(page: PicturePage) -> list[PictureObject]:
    """Return wobbly discs all over the picture, half of them polygons and half masks."""
    random, angles = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    objects = []
    for index in range(OBJECTS):
        centre = random.uniform((0, 0), page.frame[2:])
        outline = Polygon(centre + circle * random.uniform(55, 75, (len(circle), 1)))
        shape = outline if index % 2 else outline.mask(page.frame)
        objects.append(PictureObject(f"class {index % 7}", shape))
    return objects


if __name__ == "__main__":
    main()
