"""Small neural networks: layers that record how to pass gradients back, and Adam.

The built-in networks must run and learn without the gigabyte that a deep-learning library brings,
and need only these few layers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from inkapp.arrays import Bytes, Floats
from inkapp.compiled import kernel

Weights = dict[str, Floats]

_HUGE = 1e18  # Its square still fits single precision.


@dataclass(eq=False, slots=True)
class Variable:
    """A node of the computation: (rows, width) float32 values, and the loss's gradient in them."""

    value: Floats
    gradient: Floats | None = None
    is_input: bool = False

    def receive(self, gradient: Floats) -> None:
        self.gradient = gradient if self.gradient is None else self.gradient + gradient


class Tape:
    """A gradient tape: one pass through a network, recorded for backpropagation.

    With `random` it learns: weights that it lacks are created.
    """

    def __init__(self, weights: Weights, random: np.random.Generator | None = None) -> None:
        self.weights, self.random = weights, random
        self._gradients: Weights = {}
        self._steps: list[tuple[Variable, Callable[[Floats], None]]] = []

    def record(self, value: Floats, back: Callable[[Floats], None]) -> Variable:
        """Return a layer's output. `back` will be given its gradient."""
        output = Variable(value)
        if self.random:
            self._steps.append((output, back))
        return output

    def gradients(self) -> Weights:
        """Pass back what the outputs have received, and return the gradient of each weight."""
        # A step refers to its tape. Left there, it would hold its arrays until a collection.
        while self._steps:
            output, back = self._steps.pop()
            if output.gradient is not None:
                back(output.gradient)
        return self._gradients

    def standardised(self, name: str, features: Floats, noise: float = 0.0) -> Variable:
        """Take in features, scaled as `fit_scale` found. `noise` is added while learning."""
        mean, spread = self.weights[name]
        value = _squashed(features)
        value -= mean
        value /= spread
        if self.random and noise:
            value += (self.random.random(value.shape, np.float32) - 0.5) * (noise * 12**0.5)
        return Variable(value.clip(-6, 6, out=value), is_input=True)

    def scaled(self, name: str, features: Bytes) -> Variable:
        """Take in bytes, less their mean and over their spread, which the first ones set."""
        if self.random and name not in self.weights:
            mean, spread = features.mean(axis=0), features.std(axis=0)
            self.weights[name] = np.array([mean, spread + 0.2 * spread.mean() + 1], np.float32)
        (mean, spread), value = self.weights[name], np.empty(features.shape, np.float32)
        _scale(features, mean, 1 / spread, value)
        return Variable(value, is_input=True)

    def dense(self, name: str, x: Variable, width: int, gain: float = 1.0) -> Variable:
        """Apply an affine map, whose last row is the bias. `gain` scales its first values."""
        if self.random and name not in self.weights:
            inputs = x.value.shape[1]
            start = self.random.normal(0, gain / inputs**0.5, (inputs, width))
            self.weights[name] = np.vstack([start, np.zeros(width)], dtype=np.float32)
        weights = self.weights[name]

        def back(gradient: Floats) -> None:
            own = np.empty_like(weights)
            np.matmul(x.value.T, gradient, out=own[:-1])
            np.matmul(np.ones(len(gradient), gradient.dtype), gradient, out=own[-1])
            self._gradients[name] = own + self._gradients[name] if name in self._gradients else own
            if not x.is_input:
                x.receive(gradient @ weights[:-1].T)

        value = x.value @ weights[:-1]
        value += weights[-1]
        return self.record(value, back)

    def relu(self, x: Variable) -> Variable:
        return self.record(np.maximum(x.value, 0), lambda back: x.receive(back * (x.value > 0)))

    def joined(self, parts: Sequence[Variable], rows: int) -> Variable:
        """Lay parts side by side, each reshaped to so many rows."""
        flat = [part.value.reshape(rows, -1) for part in parts]

        def back(gradient: Floats) -> None:
            ends = np.cumsum([each.shape[1] for each in flat[:-1]])
            for part, own in zip(parts, np.split(gradient, ends, axis=1), strict=True):
                part.receive(own.reshape(part.value.shape))

        return self.record(np.hstack(flat), back)


def fit_scale(features: Floats) -> Floats:
    """Return the weights with which `Tape.standardised` gives these features unit variance."""
    squashed = _squashed(features)
    return np.array([squashed.mean(axis=0), squashed.std(axis=0) + 0.02], np.float32)


def _squashed(features: Floats) -> Floats:
    """Return the arcsinh by way of `log`, which NumPy vectorises on more processors."""
    size = np.abs(features, dtype=np.float32)
    value = np.square(np.minimum(size, _HUGE, out=size))
    value += 1
    size += np.sqrt(value, out=value)
    return np.asarray(np.copysign(np.log(size, out=size), features, out=size))


@kernel
def _scale(features: Bytes, mean: Floats, gain: Floats, out: Floats) -> None:
    for row in range(len(features)):
        for column in range(features.shape[1]):
            out[row, column] = (np.float32(features[row, column]) - mean[column]) * gain[column]


class Adam:
    """Kingma and Ba's optimiser, with decoupled weight decay. It changes the weights in place."""

    def __init__(self, weights: Weights, decay: float) -> None:
        self._weights, self._decay = weights, decay
        self._moments: Weights = {}
        self._steps = 0

    def step(self, gradients: Weights, rate: float, boosts: Mapping[str, float] = {}) -> None:
        """`boosts` multiplies the rate of some weights."""
        self._steps += 1
        unbiased = rate * (1 - _SQUARES**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        for name, gradient in gradients.items():
            if name not in self._moments:
                self._moments[name] = np.zeros((2, gradient.size), np.float32)
            weights, (mean, square) = self._weights[name].ravel(), self._moments[name]
            own = unbiased * boosts.get(name, 1)
            _adam(weights, gradient.ravel(), mean, square, own, 1 - rate * self._decay)


def one_cycle(share: float) -> float:
    """Return the share of the top rate, which rises for a tenth of the run and then falls to 0."""
    return min(0.05 + share * 9.5, (1 - share) / 0.9)


_MOMENTUM, _SQUARES = 0.9, 0.99


@kernel
def _adam(
    weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, kept: float
) -> None:
    single = np.float32
    for index in range(len(weights)):
        # The tiny terms keep idle weights' moments from decaying into slow subnormal numbers.
        slope = gradient[index] + single(1e-15)
        mean[index] += single(1 - _MOMENTUM) * (slope - mean[index])
        square[index] += single(1 - _SQUARES) * (slope * slope - square[index])
        change = single(rate) * mean[index] / (np.sqrt(square[index]) + single(1e-7))
        weights[index] = single(kept) * weights[index] - change
