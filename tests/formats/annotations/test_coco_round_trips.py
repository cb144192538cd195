import json
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask
from toy_annotations import (
    RING,
    export,
    kinds,
    labelled,
    only_labels,
    only_set,
    put,
    put_picture,
    thing,
)

from inkapp.formats.coco.shapes import region_fields
from inkapp.geometry import Bounds, Box, Keypoints, Mask, RotatedBox, Skeleton, Visibility
from inkapp.project.class_list import ClassList
from inkapp.project.edits import object_edits
from inkapp.project.project import Project
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

PERSON = {"id": 3, "name": "person", "supercategory": "being"}
INSTANCES = {
    "info": {"year": 2020},
    "type": "instances",
    "licenses": [{"id": 4, "name": "CC BY"}],
    "categories": [PERSON, {"id": 17, "name": "cat", "colour": [1, 2]}, {"id": 90, "name": "owl"}],
    "images": [{"id": 501, "file_name": "a.jpg", "width": 30, "height": 20, "license": 4}],
    "annotations": [
        {"image_id": 501, "category_id": 17, "iscrowd": 0} | each
        for each in (
            {"id": 70, "category_id": 3, "segmentation": [[2, 2, 12.5, 2, 7, 12]], "area": 52.5}
            | {"bbox": [2, 2, 10.5, 10]},
            {"id": 9, "segmentation": [[0, 0, 4, 0, 4, 4], [8, 8, 12, 8, 12, 12]], "area": 16.01}
            | {"bbox": [0, 0, 12, 12], "track": {"of": 2}},
            {"id": 900, "segmentation": {"size": [20, 30], "counts": [21, 3, 576]}, "area": 3}
            | {"bbox": [1, 1, 1, 3], "iscrowd": 1},
            {"id": 5, "bbox": [0.1, 0.2, 0.3, 7.07], "area": 2.12}
            | {
                "attributes": {
                    "age": 3,
                    "kg": 4.0,
                    "tag": "7",
                    "shy": False,
                    "toys": [1],
                    "x": None,
                }
            },
        )
    ],
}
POSES = INSTANCES | {
    "categories": [PERSON | {"keypoints": ["nose", "neck", "hip"], "skeleton": [[1, 2], [2, 3]]}],
    "annotations": [
        INSTANCES["annotations"][0]
        | {"keypoints": [7, 3, 2, 7, 6, 1, 0, 0, 0], "num_keypoints": 2, "area": 52.49}
    ],
}


def dataset(folder, instances=INSTANCES, poses=POSES):
    put_picture(folder / "val2017" / "a.jpg")
    put(folder / "annotations" / "instances_val2017.json", instances)
    if poses:
        put(folder / "annotations" / "person_keypoints_val2017.json", poses)
    return folder


def written(folder, name="instances_val"):
    return json.loads((folder / "annotations" / f"{name}.json").read_text())


def spelled(document):
    """Unlike `==`, this tells 4 from 4.0 and 0 from false."""
    return json.dumps(document, sort_keys=True, indent=1)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    with Project(tmp_path / "project") as project:
        import_into(project, [dataset(tmp_path / "set")])
        yield project


def edited(project, edit):
    """Edit the picture, given its page and its objects, and return both files."""
    page = project.picture_page(project.items()[0].id)
    project.save("Edit", edit(page, *page.objects))
    Export("coco", out := project.folder.parent / "out").of_project(project)
    return written(out), written(out, "person_keypoints_val")


def test_a_dataset_comes_back_as_it_went_in(project, tmp_path):
    Export("coco", tmp_path / "direct").of_path(tmp_path / "set")
    Export("coco", tmp_path / "stored").of_project(project)
    for folder in tmp_path / "direct", tmp_path / "stored":
        assert spelled(written(folder)) == spelled(INSTANCES)
        assert spelled(written(folder, "person_keypoints_val")) == spelled(POSES)


def test_an_object_of_both_files_is_one_object(tmp_path):
    labels = only_labels(dataset(tmp_path))
    shapes = ["OutlinedKeypoints", "MultiPolygon", "Mask", "Box"]
    assert ([kind for _, kind in kinds(labels)], labels.subset) == (shapes, "val")
    assert [each.traits.is_crowd for each in labels.objects] == [False, False, True, False]
    skeleton = Skeleton(("nose", "neck", "hip"), ((0, 1), (1, 2)))
    assert only_set(tmp_path).classes.skeletons == {"person": skeleton}


def test_an_object_whose_class_differs_between_the_files_is_still_one(tmp_path):
    slipped = deepcopy(INSTANCES)
    slipped["annotations"][0]["category_id"] = 17
    (tmp_path / "project").mkdir()
    with Project(tmp_path / "project") as project:
        import_into(project, [dataset(tmp_path / "set", slipped)])
        Export("coco", tmp_path / "as is").of_project(project)
        instances, poses = edited(
            project, lambda page, man, *_: object_edits.set_class(page, [man.id], "person")
        )
    assert [each["id"] for each in written(tmp_path / "as is")["annotations"]] == [70, 9, 900, 5]
    assert (spelled(instances), spelled(poses)) == (spelled(INSTANCES), spelled(POSES))


def test_keypoints_that_are_imported_later_join_their_objects(tmp_path):
    files = sorted((dataset(tmp_path / "set") / "annotations").iterdir())
    (tmp_path / "project").mkdir()
    with Project(tmp_path / "project") as project:
        for file in files:
            import_into(project, [file])
        Export("coco", tmp_path / "out").of_project(project)
    (entry,) = written(tmp_path / "out", "person_keypoints_val")["annotations"]
    assert (entry["id"], entry["keypoints"]) == (70, POSES["annotations"][0]["keypoints"])
    assert len(written(tmp_path / "out")["annotations"]) == 4


def test_moving_an_object_changes_only_its_geometry(project):
    instances, poses = edited(
        project, lambda page, man, *_: object_edits.move(page, [man.id], 3, 0)
    )
    moved = {"segmentation": [[5, 2, 15.5, 2, 10, 12]], "bbox": [5, 2, 10.5, 10]}
    moved["area"] = pytest.approx(52.5, abs=2)
    expected = deepcopy(INSTANCES)
    expected["annotations"][0] |= moved
    assert instances == expected
    (entry,) = poses["annotations"]
    assert entry == POSES["annotations"][0] | moved | {"keypoints": [10, 3, 2, 10, 6, 1, 0, 0, 0]}
    assert entry["area"] == instances["annotations"][0]["area"]


def test_placing_a_keypoint_changes_only_the_keypoints(project):
    def place(page, man, *_):
        shape = man.shape.with_point(2, np.array([7.5, 11]), Visibility.VISIBLE)
        return object_edits.reshape(page, man.id, shape)

    instances, poses = edited(project, place)
    points = {"keypoints": [7, 3, 2, 7, 6, 1, 7.5, 11, 2], "num_keypoints": 3}
    assert (instances, poses["annotations"]) == (INSTANCES, [POSES["annotations"][0] | points])


def test_a_new_class_or_attribute_changes_no_geometry(project):
    def change(page, *objects):
        page = object_edits.set_class(page, [objects[1].id], "owl")
        return object_edits.set_traits(page, [objects[3].id], lambda t: t.with_attribute("age", 4))

    expected = deepcopy(INSTANCES)
    expected["annotations"][1]["category_id"] = 90
    expected["annotations"][3]["attributes"]["age"] = 4
    assert spelled(edited(project, change)[0]) == spelled(expected)


def test_copies_parts_and_new_classes_get_ids_that_nothing_had(project):
    def change(page, _, parts, crowd, box):
        page = replace(page, objects=tuple(each for each in page.objects if each is not crowd))
        page = object_edits.paste(object_edits.ungroup(page, [parts.id]), [box], 1)
        return object_edits.add(page, thing("dog", RING))

    instances, _ = edited(project, change)
    entries = instances["annotations"]
    assert [each["id"] for each in entries] == [70, 9, 5, 901, 902, 903]
    assert ["track" in each for each in entries].count(True) == 1
    assert instances["categories"][-1] == {"id": 91, "name": "dog", "supercategory": ""}


def test_merging_classes_leaves_a_gap_in_the_ids(project, tmp_path):
    _, cat, owl = project.classes()
    project.merge_class(cat.id, owl.id)
    Export("coco", tmp_path / "out").of_project(project)
    merged = written(tmp_path / "out")
    assert [each["id"] for each in merged["categories"]] == [3, 90]
    assert [each["category_id"] for each in merged["annotations"]] == [3, 90, 90, 90]


def test_sets_with_the_same_ids_are_told_apart(project, tmp_path):
    other = deepcopy(INSTANCES)
    other["licenses"][0]["name"], other["categories"][1]["name"] = "CC0", "dog"
    put(dataset(tmp_path / "other", other, None) / "val2017/a.jpg", labelled().data)
    import_into(project, [tmp_path / "other"])
    Export("coco", tmp_path / "out").of_project(project)
    both = written(tmp_path / "out")
    for key, count in ("images", 2), ("annotations", 8), ("categories", 4), ("licenses", 2):
        assert len({each["id"] for each in both[key]}) == len(both[key]) == count
    licences = {each["id"]: each["name"] for each in both["licenses"]}
    names = {each["id"]: each["name"] for each in both["categories"]}
    for image, licence, name in zip(both["images"], ("CC BY", "CC0"), ("cat", "dog"), strict=True):
        own = [each for each in both["annotations"] if each["image_id"] == image["id"]]
        assert (licences[image["license"]], names[own[1]["category_id"]]) == (licence, name)
        assert (tmp_path / "out/images/val" / image["file_name"]).is_file()


@given(arrays(bool, (7, 9)).filter(np.any))
def test_pycocotools_fills_what_is_written_of_a_mask_to_exactly_its_pixels(array):
    fields = region_fields(Mask.of(array), Bounds(0, 0, 9, 7), {}, is_crowd=False)
    filled = coco_mask.decode(coco_mask.frPyObjects(fields["segmentation"], 7, 9))
    assert np.array_equal(np.atleast_3d(filled).any(axis=2), array)


def test_a_mask_is_a_polygon_unless_it_has_a_hole_and_a_box_gets_no_mask(tmp_path):
    box = Box(np.array([[1.1, 2], [4.4, 6]]))
    item = labelled(
        thing("cat", Mask.of(np.eye(2, dtype=bool))), thing("cat", RING), thing("cat", box)
    )
    export(tmp_path, "coco", item)
    solid, ring, boxed = written(tmp_path, "instances_default")["annotations"]
    assert (type(solid["segmentation"]), type(ring["segmentation"]["counts"])) == (list, list)
    assert (boxed["segmentation"], boxed["bbox"], boxed["area"]) == ([], [1.1, 2, 3.3, 4], 13.2)
    assert kinds(only_labels(tmp_path)) == kinds(item.labels)


def test_a_box_that_cvat_turned_is_enclosed_as_turned_and_never_turned_twice(tmp_path):
    entry = {"id": 1, "image_id": 501, "category_id": 17, "bbox": [5, 8, 12, 4]}
    entries = [entry | {"attributes": {"rotation": degrees}} for degrees in (90.0, 0.0)]
    folder = dataset(tmp_path / "0", INSTANCES | {"annotations": entries}, None)
    for name in "12":
        Export("coco", tmp_path / name).of_path(folder)
        turned, upright = written(folder := tmp_path / name)["annotations"]
        assert (turned["bbox"], turned["attributes"]) == ([9, 4, 4, 12], {"rotation": 90})
        assert upright["bbox"] == entry["bbox"]
        assert kinds(only_labels(folder)) == [("cat", "RotatedBox"), ("cat", "Box")]


def test_new_shapes_come_back_as_they_were(tmp_path):
    box = Box(np.array([[1.0, 2], [9, 7]]))
    turned = RotatedBox.about(np.array([9.0, 9]), np.array([8.0, 3]), -0.4)
    pose = Keypoints.of(np.array([[2.5, 3, 2], [0, 0, 0]]), box)
    item = labelled(thing("dog", turned), thing("dog", box, rotation=30), thing("cat", pose))
    classes = ClassList(["cat", "dog"], skeletons={"cat": Skeleton(("a", "b"), ((0, 1),))})
    export(tmp_path, "coco", item, classes)
    for new, old in zip(only_labels(tmp_path).objects, item.labels.objects, strict=True):
        assert (new.shape.equals(old.shape), new.traits) == (True, old.traits)
    assert only_set(tmp_path).classes.skeletons == classes.skeletons
    assert written(tmp_path, "person_keypoints_default")["categories"][0]["skeleton"] == [[1, 2]]


@pytest.mark.parametrize("parent", ["cat", "pets"])
def test_the_parent_that_roboflow_adds_is_no_class(tmp_path, parent):
    categories = [{"id": 0, "name": parent, "supercategory": "none"}]
    categories += [{"id": 17, "name": "cat", "supercategory": parent}]
    document = INSTANCES | {"categories": categories, "annotations": INSTANCES["annotations"][1:]}
    put(put_picture(tmp_path / "valid/a.jpg").with_name("_annotations.coco.json"), document)
    assert (only_set(tmp_path).classes, only_labels(tmp_path).subset) == (("cat",), "val")


@pytest.mark.parametrize("captions", [[], [{"id": 1, "image_id": 501, "caption": "Cats."}]])
def test_captions_do_not_hide_the_instances_beside_them(tmp_path, captions):
    document = INSTANCES | {"categories": [], "annotations": captions}
    put(dataset(tmp_path) / "annotations/captions_val2017.json", document)
    assert len(only_labels(tmp_path).objects) == 4
