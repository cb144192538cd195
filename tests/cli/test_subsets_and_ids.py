import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from toy_annotations import ROUND_TRIPS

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


@pytest.mark.parametrize("name", sorted({*ROUND_TRIPS} - {"yolo-pose"}))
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


def write_coco(*changes):
    """Write one picture, with a triangle for each change to its annotation."""
    write_set("set", [0])
    Path("set/0.json").unlink()
    triangle = {"image_id": 1, "category_id": 1, "segmentation": [[2, 2, 14, 2, 9, 12]]}
    document = {
        "images": [{"id": 1, "file_name": "0.jpg", "width": 16, "height": 16}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [triangle | {"id": n} | each for n, each in enumerate(changes, 1)],
    }
    Path("set/instances.json").write_text(json.dumps(document))


@pytest.mark.parametrize("name", ["yolo", "yolo-obb", "dota"])
def test_a_crowd_that_is_left_out_is_one_loss_and_no_object_of_the_card(inkapp, name):
    write_coco({}, {"iscrowd": 1})
    said = export(inkapp, "set", "out", name=name)
    assert ("crowd regions (1)" in said, "attributes" in said) == (True, False)
    assert "1 picture with 1 object," in Path("out/DATASET.md").read_text()


@pytest.mark.parametrize(("outlines", "is_said"), [(1, True), (0, False)])
def test_a_box_among_outlines_is_said_to_break_loaders_of_masks(inkapp, outlines, is_said):
    write_coco({"segmentation": [], "bbox": [1, 1, 5, 5]}, *[{}] * outlines)
    said = export(inkapp, "set", "out", name="coco")
    assert ("among objects with outlines: 1 object" in said) is is_said
    assert "with outlines" not in export(inkapp, "set", "boxes")


def test_an_item_that_awaits_review_is_counted_once(inkapp):
    write_set("set", range(2))
    labels = json.loads(Path("set/0.json").read_text())
    Path("set/0.json").write_text(json.dumps(labels | {"unreviewed": True}))
    said = export(inkapp, "set", "out", name="coco")
    assert ("Awaiting review: 1 picture" in said, "left out" in said) == (True, False)
    assert "Left out" not in Path("out/DATASET.md").read_text()


def test_a_yolo_picture_with_no_label_file_is_said(inkapp, split_set):
    export(inkapp, "set", "yolo")
    Path("yolo/labels/train/0.txt").unlink()
    note = "No label file, and so not labelled: 1 picture. YOLO takes those for background."
    assert note in export(inkapp, "yolo", "out")
    assert note in inkapp("import", "project", "yolo")[1]


def test_a_second_label_file_of_a_picture_is_counted(inkapp):
    write_set("set/images", range(2))
    Path("set/masks").mkdir()
    Image.fromarray(np.eye(16, dtype=np.uint8)).save("set/masks/0.png")
    said = export(inkapp, "set", "out", name="coco")
    assert "second label files of a picture, since only one is used (1)" in said


def test_a_picture_that_is_moved_to_the_folder_of_another_subset_joins_it(inkapp, split_set):
    export(inkapp, "set", "yolo")
    inkapp("import", "project", "yolo")
    images = Path("project/yolo/images")
    (images / "train/0.jpg").rename(images / "val/0.jpg")
    (images / "train/1.jpg").rename(images / "1.jpg")
    export(inkapp, "project", "out")
    found = {int(p.stem): p.parts[2] for p in Path("out/images").rglob("*.jpg")}
    assert found == split_set | {0: "val"}
