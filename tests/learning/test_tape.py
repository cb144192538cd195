import numpy as np
from scipy.optimize import approx_fprime

from inkapp.learning.tape import Adam, Signal, Tape, fit_scale

FEATURES = np.random.default_rng(0).normal(size=(20, 3))


def network(tape, inputs):
    return tape.dense("out", tape.relu(tape.dense("hidden", inputs, 8)), 1)


def test_gradients_match_finite_differences():
    weights, inputs = {}, Signal(FEATURES)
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
