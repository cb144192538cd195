"""The subsets of a dataset, and the names of folders and files that stand for them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath

SUBSETS = TRAIN, VAL, TEST = "train", "val", "test"

_SPELLINGS = {
    **dict.fromkeys(("train", "training", "trainval", "trainset", "trainingset"), TRAIN),
    **dict.fromkeys(("val", "valid", "validate", "validation", "valset", "minival"), VAL),
    **dict.fromkeys(("test", "testing", "testset"), TEST),
}
_FILLERS = re.compile(
    r"(image|img|picture|photo|label|mask|ann|annotation|instance|keypoint|set|split|file)s?"
    r"|data|dataset|person|panoptic|stuff|coco|voc|dev|gt|v"
)
"""Words that may stand beside a subset's. Any other, as in "train station", makes a plain name."""


@lru_cache(maxsize=1024)
def subset_named(name: str) -> str:
    """Read a name such as `valid`, `train2017` or `instances_val`. Empty if it means no subset.

    Give a file's name without its suffix.
    """
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    telling = [word for word in words if not _FILLERS.fullmatch(word)]
    return _SPELLINGS.get(telling[0], "") if len(telling) == 1 else ""


def subsets_by_folder(folders: Iterable[PurePath]) -> dict[PurePath, str]:
    """Give each of a dataset's folders the subset that its innermost telling part names, if any.

    A lone `train` among folders such as `bus` and `car` is a class, not a subset.
    """
    listed = set(folders)
    beside = defaultdict[PurePath, set[str]](set)
    for each in {part for folder in listed for part in (folder, *folder.parents) if part.name}:
        beside[each.parent].add(subset_named(each.name))

    def subset(folder: PurePath) -> str:
        for each in (folder, *folder.parents):
            named = subset_named(each.name)
            if named and beside[each.parent] != {named, ""}:
                return named
        return ""

    return {folder: subset(folder) for folder in listed}


def without_subset(name: PurePath, subset: str) -> PurePath:
    """Leave out the folders that name the file's subset."""
    folders = (each for each in name.parent.parts if not subset or subset_named(each) != subset)
    return PurePath(*folders, name.name)
