from dataclasses import replace

import pytest
from toy_annotations import export, kinds, labelled, only_labels, only_set, put, put_picture


def put_result(folder, annotations, listings=1, orientation=6):
    """The picture is stored as 100 x 200."""
    put_picture(folder / "images/a.jpg", (100, 200), orientation)
    image = {"width": 100, "height": 200, "file_name": "images/a.jpg"}
    common = {"image_id": 0, "category_id": 0, "segmentation": []}
    document = {
        "images": [image | {"id": number} for number in range(listings)],
        "categories": [{"id": 0, "name": "brick"}],
        "annotations": [common | {"id": n} | each for n, each in enumerate(annotations)],
        "info": {"contributor": "Label Studio"},
    }
    put(folder / "result.json", document)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_labels_are_upright_though_the_stored_size_is_stated(tmp_path, orientation):
    polygon = {"segmentation": [[10, 20, 30, 20, 30, 60]], "bbox": [10, 20, 20, 40]}
    put_result(tmp_path, [{"bbox": [20, 10, 40, 20]}, polygon], orientation=orientation)
    assert [each.shape.points.tolist() for each in only_labels(tmp_path).objects] == [
        [[20, 10], [60, 30]],
        [[20, 10], [60, 10], [60, 30]],
    ]


def test_only_the_latest_annotator_is_read(tmp_path):
    put_result(tmp_path, [{"bbox": [1, 1, 4, 4]}, {"bbox": [2, 2, 4, 4], "image_id": 1}], 2)
    labels = only_labels(tmp_path)
    assert kinds(labels) == [("brick", "Box")]
    assert labels.losses == ("further annotations of a picture",)


def test_an_empty_picture_is_not_accepted_until_someone_does(tmp_path):
    put_result(tmp_path / "in", [], orientation=1)
    labels = only_labels(tmp_path / "in")
    assert not labels.accepted
    item = replace(labelled(frame=labels.frame), labels=replace(labels, accepted=True))
    export(tmp_path / "out", "coco", item, only_set(tmp_path / "in").classes)
    assert only_labels(tmp_path / "out").accepted
