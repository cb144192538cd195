"""Searching and editing a project of 100,000 items with 1,000,000 objects.

python -m benchmarks.dataset [FOLDER]

A folder that is given keeps the project, and spares building it again.
"""

import json
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.figures import seconds, show
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.project.items import Status
from inkapp.project.objects import InkObject, Origin, State
from inkapp.project.pieces import whole_strokes
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.search.actions import Action
from inkapp.project.search.filters import Filter, Order

ITEMS, PER_ITEM, PER_FOLDER = 100_000, 10, 1000
WIDTH, HEIGHT = 640, 480
EDITED = 10_000
CLASSES = ["sheep", "cow", "horse", "dog", "cat", "bird", "car", "bus", "boat", "Straßenbahn"]
AUTHORS = ["Ann", "Bo", "Cy"]
SUBSETS = [*["train"] * 8, "val", "test"]

FILTERS = {
    "everything": Filter(),
    "text": Filter(text="SHEEP"),
    "text that all have": Filter(text="e"),
    "a class": Filter(classes={"cow"}),
    "a status": Filter(statuses={Status.ACCEPTED}),
    "a subset and a tag": Filter(subsets={"train"}, tags={"night"}),
    "an author": Filter(authors={"Ann"}),
    "an origin": Filter(origins={Origin.MODEL}),
    "doubtful suggestions": Filter(states={State.SUGGESTED}, confidence=(0, 0.5)),
}


def build(folder: Path, items: int = ITEMS) -> None:
    """Make a project of boxes, straight in its tables. A fifth of the pictures wait for review.

    The files of each subfolder are links to one picture.
    """
    random = np.random.default_rng(0)
    paths = [f"batch {index // PER_FOLDER}/frame-{index}.jpg" for index in range(items)]
    for index, path in enumerate(paths):
        if index % PER_FOLDER:
            (folder / path).hardlink_to(folder / paths[index - index % PER_FOLDER])
        else:
            (folder / path).parent.mkdir(parents=True)
            blotches = Image.fromarray(random.integers(0, 256, (12, 16, 3), np.uint8))
            blotches.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC).save(folder / path)
    with Project(folder) as project:
        project.imports.classes(CLASSES)
        project.add_files(paths, dict.fromkeys(paths, 1))
    with closing(sqlite3.connect(folder / PROJECT_FILE)) as db, db:
        db.execute("PRAGMA cache_size = -500000")
        db.executemany(
            f"""UPDATE items SET width = {WIDTH}, height = {HEIGHT}, revision = 1, status = ?,
                subset = ?, tags = ? WHERE id = ?""",
            map(_item, range(1, items + 1)),
        )
        db.executemany(
            """INSERT INTO objects (item, uid, class, shape, geometry, state, origin, proposer,
               confidence, author, edited, attributes)
               VALUES (?, ?, ?, 'box', ?, ?, ?, ?, ?, ?, ?, ?)""",
            _objects(random, items * PER_ITEM),
        )
    with Project(folder) as project:
        project.search.catch_up()


def _is_waiting(item):
    return item // 10 % 5 == 0


def _item(item):
    status = Status.NEW if _is_waiting(item) else Status.ACCEPTED
    return status, SUBSETS[item % len(SUBSETS)], '["night"]' if item % 7 == 0 else "[]", item


def _objects(random, count):
    corners = random.integers(0, (WIDTH - 160, HEIGHT - 160), (count, 2))
    boxes = np.c_[corners, corners + random.integers(12, 160, (count, 2))].tolist()
    classes = random.integers(1, len(CLASSES) + 1, count).tolist()
    ids, confidences = random.integers(1, 2**53, count).tolist(), random.random(count).tolist()
    for index, (left, top, right, bottom) in enumerate(boxes):
        item, geometry = index // PER_ITEM + 1, f'{{"points":[[{left},{top}],[{right},{bottom}]]}}'
        review = "confirmed", "user", "", 1, AUTHORS[item % len(AUTHORS)], "2027-01-01 12:00:00"
        if _is_waiting(item):
            review = "suggested", "model", "import", confidences[index], None, None
        attributes = json.dumps({"text": f"Plate {index}"}) if index % 97 == 0 else "{}"
        yield item, ids[index], classes[index], geometry, *review, attributes


def search(project):
    for name, wanted in FILTERS.items():
        items = partial(project.search.items, wanted)
        objects = partial(project.search.objects, wanted, Order.LARGEST)
        show(f"Items by {name}", seconds(items, 3), "s", most=0.3)
        show("  objects, the largest first", seconds(objects, 3), "s", most=0.3)


def edit(project):
    labels = project.search.objects(Filter(states={State.CONFIRMED}))
    suggestions = project.search.objects(Filter(states={State.SUGGESTED}))
    spread = slice(None, EDITED * PER_ITEM, PER_ITEM)
    cases = {
        f"Reclassing {EDITED:,} objects of 1,000 items": (labels[:EDITED], Action.RECLASS, "goat"),
        f"  of {EDITED:,} items": (labels[spread], Action.RECLASS, "goat"),
        "Confirming as many": (suggestions[spread], Action.CONFIRM),
        "Deleting as many": (labels[spread], Action.DELETE),
    }
    for name, arguments in cases.items():
        show(name, seconds(partial(project.bulk.edit, *arguments)), "s", most=2)
        show("  then a search", seconds(project.search.objects), "s", most=0.3)
        show("  undoing it", seconds(project.undo), "s", most=2)
        show("  then a search", seconds(project.search.objects), "s", most=0.3)


def edit_answers(folder, items):
    """A suggestion that is only in its item's answer is edited by way of the page."""
    rows = np.c_[np.arange(20.0), np.zeros(20)]
    strokes = tuple(Stroke(rows + 30 * place) for place in range(PER_ITEM))
    guess = partial(InkObject, "line", state=State.SUGGESTED, origin=Origin.MODEL)
    with Project(folder) as project:
        project.add_files(f"{number}.inkml" for number in range(items))
        for item in project.items():
            project.imports.drawing(item.id, Drawing(strokes, ()), item.name, ())
            answer = [guess((piece,)) for piece in whole_strokes(strokes)]
            project.store_answer(project.page(item.id), answer)
        chosen = project.search.objects()[:: items * PER_ITEM // EDITED]
        taken = seconds(partial(project.bulk.edit, chosen, Action.RECLASS, "dash"))
        show(f"Reclassing {EDITED:,} symbols of {items:,} stored answers", taken, "s", most=2)
        show("  undoing it", seconds(project.undo), "s", most=2)


def main():
    with TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        if not (folder / PROJECT_FILE).exists():
            build(folder)
        with Project(folder) as project:
            search(project)
            edit(project)
    for items in EDITED // PER_ITEM, EDITED:
        with TemporaryDirectory() as scratch:
            edit_answers(Path(scratch), items)


if __name__ == "__main__":
    main()
