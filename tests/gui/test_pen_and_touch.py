"""What each platform really sends for a pen and for fingers, through to the stored result."""

import ctypes
import random
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from gui.driver import LEFT, NONE, RIGHT, line
from PySide6.QtCore import Qt

from inkapp.gui.app.start import keep_every_sample
from inkapp.gui.canvas import stylus
from inkapp.gui.commands.table import Command

MIDDLE = Qt.MouseButton.MiddleButton
PLATFORMS = {  # The buttons with the barrel held: touching, and hovering.
    "windows": (RIGHT, NONE),
    "x11": (LEFT | RIGHT, RIGHT),
    "x11 tablet pc": (RIGHT, RIGHT),
    "wayland": (LEFT | MIDDLE, MIDDLE),
}
ACROSS = line((100, 100), (200, 100))


class Pen:
    """A pen on one platform."""

    def __init__(self, user, platform):
        self._user, (self._touching, self._hovering) = user, PLATFORMS[platform]

    def touch(self, *places, barrel=False, end="pen"):
        for place in places:
            self._user.report(place, self._touching if barrel else LEFT, 0.5, end)

    def hover(self, *places, barrel=False, end="pen"):
        for place in places:
            self._user.report(place, self._hovering if barrel else NONE, 0, end)

    def draw(self, places, nudged=(), end="pen"):
        for index, place in enumerate(places):
            self.touch(place, barrel=index in nudged, end=end)
        self.hover(places[-1], barrel=len(places) - 1 in nudged, end=end)


@pytest.fixture(params=PLATFORMS)
def pen(user, request):
    return Pen(user, request.param)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The time by which the pen is near, which only a test moves on."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(stylus, "monotonic", lambda: clock.now)
    return clock


def ink(user):
    user.settle()
    return [each.points.round(6).tolist() for each in user.stored().strokes]


def pinch(user):
    """Spread two fingers to twice their distance, while their middle goes 30 pixels down."""
    user.touch((203, 200))
    user.touch((200, 200))
    user.touch((200, 200), (300, 200))
    for step in range(1, 6):
        user.touch((200 - 10 * step, 200 + 6 * step), (300 + 10 * step, 200 + 6 * step))
    user.touch(None, (350, 230))
    user.touch()


def test_a_nudge_of_the_barrel_leaves_one_whole_stroke(blank, pen):
    nudges = [range(4, 7), range(4, 11), ()]
    lines = [np.add(ACROSS, (0, 50 * row)) for row in range(3)]
    for places, nudged in zip(lines, nudges, strict=True):
        pen.draw(places, nudged)
        assert not blank.is_in_gesture
        pen.hover((300, 300), (320, 320))
    assert ink(blank) == [each.round(6).tolist() for each in lines]


def test_a_lasso_outlasts_the_barrel(blank, pen):
    pen.draw(ACROSS)
    blank.settle()
    pen.hover((50, 50), barrel=True)
    pen.draw(line((80, 80), (220, 80), (220, 120), (80, 120), (80, 80)), nudged=range(5))
    assert blank.selection
    pen.draw([(300, 300)])
    assert len(ink(blank)) == 2


def test_the_eraser_spares_what_it_passes_over_after_a_nudge(blank, pen):
    pen.draw(ACROSS)
    pen.draw(np.add(ACROSS, (0, 100)))
    blank.press("E")
    pen.draw(line((150, 80), (150, 120)), nudged=range(4, 11))
    pen.hover(*line((150, 120), (150, 250)))
    pen.draw([(400, 400)])
    assert [each[0] for each in ink(blank)] == [[100, 200]]


def test_the_barrel_does_nothing_until_the_tip_lands(blank, pen):
    pen.draw(ACROSS)
    blank.settle()
    corner = blank.place_at((0, 0))
    pen.hover((150, 100), (152, 100), barrel=True)
    pen.hover((152, 100))
    assert not blank.selection
    pen.hover((300, 300), (150, 100), barrel=True)
    pen.draw([(150, 100)], nudged=[0])
    assert blank.selection
    assert (len(ink(blank)), blank.place_at((0, 0))) == (1, corner)


def test_the_mouse_does_not_echo_a_barrel_in_the_air(blank):
    blank.drag(ACROSS)
    blank.report((150, 100), RIGHT, 0)
    blank.click((150, 100), button=RIGHT)
    assert not blank.selection


def test_a_hovering_pen_that_is_given_the_mouses_button_leaves_it_its_stroke(blank):
    blank.send("press", (10, 10))
    blank.report((300, 300), LEFT, 0)
    blank.send("move", (20, 20))
    blank.send("release", (20, 20))
    blank.report((310, 310), NONE, 0)
    assert ink(blank) == [[[10, 10], [20, 20]]]


def test_a_lost_release_costs_no_stroke(blank, device):
    blank.send("press", (10, 10), device)
    blank.send("press", (50, 50), device)
    blank.send("move", (90, 90), device, button=NONE, pressure=0)
    assert ink(blank) == [[[10, 10]], [[50, 50]]]


def test_boxes_and_scribbles_survive_the_barrel(viewing, pen):
    viewing.press("N")
    viewing.answer("square")
    viewing.choose(Command.BOX)
    for left in (40, 200):
        pen.draw(line((left, 40), (left + 80, 120)), nudged=range(4, 11))
        pen.hover((5, 5), (5, 200), barrel=True)
        pen.hover((5, 200))
    boxes = [each.shape.points.ravel().tolist() for each in viewing.settle_picture().objects]
    assert boxes == [[40, 40, 120, 120], [200, 40, 280, 120]]

    viewing.choose(Command.PEN)
    pen.draw(line((80, 180), (240, 180)), nudged=range(4, 11))
    pen.hover((10, 220), barrel=True)
    pen.draw(line((10, 220), (300, 220)), nudged=range(3))
    assert [len(each.shape.points) for each in viewing.page.hints] == [11, 11]


def test_a_finger_draws_and_taps(blank):
    pixels = [(100, 100), (103, 100), (130, 100), (160, 110)]
    for pixel in pixels:
        blank.touch(pixel)
    blank.touch()
    blank.touch((50, 50))
    blank.touch()
    assert ink(blank) == [[*map(list, pixels)], [[50, 50]]]


def test_a_pinch_keeps_the_page_under_the_fingers_and_draws_nothing(blank):
    held = blank.place_at((200, 200))
    blank.send("press", held, "touch")  # Windows sends the first finger as a mouse too.
    pinch(blank)
    blank.send("release", held, "touch")
    assert blank.zoom == pytest.approx(2)
    assert blank.place_at((150, 230)) == pytest.approx(held)
    assert not ink(blank)


def test_a_pinch_leaves_a_picture_alone_with_any_tool(viewing):
    viewing.press("N")
    viewing.answer("square")
    for tool in (Command.PEN, Command.BOX, Command.POLYGON, Command.BRUSH):
        viewing.choose(tool)
        viewing.choose(Command.FIT)
        zoom, page = viewing.zoom, viewing.settle_picture()
        pinch(viewing)
        assert viewing.zoom == pytest.approx(2 * zoom)
        assert viewing.settle_picture().revision == page.revision


def test_the_palm_does_nothing_until_it_has_lifted(blank, clock):
    pen = Pen(blank, "windows")
    blank.touch((300, 300))
    blank.touch((340, 300))
    pen.draw(ACROSS)
    clock.now += 1
    blank.touch((380, 300), (400, 400))
    blank.touch((300, 300), (400, 400))
    blank.touch()
    pen.hover((10, 10))
    pinch(blank)
    assert (len(ink(blank)), blank.zoom) == (1, 1)
    clock.now += 1
    pinch(blank)
    assert blank.zoom == pytest.approx(2)


def fidget(user, pen, seed):
    """Do anything with both hands, and return each contact: was the barrel held, and its places.

    A gesture must be open just while the pen touches.
    """
    rng, contacts = random.Random(seed), []
    touches = barrel = has_palm = False
    pen.hover((0, 0))
    for step in range(120):
        place = [20.0 + 2 * step, float(rng.randrange(20, 220))]
        act = rng.choice(["tip", "tip", "barrel", "palm", "echo", "move"])
        touches ^= act == "tip"
        barrel ^= act == "barrel"
        (pen.touch if touches else pen.hover)(place, barrel=barrel)
        if touches and act == "tip":
            contacts.append((barrel, []))
        if touches:
            contacts[-1][1].append(place)
        if act == "palm":
            has_palm = not has_palm
            user.touch(*[(300, 300)] * has_palm)
        elif act == "echo":
            user.click(place, device="mouse" if touches else "touch")
        assert user.is_in_gesture == touches
        user.select(())  # Or the barrel might drag a stroke away.
    pen.hover((0, 0))
    user.touch()
    return contacts


def test_whatever_the_hands_do_the_ink_is_what_the_bare_tip_began(blank, pen):
    blank.tick(Command.KEEP_SUGGESTING, False)
    contacts = fidget(blank, pen, seed=0)
    assert ink(blank) == [places for barrel, places in contacts if not barrel]


def test_whatever_the_hands_do_each_contact_is_one_scribble(viewing, pen):
    viewing.press("N")
    viewing.answer("square")
    viewing.choose(Command.PEN)
    contacts = fidget(viewing, pen, seed=1)
    scribbles = [each.shape.points.round(3).tolist() for each in viewing.settle_picture().hints]
    assert scribbles == [places for _, places in contacts]


def test_appkit_is_told_not_to_coalesce(qapp, monkeypatch):
    sent = []
    objc = SimpleNamespace(
        objc_getClass=lambda name: name,
        sel_registerName=lambda name: name,
        objc_msgSend=lambda *message: sent.append(message),
    )
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(ctypes, "CDLL", lambda _: objc)
        keep_every_sample()
    assert sent == [(b"NSEvent", b"setMouseCoalescingEnabled:", False)]
