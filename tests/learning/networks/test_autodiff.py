import weakref

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from inkapp.learning.networks import graph_layers as layers
from inkapp.learning.networks.autodiff import Adam, Tape, Variable, fit_scale

FEATURES = np.random.default_rng(0).normal(size=(20, 3))


def network(tape, inputs):
    return tape.dense("out", tape.relu(tape.dense("hidden", inputs, 8)), 1)


def graph_network(tape, inputs):
    node, other = np.divmod(np.random.default_rng(1).choice(400, 50, replace=False), 20)
    nodes = layers.normalised(tape, tape.dense("nodes", inputs, 8))
    arcs = tape.dense("arcs", layers.gather(tape, nodes, other), 4)
    heard = layers.pooled(tape, layers.messages(tape, arcs, nodes, node, other), node, 20, 0.3)
    twice = layers.add(tape, tape.dense("shared", heard, 8), tape.dense("shared", nodes, 8))
    return tape.dense("out", layers.concatenate(tape, twice, nodes), 1)


@pytest.mark.parametrize("network", [network, graph_network])
def test_gradients_match_finite_differences(network):
    weights, inputs = {}, Variable(FEATURES)
    tape = Tape(weights, np.random.default_rng(0))
    output = network(tape, inputs)
    output.receive(output.value)
    for name, gradient in tape.gradients().items():

        def loss(flat, name=name):
            changed = weights | {name: flat.reshape(weights[name].shape)}
            return (network(Tape(changed), inputs).value ** 2).sum() / 2

        numerical = approx_fprime(weights[name].ravel().astype(float), loss, 1e-7)
        np.testing.assert_allclose(gradient.ravel(), numerical, rtol=1e-3, atol=1e-3)


def test_adam_fits_a_curve():
    weights, random = {"scale": fit_scale(FEATURES)}, np.random.default_rng(0)
    adam, wanted = Adam(weights, decay=0), np.abs(FEATURES[:, :1]).astype(np.float32)
    for _ in range(400):
        tape = Tape(weights, random)
        output = network(tape, tape.standardised("scale", FEATURES))
        output.receive(output.value - wanted)
        adam.step(tape.gradients(), 0.02)
    assert np.abs(output.value - wanted).mean() < 0.05


def test_a_tape_is_freed_without_a_collection():
    tape = Tape({}, np.random.default_rng(0))
    output = tape.dense("layer", Variable(np.ones((2, 3), np.float32)), 1)
    output.receive(np.ones((2, 1), np.float32))
    tape.gradients()
    reference = weakref.ref(tape)
    del tape
    assert reference() is None
