"""A picture as small regions of even colour (SLIC superpixels), and the borders between them."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel
from inkapp.image.resizing import Pixels
from inkapp.inference.graphs import Graph, components, listed_graph

COMPACTNESS = 12.0
"""The colour difference that counts as much as one region's width."""

_PASSES = 4


@dataclass(frozen=True, eq=False)
class Superpixels:
    """A partition of a picture into small connected regions, and their adjacency graph.

    Attributes:
        index: (h, w) each pixel's region.
        sizes: In pixels.
        edges: (m, 2) regions that touch.
        arcs: (m, 2) the two arcs of each edge in `graph`.
        lengths: (m,) of their common border.
        contrasts: (m,) the mean colour gradient along it.
    """

    index: Ints
    sizes: Ints
    edges: Ints
    graph: Graph
    arcs: Ints
    lengths: Ints
    contrasts: Floats

    @classmethod
    def of(cls, lab: Pixels, count: int) -> "Superpixels":
        """Split a CIELAB picture into about `count` regions."""
        step = max(1.0, np.sqrt(lab[..., 0].size / count))
        smooth = cv2.GaussianBlur(lab, (3, 3), 0.7)
        rows, columns = (max(1, round(size / step)) for size in lab.shape[:2])
        index = _connected(_cluster(smooth, rows, columns, COMPACTNESS / step), smooth, step**2 / 4)
        here, there = _borders(index)
        ends = np.sort([index.flat[here], index.flat[there]], axis=0)
        total = int(index.max()) + 1
        keys, edge, lengths = np.unique(
            ends[0] * total + ends[1], return_inverse=True, return_counts=True
        )
        flat = smooth.reshape(-1, 3)
        contrasts = np.bincount(edge, np.linalg.norm(flat[here] - flat[there], axis=1)) / lengths
        edges = np.column_stack(np.divmod(keys, total))
        sizes = np.bincount(index.ravel())
        return cls(index, sizes, edges, *listed_graph(total, edges), lengths, contrasts)

    def __len__(self) -> int:
        return len(self.sizes)

    def means(self, values: Pixels) -> Floats:
        """Average (h, w) or (h, w, k) values over each region, as (regions, k)."""
        flat = np.ascontiguousarray(values, np.float32).reshape(self.index.size, -1)
        return _sums(self.index.ravel(), flat, len(self)) / self.sizes[:, None]

    def along_arcs(self, values: Floats) -> Floats:
        """Give both arcs of each edge its value."""
        spread = np.empty(self.arcs.size)
        spread[self.arcs] = values[:, None]
        return spread


def _borders(index: Ints) -> tuple[Ints, Ints]:
    """Return the flat positions of neighbouring pixels that lie in different regions."""
    flat, width = index.ravel(), index.shape[1]
    down, right = np.flatnonzero(flat[:-width] != flat[width:]), np.flatnonzero(np.diff(flat))
    right = right[right % width != width - 1]
    return np.append(down, right), np.append(down + width, right + 1)


def _connected(clusters: Ints, lab: Pixels, smallest: float) -> Ints:
    """Split clusters into connected pieces. Join each small one to its most similar neighbour."""
    pieces = _pieces(clusters)
    sizes = np.bincount(pieces.ravel())
    colours = _sums(pieces.ravel(), lab.reshape(-1, 3), len(sizes)) / sizes[:, None]
    here, there = (pieces.flat[side] for side in _borders(pieces))
    piece, other = np.append(here, there), np.append(there, here)
    small = sizes[piece] < smallest
    piece, other = piece[small], other[small]
    unlikeness = np.abs(colours[piece] - colours[other]).sum(axis=1) + 20 * (
        sizes[other] < smallest
    )
    order = np.argsort(unlikeness)
    best = order[np.unique(piece[order], return_index=True)[1]]
    return components(len(sizes), np.column_stack([piece[best], other[best]]))[pieces]


def _pieces(clusters: Ints) -> Ints:
    return components(clusters.size, _alike_neighbours(clusters)).reshape(clusters.shape)


@kernel
def _alike_neighbours(clusters: Ints) -> Ints:
    height, width = clusters.shape
    edges, count = np.empty((2 * clusters.size, 2), np.int64), 0
    for y in range(height):
        for x in range(width):
            if x and clusters[y, x] == clusters[y, x - 1]:
                edges[count, 0], edges[count, 1] = y * width + x, y * width + x - 1
                count += 1
            if y and clusters[y, x] == clusters[y - 1, x]:
                edges[count, 0], edges[count, 1] = y * width + x, (y - 1) * width + x
                count += 1
    return edges[:count]


@kernel
def _sums(index: Ints, values: Floats, count: int) -> Floats:
    sums = np.zeros((count, values.shape[1]))
    for pixel in range(len(index)):
        for column in range(values.shape[1]):
            sums[index[pixel], column] += values[pixel, column]
    return sums


@kernel
def _cluster(lab: Pixels, rows: int, columns: int, pull: float) -> Ints:
    """Run k-means over colour and position from a grid, each centre seeing only nearby pixels."""
    height, width = lab.shape[:2]
    index = np.empty((height, width), np.int32)
    for y in range(height):
        for x in range(width):
            index[y, x] = y * rows // height * columns + x * columns // width
    nearest = np.empty((height, width), np.float32)
    for _ in range(_PASSES):
        centres = _centres(lab, index, rows * columns)
        nearest[:] = np.inf
        for each, (light, a, b, cy, cx) in enumerate(centres):
            top, left = int(cy) - height // rows, int(cx) - width // columns
            for y in range(max(0, top), min(height, top + 2 * (height // rows) + 2)):
                for x in range(max(0, left), min(width, left + 2 * (width // columns) + 2)):
                    colour = (lab[y, x, 0] - light) ** 2 + (lab[y, x, 1] - a) ** 2
                    distance = colour + (lab[y, x, 2] - b) ** 2
                    distance += pull**2 * ((y - cy) ** 2 + (x - cx) ** 2)
                    index[y, x] = each if distance < nearest[y, x] else index[y, x]
                    nearest[y, x] = min(nearest[y, x], distance)
    return index


@kernel
def _centres(lab: Pixels, index: Ints, count: int) -> Floats:
    centres, sizes = np.zeros((count, 5)), np.zeros(count)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            own = index[y, x]
            sizes[own] += 1
            for column, value in enumerate((lab[y, x, 0], lab[y, x, 1], lab[y, x, 2])):
                centres[own, column] += value
            centres[own, 3] += y
            centres[own, 4] += x
    for own in range(count):
        for column in range(5):
            centres[own, column] /= max(1.0, sizes[own])
    return centres
