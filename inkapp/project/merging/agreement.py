"""Telling which of several people's objects are one, and which contradict each other."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from msgspec.structs import replace

from inkapp.geometry import Bounds, Keypoints
from inkapp.project.matching import LEAST_IOU, shape_ious
from inkapp.project.merging.blobs import Blobs
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import Label, Topic
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.options import Dispute, Option, preference
from inkapp.project.objects import State

SAME_CORRECTION = 0.9
"""The IoU at which two people's corrections of one label agree."""

SAME_OBJECT = 0.3
"""Below `LEAST_IOU` but from this, two labels of a class are rival outlines of one object."""

KEYPOINT_REACH = 0.05
"""Keypoints agree within this share of their object's longer side."""

_BLANK = {"curves": ("[]", "[]"), "hidden": False, "locked": False}


class Judge:
    """The comparer of one item's objects."""

    def __init__(self, ledger: Ledger, blobs: Blobs, keys: ClassKeys, frame: Bounds) -> None:
        self._ledger, self._keys, self._frame = ledger, keys, frame
        self._shape = cache(blobs.shape)
        self._ious: dict[tuple[Label, Label], float] = {}

    def versions(self, options: Sequence[Option]) -> list[Option]:
        """Reduce the versions of one object to those that really differ, the preferred first."""
        if len(options) == 1:
            return [*options]
        guesses = [o for o in options if o.fact.value and o.label.state == State.SUGGESTED]
        if not (said := [each for each in options if each not in guesses]):
            return [guesses[0].covering(guesses)]
        labels = [each for each in said if each.fact.value and each.label.is_confirmed]
        refusals = [each for each in said if each.fact.value and not each.label.is_confirmed]
        base = self._common_ancestor(labels) if len(labels) > 1 else None
        if base:
            labels = self._blended(labels, base)
        distinct = self._folded(labels, SAME_CORRECTION if base else LEAST_IOU)
        if removals := [*refusals, *(each for each in said if not each.fact.value)]:
            is_own = any(each.is_own for each in removals)
            distinct.append(removals[0].covering(removals)._replace(is_own=is_own))
        first, *rest = sorted(distinct, key=preference)
        return [first.covering(guesses), *rest]

    def contest(self, options: Sequence[Option]) -> tuple[list[Option], list[Dispute]]:
        """Choose among different objects those to show, and return them with their disputes."""
        ordered = sorted(options, key=lambda o: (o.label.state == State.SUGGESTED, preference(o)))
        is_ink = bool(ordered) and ordered[0].label.shape == "ink"
        groups = _sharing_ink(ordered) if is_ink else self._overlapping(ordered)
        excludes = _share_ink if is_ink else lambda *_: True
        shown, disputes = list[Option](), list[Dispute]()
        for group in groups:
            if len(group) == 1:
                shown += group
                continue
            kept, rest = _compatible(self._folded(group, LEAST_IOU), excludes)
            for guess in [each for each in rest if each.label.state == State.SUGGESTED]:
                rest.remove(guess)
                place = next(at for at, each in enumerate(kept) if excludes(each, guess))
                kept[place] = kept[place].covering([guess])
            shown += kept
            while rest:
                theirs, rest = _compatible(rest, excludes)
                mine = [each for each in kept if any(excludes(each, other) for other in theirs)]
                disputes.append(Dispute(Topic.OBJECT, mine, theirs))
        return shown, disputes

    def _common_ancestor(self, options: Sequence[Option]) -> Label | None:
        first, *others = ([*self._ledger.ancestors(each.covered[0])] for each in options)
        for each in first:
            fact = self._ledger.entries[each].fact
            if fact and isinstance(fact.value, Label) and all(each in line for line in others):
                return fact.value if fact.value.is_confirmed else None
        return None

    def _fields(self, label: Label) -> dict[str, Any]:
        """Split a label into what can be changed apart. Attributes are JSON, as 1 equals True."""
        attributes = json.loads(label.attributes).items()
        return {
            "state": label.state,
            "class": self._keys.name_of(label.class_key),
            "shape": (label.shape, label.geometry, label.blob),
            "curves": (label.curves, label.segments),
            "hidden": label.hidden,
            "locked": label.locked,
            **{f".{name}": json.dumps(value) for name, value in attributes},
        }

    def _blended(self, options: Sequence[Option], base: Label | None) -> list[Option]:
        """Give each version the changes of the others, in the fields that it left alone."""
        old = self._fields(base) if base else _BLANK
        each_one = [self._fields(each.label) for each in options]
        classes = {self._keys.name_of(o.label.class_key): o.label.class_key for o in options}
        changes = {
            name: fields.get(name)
            for fields in reversed(each_one)
            for name in {*fields, *old}
            if fields.get(name) != old.get(name)
        }
        blends = []
        for option, own in zip(options, each_one, strict=True):
            new = own | {n: value for n, value in changes.items() if own.get(n) == old.get(n)}
            attributes = {n[1:]: json.loads(v) for n, v in new.items() if n[0] == "." and v}
            is_reclassed = new["class"] != own["class"]
            (shape, geometry, blob), (curves, segments) = new["shape"], new["curves"]
            label = Label(
                new["state"],
                classes[new["class"]] if is_reclassed else option.label.class_key,
                *(shape, geometry, blob, curves, segments),
                attributes=json.dumps(attributes, sort_keys=True),
                hidden=new["hidden"],
                locked=new["locked"],
            )
            blends.append(option.saying(label))
        return blends

    def _folded(self, options: Sequence[Option], least: float) -> list[Option]:
        """Let each stand for the later ones that agree with it, and take what only they say."""
        kept: list[Option] = []
        for option in options:
            for place, first in enumerate(kept):
                if self._agree(first.label, option.label, least):
                    if _traits(first.label) != _traits(option.label):
                        first = self._blended([first, option], None)[0]
                    kept[place] = first.covering([option])
                    break
            else:
                kept.append(option)
        return kept

    def _agree(self, first: Label, second: Label, least: float) -> bool:
        names = {self._keys.name_of(each.class_key) for each in (first, second)}
        if len(names) > 1 or (first.state, first.shape) != (second.state, second.shape):
            return False
        if first.attributes != second.attributes:
            ours, theirs = self._fields(first), self._fields(second)
            if any(theirs.get(name, v) != v for name, v in ours.items() if name[0] == "."):
                return False
        if (first.geometry, first.blob) == (second.geometry, second.blob):
            return True
        if first.shape == "ink":
            return False
        own, other = self._shape(first), self._shape(second)
        if isinstance(own, Keypoints) and isinstance(other, Keypoints):
            reach = KEYPOINT_REACH * max(own.bounds.shape)
            if [*own.visibility] != [*other.visibility] or not np.allclose(
                own.points, other.points, rtol=0, atol=reach, equal_nan=True
            ):
                return False
        iou = self._ious.get((first, second)) or shape_ious([own], [other], self._frame)[0, 0]
        return bool(iou >= least)

    def _overlapping(self, options: Sequence[Option]) -> Iterator[list[Option]]:
        """Group objects that no one person had side by side, the likeliest pairs first."""
        company, subjects = self._ledger.company, {each.fact.subject for each in options}
        if any(map(subjects.issubset, company)):
            return ([each] for each in options)
        pages = [{page for page in company if each.fact.subject in page} for each in options]
        strangers = {
            (a, b) for a, b in combinations(range(len(options)), 2) if pages[a].isdisjoint(pages[b])
        }
        groups = {place: [place] for place in range(len(options))}
        for *_, first, second in sorted(self._pairs(options, strangers)):
            own, other = groups[first], groups[second]
            if all((min(a, b), max(a, b)) in strangers for a in own for b in other):
                groups |= dict.fromkeys(both := sorted(own + other), both)
        return ([options[at] for at in group] for key, group in groups.items() if group[0] == key)

    def _pairs(
        self, options: Sequence[Option], strangers: set[tuple[int, int]]
    ) -> Iterator[tuple[bool, bool, float, int, int]]:
        if not strangers:
            return
        places = sorted({place for pair in strangers for place in pair})
        shapes = [self._shape(options[place].label) for place in places]
        ious = shape_ious(shapes, shapes, self._frame)
        for row, column in np.argwhere(np.triu(ious, 1) >= SAME_OBJECT).tolist():
            pair, iou = (places[row], places[column]), float(ious[row, column])
            first, second = (options[place].label for place in pair)
            self._ious[first, second] = iou
            differ = self._keys.name_of(first.class_key) != self._keys.name_of(second.class_key)
            states = {first.state, second.state}
            if State.REJECTED in states:  # It stands beside any label, and only drops its like.
                is_one = State.CONFIRMED not in states and self._agree(
                    first, replace(second, state=first.state), LEAST_IOU
                )
            else:
                is_one = iou >= LEAST_IOU or (not differ and states == {State.CONFIRMED})
            if is_one and pair in strangers and shapes[row].dimension == shapes[column].dimension:
                yield State.SUGGESTED in states, differ, -iou, *pair


def _traits(label: Label) -> object:
    return label.attributes, label.curves, label.hidden, label.locked


def _compatible(
    options: Sequence[Option], excludes: Callable[[Option, Option], bool]
) -> tuple[list[Option], list[Option]]:
    """Take each that fits with those taken before it. Return them, and the rest."""
    kept, rest = list[Option](), list[Option]()
    for option in options:
        (rest if any(excludes(each, option) for each in kept) else kept).append(option)
    return kept, rest


def _is_refused_fit(label: Label) -> bool:
    return label.state == State.REJECTED and label.curves != "[]" and label.segments == "[]"


def _share_ink(first: Option, second: Option) -> bool:
    return any(
        stroke == other and start < end and begin < stop
        for stroke, start, stop in first.label.ranges
        for other, begin, end in second.label.ranges
    )


def _sharing_ink(options: Sequence[Option]) -> Iterator[list[Option]]:
    """Group the symbols that are joined by shared ink. A rejected fit claims none."""
    users = defaultdict[str, list[int]](list)
    groups = {place: [place] for place in range(len(options))}
    for place, option in enumerate(options):
        for stroke in () if _is_refused_fit(option.label) else {r[0] for r in option.label.ranges}:
            for other in users[stroke]:
                if groups[other] is not groups[place] and _share_ink(options[other], option):
                    groups |= dict.fromkeys(both := sorted(groups[other] + groups[place]), both)
            users[stroke].append(place)
    return ([options[at] for at in group] for key, group in groups.items() if group[0] == key)
