"""What `check` prints: a line for each finding, or JSON."""

import json
from collections.abc import Iterator

from inkapp.project.checks.findings import Finding
from inkapp.project.objects import InkObject, Object, PictureObject
from inkapp.tasks.batch.running import counted
from inkapp.tasks.checking.datasets import Checked

MOST_LISTED = 50
"""JSON has them all."""


def as_json(checked: Checked) -> str:
    findings = [
        {
            "item": name,
            "fault": each.fault,
            "severity": round(each.severity, 3),
            "labels": list(map(_described, each.labels)),
            "opinion": list(map(_described, each.opinion)),
        }
        for name, each in checked.findings
    ]
    return json.dumps({"items": checked.report.done, "findings": findings})


def as_lines(checked: Checked) -> Iterator[str]:
    report, findings = checked
    items, mistakes = counted(report.done, report.noun), counted(len(findings), "possible mistake")
    yield f"Checked {items}: {mistakes}."
    yield from (_line(*each) for each in findings[:MOST_LISTED])
    if len(findings) > MOST_LISTED:
        yield f"And {len(findings) - MOST_LISTED:,} more, which --json lists."


def _line(name: str, finding: Finding) -> str:
    subject = finding.subject
    ((key, numbers),) = _place(subject).items()
    place = f"{key} {' '.join(map(str, numbers))}"
    return f"{finding.severity:.2f}  {name}: {subject.class_name}, {place}: {finding.reason}"


def _described(each: Object) -> dict[str, object]:
    return {"class": each.class_name, **_place(each)}


def _place(each: Object) -> dict[str, list[int]]:
    if isinstance(each, InkObject):
        return {"strokes": sorted({int(piece.stroke) for piece in each.pieces})}
    assert isinstance(each, PictureObject)
    return {"box": list(map(int, each.shape.bounds))}
