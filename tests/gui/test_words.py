"""Reading and reviewing words, from the window through to the store."""

import pytest
from gui.chart import LOWER, ON, RIGHT, STROKES, TEXT, WORD, ink, symbol_of, write_chart
from gui.driver import line
from PIL import Image
from PySide6.QtGui import QGuiApplication
from toy_words import printed, use_toy_reader

from inkapp.project.edits import stroke_edits


@pytest.fixture(autouse=True)
def toy_reader(tmp_path, monkeypatch):
    use_toy_reader(monkeypatch, tmp_path, "no", 0.9)


@pytest.fixture
def read_chart(user, model, tmp_path):
    """The window on a chart whose two suggested texts have been read."""
    model.thinks(STROKES[LOWER][0], "text")
    user.open(write_chart(tmp_path / "charts" / "a.inkml"))
    user.settle()
    user.wait(lambda: symbol_of(user.page, TEXT).traits.has_reading)
    return user


def words(user, symbol):
    each = symbol_of(user.stored(), symbol)
    return each.traits.transcription, each.traits.reading_confidence, each.is_confirmed


def test_texts_are_read_unasked_outside_the_history(read_chart):
    assert words(read_chart, TEXT) == ("no", 0.9, False)
    assert words(read_chart, RIGHT) == ("", None, False)
    assert not read_chart.project.next_undo()
    assert "reviews 2 readings" in read_chart.advice


def test_enter_takes_a_reading_and_tab_passes_it(read_chart):
    read_chart.press("W", "Tab", "Return")
    read_chart.settle()
    assert words(read_chart, TEXT) == ("no", 0.9, False)
    assert words(read_chart, LOWER)[1:] == (None, True)
    read_chart.press("A", "Shift+Return")
    read_chart.answer("b")
    read_chart.settle()
    assert words(read_chart, TEXT) == ("a\nb", None, True)
    assert sorted(read_chart.project.search.words())[0] == "a\nb"


def test_only_accepting_confirms_the_words_with_the_symbol(read_chart):
    read_chart.click(WORD)
    read_chart.press("Shift+Return")
    read_chart.settle()
    assert words(read_chart, TEXT) == ("no", 0.9, True)
    assert not read_chart.project.search.words()
    read_chart.press("Return")
    read_chart.wait(lambda: read_chart.stored().accepted)
    assert words(read_chart, TEXT) == ("no", None, True)


def test_erasing_some_of_a_texts_ink_drops_its_reading(read_chart):
    page = stroke_edits.erase(read_chart.page, [ink(TEXT)[0]._replace(stop=2)])
    assert sum(each.traits.has_reading for each in page.shown) == 1


def test_a_rejected_reading_is_not_made_again(read_chart):
    read_chart.press("W", "Backspace", "Return", "Escape")
    read_chart.settle()
    read_chart.click(ON[LOWER])
    read_chart.press("W")
    read_chart.wait_for_reading()
    assert words(read_chart, TEXT)[0] == ""


def test_a_label_is_read_when_asked(chart):
    chart.press("W")
    chart.wait_for_reading()
    assert words(chart, TEXT) == ("no", 0.9, True)
    chart.press("Return")
    assert words(chart, TEXT) == ("no", None, True)
    chart.press("Ctrl+Z", "Ctrl+Z")
    assert words(chart, TEXT) == ("", None, True)


def test_the_same_key_reads_a_box_on_a_picture(user, reader, tmp_path):
    rgb, corners = printed("Exit 12")
    (folder := tmp_path / "signs").mkdir()
    Image.fromarray(rgb).save(folder / "a.png")
    user.open(folder)
    user.settle_picture()
    user.set_class("sign")
    user.press("R")
    user.drag(line(*corners))
    user.press("W")
    user.wait_for_reading()
    user.press("Return")
    (sign,) = user.settle_picture().confirmed
    assert sign.traits.attributes == (("text", "Exit 12"),)


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr("inkapp.extras.find_spec", lambda name: None)


def test_the_missing_extra_is_offered_and_typing_still_works(no_extra, chart):
    chart.press("W")
    chart.answer("go")
    assert words(chart, TEXT) == ("go", None, True)
    assert 'pip install "inkapp[words]"' in chart.notice
    chart.take_remedy()
    assert QGuiApplication.clipboard().text().endswith(' -m pip install "inkapp[words]"')


def test_typing_a_whole_page_goes_from_text_to_text(no_extra, user, model, tmp_path):
    model.thinks(STROKES[LOWER][0], "text")
    user.open(write_chart(tmp_path / "charts" / "a.inkml"))
    user.settle()
    user.press("W")
    user.answer("go")
    user.answer("stop")
    assert {words(user, each)[0] for each in (TEXT, LOWER)} == {"go", "stop"}
    assert not user.stored().accepted


def test_weights_that_cannot_be_had_leave_typing(chart, monkeypatch):
    monkeypatch.setenv("INKAPP_READER", "gone.onnx")
    chart.press("W")
    chart.wait_for_reading()
    assert "gone.onnx" in chart.notice
    chart.answer("go")
    assert words(chart, TEXT) == ("go", None, True)
