"""What surrounds the canvas: the tools in view, the lists, the status line and notices."""

import numpy as np
import pytest
from gui.driver import RIGHT, box, line
from PIL import Image, ImageDraw
from PySide6.QtGui import QFont, QFontMetrics, QGuiApplication

from inkapp.extras import Extra
from inkapp.gui.commands.table import Command
from inkapp.gui.panels.rows import shortened


def draw_box(user, left=40):
    user.press("R")
    user.drag(line((left, 40), (left + 80, 120)))
    user.settle_picture()


def test_a_notice_moves_nothing(viewing):
    before = viewing.frame.canvas_area, viewing.place_at((100, 100))
    viewing.frame.warn("A long error. " * 30)
    assert (viewing.frame.canvas_area, viewing.place_at((100, 100))) == before
    assert viewing.frame.canvas_area.intersects(viewing.frame.notice_area)


def test_undo_and_redo_say_what_they_did_until_the_next_edit(blank):
    blank.drag(box(0, 0, 100, 60))
    blank.press("Ctrl+Z")
    blank.settle()
    assert blank.frame.step == "Undone: Draw"
    blank.press("Ctrl+Shift+Z")
    blank.settle()
    assert blank.frame.step == "Redone: Draw"
    blank.drag(box(200, 0, 300, 60))
    assert not blank.frame.step


def test_merging_classes_is_news_and_a_refusal_is_a_warning(counting):
    counting.choose(Command.MERGE_CLASS)
    counting.answer("token")
    assert counting.advice.startswith("Merged “coin” into “token”.")
    assert not counting.frame.is_warning
    counting.press("7")
    assert counting.frame.is_warning


def test_the_zoom_and_the_pixel_under_the_pointer_show(viewing):
    assert viewing.frame.zoom == f"{viewing.zoom:.0%}"
    viewing.press("Ctrl++")
    assert viewing.frame.zoom == f"{viewing.zoom:.0%}"
    viewing.send("move", (100.7, 50.2))
    assert viewing.frame.place == "100, 50"


def test_the_tools_follow_the_work_from_the_next_picture(viewing):
    frame = viewing.frame
    first = frame.tools
    draw_box(viewing)
    assert (frame.work, frame.tools) == ("Pictures", first)
    viewing.press("Return")
    viewing.settle_picture()
    assert (frame.work, frame.tools) == ("Boxes", (Command.SELECT, Command.CLICK, Command.BOX))
    viewing.press("B", "R")
    assert Command.BRUSH in frame.tools


def test_the_button_says_what_enter_will_do(viewing):
    assert viewing.frame.enter == "Accept as empty"
    draw_box(viewing)
    assert viewing.frame.enter == "Accept"
    viewing.press("O")
    viewing.click((200, 150))
    assert viewing.frame.enter == "Close the shape"
    viewing.press("Esc", "Return")
    viewing.settle_picture()
    viewing.press("A")
    viewing.settle_picture()
    assert viewing.frame.enter == "Next to review"


def test_tracing_is_offered_for_a_sketch_alone_and_smoothness_for_hints(user, album):
    sketch = Image.new("RGB", (900, 700), (200, 195, 180))
    ImageDraw.Draw(sketch).rectangle((100, 100, 700, 500), outline="navy", width=4)
    sketch.save(album / "b.png")
    user.open(album)
    user.settle_picture()
    assert not user.picture_panel.offers_tracing
    assert not user.picture_panel.offers_smoothness
    user.press("M")
    assert not user.settle_picture().shown
    user.press("D")
    user.settle_picture()
    assert user.picture_panel.offers_tracing
    assert ("Shift+P traces" in user.advice, user.advice_fits) == (True, True)


def test_the_class_of_the_selection_or_the_pen_is_highlighted(labelled):
    labelled.click((100, 0))
    assert labelled.classes.highlighted == "process"
    labelled.press("Esc")
    assert labelled.classes.highlighted is None
    labelled.press("P", "1")
    assert labelled.classes.highlighted == "arrow"


def test_rows_of_one_class_show_their_own_pixels(viewing):
    draw_box(viewing)
    viewing.press("Esc")
    viewing.drag(line((60, 160), (260, 200)))
    viewing.settle_picture()
    assert len({*viewing.objects.details}) == 2
    strongest = [np.argmax(viewing.objects.portrait_colour(row).getRgb()[:3]) for row in (0, 1)]
    assert strongest == [2, 0]


@pytest.mark.parametrize(
    "pattern",
    [
        "0{}_COPY1_of_a_long_name_UCR_P.inkml",
        "survey_of_the_north_plot{}_camera_left_raw.jpeg",
        "images/train/2027/IMG_20270102_15300{}.jpg",
        "batch{}/images/a_rather_long_name.png",
    ],
)
def test_long_names_keep_the_place_where_they_differ(qapp, pattern):
    names, metrics = [pattern.format(each) for each in "345"], QFontMetrics(QFont())
    width = metrics.horizontalAdvance("n" * 16)
    shown = [shortened(name, names, metrics, width) for name in names]
    assert len({*shown}) == 3
    assert max(map(metrics.horizontalAdvance, shown)) <= width


def test_a_click_on_an_item_takes_the_keys_from_the_search(viewing):
    viewing.items.begin_search("png")
    viewing.items.click(1)
    viewing.settle_picture()
    viewing.press("A")
    assert viewing.item_name == "a.png"


def test_a_right_click_opens_an_item_with_its_menu(viewing):
    viewing.items.click(1, button=RIGHT)
    assert (viewing.item_name, "Rename…" in viewing.context_menu) == ("b.png", True)
    viewing.press("Esc")


def test_the_neural_extra_is_offered_with_its_command(viewing):
    assert not viewing.picture_panel.offers_neural
    viewing.press("K")
    viewing.picture_panel.ask_for_neural()
    viewing.take_remedy()
    assert QGuiApplication.clipboard().text() == Extra.NEURAL.command
