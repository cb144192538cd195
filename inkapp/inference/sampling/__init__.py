"""Markov chain Monte Carlo: Ising samplers and reversible jumps."""
