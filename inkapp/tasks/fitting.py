"""Fitting shapes to a table of points, or to the edges in a picture."""

from pathlib import Path

import cv2
import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.files import check_writable, read_bytes, write_bytes
from inkapp.formats.points import PointTable, parse_points, serialise_labelled
from inkapp.image.resizing import Pixels, averaged, shape_within
from inkapp.progress import Progress, silent, stage
from inkapp.shapes.curve import Curve
from inkapp.shapes.curves import fit_curves
from inkapp.shapes.fitting import Fit, fit_shapes

EDGE_PIXELS = 300_000
"""Edges are found in a picture of at most this size. The lengths below are in its pixels."""

TOLERANCE = 1.5
SHORTEST = 0.04
"""The shortest curve that is kept, as a share of the picture's diagonal."""

MOST_CHAINS = 40


def read_points(source: Path, columns: int | None = None) -> PointTable:
    data = read_bytes(source)
    try:
        return parse_points(data, columns)
    except InkappError as error:
        raise InkappError(f"{source}: {error}") from error


def fit_file(
    source: Path, shape: str, output: Path, *, seed: int = 0, progress: Progress = silent
) -> Fit:
    """Write the table again, with each point's shape in a column `label`."""
    table = read_points(source, 4 if shape == "homography" else 2)
    check_writable(output)
    if output.exists() and output.samefile(source):
        raise InkappError(f"{output} is an input, so it was kept. Choose another name.")
    fit = fit_shapes(table.points, shape, seed=seed, progress=progress)
    write_bytes(output, serialise_labelled(table, fit.labels.tolist()))
    return fit


def fit_edges(rgb: Pixels, progress: Progress = silent) -> list[Curve]:
    """Return the lines, arcs and circles along a picture's main edges, in its own coordinates."""
    small = averaged(rgb, shape_within(rgb.shape, EDGE_PIXELS))
    zoom = np.divide(rgb.shape[1::-1], small.shape[1::-1])
    shortest = max(10.0, SHORTEST * float(np.hypot(*small.shape[:2])))
    chains = _edge_chains(small, shortest)
    shares = np.cumsum([0, *map(len, chains)]) / max(1, sum(map(len, chains)))
    curves = []
    for chain, start, end in zip(chains, shares, shares[1:], strict=False):
        for curve, own in fit_curves(chain, stage(progress, start, end), tolerance=TOLERANCE):
            if len(own) >= shortest:
                curves.append(Curve(curve.kind, curve.points * zoom))
    return curves


def _edge_chains(rgb: Pixels, shortest: float) -> list[Floats]:
    """Return the pixel centres of the longest groups of edges that nearly touch."""
    smooth = cv2.GaussianBlur(rgb, (0, 0), 1.2)
    dx, dy = (cv2.Sobel(smooth, cv2.CV_16S, *order) for order in ((1, 0), (0, 1)))
    strong = max(20.0, 0.25 * float(np.quantile(np.hypot(dx, dy).max(axis=2), 0.995)))
    edges = cv2.Canny(dx, dy, strong / 2, strong, L2gradient=True)
    # The two sides of a thin line become one band.
    edges = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((5, 5)))
    _, groups = cv2.connectedComponents(cv2.dilate(edges, np.ones((3, 3))))
    places, group = np.argwhere(edges)[:, ::-1] + 0.5, groups[edges > 0].astype(int)
    sizes = np.bincount(group)
    return [places[group == k] for k in np.argsort(-sizes)[:MOST_CHAINS] if sizes[k] >= shortest]
