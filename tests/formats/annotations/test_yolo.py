import numpy as np
import pytest
import yaml
from toy_annotations import (
    CLASSES,
    block,
    export,
    kinds,
    labelled,
    only_labels,
    only_set,
    put,
    put_picture,
    thing,
)

from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.geometry import Box, Polygon, iou
from inkapp.geometry.simplification import LEAST_IOU

ROW = "1 0.5 0.5 0.2 0.5\n"


def yolo(folder, rows=ROW, names="cat\ndog"):
    put_picture(folder / "images" / "a.jpg")
    put(folder / "labels" / "a.txt", rows)
    if names:
        put(folder / "classes.txt", names)
    return folder


def test_rows_count_from_0_stay_in_the_picture_and_are_all_polygons(tmp_path):
    shapes = Box(np.array([[-5.0, 5], [15, 10]])), Polygon(np.array([[-9.0, 0], [40, 5], [9, 30]]))
    objects = map(thing, CLASSES, [*shapes, block(3, 3, 4, 4)])
    export(tmp_path, "yolo", labelled(*objects))
    lines = (tmp_path / "labels/a.txt").read_text().splitlines()
    assert lines[0] == "0 0 0.25 0.5 0.25 0.5 0.5 0 0.5"
    for number, line in enumerate(lines):
        class_id, *values = map(float, line.split())
        assert (class_id, len(values) % 2) == (number, 0)
        assert len(values) >= 6
        assert 0 <= min(values) <= max(values) <= 1
    labels = only_labels(tmp_path)
    assert iou(*(s.mask(labels.frame) for s in (labels.objects[1].shape, shapes[1]))) >= LEAST_IOU


def test_a_box_is_its_centre_and_size(tmp_path):
    export(tmp_path, "yolo-boxes", labelled(thing("dog", block(12, 5, 18, 15))))
    assert (tmp_path / "labels/a.txt").read_text() == ROW
    assert only_labels(tmp_path).objects[0].shape.points.tolist() == [[12, 5], [18, 15]]


@pytest.mark.parametrize(
    ("subsets", "folders"),
    [
        ([""], {"train": "images", "val": []}),
        (["train"], {"train": "images/train", "val": []}),
        (["val", "train", "test"], {each: f"images/{each}" for each in ("train", "val", "test")}),
    ],
)
def test_the_data_file_has_train_val_and_names(tmp_path, subsets, folders):
    export(tmp_path, "yolo", {(f"a{each}", each): labelled() for each in subsets}, ["no", "1"])
    data = yaml.safe_load((tmp_path / "data.yaml").read_text())
    assert data == folders | {"names": {0: "no", 1: "1"}}
    assert len(only_set(tmp_path / "data.yaml").pictures) == len(subsets)


def test_a_folder_named_images_does_not_mislead_the_trainer(tmp_path):
    export(tmp_path, "yolo", {"images/a": labelled()})
    (picture,) = (path.as_posix() for path in tmp_path.rglob("*.jpg"))
    assert (tmp_path / "/labels/".join(picture.rsplit("/images/", 1))).with_suffix(".txt").exists()


def test_subsets_may_each_hold_their_images_and_labels(tmp_path):
    for subset in ("train", "valid"):
        yolo(tmp_path / subset, names="")
    data = put(tmp_path / "data.yaml", "train: ../train/images\nnames: [yes, no]\n")
    for found in (only_set(tmp_path), only_set(data)):
        assert (found.classes, len(found.pictures), found.root) == (("yes", "no"), 2, tmp_path)


def test_labels_may_lie_among_the_pictures_but_captions_are_not_labels(tmp_path):
    put_picture(tmp_path / "a.jpg")
    put(tmp_path / "classes.txt", "cat\ndog")
    put(tmp_path / "a.txt", "1 dog on a mat")
    assert find_annotations(tmp_path) == []
    put(tmp_path / "a.txt", ROW)
    assert kinds(only_labels(tmp_path)) == [("dog", "Box")]


def test_without_a_list_classes_are_numbered_and_a_last_number_is_a_confidence(tmp_path):
    yolo(tmp_path, "1 0.5 0.5 0.2 0.5 0.75\n0 0 0 1 0 1 1 0.25", names="")
    labels = only_labels(tmp_path)
    assert kinds(labels) == [("1", "Box"), ("0", "Polygon")]
    assert [each.confidence for each in labels.objects] == [0.75, 0.25]


def test_a_missing_label_file_is_no_labels_and_a_missing_picture_is_named(tmp_path):
    bare = put_picture(yolo(tmp_path) / "images" / "b.jpg")
    put(tmp_path / "labels" / "c.txt", ROW)
    readers = only_set(tmp_path).pictures
    assert readers[bare]() is None
    with pytest.raises(InkappError, match=r"c\.txt labels a picture that is not"):
        list(readers.values())[-1]()


@pytest.mark.parametrize(
    "row", ["2 .5 .5 .1 .1", "0 .5 .5", "0 0,5 0,5 0,1 0,1", "0 12 5 6 9", "0 nan 0 1 1"]
)
def test_a_bad_row_is_named(tmp_path, row):
    with pytest.raises(InkappError, match=r"a\.txt: line 2 "):
        only_labels(yolo(tmp_path, ROW + row))


@pytest.mark.parametrize("names", ["[" * 2000, "[&a [x, x], &b [*a, *a], [*b, *b]]", "{a: b}"])
def test_a_bad_data_file_is_named(tmp_path, names):
    put(yolo(tmp_path) / "data.yaml", f"names: {names}")
    with pytest.raises(InkappError, match=r"data\.yaml"):
        only_labels(tmp_path)
