"""Finishing a picture by hand, and what objects of any kind have in common."""

import pytest
from gui.driver import SHIFT, box, covers, line

from inkapp.project.objects import Traits


def points(user):
    return user.stored().confirmed[-1].shape.points.round().tolist()


def pixels(user):
    page = user.stored()
    return page.confirmed[-1].shape.over(page.frame)


def test_brush_fill_and_eraser_shape_one_mask(viewing, device):
    viewing.press("B")
    viewing.drag(box(50, 50, 150, 150), device=device)
    assert pixels(viewing)[[50, 100], 100].tolist() == [True, False]
    viewing.press("Shift+B")
    viewing.click((100, 100), device=device)
    viewing.wait(lambda: pixels(viewing)[55:145, 55:145].all())
    viewing.press("E")
    viewing.drag(line((100, 20), (100, 180)), device=device)
    assert not pixels(viewing)[:, 100].any()
    assert len(viewing.stored().confirmed) == 1
    for key, count in (("Shift+G", 2), ("G", 1)):
        viewing.press("Ctrl+A", key)
        viewing.wait(lambda count=count: len(viewing.page.confirmed) == count)


def test_the_brush_finishes_a_suggestion(viewing):
    viewing.drag(line((80, 180), (240, 180)))
    viewing.settle_picture()
    viewing.press("B")
    viewing.drag(line((20, 20), (70, 165)))
    assert not viewing.stored().hints
    assert pixels(viewing)[[20, 165], [20, 250]].all()


def test_a_polygon_is_clicked_and_reshaped(viewing, device):
    viewing.press("O")
    for corner in ((20, 20), (120, 20), (200, 200)):
        viewing.click(corner, device=device)
    viewing.press("Ctrl+Z")
    for corner in ((120, 120), (20, 20)):
        viewing.click(corner, device=device)
    assert points(viewing) == [[20, 20], [120, 20], [120, 120]]
    viewing.drag(line((70, 70), (20, 120)), device=device)
    viewing.drag(line((120, 20), (150, -30)), device=device)
    viewing.click((20, 20), device=device, modifiers=SHIFT)
    assert points(viewing) == [[20, 120], [150, 0], [120, 120]]


def test_a_polygon_is_traced(viewing, device):
    viewing.press("O")
    viewing.drag(box(40, 40, 120, 120), device=device)
    assert covers(viewing.page, *viewing.stored().confirmed, (40, 40, 120, 120))


def test_a_box_is_dragged_resized_and_moved(viewing, device):
    viewing.press("R")
    viewing.drag(line((120, 120), (40, 40)), device=device)
    viewing.drag(line((120, 40), (140, 30)), device=device)
    assert points(viewing) == [[40, 30], [140, 120]]
    viewing.press("V")
    viewing.drag(line((80, 80), (90, 100)), device=device)
    assert points(viewing) == [[50, 50], [150, 140]]


def test_a_point_is_placed_dragged_and_deleted(viewing, device):
    viewing.press(".")
    viewing.click((30, 30), device=device)
    viewing.drag(line((30, 30), (60, 70)), device=device)
    assert points(viewing) == [[60, 70]]
    viewing.press("V", "Esc")
    viewing.drag(line((10, 10), (100, 100)), device=device)
    viewing.press("Del")
    assert not viewing.stored().confirmed


@pytest.fixture(params=["picture", "drawing"])
def selected(request):
    """The window with one confirmed object selected."""
    user = request.getfixturevalue("viewing" if request.param == "picture" else "labelled")
    if request.param == "picture":
        user.press("B")
        user.drag(line((50, 50), (150, 50)))
    else:
        user.click((100, 0))
    return user


@pytest.mark.parametrize(("key", "trait"), [("H", "hidden"), ("L", "locked")])
def test_hidden_and_locked_objects_resist_edits(selected, key, trait):
    count = len(selected.page.confirmed)
    selected.press(key, "Del")
    assert trait in selected.advice
    assert Traits(**{trait: True}) in [each.traits for each in selected.stored().confirmed]
    selected.press(key, "Del")
    assert len(selected.stored().confirmed) == count - 1


@pytest.mark.parametrize(
    ("typed", "value", "shown"),
    [
        (["3"], 3, "3"),
        (["false"], False, "false"),
        (["007"], "007", "007"),
        (['"3"'], "3", '"3"'),
        (["1.5", "2"], 2.0, "2.0"),
        (["B2", "12"], "12", '"12"'),
    ],
)
def test_an_attribute_has_a_type_which_edits_keep(selected, typed, value, shown):
    for text in typed:
        selected.press("I")
        selected.answer(f"a = {text}")
    (pair,) = (pair for each in selected.stored().confirmed for pair in each.traits.attributes)
    assert (repr(pair[1]), selected.objects.attributes) == (repr(value), f"a = {shown}")


def test_a_copy_takes_its_attributes_to_another_item(selected):
    selected.press("I")
    selected.answer("note = <i>a=b")
    assert selected.objects.attributes == "note = <i>a=b"
    selected.press("Ctrl+C", "Ctrl+V")
    described = [each for each in selected.stored().confirmed if each.traits.attributes]
    assert len(described) == 2
    selected.go_to(other_item(selected))
    selected.wait(lambda: selected.page)
    selected.press("Ctrl+V")
    (copy,) = selected.stored().confirmed
    assert copy.traits.attributes == (("note", "<i>a=b"),)


def other_item(user):
    if len(user.items) == 1:
        user.add_page()
    return user.items.at(1).id


def test_tags_are_stored_and_found(viewing):
    viewing.press("Ctrl+T")
    viewing.answer("night, blurred,")
    with viewing.store() as project:
        assert project.items()[0].tags == ("blurred", "night")
    viewing.items.search("NIGHT")
    assert len(viewing.items) == 1


def test_masks_are_tinted_unless_outlined_or_hidden_and_follow_the_view(viewing):
    bare = viewing.colour_at((80.5, 80.5))
    viewing.press("B")
    viewing.drag(line((60, 80), (100, 80)))
    assert viewing.colour_at((80.5, 80.5)).blue() > bare.blue() + 30
    for key in ("Shift+O", "T", "H"):
        viewing.press(key)
        assert viewing.colour_at((80.5, 80.5)) == bare
        viewing.press(key)
    viewing.zoom_at((80, 80), 9)
    viewing.wait(lambda: viewing.is_sharp)
    sharpened = viewing.look()
    assert viewing.look_afresh() == sharpened
