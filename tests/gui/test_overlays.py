"""What lies over ink and pictures leaves them in sight, and says what they are."""

from itertools import combinations

import numpy as np
import pytest
from gui.chart import CLASSES, STROKES, TEXT
from gui.driver import box, line
from PIL import Image
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from skimage.color import deltaE_ciede2000, rgb2lab

from inkapp.formats import inkml
from inkapp.geometry import Box, Polygon
from inkapp.gui.theme import DARK, LIGHT, legible, luma
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.project.classes import PALETTE
from inkapp.project.objects import PictureObject, State

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def open_symbols(user, folder, *named):
    """Open a drawing of symbols that have one stroke each."""
    strokes = tuple(Stroke(points) for _, points in named)
    symbols = tuple(
        Symbol(name, (Piece(index, 0, len(points)),)) for index, (name, points) in enumerate(named)
    )
    (folder / "page.inkml").write_bytes(inkml.serialise(Drawing(strokes, symbols)))
    user.open(folder / "page.inkml")
    user.settle()


def open_objects(user, folder, background, *objects):
    Image.new("RGB", (200, 150), background).save(folder / "plain.png")
    user.open(folder / "plain.png")
    user.settle_picture()
    user.add_objects(*objects)


def test_badges_say_names_and_keep_off_the_ink_and_each_other(chart):
    badges = chart.badges()
    assert {text for text, _ in badges} == set(CLASSES)
    points = [QPointF(*point) for stroke in chart.page.strokes for point in stroke.points]
    assert not any(area.contains(point) for _, area in badges for point in points)
    assert not any(a.intersects(b) for (_, a), (_, b) in combinations(badges, 2))


def test_a_badge_makes_way_for_new_ink(chart):
    _, area = chart.badges()[0]
    chart.press("P")
    chart.drag(line((area.left(), area.center().y()), (area.right(), area.center().y())))
    assert not any(each.contains(area.center()) for _, each in chart.badges())


def test_a_confirmed_wire_is_no_sheet(user, tmp_path):
    open_symbols(user, tmp_path, ("wire", line((0, 0), (0, 200), (300, 200))))
    assert user.colour_at((3 / user.zoom, 40)).name() != LIGHT.paper
    for place in ((60, 150), (150, 100)):
        assert user.colour_at(place).name() == LIGHT.paper


def test_badges_thin_out_but_the_selection_keeps_its_own(user, tmp_path):
    corners = [(60 * x, 60 * y) for x in range(12) for y in range(9)]
    open_symbols(user, tmp_path, *(("cell", box(x, y, x + 30, y + 30)) for x, y in corners))
    assert 0 < len(user.badges()) < 15
    user.zoom_at((300, 200), 0.2)
    assert not user.badges()
    user.select(user.page.shown[40].pieces)
    assert [text for text, _ in user.badges()] == ["cell"]


def test_link_marks_keep_off_words(chart):
    words = np.concatenate([chart.page.strokes[index].points for index in STROKES[TEXT]])
    chart.press("Shift+J")
    marks = np.concatenate([np.linspace(*ends) for ends in chart.link_marks()])
    assert not ((marks >= words.min(axis=0)) & (marks <= words.max(axis=0))).all(axis=1).any()


@pytest.mark.parametrize("state", [State.CONFIRMED, State.SUGGESTED])
@pytest.mark.parametrize("background", ["black", "white", "#4f7d35", PALETTE[0]])
def test_an_outline_is_unbroken_and_shows_on_any_background(user, tmp_path, background, state):
    shape = Box(np.array([[50.0, 50], [150, 100]]))
    open_objects(user, tmp_path, background, PictureObject("cow", shape, state=state))
    image, ground = user.look_at((60, 49, 140, 51)), luma(QColor(background))
    for x in range(image.width()):
        across = [luma(image.pixelColor(x, y)) for y in range(image.height())]
        assert max(abs(each - ground) for each in across) > 0.2


def test_touching_instances_differ_in_shade(user, tmp_path):
    places = [(x, y) for x in (10, 70, 130) for y in (10, 50, 90)]
    cells = [PictureObject("cell", Polygon(box(x, y, x + 60, y + 40))) for x, y in places]
    open_objects(user, tmp_path, "black", *cells)
    shades = {(x, y): user.colour_at((x + 30, y + 25)).name() for x, y in places}
    for (x, y), shade in shades.items():
        assert shade not in (shades.get((x + 60, y)), shades.get((x, y + 40)))


@pytest.mark.parametrize("look", [LIGHT, DARK], ids=["light", "dark"])
@pytest.mark.parametrize("vision", VISIONS)
def test_no_two_of_the_first_dozen_colours_are_near(vision, look):
    rgb = np.array([legible(each, look).getRgbF()[:3] for each in PALETTE[:12]])
    lab = rgb2lab((rgb**2.2 @ np.transpose(VISIONS[vision])).clip(0, 1) ** (1 / 2.2))
    least = min(deltaE_ciede2000(*pair) for pair in combinations(lab, 2))
    assert least > {"normal": 16, "tritanopia": 6}.get(vision, 9)
