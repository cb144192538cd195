"""Making a page, and its disputes, of the facts that hold in a ledger."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from inkapp.geometry import GEOMETRIES, Keypoints, Shape, Skeleton
from inkapp.project import skeletons
from inkapp.project.items import Status
from inkapp.project.merging.agreement import Judge
from inkapp.project.merging.classes import ClassKeys
from inkapp.project.merging.facts import FIELDS, Fact, Facts, Label, Topic, as_json
from inkapp.project.merging.ink import Layout, has_points, in_order, joined
from inkapp.project.merging.ledger import Ledger
from inkapp.project.merging.options import Dispute, Option, disputes_among, preference
from inkapp.project.objects import State
from inkapp.project.store.shapes import geometry_text

Versions = Mapping[str, list[Option]]
"""Those of each subject, the preferred one first."""


@dataclass
class Resolution:
    """What a page should show, and what is in dispute on it."""

    shown: list[Option] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)

    @property
    def facts(self) -> Facts:
        return {each.fact: each.details for each in self.shown}

    def choose(self, options: Sequence[Option]) -> None:
        self.shown += [each for each in options[:1] if each.fact.value is not None]
        self.disputes += disputes_among(options)


def resolve(ledger: Ledger, judge: Judge, keys: ClassKeys) -> Resolution:
    """The outcome depends only on the facts, and on which of them are the user's own."""
    held = defaultdict[Topic, defaultdict[str, list[Option]]](lambda: defaultdict(list))
    for fact_id, entry in ledger.entries.items():
        if entry.holds and (fact := entry.fact):
            option = Option(fact, entry.details, (fact_id,), entry.is_own)
            held[fact.topic][fact.subject].append(_conformed(option, keys))
    for versions in held.values():
        for options in versions.values():
            options.sort(key=preference)
    made = Resolution()
    for topic in FIELDS:
        made.choose(_without_begun(held[topic][""]))
    for topic in (Topic.COLUMN, Topic.TAG, Topic.CORRECTIONS):
        made.shown += (first.covering(others) for first, *others in held[topic].values())
    objects = {subject: judge.versions(some) for subject, some in held[Topic.OBJECT].items()}
    if held[Topic.INK]:
        _choose_ink(made, ledger, held[Topic.INK], objects)
        layout = Layout(dict(enumerate(in_order(made.facts))))
        objects = {subject: [*_on_page(some, layout)] for subject, some in objects.items()}
    shown, disputes = judge.contest([o[0] for o in objects.values() if o and o[0].fact.value])
    made.shown += shown
    made.disputes += [each for some in objects.values() for each in disputes_among(some)] + disputes
    for options in _links(ledger, held[Topic.LINK], shown).values():
        made.choose(options)
    made.disputes.sort(key=lambda each: ([*Topic].index(each.topic), each.key))
    return made


def settle(ledger: Ledger, kept: Sequence[Option], dropped: Sequence[Option]) -> None:
    """Make one side of a dispute the user's own, in place of the other."""
    losers = [fact_id for each in dropped for fact_id in each.covered]
    ledger.retract(losers)
    for fact, details, covered, _ in kept:
        replaced = () if fact.id in covered else covered
        ledger.retract(replaced)
        ledger.affirm(fact.id, fact, details, (*replaced, *losers))
    _cut_to_ink(ledger, {o.fact.subject: o.fact.value for o in kept if o.fact.topic is Topic.INK})


def _cut_to_ink(ledger: Ledger, inks: Mapping[str, object]) -> None:
    """Take from the labels what is not in these strokes, or they would ask for it again."""
    for fact_id, entry in [*ledger.entries.items()] if inks else ():
        if entry.holds and entry.fact and isinstance(label := entry.fact.value, Label):
            parts = {s: getattr(inks[s], "parts", ()) for s, *_ in label.ranges if s in inks}
            ranges = [each for each in label.ranges if each[0] not in inks] + [
                (subject, max(start, part.start), min(stop, part.stop))
                for subject, start, stop in label.ranges
                for part in parts.get(subject, ())
                if start < part.stop and part.start < stop
            ]
            if not all(has_points(inks[s], a, b) for s, a, b in label.ranges if s in inks):
                ledger.retract([fact_id])
                if ranges:
                    cut = Fact(*entry.fact.key, _cut(label, as_json(joined(ranges))))
                    ledger.affirm(cut.id, cut, entry.details, [fact_id])


def _cut(label: Label, geometry: str) -> Label:
    return replace(label, geometry=geometry, curves="[]", segments="[]")


def _without_begun(options: list[Option]) -> list[Option]:
    """To have begun on an item contradicts nothing that another has decided about it."""
    begun = [o for o in options if o.fact == Fact(Topic.STATUS, "", Status.IN_PROGRESS.value)]
    decided = [each for each in options if each not in begun]
    return [decided[0].covering(begun), *decided[1:]] if decided else options


def _conformed(option: Option, keys: ClassKeys) -> Option:
    """Put keypoints in the order of their class's skeleton, which a colleague may have edited."""
    label, was = option.fact.value, option.details.skeleton
    if not (
        was
        and isinstance(label, Label)
        and issubclass(GEOMETRIES.get(label.shape, Shape), Keypoints)
    ):
        return option
    if (now := keys.skeleton_of(label.class_key)) in (was, ""):
        return option
    origins = skeletons.likely_origins(*(Skeleton.decode(json.loads(s)) for s in (was, now)))
    fields = json.loads(label.geometry)
    points = Keypoints.of(np.reshape(fields["points"], (-1, 3))).rearranged(origins)
    label = replace(label, geometry=geometry_text(fields | {"points": points.rows.tolist()}))
    return option.saying(label)._replace(details=replace(option.details, skeleton=now))


def _choose_ink(made: Resolution, ledger: Ledger, strokes: Versions, objects: Versions) -> None:
    """All the strokes in dispute make one. To label ink that another erased is to want it kept."""
    former = defaultdict[str, list[Option]](list)
    for fact_id, entry in sorted(ledger.entries.items()):
        if entry.fact and entry.fact.topic is Topic.INK and not entry.holds:
            former[entry.fact.subject].append(Option(entry.fact, entry.details, (fact_id,), False))
    labels = (o for some in objects.values() for o in some if o.fact.value and o.label.is_confirmed)
    for label in sorted(labels, key=preference):
        for subject, start, stop in label.label.ranges:
            options = strokes.get(subject, [])
            if not any(has_points(each.fact.value, start, stop) for each in options):
                whole = [o for o in former[subject] if has_points(o.fact.value, start, stop)]
                options += [each._replace(is_own=label.is_own) for each in whole[:1]]
                options.sort(key=preference)
    made.shown += [options[0] for options in strokes.values() if options[0].fact.value]
    if contested := [options for _, options in sorted(strokes.items()) if len(options) > 1]:
        mine, theirs = ([options[place] for options in contested] for place in (0, 1))
        made.disputes.append(Dispute(Topic.INK, mine, theirs))


def _on_page(options: Iterable[Option], layout: Layout) -> Iterator[Option]:
    """Cut symbols down to the ink that is shown, and leave out those that have none."""
    for option in options:
        if option.fact.value is None:
            yield option
        elif ranges := layout.ranges(layout.geometry(whole := option.label.ranges)):
            yield option if ranges == whole else option.saying(_cut(option.label, as_json(ranges)))


def _links(ledger: Ledger, links: Versions, objects: Sequence[Option]) -> Versions:
    """Lead each link to the objects that now stand for its ends, and drop it if they are gone."""
    if not links:
        return {}
    heirs = {
        fact.subject: option.fact.subject
        for option in sorted(objects, key=preference)
        for covered in option.covered
        for fact_id in (covered, *ledger.ancestors(covered))
        if (fact := ledger.entries[fact_id].fact) and option.label.state != State.REJECTED
    }
    heirs |= {subject: subject for subject in ("", *heirs.values())}
    found = defaultdict[str, dict[Fact, Option]](dict)
    for option in sorted((o for options in links.values() for o in options), key=preference):
        start, kind = option.fact.subject.split()
        if start in heirs and (end := str(option.fact.value)) in heirs:
            fact = Fact(Topic.LINK, f"{heirs[start]} {kind}", heirs[end])
            first = found[fact.subject].get(fact, option._replace(fact=fact))
            found[fact.subject][fact] = first.covering([option])
    return {subject: [*options.values()] for subject, options in found.items()}
