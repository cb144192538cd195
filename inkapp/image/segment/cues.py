"""What colour, texture and distance say of whether each region belongs with a label's marks.

The built-in network addresses these columns by position.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels, averaged, lab, shape_within
from inkapp.image.segment.colours import Palette
from inkapp.image.segment.engine import PixelBox
from inkapp.image.superpixels import Superpixels
from inkapp.inference.graphs import diffuse, path_costs

WORKING_PIXELS = 80_000
REGIONS = 800

_FAR = 1e4
_TINY = 1e-4


class PictureCues:
    """A picture's superpixels, palette and similarities, measured once at the working size."""

    def __init__(self, rgb: Pixels) -> None:
        self.shape = shape = shape_within(rgb.shape, WORKING_PIXELS)
        self.lab = lab(averaged(rgb, shape))
        self.regions = regions = Superpixels.of(self.lab, REGIONS)
        self.palette = Palette.of(self.lab)
        bins = regions.index * len(self.palette.colours) + self.palette.index
        counts = np.bincount(bins.ravel(), minlength=len(regions) * len(self.palette.colours))
        self.histograms = counts.reshape(len(regions), -1).astype(np.float32)
        self.places = regions.means(np.indices(shape)[::-1].transpose(1, 2, 0) + 0.5) / np.hypot(
            *shape
        )
        self.border = np.zeros(len(regions), bool)
        self.border[regions.index[[0, -1]]] = self.border[regions.index[:, [0, -1]]] = True
        colours, self.texture = regions.means(self.lab), regions.means(texture(self.lab))
        self.similarity = _similarity_kernels(colours, self.texture, self.places)

        a, b = regions.edges.T
        steps = np.linalg.norm((colours[a] - colours[b]) * (0.6, 1.2, 1.2), axis=1)
        usual = np.median(steps) + 1 if len(steps) else 1
        self.steps = regions.along_arcs((steps / usual) ** 1.5 + 0.05)
        self.ridges = regions.along_arcs(regions.contrasts * steps / usual)
        self.affinities = regions.along_arcs(
            regions.lengths * (np.exp(-steps / usual * 1.5) + 0.003)
        )
        self.affinities /= self.affinities.mean() if len(steps) else 1
        self.from_border = self.distances(self.border)

    def distances(self, seeds: Bools) -> Floats:
        """Return the log of the summed colour steps, and of the highest ridge, from the seeds."""
        start, graph = np.where(seeds, 0, _FAR), self.regions.graph
        paths = (
            path_costs(graph, self.steps, start, False),
            path_costs(graph, self.ridges, start, True),
        )
        return np.log(np.column_stack(paths) + 0.3)

    def colour_odds(self, own: Floats, rival: Floats) -> Floats:
        """Fit a mixture to each weighting of the regions. Return each palette colour's log odds."""
        first, second = (self.palette.mixture(w @ self.histograms + _TINY) for w in (own, rival))
        return np.asarray((first.clip(-22) - second.clip(-22)).clip(-8, 8))


@dataclass(frozen=True, eq=False)
class OneVsRest:
    """A binary task: which regions go with the `own` marks rather than the `rival` ones.

    Attributes:
        own, rival: (h, w) at the working size. Either may be empty.
        box: At the working size.
        is_object: Whether the rival is the background, which usually surrounds the label.
    """

    own: Bools
    rival: Bools
    box: PixelBox | None
    is_object: bool


class LabelCues:
    """The features of a one-vs-rest task: from the marks, then from each round's estimate."""

    def __init__(self, picture: PictureCues, task: OneVsRest) -> None:
        self._picture, regions = picture, picture.regions
        own, rival = (regions.means(marks)[:, 0] for marks in (task.own, task.rival))
        self.own = (own > 0) & (own >= rival)
        self.kind = "marks" if self.own.any() or not task.box else "box"
        inside = np.ones(picture.shape, bool)
        if task.box:
            inside[:] = False
            inside[task.box.slices] = True
        self.rival = ((rival > 0) | (regions.means(inside)[:, 0] < 0.5)) & ~self.own
        corners = np.reshape(task.box or (0, 0, *picture.shape[::-1]), (2, 2)) / np.hypot(
            *picture.shape
        )
        self._middle, self._half = corners.mean(axis=0), (corners[1] - corners[0]) / 2
        self._has_box = task.box is not None
        depth = 1 - np.abs(picture.places - self._middle) / self._half
        seeds = self.own if self.own.any() else depth.min(axis=1) >= depth.min(axis=1).max() - 0.3
        self._outside: Floats = np.empty((len(seeds), 0))
        if self.kind == "box":
            self._outside = _novelty(picture, self.rival if self.rival.any() else picture.border)
        self._fixed = self._of_marks(task, seeds, depth)
        self._seeds = seeds
        start = (
            self.own if self.own.any() else depth.min(axis=1).clip(0) * ~self.rival + _TINY * seeds
        )
        others = self.rival if self.rival.any() else picture.border
        self._start = self._appearance(1.0 * start, 1.0 * others)

    def first(self) -> Floats:
        return np.column_stack([self._fixed, self._start, self._outside])

    def after(self, chances: Floats) -> Floats:
        """Estimate the appearance again from the regions' chances of having the label."""
        picture, graph = self._picture, self._picture.regions.graph
        a, b = picture.regions.edges.T
        inner, outer = (chances > 0.85) | self._seeds, (chances < 0.1) | self.rival
        start = np.where(self._seeds, 0, _FAR)
        doubt = picture.regions.along_arcs(1 - np.minimum(chances[a], chances[b]))
        belief = picture.regions.along_arcs(np.maximum(chances[a], chances[b]))
        escape = np.where(self.rival | picture.border, 0, _FAR)
        holds = np.ones(len(chances))
        return np.column_stack(
            [
                self.first(),
                chances,
                self._appearance(chances**2, (1 - chances) ** 2),
                picture.distances(inner) - picture.distances(outer),
                path_costs(graph, doubt, start, True),
                path_costs(graph, doubt**2, start, False),
                path_costs(graph, belief, escape, True),
                self._shortfall(chances),
                *(diffuse(graph, picture.affinities, chances, hold * holds) for hold in (0.1, 1.0)),
                diffuse(graph, np.ones(graph.arcs), chances, holds),
            ]
        )

    def _shortfall(self, chances: Floats) -> Floats:
        """Say how little of the box the estimate fills: in all, and out towards each region."""
        likely, sizes = chances > 0.5, self._picture.regions.sizes
        offsets = self._picture.places - self._middle
        sides = np.hstack([offsets, -offsets]) / np.tile(self._half, 2)
        beyond = (sides - sides[likely].max(axis=0, initial=0)).max(axis=1)
        filled = np.average(chances, weights=sizes * ~self.rival + _TINY)
        gap = 1 - sides[likely].max(axis=0, initial=0)[sides.argmax(axis=1)]
        return self._has_box * np.column_stack([beyond, gap, np.full(len(gap), filled - 0.45)])

    def _appearance(self, own: Floats, rival: Floats) -> Floats:
        picture = self._picture
        odds = picture.histograms @ picture.colour_odds(own, rival) / picture.regions.sizes
        weights = np.column_stack([own, rival]).astype(np.float32)
        weights /= weights.sum(axis=0) + _TINY
        near = np.log(picture.similarity @ weights + 1e-6)
        smooth = diffuse(picture.regions.graph, picture.affinities, odds, np.full(len(odds), 0.5))
        return np.column_stack([odds, smooth, *(near[..., 0] - near[..., 1]), *near[1].T])

    def _of_marks(self, task: OneVsRest, seeds: Bools, depth: Floats) -> Floats:
        picture, count = self._picture, len(seeds)
        here, there = picture.distances(seeds), picture.distances(self.rival)
        gaps = [_gaps(picture.places, picture.places[marked]) for marked in (seeds, self.rival)]
        sources = np.where(seeds, 1.0, np.where(self.rival, -1.0, 0.0))
        walk = diffuse(
            picture.regions.graph, picture.affinities, sources, 30 * np.abs(sources) + 0.003
        )
        facts = task.box is not None, task.is_object, self.own.any(), self.rival.any()
        return np.column_stack(
            [
                np.tile(np.array(facts, float), (count, 1)),
                here,
                there,
                here - there,
                picture.from_border,
                here - np.minimum(there, picture.from_border),
                *gaps,
                gaps[0] / (gaps[0] + gaps[1] + _TINY),
                walk,
                np.sort(depth, axis=1),
                np.hypot(*(1 - depth).T),
                _beyond(picture.places, seeds, self.rival),
                picture.texture[:, 0] - picture.texture[seeds, 0].mean(),
            ]
        )


def texture(lab: Pixels) -> Pixels:
    """Return the local strength of fine and coarse detail, and its direction, as (h, w, 4)."""
    light = np.ascontiguousarray(lab[..., 0])
    blurred = cv2.GaussianBlur(light, (0, 0), 1.0)
    dx, dy = (cv2.Sobel(blurred, -1, order, 1 - order) for order in (1, 0))
    energy = dx * dx + dy * dy
    detail = np.log(np.abs(light - blurred) + 0.3), np.log(energy + 4) / 2
    return np.dstack([*detail, (dx * dx - dy * dy) / (energy + 9), 2 * dx * dy / (energy + 9)])


def _similarity_kernels(colours: Floats, texture: Floats, places: Floats) -> Floats:
    """Return (4, n, n) kernels: of colour, with texture, and with nearness at two ranges."""

    def squared(values: Floats) -> Floats:
        values = (values - values.mean(axis=0)).astype(np.float32)
        lengths = (values**2).sum(axis=1)
        return np.asarray(lengths[:, None] + lengths - 2 * values @ values.T)

    colour = 1 / (1 + squared(colours / (14, 7, 7))) ** 3
    alike = colour / (1 + squared(texture / (0.6, 0.6, 0.5, 0.5))) ** 2
    apart = squared(places)
    kernels = np.stack(
        [colour, alike, alike / (1 + 40 * apart) ** 2, colour / (1 + 400 * apart) ** 2]
    )
    kernels[:, range(len(places)), range(len(places))] = 0
    return kernels


def _novelty(picture: PictureCues, background: Bools) -> Floats:
    """Say how unlike the background each region is, and each path that leads to it from there."""
    graph, (a, b) = picture.regions.graph, picture.regions.edges.T
    closest = -np.log(picture.similarity[:2][..., background].max(axis=2) + 1e-6).T
    novelty = closest[:, 1] / (closest[~background, 1].sum() / max(1, (~background).sum()) + _TINY)
    arcs, start = picture.regions.along_arcs(novelty[a] + novelty[b]), np.where(background, 0, _FAR)
    paths = path_costs(graph, arcs, start, True), path_costs(graph, arcs**3, start, False)
    smooth = diffuse(graph, picture.affinities, novelty, np.full(len(novelty), 0.3))
    return np.column_stack([closest, novelty, smooth, *paths])


def _gaps(places: Floats, marked: Floats) -> Floats:
    squared = (places**2).sum(axis=1)[:, None] + (marked**2).sum(axis=1) - 2 * places @ marked.T
    return np.asarray(np.sqrt(squared.min(axis=1, initial=1).clip(0)))


def _beyond(places: Floats, seeds: Bools, rival: Bools) -> Floats:
    """Compare each region's distance from the seeds' middle with the rival's in that direction."""
    offsets = places - places[seeds].mean(axis=0)
    radius = np.hypot(*offsets.T) + _TINY
    if not rival.any():
        return np.zeros((len(places), 2))
    directions = (offsets / radius[:, None]).astype(np.float32)
    near = np.exp(6 * (directions @ directions[rival].T - 1)) / radius[rival] ** 3
    return np.column_stack(
        [radius * near.sum(axis=1) / (near @ radius[rival]), radius / radius[rival].min()]
    )
