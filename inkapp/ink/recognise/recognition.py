"""What the recogniser answers. Importing this loads no compiled code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from inkapp.arrays import Floats, Ints
from inkapp.ink.strokes import Piece, Symbol

DOUBTFUL = 0.9
"""A suggestion with less confidence than this deserves a look."""

UNCLASSED = "symbol"
"""The one class of the prior, which only groups."""


@dataclass(frozen=True, eq=False)
class Recognition:
    """The most probable symbols of a page, and the graph that they were found on.

    Attributes:
        symbols: Suggestions that cover all the ink outside the confirmed symbols.
        exact: False if the corrections were too entangled for the junction tree. They all hold
            even so, but a more probable answer may exist.
        fragments: The near-straight pieces of every stroke, in order.
        nodes: The graph's nodes: runs of fragments with no plausible cut between them.
        edges: (m, 2) indices into `nodes`.
        joined: (m,) the probability that an edge's two ends are in one symbol.
        class_chances: For each class, its probability at each node. A tiled page has none.
    """

    symbols: tuple[Symbol, ...]
    exact: bool
    fragments: Sequence[Piece]
    nodes: Sequence[Piece]
    edges: Ints
    joined: Floats
    class_chances: Mapping[str, Floats] = field(default_factory=dict)
