"""Layers that pass messages between the nodes and arcs of a graph."""

import numpy as np

from inkapp.arrays import Floats, Ints
from inkapp.compiled import kernel, tight_kernel
from inkapp.learning.networks.autodiff import Tape, Variable


def add(tape: Tape, a: Variable, b: Variable) -> Variable:
    def back(gradient: Floats) -> None:
        a.receive(gradient)
        b.receive(gradient)

    return tape.record(a.value + b.value, back)


def concatenate(tape: Tape, a: Variable, b: Variable) -> Variable:
    def back(gradient: Floats) -> None:
        a.receive(gradient[:, : a.value.shape[1]])
        b.receive(gradient[:, a.value.shape[1] :])

    return tape.record(np.concatenate([a.value, b.value], axis=1), back)


def normalised(tape: Tape, x: Variable) -> Variable:
    """Scale each row to a root mean square of 1."""
    width = x.value.shape[1]
    scale = 1 / np.sqrt(np.vecdot(x.value, x.value)[:, None] / width + 1e-4)
    value = x.value * scale

    def back(gradient: Floats) -> None:
        x.receive(scale * (gradient - value * (np.vecdot(gradient, value)[:, None] / width)))

    return tape.record(value, back)


def gather(tape: Tape, x: Variable, rows: Ints) -> Variable:
    return tape.record(
        x.value[rows], lambda back: x.receive(_scatter(back.copy(), rows, len(x.value)))
    )


def messages(tape: Tape, arcs: Variable, nodes: Variable, node: Ints, other: Ints) -> Variable:
    """Add to each arc the first half of its node's row and the second of the other's, then ReLU."""
    value = np.empty_like(arcs.value)
    _messages(arcs.value, nodes.value, node, other, value)

    def back(gradient: Floats) -> None:
        to_arcs, to_nodes = _messages_back(gradient, value, node, other, len(nodes.value))
        arcs.receive(to_arcs)
        nodes.receive(to_nodes)

    return tape.record(value, back)


def pooled(tape: Tape, x: Variable, target: Ints, count: int, share: float) -> Variable:
    """Give each target its rows' sum times `share`, then their maximum with 0."""
    value = np.zeros((count, 2 * x.value.shape[1]), x.value.dtype)
    _pool(x.value, target, share, value)
    return tape.record(
        value, lambda back: x.receive(_pool_back(back.copy(), x.value, value, target, share))
    )


@kernel
def _scatter(rows: Floats, target: Ints, count: int) -> Floats:
    total = np.zeros((count, rows.shape[1]), rows.dtype)
    for row in range(len(rows)):
        into, values = total[target[row]], rows[row]
        for column in range(len(values)):
            into[column] += values[column]
    return total


@tight_kernel
def _messages(arcs: Floats, nodes: Floats, node: Ints, other: Ints, value: Floats) -> None:
    width = arcs.shape[1]
    for arc in range(len(arcs)):
        here, there = nodes[node[arc], :width], nodes[other[arc], width:]
        for column in range(width):
            value[arc, column] = max(
                arcs[arc, column] + here[column] + there[column], np.float32(0)
            )


@kernel
def _messages_back(
    gradient: Floats, value: Floats, node: Ints, other: Ints, count: int
) -> tuple[Floats, Floats]:
    to_arcs, width = np.empty_like(value), value.shape[1]
    to_nodes = np.zeros((count, 2 * width), value.dtype)
    for arc in range(len(value)):
        for column in range(width):
            to_arcs[arc, column] = gradient[arc, column] * np.float32(value[arc, column] > 0)
        for into in to_nodes[node[arc], :width], to_nodes[other[arc], width:]:
            for column in range(width):
                into[column] += to_arcs[arc, column]
    return to_arcs, to_nodes


@tight_kernel
def _pool(rows: Floats, target: Ints, share: float, value: Floats) -> None:
    width = rows.shape[1]
    for row in range(len(rows)):
        total, highest = value[target[row], :width], value[target[row], width:]
        for column in range(width):
            total[column] += np.float32(share) * rows[row, column]
        for column in range(width):
            highest[column] = max(highest[column], rows[row, column])


@kernel
def _pool_back(gradient: Floats, rows: Floats, value: Floats, target: Ints, share: float) -> Floats:
    back, width = np.empty_like(rows), rows.shape[1]
    for row in range(len(rows)):
        of_total, of_highest = gradient[target[row], :width], gradient[target[row], width:]
        highest = value[target[row], width:]
        for column in range(width):
            is_highest = np.float32(rows[row, column] == highest[column])
            back[row, column] = (
                np.float32(share) * of_total[column] + is_highest * of_highest[column]
            )
    return back
