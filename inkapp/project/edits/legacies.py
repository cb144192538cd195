"""When a symbol is regrouped or cut, its attributes and links go with most of its ink."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from inkapp.ink.strokes import Symbol, merge_pieces
from inkapp.project.objects import TRANSCRIPTION, Origin, Traits
from inkapp.project.page import FixedLink, InkObject, InkPage, without
from inkapp.project.pieces import InkSet, point_count


def pass_on(page: InkPage, torn: Iterable[tuple[InkObject, Sequence[Symbol]]]) -> InkPage:
    """Find an heir for each symbol that an edit tore, among the symbols that it made of its ink.

    Only a confirmed symbol can hold attributes and links, so an heir is confirmed.
    """
    linked = {end for link in page.links for end in (link.symbol, link.other) if end}
    forebears: defaultdict[Symbol, list[InkObject]] = defaultdict(list)
    for symbol, outcomes in torn:
        if symbol.traits.attributes or symbol.id in linked:
            own = InkSet(symbol.pieces)
            heir = max(outcomes, key=lambda each: point_count(own.inside(each.pieces)))
            forebears[Symbol(heir.class_name, merge_pieces(heir.pieces))].append(symbol)
    for heir, symbols in forebears.items():
        page = _inherit(page, heir, symbols)
    return page


def _inherit(page: InkPage, outcome: Symbol, forebears: Sequence[InkObject]) -> InkPage:
    """Where several forebears disagree, the largest wins."""
    ranked = sorted(forebears, key=lambda each: point_count(each.pieces))
    ink, ids = InkSet(outcome.pieces), {each.id for each in ranked if each.id}
    fresh = InkObject(outcome.class_name, outcome.pieces, origin=Origin.USER)
    standing = next(iter(ink.touched(page.confirmed)), fresh)
    heir = replace(standing, id=ranked[-1].id, traits=_merged(ranked))
    others = (
        replace(each, id=None, traits=Traits()) if each.id in ids else each
        for each in page.confirmed
        if each is not standing
    )
    links = {}
    for symbol, kind, other in sorted(page.links, key=lambda link: link.symbol == heir.id):
        if heir.id:
            symbol, other = heir.id if symbol in ids else symbol, heir.id if other in ids else other
        if symbol != other:
            links[symbol, kind] = FixedLink(symbol, kind, other)
    return replace(
        page,
        confirmed=(*others, heir),
        suggested=without(page.suggested, ink),
        links=tuple(links.values()),
    )


def _merged(ranked: Sequence[InkObject]) -> Traits:
    """Transcriptions are joined in the order of drawing."""
    attributes = dict(pair for each in ranked for pair in each.traits.attributes)
    texts = (each.traits.transcription for each in sorted(ranked, key=lambda s: min(s.pieces)))
    traits = Traits(attributes=tuple(attributes.items()))
    return traits.with_attribute(TRANSCRIPTION, " ".join(filter(None, texts)))
