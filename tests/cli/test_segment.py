from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from toy_engine import Nested
from toy_pictures import write_mask

from inkapp.formats.masks.png import read_ids
from inkapp.image.extra import is_installed

TRUTH = np.zeros((60, 80), int)
TRUTH[15:45, 20:50] = 1


@pytest.fixture
def segment(inkapp):
    """Segment a.png, a red square on blue, into mask.png unless the words say otherwise."""
    Image.fromarray(np.array([[30, 60, 200], [220, 40, 30]], np.uint8)[TRUTH]).save("a.png")
    scribbles = np.full(TRUTH.shape, -1)
    scribbles[5, 5:70], scribbles[30, 25:45] = 0, 7
    write_mask(Path("marks.png"), scribbles)
    write_mask(Path("small.png"), scribbles[:40])
    return lambda *words: inkapp("segment", "a.png", "-o", "mask.png", "--engine=classic", *words)


@pytest.mark.parametrize(
    ("words", "class_id"),
    [(["--box", "12,8,60,52"], 1), (["--click", "35,30"], 1), (["--scribbles", "marks.png"], 7)],
)
def test_each_prompt_finds_the_object(segment, words, class_id):
    assert segment(*words) == (0, "Segmented a.png into mask.png.\n", [])
    assert np.array_equal(read_ids(Path("mask.png")), TRUTH * class_id)


@pytest.mark.parametrize(("reading", "height"), [("1", 80), ("2", 40), ("3", 80)])
def test_readings_count_from_one_and_go_round(segment, monkeypatch, reading, height):
    monkeypatch.setattr("inkapp.image.segment.segmenter.ClassicEngine", Nested)
    Image.new("RGB", (320, 240)).save("a.png")
    segment("--click", "80,60", "--reading", reading)
    assert round(read_ids(Path("mask.png")).any(axis=1).sum(), -1) == height


def test_every_click_holds(segment):
    segment("--click", "35,30", "--exclude", "22,17", "--click", "70,50")
    assert read_ids(Path("mask.png"))[[30, 17, 50], [35, 22, 70]].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "give --scribbles, --box or --click"),
        (["--exclude", "1,1"], 2, "give --scribbles, --box or --click"),
        (["--box", "1,2,3"], 2, "not 4 whole numbers"),
        (["--click", "35,30", "--reading", "0"], 2, "--reading"),
        (["--click", "80,5"], 1, "80 x 60 pixels"),
        (["--box", "90,0,99,9"], 1, "80 x 60 pixels"),
        (["--scribbles", "small.png"], 1, "80 x 60 pixels"),
        (["--scribbles", "absent.png"], 1, "Cannot read absent.png"),
        (["--click", "35,30", "-o", "mask.jpg"], 1, "End the name in .png"),
        (["--click", "35,30", "-o", "./a.png"], 1, "is an input"),
        (["--click", "35,30", "-o", "small.png"], 1, "was not written by inkapp segment"),
        (["--scribbles", "marks.png", "-o", "marks.png"], 1, "is an input"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(segment, words, status, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    found, out, (line,) = segment(*words)
    assert (found, out) == (status, "")
    assert message in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.skipif(not is_installed(), reason="the extra 'neural' is not installed")
@pytest.mark.parametrize(("engine", "status"), [("auto", 0), ("neural", 1)])
def test_only_auto_carries_on_without_the_model(segment, monkeypatch, tmp_path, engine, status):
    monkeypatch.setenv("INKAPP_SAM", str(tmp_path))
    found, _, (line,) = segment("--box", "12,8,60,52", "--engine", engine)
    assert line.startswith("inkapp: Cannot load the model")
    assert (found, Path("mask.png").exists()) == (status, engine == "auto")
