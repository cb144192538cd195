"""What accepting a picture says of its unmarked pixels, and what leaves it accepted."""

import json

import numpy as np
import pytest
from gui.coins import across, around, guess
from gui.driver import line
from PIL import Image
from toy_pictures import COINS, TRAY, coin, tray

from inkapp.__main__ import main
from inkapp.gui.commands.table import Command
from inkapp.gui.picture.editor import TOOLS
from inkapp.image.regions.model import RegionModel
from inkapp.project.items import Status

VOID = 255
LONGEST_ADVICE = 165
"""So many characters fit the status line of a window that is 1280 pixels wide."""


def exported_mask(user, folder):
    user.export("masks", folder)
    (path,) = folder.rglob("masks/**/a.png")
    return np.array(Image.open(path))


def at(ids, *places):
    return [int(ids[y, x]) for x, y in places]


def box_four_coins(user):
    user.press("X")
    for number in range(4):
        user.drag(around(number))
        user.settle_picture()


def dab(user):
    """Dab a coin as a coin, and the cloth as a token."""
    user.press("B")
    user.drag(across(7))
    user.press("2")
    user.drag(line((20, 68), (200, 68)))


@pytest.mark.parametrize(("key", "unmarked"), [("Return", 0), ("Ctrl+Return", VOID)])
def test_unmarked_coins_are_background_unless_accepted_as_partial(
    counting, tmp_path, key, unmarked
):
    box_four_coins(counting)
    assert "Enter accepts as complete, Ctrl+Enter as partial" in counting.advice
    counting.press(key)
    assert counting.items[1].partial == (unmarked == VOID)
    assert at(exported_mask(counting, tmp_path / "out"), COINS[0], COINS[20]) == [1, unmarked]


def test_enter_accepts_mere_dabs_as_partial_and_says_so_first(counting, tmp_path):
    dab(counting)
    assert "Enter accepts as partial" in counting.advice
    counting.press("Return")
    ids = exported_mask(counting, tmp_path / "out")
    assert at(ids, COINS[7], (100, 68), COINS[20]) == [1, 2, VOID]


def test_the_command_line_learns_both_classes_from_dabs(counting, trays, tmp_path, monkeypatch):
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / "cache"))
    dab(counting)
    counting.press("Return")
    counting.close_project()
    assert main(["train", str(trays), "-o", str(tmp_path / "model"), "--engine", "classic"]) == 0
    model = RegionModel.from_bytes((tmp_path / "model").read_bytes())
    ids = at(model.predict(tray(1)).ids, COINS[20], (100, 128))
    assert [model.classes[each] for each in ids] == ["coin", "token"]


def test_dabs_may_be_accepted_as_complete(counting):
    dab(counting)
    counting.choose(Command.ACCEPT_COMPLETE)
    assert (counting.items[1].status, counting.items[1].partial) == (Status.ACCEPTED, False)


def test_a_partial_picture_does_not_teach_that_coins_are_background(counting):
    counting.tick(Command.KEEP_LEARNING)
    counting.choose(Command.SET_GEOMETRY)
    counting.answer("a region")
    box_four_coins(counting)
    counting.press("B", "2")
    counting.drag(line((20, 68), (360, 68)))
    counting.press("Ctrl+Return")
    counting.wait_for_learning()
    counting.wait(lambda: counting.item == 2 and counting.page and counting.page.suggested)
    found = [each for each in counting.settle_picture().suggested if each.class_name == "coin"]
    assert all(any(each.shape.meets(coin(n, 5)) for each in found) for n in range(24))


@pytest.mark.parametrize("key", ["Return", "Ctrl+Return"])
@pytest.mark.parametrize(
    "fix",
    [
        lambda user: user.drag(line(around(0)[0], (5, 5))),
        lambda user: user.drag(across(0)),
        lambda user: user.press("2"),
        lambda user: user.press("L"),
        lambda user: user.press("H"),
    ],
    ids=["vertex", "move", "class", "lock", "hide"],
)
def test_fixing_an_accepted_picture_leaves_it_accepted(counting, tmp_path, key, fix):
    counting.press("R")
    counting.drag(around(0))
    counting.press(key, "A")
    before = counting.settle_picture()
    counting.press("V")
    counting.click(COINS[0])
    fix(counting)
    page = counting.stored()
    assert (page.revision, page.accepted, page.partial) == (
        before.revision + 1,
        True,
        before.partial,
    )
    if not page.partial:
        counting.export("coco", tmp_path / "out")
        (path,) = (tmp_path / "out").rglob("annotations*/*.json")
        assert len(json.loads(path.read_text())["annotations"]) == 1


def test_a_hint_on_an_accepted_picture_is_left_out_of_exports(counting, tmp_path):
    box_four_coins(counting)
    counting.press("Return", "A")
    counting.settle_picture()
    counting.drag(around(20))
    assert counting.settle_picture().accepted
    assert "Accepted, but for 1 suggestion" in counting.advice
    assert at(exported_mask(counting, tmp_path / "out"), COINS[0], COINS[20]) == [1, 0]


def write_coco(folder, score):
    """Box the first three coins of picture `a`, with scores if it is a model's work."""
    boxes = [coin(number).bounds for number in range(3)]
    annotations = [
        {"id": n + 1, "image_id": 1, "category_id": 1, "bbox": [*box[:2], *box.shape[::-1]]}
        | ({"score": score(n)} if score else {})
        for n, box in enumerate(boxes)
    ]
    image = {"id": 1, "file_name": "a.png", "width": TRAY.right, "height": TRAY.bottom}
    coco = {
        "images": [image],
        "annotations": annotations,
        "categories": [{"id": 1, "name": "coin"}],
    }
    (folder / "annotations.json").write_text(json.dumps(coco))


def open_labelled(user, trays, score=None):
    write_coco(trays, score)
    user.open(trays)
    return user.settle_picture()


def test_scored_boxes_open_as_suggestions_from_the_most_doubtful(user, trays):
    page = open_labelled(user, trays, score=lambda number: (0.6, 0.02, 0.3)[number])
    assert (len(page.suggested), page.confirmed, page.accepted) == (3, (), False)
    assert [row.detail for row in user.objects.rows] == ["2% sure", "30% sure", "60% sure"]


def test_tagging_a_picture_leaves_it_the_labels_that_lie_beside_it(user, trays):
    open_labelled(user, trays)
    user.press("Ctrl+T")
    user.answer("worn")
    user.close_project()
    user.open(trays / "a.png")
    page = user.settle_picture()
    assert (len(page.confirmed), page.accepted, user.items[1].tags) == (3, True, ("worn",))


def test_a_click_selects_an_imported_box_until_the_user_picks_a_tool(user, trays):
    open_labelled(user, trays)
    user.click(COINS[1])
    assert (len(user.selected_objects), user.stored().hints) == (1, ())
    user.press("D")
    user.settle_picture()
    assert user.tool is Command.PEN
    user.press("R", "A")
    user.settle_picture()
    assert user.tool is Command.BOX


@pytest.mark.parametrize("confidence", [None, 0.1, 0.9])
def test_with_any_tool_a_line_that_fits_says_what_enter_does(counting, scripted, confidence):
    if confidence:
        scripted.find(guess(coin(0), confidence=confidence))
    for tool in TOOLS:
        counting.choose(tool)
        assert f"Enter accepts as {'complete' if confidence else 'empty'}" in counting.advice
        assert len(counting.advice) <= LONGEST_ADVICE
