"""Finding the others in the window."""

import numpy as np
import pytest
from gui.coins import around
from toy_pictures import COINS, RADIUS, TRAY

from inkapp.geometry import Box, Mask, Polygon, RotatedBox
from inkapp.image.objects import boxes


def coins_of(objects):
    """List the coin that each object is, or -1."""
    truth = boxes.about(np.array(COINS, float), np.full(2, 2 * RADIUS))
    found = np.reshape([each.shape.mask(TRAY).bounds for each in objects], (-1, 4))
    overlaps = boxes.ious(found, truth)
    return sorted(np.where(overlaps.max(axis=1) > 0.6, overlaps.argmax(axis=1), -1))


def mark(user, *numbers, tool="R"):
    user.press(tool)
    for number in numbers:
        user.drag(around(number, margin=0 if tool == "R" else 5))
    return user.settle_picture()


def search(user):
    user.press("Shift+D")
    return user.settle_picture()


def test_the_others_are_suggested_in_one_step_and_accepted(counting):
    mark(counting, 0, 2, 14)
    page = search(counting)
    assert coins_of(page.confirmed) == [0, 2, 14]
    assert coins_of(page.shown) == list(range(24))
    assert not any(each.changed for each in page.suggested)
    assert "Found 21" in counting.advice
    assert counting.advice_fits
    counting.press("Ctrl+Z")
    assert not counting.settle_picture().suggested
    counting.press("Ctrl+Shift+Z")
    counting.settle_picture()
    counting.press("Return")
    accepted = counting.stored(page.item)
    assert (coins_of(accepted.confirmed), accepted.request) == (list(range(24)), None)


def test_the_search_goes_on_through_corrections_and_reopening(counting):
    mark(counting, 0, 2)
    before = {each.id: each.shape for each in search(counting).suggested}
    counting.press("V")
    for number, key in (7, "Shift+Return"), (9, "Del"):
        counting.click(COINS[number])
        counting.press(key)
        counting.settle_picture()
    page = mark(counting, 16)
    assert (coins_of(page.confirmed), coins_of(page.rejected)) == ([0, 2, 7, 16], [9])
    assert page.objects == page.confirmed
    assert not {0, 2, 7, 9, 16} & {*coins_of(page.suggested)}
    assert any(each.id in before for each in page.suggested)
    for each in page.suggested:
        assert each.changed or each.shape.equals(before[each.id])
    counting.reopen()
    reopened = counting.settle_picture()
    assert (reopened.request, coins_of(reopened.shown)) == (page.request, coins_of(page.shown))


def test_a_selection_chooses_the_examples_and_their_class(counting):
    mark(counting, 0, 2)
    counting.press("Esc", "2", "V")
    counting.click(COINS[2])
    counting.press("Shift+D")
    page = counting.settle_picture()
    assert page.request.arguments["chosen"] == [page.confirmed[1].id]
    assert {each.class_name for each in page.suggested} == {"coin"}
    assert coins_of(page.shown) == list(range(24))


@pytest.mark.parametrize("geometry", [Box, RotatedBox, Mask, Polygon])
def test_suggestions_have_the_geometry_of_their_class(counting, geometry):
    mark(counting, 0, 2)
    counting.project.set_geometry(counting.project.classes()[0].id, geometry.name)
    counting.reload()
    assert {type(each.shape) for each in search(counting).suggested} == {geometry}


def test_segmented_examples_are_not_confirmed_and_a_hint_ends_the_search(counting):
    mark(counting, 0, 8, tool="X")
    page = search(counting)
    assert (page.confirmed, coins_of(page.shown)) == ((), list(range(24)))
    assert {type(each.shape) for each in page.shown} == {Mask}
    page = mark(counting, 3, tool="X")
    assert (page.request, coins_of(page.shown)) == (None, list(range(24)))
    assert coins_of(search(counting).shown) == list(range(24))


def test_a_search_needs_an_example(counting):
    counting.press("Shift+D")
    assert "no example of “coin”" in counting.advice + counting.notice
    assert counting.stored().request is None


def test_a_search_has_a_threshold_of_its_own(counting):
    mark(counting, 0, 2)
    found, panel = search(counting).suggested, counting.picture_panel
    assert panel.threshold == "30%"
    panel.set_threshold(0.85)
    counting.press(">", ">")
    surest = counting.settle_picture().suggested
    assert {each.id for each in surest} == {each.id for each in found if each.confidence >= 0.95}
    assert len(surest) < len(found)
    counting.reopen()
    counting.settle_picture()
    assert counting.picture_panel.threshold == "95%"
    counting.press("Ctrl+Z")
    assert coins_of(counting.settle_picture().suggested) == coins_of(found)
    assert counting.picture_panel.threshold == "30%"


def test_a_search_that_is_opened_again_has_its_class_in_hand(counting):
    counting.press("2")
    mark(counting, 0, 2)
    search(counting)
    counting.reopen()
    counting.settle_picture()
    assert {each.class_name for each in mark(counting, 16).confirmed} == {"token"}


def test_a_click_is_advised_on_although_a_revision_left_marks(counting):
    mark(counting, 0, 2)
    search(counting)
    counting.picture_panel.set_threshold(0.95)
    counting.settle_picture()
    counting.picture_panel.set_threshold(0.3)
    counting.settle_picture()
    assert "changed" in counting.advice
    counting.press("K")
    counting.click(COINS[0])
    counting.settle_picture()
    assert "changed" not in counting.advice


def test_the_selected_row_stays_in_view_as_the_list_grows(counting):
    mark(counting, 0, 2)
    search(counting)
    counting.picture_panel.set_threshold(0.95)
    counting.settle_picture()
    counting.press("V")
    counting.click(COINS[0])
    counting.picture_panel.set_threshold(0.05)
    counting.settle_picture()
    assert counting.objects.shows_marked_row
