"""The fields with which COCO files describe the diagram in a photograph.

A category's `supercategory` may be its role. A connector may have `waypoints`, and the ids of its
`source` and `target`. A text may have `words`, each with a `bbox`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from inkapp.arrays import Floats
from inkapp.errors import InkappError
from inkapp.formats.coco.document import COCO, Entry, id_key
from inkapp.formats.exchange import PictureLabels
from inkapp.geometry import Bounds
from inkapp.ink.diagram.parts import Role, default_role
from inkapp.ink.tracing.boxes import BoxedSymbol
from inkapp.project.class_list import ClassList
from inkapp.project.objects import PictureObject

_ROLES = {role.value: role for role in Role}


def stated_roles(classes: ClassList) -> dict[str, Role]:
    """Return the roles that a dataset's classes are given, in a project or in their categories."""
    parents = {
        name: str(source.get(COCO, {}).get("category", {}).get("supercategory")).strip().casefold()
        for name, source in classes.sources.items()
    }
    return {name: _ROLES[each] for name, each in parents.items() if each in _ROLES} | {
        **classes.roles
    }


def boxed_symbols(labels: PictureLabels, roles: Mapping[str, Role]) -> list[BoxedSymbol]:
    """Take objects of any format. A route or words are dropped if their box has left them."""
    objects = [each for each in labels.objects if not each.traits.is_crowd]
    entries = [each.source.get(COCO, {}).get("annotation", {}) for each in objects]
    places = {id_key(each["id"]): index for index, each in enumerate(entries) if "id" in each}
    return [
        _boxed(each, entry, labels.frame, roles, places)
        for each, entry in zip(objects, entries, strict=True)
    ]


def _boxed(
    each: PictureObject,
    entry: Entry,
    frame: Bounds,
    roles: Mapping[str, Role],
    places: Mapping[str, int],
) -> BoxedSymbol:
    exact = each.shape.exact_box(frame)
    box = np.ravel(each.shape.bounds if exact is None else exact).astype(float)
    try:
        waypoints = _numbers(entry.get("waypoints"), 2)
        words = _numbers([word["bbox"] for word in entry.get("words") or ()], 4)
    except (KeyError, TypeError, ValueError) as error:
        raise InkappError(
            f"Annotation {entry.get('id')} has waypoints that are not pairs of numbers, or words "
            "without a bbox. Mend or remove them."
        ) from error
    words[:, 2:] += words[:, :2]
    return BoxedSymbol(
        each.class_name,
        roles.get(each.class_name) or default_role(each.class_name),
        box,
        waypoints if _fills(waypoints, box) else waypoints[:0],
        words if _fills(words.reshape(-1, 2), box) else words[:0],
        *(places.get(id_key(entry.get(end))) for end in ("source", "target")),
    )


def _numbers(listed: Any, width: int) -> Floats:
    numbers = np.array(listed or (), float).reshape(-1, width)
    return np.asarray(np.asarray_chkfinite(numbers))


def _fills(points: Floats, box: Floats) -> bool:
    """Tell whether the middle of some points is in a box."""
    if not len(points):
        return False
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    return bool((box[:2] <= middle).all() and (middle <= box[2:]).all())
