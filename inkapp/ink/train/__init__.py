"""Fitting an ink model to labelled drawings."""
