"""Keeping a dataset in order: edits of whole items and of classes, and the keys of classes."""
