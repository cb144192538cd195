import cv2
import numpy as np
import pytest
from PIL import Image

from inkapp.image.scans import Scan, binarisation, evidence
from inkapp.progress import Cancelled

SHAPE = 240, 320


def sketch(width=3, zoom=1):
    """Return the coverage of a box joined to a circle: one piece of ink with two holes."""
    fine, canvas = 4 * zoom, np.zeros((4 * zoom * SHAPE[0], 4 * zoom * SHAPE[1]), np.uint8)
    path = np.array([[120, 90], [118, 40], [30, 44], [33, 130], [121, 128], [120, 90], [200, 150]])
    cv2.polylines(canvas, [fine * path], False, 255, fine * width)
    cv2.circle(canvas, (fine * 245, fine * 150), fine * 45, 255, fine * width)
    return cv2.resize(canvas, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) / 255


def photograph(coverage, ink=(40, 40, 50), noise=4):
    """Blur it, and add uneven light, a hard shadow and noise."""
    y, x = np.indices(coverage.shape) / coverage.shape[1]
    light = (1 - 0.3 * x) * np.where(x + y > 0.8, 0.55, 1)
    colours = 235 + coverage[..., None] * (np.array(ink) - 235)
    seen = cv2.GaussianBlur(colours * light[..., None], (0, 0), 0.8 * len(coverage) / SHAPE[0])
    seen += np.random.default_rng(0).normal(0, noise, seen.shape)
    return seen.clip(0, 255).astype(np.uint8)


def f_measure(ink, truth):
    return 2 * np.sum(ink & truth) / (ink.sum() + truth.sum())


def pieces(mask, connectivity=8):
    return cv2.connectedComponents(mask.astype(np.uint8), connectivity=connectivity)[0] - 1


def unmarked():
    return np.full(SHAPE, -1)


@pytest.fixture(scope="module")
def scan():
    return Scan(photograph(sketch()))


@pytest.mark.parametrize("ink", [(30, 30, 30), (220, 40, 40), (40, 160, 70), (50, 70, 200)])
def test_ink_of_any_colour_is_found_under_a_shadow(ink):
    assert f_measure(Scan(photograph(sketch(), ink)).ink(), sketch() > 0.4) > 0.9


@pytest.mark.parametrize("noise", [0, 4])
def test_light_ink_on_a_dark_board_is_found(noise):
    assert f_measure(Scan(255 - photograph(sketch(), noise=noise)).ink(), sketch() > 0.4) > 0.9


def test_a_clean_dark_screenshot_is_kept_exactly():
    white = sketch() > 0.5
    assert (Scan(np.dstack([white * np.uint8(255)] * 3)).ink() == white).all()


def test_a_page_on_a_dark_desk_still_has_dark_ink():
    desk = np.pad(photograph(sketch()), ((150, 150), (150, 150), (0, 0)), constant_values=30)
    assert f_measure(Scan(desk).ink()[170:-170, 170:-170], sketch()[20:-20, 20:-20] > 0.4) > 0.85


def test_thin_lines_stay_whole():
    ink = Scan(photograph(sketch(1))).ink()
    assert (pieces(ink), pieces(~ink, 4)) == (1, 3)


def test_wide_strokes_are_not_hollow():
    coverage = sketch(5, zoom=5)
    ink = Scan(photograph(coverage)).ink()
    assert f_measure(ink, coverage > 0.5) > 0.9
    assert (pieces(ink), pieces(~ink, 4)) == (1, 3)


@pytest.mark.parametrize("noise", [0, 3, 10])
def test_a_blank_page_has_no_ink(noise):
    assert not Scan(photograph(np.zeros(SHAPE), noise=noise)).ink().any()


def test_a_clean_page_is_kept_exactly():
    black = sketch(1) > 0.5
    black[150:230, 10:150] = black[5, 5] = True
    assert (Scan(np.dstack([~black * np.uint8(255)] * 3)).ink() == black).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (33, 2), (17, 19)])
def test_tiny_pictures_work(shape):
    scan = Scan(np.full((*shape, 3), 180, np.uint8))
    assert scan.ink().shape == shape
    assert scan.confidence().max() < 0.5
    assert len(scan.race(seconds=0.001)) == 2


def test_tiles_leave_no_seams(scan, monkeypatch):
    whole = scan.ink()
    monkeypatch.setattr(binarisation, "_TILE", 70)
    assert (scan.ink() == whole).all()
    monkeypatch.setattr(evidence, "_TILE", 100)
    assert f_measure(Scan(photograph(sketch())).ink(), whole) > 0.99


def test_scribbles_are_hard_constraints(scan):
    scribbles = np.random.default_rng(0).choice([-1, 0, 1], SHAPE, p=[0.998, 0.001, 0.001])
    marked = scribbles >= 0
    assert (scan.ink(scribbles)[marked] == scribbles[marked]).all()
    assert (scan.confidence(scribbles)[marked] == scribbles[marked]).all()


def with_stray_line(strength):
    """Return a scan with a fainter line that crosses the sketch, and the line's own pixels."""
    line = cv2.line(np.zeros(SHAPE), (60, 100), (75, 190), 1, 3)
    own = (line > 0) & (cv2.dilate(sketch(), np.ones((9, 9))) == 0)
    return Scan(photograph(np.maximum(sketch(), strength * line), noise=1)), own


def test_a_dab_of_paper_removes_a_false_stroke_and_spares_the_ink_that_it_crosses():
    scan, line = with_stray_line(0.55)
    scribbles = unmarked()
    scribbles[150:156, 60:80] = 0
    assert scan.ink()[line].mean() > 0.7
    after = scan.ink(scribbles)
    assert after[line].mean() < 0.1
    assert after[sketch() > 0.9].all()


def test_a_dab_of_ink_recovers_a_faint_stroke():
    scan, line = with_stray_line(0.08)
    scribbles = unmarked()
    scribbles[150:156, 66:72] = 1
    assert scan.ink()[line].mean() < 0.1
    after = scan.ink(scribbles)
    assert after[:170][line[:170]].mean() > 0.8  # as far as the shadow
    assert after.sum() - scan.ink().sum() < 1.5 * line.sum()
    assert pieces(after[:170, :150]) == 1


def test_ink_drawn_on_bare_paper_does_not_spread(scan):
    scribbles = unmarked()
    scribbles[200:205, 20:90] = 1
    assert (scan.ink(scribbles) == scan.ink() | (scribbles == 1)).all()


def test_confidence_agrees_with_the_cut_and_doubts_only_its_rim(scan):
    confidence, ink = scan.confidence(), scan.ink()
    assert confidence.dtype == np.float32
    assert (confidence == scan.confidence()).all()
    assert f_measure(confidence > 0.5, ink) > 0.97
    doubted = (confidence > 0.2) & (confidence < 0.8)
    assert doubted.any()
    assert cv2.dilate(sketch(), np.ones((5, 5)))[doubted].all()


def test_the_samplers_race_downhill_from_one_start(scan):
    traces = scan.race(seconds=0.05)
    assert list(traces) == ["Metropolis-Hastings", "Swendsen-Wang"]
    assert len({tuple(trace[0]) for trace in traces.values()}) == 1
    for seconds, energy in (trace.T for trace in traces.values()):
        assert (np.diff(seconds) > 0).all()
        assert 0 <= energy[-1] < energy[0]


def test_bad_arguments_are_named(scan):
    with pytest.raises(ValueError, match="rgb"):
        Scan(np.zeros(SHAPE, np.uint8))
    for scribbles in np.zeros((3, 3), int), np.full(SHAPE, 2):
        with pytest.raises(ValueError, match="scribbles"):
            scan.ink(scribbles)


def test_work_can_be_cancelled(scan):
    def cancel(share, doing):
        raise Cancelled

    for job in scan.ink, scan.confidence, scan.race:
        with pytest.raises(Cancelled):
            job(progress=cancel)


def test_a_stained_page_that_training_never_saw(shared):
    rgb = np.array(Image.open(shared / "scans/images/DIBCO2009_H04.png").convert("RGB"))
    truth = np.array(Image.open(shared / "scans/masks/DIBCO2009_H04.png").convert("L")) < 128
    assert f_measure(Scan(rgb).ink(), truth) > 0.88
