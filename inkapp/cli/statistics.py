"""What `stats` prints: tables for people, or JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from inkapp.cli.terminal import aligned, cell
from inkapp.project.items import Kind
from inkapp.project.records import Corrected
from inkapp.tasks.batch.running import listed_names
from inkapp.tasks.statistics import wording
from inkapp.tasks.statistics.census import ORIGIN_MEANINGS, Census
from inkapp.tasks.statistics.datasets import Overview
from inkapp.tasks.statistics.groups import Duplicates

MOST_LISTED = 20
"""Of the groups of duplicates, and of the latest days. JSON has them all."""

_QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95}


def as_json(found: Overview) -> str:
    """`classes` counts labels alone. Nothing is listed with a count of 0."""
    census, classes = found.statistics.census, found.statistics.classes
    subsets = {
        subset: {
            "items": count,
            "classes": {each.name: each.labels[subset] for each in classes if each.labels[subset]},
        }
        for subset, count in census.subsets.items()
        if subset
    }
    days = _by_day(found.statistics.corrections)
    groups = found.duplicates
    return json.dumps(
        {
            "items": census.items.total(),
            "objects": census.labels.total(),
            "classes": {each.name: each.labels.total() for each in classes if each.labels},
            "suggestions": {each.name: each.suggestions for each in classes if each.suggestions},
            "unused_classes": [each.name for each in classes if not each.labels],
            "statuses": +census.statuses,
            "subsets": subsets,
            "origins": census.origins,
            "authors": {name: count for name, count in census.authors.items() if name},
            "sizes": {
                kind: [each._asdict() for each in census.size_bins(kind) if each.labels]
                for kind in _sized(census)
            },
            "corrections": [{"day": d, "items": n, "corrections": c} for d, n, c in days],
            "duplicates": None if groups is None else [*map(_group, groups)],
            "notes": found.notes,
            "failed": len(found.problems),
        }
    )


def as_lines(found: Overview) -> Iterator[str]:
    census = found.statistics.census
    yield f"{wording.headline(census)}."
    yield from found.notes
    subsets = [*census.subsets] if any(census.subsets) else []
    by_subset = [each or wording.NO_SUBSET for each in subsets]
    statuses = (
        [status, count, *(census.items[each, status] for each in subsets)]
        for status, count in (+census.statuses).items()
    )
    yield from _table(["status", "items", *by_subset], statuses)
    suggested = ["suggestions"] * bool(census.suggestions)
    classes = (
        [name, labels.total(), *(labels[each] for each in subsets), *[others] * len(suggested)]
        for name, labels, others in found.statistics.classes
    )
    yield from _table(["class", "labels", *by_subset, *suggested], classes)
    origins = ([ORIGIN_MEANINGS[origin], n] for origin, n in census.origins.most_common())
    yield from _table(["origin", "labels"], origins)
    if any(census.authors):
        authors = ([name or wording.NO_AUTHOR, n] for name, n in census.authors.most_common())
        yield from _table(["author", "labels"], authors)
    sizes = (
        [wording.SIZE_UNITS[kind]]
        + [wording.size(census.size_quantile(kind, share)) for share in _QUANTILES.values()]
        for kind in _sized(census)
    )
    yield from _table(["longer side, about", *_QUANTILES], sizes)
    days = _by_day(found.statistics.corrections)[-MOST_LISTED:]
    rows = ([day, items, total, f"{total / items:.1f}"] for day, items, total in days)
    yield from _table(["day", "accepted", "corrections", "per item"], rows)
    if found.duplicates is not None:
        yield from _duplicates(found.duplicates)


def _duplicates(groups: Sequence[Duplicates]) -> Iterator[str]:
    yield ""
    yield f"Duplicates: {wording.duplicates_summary(groups)}."
    for group in groups[:MOST_LISTED]:
        subsets = f", in {' and '.join(group.subsets)}" * group.leaks
        names = listed_names([each.name for each in group.members])
        yield f"  {wording.likeness(group)}{subsets}: {names}"
    if len(groups) > MOST_LISTED:
        yield f"And {len(groups) - MOST_LISTED:,} more, which --json lists."


def _group(group: Duplicates) -> dict[str, object]:
    names = [each.name for each in group.members]
    return {"items": names, "equal": group.is_equal, "subsets": group.subsets}


def _sized(census: Census) -> list[Kind]:
    return sorted({kind for kind, _ in census.sizes})


def _by_day(corrections: Iterable[Corrected]) -> list[tuple[str, int, int]]:
    items, totals = Counter[str](), Counter[str]()
    for day, count in corrections:
        items[day] += 1
        totals[day] += count
    return [(day, items[day], totals[day]) for day in sorted(items)]


def _table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    if cells := [
        [cell(each) if isinstance(each, int) else str(each) for each in row] for row in rows
    ]:
        yield ""
        yield from aligned([heading, *cells])
