"""Inference over the labelled partitions of a graph, by junction tree."""
