"""Recognising ink with a project's model, through to the stored answer."""

from dataclasses import replace
from importlib.resources import files

import pytest

from inkapp import InkappError
from inkapp.project.edits import symbol_edits
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.pieces import ink_of, whole_strokes
from inkapp.proposers.session import Session
from inkapp.tasks.learning import Learner
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.projects.opening import load_page, open_project
from inkapp.tasks.retraining import retrain
from inkapp.tasks.suggesting import resources_of

TEA = 1


@pytest.fixture
def project(tmp_path):
    sample = files("inkapp.datasets") / "sample" / "1-make-tea.inkml"
    (tmp_path / "tea.inkml").write_bytes(sample.read_bytes())
    with open_project(tmp_path).project as project:
        yield project


@pytest.fixture
def session(project):
    return Session(resources_of(project, PictureCache(project)), TEA, Kind.INK)


def answered(session):
    page = load_page(session.project, TEA)
    return session.answer(page, page.question)[1]


def model_of(session):
    return session.resources.models[ModelRole.SYMBOLS].get()


def class_id(page, name):
    return next(each.id for each in page.classes if each.name == name)


def test_the_built_in_model_covers_the_page_and_lends_its_classes(project, session):
    page = answered(session)
    assert ink_of(page.suggested).pieces == whole_strokes(page.strokes)
    assert {each.name for each in page.classes} == set(model_of(session).classes)
    assert not project.classes()


def test_renaming_a_class_changes_only_its_name_in_the_suggestion(project, session):
    page = answered(session)
    texts = (each for each in page.suggested if each.class_name == "text")
    word = max(texts, key=lambda each: len(each.pieces))
    project.save("Class", symbol_edits.set_class(page, word.pieces[:1], "text"))
    before = answered(session).proposed
    project.rename_class(class_id(page, "text"), "words")
    assert answered(session).proposed == tuple(
        replace(each, class_name=each.class_name.replace("text", "words")) for each in before
    )


def test_merged_classes_are_suggested_as_one(project, session):
    page = answered(session)
    project.merge_class(class_id(page, "text"), class_id(page, "arrow"))
    found = session.propose(project.page(TEA), page.question).objects
    assert "text" not in {each.class_name for each in found}


def test_an_update_adds_a_class_to_the_built_in_ones_and_is_used_at_once(project, session):
    page = answered(session)
    project.save("Class", symbol_edits.set_class(page, whole_strokes(page.strokes)[:1], "cloud"))
    project.accept(answered(session))
    project.rename_class(class_id(page, "text"), "words")
    Learner(project, ModelRole.SYMBOLS).learn()
    assert {"cloud", "words", "arrow"} <= set(model_of(session).classes)


def test_suggestions_are_not_trained_on(project, session):
    answered(session)
    with pytest.raises(InkappError, match="Accept a drawing first"):
        retrain(Learner(project, ModelRole.SYMBOLS))
