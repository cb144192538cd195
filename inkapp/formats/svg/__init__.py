"""SVG as ink. `diagrams.svg` writes it."""
