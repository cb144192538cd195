"""`inkapp compare`, on ink and on pictures."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from toy_annotations import FRAME, export, put, thing
from toy_ink import toy_drawing

from inkapp.formats import inkml
from inkapp.formats.exchange import LabelledPicture, PictureLabels
from inkapp.formats.picture_copies import picture_file
from inkapp.formats.review import scored
from inkapp.geometry import Box


def compared(inkapp, *words):
    status, out, errors = inkapp("compare", *words, "--json")
    assert (status, errors) == (0, [])
    return json.loads(out)


def write(name, seed, wrong=0):
    drawing = toy_drawing(seed, 4)
    changed = [replace(each, class_name="blot") for each in drawing.symbols[:wrong]]
    symbols = (*changed, *drawing.symbols[wrong:])
    put(Path(name), inkml.serialise(replace(drawing, symbols=symbols)))


def picture(shade, *objects, **rest):
    data = picture_file(Image.new("RGB", FRAME[2:], (50 * shade,) * 3), ".png")
    return LabelledPicture(PictureLabels(FRAME, objects, **rest), data, ".png")


def boxed(name, left):
    return thing(name, Box(np.array([[left, 2.0], [left + 9, 12]])))


@pytest.fixture
def two_people(inkapp):
    for seed in range(4):
        write(f"ann/{seed}.inkml", seed)
    for seed, wrong in ((0, 0), (1, 1), (2, 3), (7, 0)):
        write(f"bob/deep/{9 - seed}.inkml", seed, wrong)


@pytest.mark.usefixtures("two_people")
def test_ink_matches_by_content_and_the_worst_items_come_first(inkapp):
    found = compared(inkapp, "ann", "bob")
    assert (found["items"], found["agreement"]) == (3, 8 / 12)
    assert found["classes"]["blot"] == {"agreement": 0, "both": 0, "only_a": 0, "only_b": 4}
    names = [(each["a"], each["b"]) for each in found["differences"]]
    assert names == [("2.inkml", "deep/7.inkml"), ("1.inkml", "deep/8.inkml")]
    _, out, _ = inkapp("compare", "ann", "bob")
    assert "Compared 3 items of ann (A) and bob (B), 2 with differences." in out
    assert "bob alone has labels for 1 item." in out


@pytest.mark.usefixtures("two_people")
def test_a_project_agrees_with_its_export_in_another_format(inkapp):
    inkapp("import", "project", "ann")
    inkapp("export", "project", "--format", "jsonl", "-o", "out")
    found = compared(inkapp, "project", "out")
    assert (found["items"], found["agreement"], found["differences"]) == (4, 1, [])


def test_duplicates_pair_by_name(inkapp):
    for name, wrong in (("ann/a", 0), ("ann/b", 2), ("bob/x/b", 2), ("bob/y/a", 0), ("bob/z", 4)):
        write(f"{name}.inkml", 0, wrong)
    found = compared(inkapp, "ann", "bob")
    assert (found["items"], found["agreement"]) == (2, 1)


def test_pictures_match_whatever_their_names_and_formats(inkapp):
    ours = {"a": picture(1, boxed("cat", 0), boxed("dog", 15)), "b": picture(2, boxed("cat", 0))}
    theirs = {"b": picture(1, boxed("cat", 1), boxed("dog", 20)), "a": picture(2)}
    export(Path("ours"), "coco", ours)
    export(Path("theirs"), "voc", theirs)
    found = compared(inkapp, "ours", "theirs")
    assert (found["items"], found["agreement"]) == (2, 2 / 5)
    assert [each["agreement"] for each in found["differences"]] == [0, 0.5]


def test_suggestions_count_only_for_predictions_or_when_asked(inkapp):
    guess = picture(1, scored(boxed("cat", 0), 0.9), accepted=False)
    truth = {"a": picture(1, boxed("cat", 0)), "b": picture(2, boxed("dog", 0))}
    export(Path("truth"), "coco", truth)
    export(Path("model"), "coco", {"a": guess, "b": picture(2, accepted=False)})
    export(Path("half"), "coco", truth | {"a": guess})
    found = compared(inkapp, "truth", "model")
    assert (found["items"], found["agreement"]) == (2, 2 / 3)
    assert compared(inkapp, "truth", "half")["items"] == 1
    assert compared(inkapp, "truth", "half", "--unreviewed")["items"] == 2


@pytest.mark.usefixtures("two_people")
def test_what_cannot_be_compared_is_said(inkapp):
    Path("empty").mkdir()
    status, _, (error,) = inkapp("compare", "ann", "empty")
    assert (status, "no labelled ink" in error) == (1, True)
    write("other/a.inkml", 20)
    assert "No ink or picture is labelled in both" in inkapp("compare", "ann", "other")[1]
    assert compared(inkapp, "ann", "other")["agreement"] is None
    put(Path("bob/bad.inkml"), "<ink")
    status, out, (error,) = inkapp("compare", "ann", "bob")
    assert (status, "Compared 3" in out, "bad.inkml" in error) == (1, True, True)
