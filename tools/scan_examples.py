"""Pages for the scan cleaner to learn from: made-up sketches, and real ones with weak labels."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from benchmarks.figures import DATA
from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels
from inkapp.image.scans.cues import Cues
from inkapp.ink.strokes import Drawing
from tools.made_photographs import Paper, inked, photographed
from tools.made_scans import blurred, clouds, sensed

UNKNOWN = -1.0
"""The truth of a pixel is its share of ink, or this."""

SIDE = 448
FINER = 3

THINNEST = 1.7
"""The true ink is no thinner, in pixels, so that a line stays in one piece."""

SKETCHES = DATA / "sketches/bpmn/train"

UNSEEN_WRITERS = "0012", "0022", "0034", "0036", "0048", "0063"
"""Their pages are kept out, to judge by."""

Annotation = dict[str, Any]


def made_ink(
    drawings: Sequence[Drawing], paper: Paper, width: float, random: Generator
) -> tuple[Floats, Floats]:
    """Return the coverage of part of a drawing, with more lines along the rules, and its truth."""
    strokes = [stroke.points for stroke in drawings[random.integers(len(drawings))].strokes]
    usual = np.median([np.ptp(points, axis=0).max() for points in strokes]) or 1
    scale = max(paper.mm * random.uniform(1.8, 5), 4.5 * width) / usual
    centre = strokes[random.integers(len(strokes))][0]
    lines = [(points - centre) * scale + SIDE / 2 for points in strokes]
    if random.random() < 0.15:
        lines = [line[:, ::-1] * (1, -1) + (0, SIDE) for line in lines]
    heads = []
    for _ in range(random.integers(6)):
        path = _connector(paper, random)
        dash = round(random.uniform(1.5, 5) * paper.mm) if random.random() < 0.3 else len(path)
        lines += [path[at : at + dash] for at in range(0, len(path), round(1.7 * dash))]
        along = (path[-1] - path[-6]) * paper.mm * random.uniform(0.3, 0.7)
        across = along[::-1] * (0.45, -0.45)
        head = path[-1] + np.array([across - along, (0, 0), -across - along])
        (heads if random.random() < 0.4 else lines).append(head)
    widths = width * np.exp(random.normal(0, 0.1, len(lines)))

    def drawn(least: float) -> Floats:
        canvas = np.zeros((FINER * SIDE,) * 2, np.uint8)
        for line, own in zip(lines, widths, strict=True):
            thickness = max(2, round(FINER * max(own, least)) - 1)
            points = (FINER * np.vstack([line[:1], line])).astype(np.int32)
            cv2.polylines(canvas, [points], False, (255,), thickness)
        for head in heads:
            cv2.fillPoly(canvas, [(FINER * head).astype(np.int32)], (255,))
        return cv2.resize(canvas, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / np.float32(255)

    cover = drawn(0)
    return cover, cover if width > 1.2 * THINNEST else drawn(THINNEST)


def _connector(paper: Paper, random: Generator) -> Floats:
    """Return a path with right angles that follows the rules, drawn freehand or with a ruler."""
    corners = [random.integers(0, SIDE / paper.pitch + 1, 2)]
    first = random.integers(2)
    for turn in range(random.integers(1, 5)):
        step = random.choice([-1, 1]) * random.integers(1, SIDE / paper.pitch + 2)
        corners.append(corners[-1] + step * np.eye(2, dtype=int)[(first + turn) % 2])
    places = paper.origin + paper.pitch * np.array(corners)
    places += random.normal(0, random.choice([0.4, 1.5, 10]), 2)
    lengths = np.r_[0, np.abs(np.diff(places, axis=0)).sum(axis=1).cumsum()]
    path = np.column_stack([np.interp(np.arange(lengths[-1]), lengths, each) for each in places.T])
    wobble = [clouds((len(path), 1), 12 * paper.mm, random) for _ in range(2)]
    return np.asarray(path + random.choice([0, 0.1, 0.25]) * paper.mm * np.hstack(wobble))


def made_sketch(drawings: Sequence[Drawing], random: Generator) -> tuple[Pixels, Floats]:
    """Return a made-up photograph and its truth. A few are blank."""
    paper = Paper.chosen(float(np.exp(random.uniform(1.2, 2.55))), random)
    width = float(np.clip(paper.mm * random.uniform(0.25, 0.65), 1.1, 7))
    cover, truth = made_ink(drawings, paper, width, random)
    if random.random() < 0.04:
        cover = truth = 0 * cover
    rgb, homography = photographed(cover, random, paper)
    return rgb, cv2.warpPerspective(truth, homography, rgb.shape[1::-1])


def real_sketches(*, unseen: bool = False) -> Iterator[tuple[Pixels, list[Annotation]]]:
    coco = json.loads((SKETCHES / "annotations.json").read_text())
    for image in coco["images"]:
        if any(f"writer{each}" in image["file_name"] for each in UNSEEN_WRITERS) == unseen:
            rgb = np.array(Image.open(SKETCHES / image["file_name"]).convert("RGB"))
            yield rgb, [each for each in coco["annotations"] if each["image_id"] == image["id"]]


def zones(shape: tuple[int, ...], annotations: Sequence[Annotation]) -> tuple[Bools, Bools, Bools]:
    """Return where ink may be, where words are, and lines that have ink within a few pixels."""
    near, words, lines = np.zeros((3, *shape[:2]), np.uint8)
    for each in annotations:
        x, y, width, height = np.rint(each["bbox"]).astype(int).tolist()
        corners, kind = ((x, y), (x + width, y + height)), each.get("kind")
        if "waypoints" in each:
            path = np.rint(each["waypoints"]).astype(np.int32)
            cv2.polylines(near, [path], False, (1,), 36)
            for end in path[[0, -1]].tolist():
                cv2.circle(near, end, 24, (1,), -1)
            if kind == "sequenceFlow":
                cv2.polylines(lines, [path], False, (1,))
        elif kind in ("participant", "lane"):
            cv2.rectangle(near, *corners, (1,), 50)
        else:
            cv2.rectangle(near, *corners, (1,), 16)
            cv2.rectangle(near, *corners, (1,), 36 if kind == "task" else -1)
            if "text" in each:
                cv2.rectangle(words, *corners, (1,), -1)
            if kind == "task":
                cv2.rectangle(lines, (x + 4, y + 4), (x + width - 4, y + height - 4), (1,))
    return near.view(bool), words.view(bool), lines.view(bool)


def weak_truth(rgb: Pixels, annotations: Sequence[Annotation]) -> tuple[Floats, Bools]:
    """Return the truth as far as boxes and waypoints tell it, and the lines of `zones`.

    Away from all annotations is paper. Near them, ink is what stands out from that paper's rules.
    """
    near, words, lines = zones(rgb.shape, annotations)
    cues = Cues(rgb)
    dark = cues.dark - np.float32(cues.paper)
    smooth = blurred(dark, 0.8)
    peaks = cv2.dilate(smooth, np.ones((5, 5)))
    x, y, width, height = cv2.boundingRect(near.view(np.uint8))
    drawn = np.zeros_like(near)
    drawn[y : y + height, x : x + width] = True
    pen = np.quantile(peaks[words], 0.8)
    rules = min(np.quantile(peaks[drawn & ~near], 0.9), 0.8 * pen)
    strong = smooth > rules + 0.4 * (pen - rules)
    count, parts = cv2.connectedComponents(strong.view(np.uint8))
    sizes = np.bincount(parts.ravel(), minlength=count)
    annotated = np.bincount(parts[near], minlength=count) > 0.3 * sizes
    ink = strong & (annotated & (sizes >= 12))[parts]
    rim = np.ones_like(near)
    rim[len(rim) // 10 : -len(rim) // 10, rim.shape[1] // 10 : -rim.shape[1] // 10] = False
    stray = strong & (sizes >= 20)[parts] & (drawn | ~rim)  # notes, and what was crossed out
    around = cv2.dilate((ink | stray).view(np.uint8), np.ones((7, 7))).view(bool)
    truth = np.where((near | around) & (smooth > 0.15 * pen), UNKNOWN, 0).astype(np.float32)
    beside = cv2.dilate(ink.view(np.uint8), np.ones((3, 3))).view(bool) & near
    share = (blurred(dark, 0.5) / cv2.dilate(blurred(dark, 0.5), np.ones((5, 5))).clip(1) - 0.4) * 4
    truth[beside] = np.where(ink | (share < 0.5), share.clip(0, 1), UNKNOWN)[beside]
    truth[_bare_rules(smooth, drawn & ~near & ~around, 0.15 * pen) & (truth == UNKNOWN)] = 0
    return truth, lines


def _bare_rules(dark: Floats, paper: Bools, faintest: float) -> Bools:
    """Find long, straight lines that are no darker than those on the sure paper around them."""
    found = np.zeros_like(paper)
    for axis in 1, -1:
        smooth = cv2.blur(dark, (7, 1)[::axis])
        peaks = cv2.dilate(smooth, np.ones((5, 1)[::axis]))
        seen = (peaks > faintest / 2).view(np.uint8)
        long = cv2.morphologyEx(seen, cv2.MORPH_OPEN, np.ones((1, 61)[::axis])).view(bool)
        known = (long & paper).astype(np.float32)
        share, total = (cv2.blur(each, (301, 301)) for each in (known, known * peaks))
        ruled = share > 0.04 * cv2.blur(paper.astype(np.float32), (301, 301)) + 0.003
        found |= long & ruled & (np.maximum(peaks, dark) * share < 1.25 * total)
    return found


def overdrawn(
    rgb: Pixels, truth: Floats, drawings: Sequence[Drawing], random: Generator
) -> tuple[Pixels, Floats]:
    """Draw more on part of a real page, about as darkly as its own ink, for a sure truth."""
    top, left = (random.integers(max(1, side - SIDE)) for side in truth.shape)
    strength = np.median(Cues(rgb).dark[truth > 0.9]) / 255 * random.uniform(0.9, 1.4)
    rgb, truth = (each[top : top + SIDE, left : left + SIDE] for each in (rgb, truth))
    made = made_ink(drawings, Paper.chosen(6, random), random.uniform(1.6, 3.5), random)
    cover, added = (each[: truth.shape[0], : truth.shape[1]] for each in made)
    light = blurred(inked(cover, min(strength, 0.95), random), random.uniform(0.4, 0.9))
    truth = np.where((truth == UNKNOWN) & (added < 0.5), UNKNOWN, np.maximum(truth, added))
    return sensed(rgb * light / 255, 0.003, random), truth
