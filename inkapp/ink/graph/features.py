"""Geometric features of a page's nodes and arcs, and of the corners where strokes may be cut.

Stored models address these columns by position.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bools, Floats, Ints
from inkapp.inference.partitions.constrained import sum_rows
from inkapp.ink.graph import descriptors, neighbours
from inkapp.ink.graph.descriptors import BRIEF, TINY, RunShapes, rasters
from inkapp.ink.graph.fragments import fragment_starts
from inkapp.ink.graph.neighbours import InkGraph, within
from inkapp.ink.graph.polylines import SAMPLES, Polylines

FAR = 30.0
"""The distance to ink that is not there, in typical stroke sizes."""

_LONG_AFTER = 12
"""Strokes that are drawn further apart than this count alike, as do all those of a tracing."""

_LENGTHS = [descriptors.WIDTH, descriptors.HEIGHT, descriptors.SIZE, descriptors.LENGTH]


@dataclass(frozen=True, eq=False)
class Features:
    """The network's input: a row of features for each node, and one for each arc."""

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
    size = graph.described[:, descriptors.SIZE]
    usual = np.average(log_length(size), weights=graph.described[:, descriptors.LENGTH] + TINY)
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
    of_arcs = _arc_features(graph, gaps[:, 0])
    if graph.surroundings is None:
        return Features(nodes, of_arcs)
    around, joints = graph.surroundings.features(arcs.node, arcs.other, graph.described)
    return Features(columns(nodes, around), columns(of_arcs, joints))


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
    samples, size = graph.shapes.samples, graph.described[:, descriptors.SIZE, None] + TINY
    places = (samples[:, [0, 8, 16, 23, -1]] - graph.shapes.centres[:, None]) / size[:, None]
    headings = _unit(samples[:, [3, -1]] - samples[:, [0, -4]])
    chord = np.linalg.norm(samples[:, -1] - samples[:, 0], axis=1)
    straightness = chord / (graph.described[:, descriptors.LENGTH] + TINY)
    return columns(places.reshape(len(graph), -1), headings.reshape(len(graph), -1), straightness)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.hypot(vectors[..., :1], vectors[..., 1:]) + TINY))


def _arc_features(graph: InkGraph, nearest: Floats) -> Floats:
    node, other, approach = graph.arcs.node, graph.arcs.other, graph.approach
    size, samples = graph.described[:, descriptors.SIZE], graph.shapes.samples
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
    lead = np.sign(other - node) / np.maximum(1, np.abs(other - node)) ** 0.5
    if graph.surroundings:
        steps, lead = np.where(steps, _LONG_AFTER, 0), 0 * lead
    both = columns(
        log_length(columns(approach[:, neighbours.DISTANCE], to_end.min(1), closure, barrier)),
        log_length(to_end[:, 2]) * (steps[:, 0] == 1),
        approach[:, neighbours.CROSSING],
        1 * (steps == np.arange(3)),
        np.minimum(steps, _LONG_AFTER) / 3,
        with_log_lengths(graph.shapes.of_unions(np.arange(len(graph)), graph.pairs))[:, BRIEF],
    )
    half = len(both)
    return columns(
        own,
        np.roll(own, half, axis=0),
        np.vstack([both, both]),
        lead,
        4 * (np.roll(point, half, axis=0) - point),
        box_relations(graph.shapes.boxes[node], graph.shapes.boxes[other]),
    )


_REACH = 0.6


def corners(ink: Polylines) -> Ints:
    """Return the first point of every fragment that does not start a stroke."""
    return np.setdiff1d(fragment_starts(ink), ink.first)


def corner_features(ink: Polylines, at: Ints) -> Floats:
    """Describe the ink before and after each of the page's corners, and the ink near it."""
    stroke = ink.stroke_at(at)
    here = ink.travelled[at]
    start, end = ink.travelled[ink.first[:-1]], ink.travelled[ink.first[1:] - 1]
    previous = np.maximum(start[stroke], np.append(0, here[:-1]))
    following = np.minimum(end[stroke], np.append(here[1:], np.inf))
    spans = (start[stroke], here), (here, end[stroke]), (previous, here), (here, following)
    before, after, last, next_ = (RunShapes(ink.resample(*span)) for span in spans)
    strokes = RunShapes(ink.resample(start, end))
    arrival, departure = (_direction(side.samples) for side in (last, next_))
    return columns(
        before.of_runs(),
        after.of_runs(),
        last.of_runs()[:, BRIEF],
        next_.of_runs()[:, BRIEF],
        strokes.of_runs()[stroke][:, [*BRIEF, descriptors.GAPS + 2]],
        arrival,
        departure,
        (arrival * departure).sum(axis=1),
        (here - start[stroke]) / (end[stroke] - start[stroke] + TINY),
        _other_ink(strokes.samples, ink.points[at], stroke),
        _other_ink(strokes.samples, before.samples[:, 0], stroke),
        _other_ink(strokes.samples, after.samples[:, -1], stroke),
    )


def _direction(samples: Floats) -> Floats:
    chord = samples[:, -1] - samples[:, 0]
    return np.asarray(chord / (np.linalg.norm(chord, axis=1, keepdims=True) + TINY))


def _other_ink(samples: Floats, points: Floats, stroke: Ints) -> Floats:
    """Measure from each point to other strokes, to their ends, and to those drawn next to it."""
    flat = samples.reshape(-1, 2)
    point, sample = within(np.hstack([points - _REACH, points + _REACH]), flat)
    other, place = np.divmod(sample, SAMPLES)
    distance = np.hypot(*(flat[sample] - points[point]).T)
    steps = np.abs(other - stroke[point])
    kinds = steps > 0, (steps > 0) & (place % (SAMPLES - 1) == 0), steps == 1
    return columns(*(pooled_min(distance[k], point[k], len(points), _REACH) for k in kinds))


def pooled_mean(values: Floats, target: Ints, weight: Floats, count: int) -> Floats:
    """Average the (k, columns) values of each target. Too little weight fades the mean to 0."""
    share = weight / (np.bincount(target, weight, count) + 1e-3)[target]
    return sum_rows(share[:, None] * values, target, count)


def pooled_max(values: Floats, target: Ints, count: int, floor: float) -> Floats:
    """Return the highest of each target's (k,) values, and at least `floor`."""
    highest = np.full(count, float(floor))
    np.maximum.at(highest, target, values.astype(np.float64))
    return highest


def pooled_min(values: Floats, target: Ints, count: int, ceiling: float) -> Floats:
    return -pooled_max(-values, target, count, -ceiling)
