"""Datasets under other names and layouts than their formats' own."""

import numpy as np
import pytest
from PIL import Image
from toy_annotations import only_labels, only_set, put, put_picture

from inkapp.__main__ import main
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.annotations.tree import is_mask

SIZE, BOX = (60, 40), (15, 10, 45, 30)
ROW = "1 0.5 0.5 0.5 0.5"


def put_mask(path, value=255, dtype=np.uint8):
    pixels = np.zeros((*SIZE[::-1], *np.shape(value)), dtype)
    pixels[10:30, 15:45] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def names(labels):
    return [each.class_name for each in labels.objects]


def coco(image=None, category=1, image_id=1):
    return {
        "images": [{"id": 1, **(image or {"file_name": "a b.jpg"})}],
        "annotations": [{"image_id": image_id, "category_id": category, "bbox": [15, 10, 30, 20]}],
        "categories": [{"id": category, "name": "dog"}],
    }


@pytest.mark.parametrize(
    ("picture", "mask"),
    [
        ("Original/a.jpg", "Ground Truth/a.png"),
        ("images/a.1 é.jpg", "seg/a.1 é-seg.PNG"),
        ("train_images/a.jpg", "train_masks/a.png"),
        ("train/a.png", "trainannot/a.png"),
        ("ISIC_Input/1.jpg", "ISIC_GroundTruth/1_segmentation.png"),
        ("images/a.jpg", "annotations/trimaps/a.png"),
        ("a.jpg", "masks/a.png"),
        ("a.jpg", "mask_a.png"),
        ("7_sat.jpg", "7_mask.png"),
    ],
)
def test_masks_are_found_under_other_names(tmp_path, picture, mask):
    picture, mask = put_picture(tmp_path / picture, SIZE), put_mask(tmp_path / mask)
    put(mask.parent / "README.txt", "Drawn by hand")
    assert [tuple(each.shape.bounds) for each in only_labels(tmp_path).objects] == [BOX]
    assert (is_mask(picture), is_mask(mask)) == (False, True)


@pytest.mark.parametrize(
    "pictures",
    [
        ("face/1.png", "face_mask/1.png"),
        ("photos/1.jpg", "labels/1.jpg"),
        ("data/a.png", "segmentation/figures/a.png"),
        ("Pictures/a.png", "labels/b.png"),
    ],
)
def test_pictures_in_folders_that_only_sound_like_masks_stay_pictures(tmp_path, pictures):
    assert not any(map(is_mask, [put_picture(tmp_path / name) for name in pictures]))
    assert find_annotations(tmp_path) == []


def test_a_further_mask_is_counted(tmp_path):
    put_picture(tmp_path / "a.png", SIZE)
    put_mask(tmp_path / "a_mask.png")
    assert is_mask(put_mask(tmp_path / "a_mask_1.png", 0))
    labels = only_labels(tmp_path)
    assert (names(labels), labels.losses) == (["object"], ("further masks of a picture",))


@pytest.mark.parametrize(
    ("listed", "values", "dtype", "expected"),
    [
        ("", [(0, 0, 0, 255)], np.uint8, ["object"]),
        ("", [128, 255], np.uint8, ["128", "255"]),
        ("background\ncup\ndisc", [127, 255], np.uint8, ["cup", "disc"]),
        ("0 background\n1 cat\n2: dog", [2], np.uint8, ["dog"]),
        ("0 stars\n1 stars", [1], np.uint8, ["0 stars", "1 stars"]),
        ("\n".join(map(str, range(400))), [255, 300], np.uint16, ["255", "300"]),
    ],
)
def test_what_levels_mean(tmp_path, listed, values, dtype, expected):
    if listed:
        put(tmp_path / "classes.txt", listed)
    for number, value in enumerate(values):
        put_picture(tmp_path / f"images/{number}.jpg", SIZE)
        put_mask(tmp_path / f"masks/{number}.png", value, dtype)
    read = only_set(tmp_path).pictures.values()
    assert [name for each in read for name in names(each())] == expected


@pytest.mark.parametrize(
    ("picture", "labels", "listed"),
    [
        ("photos/a.jpg", "labels/a.txt", "classes.txt"),
        ("images/a.jpg", "yolo/a.txt", "class.txt"),
        ("images/a.jpg", "labels/train/a.txt", "classes.txt"),
        ("data/obj/a.jpg", "data/obj/a.txt", "cfg/pets.names"),
    ],
)
def test_yolo_is_found_under_other_names(tmp_path, picture, labels, listed):
    put_picture(tmp_path / picture)
    put(tmp_path / labels, ROW)
    put(tmp_path / listed, "cat\ndog")
    assert names(only_labels(tmp_path)) == ["dog"]


def test_further_folders_of_labels_add_to_the_plainest_and_never_replace_it(tmp_path):
    pictures = [put_picture(tmp_path / f"images/{stem}.jpg") for stem in "abc"]
    for name, number in ("labels/a", 0), ("labels/b", 0), ("labels_2/a", 1), ("labels_2/c", 1):
        put(tmp_path / f"{name}.txt", f"{number}{ROW[1:]}")
    put(tmp_path / "predictions/a.txt", ROW)
    found = only_set(tmp_path)
    assert [names(found.labels(each)) for each in pictures] == [["0"], ["0"], ["1"]]


@pytest.mark.parametrize(
    ("picture", "file", "document"),
    [
        ("photos/a b.jpg", "all.json", coco()),
        ("images/first/a b.jpg", "all.json", coco()),
        ("train_images/a b.jpg", "annotations/train.json", coco()),
        ("a b.jpg", "all.json", coco(category="dog")),
        ("a b.jpg", "all.json", coco({"coco_url": "https://example.org/val/a%20b.jpg"})),
        ("a b.jpg", "all.json", {"info": {"description": "long " * 5000}, **coco()}),
    ],
)
def test_coco_is_found_in_other_forms(tmp_path, picture, file, document):
    put_picture(tmp_path / picture)
    put(tmp_path / file, document)
    assert names(only_labels(tmp_path)) == ["dog"]


def test_labels_do_not_go_to_another_subsets_picture(tmp_path):
    picture = put_picture(tmp_path / "images/val/a b.jpg")
    put(tmp_path / "annotations/instances_train.json", coco())
    assert picture not in only_set(tmp_path).pictures


def test_a_file_that_only_lists_pictures_does_not_empty_them(tmp_path):
    put_picture(tmp_path / "images/val/a b.jpg")
    put(tmp_path / "annotations/image_info_val.json", coco() | {"annotations": []})
    put(tmp_path / "annotations/instances_val.json", coco())
    put(tmp_path / "annotations/panoptic_val.json", {})
    assert is_mask(put_mask(tmp_path / "annotations/panoptic_val/a b.png"))
    assert names(only_labels(tmp_path)) == ["dog"]


def test_annotations_of_unlisted_pictures_are_counted(tmp_path):
    put_picture(tmp_path / "a b.jpg")
    put(tmp_path / "all.json", coco(image_id=9))
    assert "does not list" in only_labels(tmp_path).losses[0]


def test_an_empty_file_of_a_subset_is_not_passed_over(tmp_path):
    put(tmp_path / "train/_annotations.coco.json", "")
    assert only_set(tmp_path).is_broken


@pytest.mark.parametrize(
    "document",
    [
        coco() | {"annotations": [{"image_id": 1, "segments_info": []}]},
        {"categories": {}, "items": [{"id": "a b", "annotations": [{"type": "bbox"}]}]},
    ],
)
def test_json_that_only_resembles_coco_is_listed_as_not_read(tmp_path, capsys, document):
    put_picture(tmp_path / "set/a b.jpg")
    put(tmp_path / "set/all.json", document)
    assert main(["import", str(tmp_path / "project"), str(tmp_path / "set")]) == 0
    assert "Not read: 1 other file (all.json)" in capsys.readouterr().out
