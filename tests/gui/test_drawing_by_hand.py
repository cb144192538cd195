"""Drawing one object after another: what is new, what is a touch-up, and which class it gets."""

import pytest
from gui.driver import RIGHT, SHIFT, box, covers, line

from inkapp.gui.commands.table import Command


def boxes(user):
    return [each.shape.points.round().ravel().tolist() for each in user.stored().confirmed]


def classes(user):
    return [each.class_name for each in user.stored().confirmed]


def outline(user, left, top, right, bottom, **how):
    for corner in ((left, top), (right, top), (right, bottom), (left, bottom), (left, top)):
        user.click(corner, **how)


@pytest.fixture
def boxing(viewing):
    """The window with the box tool, a box of `cat` just drawn, and the class `dog` too."""
    for name in ("cat", "dog"):
        viewing.press("N")
        viewing.answer(name)
    viewing.press("1", "R")
    viewing.drag(line((40, 40), (120, 120)))
    return viewing


@pytest.mark.parametrize(
    "second", [[120, 40, 200, 120], [123, 41, 130, 50], [120, 120, 200, 200], [120, 80, 200, 160]]
)
def test_a_box_begun_at_the_last_ones_handle_is_a_new_box(boxing, device, second):
    boxing.drag(line(second[:2], second[2:]), device=device)
    assert boxes(boxing) == [[40, 40, 120, 120], second]


def test_a_small_box_at_a_large_ones_handle_is_new_with_shift_or_if_its_size_is_usual(boxing):
    boxing.drag(line((120, 120), (130, 130)), modifiers=SHIFT)
    boxing.drag(line((200, 40), (280, 120)))
    boxing.drag(line((280, 120), (291, 129)))
    assert boxes(boxing)[1:] == [[120, 120, 130, 130], [200, 40, 280, 120], [280, 120, 291, 129]]


def test_a_polygon_begun_at_the_last_ones_corner_is_a_new_polygon(viewing, device):
    viewing.press("O")
    outline(viewing, 40, 40, 120, 120, device=device)
    outline(viewing, 120, 40, 200, 120, device=device)
    assert len(viewing.stored().confirmed) == 2


def test_a_new_class_is_in_hand_and_reclasses_nothing(boxing):
    boxing.press("N")
    boxing.answer("bird")
    boxing.drag(line((200, 40), (280, 120)))
    assert classes(boxing) == ["cat", "bird"]


def test_a_digit_reclasses_the_box_just_drawn(boxing):
    boxing.press("2")
    assert classes(boxing) == ["dog"]
    boxing.drag(line((200, 40), (280, 120)))
    assert classes(boxing) == ["dog", "dog"]


@pytest.mark.parametrize("how", ["pointer", "Esc"])
def test_after_moving_on_a_digit_is_for_the_next_box(boxing, device, how):
    assert "A digit reclasses" in boxing.advice
    boxing.send("move", (200, 40), device) if how == "pointer" else boxing.press(how)
    assert "A digit reclasses" not in boxing.advice
    boxing.press("2")
    boxing.drag(line((200, 40), (280, 120)), device=device)
    assert classes(boxing) == ["cat", "dog"]


@pytest.fixture(params=["mask", "polygon"])
def square(viewing, request):
    """The window with one square object, and nothing selected."""
    viewing.press("O")
    outline(viewing, 40, 40, 120, 120)
    if request.param == "mask":
        viewing.choose(Command.TO_MASK)
        viewing.wait_for_job()
    viewing.press("Esc")
    return viewing


def test_the_brush_touches_up_what_it_passes_over(square, device):
    (old,) = square.stored().confirmed
    square.press("B")
    square.drag(line((110, 80), (150, 80)), device=device)
    square.wait_for_job()
    (new,) = (page := square.stored()).confirmed
    assert (new.id, new.shape.name) == (old.id, old.shape.name)
    assert new.shape.mask(page.frame).over(page.frame)[80, [50, 145]].all()


@pytest.mark.parametrize(("start", "how"), [(123, {}), (110, {"modifiers": SHIFT})])
def test_a_stroke_beside_an_object_or_with_shift_is_a_new_one(square, start, how):
    square.press("B")
    square.drag(line((start, 80), (180, 80)), **how)
    square.wait_for_job()
    assert len(square.stored().confirmed) == 2


def test_a_small_polygon_over_an_edge_touches_up(square, device):
    outline(square, 105, 40, 140, 120, device=device)
    square.wait_for_job()
    assert covers(square.page, *square.stored().confirmed, (40, 40, 140, 120))


@pytest.mark.parametrize(("right", "how"), [(190, {}), (140, {"modifiers": SHIFT})])
def test_an_overlapping_neighbour_is_a_new_object(square, right, how):
    outline(square, 100, 40, right, 120, **how)
    square.wait_for_job()
    assert len(square.stored().confirmed) == 2


def test_erasing_leaves_no_crumbs(viewing):
    viewing.press("O")
    viewing.drag(box(40, 40, 120, 120))
    viewing.choose(Command.TO_MASK)
    viewing.press("E")
    viewing.drag(line((30, 58), (58, 30)))
    viewing.wait_for_job()
    assert viewing.stored().confirmed[0].shape.is_connected()


def test_crosshairs_follow_the_pointer_until_they_are_turned_off(viewing, device):
    viewing.press("R")
    row = (290, 125, 310, 135)
    bare = viewing.look_at(row)
    viewing.send("move", (150, 130), device)
    assert viewing.look_at(row) != bare
    viewing.press("Shift+H")
    assert viewing.look_at(row) == bare


@pytest.mark.parametrize(
    ("key", "button", "end"), [("R", {}, 135), ("R", {"button": RIGHT}, 300), ("V", {}, 300)]
)
def test_an_edge_handle_moves_one_side(boxing, device, key, button, end):
    boxing.press(key)
    boxing.drag(line((120, 80), (end, 90)), device=device, **button)
    assert boxes(boxing) == [[40, 40, end, 120]]
