"""Keeps out of a dataset what is not a label: suggestions, and symbols without a class."""

from dataclasses import replace

from inkapp.formats.exchange import InkLabels, Labels
from inkapp.ink.recognise.recognition import UNCLASSED
from inkapp.project.objects import InkObject
from inkapp.tasks.batch.running import Source, UnreviewedError

NOT_CLASSES = frozenset({"", UNCLASSED})
"""What a symbol is called that has only been grouped."""


def reviewed(source: Source[Labels]) -> Source[Labels]:
    """Give only what a person has accepted.

    An item that awaits review is refused whole: without its suggestions, it would teach that they
    are background.
    """
    withheld = 0

    def read() -> Labels | None:
        nonlocal withheld
        if source.in_conflict:
            raise UnreviewedError(f"{source.name} is in conflict. Settle that first.")
        if (labels := source.read()) is None:
            return None
        if not labels.accepted:
            raise UnreviewedError(f"{source.name} awaits review. Accept it first.")
        confirmed = labels.keeping(lambda each: each.is_confirmed)
        withheld = sum(not (each.is_confirmed or each.is_paper) for each in labels.objects)
        if all(each.traits.reading_confidence is None for each in confirmed.objects):
            return confirmed
        withheld += sum(each.traits.has_reading for each in confirmed.objects)
        return replace(confirmed, objects=tuple(o.without_reading() for o in confirmed.objects))

    return replace(source, read=read, withheld=lambda: withheld)


def has_class(symbol: InkObject) -> bool:
    return symbol.class_name not in NOT_CLASSES


def classed(labels: InkLabels) -> InkLabels:
    return labels.keeping(has_class)
