"""What the geometry alone says of each node and each pair of neighbours.

Stored models address these columns by position. New ones go at the end.
"""

from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.ink import neighbours, shape
from inkapp.ink.graph import InkGraph
from inkapp.ink.pooling import pooled_max, pooled_mean, pooled_min
from inkapp.ink.shape import BRIEF, TINY

FAR = 30.0
"""The distance to ink that is not there, in typical stroke sizes."""


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each node, and a row for each pair."""

    nodes: Floats
    pairs: Floats


def columns(*parts: Floats | Ints) -> Floats:
    """Set vectors and matrices side by side."""
    return np.concatenate([p[:, None] if p.ndim == 1 else p for p in parts], 1, dtype=np.float32)


def geometric_features(graph: InkGraph) -> Features:
    scale = large_scale(graph)
    nearest = pooled_min(graph.arcs.distance, graph.arcs.node, len(graph), FAR)
    end_gaps = columns(
        *(pooled_min(end, graph.arcs.node, len(graph), FAR) for end in graph.arcs.end_distance.T)
    )
    nodes = columns(
        graph.described,
        graph.described[:, [shape.SIZE, shape.LENGTH]] / scale,
        _course(graph),
        _is_cut(graph),
        nearest,
        end_gaps,
        np.sort(end_gaps, axis=1) / (graph.described[:, shape.SIZE, None] + TINY),
        _surroundings(graph),
        *(_in_order(graph, step) for step in (-1, 1)),
    )
    return Features(nodes, _pair_features(graph, scale, nearest, end_gaps))


def large_scale(graph: InkGraph) -> float:
    """Return the size of the stroke that the typical length of ink is in. Letters hardly count."""
    length = graph.described[:, shape.LENGTH] + TINY
    return float(np.exp(np.average(np.log(graph.described[:, shape.SIZE] + TINY), weights=length)))


def box_relations(a: Floats, b: Floats) -> Floats:
    """Describe where each box of `b` lies from its box of `a`."""
    size_a, size_b = a[:, 2:] - a[:, :2] + TINY, b[:, 2:] - b[:, :2] + TINY
    overlap = np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])
    whole = size_a + size_b - overlap
    shift = b - a
    return columns(
        overlap,
        overlap / size_a,
        overlap / size_b,
        shift[:, :2] / whole,
        shift[:, 2:] / whole,
        (shift[:, :2] + shift[:, 2:]) / 2,
        size_a / size_b,
    )


def _course(graph: InkGraph) -> Floats:
    """Say where the pen started and stopped, and how it moved at each end."""
    samples, size = graph.shapes.samples, graph.described[:, shape.SIZE, None] + TINY
    places = (samples[:, [0, 8, 16, 23, -1]] - graph.shapes.centres[:, None]) / size[:, None]
    headings = samples[:, [3, -1]] - samples[:, [0, -4]]
    headings /= np.linalg.norm(headings, axis=2, keepdims=True) + TINY
    chord = np.linalg.norm(samples[:, -1] - samples[:, 0], axis=1)
    straightness = chord / (graph.described[:, shape.LENGTH] + TINY)
    return columns(places.reshape(len(graph), -1), headings.reshape(len(graph), -1), straightness)


def _is_cut(graph: InkGraph) -> Floats:
    """Tell whether each node's start, and its end, lies inside a stroke."""
    inside = np.diff(graph.ink.stroke_at(graph.starts), prepend=-1, append=-1) == 0
    return np.column_stack([inside[:-1], inside[1:]]).astype(float)


def _surroundings(graph: InkGraph) -> Floats:
    arcs, count = graph.arcs, len(graph)
    size = graph.described[:, shape.SIZE]
    log_size = np.log(size + 0.05)
    near = columns(log_size[arcs.other], arcs.distance, np.abs(arcs.other - arcs.node) <= 2.0)
    outer, inner = neighbours.within(graph.shapes.boxes, graph.shapes.centres)
    return columns(
        pooled_mean(near, arcs.node, np.ones(len(near)), count),
        pooled_mean(near, arcs.node, np.exp(-3 * arcs.distance), count),
        *(np.bincount(arcs.node, arcs.distance < reach, count) for reach in (0.1, 0.5, 1.5)),
        np.bincount(outer, size[inner] < size[outer], count),
        np.bincount(inner, size[inner] < size[outer], count),
        pooled_max(size[outer], inner, count, 0) / (size + TINY),
    )


def _in_order(graph: InkGraph, step: int) -> Floats:
    """Describe the node drawn just before or after. The first and last stand in for themselves."""
    other = np.clip(np.arange(len(graph)) + step, 0, len(graph) - 1)
    samples = graph.shapes.samples
    jump = samples[other, 0] - samples[:, -1] if step > 0 else samples[:, 0] - samples[other, -1]
    return columns(
        graph.described[other][:, [shape.SIZE, shape.ASPECT, shape.DENSITY]],
        graph.shapes.centres[other] - graph.shapes.centres,
        np.hypot(*jump.T),
    )


def _pair_features(graph: InkGraph, scale: float, nearest: Floats, end_gaps: Floats) -> Floats:
    a, b = graph.pairs.T
    approach, size = graph.approach, graph.described[:, shape.SIZE] + TINY
    distance = approach[:, neighbours.DISTANCE]
    to_ink = approach[:, neighbours.END_TO_INK : neighbours.END_TO_END]
    to_end = approach[:, neighbours.END_TO_END : neighbours.PLACE]
    least = columns(distance, to_ink[:, :2].min(1), to_ink[:, 2:].min(1), to_end.min(1))
    closure = np.minimum(to_end[:, 0] + to_end[:, 3], to_end[:, 1] + to_end[:, 2])
    stroke = graph.ink.stroke_at(graph.starts)
    barrier = np.append(size, 0)[graph.barriers]
    brief = columns(graph.described[:, BRIEF], np.sort(end_gaps, axis=1))
    return columns(
        approach,
        least,
        least / np.minimum(size[a], size[b])[:, None],
        least / np.maximum(size[a], size[b])[:, None],
        distance / scale,
        closure / (size[a] + size[b]),
        np.abs(approach[:, neighbours.PLACE : neighbours.CROSSING] - 0.5),
        distance - nearest[a],
        distance - nearest[b],
        np.minimum(stroke[b] - stroke[a], 12),
        size[a] / size[b],
        barrier,
        barrier / np.maximum(size[a], size[b]),
        box_relations(graph.shapes.boxes[a], graph.shapes.boxes[b]),
        brief[a],
        brief[b],
        graph.shapes.of_unions(np.arange(len(graph)), graph.pairs),
    )
