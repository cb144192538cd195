"""Label files and files of suggestions, as the window meets them."""

import json
from pathlib import Path
from shutil import make_archive

import pytest
from toy_annotations import block, export, labelled, put, thing

from inkapp.__main__ import main
from inkapp.formats.ink.files import read_ink_labels
from inkapp.formats.review import scored
from inkapp.gui.commands.table import Command
from inkapp.project.items import Status

SAMPLE = Path(__file__).parents[2] / "datasets" / "sample"
CAT = thing("cat", block(2, 2, 10, 10))


@pytest.fixture
def dataset(tmp_path):
    export(tmp_path / "set", "yolo-boxes", {name: labelled(CAT) for name in "abcde"})
    return tmp_path / "set"


def annotations(folder):
    (index,) = folder.glob("annotations/*.json")
    return json.loads(index.read_text())["annotations"]


@pytest.mark.parametrize("opened", [".", "images/a.jpg"])
def test_a_picture_never_shows_without_its_labels(user, dataset, tmp_path, opened):
    user.start_opening(dataset / opened)
    user.wait(lambda: user.page)
    assert [each.class_name for each in user.page.confirmed] == ["cat"]
    user.press("Return")
    user.export("coco", tmp_path / "out")
    assert len(annotations(tmp_path / "out")) == 5


def test_the_counts_come_right_with_no_click(user, dataset):
    user.open(dataset)
    user.wait(lambda: user.items.count(Status.ACCEPTED) == 5)
    user.wait_until_idle()
    assert (user.notice, user.can(Command.UNDO)) == ("", False)


def test_labelled_ink_is_counted_however_much_unlabelled_ink_comes_first(user, folder):
    for number in range(30):
        (folder / f"b{number}.inkml").write_bytes((folder / "b.inkml").read_bytes())
    for name in "de":
        (folder / f"{name}.inkml").write_bytes((folder / "a.inkml").read_bytes())
    user.start_opening(folder)
    user.wait(lambda: user.has_project and user.items.tally != "Reading labels…")
    assert user.items.tally == f"3 of {len(user.items)} accepted"


def test_a_zip_opens_as_a_project(user, dataset, tmp_path):
    user.open(Path(make_archive(str(tmp_path / "cats"), "zip", dataset)))
    user.wait(lambda: user.items.count(Status.ACCEPTED) == 5)
    assert user.folder == tmp_path / "cats"


def test_a_file_that_cannot_be_read_is_said_and_stops_enter(user, dataset):
    put(dataset / "labels/a.txt", "0 broken")
    user.open(dataset)
    user.wait(lambda: user.page and "a.txt" in user.notice)
    user.press("Return")
    assert ("a.txt" in user.advice, user.stored().accepted) == (True, False)
    user.choose(Command.ACCEPT_COMPLETE)
    assert user.items[1].status is Status.ACCEPTED


def test_predictions_are_reviewed_most_doubtful_first(user, tmp_path):
    scores = {"a": 0.9, "b": 0.02, "c": 0.5}
    items = {name: labelled(scored(CAT, score), accepted=False) for name, score in scores.items()}
    export(tmp_path / "set", "coco", items)
    user.open(tmp_path / "set")
    user.wait(lambda: user.page and all(user.items[item].doubt for item in (1, 2, 3)))
    assert [each.confidence for each in user.page.suggested] == [0.9]
    user.items.sort_by_doubt()
    user.wait(lambda: [Path(name).stem for name in user.items.names] == ["b", "c", "a"])
    user.press("Return")
    user.export("coco", tmp_path / "out")
    assert ["score" in each for each in annotations(tmp_path / "out")] == [False]
    assert "Awaiting review: 2 pictures" in user.notice


def test_the_output_of_label_is_reviewed_and_exported(user, tmp_path):
    assert main(["label", str(SAMPLE), "-o", str(tmp_path / "ink")]) == 0
    user.open(tmp_path / "ink")
    user.settle()
    name, count = user.item_name, len(user.page.suggested)
    assert (count > 0, user.page.confirmed, user.page.links) == (True, (), ())
    user.press("Return")
    user.export("inkml", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").glob("*.inkml")] == [name]
    labels = read_ink_labels(tmp_path / "out" / name)
    assert (labels.accepted, len(labels.objects)) == (True, count)


def test_a_tidied_drawing_is_a_diagram_without_being_accepted(reviewing, tmp_path):
    user = reviewing
    user.choose(Command.TIDY)
    user.wait_for_job()
    user.wait(lambda: any(each.curves for each in user.page.suggested))
    user.export("svg", tmp_path / "out")
    assert (user.page.confirmed, (tmp_path / "out/b.svg").exists()) == ((), True)
