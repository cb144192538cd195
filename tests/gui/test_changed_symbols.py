"""Suggested symbols that change after they were shown."""

from gui.chart import ARROW, LEFT, LOWER, ON, RIGHT, ink, inks, symbol_of, write_chart
from gui.driver import SHIFT, line

from inkapp.gui.commands.table import Command
from inkapp.ink.recognise.model import InkModel
from inkapp.project.models import Making, ModelRole


def changed(page):
    return inks(each for each in page.suggested if each.changed)


def replace_model(user):
    built_in = InkModel.built_in()
    user.project.models.add_base(
        ModelRole.SYMBOLS, Making.FILE, built_in.to_bytes(), built_in.classes
    )
    user.reload()
    user.wait(lambda: not user.page.wants_suggestion)


def confirm_left(user):
    user.click(ON[LEFT])
    user.set_class("process")
    user.settle()
    user.press("Esc")


def test_what_a_new_model_changes_is_marked_listed_first_and_visited_first(bare_chart, model):
    user = bare_chart
    model.thinks(0, "process", 0.3)
    model.thinks(2, "terminator")
    replace_model(user)
    assert changed(user.stored()) == {ink(LOWER)}
    assert user.objects.details[:2] == ["changed", "30% sure"]
    assert [row.badge.flagged for row in user.objects.rows] == [True] + [False] * 4
    assert user.advice.startswith("1 suggestion changed")
    user.press("U")
    assert user.selection == ink(LOWER)
    user.press("U")
    assert user.selection == ink(LEFT)


def test_what_learning_changes_is_marked(user, tmp_path):
    write_chart(tmp_path / "charts" / "a.inkml", labelled=True)
    user.open(write_chart(tmp_path / "charts" / "b.inkml").parent)
    user.settle()
    for symbol in (LEFT, RIGHT, LOWER):
        user.click(ON[symbol])
        user.set_class("tank")
    user.press("D")
    user.settle()
    seen = {(each.class_name, each.pieces) for each in user.page.suggested}
    user.tick(Command.KEEP_LEARNING)
    user.wait_for_learning()
    user.wait(lambda: user.page.models and not user.page.wants_suggestion)
    stored = user.stored()
    assert symbol_of(stored, LOWER).class_name == "tank"
    assert changed(stored) == inks(
        each for each in stored.suggested if (each.class_name, each.pieces) not in seen
    )


def test_a_mark_lasts_through_other_answers_and_reopening_until_confirmed(bare_chart, model):
    model.thinks(2, "terminator")
    replace_model(bare_chart)
    model.thinks(2, "terminator", 0.95)
    confirm_left(bare_chart)
    bare_chart.reopen()
    bare_chart.settle()
    assert changed(bare_chart.page) == {ink(LOWER)}
    bare_chart.press("U", "Shift+Return")
    assert not any(each.changed for each in bare_chart.stored().shown)


def test_only_an_item_that_was_shown_gets_marks_in_the_background(bare_chart, model):
    def neighbour(item):
        bare_chart.wait(lambda: not bare_chart.stored(item).wants_suggestion)
        return bare_chart.stored(item)

    model.thinks(2, "terminator")
    replace_model(bare_chart)
    assert (symbol_of(neighbour(2), LOWER).class_name, changed(neighbour(2))) == (
        "terminator",
        set(),
    )
    bare_chart.press("D")
    bare_chart.settle()
    model.thinks(1, "data")
    replace_model(bare_chart)
    assert changed(neighbour(1)) == {ink(LOWER), ink(RIGHT)}


def test_an_item_that_was_worked_on_counts_as_shown_after_reopening(bare_chart, model):
    user = bare_chart
    user.press("D")
    user.settle()
    confirm_left(user)
    user.reopen()
    user.settle()
    model.thinks(2, "terminator")
    replace_model(user)
    user.wait(lambda: not user.stored(2).wants_suggestion)
    assert changed(user.stored(2)) == {ink(LOWER)}


def test_a_correction_marks_the_others_that_it_changes(bare_chart, model):
    model.thinks(2, "terminator")
    bare_chart.click(ON[ARROW])
    bare_chart.press("Shift+G")
    bare_chart.settle()
    assert changed(bare_chart.stored()) == {ink(LOWER)}


def test_a_symbol_that_was_grouped_earlier_is_marked_like_any_other(bare_chart, model):
    bare_chart.click(ON[ARROW])
    bare_chart.press("G")
    bare_chart.settle()
    model.thinks(3, "text")
    confirm_left(bare_chart)
    assert changed(bare_chart.stored()) == {ink(ARROW)}


def test_undoing_a_correction_marks_nothing(bare_chart):
    for correct in (lambda: bare_chart.press("G"), lambda: bare_chart.set_class("data")):
        bare_chart.click(ON[RIGHT])
        bare_chart.click(ON[ARROW], modifiers=SHIFT)
        correct()
        bare_chart.settle()
        bare_chart.press("Ctrl+Z", "Esc")
        bare_chart.settle()
        assert len(bare_chart.stored().suggested) == 5
        assert not changed(bare_chart.stored())


def test_new_ink_is_no_change(bare_chart):
    bare_chart.press("P")
    bare_chart.drag(line((20, 250), (150, 250)))
    bare_chart.settle()
    assert not changed(bare_chart.stored())
