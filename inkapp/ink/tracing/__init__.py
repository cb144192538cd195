"""From the ink pixels of a picture to strokes, and from labelled strokes back to pixels."""

from inkapp.ink.tracing.labels import symbol_masks
from inkapp.ink.tracing.tracer import trace_mask

__all__ = ["symbol_masks", "trace_mask"]
