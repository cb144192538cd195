from dataclasses import replace

import numpy as np
import pytest

from inkapp.formats.coco.categories import class_list
from inkapp.formats.exchange import BACKGROUND, PictureLabels
from inkapp.geometry import Bounds, Box, Line, Mask, Point, Polygon
from inkapp.project.class_geometry import REGION, VOTERS, geometries_of
from inkapp.project.edits import object_edits
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import PictureObject
from inkapp.project.picture_page import CARRY, DETECT, POINTED, SEGMENT
from inkapp.project.project import Project

CORNERS = np.array([[2.0, 2], [8, 8]])
BOX, MASK = Box(CORNERS), Mask.of(np.ones((6, 6), bool), 2, 2)
POLYGON = Polygon(np.array([[2.0, 2], [8, 2], [8, 8]]))


def thing(shape, **fields):
    return PictureObject("thing", shape, **fields)


@pytest.fixture
def pictured(tmp_path):
    with Project(tmp_path) as project:
        project.add_files(["a.png"], {"a.png": 1})
        project.imports.picture(1, 20, 20, "print")
        yield project


def draw(project, *objects):
    project.save("Draw", object_edits.add(project.picture_page(1), *objects))


@pytest.mark.parametrize(
    ("labels", "geometry"),
    [
        ([thing(BOX)], "box"),
        ([thing(POLYGON)], "polygon"),
        ([thing(MASK)], REGION),
        ([thing(MASK, proposer=SEGMENT)], REGION),
        ([thing(MASK, proposer=POINTED)], "mask"),
        ([thing(MASK, proposer=DETECT)], "mask"),
        ([thing(MASK, source={"coco": {"id": 1}})], "mask"),
        ([thing(POLYGON), thing(MASK, proposer=CARRY), thing(MASK, proposer=CARRY)], "polygon"),
        ([thing(Line(CORNERS))], REGION),
        ([thing(Point(CORNERS[:1]))], "point"),
        ([thing(MASK), thing(BOX), thing(BOX)], "box"),
        ([thing(BOX if n < VOTERS else MASK) for n in range(3 * VOTERS)], "box"),
    ],
)
def test_a_class_goes_by_its_labels_in_files_and_in_projects(pictured, labels, geometry):
    draw(pictured, *labels)
    assert geometries_of(labels, {}) == pictured.geometries() == {"thing": geometry}


def test_a_chosen_geometry_overrules_the_labels_until_it_is_undone(pictured):
    draw(pictured, thing(MASK))
    pictured.set_geometry(pictured.classes()[0].id, "box")
    assert pictured.geometries(["thing", "unknown"]) == {"thing": "box"}
    pictured.undo()
    assert pictured.geometries() == {"thing": REGION}


def test_the_labels_of_a_merged_class_count(pictured):
    draw(pictured, thing(BOX))
    pictured.merge_class(pictured.classes()[0].id, pictured.add_class("other").id)
    assert pictured.geometries() == {"other": "box"}


def test_a_model_of_regions_keeps_its_polygons_but_no_boxes(pictured):
    draw(pictured, thing(POLYGON), PictureObject("car", BOX))
    pictured.models.add_base(ModelRole.REGIONS, Making.FILE, b"model", ["thing", "car"])
    assert pictured.geometries() == {"thing": REGION, "car": "box"}


def test_coco_stuff_is_a_region(pictured):
    categories = [
        {"id": 1, "name": "sheep", "isthing": 1},
        {"id": 2, "name": "grass", "isthing": 0},
        {"id": 106, "name": "clouds", "supercategory": "sky"},
        {"id": 107, "name": "kite", "supercategory": "sports"},
    ]
    names = {str(each["id"]): each["name"] for each in categories}
    pictured.imports.classes(class_list(names, categories, [], {}))
    assert pictured.geometries() == {"grass": REGION, "clouds": REGION}


def test_each_role_learns_its_own_classes():
    grass = PictureObject("grass", Mask.of(np.ones((20, 20), bool)))
    sheep, car = PictureObject("sheep", MASK), PictureObject("car", BOX.moved(10, 10))
    labels = PictureLabels(Bounds(0, 0, 20, 20), (grass, sheep, car))
    labels = replace(labels, rejected=(grass, car))
    geometries = {"grass": REGION, "sheep": "mask", "car": "box"}
    objects = labels.for_role(ModelRole.OBJECTS, geometries)
    assert (objects.objects, objects.rejected) == ((sheep, car), (car,))
    ids = labels.for_role(ModelRole.REGIONS, geometries).class_ids([BACKGROUND, "grass"])
    assert (ids[4, 4], ids[14, 14]) == (0, 1)
