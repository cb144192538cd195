"""Offering the next likeliest reading of some ink, each time that it is asked."""

from collections.abc import Sequence

from inkapp.errors import InkappError
from inkapp.ink.recognise.constraints import UserInput
from inkapp.ink.recognise.readings import next_readings
from inkapp.ink.strokes import Piece
from inkapp.progress import Progress
from inkapp.project.ink_page import InkPage, without
from inkapp.project.models import ModelRole
from inkapp.project.objects import InkObject
from inkapp.project.page import Request
from inkapp.project.pieces import InkSet, ink_of
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.recognise import as_given, as_suggestion
from inkapp.proposers.table import READING

Reading = tuple[InkObject, ...]


class ReadAgain(Proposer[InkPage]):
    """The proposer of other classes and groupings for the suggestions on the request's `ink`.

    While a reading is on the page as it was offered, the next takes its place. The last is the
    model's own, and then they start over.
    """

    _readings: Sequence[Reading] = ()

    def propose(self, page: InkPage, request: Request, progress: Progress) -> Proposal:
        ink = InkSet(Piece(*each) for each in request.arguments["ink"])
        held = {(each.id, each.pieces) for each in page.objects if not each.is_confirmed}
        for place, reading in enumerate(self._readings):
            if ink.touched(reading) and held >= {(each.id, each.pieces) for each in reading}:
                return self._offer((place + 1) % len(self._readings), reading)
        shown = ink.touched(page.suggested)
        self._readings = self._read(page, shown, progress)
        return self._offer(0, shown)

    def _read(self, page: InkPage, shown: Sequence[InkObject], progress: Progress) -> list[Reading]:
        """List the readings that differ from what shows, and then that."""
        if not shown:
            raise InkappError("No suggestion is selected. Select a symbol with a dashed outline.")
        ids, model = {each.id for each in shown}, self.session.resources.models[ModelRole.SYMBOLS]
        fixed = tuple(as_given(each) for each in page.objects if each.id not in ids)
        given = UserInput(page.corrections, fixed)
        found = next_readings(model.get(), page.strokes, given, ink_of(shown).pieces, progress)
        offers = (tuple(as_suggestion(s).but(proposer=READING) for s in each) for each in found)
        readings = [without(each, ink_of(page.struck_out)) for each in offers]
        if not (others := [each for each in readings if _content(each) != _content(shown)]):
            raise InkappError("The model has no other reading. Give the ink a class, or group it.")
        return [*others, tuple(shown)]

    def _offer(self, place: int, earlier: Sequence[InkObject]) -> Proposal:
        reading, others = self._readings[place], len(self._readings) - 1
        names = " + ".join(f"“{each.class_name}”" for each in reading if each.class_name)
        remark = f"Other reading {place + 1} of {others}" if place < others else "The first reading"
        remark += f": {names}." if names else "."
        return Proposal(reading, replaces={each.id for each in earlier}, remark=remark)


def _content(symbols: Sequence[InkObject]) -> set[tuple[str, tuple[Piece, ...]]]:
    return {(each.class_name, each.pieces) for each in symbols}
