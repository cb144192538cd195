"""A kind of model that finds the coins of a tray, each less surely than the last."""

from dataclasses import dataclass, replace

from toy_pictures import COINS, TRAY, coin

from inkapp.geometry.conversion import converted
from inkapp.learning import archive
from inkapp.models.estimator import Estimator, Opinion, Review
from inkapp.models.kinds import ModelKind
from inkapp.models.measures import Measures, Tally
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.objects import Origin, PictureObject, State

KIND = ModelKind("coins", ModelRole.OBJECTS, Kind.IMAGE, __name__)

CONFIDENCES = [0.97 - 0.04 * number for number in range(len(COINS))]
"""Fifteen reach the default threshold."""


@dataclass(frozen=True)
class CoinFinder:
    """It counts the objects and the rejections that it was shown."""

    classes: tuple = ()
    objects: int = 0
    rejections: int = 0

    def to_bytes(self):
        return archive.pack(KIND.name, vars(self), {})

    def shown(self, examples):
        labels = [each.read()[1] for each in examples]
        names = [each.class_name for one in labels for each in one.objects]
        rejections = self.rejections + sum(len(one.rejected) for one in labels)
        classes = tuple(dict.fromkeys([*self.classes, *names]))
        return CoinFinder(classes, self.objects + len(names), rejections)


def load(data):
    with archive.unpacked(data) as (header, _):
        return CoinFinder(tuple(header["classes"]), header["objects"], header["rejections"])


def choose(name, options):
    """It pays no heed to what is fixed, as a model from elsewhere need not."""
    return [
        PictureObject(
            name,
            converted(coin(number), options.geometries.get(name, "mask"), TRAY),
            state=State.SUGGESTED,
            origin=Origin.MODEL,
            confidence=confidence,
        )
        for number, confidence in enumerate(CONFIDENCES)
        if confidence >= options.threshold
    ]


ESTIMATOR = Estimator(
    load=load,
    rename=lambda model, names: replace(model, classes=tuple(map(names.get, model.classes))),
    predict=lambda model, rgb, progress: model.classes[0],
    choose=choose,
    threshold=0.25,
    fit=lambda start, examples, *_: (start or CoinFinder()).shown(examples),
    update=lambda start, new, *_: (start or CoinFinder()).shown(new),
    score=lambda *_: Measures({"marks": Tally(5, 10)}, "marks"),
    review=lambda _, picture: Review([Opinion(o.id, o.class_name, 1) for o in picture[1].objects]),
    suits=lambda model, examples: True,
)
