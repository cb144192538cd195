from dataclasses import replace

import numpy as np
import pytest
from project.toy_pages import FRAME, box, guessed_object, names, square

from inkapp import InkappError
from inkapp.geometry import Mask, Point, Scribble, union
from inkapp.project.edits import hint_edits, object_edits, review
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import PictureObject, Traits
from inkapp.project.page import PREDICT, NotReady, Request
from inkapp.project.picture_page import SEGMENT, Hint
from inkapp.project.settings import Switch


@pytest.fixture
def waiting(project, picture):
    """The project has a model, which has yet to answer."""
    project.models.add_base(ModelRole.REGIONS, Making.FILE, b"model")
    return project.refreshed(picture)


@pytest.fixture
def guessed(project, waiting):
    answer = [guessed_object("sky", square(0, 0)), guessed_object("sea", square(50, 50))]
    return project.store_answer(waiting, answer)


@pytest.fixture
def segmented(project, picture):
    """A box hints at a coin, which is proposed."""
    page = project.save("Hint", hint_edits.add(picture, Hint("coin", box(0, 0))))
    return project.store_answer(page, [guessed_object("coin", square(0, 0), SEGMENT)])


def area(each):
    return each.shape.mask(FRAME).pixels.sum()


def click(class_name, x, y):
    return Hint(class_name, Point(np.array([[x, y]], float)))


def test_the_models_are_asked_only_until_work_begins(project, picture, waiting):
    assert (picture.question, waiting.question) == (None, Request(PREDICT))
    drawn = project.save("Box", object_edits.add(waiting, PictureObject("coin", box(0, 0))))
    assert drawn.question is None
    assert project.store_answer(waiting, [guessed_object("sky", square(0, 0))]) is None


def test_with_suggesting_off_only_hints_are_answered(project, guessed):
    project.settings.turn(Switch.SUGGESTING, False)
    page = project.refreshed(guessed)
    assert (page.question, page.shown) == (None, ())
    assert hint_edits.add(page, click("coin", 5, 5)).question == Request(SEGMENT)


@pytest.mark.parametrize(
    "edit",
    [
        lambda page: object_edits.add(page, PictureObject("coin", box(5, 5, 5))),
        lambda page: object_edits.paint(page, (), "coin", square(5, 5, 5)),
        lambda page: object_edits.fill(page, (), "coin", 30, 30),
        lambda page: object_edits.paste(page, [PictureObject("coin", box(5, 5))], 1),
    ],
)
def test_drawing_something_else_holds_the_suggestions(project, guessed, edit):
    page = project.save("Draw", edit(guessed))
    assert names(page.confirmed) == ["coin"]
    assert [each.id for each in page.suggested] == [each.id for each in guessed.proposed]


def test_a_suggested_region_gives_way_to_paint_but_not_to_a_box(guessed):
    painted = object_edits.paint(guessed, (), "coin", square(5, 5, 5))
    boxed = object_edits.add(guessed, PictureObject("coin", box(5, 5, 5)))
    assert (area(painted.suggested[0]), area(boxed.suggested[0])) == (375, 400)


@pytest.mark.parametrize(
    "edit",
    [
        lambda page, key: review.confirm(page, [key]),
        lambda page, key: object_edits.set_class(page, [key], "sky"),
        lambda page, key: object_edits.move(page, [key], 1, 1),
        lambda page, key: object_edits.reshape(page, key, square(1, 1)),
        lambda page, key: object_edits.set_traits(page, [key], lambda _: Traits(locked=True)),
        lambda page, key: object_edits.paint(page, [key], "sea", square(70, 70)),
        lambda page, key: object_edits.brush(
            page, (), "sky", Scribble(np.array([[15.0, 5], [25, 5]]), 3)
        ),
        lambda page, key: object_edits.rub_out(page, (), square(0, 0, 5)),
    ],
)
def test_editing_a_suggestion_confirms_it_alone_and_keeps_its_id(project, guessed, edit):
    sky, sea = guessed.proposed
    page = project.save("Edit", edit(guessed, sky.id))
    assert [(each.id, each.confidence) for each in page.confirmed] == [(sky.id, 1)]
    assert page.suggested == (sea,)


def test_paint_leaves_a_locked_suggestion_alone(picture):
    locked = guessed_object("sky", square(0, 0), traits=Traits(locked=True))
    page = object_edits.paint(review.suggest(picture, [locked]), (), "sky", square(10, 0))
    assert page.suggested == (locked,)


def test_deleting_one_suggestion_rejects_it_alone(project, guessed):
    sky, sea = guessed.proposed
    page = project.save("Delete", review.reject(guessed, [sky.id]))
    assert (page.shown, names(page.rejected)) == ((sea,), ["sky"])


def test_a_suggestion_that_is_rubbed_away_is_rejected(guessed):
    page = object_edits.rub_out(guessed, (), square(0, 0, 30))
    assert (names(page.suggested), names(page.rejected)) == (["sea"], ["sky"])
    assert page.correction_count == 1


def test_deleting_ones_own_object_is_no_rejection(picture):
    coin = PictureObject("coin", box(0, 0))
    assert not review.reject(object_edits.add(picture, coin), [coin.id]).has_work


def test_regrouping_and_copying_suggestions_confirm_nothing(project, guessed):
    first = guessed.proposed[0].id
    page = project.save("Group", object_edits.group(guessed, [o.id for o in guessed.proposed]))
    assert [(each.id, area(each)) for each in page.suggested] == [(first, 800)]
    page = project.save("Ungroup", object_edits.ungroup(page, [first]))
    page = project.save("Paste", object_edits.paste(page, page.suggested[:1], 1))
    assert (names(page.suggested), page.confirmed) == (["sky"] * 3, ())


def test_a_group_is_like_the_label_in_it(guessed):
    sky, sea = guessed.proposed
    (grouped,) = object_edits.group(review.confirm(guessed, [sea.id]), [sky.id, sea.id]).shown
    assert (grouped.id, grouped.class_name, grouped.is_confirmed) == (sea.id, "sea", True)


def test_ungrouping_leaves_the_id_with_the_largest_part(project, picture):
    pair = PictureObject("coin", union(square(0, 0, 5), square(50, 50)))
    whole = PictureObject("coin", square(20, 20, 10))
    page = project.save("Add", object_edits.add(picture, pair, whole))
    page = project.save("Ungroup", object_edits.ungroup(page, [pair.id, whole.id]))
    assert list(map(area, page.confirmed)) == [400, 100, 25]
    assert [each.id for each in page.confirmed[:2]] == [pair.id, whole.id]


@pytest.mark.parametrize(
    "hint",
    [
        Hint("coin", box(50, 50)),
        Hint("coin", box(4, 0)),
        Hint("coin", box(2, 2, 8)),
        click("key", 5, 5),
        click("coin", 50, 50),
        Hint("coin", Scribble(np.array([[50.0, 50]]), 2)),
    ],
)
def test_a_hint_about_another_object_holds_the_last_unconfirmed(project, segmented, hint):
    page = project.save("Hint", hint_edits.add(segmented, hint))
    assert (page.objects, page.confirmed, page.proposed) == (segmented.proposed, (), ())
    assert names(page.hints) == [hint.class_name]


@pytest.mark.parametrize(
    ("hint", "count"),
    [
        (Hint("coin", box(1, 1)), 1),
        (click(None, 5, 5), 2),
        (Hint("key", Scribble(np.array([[23.0, 20]]), 2)), 2),
    ],
)
def test_a_hint_about_the_same_object_asks_again(segmented, hint, count):
    page = hint_edits.add(segmented, hint)
    assert (page.objects, len(page.hints), page.needs_suggestion) == ((), count, True)


@pytest.mark.parametrize(
    "edit",
    [
        hint_edits.confirm,
        review.confirm_all,
        lambda page: hint_edits.add(page, Hint("coin", box(50, 50))),
        lambda page: hint_edits.ask(page, Request("clean", "ink")),
        lambda page: review.suggest(page, [guessed_object("sky", square(0, 0))]),
    ],
)
def test_an_edit_that_ends_the_hints_waits_for_their_answer(picture, edit):
    with pytest.raises(NotReady):
        edit(hint_edits.add(picture, Hint("coin", box(0, 0))))


def test_confirming_hints_leaves_the_other_classes_that_they_revised(project, guessed):
    page = project.save("Hint", hint_edits.add(guessed, click("coin", 5, 5)))
    sky, sea = page.objects
    answer = [replace(sky, shape=square(0, 10, 10)), guessed_object("coin", square(0, 0, 10))]
    page = project.save("Confirm", hint_edits.confirm(project.store_answer(page, answer)))
    assert (names(page.confirmed), page.hints) == (["coin"], ())
    assert [(each.id, area(each)) for each in page.suggested] == [(sky.id, 100), (sea.id, 400)]


@pytest.mark.parametrize("class_name", ["ink", None])
def test_a_request_is_stored_until_its_answer_is_confirmed(project, guessed, class_name):
    asked = Request("stub", class_name, {"size": [1, 2]})
    project.save("Ask", hint_edits.ask(guessed, asked))
    page = project.picture_page(guessed.item)
    assert (page.question, page.shown) == (asked, ())
    page = project.store_answer(page, [guessed_object("ink", square(0, 0), "stub")])
    page = project.save("Confirm", hint_edits.confirm(page))
    assert (names(page.confirmed), page.question) == (["ink"], None)


def test_discarding_takes_the_hints_then_the_request_then_the_suggestions(picture):
    page = review.suggest(picture, [guessed_object("sky", square(0, 0))])
    page = hint_edits.add(hint_edits.ask(page, Request("clean", "ink")), click("coin", 5, 5))
    assert names(page.hints) == ["ink"]
    left = []
    for _ in range(3):
        page = hint_edits.discard(page)
        left.append((len(page.hints), bool(page.request), len(page.suggested)))
    assert (left, names(page.rejected)) == ([(0, True, 1), (0, False, 1), (0, False, 0)], ["sky"])


def test_new_suggestions_replace_earlier_ones_but_no_label(guessed):
    sky, sea = guessed.proposed
    new = guessed_object("sun", square(0, 0))
    page = review.suggest(review.confirm(guessed, [sky.id]), [new], replaces=[sky.id, sea.id])
    assert (names(page.confirmed), page.suggested, page.rejected) == (["sky"], (new,), ())


def test_a_locked_object_cannot_be_deleted(picture):
    coin = PictureObject("coin", box(0, 0), traits=Traits(locked=True))
    with pytest.raises(InkappError, match="Unlock it first"):
        review.reject(object_edits.add(picture, coin), [coin.id])


def test_holding_an_answer_does_not_encode_its_masks_again(project, guessed, monkeypatch):
    monkeypatch.setattr(Mask, "encode", lambda _: pytest.fail("That stalls on a large picture."))
    page = project.save("Draw", object_edits.add(guessed, PictureObject("coin", box(5, 5, 5))))
    assert len(page.objects) == 3
