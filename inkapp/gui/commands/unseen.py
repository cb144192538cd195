"""What keeps input from passing judgement on suggestions that the user has not been shown."""

from collections.abc import Iterable
from typing import Any

from inkapp.errors import InkappError
from inkapp.gui.commands.table import with_keys
from inkapp.project.ink_page import InkPage
from inkapp.project.page import PREDICT, Page, Request
from inkapp.project.picture_page import PicturePage
from inkapp.project.pieces import InkSet, ink_of
from inkapp.proposers.comparison import unseen
from inkapp.tasks.batch.running import counted


def awaits_model(page: Page[Any]) -> bool:
    """Tell whether the models are about to label something that shows no suggestion yet."""
    if not page.needs_suggestion or page.question != Request(PREDICT):
        return False
    if isinstance(page, InkPage):
        corrected = (piece for each in page.corrections for piece in each.pieces)
        return bool(InkSet(corrected).outside(ink_of(page.proposed).outside(page.loose_ink)))
    return isinstance(page, PicturePage) and not (page.proposed or page.has_work)


def require_seen(suggestions: Iterable[Any], page: Page[Any], shown: Page[Any]) -> None:
    """Object if any of these suggestions is news to a user whose input was about `shown`."""
    if page is shown or not (news := unseen(suggestions, page, shown)):
        return
    if changed := sum(each.changed for each in news):
        raise InkappError(
            f"The answer changed {counted(changed, 'suggestion')} while your input waited. "
            + with_keys("Check with {MOST_DOUBTFUL}, then press the key again.")
        )
    raise InkappError("The answer has only just come. Look at it, then press the key again.")
