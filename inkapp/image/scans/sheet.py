"""A page's perspective, from the vanishing points of its rules or its edges.

Lines are homogeneous, in a frame whose origin is the picture's centre and whose unit is half its
longer side (Hartley and Zisserman, Multiple View Geometry, chapter 8).
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.image.scans.cues import darkness, flattened
from inkapp.image.scans.outline import EDGE, inside, page_outline

STEEPEST = np.radians(30)
"""A line that leans further from both of the picture's axes is no rule or edge."""

ASTRAY = np.radians(1.5)
"""A line that misses the vanishing point by more is not of its family."""

RULED = 5.0
"""The least length of a family of rules, in the frame's units."""

SPREAD = 0.15
"""Lines whose places deviate by less are too close together to show that they converge."""

FOCAL = 1.5
"""The focal length of a phone's main camera, which tells how much a slant foreshortens."""

SKEW = np.radians(15)
"""Directions that are further from a right angle in space are not those of a page."""

FARTHEST = 3.0
"""A page with one corner this many times further away than another has been misread."""

_PREVIEW_PIXELS = 700_000
_BOW = 0.008
_SHORTEST_RULE, _SHORTEST_EDGE = 0.25, 0.5


@dataclass(frozen=True, eq=False)
class Sheet:
    """The page in a picture.

    Attributes:
        outline: (n, 2) corners of a convex polygon, which follows the frame where no edge is seen.
        homography: From the picture to the page seen square on, with about the same place and
            scale at the picture's centre. Without rules or three edges it is the identity.
    """

    outline: Floats
    homography: Floats

    @staticmethod
    def of(rgb: Pixels, ink: Bools) -> "Sheet":
        """Find it, given a mask of the picture's ink at any size."""
        size = np.array(rgb.shape[1::-1])
        outline, unit = page_outline(rgb, ink), size.max() / 2
        rules, edges = _rules(rgb, ink, outline), _edges(rgb, outline)
        rules, edges = ((each - size / 2) / unit for each in (rules, edges))
        points = [_vanishing_point(rules, axis, RULED) for axis in (0, 1)]
        for axis in (0, 1) if len(edges) >= 3 else ():
            if points[axis] is None:
                points[axis] = _vanishing_point(edges, axis, _SHORTEST_EDGE)
        to_frame = np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, unit]])
        homography = np.linalg.solve(to_frame, _squaring(*points) @ to_frame)
        depths = outline @ homography[2, :2] + homography[2, 2]
        return Sheet(outline, homography if depths.max() < FARTHEST * depths.min() else np.eye(3))

    def rectified(self, points: Floats) -> Floats:
        """Return where (n, 2) points of the picture lie on the page seen square on."""
        mapped = points @ self.homography[:, :2].T + self.homography[:, 2]
        return np.asarray(mapped[:, :2] / mapped[:, 2:])


def _rules(rgb: Pixels, ink: Bools, outline: Floats) -> Floats:
    """Return the (n, 2, 2) ends of the long, straight lines on the page that are not ink."""
    shape = shape_within(rgb.shape, _PREVIEW_PIXELS)
    scale = np.array(rgb.shape[1::-1]) / shape[::-1]
    dark = darkness(flattened(averaged(rgb, shape)))
    inked = cv2.dilate(averaged(ink * np.uint8(255), shape), np.ones((3, 3), np.uint8))
    bare = inside(outline / scale, shape) & (inked == 0)
    found = [np.empty((0, 4))]
    for along in (9, 1), (1, 9):
        smooth = cv2.blur(dark, along)
        crests = smooth >= cv2.dilate(smooth, np.ones(along, np.uint8))
        lines = bare & crests & (cv2.subtract(smooth, cv2.blur(smooth, along[::-1])) > 2)
        length = round(_SHORTEST_RULE * max(shape) / 2)
        ends = cv2.HoughLinesP(
            lines.view(np.uint8), 1.5, np.pi / 360, length // 2 + 1, None, length, 5
        )
        found += [] if ends is None else [ends.reshape(-1, 4)]
    return np.asarray((np.vstack(found).reshape(-1, 2, 2) + 0.5) * scale)


def _edges(rgb: Pixels, outline: Floats) -> Floats:
    """Return the (n, 2, 2) ends of the outline's long sides that the colour steps across.

    That leaves out the picture's own frame, and the chords that bridge a hand or a shadow.
    """
    size = np.array(rgb.shape[1::-1])
    slack = _BOW * size.max()
    corners = cv2.approxPolyDP(outline.astype(np.float32), slack, True).reshape(-1, 2)
    found = []
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if (length := np.linalg.norm(end - start)) > _SHORTEST_EDGE * size.max() / 2:
            across = (end - start)[::-1] * (1, -1) * slack / length
            places = np.linspace(start, end, 50) + np.array([[across], [-across]])
            x, y = places.clip(0, size - 1).astype(int).T
            steps = np.abs(np.diff(np.log(rgb[y, x] + 24.0), axis=1)).max(axis=2)
            if np.mean(steps > EDGE) > 0.85:
                found.append((start, end))
    return np.reshape(found, (-1, 2, 2))


def _vanishing_point(segments: Floats, axis: int, least: float) -> Floats | None:
    """Return where the segments that run along an axis meet, if most of their length agrees.

    Slope is linear in position for lines through one point, so this is a robust regression.
    """
    runs = segments[:, 1] - segments[:, 0]
    family = np.abs(runs[:, 1 - axis]) < np.tan(STEEPEST) * np.abs(runs[:, axis])
    runs, middles = runs[family], segments[family].mean(axis=1)
    lengths = np.abs(runs[:, axis])
    if lengths.sum() < least:
        return None
    slopes = runs[:, 1 - axis] / runs[:, axis]
    offsets = middles[:, 1 - axis] - slopes * middles[:, axis]
    terms = np.column_stack([np.ones_like(offsets), offsets * (offsets.std() > SPREAD)])
    misses = slopes - np.median(slopes)
    for tolerance in ASTRAY * np.array([4, 2, 1, 0.5, 0.5]):
        weights = np.sqrt(lengths) / (1 + (misses / tolerance) ** 2)
        fit = np.linalg.lstsq(terms * weights[:, None], slopes * weights)[0]
        misses = slopes - terms @ fit
    if lengths[np.abs(misses) < ASTRAY].sum() < max(least, 0.7 * lengths.sum()):
        return None
    return np.array([1, fit[0], -fit[1]])[[axis, 1 - axis, 2]]


def _squaring(across: Floats | None, down: Floats | None) -> Floats:
    """Return the homography that sends two vanishing points to the ends of the axes.

    One that is missing is taken to lie at infinity, at right angles to the other.
    """
    if across is None:
        across = np.array([1.0, 0, 0] if down is None else [down[1], -down[0], 0])
    if down is None:
        down = np.array([-across[1], across[0], 0])
    axes = [each / np.linalg.norm(each * (1, 1, FOCAL)) for each in (across, down)]
    if abs(np.sum(axes[0] * axes[1] * (1, 1, FOCAL**2))) > np.sin(SKEW):
        return np.eye(3)
    return np.linalg.inv(np.column_stack([*axes, (0, 0, 1)]))
