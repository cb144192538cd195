"""Carrying objects to the next picture of a scene, each with the plane that it lies on."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.geometry import NO_PIXELS, Bounds, Mask
from inkapp.geometry.shapes.families import Homographies
from inkapp.geometry.shapes.fitting import MATCHES, Fit, Homography, fit_family
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.image.segment.refining import refine
from inkapp.progress import Progress, silent, stage

MATCHED_PIXELS = 700_000
FEATURES = 3000
RATIO = 0.8
"""A match must be this much closer than the runner-up (Lowe's test)."""

LEAST_MATCHES = 10
SLACK = 2.0
"""About how far the cut may move an outline, in pixels at the size that is matched."""

_SEARCH = replace(MATCHES, most_points=FEATURES, patience=3)
"""Every match is searched, since an object that moves by itself may have only a few."""

_VOTERS = 7
_MOST_GROWTH = 50


def carry(
    before_rgb: Pixels, after_rgb: Pixels, masks: Sequence[Mask], progress: Progress = silent
) -> list[Mask]:
    """Return where each mask of the first picture lies in the second; an empty one if nowhere.

    Raises:
        InkappError: The pictures have too few matches.
    """
    matches = _matches(before_rgb, after_rgb, progress)
    fit = fit_family(matches, Homographies(), _SEARCH, 0, stage(progress, 0.65, 0.8))
    if (agreeing := np.count_nonzero(fit.labels)) < LEAST_MATCHES:
        raise InkappError(
            f"The pictures have too few matches to carry labels ({agreeing}, of {LEAST_MATCHES} "
            "needed). Choose a picture of the same scene, or label this one afresh."
        )
    frame = Bounds(0, 0, after_rgb.shape[1], after_rgb.shape[0])
    zoom = frame.bottom / shape_within(after_rgb.shape, MATCHED_PIXELS)[0]
    carried = []
    for index, mask in enumerate(masks):
        progress(0.8 + 0.2 * index / len(masks), "Moving objects")
        moved = _warped(mask, _plane_of(mask, matches, fit), frame) if mask else NO_PIXELS
        carried.append(_snapped(moved, after_rgb, frame, SLACK * zoom) if moved else NO_PIXELS)
    return carried


def _matches(before: Pixels, after: Pixels, progress: Progress) -> Floats:
    """Return (n, 4) places that look alike, as x1, y1, x2, y2."""
    progress(0, "Finding features")
    sources, first = _features(before)
    progress(0.3, "Finding features")
    targets, second = _features(after)
    progress(0.6, "Matching features")
    if min(len(sources), len(targets)) < LEAST_MATCHES:
        return np.empty((0, 4))
    likeness = first @ second.T
    rows, best = np.arange(len(first)), likeness.argmax(axis=1)
    mutual = likeness.argmax(axis=0)[best] == rows
    closest = 1 - likeness[rows, best]
    likeness[rows, best] = 0
    clear = closest < RATIO**2 * (1 - likeness.max(axis=1))
    return np.asarray(np.hstack([sources, targets[best]])[mutual & clear])


def _features(rgb: Pixels) -> tuple[Floats, Floats]:
    """Return places at the picture's own size, and RootSIFT descriptors, which have length 1."""
    grey = cv2.cvtColor(averaged(rgb, shape_within(rgb.shape, MATCHED_PIXELS)), cv2.COLOR_RGB2GRAY)
    sift = cv2.SIFT.create(FEATURES, contrastThreshold=0.02, enable_precise_upscale=True)
    keypoints, descriptors = sift.detectAndCompute(grey, None)
    if not keypoints:
        return np.empty((0, 2)), np.empty((0, 128))
    places = np.array([keypoint.pt for keypoint in keypoints]) + 0.5
    roots = np.sqrt(descriptors / descriptors.sum(axis=1, keepdims=True).clip(1))
    return places * np.divide(rgb.shape[1::-1], grey.shape[::-1]), roots


def _plane_of(mask: Mask, matches: Floats, fit: Fit) -> Floats:
    """Return the homography of most matches on an object, or if it has few, of those nearest."""
    places, labels = matches[fit.labels > 0, :2], fit.labels[fit.labels > 0]
    cells = np.floor(places).astype(int) - mask.bounds[:2]
    on = ((cells >= 0) & (cells < mask.pixels.shape[::-1])).all(axis=1)
    on[on] = mask.pixels[cells[on, 1], cells[on, 0]]
    voters = labels[on]
    if len(voters) < 3:
        middle = np.reshape(mask.bounds, (2, 2)).mean(axis=0)
        voters = labels[KDTree(places).query(middle, _VOTERS)[1]]
    plane = fit.shapes[np.bincount(voters).argmax() - 1]
    assert isinstance(plane, Homography)
    return plane.matrix


def _warped(mask: Mask, matrix: Floats, frame: Bounds) -> Mask:
    """Move a mask. It is lost if it would cross the plane's horizon, or swell beyond belief."""
    left, top, right, bottom = mask.bounds
    corners = matrix @ [[left, right, right, left], [top, top, bottom, bottom], [1, 1, 1, 1]]
    if corners[2].min() * corners[2].max() <= 0:
        return NO_PIXELS
    reach = Bounds.around((corners[:2] / corners[2]).T, 1)
    area = reach & frame
    if area.is_empty or max(reach.shape) > _MOST_GROWTH * max(mask.bounds.shape):
        return NO_PIXELS
    # OpenCV puts whole coordinates at pixel centres.
    local = _shift(-area.left - 0.5, -area.top - 0.5) @ matrix @ _shift(left + 0.5, top + 0.5)
    cover = cv2.warpPerspective(mask.pixels * np.uint8(255), local, area.shape[::-1])
    return Mask.of(cover > 127, *area[:2])


def _shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def _snapped(mask: Mask, rgb: Pixels, frame: Bounds, slack: float) -> Mask:
    """Cut the outline again along the picture's edges, unless that would remake the object."""
    area = Bounds.around(np.reshape(mask.bounds, (2, 2)), 4 * slack) & frame
    window = np.ascontiguousarray(rgb[area.within(frame)])
    shape = shape_within(area.shape, np.prod(area.shape) / slack**2)
    coarse = (averaged(mask.over(area) * np.uint8(255), shape) > 127).astype(np.uint8)
    cut = refine(coarse, [averaged(window, shape), window], 2, silent) > 0
    return (
        Mask.of(cut, *area[:2]) if np.sum(cut ^ mask.over(area)) < mask.pixels.sum() / 4 else mask
    )
