"""The commands and examples in the docs run, among toy files with the names that they use."""

import gzip
import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import networkx
import numpy as np
import pytest
from PIL import Image
from toy_ink import toy_drawing
from toy_onnx import PETS, onnx_file
from toy_pictures import disc, write_mask, write_mask_folder

import inkapp
from inkapp.__main__ import main
from inkapp.formats import inkml
from inkapp.formats.files import write_bytes
from inkapp.ink.rendering import render
from inkapp.ink.strokes import Channel, Stroke

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("[dr]*/README.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(BLOCK.findall(page.read_text("utf-8")))
    if language == "python" or (code.startswith("inkapp ") and "../shared" not in code)
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    home, drawing = tmp_path_factory.mktemp("files"), toy_drawing(0, 6)
    timed = (
        Stroke(s.points, {"T": Channel(np.arange(len(s.points)) * 8.0)}) for s in drawing.strokes
    )
    ink = inkml.serialise(replace(drawing, strokes=tuple(timed)))
    for folder in ".", "drawings", "new-drawings", "sketches", "circuits/train", "circuits/val":
        write_bytes(home / folder / "chart.inkml", ink)
    (home / "cat.ndjson").write_text(
        (json.dumps({"word": "cat", "drawing": [[[0, 9], [0, 9]]]}) + "\n") * 10
    )
    stroke = '<stroke tool="pen" width="1">0 0 9 9</stroke>'
    page = f'<page width="99" height="99"><layer>{stroke}</layer></page>'
    (home / "notes.xopp").write_bytes(gzip.compress(f"<xournal>{page * 2}</xournal>".encode()))
    np.savetxt(home / "points.csv", np.arange(60).reshape(-1, 2), delimiter=",")

    scenes = write_mask_folder(home / "scenes/train")
    shutil.copytree(scenes / "images", home / "new-photos")
    (home / "best.onnx").write_bytes(onnx_file(PETS))
    (home / "scans").mkdir()
    for name in "scans/a.png", "board.jpg":
        Image.fromarray(render(drawing, 500).rgb).save(home / name)
    for name in "cat.jpg", "map.tif":
        Image.fromarray(disc(x=48)[0]).resize((480, 320)).save(home / name)
    marks = np.full((320, 480), -1)
    marks[10], marks[160, 220:260] = 0, 1
    write_mask(home / "marks.png", marks)
    for source, name, output in (
        (scenes, "coco", "downloads/coco"),
        (scenes, "labelme", "labelme-folder"),
        (home / "drawings", "graphml", "graphs"),
        (home / "drawings", "coco", "photographs/train"),
        (home / "drawings", "coco", "photographs/val"),
    ):
        main(["export", str(source), "--format", name, "-o", str(home / output)])
    shutil.copy(home / "graphs/chart.graphml", home)
    return home


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(files, tmp_path, monkeypatch, language, code):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: False)
    if language == "python":
        rgb = np.asarray(Image.open("scans/a.png"))
        given = {"rgb": rgb, "scribbles": np.full(rgb.shape[:2], -1)}
        exec(code, {"inkapp": inkapp, "networkx": networkx, **given})
    else:
        for line in filter(None, code.splitlines()):
            assert main(shlex.split(line, comments=True)[1:]) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
