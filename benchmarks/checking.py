"""How soon spoiled labels are shown: `python -m benchmarks.checking [METHOD...] [DATASET...]`.

A method is `unlikeness`, `check` or `faults`. SEEDS in the environment sets the runs of `check`.
The settings were checked on `train`, and on every other file of `maths` and `coco`.
"""

import os
import sys
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.figures import DATA, show
from inkapp.geometry import Box
from inkapp.project.checks.findings import Fault
from inkapp.project.items import Kind
from inkapp.project.project import Project
from inkapp.tasks.checking.cross_validation import check_labels
from inkapp.tasks.importing import import_into
from inkapp.tasks.unlikeness import unlikeness

WRONG, SHOWN, TARGET = 0.05, 0.10, 90
SEEDS = {"unlikeness": 10, "check": int(os.environ.get("SEEDS", 3))}
DATASETS = {
    "circuits val": ["circuits/val"],
    "circuits both": ["circuits/train", "circuits/val"],
    "blood val": ["objects/blood/val"],
    "blood both": ["objects/blood/train", "objects/blood/val"],
    "maths": ["maths"],
    "coco": ["coco"],
}
FOR_TUNING = {"circuits train": ["circuits/train"], "blood train": ["objects/blood/train"]}


@contextmanager
def imported(folders):
    with TemporaryDirectory() as scratch:
        os.environ["INKAPP_CACHE"] = f"{scratch}/.cache"
        with Project(Path(scratch)) as project:
            import_into(project, [DATA / each for each in folders])
            yield project


def labels_of(project):
    items = [each.item for kind in Kind for each in project.records.accepted(kind)]
    return [(item, each) for item in items for each in project.any_page(item).confirmed]


@contextmanager
def spoiled(project, changes):
    """Replace labels, given by item and id, each by a list of others, and undo that afterwards."""
    items = {item for item, _ in changes}
    for item in items:
        page = project.any_page(item)
        objects = (new for old in page.objects for new in changes.get((item, old.id), [old]))
        project.save("Spoil", page.with_objects(objects))
    yield
    for _ in items:
        project.undo()


def wrong_classes(labels, random):
    names = sorted({each.class_name for _, each in labels})
    changes = {}
    for index in random.choice(len(labels), round(WRONG * len(labels)), replace=False):
        item, each = labels[index]
        other = random.choice([name for name in names if name != each.class_name])
        changes[item, each.id] = [each.but(class_name=str(other))]
    return changes


def by_unlikeness(project, labels):
    keys = [(item, each.id) for item, each in labels]
    return [keys[n] for n in np.argsort(-unlikeness(project, *np.array(keys).T))]


def by_check(project, labels):
    check_labels(project, project.item(labels[0][0]).kind)
    return [(each.item, each.finding.subject.id) for each in project.checks.open()]


def classes(name, project, method):
    labels, shares, times = labels_of(project), [], []
    for seed in range(SEEDS[method]):
        changes = wrong_classes(labels, np.random.default_rng(seed))
        with spoiled(project, changes):
            start = time.process_time()
            order = (by_check if method == "check" else by_unlikeness)(project, labels)
            times.append(time.process_time() - start)
        shares.append(
            100 * len(changes.keys() & order[: round(SHOWN * len(labels))]) / len(changes)
        )
    least = TARGET if name.startswith(("circuits", "blood")) else None
    show(f"{name}, {method}: wrong among the first 10%", np.mean(shares), "%", least=least)
    show(f"{name}, {method}: the same, worst seed", min(shares), "%")
    show(f"{name}, {method}: CPU time for {len(labels):,} labels, at first", times[0], "s")
    if method == "unlikeness":
        show(f"{name}, {method}: CPU time once cached", min(times), "s")


def spoil_symbol(fault, each, following):
    """Return what takes the place of a symbol, or None if it cannot have this fault."""
    if fault is Fault.SPLIT and len(each.pieces) > 1:
        return [each.but(pieces=each.pieces[:1]), each.copy().but(pieces=each.pieces[1:])]
    if fault is Fault.MERGED:
        return [each.but(pieces=tuple(sorted(each.pieces + following.pieces)))]
    return None


def spoil_box(fault, each, following):
    (low, high), both = each.shape.bounds.corners, each.shape.bounds | following.shape.bounds
    if fault is Fault.DOUBLED:
        return [each, each.copy().but(shape=each.shape.moved(*(high - low) / 30))]
    if fault is Fault.EXTENT:
        return [each.but(shape=Box(np.array([low, low + 0.6 * (high - low)])))]
    if fault is Fault.MERGED and not each.shape.bounds.gap(following.shape.bounds):
        return (
            [each.but(shape=Box(both.corners))] if each.class_name == following.class_name else None
        )
    return None


def other_faults(name, project):
    """Give each item one fault, and count those in which the check names it at that label."""
    labels, random, changes, made = defaultdict(list), np.random.default_rng(0), {}, {}
    for item, each in labels_of(project):
        labels[item].append(each)
    kind = project.item(next(iter(labels))).kind
    is_ink = kind is Kind.INK
    faults = [
        Fault.MISSING,
        Fault.MERGED,
        *([Fault.SPLIT] if is_ink else [Fault.DOUBLED, Fault.EXTENT]),
    ]
    for number, (item, own) in enumerate(labels.items()):
        fault = faults[number % len(faults)]
        for index in random.permutation(len(own) - 1):
            each, following = own[index : index + 2]
            spoil = spoil_symbol if is_ink else spoil_box
            if (new := [] if fault is Fault.MISSING else spoil(fault, each, following)) is not None:
                changes[item, each.id], made[item] = new, (fault, each)
                if fault is Fault.MERGED:
                    changes[item, following.id] = []
                break
    with spoiled(project, changes):
        check_labels(project, kind)
        findings = project.checks.open()
    found = {e.item for e in findings if e.item in made and names_it(e.finding, *made[e.item])}
    totals = Counter(fault for fault, _ in made.values())
    for fault, total in totals.items():
        count = sum(made[item][0] is fault for item in found)
        show(f"{name}: {fault} found, of {total}", 100 * count / total, "%")
    others = len(findings) - len(found)
    show(f"{name}: other findings for 100 labels", 100 * others / len(labels_of(project)), "")


def names_it(finding, fault, label):
    if finding.fault is not fault:
        return False
    if fault is not Fault.MISSING:
        return label.id in {each.id for each in finding.labels}
    if hasattr(label, "pieces"):
        return any(a.overlap(b) for a in label.pieces for b in finding.subject.pieces)
    return label.shape.bounds.iou(finding.subject.shape.bounds) >= 0.5


def main():
    methods = [each for each in (*SEEDS, "faults") if each in sys.argv] or [*SEEDS, "faults"]
    known = DATASETS | FOR_TUNING
    for name in [each for each in known if each in sys.argv] or DATASETS:
        with imported(known[name]) as project:
            for method in methods:
                if method in SEEDS:
                    classes(name, project, method)
                elif name.startswith(("circuits", "blood")):
                    other_faults(name, project)


if __name__ == "__main__":
    main()
