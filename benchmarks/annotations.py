"""The picture formats at scale.

python -m benchmarks.annotations
"""

import json
import resource
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.commands import run
from benchmarks.figures import show
from inkapp.formats.annotations.finding import find_annotations
from inkapp.geometry import Bounds, Mask
from inkapp.project.objects import PictureObject
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.projects.sidecars import SidecarReader

FRAME = Bounds(0, 0, 4000, 3000)
PICTURES, MASKS, LABELLED = 1000, 10_000, 10_000
JPEG_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 75)
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def ragged_masks(count):
    """Masks about 500 pixels across, with holes and separate parts."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        heights = cv2.resize(rng.random((8, 8)), (500, 500), interpolation=cv2.INTER_CUBIC)
        yield Mask.of(heights > 0.45, *map(int, rng.integers(0, 2500, 2)))


def make_project(folder):
    """Accept 1,000 photographs of 12 megapixels, with ten masks each."""
    objects = tuple(PictureObject("a", mask) for mask in ragged_masks(MASKS // PICTURES))
    height, width = FRAME.shape
    noise = np.random.default_rng(0).integers(0, 256, (height // 40, width // 40, 3), np.uint8)
    names = [f"{number}.jpg" for number in range(PICTURES)]
    cv2.imwrite(str(folder / names[0]), cv2.resize(noise, (width, height)), JPEG_QUALITY)
    for name in names[1:]:
        (folder / name).hardlink_to(folder / names[0])
    with open_project(folder).project as project:
        for item in project.items():
            project.imports.picture(item.id, width, height, "")
            project.imports.objects(item.id, objects, ())


def export_to_coco(folder):
    """Time the whole command, in a process of its own."""
    make_project(folder)
    taken = run("export", folder, "--format", "coco", "-o", folder / "out")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    written = json.loads((folder / "out/annotations/instances_default.json").read_bytes())
    assert len(written["annotations"]) == MASKS
    show(f"Exporting {MASKS:,} masks from a project to COCO", taken, "s", most=60)
    show("  processor time", usage.ru_utime + usage.ru_stime, "s")
    show("  memory at the peak", usage.ru_maxrss * RSS_UNIT / 1e6, "MB", most=500)


def cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def open_with_sidecars(folder):
    """Open a YOLO dataset as the window does, twice."""
    (folder / "images").mkdir()
    (folder / "labels").mkdir()
    (folder / "data.yaml").write_text("names: [a]")
    picture = cv2.imencode(".jpg", np.zeros((480, 640, 3), np.uint8))[1].tobytes()
    for number in range(LABELLED):
        (folder / f"images/{number}.jpg").write_bytes(picture)
        (folder / f"labels/{number}.txt").write_text("0 .5 .5 .2 .2\n" * 5)
    for title in f"Opening {LABELLED:,} labelled pictures", "Reopening them":
        with open_project(folder).project as project:
            reader = SidecarReader(project)
            show(f"{title}: the first one's labels", cpu_seconds(partial(reader.bring, 1)), "s")
            show("  all the others'", cpu_seconds(reader.bring_all), "s")


def main():
    with TemporaryDirectory() as folder:
        export_to_coco(Path(folder))
    with TemporaryDirectory() as folder:
        open_with_sidecars(Path(folder))
    with TemporaryDirectory() as folder:
        for number in range(100_000):
            Path(folder, f"{number}.jpg").touch()
        taken = cpu_seconds(lambda: find_annotations(Path(folder)))
        show("Finding no annotations among 100,000 pictures", taken, "s")


if __name__ == "__main__":
    main()
