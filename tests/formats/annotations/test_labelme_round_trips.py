import json
from copy import deepcopy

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

from inkapp.geometry import (
    Box,
    Keypoints,
    MultiPolygon,
    OutlinedKeypoints,
    Polygon,
    RotatedBox,
    Skeleton,
)
from inkapp.project.class_list import ClassList
from inkapp.project.edits import object_edits
from inkapp.project.project import Project
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into


def shape(label, kind, *coordinates, **rest):
    points = np.reshape(coordinates, (-1, 2)).tolist()
    plain = {"group_id": None, "description": None, "flags": {}, "kie_linking": []}
    return {"label": label, "shape_type": kind, "points": points} | plain | rest


DOCUMENT = {
    "version": "3.3",
    "flags": {"rain": False, "wind": True},
    "checked": False,
    "description": "A yard",
    "tags": ["night"],
    "shapes": [
        shape("sofa", "polygon", 0, 0, 4, 0, 4, 4, group_id=0, flags={"old": True, "red": False}),
        shape("nose", "point", 21, 3, group_id=1),
        shape("man", "rectangle", 20, 1, 26, 1, 26, 9, 20, 9, group_id=1, attributes={"age": 30}),
        shape("hip", "point", 22.5, 8, group_id=1, difficult=True),
        shape("__ignore__", "polygon", 25, 15, 30, 15, 30, 20),
        shape("sofa", "polygon", 8, 8, 12, 8, 12, 12, group_id=0, description="Its arm", own=[1]),
        shape("crate", "cuboid", *[0] * 16),
        shape("car", "rotation", 10, 14, 13, 11, 15, 13, 12, 16, direction=5.4978),
    ],
    "imagePath": "a.jpg",
    "imageData": None,
    "imageHeight": 20,
    "imageWidth": 30,
}


def dataset(folder, document=DOCUMENT):
    return put(put_picture(folder / "a.jpg").with_suffix(".json"), document).parent


def written(folder):
    (file,) = folder.rglob("a.json")
    return json.loads(file.read_text())


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    with Project(tmp_path / "project") as project:
        import_into(project, [dataset(tmp_path / "set")])
        yield project


def edited(project, edit):
    page = project.picture_page(project.items()[0].id)
    project.save("Edit", edit(page, *page.objects[:3]))
    Export("labelme", out := project.folder.parent / "out").of_project(project)
    return written(out)


def test_groups_are_objects_and_keypoints_are_no_classes(tmp_path):
    labels, classes = only_labels(dataset(tmp_path)), only_set(tmp_path).classes
    assert kinds(labels) == [("man", "Keypoints"), ("sofa", "MultiPolygon"), ("car", "RotatedBox")]
    assert labels.objects[0].shape.rows.tolist() == [[21, 3, 2], [22.5, 8, 1]]
    assert (classes, labels.tags) == (("sofa", "man", "crate", "car"), ("wind", "night"))
    assert classes.skeletons == {"man": Skeleton(("nose", "hip"))}


@pytest.mark.parametrize("name", ["labelme", "x-anylabeling"])
def test_a_file_comes_back_as_it_went_in(project, tmp_path, name):
    Export(name, tmp_path / "direct").of_path(tmp_path / "set")
    Export(name, tmp_path / "stored").of_project(project)
    for folder in tmp_path / "direct", tmp_path / "stored":
        assert json.dumps(written(folder)) == json.dumps(DOCUMENT)


def test_a_picture_has_its_tags_and_its_description(project):
    (item,) = project.items()
    assert (item.tags, item.note) == (("night", "wind"), "A yard")


def test_an_edit_changes_only_that_object(project):
    def change(page, man, sofa, car):
        page = object_edits.move(page, [sofa.id, man.id], 1, 0)
        return object_edits.set_traits(page, [car.id], lambda t: t.with_attribute("new", True))

    expected = deepcopy(DOCUMENT)
    for index in 0, 1, 2, 3, 5:
        entry = expected["shapes"][index]
        entry["points"] = [[x + 1, y] for x, y in entry["points"]]
    expected["shapes"][-1]["flags"] = {"new": True}
    assert edited(project, change) == expected


def test_copies_get_groups_of_their_own(project, tmp_path):
    edited(project, lambda page, *objects: object_edits.paste(page, objects, 0.25))
    assert kinds(only_labels(tmp_path / "out")) == kinds(only_labels(tmp_path / "set")) * 2


def test_a_score_stays_until_its_object_is_accepted(tmp_path):
    document = DOCUMENT | {"shapes": [shape("car", "point", 3, 3, score=0.3123456789)]}
    (tmp_path / "project").mkdir()
    with Project(tmp_path / "project") as project:
        import_into(project, [dataset(tmp_path / "set", document)])
        Export("labelme", tmp_path / "before", unreviewed=True).of_project(project)
        project.accept(project.picture_page(project.items()[0].id), partial=False)
        Export("labelme", tmp_path / "after").of_project(project)
    assert written(tmp_path / "before") == document | {"unreviewed": True}
    assert written(tmp_path / "after")["shapes"][0]["score"] is None


@pytest.mark.parametrize(
    ("name", "own"),
    [("labelme", {"oriented_rectangle", "mask"}), ("x-anylabeling", {"rotation"})],
)
def test_each_program_gets_the_shapes_that_it_knows(tmp_path, name, own):
    triangle = Polygon(np.array([[1.0, 1], [8, 1], [1, 6]]))
    pose = Keypoints.of(np.array([[0, 0, 0], [2.5, 3, 1], [4, 4, 2]]), Box(triangle.bounds.corners))
    shapes = [pose, OutlinedKeypoints.joining(pose, triangle)]
    shapes += [MultiPolygon((triangle, triangle.moved(9, 0)))]
    shapes += [RotatedBox.about(np.array([9.0, 9]), np.array([8.0, 3]), -0.4)]
    classes = ClassList(["cat"], skeletons={"cat": Skeleton(("a", "b", "c"), ((0, 1),))})
    export(tmp_path, name, labelled(*(thing("cat", each) for each in (*shapes, RING))), classes)
    *objects, ring = only_labels(tmp_path).objects
    assert all(new.shape.equals(old) for new, old in zip(objects, shapes, strict=True))
    assert same_pixels(ring.shape, RING)
    assert only_set(tmp_path).classes.skeletons == classes.skeletons
    spelled = {each["shape_type"] for each in written(tmp_path)["shapes"]}
    assert spelled == {"polygon", "rectangle", "point"} | own
