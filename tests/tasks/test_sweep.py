"""Reading the labels of a whole folder."""

from pathlib import Path

import pytest
from toy_annotations import block, export, labelled, thing

from inkapp.project.items import Status
from inkapp.tasks.projects import loading
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.projects.sidecars import SidecarReader
from inkapp.tasks.projects.sweep import sweep

BARE = '<ink xmlns="http://www.w3.org/2003/InkML"><trace id="0">0 0, 9 9</trace>{}</ink>'
DASH = (
    '<traceGroup><annotation type="truth">{}</annotation><traceView traceDataRef="0"/></traceGroup>'
)


def write(path: Path, class_name=None):
    path.parent.mkdir(exist_ok=True)
    path.write_text(BARE.format(DASH.format(class_name) if class_name else ""))


def swept(folder):
    with open_project(folder).project as project:
        report = sweep(project, SidecarReader(project))
        pages = {each: project.any_page(each.id) for each in project.items()}
    labels = {item.name: [o.class_name for o in page.confirmed] for item, page in pages.items()}
    return labels, [*pages], report


def test_files_are_read_again_only_once_they_change(tmp_path, monkeypatch):
    write(tmp_path / "a.inkml")
    write(tmp_path / "b.inkml", "dash")
    assert swept(tmp_path)[0] == {"a.inkml": [], "b.inkml": ["dash"]}
    with monkeypatch.context() as patch:
        patch.delattr(loading, "read_source")
        swept(tmp_path)
    write(tmp_path / "a.inkml", "one")
    write(tmp_path / "b.inkml", "slash")
    assert swept(tmp_path)[0] == {"a.inkml": ["one"], "b.inkml": ["slash"]}


def test_a_bad_file_is_named_and_the_rest_are_read(tmp_path):
    (tmp_path / "a.inkml").write_text("<ink")
    write(tmp_path / "b.inkml", "dash")
    labels, _, report = swept(tmp_path)
    assert (labels["b.inkml"], ["a.inkml" in each for each in report.problems]) == (
        ["dash"],
        [True],
    )


def test_items_take_the_subset_of_their_folder(tmp_path):
    for name in "c.inkml", "train/a.inkml", "valid/b.inkml":
        write(tmp_path / name)
    assert {each.name: each.subset for each in swept(tmp_path)[1]} == {
        "c.inkml": None,
        "train/a.inkml": "train",
        "valid/b.inkml": "val",
    }


@pytest.mark.parametrize("format_name", ["coco", "yolo-boxes", "voc", "masks"])
def test_pictures_get_their_labels(tmp_path, format_name):
    cat = thing("cat", block(2, 2, 10, 10))
    export(tmp_path, format_name, {name: labelled(cat) for name in "abc"})
    labels, items, _ = swept(tmp_path)
    assert [each.status for each in items] == [Status.ACCEPTED] * 3
    assert all("cat" in each for each in labels.values())
