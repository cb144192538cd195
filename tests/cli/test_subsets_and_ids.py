import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from inkapp.formats.table import Family, writable
from inkapp.project.project import Project

AUTHOR = "Ada Secret"


def write_set(folder, numbers, classes=("cat", "dog", "fox")):
    """Write a labelme file beside each picture. No two pictures are alike."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[0x013B] = AUTHOR
    for number in numbers:
        pixels = np.random.default_rng(number).integers(0, 255, (16, 16), np.uint8)
        Image.fromarray(pixels).save(Path(folder, f"{number}.jpg"), exif=exif)
        shape = {"label": classes[number % len(classes)], "points": [[2, 2], [14, 2], [9, 12]]}
        labels = {"shapes": [shape], "imagePath": f"{number}.jpg", "imageData": None}
        Path(folder, f"{number}.json").write_text(json.dumps(labels))


def subsets(folder):
    return {int(path.stem): path.parent.name for path in Path(folder).rglob("*.jpg")}


def export(inkapp, source, folder, *options, name="yolo-boxes"):
    status, said, problems = inkapp("export", source, "--format", name, "-o", folder, *options)
    assert (status, problems) == (0, [])
    return said


@pytest.fixture
def split_set(inkapp):
    write_set("set/train", range(8))
    write_set("set/valid", range(8, 10))
    return dict.fromkeys(range(8), "train") | dict.fromkeys((8, 9), "val")


@pytest.mark.parametrize("name", sorted({*writable(Family.PICTURES)} - {"yolo-pose"}))
def test_a_split_survives_each_format_and_a_project(inkapp, split_set, name):
    export(inkapp, "set", "there", name=name)
    assert not any(AUTHOR.encode() in path.read_bytes() for path in Path("there").rglob("*.jpg"))
    inkapp("import", "project", "there")
    export(inkapp, "project", "back")
    found = {int(p.stem): p.parts[2] for p in Path("back/images").rglob("*.jpg")}
    assert found == split_set


def test_the_same_shares_do_not_swap_train_and_val(inkapp, split_set):
    export(inkapp, "set", "out", "--split", "80,20", "--keep-metadata")
    assert subsets("out") == split_set
    assert Path("out/images/val/8.jpg").read_bytes() == Path("set/valid/8.jpg").read_bytes()
    assert "| Class | Objects | train | val |" in (card := Path("out/DATASET.md").read_text())
    assert "| cat | 4 | 3 | 1 |" in card


def test_subsets_may_share_a_name(inkapp):
    write_set("set/train", [1])
    write_set("set/val", [1])
    export(inkapp, "set", "out")
    assert [path.name for path in Path("out").rglob("*.jpg")] == ["1.jpg", "1.jpg"]
    export(inkapp, "set", "voc", name="voc")
    assert len([*Path("voc/JPEGImages").iterdir()]) == 2


def test_a_tenth_is_held_out_for_yolo_alone_and_stays(inkapp):
    write_set("set", range(0, 60, 2))
    assert "held out: 3 pictures" in export(inkapp, "set", "out")
    data, first = yaml.safe_load(Path("out/data.yaml").read_text()), subsets("out")
    assert (data["train"], data["val"]) == ("images/train", "images/val")
    write_set("set", range(1, 60, 2))
    export(inkapp, "set", "out")
    assert first.items() < subsets("out").items()
    assert [*subsets("out").values()].count("val") == 6
    export(inkapp, "set", "coco", name="coco")
    assert {*subsets("coco").values()} == {"images"}


def test_a_project_is_only_read_and_later_items_move_none(inkapp):
    write_set("project", range(100, 140))
    inkapp("import", "project", "project")
    stored = Path("project/inkapp.sqlite").read_bytes()
    export(inkapp, "project", "first", "--split", "80,10,10")
    assert Path("project/inkapp.sqlite").read_bytes() == stored
    write_set("project", range(20))
    inkapp("import", "project", "project")
    export(inkapp, "project", "second", "--split", "80,10,10")
    assert subsets("first").items() < subsets("second").items()


def test_copies_of_a_picture_stay_together(inkapp):
    write_set("set", range(20))
    for number in range(10):
        shutil.copy(f"set/{number}.jpg", f"set/{number + 10}.jpg")
    export(inkapp, "set", "out", "--split", "1,1", "--by-item")
    found = subsets("out")
    assert all(found[number] == found[number + 10] for number in range(10))


def class_ids(inkapp):
    export(inkapp, "set", "yolo")
    export(inkapp, "set", "coco", name="coco")
    (index,) = Path("coco/annotations").iterdir()
    categories = json.loads(index.read_text())["categories"]
    names = yaml.safe_load(Path("yolo/data.yaml").read_text())["names"]
    return [*names.values()], {each["name"]: each["id"] for each in categories}


def test_class_ids_outlast_merging_and_removing(inkapp):
    write_set("set", range(3))
    inkapp("import", "set", "set")
    with Project(Path("set")) as project:
        cat, dog, _ = project.classes()
        for name in "owl", "yak":
            project.add_class(name)
        project.merge_class(cat.id, dog.id)
        project.remove_unused_classes(["owl"])
    names = ["unused-1", "dog", "fox", "unused-2", "yak"]
    assert class_ids(inkapp) == (names, {"dog": 2, "fox": 3, "yak": 5})
    with Project(Path("set")) as project:
        project.add_class("owl")
    assert class_ids(inkapp)[1] == {"dog": 2, "fox": 3, "owl": 4, "yak": 5}


def test_a_new_class_keeps_its_id_when_one_of_cocos_own_is_merged(inkapp):
    write_set("first", range(3))
    export(inkapp, "first", "set", name="coco")
    inkapp("import", "set", "set")
    with Project(Path("set")) as project:
        cat, dog, _ = project.classes()
        project.add_class("owl")
        project.merge_class(cat.id, dog.id)
    assert class_ids(inkapp)[1] == {"dog": 2, "fox": 3, "owl": 4}


def test_a_class_named_unlabelled_is_a_class(inkapp):
    write_set("set", range(2), ["unlabelled"])
    inkapp("import", "set", "set")
    assert class_ids(inkapp) == (["unlabelled"], {"unlabelled": 1})
    assert all(path.read_text() for path in Path("yolo/labels").rglob("*.txt"))


@pytest.mark.parametrize("name", ["coco", "yolo", "voc", "labelme", "masks"])
def test_sixteen_bits_keep_their_values(inkapp, name):
    write_set("set", [0])
    values = np.arange(256, dtype=np.uint16).reshape(16, 16) * 9 + 300
    Image.fromarray(values).save("set/0.jpg", "TIFF")
    export(inkapp, "set", "out", name=name)
    copies = [np.asarray(Image.open(path)) for path in Path("out").rglob("0.png")]
    assert any(np.array_equal(each, values) for each in copies)
