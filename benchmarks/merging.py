"""Merging two copies of a large project, in each of which half the items were worked on.

python -m benchmarks.merging
"""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.figures import show
from inkapp.formats import inkml
from inkapp.geometry import Box
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.project.edits import object_edits
from inkapp.project.objects import InkObject, PictureObject
from inkapp.project.pieces import whole_strokes
from inkapp.project.project import Project
from inkapp.tasks.projects.identity import identify
from inkapp.tasks.projects.opening import load_page
from inkapp.tasks.teams.merging import merge

ITEMS, OBJECTS, SIDE = 10_000, 5, 128
STROKES = 4
"""In each symbol of a drawing."""
OVERLAP = 0.1


def make_project(folder, count):
    folder.mkdir()
    names = [f"{index}.png" for index in range(count)]
    with Project(folder) as project, project.imports.together():
        project.add_files(names, dict.fromkeys(names, 1))
        for item, name in enumerate(names, 1):
            Image.new("RGB", (SIDE, SIDE), (*divmod(item, 256), 0)).save(folder / name)
            found = identify(folder / name)
            project.imports.picture(item, SIDE, SIDE, found.fingerprint)
            project.sources.identify({item: found})


def label(folder, items, seed):
    """Box the same objects a little differently each time, and misname one in fifty."""
    random = np.random.default_rng(seed)
    with Project(folder) as project, project.imports.together():
        for item in items:
            boxes = (
                Box(np.array([[0, 0], [20, 20]]) + 24 * place + random.uniform(0, 2, (2, 2)))
                for place in range(OBJECTS)
            )
            objects = (PictureObject("dog" if random.random() < 0.02 else "cat", b) for b in boxes)
            page = project.save("Box", object_edits.add(project.picture_page(item), *objects))
            project.accept(page, partial=False)


def timed(title, job, **target):
    start = time.process_time()
    outcome = job()
    show(title, time.process_time() - start, "s", **target)
    return outcome


def make_drawings(folder, count):
    folder.mkdir()
    random = np.random.default_rng(0)
    with Project(folder) as project, project.imports.together():
        for item in range(1, count + 1):
            lines = random.normal(size=(OBJECTS * STROKES, 20, 2)).cumsum(axis=1).round(2)
            drawing = Drawing(tuple(map(Stroke, lines)))
            (file := folder / f"{item}.inkml").write_bytes(inkml.serialise(drawing))
            project.add_files([file.name])
            load_page(project, item)


def label_drawings(folder, items, seed):
    """Group the strokes alike each time, and misname one symbol in fifty."""
    random = np.random.default_rng(seed)
    with Project(folder) as project, project.imports.together():
        for page in map(project.page, items):
            ink = whole_strokes(page.strokes)
            symbols = [
                InkObject("dog" if random.random() < 0.02 else "cat", ink[at : at + STROKES])
                for at in range(0, len(ink), STROKES)
            ]
            project.accept(project.save("Class", page.with_objects(symbols)), partial=False)


def time_merging(noun, make, work_on, count):
    with TemporaryDirectory() as name:
        mine, theirs = Path(name, "mine"), Path(name, "theirs")
        make(mine, count)
        shutil.copytree(mine, theirs)
        share = round(count * (1 + OVERLAP) / 2)
        work_on(mine, range(1, share + 1), seed=0)
        work_on(theirs, range(count - share + 1, count + 1), seed=1)
        with Project(mine) as project:
            title = f"Merging two projects of {count:,} {noun}, processor time"
            merged = timed(title, lambda: merge(project, [theirs]), most=10)
            show("  items changed", len(merged.changed), "")
            show("  items in conflict", len(merged.conflicts), "")
            timed("  merging again", lambda: merge(project, [theirs]), most=10)
            timed("  undoing it", project.undo)


def pictures(count=ITEMS):
    time_merging("pictures", make_project, label, count)


def drawings(count=ITEMS):
    time_merging("drawings", make_drawings, label_drawings, count)


if __name__ == "__main__":
    pictures()
    drawings()
