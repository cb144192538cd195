"""Filtering and editing items, organising classes, attributes and authors, in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from inkapp.gui.commands.table import Command

from .driver import box

CONTROL = Qt.KeyboardModifier.ControlModifier


def draw_box(user, left=40):
    user.press("R")
    user.drag(box(left, 40, left + 80, 120)[:21])
    return user.settle_picture()


@pytest.fixture
def herding(viewing):
    """The window on picture `a`, with a sheep that is selected. The class cow comes second."""
    for name in ("sheep", "cow"):
        viewing.press("N")
        viewing.answer(name)
    viewing.press("1")
    draw_box(viewing)
    viewing.objects.click(0)
    return viewing


def test_the_name_is_asked_for_once_and_signs_labels_from_the_start(herding):
    canvas = herding.canvas.geometry()
    herding.give_name("Ann")
    assert herding.objects.author.startswith("By Ann, ")
    assert herding.canvas.geometry() == canvas
    herding.reopen()
    herding.settle_picture()
    assert not herding.is_asked_for_name
    herding.choose(Command.SET_AUTHOR)
    herding.answer("Bo")
    assert [each.author for each in draw_box(herding, 200).objects] == ["Ann", "Bo"]


def test_a_name_may_be_declined(herding):
    herding.give_name("")
    herding.reopen()
    assert not herding.is_asked_for_name
    assert herding.settle_picture().objects[0].author == ""


def test_the_list_is_searched_and_filtered_by_what_items_hold(herding):
    items = herding.items
    herding.give_name("Ann")
    items.search("sheep")
    assert items.names == ["a.png"]
    items.search("")
    items.filter_by("Class", "cow")
    assert (items.names, items.conditions) == ([], ["Class: cow"])
    items.filter_by("Class", "sheep")
    items.filter_by("Author", "Ann")
    assert (items.names, items.conditions) == (["a.png"], ["Class: cow, sheep", "Author: Ann"])
    items.filter_by("Confidence", "Under 80%")
    assert items.names == []


def test_a_thumbnail_follows_the_labels(labelled):
    def is_red(pixel):
        return (colour := QColor(pixel)).red() > 240 and colour.green() < 160

    labelled.classes.click(0)
    labelled.choose(Command.RECOLOUR_CLASS)
    labelled.choose_colour("#ff0000")
    labelled.wait(lambda: any(map(is_red, labelled.items.thumbnail_colours(0))))
    labelled.press("Ctrl+A", "Del")
    labelled.wait(lambda: not any(map(is_red, labelled.items.thumbnail_colours(0))))


def test_several_items_are_edited_as_one_step_and_stay_selected(reviewing):
    items = reviewing.items
    items.click(2, CONTROL)
    for command, text in {Command.TAG: "night", Command.SET_SUBSET: "val"}.items():
        reviewing.choose(command)
        reviewing.answer(text)
        items.settle()
    assert [(items.at(n).tags, items.at(n).subset) for n in range(3)] == [
        *(((), None), (("night",), "val"), (("night",), "val"))
    ]
    reviewing.choose(Command.RENAME_ITEMS)
    reviewing.answer("late")
    items.settle()
    assert items.selected == ["late-1", "late-2"]
    reviewing.press("Ctrl+Z")
    items.settle()
    assert items.selected == ["b.inkml", "c.inkml"]


def test_removed_items_leave_the_list_and_can_be_brought_back(viewing):
    items = viewing.items
    viewing.choose(Command.REMOVE_ITEMS)
    items.settle()
    assert (items.names, viewing.item_name) == (["b.png"], "b.png")
    viewing.choose(Command.REMOVE_ITEMS)
    items.settle()
    assert (items.names, viewing.item) == ([], None)
    viewing.press("Ctrl+Z")
    items.settle()
    assert (items.names, viewing.item_name) == (["b.png"], "b.png")
    viewing.reopen()
    items.show_only("Removed")
    items.click(0)
    viewing.choose(Command.RESTORE_ITEMS)
    items.show_only("All items")
    assert items.names == ["a.png", "b.png"]


def test_removing_all_that_was_found_opens_another_item(viewing):
    viewing.items.search("a.png")
    viewing.choose(Command.REMOVE_ITEMS)
    viewing.items.settle()
    assert (viewing.items.names, viewing.item_name) == ([], "b.png")


def test_attributes_are_checkboxes_and_menus(herding):
    herding.choose(Command.DEFINE_ATTRIBUTES)
    assert "no choices" in herding.classes.define_attributes(("pose", "Menu", ""))
    rows = (
        ("pose", "Menu", "lying, standing"),
        ("shorn", "Checkbox", ""),
        ("age", "Whole number", ""),
    )
    assert not herding.classes.define_attributes(*rows)
    herding.objects.field("shorn").click()
    herding.objects.field("pose").setFocus()
    herding.press("Down")
    for text in ("old", "3"):
        herding.objects.field("age").setFocus()
        herding.objects.field("age").selectAll()
        herding.answer(text)
        assert text == "3" or "whole number" in herding.advice
    (sheep,) = herding.stored().objects
    assert sheep.traits.attributes == (("age", 3), ("pose", "lying"), ("shorn", True))
    assert not herding.stored().accepted
    herding.press("Ctrl+Z", "Ctrl+Z")
    assert herding.objects.field("pose").currentText() == "Not set"


def test_many_attributes_do_not_enlarge_the_window(herding):
    size = herding.window.size()
    herding.choose(Command.DEFINE_ATTRIBUTES)
    herding.classes.define_attributes(*((f"field {n}", "Text", "") for n in range(20)))
    herding.wait(herding.objects.field("field 0").isVisible)
    assert herding.window.minimumSizeHint().height() <= size.height()


def test_classes_are_moved_keyed_hidden_and_deleted(herding):
    herding.press("Esc")
    herding.classes.click(1)
    herding.press("Alt+Up")
    assert herding.classes.shortcuts == [("1", "cow"), ("2", "sheep")]
    herding.classes.click(1)
    herding.choose(Command.SET_KEY)
    herding.answer("7")
    herding.press("1", "7")
    assert herding.classes.highlighted == "sheep"
    labelled = herding.colour_at((80, 80))
    herding.choose(Command.HIDE_CLASS)
    assert herding.colour_at((80, 80)) != labelled
    herding.choose(Command.DELETE_CLASS)
    herding.wait_for_job()
    assert (herding.classes.shortcuts, herding.page.objects) == ([("1", "cow")], ())
    herding.press("Ctrl+Z", "Ctrl+Z")
    assert herding.colour_at((80, 80)) == labelled


def test_a_project_takes_the_classes_of_another(herding, trays):
    first = herding.folder
    herding.open(trays)
    herding.settle_picture()
    herding.choose(Command.TAKE_CLASSES)
    herding.choose_path(first)
    herding.wait_for_job()
    assert herding.classes.shortcuts == [("1", "sheep"), ("2", "cow")]
