import pytest

from inkapp import InkappError
from inkapp.project.items import Kind
from inkapp.project.models import Making, Superseded


def add(models, making=Making.UPDATED):
    models.add(Kind.INK, making, b"model", after=models.current(Kind.INK), learned=[1], curve=[2])


def test_the_history_is_thinned_but_keeps_its_base_and_the_last_refit(project):
    models = project.models
    models.add_base(Kind.INK, Making.FILE, b"base")
    add(models)
    add(models, Making.RETRAINED)
    for _ in range(297):
        add(models)
    history = models.history(Kind.INK)
    assert [each.number for each in history[:3]] == [300, 299, 298]
    assert len(history) <= 15
    assert {1, 3, 256} <= {each.number for each in history}
    assert models.data(history[0].base) == b"base"
    with pytest.raises(InkappError, match="no longer kept"):
        models.restore(Kind.INK, 2)


def test_a_model_built_on_one_that_was_replaced_is_refused(project):
    add(project.models)
    first = project.models.current(Kind.INK)
    project.models.restore(Kind.INK, None)
    with pytest.raises(Superseded):
        project.models.add(Kind.INK, Making.UPDATED, b"late", after=first, learned=[], curve=[])
    assert project.models.current(Kind.INK) is None
