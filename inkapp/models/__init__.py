"""The kinds of model, each of which can load, predict, fit, update and score."""
