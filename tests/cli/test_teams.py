from toy_teams import box, copy_of, label, pictures

from inkapp.project.project import Project
from inkapp.tasks.teams.merging import merge


def test_handing_back_warns_of_ones_own_unsigned_labels_and_can_sign_them(inkapp, tmp_path):
    with pictures(tmp_path / "ann") as ann, copy_of(ann, "owner"), copy_of(ann, "bo") as bo:
        label(ann, 1, "cat", box(0, 0))
        label(bo, 1, "dog", box(50, 50))
        merge(ann, [bo.folder])
    status, _, (warning,) = inkapp("hand-back", "ann", "-o", "done.inkapp")
    assert (status, "1 label with no name" in warning) == (0, True)
    inkapp("merge", "owner", "done.inkapp")
    assert inkapp("hand-back", "ann", "-o", "done.inkapp", "--author", "Ann")[::2] == (0, [])
    inkapp("merge", "owner", "done.inkapp")
    with Project(tmp_path / "owner") as owner:
        authors = {each.class_name: each.author for each in owner.any_page(1).objects}
    assert authors == {"cat": "Ann", "dog": ""}


def test_a_merge_names_the_class_settings_in_conflict(inkapp, tmp_path):
    with pictures(tmp_path / "owner") as owner:
        cat = owner.add_class("cat").id
        with copy_of(owner, "ann") as ann:
            ann.set_geometry(cat, "mask")
        owner.set_geometry(cat, "box")
    assert "Class cat, geometry: mine is box, theirs is mask." in inkapp("merge", "owner", "ann")[1]
    assert "Class" not in inkapp("merge", "owner", "ann", "--keep", "theirs")[1]
