"""Finding items and objects across a project."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from project.toy_pages import (
    SIDE,
    C,
    D,
    answered,
    blank_page,
    box,
    guessed_object,
    guessed_symbol,
    random_edit,
    random_picture_edit,
    square,
)
from searching import by_class

from inkapp.project.edits import object_edits, review
from inkapp.project.items import Kind, Status
from inkapp.project.models import Making, ModelRole
from inkapp.project.objects import Origin, PictureObject, State, Traits
from inkapp.project.project import Project
from inkapp.project.search.filters import Filter, Order
from inkapp.project.settings import Switch

ANY_STATE = Filter(states=set(State))
EDITS = [(Kind.INK, random_edit), (Kind.IMAGE, random_picture_edit)]


def add_picture(project, name, *objects):
    project.add_files([name], {name: 1})
    item = project.sources.first_item(name)
    project.imports.picture(item, SIDE, SIDE, name)
    return project.save("Add", object_edits.add(project.picture_page(item), *objects))


@pytest.fixture
def farm(project):
    """Three pictures, whose objects have the ids 1 to 5, and a blank page."""
    says = Traits(attributes=(("text", "Große\nWiese"),))
    project.author = "Ann"
    add_picture(project, "a.png", PictureObject("Sheep", box(0, 0, 30), id=1))
    project.accept(project.picture_page(1))
    project.imports.subset(1, "train")
    project.author = "Bo"
    sign = PictureObject("sign", square(0, 0, 10), id=3, traits=says)
    add_picture(project, "Ärmel.png", PictureObject("cow", box(0, 0, 50), id=2), sign)
    project.item_edits.tag([2], ["Nacht-Ü"])
    guesses = [
        guessed_object("Sheep", box(0, 0, 20), "stub", id=4, confidence=0.3),
        guessed_object("cow", box(0, 0, 5), "stub", id=5),
    ]
    project.save("Reject", review.reject(add_picture(project, "c.png", *guesses), [5]))
    project.flag(3, "Blurred")
    project.add_page()
    return project


@pytest.mark.parametrize(
    ("conditions", "items", "objects"),
    [
        ({}, [1, 2, 3, 4], [1, 2, 3, 4]),
        ({"text": " sHEEP"}, [1, 3], [1, 4]),
        ({"text": "GROSSE wiese"}, [2], [3]),
        ({"text": "ärmel"}, [2], [2, 3]),
        ({"text": "A.PNG"}, [1], [1]),
        ({"text": "nacht-ü"}, [2], [2, 3]),
        ({"text": "blur"}, [3], [4]),
        ({"text": "page 1"}, [4], []),
        ({"text": "%"}, [], []),
        ({"text": "sheep", "classes": {"cow"}}, [], []),
        ({"classes": {"cow", "goat"}}, [2], [2]),
        ({"classes": {"cow"}, "states": {State.REJECTED}}, [3], [5]),
        ({"classes": {"Sheep"}, "authors": {"Bo"}}, [], []),
        ({"statuses": {Status.ACCEPTED, Status.NEW}}, [1, 4], [1]),
        ({"subsets": {"train"}}, [1], [1]),
        ({"subsets": {""}}, [2, 3, 4], [2, 3, 4]),
        ({"tags": {"Nacht-Ü"}}, [2], [2, 3]),
        ({"authors": {"Ann", ""}}, [1, 3], [1, 4]),
        ({"origins": {Origin.MODEL}}, [3], [4]),
        ({"confidence": (0.3, 0.3)}, [3], [4]),
    ],
)
def test_filters(farm, conditions, items, objects):
    wanted = Filter(**conditions)
    assert farm.search.items(wanted).tolist() == items
    assert farm.search.objects(wanted).ids.tolist() == objects


@pytest.mark.parametrize(
    ("order", "ids"),
    [(Order.DOUBT, [4, 1, 2, 3]), (Order.SMALLEST, [3, 4, 1, 2]), (Order.LARGEST, [2, 1, 4, 3])],
)
def test_orders(farm, order, ids):
    assert farm.search.objects(order=order).ids.tolist() == ids


def test_what_a_filter_can_offer(farm):
    search = farm.search
    assert (search.authors(), search.tags()) == (["Ann", "Bo"], ["Nacht-Ü"])
    assert search.subsets() == ["train"]


def test_renamed_and_merged_classes(farm):
    ids = {each.name: each.id for each in farm.classes()}
    farm.rename_class(ids["Sheep"], "ewe")
    farm.merge_class(ids["cow"], ids["Sheep"])
    for wanted in (Filter(classes={"ewe"}), Filter(classes={"cow"}), Filter(text="EWE")):
        assert by_class(farm.search.objects(wanted)) == {"ewe": 3}
    assert not farm.search.objects(Filter(text="sheep"))
    farm.undo()
    assert by_class(farm.search.objects()) == {"ewe": 2, "cow": 1, "sign": 1}


def test_objects_are_found_by_their_ids(farm):
    assert [*farm.search.find([(3, 4), (1, 2), (1, 1)])] == [(3, 4), (1, 1)]


def test_a_project_that_is_only_read_is_searched_as_it_is_now(farm):
    farm.search.catch_up()
    farm.save("Class", object_edits.set_class(farm.picture_page(1), [1], "sign"))
    with Project(farm.folder, read_only=True) as reader:
        assert reader.search.objects(Filter(text="sign")).ids.tolist() == [1, 3]
        assert reader.search.objects(Filter(text="wiese")).ids.tolist() == [3]


def test_what_a_summary_cannot_hold_stops_no_search(project):
    says = Traits(attributes=(("text", "half \ud83d"),))
    add_picture(project, "a.png", PictureObject("sign", box(0, 0, 1e60), traits=says))
    assert len(project.search.objects(Filter(text="half"))) == 1


def test_an_answer_is_found_while_it_would_show(project, page):
    answer = [guessed_symbol("line", C), guessed_symbol("line", D._replace(stop=4))]
    project.store_answer(page, answer)
    assert project.search.objects().sizes.tolist() == [9, 9, 3]
    project.settings.turn(Switch.SUGGESTING, False)
    assert by_class(project.search.objects()) == {"box": 1}


@pytest.mark.parametrize("role", [ModelRole.REGIONS, ModelRole.OBJECTS])
def test_a_pictures_answer_is_found_while_a_model_is_in_use(project, picture, role):
    project.models.add_base(role, Making.FILE, b"model")
    project.store_answer(project.refreshed(picture), [guessed_object("cow", square(0, 0))])
    assert project.search.items(Filter(text="cow")).tolist() == [picture.item]
    project.models.restore(role, None)
    assert not project.refreshed(picture).shown
    assert not project.search.objects()


def test_a_size_follows_an_edit_and_its_undo(farm):
    farm.search.catch_up()
    farm.save("Reshape", object_edits.reshape(farm.picture_page(1), 1, box(0, 0, 70)))
    assert farm.search.objects().sizes[0] == 70
    farm.undo()
    assert farm.search.objects().sizes[0] == 30


@pytest.mark.parametrize(("kind", "edit"), EDITS)
@settings(max_examples=25, deadline=None)
@given(st.data())
def test_it_finds_what_the_page_shows(kind, edit, data):
    with TemporaryDirectory() as name, Project(Path(name)) as project:
        page = blank_page(project, kind)
        for act in data.draw(st.lists(st.sampled_from("eeeaau"), min_size=6, max_size=16)):
            if act == "e":
                project.save("Edit", edit(data, page))
            elif act == "a":
                answered(project, page)
            else:
                project.undo()
            page, found = project.refreshed(page), project.search.objects(ANY_STATE)
            assert {
                key: (found.class_name(place), found.state(place))
                for place, (_, key) in enumerate(found)
            } == {o.id: (o.class_name, o.state) for o in (*page.shown, *page.rejected)}
