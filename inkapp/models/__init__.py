"""The kinds of model, each of which can load, predict, fit, update and score.

A kind is a module with an `Estimator`, and a line in `kinds.KINDS`. It knows nothing of projects or
datasets: it learns from `Example`s. A kind's module loads its engine, and the rest import quickly.
"""
