"""Recognising a page of notes: its handwriting by geometry, and any other ink by the network."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from inkapp.arrays import Bools, Ints
from inkapp.inference.graphs import components
from inkapp.ink.corrections import HasClass, Together
from inkapp.ink.graph.features import corners
from inkapp.ink.graph.neighbours import InkGraph
from inkapp.ink.graph.polylines import Polylines
from inkapp.ink.handwriting.lines import split_by
from inkapp.ink.handwriting.notes import find_jotting, find_notes, find_writing
from inkapp.ink.handwriting.style import NoteStyle
from inkapp.ink.handwriting.words import Group, grouped
from inkapp.ink.recognise.constraints import UserInput, constrain, piece_boundaries
from inkapp.ink.recognise.large_pages import Solver, StitchedRecognition, stroke_links
from inkapp.ink.recognise.lookalikes import Lookalikes
from inkapp.ink.recognise.recognition import UNCLASSED, Recognition
from inkapp.ink.strokes import Stroke, Symbol, merge_pieces


class NotePage:
    """A page with the words or lines of its notes, which corrections do not change."""

    def __init__(self, strokes: tuple[Stroke, ...], style: NoteStyle, solve: Solver) -> None:
        self.strokes, self._class_name = strokes, style.class_name
        lines = find_notes(strokes)
        if not lines:
            lines = find_writing(strokes) if style.everywhere else self._jotting(solve)
        self._groups = grouped(lines, style.unit)

    def recognise(self, given: UserInput, solve: Solver) -> Recognition:
        """Leave the ink that is not notes to `solve`, as a page of its own."""
        if not (groups := self._groups and self._untied(given)):
            return solve(self.strokes, given)
        is_note = _marked(len(self.strokes), groups)
        found = StitchedRecognition(len(self.strokes))

        def add(part: Ints, solver: Solver) -> None:
            numbers = {stroke: index for index, stroke in enumerate(part.tolist())}
            own = tuple(self.strokes[each] for each in numbers)
            found.add_tile(solver(own, given.about(numbers)), part, part)

        notes = np.flatnonzero(is_note)
        own = [each._replace(strokes=np.searchsorted(notes, each.strokes)) for each in groups]
        add(notes, lambda strokes, said: _corrected(strokes, own, self._class_name, said))
        if not is_note.all():
            add(np.flatnonzero(~is_note), solve)
        return found.recognition()

    def _jotting(self, solve: Solver) -> list[list[Group]]:
        """Take a few words for notes only if the network sees nothing but text in them."""
        if self._class_name == UNCLASSED or not (lines := find_jotting(self.strokes)):
            return []
        seen = {each.class_name for each in solve(self.strokes, UserInput()).symbols}
        return lines if seen == {self._class_name} else []

    def _untied(self, given: UserInput) -> list[Group]:
        """Leave out the groups that the user has joined to other ink."""
        together = stroke_links(c for c in given.corrections if isinstance(c, Together))
        within = _chained(each.strokes for each in self._groups)
        tie = components(len(self.strokes), np.vstack([together, within]))
        drawn = set(tie[~_marked(len(self.strokes), self._groups)].tolist())
        return [each for each in self._groups if tie[each.strokes[0]] not in drawn]


def _corrected(
    strokes: tuple[Stroke, ...], groups: Sequence[Group], class_name: str, given: UserInput
) -> Recognition:
    """Take the groups as the oldest corrections, so that all the user's own prevail."""
    ink, said = Polylines.of(strokes), [*given.corrections, *given.confirmed]
    graph = InkGraph.of(ink, piece_boundaries(ink, said))
    nodes, wholes = tuple(ink.pieces(graph.starts)), tuple(ink.pieces(ink.first[:-1]))
    named = (each.class_name for each in said if isinstance(each, HasClass | Symbol))
    classes = list(dict.fromkeys(named))
    assumed = [Together(tuple(wholes[each] for each in group.strokes)) for group in groups]
    units = constrain(graph, [*assumed, *given.corrections], given.confirmed, classes)
    sure = np.empty(len(strokes))
    for group in groups:
        sure[group.strokes] = group.confidence
    sure = sure[ink.stroke_at(graph.starts)]
    members = split_by(units.unit)
    symbols = tuple(
        Symbol(
            class_name if label < 0 else classes[label],
            merge_pieces([nodes[each] for each in own]),
            float(sure[own].min()),
        )
        for own, label, is_closed in zip(members, units.label, units.closed, strict=True)
        if not is_closed
    )
    edges = _chained(members)
    fragments = ink.pieces(np.union1d(ink.first[:-1], corners(ink)))
    if class_name == UNCLASSED:  # Words look too much alike to overrule a class.
        symbols = Lookalikes(strokes, ()).spread(symbols, given)
    return Recognition(symbols, True, fragments, nodes, edges, sure[edges[:, 0]])


def _marked(count: int, groups: Sequence[Group]) -> Bools:
    return np.isin(np.arange(count), np.concatenate([each.strokes for each in groups]))


def _chained(sets: Iterable[Ints]) -> Ints:
    """Return (k, 2) pairs that connect the members of each set."""
    return np.array([pair for each in sets for pair in pairwise(each)], np.int64).reshape(-1, 2)
