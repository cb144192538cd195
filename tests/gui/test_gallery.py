"""The gallery, by keys and mouse, through to what is stored."""

import pytest
from gui.chart import CLASSES
from gui.driver import SHIFT
from PIL import Image

from inkapp.geometry import Bounds, Box
from inkapp.gui.commands.table import Command
from inkapp.gui.dataset.gallery import crops
from inkapp.gui.dataset.gallery.contents import Sort
from inkapp.gui.dataset.views import NotedObject
from inkapp.project.edits import object_edits, review
from inkapp.project.items import Status
from inkapp.project.objects import Origin, PictureObject, State
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import open_project

PICTURES, EACH = 3, 20


@pytest.fixture(autouse=True)
def quick_eyes(monkeypatch):
    monkeypatch.setattr("inkapp.gui.dataset.gallery.sheet.GLANCE_SECONDS", 0)
    monkeypatch.setattr("inkapp.gui.dataset.gallery.contents.REST_PER_SEARCH", 0)
    monkeypatch.setattr("inkapp.gui.dataset.gallery.finished.REST_PER_SEARCH", 0)


def suggestion(number):
    """The higher its number, the surer and the larger."""
    box = Box(Bounds(10 * (number % EACH), 10, 10 * (number % EACH) + 9, 20 + number).corners)
    fields = {"state": State.SUGGESTED, "origin": Origin.MODEL, "proposer": "import"}
    name = ("cat", "dog")[number % 2]
    return PictureObject(name, box, id=number + 1, confidence=0.3 + number / 100, **fields)


@pytest.fixture
def gallery(user, tmp_path):
    """The gallery on more than two screenfuls of suggestions, whose ids count from 1."""
    (folder := tmp_path / "pets").mkdir()
    for shade in range(PICTURES):
        Image.new("RGB", (220, 100), (200, 50 * shade, 0)).save(folder / f"{shade}.png")
    with open_project(folder).project as project:
        for name in ("cat", "dog"):
            project.add_class(name)
        for index, item in enumerate(project.items()):
            load_picture(project, item.id)
            found = [suggestion(EACH * index + each) for each in range(EACH)]
            project.save("Suggest", review.suggest(project.picture_page(item.id), found))
    user.open(folder)
    user.settle_picture()
    user.gallery.open()
    assert 2 * len(user.gallery.screenful) < len(user.gallery) == PICTURES * EACH
    return user.gallery


def stored(user):
    """Map the id of each label and suggestion to it."""
    with user.store() as project:
        return {o.id: o for item in project.items() for o in project.any_page(item.id).shown}


def confirmed(user):
    return sorted(key for key, each in stored(user).items() if each.is_confirmed)


def ids(gallery):
    return [key for _, key in gallery.keys]


def test_one_key_goes_there_and_back_and_the_page_rests_meanwhile(user, gallery):
    assert gallery.is_shown
    assert not user.can(Command.SKIP)
    assert not user.can(Command.BOX)
    user.press("Ctrl+D")
    assert not gallery.is_shown
    assert user.canvas.hasFocus()
    assert user.can(Command.SKIP)


def test_enter_confirms_the_screenful_but_for_what_is_marked(user, gallery):
    count = len(gallery.screenful)
    gallery.press("Right", "Space", "Return")
    assert confirmed(user) == [1, *range(3, count + 1)]
    assert (gallery.screenful.start, gallery.selected, gallery.set_aside) == (count, [], [1])
    assert ids(gallery) == [*range(1, PICTURES * EACH + 1)]

    gallery.press("PgUp", "Return")
    assert 2 not in confirmed(user)
    gallery.press("Ctrl+Z")
    assert (confirmed(user), gallery.screenful.start) == ([], 0)


def test_enter_confirms_no_crop_that_is_yet_to_be_drawn(user, gallery):
    user.press("End", "Return")
    assert "only just coming" in user.advice
    gallery.settle()
    assert confirmed(user) == []


def test_enter_confirms_no_crop_that_has_only_just_come(user, gallery, monkeypatch):
    monkeypatch.setattr("inkapp.gui.dataset.gallery.sheet.GLANCE_SECONDS", 3600)
    gallery.press("Return")
    assert (confirmed(user), gallery.screenful.start) == ([], 0)


def test_confirming_a_selection_leaves_out_what_was_never_shown(user, gallery):
    gallery.press("Ctrl+A", "Shift+Return")
    assert confirmed(user) == [place + 1 for place in gallery.screenful]
    assert "not yet shown" in user.advice


@pytest.mark.parametrize("is_redrawn", [False, True])
def test_a_suggestion_that_changes_on_the_screen_is_not_confirmed(user, gallery, is_redrawn):
    page = user.project.picture_page(1)
    other = page.objects[0].but(class_name="dog")
    user.project.save("Suggest", page.with_objects([other, *page.objects[1:]]))
    if is_redrawn:
        gallery.settle()
    gallery.press("Return")
    assert confirmed(user)[0] == 2


def test_nor_is_one_that_changes_after_it_has_scrolled_away(user, gallery):
    gallery.press("Space", "End")
    page = user.project.picture_page(1)
    other = page.objects[0].but(class_name="dog")
    user.project.save("Suggest", page.with_objects([other, *page.objects[1:]]))
    gallery.press("Shift+Return")
    assert confirmed(user) == []
    assert "1 changed meanwhile" in user.advice


def test_a_click_on_a_class_reclasses_only_a_selection(user, gallery):
    user.classes.click(1)
    gallery.press("Space")
    assert confirmed(user) == []
    user.classes.click(1)
    gallery.settle()
    assert confirmed(user) == [1]


def test_a_new_page_joins_this_project_and_brings_the_canvas_back(user, gallery):
    user.press("Ctrl+N")
    assert (gallery.is_shown, len(user.items)) == (False, PICTURES + 1)


def test_many_are_reclassed_as_one_step(user, gallery):
    gallery.press("Ctrl+A", "2")
    assert {(o.class_name, o.state) for o in stored(user).values()} == {("dog", State.CONFIRMED)}
    assert set(gallery.names) == {"dog"}
    assert len(user.page.confirmed) == EACH
    gallery.press("Ctrl+Z")
    assert confirmed(user) == []
    assert gallery.names[:2] == ["cat", "dog"]


def test_a_class_is_found_by_name_and_the_keys_come_back(user, gallery):
    user.set_class("fox")
    gallery.press("Right")
    assert (stored(user)[1].class_name, gallery.names[0], gallery.cursor) == ("fox", "fox", 1)


@pytest.mark.parametrize("key", ["Del", "Shift+Del"])
def test_what_is_removed_keeps_its_place(user, gallery, key):
    before = gallery.keys
    gallery.click(1)
    gallery.click(3, SHIFT)
    gallery.click(2)
    gallery.press(key)
    assert {2, 3, 4} & set(stored(user)) == {3}
    assert gallery.keys == before
    assert gallery.names[1] == "Rejected"
    gallery.press("F5")
    assert len(gallery) == len(before) - 2


def test_an_object_opens_in_place_and_the_gallery_keeps_its_own(user, gallery):
    gallery.press("PgDown")
    screenful = gallery.screenful
    item, key = gallery.keys[screenful.start + 2]
    gallery.double_click(screenful.start + 2)
    user.wait(lambda: user.page and user.page.item == item and user.selected_objects)
    assert not gallery.is_shown
    assert [each.id for each in user.selected_objects] == [key]
    user.press("Del")
    gallery.open()
    assert (gallery.screenful, gallery.selected, gallery.names[2]) == (screenful, [], "Rejected")


def test_choices_and_the_filter_narrow_it_and_sort_it(user, gallery):
    gallery.choose(of_class="dog", sort=Sort.LARGEST)
    assert ids(gallery) == [*range(PICTURES * EACH, 0, -2)]
    gallery.press("Ctrl+Up")
    assert set(gallery.names) == {"cat"}
    user.items.search("1.png")
    user.wait(lambda: len(gallery) == EACH // 2)
    gallery.choose(state="Labels")
    assert gallery.caption == "No object passes the filter."


@pytest.mark.parametrize("sort", [Sort.CLASS, Sort.UNLIKENESS])
def test_an_order_loses_no_object(gallery, sort):
    gallery.choose(sort=sort)
    assert sorted(ids(gallery)) == [*range(1, PICTURES * EACH + 1)]
    assert sort is Sort.UNLIKENESS or ids(gallery)[:3] == [1, 3, 5]


def test_new_objects_join_beyond_what_the_user_has_reached(user, gallery):
    before, reached = ids(gallery), 2 * len(gallery.screenful)
    new = suggestion(0).but(id=999, confidence=0.01)
    user.project.save("Suggest", object_edits.add(user.project.picture_page(3), new))
    gallery.settle()
    assert ids(gallery) == [*before[:reached], 999, *before[reached:]]


def test_a_list_from_another_view_is_shown_with_its_reasons(user, gallery):
    missing = suggestion(5).but(id=999)
    gallery.send(
        "Findings", [NotedObject(2, 22, "Like a cat"), NotedObject(1, 999, "Missing", missing)]
    )
    assert (gallery.title, gallery.notes) == ("Findings", ["Like a cat", "Missing"])
    gallery.press("Return")
    assert confirmed(user) == [22]
    gallery.press("Esc")
    assert (gallery.title, len(gallery)) == ("", PICTURES * EACH)


@pytest.mark.parametrize("answer", ["Partial", "Complete"])
def test_finished_pictures_are_accepted_as_the_user_says(user, gallery, answer):
    assert not user.can(Command.ACCEPT_FINISHED)
    while gallery.screenful.start < 2 * EACH:
        gallery.press("Return")
    gallery.press("Ctrl+Shift+Return")
    user.answer(answer)
    gallery.settle()
    assert user.statuses() == [Status.ACCEPTED, Status.ACCEPTED, Status.IN_PROGRESS]
    assert user.stored(1).partial == (answer == "Partial")
    assert user.items.count(Status.ACCEPTED) == 2


def test_a_picture_is_decoded_once_and_its_crops_follow_the_size(user, gallery, monkeypatch):
    monkeypatch.setattr(crops, "load_picture", None)
    before = gallery.image(0).width()
    gallery.press("]")
    assert gallery.image(0).width() > before
    assert gallery.names[0] == "cat"


def test_a_picture_that_is_gone_confirms_nothing(user, gallery):
    (user.folder / "0.png").unlink()
    user.reopen()
    gallery.open()
    assert gallery.names[0] == "Unreadable"
    gallery.press("Return")
    assert not set(confirmed(user)) & set(range(1, EACH + 1))


def test_drawings_get_suggestions_and_are_labelled_by_keys_alone(bare_chart):
    user, gallery = bare_chart, bare_chart.gallery
    gallery.open()
    user.wait(lambda: len(gallery) == 2 * len(CLASSES))
    gallery.settle()
    assert sorted(gallery.names) == sorted(2 * CLASSES)
    gallery.press("Return", "Ctrl+Shift+Return")
    assert user.statuses() == [Status.ACCEPTED] * 2
    assert sorted(each.class_name for each in user.stored(2).confirmed) == sorted(CLASSES)
