"""Train the network that tells ink from paper, and write resources/scans.model.

    python -m tools.train_scans

It learns from every other DIBCO page, from photographed sketches of most of the training writers,
and from made-up pages. Training needs torch; using the network does not.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from benchmarks.drawings import read
from benchmarks.scans import pages
from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels
from inkapp.image.scans.cues import CUES, Cues
from inkapp.learning import archive
from tools.made_scans import damaged, made_page
from tools.scan_examples import made_sketch, overdrawn, real_sketches, weak_truth

STEPS = 16_000
CROP = 160
WIDTHS = 16, 24, 32, 48, 48
DAMAGED_COPIES = 36
MADE_PAGES = 400
MADE_SKETCHES = 1500

SHARES = {"scans": 1, "damaged": 4, "pages": 1, "sketches": 5, "real": 4, "overdrawn": 1}
"""The crops of each kind of example in two steps."""

MISS_COST = 1.3
"""Missed ink breaks a line, which is worse than a speck."""

LINE_COST = 0.02
"""The weight of finding no ink near a line that was annotated."""

DARK_PAPER = 0.25
"""The share of crops that are chosen for what is dark and is not ink: desks, holes and margins."""

_LEVELS = 30
"""Examples are kept in bytes, with this many levels to a unit."""

Examples = dict[str, list[Pixels]]


def layer(before: int, after: int) -> nn.Sequential:
    """At the deep levels all of a crop is near its border, so zeros there would be learned."""
    mode: Literal["replicate", "zeros"] = "replicate" if after > WIDTHS[1] else "zeros"
    convolution = nn.Conv2d(before, after, 3, padding=1, padding_mode=mode, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU())


class Network(nn.Module):
    """The twin of `inkapp.image.scans.network`, with batch normalisation."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(map(layer, (4 * CUES, *WIDTHS), WIDTHS))
        self.across = nn.ModuleList(map(layer, WIDTHS, WIDTHS))
        self.up = nn.ModuleList(map(layer, WIDTHS[1:], WIDTHS))
        self.mix = layer(WIDTHS[0], WIDTHS[0])
        self.out = nn.Conv2d(WIDTHS[0], 4, 3, padding=1)
        nn.init.constant_(self.out.bias, -2.5)

    def forward(self, seen: torch.Tensor) -> torch.Tensor:
        folded = functional.pixel_unshuffle(seen, 2).contiguous(memory_format=torch.channels_last)
        return functional.pixel_shuffle(self.out(self.mix(self.level(folded, 0))), 2)[:, 0]

    def level(self, planes: torch.Tensor, depth: int) -> torch.Tensor:
        planes = self.across[depth](self.down[depth](planes))
        if depth == len(self.up):
            return planes
        wider = self.up[depth](self.level(functional.avg_pool2d(planes, 2), depth + 1))
        return planes + functional.interpolate(wider, scale_factor=2)

    def save(self, path: Path) -> None:
        """Fold each normalisation into its convolution."""
        plain = {"out": self.out}
        for name, part in self.eval().named_modules():
            if isinstance(part, nn.Sequential):
                plain[name] = nn.utils.fuse_conv_bn_eval(part[0], part[1])
        arrays = {
            f"{name}.{kind}": values.detach().contiguous().numpy()
            for name, part in plain.items()
            for kind, values in part.named_parameters()
        }
        path.write_bytes(archive.pack("scans", {}, arrays))


def example(rgb: Pixels, truth: Bools | Floats, lines: Bools | None = None) -> Pixels:
    """Return the cues, then the truth and the annotated lines as two more planes."""
    marked = np.zeros_like(truth) if lines is None else lines
    planes = np.vstack([Cues(rgb).within(), truth[None], marked[None]], dtype=np.float32)
    short = [(0, max(0, CROP - side)) for side in truth.shape]
    return np.pad(np.rint(_LEVELS * planes).astype(np.int8), [(0, 0), *short], "symmetric")


def scan_examples(random: Generator) -> Iterator[tuple[str, Pixels]]:
    tuning = pages()[::2]
    for rgb, ink in tuning:
        yield "scans", example(rgb, ink)
        for back in random.integers(len(tuning), size=DAMAGED_COPIES):
            yield "damaged", example(*damaged(rgb, ink, tuning[back][1], random))
    for _ in range(MADE_PAGES):
        yield "pages", example(*made_page(random))


def sketch_examples(random: Generator) -> Iterator[tuple[str, Pixels]]:
    drawings = read("flowcharts/train") + read("circuits/train")[::2]
    for _ in range(MADE_SKETCHES):
        yield "sketches", example(*made_sketch(drawings, random))
    for rgb, annotations in real_sketches():
        truth, lines = weak_truth(rgb, annotations)
        for _ in range(3):
            yield "overdrawn", example(*overdrawn(rgb, truth, drawings, random))
        zoom = np.exp(random.uniform(-0.15, 0.35))
        rgb = cv2.resize(rgb, None, None, zoom, zoom, cv2.INTER_CUBIC)
        size = rgb.shape[1::-1]
        unknown = cv2.resize((truth < 0).astype(np.float32), size) > 0.3
        truth = np.where(unknown, -1, cv2.resize(truth.clip(0), size))
        yield "real", example(rgb, truth, cv2.resize(lines.astype(np.float32), size) > 0.3)


def crop(examples: list[Pixels], random: Generator) -> Floats:
    """Cut out a square, most often one with ink or dark paper. Turn and tint it at random."""
    planes = examples[random.integers(len(examples))]
    places = random.integers(np.array(planes.shape[1:]) + CROP // 2, size=(4, 2)) - 3 * CROP // 4
    places = places.clip(0, np.array(planes.shape[1:]) - CROP)
    cuts = [planes[:, top : top + CROP, left : left + CROP] for top, left in places]
    if random.random() < DARK_PAPER:
        cut = max(cuts, key=_dark_paper)
    else:
        cut = next((each for each in cuts if each[-2].max() > 0), cuts[0])
    cut = cut.swapaxes(1, 2) if random.random() < 0.25 else cut
    cut = cut[:, :: random.choice([1, 1, 1, -1]), :: random.choice([1, 1, 1, -1])]
    square: Floats = cut * np.float32(1 / _LEVELS)
    square[[0, 2, 3]] *= np.float32(np.exp(random.normal(0, 0.15)))
    if random.random() < 0.4:
        mixing = random.normal(0, random.choice([0, 0.7]), (2, 2)).astype(np.float32)
        square[4:CUES] = np.tensordot(mixing, square[4:CUES], 1)
    return square


def _dark_paper(planes: Pixels) -> int:
    sparse = planes[:, ::3, ::3]
    return int(np.count_nonzero((sparse[0] > _LEVELS) & (sparse[-2] == 0)))


def loss_of(odds: torch.Tensor, truth: torch.Tensor, lines: torch.Tensor) -> torch.Tensor:
    """Pay for each known pixel, and for each piece of a line with no ink within ten pixels."""
    pixels = functional.binary_cross_entropy_with_logits(
        odds, truth.clamp(min=0), truth >= 0, pos_weight=torch.tensor(MISS_COST)
    )
    best = functional.max_pool2d(functional.max_pool2d(odds, 4), 5, 1)
    wanted = functional.max_pool2d(lines, 4)[:, 2:-2, 2:-2]
    return pixels + LINE_COST * 4 * (wanted * functional.softplus(1 - best).clamp(max=5)).mean()


def train(network: Network, examples: Examples, steps: int, random: Generator) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, steps, pct_start=0.1)
    kinds = [kind for kind, share in SHARES.items() for _ in range(share)]
    for step in range(steps):
        crops = [crop(examples[kind], random) for kind in kinds[step % 2 :: 2]]
        batch = torch.from_numpy(np.stack(crops))
        with torch.autocast("cpu"):
            odds = network(batch[:, :CUES])
        loss = loss_of(odds.float(), batch[:, -2], batch[:, -1])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()


def main() -> None:
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    examples: Examples = {kind: [] for kind in SHARES}
    for kind, planes in (*scan_examples(random), *sketch_examples(random)):
        examples[kind].append(planes)
    network = Network().to(memory_format=torch.channels_last)
    train(network, examples, STEPS, random)
    network.save(Path(__file__).parents[1] / "resources" / "scans.model")


if __name__ == "__main__":
    main()
