"""What a check has found, in the gallery, through to what is stored."""

from dataclasses import replace

import pytest
from toy_ink import toy_drawing

from inkapp.formats import inkml
from inkapp.gui.commands.table import Command
from inkapp.ink.strokes import Symbol
from inkapp.models import symbols
from inkapp.project.items import Status

DRAWINGS = [toy_drawing(seed) for seed in range(3)]
TRUTH = {each.strokes[0].points[0].round().tobytes(): each.symbols for each in DRAWINGS}
NOTES = ["Looks like “ring”", "Holds 2 of “cross”"]


def of_class(name):
    return [each for each in DRAWINGS[2].symbols if each.class_name == name]


@pytest.fixture
def checked(user, tmp_path, monkeypatch):
    """In the last drawing a ring is called a box, and two crosses are one."""
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("inkapp.tasks.learning.Learner.follow", lambda *_: False)
    monkeypatch.setattr("inkapp.tasks.learning.Learner.fit", lambda *_: "model")
    monkeypatch.setattr(
        symbols, "predict", lambda _, ink: TRUTH[ink[0].points[0].round().tobytes()]
    )
    (ring, *rings), (first, second, third) = of_class("ring"), of_class("cross")
    wrong = Symbol("box", ring.pieces), Symbol("cross", first.pieces + second.pieces)
    last = replace(DRAWINGS[2], symbols=(*wrong, *rings, third, *of_class("box")))
    (folder := tmp_path / "toys").mkdir()
    for index, drawing in enumerate([*DRAWINGS[:2], last]):
        (folder / f"{index}.inkml").write_bytes(inkml.serialise(drawing))
    user.open(folder)
    user.settle()
    user.choose(Command.CHECK)
    user.wait(lambda: user.gallery.is_shown)
    user.gallery.settle()
    return user


def classes(user):
    return sorted(each.class_name for each in user.project.page(3).confirmed)


def test_a_check_ends_in_the_gallery_where_a_key_settles_each_finding(checked):
    gallery, before = checked.gallery, classes(checked)
    assert checked.notice == "Checked 3 drawings: 2 possible mistakes."
    assert gallery.notes == NOTES
    gallery.press("Shift+Y", "Shift+Y")
    assert (gallery.names, gallery.notes) == (["ring", "cross"], ["Settled"] * 2)
    assert classes(checked) == sorted(each.class_name for each in DRAWINGS[2].symbols)
    assert checked.project.item(3).status is Status.ACCEPTED
    gallery.press("Ctrl+Z", "Ctrl+Z")
    assert (gallery.notes, classes(checked)) == (NOTES, before)


def test_what_is_neither_taken_nor_kept_is_there_after_reopening(checked):
    before, folder = classes(checked), checked.project.folder
    checked.gallery.press("Shift+N")
    checked.choose(Command.CLOSE_PROJECT)
    checked.open(folder)
    checked.press("Ctrl+Shift+K")
    checked.wait(lambda: checked.gallery.is_shown)
    checked.gallery.settle()
    assert (checked.gallery.notes, classes(checked)) == (NOTES[1:], before)
