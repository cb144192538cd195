"""From strokes to fragments, their neighbour graph and its features."""
