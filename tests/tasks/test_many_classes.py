"""Only the classes in use count towards the 255 that masks and the regions model hold."""

import pytest
from toy_annotations import RING, export, kinds, labelled, only_labels, only_set, thing

from inkapp.models import regions
from inkapp.models.estimator import Example, FitOptions
from inkapp.progress import silent
from inkapp.tasks.datasets.inputs import read_rgb
from inkapp.tasks.export.job import Export

CLASSES = [f"class {number}" for number in range(1200)]


@pytest.fixture
def dataset(tmp_path):
    export(tmp_path / "in", "coco", labelled(thing(CLASSES[-1], RING)), CLASSES)
    return tmp_path / "in"


@pytest.mark.parametrize("name", ["masks", "voc"])
def test_masks_list_the_classes_in_use(dataset, tmp_path, name):
    Export(name, tmp_path / "out").of_path(dataset)
    assert kinds(only_labels(tmp_path / "out")) == [(CLASSES[-1], "Mask")]


def test_the_regions_model_takes_the_classes_in_use(dataset):
    (picture,) = only_set(dataset).pictures
    example = Example(lambda: (read_rgb(picture), only_labels(dataset)))
    options = FitOptions(engine="classic")
    model = regions.fit(None, [example], ["background", *CLASSES], options, silent)
    assert model.classes == ("background", CLASSES[-1])
