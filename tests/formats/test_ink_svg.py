from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from inkapp import InkappError, read_ink
from inkapp.formats.ink.files import parse_drawing

LINE = '<line x1="1" x2="2" y2="1" stroke="red"/>'


def lines(body):
    text = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">{body}</svg>'
    return [stroke.points for stroke in parse_drawing(text.encode(), Path("a.svg")).strokes]


def path(data):
    return lines(f'<path d="{data}"/>')


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("M1,2 3,4L5 6", [[[1, 2], [3, 4], [5, 6]]]),
        ("m1 1 1 0h2v-3H0V.5", [[[1, 1], [2, 1], [4, 1], [4, -2], [0, -2], [0, 0.5]]]),
        ("M.5.5-1e1-2", [[[0.5, 0.5], [-10, -2]]]),
        ("M1 1h1zm2 2v1", [[[1, 1], [2, 1], [1, 1]], [[3, 3], [3, 4]]]),
        ("M1 1h1zv1", [[[1, 1], [2, 1], [1, 1]], [[1, 1], [1, 2]]]),
        ("M9 9M1 1z M5 5", [[[1, 1], [1, 1]]]),
        ("M0 0A0 5 0 0 1 3 4", [[[0, 0], [3, 4]]]),
    ],
)
def test_straight_paths(data, expected):
    assert [line.tolist() for line in path(data)] == expected


def test_a_curve_is_followed_closely():
    (line,) = path("M-10 100Q0-100 10 100")
    assert_allclose(line[:, 1], line[:, 0] ** 2, atol=1e-9)
    middles = (line[1:] + line[:-1]) / 2
    assert np.abs(middles[:, 1] - middles[:, 0] ** 2).max() < 0.5


@pytest.mark.parametrize(
    ("short", "spelled"),
    [
        ("M1 1c0 2 3 2 3 0s3-2 3 0", "M1 1C1 3 4 3 4 1C4-1 7-1 7 1"),
        ("M0 0q1 2 2 0t2 0", "M0 0Q1 2 2 0Q3-2 4 0"),
        ("M0 0L1 0S2 2 3 0", "M0 0L1 0C1 0 2 2 3 0"),
        ("M0 0a5 5 0 106 0", "M0 0A5,5 0 1,0 6,0"),
    ],
)
def test_shorthand(short, spelled):
    assert_allclose(path(short)[0], path(spelled)[0], atol=1e-9)


@pytest.mark.parametrize(
    ("flags", "centre", "tip"), [("0 1", 4, -1), ("1 1", -4, -9), ("0 0", -4, 1), ("1 0", 4, 9)]
)
def test_the_flags_choose_among_four_arcs(flags, centre, tip):
    (line,) = path(f"M0 0A5 5 0 {flags} 6 0")
    assert_allclose(np.hypot(*(line - [3, centre]).T), 5, rtol=1e-3)
    assert line[np.abs(line[:, 1]).argmax(), 1] == pytest.approx(tip, abs=0.03)


def test_a_tilted_arc_grows_until_it_joins_its_ends():
    (line,) = path("M0-20A2 1 90 0 1 0 20")
    assert_allclose(np.hypot(*(line / [10, 20]).T), 1, rtol=1e-3)
    assert line[:, 0].min() == pytest.approx(0)


@pytest.mark.parametrize(
    ("shape", "box"),
    [
        ('rect x="1" y="2" width="50%" height="3pt"', [1, 2, 101, 6]),
        ('rect width="10" height="4" rx="3"', [0, 0, 10, 4]),
        ('circle cx="5" cy="6" r="2"', [3, 4, 7, 8]),
        ('ellipse rx="3" ry="1"', [-3, -1, 3, 1]),
        ('polygon points="0,0 4,0 2,3"', [0, 0, 4, 3]),
    ],
)
def test_shapes_are_closed_strokes(shape, box):
    (line,) = lines(f'<{shape} stroke="red"/>')
    assert_allclose([*line.min(axis=0), *line.max(axis=0)], box, atol=1e-9)
    assert_allclose(line[0], line[-1])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f'<g transform="translate(10) scale(2,3)">{LINE}</g>', [[12, 0], [14, 3]]),
        (f'<g transform="scale(2)"><g transform="rotate(90 1 0)">{LINE}</g></g>', [[2, 0], [0, 2]]),
        (f'<g transform="matrix(1 2 3 4 5 6)">{LINE}</g>', [[6, 8], [10, 14]]),
        (f'<g transform="skewX(45)">{LINE}</g>', [[1, 0], [3, 1]]),
        (f'<defs><g id="a">{LINE}</g></defs><use xlink:href="#a" y="5"/>', [[1, 5], [2, 6]]),
        (
            f'<symbol id="a" viewBox="0 0 2 2">{LINE}</symbol>'
            '<use href="#a" width="8" height="4"/>',
            [[4, 0], [6, 2]],
        ),
    ],
)
def test_transforms(body, expected):
    assert_allclose(lines(body), [expected], atol=1e-9)


def test_what_is_unseen_is_not_ink():
    body = f"""<style>/* }} */ .gone, #also {{ display: none }} .pen {{ stroke: #000 }}</style>
        <rect width="200" height="100" fill="ivory"/><path d="M0 0h200v100z" fill="#FFF"/>
        <clipPath>{LINE}</clipPath><g class="a gone">{LINE}</g><g id="also">{LINE}</g>
        <g style="visibility: hidden">{LINE}</g><g fill="none"><path d="M0 0h1"/></g>
        <rect class="pen" width="1" height="1"/>"""
    assert [len(line) for line in lines(body)] == [5]


def test_another_file_is_never_loaded(tmp_path):
    other = tmp_path / "other.svg"
    other.write_text(f'<svg><g id="a">{LINE}</g></svg>')
    assert lines(f'<use href="{other.as_uri()}#a"/><image href="{other.as_uri()}"/>') == []


WORDS = st.sampled_from(["0", "1", "-2", ".5", "1e-320", "1e308", "1e999"])
COMMANDS = st.sampled_from(list(zip("MlhCsqTaAz", (2, 2, 1, 6, 4, 4, 2, 7, 7, 0), strict=True)))


@given(st.data())
def test_any_path_gives_finite_points_or_a_clear_error(data):
    words = ["M0 0"]
    for letter, count in data.draw(st.lists(COMMANDS, max_size=3)):
        words += [letter, *(data.draw(WORDS) for _ in range(count))]
        if count == 7:
            words[-4:-2] = data.draw(st.text("01", min_size=2, max_size=2))
    try:
        found = path(" ".join(words))
    except InkappError:
        return
    assert all(np.isfinite(line).all() for line in found)


@pytest.mark.parametrize(
    ("shape", "strokes"),
    [
        ('<g stroke-opacity="0%"><path fill="none" stroke="red" d="M0 0L9 9"/></g>', 0),
        ('<path fill="none" stroke="red" stroke-width="0.00px" d="M0 0L9 9"/>', 0),
        ('<path fill="none" stroke="rgba(0, 0, 0, 0)" d="M0 0L9 9"/>', 0),
        ('<path fill="#11223300" d="M0 0H9V9Z"/>', 0),
        ('<path style="fill-opacity:.0" d="M0 0H9V9Z"/>', 0),
        ('<pattern id="P"/><path fill="url(#P)" d="M0 0H9V9Z"/>', 0),
        ('<polygon fill="beige" transform="scale(10)" points="0 0 40 0 40 30 0 30"/>', 0),
        ('<path fill="none" stroke="rgb(0,0,0)" stroke-width="0.05" d="M0 0H400V300H0Z"/>', 1),
        ('<path d="M0 0H2V20H0Z"/>', 1),
        ('<path d="M0 0H400V300H0ZM2 2V298H398V2Z"/>', 2),
    ],
)
def test_what_cannot_be_seen_and_paper_are_not_ink(tmp_path, shape, strokes):
    (path := tmp_path / "a.svg").write_text(f'<svg viewBox="0 0 400 300">{shape}</svg>')
    assert len(read_ink(path).strokes) == strokes


@pytest.mark.parametrize(
    ("css", "attribute"),
    [
        ("transform: translate(10px, 1in) scale(2, 300%)", "translate(10 96) scale(2 3)"),
        ("TRANSFORM: translateX(10%) translateY(10%) !important", "translate(20 10)"),
        ("transform: rotate(.25turn); transform-origin: top right", "rotate(90 200 0)"),
        ("transform: translate3d(1px, 0, 5px) skewY(45deg)", "translate(1) skewY(45)"),
        ("transform: matrix(1, 2, 3, 4, 5, 6)", "matrix(1 2 3 4 5 6)"),
        ("transform: none", ""),
        ("scale: 2; rotate: 90deg; translate: 1px 2px", "translate(1 2) rotate(90) scale(18)"),
        ("transform-origin: 1px 0", "translate(1) scale(9) translate(-1)"),
        (
            "transform: rotate(90deg); transform-box: fill-box; transform-origin: center",
            "rotate(90 1.5 .5)",
        ),
    ],
)
def test_css_transforms_are_applied_inline_and_from_a_sheet(css, attribute):
    (expected,) = lines(f'<g transform="{attribute}">{LINE}</g>')
    line = LINE.replace("/>", ' transform="scale(9)" {}/>')
    assert_allclose(lines(line.format(f'style="{css}"'))[0], expected, atol=1e-9)
    sheet = f"<style>@media print {{ a {{ fill: red }} }} .moved {{ {css} }}</style>"
    assert_allclose(lines(sheet + line.format('class="moved"'))[0], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("line { transform: rotateY(30deg) }", "rotatey"),
        ("line { transform: translate(calc(1px + 2%)) }", "calc"),
        ("line { transform: translate(5, 5) }", "lacks a unit"),
        ("g { transform: scale(2); transform-box: fill-box }", "fill-box on a <g>"),
        ("g > line:first-child { transform: scale(2) }", "g > line"),
        ("@media screen { line { transform: scale(2) } }", "@media screen"),
    ],
)
def test_a_css_transform_that_cannot_be_applied_is_named(sheet, cause):
    with pytest.raises(InkappError, match=f"CSS transform.*{cause}"):
        lines(f"<style>{sheet}</style><g>{LINE}</g>")


def test_css_transforms_that_move_no_ink_at_rest_are_ignored():
    heads = "line:hover", "g text", "g .absent"
    sheet = "".join(f"{head} {{ transform: scale(2) }}" for head in heads)
    sheet += "@keyframes spin { 0% { rotate: 0 } 12.5% { rotate: 9deg } }"
    assert_allclose(lines(f"<style>{sheet}</style><g>{LINE}</g>"), lines(LINE))
