"""A proposer is one module, one line in the table, and one for its command."""

from pathlib import Path

import numpy as np
import pytest
from gui.coins import across, stalled
from toy_pictures import COINS

from inkapp import proposers
from inkapp.gui.commands.table import Command
from inkapp.gui.picture.jobs import ASKS
from inkapp.project.items import Kind
from inkapp.proposers.session import Session
from inkapp.proposers.table import PROPOSERS, ProposerEntry

FRAME = Command.CARRY
"""An enumeration takes no new members, so the toy borrows a command."""


@pytest.fixture
def framing(counting, monkeypatch):
    """The window with two painted masks selected."""
    monkeypatch.setattr(
        proposers, "__path__", [*proposers.__path__, str(Path(__file__).parents[1])]
    )
    entry = ProposerEntry("toy_proposer:Frames", "Framing…", "Frame")
    monkeypatch.setitem(PROPOSERS[Kind.IMAGE], "frames", entry)
    monkeypatch.setitem(ASKS, FRAME, "frames")
    counting.press("B")
    for number in (0, 7):
        counting.drag(across(number))
        counting.press("Esc")
    counting.press("V", "Ctrl+A")
    return counting


def test_its_objects_are_suggested_in_one_step(framing):
    framing.choose(FRAME)
    page = framing.settle_picture()
    assert [(o.class_name, o.proposer) for o in page.suggested] == [("frame", "frames")] * 2
    framing.press("Shift+Return")
    assert len(framing.stored().confirmed) == 4
    framing.press("Ctrl+Z", "Ctrl+Z")
    assert [each.class_name for each in framing.stored().shown] == ["coin"] * 2


def test_it_says_what_it_is_doing_and_can_be_stopped(framing):
    with stalled(Session, "propose"):
        framing.choose(FRAME)
        assert framing.advice == "Framing…"
        framing.press("Esc")
    framing.wait_until_idle()
    assert not framing.settle_picture().suggested


def test_it_replaces_its_own_suggestions_and_repeats_no_rejection(framing):
    framing.choose(FRAME)
    first, second = framing.settle_picture().suggested
    framing.press("U", "Del", "Ctrl+A")
    framing.choose(FRAME)
    page = framing.settle_picture()
    assert [each.id for each in page.rejected] == [first.id]
    assert second.id not in [each.id for each in page.suggested]
    assert {each.shape.is_hit(np.array(COINS[7]), 0) for each in page.suggested} == {True}
