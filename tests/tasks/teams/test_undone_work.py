"""Work that is undone after others have had it, however they came by it."""

from itertools import permutations

import pytest
from toy_teams import box, copy_of, drawn, edit, label, names, state, whole, write_pictures

from inkapp.ink.strokes import Piece
from inkapp.progress import silent
from inkapp.project.edits import object_edits, stroke_edits, symbol_edits
from inkapp.project.merging.conflicts import Side
from inkapp.tasks.importing import import_into
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.teams.handing_out import hand_back, hand_out
from inkapp.tasks.teams.merging import merge
from inkapp.tasks.teams.pairing import read_sources


def clear(page):
    return page.with_objects(())


def handed_back(project, name):
    hand_back(project, path := project.folder.with_name(f"{name}.inkapp"))
    return path


@pytest.mark.parametrize("goes_on", [False, True])
def test_it_stays_undone_on_both_sides(mine, share, goes_on):
    label(mine, 1, "cat", box(0, 0))
    item = drawn(mine, 0, 1)
    edit(mine, 1, clear)
    label(mine, 2, "dog", box(0, 0))
    edit(mine, item, stroke_edits.move, whole(0), 3, 3)
    edit(mine, item, symbol_edits.set_class, whole(1), "arrow")
    mine.rename_class(mine.classes()[0].id, "feline")
    theirs = share(mine)
    for _ in range(5):
        mine.undo()
    if goes_on:
        label(mine, 2, "hen", box(50, 50))
    wanted = state(mine)
    assert not merge(mine, [theirs.folder]).conflicts
    assert not merge(theirs, [mine.folder]).conflicts
    assert state(mine) == state(theirs) == wanted


def test_what_was_undone_in_the_copy_and_redone_here_is_redone(mine, share):
    label(mine, 1, "cat", box(0, 0))
    mine.undo()
    theirs = share(mine)
    mine.redo()
    merge(mine, [theirs.folder])
    merge(theirs, [mine.folder])
    assert names(mine, 1) == names(theirs, 1) == ["cat"]


def test_a_label_is_restored_though_its_deletion_was_merged_from_the_folder(mine, share):
    label(mine, 1, "cat", box(0, 0))
    theirs = share(mine)
    edit(theirs, 1, clear)
    merge(mine, [theirs.folder])
    theirs.undo()
    label(theirs, 1, "dog", box(50, 50))
    merge(theirs, [mine.folder])
    merge(mine, [theirs.folder])
    assert names(mine, 1) == names(theirs, 1) == ["cat", "dog"]


@pytest.mark.parametrize("order", [*permutations(range(2))])
def test_the_newest_file_wins_in_any_order(mine, share, order):
    cat = label(mine, 1, "cat", box(0, 0))
    theirs = share(mine)
    label(theirs, 1, "dog", box(50, 50))
    edit(theirs, 1, object_edits.set_class, [cat], "fox")
    edit(theirs, 1, lambda page: page.with_objects([page.objects[0].but(class_name="cat")]))
    files = [handed_back(theirs, "old")]
    theirs.undo()
    files.append(handed_back(theirs, "new"))
    for index in order:
        assert not merge(mine, [files[index]]).conflicts
    assert names(mine, 1) == ["dog", "fox"]


def test_own_work_stays_undone_when_the_merge_under_it_is_undone_too(mine, share):
    ann = share(mine)
    label(mine, 1, "cat", box(0, 0))
    label(ann, 1, "dog", box(30, 30))
    merge(mine, [ann.folder])
    label(mine, 1, "fox", box(60, 60))
    bo = share(mine, "Bo")
    for _ in range(3):
        mine.undo()
    assert not merge(mine, [bo.folder]).conflicts
    assert names(mine, 1) == ["dog"]


def test_a_conflict_that_is_reopened_stays_open(mine, share):
    ann = share(mine)
    label(mine, 1, "cat", box(0, 0))
    label(ann, 1, "dog", box(0, 0))
    merge(mine, [ann.folder])
    mine.conflicts.settle_all([1], Side.THEIRS)
    bo = share(mine, "Bo")
    mine.undo()
    wanted = state(mine)
    merge(mine, [bo.folder])
    assert state(mine) == wanted


def test_ink_that_undo_makes_whole_is_the_same_ink(mine, share):
    item = drawn(mine, 0, 1)
    ann = share(mine)
    edit(mine, item, stroke_edits.erase, [Piece(0, 5, 10)])
    bo = share(mine, "Bo")
    mine.undo()
    edit(ann, item, symbol_edits.set_class, whole(0), "box")
    assert not merge(mine, [bo.folder, ann.folder]).conflicts
    assert state(mine) == state(ann)


def test_an_older_copy_adds_nothing_to_a_newer_one(mine, share, keep):
    ann = share(mine)
    label(ann, 1, "cat", box(0, 0))
    older = keep(copy_of(ann, "older"))
    edit(ann, 1, clear)
    label(ann, 1, "dog", box(50, 50))
    merge(mine, [ann.folder])
    merge(mine, [older.folder])
    assert names(mine, 1) == ["dog"]
    while mine.undo():
        pass
    merge(mine, [older.folder])
    assert names(mine, 1) == ["cat"]


def test_a_file_may_be_read_again_over_undone_work(tmp_path, keep):
    def opened(line):
        (folder / "0.txt").write_text(line)
        project = open_project(folder).project
        read_sources(project, silent)
        return project

    write_pictures(folder := tmp_path / "mine", 1)
    (folder / "classes.txt").write_text("cat\ndog")
    with opened("0 0.2 0.2 0.2 0.2") as mine:
        edit(mine, 1, object_edits.move, [mine.any_page(1).objects[0].id], 5, 5)
        (path,) = hand_out(mine, tmp_path, ["Ann"], items=[1])
        mine.undo()
        mine.add_class("fox")
    with opened("1 0.75 0.7 0.2 0.2") as mine:
        assert not merge(mine, [path]).conflicts
        assert names(mine, 1) == ["dog"]


def test_a_corrected_file_brings_back_what_an_earlier_version_dropped(tmp_path):
    cat, dog = "0 0.2 0.2 0.2 0.2\n", "1 0.7 0.7 0.2 0.2\n"
    for name in "mine", "corrected":
        write_pictures(tmp_path / name, 1)
        (tmp_path / name / "classes.txt").write_text("cat\ndog")
        (tmp_path / name / "0.txt").write_text(cat + dog)
    with open_project(tmp_path / "mine").project as mine:
        read_sources(mine, silent)
    (mine.folder / "0.txt").write_text(cat)
    with open_project(mine.folder).project as mine:
        read_sources(mine, silent)
        label(mine, 1, "fox", box(0, 70))
        import_into(mine, [tmp_path / "corrected"])
        assert (names(mine, 1), mine.conflicts.items()) == (["cat", "dog", "fox"], [])


def test_undone_work_does_not_come_by_way_of_one_who_merged_it_unasked(mine, share):
    ann, bo = share(mine), share(mine, "Bo")
    label(ann, 1, "cat", box(0, 0))
    merge(bo, [ann.folder])
    ann.undo()
    merge(mine, [ann.folder, bo.folder])
    assert names(mine, 1) == []
