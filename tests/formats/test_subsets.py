from pathlib import PurePath

import pytest

from inkapp.formats.subsets import subset_named, subsets_by_folder, without_subset


@pytest.mark.parametrize(
    ("subset", "names"),
    [
        ("train", ["train", "Training", "train2017", "train_images", "TrainSet", "trainval"]),
        ("val", ["valid", "validation", "instances_val2017", "person_keypoints_val2017"]),
        ("test", ["test", "test-dev2017", "testImages", "TESTING"]),
        ("", ["", "images", "train station", "latest", "interval", "blood test", "train_test"]),
    ],
)
def test_names_of_subsets(subset, names):
    assert {subset_named(name) for name in names} == {subset}


@pytest.mark.parametrize(
    "expected",
    [
        {"train/images": "train", "valid/images": "val", "new": ""},
        {"images/train/cats": "train", "images/val2017": "val", ".": ""},
        {"test/set/train": "train", "test/set/val": "val"},
        {"bus": "", "train": "", "car": ""},
        {"val/bus": "val", "val/train": "val", "train/bus": "train", "train/train": "train"},
    ],
)
def test_subsets_of_folders(expected):
    found = subsets_by_folder(map(PurePath, expected))
    assert {folder.as_posix(): subset for folder, subset in found.items()} == expected


def test_a_name_loses_only_the_folders_of_its_subset():
    assert without_subset(PurePath("valid/train/val.png"), "val") == PurePath("train/val.png")
    assert without_subset(PurePath("bus/a.png"), "") == PurePath("bus/a.png")
