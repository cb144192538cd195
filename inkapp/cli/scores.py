"""What `evaluate` prints: a table for people, or JSON."""

import json
import math
from collections.abc import Iterator, Mapping

from inkapp.cli.terminal import aligned, cell
from inkapp.image.objects.measures import Evaluation
from inkapp.models.measures import Measures
from inkapp.tasks.batch.running import Report

_HEADINGS = {
    "true": "true",
    "found": "found",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "precision75": "precision75",
    "recall75": "recall75",
    "f1_75": "F1_75",
    "ap": "AP",
    "ap50": "AP50",
    "ap75": "AP75",
}
"""The figures of a detector that the table shows, by their keys in JSON."""


def as_json(measures: Measures, report: Report) -> str:
    """A share of nothing is null. The figures of a detector's boxes are also at the top level."""
    fields: dict[str, object] = {
        name: tally.share if tally.total else None for name, tally in measures.tallies.items()
    }
    if measures.matches:
        fields |= _figures(measures.matches.boxes)
        for shapes, evaluation in measures.matches.evaluations.items():
            fields[shapes] = {**_figures(evaluation), "classes": _by_class(evaluation)}
    else:
        fields["counts"] = {name: vars(tally) for name, tally in measures.tallies.items()}
    skipped = {
        "left_out": report.left_out,
        "unreviewed": report.unreviewed + report.disputed,
        "failed": len(report.problems),
    }
    return json.dumps(fields | skipped)


def as_lines(measures: Measures) -> Iterator[str]:
    if not measures.matches:
        for name, tally in measures.tallies.items():
            share = f"{tally.share:.2%}" if tally.total else "-"
            yield f"{name:<9}{share:>8}  {tally.right} of {tally.total}"
        return
    for shapes, evaluation in measures.matches.evaluations.items():
        classes = ((f"  {name}", figures) for name, figures in _by_class(evaluation).items())
        named = [("all", _figures(evaluation)), *classes]
        rows = [[shapes, *_HEADINGS.values()]]
        rows += ([name, *(cell(figures[key]) for key in _HEADINGS)] for name, figures in named)
        yield ""
        yield from aligned(rows)


def _by_class(evaluation: Evaluation) -> dict[str, Mapping[str, float | None]]:
    return {name: _figures(evaluation.only([name])) for name in evaluation.classes}


def _figures(evaluation: Evaluation) -> dict[str, float | None]:
    loose, strict = evaluation.counts(0.5), evaluation.counts(0.75)
    figures = {
        "precision": loose.precision,
        "recall": loose.recall,
        "f1": loose.f1,
        "precision75": strict.precision,
        "recall75": strict.recall,
        "f1_75": strict.f1,
        "ap": evaluation.average_precision(),
        "ap50": evaluation.average_precision(0.5),
        "ap75": evaluation.average_precision(0.75),
        **loose._asdict(),
    }
    return {key: None if math.isnan(value) else value for key, value in figures.items()}
