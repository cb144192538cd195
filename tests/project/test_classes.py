import pytest

from inkapp import InkappError


def names(project):
    return [each.name for each in project.classes()]


def test_a_rename_reaches_symbols_and_keeps_the_id(project, page):
    (box,) = project.classes()
    project.rename_class(box.id, "process")
    project.ensure_classes(["box"])
    assert [(each.id, each.name) for each in project.classes()] == [(box.id, "process")]
    assert project.page(page.item).confirmed[0].class_name == "process"
    assert project.current_names(["box", "other"]) == {"box": "process", "other": "other"}


def test_a_merge_can_be_undone(project, page):
    (box,) = project.classes()
    project.merge_class(box.id, project.add_class("node").id)
    assert names(project) == ["node"]
    assert project.page(page.item).confirmed[0].class_name == "node"
    project.undo()
    assert names(project) == ["box", "node"]
    assert project.page(page.item).confirmed[0].class_name == "box"


def test_an_id_is_never_given_to_another_class(project):
    first = project.add_class("a")
    project.undo()
    assert project.add_class("b").id != first.id
    assert names(project) == ["b"]


def test_an_old_name_is_taken_over_only_while_the_new_class_exists(project):
    project.rename_class(project.add_class("arrow").id, "edge")
    project.add_class("arrow")
    assert project.current_names(["arrow"]) == {"arrow": "arrow"}
    project.undo()
    assert project.current_names(["arrow"]) == {"arrow": "edge"}


def test_recolouring(project):
    project.recolour_class(project.add_class("a").id, "#AABBCC")
    assert project.classes()[0].colour == "#aabbcc"


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda project, _: project.add_class(" a "), "already a class"),
        (lambda project, a: project.rename_class(a, "two\nlines"), "one line"),
        (lambda project, a: project.recolour_class(a, "red"), "not a colour"),
        (lambda project, a: project.merge_class(a, a), "into itself"),
    ],
)
def test_a_bad_class_edit_is_refused(project, edit, reason):
    added = project.add_class("a")
    with pytest.raises(InkappError, match=reason):
        edit(project, added.id)
    assert project.classes() == (added,)
