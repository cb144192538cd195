"""Reviewing what `inkapp label` has written."""

import pytest
from gui.chart import ARROW, LEFT, LOWER, ON, ink, inks, symbol_of, write_chart

import inkapp
from inkapp.__main__ import main
from inkapp.gui.commands.table import Command
from inkapp.project.items import Status

LEAST_SURE = {"a": 0.7, "b": 0.95, "c": 0.29, "d": 0.5}
"""The confidence of each drawing's lower box."""


@pytest.fixture
def output(model, tmp_path):
    """A folder that the command has labelled, with a model that has since changed its mind."""
    model.thinks(3, "arrow", 0.97)
    for name, confidence in LEAST_SURE.items():
        model.thinks(2, "data", confidence)
        source = write_chart(tmp_path / "bare" / f"{name}.inkml")
        assert main(["label", str(source), "-o", str(tmp_path / name)]) == 0
        (tmp_path / "labelled").mkdir(exist_ok=True)
        (tmp_path / name / source.name).rename(tmp_path / "labelled" / source.name)
    for stroke in range(6):
        model.thinks(stroke, "decision")
    return tmp_path / "labelled"


@pytest.fixture
def auditing(user, output):
    user.open(output)
    user.settle()
    user.items.wait_until_rated()
    return user


def test_it_opens_as_suggestions_with_their_confidence_from_the_least_sure(auditing):
    stored = auditing.stored()
    assert (len(stored.suggested), stored.confirmed) == (5, ())
    assert auditing.statuses() == [Status.NEW] * 4
    assert auditing.objects.titles[:2] == ["data", "arrow"]
    assert auditing.objects.details == ["70% sure", "97% sure", *["99% sure"] * 3]
    auditing.press("U")
    assert auditing.selection == ink(LOWER)


def test_the_items_sort_by_doubt_and_enter_takes_the_most_doubtful_next(auditing):
    assert auditing.items.order == "By doubt"
    assert auditing.items.names == ["c.inkml", "d.inkml", "a.inkml", "b.inkml"]
    visited = []
    for _ in LEAST_SURE:
        visited.append(auditing.item_name)
        auditing.press("Return")
        auditing.settle()
    assert visited == ["a.inkml", "c.inkml", "d.inkml", "b.inkml"]


def test_they_sort_so_while_suggesting_is_off_too(user, output):
    user.open(output / "a.inkml")
    user.settle()
    user.tick(Command.KEEP_SUGGESTING, False)
    user.open(output)
    user.settle()
    user.items.wait_until_rated()
    assert (user.items.names[0], len(user.page.suggested)) == ("c.inkml", 5)


def test_the_order_that_the_user_chooses_stays(auditing):
    auditing.items.sort("In order")
    auditing.press("D")
    auditing.settle()
    assert (auditing.items.order, auditing.item_name) == ("In order", "b.inkml")


def test_the_windows_own_suggestions_leave_the_order_alone(bare_chart):
    assert bare_chart.items.order == "In order"


@pytest.mark.parametrize("key", ["1", "Shift+Return", "Shift+Del", "Shift+G", "Y"])
def test_correcting_one_leaves_the_others_as_they_are(auditing, key):
    others = [each for each in auditing.page.shown if each.pieces != ink(ARROW)]
    auditing.click(ON[ARROW])
    auditing.press(key)
    auditing.wait_for_job()
    auditing.settle()
    shown = auditing.stored().shown
    assert auditing.can(Command.UNDO)
    assert [each for each in shown if each.pieces[0].stroke not in (3, 4)] == others


def test_only_what_was_accepted_is_exported_as_truth(auditing, tmp_path):
    auditing.click(ON[LEFT])
    auditing.set_class("tank")
    auditing.press("Return")
    auditing.settle()
    auditing.export("inkml", tmp_path / "out")
    (path,) = (tmp_path / "out").glob("*.inkml")
    assert (path.name, len(inks(inkapp.read_ink(path).symbols))) == ("a.inkml", 5)

    auditing.open(tmp_path / "out")
    auditing.settle()
    stored = auditing.stored()
    assert (stored.accepted, stored.suggested) == (True, ())
    assert symbol_of(stored, LEFT).class_name == "tank"
