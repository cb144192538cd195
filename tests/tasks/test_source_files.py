"""Source files that move, change or go."""

import numpy as np
import pytest
from PIL import Image

from inkapp import InkappError
from inkapp.geometry import Box
from inkapp.project.edits import object_edits
from inkapp.project.objects import PictureObject
from inkapp.tasks.projects.files import find_mismatch, relink
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import Changes, load_page, open_project, rescan


def paint(path, grey, size=(20, 10)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, grey).save(path)
    return path


def label(project, item):
    load_picture(project, item)
    box = PictureObject("cat", Box(np.array([[1.0, 1], [5, 5]])))
    project.save("Box", object_edits.add(project.picture_page(item), box))


def paths(project):
    return {item.id: item.path for item in project.items()}


@pytest.fixture
def project(tmp_path):
    """Picture `a` is labelled, and `b` has never been read."""
    paint(tmp_path / "set/a.png", 1)
    paint(tmp_path / "set/b.png", 2)
    with open_project(tmp_path / "set").project as project:
        label(project, 1)
        yield project


def test_work_follows_a_renamed_file(project):
    (project.folder / "sub").mkdir()
    (project.folder / "a.png").rename(project.folder / "sub/z.png")
    (project.folder / "b.png").rename(project.folder / "sub/y.png")
    assert rescan(project) == Changes(added=1, moved=1, dropped=1)
    assert paths(project) == {1: "sub/z.png", 3: "sub/y.png"}
    assert rescan(project) == Changes()


def test_work_follows_a_renamed_file_that_is_opened_alone(write_ink):
    path = write_ink("a.inkml", None)
    with open_project(path).project as project:
        load_page(project, 1)
        project.flag(1, "mine")
    opened = open_project(path.rename(path.with_stem("b")))
    with opened.project as project:
        assert (opened.item, paths(project)) == (1, {1: "b.inkml"})


def test_identical_files_keep_to_their_names(project):
    paint(project.folder / "b.png", 1)
    label(project, 2)
    (project.folder / "sub").mkdir()
    for old, new in {"a.png": "sub/z.png", "b.png": "sub/b.png"}.items():
        (project.folder / old).rename(project.folder / new)
    rescan(project)
    assert paths(project) == {1: "sub/z.png", 2: "sub/b.png"}


def test_a_missing_file_is_named_and_all_is_as_before_when_it_returns(project, tmp_path):
    for name in ("a.png", "b.png"):
        (project.folder / name).rename(tmp_path / name)
    assert "Missing: a.png." in rescan(project).summary
    assert paths(project) == {1: "a.png"}
    assert find_mismatch(project, project.item(1)).fingerprint is None
    for name in ("a.png", "b.png"):
        (tmp_path / name).rename(project.folder / name)
    assert not rescan(project).summary
    assert paths(project) == {1: "a.png", 2: "b.png"}
    assert project.picture_page(1).confirmed


def test_a_changed_picture_is_reported_until_its_labels_are_kept(project):
    paint(project.folder / "a.png", 9)
    load_picture(project, 1)
    mismatch = find_mismatch(project, project.item(1))
    assert "a.png has changed" in mismatch.message
    project.sources.set_fingerprint(1, mismatch.fingerprint)
    assert find_mismatch(project, project.item(1)) is None


def test_relinking_takes_a_listed_file_unless_that_holds_work(project):
    (project.folder / "a.png").unlink()
    paint(project.folder / "c.png", 3)
    rescan(project)
    label(project, 3)
    with pytest.raises(InkappError, match="work of its own"):
        relink(project, project.item(1), project.folder / "c.png")
    relink(project, project.item(1), project.folder / "b.png")
    assert paths(project) == {1: "b.png", 3: "c.png"}
    assert project.add_page().name == "Page 1"


def test_relinking_copies_a_file_from_outside_if_it_fits(project, tmp_path):
    (project.folder / "a.png").unlink()
    with pytest.raises(InkappError, match="20 x 10"):
        relink(project, project.item(1), paint(tmp_path / "big.png", 1, (40, 20)))
    relink(project, project.item(1), found := paint(tmp_path / "found.png", 1))
    assert (project.folder / "a.png").read_bytes() == found.read_bytes()
    assert find_mismatch(project, project.item(1)) is None
