"""`inkapp stats`, on files and on projects."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from toy_annotations import block, export, labelled, put, thing

from inkapp.formats import inkml
from inkapp.formats.ink.files import read_ink
from inkapp.formats.review import scored
from inkapp.ink.strokes import Drawing, Stroke
from inkapp.project.edits import object_edits
from inkapp.project.project import Project
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.statistics import duplicates

SAMPLE = Path(__file__).parents[2] / "datasets" / "sample"
CAT, DOG = thing("cat", block(2, 2, 10, 10)), thing("dog", block(10, 0, 30, 9))


@pytest.fixture
def stats(inkapp, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path_factory.mktemp("cache")))

    def run(path, *options):
        status, out, errors = inkapp("stats", path, "--json", *options)
        assert (status, errors) == (0, [])
        return json.loads(out)

    return run


@pytest.fixture
def pets(tmp_path):
    items = {
        ("a", "train"): labelled(CAT, CAT, DOG),
        ("b", "val"): labelled(CAT),
        ("c", "val"): labelled(scored(DOG, 0.4), accepted=False),
    }
    export(tmp_path / "pets", "coco", items)
    return tmp_path / "pets"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save_photo(path, seed, crop=(0, 0, 320, 240), size=None, **options):
    """All have the same bright page on a dark desk, with other blots on it."""
    pixels = np.full((240, 320, 3), 40, np.uint8)
    pixels[15:225, 20:300] = 230
    for x, y in np.random.default_rng(seed).integers(30, (290, 210), (30, 2)).tolist():
        cv2.circle(pixels, (x, y), 7, (120, 90, 160), cv2.FILLED, cv2.LINE_AA)
    image = Image.fromarray(pixels).crop(crop)
    path.parent.mkdir(exist_ok=True)
    image.resize(size or image.size).save(path, **options)


def test_suggestions_are_counted_apart_from_labels(stats, pets):
    found = stats(pets, "--no-duplicates")
    assert (found["classes"], found["suggestions"]) == ({"cat": 3, "dog": 1}, {"dog": 1})
    assert (found["items"], found["objects"], found["unused_classes"]) == (3, 4, ["owl"])
    assert (found["statuses"], found["origins"]) == ({"new": 1, "accepted": 2}, {"import": 4})
    assert found["subsets"] == {
        "train": {"items": 1, "classes": {"cat": 2, "dog": 1}},
        "val": {"items": 2, "classes": {"cat": 1}},
    }
    assert [(each["least"], each["labels"]) for each in found["sizes"]["image"]] == [
        (8, 3),
        (16, 1),
    ]
    assert found["duplicates"] is None


@pytest.mark.parametrize("kind", ["pictures", "ink"])
def test_a_project_that_has_read_nothing_is_counted_as_its_files_are(stats, pets, inkapp, kind):
    folder = pets if kind == "pictures" else Path("ink")
    if kind == "ink":
        (folder / "val").mkdir(parents=True)
        shutil.copy(
            Path(__file__).parents[1] / "fixtures/format-2/project/1-make-tea.inkml", folder
        )
        shutil.copytree(SAMPLE, folder / "train")
    as_files = stats(folder)
    open_project(folder).project.close()
    before = files_in(folder)
    assert stats(folder) == as_files
    assert files_in(folder) == before


def test_work_in_a_project_is_counted(stats, pets, inkapp):
    inkapp("import", pets, pets)
    with Project(pets) as project:
        page = project.picture_page(project.tracings.first_to_review())
        project.accept(
            project.save("Class", object_edits.set_class(page, [page.shown[0].id], "owl"))
        )
    found = stats(pets)
    assert (found["classes"], found["suggestions"]) == ({"cat": 3, "dog": 1, "owl": 1}, {})
    assert found["origins"] == {"user": 1, "import": 4}
    assert [(each["items"], each["corrections"]) for each in found["corrections"]] == [(1, 1)]


def test_the_tables(stats, inkapp, pets):
    lines = [line.split() for line in inkapp("stats", pets)[1].splitlines()]
    assert " ".join(lines[0]) == "3 items, with 4 labels of 2 classes and 1 suggestion."
    assert ["class", "labels", "train", "val", "suggestions"] in lines
    assert ["dog", "1", "1", "0", "1"] in lines


def test_copies_of_pictures_are_found_among_lookalikes(stats, tmp_path):
    for seed in range(12):
        save_photo(tmp_path / f"train/{seed}.png", seed)
    save_photo(tmp_path / "train/same.bmp", 0)
    save_photo(tmp_path / "train/coarse.jpg", 1, quality=30)
    save_photo(tmp_path / "train/small.png", 2, size=(120, 90))
    save_photo(tmp_path / "val/cropped.jpg", 3, crop=(22, 4, 310, 228))
    assert stats(tmp_path)["duplicates"] == [
        {"items": ["train/3.png", "val/cropped.jpg"], "equal": False, "subsets": ["train", "val"]},
        {"items": ["train/0.png", "train/same.bmp"], "equal": True, "subsets": ["train"]},
        {"items": ["train/1.png", "train/coarse.jpg"], "equal": False, "subsets": ["train"]},
        {"items": ["train/2.png", "train/small.png"], "equal": False, "subsets": ["train"]},
    ]


def test_ink_that_was_moved_scaled_and_resampled_is_found(stats, tmp_path):
    strokes = read_ink(min(SAMPLE.glob("*.inkml"))).strokes
    shifts = np.random.default_rng(0).normal(0, np.ptp(strokes[0].points) / 10, (len(strokes), 2))
    versions = {
        "a": [each.points for each in strokes],
        "b": [3 * np.vstack([each.points[:-1:2], each.points[-1:]]) + 50 for each in strokes],
        "redrawn": [each.points + shift for each, shift in zip(strokes, shifts, strict=True)],
        "blank": [],
        "blank too": [],
    }
    for name, lines in versions.items():
        put(tmp_path / f"{name}.inkml", inkml.serialise(Drawing(tuple(map(Stroke, lines)))))
    (group,) = stats(tmp_path)["duplicates"]
    assert (group["items"], group["equal"]) == (["a.inkml", "b.inkml"], False)


def test_pictures_are_read_once_until_they_change(stats, tmp_path, monkeypatch):
    for name in "ab":
        save_photo(tmp_path / f"{name}.png", 0)
    first = stats(tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr(duplicates, "read_picture")
        assert stats(tmp_path) == first
    save_photo(tmp_path / "b.png", 1)
    assert (len(first["duplicates"]), stats(tmp_path)["duplicates"]) == (1, [])


def test_a_bad_file_is_named_and_the_rest_are_counted(stats, inkapp, tmp_path):
    shutil.copytree(SAMPLE, "ink")
    put(tmp_path / "ink/bad.inkml", "<ink")
    status, out, (error,) = inkapp("stats", "ink", "--json")
    assert (status, json.loads(out)["failed"], "bad.inkml" in error) == (1, 1, True)


@pytest.mark.parametrize("name", [".", "missing"])
def test_nothing_to_count_is_an_error(inkapp, name):
    status, out, errors = inkapp("stats", name)
    assert (status, out, len(errors)) == (1, "", 1)
