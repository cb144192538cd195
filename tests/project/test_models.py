import pytest

from inkapp import InkappError
from inkapp.project.items import Kind
from inkapp.project.models import Choice, Making, ModelRole, Superseded

ROLE = ModelRole.SYMBOLS


def add(models, making=Making.UPDATED):
    models.add(ROLE, making, b"model", after=models.current(ROLE), learned={1: 7})


def test_the_history_is_thinned_but_keeps_its_base_and_the_last_refit(project):
    models = project.models
    models.add_base(ROLE, Making.FILE, b"base")
    add(models)
    add(models, Making.RETRAINED)
    for _ in range(297):
        add(models)
    history = models.history(ROLE)
    assert [each.number for each in history[:3]] == [300, 299, 298]
    assert len(history) <= 15
    assert {1, 3, 256} <= {each.number for each in history}
    assert models.data(history[0].base) == b"base"
    with pytest.raises(InkappError, match="no longer kept"):
        models.restore(ROLE, 2)


def test_a_model_built_on_one_that_was_replaced_is_refused(project):
    add(project.models)
    first = project.models.current(ROLE)
    project.models.restore(ROLE, None)
    with pytest.raises(Superseded):
        project.models.add(ROLE, Making.UPDATED, b"late", after=first, learned={})
    assert project.models.current(ROLE) is None


def test_going_back_is_refused_once_the_user_has_chosen_another(project):
    add(project.models)
    first = project.models.current(ROLE)
    project.models.add_base(ROLE, Making.FILE, b"chosen")
    with pytest.raises(Superseded):
        project.models.go_back(ROLE, None, after=first, classes=())


def test_a_restored_model_keeps_its_number_and_outlasts_the_next_update(project):
    models = project.models
    for _ in range(7):
        add(models)
    models.restore(ROLE, next(each.id for each in models.history(ROLE) if each.number == 5))
    add(models)
    assert [each.number for each in models.history(ROLE)[:3]] == [8, 5, 7]


def test_offered_classes_change_with_the_model_and_stay_out_of_the_dataset(project):
    def offered():
        return [each.name for each in project.classes_for(Kind.INK)]

    project.models.add_base(ROLE, Making.FILE, b"base", ["ring", "box"])
    assert offered() == ["ring", "box"]
    project.models.restore(ROLE, None, ["arrow"])
    assert offered() == ["arrow"]
    assert not project.classes()
    assert not project.classes_for(Kind.IMAGE)
    assert not project.next_undo()


def test_a_drawing_depends_on_no_model_of_pictures(project):
    add(project.models)
    project.models.add_base(ModelRole.OBJECTS, Making.FILE, b"detector")
    page = project.page(project.add_page().id)
    assert page.models == (project.models.current_id(ROLE),)


def test_a_choice_is_the_difference_between_what_was_learned_and_accepted(project):
    choice = Choice.between({1: 10, 2: 20, 3: 30}, {2: 20, 3: 31, 4: 40})
    project.models.restore(ROLE, None, choice=choice)
    assert project.models.choice(ROLE) == Choice(kept={1: 10, 3: 30}, left_out={3: 31, 4: 40})
    assert choice.to_learn({2: 20, 3: 31, 4: 41, 5: 50}) == {2: 20, 4: 41, 5: 50}
