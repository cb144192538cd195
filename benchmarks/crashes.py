"""Kills a process at random moments while it edits, trains, imports or exports.

python -m benchmarks.crashes [KILLS]
"""

import multiprocessing
import random
import shutil
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from importlib.resources import files
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.figures import seconds, show
from inkapp.formats.annotations.review_file import UNFINISHED
from inkapp.formats.files import write_bytes
from inkapp.formats.masks.png import mask_file
from inkapp.geometry import Box
from inkapp.ink.strokes import Stroke
from inkapp.models.in_use import ModelInUse
from inkapp.project.edits import object_edits, stroke_edits
from inkapp.project.items import Status
from inkapp.project.models import ModelRole
from inkapp.project.objects import PictureObject
from inkapp.project.project import PROJECT_FILE, Project
from inkapp.project.store.backups import backup_of
from inkapp.tasks.export.card import CARD
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into
from inkapp.tasks.learning import Learner
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.suggesting import resources_of, suggest_ahead

KILLS = 200
PICTURES = 12
DRAWINGS = range(1, 4)
PICTURE = 4


class Editing:
    """A job opens and closes the project in each round, so that kills land there too."""

    def work(self, project, home, tell):
        page = project.page(project.add_page().id)
        for step in range(15):
            stroke = Stroke(np.full((200, 2), float(step)))
            page = project.save("Draw", stroke_edits.add_stroke(page, stroke))
            tell()
            box = PictureObject("box", Box(np.array([[0.0, 0], [5, 5]])))
            project.save("Box", object_edits.add(project.picture_page(PICTURE), box))
            tell()

    def check(self, project, home, told):
        def edits():
            drawn = [project.page(item.id) for item in project.items() if item.path is None]
            for page in drawn:
                assert all((each.points == step).all() for step, each in enumerate(page.strokes))
            boxes = len(project.picture_page(PICTURE).confirmed) - 1
            return boxes + sum(len(page.strokes) for page in drawn)

        stored = edits()
        assert stored in (told, told + 1), f"{told} edits were shown as stored, and {stored} are"
        if stored:
            project.undo()
            assert edits() == stored - 1, "the history does not match the work"


class Training:
    def work(self, project, home, tell):
        project.models.restore(ModelRole.SYMBOLS, None)
        Learner(project, ModelRole.SYMBOLS).learn()
        tell()

    def check(self, project, home, told):
        stored = max((each.number for each in project.models.history(ModelRole.SYMBOLS)), default=0)
        assert stored in (told, told + 1), "a model was lost"
        assert ModelInUse(project, ModelRole.SYMBOLS).get().classes


class Importing:
    def work(self, project, home, tell):
        import_into(project, [home.parent / "masks"])
        tell()

    def check(self, project, home, told):
        def objects():
            items = [item for item in project.items() if item.path.startswith("masks/")]
            accepted = [item for item in items if item.status is Status.ACCEPTED]
            return len(items), [len(project.picture_page(item.id).confirmed) for item in accepted]

        whole = objects()[1]
        assert set(whole) <= {2}, "a picture was accepted with part of its labels"
        assert not told or len(whole) == PICTURES, "a finished import was lost"
        self.work(project, home, lambda: None)
        assert objects() == (PICTURES, [2] * PICTURES), "importing again did not finish the job"


class Exporting:
    def work(self, project, home, tell):
        Export("inkml", home / "out").of_project(project)
        tell()

    def check(self, project, home, told):
        def written():
            return {path.name: path.read_bytes() for path in (home / "out").rglob("*.inkml")}

        left = written()
        looks_complete = (home / "out" / CARD).exists()
        assert looks_complete or not left or (home / "out" / UNFINISHED).exists()
        self.work(project, home, lambda: None)
        assert len(written()) == len(DRAWINGS)
        assert not looks_complete or left == written(), "an interrupted export looks complete"


def prepare(root: Path) -> None:
    """Make a project of accepted drawings and a labelled picture, and a mask folder to import."""
    folder = root / "template" / "project"
    shutil.copytree(files("inkapp.datasets") / "sample", folder)
    Image.new("RGB", (32, 32)).save(folder / "z.png")
    with open_project(folder).project as project:
        resources = resources_of(project, PictureCache(project))
        for item in DRAWINGS:
            suggest_ahead(resources, item)
            project.accept(project.page(item))
        project.imports.picture(PICTURE, 32, 32, "")
        box = PictureObject("box", Box(np.array([[0.0, 0], [5, 5]])))
        project.save("Box", object_edits.add(project.picture_page(PICTURE), box))
    (root / "masks" / "images").mkdir(parents=True)
    for number in range(PICTURES):
        ids = np.ones((32, 32), int)
        ids[20:] = 2
        Image.new("L", (32, 32), number + 1).save(root / "masks" / "images" / f"{number}.png")
        write_bytes(root / "masks" / "masks" / f"{number}.png", mask_file(ids))


def run_round(job, home: Path, tell) -> None:
    with Project(home / "project") as project:
        job.work(project, home, tell)


def run_until_killed(job, home: Path, pipe) -> None:
    pipe.send_bytes(b"started")
    while True:
        run_round(job, home, lambda: pipe.send_bytes(b"stored"))


def kill_after(delay: float, job, home: Path) -> int:
    """Return how many things the job had reported as stored."""
    # A forked child starts with everything loaded and compiled.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    heard, told = context.Pipe(duplex=False)
    child = context.Process(target=run_until_killed, args=(job, home, told))
    child.start()
    told.close()
    heard.recv_bytes()
    time.sleep(delay)
    assert child.is_alive(), "the job failed by itself"
    child.kill()
    child.join()
    with heard, suppress(EOFError):
        for reports in count():  # noqa: B007
            heard.recv_bytes()
    return reports


def check(job, home: Path, told: int) -> None:
    with open_project(home / "project").project as project:
        file = project.folder / PROJECT_FILE
        for path in (file, backup_of(file)):
            with closing(sqlite3.connect(path)) as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                assert not db.execute("PRAGMA foreign_key_check").fetchall()
        job.check(project, home, told)


def main(kills: int) -> int:
    chance, jobs, failures = random.Random(0), (Editing(), Importing(), Exporting(), Training()), 0
    with TemporaryDirectory() as name:
        root = Path(name)
        prepare(root)

        def fresh() -> Path:
            shutil.rmtree(root / "run", ignore_errors=True)
            return shutil.copytree(root / "template", root / "run")

        for job in jobs:
            title, tally = type(job).__name__, Counter()
            length = seconds(lambda job=job: run_round(job, fresh(), lambda: None), repeats=2)
            for _ in range(kills // len(jobs)):
                told = kill_after(chance.uniform(0, 2 * length), job, home := fresh())
                tally["late"] += told > 0
                try:
                    check(job, home, told)
                except Exception as error:
                    tally["failed"] += 1
                    print(f"{title}: {error!r}")
            show(f"{title}: kills after something was stored", tally["late"], "")
            show(f"{title}: of {kills // len(jobs)} kills, lost work", tally["failed"], "", most=0)
            failures += tally["failed"]
    return failures


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else KILLS) > 0)
