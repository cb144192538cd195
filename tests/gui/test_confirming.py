"""What makes a label of a suggested symbol, what does not, and what a fix leaves accepted."""

import pytest
from gui.chart import ARROW, LEFT, LOWER, ON, RIGHT, TEXT, ink, inks, symbol_of, write_chart
from gui.driver import SHIFT, line

import inkapp
from inkapp.gui.commands.table import Command
from inkapp.project.items import Status
from inkapp.tasks.importing import import_to_folder


def exported(user, folder):
    user.export("inkml", folder)
    return inkapp.read_ink(folder / "a.inkml").symbols


@pytest.mark.parametrize(
    ("keys", "text"),
    [("Shift+Return", ""), ("L", ""), ("H", ""), ("/", "data"), ("I", "a = b"), ("W", "go")],
)
def test_an_act_on_one_symbol_confirms_it_and_no_other(bare_chart, keys, text):
    shown = symbol_of(bare_chart.page, RIGHT)
    bare_chart.click(ON[RIGHT])
    bare_chart.press(keys)
    if text:
        bare_chart.answer(text)
    bare_chart.settle()
    stored = bare_chart.stored()
    assert [(each.id, each.pieces) for each in stored.confirmed] == [(shown.id, ink(RIGHT))]
    assert len(stored.suggested) == 4


@pytest.mark.parametrize("key", ["Y", "Shift+F", "G", "Shift+G", "Del"])
def test_tidying_fitting_regrouping_and_deleting_confirm_nothing(bare_chart, key):
    bare_chart.click(ON[ARROW])
    bare_chart.click(ON[RIGHT], modifiers=SHIFT)
    before = bare_chart.stored().revision
    bare_chart.press(key)
    bare_chart.wait_for_job()
    bare_chart.settle()
    stored = bare_chart.stored()
    assert stored.revision > before
    assert not stored.confirmed


def test_drawing_cutting_and_moving_an_arrow_confirm_nothing(bare_chart):
    bare_chart.click(ON[ARROW])
    bare_chart.drag(line(ON[ARROW], (300, 70)))
    bare_chart.press("C")
    bare_chart.click((300, 70))
    bare_chart.press("P")
    bare_chart.drag(line((20, 250), (150, 250)))
    bare_chart.settle()
    stored = bare_chart.stored()
    assert (len(stored.strokes), len(stored.corrections), stored.confirmed) == (7, 1, ())


def test_a_tidied_guess_is_as_doubtful_as_it_was(user, model, tmp_path):
    model.thinks(1, "terminator", 0.6)
    user.open(write_chart(tmp_path / "charts" / "a.inkml"))
    user.settle()
    user.press("Y")
    user.wait_for_job()
    guess = symbol_of(user.stored(), RIGHT)
    assert guess.curves
    assert (guess.is_confirmed, guess.confidence) == (False, 0.6)
    assert (user.objects.titles[0], user.objects.details[0]) == ("terminator", "60% sure")


@pytest.mark.parametrize("key", ["Y", "Shift+F"])
def test_suggested_curves_look_unlike_confirmed_ones(bare_chart, key):
    def side():
        bare_chart.shown_tidy()
        return [bare_chart.colour_at((x, 350)) for x in range(460, 540, 2)]

    bare_chart.click(ON[LOWER])
    bare_chart.press(key)
    bare_chart.wait_for_job()
    bare_chart.settle()
    bare_chart.press("Esc")
    suggested = side()
    bare_chart.press("Ctrl+A", "Shift+Return", "Esc")
    assert side() != suggested


def test_several_symbols_that_are_classed_at_once_say_so(bare_chart):
    bare_chart.click(ON[RIGHT])
    bare_chart.click(ON[LOWER], modifiers=SHIFT)
    bare_chart.set_class("data")
    bare_chart.settle()
    assert not bare_chart.stored().confirmed
    rows = [(row.detail, row.badge.filled) for row in bare_chart.objects.rows if row.name == "data"]
    assert rows == [("classed by you", True)] * 2


def test_a_certain_model_does_not_pass_for_the_user(bare_chart, model):
    model.thinks(3, "arrow", 1.0)
    bare_chart.click(ON[ARROW])
    bare_chart.press("G")
    bare_chart.settle()
    assert "classed by you" not in bare_chart.objects.details


def test_delete_takes_one_suggestion_with_its_ink(bare_chart):
    others = inks(bare_chart.page.suggested) - {ink(TEXT)}
    bare_chart.click(ON[TEXT])
    bare_chart.press("Del")
    bare_chart.settle()
    stored = bare_chart.stored()
    assert (len(stored.strokes), inks(stored.suggested)) == (5, others)


def test_a_rejection_keeps_the_ink_and_lasts(bare_chart, tmp_path):
    user = bare_chart
    others = inks(user.page.suggested) - {ink(TEXT)}
    user.click(ON[TEXT])
    user.press("Shift+Del")
    user.reopen()
    user.settle()
    user.click(ON[LEFT])
    user.set_class("data")
    user.settle()
    stored = user.stored()
    assert (len(stored.strokes), inks(stored.rejected)) == (6, {ink(TEXT)})
    assert inks(stored.shown) == others
    user.press("Return")
    assert inks(exported(user, tmp_path / "out")) == others


@pytest.mark.parametrize("name", ["inkml", "jsonl"])
def test_a_drawing_with_rejected_ink_is_still_accepted_in_its_export(bare_chart, tmp_path, name):
    user = bare_chart
    user.click(ON[TEXT])
    user.press("Shift+Del")
    user.settle()
    user.press("Return")
    user.settle()
    user.export(name, tmp_path / "out")
    import_to_folder(tmp_path / "copy", [tmp_path / "out"])
    user.open(tmp_path / "copy")
    user.settle()
    stored = user.stored()
    assert (stored.accepted, len(stored.confirmed), stored.suggested) == (True, 4, ())


def test_rejected_ink_is_suggested_again_on_undo_and_can_be_classed(bare_chart):
    bare_chart.click(ON[TEXT])
    bare_chart.press("Shift+Del", "Ctrl+Z")
    bare_chart.settle()
    assert not symbol_of(bare_chart.stored(), TEXT).is_confirmed
    bare_chart.press("Ctrl+Shift+Z")
    bare_chart.set_class("data")
    stored = bare_chart.stored()
    assert (inks(stored.confirmed), stored.rejected) == ({ink(TEXT)}, ())


@pytest.mark.parametrize("key", ["2", "L", "H", "Del", "Shift+G", "Y"])
def test_a_fix_leaves_the_item_accepted_and_in_the_export(chart, tmp_path, key):
    chart.click(ON[ARROW])
    chart.press(key)
    chart.wait_for_job()
    chart.settle()
    stored = chart.stored()
    assert chart.can(Command.UNDO)
    assert (chart.statuses(), stored.suggested) == ([Status.ACCEPTED], ())
    assert inks(exported(chart, tmp_path / "out")) == inks(stored.confirmed)


def test_new_ink_on_an_accepted_item_is_not_exported_until_it_is_confirmed(chart, tmp_path):
    chart.press("P")
    chart.drag(line((20, 250), (150, 250)))
    chart.settle()
    chart.press("V")
    assert chart.statuses() == [Status.ACCEPTED]
    assert "Accepted, but for 1 suggestion" in chart.advice
    assert len(exported(chart, tmp_path / "before")) == 5
    chart.press("Return")
    assert len(exported(chart, tmp_path / "after")) == 6


def test_a_click_on_a_file_selects_although_a_blank_page_handed_out_the_pen(chart):
    chart.press("Ctrl+N")
    chart.settle()
    assert chart.tool is Command.PEN
    chart.press("A")
    chart.settle()
    chart.click(ON[RIGHT])
    assert (chart.selection, len(chart.stored().strokes)) == (ink(RIGHT), 6)
