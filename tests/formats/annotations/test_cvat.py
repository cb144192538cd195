"""CVAT for images, in and out."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from inkapp.__main__ import main
from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.geometry import Box, Skeleton
from inkapp.project.edits import object_edits
from inkapp.project.objects import PictureObject
from inkapp.project.project import Project

PROJECT = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version>
<meta><project><id>7</id><name>Pets</name>
<tasks><task><id>1</id><subset>Train</subset></task><task><subset>Validation</subset></task></tasks>
<labels>
<label><name>night</name><type>tag</type></label>
<label><name>cat</name><color>#ff0000</color><type>any</type><attributes>
<attribute><name>age</name><input_type>number</input_type><values>0\n30\n1</values></attribute>
<attribute><name>tame</name><input_type>checkbox</input_type></attribute>
<attribute><name>chip</name><input_type>text</input_type></attribute>
<attribute><name>note</name><input_type>text</input_type></attribute>
<attribute><name>size</name><input_type>select</input_type><values>1\n2</values></attribute>
</attributes></label>
<label><name>bird</name><type>skeleton</type>
<svg>&lt;line data-type="edge" data-node-from="1" data-node-to="2"&gt;&lt;/line&gt;
&lt;circle data-node-id="1" data-label-name="tail"&gt;&lt;/circle&gt;
&lt;circle data-node-id="2" data-label-name="beak"&gt;&lt;/circle&gt;</svg></label>
<label><name>beak</name><type>points</type><parent>bird</parent></label>
<label><name>wing</name><type>points</type><parent>bird</parent></label>
<label><name>tail</name><type>points</type><parent>bird</parent></label>
</labels></project><dumped>today</dumped></meta>
<image id="41" name="a.png" subset="Train" task_id="1" width="80" height="60">
<box label="cat" source="manual" occluded="1" xtl="1.25" ytl="2.00" xbr="30.00" ybr="20.50"
 z_order="-1" group_id="3" id="99"><attribute name="note"></attribute>
<attribute name="age">3</attribute><attribute name="chip">12</attribute>
<attribute name="size">2</attribute><attribute name="tame">false</attribute></box>
<box label="cat" occluded="0" xtl="30.00" ytl="25.00" xbr="50.00" ybr="35.00" rotation="270.00"
 z_order="0"/>
<polygon label="cat" occluded="0" points="1.00,1.00;20.00,1.00;20.00,20.12" z_order="0"/>
<polyline label="cat" occluded="0" points="1.00,1.00;5.00,5.00;9.00,1.00" z_order="0"/>
<points label="cat" occluded="0" points="3.00,3.00;6.00,6.00" z_order="0"/>
<ellipse label="cat" occluded="0" cx="40.00" cy="30.00" rx="9.50" ry="4.00" rotation="33.30"
 z_order="0"/>
<ellipse label="cat" occluded="0" cx="40.00" cy="30.00" rx="5.00" ry="5.00" z_order="0"/>
<mask label="cat" occluded="0" rle="0, 4, 2" left="10" top="5" width="3" height="2" z_order="0"/>
<box label="bird" occluded="0" xtl="5.00" ytl="5.00" xbr="30.00" ybr="30.00" z_order="2"
 group_id="1"/><skeleton label="bird" source="manual" z_order="2" group_id="1">
<points label="beak" source="manual" outside="0" occluded="0" points="10.00,11.00"/>
<points label="wing" source="manual" outside="1" occluded="0" points="15.00,15.00"/>
<points label="tail" source="manual" outside="0" occluded="1" points="20.00,21.00"/></skeleton>
<tag label="night" source="manual"/><cuboid label="cat" xtl1="1"/>
</image>
<image id="5" name="a.png" subset="Validation" width="80" height="60" partial="1"/>
</annotations>"""


def dataset(folder, files, pictures=("a.png",)):
    for number, name in enumerate(pictures):
        (path := folder / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (80, 60), number).save(path)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def task(shapes, name="a.png"):
    image = f'<image id="0" name="{name}" width="80" height="60">{shapes}</image>'
    return f"<annotations><version>1.1</version>{image}</annotations>"


def read(folder):
    (found,) = find_annotations(folder)
    return [found.labels(picture) for picture in found.pictures]


def exported(source, output, *options):
    assert main(["export", str(source), "--format", "cvat", "-o", str(output), *options]) == 0
    return (output / "annotations.xml").read_text("utf-8")


def canonical(text):
    return ElementTree.canonicalize(text, strip_text=True).replace("><", ">\n<").splitlines()


@pytest.fixture
def pets(tmp_path):
    pictures = ("Train/a.png", "Validation/a.png")
    return dataset(tmp_path / "pets", {"annotations.xml": PROJECT}, pictures)


@pytest.fixture
def project(pets, tmp_path):
    assert main(["import", str(tmp_path / "project"), str(pets)]) == 0
    return tmp_path / "project"


def test_every_kind_of_shape_is_read(pets):
    train, val = read(pets)
    box, turned, *_, ellipse, circle, mask, bird = train.objects
    assert (train.subset, val.subset, train.tags, val.partial) == ("train", "val", ("night",), True)
    assert train.classes == ("cat", "bird")
    assert train.classes.skeletons == {"bird": Skeleton(("beak", "wing", "tail"), ((2, 0),))}
    assert train.losses == ("cuboid shapes",)
    assert repr(dict(box.traits.attributes)) == repr(
        {"age": 3, "chip": "12", "occluded": True, "size": "2", "tame": False}
    )
    assert turned.shape.points.round().tolist() == [[35, 40], [35, 20], [45, 20], [45, 40]]
    assert ellipse.shape.mask(train.frame).pixels.sum() == pytest.approx(np.pi * 38, rel=0.05)
    assert circle.shape.name == "circle"
    assert (mask.shape.bounds, mask.shape.pixels.tolist()) == ((10, 5, 13, 7), [[1] * 3, [1, 0, 0]])
    assert bird.shape.rows.tolist() == [[10, 11, 2], [15, 15, 0], [20, 21, 1]]
    assert bird.shape.box.points.tolist() == [[5, 5], [30, 30]]


@pytest.mark.parametrize("source", ["pets", "project"])
def test_a_project_comes_back_as_it_went_in(request, tmp_path, source):
    assert canonical(exported(request.getfixturevalue(source), tmp_path / "out")) == canonical(
        PROJECT
    )
    assert (tmp_path / "out/images/Validation/a.png").exists()


def test_edits_are_declared_and_change_nothing_else(project, tmp_path):
    with Project(project) as opened:
        page = opened.picture_page(opened.items()[0].id)
        page = object_edits.set_traits(
            page, [page.objects[0].id], lambda traits: traits.with_attribute("size", "3")
        )
        new = PictureObject("dog <&>", Box(np.array([[1.0, 1], [9, 9]])))
        opened.save("Edit", object_edits.add(page, new))
    lines = canonical(exported(project, tmp_path / "out"))
    assert {*canonical(PROJECT)} - {*lines} == {
        '<attribute name="size">2</attribute>',
        "2</values>",
    }
    assert read(tmp_path / "out")[0].objects[-1].class_name == "dog <&>"


def test_a_changed_skeleton_is_written_with_its_edges(project, tmp_path):
    skeleton = Skeleton(("tail", 'the "bill"'), ((0, 1),))
    with Project(project) as opened:
        opened.set_skeleton(opened.classes()[1].id, skeleton, [2, 0])
    exported(project, tmp_path / "out")
    train, _ = read(tmp_path / "out")
    assert train.classes.skeletons == {"bird": skeleton}
    assert train.objects[-1].shape.rows.tolist() == [[20, 21, 1], [10, 11, 2]]


def test_a_file_for_each_subset_makes_one_set(tmp_path):
    box = '<box label="cat" xtl="8" ytl="6" xbr="32" ybr="30"/>'
    files = {"train.xml": task(box, "frame_0"), "valid.xml": task("", "sub/b.png")}
    train, val = read(dataset(tmp_path, files, ("frame_0.png", "sub/b.png")))
    assert (train.subset, val.subset, val.objects) == ("train", "val", ())
    assert train.objects[0].shape.points.tolist() == [[8, 6], [32, 30]]


def test_a_score_makes_a_suggestion_unless_a_person_drew_the_shape(tmp_path):
    point = '<points label="a" source="{}" points="1,1"><attribute name="score">0.25</attribute>'
    shapes = "".join(f"{point.format(maker)}</points>" for maker in ("auto", "manual"))
    exported(dataset(tmp_path / "in", {"a.xml": task(shapes)}), tmp_path / "out", "--unreviewed")
    (labels,) = read(tmp_path / "out")
    assert [(each.is_confirmed, each.confidence) for each in labels.objects] == [(0, 0.25), (1, 1)]
    assert not labels.accepted


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<annotations><version>1.1</version><track/></annotations>", "CVAT for video"),
        (task("")[:-9], "not well-formed"),
        (task('<box label="a" xtl="1"/>'), "lacks 'ytl'"),
        (task('<polygon label="a" points="1,nan;2,2;3,1"/>'), "coordinate"),
        (task('<mask label="a" rle="1, 1" left="0" top="0" width="9" height="9"/>'), "add up"),
        (task('<mask label="a" rle="1" left="0" top="0" width="99999" height="99999"/>'), "size"),
        (task("", "gone.png"), "gone.png"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, cause):
    with pytest.raises(InkappError, match=cause):
        read(dataset(tmp_path, {"annotations.xml": text}))


@pytest.mark.parametrize("through", ["files", "sidecars", "import"])
def test_datasets_that_order_a_skeleton_differently_agree_by_name(tmp_path, through):
    places = {"head": 10, "tail": 20, "paw": 30}
    for name, order in (("a", ["head", "tail"]), ("b", ["paw", "tail", "head"])):
        points = "".join(f'<points label="{each}" points="{places[each]},5"/>' for each in order)
        text = task(f'<skeleton label="cat">{points}</skeleton>', f"{name}.png")
        dataset(tmp_path / "in" / name, {"annotations.xml": text}, [f"{name}.png"])
    Image.new("L", (80, 60), 99).save(tmp_path / "in/b/images/b.png")
    source = tmp_path / ("project" if through == "import" else "in")
    if through != "files":
        assert main(["import", str(source), str(tmp_path / "in")]) == 0
    exported(source, tmp_path / "out")
    first, second = read(tmp_path / "out")
    assert first.classes.skeletons["cat"].names == (*places,)
    assert [each.objects[0].shape.points[:, 0].tolist() for each in (first, second)] == [
        [10, 20, 0],
        [10, 20, 30],
    ]
