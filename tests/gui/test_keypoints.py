"""Keypoints and skeletons, from the pen and the mouse to the store."""

import pytest
from gui.driver import RIGHT, SHIFT, line

from inkapp.geometry import OutlinedKeypoints, Skeleton

HEAD, BODY, TAIL = (60, 60), (140, 100), (220, 60)


def rows(user, number=0):
    return user.stored().confirmed[number].shape.rows.round().tolist()


def skeleton(user):
    with user.store() as project:
        return project.classes()[0].skeleton


@pytest.fixture
def placing(viewing):
    viewing.press("Shift+K")
    with viewing.skeleton.edited() as dialog:
        dialog.add("head", "body", "tail")
        dialog.join("head", "body")
        dialog.join("body", "tail")
    return viewing


@pytest.fixture
def posed(placing):
    for place in (HEAD, BODY, TAIL):
        placing.click(place)
    return placing


def test_a_class_without_a_skeleton_says_how_to_get_one(viewing):
    viewing.press("Shift+K")
    viewing.click(HEAD)
    assert "Shift+S" in viewing.advice
    assert not viewing.stored().confirmed


def test_points_are_placed_skipped_occluded_and_added_later(placing, device):
    assert skeleton(placing) == Skeleton(("head", "body", "tail"), ((0, 1), (1, 2)))
    assert "“head”" in placing.advice
    placing.press("Q")
    placing.click(BODY, device=device, button=RIGHT)
    assert "“tail”" in placing.advice
    assert placing.advice_fits
    placing.click(TAIL, device=device)
    assert rows(placing) == [[0, 0, 0], [*BODY, 1], [*TAIL, 2]]
    assert placing.skeleton.states == ["skipped", "occluded", "visible"]
    placing.press("V", "Esc")
    placing.click(BODY, device=device)
    placing.skeleton.choose("head")
    placing.click(HEAD, device=device)
    assert rows(placing) == [[*HEAD, 2], [*BODY, 1], [*TAIL, 2]]


def test_points_are_moved_toggled_and_removed(posed, device):
    posed.press("Z")
    posed.click(HEAD, device=device, button=RIGHT)
    posed.drag(line(HEAD, (40, 120)), device=device)
    posed.click(BODY, device=device, modifiers=SHIFT)
    assert rows(posed) == [[40, 120, 1], [0, 0, 0], [*TAIL, 1]]


def test_undo_goes_back_a_point_and_the_last_leads_to_a_new_object(posed, device):
    posed.press("Ctrl+Z")
    assert "“tail”" in posed.advice
    for place in ((142, 100), (30, 200)):
        posed.click(place, device=device)
    assert rows(posed)[2] == [142, 100, 2]
    assert rows(posed, 1) == [[30, 200, 2], [0, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("tool", ["R", "Shift+K"])
def test_a_box_that_is_drawn_first_is_the_objects(placing, device, tool):
    placing.press(tool)
    placing.drag(line((20, 20), (200, 150)), device=device)
    placing.press("Shift+K")
    placing.click(HEAD, device=device)
    (only,) = placing.stored().confirmed
    assert only.shape.box.points.tolist() == [[20, 20], [200, 150]]
    assert only.shape.placed == [0]


def test_a_selected_polygon_keeps_its_outline_through_points_and_a_new_order(placing, device):
    placing.press("O")
    for corner in ((20, 20), (200, 20), (20, 200), (20, 20)):
        placing.click(corner, device=device)
    placing.press("Shift+K")
    placing.click(HEAD, device=device)
    with placing.skeleton.edited() as dialog:
        dialog.press("Down", "head")
    assert rows(placing) == [[0, 0, 0], [*HEAD, 2], [0, 0, 0]]
    assert len(placing.stored().confirmed[0].shape.outline.points) == 3


def test_edges_are_drawn_and_follow_the_skeleton(posed):
    joined = posed.colour_at((100, 80))
    with posed.skeleton.edited() as dialog:
        dialog.join("head", "body", False)
    assert posed.colour_at((100, 80)) != joined


def test_changing_the_skeleton_keeps_each_point_and_is_undone(posed):
    with posed.skeleton.edited() as dialog:
        dialog.press("Remove", "body")
        assert "body" in dialog.note
        dialog.press("Up", "tail")
        dialog.rename("head", "nose")
        dialog.add("paw")
    assert skeleton(posed) == Skeleton(("tail", "nose", "paw"))
    assert rows(posed) == [[*TAIL, 2], [*HEAD, 2], [0, 0, 0]]
    posed.press("Ctrl+Z")
    assert rows(posed) == [[*HEAD, 2], [*BODY, 2], [*TAIL, 2]]
    assert posed.page.confirmed[0].shape.placed == [0, 1, 2]


def test_a_copy_follows_a_skeleton_that_changed_meanwhile(posed):
    posed.press("Ctrl+C")
    with posed.skeleton.edited() as dialog:
        dialog.press("Down", "head")
    posed.press("Ctrl+V")
    first, copy = (each.shape.points for each in posed.stored().confirmed)
    assert copy - copy[0] == pytest.approx(first - first[0])


def test_another_class_takes_points_by_name(posed):
    cat = posed.project.add_class("cat")
    posed.reload()
    posed.press("V", "2")
    assert "no point “head”" in posed.advice
    posed.project.set_skeleton(cat.id, Skeleton(("tail", "ear", "body", "head")), [None] * 4)
    posed.reload()
    posed.press("2")
    assert rows(posed) == [[*TAIL, 2], [0, 0, 0], [*BODY, 2], [*HEAD, 2]]


def test_merged_classes_share_the_points_of_both(posed):
    (own,), cat = posed.project.classes(), posed.project.add_class("cat")
    posed.project.set_skeleton(cat.id, Skeleton(("ear", "tail"), ((0, 1),)), [None] * 2)
    posed.project.merge_class(own.id, cat.id)
    assert skeleton(posed) == Skeleton(("ear", "tail", "head", "body"), ((0, 1), (2, 3), (3, 1)))
    assert rows(posed) == [[0, 0, 0], [*TAIL, 2], [*HEAD, 2], [*BODY, 2]]


def test_a_mask_takes_keypoints_and_stays_one_object(placing):
    placing.press("B")
    placing.drag(line(HEAD, TAIL))
    (painted,) = placing.stored().confirmed
    placing.press("Z")
    placing.click(HEAD)
    placing.press("Shift+K")
    placing.click(BODY)
    (posed,) = placing.stored().confirmed
    assert isinstance(posed.shape, OutlinedKeypoints)
    assert (posed.id, posed.shape.outline.equals(painted.shape)) == (painted.id, True)


def test_what_the_pointer_places_has_two_decimals(placing):
    placing.click((60.123456, 60.654321))
    points = placing.stored().confirmed[0].shape.points
    assert points.tolist() == points.round(2).tolist()
