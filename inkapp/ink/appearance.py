"""What symbols look like, as vectors that are near for symbols that are alike."""

from collections.abc import Sequence

import numpy as np

from inkapp.arrays import Floats
from inkapp.ink.strokes import Piece, Stroke

GRID, ORIENTATIONS, RINGS = 5, 4, 5
_SAMPLES = 96
_REACH = 1.6
"""The outer cells of the grid lie this many deviations from the centre of the ink."""

_HARMONICS = 5
_POLAR_WEIGHT, _ENDS_WEIGHT, _MEASURES_WEIGHT = 1.0, 0.4, 0.25


def describe_symbols(strokes: Sequence[Stroke], symbols: Sequence[Sequence[Piece]]) -> Floats:
    """Return a row for each symbol, whatever the order, direction and sampling of its strokes.

    It has a coarse image of the ink in each orientation and one of the strokes' ends, the like in
    polar form, which does not change as the symbol turns, and a few measures. Sizes are in the
    page's median stroke.
    """
    sizes = np.array([np.hypot(*np.ptp(each.points, axis=0)) for each in strokes])
    unit = np.median(sizes[sizes > 0]) if sizes.any() else 1.0
    return np.array([_describe([p.points(strokes) / unit for p in each]) for each in symbols])


def _describe(lines: Sequence[Floats]) -> Floats:
    places, angles, length = _samples(lines)
    centre = places.mean(axis=0)
    least, most = np.linalg.eigvalsh(np.cov(places.T)).clip(0)
    spread = max(np.sqrt((least + most) / 2), 1e-3)
    places = (places - centre) / spread
    ends = (np.concatenate([line[[0, -1]] for line in lines]) - centre) / spread
    measures = [
        np.log(spread + 0.02),
        2 * np.log(length / spread + 1),
        np.log(len(lines)),
        3 * np.sqrt(least / max(most, 1e-12)),
    ]
    return np.concatenate(
        [
            _rooted(_on_grid(places).T @ _tuning(angles)),
            _ENDS_WEIGHT * _rooted(_on_grid(ends).sum(axis=0)),
            _POLAR_WEIGHT * _polar(places, angles),
            _MEASURES_WEIGHT * np.array(measures),
        ]
    )


def _samples(lines: Sequence[Floats]) -> tuple[Floats, Floats, float]:
    """Return places that are evenly spaced along the ink, its angle at each, and its length."""
    points = np.concatenate(lines)
    steps = np.concatenate([np.diff(line, axis=0, append=line[-1:]) for line in lines])
    lengths = np.hypot(*steps.T) + 1e-9  # So that dots have a share.
    travelled = np.cumsum(lengths)
    along = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * travelled[-1]
    at = np.searchsorted(travelled, along)
    places = points[at] + steps[at] * (1 - (travelled[at] - along) / lengths[at])[:, None]
    return places, np.arctan2(steps[at, 1], steps[at, 0]), float(travelled[-1])


def _bumps(values: Floats, centres: Floats) -> Floats:
    """Share each value among evenly spaced centres."""
    gaps = (values.clip(centres[0], centres[-1])[..., None] - centres) / (centres[1] - centres[0])
    return np.asarray(np.exp(-1.5 * gaps**2))


def _on_grid(places: Floats) -> Floats:
    across, down = _bumps(places.T, np.linspace(-_REACH, _REACH, GRID))
    return np.asarray(down[:, :, None] * across[:, None]).reshape(len(places), -1)


def _tuning(angles: Floats) -> Floats:
    return np.asarray(np.cos(angles[:, None] - np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS) ** 6)


def _polar(places: Floats, angles: Floats) -> Floats:
    """Return the sizes of the circular harmonics of each ring, of the ink and of its slant."""
    bearings = np.arctan2(places[:, 1], places[:, 0])
    rings = _bumps(np.hypot(*places.T), np.linspace(0.3, 2.3, RINGS))
    waves = np.exp(1j * bearings[:, None] * np.arange(_HARMONICS))
    across = np.cos(angles - bearings)[:, None] ** 2
    sizes = np.abs(rings.T @ np.hstack([waves * across, waves * (1 - across)]))
    return _rooted(sizes)


def _rooted(amounts: Floats) -> Floats:
    """Euclidean distances between the roots of shares are Hellinger's."""
    return np.asarray(np.sqrt(amounts.ravel() / amounts.sum()))
