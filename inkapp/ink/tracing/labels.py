"""Carrying symbols from strokes to whatever lies on them: pixels, or other strokes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Bools, Floats, Ints
from inkapp.geometry import NO_PIXELS, Mask
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.graph.truth import UNKNOWN, point_owners
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol, as_traced


@dataclass(frozen=True, eq=False)
class LabelledPoints:
    """Points a pixel apart along a drawing's lines, (n, 2), with their symbols or `UNKNOWN`."""

    points: Floats
    owners: Ints

    @classmethod
    def of(cls, drawing: Drawing) -> "LabelledPoints":
        """Sample a drawing that has strokes."""
        ink = Polylines.of(drawing.strokes)
        points = np.concatenate([stroke.points for stroke in drawing.strokes])
        travelled = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
        index = np.concatenate(
            [
                np.interp(
                    np.arange(travelled[start], travelled[stop - 1] + 0.5),
                    travelled[start:stop],
                    np.arange(start, stop),
                )
                for start, stop in zip(ink.first[:-1], ink.first[1:], strict=True)
            ]
        )
        sampled = np.column_stack([np.interp(index, np.arange(len(x)), x) for x in points.T])
        return cls(sampled, point_owners(ink, drawing.symbols)[np.rint(index).astype(np.int64)])

    def owners_near(self, points: Floats, reach: float = np.inf) -> Ints:
        """Return the symbol of the sample nearest to each point, or `UNKNOWN` beyond `reach`."""
        tree = KDTree(self.points, balanced_tree=False)
        _, nearest = tree.query(points, distance_upper_bound=reach)
        return np.asarray(np.append(self.owners, UNKNOWN)[nearest])


def symbol_masks(ink: Bools, drawing: Drawing, reach: float = np.inf) -> list[Mask]:
    """Return a mask for each symbol: the ink pixels whose nearest traced point is the symbol's."""
    if not drawing.symbols:
        return []
    pixels = np.argwhere(ink)[:, ::-1]
    unmoved = replace(drawing, strokes=as_traced(drawing.strokes))
    owners = LabelledPoints.of(unmoved).owners_near(pixels + 0.5, reach)
    order = np.argsort(owners, kind="stable")
    starts = np.searchsorted(owners[order], np.arange(len(drawing.symbols)))
    return [_mask_of(own) for own in np.split(pixels[order], starts)[1:]]


def thickest(ink: Bools) -> float:
    """Return the width of the thicker lines, which is as far as a line's own pixels lie from it."""
    depths = cv2.distanceTransform(np.pad(ink, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return 2 * float(np.quantile(depths[ink], 0.9)) + 1 if ink.any() else 1


def labelled_like(strokes: Sequence[Stroke], original: Drawing, reach: float = np.inf) -> Drawing:
    """Give each traced stroke, whole, to the symbol of the original that most of it lies on."""
    if not strokes:
        return Drawing((), (), original.writer)
    points = np.concatenate([stroke.points for stroke in strokes])
    owners = LabelledPoints.of(original).owners_near(points, reach)
    starts = np.cumsum([len(stroke.points) for stroke in strokes[:-1]], dtype=np.int64)
    pieces: dict[int, list[Piece]] = {}
    for index, own in enumerate(np.split(owners, starts)):
        owner = int(np.bincount(own - UNKNOWN).argmax()) + UNKNOWN
        if owner != UNKNOWN:
            pieces.setdefault(owner, []).append(Piece(index, 0, len(own)))
    symbols = (Symbol(original.symbols[k].class_name, tuple(own)) for k, own in pieces.items())
    return Drawing(tuple(strokes), tuple(symbols), original.writer)


def _mask_of(pixels: Ints) -> Mask:
    if not len(pixels):
        return NO_PIXELS
    corner = pixels.min(axis=0)
    x, y = (pixels - corner).T
    covered = np.zeros((y.max() + 1, x.max() + 1), bool)
    covered[y, x] = True
    return Mask.of(covered, *corner.tolist())
