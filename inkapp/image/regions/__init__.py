"""Semantic segmentation: a trainable model that gives every pixel a class."""
