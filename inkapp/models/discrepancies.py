"""Where labels and a prediction differ in what the objects are, and not in their classes."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from inkapp.arrays import Bools, Floats, Ints
from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import extents
from inkapp.image.objects.measures import shares_in
from inkapp.ink.strokes import Symbol
from inkapp.models.detections import detections_of, single_objects, unknown_pixels
from inkapp.project.checks.findings import Fault, Finding
from inkapp.project.objects import InkObject, Object, PictureObject
from inkapp.project.pieces import ink_of, point_count

SURE = 0.5
"""A less confident object is not set against the labels."""

SAME_INK, SHARED_INK = 0.9, 0.1
"""The IoU at which two symbols agree, and the share of the smaller that makes them rivals."""

SAME_BOX, SHARED_BOX = 0.6, 0.6
"""Likewise for the boxes of a picture."""

POOR_EXTENT, UNMARKED = 0.5, 0.3
"""Below these IoUs a label fits an object poorly, and does not mark it at all."""


def of_symbols(labels: InkLabels, predicted: Sequence[Symbol]) -> Iterator[Finding]:
    """Ink that is left unlabelled is reported however unsure the model is of its class."""
    known, labelled = labels.objects, ink_of(labels.objects)
    found = [
        InkObject(each.class_name, pieces, confidence=each.confidence)
        for each in predicted
        if (pieces := labelled.inside(each.pieces) if labels.partial else each.pieces)
    ]
    common = _common_points(known, found)
    own, others = (np.array([point_count(o.pieces) for o in some]) for some in (known, found))
    agrees = common >= SAME_INK * (own[:, None] + others - common)
    is_rival = common >= SHARED_INK * np.minimum.outer(own, others)
    for rows, columns in _disputes(agrees, is_rival):
        ours = sorted((known[n] for n in rows), key=lambda each: -point_count(each.pieces))
        taken = ink_of(each for n, each in enumerate(known) if n not in rows)
        trimmed = (found[n].but(pieces=taken.outside(found[n].pieces)) for n in columns)
        theirs = sorted(trimmed, key=lambda each: -point_count(each.pieces))
        finding = _finding(ours, theirs)
        if theirs[-1].pieces and (finding.confidence >= SURE or not ours):
            yield finding


def of_objects(labels: PictureLabels, predicted: Sequence[PictureObject]) -> Iterator[Finding]:
    """Nothing is missing where the labels say nothing: in a crowd, void, or a partial picture."""
    frame = labels.frame
    known = [each for each in single_objects(labels) if detections_of([each], frame)]
    found = [o for o in predicted if o.confidence >= SURE and detections_of([o], frame)]
    own, others = (extents(detections_of(some, frame)) for some in (known, found))
    ious, common = boxes.ious(own, others), boxes.intersections(own[:, None], others[None])
    names = (np.array([each.class_name for each in some], str) for some in (known, found))
    smaller = np.minimum.outer(boxes.areas(own), boxes.areas(others))
    is_rival = np.equal.outer(*names) & (common >= SHARED_BOX * smaller)
    for rows, columns in _disputes(ious >= SAME_BOX, is_rival):
        rows = rows[np.argsort(-boxes.areas(own[rows]))]
        finding = _finding([known[n] for n in rows], [found[n] for n in columns])
        best = ious[:, columns].max(initial=0)
        match finding.fault:
            case Fault.MISSING if best < UNMARKED and not is_rival[:, columns].any():
                if labels.is_complete and not _is_unknown(found[columns[0]], labels):
                    yield finding
            case Fault.EXTENT if best < POOR_EXTENT:
                yield finding
            case Fault.SPLIT | Fault.MERGED:
                yield finding


def _disputes(agrees: Bools, is_rival: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Group the labels (rows) and predictions (columns) that agree with none, by their rivalries.

    Every group has a prediction.
    """
    rows, columns = np.flatnonzero(~agrees.any(axis=1)), np.flatnonzero(~agrees.any(axis=0))
    first, second = np.nonzero(is_rival[np.ix_(rows, columns)])
    count = len(rows) + len(columns)
    graph = sparse.csr_array((np.ones(len(first)), (first, len(rows) + second)), (count, count))
    of_rows, of_columns = np.split(connected_components(graph, directed=False)[1], [len(rows)])
    for group in np.unique(of_columns):
        yield rows[of_rows == group], columns[of_columns == group]


def _finding(labels: Sequence[Object], opinion: Sequence[Object]) -> Finding:
    confidence = min(each.confidence for each in opinion)
    if not labels:
        fault = Fault.MISSING
    elif len(labels) > 1:
        fault = Fault.REGROUPED if len(opinion) > 1 else Fault.SPLIT
    elif len(opinion) > 1:
        fault = Fault.MERGED
    else:
        fault, opinion = Fault.EXTENT, [opinion[0].but(class_name=labels[0].class_name)]
    return Finding(fault, confidence, tuple(labels), tuple(opinion))


def _common_points(first: Sequence[InkObject], second: Sequence[InkObject]) -> Floats:
    by_stroke: dict[int, list[tuple[int, InkObject]]] = {}
    for column, each in enumerate(second):
        for stroke in {piece.stroke for piece in each.pieces}:
            by_stroke.setdefault(stroke, []).append((column, each))
    common = np.zeros((len(first), len(second)))
    for row, each in enumerate(first):
        for piece in each.pieces:
            for column, other in by_stroke.get(piece.stroke, ()):
                common[row, column] += sum(map(piece.overlap, other.pieces))
    return common


def _is_unknown(each: PictureObject, labels: PictureLabels) -> bool:
    unknown = unknown_pixels(labels)
    return bool(unknown) and shares_in([each.shape.mask(labels.frame)], [unknown])[0, 0] > UNMARKED
