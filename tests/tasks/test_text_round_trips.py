"""Sets with a label file for each picture leave a project as they came."""

import pytest
from toy_annotations import RING, export, labelled, thing

from inkapp.__main__ import main


@pytest.mark.parametrize(
    "name", ["yolo", "yolo-boxes", "yolo-obb", "yolo-pose", "dota", "voc", "masks", "labelme"]
)
def test_every_file_comes_back_under_its_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    places = {("a", "train"): "dog", ("x/b", "val"): "owl"}
    export(tmp_path / "in", name, {at: labelled(thing(its, RING)) for at, its in places.items()})
    assert main(["import", "project", "in"]) == 0
    assert main(["export", "project", "--format", name, "-o", "out"]) == 0
    for file in (tmp_path / "in").rglob("*.*"):
        assert (
            tmp_path / "out" / file.relative_to(tmp_path / "in")
        ).read_bytes() == file.read_bytes()
