"""Labels that lie beside a project's pictures."""

import json
import shutil
from pathlib import Path

import pytest
from toy_annotations import CLASSES, block, export, labelled, put, put_picture, thing

from inkapp.errors import InkappError
from inkapp.formats.annotations import finding
from inkapp.formats.masks.objects import suggested_mask
from inkapp.formats.review import scored
from inkapp.project.edits import review
from inkapp.project.items import Status
from inkapp.tasks.datasets.dataset import project_dataset
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.projects.sidecars import SidecarReader

FORMATS = ["coco", "yolo", "yolo-boxes", "voc", "labelme", "masks"]
CAT, DOG = thing("cat", block(2, 2, 10, 10)), thing("dog", block(15, 5, 25, 15))


def sweep(folder):
    """Open a project as the window does, and give each picture's status and classes."""
    with open_project(folder).project as project:
        SidecarReader(project).bring_all()
        return [
            (item.status, [each.class_name for each in project.picture_page(item.id).shown])
            for item in project.items()
        ]


def exported(project, folder):
    report = Export("coco", folder).of_project(project)
    (index,) = folder.glob("annotations/*.json")
    written = json.loads(index.read_text())
    names = {each["id"]: each["name"] for each in written["categories"]}
    return [names[each["category_id"]] for each in written["annotations"]], report


@pytest.fixture
def folder(tmp_path):
    export(tmp_path / "set", "yolo-boxes", {"a": labelled(CAT), "b": labelled(DOG)})
    return tmp_path / "set"


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("opened", ["dataset", "folder of pictures", "picture"])
def test_a_picture_has_its_labels_once_it_is_loaded(tmp_path, name, opened):
    export(tmp_path / "set", name, {("a", "val"): labelled(DOG), ("b", "train"): labelled(CAT)})
    (picture,) = (tmp_path / "set").rglob("a.jpg")
    paths = {"dataset": tmp_path / "set", "folder of pictures": picture.parent, "picture": picture}
    with open_project(paths[opened]).project as project:
        (item,) = (each.id for each in project.items() if each.path.endswith("a.jpg"))
        PictureCache(project).get(item)
        page = project.picture_page(item)
        assert (page.accepted, [each.class_name for each in page.confirmed]) == (True, ["dog"])
        assert [each.name for each in project.classes()] == ["cat", "dog", "owl"]


def test_one_picture_is_opened_without_searching_all_that_lies_below_it(tmp_path):
    put(tmp_path / "projects/old/instances.json", "{")
    with open_project(put_picture(tmp_path / "a.jpg")).project as project:
        assert SidecarReader(project).bring_all().done == 0


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_changes_or_appears_is_picked_up(tmp_path, name):
    export(tmp_path, name, {"a": labelled(CAT)})
    (picture,) = tmp_path.rglob("a.jpg")
    shutil.copy(picture, picture.with_stem("b"))
    assert sweep(tmp_path) == [(Status.ACCEPTED, ["cat"]), (Status.NEW, [])]
    export(tmp_path, name, {"a": labelled(DOG), "b": labelled(CAT)})
    assert sweep(tmp_path) == [(Status.ACCEPTED, ["dog"]), (Status.ACCEPTED, ["cat"])]


def test_files_that_are_as_they_were_are_not_searched_again(folder, monkeypatch):
    first = sweep(folder)
    monkeypatch.delattr(finding, "find_annotations")
    assert sweep(folder) == first


def test_labels_outlast_their_file_and_keep_their_ids_when_another_changes(folder):
    sweep(folder)
    with open_project(folder).project as project:
        before = [project.picture_page(item).objects[0].id for item in (1, 2)]
    (folder / "labels/a.txt").unlink()
    sweep(folder)
    with open_project(folder).project as project:
        assert [project.picture_page(item).objects[0].id for item in (1, 2)] == before


def test_a_picture_that_comes_back_gets_its_labels(folder):
    (folder / "labels/b.txt").rename(folder / "b.kept")
    sweep(folder)
    (folder / "b.kept").rename(folder / "labels/b.txt")
    (folder / "images/b.jpg").rename(folder / "b.kept")
    assert len(sweep(folder)) == 1
    (folder / "b.kept").rename(folder / "images/b.jpg")
    assert sweep(folder)[1] == (Status.ACCEPTED, ["dog"])


def test_a_changed_file_replaces_only_its_own_labels(folder):
    with open_project(folder).project as project:
        import_into(project, [folder])
        project.imports.objects(1, [thing("owl", block(0, 12, 5, 18))], ())
    put(folder / "labels/a.txt", "1 .5 .5 .2 .2")
    assert sweep(folder)[0] == (Status.ACCEPTED, ["owl", "dog"])


def test_the_users_work_is_kept_from_a_file_that_changes(folder):
    sweep(folder)
    with open_project(folder).project as project:
        page = project.picture_page(1)
        project.save("Delete", review.reject(page, [page.objects[0].id]))
    put(folder / "labels/a.txt", "1 .5 .5 .2 .2")
    assert sweep(folder)[0] == (Status.ACCEPTED, [])


def test_predictions_written_over_labels_leave_those_alone(folder):
    sweep(folder)
    put(folder / "labels/a.txt", "1 .8 .8 .1 .1 0.9")
    with open_project(folder).project as project:
        assert exported(project, folder / "out")[0] == ["cat", "dog"]
    assert sweep(folder)[0] == (Status.ACCEPTED, ["cat"])


@pytest.mark.parametrize(
    ("act", "status"),
    [
        (lambda project: project.item_edits.tag([1], ["dark"]), Status.ACCEPTED),
        (lambda project: project.skip(1), Status.SKIPPED),
        (lambda project: project.flag(1, "blurred"), Status.FLAGGED),
    ],
)
def test_tagging_skipping_or_flagging_does_not_block_labels(folder, act, status):
    with open_project(folder).project as project:
        act(project)
        names, _ = exported(project, folder / "out")
    assert sweep(folder)[0] == (status, ["cat"])
    assert names == (["cat", "dog"] if status is Status.ACCEPTED else ["dog"])


def test_an_export_does_not_wait_for_the_labels_to_be_read(folder):
    sweep(folder)
    put(folder / "labels/a.txt", "2 .5 .5 .2 .2")
    with open_project(folder).project as project:
        assert exported(project, folder / "out")[0] == ["owl", "dog"]


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("yolo", "labels/a.txt"),
        ("yolo", "data.yaml"),
        ("coco", "annotations/instances_default.json"),
    ],
)
def test_a_file_that_cannot_be_read_is_said_and_its_picture_is_not_taken_as_empty(
    tmp_path, name, file
):
    export(tmp_path, name, {"a": labelled(CAT), "b": labelled(DOG)})
    good = (tmp_path / file).read_bytes()
    put(tmp_path / file, "names: [0 broken")
    with open_project(tmp_path).project as project:
        assert str(Path(file)) in SidecarReader(project).bring_all().problems[0]
        with pytest.raises(InkappError, match=Path(file).name):
            project.accept(project.picture_page(1))
    put(tmp_path / file, good)
    assert sweep(tmp_path)[0] == (Status.ACCEPTED, ["cat"])


def test_a_picture_can_be_accepted_on_purpose_without_labels_that_cannot_be_read(folder):
    put(folder / "labels/a.txt", "0 broken")
    with open_project(folder).project as project:
        PictureCache(project).get(1)
        assert "a.txt" in exported(project, folder / "out")[1].problems[0]
        project.accept(project.picture_page(1), partial=False)
        assert exported(project, folder / "out")[1].done == 2


def test_a_label_file_with_no_picture_is_said(folder):
    (folder / "images/b.jpg").unlink()
    with open_project(folder).project as project:
        (problem,) = SidecarReader(project).bring_all().problems
    assert "b.txt" in problem


@pytest.mark.parametrize("name", FORMATS)
def test_predictions_await_review_and_bring_their_class_table(tmp_path, name):
    export(tmp_path, name, labelled(scored(DOG, 0.25), accepted=False))
    assert sweep(tmp_path) == [(Status.NEW, ["dog"])]
    with open_project(tmp_path).project as project:
        assert project.item(1).doubt == 0.75
        assert tuple(project.class_list()) == CLASSES


@pytest.mark.parametrize("name", [*FORMATS, "label-studio"])
@pytest.mark.parametrize("where", ["project", "elsewhere"])
def test_imported_predictions_keep_their_class_ids(tmp_path, name, where):
    (tmp_path / "project").mkdir()
    export(tmp_path / where, name, labelled(scored(DOG, 0.25), accepted=False))
    with open_project(tmp_path / "project").project as project:
        if where == "elsewhere":
            import_into(project, [tmp_path / where])
        assert project_dataset(project, unreviewed=False).classes == CLASSES


@pytest.mark.parametrize(
    ("name", "table"), [("labelme", "labels.txt"), ("label-studio", "label_config.xml")]
)
def test_predictions_without_a_table_bring_no_classes(tmp_path, name, table):
    export(tmp_path, name, labelled(scored(DOG, 0.25), accepted=False))
    (tmp_path / table).unlink()
    assert sweep(tmp_path) == [(Status.NEW, ["dog"])]
    with open_project(tmp_path).project as project:
        assert project.classes() == ()


def test_a_models_masks_among_the_pictures_are_suggestions_and_not_items(tmp_path):
    put_picture(tmp_path / "photos/a.jpg")
    put(tmp_path / "found/a.png", suggested_mask(labelled(CAT).labels, ["background", "cat"]))
    put(tmp_path / "found/classes.txt", "background\ncat")
    put(tmp_path / "found/inkapp-review.json", {"files": {}})
    assert sweep(tmp_path) == [(Status.NEW, ["cat"])]


def report_on_opening(folder):
    with open_project(folder).project as project:
        reader = SidecarReader(project)
        reader.bring(project.items()[-1].id)
        return reader.bring_all()


def test_a_yolo_picture_with_no_label_file_is_said_on_opening(folder):
    (folder / "labels/b.txt").unlink()
    (note,) = report_on_opening(folder).notes
    assert note.startswith("No label file, and so not labelled: 1 picture.")


def test_the_label_file_that_a_renamed_picture_left_is_no_problem(folder):
    sweep(folder)
    (picture,) = folder.glob("images/a.*")
    picture.rename(picture.with_stem("z"))
    report = report_on_opening(folder)
    assert (report.problems, report.notes) == ((), ())
