import json
import shutil
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from toy_annotations import ROUND_TRIPS
from toy_pictures import write_mask, write_mask_folder

from inkapp.formats.masks.png import read_ids
from inkapp.project.items import Status
from inkapp.project.project import Project

SAMPLE = Path(__file__).parents[2] / "datasets" / "sample"
CLASSES = ["background", "ball", "=kite, 'red'/<b>"]


@pytest.fixture
def masks(inkapp):
    return write_mask_folder(Path("set"), classes=CLASSES)


def named_ids(folder, name):
    (path,) = Path(folder, "masks").rglob(name)
    classes = [*Path(folder, "classes.txt").read_text().splitlines(), "void"]
    return np.array(classes)[read_ids(path)]


def stored(folder):
    with Project(Path(folder), read_only=True) as project:
        return {i.path: (i.status, len(project.any_page(i.id).confirmed)) for i in project.items()}


BOXED = {"yolo-boxes", "yolo-obb", "yolo-pose", "dota"}


@pytest.mark.parametrize("name", sorted({*ROUND_TRIPS} - BOXED))
def test_masks_survive_each_format_and_a_project(inkapp, masks, name):
    assert inkapp("export", masks, "--format", name, "-o", "there", "--split", "1,1")[0] == 0
    assert inkapp("import", "project", "there")[::2] == (0, [])
    assert inkapp("export", "project", "--format", "masks", "-o", "back")[0] == 0
    for file in "0.png", "2.png":
        changed = np.mean(named_ids("back", file) != named_ids(masks, file))
        assert changed <= (0.01 if name == "yolo" else 0)  # Its outlines are simplified.


def test_unlabelled_pixels_stay_so_through_a_project(inkapp, masks):
    ids = read_ids(masks / "masks/0.png")
    ids[:9] = -1
    write_mask(masks / "masks/0.png", ids)
    inkapp("import", "project", masks)
    inkapp("export", "project", "--format", "masks", "-o", "back")
    assert np.array_equal(named_ids("back", "0.png"), named_ids(masks, "0.png"))


def test_a_folder_called_images_is_not_repeated_in_an_export(inkapp, masks):
    inkapp("import", masks, masks)
    inkapp("export", masks, "--format", "masks", "-o", "back")
    assert Path("back/masks/0.png").is_file()


def test_importing_twice_adds_nothing_twice(inkapp, masks):
    assert inkapp("import", "project", masks, SAMPLE)[1] == (
        "Imported 6 files into project. That is 3 pictures and 3 drawings, "
        "with 3 objects of 2 classes.\n"
    )
    first = stored("project")
    assert first["set/images/0.bmp"] == (Status.ACCEPTED, 1)
    assert first["sample/1-make-tea.inkml"] == (Status.NEW, 0)
    assert "6 up to date" in inkapp("import", "project", masks, SAMPLE)[1]
    assert stored("project") == first


def test_a_folder_is_imported_where_it_lies_and_keeps_the_users_work(inkapp, masks):
    inkapp("import", masks, masks)
    with Project(masks) as project:
        page = project.picture_page(1)
        project.save("Delete", replace(page, objects=()))
    assert "that you have worked on (1)" in inkapp("import", masks, masks)[1]
    assert [count for _, count in stored(masks).values()] == [0, 1, 1]


def test_another_file_of_the_same_name_is_kept_beside_the_first(inkapp):
    for shade in 0, 9, 0:
        Image.new("L", (8, 8), shade).save("a.png")
        inkapp("import", "project", "a.png")
    assert list(stored("project")) == ["a.png", "a-2.png"]


def test_a_bad_file_is_named_and_not_copied(inkapp, masks):
    (masks / "images/bad.png").write_text("no picture")
    status, _, (error,) = inkapp("import", "project", masks)
    assert (status, "bad.png" in error, len(stored("project"))) == (1, True, 3)


def test_drawings_are_rendered_for_a_format_of_pictures(inkapp):
    inkapp("label", SAMPLE, "-o", "ink")
    assert inkapp("export", "ink", "--format", "coco", "--unreviewed", "-o", "out")[0] == 0
    (index,) = Path("out").rglob("*.json")
    coco = json.loads(index.read_text())
    assert len(coco["images"]) == len(list(Path("out").rglob("*.png"))) == 3
    assert {"arrow", "text"} < {each["name"] for each in coco["categories"]}


def test_any_format_trains_and_evaluates(inkapp, masks):
    inkapp("export", masks, "--format", "coco", "-o", "coco")
    words = "--task", "regions", "--engine", "classic"
    assert inkapp("train", "coco", *words, "-o", "model")[0] == 0
    assert json.loads(inkapp("evaluate", masks, "--model", "model", "--json")[1])["pixels"] > 0.9


def test_a_first_class_that_is_not_the_background_is_kept(inkapp):
    masks = write_mask_folder(Path("set"), classes=["grass", "ball", "kite"])
    inkapp("export", masks, "--format", "masks", "-o", "back")
    assert np.array_equal(named_ids("back", "2.png"), named_ids(masks, "2.png"))


def test_pictures_that_are_labelled_in_different_formats_all_count(inkapp, masks):
    inkapp("export", masks, "--format", "labelme", "-o", "mixed")
    Path("mixed/1.json").unlink()
    Path("mixed/1.txt").write_text("0 .5 .5 .2 .2\n")
    Path("mixed/classes.txt").write_text("ball\n")
    assert inkapp("export", "mixed", "--format", "coco", "-o", "a")[1].startswith("Exported 3 pic")
    Project(Path("mixed")).close()
    assert inkapp("export", "mixed", "--format", "coco", "-o", "b")[1].startswith("Exported 3 pic")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such name")
def test_a_name_that_is_not_unicode_does_not_spoil_the_project(inkapp, masks):
    shutil.copy(masks / "images/0.bmp", masks / "images/caf\udce9.bmp")
    status, _, (problem,) = inkapp("import", "project", masks)
    assert (status, len(stored("project"))) == (1, 3)
    assert "not valid Unicode" in problem


def test_a_project_inside_its_source_does_not_import_itself(inkapp, masks):
    inkapp("import", masks / "project", masks)
    assert inkapp("import", masks / "project", masks)[1].startswith("Imported 3 files")


def test_another_projects_work_is_not_dropped_in_silence(inkapp, masks):
    inkapp("import", "first", masks)
    assert "project first was not carried over" in inkapp("import", "second", "first")[1]


def test_an_empty_project_has_no_work_to_warn_of(inkapp, masks):
    Project(masks).close()
    assert "not carried over" not in inkapp("import", "project", masks)[1]


def test_a_console_that_lacks_a_letter_still_gets_the_summary(inkapp, masks):
    with redirect_stdout(TextIOWrapper(printed := BytesIO(), "cp1252", newline="")) as console:
        assert inkapp("import", "é图", masks)[0] == 0
    console.flush()
    assert printed.getvalue().startswith(b"Imported 3 files into \xe9\\u56fe. ")
