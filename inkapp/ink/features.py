"""What the geometry alone says of each node, and of each arc from a node to a neighbour.

Stored models address these columns by position.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.ink import neighbours, shape
from inkapp.ink.graph import InkGraph
from inkapp.ink.polylines import SAMPLES
from inkapp.ink.pooling import pooled_max, pooled_min
from inkapp.ink.rasters import rasters
from inkapp.ink.shape import BRIEF, TINY

FAR = 30.0
"""The distance to ink that is not there, in typical stroke sizes."""

_LENGTHS = [shape.WIDTH, shape.HEIGHT, shape.SIZE, shape.LENGTH]


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each node, and a row for each arc."""

    nodes: Floats
    arcs: Floats


def columns(*parts: Floats | Ints) -> Floats:
    """Set vectors and matrices side by side."""
    return np.concatenate([p[:, None] if p.ndim == 1 else p for p in parts], 1, dtype=np.float32)


def log_length(lengths: Floats) -> Floats:
    """Take logarithms, so that a network finds ratios by subtracting."""
    return np.asarray(np.log(lengths + 0.03) / 2)


def with_log_lengths(described: Floats) -> Floats:
    described = described.copy()
    described[:, _LENGTHS] = log_length(described[:, _LENGTHS])
    return described


def geometric_features(graph: InkGraph, mirrored: Bools | None = None) -> Features:
    """`mirrored` tells how a page was reflected for training, since that changes some classes."""
    arcs, count = graph.arcs, len(graph)
    gaps = columns(
        *(pooled_min(d, arcs.node, count, FAR) for d in (arcs.distance, *arcs.end_distance.T))
    )
    size = graph.described[:, shape.SIZE]
    usual = np.average(log_length(size), weights=graph.described[:, shape.LENGTH] + TINY)
    inside = np.diff(graph.ink.stroke_at(graph.starts), prepend=-1, append=-1) == 0
    nodes = columns(
        with_log_lengths(graph.described),
        log_length(size) - usual,
        _course(graph),
        np.zeros((count, 3)) + (0 if mirrored is None else mirrored),
        1 * inside[:-1] + inside[1:],
        log_length(columns(gaps, np.sort(gaps[:, 1:], axis=1))),
        enclosure(graph.shapes.boxes, size),
        rasters(graph.shapes.samples, np.arange(count), graph.shapes.boxes, 5),
    )
    return Features(nodes, _arc_features(graph, gaps[:, 0]))


def box_relations(a: Floats, b: Floats) -> Floats:
    """Describe where each box of `b` lies from its box of `a`."""
    a, b = np.asfortranarray(a), np.asfortranarray(b)  # NumPy is slow along rows of two.
    size_a, size_b = a[:, 2:] - a[:, :2], b[:, 2:] - b[:, :2]
    size_a, size_b = (
        size + (size.sum(axis=1, keepdims=True) / 10 + 0.01) for size in (size_a, size_b)
    )
    overlap = np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])
    whole, shift = size_a + size_b - overlap, b - a
    middle = (shift[:, :2] + shift[:, 2:]) / 2
    return columns(
        overlap * 3,
        overlap / size_a,
        overlap / size_b,
        shift[:, :2] / whole,
        shift[:, 2:] / whole,
        middle / size_a,
        np.abs(middle) / whole,
    )


def enclosure(boxes: Floats, size: Floats) -> Floats:
    """Count the smaller things about each box's middle, and the larger boxes around it."""
    outer, inner = neighbours.within(boxes, (boxes[:, :2] + boxes[:, 2:]) / 2)
    smaller, count = size[inner] < size[outer], len(boxes)
    around = log_length(pooled_max(size[outer], inner, count, 0)) - log_length(size)
    return columns(np.bincount(outer, smaller, count), np.bincount(inner, smaller, count), around)


def _course(graph: InkGraph) -> Floats:
    """Say where the pen started, went and stopped, and how it moved at each end."""
    samples, size = graph.shapes.samples, graph.described[:, shape.SIZE, None] + TINY
    places = (samples[:, [0, 8, 16, 23, -1]] - graph.shapes.centres[:, None]) / size[:, None]
    headings = _unit(samples[:, [3, -1]] - samples[:, [0, -4]])
    chord = np.linalg.norm(samples[:, -1] - samples[:, 0], axis=1)
    straightness = chord / (graph.described[:, shape.LENGTH] + TINY)
    return columns(places.reshape(len(graph), -1), headings.reshape(len(graph), -1), straightness)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.hypot(vectors[..., :1], vectors[..., 1:]) + TINY))


def _arc_features(graph: InkGraph, nearest: Floats) -> Floats:
    node, other, approach = graph.arcs.node, graph.arcs.other, graph.approach
    size, samples = graph.described[:, shape.SIZE], graph.shapes.samples
    place = approach[:, neighbours.PLACE : neighbours.CROSSING].T.ravel()
    at = np.rint(place * (SAMPLES - 1)).astype(np.int64)
    point = samples[node, at]
    along = _unit(
        samples[node, np.minimum(at + 2, SAMPLES - 1)] - samples[node, np.maximum(at - 2, 0)]
    )
    own = columns(
        log_length(columns(size[node], nearest[node], graph.arcs.end_distance)),
        log_length(np.sort(graph.arcs.end_distance, axis=1)),
        place,
        np.abs(place - 0.5),
        (point - graph.shapes.centres[node]) / (size[node, None] + TINY),
        along[:, 0] ** 2,
        along[:, 0] * along[:, 1],
    )
    to_end = approach[:, neighbours.END_TO_END : neighbours.PLACE]
    closure = np.minimum(to_end[:, 0] + to_end[:, 3], to_end[:, 1] + to_end[:, 2])
    barrier = np.append(size, 0)[graph.barriers]
    steps = np.diff(graph.ink.stroke_at(graph.starts)[graph.pairs], axis=1)
    both = columns(
        log_length(columns(approach[:, neighbours.DISTANCE], to_end.min(1), closure, barrier)),
        log_length(to_end[:, 2]) * (steps[:, 0] == 1),
        approach[:, neighbours.CROSSING],
        1 * (steps == np.arange(3)),
        np.minimum(steps, 12) / 3,
        with_log_lengths(graph.shapes.of_unions(np.arange(len(graph)), graph.pairs))[:, BRIEF],
    )
    half = len(both)
    return columns(
        own,
        np.roll(own, half, axis=0),
        np.vstack([both, both]),
        np.sign(other - node) / np.maximum(1, np.abs(other - node)) ** 0.5,
        4 * (np.roll(point, half, axis=0) - point),
        box_relations(graph.shapes.boxes[node], graph.shapes.boxes[other]),
    )
