"""Cleaning a scan in the window."""

import numpy as np
import pytest
from gui.driver import RIGHT, covers, line
from PIL import Image

from inkapp.gui.commands.table import Command

BARS = [(110, 40, 190, 44), (90, 80, 215, 84), (60, 131, 170, 135)]
ON_PAPER, ON_BAR = line((60, 190), (200, 190)), line((100, 82), (200, 82))


@pytest.fixture
def cleaning(user, tmp_path):
    """The window on a shaded page with three dark bars, just after Clean the scan."""
    grey = np.linspace(230, 170, 320) + np.random.default_rng(0).normal(0, 3, (240, 320))
    for left, top, right, bottom in BARS:
        grey[top:bottom, left:right] *= 0.25
    (tmp_path / "scans").mkdir()
    for name in "ab":
        Image.fromarray(grey.astype(np.uint8)).save(tmp_path / "scans" / f"{name}.png")
    user.open(tmp_path / "scans")
    user.settle_picture()
    user.press("Shift+C")
    user.settle_picture()
    return user


def ink_at(page, *places):
    (ink,) = page.suggested
    return [bool(ink.shape.over(page.frame)[y, x]) for x, y in places]


def test_the_ink_is_suggested_in_one_step_and_accepted(cleaning):
    page = cleaning.stored()
    assert [each.class_name for each in page.suggested] == ["ink"]
    assert covers(page, *page.suggested, *BARS)
    cleaning.press("Ctrl+Z")
    page = cleaning.settle_picture()
    assert (page.request, page.suggested, page.classes) == (None, (), ())
    cleaning.press("Ctrl+Shift+Z")
    cleaning.settle_picture()
    cleaning.press("Return")
    with cleaning.store() as project:
        page = project.picture_page(page.item)
    assert covers(page, *page.confirmed, *BARS)
    assert page.request is None


def test_scribbles_correct_the_ink_across_reopening_and_undo(cleaning, device):
    cleaning.drag(ON_PAPER, device=device)
    cleaning.settle_picture()
    folder = cleaning.folder
    cleaning.close_project()
    cleaning.open(folder)
    cleaning.settle_picture()
    assert cleaning.scan_card.is_shown
    cleaning.drag(ON_BAR, device=device, button=RIGHT)
    places = (150, 190), (150, 82), (150, 42)
    assert ink_at(cleaning.settle_picture(), *places) == [True, False, True]
    cleaning.press("Ctrl+Z")
    assert ink_at(cleaning.settle_picture(), *places) == [True, True, True]
    cleaning.press("Del")
    assert ink_at(cleaning.settle_picture(), *places) == [False, True, True]
    cleaning.press("Del")
    page = cleaning.settle_picture()
    assert (page.request, page.suggested, page.rejected) == (None, (), ())


def test_scribbles_mark_ink_whatever_its_name_and_the_class_in_hand(cleaning):
    cleaning.rename_class(1, "pen")
    cleaning.press("/")
    cleaning.answer("stain")
    cleaning.drag(ON_PAPER)
    page = cleaning.settle_picture()
    assert {each.class_name for each in (*page.hints, *page.suggested)} == {"pen"}
    assert not cleaning.can(Command.SOLVE_EXACTLY)


def test_a_box_holds_the_ink_and_once_that_is_confirmed_cleaning_adds_none(cleaning):
    cleaning.press("X")
    cleaning.drag(line((20, 150), (120, 220)))
    page = cleaning.settle_picture()
    assert (page.request, page.confirmed) == (None, ())
    assert covers(page, *page.objects, *BARS)
    cleaning.press("Del", "Shift+Return", "Shift+C")
    page = cleaning.settle_picture()
    assert covers(page, *page.confirmed, *BARS)
    assert not page.suggested


def test_cleaning_again_takes_up_the_ink_that_is_held(cleaning):
    cleaning.press("X")
    cleaning.drag(line((20, 150), (120, 220)))
    (held,) = cleaning.settle_picture().objects
    cleaning.press("Del", "Shift+C")
    cleaning.settle_picture()
    cleaning.drag(ON_BAR, button=RIGHT)
    page = cleaning.settle_picture()
    assert ink_at(page, (150, 82), (150, 42)) == [False, True]
    assert page.suggested[0].id == held.id


def test_the_card_shows_the_cleaned_page_and_the_confidence(cleaning):
    cleaning.scan_card.show_cleaned_page()
    seen = [cleaning.colour_at(place).name() for place in ((150, 42), (300, 200))]
    assert seen == ["#000000", "#ffffff"]
    cleaning.drag(line((150, 38), (150, 46)), button=RIGHT)
    cleaning.settle_picture()
    cleaning.wait(lambda: cleaning.scan_card.cover_at((150, 42)) == 0)
    cleaning.scan_card.show_confidence()
    ink, paper = cleaning.colour_at((100, 133)), cleaning.colour_at((300, 200))
    assert ink.blue() > ink.red() + 100
    assert abs(paper.blue() - paper.red()) < 30
    cleaning.press("D")
    cleaning.settle_picture()
    assert not cleaning.scan_card.covers_picture
    assert not cleaning.scan_card.is_shown


def test_the_samplers_are_plotted_until_the_next_hint(cleaning, monkeypatch):
    monkeypatch.setattr("inkapp.proposers.clean.RACE_SECONDS", 0.05)
    card = cleaning.scan_card
    card.compare_samplers()
    cleaning.wait(lambda: card.shows_plot)
    assert card.samplers_plotted == card.samplers_compared
    assert len(card.samplers_compared) == 2
    cleaning.drag(ON_PAPER)
    assert not card.shows_plot
