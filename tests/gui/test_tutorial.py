"""The tutorial, key by key, on the sample project with no extra installed."""

import json
from collections import Counter

import pytest
from gui.driver import SHIFT, line

from inkapp.gui.commands.table import Command

BEANS = (250, 132), (441, 385)
DIAMOND = (246, 585), (333, 527), (426, 515), (581, 570), (527, 628), (426, 657), (246, 590)
SKETCHED = Counter(arrow=7, data=2, decision=1, process=2, terminator=2, text=9)


@pytest.fixture(autouse=True)
def no_extra(monkeypatch):
    monkeypatch.setattr("inkapp.extras.find_spec", lambda name: None)


def classes(user):
    return Counter(each.class_name for each in user.page.shown)


def accept(user):
    """Go on to the next item, and let the model learn and look at that again."""
    item = user.item
    user.press("Return")
    user.wait(lambda: user.item != item and user.page)
    user.wait_for_learning()
    user.wait(lambda: not user.page.wants_suggestion)


def correct_the_drawings(user):
    user.press("U")
    assert user.selection
    accept(user)
    assert classes(user)["data"] == 2
    accept(user)
    suggested = classes(user)
    assert suggested["connection"] == 2
    box = next(each for each in user.page.shown if each.class_name == "process")
    user.click(box.pieces[0].points(user.page.strokes)[8])
    user.press("4")
    user.settle()
    assert classes(user)["decision"] > 1
    user.press("Ctrl+Z")
    user.settle()
    assert classes(user) == suggested
    accept(user)


def label_the_pictures(user):
    user.press("N")
    user.answer("bean")
    user.press("K")
    for place in BEANS:
        user.click(place)
        user.settle_picture()
        user.press("Shift+Return")
    user.press("Shift+D")
    user.settle_picture()
    assert classes(user) == {"bean": 26}
    accept(user)
    assert user.model_card.summary == "Learned from 1 picture"
    assert classes(user) == {"bean": 31}
    accept(user)


def make_the_diagram(user):
    assert not user.page.shown
    assert user.picture.is_page
    user.press("Shift+P")
    user.wait(lambda: user.underlay)
    user.settle()
    user.drag(line(*DIAMOND))
    user.click((430, 583), modifiers=SHIFT)
    user.press("4")
    user.settle()
    assert (SKETCHED - classes(user)).total() + (classes(user) - SKETCHED).total() <= 2
    user.press("Escape", "Y")
    user.wait_for_job()
    user.press("W")
    for words in ("start", "take order"):
        user.answer(words)
    user.press("Escape")
    user.preview_page("mermaid").copy.click()
    user.activate()
    user.wait_for_page_export()
    user.press("Return")
    user.wait_for_masks()


def test_the_tutorial_can_be_followed_to_its_end(user, qapp, tmp_path):
    user.choose(Command.OPEN_SAMPLE)
    user.settle()
    user.tick(Command.KEEP_LEARNING)
    correct_the_drawings(user)
    label_the_pictures(user)
    make_the_diagram(user)
    assert all(part in qapp.clipboard().text() for part in ("start", "take order", "-->"))
    user.items.settle()
    assert user.items.tally == "6 of 6 accepted"

    user.items.click(3)
    user.items.click(4, SHIFT)
    user.settle_picture()
    user.ask_to_export()
    user.confirm_export()
    (file,) = (tmp_path / "docs/inkapp/Sample").rglob("*.json")
    coco = json.loads(file.read_text())
    assert (len(coco["images"]), len(coco["annotations"])) == (2, 26 + 31)
