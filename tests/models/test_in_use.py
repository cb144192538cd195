"""The model that a project uses, and the classes that it offers."""

import shutil
from pathlib import Path

import pytest

from inkapp.ink.recognise.model import InkModel
from inkapp.models.in_use import ModelInUse
from inkapp.progress import silent
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.project import Project
from inkapp.tasks.learning import Learner
from inkapp.tasks.model_choice import start_without_model


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path) as project:
        yield project


def offered(project):
    return {each.name for each in project.classes_for(Kind.INK)}


def test_a_role_with_no_model_suggests_nothing(project):
    assert not ModelInUse(project, ModelRole.REGIONS).predict(None, silent)


def test_the_built_in_model_offers_its_classes_unless_the_project_is_only_read(project):
    with Project(project.folder, read_only=True) as reader:
        assert ModelInUse(reader, ModelRole.SYMBOLS).get()
    assert not offered(project)
    ModelInUse(project, ModelRole.SYMBOLS).get()
    assert offered(project) == set(InkModel.built_in().classes)
    assert not project.classes()


def test_the_model_follows_the_renaming_of_a_class_that_is_only_offered(project):
    in_use = ModelInUse(project, ModelRole.SYMBOLS)
    in_use.get()
    arrow = next(each for each in project.classes_for(Kind.INK) if each.name == "arrow")
    project.rename_class(arrow.id, "edge")
    assert "edge" in in_use.get().classes


def test_the_placeholder_is_not_a_class_that_once_had_its_name(project):
    project.rename_class(project.add_class("symbol").id, "ring")
    start_without_model(project, ModelRole.SYMBOLS)
    assert ModelInUse(project, ModelRole.SYMBOLS).get().only_groups


def test_migrating_costs_a_project_none_of_its_model(tmp_path):
    """Its picture lost its acceptance to an edit, after the model had learned it."""
    old = Path(__file__).parents[1] / "fixtures" / "format-1" / "project"
    with Project(shutil.copytree(old, tmp_path / "old")) as project:
        learner = Learner(project, ModelRole.REGIONS)
        assert learner.current().learned
        assert not learner.learn()
