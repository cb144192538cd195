"""Made-up photographs and scans of a given drawing, on plain, ruled, squared or dotted paper."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels
from tools.made_scans import blurred, clouds, sensed, stained

PAPERS = "plain", "ruled", "squared", "dotted"
PAPER_SHARES = 0.22, 0.28, 0.44, 0.06

PENS = np.array(
    [
        [1, 1, 1],
        [1, 1, 0.92],
        [1, 0.95, 0.55],
        [1, 0.8, 0.3],
        [0.85, 1, 0.45],
        [0.25, 1, 0.95],
        [1, 0.45, 0.8],
    ],
    np.float32,
)
"""The share of red, green and blue that black, blue, violet, red and green inks take."""

PEN_SHARES = 0.3, 0.12, 0.22, 0.14, 0.08, 0.08, 0.06

PRINTS = np.array(
    [
        [1, 1, 1],
        [1, 1, 1],
        [1, 0.95, 0.75],
        [1, 0.7, 0.35],
        [0.9, 1, 0.6],
        [1, 0.6, 0.8],
        [0.6, 0.85, 1],
    ],
    np.float32,
)
"""The same for the printing of rules."""

_RED = np.array([0.2, 1, 0.85], np.float32)


@dataclass(frozen=True)
class Paper:
    """A kind of paper, at some resolution.

    Attributes:
        kind: One of `PAPERS`.
        mm: The pixels in a millimetre.
        pitch: The pixels from one rule to the next.
        origin: The x and y of one rule each way.
    """

    kind: str
    mm: float
    pitch: float
    origin: Floats

    @staticmethod
    def chosen(mm: float, random: Generator, kind: str | None = None) -> "Paper":
        kind = kind or str(random.choice(PAPERS, p=PAPER_SHARES))
        pitch = mm * (random.uniform(6, 10) if kind == "ruled" else random.uniform(4, 6.5))
        return Paper(kind, mm, pitch, random.uniform(0, pitch, 2))


def photographed(
    ink: Bools | Floats, random: Generator, paper: Paper | str | None = None
) -> tuple[Pixels, Floats]:
    """Print an (h, w) mask or coverage on paper, and photograph or scan it.

    Return the picture, and the homography from the mask's pixels to the picture's, whose centres
    are at whole numbers. All of the mask is in view. Unless told, it is taken to fill a page of A4.
    """
    if not isinstance(paper, Paper):
        paper = Paper.chosen(max(ink.shape) / random.uniform(190, 290), random, paper)
    scanned = random.random() < 0.25
    border = round(min(random.uniform(2, 16) * paper.mm, 0.12 * max(ink.shape)))
    cover = np.pad(ink.astype(np.float32), border)
    strength = random.uniform(0.25, 0.5) if random.random() < 0.25 else random.uniform(0.5, 0.95)
    light = _sheet(cover, border, paper, strength, random) * inked(cover, strength, random)
    homography, size = _view(cover.shape, border, 0.004 if scanned else 0.04, random)
    light = _on_desk(light, homography, size, random)
    light = blurred(light, random.uniform(0.3, 0.5 + 0.09 * paper.mm))
    light = _scanned(light, strength, random) if scanned else _lit(light, random)
    if random.random() < 0.5:  # as a phone sharpens
        light += random.uniform(0.3, 1.2) * (light - blurred(light, random.uniform(1, 2.5)))
    noise = random.random() ** 2 * 0.05 * strength
    shift = np.array([[1, 0, border], [0, 1, border], [0, 0, 1]])
    return sensed(light, noise, random), homography @ shift


def inked(cover: Floats, strength: float, random: Generator) -> Floats:
    """Return the (h, w, 3) light that ink lets through, in one pen or two, which press unevenly."""
    shape = cover.shape
    flow = 1 + random.uniform(0.03, 0.2) * clouds(shape, random.uniform(8, 60), random)
    flow += random.uniform(0, 0.25 if strength < 0.5 else 0.12) * clouds(shape, 2, random)
    taken = (cover * flow.clip(0.45, 1.3) * strength).clip(0, 0.97)
    first, second = PENS[random.choice(len(PENS), 2, p=PEN_SHARES)]
    light = 1 - cv2.merge([taken * share for share in first])
    if random.random() < 0.25:
        count, parts = cv2.connectedComponents((cover > 0).view(np.uint8))
        other = (random.random(count) < 0.4)[parts] & (cover > 0)
        light[other] = 1 - taken[other, None] * second * random.uniform(0.55, 1)
    return light


def _sheet(cover: Floats, border: int, paper: Paper, strength: float, random: Generator) -> Floats:
    """Return the light of the bare sheet: its rules, holes, creases, and the ink on its back."""
    shape, mm = cover.shape, paper.mm
    shade = 1 + random.uniform(0, 0.03) * strength * clouds(shape, random.uniform(2, 6), random)
    if random.random() < 0.3:  # the other side's ink, or what a rubber left
        back = blurred(cover[::-1, ::-1], random.uniform(0.15, 0.45) * mm)
        shade *= 1 - random.uniform(0.05, 0.28) * strength * back
    if random.random() < 0.2:
        crease = np.zeros(shape, np.float32)
        ends = (random.uniform(-0.2, 1.2, (random.integers(2, 6), 2)) * shape[::-1]).astype(
            np.int32
        )
        crease = blurred(cv2.polylines(crease, [ends], False, (1,), 2), random.uniform(1, 3))
        shade *= 1 + random.uniform(0.1, 0.5) * strength * (np.roll(crease, 3, (0, 1)) - crease)
    if random.random() < 0.4:
        shade *= 1 - random.uniform(0.4, 0.95) * _binding(shape, border, mm, random)
    if paper.kind == "plain":
        return cv2.merge([shade] * 3)
    rules, margin = _ruling(shape, border, paper, random)
    depth = strength * random.uniform(0.12, 0.95)
    tint = random.choice(PRINTS)
    red = _RED if random.random() < 0.6 else tint
    margin *= depth * random.uniform(0.8, 1.4)
    return cv2.merge(
        [
            shade * (1 - depth * a * rules) * (1 - b * margin).clip(0)
            for a, b in zip(tint, red, strict=True)
        ]
    )


def _ruling(
    shape: tuple[int, ...], border: int, paper: Paper, random: Generator
) -> tuple[Floats, Floats]:
    """Return the coverage of the rules and of the margin's line. The sheet is not quite flat."""
    y, x = np.indices(shape, np.float32)
    bend = random.uniform(0, 0.25) * paper.mm
    x += bend * clouds(shape, 70 * paper.mm, random) - np.float32(border + paper.origin[0])
    y += bend * clouds(shape, 70 * paper.mm, random) - np.float32(border + paper.origin[1])
    width = float(max(0.7, random.uniform(0.1, 0.3) * paper.mm))

    def lines(along: Floats, pitch: float, width: float) -> Floats:
        away = np.abs(along - pitch * np.rint(along / pitch))
        return ((width + 1) / 2 - away).clip(0, min(1, width))

    if paper.kind == "ruled" and random.random() < 0.3:  # held sideways
        x, y = y, x
    rules = lines(y, paper.pitch, width)
    if paper.kind == "dotted":
        rules = lines(y, paper.pitch, 2 * width) * lines(x, paper.pitch, 2 * width)
    elif paper.kind == "squared":
        rules = np.maximum(rules, lines(x, paper.pitch, width) * random.uniform(0.75, 1))
        if random.random() < 0.12:  # graph paper
            fine = np.maximum(lines(x, paper.pitch / 5, width), lines(y, paper.pitch / 5, width))
            rules = np.maximum(rules, 0.4 * fine)
    if random.random() < 0.15:  # printed as fine dots
        rules *= 0.7 + 0.3 * np.sin((x + y) * random.uniform(0.8, 2))
    rules *= (1 + random.uniform(0, 0.2) * clouds(shape, random.uniform(3, 150), random)).clip(0, 1)
    if random.random() < 0.25:  # a blank head
        rules *= y > paper.pitch * (random.integers(0, 3) - 0.5)
    margin = np.zeros(shape, np.float32)
    if paper.kind != "dotted" and random.random() < 0.45:
        across = x - paper.pitch * int(random.integers(0, 4))
        margin = lines(across, 1e5, width * random.uniform(1, 1.6))
        if random.random() < 0.3:
            margin += lines(across - paper.mm, 1e5, width)
    return rules, margin


def _binding(shape: tuple[int, ...], border: int, mm: float, random: Generator) -> Floats:
    """Return the coverage of punch holes, or of a spiral, along one edge."""
    marks = np.zeros(shape, np.uint8)
    across = random.random() < 0.5
    side = np.zeros(shape[::-1], np.uint8) if across else marks
    spiral = random.random() < 0.5
    gap = mm * (random.uniform(6, 10) if spiral else random.uniform(30, 80))
    radius = round(min(mm * random.uniform(1.5, 3), 0.4 * border))
    x, slant, wire = round(0.55 * border), round(random.normal(0, mm)), max(1, round(0.7 * mm))
    for y in np.arange(random.uniform(0, gap), len(side), gap).astype(int).tolist():
        cv2.circle(side, (x, y), radius, (255,), -1 if spiral or gap > 45 * mm else 1, cv2.LINE_AA)
        for offset in (-wire, wire) if spiral else ():
            cv2.line(side, (x, y + offset), (0, y + offset + slant), (230,), wire, cv2.LINE_AA)
    side = side[:, :: random.choice([-1, 1])]
    return (side.T if across else side) / np.float32(255)


def _view(
    shape: tuple[int, ...], border: int, slant: float, random: Generator
) -> tuple[Floats, tuple[int, int]]:
    """Return a homography of the sheet and the picture's size. Some of its edges are in view."""
    size = np.array(shape[::-1])
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    moved = corners * size + random.normal(0, slant * random.random(), (4, 2)) * size
    warp = cv2.getPerspectiveTransform(
        (corners * size).astype(np.float32), moved.astype(np.float32)
    )
    inner = cv2.perspectiveTransform((corners * (size - 2.0 * border) + border)[None], warp)[0]
    room = random.uniform(0, 1, (2, 2)) * (border + random.choice([0, 0.1]) * size)
    low, high = inner.min(axis=0) - room[0], inner.max(axis=0) + room[1]
    width, height = np.ceil(high - low).astype(int).tolist()
    return np.array([[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]]) @ warp, (width, height)


def _on_desk(light: Floats, homography: Floats, size: tuple[int, int], random: Generator) -> Floats:
    """Lay the sheet on wood or cloth, where it casts a thin shadow."""
    shape = size[::-1]
    sheet = cv2.warpPerspective(np.ones(light.shape[:2], np.float32), homography, size)
    light = cv2.warpPerspective(
        light, homography, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    if sheet.min() == 1:
        return light
    cells = [int(side / random.choice([2, 5, 40, 150])) + 2 for side in shape]
    grain = cv2.resize(random.standard_normal(cells, np.float32), size, None, 0, 0, cv2.INTER_CUBIC)
    desk = random.uniform(0.08, 1) * np.exp(random.uniform(0, 0.2) * grain)
    shadow = np.roll(blurred(sheet, random.uniform(1, 4)), random.integers(-4, 5, 2), (0, 1))
    desk *= (1 - random.uniform(0.2, 0.9) * shadow) * (1 - sheet)
    tint = np.exp(-random.uniform(0, 0.45) * np.arange(3) + random.normal(0, 0.04, 3))
    return light * sheet[..., None] + cv2.merge([desk * float(share) for share in tint])


def _lit(light: Floats, random: Generator) -> Floats:
    """Add tinted light, shadows, and by chance the glare of a whiteboard."""
    tint = random.uniform(0.4, 0.98) * np.exp(random.normal(0, 0.06, 3)).astype(np.float32)
    light = stained(light, random) * tint
    if random.random() < 0.15:
        glare = (clouds(light.shape, 200, random) - 0.6).clip(0, random.uniform(0.3, 0.65))
        light += glare[..., None] * (1.05 - light)
    return light


def _scanned(light: Floats, strength: float, random: Generator) -> Floats:
    """Stretch the contrast as a scanning app does, at times all the way to black and white."""
    if random.random() < 0.5:
        return light / random.uniform(0.92, 1.05)
    grey = cv2.cvtColor(light, cv2.COLOR_RGB2GRAY)
    depth = min(strength, 1 - float(np.quantile(grey, 0.005)))
    grey += 0.025 * depth * clouds(grey.shape, 1.5, random)
    steep = random.choice([3, 6, 100]).item() / max(depth, 0.1)
    white = (0.5 + steep * (grey - 1 + random.uniform(0.15, 0.35) * depth)).clip(0, 1)
    return cv2.merge([white] * 3)
