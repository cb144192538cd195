"""Render the sample project's pictures: coffee beans on a table, and a sketch on a desk.

python -m tools.make_sample_pictures [FOLDER]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from inkapp.arrays import Floats
from tools.made_scans import blurred, clouds
from tools.make_sample import Arrow, Hand, Node, draw_chart

SEED = 1
FINER = 2
"""Scenes are rendered this many times larger than they are stored."""

TABLE, DESK, SHEET = (1280, 1800), (2100, 2800), (1660, 2340)
"""Heights and widths, as rendered."""

MM = SHEET[1] / 297
LAMP = np.array([-0.45, -0.5, 0.74], np.float32)
"""The direction of the light: x, y and up."""

PINE, WALNUT = (0.80, 0.66, 0.48), (0.47, 0.33, 0.23)
CHART = (
    [
        Node("terminator", "start", 0, 0),
        Node("data", "take order", 0, 1),
        Node("decision", "in stock?", 0, 2.15),
        Node("process", "roast more", 1.15, 2.15),
        Node("process", "pack beans", 0, 3.3),
        Node("data", "send parcel", 1.15, 3.3),
        Node("terminator", "end", 2.1, 3.3),
    ],
    [
        *(Arrow(0, 1), Arrow(1, 2), Arrow(2, 3, "no"), Arrow(3, 1, via=((1.15, 1),))),
        *(Arrow(2, 4, "yes"), Arrow(4, 5), Arrow(5, 6)),
    ],
)


@dataclass(frozen=True)
class Relief:
    """A surface seen from above: each pixel's height, colour and gloss."""

    height: Floats
    colour: Floats
    gloss: Floats


Seed = Callable[[Floats, Floats, Generator], Relief]
"""Shapes one thing around the origin, given each pixel's place along it and across it."""


def bean(along: Floats, across: Floats, random: Generator) -> Relief:
    """Shape a roasted bean, most often with its flat, creased side up."""
    length = random.uniform(54, 66)
    u, v = along / length, across / (length * random.uniform(0.68, 0.78))
    v *= 1 + random.normal(0, 0.06) * u + 0.02 * clouds(u.shape, 40, random)
    is_creased = random.random() < 0.8
    dome = (1 - np.abs(u) ** 2.3 - np.abs(v) ** 2.2).clip(0) ** (0.36 if is_creased else 0.5)
    path = v - random.uniform(0.04, 0.11) * np.sin(random.uniform(2, 4) * u + random.normal())
    path += 0.015 * clouds(u.shape, 7, random)
    crease = is_creased * np.exp(-((path / 0.07) ** 2))
    height = dome * (26 if is_creased else 36) * (1 - 0.3 * crease)
    height += (dome > 0) * (0.4 * clouds(u.shape, 14, random) + 0.1 * clouds(u.shape, 3, random))
    roast = np.exp(random.normal(0, 0.13) + 0.07 * clouds(u.shape, 16, random)) * (1 - 0.8 * crease)
    chaff = is_creased * np.exp(-((path / 0.025) ** 2)) * clouds(u.shape, 18, random).clip(0, 1)
    colour = roast[..., None] * (0.33, 0.19, 0.12) + chaff[..., None] * (0.45, 0.32, 0.2)
    return Relief(height, colour, 0.26 * (1 - crease))


def almond(along: Floats, across: Floats, random: Generator) -> Relief:
    length = random.uniform(92, 104)
    u = along / length
    v = across / (length * 0.52 * (1 - 0.36 * u.clip(-1, 1)))
    dome = np.sqrt((1 - u**2 - np.abs(v) ** 1.8).clip(0))
    veins = np.sin(17 * v + 1.6 * clouds(u.shape, 34, random)) + 0.5 * clouds(u.shape, 4, random)
    colour = np.exp(0.06 * veins + 0.05 * clouds(u.shape, 30, random))[..., None]
    return Relief(dome * (34 + 0.35 * veins), colour * (0.68, 0.40, 0.21), 0.05 * dome)


def wood(shape: tuple[int, int], tint: tuple[float, float, float], random: Generator) -> Floats:
    """Return the colour of a board whose grain runs from left to right."""

    def streaks(length: int, width: int) -> Floats:
        cells = random.standard_normal((shape[0] // width, shape[1] // length + 2), np.float32)
        return cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_CUBIC)

    years = np.arange(shape[0])[:, None] / 46 + 0.9 * streaks(1100, 190) + 0.07 * streaks(160, 12)
    late_wood = blurred((years % 1).astype(np.float32) ** 3, 1.5)
    shade = -0.13 * late_wood + 0.03 * streaks(900, 60) + 0.022 * streaks(70, 3)
    return np.exp(shade[..., None] * (0.8, 1.05, 1.4)) * tint


def table(seeds: list[Seed], random: Generator) -> Floats:
    """Spill things on a table, where they may touch but do not overlap, and light them."""
    height, gloss = np.zeros((2, *TABLE), np.float32)
    colour, reach = wood(TABLE, PINE, random), 112
    y, x = np.mgrid[-reach:reach, -reach:reach].astype(np.float32)
    for seed in seeds:
        turn = random.uniform(0, 2 * np.pi)
        cos, sin = np.cos(turn), np.sin(turn)
        thing = seed(cos * x + sin * y, cos * y - sin * x, random)
        inside = thing.height > 0
        while True:
            top, left = random.integers(0, np.subtract(TABLE, 2 * reach))
            place = np.s_[top : top + 2 * reach, left : left + 2 * reach]
            if not height[place][inside].any():
                break
        height[place][inside] = thing.height[inside]
        colour[place][inside] = thing.colour[inside]
        gloss[place][inside] = thing.gloss[inside]
    return lit(Relief(height, colour, gloss))


def lit(relief: Relief) -> Floats:
    """Shade by Blinn and Phong's model, with soft shadows on the ground."""
    down, right = np.gradient(blurred(relief.height, 1))
    normal = np.dstack([-right, -down, np.ones_like(down)])
    normal /= np.linalg.norm(normal, axis=2, keepdims=True)
    halfway = np.add(LAMP, (0, 0, 1))
    shine = relief.gloss * (normal @ halfway / np.linalg.norm(halfway)).clip(0) ** 28
    cover = (relief.height > 0).astype(np.float32)
    shadow = 0.45 * blurred(np.roll(cover, (17, 15), (0, 1)), 10) + 0.4 * blurred(cover, 5)
    light = (0.42 + 0.8 * (normal @ LAMP).clip(0)) * (1 - shadow * (1 - cover))
    return relief.colour * light[..., None] + shine[..., None]


def sheet(random: Generator) -> Floats:
    """Return a page of a ruled pad, with the chart in blue ballpoint."""
    ink, rules, margin = np.zeros((3, *SHEET), np.uint8)
    for stroke in draw_chart(*CHART, Hand(random)).strokes:
        points = np.rint(16 * (2.15 * stroke.points + (260, 20))).astype(np.int32)
        cv2.polylines(ink, [points], False, (int(random.uniform(215, 255)),), 4, cv2.LINE_AA, 4)
    rules[np.arange(14 * MM, SHEET[0] - 6 * MM, 8 * MM).astype(int)] = 255
    margin[:, round(24 * MM)] = 255
    colour = (1 + 0.006 * clouds(SHEET, 4, random))[..., None] * (0.93, 0.92, 0.89)
    for marks, blur, taken in (
        (rules, 1, (0.75, 0.5, 0.2)),
        (margin, 1, (0.15, 0.9, 0.8)),
        (ink * (1 + 0.08 * clouds(SHEET, 25, random)), 0.7, (0.84, 0.79, 0.48)),
    ):
        colour *= 1 - blurred(marks / np.float32(255), blur).clip(0, 1)[..., None] * taken
    return colour


def desk(random: Generator) -> Floats:
    """Lay the sheet on a desk, as a phone sees it that is held a little askew."""
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * SHEET[::-1]
    seen = np.float32([(265, 245), (2510, 175), (2640, 1850), (215, 1925)])
    view = cv2.getPerspectiveTransform(corners.astype(np.float32), seen)
    paper = cv2.warpPerspective(sheet(random), view, DESK[::-1])
    cover = cv2.warpPerspective(np.ones(SHEET, np.float32), view, DESK[::-1])
    shadow = 0.5 * blurred(np.roll(cover, (7, 6), (0, 1)), 6)
    return paper + wood(DESK, WALNUT, random) * ((1 - shadow) * (1 - cover))[..., None]


def photograph(scene: Floats, path: Path, random: Generator) -> None:
    """Add a camera's blur, falling light and noise, and store the picture as a camera does."""
    light = cv2.resize(scene, None, None, 1 / FINER, 1 / FINER, cv2.INTER_AREA)
    y, x = np.indices(light.shape[:2]) / light.shape[1]
    falling = (
        1.03 - 0.28 * ((x - 0.35) ** 2 + (y - 0.25) ** 2) + 0.012 * clouds(x.shape, 260, random)
    )
    light = blurred(light, 0.5) * falling[..., None] + random.normal(0, 0.006, light.shape)
    path.parent.mkdir(parents=True, exist_ok=True)
    rgb = (255 * light).clip(0, 255).astype(np.uint8)
    Image.fromarray(rgb).save(path, quality=78, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Render the sample project's pictures.")
    datasets = Path(__file__).parents[1] / "datasets"
    parser.add_argument("folder", nargs="?", type=Path, default=datasets)
    folder = parser.parse_args().folder
    random = np.random.default_rng(SEED)
    photograph(desk(random), folder / "sketches/orders.jpg", random)
    for number, (almonds, beans) in enumerate([(4, 26), (3, 31)], 1):
        scene = table([almond] * almonds + [bean] * beans, random)
        photograph(scene, folder / f"photos/beans-{number}.jpg", random)


if __name__ == "__main__":
    main()
