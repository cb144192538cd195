import cv2
import numpy as np
import pytest

from inkapp.image.scans import Scan, find_ink, sketches
from inkapp.image.scans.outline import page_outline

HEIGHT, WIDTH = 420, 600
PITCH = 30
CORNERS = np.array([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]], np.float32)
SLANTED = np.array([[110, 50], [610, 75], [670, 470], [40, 450]], np.float32)
BLUE, BLACK, PENCIL, RED = (40, 50, 160), (30, 30, 35), (135, 135, 135), (200, 40, 50)


def drawing(width=3):
    """Return the coverage of a box and an arrow, which both follow the rules, and of a circle."""
    fine = np.zeros((3 * HEIGHT, 3 * WIDTH), np.uint8)
    cv2.rectangle(fine, (360, 360), (810, 630), 255, 3 * width - 1)
    cv2.arrowedLine(fine, (810, 450), (1260, 450), 255, 3 * width - 1)
    cv2.circle(fine, (1390, 450), 120, 255, 3 * width - 1)
    cv2.putText(fine, "Read a", (410, 530), cv2.FONT_HERSHEY_SIMPLEX, 3, 255, 3 * width - 1)
    return cv2.resize(fine, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) / 255


def ruling(kind):
    rules = np.zeros((HEIGHT, WIDTH))
    if kind in ("ruled", "squared"):
        rules[::PITCH] = 1
    if kind == "squared":
        rules[:, ::PITCH] = 1
    if kind == "dotted":
        rules[::PITCH, ::PITCH] = 1
        rules = cv2.dilate(rules, np.ones((2, 2)))
    return rules


def page(kind, pen=BLUE, width=3):
    light = 1 - ruling(kind)[..., None] * (0.4, 0.35, 0.25)
    light *= 1 - drawing(width)[..., None] * (1 - np.array(pen) / 255)
    light = cv2.GaussianBlur(light, (0, 0), 0.6) * np.linspace(180, 235, WIDTH)[:, None]
    return (light + np.random.default_rng(0).normal(0, 2, light.shape)).astype(np.uint8)


def on_desk(rgb):
    """Return the page at a slant on a desk that is scrawled on, and the drawing's mask there."""
    view = cv2.getPerspectiveTransform(CORNERS, SLANTED)
    desk = np.full((520, 720, 3), (150, 105, 65), np.uint8)
    cv2.putText(desk, "memo", (5, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.8, BLACK, 2)
    cv2.warpPerspective(rgb, view, (720, 520), desk, borderMode=cv2.BORDER_TRANSPARENT)
    return desk, cv2.warpPerspective(drawing(), view, (720, 520)) > 0.5


def share_near(mask, other):
    return cv2.dilate(other.astype(np.uint8), np.ones((5, 5)))[mask].mean()


@pytest.mark.parametrize(
    ("kind", "pen"), [("squared", BLUE), ("squared", PENCIL), ("ruled", BLACK), ("dotted", RED)]
)
def test_rules_go_and_the_ink_along_them_stays(kind, pen):
    ink = Scan(page(kind, pen)).ink()
    assert share_near(ink, drawing() > 0.3) > 0.99
    assert share_near(drawing() > 0.7, ink) > 0.99


def test_blank_squared_paper_has_no_ink():
    light = cv2.GaussianBlur(220 * (1 - 0.35 * ruling("squared")), (0, 0), 0.6)
    assert not Scan(np.dstack([light.astype(np.uint8)] * 3)).ink().any()


def test_a_grid_that_was_thresholded_with_the_ink_goes():
    black = (ruling("squared") > 0) | (drawing(4) > 0.5)
    ink = Scan(np.dstack([~black * np.uint8(255)] * 3)).ink()
    assert share_near(ink, drawing(4) > 0.3) > 0.95
    assert share_near(drawing(4) > 0.7, ink) > 0.98


def test_what_lies_on_the_desk_is_not_ink():
    rgb, truth = on_desk(page("plain"))
    ink = Scan(rgb).ink()
    assert share_near(ink, truth) > 0.99
    assert share_near(truth, ink) > 0.99


@pytest.mark.parametrize(("gap", "radius"), [(110, 7), (18, 4)])
def test_punch_holes_and_spirals_go_and_bullets_stay(gap, radius):
    rgb, bullets = page("plain"), np.zeros((HEIGHT, WIDTH), np.uint8)
    for y in range(45, HEIGHT - 20, gap):
        cv2.circle(rgb, (22, y), radius, BLACK, -1)
    for y in range(260, 380, 30):
        cv2.circle(bullets, (130, y), 3, 1, -1)
    rgb[bullets > 0] = BLUE
    ink = Scan(rgb).ink()
    assert not ink[:, :50].any()
    assert share_near(bullets > 0, ink) == 1


def test_a_bold_heading_along_the_edge_is_no_spiral():
    rgb, heading = page("plain"), np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.putText(
        heading, "What will it cost to move", (20, 34), cv2.FONT_HERSHEY_SIMPLEX, 1.3, 255, 5
    )
    rgb[heading > 127] = BLACK
    assert share_near(heading > 127, Scan(rgb).ink()) > 0.99


def test_a_shadow_does_not_end_the_page():
    rgb = page("plain")
    rgb[:, 330:] = rgb[:, 330:] * (0.4, 0.42, 0.55)
    outline = page_outline(rgb, drawing() > 0.5)
    assert cv2.contourArea(outline.astype(np.float32)) > 0.99 * HEIGHT * WIDTH


@pytest.mark.parametrize("kind", ["plain", "ruled", "squared"])
def test_a_slanted_page_is_found(kind):
    area = cv2.contourArea(page_outline(*on_desk(page(kind))).astype(np.float32))
    assert area == pytest.approx(cv2.contourArea(SLANTED), rel=0.03)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (70, 70)])
def test_a_blank_picture_has_no_ink(shape):
    assert not find_ink(np.full((*shape, 3), 200, np.uint8)).mask.any()


def test_a_fine_pen_is_enlarged():
    found = find_ink(cv2.resize(page("plain"), None, None, 0.5, 0.5, cv2.INTER_AREA))
    assert found.scale.max() < 0.85
    assert found.confidence[found.mask].mean() > 0.7
    assert found.confidence[~found.mask].mean() < 0.1


def test_a_mask_that_the_user_cleaned_is_only_reduced(monkeypatch):
    monkeypatch.setattr(sketches, "MOST_PIXELS", HEIGHT * WIDTH // 4)
    found = find_ink(page("squared"), cleaned=drawing() > 0.5)
    assert found.scale.tolist() == [2, 2]
    assert (found.confidence == found.mask).all()
