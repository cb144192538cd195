"""Finding pictures that are the same, though they were re-encoded, resized or slightly cropped.

A signature is a tiny grey copy. The coarse layout of several crops of each is looked up among the
layouts of all, which gives a few candidates. A candidate is then aligned (Evangelidis and Psarakis,
2008) and must agree in its fine detail, as pictures that merely look alike do not.
"""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from inkapp.arrays import Bytes, Floats, Ints
from inkapp.learning.neighbours import NeighbourIndex
from inkapp.progress import Progress

SIDE = 48
LENGTH = SIDE * SIDE
READ_SIDE = 4 * SIDE
"""A picture need not be decoded any larger."""

FARTHEST = 0.75
"""The distance between two layouts, which are unit vectors, beyond which none is a candidate."""

AGREEMENT = 0.85
"""The least correlation of the detail of two copies."""

_FREQUENCIES, _NEIGHBOURS, _CANDIDATES, _BATCH = 7, 3, 3, 1000
_LEAST_OVERLAP, _MOST_SHEAR, _NOISE = 0.55, 0.015, 1.5
_SPANS = ((0, 1), (0, 0.9), (0.1, 1), (0.07, 0.93))
_CROPS = np.array(list(product(_SPANS, _SPANS)))
"""Each is its top and bottom, then its left and right, as shares of the picture."""

_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 25, 1e-3)


def signature(rgb: Bytes) -> Bytes:
    """Shrink a picture to a grey square, with its contrast stretched. A flat one is all zeros.

    It is blurred first, or else thin lines would look different after the slightest shift.
    """
    large = cv2.resize(rgb, (READ_SIDE, READ_SIDE), interpolation=cv2.INTER_AREA)
    grey = cv2.GaussianBlur(cv2.cvtColor(large.astype(np.float32), cv2.COLOR_RGB2GRAY), (0, 0), 2)
    small = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel()
    low, span = small.min(), np.ptp(small)
    return np.asarray(np.rint((small - low) * (255 / span if span >= 1 else 0)), np.uint8)


def near_pairs(signatures: Bytes, progress: Progress) -> Iterator[tuple[int, int]]:
    """Yield pairs of rows that are the same picture. Of many copies, each has its nearest few."""
    squares, starts = signatures.reshape(-1, SIDE, SIDE), range(0, len(signatures), _BATCH)
    whole = np.vstack([_layouts(squares[start : start + _BATCH], _CROPS[0]) for start in starts])
    index, found = NeighbourIndex(whole), set[tuple[int, int]]()
    for start in starts:
        batch = squares[start : start + _BATCH]
        searches = [index.nearest(_layouts(batch, crop), _NEIGHBOURS) for crop in _CROPS]
        others, distances = (np.stack(each, axis=1) for each in zip(*searches, strict=True))
        for row, (near, far) in enumerate(zip(others, distances, strict=True), start):
            progress(row / len(squares), "Comparing pictures")
            for other, crop in _candidates(row, near, far).items():
                pair = squares[row], squares[other]
                if (other, row) not in found and _agreement(*pair, crop) >= AGREEMENT:
                    found.add((row, other))
                    yield row, other


def _layouts(squares: Bytes, crop: Floats) -> Floats:
    """Describe a crop of each by its lowest cosine frequencies, with the mean left out.

    The higher are raised, or else the light that a whole set shares would outweigh them.
    """
    down, across = map(_cosines, crop)
    waves = np.arange(_FREQUENCIES, dtype=np.float32)
    weighted = down @ squares.astype(np.float32) @ across.T * np.hypot(waves, waves[:, None])
    layouts = weighted.reshape(len(squares), -1)[:, 1:]
    return np.asarray(layouts / (np.linalg.norm(layouts, axis=1, keepdims=True) + 1e-6))


def _cosines(span: Floats) -> Floats:
    """Integrate each cosine over each pixel, as if this span were the whole side."""
    edges = np.clip((np.linspace(0, 1, SIDE + 1) - span[0]) / (span[1] - span[0]), 0, 1)
    integrals = edges * np.sinc(np.arange(_FREQUENCIES)[:, None] * edges)
    return np.asarray(np.diff(integrals), np.float32)


def _candidates(row: int, others: Ints, distances: Floats) -> dict[int, Floats]:
    """Map the nearest few of the (crops, neighbours) found for a row to the crops that fit best."""
    best: dict[int, Floats] = {}
    crops, ranks = np.nonzero((distances <= FARTHEST) & (others != row))
    for place in np.argsort(distances[crops, ranks]):
        best.setdefault(int(others[crops[place], ranks[place]]), _CROPS[crops[place]])
        if len(best) == _CANDIDATES:
            break
    return best


def _agreement(whole: Bytes, part: Bytes, crop: Floats) -> float:
    """Lay one picture on another, starting from a crop of that, and correlate their detail."""
    moving, fixed = whole.astype(np.float32), part.astype(np.float32)
    if (warp := _alignment(moving, fixed, crop)) is None:
        return 0
    size, flags = (SIDE, SIDE), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    shared = cv2.warpAffine(np.ones_like(moving), warp, size, flags=flags) > 0.99
    if shared.mean() * min(1, warp[0, 0] * warp[1, 1]) < _LEAST_OVERLAP:
        return 0
    laid = cv2.warpAffine(moving, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    first, second = (_detail(each)[shared] for each in (np.where(shared, laid, fixed), fixed))
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))


def _alignment(moving: Floats, fixed: Floats, crop: Floats) -> Floats | None:
    """Map `fixed` into `moving`. None if that takes a turn or a shear, as no crop does."""
    (top, bottom), (left, right) = crop
    warp = np.array([[right - left, 0, left * SIDE], [0, bottom - top, top * SIDE]], np.float32)
    try:
        bands = _band(fixed, 1, 6), _band(moving, 1, 6)
        cv2.findTransformECC(*bands, warp, cv2.MOTION_AFFINE, _UNTIL, np.ones(fixed.shape, "u1"), 1)
    except cv2.error:  # They do not correlate at all.
        return None
    return warp if max(abs(warp[0, 1]), abs(warp[1, 0])) <= _MOST_SHEAR else None


def _detail(square: Floats) -> Floats:
    """Even out its strength, so that the edge of a page counts no more than what is written."""
    fine = _band(square, 0.6, 1.5)
    return np.asarray(fine / np.sqrt(cv2.GaussianBlur(fine * fine, (0, 0), 2) + _NOISE**2))


def _band(square: Floats, finest: float, coarsest: float) -> Floats:
    fine, coarse = (cv2.GaussianBlur(square, (0, 0), sigma) for sigma in (finest, coarsest))
    return np.asarray(fine - coarse)
