import json
from base64 import urlsafe_b64encode
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from toy_annotations import (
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
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.label_studio import brush
from inkapp.formats.review import scored
from inkapp.geometry import Bounds, Box, Keypoints, OutlinedKeypoints, Polygon, RotatedBox, Skeleton
from inkapp.project.class_list import ClassList

NAME = "label-studio"
FRAME = Bounds(0, 0, 200, 100)
PLACE = {"x": 10, "y": 20, "width": 30, "height": 40, "rotation": 0}
BOX = Box(np.array([[20.0, 20], [80, 60]]))


def result(kind, region="a", control=None, rest=(), **value):
    size = {"original_width": 200, "original_height": 100}
    names = {"from_name": control or kind, "to_name": "img", "type": kind}
    return {"id": region, **names, **size, "value": value, **dict(rest)}


def box(label="cat", region="a", rest=(), **changes):
    return result("rectanglelabels", region, None, rest, **PLACE | changes, rectanglelabels=[label])


def work(*results, **fields):
    return {"result": list(results), **fields}


def task(*annotations, url="/data/upload/1/0a1b2c3d-a.jpg", **fields):
    return {"id": 7, "data": {"photo": url}, "annotations": list(annotations), **fields}


def read(folder, *tasks):
    put_picture(folder / "images/a.jpg", FRAME[2:])
    put(folder / "export.json", list(tasks))
    return only_labels(folder)


def written(folder, labels, classes):
    item = replace(labelled(frame=FRAME), labels=labels)
    export(folder, NAME, item, classes)
    (entry,) = json.loads((folder / "tasks.json").read_bytes())
    return entry


EVERYTHING = task(
    work(
        result("choices", "t", "weather", choices=["fog", "night"]),
        box(rest={"origin": "manual", "meta": {"text": ["look"]}}),
        result("choices", "a", "pose", **PLACE, choices=["sitting"]),
        result("textarea", "a", "name", **PLACE, text=["Tom", "Cat"]),
        result("number", "a", "age", **PLACE, number=3),
        box("dog", "b", rotation=90),
        result("polygonlabels", "c", points=[[1, 2], [50.5, 2], [9, 70]], polygonlabels=["dog"]),
        result("ellipselabels", "d", x=50, y=50, radiusX=10, radiusY=5, ellipselabels=["egg"]),
        result("keypointlabels", "e", x=5, y=5, width=0.3, keypointlabels=["fly"]),
        result(
            "brushlabels", "f", format="rle", rle=brush.encode(RING, FRAME), brushlabels=["egg"]
        ),
        result("rectangle", "g", **PLACE),
        result("labels", "g", **PLACE, labels=["owl"]),
        {"type": "relation", "from_id": "a", "to_id": "b", "direction": "right"},
        id=3,
        completed_by=2,
    ),
    work(was_cancelled=True),
    predictions=[12],
    project=4,
)


def test_every_kind_of_region_is_read(tmp_path):
    labels = read(tmp_path, EVERYTHING)
    cat, turned, polygon, egg, fly, ring, _ = labels.objects
    assert [name for name, _ in kinds(labels)] == ["cat", "dog", "dog", "egg", "fly", "egg", "owl"]
    assert cat.shape.points.tolist() == BOX.points.tolist()
    assert dict(cat.traits.attributes) == {"pose": "sitting", "name": '["Tom", "Cat"]', "age": 3}
    assert np.allclose(turned.shape.points, [[20, 20], [20, 80], [-20, 80], [-20, 20]])
    assert polygon.shape.points.tolist() == [[2, 2], [101, 2], [18, 70]]
    assert egg.shape.mask(FRAME).bounds == (80, 45, 120, 55)
    assert fly.shape.points.tolist() == [[10, 5]]
    assert same_pixels(ring.shape, RING, FRAME)
    assert (labels.accepted, labels.tags) == (True, ("fog", "night"))
    assert labels.losses == ("cancelled annotations", "relation results")


def test_a_task_comes_back_as_it_came(tmp_path):
    labels = read(tmp_path / "in", EVERYTHING)
    assert written(tmp_path / "out", labels, only_set(tmp_path / "in").classes) == EVERYTHING
    config = ElementTree.parse(tmp_path / "out/label_config.xml").getroot()
    assert config.find("Image").get("value") == "$photo"
    per_region = {each.get("name") for each in config if each.get("perRegion")}
    assert per_region == {"pose", "name", "age"}


def test_an_edit_changes_only_its_region(tmp_path):
    labels = read(tmp_path / "in", EVERYTHING)
    cat, _, *others = labels.objects
    traits = cat.traits.with_attribute("pose", "lying").with_attribute("age", "")
    cat = cat.edit(class_name="owl", shape=BOX.moved(20, 0), traits=traits)
    labels = replace(labels, objects=(cat, *others), tags=("fog",))
    entry = written(tmp_path / "out", labels, only_set(tmp_path / "in").classes)
    old, moved = EVERYTHING["annotations"][0]["result"], PLACE | {"x": 20}
    assert entry["annotations"][0]["result"] == [
        old[0] | {"value": {"choices": ["fog"]}},
        old[1] | {"value": moved | {"rectanglelabels": ["owl"]}},
        old[2] | {"value": moved | {"choices": ["lying"]}},
        old[3] | {"value": moved | {"text": ["Tom", "Cat"]}},
        *old[6:-1],
    ]


def test_a_browsers_brush_is_read_by_its_alpha():
    pixels = [9, 8, 7, 255, 9, 8, 7, 40, 9, 8, 7, 200]
    header = f"{24:032b}00111" + "0010" + "0011" + "0111" + "1111"
    literal = "001" + "1011" + "".join(f"{each:08b}" for each in pixels)
    bits = header + "100" + "011" + "0" * 8 + literal + "100" + "111" + "0" * 8
    data, frame = np.packbits([*map(int, bits)]).tolist(), Bounds(0, 0, 3, 2)
    assert brush.decode(data, frame).over(frame).tolist() == [[0, 1, 0], [1, 0, 0]]
    for bad in data[:-3], [255] * 9:
        with pytest.raises(ValueError, match="brush"):
            brush.decode(bad, frame)


@pytest.mark.parametrize(
    ("entry", "accepted", "found"),
    [
        (task(), False, []),
        (task(work(box(), was_cancelled=True)), False, []),
        (task(drafts=[work(box())]), False, []),
        (task(work()), True, []),
        (
            task(predictions=[work(box(rest={"score": 0.3}), box("dog"), score=0.8)]),
            False,
            [("cat", 0.3), ("dog", 0.8)],
        ),
        (task(predictions=[work(box())]), False, [("cat", 0.5)]),
        (task(work(box(rest={"score": 0.3})), predictions=[work(box("dog"))]), True, [("cat", 1)]),
        (
            task(work(box(), updated_at="2024"), work(box("dog"), updated_at="2023")),
            True,
            [("cat", 1)],
        ),
        (task(work(box(), ground_truth=True), work(box("dog"))), True, [("cat", 1)]),
    ],
)
def test_only_a_submitted_annotation_is_accepted(tmp_path, entry, accepted, found):
    labels = read(tmp_path, entry)
    assert labels.accepted == accepted
    assert [(each.class_name, each.confidence) for each in labels.objects] == found


def test_suggestions_go_out_as_predictions_and_once_accepted_as_an_annotation(tmp_path):
    labels = labelled(scored(thing("cat", BOX), 0.25), frame=FRAME, accepted=False).labels
    entry = written(tmp_path / "a", labels, ["cat"])
    assert (entry["annotations"], entry["predictions"][0]["result"][0]["score"]) == ([], 0.25)
    labels = only_labels(tmp_path / "a")
    labels = replace(labels, objects=(labels.objects[0].confirm(),), accepted=True)
    entry = written(tmp_path / "b", labels, ["cat"])
    assert entry["predictions"] == []
    assert "score" not in entry["annotations"][0]["result"][0]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("/data/upload/3/0a1b2c3d-my_cat_1.JPG", "photos/my cat (1).jpg"),
        ("/data/upload/3/0a1b2c3d-a.jpg", "images/0a1b2c3d-a.jpg"),
        ("/data/upload/3/0a1b2c3d-a.jpg", "images/99ffee00__0a1b2c3d-a.jpg"),
        ("/data/local-files/?d=home%5Cset%5Ccats%5Cb%C3%A4r%2B1.png", "cats/bär+1.png"),
        ("https://example.invalid/x/a%20b.png?signature=1.jpg", "a b.png"),
        ("s3://bucket/cats/100%25.png", "deep/cats/100%.png"),
        ("/tasks/1/resolve/?fileuri=" + urlsafe_b64encode(b"gs://b/a.png").decode(), "a.png"),
    ],
)
def test_a_url_leads_to_a_file_at_hand(tmp_path, url, name):
    picture = put_picture(tmp_path / name, FRAME[2:])
    put_picture(tmp_path / "deep/dogs/100%.png")
    put(tmp_path / "project-3.json", [task(work(box()), url=url)])
    assert list(only_set(tmp_path).pictures) == [picture]


def test_labels_never_go_to_a_picture_that_may_be_another(tmp_path):
    with pytest.raises(InkappError, match="either may be"):
        read(tmp_path, task(work(box())), task(work(box()), url="/data/upload/1/ffffffff-a.jpg"))
    with pytest.raises(InkappError, match="it labels 50 x 100"):
        read(tmp_path, task(work(box(rest={"original_width": 50}))))


def test_an_export_finds_the_pictures_of_the_project(tmp_path):
    picture = put_picture(tmp_path / "project/a.jpg", FRAME[2:])
    file = put(tmp_path / "downloads/export.json", [task(work(box()))])
    assert list(find_annotations(file, lambda: [picture])[0].pictures) == [picture]


def test_json_min_has_a_record_for_each_annotator(tmp_path):
    value = PLACE | {"original_width": 200, "original_height": 100}
    records = [
        {"image": "a.jpg", "id": 1, "bbox": [value], "label": [value | {"labels": [name]}]}
        | {"annotator": 1, "annotation_id": number, "updated_at": str(number)}
        for number, name in [(2, "cat"), (1, "dog")]
    ]
    labels = read(tmp_path, *records)
    assert (kinds(labels), labels.losses) == (
        [("cat", "Box")],
        ("further annotations of a picture",),
    )
    blank = {"image": "a.jpg", "id": 1, "annotator": None, "annotation_id": None}
    assert not read(tmp_path, blank).accepted
    record = {"image": "a.jpg", "id": 1, "kind": "fog", "annotator": 1, "annotation_id": 1}
    assert read(tmp_path, record).tags == ("fog",)


def test_new_objects_are_declared_and_come_back(tmp_path):
    skeleton = Skeleton(("nose", "ear", "tail"), ((0, 2),))
    classes = ClassList(["owl", "cat", "dog"], skeletons={"cat": skeleton})
    pose = Keypoints.of(np.array([[30.0, 30, 2], [0, 0, 0], [50, 40, 1]]), BOX)
    turned = RotatedBox.about(np.array([90.0, 50]), np.array([40.0, 10]), 0.5)
    attributes = {"image": "x", "a.b": 1.5, "wet": True, "rectangle": "true"}
    item = labelled(thing("cat", pose), thing("dog", turned, **attributes), frame=FRAME)
    assert not export(tmp_path, NAME, {("a b", "val"): item}, classes)
    found = only_set(tmp_path)
    assert (found.classes, found.classes.skeletons) == (classes, classes.skeletons)
    labels = only_labels(tmp_path)
    cat, dog = labels.objects
    assert (cat.shape.encode(), labels.subset) == (pose.encode(), "val")
    assert np.allclose(dog.shape.points, turned.points)
    assert dict(dog.traits.attributes) == attributes


@pytest.mark.parametrize("outline", [RING, Polygon(BOX.vertices)])
def test_keypoints_keep_their_outline(tmp_path, outline):
    pose = OutlinedKeypoints.joining(Keypoints.of(np.array([[3.0, 3, 2]])), outline)
    assert not export(tmp_path, NAME, labelled(thing("cat", pose), frame=FRAME))
    assert only_labels(tmp_path).objects[0].shape.encode() == pose.encode()
