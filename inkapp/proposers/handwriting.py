"""Grouping handwriting into words or lines, when the user asks."""

from collections.abc import Sequence

from inkapp.errors import InkappError
from inkapp.ink.diagram.parts import Role
from inkapp.ink.handwriting.notes import find_notes, find_writing
from inkapp.ink.handwriting.style import Unit
from inkapp.ink.handwriting.words import Group, grouped
from inkapp.ink.recognise.recognition import DOUBTFUL
from inkapp.ink.strokes import Stroke, merge_pieces
from inkapp.progress import Progress
from inkapp.project.ink_page import InkPage
from inkapp.project.models import ModelRole
from inkapp.project.objects import NO_CLASS, InkObject, Origin
from inkapp.project.page import Request
from inkapp.project.pieces import InkSet, Pieces, ink_of, whole_strokes
from inkapp.proposers.proposer import Proposal, Proposer


class GroupWriting(Proposer[InkPage]):
    """The proposer of words or lines, by its name, in the argument `selection` or else the page.

    Labels and rejected ink are left as they are.
    """

    def propose(self, page: InkPage, request: Request, progress: Progress) -> Proposal:
        unit, selection = Unit(request.proposer), request.arguments["selection"]
        settled = InkSet((*ink_of((*page.confirmed, *page.struck_out)).pieces, *page.paper.pieces))
        if not (ink := settled.outside(selection or whole_strokes(page.strokes))):
            raise InkappError("All this ink is confirmed or rejected. Select some suggestions.")
        lines = [] if selection else find_notes(_strokes(page, ink))
        if not lines:
            ink = ink if selection else _without_drawing(page, ink)
            lines = find_writing(_strokes(page, ink)) if ink else []
        if not lines:
            raise InkappError("No handwriting stands out here. Select some, and try again.")
        objects = self._objects(page, ink, grouped(lines, unit))
        return Proposal(objects, remark=f"{unit.capitalize()} found: {len(objects):,}.")

    def _objects(self, page: InkPage, ink: Pieces, groups: Sequence[Group]) -> list[InkObject]:
        """A class that the user gave to any ink of a group is kept."""
        usual = self._text_class(page)
        classed = [each for each in page.suggested if each.is_classed_by_user]
        objects = []
        for strokes, sure in groups:
            pieces = merge_pieces([ink[each] for each in strokes])
            given = InkSet(pieces).touched(classed)
            name, confidence = (given[0].class_name, 1.0) if given else (usual, sure * bool(usual))
            objects.append(InkObject(name, pieces, origin=Origin.MODEL, confidence=confidence))
        return objects

    def _text_class(self, page: InkPage) -> str:
        model = self.session.resources.models[ModelRole.SYMBOLS].get()
        if model.notes and not model.only_groups:
            return str(model.notes.class_name)
        return next((name for name, role in page.roles.items() if role is Role.TEXT), NO_CLASS)


def _strokes(page: InkPage, ink: Pieces) -> list[Stroke]:
    return [Stroke(piece.points(page.strokes)) for piece in ink]


def _without_drawing(page: InkPage, ink: Pieces) -> Pieces:
    """Spare what is surely something other than text."""
    sure = (each for each in page.suggested if each.confidence >= DOUBTFUL)
    return ink_of(each for each in sure if page.role_of(each) is not Role.TEXT).outside(ink)
