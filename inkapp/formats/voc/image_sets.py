"""Pascal VOC's `ImageSets`: for each task, a list of the pictures in each subset."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from inkapp.formats.annotations import reading
from inkapp.formats.annotations.tree import Tree
from inkapp.formats.files import find_files
from inkapp.formats.masks.folder import classes_file
from inkapp.formats.names import fold
from inkapp.formats.pictures import is_picture
from inkapp.formats.subsets import TEST, TRAIN, subset_named
from inkapp.formats.writer import Place

_FOLDER, _MAIN, _SEGMENTATION, _BOTH = "ImageSets", "Main", "Segmentation", "trainval"


def read_subsets(tree: Tree, dataset: Path) -> dict[str, str]:
    """Return the subset of each folded name. `trainval` yields to the others, and all to `Main`."""
    folder = tree.entry(dataset, _FOLDER)
    files = find_files(folder, lambda file: file.suffix.lower() == ".txt") if folder else []
    files.sort(key=lambda f: (_BOTH not in fold(f.stem), fold(f.parent.name) == fold(_MAIN)))
    subsets: dict[str, str] = {}
    for file in files:
        if subset := subset_named(file.stem):
            with reading.naming(file):
                lines = reading.read_limited(file, 64).decode("utf-8-sig").splitlines()
            subsets |= dict.fromkeys(map(_name_in, lines), subset)
    return subsets


def subset_of(picture: Path, subsets: Mapping[str, str]) -> str:
    """A list names a picture by its stem, after any folders that it has below `JPEGImages`."""
    parts = fold(picture.with_suffix("").as_posix()).split("/")
    names = ("/".join(parts[start:]) for start in range(len(parts)))
    return next(filter(None, map(subsets.get, names)), "")


def list_files(places: Iterable[tuple[Place, bool]]) -> dict[str, bytes]:
    """Make the lists, from each picture's place and whether it has masks."""
    lists: dict[str, list[str]] = {}
    for place, segmented in places:
        subset = place.subset or TRAIN
        for task in [_MAIN, _SEGMENTATION] if segmented else [_MAIN]:
            for name in [subset] if subset == TEST else [subset, _BOTH]:
                lists.setdefault(f"{_FOLDER}/{task}/{name}.txt", []).append(str(place.stem))
    return {name: classes_file(stems) for name, stems in lists.items()}


def _name_in(line: str) -> str:
    name = fold(line.strip().strip('"').replace("\\", "/"))
    return name.rpartition(".")[0] if is_picture(Path(name)) else name
