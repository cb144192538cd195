"""Input that comes while a picture is being worked on takes its turn."""

import pytest
from gui.coins import across, around, numbers, stalled
from gui.driver import RIGHT, box, line
from toy_pictures import COINS, TRAY

from inkapp.errors import InkappError
from inkapp.geometry import Box, Mask
from inkapp.gui.commands.table import Command
from inkapp.image.segment.segmenter import Segmenter
from inkapp.project.edits import object_edits
from inkapp.project.items import Status

FOUR = [0, 7, 14, 21]


def segmenting():
    return stalled(Segmenter, "segment")


def test_four_coins_that_are_clicked_quickly_are_four_objects(counting):
    counting.press("K")
    with segmenting():
        for number in FOUR:
            counting.click(COINS[number])
            counting.press("Shift+Return")
        assert counting.advice.startswith("Segmenting… 7 actions queued.")
    page = counting.settle_picture()
    assert (numbers(page.confirmed), page.suggested, page.hints) == (FOUR, (), ())
    counting.press("Ctrl+Z", "Ctrl+Z")
    assert numbers(counting.settle_picture().shown) == FOUR[:3]


def test_four_quick_boxes_are_four_suggestions(counting, device):
    counting.press("X")
    with segmenting():
        for number in FOUR:
            counting.drag(around(number), device=device)
    page = counting.settle_picture()
    assert (numbers(page.suggested), page.confirmed) == (FOUR, ())


def test_each_queued_hint_has_the_class_that_was_chosen_before_it(counting):
    counting.press("X")
    with segmenting():
        counting.drag(around(0))
        counting.drag(around(7))
        counting.press("2")
        counting.drag(around(14))
        counting.press("/")
        counting.answer("medal")
        counting.drag(around(21))
    page = counting.settle_picture()
    assert [each.class_name for each in page.suggested] == ["coin", "coin", "token", "medal"]


def test_work_by_hand_takes_its_turn_too(counting):
    counting.press("X")
    with segmenting():
        counting.drag(around(0))
        counting.press("B")
        counting.drag(across(7))
        counting.drag(across(8))
        counting.press("R")
        counting.drag(around(14))
    page = counting.settle_picture()
    assert numbers(page.suggested) == [0]
    assert [type(each.shape) for each in page.confirmed] == [Mask, Box]


@pytest.mark.parametrize("key", ["Ctrl+Z", "Esc"])
def test_a_queued_click_shows_until_it_is_taken_back(counting, key):
    place = (COINS[7][0] + 1.5, COINS[7][1] + 1.5)
    bare = counting.colour_at(place)
    counting.press("K")
    with segmenting():
        counting.click(COINS[0])
        counting.press("Shift+Return")
        counting.click(COINS[7])
        assert counting.colour_at(place) != bare
        counting.press(key)
        assert counting.colour_at(place) == bare
    assert numbers(counting.settle_picture().shown) == [0]


def test_turning_to_another_picture_waits_for_the_queue(counting):
    counting.press("X")
    with segmenting():
        counting.drag(around(0))
        counting.press("Shift+Return", "D")
    assert counting.settle_picture().item == 2
    with counting.store() as project:
        assert numbers(project.picture_page(1).confirmed) == [0]


def test_a_failure_drops_the_queue_and_keeps_the_hint(counting, monkeypatch):
    def fail(*_, **__):
        raise InkappError("Out of memory.")

    monkeypatch.setattr(Segmenter, "segment", fail)
    counting.press("X")
    with segmenting():
        counting.drag(around(0))
        counting.drag(around(7))
    counting.wait(lambda: "Out of memory" in counting.notice)
    assert "No answer was found" in counting.advice
    assert len(counting.stored().hints) == 1


def test_enter_does_not_accept_a_mask_that_never_showed(counting):
    counting.press("X")
    with segmenting():
        counting.drag(around(0))
        counting.press("Return")
    page = counting.settle_picture()
    assert (page.item, numbers(page.suggested), page.accepted) == (1, [0], False)
    assert "Look at it" in counting.advice


def test_enter_waits_for_a_correction_that_changes_little(counting):
    counting.press("X")
    counting.drag(around(0))
    counting.settle_picture()
    with segmenting():
        counting.click((17, 13), button=RIGHT)
        counting.press("Return")
    assert counting.settle_picture().item == 2
    assert counting.items[1].status is Status.ACCEPTED


def test_enter_does_not_accept_the_bare_picture_during_a_job(viewing):
    with stalled(Segmenter, "main_colours"):
        viewing.choose(Command.MAIN_COLOURS)
        viewing.press("Return")
        assert "on their way" in viewing.advice
    page = viewing.settle_picture()
    assert (page.item, len(page.suggested), page.accepted) == (1, 3, False)


def test_enter_waits_for_a_fill(counting):
    counting.press("B")
    counting.drag(box(50, 50, 150, 150))
    counting.press("Shift+B")
    with stalled(object_edits, "fill"):
        counting.click((100, 100))
        counting.press("Return")
    assert counting.settle_picture().item == 2
    with counting.store() as project:
        (filled,) = project.picture_page(1).confirmed
    assert filled.shape.over(TRAY)[55:145, 55:145].all()


def test_a_fill_that_fails_is_explained(counting):
    counting.press("B")
    counting.drag(line((50, 50), (150, 50)))
    counting.press("Shift+B")
    counting.click((100, 50))
    counting.settle_picture()
    assert "An object is here already" in counting.advice
