"""How what hints find fits in among a picture's suggestions."""

import numpy as np
import pytest
from PIL import Image
from toy_pictures import COINS, RADIUS, TRAY, coin, tray

from inkapp.geometry import Bounds, Box, Mask, Point, Scribble, iou, union
from inkapp.geometry.conversion import converted, kind_of
from inkapp.image.segment.engine import Evidence, PixelBox
from inkapp.project.edits import hint_edits, review
from inkapp.project.items import Kind
from inkapp.project.objects import Origin, PictureObject, State
from inkapp.project.picture_page import DETECT, SEGMENT, Hint
from inkapp.project.project import Project
from inkapp.proposers.session import Resources, Session
from inkapp.tasks.projects.loading import load_picture


class Hinting:
    """A user of one picture's proposers, with no window."""

    def __init__(self, project):
        self.project, self.item = project, project.items()[0].id
        self.session = Session(Resources(project, lambda _: tray()), self.item, Kind.IMAGE)

    @property
    def page(self):
        return self.project.picture_page(self.item)

    def hold(self, *shapes, name="coin", proposer="predict"):
        made = {"state": State.SUGGESTED, "origin": Origin.MODEL, "proposer": proposer}
        objects = [PictureObject(name, shape, **made) for shape in shapes]
        self.project.save("Suggest", review.suggest(self.page, objects))

    def hint(self, shape, name="coin"):
        """Return the suggestions that then show."""
        page = self.project.save("Hint", hint_edits.add(self.page, Hint(name, shape)))
        return self.session.answer(page, page.question)[1].suggested

    def use(self, engine):
        self.session.proposer(SEGMENT).segmenter().use(engine)


class Scripted:
    """An engine that finds the given masks in turn."""

    def __init__(self, *masks):
        self._masks, self.prompts = iter(masks), []

    def evidence(self, prompt):
        self.prompts.append(prompt)
        costs = np.where(next(self._masks).over(TRAY), -20, 20).astype(np.float32)
        return Evidence(np.dstack([0 * costs, costs]), PixelBox(*TRAY), 0.1)


@pytest.fixture
def user(tmp_path):
    with Project(tmp_path) as project:
        for name, seed in ("a.png", 0), ("b.png", 1):
            Image.fromarray(tray(seed)).save(tmp_path / name)
        project.add_files(["a.png", "b.png"], {"a.png": 1, "b.png": 1})
        for item in project.items():
            load_picture(project, item.id)
        yield Hinting(project)


def block(*sides):
    return Box(Bounds(*sides).corners).mask(TRAY)


def click(*place):
    return Point(np.array([place], float))


def around(mask, margin=4):
    return Box(mask.grown(margin).bounds.corners)


def are(objects, *masks, least=0.85):
    """Tell whether the objects are just these masks, each in its own geometry."""

    def matches(shape, mask):
        return iou(shape.mask(TRAY), converted(mask, kind_of(shape), TRAY).mask(TRAY)) > least

    found = all(any(matches(each.shape, mask) for each in objects) for mask in masks)
    return found and len(objects) == len(masks)


def chain(first, last):
    """Return some coins of the second row, joined by a bridge."""
    (left, y), (right, _) = COINS[first], COINS[last]
    return union(*map(coin, range(first, last + 1)), block(left, y - 3, right, y + 3))


@pytest.mark.parametrize("shift", [10, 25, 40])
def test_an_overlapping_box_keeps_the_first_object(user, shift):
    front, whole = block(50, 50, 130, 130), block(50 + shift, 50 + shift, 130 + shift, 130 + shift)
    behind = whole.without([front])
    user.use(Scripted(front, behind))
    user.hint(around(front))
    assert are(user.hint(around(whole)), front, behind)


def test_a_second_attempt_at_an_object_takes_its_place(user):
    (first,) = user.hint(around(coin(7), 14))
    (second,) = user.hint(around(coin(7), 2))
    assert (second.id, are([second], coin(7))) == (first.id, True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_click_and_a_distant_box_are_two_objects(user, order):
    for shape in (click(*COINS[7]), around(coin(16)))[::order]:
        found = user.hint(shape)
    assert are(found, coin(7), coin(16))


@pytest.mark.parametrize("proposer", ["predict", DETECT, SEGMENT])
@pytest.mark.parametrize("geometry", ["mask", "polygon", "box", "rotated box"])
@pytest.mark.parametrize("hint", [click(*COINS[7]), around(coin(7))], ids=["click", "box"])
def test_a_merged_suggestion_is_split(user, hint, geometry, proposer):
    user.hold(converted(chain(7, 8), geometry, TRAY), proposer=proposer)
    assert are(user.hint(hint), coin(7), coin(8), least=0.7)


def test_the_smaller_of_two_merged_objects_survives(user):
    small = block(COINS[7][0] + RADIUS, 88, COINS[7][0] + RADIUS + 20, 108)
    user.hold(union(coin(7), small))
    user.use(Scripted(coin(7)))
    assert are(user.hint(click(*COINS[7])), coin(7), small)


def test_a_click_on_the_middle_of_three_makes_three(user):
    user.hold(chain(7, 9))
    assert are(user.hint(click(*COINS[8])), coin(7), coin(8), coin(9))


def test_a_box_of_an_object_behind_the_clicked_one_stays(user):
    large = block(40, 40, 200, 200)
    user.hold(around(large, 0), proposer=DETECT)
    user.use(Scripted(coin(7), large.without([coin(7)])))
    assert are(user.hint(click(*COINS[7])), coin(7), large)


@pytest.mark.parametrize("name", ["coin", "token"])
def test_a_click_leaves_no_crumbs_of_the_pieces_that_it_replaces(user, name):
    x, y = COINS[7]
    strips = (block(left, 0, left + 14, 256) for left in range(x - 23, x + 20, 16))
    user.hold(*(Mask.of(each.over(TRAY) & coin(7, 23).over(TRAY)) for each in strips), name=name)
    assert are(user.hint(click(x, y)), coin(7))


def test_what_a_box_holds_of_a_suggestion_is_no_second_object(user):
    body, wing = block(100, 100, 200, 140), block(140, 70, 165, 100)
    user.hold(union(body, wing))
    user.use(Scripted(body))
    assert are(user.hint(around(union(body, wing))), body)


def test_a_scribble_joins_the_pieces_of_one_object(user):
    x, y = COINS[7]
    user.hold(*coin(7).without([block(x - 9, 0, x - 3, 256), block(x + 3, 0, x + 9, 256)]).parts())
    assert are(user.hint(Scribble(np.array([[x - 15.0, y], [x + 15, y]]), 2)), coin(7))


def test_a_scribble_adds_one_object_however_many_parts_it_wins(user):
    parts = union(coin(7), coin(8, 8), coin(13, 8))
    user.hold(block(*TRAY), name="cloth")
    user.use(Scripted(parts))
    found = user.hint(Scribble(np.array([COINS[7]], float), 3))
    assert [each.class_name for each in found] == ["cloth", "coin"]


def test_the_engine_is_told_the_sizes_here_and_in_other_pictures(user):
    here, other = (user.project.picture_page(each.id) for each in user.project.items())
    for page, shape in (here, block(0, 0, 10, 40)), (other, block(0, 0, 30, 30)):
        labels = [PictureObject("coin", shape), PictureObject("token", block(0, 0, 99, 99))]
        user.project.save("Draw", page.add(labels))
    user.use(engine := Scripted(coin(16)))
    user.hint(click(*COINS[16]))
    assert engine.prompts[0].sizes == (20, 30)
