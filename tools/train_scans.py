"""Train the network that tells ink from paper, and write resources/scans.model.

    python -m tools.train_scans

It learns from every other DIBCO page and from made-up ones. The remaining pages stay unseen.
Training needs torch; using the network does not.
"""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from benchmarks.scans import pages
from inkapp.arrays import Bools, Floats
from inkapp.image.resizing import Pixels
from inkapp.image.scans.evidence import CUES, cues, darkness, ink_strength
from inkapp.learning import archive
from tools.made_scans import damaged, made_page

random = np.random.default_rng(0)

STEPS = 9000
CROP = 80
WIDTHS = 16, 24, 32, 32
DAMAGED_COPIES = 36
MADE_PAGES = 600

MISS_COST = 1.3
"""Missed ink breaks a line, which is worse than a speck."""


def layer(before: int, after: int) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, 3, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU())


class Network(nn.Module):
    """The twin of `inkapp.image.scans.evidence`, with batch normalisation."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(map(layer, (4 * CUES, *WIDTHS), WIDTHS))
        self.across = nn.ModuleList(map(layer, WIDTHS, WIDTHS))
        self.up = nn.ModuleList(map(layer, WIDTHS[1:], WIDTHS))
        self.mix = layer(WIDTHS[0], WIDTHS[0])
        self.out = nn.Conv2d(WIDTHS[0], 4, 3, padding=1)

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


def example(rgb: Pixels, ink: Bools) -> Floats:
    """Return the cues, with the truth as one more plane."""
    dark = darkness(rgb)
    return np.vstack([cues(rgb, dark, *ink_strength(dark)), ink[None]], dtype=np.float16)


def crop(examples: list[Floats]) -> Floats:
    """Cut out a square, more often one with something on it, and turn it over at random."""
    planes = examples[random.integers(len(examples))]
    for _ in range(3):
        top, left = random.integers(np.array(planes.shape[1:]) - CROP + 1)
        square = planes[:, top : top + CROP, left : left + CROP].astype(np.float32)
        if square[0].max() > 0.8:
            break
    square[[0, 2]] *= np.exp(random.normal(0, 0.12))
    square = square.swapaxes(1, 2) if random.random() < 0.25 else square
    return square[:, :: random.choice([1, 1, 1, -1]), :: random.choice([1, 1, 1, -1])]


def train() -> Network:
    tuning = pages()[::2]
    real = [example(*page) for page in tuning]
    backs = [
        tuning[index][1]
        for index in random.integers(len(tuning), size=DAMAGED_COPIES * len(tuning))
    ]
    worn = [
        example(*damaged(*page, back, random))
        for page, back in zip(tuning * DAMAGED_COPIES, backs, strict=True)
    ]
    made = [example(*made_page(random)) for _ in range(MADE_PAGES)]
    torch.manual_seed(0)
    network = Network().to(memory_format=torch.channels_last)
    nn.init.constant_(network.out.bias, -2.5)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.008, STEPS, pct_start=0.1)
    criterion = nn.BCEWithLogitsLoss(pos_weight=torch.tensor(MISS_COST))
    for _ in range(STEPS):
        batch = torch.from_numpy(np.stack([*map(crop, [real] + [worn] * 5 + [made] * 2)]))
        loss = criterion(network(batch[:, :-1]), batch[:, -1])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return network


if __name__ == "__main__":
    train().save(Path(__file__).parents[1] / "resources" / "scans.model")
