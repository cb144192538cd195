"""A mask folder: `images/`, `masks/<stem>.png` and `classes.txt`, whose line n names class n."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inkapp.formats.masks.decoding import Decoder
from inkapp.formats.masks.legend import CLASSES, LEGENDS, Legend, read_legend
from inkapp.formats.masks.naming import Pairs, pair_masks
from inkapp.formats.names import Folders, fold

IMAGES, MASKS = "images", "masks"


def is_mask_folder(path: Path) -> bool:
    return all(map(os.path.isdir, (path / IMAGES, path / MASKS)))


@dataclass(frozen=True)
class MaskFolder:
    """Pictures with their masks.

    Attributes:
        masks: The mask of each picture, or None if it has none.
        strays: The masks that have no picture.
    """

    legend: Legend | None
    masks: Pairs
    strays: list[Path]

    @classmethod
    def at(cls, folder: Path) -> "MaskFolder":
        """List a folder that has `images` and `masks`."""
        folders = Folders()
        images, masks = (folders.entry(folder, name) or folder / name for name in (IMAGES, MASKS))
        return cls(find_legend([masks, folder], folders), *pair_masks(images, masks))

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(list(filter(None, self.masks.values())), self.legend)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.decoder.classes


def find_legend(homes: Sequence[Path], folders: Folders) -> Legend | None:
    """Read the list of classes in the first of these folders that has one."""
    listed = next(filter(None, (folders.entry(home, *LEGENDS) for home in homes)), None)
    return read_legend(listed) if listed else None


def class_list(masks: Path, folders: Folders) -> Path | None:
    """Find `classes.txt` for a folder of masks: among them, or else in their mask folder."""
    homes = [masks, masks.parent] if fold(masks.name) == MASKS else [masks]
    return next(filter(None, (folders.entry(home, CLASSES) for home in homes)), None)


def classes_file(classes: Sequence[str]) -> bytes:
    return "".join(one_line(name) + "\n" for name in classes).encode()


def one_line(name: str) -> str:
    return " ".join(name.splitlines()).strip()
