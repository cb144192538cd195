"""Solvers for discrete models: arrays in, arrays out."""
