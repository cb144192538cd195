"""A picture's features at the zooms that suit its examples, and variants of those examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import cv2
import numpy as np
from scipy.sparse import csr_array

from inkapp.arrays import Floats, Ints
from inkapp.image.labelled import Rgb
from inkapp.image.objects import boxes
from inkapp.image.objects.features import Features
from inkapp.image.resizing import averaged
from inkapp.progress import Progress

SIZE = 36
"""What zooming brings objects to, as the root of a box's area in pixels."""

STRIDE = 8

_QUICK_PIXELS, _LEAST_SIZE = 700_000, 20
"""Zooming in stops at this many pixels, unless that would leave objects smaller than this."""

_MOST_PIXELS, _MOST_ZOOM = 12_000_000, 6
_MARGIN = 16
"""The picture's edge is repeated this far, since a network's padding looks like an outline."""

_TILE, _TILE_MARGIN = 1280, 64
_CROP = 80
_SHEET = (2, 4)
"""The rows and columns of an example's variants: plain or mirrored, and each quarter turn."""

_SCALES = np.exp(np.linspace(-0.4, 0.3, 8))
_STRETCH = 0.15
_WEIGHTS = (1, 1, 0.3)
"""Of the three strides. The coarsest tells more of an example's surroundings than of itself."""

_RANDOM_FEATURES, _NEIGHBOURS = 192, 0.7
_SAMPLES = 2000
_POOLED = 0.1
"""Each channel's variance is shrunk this far to its stride's mean, as some are all but dead."""


@dataclass(frozen=True, eq=False)
class View:
    """A map of features. Cell (i, j) lies at the place `origin + step * (j, i)`."""

    cells: Floats
    step: float
    origin: float

    def at(self, places: Floats) -> Floats:
        """Interpolate the features at (..., 2) places."""
        rows, columns, channels = self.cells.shape
        exact = ((places.reshape(-1, 2) - self.origin) / self.step).astype(np.float32)
        exact = exact.clip(0, np.array([columns, rows], np.float32) - 1.001)
        (x, y), (column, row) = (exact % 1).T, exact.astype(np.int32).T
        shares = np.stack([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y], axis=1)
        corners = (row * columns + column)[:, None] + [0, 1, columns, columns + 1]
        starts = np.arange(len(exact) + 1) * 4
        mixer = csr_array((shares.ravel(), corners.ravel(), starts), (len(exact), rows * columns))
        mixed = mixer @ self.cells.reshape(-1, channels)
        return np.asarray(mixed).reshape(*places.shape[:-1], channels)

    def on_grid(self, found: Floats, count: int, reach: float) -> Floats:
        """Read (n, count², channels) on a grid that spans `reach` sides around each centre."""
        grid = np.array(list(product(np.linspace(-reach, reach, count), repeat=2)))
        return self.at(boxes.centres(found)[:, None] + grid * boxes.sides(found)[:, None])

    def projected(self, axes: Floats) -> "View":
        flat = self.cells.reshape(-1, len(axes)) @ axes
        return replace(self, cells=flat.reshape(*self.cells.shape[:2], -1))

    @property
    def object_size(self) -> float:
        return SIZE * self.step / STRIDE


@dataclass(frozen=True, eq=False)
class Marked:
    """A view, and the boxes of some objects in it."""

    view: View
    boxes: Floats


class Levels:
    """Views of a picture an octave apart, each made when an example of its size first needs it.

    Attributes:
        zoom: That of the main view, by whose cells every channel is standardised.
        covariance: Of those cells, which stand for the background.
    """

    def __init__(self, rgb: Rgb, zoom: float, features: Features, progress: Progress) -> None:
        self.zoom, self._rgb, self._features = zoom, rgb, features
        self._picture = cache(partial(_zoomed, rgb))
        self._sheets: dict[bytes, Marked] = {}
        cells = self._tiled(zoom, progress)
        sample = np.random.default_rng(0).permutation(cells[..., 0].size)[:_SAMPLES]
        rows = cells.reshape(-1, cells.shape[2])[sample]
        widths = [each.shape[2] for each in features.maps(np.zeros((_CROP, _CROP, 3), np.uint8))]
        variances = np.split(rows.var(axis=0) + 1e-4, np.cumsum(widths)[:-1])
        gains = [
            weight / np.sqrt((1 - _POOLED) * own + _POOLED * own.mean())
            for own, weight in zip(variances, _WEIGHTS, strict=True)
        ]
        self._mean, self._gain = rows.mean(axis=0), np.concatenate(gains)
        cells = self._enriched(cells)
        rows = cells.reshape(-1, cells.shape[2])[sample]
        self._centre = rows.mean(axis=0)
        self._views = {zoom: self._view(cells, zoom)}
        rows -= self._centre
        self.covariance: Floats = rows.T @ rows / len(rows)

    def marked(self, examples: Floats, progress: Progress) -> list[Marked]:
        """Deal examples among the views that suit their sizes."""
        zooms = np.array([self._zoom_for(box) for box in examples])
        for zoom in set(zooms) - self._views.keys():
            self._views[zoom] = self._view(self._enriched(self._tiled(zoom, progress)), zoom)
        return [Marked(self._views[zoom], examples[zooms == zoom]) for zoom in np.unique(zooms)]

    def variants(self, box: Floats) -> Marked:
        """Describe a sheet of crops of an example: turned, mirrored, scaled and stretched."""
        if box.tobytes() not in self._sheets:
            zoom = self._zoom_for(box)
            sheet, placed = _sheet(self._picture(zoom), box * zoom + _MARGIN)
            view = View(self._enriched(self._joined(sheet)) - self._centre, STRIDE, 0.5)
            self._sheets[box.tobytes()] = Marked(view, placed)
        return self._sheets[box.tobytes()]

    def _zoom_for(self, box: Floats) -> float:
        """The main view serves objects from half to twice its own size."""
        ideal = zoom_for(float(boxes.sizes(box)), self._rgb)
        return float(self.zoom * 2 ** np.trunc(np.log2(ideal / self.zoom)))

    def _view(self, cells: Floats, zoom: float) -> View:
        cells -= self._centre
        return View(cells, STRIDE / zoom, (0.5 - _MARGIN) / zoom)

    def _enriched(self, cells: Floats) -> Floats:
        """Standardise in place. The classic engine's channels are too few for a linear model."""
        cells -= self._mean
        cells *= self._gain
        return _with_random_features(cells) if self._features.engine == "classic" else cells

    def _tiled(self, zoom: float, progress: Progress) -> Floats:
        """Describe the picture in tiles, so that the network's memory is bounded."""
        rgb = self._picture(zoom)

        def tile(top: int, left: int) -> Floats:
            progress(top / len(rgb), "Looking at the picture")
            y, x = min(top, _TILE_MARGIN), min(left, _TILE_MARGIN)
            reach = _TILE + _TILE_MARGIN
            cells = self._joined(rgb[top - y : top + reach, left - x : left + reach])
            return cells[y // STRIDE : (y + _TILE) // STRIDE, x // STRIDE : (x + _TILE) // STRIDE]

        tops, lefts = (range(0, side, _TILE) for side in rgb.shape[:2])
        return np.vstack([np.hstack([tile(top, left) for left in lefts]) for top in tops])

    def _joined(self, rgb: Rgb) -> Floats:
        """Bring the maps of half, the same and twice the stride to one grid."""
        fine, middle, coarse = self._features.maps(np.ascontiguousarray(rgb))
        rows, columns = middle.shape[:2]
        fine = np.asarray(cv2.GaussianBlur(fine, (3, 3), 0), np.float32)[::2, ::2]
        for axis, count in enumerate((rows, columns)):
            before, after = np.arange(count) // 2, np.arange(1, count + 1) // 2
            coarse = coarse.take(before, axis) + coarse.take(after, axis, mode="clip")
        return np.concatenate([fine[:rows, :columns], middle, coarse / 4], axis=2)


def zoom_for(size: float, rgb: Rgb) -> float:
    """Return the zoom at which to look for objects of a size, in steps of a quarter octave."""
    pixels = rgb.shape[0] * rgb.shape[1]
    quick = max(np.sqrt(_QUICK_PIXELS / pixels), _LEAST_SIZE / size)
    zoom = min(SIZE / size, quick, _MOST_ZOOM, np.sqrt(_MOST_PIXELS / pixels))
    return float(2 ** (round(4 * np.log2(zoom)) / 4))


def nearest(sizes: Sequence[float], found: Floats) -> Ints:
    """Return the index of the size that each box is nearest to."""
    return np.asarray(np.abs(np.log(boxes.sizes(found)[:, None] / sizes)).argmin(axis=1))


def _with_random_features(cells: Floats) -> Floats:
    """Append the magnitudes of random projections of each cell and its four neighbours."""
    padded = np.pad(cells * _NEIGHBOURS, ((1, 1), (1, 1), (0, 0)), "edge")
    around = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    cross, channels = np.dstack([cells, *around]), cells.shape[2]
    axes = np.random.default_rng(0).standard_normal((5 * channels, _RANDOM_FEATURES), np.float32)
    axes /= (channels * (1 + 4 * _NEIGHBOURS**2)) ** 0.5
    return np.dstack([cells, np.abs(cross @ axes)])


def _sheet(rgb: Rgb, box: Floats) -> tuple[Rgb, Floats]:
    """Return a picture of the variants of an object, and their boxes in it."""
    centre, sides = boxes.centres(box), boxes.sides(box)
    rng = np.random.default_rng(int(centre.sum()))
    scales = rng.permutation(_SCALES) * (SIZE / np.sqrt(sides.prod())) ** 0.5
    sheet, placed = np.empty((_SHEET[0] * _CROP, _SHEET[1] * _CROP, 3), np.uint8), []
    for (row, column), scale in zip(np.ndindex(_SHEET), scales, strict=True):
        turn = np.linalg.matrix_power([[0, -1], [1, 0]], column) * [1, 1 - 2 * row]
        warp = scale * np.exp(rng.uniform(-_STRETCH, _STRETCH) * np.array([[1], [-1]])) * turn
        warp *= min(1, 0.85 * _CROP / (np.abs(warp) @ sides).max())
        middle = _CROP / 2 + rng.uniform(-STRIDE / 2, STRIDE / 2, 2)
        matrix = np.column_stack([warp, middle - 0.5 - warp @ (centre - 0.5)])
        left, top = column * _CROP, row * _CROP
        sheet[top : top + _CROP, left : left + _CROP] = cv2.warpAffine(
            rgb, matrix, (_CROP, _CROP), borderMode=cv2.BORDER_REPLICATE
        )
        placed.append(boxes.about(middle + np.array([left, top]), np.abs(warp) @ sides))
    return sheet, np.array(placed)


def _zoomed(rgb: Rgb, zoom: float) -> Rgb:
    height, width = (max(round(side * zoom), 1) for side in rgb.shape[:2])
    if zoom < 1:
        resized = averaged(rgb, (height, width))
    else:
        resized = cv2.resize(rgb, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.pad(resized, ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0)), "edge")
