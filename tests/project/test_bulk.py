"""Editing objects of many items as one step."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pytest
from fixtures.contents import state
from hypothesis import given, settings
from hypothesis import strategies as st
from project.test_search import EDITS, add_picture
from project.toy_pages import (
    C,
    D,
    answered,
    blank_page,
    box,
    guessed_object,
    guessed_symbol,
    names,
)
from searching import by_class

from inkapp import InkappError
from inkapp.geometry import Keypoints, Skeleton
from inkapp.ink.diagram.parts import LinkKind
from inkapp.project.edits import object_edits, symbol_edits
from inkapp.project.ink_page import FixedLink
from inkapp.project.items import Kind, Status
from inkapp.project.objects import PictureObject, State, Traits
from inkapp.project.picture_page import Hint
from inkapp.project.project import Project
from inkapp.project.search.actions import Action
from inkapp.project.search.bulk import Outcome
from inkapp.project.search.filters import Filter

SUGGESTIONS = Filter(states={State.SUGGESTED})


def label(name="cow", **fields):
    return PictureObject(name, box(0, 0), **fields)


def guess(name="cow", **fields):
    return guessed_object(name, box(0, 0), "stub", **fields)


def test_reclassing_is_one_step_over_drawings_and_pictures(project, page):
    picture = project.accept(add_picture(project, "b.png", label()))
    before, edition = state(project), project.records.edition(picture.item)
    project.author = "Ann"
    outcome = project.bulk.edit(project.search.objects(), Action.RECLASS, " goat")
    assert outcome == Outcome(edited=2, items=(page.item, picture.item))
    assert by_class(project.search.objects(Filter(authors={"Ann"}))) == {"goat": 2}
    assert project.records.edition(picture.item) not in (None, edition)
    assert project.imports.is_touched(page.item)
    page, after = project.refreshed(page), state(project)
    project.undo()
    assert state(project) == before
    assert names(project.refreshed(page).objects) == ["box"]
    assert project.records.edition(picture.item) == edition
    assert by_class(project.search.objects()) == {"box": 1, "cow": 1}
    project.redo()
    assert state(project) == after


def test_what_is_locked_or_has_changed_is_left_alone_and_counted(project):
    objects = label(id=1), label(id=2), label(id=3, traits=Traits(locked=True)), label(id=4)
    page = add_picture(project, "a.png", *objects, label("goat"))
    shown = project.search.objects()
    project.save("Move", object_edits.set_class(object_edits.move(page, [1], 1, 1), [2], "dog"))
    project.rename_class(project.classes()[0].id, "ox")
    outcome = project.bulk.edit(shown, Action.RECLASS, "goat")
    assert (outcome.edited, outcome.outdated, outcome.protected) == (1, 2, 1)
    assert names(project.refreshed(page).objects) == ["ox", "dog", "ox", "goat", "goat"]


def test_keypoints_that_a_class_has_no_place_for_are_refused_with_the_reason(project):
    pose = PictureObject("person", Keypoints.of(np.array([[5.0, 5, 2]])))
    add_picture(project, "a.png", pose, label())
    project.set_skeleton(project.classes()[0].id, Skeleton(("nose",)), [0])
    outcome = project.bulk.edit(project.search.objects(), Action.RECLASS, "goat")
    assert (outcome.edited, outcome.refused) == (1, 1)
    assert "no point “nose”" in outcome.reason


def test_an_edit_that_changes_nothing_is_no_step(project):
    add_picture(project, "a.png", label())
    assert project.bulk.edit(project.search.objects(), Action.REJECT) == Outcome(refused=1)
    with pytest.raises(InkappError, match="needs a name"):
        project.bulk.edit(project.search.objects(), Action.RECLASS, " ")
    assert project.next_undo().label == "Add"


def test_a_stored_answer_is_edited_a_part_at_a_time(project, page):
    project.store_answer(page, [guessed_symbol("line", C), guessed_symbol("line", D)])
    shown = project.search.objects(SUGGESTIONS)
    assert project.bulk.edit(shown[:1], Action.REJECT) == Outcome(1, items=(page.item,))
    assert project.bulk.edit(shown[1:], Action.CONFIRM).finished == (page.item,)
    page = project.refreshed(page)
    assert (names(page.confirmed), names(page.rejected)) == (["box", "line"], ["line"])
    assert not page.accepted


@pytest.mark.parametrize("action", Action)
def test_undo_brings_back_what_only_an_answer_held(project, page, picture, action):
    answered(project, page)
    answered(project, project.save("Hint", replace(picture, hints=(Hint("cow", box(0, 0)),))))
    shown = project.search.objects(SUGGESTIONS)
    assert project.bulk.edit(shown, action, "goat", accept=True).edited == 3
    assert not project.search.objects(SUGGESTIONS)
    assert not any(project.refreshed(each).suggested for each in (page, picture))
    project.undo()
    assert [*project.search.objects(SUGGESTIONS)] == [*shown]


def test_a_suggestion_that_an_edit_had_to_hold_has_not_changed(project, picture):
    hints = tuple(Hint("cow", box(x, 0)) for x in (0, 50))
    answered(project, project.save("Hint", replace(picture, hints=hints)))
    shown = project.search.objects()
    assert [project.bulk.edit(shown[at], Action.CONFIRM).edited for at in (0, 1)] == [1, 1]


def test_items_with_no_suggestion_left_are_accepted_in_the_same_step(project):
    for name in ("a.png", "b.png", "c.png"):
        add_picture(project, name, guess(id=1), guess(id=2))
    project.flag(3, "Blurred")
    before, shown = state(project), project.search.objects()[[0, 1, 2, 4, 5]]
    assert project.bulk.edit(shown, Action.CONFIRM).finished == (1,)
    assert not project.search.items(Filter(statuses={Status.ACCEPTED})).size
    assert project.bulk.accept([1, 2, 3]) == (1,)
    project.undo(), project.undo()
    assert project.bulk.edit(shown, Action.CONFIRM, accept=True).accepted == (1,)
    statuses = [each.status for each in project.items()]
    assert statuses == [Status.ACCEPTED, Status.IN_PROGRESS, Status.FLAGGED]
    project.undo()
    assert state(project) == before


def test_a_drawing_with_ink_in_no_symbol_is_not_finished(project, page):
    project.store_answer(page, [guessed_symbol("line", C)])
    outcome = project.bulk.edit(project.search.objects(), Action.CONFIRM, accept=True)
    assert (outcome.edited, outcome.accepted) == (1, ())


def test_reclassing_a_label_does_not_finish_a_picture_that_was_begun_by_hand(project):
    add_picture(project, "a.png", label())
    assert not project.bulk.edit(project.search.objects(), Action.RECLASS, "ox").finished


def test_items_accepted_together_come_after_those_accepted_before(project):
    pages = [add_picture(project, name, guess()) for name in ("a.png", "b.png")]
    project.accept(pages[1])
    project.bulk.edit(project.search.objects(), Action.CONFIRM, accept=True)
    assert project.records.arrivals() == {2: 0, 1: 1}
    assert [each.item for each in project.records.accepted(Kind.IMAGE)] == [2, 1]


def test_deleting_a_symbol_takes_its_links_and_leaves_its_ink(project, page):
    page = project.store_answer(page, [arrow := guessed_symbol("arrow", C, D)])
    links = (FixedLink(arrow.id, LinkKind.TARGET, page.objects[0].id),)
    project.save("Link", replace(symbol_edits.confirm(page, [C]), links=links))
    project.bulk.edit(project.search.objects(Filter(classes={"box"})), Action.DELETE)
    page = project.page(page.item)
    assert (page.links, len(page.strokes), names(page.objects)) == ((), 4, ["arrow"])
    project.undo()
    assert project.page(page.item).links == links


@pytest.mark.parametrize(("kind", "edit"), EDITS)
@settings(max_examples=25, deadline=None)
@given(st.data())
def test_rows_are_edited_just_as_pages_are(kind, edit, data):
    def result():
        outcome, page = project.bulk.edit(shown, action, "a"), project.any_page(item)
        objects = [(o.id, o.state, o.origin, o.confidence, o.author) for o in page.shown]
        told = outcome, state(project), objects, project.item(item), project.records.edition(item)
        if outcome.edited:
            project.undo()
        return *told[:-1], told[-1] == edition

    with TemporaryDirectory() as name, Project(Path(name)) as project:
        page = blank_page(project, kind)
        for _ in range(data.draw(st.integers(3, 8))):
            page = answered(project, project.save("Edit", edit(data, page)))
        if data.draw(st.booleans()):
            project.accept(page)
        else:
            project.save("Hold", page.hold({each.id for each in page.proposed}))
        item, found, project.author = page.item, project.search.objects(), "Ann"
        shown = found[[data.draw(st.booleans()) for _ in found]]
        action, edition = data.draw(st.sampled_from(Action)), project.records.edition(item)
        by_rows = result()
        with patch("inkapp.project.search.bulk.edit_rows", return_value=set()):
            assert result() == by_rows
