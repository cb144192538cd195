"""Reading what some objects say, on a drawing or a picture."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

from inkapp.errors import InkappError
from inkapp.image.labelled import Rgb
from inkapp.image.words import recogniser
from inkapp.image.words.ctc import Transcript
from inkapp.image.words.patches import Patch
from inkapp.image.words.reader import read
from inkapp.ink.handwriting.patches import text_patches
from inkapp.progress import Progress
from inkapp.project.edits.word_edits import content_of
from inkapp.project.ink_page import InkPage
from inkapp.project.page import Page, Request
from inkapp.proposers.proposer import Proposal, Proposer
from inkapp.proposers.session import Session


class Transcribe(Proposer[Page[Any]]):
    """The proposer of words for the argument `objects`, which may well be confirmed.

    It adds no object. The `detail` of its proposal has a `Transcript` for each of their ids.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._known: dict[Hashable, Transcript] = {}

    def propose(self, page: Page[Any], request: Request, progress: Progress) -> Proposal:
        objects = request.arguments["objects"]
        if new := [each for each in objects if content_of(page, each) not in self._known]:
            model, confirmed = recogniser.load(progress), self.session.project.search.words()
            found = read(model, self._patches(page, new), confirmed, progress)
            self._known.update(zip((content_of(page, each) for each in new), found, strict=True))
        return Proposal(
            (), detail={each.id: self._known[content_of(page, each)] for each in objects}
        )

    def _patches(self, page: Page[Any], objects: Sequence[Any]) -> list[Patch]:
        if isinstance(page, InkPage):
            return text_patches(page.strokes, [each.pieces for each in objects], self._photograph())
        return [Patch.of_shape(self.session.rgb, each.shape) for each in objects]

    def _photograph(self) -> Rgb | None:
        """A tracing whose picture is missing can still be read from its strokes."""
        if (picture := self.session.project.item(self.session.item).traced_from) is not None:
            with suppress(InkappError):
                return self.session.resources.pixels(picture)
        return None
