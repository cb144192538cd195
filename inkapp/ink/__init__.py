"""Strokes, their fragments and graph, and the recogniser that groups and labels them."""
