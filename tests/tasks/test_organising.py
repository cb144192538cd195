"""Items and classes are kept in order, and exports follow. No source file is ever changed."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from inkapp.__main__ import main
from inkapp.errors import InkappError
from inkapp.formats import inkml
from inkapp.geometry import Box
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.project.attributes import Attribute, AttributeType
from inkapp.project.edits import object_edits
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.objects import PictureObject, Traits
from inkapp.project.organising.keys import class_keys
from inkapp.project.project import Project
from inkapp.project.search.filters import Filter
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import load_page, open_project, rescan

ANIMALS = ("sheep", "cow", "goat")
POSE = Attribute("pose", AttributeType.CHOICE, ("lying", "1"))


def boxed(name, **attributes):
    shape = Box(np.array([[2.0, 2], [12, 12]]))
    return PictureObject(name, shape, traits=Traits(attributes=tuple(sorted(attributes.items()))))


def label(project, item, *objects):
    page = project.save("Box", object_edits.add(project.picture_page(item), *objects))
    return project.accept(page)


@pytest.fixture
def farm(tmp_path):
    """Pictures a, b and c, each with one animal that Ann has labelled."""
    folder = tmp_path / "farm"
    folder.mkdir()
    for shade, name in enumerate("abc"):
        Image.new("RGB", (20, 20), (50 * shade, 0, 0)).save(folder / f"{name}.png")
    with open_project(folder).project as project:
        project.author = "Ann"
        for item, name in enumerate(ANIMALS, 1):
            load_picture(project, item)
            label(project, item, boxed(name))
        yield project


@pytest.fixture
def sketches(tmp_path):
    """Three labelled drawings by one writer, none of which has been read."""
    folder = tmp_path / "sketches"
    folder.mkdir()
    for size, name in enumerate("abc", 1):
        stroke = Stroke(np.array([[0.0, 0], [size, 9], [9, 9]]))
        drawing = Drawing((stroke,), (Symbol("tick", (Piece(0, 0, 3),)),), "w1")
        (folder / f"{name}.inkml").write_bytes(inkml.serialise(drawing))
    with open_project(folder).project as project:
        yield project


@pytest.fixture
def export(tmp_path):
    folders = (tmp_path / f"out{number}" for number in range(99))

    def run(project, format_name="coco", **options):
        Export(format_name, folder := next(folders), **options).of_project(project)
        return folder

    return run


def coco(folder):
    return json.loads((folder / "annotations/instances_default.json").read_text())


def stems(folder, suffix):
    files = folder.rglob(f"*{suffix}")
    return sorted(p.relative_to(folder).with_suffix("").as_posix() for p in files)


def keys(project, kind=Kind.IMAGE):
    return {each.name: key for key, each in class_keys(project.classes_for(kind)).items()}


def ids(folder):
    return {each["name"]: each["id"] for each in coco(folder)["categories"]}


# Authors


def test_a_colleague_who_opens_the_project_is_not_the_author(farm):
    farm.close()
    with Project(farm.folder) as project:
        page = label(project, 1, boxed("cow"))
    assert [each.author for each in page.objects] == ["Ann", ""]


def test_hiding_a_label_does_not_make_one_its_author(farm):
    farm.author, page = "Bo", farm.picture_page(1)
    ids = [page.objects[0].id]
    page = farm.save("Hide", object_edits.set_traits(page, ids, lambda _: Traits(hidden=True)))
    assert page.objects[0].author == farm.picture_page(1).objects[0].author == "Ann"


def test_a_late_name_signs_what_was_labelled_before_it_through_undo_and_redo(farm):
    farm.author = ""
    label(farm, 1, boxed("cow"))
    farm.author = "Bo"
    farm.sign_earlier_work()
    farm.undo()
    farm.redo()
    assert [each.author for each in farm.picture_page(1).objects] == ["Ann", "Bo"]
    assert [*farm.search.items(Filter(authors={"Bo"}))] == [1]


@pytest.mark.parametrize("format_name", ["coco", "cvat", "labelme", "voc"])
def test_authors_leave_only_if_wanted_and_come_back_as_authors(farm, export, tmp_path, format_name):
    def says_ann(folder):
        return any(b"Ann<" in (d := p.read_bytes()) or b'"Ann"' in d for p in folder.rglob("*.*"))

    assert not says_ann(export(farm, format_name))
    signed = export(farm, format_name, authors=True)
    assert says_ann(signed)
    (tmp_path / "other").mkdir()
    with Project(tmp_path / "other") as other:
        import_into(other, [signed])
        (each,), (original,) = other.picture_page(1).objects, farm.picture_page(1).objects
        assert (each.author, each.edited, each.traits) == ("Ann", original.edited, Traits())
        assert not says_ann(export(other, format_name))


# Items


@pytest.mark.parametrize("format_name", ["coco", "cvat", "labelme", "voc", "yolo", "label-studio"])
def test_a_title_replaces_the_name_that_a_label_file_gave(farm, export, tmp_path, format_name):
    (tmp_path / "other").mkdir()
    with Project(tmp_path / "other") as other:
        import_into(other, [export(farm, format_name)])
        (first,) = (each for each in other.items() if each.export_name.stem == "a")
        other.item_edits.rename([first.id], "field")
        files = [path for path in export(other, format_name).rglob("*.*") if path.is_file()]
    assert {path.stem for path in files} & {"a", "field"} == {"field"}
    assert not any(f"a{first.export_name.suffix}".encode() in path.read_bytes() for path in files)


def test_exports_use_titles_and_the_files_keep_their_names(farm, export):
    farm.item_edits.rename([3, 1], "field")
    assert [each.name for each in farm.items()] == ["field-2", "b.png", "field-1"]
    assert [*farm.search.items(Filter(text="field-1"))] == [3]
    names = [each["file_name"] for each in coco(export(farm))["images"]]
    assert names == ["field-2.png", "b.png", "field-1.png"]
    assert stems(farm.folder, ".png") == ["a", "b", "c"]
    farm.undo()
    assert [each.name for each in farm.items()] == ["a.png", "b.png", "c.png"]


@pytest.mark.parametrize("title", ["../up", "a\nb", ".hidden", "x" * 300])
def test_a_title_must_do_as_a_file_name(farm, title):
    with pytest.raises(InkappError, match="name"):
        farm.item_edits.rename([1], title)


def test_a_removed_picture_stays_out_through_a_rescan_a_move_and_an_import(farm, export, tmp_path):
    whole = export(farm)
    farm.item_edits.remove([1, 2])
    (farm.folder / "a.png").rename(farm.folder / "moved.png")
    assert rescan(farm).added == 0
    assert "not brought back" in import_into(farm, [whole]).summary()
    assert [each.id for each in farm.items()] == [3]
    assert [each.item for each in farm.records.accepted(Kind.IMAGE)] == [3]
    assert stems(export(farm) / "images", ".png") == ["c"]
    assert [*farm.search.items(Filter(removed=True))] == [1, 2]
    farm.item_edits.restore([1])
    assert stems(export(farm) / "images", ".png") == ["c", "moved"]


def test_what_the_user_says_of_drawings_outlasts_reading_their_files(sketches, export):
    sketches.item_edits.remove([1])
    sketches.item_edits.set_subset([2, 3], "val")
    sketches.item_edits.set_writer([2, 3], "Cy")
    sketches.item_edits.tag([2, 3], ["neat"])
    rescan(sketches)
    assert load_page(sketches, 2).writer == "Cy"
    folder = export(sketches, "inkml")
    assert stems(folder, ".inkml") == ["val/b", "val/c"]
    assert all("Cy" in (t := p.read_text()) and "neat" in t for p in folder.rglob("*.inkml"))


# Classes


def test_keys_stay_put_when_classes_are_merged_or_deleted(farm):
    sheep, cow, goat = (each.id for each in farm.classes())
    farm.merge_class(sheep, goat, Kind.IMAGE)
    assert keys(farm) == {"cow": "2", "goat": "3"}
    farm.undo()
    farm.class_edits.delete(cow, Kind.IMAGE)
    assert keys(farm) == {"sheep": "1", "goat": "3"}
    farm.add_class("hen")
    assert keys(farm) == {"sheep": "1", "hen": "2", "goat": "3"}


def test_keys_stay_put_when_a_model_brings_other_classes(sketches):
    sketches.models.offer_classes(ModelRole.SYMBOLS, None, ["arrow", "process"])
    sketches.add_class("mine")
    sketches.models.offer_classes(ModelRole.SYMBOLS, None, ["plus", "process"])
    assert keys(sketches, Kind.INK) == {"plus": "1", "process": "2", "mine": "3"}


def test_keys_follow_the_order_unless_they_are_fixed_and_ids_stay(farm, export):
    sheep, _, goat = (each.id for each in farm.classes())
    farm.class_edits.set_key(sheep, "3", Kind.IMAGE)
    assert keys(farm) == {"goat": "1", "cow": "2", "sheep": "3"}
    farm.class_edits.move(goat, 0, Kind.IMAGE)
    assert [each.name for each in farm.picture_page(1).classes] == ["goat", "sheep", "cow"]
    assert keys(farm) == {"goat": "1", "cow": "2", "sheep": "3"}
    assert ids(export(farm)) == {"sheep": 1, "cow": 2, "goat": 3}


def test_a_fixed_id_holds_in_every_format_even_against_an_imported_one(farm, export, tmp_path):
    sheep, cow, _ = (each.id for each in farm.classes())
    farm.class_edits.set_id(sheep, 7)
    farm.class_edits.set_id(cow, 3)
    folder = export(farm)
    assert ids(folder) == {"goat": 2, "cow": 3, "sheep": 7}
    assert next(export(farm, "yolo").rglob("a.txt")).read_text().startswith("6 ")
    (tmp_path / "other").mkdir()
    with Project(tmp_path / "other") as other:
        import_into(other, [folder])
        other.class_edits.set_id(other.classes()[0].id, 7)
        assert ids(export(other))["goat"] == 7
        assert len({*ids(export(other)).values()}) == 3


def test_deleting_a_class_takes_its_labels_and_one_undo_brings_them_back(farm, export):
    before, editions = farm.picture_page(2).objects, farm.records.accepted(Kind.IMAGE)
    assert farm.class_edits.delete(farm.classes()[1].id, Kind.IMAGE) == 1
    assert ids(export(farm)) == {"sheep": 1, "goat": 3}
    assert not farm.picture_page(2).objects
    assert not len(farm.search.objects(Filter(classes={"cow"})))
    assert farm.records.accepted(Kind.IMAGE) != editions
    farm.undo()
    assert [each.id for each in farm.picture_page(2).objects] == [each.id for each in before]
    assert [*farm.search.items(Filter(text="cow"))] == [2]


def test_a_hidden_class_is_out_of_sight_and_reach_but_is_exported(farm, export):
    page = farm.picture_page(1)
    farm.class_edits.set_hidden(farm.classes()[0].id, True)
    page = farm.refreshed(page)
    assert page.objects[0].traits.is_invisible
    with pytest.raises(InkappError, match="Show its class"):
        object_edits.set_class(page, [page.objects[0].id], "cow")
    assert len(coco(export(farm))["annotations"]) == 3
    farm.undo()
    assert farm.refreshed(page).objects[0].traits == Traits()


def test_attributes_are_exported_with_the_types_that_their_class_defines(farm, export):
    label(farm, 1, boxed("sheep", pose=1, shorn="yes", weight=40))
    defined = [POSE, Attribute("shorn"), Attribute("weight", AttributeType.NUMBER)]
    farm.class_edits.set_attributes(farm.classes()[0].id, defined)
    values = coco(export(farm))["annotations"][1]["attributes"]
    assert json.dumps(values) == '{"pose": "1", "shorn": true, "weight": 40.0}'
    root = ElementTree.parse(export(farm, "cvat") / "annotations.xml")
    declared = {
        a.findtext("name"): a.findtext("input_type") for a in root.iterfind("meta//attribute")
    }
    assert declared == {"pose": "select", "shorn": "checkbox", "weight": "number"}


def test_the_classes_of_one_project_start_another(farm, tmp_path):
    sheep, cow, goat = (each.id for each in farm.classes())
    farm.class_edits.delete(cow, Kind.IMAGE)
    farm.class_edits.move(goat, 0, Kind.IMAGE)
    farm.class_edits.set_key(sheep, "9", Kind.IMAGE)
    farm.class_edits.set_attributes(sheep, [POSE])
    farm.recolour_class(goat, "#123456")
    for _ in range(2):
        assert main(["import", str(tmp_path / "new"), str(farm.folder), "--classes"]) == 0
    with Project(tmp_path / "new") as new:
        first, second = new.classes_for(Kind.IMAGE)
        assert (first.name, first.colour, first.geometry) == ("goat", "#123456", "box")
        assert second.attributes == (POSE,)
        assert keys(new) == keys(farm)
        assert [each if isinstance(each, str) else None for each in new.class_numbering()] == [
            *("sheep", None, "goat")
        ]
        assert not new.items()
