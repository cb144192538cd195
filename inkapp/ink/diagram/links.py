"""Which nodes each connector joins and what each text describes, around what the user fixed."""

from collections.abc import Mapping
from dataclasses import dataclass

from inkapp.ink.diagram.parts import Diagram, Link, LinkKind, Role
from inkapp.ink.diagram.shafts import Shaft
from inkapp.ink.diagram.survey import End, Survey, survey

_ENDS = (LinkKind.SOURCE, LinkKind.TARGET)

_Links = Mapping[tuple[int, LinkKind], int | None]


@dataclass(frozen=True, eq=False)
class Structure:
    """A solved diagram.

    Attributes:
        unit: The size of a typical node.
        links: The other end of each link, by its symbol and kind.
        shafts: By connector, from its source to its target.
    """

    unit: float
    links: _Links
    shafts: Mapping[int, Shaft]


def find_links(diagram: Diagram) -> tuple[Link, ...]:
    """Return each connector's source and target, and what each text describes, in symbol order.

    The user's links are kept, except any that the symbols' present roles make meaningless.
    """
    return tuple(Link(*key, other) for key, other in sorted(find_structure(diagram).links.items()))


def find_structure(diagram: Diagram) -> Structure:
    roles = tuple(map(diagram.role_of, range(len(diagram.drawing.symbols))))
    seen = survey(diagram.drawing, roles)
    fixed = {(link.symbol, link.kind): link.other for link in diagram.links if _fits(link, roles)}
    drawn = _follow(seen.ends, {})
    turned = {symbol for symbol in seen.shafts if _is_turned(symbol, drawn, fixed)}
    ends = {s: (b, a) if s in turned else (a, b) for s, (a, b) in seen.ends.items()}
    shafts = {s: shaft.turned() if s in turned else shaft for s, shaft in seen.shafts.items()}
    return Structure(seen.unit, {**_texts(seen), **fixed, **_follow(ends, fixed)}, shafts)


def _fits(link: Link, roles: tuple[Role, ...]) -> bool:
    other = Role.NODE if link.other is None else roles[link.other]
    if link.kind == LinkKind.DESCRIBES:
        return roles[link.symbol] == Role.TEXT and other != Role.TEXT
    return roles[link.symbol] == Role.CONNECTOR and other == Role.NODE


def _texts(seen: Survey) -> _Links:
    return {(text, LinkKind.DESCRIBES): other for text, other in seen.described.items()}


def _is_turned(symbol: int, drawn: _Links, fixed: _Links) -> bool:
    """Tell whether more of the nodes that the user chose lie at the opposite end than at theirs."""
    votes = 0
    for kind, opposite in (_ENDS, _ENDS[::-1]):
        if (node := fixed.get((symbol, kind))) is not None:
            votes += (node == drawn[symbol, opposite]) - (node == drawn[symbol, kind])
    return votes > 0


def _follow(ends: Mapping[int, tuple[End, End]], fixed: _Links) -> _Links:
    """Find each end's node. A connector that runs into another shares its source or target."""
    found = {key: node for key, node in fixed.items() if key[1] in _ENDS}
    for side, kind in enumerate(_ENDS):
        for start in ends:
            chain: dict[int, None] = {}
            symbol = start
            while (symbol, kind) not in found and symbol not in chain:
                chain[symbol] = None
                junction = ends[symbol][side].junction
                symbol = symbol if junction is None else junction
            node = found.get((symbol, kind), ends[symbol][side].node)
            found.update({(each, kind): node for each in chain})
    return found
