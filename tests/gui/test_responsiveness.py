import gc
import weakref

import numpy as np
from gui.driver import line

from inkapp.formats import inkml
from inkapp.gui.commands.table import Command
from inkapp.gui.ink.editor import CROWDED
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol


def test_the_next_and_previous_drawings_show_at_once_with_their_suggestions(reviewing):
    reviewing.wait_until_idle()
    reviewing.press("D")
    assert reviewing.page.suggested
    assert not reviewing.page.needs_suggestion
    reviewing.press("A")
    assert reviewing.page == reviewing.project.page(reviewing.page.item)


def test_the_next_picture_shows_at_once(viewing):
    viewing.wait_until_idle()
    first = viewing.picture
    viewing.press("D")
    assert viewing.picture not in (None, first)


def test_a_prefetched_page_has_the_latest_class_names(reviewing):
    reviewing.wait_until_idle()
    arrow = reviewing.page.classes[0]
    reviewing.rename_class(arrow.id, "edge")
    reviewing.press("A")
    assert {each.class_name for each in reviewing.page.confirmed} == {"edge", "process"}


def test_an_item_that_is_left_behind_is_let_go(user, folder):
    user.open(folder)
    user.settle()
    stroke = weakref.ref(user.page.strokes[0])
    for _ in range(2):
        user.press("D")
        user.settle()
    user.wait_until_idle()
    gc.collect()
    assert stroke() is None


def test_a_crowded_page_that_is_edited_looks_as_if_it_were_opened_afresh(user, tmp_path):
    corners = [20 * np.array(divmod(index, 30)) for index in range(CROWDED + 10)]
    strokes = tuple(Stroke(line(corner, corner + 12)) for corner in corners)
    symbols = tuple(Symbol("ab"[at % 2], (Piece(at, 0, 11),)) for at in range(len(strokes)))
    (tmp_path / "many").mkdir()
    (tmp_path / "many" / "a.inkml").write_bytes(inkml.serialise(Drawing(strokes, symbols)))

    def look():
        user.wait(lambda: user.page and user.is_sharp)
        image = user.look()
        return np.array(image.constBits(), int), user.objects.rows

    user.open(tmp_path / "many")
    first, _ = look()
    user.press("V")
    for place, key in (((106, 106), "Del"), ((206, 206), "2"), ((306, 306), "H")):
        user.click(place)
        user.press(key, "Esc")
    edited, entries = look()
    user.close_project()
    user.open(tmp_path / "many")
    afresh, same_entries = look()
    assert entries == same_entries
    assert np.abs(edited - afresh).max() < 100 < np.abs(edited - first).max()


def test_input_waits_while_a_worker_undoes_a_large_step(user, tmp_path):
    strokes = tuple(Stroke(line((20 * at, 0), (20 * at, 12))) for at in range(300))
    symbols = tuple(Symbol("a", (Piece(at, 0, 11),)) for at in range(len(strokes)))
    (tmp_path / "many").mkdir()
    (tmp_path / "many" / "a.inkml").write_bytes(inkml.serialise(Drawing(strokes, symbols)))
    user.open(tmp_path / "many")
    user.settle()
    for erased in (symbols[:1], symbols[:298]):
        user.select([each.pieces[0] for each in erased])
        user.press("Del")
    workspace = user.view.workspace
    workspace.undo()
    assert len(user.page.strokes) == 1
    for act in (workspace.undo, workspace.undo, workspace.redo):
        act()
    user.wait_for_job()
    assert (len(user.page.strokes), user.page) == (299, user.project.page(user.page.item))


def test_input_waits_while_a_worker_accepts_a_crowded_page(reviewing, monkeypatch):
    monkeypatch.setattr("inkapp.gui.workspace.MOST_ACCEPTED_AT_ONCE", 0)
    item, workspace = reviewing.item, reviewing.view.workspace
    reviewing.window.commands[Command.ACCEPT].trigger()
    assert workspace.is_waiting
    reviewing.wait_for_job()
    assert reviewing.project.page(item).accepted
    assert reviewing.item != item
