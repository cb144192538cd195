import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage.data import coins

from inkapp import Segmenter

RED, GREEN, BLUE, PAPER = (200, 40, 40), (40, 150, 60), (40, 60, 200), (225, 222, 210)


def picture(truth, colours=(PAPER, RED, BLUE, GREEN)):
    noise = np.random.default_rng(0).integers(0, 10, (*truth.shape, 3), np.uint8)
    return np.array(colours, np.uint8)[truth] + noise


def discs(zoom=1, second=0):
    truth = np.zeros((120 * zoom, 200 * zoom), np.uint8)
    cv2.circle(truth, (50 * zoom, 60 * zoom), 30 * zoom, 1, -1)
    cv2.circle(truth, (150 * zoom, 60 * zoom), 25 * zoom, second, -1)
    return truth


def marks(shape, *dots):
    scribbles = np.full(shape, -1)
    for x, y, label in dots:
        scribbles[y - 2 : y + 2, x - 6 : x + 6] = label
    return scribbles


def classic(truth):
    return Segmenter(picture(truth), "classic")


def wrong(found, truth):
    return np.count_nonzero(found != truth) / np.count_nonzero(truth)


@pytest.mark.parametrize(
    "prompt",
    [
        {"scribbles": marks((120, 200), (50, 60, 1), (110, 20, 0))},
        {"scribbles": marks((120, 200), (50, 60, 1))},
        {"box": (12, 22, 88, 98)},
        {"box": (0, 0, 900, 900)},
        {"clicks": [(50, 60, 1)]},
    ],
)
def test_every_kind_of_prompt_finds_a_disc(prompt):
    assert wrong(classic(discs()).segment(**prompt), discs()) < 0.02


def test_one_of_two_like_objects_is_taken():
    assert wrong(classic(discs(second=1)).segment(clicks=[(50, 60, 1)]), discs()) < 0.02


@pytest.mark.parametrize("ids", [(0, 1, 2), (7, 200, 3)])
@pytest.mark.parametrize("zoom", [1, 5])
def test_several_classes_keep_their_ids(ids, zoom):
    truth = discs(zoom, second=2)
    dots = zip((100 * zoom, 50 * zoom, 150 * zoom), [60 * zoom] * 3, ids, strict=True)
    found = classic(truth).segment(marks(truth.shape, *dots))
    assert (found != np.array(ids)[truth]).mean() < 0.005


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40))
def test_marks_always_hold(seed, height, width):
    random = np.random.default_rng(seed)
    rgb = random.integers(0, random.choice([1, 256]), (height, width, 3), np.uint8)
    scribbles = random.integers(random.integers(1, 4), size=(height, width))
    scribbles.flat[1:] = np.where(random.random(scribbles.size - 1) < 0.1, scribbles.flat[1:], -1)
    box = (0, 0, width // 2 + 1, height) if seed % 2 else None
    found = Segmenter(rgb, "classic").segment(scribbles, box)
    assert (found == scribbles)[scribbles >= 0].all()


def test_erasing_a_scribble_takes_its_effect_back():
    segmenter, first = classic(discs(second=1)), marks((120, 200), (50, 60, 1))
    before = segmenter.segment(first)
    assert segmenter.segment(np.maximum(first, marks((120, 200), (150, 60, 1))))[50, 150] == 1
    assert (segmenter.segment(first) == before).all()


def test_a_large_picture_is_cut_at_full_size_and_keeps_a_thin_line():
    truth = discs(12)
    whisker = cv2.line(np.zeros_like(truth), (900, 720), (2000, 300), 1, 1) > truth
    truth[whisker] = 1
    found = classic(truth).segment(clicks=[(600, 720, 1)])
    assert found[whisker].mean() > 0.9
    assert wrong(found, truth) < 0.001


def test_a_tiny_object_in_a_large_picture_is_found():
    truth = cv2.circle(np.zeros((1500, 2000), np.uint8), (700, 400), 14, 1, -1)
    assert wrong(classic(truth).segment(clicks=[(700, 400, 1)]), truth) < 0.05
    assert wrong(classic(truth).segment(box=(680, 380, 720, 420)), truth) < 0.05


def test_solving_exactly_shows_its_proof():
    truth, seen = discs(second=2), []
    scribbles = marks(truth.shape, (100, 60, 0), (50, 60, 1), (150, 60, 2))
    result = classic(truth).solve_exactly(scribbles, watch=seen.append)
    assert result.optimal
    assert (seen[-1] == result.labels).all()


@pytest.mark.parametrize("pens", [0, 1, 3])
def test_label_costs_choose_how_many_colours_there_are(pens):
    truth = np.zeros((300, 400), np.uint8)
    for pen in range(1, pens + 1):
        cv2.line(truth, (20, 60 * pen), (380, 60 * pen + 40), pen, 8 - 2 * pen)
    shaded = (picture(truth) * np.linspace(0.75, 1, 400)[:, None]).astype(np.uint8)
    found = Segmenter(shaded, "classic").main_colours()
    assert len(found.colours) == pens + 1
    assert (found.labels == truth).mean() > 0.999


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ({}, "mark something"),
        ({"scribbles": np.zeros((3, 3), int)}, "scribbles"),
        ({"scribbles": np.full((120, 200), 255)}, "-1 for no mark"),
        ({"box": (300, 0, 400, 50)}, "box"),
        ({"box": (1, 2, 3)}, "box"),
        ({"clicks": [(200, 5, 1)]}, "clicks"),
        ({"clicks": [(5, 5)]}, "clicks"),
        ({"clicks": [(5, 5, 1)], "smoothness": -1}, "smoothness"),
    ],
)
def test_a_bad_prompt_is_named(prompt, message):
    with pytest.raises(ValueError, match=message):
        classic(discs()).segment(**prompt)


def test_a_real_photograph_is_segmented(shared):
    rgb, truth, scribbles = (
        np.array(Image.open(next((shared / "grabcut" / part).glob("124084.*"))))
        for part in ("images", "masks", "scribbles1")
    )
    found = Segmenter(rgb, "classic").segment(scribbles.view(np.int8))
    assert (found == (truth == 255))[truth != 128].mean() > 0.95


def test_a_click_on_a_scratch_finds_the_coin():
    segmenter = Segmenter(np.dstack([coins()] * 3), "classic")
    assert 1300 < segmenter.segment(clicks=[(105, 278, 1)]).sum() < 1600


def dim_cells(radius):
    """Return a micrograph of soft, dim cells, and the mask of the one at (130, 130)."""
    cells = np.zeros((256, 256), np.uint8)
    for x, y in np.ndindex(5, 5):
        cv2.circle(cells, (10 + 60 * x, 10 + 60 * y), radius, 1, -1)
    light = cv2.GaussianBlur(4 + 24.0 * cells, (0, 0), 2.5)
    grey = np.random.default_rng(0).normal(light, 0.5).astype(np.uint8)
    return np.dstack([grey] * 3), cv2.circle(np.zeros_like(cells), (130, 130), radius, 1, -1)


@pytest.mark.parametrize("radius", [4, 7, 16])
def test_one_dim_cell_among_many_is_found(radius):
    rgb, truth = dim_cells(radius)
    segmenter = Segmenter(rgb, "classic")
    box = (128 - radius,) * 2 + (133 + radius,) * 2
    assert wrong(segmenter.segment(box=box), truth) < 0.6
    assert wrong(segmenter.segment(clicks=[(130, 130, 1)]), truth) < 0.6
