"""Suggestions and partial pictures, through every format and from other tools' files."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from toy_annotations import (
    CLASSES,
    FRAME,
    RING,
    ROUND_TRIPS,
    block,
    export,
    labelled,
    only_labels,
    only_set,
    put,
    put_picture,
    thing,
)

from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.annotations.tree import REVIEW_FILE
from inkapp.formats.exchange import BACKGROUND
from inkapp.formats.review import UNKNOWN_CONFIDENCE, score_of, scored
from inkapp.formats.writer import Feature
from inkapp.geometry import Box, Point
from inkapp.project.objects import Origin

FORMATS = list(ROUND_TRIPS)
TABLE = (BACKGROUND, *CLASSES)
CAT, DOG = thing("cat", RING), thing("dog", block(20, 2, 25, 8))
OWL = thing("owl", block(14, 12, 18, 18))
MIXED = labelled(CAT, scored(DOG, 0.25), scored(OWL, 1.0), accepted=False)
MIXED_SCORES = {"cat": None, "dog": 0.25, "owl": 1.0}


def scores(labels):
    return {each.class_name: score_of(each) for each in labels.objects}


def by_stem(path):
    return {picture.stem: read() for picture, read in only_set(path).pictures.items()}


@pytest.mark.parametrize("name", FORMATS)
def test_each_object_and_picture_comes_back_in_its_state(tmp_path, name):
    items = {
        "mixed": MIXED,
        "accepted": labelled(replace(CAT, origin=Origin.MODEL, confidence=0.3)),
        "begun": labelled(CAT, accepted=False),
        "nothing found": labelled(accepted=False),
        "background": labelled(),
    }
    export(tmp_path, name, items)
    assert {stem: (each.accepted, scores(each)) for stem, each in by_stem(tmp_path).items()} == {
        "mixed": (False, MIXED_SCORES),
        "accepted": (True, {"cat": None}),
        "begun": (False, {"cat": None}),
        "nothing found": (False, {}),
        "background": (True, {}),
    }


@pytest.mark.parametrize("first", FORMATS)
@pytest.mark.parametrize("second", FORMATS)
def test_a_suggestion_stays_one_through_a_chain_of_files(tmp_path, first, second):
    export(tmp_path / "1", first, MIXED)
    export(tmp_path / "2", second, replace(MIXED, labels=only_labels(tmp_path / "1")))
    labels = only_labels(tmp_path / "2")
    assert (labels.accepted, scores(labels)) == (False, MIXED_SCORES)


@pytest.mark.parametrize("name", FORMATS)
def test_accepted_labels_are_written_with_no_mark(tmp_path, name):
    export(tmp_path, name, labelled(replace(CAT, origin=Origin.MODEL, confidence=0.3)))
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert not any(word in written for word in (b"score", b"review", b"partial"))
    assert not (tmp_path / REVIEW_FILE).exists()


def test_yolo_rows_stay_as_trainers_demand(tmp_path):
    export(tmp_path, "yolo-boxes", MIXED)
    assert np.loadtxt(tmp_path / "labels/a.txt").shape == (3, 5)


@pytest.mark.parametrize("name", ["yolo", "masks"])
def test_a_damaged_review_file_is_an_error(tmp_path, name):
    export(tmp_path, name, MIXED)

    put(tmp_path / REVIEW_FILE, '{"files": {"a')
    with pytest.raises(InkappError, match=REVIEW_FILE):
        only_labels(tmp_path)


@pytest.mark.parametrize("moved_to", ["val/a", "b"])
def test_the_review_file_follows_labels_that_are_moved(tmp_path, moved_to):
    export(tmp_path, "yolo", MIXED)
    for folder, suffix in ("images", ".jpg"), ("labels", ".txt"):
        (tmp_path / folder / "val").mkdir()
        (tmp_path / folder / f"a{suffix}").rename(tmp_path / folder / f"{moved_to}{suffix}")
    assert scores(only_labels(tmp_path)) == MIXED_SCORES


def test_rows_edited_by_hand_stay_suggestions(tmp_path):
    export(tmp_path, "yolo-boxes", MIXED)
    cat, dog, _ = (tmp_path / "labels/a.txt").read_text().splitlines()
    nudged = dog.replace("0.75", "0.78")
    put(tmp_path / "labels/a.txt", "\n".join([nudged, "2 .1 .9 .1 .1", cat]))
    assert scores(only_labels(tmp_path)) == {"dog": 0.25, "owl": UNKNOWN_CONFIDENCE, "cat": None}


@pytest.mark.parametrize(("name", "folder"), [("masks", "masks"), ("voc", "SegmentationClass")])
def test_a_mask_copied_by_itself_is_still_unreviewed(tmp_path, name, folder):
    export(tmp_path / "from", name, MIXED)
    export(tmp_path / "to", "masks", labelled())
    shutil.copy(tmp_path / "from" / folder / "a.png", tmp_path / "to/masks")
    assert scores(only_labels(tmp_path / "to")) == MIXED_SCORES


def test_a_mask_saved_by_an_editor_is_unreviewed_until_its_entry_says_otherwise(tmp_path):
    export(tmp_path, "masks", MIXED)
    with Image.open(tmp_path / "masks/a.png") as image:
        Image.fromarray(np.asarray(image)).save(tmp_path / "masks/a.png")
    assert scores(only_labels(tmp_path)) == MIXED_SCORES
    put(tmp_path / REVIEW_FILE, {"files": {"masks/a.png": {"unreviewed": False}}})
    assert only_labels(tmp_path).accepted


def test_voc_saved_by_an_editor_is_still_unreviewed(tmp_path):
    box = thing("dog", Box(np.array([[2.0, 3], [9, 8]])))
    export(tmp_path / "plain", "voc", labelled(box))
    export(tmp_path / "set", "voc", labelled(scored(box, 0.25)))
    shutil.copy(tmp_path / "plain/Annotations/a.xml", tmp_path / "set/Annotations")
    assert scores(only_labels(tmp_path / "set")) == {"dog": 0.25}


BOX, TRIANGLE = "0.5 0.5 0.2 0.4", "0.1 0.1 0.9 0.2 0.5 0.9"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([f"{BOX} 0.02", f"{BOX} 1"], [("box", 0.02, None), ("box", 1.0, None)]),
        ([f"{TRIANGLE} 0.7"], [("polygon", 0.7, None)]),
        ([f"{BOX} 0.7 1", f"{BOX} 0.6 12"], [("box", 0.7, 1), ("box", 0.6, 12)]),
        ([f"{BOX} 0.7 1"], [("box", 0.7, 1)]),
        ([f"{TRIANGLE} 0.7 3"], [("polygon", 0.7, 3)]),
        ([f"{BOX} 1", f"{BOX} 7"], [("box", None, 1), ("box", None, 7)]),
        ([f"{BOX} 0.7 1", TRIANGLE], [("polygon", None, None)] * 2),
    ],
)
def test_yolo_tells_a_confidence_from_a_track_id(tmp_path, rows, expected):
    put_picture(tmp_path / "images/a.jpg")
    put(tmp_path / "labels/a.txt", "".join(f"0 {row}\n" for row in rows))
    labels = only_labels(tmp_path)
    assert expected == [
        (each.shape.name, score_of(each), dict(each.traits.attributes).get("track_id"))
        for each in labels.objects
    ]
    assert labels.accepted == all(score is None for _, score, _ in expected)


def test_a_predicted_pose_keeps_its_confidence(tmp_path):
    put_picture(tmp_path / "images/a.jpg")
    put(tmp_path / "data.yaml", "kpt_shape: [2, 3]\nnames: [cat]")
    put(tmp_path / "labels/a.txt", f"0 {BOX} .5 .5 .9 .4 .4 .8 0.3")
    assert scores(only_labels(tmp_path)) == {"cat": 0.3}


IMAGES = [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}]
LISTING = {"images": IMAGES, "categories": [{"id": 1, "name": "cat"}]}
RESULT = {"image_id": 1, "category_id": 1, "bbox": [2, 2, 5, 5], "score": 0.02}
SHAPE = {"label": "cat", "points": [[2, 2], [7, 7]], "shape_type": "rectangle", "score": 0.02}
VOC_OBJECT = (
    "<object><name>cat</name><confidence>0.02</confidence><bndbox>"
    "<xmin>2</xmin><ymin>2</ymin><xmax>7</xmax><ymax>7</ymax></bndbox></object>"
)
PREDICTIONS = {
    "coco": {"found.json": LISTING | {"annotations": [RESULT]}},
    "results": {"results.json": [RESULT], "image_info.json": LISTING},
    "results by a blank set": {"r.json": [RESULT], "instances.json": LISTING | {"annotations": []}},
    "yolo": {"a.txt": f"0 {BOX} 0.02", "b.txt": "", "classes.txt": "cat"},
    "labelme": {
        "a.json": {"imagePath": "a.jpg", "shapes": [SHAPE]},
        "b.json": {"imagePath": "b.jpg", "shapes": []},
    },
    "voc": {
        "a.xml": f"<annotation>{VOC_OBJECT}</annotation>",
        "b.xml": "<annotation></annotation>",
    },
}


def put_files(folder, files):
    put_picture(folder / "a.jpg")
    put_picture(folder / "b.jpg")
    for name, content in files.items():
        put(folder / name, content)


@pytest.mark.parametrize("tool", PREDICTIONS)
def test_predictions_are_suggestions_even_where_nothing_was_found(tmp_path, tool):
    put_files(tmp_path, PREDICTIONS[tool])
    found = by_stem(tmp_path)
    assert (scores(found["a"]), found["a"].objects[0].origin) == ({"cat": 0.02}, Origin.MODEL)
    assert (found["a"].accepted, found["b"].accepted) == (False, False)


def test_results_can_be_given_by_themselves(tmp_path):
    put_files(tmp_path, PREDICTIONS["results"])
    assert scores(by_stem(tmp_path / "results.json")["a"]) == {"cat": 0.02}


@pytest.mark.parametrize(
    ("listings", "cause"),
    [([], "no file beside it lists"), ([IMAGES, [IMAGES[1] | {"id": 1}]], "0.json or for 1.json")],
)
def test_results_need_one_list_of_their_pictures(tmp_path, listings, cause):
    files = {f"{n}.json": LISTING | {"images": images} for n, images in enumerate(listings)}
    put_files(tmp_path, files | {"results.json": [RESULT]})
    with pytest.raises(InkappError, match=cause):
        only_labels(tmp_path)


@pytest.mark.parametrize(("score", "confidence"), [("0.4", 0.4), (87, 1), (-3, 0), ("high", 0.5)])
def test_an_odd_score_still_makes_a_suggestion(tmp_path, score, confidence):
    put_files(tmp_path, {"found.json": LISTING | {"annotations": [RESULT | {"score": score}]}})
    assert scores(by_stem(tmp_path)["a"]) == {"cat": confidence}


def test_a_file_checked_in_x_anylabeling_is_accepted(tmp_path):
    put_files(tmp_path, {"a.json": {"imagePath": "a.jpg", "checked": True, "shapes": [SHAPE]}})
    labels = only_labels(tmp_path)
    assert (labels.accepted, scores(labels)) == (True, {"cat": None})


@pytest.mark.parametrize("name", FORMATS)
def test_a_partial_picture_comes_back_partial(tmp_path, name):
    losses = export(tmp_path, name, labelled(DOG, partial=True))
    labels = only_labels(tmp_path)
    assert (labels.partial, labels.accepted, scores(labels)) == (True, True, {"dog": None})
    assert (Feature.UNLABELLED in losses) == (
        name not in ("labelme", "x-anylabeling", "voc", "masks")
    )


@pytest.mark.parametrize("name", ["masks", "voc", "labelme"])
@pytest.mark.parametrize(
    "item",
    [
        labelled(CAT, thing(BACKGROUND, block(20, 10, 28, 18)), partial=True),
        labelled(thing("cat", Point(np.array([[3.5, 3.5]])))),
        labelled(CAT, DOG, void=block(0, 0, 22, 4)),
    ],
    ids=["dabs", "point", "void"],
)
def test_pixels_mean_in_an_export_what_they_mean_in_training(tmp_path, name, item):
    export(tmp_path, name, item)
    ids = item.labels.class_ids(TABLE)
    assert (ids < 0).any()
    assert np.array_equal(only_labels(tmp_path).class_ids(TABLE), ids)
    for mask in *tmp_path.glob("masks/*"), *tmp_path.glob("SegmentationClass/*"):
        with Image.open(mask) as image:
            assert np.array_equal(image, ids.astype(np.uint8))


def test_labelme_ignores_all_of_a_partial_picture_beneath_its_shapes(tmp_path):
    export(tmp_path, "labelme", labelled(DOG, partial=True))
    first = json.loads((tmp_path / "a.json").read_text())["shapes"][0]
    assert (first["label"], first["points"]) == ("__ignore__", FRAME.corners.tolist())


def test_a_folder_of_pictures_with_a_list_of_classes_is_not_masks(tmp_path):
    put_picture(tmp_path / "a.png")
    put(tmp_path / "classes.txt", "cat")
    assert not find_annotations(tmp_path)
