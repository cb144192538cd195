"""Fitting shapes to ink and to files of points, from the window through to the store."""

import numpy as np
import pytest
from gui.coins import stalled
from gui.driver import SHIFT, line

from inkapp.formats.points import MOST_DOTS
from inkapp.geometry.curve import CurveKind
from inkapp.project.items import Kind, Status
from inkapp.proposers.fit_ink import FitInk
from inkapp.tasks.projects.opening import open_project

_TURN = np.linspace(0, 2 * np.pi, 60)
RING = 300 + 100 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])
RULE = np.linspace((100, 60), (500, 120), 50)
STRAYS = np.array([(560, 189), (120, 380), (480, 400)])


@pytest.fixture
def points(user, tmp_path):
    """The window on a table of a ring, a rule and three strays."""
    noise = np.random.default_rng(0).normal(0, 0.5, (len(RING) + len(RULE) + len(STRAYS), 2))
    rows = "".join(f"{x},{y}\n" for x, y in np.vstack([RING, RULE, STRAYS]) + noise)
    (tmp_path / "points.csv").write_text(f"x,y\n{rows}7,\n")
    user.open(tmp_path / "points.csv")
    user.wait(lambda: user.page)
    return user


def fit(user):
    user.press("Shift+F")
    user.wait_for_job()
    return shapes(user)


def shapes(user):
    return {each.class_name: each for each in user.stored().objects}


def test_drawn_ink_becomes_shapes_in_one_step(blank, device):
    blank.drag(RING, device=device)
    blank.drag(RULE, device=device)
    blank.press("Ctrl+A")
    found = fit(blank)
    assert {*found} == {"circle", "line"}
    assert not blank.stored().confirmed
    assert found["circle"].curves[0].points[0] == pytest.approx((300, 300), abs=2)
    assert [piece.stroke for piece in found["line"].pieces] == [1]
    blank.press("Ctrl+Z")
    assert not shapes(blank)


def test_points_get_no_suggestion_and_are_accepted_with_their_outliers(points):
    assert len(points.page.strokes) == len(RING) + len(RULE) + len(STRAYS)
    assert not points.page.wants_suggestion
    assert {*fit(points)} == {"circle", "line"}
    points.press("Return")
    with points.store() as project:
        assert project.items()[0].status is Status.ACCEPTED
        assert not project.records.accepted(Kind.INK)
    stored = points.stored()
    assert not stored.suggested
    assert len(stored.loose_ink) >= len(STRAYS)


def test_fitting_again_leaves_a_locked_shape_alone(points, device):
    before = fit(points)
    points.click(RING[10], device=device)
    points.press("L", "Esc")
    after = fit(points)
    assert (after["circle"].id, after["circle"].pieces) == (
        before["circle"].id,
        before["circle"].pieces,
    )
    assert after["line"].id != before["line"].id


def test_a_shape_is_fitted_again_as_points_join_and_leave_it(points, device):
    def reach():
        return shapes(points)["line"].curves[0].points[:, 0].max()

    fit(points)
    points.click(RULE[10], device=device)
    points.click(STRAYS[0], device=device, modifiers=SHIFT)
    points.press("G", "Esc")
    assert reach() > 550
    points.click(STRAYS[0], device=device)
    points.click(STRAYS[0], device=device)
    points.press("Shift+G")
    assert reach() == pytest.approx(500, abs=3)


def test_a_class_reshapes_a_shape_or_makes_one_or_only_names_it(points):
    points.drag(line((80, 30), (520, 90), (520, 150), (80, 90), (80, 30)))
    points.press("/")
    points.answer("line")
    assert len(shapes(points)["line"].pieces) == len(RULE)
    for name in ("arc", "wall"):
        points.press("/")
        points.answer(name)
        assert shapes(points)[name].curves[0].kind is CurveKind.ARC
    assert not points.stored().corrections


def test_the_pen_adds_points_but_no_lines(points, device):
    count = len(points.page.strokes)
    points.press("P")
    points.drag([(300, 300), (301, 300)], device=device)
    points.drag(line((250, 300), (350, 300)), device=device)
    assert [len(each.points) for each in points.stored().strokes[count:]] == [1]


def test_a_folder_is_not_searched_for_tables(tmp_path):
    (tmp_path / "points.csv").write_text("1,2\n3,4\n")
    with open_project(tmp_path).project as project:
        assert not project.items()


@pytest.mark.parametrize("text", ["a,b\nc,d\n", "1,2\n", "1,2\n" * (MOST_DOTS + 1)], ids=len)
def test_a_table_that_cannot_be_a_page_starts_no_project(user, tmp_path, text):
    (tmp_path / "bad.csv").write_text(text)
    user.start_opening(tmp_path / "bad.csv")
    user.wait(lambda: "Cannot read" in user.notice)
    assert not (tmp_path / "inkapp.sqlite").exists()


def test_what_fitting_found_is_said_once_the_rest_is_solved_again(bare_chart):
    bare_chart.click((500, 0))
    bare_chart.press("Shift+F")
    bare_chart.wait_for_job()
    bare_chart.settle()
    assert bare_chart.advice.startswith("Shapes fitted: 4.")


def test_a_rejected_shape_frees_its_points_and_is_not_fitted_again(points):
    fit(points)
    points.click(RING[10])
    points.press("Shift+Del", "Esc")
    assert len(points.stored().loose_ink) >= len(RING)
    assert {*fit(points)} == {"line"}


def test_enter_during_a_fit_accepts_nothing(points):
    with stalled(FitInk, "propose"):
        points.press("Shift+F", "Return")
    points.wait_for_job()
    stored = points.stored()
    assert (stored.accepted, len(stored.suggested)) == (False, 2)
