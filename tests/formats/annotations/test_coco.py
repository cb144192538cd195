import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageOps
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from toy_annotations import (
    CLASSES,
    FRAME,
    RING,
    block,
    export,
    labelled,
    only_labels,
    only_set,
    pixels,
    put,
    put_picture,
    same_pixels,
    thing,
)

from inkapp.errors import InkappError
from inkapp.formats.annotations import reading
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.coco import rle
from inkapp.geometry import Bounds, Circle, Mask, Polygon

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def coco(folder, *annotations, name="a.jpg"):
    document = {
        "images": [{"id": 0, "file_name": name, "width": 30, "height": 20}],
        "categories": [{"id": 7, "name": "dog"}, {"id": 0, "name": "cat"}],
        "annotations": [{"id": 0, "image_id": 0, "category_id": 0} | each for each in annotations],
    }
    return put(folder / "coco.json", document)


def runs(counts):
    return {"segmentation": {"size": [20, 30], "counts": counts}}


@pytest.fixture
def folder(tmp_path):
    return put_picture(tmp_path / "set" / "a.jpg").parent


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)), st.sampled_from([0, 1, 300]))
def test_run_lengths_are_those_of_pycocotools(array, margin):
    array = np.pad(array, margin)
    frame = Bounds(0, 0, *array.shape[::-1])
    counts = coco_mask.encode(np.asfortranarray(array, np.uint8))["counts"].decode()
    plain = {"size": array.shape, "counts": rle.encode(Mask.of(array), frame).tolist()}
    assert coco_mask.frPyObjects(plain, *array.shape)["counts"].decode() == counts
    assert np.array_equal(rle.decode(counts, frame).over(frame), array)


def test_pycocotools_reads_every_pixel_and_scores_it_perfect(tmp_path):
    shapes = [RING, block(0, 19, 30, 20), Mask.of(np.eye(20, dtype=bool)), block(15, 2, 25, 12)]
    shapes += [
        Polygon(np.array([[1, 1], [25, 1], [25, 9], [1, 9]])),
        Circle(np.array([[9.5, 9], [9, 4]])),
    ]
    objects = [thing(CLASSES[n % 3], shape) for n, shape in enumerate(shapes)]
    export(tmp_path, "coco", {"a": labelled(*objects[:2]), "b": labelled(*objects[2:])})
    truth = COCO(tmp_path / "annotations" / "instances_default.json")
    assert (list(truth.anns), list(truth.cats)) == ([1, 2, 3, 4, 5, 6], [1, 2, 3])
    results = []
    for entry, shape in zip(truth.anns.values(), shapes, strict=True):
        assert np.array_equal(truth.annToMask(entry), pixels(shape))
        assert (entry["iscrowd"], entry["area"]) == (0, pixels(shape).sum())
        found = coco_mask.encode(np.asfortranarray(pixels(shape), np.uint8))
        ids = {key: entry[key] for key in ("image_id", "category_id")}
        results.append(ids | {"segmentation": found, "score": 1})
    for kind in ("segm", "bbox"):
        scoring = COCOeval(truth, truth.loadRes([dict(each) for each in results]), kind)
        scoring.params.iouThrs = scoring.params.iouThrs[: None if kind == "segm" else 9]
        scoring.evaluate()
        scoring.accumulate()
        scoring.summarize()
        assert scoring.stats[0] == pytest.approx(1)


def test_each_kind_of_annotation_is_read_and_ids_may_be_0(folder):
    square = [2, 2, 12, 2, 12, 12, 2, 12]
    coco(
        folder,
        {"segmentation": [square]},
        {"segmentation": [square, [20, 0, 22, 0, 22, 2, 20, 2]], "category_id": 7},
        runs([21, 3, 576]) | {"iscrowd": 1},
        {"segmentation": [[1, 1, 2, 2]], "bbox": [1.5, 2, 3, 4], "score": 0.5},
        {"bbox": [1, 2, 3, 4], "attributes": {"age": 0, "seen": False}},
        {"segmentation": [], "keypoints": [0, 0, 0]},
    )
    labels = only_labels(folder)
    polygon, parts, crowd, degenerate, box = labels.objects
    assert only_set(folder).classes == ("cat", "dog")
    assert (pixels(polygon.shape).sum(), pixels(parts.shape).sum()) == (100, 104)
    assert same_pixels(crowd.shape, block(1, 1, 2, 4))
    assert (degenerate.shape.points.tolist(), degenerate.confidence) == ([[1.5, 2], [4.5, 6]], 0.5)
    assert box.traits.attributes == (("age", 0), ("seen", False))
    assert labels.losses == ("annotations without a shape",)
    export(folder.parent / "out", "coco", labelled(crowd))
    assert COCO(folder.parent / "out/annotations/instances_default.json").anns[0]["iscrowd"] == 1


def test_pixels_that_were_edited_elsewhere_win_over_our_figure(tmp_path):
    export(tmp_path, "coco", labelled(thing("cat", Circle(np.array([[9.0, 9], [9, 4]])))))
    file = tmp_path / "annotations" / "instances_default.json"
    document = json.loads(file.read_text())
    document["annotations"][0] |= runs(rle.encode(RING, FRAME).tolist())
    assert same_pixels(only_labels(put(file, document)).objects[0].shape, RING)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_labels_of_the_stored_pixels_turn_with_the_picture(tmp_path, orientation):
    picture = put_picture(tmp_path / "a.jpg", orientation=orientation)
    shape = RING.without([block(2, 2, 4, 3)])
    coco(tmp_path, runs(rle.encode(shape, FRAME).tolist()), {"bbox": [2, 2, 10, 10]})
    with Image.open(picture) as stored:
        stored.paste(Image.fromarray(pixels(shape)))
        expected = np.asarray(ImageOps.exif_transpose(stored))[..., 0] > 0
    labels = only_labels(tmp_path)
    mask, box = (each.shape for each in labels.objects)
    assert np.array_equal(mask.over(labels.frame), expected)
    assert box.mask(labels.frame).bounds == mask.bounds


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        (runs([0, 10**15]), "do not add up"),
        (runs([700, -100]), "do not add up"),
        (runs("o" * 50 + "0"), "garbled"),
        (runs("0" * (10**7 + 1)), "run lengths"),
        ({"segmentation": {"size": [10**9, 10**9], "counts": [0, 10**18]}}, "another size"),
        ({"segmentation": [[0, 0, 5, float("nan"), 3, 3]]}, "coordinate"),
        ({"segmentation": [[0, 0, 0, 10**6] * 20]}, "too long"),
        ({"bbox": [1, 2, 3, 4], "category_id": 3}, "category 3"),
        ({"bbox": [1, 2, 3, 4], "keypoints": [1, 2]}, "x, y and visibility"),
        ({"bbox": "wide"}, "malformed"),
    ],
)
def test_a_bad_annotation_is_refused_by_name(folder, annotation, message):
    (read,) = only_set(coco(folder, annotation)).pictures.values()
    with pytest.raises(InkappError, match=f"coco.json.*{message}"):
        read()


def test_masks_that_would_fill_the_memory_are_refused(folder, monkeypatch):
    monkeypatch.setattr(reading, "MOST_MASK_PIXELS", 1000)
    with pytest.raises(InkappError, match="megapixels in all"):
        only_labels(coco(folder, runs([0, 600]), runs([0, 600])))


def test_a_resized_picture_is_refused(folder):
    put_picture(folder / "a.jpg", (60, 40))
    with pytest.raises(InkappError, match=r"30 x 20 pixels, but .*a\.jpg has 60 x 40"):
        only_labels(coco(folder))


def test_the_challenges_layout_is_found_from_one_file_and_captions_are_not(tmp_path):
    picture = put_picture(tmp_path / "val2017" / "a.jpg")
    file = coco(tmp_path / "annotations")
    file = file.rename(file.with_name("instances_val2017.json"))
    captions = put(file.with_name("captions.json"), {"images": [], "annotations": []})
    assert list(only_set(file).pictures) == list(only_set(tmp_path).pictures) == [picture]
    assert find_annotations(captions) == []


def test_a_missing_picture_is_named_and_takes_no_others_place(folder):
    document = json.loads(coco(folder, {"bbox": [1, 2, 3, 4], "image_id": 0.0}).read_text())
    document["images"].insert(0, {"id": 1, "file_name": "../gone/a.jpg"})
    found = only_set(put(folder / "coco.json", document))
    (picture, read), (stray, fail) = found.pictures.items()
    assert (picture, stray.parent, len(read().objects)) == (folder / "a.jpg", found.root, 1)
    with pytest.raises(InkappError, match=r"'\.\./gone/a\.jpg' that is not"):
        fail()


def test_an_empty_file_of_instances_is_named(tmp_path):
    put(tmp_path / "annotations" / "instances_val.json", "")
    with pytest.raises(InkappError, match=r"instances_val\.json"):
        only_labels(tmp_path)
