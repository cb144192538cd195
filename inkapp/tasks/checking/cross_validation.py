"""Checking labels: what models that have not seen them, and their looks, have against them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from inkapp.errors import InkappError
from inkapp.formats.exchange import BACKGROUND, InkLabels
from inkapp.ink.strokes import PAPER
from inkapp.models.estimator import FitOptions, Opinion, Review
from inkapp.progress import Progress, silent, stage
from inkapp.project.checks.findings import Fault, Finding, suggested
from inkapp.project.checks.rows import row_of
from inkapp.project.items import Kind
from inkapp.project.matching import shape_ious
from inkapp.project.objects import Object, by_id
from inkapp.project.page import Page
from inkapp.project.picture_page import PicturePage
from inkapp.project.project import Project
from inkapp.project.records import Prediction
from inkapp.project.store.database import Row
from inkapp.tasks.batch.running import Report
from inkapp.tasks.checking.folds import deal, sample
from inkapp.tasks.learning import Learner
from inkapp.tasks.retraining import for_each_role, gather, require_some
from inkapp.tasks.unlikeness import compare

FOLDS = 3

MOST_TAUGHT = {Kind.INK: 300, Kind.IMAGE: 40}
"""The items that a fold's model learns from. It has only to be right more often than not."""

LEAST_DOUBT = 0.5
DOUBLED_IOU = 0.7

_GROUPING = (Fault.SPLIT, Fault.MERGED, Fault.REGROUPED)
"""A label that seems to have such a fault is bound to look odd, so its class is not judged."""


class Look(NamedTuple):
    """An object's unlikeness to its class, and the class that it is most like."""

    unlikeness: float
    likest: str


class _Trained(NamedTuple):
    """A fold's model, and how many of the items that taught it have each class.

    With no class to learn there is no model.
    """

    model: Any
    support: Counter[str]


@dataclass
class _Check:
    """One run of a check, which gathers what each role's models make of the items.

    Attributes:
        worst: The severity and the row of the worst finding of each subject, by its item and id.
    """

    project: Project
    kind: Kind
    predictions: list[Prediction] = field(default_factory=list)
    worst: dict[tuple[int, int], tuple[float, Row]] = field(default_factory=dict)
    looks: dict[int, dict[int, Look]] = field(default_factory=lambda: defaultdict(dict))

    def cross_validate(self, learner: Learner, progress: Progress) -> Report:
        editions, examples, report = gather(learner, progress)
        require_some(learner, examples, report)
        if len(examples) < 2:
            raise InkappError(f"A check needs two accepted {report.noun}s. Accept another.")
        self._look_at(examples, stage(progress, 0, 0.1))
        current, others = learner.current(), learner.syllabus().others
        holdings = {item: self.project.records.classes_in(item) - others for item in examples}
        folds = [*filter(None, deal(holdings, FOLDS))]
        for rank, held in enumerate(folds):
            part = stage(stage(progress, 0.1, 1), rank / len(folds), (rank + 1) / len(folds))
            rest = {item: holdings[item] for other in folds if other is not held for item in other}
            taught = sample(rest, MOST_TAUGHT[self.kind])
            support = Counter(name for item in taught for name in holdings[item] - {PAPER})
            lessons, quick = {item: examples[item] for item in taught}, FitOptions(is_quick=True)
            model = learner.fit(current, lessons, stage(part, 0, 0.7), quick) if support else None
            for index, item in enumerate(held):
                part(0.7 + 0.3 * index / len(held), "Testing")
                self._test(learner, _Trained(model, support), item, editions[item])
        return report

    def _look_at(self, items: Mapping[int, object], progress: Progress) -> None:
        if not items.keys() <= self.looks.keys():
            for compared in compare(self.project, items, progress):
                for item, key, *look in zip(*map(np.ndarray.tolist, compared), strict=True):
                    self.looks[item][key] = Look(*look)

    def _test(self, learner: Learner, trained: _Trained, item: int, edition: int) -> None:
        """An item that has been edited meanwhile is passed over."""
        (model, support), page = trained, self.project.any_page(item)
        example = learner.read({item: edition}, silent)[0].get(item)
        if example is None or self.project.refreshed(page).revision != page.revision:
            return
        labelled = example.read()
        if isinstance(labelled, InkLabels):  # To a learner, any loose ink makes a drawing partial.
            labelled = replace(labelled, partial=page.partial)
        review = learner.kind.estimator.review(model, labelled) if model else Review()
        known = by_id([each for each in page.confirmed if support[each.class_name]])
        opinions = {
            o.object: o for o in review.opinions if o.object in known and o.class_name != PAPER
        }
        self.predictions += (Prediction(item, *each) for each in opinions.values())
        disputes = [
            each
            for each in review.findings
            if all(label.id in known for label in each.labels)
            and all(support[one.class_name] for one in each.opinion)
        ]
        parts = {one.id for each in disputes if each.fault in _GROUPING for one in each.labels}
        classes = (
            _wrong_class(each, opinions.get(key), self.looks[item].get(key), support)
            for key, each in known.items()
            if key not in parts
        )
        for finding in (*_doubles(page), *disputes, *filter(None, classes)):
            subject = item, finding.subject.id
            if subject not in self.worst or finding.severity > self.worst[subject][0]:
                self.worst[subject] = finding.severity, row_of(page, finding)


def check_labels(project: Project, kind: Kind, progress: Progress = silent) -> Report:
    """Check the accepted items of a kind, and store the findings in place of the last check's."""
    check = _Check(project, kind)
    reports = for_each_role(check.cross_validate, project, kind, progress)
    progress(1, "Storing the findings")
    with project.imports.together():
        project.records.replace_predictions(kind, check.predictions)
        project.checks.replace(kind, (row for _, row in check.worst.values()))
    return max(reports.values(), key=lambda each: each.done)


def _wrong_class(
    label: Object, opinion: Opinion | None, look: Look | None, support: Counter[str]
) -> Finding | None:
    """Average the two witnesses. A model counts for less where it has seen little of the class."""
    unlikeness, likest = look or Look(0.5, label.class_name)
    doubt, holders = 0.5, support[label.class_name]
    if opinion and opinion.class_name == label.class_name:
        doubt -= opinion.confidence / 2
    elif opinion and opinion.class_name != BACKGROUND:
        doubt += opinion.confidence / 2 * holders / (holders + 1)
        if likest == label.class_name or doubt >= unlikeness:
            likest = opinion.class_name
    confidence = (doubt + unlikeness) / 2
    if likest == label.class_name or confidence <= LEAST_DOUBT:
        return None
    other = suggested(label.but(class_name=likest, confidence=confidence))
    return Finding(Fault.CLASS, confidence, (label,), (other,))


def _doubles(page: Page[Any]) -> Iterator[Finding]:
    """Find objects of one class that cover the same thing. It takes no model."""
    if not isinstance(page, PicturePage) or not (labels := page.confirmed):
        return
    shapes = [each.shape for each in labels]
    ious = np.tril(shape_ious(shapes, shapes, page.frame), -1)
    for later, earlier in np.argwhere(ious >= DOUBLED_IOU).tolist():
        if labels[later].class_name == labels[earlier].class_name:
            pair = labels[later], labels[earlier]
            yield Finding(Fault.DOUBLED, float(ious[later, earlier]), pair)
