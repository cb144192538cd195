"""Importing a COCO set, and the size of a project that is painted in.

python -m benchmarks.imports
"""

import json
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.exports import OBJECTS, PICTURES, make_set, measure
from benchmarks.figures import show
from inkapp.geometry import Scribble
from inkapp.project.edits import object_edits
from inkapp.project.project import PROJECT_FILE, Project

WIDTH, HEIGHT, RADIUS = 4000, 3000, 12


def import_with(classes, coco, project):
    index = coco / "annotations/instances_val.json"
    document = json.loads(index.read_bytes())
    document["categories"] = [{"id": n, "name": f"class {n}"} for n in range(1, classes + 1)]
    for number, each in enumerate(document["annotations"]):
        each["category_id"] = number % classes + 1
    index.write_text(json.dumps(document))
    title = f"Importing {PICTURES:,} photographs, {OBJECTS:,} objects, {classes:,} classes"
    return measure(title, [sys.executable, "-m", "inkapp", "import", project, coco], project)


def paint(folder, strokes, classes=1):
    """Add strokes to one mask. Return the file's size, and the median time to store one."""
    folder.mkdir()
    random, times = np.random.default_rng(0), []
    with Project(folder) as project:
        project.imports.classes([f"class {number}" for number in range(classes)])
        project.add_files(["a.png"], {"a.png": 1})
        project.imports.picture(1, WIDTH, HEIGHT, "")
        page = project.picture_page(1)
        for _ in range(strokes):
            points = random.uniform(0, (WIDTH, HEIGHT)) + random.normal(0, 40, (20, 2)).cumsum(0)
            pixels = Scribble(points.clip(0, (WIDTH, HEIGHT)), RADIUS).mask(page.frame)
            page = object_edits.paint(page, [o.id for o in page.objects], "class 0", pixels)
            start = time.thread_time()
            page = project.save("Paint", page)
            times.append(time.thread_time() - start)
    return (folder / PROJECT_FILE).stat().st_size, median(times)


def main():
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (few, _), (many, taken) = (paint(scratch / str(n), n) for n in (30, 300))
        show("Project after 300 brush strokes on 12 megapixels", many / 1000, "kB")
        show("  against 30 strokes", many / few, "x", most=10)
        show("  storing one", 1000 * taken, "ms")
        show("  with 1,200 classes", 1000 * paint(scratch / "classes", 300, 1200)[1], "ms")
        make_set(coco := scratch / "coco")
        few, many = (import_with(n, coco, scratch / "project") for n in (12, 1200))
        show("Importing with 12 classes", few, "s", most=3)
        show("1,200 classes against 12", many / few, "x", most=1.5)


if __name__ == "__main__":
    main()
