"""The commands take a user's ONNX detector wherever they take a model."""

import json
from pathlib import Path

import pytest
from PIL import Image
from toy_onnx import PETS, dense, onnx_file

from inkapp.models.predictor import Predictor


@pytest.fixture(autouse=True)
def photos(inkapp):
    Path("photos").mkdir()
    Image.new("RGB", (128, 64)).save("photos/a.png")


def labelled(inkapp, model):
    Path("own.onnx").write_bytes(model)
    assert inkapp("label", "photos", "-o", "out", "--model", "own.onnx", "--format", "coco")[0] == 0
    return json.loads(max(Path("out/annotations").glob("*.json")).read_bytes())


def test_it_labels_at_its_own_threshold_and_is_evaluated(inkapp):
    coco = labelled(inkapp, onnx_file(PETS, names=[" e\u0301\nb", "dog"]))
    assert [each["name"] for each in coco["categories"]] == ["é b", "dog"]
    found = [(each["bbox"], each["score"]) for each in coco["annotations"]]
    assert found == [([16, 8, 32, 16], 0.9), ([80, 16, 32, 32], 0.3)]
    _, out, _ = inkapp("evaluate", "out", "--model", "own.onnx", "--unreviewed", "--json")
    assert json.loads(out)["f1"] == 1


def test_poses_are_written_with_their_skeleton(inkapp):
    table = dense([16, 24, 16, 8, 0.9, 0, 10, 20, 0.9, 12, 24, 0.1])
    coco = labelled(inkapp, onnx_file(table, task="pose", kpt_shape=[2, 3], kpt_names=["a", "b"]))
    assert coco["categories"][0]["keypoints"] == ["a", "b"]
    assert coco["annotations"][0]["keypoints"] == [20, 8, 2, 0, 0, 0]


def test_new_names_are_saved_with_it():
    renamed = Predictor.from_bytes(onnx_file(PETS)).renamed({"cat": "pet", "dog": "pet"})
    assert Predictor.from_bytes(renamed.model.to_bytes()).model.classes == ("pet", "pet")


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.onnx", b"", "not an ONNX model"),
        ("a.onnx", b"<html>", "not an ONNX model"),
        ("a.pt", b"PK\3\4", "yolo export format=onnx"),
        ("a.onnx", onnx_file([1, 0], task="classify"), "is a classifier"),
    ],
    ids=["empty", "page", "pytorch", "classifier"],
)
def test_any_other_file_is_refused_before_anything_is_written(inkapp, name, data, reason):
    Path(name).write_bytes(data)
    status, _, (error,) = inkapp("label", "photos", "-o", "out", "--model", name)
    assert status == 1
    assert f"Cannot use {name}: " in error
    assert reason in error
    assert not Path("out").exists()
