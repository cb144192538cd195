"""Made-up pages and damage, with their true ink, for training the scan cleaner."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline

from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels

SIDE = 256
FINER = 3
PENS = np.array(
    [[1, 1, 1], [1, 1, 1], [0.8, 0.9, 1], [1, 0.85, 0.35], [0.2, 1, 1], [1, 0.45, 0.8]], np.float32
)
"""The share of red, green and blue that black, brown, blue, red and green inks take."""


def blurred(picture: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(picture, (0, 0), sigma)


def clouds(shape: tuple[int, ...], size: float, random: Generator) -> Floats:
    """Return smooth noise of about unit variance, with features of this size."""
    cells = [int(side / size) + 2 for side in shape[:2]]
    noise = random.standard_normal(cells, np.float32)
    return cv2.resize(noise, shape[1::-1], interpolation=cv2.INTER_CUBIC)


def pen_marks(width: float, count: int, random: Generator) -> Floats:
    """Return the coverage of some scrawls, lines, boxes and words."""
    canvas = np.zeros((FINER * SIDE, FINER * SIDE), np.uint8)
    for kind in random.integers(5, size=count):
        at = random.uniform(0, len(canvas), 2)
        thickness = max(2, round(FINER * width * random.uniform(0.7, 1.2)))
        if random.random() < 0.08:  # a heading, or a broad marker
            thickness = round(FINER * random.uniform(10, 45))
        if kind == 0:
            word = "".join(map(chr, random.integers(44, 123, 7)))
            face = cv2.FontFace("sans"), int(7 * thickness + 20)
            cv2.putText(canvas, word, (int(at[0]) - 200, int(at[1])), (255,), *face)
            continue
        if kind == 1:
            corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
            path = corners * random.uniform(-400, 400, 2) + random.normal(0, 5, (5, 2))
        elif kind == 2:
            path = np.outer([-1, 1], random.normal(0, 250, 2))
        else:
            knots = random.normal(0, random.uniform(3, 8) * thickness + 15, (12, 2)).cumsum(0)
            path = CubicSpline(range(12), knots)(np.linspace(0, 11, 150))
        cv2.polylines(canvas, [(at + path).astype(np.int32)], False, 255, thickness)
    return cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / np.float32(255)


def stained(light: Floats, random: Generator) -> Floats:
    """Add stains, shadows and uneven lighting, each by chance."""
    shape = light.shape
    shade = np.exp(random.uniform(0, 0.15) * clouds(shape, 200, random))
    for size in random.uniform(25, 90), 250:
        if random.random() < 0.4:
            rim = clouds(shape, size, random) + random.uniform(0, 0.06) * clouds(shape, 8, random)
            inside = ((rim - random.uniform(0, 1.3)) * random.uniform(1, 5) ** 2).clip(0, 1)
            shade *= 1 - random.uniform(0.1, 0.35 if size < 100 else 0.7) * inside
    return light * shade[..., None] ** random.uniform(0.85, 1.15, 3).astype(np.float32)


def sensed(light: Floats, noise: float, random: Generator) -> Pixels:
    grain = blurred(random.standard_normal(light.shape[:2], np.float32), random.uniform(0.2, 0.7))
    rgb = (255 * (light + noise / grain.std() * grain[..., None])).clip(0, 255).astype(np.uint8)
    if random.random() < 0.4:
        quality = cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40, 95))
        rgb = cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR)
    return rgb


def made_page(random: Generator) -> tuple[Pixels, Bools]:
    """Return a sketch or a blank page, perhaps ruled, perhaps with writing on its back."""
    width, blur = np.exp(random.uniform(0, 2.2)), 0.3 + 1.8 * random.random() ** 2
    strength = random.uniform(0.3, 0.95)
    light, ink = np.ones((SIDE, SIDE, 3), np.float32), np.zeros((SIDE, SIDE), bool)
    for pen in range(random.choice(4, p=[0.08, 0.42, 0.3, 0.2])):
        marks = blurred(
            pen_marks(width * random.uniform(0.5, 1) ** pen, random.integers(2, 9), random), blur
        )
        ink |= marks > np.maximum(0.36 * cv2.dilate(marks, np.ones((5, 5))), 0.1)
        flow = (
            1 + random.uniform(0, 0.25) * clouds(ink.shape, random.uniform(3, 40), random)
        ).clip(0.4, 1)
        taken = marks * flow * strength * (random.uniform(0.55, 1) if pen else 1)
        light *= 1 - taken[..., None] * random.choice(PENS)
    seen = 1 - light.mean(axis=2).min() if ink.any() else 0.15
    if random.random() < 0.35:
        back = blurred(pen_marks(1.3 * width, 12, random), blur + random.uniform(0.8, 2.5))
        light *= 1 - random.uniform(0.1, 0.5) * seen * back[..., None]
    if random.random() < 0.2:
        rules, gap = np.zeros(ink.shape, np.float32), random.integers(16, 60)
        rules[::gap] = 1
        rules[:, ::gap] = random.integers(2)
        turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), random.normal(0, 3), 1.1)
        rules = blurred(cv2.warpAffine(rules, turn, ink.shape), blur)
        light *= 1 - random.uniform(0.1, 0.4) * seen * rules[..., None]
    light *= np.exp(
        random.uniform(0, 0.04) * seen * clouds(ink.shape, random.uniform(2, 8), random)
    )[..., None]
    light = stained(light * random.uniform(0.55, 1), random)
    return sensed(light, random.random() ** 2 * min(0.05, 0.12 * seen + 0.01), random), ink


def damaged(rgb: Pixels, ink: Bools, back: Bools, random: Generator) -> tuple[Pixels, Bools]:
    """Rescale part of a real page. By chance blur, fade or stain it, or let ink bleed through."""
    zoom = np.exp(
        random.uniform(-0.55, 0.5) if random.random() < 0.85 else random.uniform(0.5, 1.2)
    )
    side = round(1.5 * SIDE / zoom)
    top, left = (random.choice(np.argwhere(ink)) - side // 2).clip(0)
    rgb, ink = (each[top : top + side, left : left + side] for each in (rgb, ink))
    size = round(zoom * ink.shape[1]), round(zoom * ink.shape[0])
    light = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    blur = random.uniform(0.6, 1.8) if random.random() < 0.4 else 0.1
    ink = blurred(cv2.resize(ink.astype(np.float32), size), blur / 2) >= 0.45 - 0.1 * blur
    light = blurred(light / np.float32(255), blur)
    if random.random() < 0.25:  # as a scanner that stretches the contrast does
        black = np.quantile(light[ink], random.uniform(0.02, 0.3))
        light = ((light - black) / (np.quantile(light, 0.99) + 0.05 - black)).clip(0, 1)
    light **= random.uniform(0.6, 1.5)
    seen = 1 - light[ink].mean() / light[~ink].mean()
    if random.random() < 0.5:
        fading = random.uniform(0.3, 0.7) * clouds(ink.shape, 80, random).clip(0, 1)[..., None]
        paper = cv2.blur(cv2.morphologyEx(light, cv2.MORPH_CLOSE, np.ones((21, 21))), (21, 21))
        light += fading * (paper - light)
    if random.random() < 0.5:
        behind = np.pad(back[:, ::-1], [(0, side) for side in ink.shape], "wrap")
        behind = blurred(
            behind[: size[1], : size[0]].astype(np.float32), blur + random.uniform(1, 2.5)
        )
        behind *= (
            1 + 0.25 * clouds(ink.shape, 30, random) + 0.15 * clouds(ink.shape, 4, random)
        ).clip(0)
        light *= 1 - random.uniform(0.2, 0.7) * seen * behind[..., None]
    if random.random() < 0.5:
        light = stained(light, random)
    return sensed(light, 0.04 * seen * random.random() ** 2, random), ink
