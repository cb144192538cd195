"""Going through items: accepting, skipping, flagging and filtering."""

from gui.driver import line

from inkapp.gui.dataset.item_list import ItemList
from inkapp.project.items import Status
from inkapp.project.project import Project


def test_accept_goes_on_and_undo_comes_back(reviewing):
    reviewing.press("Return")
    assert reviewing.statuses() == [Status.ACCEPTED, Status.ACCEPTED, Status.NEW]
    assert reviewing.item_name == "c.inkml"
    reviewing.press("Ctrl+Z")
    reviewing.settle()
    assert reviewing.item_name == "b.inkml"
    assert reviewing.page.suggested
    assert reviewing.statuses()[1] is Status.NEW


def test_flag_and_skip_then_filter(reviewing):
    reviewing.press("F")
    reviewing.answer("a stray dash")
    reviewing.press("S")
    reviewing.settle()
    assert reviewing.statuses() == [Status.ACCEPTED, Status.FLAGGED, Status.SKIPPED]
    assert "Nothing is left to review" in reviewing.advice

    reviewing.items.show_only("Skipped")
    assert [reviewing.items.at(0).name, len(reviewing.items)] == ["c.inkml", 1]
    reviewing.items.show_only("All items")
    reviewing.items.type_search("stray")
    reviewing.items.click(0)
    reviewing.settle()
    assert reviewing.item_name == "b.inkml"
    assert "a stray dash" in reviewing.advice


def test_a_damaged_file_is_explained_and_can_be_skipped(user, folder):
    (folder / "a.inkml").write_text("<ink")
    user.open(folder)
    user.wait(lambda: user.caption)
    assert "a.inkml" in user.caption
    user.drag(line((10, 10), (90, 90)))
    user.press("S")
    user.settle()
    assert user.item_name == "b.inkml"


def test_a_path_that_cannot_be_opened_leaves_the_project_open(labelled, tmp_path):
    labelled.start_opening(tmp_path / "missing.inkml")
    labelled.wait(lambda: "missing.inkml" in labelled.notice)
    assert labelled.item_name == "a.inkml"


def test_an_empty_folder_offers_a_blank_page(user, tmp_path):
    (tmp_path / "empty").mkdir()
    user.open(tmp_path / "empty")
    assert "blank page" in user.advice
    user.press("Ctrl+N")
    user.settle()
    user.click((50, 50))
    assert len(user.stored().strokes) == 1


def test_the_suggestion_is_for_the_latest_of_many_quick_edits(reviewing):
    reviewing.press("Ctrl+A", "1", "2", "G", "1", "2")
    reviewing.settle()
    shown = reviewing.page.shown
    assert shown == reviewing.stored().shown
    assert len(shown) == 1
    assert {each.class_name for each in shown} == {reviewing.page.classes[1].name}


def test_the_next_item_to_review_is_found_round_the_end(qapp, tmp_path):
    with Project(tmp_path) as project:
        project.add_files(["a", "b", "c", "d"])
        project.skip(1)
        project.flag(3, "")
        listed = ItemList(project, project.listing(), qapp)
    assert [listed.next_to_review(item) for item in (1, 2, 3, 4)] == [2, 4, 4, 2]
