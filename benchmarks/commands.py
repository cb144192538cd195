"""Whole processes of the command line, on one file, a usual folder and ten times that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from benchmarks.figures import DATA, seconds, show

FLOWCHARTS = DATA / "flowcharts/val"


def run(*words: object, **settings: str) -> float:
    command = [sys.executable, "-m", "inkapp", *map(str, words)]
    environment = os.environ | settings
    return seconds(lambda: subprocess.run(command, env=environment, check=True, stdout=DEVNULL))


def fresh(*words: object, output: str = "out", repeats: int = 2) -> float:
    """Return the shortest of runs that each write to a new place. The first may compile."""
    times = []
    for _ in range(repeats):
        with TemporaryDirectory() as folder:
            times.append(run(*words, "-o", Path(folder, output)))
    return min(times)


def label(scratch: Path) -> None:
    files = sorted(FLOWCHARTS.glob("*.inkml"))
    show("label, one flowchart", fresh("label", files[0], repeats=4), "s", most=0.5)
    usual = fresh("label", FLOWCHARTS, repeats=3) / len(files)
    show(f"label, {len(files)} flowcharts, a file", 1e3 * usual, "ms", most=40)
    for copy in range(10):
        shutil.copytree(FLOWCHARTS, scratch / f"many/{copy}")
    many = "label", scratch / "many", "-o", scratch / "labelled"
    show(
        f"label, {10 * len(files)} flowcharts, a file", 100 * run(*many) / len(files), "ms", most=40
    )
    show("the same again, all up to date", run(*many), "s")
    first = run("label", files[0], "-o", scratch / "first", NUMBA_CACHE_DIR=str(scratch / "cache"))
    show("label, first run ever", first, "s", most=5)


def others(scratch: Path) -> None:
    photo, scans = min((DATA / "grabcut").rglob("*.jpg")), DATA / "scans/images"
    points = DATA / "points/star5_s00075_o50.csv"
    box = "--box", "50,50,250,250", "--engine", "classic"
    show("segment, one photograph", fresh("segment", photo, *box, output="a.png"), "s")
    show("fit, 500 points", fresh("fit", points, "--shape", "line", output="a.csv"), "s")
    show("denoise, one scan", fresh("denoise", min(scans.iterdir())), "s")
    show("denoise, 30 scans", fresh("denoise", scans, repeats=1), "s")
    for name in "inkml", "drawio", "masks":
        show(f"export, 57 flowcharts as {name}", fresh("export", FLOWCHARTS, "--format", name), "s")
    run("export", FLOWCHARTS, "--format", "masks", "-o", scratch / "rendered")
    sketch = min((scratch / "rendered/images").iterdir())
    show("trace, one rendered flowchart", fresh("trace", sketch), "s")
    show("import, 60 pictures with masks", run("import", scratch / "new", DATA / "scenes/val"), "s")
    show("export, those as COCO", fresh("export", scratch / "new", "--format", "coco"), "s")


if __name__ == "__main__":
    show("inkapp --help", min(run("--help") for _ in range(5)), "s", most=0.2)
    with TemporaryDirectory() as folder:
        label(Path(folder))
        others(Path(folder))
