"""The detector as a project uses it: quick updates, renames and opinions."""

import pytest
from toy_pictures import COINS, TRAY, coin, tray

from inkapp.errors import InkappError
from inkapp.formats.exchange import PictureLabels
from inkapp.models import objects
from inkapp.models.estimator import Example, PredictOptions
from inkapp.models.kinds import kind_in
from inkapp.models.predictor import Predictor
from inkapp.progress import silent
from inkapp.project.models import ModelRole
from inkapp.project.objects import PictureObject

LABELS = PictureLabels(TRAY, tuple(PictureObject("coin", coin(n)) for n in range(len(COINS))))


@pytest.fixture(scope="module")
def predictor():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("inkapp.image.extra.is_installed", lambda: False)
        model = objects.update(None, [Example(lambda: (tray(), LABELS))], [], (), silent)
    return Predictor(kind_in(ModelRole.OBJECTS), model)


def test_it_suggests_what_is_not_confirmed_in_the_geometry_asked_for(predictor):
    options = PredictOptions(fixed=LABELS.objects[4:], geometries={"cent": "box"})
    found = predictor.renamed({"coin": "cent"}).predict(tray(1), options)
    assert [(each.class_name, each.shape.name) for each in found] == [("cent", "box")] * 4
    assert not any(each.is_confirmed for each in found)


def test_its_opinion_is_of_the_object_and_not_of_its_label(predictor):
    wrong = LABELS.objects[0].but(class_name="button")
    (opinion,) = objects.review(predictor.model, (tray(1), PictureLabels(TRAY, (wrong,)))).opinions
    assert opinion[:2] == (wrong.id, "coin")


def test_an_earlier_picture_that_is_gone_does_not_stop_an_update(predictor):
    def gone():
        raise InkappError("It is gone.")

    new, earlier = [Example(lambda: (tray(2), LABELS))], [Example(gone)]
    model = objects.update(predictor.model, new, earlier, (), silent)
    assert Predictor(predictor.kind, model).score((tray(1), LABELS), ())["f1"].share == 1
