"""YOLO and DOTA as people have them, and what comes back of them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from toy_annotations import (
    FRAME,
    RING,
    block,
    export,
    kinds,
    labelled,
    only_labels,
    only_set,
    pixels,
    put,
    put_picture,
    thing,
)

from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.geometry import Box, Figure, Keypoints, OutlinedKeypoints, Polygon, RotatedBox, Skeleton
from inkapp.project.class_list import ClassList

ROW = "1 0.5 0.5 0.2 0.5"
BOX = Box(np.array([[2.0, 2], [12, 12]]))


def put_all(folder, files):
    for name, text in files.items():
        put_picture(folder / name) if text is None else put(folder / name, text)


def again(folder, format_name, change=lambda objects: objects):
    """Export the one picture of `folder/in` to `folder/out`, and return the losses."""
    labels = only_labels(folder / "in")
    item = replace(labelled(), labels=replace(labels, objects=tuple(change(labels.objects))))
    return export(folder / "out", format_name, item, only_set(folder / "in").classes)


@pytest.mark.parametrize(
    ("picture", "labels", "listed"),
    [
        ("images/train/a.png", "labels/train/a.txt", "labels/train/classes.txt"),
        ("images/val/a.png", "labels/val/a.txt", "labels/train/classes.txt"),
        ("a.png", "a.txt", "pets.names"),
        ("data/obj/a.png", "data/obj/a.txt", "data/pets.names"),
        ("images/a.png", "annotations/a.txt", "classes.txt"),
        ("images/a.png", "labels/a.txt", "images/classes.txt"),
        ("JPEGImages/a.jpg", "labels/a.txt", "labels.txt"),
        ("train_images/a.png", "train_labels/a.txt", "classes.txt"),
        ("a.png", "labels/a.txt", "classes.txt"),
    ],
)
def test_labels_and_lists_are_found_in_their_usual_places(tmp_path, picture, labels, listed):
    put_all(tmp_path, {picture: None, labels: ROW, listed: "cat\ndog"})
    assert kinds(only_labels(tmp_path)) == [("dog", "Box")]


def test_subsets_with_lists_of_their_own_go_by_those(tmp_path):
    for subset, names in (("train", "cat\ndog"), ("val", "dog\ncat")):
        files = {"images/{}/a.png": None, "labels/{}/a.txt": ROW, "labels/{}/classes.txt": names}
        put_all(tmp_path, {name.format(subset): text for name, text in files.items()})
    read = [read() for each in find_annotations(tmp_path) for read in each.pictures.values()]
    assert [each.objects[0].class_name for each in read] == ["dog", "cat"]


@pytest.mark.parametrize(
    ("files", "subsets"),
    [
        ({"data.yaml": "train: x/images\nval: [y/images, z/images]"}, ["train", "val", "val"]),
        ({"data.yaml": "train: ../y/images\nval: ../x/images\ntest:"}, ["val", "train", ""]),
        ({"data.yaml": "path: C:\\set\ntrain: x\nval: y\ntest: y"}, ["train", "val", ""]),
        ({"data.yaml": "train: x/images\nval: x/images"}, ["", "", ""]),
        ({"data.yaml": "train: x\nval: b.txt", "b.txt": "./z/images/a.png"}, ["train", "", "val"]),
        ({"obj.names": "cat\ndog", "valid.txt": "data/y/images/a.png"}, ["", "val", ""]),
    ],
)
def test_subsets_are_those_that_the_files_name(tmp_path, files, subsets):
    for each in "xyz":
        put_all(tmp_path / each, {"images/a.png": None, "labels/a.txt": ROW})
    for name, text in files.items():
        put(tmp_path / name, text + "\nnames: [cat, dog]" * name.endswith("yaml"))
    assert [read().subset for read in only_set(tmp_path).pictures.values()] == subsets


POSE = "0 0.25 0.3 0.3 0.4 0.1125 0.1167 2.000 0.125 0.133 1.000 0.2 0.2 2.000 0.000 0.000 0.000"


@pytest.mark.parametrize(
    ("name", "row", "data", "kind"),
    [
        ("yolo-boxes", "1 0.951234 0.500000 0.200000 0.333333", "", Box),
        ("yolo", "1 0.100000 0.1 0.923456 0.2 0.5 1", "", Polygon),
        ("yolo-obb", "1 0.10 0.30 0.30 -0.10 0.50 0.125 0.30 0.525", "", RotatedBox),
        ("yolo-pose", POSE, "kpt_shape: [4, 3]\nflip_idx: [1, 0, 2, 3]\n", Keypoints),
        ("yolo-pose", "0 0.5 0.5 0.20 0.20 0.51 0.52 0 0", "kpt_shape: [2, 2]\n", Keypoints),
    ],
)
def test_rows_come_back_as_they_were_and_an_edit_changes_one(tmp_path, name, row, data, kind):
    data += "nc: 3\nnames: {0: cat, 1: dog, 2: owl}\nroboflow: {version: 2, license: CC BY 4.0}"
    files = {"images/a.jpg": None, "labels/a.txt": f"{row}\n{row}\n", "data.yaml": data}
    put_all(tmp_path / "in", files)
    assert only_set(tmp_path / "in").format_name == name
    assert type(only_labels(tmp_path / "in").objects[0].shape) is kind
    again(tmp_path, name, lambda both: [both[0], both[1].edit(shape=both[1].shape.moved(-1, 0))])
    kept, moved = (tmp_path / "out/labels/a.txt").read_text().splitlines()
    assert kept == row != moved
    written = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert written.items() >= yaml.safe_load(data).items()


def test_poses_are_known_by_their_flags_and_without_those_are_refused(tmp_path):
    put_all(tmp_path, {"images/a.jpg": None, "labels/a.txt": POSE, "classes.txt": "cat"})
    (cat,) = only_labels(tmp_path).objects
    assert (cat.shape.visibility, cat.shape.box.points[0].tolist()) == ((2, 1, 2, 0), [3, 2])
    put(tmp_path / "labels/a.txt", "0 0.7 0.7 0.2 0.2 0.65 0.65 0.7 0.75 0.75 0.7")
    with pytest.raises(InkappError, match=r"kpt_shape: \[3, 2\]"):
        only_labels(tmp_path)


def test_classes_keep_their_own_keypoints_in_rows_of_one_length(tmp_path):
    skeletons = {"cat": Skeleton(("nose", "left ear", "right ear")), "dog": Skeleton(("tail",))}
    rows = np.array([[3.0, 4, 2], [0, 0, 0], [6, 8, 1]])
    item = labelled(
        thing("cat", Keypoints.of(rows, BOX)), thing("dog", Keypoints.of(rows[:1], BOX))
    )
    assert not export(tmp_path, "yolo-pose", item, ClassList(skeletons, skeletons=skeletons))
    assert only_set(tmp_path).classes.skeletons == skeletons
    cat, dog = only_labels(tmp_path).objects
    assert (cat.shape.rows.tolist(), len(dog.shape.rows)) == (rows.tolist(), 1)
    del skeletons["dog"]
    export(tmp_path, "yolo-pose", labelled(), ClassList(skeletons, skeletons=skeletons))
    assert yaml.safe_load((tmp_path / "data.yaml").read_text())["flip_idx"] == [0, 2, 1]


@pytest.mark.parametrize("name", ["yolo", "yolo-boxes", "yolo-obb", "yolo-pose", "dota"])
def test_a_crowd_is_no_object(tmp_path, name):
    assert "crowd regions" in export(tmp_path, name, labelled(thing("cat", RING, iscrowd=True)))
    assert only_labels(tmp_path).objects == ()


def test_boxes_are_written_without_rasterising(tmp_path, monkeypatch):
    monkeypatch.delattr(Figure, "_margin")
    triangle = Polygon(np.array([[12.0, 5], [18, 5], [15, 15]]))
    export(tmp_path, "yolo-boxes", labelled(thing("dog", triangle), thing("cat", BOX)))
    assert (tmp_path / "labels/a.txt").read_text().startswith(ROW)


def test_a_mask_is_exact_as_ultralytics_fills_it_or_else_that_is_reported(tmp_path):
    assert not export(tmp_path, "yolo", labelled(thing("cat", RING)))
    shares = np.array((tmp_path / "labels/a.txt").read_text().split()[1:], np.float32)
    vertices = (shares.reshape(-1, 2) * FRAME[2:]).astype(np.int32)
    assert np.array_equal(cv2.fillPoly(np.zeros(FRAME.shape), [vertices], 1), pixels(RING))
    apart = block(0, 0, 20, 1).without([block(5, 0, 14, 1)])
    (loss,) = export(tmp_path, "yolo", labelled(thing("cat", apart)))
    assert "IoU 0.5 to 0.6" in loss


def test_dota_comes_back_as_it_was(tmp_path):
    text = "gsd:0.146\n2.0 6.0 10 2 14 10 6 14 ship 1\n1 1 20 1 9 9 1 9 large-vehicle 0\n"
    put_all(tmp_path / "in/train", {"images/a.png": None, "labelTxt/a.txt": text})
    labels = only_labels(tmp_path / "in")
    assert kinds(labels) == [("ship", "RotatedBox"), ("large-vehicle", "Polygon")]
    assert [each.traits.attributes for each in labels.objects] == [(("difficult", True),), ()]
    assert not again(tmp_path, "dota")
    assert (tmp_path / "out/labelTxt/a.txt").read_text() == text


@pytest.mark.parametrize("name", ["yolo", "voc"])
def test_an_object_with_keypoints_keeps_its_outline(tmp_path, name):
    shape = OutlinedKeypoints.joining(Keypoints.of(np.array([[3.0, 4, 2]])), RING)
    assert export(tmp_path, name, labelled(thing("cat", shape))) == {"keypoints"}
    assert np.array_equal(pixels(only_labels(tmp_path).objects[0].shape), pixels(RING))


def test_a_class_that_names_no_keypoints_has_boxes(tmp_path):
    data = "names: [cat, dog]\nkpt_shape: [1, 3]\nkpt_names: {0: [nose]}"
    put_all(tmp_path, {"images/a.jpg": None, "labels/a.txt": f"{ROW} 0 0 0", "data.yaml": data})
    assert kinds(only_labels(tmp_path)) == [("dog", "Box")]


def test_poses_without_a_shape_may_differ_in_their_numbers_of_points(tmp_path):
    put_all(tmp_path, {"images/a.jpg": None, "labels/a.txt": f"{POSE}\n{ROW} 0.5 0.5 2\n{ROW}"})
    _, short, bare = (each.shape for each in only_labels(tmp_path).objects)
    assert (short.visibility, type(bare)) == ((2, 0, 0, 0), Box)


def test_a_track_id_may_have_decimals(tmp_path):
    put_all(tmp_path, {"images/a.jpg": None, "labels/a.txt": f"{ROW} 0.8 1.00\n{ROW} 0.7 2.00"})
    tracks = [each.traits.attributes for each in only_labels(tmp_path).objects]
    assert tracks == [(("track_id", 1),), (("track_id", 2),)]
