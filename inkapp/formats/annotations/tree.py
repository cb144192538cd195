"""A dataset's folders: which hold what, and where a name inside a label file may lead."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from inkapp.formats.annotations.folder_names import names_labels, pictures_name
from inkapp.formats.files import natural_order, walk
from inkapp.formats.masks.folder import IMAGES, MASKS
from inkapp.formats.masks.legend import LEGENDS
from inkapp.formats.masks.naming import are_named_alike, masked_stems
from inkapp.formats.names import Folders, fold
from inkapp.formats.pictures import PICTURE_SUFFIXES, is_picture
from inkapp.formats.subsets import subset_named

VOC_PICTURES, VOC_BOXES = "JPEGImages", "Annotations"
VOC_CLASSES, VOC_INSTANCES = "SegmentationClass", "SegmentationObject"
PICTURE_FOLDERS = (IMAGES, VOC_PICTURES, "imgs", "img", "image", "img_dir")
_MASK_FOLDERS = (
    *(MASKS, "mask", "labels", "label", "annotations", "annotation", "ann_dir"),
    *("gt", "ground_truth", "groundtruth", "segmentations", "segmentation"),
)
"""All but the first hold masks only if they hold no other label files."""

REVIEW_FILE = "inkapp-review.json"
LABEL_SUFFIXES = (".json", ".txt", ".xml", ".yaml", ".yml", ".names", ".labels")
"""Those of all the files that readers open, other than pictures and masks."""

_LABEL_FOLDERS = ("annotations", "annotation", "labels", "label", "json", "jsons", "xml", "xmls")
_VOC_MASKS = (fold(VOC_CLASSES), fold(VOC_INSTANCES))
_PICTURE_NAMES = frozenset(map(fold, PICTURE_FOLDERS))
_NOTES = re.compile(r"(readme|licen[cs]e|credit|list|train|val|test)[a-z]*\.txt")
_LOSSLESS = (".png", ".tif", ".tiff", ".bmp", ".gif")


class Tree(Folders):
    """The folder or file that is searched, and the folders beside it that belong with it.

    Attributes:
        top: The folder, or that of the file. It is absolute.
        file: The one file that is asked about, if it is not the whole folder.
        elsewhere: Lists further pictures, for labels that were written apart from theirs.
    """

    def __init__(
        self,
        path: Path,
        elsewhere: Callable[[], Iterable[Path]] = tuple,
        enters: Callable[[Path], bool] = bool,
    ) -> None:
        super().__init__()
        self.file = None if path.is_dir() else path
        self.top, self.elsewhere = path.parent if self.file else path, elsewhere
        homes = [self.top, self.dataset_of(self.top), self.entry(self.top.parent, *PICTURE_FOLDERS)]
        self._homes = [home for home in homes if home]
        self._folders: dict[tuple[Path, str], Path | None] = {}
        self._untaken: dict[str, list[tuple[str, str]]] = {
            suffix: [] for suffix in (*LABEL_SUFFIXES, *PICTURE_SUFFIXES)
        }
        for parent, names in [(str(self.top), [path.name])] if self.file else walk(path, enters):
            for name in names:
                if (suffix := name[name.rfind(".") :].lower()) in self._untaken:
                    self._untaken[suffix].append((parent, name))

    def files(self, *suffixes: str) -> list[Path]:
        """List the files that no format has taken, in their natural order."""
        files = (Path(*each) for suffix in suffixes for each in self._untaken[suffix])
        return sorted(files, key=natural_order)

    def take(self, suffix: str, wanted: Callable[[Path], bool]) -> list[Path]:
        """List the wanted files, and keep them from the formats that come later."""
        taken, left = [], []
        for each in self._untaken[suffix]:
            if wanted(file := Path(*each)):
                taken.append(file)
            else:
                left.append(each)
        self._untaken[suffix] = left
        return sorted(taken, key=natural_order)

    @cached_property
    def pictured_folders(self) -> set[Path]:
        """The folders that hold pictures or masks. There are none if one file is asked about."""
        parents = {parent for suffix in PICTURE_SUFFIXES for parent, _ in self._untaken[suffix]}
        return set() if self.file else set(map(Path, parents))

    def sole_picture_folder(self, dataset: Path, subset: str = "") -> Path | None:
        """Return the one folder with all of a subset's pictures, or of a dataset that has none."""
        return self._sole_picture_folders.get((dataset, subset))

    @cached_property
    def _sole_picture_folders(self) -> dict[tuple[Path, str], Path | None]:
        sole: dict[tuple[Path, str], Path | None] = {}
        for folder in filterfalse(mask_home, self.pictured_folders):
            subset = ""
            for each in (folder, *folder.parents)[: len(folder.parts) - len(self.top.parts) + 1]:
                sole[each, subset] = None if (each, subset) in sole else folder
                if subset:
                    sole[each, ""] = None
                subset = subset or subset_named(each.name)
        return sole

    def mask_homes(self, *more: Path) -> list[Path]:
        """List the folders of masks that lie beside one of pictures. `more` may hold masks too."""
        homes = filter(None, map(mask_home, self.pictured_folders.union(more)))
        return sorted({each for each in homes if each.parent.is_relative_to(self.top)})

    def masks_among_pictures(self) -> list[Path]:
        """List the files such as `a_mask.png` that lie beside their pictures."""
        files = (each for suffix in PICTURE_SUFFIXES for each in self._untaken[suffix])
        named = (Path(parent, name) for parent, name in files if masked_stems(name))
        return sorted(filter(_is_beside_its_picture, named), key=natural_order)

    def datasets(self, files: Iterable[Path]) -> Iterable[list[Path]]:
        """Group label files by their datasets' folders."""
        groups: dict[Path, list[Path]] = {}
        for file in files:
            groups.setdefault(self.dataset_of(file.parent), []).append(file)
        return groups.values()

    @staticmethod
    def dataset_of(folder: Path) -> Path:
        """Step out of a folder such as `annotations` or `labels/train`."""
        named = (each for each in (folder, folder.parent) if fold(each.name) in _LABEL_FOLDERS)
        return next((each.parent for each in named), folder)

    def named(self, name: str, bases: Sequence[Path]) -> Path | None:
        """Find the picture that a label file names, from any of the bases, but only in the tree.

        A name that leads nowhere may be from another machine, so its ever shorter tails are tried.
        """
        parts = (unquote(name) if "://" in name else name).replace("\\", "/").split("/")
        for start in range(max(len(parts) - 32, 0), len(parts)):
            way = "/".join(parts[start:-1]) or "."
            for base in bases:
                folder = self._folder(base, way)
                if folder and (found := self.entry(folder, parts[-1])) and is_picture(found):
                    return found
        return None

    def picture_folders(self, labels: Path) -> list[Path]:
        """List where the pictures of a folder of label files may be, the likeliest first."""
        dataset = self.dataset_of(labels)
        below = "/".join(labels.relative_to(dataset).parts[1:]) or "."
        pictures = (self.entry(each, *PICTURE_FOLDERS) for each in (dataset, dataset.parent))
        folders = [labels]
        for each in filter(None, pictures):
            folders += filter(None, (self._folder(each, below), self._folder(each, ".")))
        for each in (labels, labels.parent):
            if each.parent.is_relative_to(self.top) and (twin := pictures_beside(each)):
                folders.append(twin / labels.relative_to(each))
        sole = filter(None, [self.sole_picture_folder(dataset)])
        return list(dict.fromkeys([*folders, dataset, *sole]))

    def pictured(self, label_file: Path, name: str, bases: Sequence[Path]) -> Path | None:
        """Find the picture of a file that labels one: by the name in it, or else by its stem."""
        named = self.named(name, bases)
        if named and fold(named.stem) == fold(label_file.stem):
            return named
        # Files that were renamed together still give the old name, which another may now have.
        by_stem = (self.picture(base, label_file.stem) for base in bases)
        return next(by_stem) or named or next(filter(None, by_stem), None)

    def _folder(self, base: Path, way: str) -> Path | None:
        if (base, way) not in self._folders:
            self._folders[base, way] = self._descend(Path(os.path.normpath(base / way)))
        return self._folders[base, way]

    def _descend(self, target: Path) -> Path | None:
        for home in self._homes:
            depth = len(home.parts)
            if list(map(fold, target.parts[:depth])) == list(map(fold, home.parts)):
                folder: Path | None = home
                for part in target.parts[depth:]:
                    folder = folder and self.entry(folder, part)
                return folder
        return None


def common_root(pictures: Iterable[Path], dataset: Path) -> Path:
    """Return the dataset's folder of pictures if that holds all, or else a folder that does."""
    folders = {picture.parent for picture in pictures} or {dataset}
    common = Path(os.path.commonpath(list(folders)))
    root = Path(os.path.commonpath([common, dataset]))
    below = common.relative_to(root).parts
    return root / below[0] if below and fold(below[0]) in _PICTURE_NAMES else root


def name_in_dataset(picture: Path, dataset: Path) -> str:
    """Name a picture from its set's folder, without the folders for pictures and subsets."""
    folders = picture.parent.relative_to(os.path.commonpath([picture.parent, dataset])).parts
    own = (each for each in folders if fold(each) not in _PICTURE_NAMES and not subset_named(each))
    return "/".join([*own, picture.name])


def is_label_folder(name: str) -> bool:
    return names_labels(name) or fold(name).startswith(_VOC_MASKS)


def pictures_beside(labels: Path) -> Path | None:
    """Find the folder of pictures that is named like a folder of labels."""
    if not names_labels(labels.name):
        return None
    name = pictures_name(labels.name, _listing(labels.parent).folders)
    return labels.parent / name if name else None


def is_voc_masks(folder: Path) -> bool:
    return fold(folder.name).startswith(_VOC_MASKS)


def is_mask(path: Path) -> bool:
    """Tell whether a picture file is a label image of some dataset, without opening it."""
    return is_picture(path) and bool(
        mask_home(path.absolute().parent)
        or _is_beside_its_picture(path)
        or _is_panoptic(path.parent)
    )


def mask_home(folder: Path) -> Path | None:
    """If a folder holds masks, return it or the one above it that lies beside their pictures."""
    for each, name in _telling_folders(folder):
        beside = _listing(each.parent).names
        if name in _PICTURE_NAMES:
            if MASKS in beside:
                return None
        elif beside & _PICTURE_NAMES and (name in _MASK_FOLDERS or is_voc_masks(each)):
            if name == MASKS or is_voc_masks(each) or _holds_only_masks(each, folder):
                return each
        elif _looks_like_masks(each, folder) and _holds_only_masks(each, folder):
            return each
    return None


def _looks_like_masks(home: Path, folder: Path) -> bool:
    """Under less usual names, masks are lossless, and named like pictures beside or around them."""
    own, twin = _listing(folder), pictures_beside(home)
    is_among = fold(home.name) in _MASK_FOLDERS and REVIEW_FILE not in own.names
    if not (own.has_lossless and (twin or is_among)):
        return False
    pictures = _listing((twin or home.parent) / folder.relative_to(home))
    return are_named_alike(pictures.picture_stems, own.picture_stems)


def _is_panoptic(folder: Path) -> bool:
    """COCO's pictures of segment ids lie in a folder that is named like their index."""
    name = fold(folder.name)
    return name.startswith("panoptic") and f"{name}.json" in _listing(folder.parent).names


def _holds_only_masks(home: Path, folder: Path) -> bool:
    """A folder such as `labels` may as well hold pictures, with or without label files."""
    names = (home.parent.name, *folder.relative_to(home).parts)
    has_labels = _listing(home).has_labels or _listing(folder).has_labels
    return not has_labels and _PICTURE_NAMES.isdisjoint(map(fold, names))


def _is_beside_its_picture(path: Path) -> bool:
    return any(
        fold(stem) in _listing(path.parent).picture_stems for stem in masked_stems(path.name)
    )


@lru_cache(maxsize=1024)
def _telling_folders(folder: Path) -> list[tuple[Path, str]]:
    """List the folders down to this one whose names matter, from the outside in."""
    names = ((each, fold(each.name)) for each in (*reversed(folder.parents), folder))
    return [
        (each, name) for each, name in names if name in _PICTURE_NAMES or is_label_folder(each.name)
    ]


class _Listing(NamedTuple):
    """What a folder holds.

    Attributes:
        names: All of them, folded.
        has_labels: Whether any is a label file, other than a list or a note.
        folders: The names of its subfolders, as they are spelled.
    """

    names: frozenset[str] = frozenset()
    picture_stems: frozenset[str] = frozenset()
    has_labels: bool = False
    has_lossless: bool = False
    folders: frozenset[str] = frozenset()


def _listing(folder: Path) -> _Listing:
    try:
        return _listing_at(folder, folder.stat().st_mtime_ns)
    except OSError:
        return _Listing()


@lru_cache(maxsize=64)
def _listing_at(folder: Path, changed: int) -> _Listing:
    entries = list(os.scandir(folder))
    names = frozenset(fold(each.name) for each in entries)
    pictures = (name for name in names if name.endswith(tuple(PICTURE_SUFFIXES)))
    others = (name for name in names - {*LEGENDS, REVIEW_FILE} if not _NOTES.fullmatch(name))
    has_labels = any(name.endswith(LABEL_SUFFIXES) and name[0] != "." for name in others)
    stems = frozenset(name.rpartition(".")[0] for name in pictures)
    has_lossless = any(name.endswith(_LOSSLESS) for name in names)
    folders = frozenset(each.name for each in entries if each.is_dir())
    return _Listing(names, stems, has_labels, has_lossless, folders)
