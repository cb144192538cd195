"""A Potts energy as the user states it: checked once, then turned into whole numbers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import floor, log2
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkapp.arrays import Ints
from inkapp.compiled import kernel
from inkapp.inference.graphs import Step, grid_graph, grid_steps, grid_values, step_slices
from inkapp.inference.potts import LabelCosts, Potts, on_edges
from inkapp.threads import in_ranges

Numbers = NDArray[Any]
Weight = ArrayLike | Sequence[ArrayLike]
StatedLabelCosts = ArrayLike | Mapping[int, float] | Mapping[Collection[int], float] | None

LARGE = 2**18
"""From this many nodes, fractional costs get 32 bits if that keeps six digits of the weights."""

_INT32_LIMIT = 2**28
_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class Problem:
    """A validated Potts energy, in the user's own numbers.

    Build one with `on_grid` or `on_graph`. Bad arguments raise `ValueError`.

    Attributes:
        unary: (nodes, labels).
        weights: For each of a grid's `steps`, one number or an array over its edges. For a graph,
            one array over `edges`.
        members: (sets, labels) the sets of labels that have the `costs`.
    """

    unary: Numbers
    shape: tuple[int, ...]
    steps: Sequence[Step]
    edges: Ints | None
    weights: Sequence[Numbers]
    members: NDArray[np.bool_]
    costs: Numbers

    @classmethod
    def on_grid(
        cls,
        unary: ArrayLike,
        weight: Weight,
        label_costs: StatedLabelCosts = None,
        diagonal: bool = False,
    ) -> "Problem":
        table = _numbers("unary", unary)
        if table.ndim not in (3, 4) or not table.size:
            raise ValueError(f"unary must be (*grid, labels) in 2-D or 3-D, not {table.shape}")
        *shape, count = table.shape
        if diagonal and len(shape) != 2:
            raise ValueError("diagonal neighbours need a 2-D grid")
        steps = grid_steps(len(shape), diagonal)
        weights = _grid_weights(weight, tuple(shape), steps)
        sets = _label_sets(label_costs, count)
        return cls(table.reshape(-1, count), tuple(shape), steps, None, weights, *sets)

    @classmethod
    def on_graph(
        cls, unary: ArrayLike, edges: Ints, weight: ArrayLike, label_costs: StatedLabelCosts = None
    ) -> "Problem":
        table = _numbers("unary", unary)
        if table.ndim != 2 or not table.size:
            raise ValueError(f"unary must be (nodes, labels), not {table.shape}")
        if edges.shape[1:] != (2,) or ((edges < 0) | (edges >= len(table))).any():
            raise ValueError("edges must be (m, 2) indices of nodes")
        weights = np.broadcast_to(_costs("weight", weight), len(edges))
        proper = edges[:, 0] != edges[:, 1]
        sets = _label_sets(label_costs, table.shape[1])
        return cls(table, (len(table),), (), edges[proper], [weights[proper]], *sets)

    def energy(self, labels: Ints) -> float:
        """Add up the user's own costs. The sum is an exact `int` if they are all integers."""
        flat, grid = labels.ravel(), labels.reshape(self.shape)
        total = sum(in_ranges(lambda *span: self._unary_sum(flat, *span), len(flat)))
        differing = [grid[a] != grid[b] for a, b in map(step_slices, self.steps)]
        if self.edges is not None:
            differing = [np.not_equal(*flat[self.edges.T])]
        for weight, differs in zip(self.weights, differing, strict=True):
            uniform = not weight.ndim
            total += (
                weight.item() * int(np.count_nonzero(differs)) if uniform else _sum(weight[differs])
            )
        return total + _sum(self.costs[LabelCosts(self.members, self.costs).paid(flat)])

    def in_integers(self) -> tuple[Potts, float]:
        """Return the energy that the solvers take, and the scale by which it was multiplied.

        Each node's lowest unary becomes 0. A unary so high that no neighbours or label costs could
        repay it is in no optimum, so it is cut down to that height: this covers infinity.
        """
        heaviest = max(float(weight.max(initial=0)) for weight in self.weights)
        degree = 2 * len(self.steps)
        if self.edges is not None:
            degree = int(np.bincount(self.edges.ravel()).max(initial=0))
        reach = degree * heaviest + float(self.costs.sum(dtype=float))
        if not np.isfinite(reach):
            raise ValueError("weight and label_costs are too large to add up")
        scale, dtype = self._precision(reach)
        ceiling = int(reach * scale) + 4 * (degree + len(self.costs) + 1)
        unary = np.empty(self.unary.shape[::-1], dtype)
        # With no reach the unaries alone decide, and the least difference must count.
        fill = scale if reach else np.inf
        faults = in_ranges(
            lambda *span: _fill(self.unary, fill, ceiling, unary, *span), len(self.unary)
        )
        if max(faults) > _ROUNDED:
            raise ValueError(_FAULTS[max(faults)])
        stated = [*self.weights, self.costs]
        scaled = [each if scale == 1 else each * np.float64(scale) for each in stated]
        *weights, costs = whole = [
            np.rint(each) if each.dtype.kind == "f" else each for each in scaled
        ]
        rounded = any(faults) or not all(map(np.array_equal, scaled, whole))
        if self.edges is None:
            values = grid_values(self.shape, self.steps, weights, dtype)
            potts = Potts(unary, grid_graph(self.shape, self.steps), values)
        else:
            potts = on_edges(unary, self.edges, weights[0])
        label_costs = LabelCosts(self.members, costs.astype(np.int64))
        return replace(potts, label_costs=label_costs, slack=rounded * (degree + 1)), scale

    def _precision(self, reach: float) -> tuple[float, type[np.integer[Any]]]:
        """Choose a power of two that leaves room to add up any node's, and all nodes', costs."""
        limit = min(2**46, 2**58 // len(self.unary))
        if reach == 0:
            return 1, np.int32
        if all(each.dtype.kind != "f" for each in (self.unary, *self.weights, self.costs)):
            if reach <= limit:
                return 1, np.int32 if reach <= _INT32_LIMIT else np.int64
        elif len(self.unary) >= LARGE and reach * 1e6 < _INT32_LIMIT * self._usual_weight():
            return _power_of_two(_INT32_LIMIT, reach), np.int32
        return _power_of_two(limit, reach), np.int64

    def _usual_weight(self) -> float:
        samples = np.concatenate([each.flat[:: each.size // 999 + 1] for each in self.weights])
        return float(np.quantile(samples, 0.9)) if len(samples) else 0

    def _unary_sum(self, labels: Ints, start: int, stop: int) -> float:
        total: float = 0
        for first in range(start, stop, _BLOCK):
            block = labels[first : min(stop, first + _BLOCK)]
            rows = np.arange(first, first + len(block)) * self.unary.shape[1]
            total += _sum(self.unary.ravel()[rows + block])
        return total


def _power_of_two(limit: float, reach: float) -> float:
    return float(2.0 ** min(1000, floor(log2(limit) - log2(reach))))


def _sum(values: Numbers) -> float:
    if values.dtype.kind == "f":
        return float(values.sum(dtype=np.float64))
    if values.dtype.itemsize < 8:
        return int(values.sum(dtype=np.int64))
    return (int((values >> 32).sum()) << 32) + int((values & 0xFFFFFFFF).sum())


def _numbers(name: str, values: Any) -> Numbers:
    try:
        array = np.asarray(values, order="C")
    except ValueError as error:
        raise ValueError(f"{name} must be a regular array of numbers") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype.kind == "f":
        return array.astype(np.float32 if array.dtype.itemsize <= 4 else np.float64, copy=False)
    return array.astype(
        np.uint8 if array.dtype == bool else array.dtype.newbyteorder("="), copy=False
    )


def _costs(name: str, values: Any) -> Numbers:
    array = _numbers(name, values)
    if not (array.min(initial=0) >= 0 and np.isfinite(array.max(initial=0))):
        raise ValueError(f"{name} must be finite and not negative, and may not be NaN")
    return array


def _grid_weights(weight: Any, shape: tuple[int, ...], steps: Sequence[Step]) -> list[Numbers]:
    if not isinstance(weight, list | tuple) and np.ndim(weight) == 0:
        return [_costs("weight", weight)] * len(steps)
    wanted = [tuple(size - abs(move) for size, move in zip(shape, s, strict=True)) for s in steps]
    weights = [_costs("weight", each) for each in weight] if len(weight) == len(steps) else []
    for index, (each, step) in enumerate(zip(weights, steps, strict=False)):
        if each.shape == shape:
            weights[index] = each[step_slices(step)[0]]
    if not weights or any(w.shape not in ((), s) for w, s in zip(weights, wanted, strict=True)):
        raise ValueError(f"weight must be one number, or arrays of the shapes {wanted}")
    return weights


def _label_sets(stated: StatedLabelCosts, count: int) -> tuple[NDArray[np.bool_], Numbers]:
    if stated is None:
        return np.empty((0, count), bool), np.empty(0, np.int64)
    if isinstance(stated, Mapping):
        members = np.zeros((len(stated), count), bool)
        for row, key in zip(members, stated, strict=True):
            labels = list(key) if isinstance(key, Collection) else [key]
            if not all(label in range(count) for label in labels):
                raise ValueError(f"label_costs names {key!r}, but labels run from 0 to {count - 1}")
            row[np.array(labels, int)] = True
        costs = _costs("label_costs", list(stated.values()))
    else:
        members, costs = np.eye(count, dtype=bool), _costs("label_costs", stated)
    if costs.shape not in ((), (len(members),)):
        raise ValueError(f"label_costs must be one number, {count} numbers or a mapping")
    costs = np.broadcast_to(costs, len(members))
    return members[costs > 0], costs[costs > 0]


_ROUNDED, _ALL_FORBIDDEN, _NOT_A_COST = 1, 2, 3
_FAULTS = {
    _ALL_FORBIDDEN: "unary forbids every label of some node",
    _NOT_A_COST: "unary may not hold NaN or minus infinity",
}


@kernel
def _fill(stated: Numbers, scale: float, ceiling: int, unary: Ints, start: int, stop: int) -> int:
    """Write these nodes' whole unaries. Return 0, `_ROUNDED`, or the worst of the `_FAULTS`."""
    rounded = False
    for node in range(np.uint64(start), np.uint64(stop)):
        lowest = stated[node, 0]
        for label in range(stated.shape[1]):
            lowest = min(lowest, stated[node, label])
            if not stated[node, label] > -np.inf:
                return _NOT_A_COST
        if lowest == np.inf:
            return _ALL_FORBIDDEN
        for label in range(stated.shape[1]):
            cost = _excess(stated[node, label], lowest)
            cost = min(cost * scale, ceiling) if cost else 0.0
            unary[label, node] = np.rint(cost)
            rounded |= cost != np.rint(cost)
    return _ROUNDED if rounded else 0


@kernel
def _excess(cost: Any, lowest: Any) -> float:
    """Subtract in floats, which cannot wrap, unless the costs are integers too long for them."""
    difference = np.float64(cost) - np.float64(lowest)
    return float(cost - lowest if abs(np.float64(lowest)) > 2.0**52 > difference else difference)
