from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from project.toy_pages import (
    A,
    B,
    C,
    D,
    answered,
    blank_page,
    guessed_symbol,
    random_edit,
    random_picture_edit,
)

from inkapp.ink.diagram.parts import LinkKind
from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.changes import difference, shifted
from inkapp.project.edits import diagram_edits, review, stroke_edits, symbol_edits
from inkapp.project.items import Kind
from inkapp.project.objects import TRANSCRIPTION, Traits
from inkapp.project.pieces import symbol_changes
from inkapp.project.project import Project


@given(st.lists(st.integers(0, 9), unique=True), st.lists(st.integers(0, 9), unique=True))
def test_the_difference_is_by_identity(old, new):
    things = [[] for _ in range(10)]
    found = difference([things[at] for at in old], [things[at] for at in new])
    for these, others, objects in zip((old, new), (new, old), found, strict=True):
        assert [*map(id, objects)] == [id(things[at]) for at in these if at not in others]


def by_value(page):
    """Shapes are equal only to themselves, so put their encodings in their place."""
    if page.kind is Kind.INK:
        return page
    marks = {name: getattr(page, name) for name in ("objects", "rejected", "proposed", "hints")}
    return vars(replace(page)) | {
        "stored": None,
        **{name: [replace(o, shape=o.shape.encode()) for o in own] for name, own in marks.items()},
    }


@pytest.mark.parametrize("kind", Kind)
@settings(max_examples=40)
@given(st.data())
def test_a_snapshot_that_reuses_another_is_what_the_store_holds(tmp_path_factory, kind, data):
    with Project(tmp_path_factory.mktemp("project")) as project:
        page = blank_page(project, kind)
        for step in range(25):
            action = data.draw(st.integers(0, 9))
            if action == 0:
                project.undo()
            elif action == 1:
                project.redo()
            elif action == 2 and page.classes:
                project.rename_class(page.classes[-1].id, f"name {step}")
            elif action in (3, 4):
                page = answered(project, page)
            elif action == 5 and page.solved:
                page = project.save("Confirm", review.confirm_all(page))
            else:
                edit = random_edit if kind is Kind.INK else random_picture_edit
                page = project.save("Edit", edit(data, page))
            page = project.refreshed(page)
            assert by_value(page) == by_value(project.any_page(page.item))


def test_an_answer_is_whole_again_when_its_strokes_come_back(project, page):
    page = project.save("Draw", stroke_edits.add_stroke(page, Stroke(np.zeros((1, 2)))))
    page = project.store_answer(page, [guessed_symbol("arrow", C, D, Piece(4, 0, 1))])
    project.undo()
    torn = project.refreshed(page)
    assert torn.proposed[0].pieces == (C, D)
    project.redo()
    assert project.refreshed(torn).proposed == page.proposed


def test_erasing_early_ink_and_undoing_that_only_renumber_the_later_symbols(project, page):
    page = project.store_answer(page, [guessed_symbol("text", C), guessed_symbol("arrow", D)])
    page = project.save("Confirm", symbol_edits.confirm(page, [C]))
    erased = project.save("Erase", stroke_edits.erase(page, [A]))
    project.undo()
    for old, new in pairwise((page, erased, project.refreshed(erased))):
        gone, come, aliases = symbol_changes(
            old.shown, new.shown, shifted(old.strokes, new.strokes)
        )
        assert [each.class_name for each in (*gone, *come)] == ["box", "box"]
        assert [each.class_name for each in aliases.values()] == ["text", "arrow"]


def test_an_answer_keeps_attributes_that_look_like_its_own_syntax(project, page):
    traits = Traits(attributes=(("uid", ', {"uid"\n\u2028'),))
    answer = (guessed_symbol("text", C, traits=traits), guessed_symbol("arrow", D, changed=True))
    assert project.store_answer(page, answer).proposed == answer


def test_an_edit_visits_no_more_rows_on_a_larger_page(project, page):
    def work(page):
        steps = []
        with project._database.reading() as db:
            db.set_progress_handler(lambda: steps.append(1), 1)
        page = project.save("Draw", stroke_edits.add_stroke(page, Stroke(np.zeros((1, 2)))))
        project.save("Class", symbol_edits.set_class(page, [A, B], f"class {len(page.strokes)}"))
        return len(steps)

    small = work(page)
    page = project.refreshed(page)
    for _ in range(8):
        page = stroke_edits.paste(page, page, 1)
    assert work(project.save("Paste", page)) < 2 * small


@pytest.fixture
def described(project, page):
    """The box of A and B says "hi", and the arrow D ends at it."""
    page = project.store_answer(page, [guessed_symbol("text", C), guessed_symbol("arrow", D)])
    page = symbol_edits.set_traits(page, [A], lambda it: it.with_attribute(TRANSCRIPTION, "hi"))
    return project.save("Link", diagram_edits.link(page, (D,), {LinkKind.TARGET: (A, B)}))


@pytest.mark.parametrize(
    ("edit", "class_name", "ink"),
    [
        (lambda page: symbol_edits.group(page, [A, B, C]), "box", (A, B, C)),
        (lambda page: symbol_edits.group(page, [Piece(1, 6, 10), C]), "box", (A, Piece(1, 0, 6))),
        (lambda page: symbol_edits.group(page, [A, Piece(1, 0, 6)]), "box", (A, Piece(1, 0, 6))),
        (lambda page: symbol_edits.ungroup(page, [Piece(0, 0, 3)]), "box", (Piece(0, 3, 10), B)),
        (lambda page: symbol_edits.cut(page, 0, 3), "box", (Piece(0, 3, 10), B)),
        (
            lambda page: symbol_edits.set_class(page, [A, Piece(1, 0, 6)], "x"),
            "x",
            (A, Piece(1, 0, 6)),
        ),
    ],
)
def test_attributes_and_links_go_with_most_of_the_ink(project, described, edit, class_name, ink):
    project.save("Edit", edit(described))
    page = project.page(described.item)
    (keeper,) = (each for each in page.confirmed if each.traits.transcription == "hi")
    assert (keeper.class_name, keeper.pieces) == (class_name, ink)
    assert [link.other for link in page.links] == [keeper.id]
    project.undo()
    assert project.page(page.item).confirmed == described.confirmed


def test_grouping_joins_transcriptions_and_drops_links_within(project, described):
    page = symbol_edits.set_traits(
        described, [D], lambda it: it.with_attribute(TRANSCRIPTION, "yo")
    )
    (keeper,) = project.save("Group", symbol_edits.group(page, [A, B, D])).confirmed
    assert keeper.traits.transcription == "hi yo"
    assert not project.page(page.item).links


def test_a_shape_that_loses_most_of_its_ink_loses_its_attributes_with_it(project, described):
    page = project.save(
        "Group", symbol_edits.group(replace(described, scatter=True), [Piece(0, 2, 10), B])
    )
    said = {each.pieces: each.traits.transcription for each in page.confirmed}
    assert said == {(Piece(0, 0, 2),): "", (Piece(0, 2, 10), B): "hi", (D,): ""}
