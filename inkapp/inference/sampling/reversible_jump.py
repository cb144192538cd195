"""Choosing the degree of a polynomial by reversible-jump MCMC (after Eaton 2005).

Model k explains y as the sum of terms 0 to k of an orthogonal basis, plus Gaussian noise. Each
coefficient has a Gaussian prior about zero, and the models are equally likely beforehand.
"""

import numpy as np

from inkapp.arrays import Floats
from inkapp.compiled import kernel

JUMP_SHARE = 0.4
"""The share of moves that try to change the model. The rest change one coefficient."""

STEPS = 4000
_BURN_IN = 50
_WALK, _BIRTH = 2.4, 1.3
"""The widths of the two proposals, in standard errors of the coefficient."""


def model_shares(
    basis: Floats, y: Floats, noise: float, spreads: Floats, steps: int = STEPS, seed: int = 0
) -> Floats:
    """Return the share of its time that the chain spends in each model.

    Args:
        basis: (n, terms), with orthogonal columns.
        y: (n,) the observations.
        noise: Their standard deviation.
        spreads: (terms,) the standard deviation of each coefficient's prior.
    """
    norms = (basis**2).sum(axis=0)
    random = np.random.default_rng(seed)
    draws = random.random((_BURN_IN + steps, 3)), random.standard_normal(_BURN_IN + steps)
    return _visits(y @ basis / norms, noise / np.sqrt(norms), spreads, *draws) / steps


@kernel
def _visits(best: Floats, error: Floats, spreads: Floats, even: Floats, normal: Floats) -> Floats:
    """The likelihood is a product over terms, each a Gaussian about its least-squares value.

    A term outside the model counts as zero. A birth draws the new coefficient directly, so the
    Jacobian is 1, and a death is its reverse.
    """
    values, visits = best.copy(), np.zeros(len(best))
    degree = 0
    for step in range(len(normal)):
        move, pick, accept = even[step, 0], even[step, 1], np.log(even[step, 2])
        if move >= JUMP_SHARE:
            term = int(pick * (degree + 1))
            new = values[term] + _WALK * error[term] * normal[step]
            before = _log_joint(values[term], best[term], error[term], spreads[term])
            if accept < _log_joint(new, best[term], error[term], spreads[term]) - before:
                values[term] = new
        elif pick < 0.5 and degree + 1 < len(best):
            term = degree + 1
            values[term] = best[term] + _BIRTH * error[term] * normal[step]
            degree += accept < _log_birth(values[term], best[term], error[term], spreads[term])
        elif pick >= 0.5 and degree > 0:
            term = degree
            degree -= accept < -_log_birth(values[term], best[term], error[term], spreads[term])
        visits[degree] += step >= _BURN_IN
    return visits


@kernel
def _log_birth(value: float, best: float, error: float, spread: float) -> float:
    """The log acceptance ratio of adding a term with this coefficient."""
    gain = _log_joint(value, best, error, spread) - _log_normal(best, error)
    return gain - _log_normal(value - best, _BIRTH * error)


@kernel
def _log_joint(value: float, best: float, error: float, spread: float) -> float:
    return _log_normal(value - best, error) + _log_normal(value, spread)


@kernel
def _log_normal(value: float, deviation: float) -> float:
    return float(-0.5 * (value / deviation) ** 2 - np.log(deviation * np.sqrt(2 * np.pi)))
