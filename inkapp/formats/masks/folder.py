"""A mask folder: `images/`, `masks/<stem>.png` and `classes.txt`, whose line n names class n."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inkapp.arrays import Ints
from inkapp.errors import InkappError
from inkapp.formats.files import read_bytes
from inkapp.formats.masks.png import MOST_CLASSES, read_ids, read_mask, survey
from inkapp.formats.names import Folders, fold, pair
from inkapp.formats.pictures import PICTURE_SUFFIXES

IMAGES, MASKS, CLASSES = "images", "masks", "classes.txt"


def is_mask_folder(path: Path) -> bool:
    return all(map(os.path.isdir, (path / IMAGES, path / MASKS)))


@dataclass(frozen=True)
class MaskFolder:
    """A folder of pictures with their masks. Open one with `at`.

    Attributes:
        masks: The mask of each picture, or None if it has none.
        strays: The masks that have no picture.
    """

    classes: tuple[str, ...]
    masks: dict[Path, Path | None]
    strays: list[Path]
    _read: Callable[[Path], Ints] = read_ids

    @classmethod
    def at(cls, folder: Path) -> "MaskFolder":
        """List the folder. Without a list of classes, its masks are read to find them."""
        folders = Folders()
        images, labels = (folders.entry(folder, name) or folder / name for name in (IMAGES, MASKS))
        masks, strays = pair(images, labels, ".png", *sorted(PICTURE_SUFFIXES - {".png"}))
        if listed := class_list(labels, folders):
            return cls(read_classes(listed), masks, strays)
        two_tone, highest = _survey([mask for mask in masks.values() if mask])
        if two_tone:
            return cls(("background", "object"), masks, strays, read_mask)
        return cls(tuple(map(str, range(highest + 1))), masks, strays)

    def ids(self, mask: Path) -> Ints:
        """Return (h, w) positions in `classes`, with -1 where unlabelled."""
        ids = self._read(mask)
        if ids.max() >= len(self.classes):
            raise InkappError(
                f"{mask} holds the id {ids.max()}, but the folder's classes end at "
                f"{len(self.classes) - 1}. Correct the mask, or add lines to {CLASSES}."
            )
        return ids


def class_list(masks: Path, folders: Folders) -> Path | None:
    """Find the list of classes for a folder of masks: among them, or else in their mask folder."""
    homes = [masks, masks.parent] if fold(masks.name) == MASKS else [masks]
    return next(filter(None, (folders.entry(home, CLASSES) for home in homes)), None)


def read_classes(path: Path, most: int = MOST_CLASSES) -> tuple[str, ...]:
    """A blank line stands for a class that is named by its number."""
    try:
        lines = read_bytes(path).decode("utf-8-sig").rstrip().splitlines()
    except UnicodeDecodeError as error:
        raise InkappError(f"{path} is not UTF-8 text. Save it again in that encoding.") from error
    if not 0 < len(lines) <= most:
        raise InkappError(f"{path} names {len(lines)} classes. Give it 1 to {most:,}, one a line.")
    return tuple(line.strip() or str(number) for number, line in enumerate(lines))


def classes_file(classes: Sequence[str]) -> bytes:
    return "".join(one_line(name) + "\n" for name in classes).encode()


def one_line(name: str) -> str:
    return " ".join(name.splitlines()).strip()


def _survey(masks: Sequence[Path]) -> tuple[bool, int]:
    """Tell whether all masks are black and white, and their highest id. Bad ones fail later."""
    two_tone, highest = True, 0
    for mask in masks:
        with suppress(InkappError):
            is_two_tone, its_highest = survey(mask)
            two_tone, highest = two_tone and is_two_tone, max(highest, its_highest)
    return two_tone, min(highest, MOST_CLASSES - 1)
