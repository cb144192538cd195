"""Where labels and a prediction differ in what the objects are, and not in their classes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from inkapp.arrays import Ints
from inkapp.formats.exchange import InkLabels, PictureLabels
from inkapp.geometry.carving import Convertible
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import extents
from inkapp.image.objects.measures import shares_in
from inkapp.inference.graphs import components
from inkapp.ink.strokes import Piece, Symbol, merge_pieces
from inkapp.models.detections import detections_of, single_objects, unknown_pixels
from inkapp.project.checks.findings import Fault, Finding
from inkapp.project.objects import InkObject, Object, PictureObject
from inkapp.project.pieces import InkSet, ink_of, point_count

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
    shared = common_points(known, found)
    pairs, common = np.array([*shared], int).reshape(-1, 2), np.array([*shared.values()])
    own = np.array([_size(known[row]) for row, _ in shared])
    others = np.array([_size(found[column]) for _, column in shared])
    agreeing = pairs[common >= SAME_INK * (own + others - common)]
    rivals = pairs[common >= SHARED_INK * np.minimum(own, others)]
    for rows, columns in _disputes((len(known), len(found)), agreeing, rivals):
        ours = sorted((known[n] for n in rows), key=_size, reverse=True)
        theirs = (_kept_to(found[n], ink_of(ours), labelled) for n in columns)
        finding = _finding(ours, opinion := sorted(theirs, key=_size, reverse=True))
        if opinion[-1].pieces and (finding.confidence >= SURE or not ours):
            yield finding


def common_points(
    first: Sequence[Symbol | InkObject], second: Sequence[Symbol | InkObject]
) -> Counter[tuple[int, int]]:
    """Count the points that symbols share, for each pair of indices that shares any."""
    by_stroke = defaultdict[int, list[tuple[int, Piece]]](list)
    for column, each in enumerate(second):
        for piece in each.pieces:
            by_stroke[piece.stroke].append((column, piece))
    common = Counter[tuple[int, int]]()
    for row, each in enumerate(first):
        for piece in each.pieces:
            for column, other in by_stroke[piece.stroke]:
                common[row, column] += piece.overlap(other)
    return +common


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
    for rows, columns in _disputes(
        ious.shape, np.argwhere(ious >= SAME_BOX), np.argwhere(is_rival)
    ):
        if not all(isinstance(known[n].shape, Convertible) for n in rows):
            continue  # A detection has no keypoints to put in their place.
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


def _disputes(counts: tuple[int, ...], agreeing: Ints, rivals: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Group the labels and the predictions that agree with none, by their rivalries.

    Both relations are (n, 2) pairs of a label's index and a prediction's. Every group has a
    prediction.
    """
    rows, columns = (np.setdiff1d(np.arange(counts[side]), agreeing[:, side]) for side in (0, 1))
    first, second = rivals[np.isin(rivals[:, 0], rows) & np.isin(rivals[:, 1], columns)].T
    groups = components(sum(counts), np.column_stack([first, counts[0] + second]))
    of_rows, of_columns = groups[rows], groups[counts[0] + columns]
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


def _size(symbol: InkObject) -> int:
    return point_count(symbol.pieces)


def _kept_to(symbol: InkObject, disputed: InkSet, labelled: InkSet) -> InkObject:
    """Leave out the ink of labels that are not in dispute."""
    pieces = *disputed.inside(symbol.pieces), *labelled.outside(symbol.pieces)
    return symbol.but(pieces=merge_pieces(pieces))


def _is_unknown(each: PictureObject, labels: PictureLabels) -> bool:
    unknown = unknown_pixels(labels)
    return bool(unknown) and shares_in([each.shape.mask(labels.frame)], [unknown])[0, 0] > UNMARKED
