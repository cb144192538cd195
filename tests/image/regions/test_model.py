from dataclasses import replace

import numpy as np
import pytest

from inkapp.errors import InkappError
from inkapp.image.extra import is_installed
from inkapp.image.labelled import VOID, LabelledPicture
from inkapp.image.regions.classifier import RegionCrf
from inkapp.image.regions.features import RegionGraph
from inkapp.image.regions.model import RegionModel
from inkapp.learning.learners import LEARNERS
from inkapp.progress import Cancelled
from tests.toy_pictures import CLASSES, disc, labelled

needs_neural = pytest.mark.skipif(not is_installed(), reason="the extra 'neural' is not installed")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path))


@pytest.fixture
def model():
    return RegionModel.fit([labelled(*disc())], CLASSES[:2], "classic")


def share_right(model, class_id=1):
    rgb, truth = disc(class_id, 62)
    return np.mean(np.array(model.classes)[model.predict(rgb).ids] == np.array(CLASSES)[truth])


@pytest.mark.parametrize("engine", ["classic", pytest.param("neural", marks=needs_neural)])
def test_one_example_is_enough_and_the_file_keeps_it(engine):
    data = RegionModel.fit([labelled(*disc())], CLASSES, engine).to_bytes()
    model = RegionModel.from_bytes(data)
    assert (model.classes, model.engine) == (CLASSES, engine)
    assert share_right(model) > 0.97


def test_thin_scribbles_are_enough():
    rgb, ids = disc()
    marks = np.full_like(ids, VOID)
    marks[32, ::2] = ids[32, ::2]
    assert share_right(RegionModel.fit([labelled(rgb, marks)], CLASSES, "classic")) > 0.95


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_moves_the_ties(learner):
    """Discs that look like their ground leave the ties something to put right."""
    examples = [labelled(disc(0, x)[0], disc(1, x)[1]) for x in (25, 45, 70)]
    edge_weights = RegionModel.fit(examples, CLASSES, "classic", learner).crf.edge_weights
    assert not np.allclose(edge_weights, RegionCrf.edge_weights)
    assert min(edge_weights) >= 0


def test_a_class_is_added_without_the_old_pictures_and_without_forgetting(model):
    rgb, ids = disc(2)
    grown = RegionModel.fit([labelled(rgb, 1 - ids // 2)], ["pond", "grass"], start=model)
    assert (grown.classes, grown.engine) == (("pond", "grass", "ball"), "classic")
    assert min(share_right(grown, 1), share_right(grown, 2)) > 0.97


def test_a_label_cost_keeps_out_a_class_with_little_evidence():
    graph = RegionGraph(
        np.zeros((1, 1), int), np.zeros((500, 1)), np.zeros((0, 2), int), np.zeros((0, 4))
    )
    scores = np.tile([0.5, 0.0, 0.0], (500, 1))
    scores[:2, 1] = scores[100:200, 2] = 0.6
    labels, _ = RegionCrf().predict(graph, scores)
    assert np.bincount(labels).tolist() == [400, 0, 100]


def test_an_unknown_colour_is_doubted(model):
    known, unknown = (model.predict(disc(class_id)[0]).confidence[32, 30] for class_id in (1, 2))
    assert 0 < unknown < known <= 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (900, 700)])
def test_any_size_is_labelled(model, shape):
    found = model.predict(np.full((*shape, 3), (80, 160, 70), np.uint8))
    assert (found.ids.shape, found.ids.dtype) == (shape, np.uint8)
    assert not found.ids.any()


def test_an_example_with_a_key_is_read_once(tmp_path):
    rgb, ids = disc()
    once = LabelledPicture([rgb].pop, [ids].pop, key=tmp_path)
    first, second = (RegionModel.fit([once], CLASSES, "classic") for _ in range(2))
    assert np.array_equal(first.exemplars.votes, second.exemplars.votes)


def test_training_can_be_cancelled():
    def cancel(share, doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        RegionModel.fit([labelled(*disc())], CLASSES, "classic", progress=cancel)


def test_what_cannot_be_learned_is_refused(model):
    rgb, ids = disc(2)
    with pytest.raises(InkappError, match="No pixel is labelled"):
        RegionModel.fit([labelled(rgb, np.full_like(ids, VOID))], CLASSES, "classic")
    with pytest.raises(InkappError, match="is classic, not neural"):
        RegionModel.fit([labelled(rgb, ids)], CLASSES, "neural", start=model)
    with pytest.raises(ValueError, match="has the id 2"):
        RegionModel.fit([labelled(rgb, ids)], CLASSES[:2], "classic")


def test_a_file_whose_parts_do_not_fit_is_damaged(model):
    with pytest.raises(InkappError, match="damaged"):
        RegionModel.from_bytes(replace(model, classes=("grass",)).to_bytes())
