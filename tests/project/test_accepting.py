"""Accepting an item, and what is recorded of its labels."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import numpy as np
import pytest
from project.toy_pages import (
    A,
    B,
    C,
    D,
    answered,
    box,
    guessed_object,
    guessed_symbol,
    names,
    square,
)

from inkapp.ink.strokes import Stroke
from inkapp.project.edits import object_edits, review, stroke_edits, symbol_edits
from inkapp.project.items import Status
from inkapp.project.objects import NO_CLASS, Origin, PictureObject, Traits
from inkapp.project.project import PROJECT_FILE

DABS = (PictureObject("sky", square(0, 0, 5)), PictureObject("sea", square(50, 50, 5)))


def sql(project, query):
    with closing(sqlite3.connect(project.folder / PROJECT_FILE)) as db, db:
        return db.execute(query).fetchall()


def edition(project, page):
    (accepted,) = project.records.accepted(page.kind)
    return accepted.edition


def test_accepting_confirms_all_that_shows_and_undo_brings_the_suggestions_back(project, picture):
    page = project.save("Stub", review.suggest(picture, [guessed_object("sky", square(0, 0))]))
    assert project.item(page.item).doubt == 0.25
    accepted = project.accept(page)
    assert (accepted.confirmed[0].id, accepted.suggested) == (page.suggested[0].id, ())
    assert (accepted.accepted, accepted.partial, project.item(page.item).doubt) == (
        True,
        False,
        None,
    )
    project.undo()
    assert project.refreshed(accepted).suggested == page.suggested
    assert project.item(page.item).doubt == 0.25


def test_an_acceptance_that_is_redone_leaves_no_doubt(project, page):
    project.accept(answered(project, page))
    project.undo()
    answered(project, project.page(page.item))
    project.redo()
    assert project.item(page.item).doubt is None


@pytest.mark.parametrize(
    "edit",
    [
        lambda page, key: object_edits.reshape(page, key, box(1, 1)),
        lambda page, key: object_edits.set_class(page, [key], "key"),
        lambda page, key: object_edits.set_traits(page, [key], lambda _: Traits(hidden=True)),
        lambda page, key: review.reject(page, [key]),
    ],
)
def test_fixing_an_accepted_item_leaves_it_accepted(project, picture, edit):
    page = project.accept(object_edits.add(picture, PictureObject("coin", box(0, 0))))
    assert project.save("Fix", edit(page, page.confirmed[0].id)).accepted


def test_ink_that_is_added_to_an_accepted_page_is_only_suggested(project, page):
    page = project.accept(answered(project, page))
    page = project.save("Draw", stroke_edits.add_stroke(page, Stroke(np.zeros((1, 2)))))
    page = answered(project, page)
    assert (page.accepted, len(page.confirmed), len(page.suggested)) == (True, 3, 1)


@pytest.mark.parametrize(
    ("objects", "partial"),
    [
        (DABS, True),
        (DABS[:1], False),
        ((*DABS, PictureObject("sea", square(20, 20))), False),
        ((*DABS, PictureObject("sea", box(20, 20, 5))), False),
        ((*DABS, guessed_object("sea", square(20, 20, 5))), False),
    ],
)
def test_only_brush_dabs_of_several_classes_are_partial_by_default(
    project, picture, objects, partial
):
    assert project.accept(picture.add(objects)).partial is partial


def test_the_choice_of_partial_stands_until_it_is_undone(project, picture):
    page = project.accept(object_edits.add(picture, *DABS), partial=False)
    assert not project.accept(page).partial
    project.accept(page, partial=True)
    page = project.save(
        "Box", object_edits.add(project.refreshed(page), PictureObject("a", box(0, 0)))
    )
    project.flag(page.item, "Look again")
    assert project.accept(project.refreshed(page)).partial
    while project.item(page.item).partial:
        project.undo()
    assert project.item(page.item).status is Status.ACCEPTED


def test_a_partial_drawing_leaves_unclassed_ink_unlabelled_and_asks_nothing(project, page):
    page = project.store_answer(page, [guessed_symbol("text", C), guessed_symbol(NO_CLASS, D)])
    page = project.accept(page, partial=True)
    assert (names(page.shown), page.loose_ink, page.question) == (["box", "text"], (D,), None)


def test_the_edition_follows_the_labels_and_undo_restores_it(project, picture):
    page = project.accept(object_edits.add(picture, PictureObject("coin", box(0, 0))))
    key, guess = page.confirmed[0].id, guessed_object("sky", square(0, 0))
    editions = [edition(project, page)]
    for edit, differs in [
        (lambda page: object_edits.set_traits(page, [key], lambda _: Traits()), False),
        (lambda page: object_edits.move(page, [key], 1, 1), True),
        (lambda page: review.suggest(page, [guess]), False),
        (lambda page: review.reject(page, [guess.id]), True),
        (lambda page: object_edits.set_class(page, [key], "key"), True),
        (lambda page: object_edits.set_traits(page, [key], lambda _: Traits(locked=True)), False),
    ]:
        edited = project.save("Edit", edit(page))
        assert (edition(project, page) not in editions) is differs
        editions += [edition(project, page)] * (edited.revision != page.revision)
        page = edited
    project.accept(page, partial=True)
    assert edition(project, page) not in editions
    while editions:
        project.undo()
        assert edition(project, page) == editions.pop()


def test_an_id_lasts_through_confirming_editing_and_the_history(project, page):
    page = project.store_answer(page, [guessed_symbol("arrow", C, D)])
    ids = [each.id for each in page.shown]
    page = project.save("Confirm", symbol_edits.confirm(page, [C]))
    page = project.save("Class", symbol_edits.set_class(page, [C, D], "text"))
    page = project.save("Move", stroke_edits.move(page, [B, C], 1, 1))
    project.save("Erase", stroke_edits.erase(page, [A, C, D]))
    for _ in range(3):
        project.undo()
        assert [each.id for each in project.page(page.item).confirmed] == ids


def test_a_label_records_who_last_touched_it_and_when(project, picture):
    query = "SELECT author, edited FROM objects ORDER BY id"
    start = datetime.now(UTC).replace(microsecond=0, tzinfo=None)
    project.author = "Ann"
    project.imports.objects(picture.item, [PictureObject("a", box(0, 0), origin=Origin.IMPORT)], ())
    page = review.suggest(project.refreshed(picture), [guessed_object("sky", square(0, 0))])
    page = project.save("Box", object_edits.add(page, PictureObject("coin", box(0, 0))))
    before = sql(project, query)
    assert [author for author, _ in before] == [None, None, "Ann"]
    assert start <= datetime.fromisoformat(before[2][1])
    project.author = "Bo"
    assert [each.author for each in project.accept(page).objects] == ["", "Bo", "Ann"]
    assert [author for author, _ in sql(project, query)] == [None, "Bo", "Ann"]
    project.undo()
    assert sql(project, query) == before
