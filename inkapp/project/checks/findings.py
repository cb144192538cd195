"""Findings: labels that may be wrong, each with what would put it right."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, cast

from inkapp.project.edits import object_edits, symbol_edits
from inkapp.project.edits.duplicates import is_duplicate
from inkapp.project.ink_page import InkPage
from inkapp.project.objects import InkObject, Object, Origin, State
from inkapp.project.page import Page, SomePage
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import ink_of

CHECK = "check"
"""Stands as the proposer of what a check would have in place of some labels."""


class Fault(StrEnum):
    """What seems to be wrong with some labels."""

    CLASS = "class"
    DOUBLED = "doubled"
    MISSING = "missing"
    SPLIT = "split"
    MERGED = "merged"
    REGROUPED = "regrouped"
    EXTENT = "extent"


_GRAVITY = {Fault.CLASS: 1.0, Fault.DOUBLED: 0.8, Fault.EXTENT: 0.6}
_USUAL_GRAVITY = 0.7
"""A wrong class spoils two classes, and a poor extent still marks the right thing."""


@dataclass(frozen=True)
class Finding:
    """A possible mistake in one item.

    Attributes:
        confidence: From 0 to 1.
        labels: Those that are in question. Of two that are doubled, the first is the later one.
        opinion: The suggestions that would take their place. They are on no page.
    """

    fault: Fault
    confidence: float
    labels: tuple[Object, ...]
    opinion: tuple[Object, ...] = ()

    @property
    def severity(self) -> float:
        return self.confidence * _GRAVITY.get(self.fault, _USUAL_GRAVITY)

    @property
    def subject(self) -> Object:
        """The object that stands for it."""
        return (*self.labels, *self.opinion)[0]

    @property
    def reason(self) -> str:
        """Say what is wrong, in words that follow the class of its `subject`."""
        counts = Counter(f"“{each.class_name}”" for each in self.opinion)
        names = ", ".join(f"{n} of {name}" if n > 1 else name for name, n in counts.items())
        match self.fault:
            case Fault.CLASS:
                return f"Looks like {names}"
            case Fault.DOUBLED:
                return "Labelled twice"
            case Fault.MISSING:
                return "Not labelled"
            case Fault.SPLIT:
                return f"Part of one {names}"
            case Fault.MERGED:
                return f"Holds {names}"
            case Fault.REGROUPED:
                return f"Regroup as {names}"
            case Fault.EXTENT:
                return "Poor extent"

    def has_room_on(self, page: Page[Any]) -> bool:
        """Tell whether the opinion is open: the user has neither labelled it nor turned it down."""
        opinion: Any = self.opinion
        if self.fault is Fault.CLASS:
            return bool(self.labels[0].class_name != opinion[0].class_name)
        if self.fault is Fault.MISSING and page.partial:
            return False
        if isinstance(page, InkPage):
            return not ink_of(opinion).touched([*_others(page, self), *page.struck_out])
        assert isinstance(page, PicturePage)
        rivals = (*page.objects, *page.rejected)
        return self.fault is not Fault.MISSING or not is_duplicate(opinion[0], rivals, page.frame)


def suggested(each: Object) -> Object:
    return each.but(state=State.SUGGESTED, origin=Origin.MODEL, proposer=CHECK)


def take_opinion(page: SomePage, finding: Finding) -> SomePage:
    """Put a finding right. That confirms its opinion, and nothing else."""
    for each in finding.labels:
        each.traits.require_editable()
    if finding.fault is Fault.CLASS:
        return cast(SomePage, _reclassed(page, finding.labels[0], finding.opinion[0].class_name))
    if finding.fault is Fault.DOUBLED:
        return page.with_objects(each for each in page.objects if each.id != finding.subject.id)
    if finding.fault is Fault.SPLIT and isinstance(page, InkPage):  # Its texts and links join too.
        (whole,) = cast(tuple[InkObject], finding.opinion)
        return cast(
            SomePage, _reclassed(symbol_edits.group(page, whole.pieces), whole, whole.class_name)
        )
    taken = [each.confirm() for each in finding.opinion]
    if finding.labels:
        main = finding.subject
        taken[0] = taken[0].but(id=main.id, traits=main.traits, source=main.source)
    return page.with_objects(_others(page, finding)).add(taken)


def reject_opinion(page: SomePage, finding: Finding) -> SomePage:
    """Remember that what seemed to be missing is no object."""
    if isinstance(page, InkPage):
        page = page.release(ink_of(cast(Any, finding.opinion)))
    rejected: list[Any] = [each.but(state=State.REJECTED) for each in finding.opinion]
    return replace(page, rejected=(*page.rejected, *rejected))


def _reclassed(page: Page[Any], label: Any, class_name: str) -> Page[Any]:
    if isinstance(page, InkPage):
        return symbol_edits.set_class(page, label.pieces, class_name)
    return object_edits.set_class(cast(PicturePage, page), [label.id], class_name)


def _others(page: Page[Any], finding: Finding) -> list[Any]:
    ids = {each.id for each in finding.labels}
    return [each for each in page.objects if each.id not in ids]
