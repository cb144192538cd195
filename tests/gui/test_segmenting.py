"""Hints on pictures, and the masks that follow them."""

import threading

import numpy as np
from gui.driver import RIGHT, covers, line
from PIL import Image
from toy_engine import Nested

from inkapp.errors import InkappError
from inkapp.gui.commands.table import Command
from inkapp.image.segment.classic import ClassicEngine
from inkapp.project.items import Status

LEFT_SQUARE, RIGHT_SQUARE, BAR = (40, 40, 120, 120), (200, 40, 280, 120), (60, 160, 260, 200)
ON_BAR, ON_SQUARE = line((80, 180), (240, 180)), line((60, 60), (100, 100))
AROUND_LEFT, AROUND_RIGHT = line((25, 25), (135, 135)), line((185, 25), (295, 135))


def test_a_scribble_is_segmented_accepted_and_undone(viewing, device):
    viewing.drag(ON_BAR, device=device)
    page = viewing.settle_picture()
    assert [covers(page, each, BAR) for each in page.suggested] == [True]
    viewing.press("Return")
    viewing.settle_picture()
    with viewing.store() as project:
        assert project.item(page.item).status is Status.ACCEPTED
        assert covers(page, *project.picture_page(page.item).confirmed, BAR)
    viewing.press("Ctrl+Z")
    page = viewing.settle_picture()
    assert (len(page.hints), len(page.suggested), page.confirmed) == (1, 1, ())
    viewing.press("Ctrl+Z")
    page = viewing.settle_picture()
    assert (page.hints, page.suggested, page.classes) == ((), (), ())


def test_scribbles_are_hard_constraints_until_they_are_erased(viewing, device):
    viewing.drag(ON_BAR, device=device)
    viewing.drag(line((70, 166), (110, 166)), device=device, button=RIGHT)
    page = viewing.settle_picture()
    assert not page.suggested[0].shape.meets(page.hints[1].shape.mask(page.frame))
    viewing.drag(line((90, 150), (90, 166)), device="eraser")
    page = viewing.settle_picture()
    assert len(page.hints) == 1
    assert covers(page, *page.suggested, BAR)


def test_each_scribbled_class_gets_a_mask(viewing):
    viewing.drag(ON_BAR)
    viewing.press("/")
    viewing.answer("<b>tile")
    viewing.drag(ON_SQUARE)
    viewing.drag(line((10, 220), (310, 220), (310, 10), (10, 10)), button=RIGHT)
    page = viewing.settle_picture()
    bar, tile = page.suggested
    assert (bar.class_name, tile.class_name) == ("object", "<b>tile")
    assert covers(page, bar, BAR)
    assert tile.shape.over(page.frame)[45:115, 45:115].all()


def test_boxes_make_instances_and_leave_earlier_ones_alone(viewing, device):
    viewing.press("X")
    for corners in (AROUND_LEFT, AROUND_RIGHT):
        viewing.drag(corners, device=device)
        page = viewing.settle_picture()
    left, right = page.suggested
    assert covers(page, left, LEFT_SQUARE)
    assert covers(page, right, RIGHT_SQUARE)
    viewing.drag(line((25, 25), (295, 135)), device=device)
    page = viewing.settle_picture()
    left, both = page.suggested
    assert covers(page, left, LEFT_SQUARE)
    assert not both.shape.meets(left.shape)
    assert not page.confirmed


def test_clicks_include_and_exclude(viewing, device):
    viewing.press("K")
    viewing.click((80.5, 80.5), device=device)
    viewing.click((240.5, 80.5), device=device, button=RIGHT)
    viewing.settle_picture()
    viewing.press("Shift+Return")
    page = viewing.stored()
    assert page.confirmed[0].shape.over(page.frame)[80, [80, 240]].tolist() == [True, False]
    assert not page.hints


def test_a_key_goes_through_the_readings_of_a_click(user, album, monkeypatch):
    def height():
        (found,) = user.settle_picture().suggested
        return round(found.shape.bounds.shape[0], -1)

    monkeypatch.setattr("inkapp.image.segment.segmenter.ClassicEngine", Nested)
    user.open(album)
    user.settle_picture()
    user.press("K")
    for _ in range(2):
        user.click((80.5, 60.5))
        assert height() == 80
    assert "another reading" in user.advice
    assert user.advice_fits
    user.press(",")
    assert (height(), user.advice) == (40, "Reading 2 of 2.")
    user.press(",")
    assert height() == 80
    user.press("Ctrl+Z")
    assert height() == 40
    user.reopen()
    assert (height(), user.page.reading) == (40, 1)


def test_an_answer_to_old_hints_is_dropped(viewing):
    viewing.drag(ON_BAR)
    viewing.settle_picture()
    old = viewing.page
    viewing.press("Del")
    assert not viewing.project.store_answer(old, old.suggested)
    assert not viewing.settle_picture().suggested


def test_solving_exactly_shows_the_proof_until_the_next_edit(viewing):
    viewing.drag(ON_BAR)
    viewing.settle_picture()
    viewing.press("Shift+X")
    assert viewing.settle_picture().exact
    panel = viewing.picture_panel
    assert panel.proof == ("Proved optimal", 100)
    assert panel.shows_proof
    assert panel.proof_meaning.startswith("Nothing changed.")
    assert panel.offers_smoothness
    viewing.drag(ON_SQUARE)
    assert not viewing.settle_picture().exact
    assert not panel.shows_proof


def test_main_colours_are_suggested_in_one_step(viewing):
    viewing.choose(Command.MAIN_COLOURS)
    page = viewing.settle_picture()
    found = {each.class_name: each for each in page.suggested}
    assert (set(found), page.confirmed) == ({"green", "red", "blue"}, ())
    assert covers(page, found["red"], LEFT_SQUARE, RIGHT_SQUARE)
    viewing.press("Ctrl+Z")
    assert (viewing.stored().shown, viewing.stored().classes) == ((), ())


def test_classic_answers_until_the_neural_engine_is_ready(user, album, monkeypatch):
    downloaded, encoded = threading.Event(), []

    def engine(rgb, progress, coarse):
        progress(0.5, "Downloading the model")
        downloaded.wait()
        encoded.append(coarse)
        return ClassicEngine(rgb)

    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: True)
    monkeypatch.setattr("inkapp.image.segment.neural.NeuralEngine", engine)
    try:
        user.open(album)
        user.settle_picture()
        user.drag(ON_BAR)
        assert user.settle_picture().suggested
        panel = user.picture_panel
        assert "Downloading" in panel.note
    finally:
        downloaded.set()
    user.wait(lambda: encoded == [True, False, False])  # The next picture too.
    assert panel.engine == "Neural engine"
    assert not panel.shows_note


def test_a_missing_or_failing_neural_engine_is_explained(viewing, monkeypatch):
    def engine(rgb, progress, coarse):
        raise InkappError("The hub cannot be reached.")

    panel = viewing.picture_panel
    viewing.press("K")
    assert panel.offers_neural
    viewing.press("P")
    assert not panel.offers_neural
    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: True)
    monkeypatch.setattr("inkapp.image.segment.neural.NeuralEngine", engine)
    viewing.press("D")
    viewing.wait(lambda: "cannot be reached" in panel.note)
    viewing.drag(ON_BAR)
    assert viewing.settle_picture().suggested


def test_drawings_pictures_and_damaged_files_share_a_project(user, folder):
    (folder / "cracked.jpg").write_bytes(b"\xff\xd8 no more")
    ramp = Image.fromarray(np.tile(np.arange(0, 4000, 20, np.uint16), (100, 1)))
    ramp.save(folder / "deep.tif", save_all=True, append_images=[ramp])
    user.open(folder)
    user.settle()
    assert [user.sees(each) for each in (Command.CUT, Command.BRUSH)] == [True, False]
    assert user.items.at(5).name == "deep.tif, page 2"
    user.items.click(3)
    user.wait(lambda: "cracked.jpg" in user.caption)
    user.press("S")
    user.settle_picture()
    assert [user.sees(each) for each in (Command.CUT, Command.BRUSH)] == [False, True]
    assert abs(user.colour_at((100, 50)).red() - 128) < 4
    user.picture_panel.set_white_level(0.4)
    user.wait(lambda: user.colour_at((100, 50)).red() == 255)
    user.items.click(0)
    user.settle()
    user.click((100, 0))
    assert user.selection
