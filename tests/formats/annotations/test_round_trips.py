from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from toy_annotations import (
    CLASSES,
    FRAME,
    RING,
    ROUND_TRIPS,
    block,
    export,
    kinds,
    labelled,
    only_labels,
    only_set,
    thing,
)

from inkapp.errors import InkappError
from inkapp.formats.annotations.tree import is_mask
from inkapp.formats.writer import Feature
from inkapp.geometry import Arc, Bounds, Box, Circle, Line, Mask, Point, Polygon, Scribble, iou
from inkapp.geometry.simplification import LEAST_IOU
from inkapp.project.objects import Origin

SMALL = Bounds(0, 0, 9, 7)
MASKS = arrays(bool, SMALL.shape).filter(np.any).map(Mask.of)
AWKWARD = (
    'say "hi"',
    "<b>&amp;",
    "a/b\\c",
    "no",
    "null",
    "1.10",
    "=1+1",
    "é 图",
    "- x: #y",
    "it's",
)


@pytest.mark.parametrize("name", ["coco", "yolo", "labelme"])
@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(CLASSES), MASKS), max_size=4))
def test_overlapping_masks_come_back_exactly_or_from_yolo_simplified(name, objects):
    with TemporaryDirectory() as folder:
        item = labelled(*(thing(*each) for each in objects), frame=SMALL)
        assert all("ultralytics" in loss for loss in export(Path(folder), name, item))
        labels = only_labels(Path(folder))
    assert len(labels.objects) == len(objects)
    for each, (class_name, mask) in zip(labels.objects, objects, strict=True):
        assert (each.class_name, each.origin) == (class_name, Origin.IMPORT)
        assert iou(each.shape.mask(SMALL), mask) >= (LEAST_IOU if name == "yolo" else 1)


@pytest.mark.parametrize(("name", "masks"), [("masks", "masks"), ("voc", "SegmentationClass")])
@settings(max_examples=30)
@given(arrays(np.uint8, SMALL.shape, elements=st.sampled_from([0, 1, 3, 255])))
def test_ids_and_void_survive_two_round_trips(name, masks, ids):
    objects = [thing(CLASSES[n - 1], Mask.of(ids == n)) for n in (1, 3) if n in ids]
    item, classes = labelled(*objects, frame=SMALL, void=Mask.of(ids == 255)), CLASSES
    for _ in range(2):
        with TemporaryDirectory() as folder:
            export(Path(folder), name, item, classes)
            with Image.open(Path(folder, masks, "a.png")) as image:
                assert (image.mode, len(image.getpalette())) == ("P", 3 * 256)
                assert np.array_equal(image, ids)
            labels, classes = only_labels(Path(folder)), only_set(Path(folder)).classes
        item = labelled(*labels.objects, frame=SMALL, void=labels.void)


@pytest.mark.parametrize("name", ["coco", "labelme"])
def test_figures_attributes_and_tags_come_back(tmp_path, name):
    points = np.array([[3.25, 4.5], [12.0, 9.75], [20.5, 3.0]])
    figures = [Polygon(points), Arc(points), Scribble(points, 2.5), Point(points[:1])]
    figures += [kind(points[:2]) for kind in (Box, Line, Circle)]
    attributes = {"seen": "true", "lit": "false", "description": "a\r\nb", "=x": '<"1">'}
    item = labelled(*(thing("dog", each, **attributes) for each in figures), tags=("night", "é"))
    assert export(tmp_path, name, item) <= {Feature.UNLABELLED}  # Those around the point.
    labels = only_labels(tmp_path)
    assert (kinds(labels), labels.tags) == (kinds(item.labels), ("night", "é"))
    for each, figure in zip(labels.objects, figures, strict=True):
        assert np.array_equal(each.shape.points, figure.points)
        assert dict(each.traits.attributes) == attributes


@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_awkward_class_names_stay_text_and_keep_their_order(tmp_path, name):
    objects = [thing(each, block(n, 0, n + 1, 5)) for n, each in enumerate(AWKWARD)]
    export(tmp_path, name, labelled(*objects[1:]), AWKWARD)
    assert (only_set(tmp_path).format_name, only_set(tmp_path).classes) == (name, AWKWARD)
    assert tuple(each.class_name for each in only_labels(tmp_path).objects) == AWKWARD[1:]


@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_a_line_break_in_a_class_name_shifts_no_id(tmp_path, name):
    classes = ("two\nlines\u2028or\x85three", "dog")
    item = labelled(thing(classes[0], RING), thing("dog", block(20, 0, 25, 5)))
    losses = export(tmp_path, name, item, classes)
    first = "two lines or three" if "line breaks in class names" in losses else classes[0]
    assert only_set(tmp_path).classes == (first, "dog")
    assert [each.class_name for each in only_labels(tmp_path).objects] == [first, "dog"]


@pytest.mark.parametrize("name", ROUND_TRIPS)
@pytest.mark.parametrize("subsets", [("", "", ""), ("train", "val", "test")])
def test_places_never_collide_and_subsets_are_one_set(tmp_path, name, subsets):
    stems = ["a", "a.jpg", "a.png", "x/a", "images/a", "images_/a", "labels/a", "classes", "labels"]
    items = {
        (stem, subsets[n // 3]): labelled(thing("cat", block(n, 0, n + 1, 4)))
        for n, stem in enumerate(stems)
    }
    export(tmp_path, name, items)
    found = only_set(tmp_path)
    lefts = [read().objects[0].shape.mask(FRAME).bounds.left for read in found.pictures.values()]
    assert sorted(lefts) == list(range(len(stems)))
    assert all(picture.is_relative_to(found.root) for picture in found.pictures)
    pictures = [path for path in tmp_path.rglob("*.*") if path.suffix in (".jpg", ".png")]
    assert {path for path in pictures if not is_mask(path)} == found.pictures.keys()


@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_a_picture_without_objects_is_labelled_as_empty(tmp_path, name):
    assert not export(tmp_path, name, labelled())
    assert only_labels(tmp_path).objects == ()


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("labelme", []),
        ("coco", ["unlabelled", "no pixel"]),
        ("yolo", ["unlabelled", "no pixel", "attributes", "tags", "polygons"]),
        ("yolo-boxes", ["unlabelled", "no pixel", "attributes", "tags", "boxes"]),
        ("voc", ["no pixel", "tags", "overlapping", "as pixels", "lossless"]),
        ("masks", ["no pixel", "attributes", "tags", "overlapping", "as pixels", "separate"]),
    ],
)
def test_what_a_format_cannot_hold_is_reported(tmp_path, name, lost):
    inside, outside = Point(np.array([[3.0, 3]])), Point(np.array([[-5.0, 3]]))
    objects = thing("cat", RING, age="3"), thing("cat", inside), thing("cat", outside)
    item = labelled(*objects, suffix=".png", void=block(20, 0, 30, 5), tags=("night",))
    losses = export(tmp_path, name, item)
    assert len(losses) == len(lost)
    assert all(any(word in phrase for phrase in losses) for word in lost)


@pytest.mark.parametrize("name", ["masks", "voc"])
def test_masks_refuse_more_classes_than_they_hold(tmp_path, name):
    with pytest.raises(InkappError, match="254 classes"):
        export(tmp_path, name, labelled(thing("254", RING)), list(map(str, range(255))))
