"""The two journeys with pictures, from an unlabelled folder to their results."""

import shutil
from collections import Counter

import numpy as np
import pytest
from gui.driver import RIGHT, line
from PIL import Image, ImageDraw
from pycocotools.coco import COCO

from inkapp.gui.commands.table import Command

SCRIBBLES = {
    "grass": [((10, 140), (310, 140), (310, 10), (10, 10)), ((10, 225), (310, 225))],
    "square": [((60, 60), (100, 100)), ((220, 60), (260, 100))],
    "bar": [((80, 180), (240, 180))],
}


@pytest.mark.filterwarnings("ignore:__array__ implementation")
def test_label_a_picture_review_the_rest_and_export_coco(user, album, tmp_path):
    shutil.copy(album / "b.png", album / "c.png")
    user.open(album)
    user.tick(Command.KEEP_LEARNING)
    user.settle_picture()
    assert "first class" in user.advice
    for name, tracks in SCRIBBLES.items():
        user.press("/")
        user.answer(name)
        for corners in tracks:
            user.drag(line(*corners), device="pen")
    for item in 1, 2, 3:
        user.wait(lambda item=item: user.page and user.page.item == item and user.page.suggested)
        user.settle_picture()
        user.press("Return")
    user.wait_for_learning()
    assert "Nothing is left" in user.advice

    (tmp_path / "out").mkdir()
    user.export("coco", tmp_path / "out")
    coco = COCO(next((tmp_path / "out").rglob("*.json")))
    assert len(coco.imgs) == 3
    for annotations in map(coco.imgToAnns.get, coco.imgs):
        areas = Counter()
        for each in annotations:
            areas[coco.cats[each["category_id"]]["name"]] += int(coco.annToMask(each).sum())
        assert (areas["square"], areas["bar"]) == pytest.approx((2 * 80 * 80, 40 * 200), rel=0.05)


def test_clean_a_blackboard_trace_it_and_fit_shapes(user, tmp_path):
    photo = Image.new("RGB", (700, 400), (35, 60, 50))
    chalk = ImageDraw.Draw(photo)
    chalk.rectangle((30, 50, 330, 250), outline="white", width=3)
    chalk.ellipse((400, 50, 480, 130), outline="white", width=3)
    chalk.line((560, 360, 660, 360), fill="white", width=3)
    photo.save(tmp_path / "board.png")
    user.open(tmp_path / "board.png")
    user.settle_picture()
    user.press("Shift+C")
    user.settle_picture()
    user.drag(line((555, 360), (665, 360)), button=RIGHT)
    user.settle_picture()

    user.scan_card.trace()
    user.wait(lambda: user.underlay)
    user.wait_for_job()
    user.wait(lambda: Command.TRACE.key_name in user.advice)
    assert np.concatenate([each.points for each in user.page.strokes])[:, 1].max() < 255

    user.press("Ctrl+A", "Shift+F")
    user.wait_for_job()
    assert Counter(each.class_name for each in user.stored().suggested) == {"line": 4, "circle": 1}
    user.press("Return")
    user.wait_for_masks()
    picture = user.stored(user.page.traced_from)
    assert Counter(each.class_name for each in picture.shown) == {"ink": 1, "line": 4, "circle": 1}
    assert not any(each.shape.over(picture.frame)[360, 600] for each in picture.shown)
    user.press("Ctrl+Z")
    with user.store() as project:
        restored = project.picture_page(picture.item)
    assert (restored.request.class_name, len(restored.hints), restored.objects) == ("ink", 1, ())
