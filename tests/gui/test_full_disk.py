"""Edits that the store turns down."""

import pytest
from gui.chart import LEFT, ON, ink, inks
from gui.driver import line

from inkapp.project.items import Status


def draw(user, count):
    for row in range(count):
        user.drag(line((50, 50 + 40 * row), (250, 50 + 40 * row)))


def test_an_edit_that_cannot_be_stored_is_kept_and_retried(blank):
    with blank.full_disk():
        draw(blank, 2)
        assert "the disk is full" in blank.notice
        assert "Not stored" in blank.storage_status
        assert not blank.close()
    blank.wait(lambda: len(blank.stored().strokes) == 2)
    assert not blank.notice


def test_undo_gives_up_an_edit_that_cannot_be_stored(blank):
    with blank.full_disk():
        blank.click((10, 10))
        blank.press("Ctrl+Z")
        assert not blank.page.strokes
        assert blank.close()


def test_unstored_edits_undo_and_redo_singly_and_become_a_step_each(blank):
    def counts(key, times, page):
        return [blank.press(key) or len(page().strokes) for _ in range(times)]

    with blank.full_disk():
        draw(blank, 5)
        assert counts("Ctrl+Z", 5, lambda: blank.page) == [4, 3, 2, 1, 0]
        assert counts("Ctrl+Shift+Z", 4, lambda: blank.page) == [1, 2, 3, 4]
        assert not blank.stored().strokes
    blank.wait_until_stored()
    assert counts("Ctrl+Shift+Z", 1, blank.stored) == [5]
    blank.reopen()
    blank.settle()
    assert counts("Ctrl+Z", 5, blank.stored) == [4, 3, 2, 1, 0]


def test_unstored_erasing_and_classing_reach_the_right_ink(bare_chart):
    user = bare_chart
    with user.full_disk():
        user.click(ON[LEFT])
        user.press("Del")
        user.click((500, 350))
        user.set_class("data")
        user.click((500, 0))
        user.press("Del")
    user.wait_until_stored()
    stored = user.stored()
    (symbol,) = stored.confirmed
    assert symbol.class_name == "data"
    assert symbol.pieces[0].points(stored.strokes).min(axis=0).tolist() == [400, 250]


@pytest.mark.parametrize("key", ["Return", "S", "D"])
def test_the_item_is_not_left_while_an_edit_is_unstored(bare_chart, key):
    with bare_chart.full_disk():
        bare_chart.click(ON[LEFT])
        bare_chart.press("Shift+Return", key)
        assert "not stored yet" in bare_chart.advice
    bare_chart.wait_until_stored()
    assert (bare_chart.item, bare_chart.statuses()[0]) == (1, Status.IN_PROGRESS)
    assert inks(bare_chart.stored().confirmed) == {ink(LEFT)}


def test_input_that_needs_an_answer_gets_it_once_there_is_room(bare_chart):
    with bare_chart.full_disk():
        bare_chart.click((300, 50), device="eraser")
        bare_chart.click(ON[LEFT])
        bare_chart.press("Shift+Return")
    bare_chart.settle()
    assert inks(bare_chart.stored().confirmed) == {ink(LEFT)}


def test_shapes_of_new_classes_show_until_they_can_be_stored(bare_chart):
    with bare_chart.full_disk():
        bare_chart.click(ON[LEFT])
        bare_chart.press("Shift+F")
        bare_chart.wait_for_job()
        assert bare_chart.objects.titles.count("line") == 4
        bare_chart.press("Shift+F")
        assert "not stored yet" in bare_chart.advice
    bare_chart.wait_until_stored()
    assert [each.class_name for each in bare_chart.stored().objects] == ["line"] * 4
