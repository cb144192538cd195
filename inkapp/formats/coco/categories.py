"""COCO's categories, read as classes and written from them."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from inkapp.formats.annotations import reading
from inkapp.formats.coco.document import COCO, Entry, changes, id_key
from inkapp.formats.coco.shapes import KEYPOINTS
from inkapp.formats.masks import legend
from inkapp.geometry import Skeleton
from inkapp.project.class_geometry import REGION
from inkapp.project.class_list import ClassList

_EDGES, _PARENT = "skeleton", "supercategory"
_STUFF_IDS = range(92, 184)
_STUFF_PARENTS = {
    *("building", "ceiling", "floor", "food-stuff", "furniture-stuff", "ground", "other", "plant"),
    *("raw-material", "sky", "solid", "structural", "textile", "wall", "water", "window"),
}


def identity(category: Entry) -> tuple[str, str]:
    """Tell a category from those of the other files of its dataset."""
    return id_key(category["id"]), reading.class_name_of(category["name"])


def is_background(category: Entry) -> bool:
    key, name = identity(category)
    return key == "0" and legend.is_background(name)


def class_names(categories: Sequence[Entry], used: Collection[tuple[str, str]]) -> dict[str, str]:
    """Name the classes by id, in that order.

    Unless it is `used`, a background is no class, nor is the parent that Roboflow gives the others.
    """

    def is_parent(category: Entry) -> bool:
        is_top = identity(category)[0] == "0" or category.get(_PARENT) == "none"
        return is_top and any(
            each.get(_PARENT) == category["name"] for each in categories if each is not category
        )

    names = dict(
        identity(each)
        for each in sorted(categories, key=_place)
        if identity(each) in used or not (is_background(each) or is_parent(each))
    )
    return dict(zip(names, reading.distinct(names.values()), strict=True))


def class_list(
    names: Mapping[str, str],
    categories: Iterable[Entry],
    apart: Iterable[Entry],
    counts: Mapping[str, int],
) -> ClassList:
    """`apart` are those of a file of keypoints. `counts` are the most points of each id."""
    own = {id_key(each["id"]): each for each in categories}
    others = {id_key(each["id"]): each for each in apart}
    sources, skeletons = {}, {}
    for key, name in names.items():
        source = {"category": own[key], "name": name}
        if added := changes(own[key], others.get(key, {})):
            source["apart"] = added
        sources[name] = {COCO: source}
        if skeleton := _skeleton({**own[key], **added}):
            skeletons[name] = skeleton
        elif key in counts:
            skeletons[name] = Skeleton.numbered(counts[key])
    regions = {name: REGION for key, name in names.items() if _is_stuff(own[key])}
    return ClassList(names.values(), skeletons=skeletons, sources=sources, geometries=regions)


def source_of(classes: ClassList, name: str) -> Entry:
    source: Entry = classes.sources.get(name, {}).get(COCO, {})
    return source


def has_keypoints_apart(classes: ClassList, name: str) -> bool:
    """Tell whether a class's keypoints came in a file of their own, and so go back only there."""
    return KEYPOINTS in source_of(classes, name).get("apart", ())


def category(classes: ClassList, name: str, number: Any) -> tuple[Entry, Entry | None]:
    """Describe a class for the file of instances, and with a skeleton, for that of keypoints."""
    source = source_of(classes, name)
    given = source.get("category", {"id": number, "name": name, _PARENT: ""})
    entry = {**given, "id": number} | ({} if source.get("name") == name else {"name": name})
    if not (skeleton := classes.skeletons.get(name)):
        return entry, None
    posed = entry | source.get("apart", {}) | {"id": number, "name": entry["name"]}
    is_as_given = _skeleton(posed) == skeleton
    if not is_as_given:
        edges = [[start + 1, end + 1] for start, end in skeleton.edges]
        posed |= {KEYPOINTS: list(skeleton.names), _EDGES: edges}
    stays = is_as_given or has_keypoints_apart(classes, name)
    return entry if stays else posed, {_EDGES: []} | posed


def _is_stuff(category: Entry) -> bool:
    """Panoptic files say so. COCO-Stuff's own categories are known by their ids and parents."""
    if "isthing" in category:
        return not category["isthing"]
    return _place(category) in _STUFF_IDS and str(category.get(_PARENT)) in _STUFF_PARENTS


def _place(category: Entry) -> float:
    """Ids that are not numbers come last, in the order in which they are listed."""
    key = id_key(category["id"])
    return int(key) if key.removeprefix("-").isdecimal() else math.inf


def _skeleton(category: Entry) -> Skeleton | None:
    """Edges count from 1, unless one names point 0. Those to points that it lacks are left out."""
    names = category.get(KEYPOINTS)
    if not (names and isinstance(names, list)):
        return None
    edges = [[*map(int, edge)] for edge in category.get(_EDGES) or () if len(edge) == 2]
    first = 0 if any(0 in edge for edge in edges) else 1
    ends = ((start - first, end - first) for start, end in edges)
    kept = (edge for edge in ends if all(0 <= end < len(names) for end in edge))
    return Skeleton(tuple(map(reading.text_of, names)), tuple(kept))
