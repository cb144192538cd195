"""Fitting lines, arcs and circles to ink, or to a scatter's points."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from inkapp.arrays import Floats, Ints
from inkapp.errors import InkappError
from inkapp.geometry.curve import Curve
from inkapp.geometry.shapes.curves import fit_curves
from inkapp.ink.diagram.parts import Role
from inkapp.ink.strokes import Piece, Stroke
from inkapp.progress import Progress, silent, stage
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject, Origin
from inkapp.project.page import Request
from inkapp.project.pieces import InkSet, Pieces, ink_of, whole_strokes
from inkapp.proposers.proposer import Proposal, Proposer, earlier
from inkapp.proposers.table import FIT

SAMPLES_ACROSS = 250
"""Ink is sampled evenly, this often along its diagonal, so that a slow pen counts for no more."""

VOTERS = 9
"""A sample goes with most of these many around it, so that a crossing does not cut a stroke."""

GAP = 0.25
"""The ends of two strokes meet if they are closer than this share of the smaller one's size."""


class FitInk(Proposer[InkPage]):
    """The proposer of curves in the ink of the argument `selection`, or with none, in any."""

    def propose(self, page: InkPage, request: Request, progress: Progress) -> Proposal:
        ink = _ink_to_fit(page, request.arguments["selection"])
        if not (shapes := fit_ink(page.strokes, ink, progress)):
            raise InkappError(
                "No line, arc or circle stands out here. Select just one, and fit again."
            )
        objects = [
            InkObject(curve.kind.value, pieces, origin=Origin.MODEL, curves=(curve,))
            for curve, pieces in shapes
        ]
        fitted, former = InkSet(ink), earlier(page, FIT)
        superseded = [o.id for o in page.objects if o.id in former and not fitted.outside(o.pieces)]
        remark = f"Shapes fitted: {len(objects):,}. Confirm those to keep before fitting again."
        return Proposal(objects, superseded, remark=remark)


def _ink_to_fit(page: InkPage, selection: Pieces) -> Pieces:
    """Spare locked and hidden symbols. With no selection, spare labels and writing too."""
    spared = [each for each in page.confirmed if each.traits.protection or not selection]
    spared += (each for each in page.shown if each.is_paper)
    if not selection:
        spared += (each for each in page.suggested if page.role_of(each) is Role.TEXT)
    ink = ink_of(spared).outside(selection or whole_strokes(page.strokes))
    if not ink:
        raise InkappError("All this ink is confirmed, locked or text. Select unlocked ink to fit.")
    return ink


def fit_ink(
    strokes: Sequence[Stroke], ink: Pieces, progress: Progress = silent
) -> list[tuple[Curve, Pieces]]:
    """Return each curve that is found in some ink, with its part of that. Outliers are in none.

    Each figure is fitted by itself, since how far a hand strays depends on the size of the figure.
    """
    lines = [piece.points(strokes) for piece in ink]
    if all(len(line) == 1 for line in lines):
        return _fit_figure(strokes, ink, progress)
    count, figures = _figures(lines)
    found = []
    for figure in range(count):
        step = stage(progress, figure / count, (figure + 1) / count)
        step(0, "Fitting shapes")
        found += _fit_figure(strokes, tuple(compress(ink, figures == figure)), step)
    return found


def _figures(lines: Sequence[Floats]) -> tuple[int, Ints]:
    """Count and number the chains of lines whose ends meet, each being nearest to the other.

    Merely touching would not do: all of a flowchart touches.
    """
    ends = np.concatenate([line[[0, -1]] for line in lines])
    sizes = np.repeat([np.hypot(*np.ptp(line, axis=0)) for line in lines], 2)
    own = np.arange(len(ends))
    near = np.asarray(KDTree(ends).query(ends, 2)[1])
    other = np.where(near[:, 0] == own, near[:, 1], near[:, 0])
    gaps, smaller = np.hypot(*(ends[other] - ends).T), np.minimum(sizes, sizes[other])
    meets = (other[other] == own) & (gaps <= GAP * smaller)
    joints = coo_array((meets[meets], (own[meets] // 2, other[meets] // 2)), (len(lines),) * 2)
    return connected_components(joints, directed=False)


def _fit_figure(
    strokes: Sequence[Stroke], ink: Pieces, progress: Progress
) -> list[tuple[Curve, Pieces]]:
    lines = [piece.points(strokes) for piece in ink]
    step = float(np.hypot(*np.ptp(np.concatenate(lines), axis=0))) / SAMPLES_ACROSS or 1
    samples, nearest = zip(*(_resampled(line, step) for line in lines), strict=True)
    starts = np.cumsum([0, *map(len, samples)])
    found = fit_curves(
        np.concatenate(samples), progress, drawn=any(len(line) > 1 for line in lines)
    )
    labels = np.zeros(starts[-1], np.int64)
    for label, (_, own) in enumerate(found, start=1):
        labels[own] = label
    parts: list[list[Piece]] = [[] for _ in range(len(found) + 1)]
    for piece, sampled, index in zip(ink, np.split(labels, starts[1:-1]), nearest, strict=True):
        owners = _by_majority(sampled)[index]
        for start, stop in pairwise(
            [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(owners)]
        ):
            parts[owners[start]].append(
                Piece(piece.stroke, piece.start + start, piece.start + stop)
            )
    return [(curve, tuple(own)) for (curve, _), own in zip(found, parts[1:], strict=True) if own]


def _resampled(line: Floats, step: float) -> tuple[Floats, Ints]:
    """Return points a step apart along a line, and the one nearest to each of its own."""
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    along = np.arange(int(travelled[-1] / step) + 1) * step
    samples = np.column_stack([np.interp(along, travelled, axis) for axis in line.T])
    return samples, np.minimum(np.rint(travelled / step).astype(np.int64), len(along) - 1)


def _by_majority(labels: Ints) -> Ints:
    present = np.unique(labels)
    votes = uniform_filter1d((labels == present[:, None]).astype(float), VOTERS, mode="mirror")
    return np.asarray(present[votes.argmax(axis=0)])
