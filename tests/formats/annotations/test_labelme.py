import json
from base64 import b64encode

import numpy as np
import pytest
from PIL import Image
from toy_annotations import (
    FRAME,
    RING,
    export,
    kinds,
    labelled,
    only_labels,
    only_set,
    put,
    put_picture,
    same_pixels,
    thing,
)

from inkapp.errors import InkappError
from inkapp.formats.picture_copies import picture_file


def labelme(file, *shapes, **rest):
    return put(file, {"shapes": shapes, "imagePath": "a.jpg", "imageData": None} | rest)


def rectangle(label, left, top, right, bottom, **rest):
    points = [[left, top], [right, bottom]]
    return {"label": label, "shape_type": "rectangle", "points": points} | rest


@pytest.fixture
def file(tmp_path):
    return put_picture(tmp_path / "set" / "a.jpg").with_suffix(".json")


def test_a_written_file_has_image_data_and_names_its_neighbour(tmp_path):
    export(tmp_path, "labelme", {("x/a", "val"): labelled(thing("cat", RING), void=RING)})
    document = json.loads((tmp_path / "val/x/a.json").read_text())
    assert (document["imageData"], document["imagePath"]) == (None, "a.jpg")
    assert document["shapes"][1]["points"] == [[2, 2], [11, 11]]
    assert same_pixels(only_labels(tmp_path).void, RING)


def test_a_picture_that_is_only_embedded_can_be_had(tmp_path):
    data = labelled(suffix=".png").data
    file = labelme(tmp_path / "a.json", imageData=b64encode(data).decode(), imagePath="../x.sh")
    assert only_labels(file).frame == FRAME
    assert only_set(file).embedded[tmp_path / "a.png"]() == data


@pytest.mark.parametrize("name", ["..\\images\\b.jpg", "C:\\old\\b.jpg", "../Images/B.JPG"])
def test_the_picture_may_be_in_images_beside_the_folder(tmp_path, name):
    picture = put_picture(tmp_path / "images" / "b.jpg")
    file = labelme(tmp_path / "mine" / "a.json", imagePath=name)
    for path in (file, file.parent, tmp_path):
        assert list(only_set(path).pictures) == [picture]


def test_files_that_were_renamed_together_stay_together(file):
    put_picture(file.with_name("b.jpg"))
    assert list(only_set(labelme(file, imagePath="b.jpg")).pictures) == [file.with_name("a.jpg")]


@pytest.mark.parametrize("absolute", [False, True])
def test_a_picture_outside_the_dataset_is_not_pulled_in(tmp_path, absolute):
    private = put_picture(tmp_path / "private" / "b.jpg")
    name = str(private) if absolute else "../private/b.jpg"
    file = labelme(tmp_path / "set" / "a.json", imagePath=name)
    assert private not in only_set(file.parent).pictures
    with pytest.raises(InkappError, match=r"a\.json labels the picture .* not in the dataset"):
        only_labels(file.parent)


def test_shapes_keep_their_kind(file):
    labelme(
        file,
        {"label": "old", "points": [[0, 0], [9, 0], [0, 9]]},
        rectangle("two", 9, 2, 3, 8),
        {"label": "four", "shape_type": "rectangle", "points": [[3, 2], [9, 2], [9, 8], [3, 8]]},
        {"label": "round", "shape_type": "circle", "points": [[10, 10], [13, 14]]},
        {"label": "solid", "shape_type": "cuboid", "points": [[0, 0]] * 8},
        flags={"night": True, "rain": False},
    )
    labels = only_labels(file)
    assert [kind for _, kind in kinds(labels)] == ["Polygon", "Box", "Box", "Circle"]
    _, two, four, circle = (each.shape for each in labels.objects)
    assert two.points.tolist() == four.points.tolist() == [[3, 2], [9, 8]]
    assert circle.mask(FRAME).bounds == (5, 5, 15, 15)
    assert (labels.tags, len(labels.losses)) == (("night",), 1)


def test_a_mask_fills_an_inclusive_fractional_box(file):
    png = b64encode(picture_file(Image.fromarray(RING.pixels.astype(np.uint8)), ".png")).decode()
    labelme(file, rectangle("cat", 2.6, 2.4, 11.6, 11.4, shape_type="mask", mask=png))
    assert same_pixels(only_labels(file).objects[0].shape, RING)


def test_a_group_is_one_object_and_later_shapes_paint_over_earlier_ones(file):
    labelme(
        file,
        rectangle("cat", 0, 0, 10, 5, group_id=0),
        rectangle("dog", 5, 0, 15, 5, group_id=0),
        rectangle("cat", 12, 0, 20, 5, group_id=0),
        rectangle("_background_", 18, 0, 30, 5),
        rectangle("__ignore__", 25, 0, 30, 5),
    )
    labels = only_labels(file)
    assert kinds(labels) == [("dog", "Box"), ("cat", "Mask")]
    export(file.parent / "out", "masks", labelled(*labels.objects, void=labels.void))
    with Image.open(file.parent / "out/masks/a.png") as ids:
        assert np.asarray(ids)[0].tolist() == [1] * 5 + [2] * 7 + [1] * 6 + [0] * 7 + [255] * 5


def test_copies_of_a_grouped_object_stay_apart(tmp_path):
    export(tmp_path, "labelme", labelled(*[thing("cat", RING, group_id="1")] * 2))
    assert len(only_labels(tmp_path).objects) == 2


@pytest.mark.parametrize(
    "content",
    [
        "",
        '{"shapes": [{"label": "cat", "poi',
        '{"imagePath": "b.jpg", "shapes": ' + "[" * 100_000,
        '{"imagePath": "b.jpg", "shapes": [{"label": "cat"}]}',
        '{"imagePath": "b.jpg", "shapes": [{"label": "cat", "points": [[1], [2, 3]]}]}',
        '{"imagePath": "b.jpg", "shapes": 3}',
    ],
    ids=["empty", "cut", "deep", "no points", "ragged", "no list"],
)
def test_one_bad_file_fails_alone(file, content):
    labelme(file, rectangle("cat", 0, 0, 5, 5))
    bad = put_picture(put(file.with_name("b.json"), content).with_suffix(".jpg"))
    readers = only_set(file.parent).pictures
    assert kinds(readers[file.with_suffix(".jpg")]()) == [("cat", "Box")]
    with pytest.raises(InkappError, match=r"b\.json"):
        readers[bad]()


def test_a_huge_file_is_refused_unread(file):
    with labelme(file).open("r+b") as opened:
        opened.truncate(129 * 10**6)
    with pytest.raises(InkappError, match="limit of 128 MB"):
        only_labels(file)


def test_both_forms_of_an_accent_are_one_class(file):
    labelme(file, rectangle("caf\u00e9", 0, 0, 5, 5), rectangle("cafe\u0301", 0, 0, 5, 5))
    assert only_set(file).classes == ("caf\u00e9",)
