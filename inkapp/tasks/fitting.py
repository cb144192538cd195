"""Fitting shapes to a table of points, or to the edges in a picture."""

from pathlib import Path

from inkapp.errors import InkappError
from inkapp.formats.files import read_bytes
from inkapp.formats.points import PointTable, parse_points, serialise_labelled
from inkapp.geometry.shapes.fitting import Fit, fit_shapes
from inkapp.progress import Progress, silent
from inkapp.tasks.batch.ledger import own_file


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
    write = own_file(output, "fit", [source])
    fit = fit_shapes(table.points, shape, seed=seed, progress=progress)
    write(serialise_labelled(table, fit.labels.tolist()))
    return fit
