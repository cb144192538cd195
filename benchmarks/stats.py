"""Counting a project of 1,000,000 objects, and finding copies among pictures and drawings.

python -m benchmarks.stats [FOLDER]

A folder that is given keeps the large project, as for `benchmarks.dataset`.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.dataset import build
from benchmarks.figures import DATA, seconds, show
from inkapp.formats.ink.files import read_ink
from inkapp.formats.pictures import is_picture, read_thumbnail
from inkapp.image import near_duplicates as pictures
from inkapp.ink import near_duplicates as drawings
from inkapp.ink.strokes import Stroke
from inkapp.progress import silent
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.tasks.statistics.projects import project_statistics

PICTURES = ("objects/blood/val", "objects/nuclei/val", "sketches/bpmn/val", "scenes/val/images")
DRAWINGS = ("flowcharts/val", "circuits/val", "formulas/val")


def count(folder):
    if not (folder / PROJECT_FILE).exists():
        build(folder)
    with Project(folder, read_only=True) as project:
        time = seconds(partial(project_statistics, project), 5)
    show("Statistics of 100,000 items with 1,000,000 objects", time, "s", most=0.3)


def picture_signatures(path, scratch, random):
    """Give that of a picture, and those of three copies."""
    image = Image.fromarray(read_thumbnail(path, 0, 800))
    edges = random.uniform(0, 0.1, 4) * (1, 1, -1, -1) + (0, 0, 1, 1)
    copies = (
        (image, 30),
        (image.resize((image.width // 3, image.height // 3)), 80),
        (image.crop(tuple(edges * (image.size * 2))), 80),
    )
    yield pictures.signature(read_thumbnail(path, 0, 2 * pictures.READ_SIDE))
    for copy, quality in copies:
        copy.save(scratch, quality=quality)
        yield pictures.signature(read_thumbnail(scratch, 0, 2 * pictures.READ_SIDE))


def ink_signatures(path):
    """Give that of a drawing, and those of three copies."""
    strokes = read_ink(path, labels=False).strokes
    changes = (
        lambda points: points,
        lambda points: 2.7 * points + 100,
        lambda points: np.vstack([points[:-1:2], points[-1:]]),
        evenly,
    )
    return [drawings.signature([Stroke(f(each.points)) for each in strokes]) for f in changes]


def evenly(points):
    along = np.cumsum(np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T))
    steps = np.linspace(0, along[-1], max(2, round(0.7 * len(points))))
    return np.column_stack([np.interp(steps, along, axis) for axis in points.T])


def report(name, signatures, near_pairs, changes):
    """`signatures` has a row for each item: its own, then those of its copies."""
    own, size = signatures[:, 0], len(signatures)
    alarms = {frozenset(pair) for pair in near_pairs(own, silent)}
    show(f"{name}: pairs listed among {size} originals", len(alarms), "")
    for column, change in enumerate(changes, 1):
        pairs = near_pairs(np.vstack([own, signatures[:, column]]), silent)
        found = {min(pair) for pair in pairs if abs(pair[0] - pair[1]) == size}
        show(f"  copies found, {change}", 100 * len(found) / size, "%")


def main():
    with TemporaryDirectory() as scratch:
        count(Path(sys.argv[1] if sys.argv[1:] else scratch))
        random, file = np.random.default_rng(0), Path(scratch, "copy.jpg")
        for name in PICTURES:
            paths = sorted(filter(is_picture, (DATA / name).rglob("*")))
            signatures = np.array([[*picture_signatures(path, file, random)] for path in paths])
            changes = "JPEG of quality 30", "a third of the size", "up to 10% off each edge"
            report(name, signatures, pictures.near_pairs, changes)
    for name in DRAWINGS:
        signatures = np.array([*map(ink_signatures, sorted((DATA / name).rglob("*.inkml")))])
        changes = "moved and scaled", "every other point", "resampled evenly"
        report(name, signatures, drawings.near_pairs, changes)


if __name__ == "__main__":
    main()
