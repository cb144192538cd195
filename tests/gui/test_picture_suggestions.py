"""What confirms a picture's suggestions, what leaves them alone, and what marks them."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from gui.coins import EVERYTHING, across, around, guess, numbers, stalled
from gui.driver import RIGHT, line
from toy_pictures import COINS, TRAY, coin

from inkapp.geometry import Box, Circle, Point, Polygon, union
from inkapp.gui.commands.table import Command
from inkapp.image.segment import neural
from inkapp.image.segment.engine import Evidence, PixelBox
from inkapp.project.items import Status

SIXTEEN = list(range(16))


@pytest.fixture
def guessed(counting, scripted):
    """The window on a tray where the model has found sixteen coins. It is least sure of coin 5."""
    scripted.find(*(guess(coin(n), confidence=0.5 if n == 5 else 0.9) for n in SIXTEEN))
    return counting


def by_hand(key, gesture):
    def act(user):
        user.press(key)
        gesture(user)

    return act


DRAWING = {
    "box": by_hand("R", lambda user: user.drag(around(20))),
    "point": by_hand(".", lambda user: user.click(COINS[20])),
    "polygon": by_hand("O", lambda user: user.drag(line((9, 200), (70, 200), (40, 250), (9, 200)))),
    "brush": by_hand("B", lambda user: user.drag(across(20))),
}


@pytest.mark.parametrize("draw", DRAWING.values(), ids=DRAWING)
def test_drawing_an_object_holds_the_models_suggestions_as_they_are(guessed, draw):
    before = guessed.page.suggested
    draw(guessed)
    page = guessed.settle_picture()
    assert len(page.confirmed) == 1
    assert [(o.id, o.confidence) for o in page.suggested] == [(o.id, o.confidence) for o in before]
    assert numbers(page.suggested) == SIXTEEN


@pytest.mark.parametrize("draw", DRAWING.values(), ids=DRAWING)
def test_drawing_an_object_holds_the_answer_to_hints(counting, draw):
    counting.press("X")
    counting.drag(around(0))
    (before,) = counting.settle_picture().suggested
    draw(counting)
    page = counting.settle_picture()
    assert ([each.id for each in page.suggested], page.hints) == ([before.id], ())


def test_a_mask_that_comes_late_is_not_confirmed_by_a_box(counting, scripted):
    counting.press("R")
    counting.send("press", (15, 11))
    scripted.start_finding(guess(EVERYTHING))
    counting.send("move", (69, 65))
    counting.send("release", (69, 65))
    counting.wait_until_idle()
    assert [type(each.shape) for each in counting.settle_picture().confirmed] == [Box]


@pytest.mark.parametrize("key", ["X", "K"])
def test_an_object_is_cut_out_of_a_mask_of_its_class_and_confirmed_alone(counting, scripted, key):
    (whole,) = scripted.find(guess(EVERYTHING)).suggested
    counting.press(key)
    counting.drag(around(7) if key == "X" else [COINS[7]])
    counting.settle_picture()
    counting.press("Shift+Return")
    page = counting.stored()
    assert numbers(page.confirmed) == [7]
    assert [each.id for each in page.suggested] == [whole.id]
    assert not page.suggested[0].shape.meets(page.confirmed[0].shape)


def test_a_box_around_a_held_mask_revises_it(counting, scripted):
    rough, other = scripted.find(guess(coin(7, 18), "token"), guess(coin(8))).suggested
    counting.press("X")
    counting.drag(around(7))
    page = counting.settle_picture()
    assert [(o.id, o.class_name) for o in page.suggested] == [
        (rough.id, "coin"),
        (other.id, "coin"),
    ]
    assert numbers(page.suggested) == [7, 8]


@pytest.mark.parametrize("key", ["P", "K"])
def test_a_background_hint_trims_a_held_mask_which_confirm_then_confirms(counting, scripted, key):
    x, y = COINS[7]
    spilt = union(coin(7), Box.between(np.array([x, y - 9]), np.array([x + 36, y + 9])).mask(TRAY))
    scripted.find(guess(spilt), guess(coin(20)))
    counting.press(key)
    counting.drag(
        line((x + 29, y - 4), (x + 29, y + 4)) if key == "P" else [(x + 29, y)], button=RIGHT
    )
    trimmed, _ = counting.settle_picture().suggested
    assert trimmed.shape.over(TRAY)[y + 7, [x, x + 34]].tolist() == [True, False]
    counting.press("Shift+Return")
    page = counting.stored()
    assert (numbers(page.confirmed), numbers(page.suggested)) == ([7], [20])


def test_boxes_around_neighbours_may_overlap(counting):
    counting.press("X")
    for number in (7, 8):
        counting.drag(around(number, margin=13))
        page = counting.settle_picture()
    assert (numbers(page.suggested), page.confirmed) == ([7, 8], ())


def test_a_box_away_from_a_click_is_another_object(counting):
    counting.press("X")
    for gesture in ([COINS[7]], around(9)):
        counting.drag(gesture)
        page = counting.settle_picture()
    assert numbers(page.suggested) == [7, 9]


@pytest.mark.parametrize("key", ["Del", "Shift+Del"])
def test_rejecting_the_selected_suggestion_leaves_the_others(guessed, key):
    guessed.press("U", key)
    page = guessed.settle_picture()
    assert (numbers(page.rejected), len(page.suggested), page.confirmed) == ([5], 15, ())


@pytest.mark.parametrize(
    ("act", "class_name"),
    [
        (lambda user: user.press("Shift+Return"), "coin"),
        (lambda user: user.press("2"), "token"),
        (lambda user: user.drag(line(COINS[3], np.add(COINS[3], (8, 0)))), "coin"),
        (by_hand("B", lambda user: user.drag(line(COINS[3], np.add(COINS[3], (0, 20))))), "coin"),
        (by_hand("E", lambda user: user.drag(across(3))), "coin"),
    ],
    ids=["confirm", "class", "move", "brush", "eraser"],
)
def test_an_act_on_one_suggestion_confirms_it_alone(guessed, act, class_name):
    chosen = guessed.page.suggested[3]
    guessed.press("V")
    guessed.click(COINS[3])
    act(guessed)
    page = guessed.settle_picture()
    assert [(o.id, o.class_name, o.confidence) for o in page.confirmed] == [
        (chosen.id, class_name, 1)
    ]
    assert numbers(page.suggested) == [n for n in SIXTEEN if n != 3]
    assert [each.badge.filled for each in guessed.objects.rows] == [*[False] * 15, True]
    guessed.press("Ctrl+Z")
    assert numbers(guessed.settle_picture().suggested) == SIXTEEN


def test_a_suggested_box_is_reshaped_alone(counting, scripted):
    scripted.find(*(guess(Box(coin(n).bounds.corners)) for n in (0, 1)))
    counting.press("V")
    counting.click(COINS[0])
    counting.drag(line(coin(0).bounds[:2], (10, 8)))
    page = counting.stored()
    assert [each.shape.points[0].round().tolist() for each in page.confirmed] == [[10, 8]]
    assert len(page.suggested) == 1


def test_the_model_leaves_a_picture_alone_once_the_user_has_begun(guessed, scripted):
    guessed.press("U", "Del")
    page = scripted.find(*(guess(coin(n)) for n in range(24)))
    assert numbers(page.suggested) == [n for n in SIXTEEN if n != 5]
    guessed.press("D")
    assert len(guessed.settle_picture().suggested) == 24


def test_a_rejected_colour_is_not_suggested_again(viewing):
    viewing.choose(Command.MAIN_COLOURS)
    viewing.settle_picture()
    viewing.press("V")
    viewing.click((80, 80))
    viewing.press("Del")
    viewing.choose(Command.MAIN_COLOURS)
    assert {each.class_name for each in viewing.settle_picture().suggested} == {"green", "blue"}


def test_suggesting_stays_off_until_it_is_turned_on(guessed):
    guessed.tick(Command.KEEP_SUGGESTING, False)
    folder = guessed.folder
    guessed.close_project()
    guessed.open(folder)
    assert not guessed.settle_picture().shown
    guessed.tick(Command.KEEP_SUGGESTING)
    assert numbers(guessed.settle_picture().suggested) == SIXTEEN


def changed(page):
    return [each.changed for each in page.suggested]


def test_what_a_new_model_changes_is_marked_until_it_is_confirmed(counting, scripted):
    before = scripted.find(*(guess(coin(n)) for n in range(3)))
    assert changed(before) == [False] * 3
    page = scripted.find(
        guess(coin(0)), guess(coin(1), "token"), guess(coin(2, 20.3)), guess(coin(3))
    )
    assert changed(page) == [False, True, True, True]
    assert [each.id for each in page.suggested[:3]] == [each.id for each in before.suggested]
    assert [row.detail for row in counting.objects.rows] == [*["changed"] * 3, "90% sure"]
    assert "3 suggestions changed" in counting.advice
    counting.press("U", "Shift+Return")
    assert changed(counting.stored()) == [False, True, True]


def test_objects_on_a_picture_that_showed_none_are_marked(counting, scripted):
    scripted.find()
    assert changed(scripted.find(guess(EVERYTHING))) == [True]


class ShyEngine:
    """An engine that takes any prompt for the middle of coin 7."""

    def __init__(self, radius=17):
        self.radius = radius

    def evidence(self, prompt):
        inside = coin(7, self.radius).over(TRAY)
        return Evidence(50.0 * np.dstack([inside, ~inside]), PixelBox(*TRAY), weight=0.1)


@pytest.mark.parametrize("is_held", [False, True])
def test_what_the_neural_engine_changes_is_marked(user, trays, scripted, monkeypatch, is_held):
    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: True)
    monkeypatch.setattr(neural, "NeuralEngine", lambda rgb, progress, coarse: ShyEngine())
    with stalled(neural, "NeuralEngine"):
        user.open(trays)
        user.settle_picture()
        if is_held:
            scripted.find(guess(coin(7, 19)))
        user.press("X")
        user.drag(around(7))
        (before,) = user.settle_picture().suggested
    user.wait(lambda: user.picture_panel.engine == "Neural engine")
    (after,) = user.settle_picture().suggested
    assert (before.changed, after.changed, after.id) == (False, True, before.id)


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_the_full_encoding_moves_only_a_suggestion(user, trays, monkeypatch, is_confirmed):
    engines = SimpleNamespace(full=ShyEngine)
    monkeypatch.setattr("inkapp.image.extra.is_installed", lambda: True)
    monkeypatch.setattr(
        neural,
        "NeuralEngine",
        lambda *_, coarse: ShyEngine(14) if coarse else engines.full(),
    )
    with stalled(engines, "full"):
        user.open(trays)
        user.wait(lambda: "closer look" in user.picture_panel.note)
        user.press("X")
        user.drag(around(7))
        user.settle_picture()
        if is_confirmed:
            user.press("Shift+Return")
        (before,) = user.settle_picture().shown
    user.wait(lambda: not user.picture_panel.shows_note)
    (after,) = user.settle_picture().shown
    assert (after.id, before.changed) == (before.id, False)
    assert after.changed == (after.shape.bounds != before.shape.bounds) == (not is_confirmed)


def test_enter_waits_to_be_pressed_again_for_what_the_model_has_yet_to_show(counting, scripted):
    with stalled(scripted, "predict"):
        scripted.start_finding(guess(EVERYTHING))
        counting.press("Return")
        assert "yet to answer" in counting.advice
    page = counting.settle_picture()
    assert (page.item, len(page.suggested), page.accepted) == (1, 1, False)


def test_enter_accepts_what_shows_while_a_new_model_is_at_work(guessed, scripted):
    with stalled(scripted, "predict"):
        scripted.start_finding(guess(EVERYTHING))
        guessed.press("Return")
    guessed.wait_until_idle()
    assert guessed.items[1].status is Status.ACCEPTED
    with guessed.store() as project:
        assert numbers(project.picture_page(1).shown) == SIXTEEN


@pytest.mark.parametrize(
    "shape",
    [
        coin(7),
        Box(coin(7).bounds.corners),
        Polygon(np.add(COINS[7], [(-20.0, -20), (20, -20), (0, 20)])),
        Circle(np.add(COINS[7], [(0.0, 0), (20, 0)])),
        Point(np.array([COINS[7]], float)),
    ],
    ids=lambda shape: shape.name,
)
def test_a_suggestion_never_looks_like_a_label(counting, scripted, shape):
    """The area ends below the badge, which differs too."""
    scripted.find(guess(shape))
    area, looks = (coin(7).bounds.left - 3, COINS[7][1] - 3, *coin(7).bounds[2:]), []
    for keys in (["Esc"], ["U"], ["Shift+Return"], ["Esc"]):
        counting.press(*keys)
        looks.append(counting.look_at(area))
    assert all(first != second for first, second in combinations(looks, 2))


def test_the_next_object_has_the_class_that_a_suggestion_was_given(guessed):
    guessed.press("U", "2")
    assert guessed.selected_objects[0].class_name == "token"
    DRAWING["box"](guessed)
    assert [each.class_name for each in guessed.stored().confirmed] == ["token", "token"]


def test_the_list_highlights_the_class_in_hand(counting):
    assert counting.classes.highlighted == "coin"
    counting.press("2")
    assert counting.classes.highlighted == "token"
    counting.set_class("button")
    assert counting.classes.highlighted == "button"
