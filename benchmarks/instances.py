"""Pictures with the mask of each object, on which clicks are simulated."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from pycocotools import mask as rle
from scipy import ndimage
from skimage import data, segmentation

from benchmarks.figures import DATA
from benchmarks.grabcut import photographs

_THINGS = {"aeroplane", "bicycle", "bird", "boat", "car", "cat", "chair", "cow", "dog", "sheep"}


@dataclass(frozen=True)
class Instances:
    """A picture, and the mask and the class of each of its objects."""

    rgb: np.ndarray
    masks: list[np.ndarray]
    classes: list[int]


def coco(files: slice = slice(None)) -> Iterator[Instances]:
    """Yield the everyday photographs by name, with their objects of 400 pixels or more."""
    folder = DATA / "coco"
    return _read(folder / "annotations/instances_val2017.json", folder / "val2017", files, 400)


def nuclei(split: str, files: slice = slice(None)) -> Iterator[Instances]:
    folder = DATA / "objects/nuclei" / split
    return _read(folder / "annotations.json", folder / "images", files, 30)


def grabcut(files: slice = slice(None)) -> Iterator[Instances]:
    return (Instances(each.rgb, [each.truth == 1], [0]) for each in photographs()[files])


def scenes(split: str) -> Iterator[Instances]:
    """Yield the scenes, with each connected part of a countable class as an object."""
    folder = DATA / "scenes" / split
    names = (folder / "classes.txt").read_text().split()
    for path in sorted((folder / "images").iterdir()):
        ids = np.array(Image.open(folder / "masks" / f"{path.stem}.png"))
        things = [label for label, name in enumerate(names) if name in _THINGS]
        found = [(mask, label) for label in things for mask in _parts(ids == label, 400)]
        rgb = np.array(Image.open(path).convert("RGB"))
        yield Instances(rgb, [mask for mask, _ in found], [label for _, label in found])


def trays(count: int) -> Iterator[Instances]:
    """Yield made pictures of like things in rows, cut from the tuning half of GrabCut."""
    random, sources = np.random.default_rng(0), list(grabcut(slice(0, None, 2)))
    for index in random.permutation(len(sources))[:count]:
        source, cell = sources[index], int(random.integers(50, 130))
        crop = ndimage.find_objects(source.masks[0].view(np.uint8))[0]
        cutout = Image.fromarray(np.dstack([source.rgb, source.masks[0] * np.uint8(255)])[crop])
        ground = random.integers(20, 230) + random.integers(0, 25, (2, 2, 3))
        tray = Image.fromarray(ground.astype(np.uint8)).resize((512, 384))
        masks = []
        for left, top in product(*(range(8, side - cell, cell) for side in tray.size)):
            thing = cutout.rotate(random.uniform(-30, 30), expand=True)
            thing.thumbnail((cell * random.uniform(0.7, 1),) * 2)
            tray.paste(thing, (left, top), thing)
            alpha = Image.new("L", tray.size)
            alpha.paste(thing.getchannel("A"), (left, top))
            masks.append(np.array(alpha) > 127)
        yield Instances(np.array(tray), masks, [0] * len(masks))


def coins() -> Instances:
    """Return scikit-image's 24 coins, outlined by a watershed."""
    grey = data.coins()
    seeds = np.select([grey < 30, grey > 150], [1, 2], 0)
    slope = ndimage.gaussian_gradient_magnitude(grey.astype(float), 0.7)
    masks = _parts(ndimage.binary_fill_holes(segmentation.watershed(slope, seeds) > 1), 500)
    return Instances(np.dstack([grey] * 3), masks, [0] * len(masks))


def deepest(mask: np.ndarray) -> tuple[int, int]:
    """Return the x and y of the pixel that is furthest from the mask's outline."""
    y, x = np.unravel_index(_depth(mask).argmax(), mask.shape)
    return int(x), int(y)


def anywhere(mask: np.ndarray, random: np.random.Generator) -> tuple[int, int]:
    """Return the x and y of any pixel of a mask but those along its outline, which is a guess."""
    depth = _depth(mask)
    y, x = random.choice(np.argwhere(depth >= min(3, depth.max())))
    return int(x), int(y)


def _parts(pixels: np.ndarray, least_area: int) -> list[np.ndarray]:
    parts, count = ndimage.label(pixels)
    return [mask for part in range(count) if (mask := parts == part + 1).sum() >= least_area]


def _depth(mask: np.ndarray) -> np.ndarray:
    return ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]


def _read(file: Path, pictures: Path, files: slice, least_area: int) -> Iterator[Instances]:
    source = json.loads(file.read_bytes())
    for image in sorted(source["images"], key=lambda each: each["file_name"])[files]:
        rgb = np.array(Image.open(pictures / Path(image["file_name"]).name).convert("RGB"))
        objects = [
            each
            for each in source["annotations"]
            if each["image_id"] == image["id"]
            and each["area"] >= least_area
            and not each.get("iscrowd")
        ]
        masks = [_mask(each["segmentation"], *rgb.shape[:2]) for each in objects]
        yield Instances(rgb, masks, [each["category_id"] for each in objects])


def _mask(outline: list | dict, height: int, width: int) -> np.ndarray:
    if isinstance(outline, list):
        outline = rle.merge(rle.frPyObjects(outline, height, width))
    return rle.decode(outline).astype(bool)
