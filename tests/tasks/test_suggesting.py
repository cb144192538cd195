from dataclasses import replace
from importlib.resources import files

import pytest

from inkapp import InkappError
from inkapp.ink.strokes import Piece
from inkapp.project.edits import symbol_edits
from inkapp.project.items import Kind
from inkapp.project.pieces import ink_of, whole_strokes
from inkapp.tasks.learning import Learner
from inkapp.tasks.projects.opening import load_page, open_project
from inkapp.tasks.retraining import retrain


@pytest.fixture
def project(tmp_path):
    sample = files("inkapp.datasets") / "sample" / "1-make-tea.inkml"
    (tmp_path / "tea.inkml").write_bytes(sample.read_bytes())
    with open_project(tmp_path).project as project:
        yield project


def suggested_page(project, suggester):
    page = load_page(project, project.items()[0].id)
    return project.store_suggestion(page, suggester.suggest(page))


def class_id(project, name):
    return next(each.id for each in project.classes() if each.name == name)


def test_the_built_in_model_covers_the_page_and_lends_its_classes(project):
    suggester = Suggester(project)
    page = suggested_page(project, suggester)
    assert ink_of(page.suggested).pieces == whole_strokes(page.strokes)
    assert {each.name for each in page.classes} == set(suggester.model().classes)


def test_renaming_a_class_changes_only_its_name_in_the_suggestion(project):
    suggester = Suggester(project)
    page = suggested_page(project, suggester)
    texts = (each for each in page.suggested if each.class_name == "text")
    word = max(texts, key=lambda each: len(each.pieces))
    page = project.save("Class", symbol_edits.set_class(page, word.pieces[:1], "text"))
    before = suggester.suggest(page).symbols
    project.rename_class(class_id(project, "text"), "words")
    assert suggester.suggest(project.page(page.item)).symbols == tuple(
        replace(each, class_name=each.class_name.replace("text", "words")) for each in before
    )


def test_merged_classes_are_suggested_as_one(project):
    suggester = Suggester(project)
    suggester.model()
    project.merge_class(class_id(project, "text"), class_id(project, "arrow"))
    found = suggester.suggest(load_page(project, project.items()[0].id)).symbols
    assert "text" not in {each.class_name for each in found}


def test_an_update_adds_a_class_to_the_built_in_ones_and_is_used_at_once(project):
    suggester = Suggester(project)
    page = suggested_page(project, suggester)
    first = Piece(0, 0, len(page.strokes[0].points))
    project.save("Class", symbol_edits.set_class(page, [first], "cloud"))
    project.accept(suggested_page(project, suggester))
    project.rename_class(class_id(project, "text"), "words")
    Learner(project, Kind.INK).learn()
    assert {"cloud", "words", "arrow"} <= set(suggester.model().classes)


def test_suggestions_are_not_trained_on(project):
    suggested_page(project, Suggester(project))
    with pytest.raises(InkappError, match="Accept a drawing first"):
        retrain(Learner(project, Kind.INK))
