"""The geometry of annotations: masks, figures and curves, and fitting shapes to points."""
