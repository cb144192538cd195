"""The lines, arcs and circles along a picture's edges."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from inkapp.arrays import Floats
from inkapp.geometry.curve import Curve
from inkapp.geometry.shapes.curves import fit_curves
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.progress import Progress, silent, stage

EDGE_PIXELS = 300_000
"""Edges are found in a picture of at most this size. `TOLERANCE` is in its pixels."""

TOLERANCE = 1.2
SHORTEST = 0.04
"""The shortest curve that is kept, as a share of the picture's diagonal."""

MOST_CHAINS = 40
ALIGNED = 0.85
"""Over this share of a curve the picture must change across it, or it only threads a texture."""


def fit_edges(rgb: Pixels, progress: Progress = silent) -> list[Curve]:
    """Return curves along a picture's main edges, in its own coordinates."""
    small = averaged(rgb, shape_within(rgb.shape, EDGE_PIXELS))
    zoom = np.divide(rgb.shape[1::-1], small.shape[1::-1])
    shortest = max(10.0, SHORTEST * float(np.hypot(*small.shape[:2])))
    smooth = cv2.GaussianBlur(small, (0, 0), 1.2)
    dx, dy = (cv2.Sobel(smooth, cv2.CV_16S, *order) for order in ((1, 0), (0, 1)))
    # Squaring a gradient makes both sides of a thin line point the same way.
    squares = ((dx + 1j * dy) ** 2).sum(axis=2)
    chains = _chains(dx, dy, shortest)
    shares = np.cumsum([0, *map(len, chains)]) / max(1, sum(map(len, chains)))
    curves = []
    for chain, start, end in zip(chains, shares, shares[1:], strict=False):
        for curve, _ in fit_curves(chain, stage(progress, start, end), tolerance=TOLERANCE):
            if _follows_an_edge(curve, squares, shortest):
                curves.append(Curve(curve.kind, curve.points * zoom))
    return curves


def _chains(dx: Pixels, dy: Pixels, shortest: float) -> list[Floats]:
    """Return the pixel centres of the longest connected edges."""
    strong = max(20.0, 0.35 * float(np.quantile(np.hypot(dx, dy).max(axis=2), 0.995)))
    edges = cv2.Canny(dx, dy, strong / 2, strong, L2gradient=True)
    # The two sides of a thin line become one band, but a texture must not become one blot.
    bands = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((5, 5)))
    edges = np.where(cv2.blur(edges, (41, 41)) < 255 * 0.11, bands, edges)
    groups = np.asarray(cv2.connectedComponents(edges)[1], int)[edges > 0]
    places, sizes = np.argwhere(edges)[:, ::-1] + 0.5, np.bincount(groups)
    return [places[groups == k] for k in np.argsort(-sizes)[:MOST_CHAINS] if sizes[k] >= shortest]


def _follows_an_edge(curve: Curve, squares: Pixels, shortest: float) -> bool:
    outline = curve.outline() @ np.array([1, 1j])
    path = np.interp(np.linspace(0, len(outline) - 1, 65), np.arange(len(outline)), outline)
    steps = np.diff(path)
    if abs(steps).sum() < shortest:
        return False
    normals = 1j * steps / abs(steps)
    places = path[:-1] + steps / 2 + normals * np.array([[-1], [0], [1]]) - (0.5 + 0.5j)
    seen = map_coordinates(squares, [places.imag, places.real], order=1).sum(axis=0)
    across = (seen / normals**2).real > 0.75 * abs(seen) + 100
    return bool(across.mean() > ALIGNED)
