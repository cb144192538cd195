"""Fitting lines, arcs and circles to a picture, in the window."""

import cv2
import numpy as np
import pytest
from gui.driver import line
from PIL import Image

from inkapp.geometry import Arc, Bounds, Circle, Line


@pytest.fixture
def fitting(user, tmp_path):
    """The window on a disc at (80, 80) and a half disc at (230, 140), whose flat side is down."""
    grey = np.full((240, 320), 230, np.uint8)
    cv2.circle(grey, (80, 80), 45, 40, -1, cv2.LINE_AA)
    cv2.ellipse(grey, (230, 140), (60, 60), 0, 180, 360, 40, -1, cv2.LINE_AA)
    (tmp_path / "parts").mkdir()
    Image.fromarray(grey).save(tmp_path / "parts" / "a.png")
    user.open(tmp_path / "parts")
    user.settle_picture()
    return user


def fit(user):
    user.press("Shift+F")
    return {type(each.shape): each for each in user.settle_picture().shown}


def test_fits_are_suggested_in_one_step(fitting):
    found = fit(fitting)
    page = fitting.stored()
    assert sorted(each.class_name for each in page.suggested) == ["arc", "circle", "line"]
    assert not page.confirmed
    assert np.allclose(found[Circle].shape.points[0], 80.5, atol=1.5)
    assert np.allclose(found[Line].shape.points[:, 1], 141, atol=2)
    fitting.press("Ctrl+Z")
    assert (fitting.stored().shown, fitting.stored().classes) == ((), ())


def test_fitting_again_spares_what_is_edited_or_locked(fitting, device):
    first = fit(fitting)
    fitting.press("V")
    fitting.click((230, 142), device=device)
    end = first[Line].shape.points[0]
    far, near = np.add(end, [(0, 12), (0, 1)])
    fitting.drag(line(end, far), device=device)
    fitting.drag(line(far, near), device=device)
    fitting.click((80, 80), device=device)
    fitting.press("L", "Esc")
    again = fit(fitting)
    assert (len(fitting.stored().confirmed), len(fitting.stored().suggested)) == (2, 1)
    assert [again[kind].id == first[kind].id for kind in (Line, Circle, Arc)] == [True, True, False]
    assert np.allclose(again[Line].shape.points[0], np.round(near, 2))


def test_a_rejected_fit_is_not_suggested_again(fitting):
    fit(fitting)
    fitting.click((80, 80))
    fitting.press("Del")
    assert set(fit(fitting)) == {Line, Arc}


def test_a_circle_is_dragged_by_its_centre_and_classified(fitting, device):
    before = fit(fitting)[Circle].shape.points
    fitting.press("V")
    fitting.click((90, 90), device=device)
    after = np.add(before - before[0], (90.5, 100.5))
    fitting.drag(line(before[0], after[0]), device=device)
    fitting.press("/")
    fitting.answer("hole")
    (hole,) = (each for each in fitting.stored().confirmed if each.class_name == "hole")
    assert np.allclose(hole.shape.points, after)


def test_only_the_selected_object_is_fitted_and_no_result_is_explained(fitting):
    fitting.press("R")
    fitting.drag(line((20, 20), (140, 140)))
    assert [kind.__name__ for kind in fit(fitting)] == ["Box", "Circle"]
    assert not fitting.selected_objects
    fitting.press("R")
    fitting.drag(line((20, 170), (140, 230)))
    fit(fitting)
    assert len(fitting.stored().shown) == 3
    assert "No new line" in fitting.notice


def test_a_circle_covers_its_disc_and_other_curves_a_thin_track():
    frame = Bounds(0, 0, 100, 100)
    disc = Circle(np.array([[50.0, 0], [50, 40]])).mask(frame)
    assert disc.pixels.sum() == pytest.approx(np.pi * 40**2 / 2, rel=0.01)
    arc = Arc(np.array([[10.0, 50], [50, 10], [90, 50]])).mask(frame)
    assert arc.over(frame)[[21, 40, 78], [21, 50, 21]].tolist() == [True, False, False]
    assert 80 <= Line(np.array([[10.0, 50], [90, 50]])).mask(frame).pixels.sum() < 4 * 80
