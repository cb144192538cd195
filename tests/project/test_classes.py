import pytest
from project.toy_pages import C, D, answered, box

from inkapp import InkappError
from inkapp.project.edits import hint_edits, symbol_edits
from inkapp.project.items import Kind
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import PictureObject
from inkapp.project.page import Request
from inkapp.project.picture_page import Hint


def names(project):
    return [each.name for each in project.classes()]


def test_a_rename_reaches_symbols_and_keeps_the_id(project, page):
    (box,) = project.classes()
    project.rename_class(box.id, "process")
    project.imports.classes(["box"])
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


def test_a_suggested_class_is_listed_only_while_it_is_confirmed(project, page):
    page = answered(project, page)
    assert (names(project), [each.name for each in page.classes]) == (["box"], ["box", "line"])
    project.accept(page)
    assert names(project) == ["box", "line"]
    project.undo()
    assert names(project) == ["box"]


def test_a_models_classes_are_offered_for_its_kind_of_item_while_it_is_in_use(project, page):
    project.models.offer_classes(ModelRole.SYMBOLS, None, ["arrow"])
    assert [each.name for each in project.refreshed(page).classes] == ["box", "arrow"]
    assert names(project) == [each.name for each in project.classes_for(Kind.IMAGE)] == ["box"]
    project.models.add_base(ModelRole.SYMBOLS, Making.EMPTY, b"")
    assert [each.name for each in project.refreshed(page).classes] == ["box"]


def test_classes_are_numbered_as_they_are_listed_and_keep_their_places(project):
    project.models.offer_classes(ModelRole.SYMBOLS, None, ["a", "b"])
    a, _ = project.classes_for(Kind.INK)
    project.add_class("b")
    project.merge_class(project.add_class("c").id, a.id)
    project.add_class("d")
    assert names(project) == ["b", "a", "d"]


def test_a_rejection_follows_the_name_of_its_class(project, page):
    page = project.save("Reject", symbol_edits.reject(answered(project, page), [C, D]))
    project.rename_class(page.classes[1].id, "rule")
    assert {each.class_name for each in project.refreshed(page).rejected} == {"rule"}


def test_a_class_that_is_asked_for_cannot_be_removed(project, picture):
    project.save("Ask", hint_edits.ask(picture, Request("clean", "ink")))
    assert project.remove_unused_classes(["ink"]) == 0


def test_a_hint_keeps_a_class_listed_when_its_last_label_goes(project, picture):
    project.add_class("coin")
    project.imports.objects(picture.item, [PictureObject("coin", box(0, 0))], ())
    project.undo()
    page = project.save("Hint", hint_edits.add(project.refreshed(picture), Hint("coin", box(0, 0))))
    project.save("Delete", page.with_objects(()))
    assert names(project) == ["coin"]


@pytest.mark.parametrize("imported", [False, True])
def test_redoing_a_rename_makes_no_second_class_of_one_name(project, page, imported):
    project.rename_class(project.classes()[0].id, "line")
    project.undo()
    project.models.offer_classes(ModelRole.SYMBOLS, None, ["line"])
    project.imports.classes(["line"] * imported)
    project.redo()
    assert names(project) == [each.name for each in project.page(page.item).classes] == ["line"]
