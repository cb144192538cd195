"""The model that labels every pixel of a picture, and its training from masks or scribbles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.image.extra import ENGINES
from inkapp.image.labelled import VOID, LabelledPicture
from inkapp.image.regions.classifier import (
    DEFAULT_LEARNER,
    Exemplars,
    LabelledRegions,
    RegionCrf,
    Scored,
    fit_exemplars,
)
from inkapp.image.regions.features import FeatureExtractor, LabelledGraph, RegionGraph
from inkapp.image.resizing import Pixels
from inkapp.learning.archive import pack, unpacked
from inkapp.progress import Progress, silent, stage

KIND = "pictures"

_FOLDS = 4
_CRF_EXAMPLES = 16
"""The most pictures that the CRF's few weights are learned from."""


@dataclass(frozen=True, eq=False)
class Labelling:
    """A semantic segmentation: a class for each pixel.

    Attributes:
        ids: (h, w) positions in the model's `classes`.
        confidence: From 0 to 1, over the whole picture at a reduced size.
    """

    ids: NDArray[np.uint8]
    confidence: Floats


@dataclass(frozen=True, eq=False)
class RegionModel:
    """A trained semantic segmentation model: a region classifier, and a CRF over its scores.

    Any thread may use it. A class that had no labelled pixels is never given.

    Attributes:
        engine: "classic" or "neural".
    """

    classes: tuple[str, ...]
    engine: str
    exemplars: Exemplars
    crf: RegionCrf

    @staticmethod
    def fit(
        examples: Sequence[LabelledPicture],
        classes: Sequence[str],
        engine: str = "auto",
        learner: str | None = None,
        progress: Progress = silent,
        start: "RegionModel | None" = None,
    ) -> "RegionModel":
        """Learn from one labelled picture or more.

        Args:
            classes: Names the examples' ids.
            engine: "classic", "neural", or "auto": that of `start`, or else neural where installed.
            learner: Of the CRF's weights. None chooses the one that serves best.
            start: A model of *other* pictures, whose knowledge is kept. Its classes that are
                not in `classes` are listed after them.
        """
        if engine not in ENGINES:
            raise ValueError(f"engine must be one of {', '.join(ENGINES)}, not {engine!r}")
        if start and engine not in ("auto", start.engine):
            raise InkappError(
                f"The model to start from is {start.engine}, not {engine}. Train with its engine."
            )
        names = (
            *classes,
            *(name for name in (start.classes if start else ()) if name not in classes),
        )
        if len(names) > VOID:
            raise InkappError(f"A picture model has at most {VOID} classes. Merge some.")
        extractor = FeatureExtractor(start.engine if start else engine, stage(progress, 0, 0.05))
        read = _read(examples, len(classes), extractor, stage(progress, 0.05, 0.85))

        progress(0.85, "Learning the classes")
        parts = [_rows(each, index % _FOLDS) for index, each in enumerate(read)]
        if start:
            start.check_features(read[0].graph)
            parts.append(_exemplar_rows(start, names))
        rows = LabelledRegions.joined(parts)
        exemplars, votes = fit_exemplars(rows, len(names), min(_FOLDS, len(read)))
        unseen = list(_out_of_fold_scores(read, rows, exemplars, votes))
        prior = start.crf if start else RegionCrf()
        crf = prior.fit(unseen, learner or DEFAULT_LEARNER, stage(progress, 0.9, 1))
        return RegionModel(names, extractor.engine, exemplars, crf)

    def predict(self, rgb: Pixels, progress: Progress = silent) -> Labelling:
        extractor = FeatureExtractor(self.engine, stage(progress, 0, 0.4))
        progress(0.4, "Looking at the picture")
        graph = extractor.graph(rgb)
        self.check_features(graph)
        progress(0.9, "Labelling the picture")
        known = np.unique(self.exemplars.labels)
        scores = self.exemplars.scores(graph.features)[:, known]
        labels, confidence = self.crf.predict(graph, scores)
        ids = _smoothly_enlarged(known[labels].astype(np.uint8)[graph.index], rgb.shape)
        return Labelling(ids, confidence.astype(np.float32)[graph.index])

    def prepare(self, progress: Progress = silent) -> None:
        """Load the engine now, so that a batch fails once rather than for each picture."""
        FeatureExtractor(self.engine, progress)

    def check_features(self, graph: RegionGraph) -> None:
        if graph.features.shape[1] != self.exemplars.features.shape[1]:
            raise InkappError(
                "The model was trained on other features. "
                "Set INKAPP_DINO as it was then, or train the model again."
            )

    def to_bytes(self) -> bytes:
        header = {"classes": self.classes, "engine": self.engine}
        crf = {"ties": self.crf.edge_weights, "sharpness": self.crf.sharpness}
        return pack(KIND, header | crf, vars(self.exemplars))

    @classmethod
    def from_bytes(cls, data: bytes) -> "RegionModel":
        with unpacked(data, KIND) as (header, arrays):
            exemplars = Exemplars(*(arrays[each.name] for each in fields(Exemplars)))
            crf = RegionCrf(tuple(map(float, header["ties"])), float(header["sharpness"]))
            model = cls(tuple(header["classes"]), header["engine"], exemplars, crf)
            if not model._is_sound():
                raise ValueError("its parts do not fit together")
            return model

    def _is_sound(self) -> bool:
        own, weights = self.exemplars, np.array([self.crf.sharpness, *self.crf.edge_weights])
        count, _ = own.features.shape
        return bool(
            self.engine in ("classic", "neural")
            and len(self.classes) <= VOID
            and all(isinstance(name, str) for name in self.classes)
            and own.labels.dtype.kind == "i"
            and own.labels.shape == own.weights.shape == (count,)
            and own.votes.shape == (count, len(self.classes))
            and 0 <= own.labels.min() <= own.labels.max() < len(self.classes)
            and len(self.crf.edge_weights) == len(RegionCrf.edge_weights)
            and all(np.isfinite(each).all() for each in (weights, *vars(own).values()))
            and min(weights.min(), own.weights.min()) >= 0
        )


def _read(
    examples: Sequence[LabelledPicture],
    classes: int,
    extractor: FeatureExtractor,
    progress: Progress,
) -> list[LabelledGraph]:
    """Describe the examples, and leave out those with nothing labelled."""
    read = []
    for index, labelled in enumerate(examples):
        progress(index / len(examples), "Looking at the pictures")
        example = extractor.example(labelled)
        if (highest := example.labels.max()) >= classes:
            raise ValueError(f"example {index} has the id {highest}, which classes does not name")
        if highest >= 0:
            read.append(example)
    if not read:
        raise InkappError("No pixel is labelled, so there is nothing to learn. Label some first.")
    return read


def _rows(example: LabelledGraph, fold: int) -> LabelledRegions:
    known = example.labels >= 0
    features, folds = example.graph.features[known], np.full(known.sum(), fold)
    return LabelledRegions(features, example.labels[known], example.weights[known], folds)


def _exemplar_rows(model: RegionModel, classes: Sequence[str]) -> LabelledRegions:
    """Return the model's exemplars as rows that are in no fold."""
    own, ids = model.exemplars, np.array([classes.index(name) for name in model.classes])
    return LabelledRegions(own.features, ids[own.labels], own.weights, np.full(len(own.labels), -1))


def _out_of_fold_scores(
    examples: Sequence[LabelledGraph],
    rows: LabelledRegions,
    exemplars: Exemplars,
    votes: Sequence[Floats],
) -> Iterator[Scored]:
    """Score examples as if new, since the CRF would trust scores of training pictures too far.

    A class that no other fold has could not be found, so its regions count as unlabelled. Labels
    become columns of the scores, which cover only classes with exemplars.
    """
    known = np.unique(exemplars.labels)
    for index in np.random.default_rng(0).permutation(len(examples))[:_CRF_EXAMPLES]:
        example, fold = examples[index], index % _FOLDS
        findable = np.isin(example.labels, rows.labels[rows.folds != fold])
        if findable.any():
            labels = np.where(findable, np.searchsorted(known, example.labels), -1)
            scores = exemplars.similarity(example.graph.features) @ votes[fold][:, known]
            yield replace(example, labels=labels), scores


def _smoothly_enlarged(ids: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Give each pixel the class that covers most of its surroundings, so that no steps show."""
    chosen, best = np.zeros(shape[:2], np.uint8), np.zeros(shape[:2], np.uint8)
    for class_id in np.unique(ids):
        cover = cv2.GaussianBlur((ids == class_id) * np.uint8(255), (0, 0), 1)
        cover = cv2.resize(cover, shape[1::-1], interpolation=cv2.INTER_LINEAR)
        np.putmask(chosen, cover > best, class_id)
        np.maximum(best, cover, out=best)
    return chosen
