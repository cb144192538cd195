"""`train`, `label` and `evaluate` on mask folders and projects of pictures."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from toy_pictures import write_mask

from inkapp.formats.masks.png import read_ids
from inkapp.geometry import Mask
from inkapp.models.predictor import load_model
from inkapp.project.objects import PictureObject
from inkapp.tasks.datasets.pictures import item_source
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import open_project
from tests.toy_pictures import CLASSES, disc, write_mask_folder

INK = """<ink><trace id="0">0 0, 9 9</trace><traceGroup><annotation type="truth">line</annotation>
<traceView traceDataRef="0"/></traceGroup></ink>"""


@pytest.fixture(autouse=True)
def trained(inkapp, tmp_path, monkeypatch):
    """Leave a mask folder `set`, its `model`, and `ink.inkml`."""
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / ".cache"))
    write_mask_folder(Path("set"))
    Path("ink.inkml").write_text(INK)
    assert train(inkapp, "set") == (0, "Trained model on 3 pictures.\n", [])


def train(inkapp, *words):
    return inkapp("train", *words, "-o", "model", "--engine", "classic")


def pixels_right(inkapp, dataset):
    return json.loads(inkapp("evaluate", dataset, "--model", "model", "--json")[1])["pixels"]


def test_label_writes_masks_and_their_classes_and_may_do_so_again(inkapp):
    for ending in "", "; 3 up to date already":
        result = inkapp("label", "set", "-o", "out", "--model", "model")
        advice = "To review them, open set and import out into it."
        assert result == (0, f"Labelled 3 pictures into out{ending}. {advice}\n", [])
    assert Path("out/classes.txt").read_text().split() == list(CLASSES)
    assert np.mean(read_ids(Path("out/2.png")) == disc(2, 40)[1]) > 0.97


def test_each_page_of_a_tiff_gets_a_mask(inkapp):
    first, second = (Image.fromarray(disc(class_id)[0]) for class_id in (1, 2))
    first.save("a.tif", save_all=True, append_images=[second])
    assert inkapp("label", "a.tif", "-o", "out", "--model", "model")[0] == 0
    assert [read_ids(Path("out", name))[32, 30] for name in ("a.png", "a-2.png")] == [1, 2]


def test_label_keeps_true_masks_and_other_classes(inkapp):
    before = Path("set/masks/0.png").read_bytes()
    status, _, errors = inkapp("label", "set", "-o", "set/masks", "--model", "model")
    assert (status, len(errors)) == (1, 3)
    assert Path("set/masks/0.png").read_bytes() == before
    assert not Path("set/masks/classes.txt").exists()
    Path("classes.txt").write_text("cat\n")
    assert "lists other classes" in inkapp("label", "set", "-o", ".", "--model", "model")[2][0]


def test_evaluate_matches_classes_by_name_and_skips_unlabelled_pixels(inkapp):
    other = write_mask_folder(Path("other"), [(1, 45)], ["ball", "grass"])
    write_mask(other / "masks/0.png", 1 - disc(1, 45)[1])
    assert pixels_right(inkapp, other) > 0.97
    (other / "classes.txt").write_text("cat\ngrass")
    write_mask(other / "masks/0.png", np.where(disc(1, 45)[1], 0, -1))
    assert pixels_right(inkapp, other) == 0


def test_from_keeps_ids_and_what_was_learned(inkapp):
    write_mask_folder(Path("more"), [(0, 50)], ["grass", "kite"])
    assert inkapp("train", "more", "-o", "model", "--from", "model", "--learner", "ssvm")[0] == 0
    assert load_model("model").model.classes == (*CLASSES, "kite")
    assert pixels_right(inkapp, "set") > 0.97


def test_classes_are_numbered_or_black_and_white_without_a_list(inkapp):
    Path("set/classes.txt").unlink()
    train(inkapp, "set")
    assert load_model("model").model.classes == ("0", "1", "2")
    for mask in Path("set/masks").iterdir():
        Image.fromarray(read_ids(mask) > 0).save(mask)
    train(inkapp, "set")
    assert load_model("model").model.classes == ("background", "object")
    assert pixels_right(inkapp, "set") > 0.97


def test_bad_masks_are_named_and_the_rest_train(inkapp):
    write_mask(Path("set/masks/0.png"), np.zeros((5, 7), int))
    write_mask(Path("set/masks/1.png"), np.full((64, 96), 9))
    shutil.copy("set/images/0.bmp", "set/images/3.bmp")
    status, out, errors = train(inkapp, "set")
    assert status == 1
    assert "on 1 picture; left out 1 unlabelled, skipped or flagged; 2 failed" in out
    assert "7 x 5" in errors[0]
    assert "holds the id 9" in errors[1]


def test_only_accepted_pictures_of_a_project_train(inkapp):
    shutil.rmtree("set/masks")
    with open_project(Path("set/images")).project as project:
        for item, name in zip(project.items(), ["ball", "unreviewed"], strict=False):
            load_picture(project, item.id)
            found = PictureObject(name, Mask.of(disc()[1] == 1))
            page = project.save("Draw", replace(project.picture_page(item.id), objects=(found,)))
            if name == "ball":
                project.accept(page)
        labels = item_source(project, project.items()[0]).read()
        assert np.array_equal(labels.class_ids(["background", "ball"]), disc()[1])
    assert (
        "left out 1 unlabelled, skipped or flagged. Awaiting review: 1"
        in train(inkapp, "set/images")[1]
    )
    assert load_model("model").model.classes[:2] == ("background", "ball")
    assert pixels_right(inkapp, "set/images") > 0.97


def test_a_mask_folder_still_trains_once_opened_in_the_window(inkapp):
    open_project(Path("set")).project.close()
    assert train(inkapp, "set") == (0, "Trained model on 3 pictures.\n", [])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train set ink.inkml -o new", "ink.inkml holds labelled ink, not pictures"),
        ("train ink.inkml -o new --engine classic", "Leave out --engine"),
        ("train ink.inkml -o new --from model", "Start from an ink model"),
        ("train set -o new --from flowchart", "Start from a picture model"),
        ("train set -o new --from model --engine neural", "is classic, not neural"),
        ("train set/images -o new", "or mask files"),
        ("evaluate set", "Give a picture model"),
        ("evaluate ink.inkml --model model", "Give an ink model"),
        ("label set/images/0.bmp -o out", "To label those, give a model"),
        ("label ink.inkml -o out --model model", "give an ink model"),
        ("export set --format inkml -o out", "Choose a format for pictures"),
    ],
)
def test_a_mismatch_is_one_line(inkapp, command, cause):
    status, _, (error,) = inkapp(*command.split())
    assert status == 1
    assert cause in error
    assert not Path("new").exists()
