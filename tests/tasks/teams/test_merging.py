import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from toy_teams import (
    box,
    copy_of,
    drawn,
    edit,
    label,
    names,
    state,
    stroke,
    whole,
    write_pictures,
)

from inkapp import InkappError
from inkapp.geometry import Keypoints, Skeleton
from inkapp.ink.diagram.parts import LinkKind
from inkapp.ink.strokes import Piece
from inkapp.progress import silent
from inkapp.project.edits import diagram_edits, object_edits, review, stroke_edits, symbol_edits
from inkapp.project.items import Kind, Status
from inkapp.project.merging.conflicts import Side
from inkapp.project.objects import PictureObject, State
from inkapp.project.project import PROJECT_FILE
from inkapp.tasks.batch.running import UnreviewedError
from inkapp.tasks.datasets.dataset import project_dataset
from inkapp.tasks.datasets.screening import reviewed
from inkapp.tasks.projects.loading import load_picture
from inkapp.tasks.projects.opening import load_page, open_project, rescan
from inkapp.tasks.teams.handing_out import hand_back, hand_out
from inkapp.tasks.teams.merging import merge
from inkapp.tasks.teams.pairing import read_sources

FIXTURES = Path(__file__).parents[2] / "fixtures"


def delete(page, *ids):
    return page.with_objects(each for each in page.objects if each.id not in ids)


def attribute(name, value):
    return lambda traits: traits.with_attribute(name, value)


def test_what_only_one_side_changed_is_taken(mine, share):
    kept, gone, changed = (label(mine, 1, "cat", box(x, 0)) for x in (0, 30, 60))
    theirs = share(mine)
    edit(theirs, 1, delete, gone)
    edit(theirs, 1, object_edits.set_class, [changed], "dog")
    edit(mine, 1, object_edits.set_traits, [changed], attribute("age", 3))
    edit(mine, 1, delete, kept)
    label(theirs, 1, "fox", box(0, 60).mask(mine.picture_page(1).frame))
    theirs.accept(theirs.any_page(1), partial=True)
    theirs.item_edits.tag([1], ["night"])
    mine.item_edits.tag([1], ["rain"])
    theirs.flag(2, "blurred")
    before, other = state(mine), state(theirs)

    merged = merge(mine, [theirs.folder])

    assert (merged.changed, merged.added, merged.conflicts) == ((1, 2), (), ())
    dog, fox = mine.any_page(1).objects
    assert (dog.class_name, dog.traits.attributes, dog.id) == ("dog", (("age", 3),), changed)
    assert (fox.author, fox.edited) == ("Ann", theirs.any_page(1).objects[-1].edited)
    first, second = mine.items()
    assert (first.status, first.partial, first.tags) == (Status.ACCEPTED, True, ("night", "rain"))
    assert (second.status, second.note) == (Status.FLAGGED, "blurred")
    assert mine.undo().label == "Merge"
    assert (state(mine), state(theirs)) == (before, other)


def test_labels_that_agree_are_one_and_stay_deleted(mine, share):
    theirs = share(mine)
    own = label(mine, 1, "cat", box(10, 10))
    other = label(theirs, 1, "cat", box(11, 12))
    edit(theirs, 1, object_edits.set_traits, [other], attribute("age", 3))
    assert not merge(mine, [theirs.folder]).conflicts
    (cat,) = mine.any_page(1).objects
    assert (cat.id, cat.traits.attributes) == (own, (("age", 3),))
    edit(mine, 1, delete, own)
    label(theirs, 1, "dog", box(60, 60))
    merge(mine, [theirs.folder])
    assert (names(mine, 1), mine.conflicts.items()) == (["dog"], [])


def test_one_persons_overlapping_objects_stay_apart(mine, share):
    theirs = share(mine)
    for name, x in ("cat", 10), ("cat", 11), ("dog", 12):
        label(theirs, 1, name, box(x, 10))
    assert not merge(mine, [theirs.folder]).conflicts
    assert names(mine, 1) == ["cat", "cat", "dog"]


@pytest.mark.parametrize(("side", "kept"), [(Side.MINE, "cat"), (Side.THEIRS, "dog")])
def test_a_conflict_is_no_truth_until_it_is_settled_for_good(mine, share, side, kept):
    theirs = share(mine)
    for project, name in (mine, "cat"), (theirs, "dog"):
        label(project, 1, name, box(10, 10))
        project.accept(project.any_page(1), partial=False)
    assert merge(mine, [theirs.folder]).conflicts == (1,)
    (conflict,) = mine.conflicts.of(1)
    assert [(v.text, v.author) for v in (conflict.mine, conflict.theirs)] == [
        ("cat", "Me"),
        ("dog", "Ann"),
    ]
    source = project_dataset(mine, unreviewed=True).pictures[0]
    assert source.read().objects
    assert not mine.records.accepted(Kind.IMAGE)
    with pytest.raises(UnreviewedError):
        reviewed(source).read()

    mine.conflicts.settle(conflict, side)
    label(theirs, 1, "fox", box(60, 60))
    assert not merge(mine, [theirs.folder]).conflicts
    assert not merge(theirs, [mine.folder]).conflicts
    assert names(mine, 1) == names(theirs, 1) == [kept, "fox"]
    assert mine.any_page(1).accepted


def test_a_conflict_that_two_people_settle_differently_loses_neither_version(mine, share):
    theirs = share(mine)
    label(mine, 1, "cat", box(10, 10))
    label(theirs, 1, "dog", box(10, 10))
    merge(mine, [theirs.folder])
    merge(theirs, [mine.folder])
    for project in mine, theirs:
        project.conflicts.settle(*project.conflicts.of(1), Side.MINE)
    merge(mine, [theirs.folder])
    assert [(c.mine.text, c.theirs.text) for c in mine.conflicts.of(1)] == [("cat", "dog")]


def test_an_edit_of_what_another_deleted_is_a_conflict(mine, share):
    cat = label(mine, 1, "cat", box(10, 10))
    theirs = share(mine)
    edit(mine, 1, delete, cat)
    edit(theirs, 1, object_edits.move, [cat], 5, 5)
    merge(mine, [theirs.folder])
    (conflict,) = mine.conflicts.of(1)
    assert (conflict.mine.text, conflict.theirs.text, names(mine, 1)) == ("deleted", "cat", [])
    mine.conflicts.settle(conflict, Side.THEIRS)
    assert mine.any_page(1).objects[0].shape.equals(box(15, 15))


def test_deleting_my_version_leaves_theirs_to_be_settled(mine, share):
    theirs = share(mine)
    cat = label(mine, 1, "cat", box(10, 10))
    label(theirs, 1, "dog", box(10, 10))
    merge(mine, [theirs.folder])
    edit(mine, 1, delete, cat)
    mine.conflicts.settle(*mine.conflicts.of(1), Side.THEIRS)
    assert (names(mine, 1), mine.conflicts.items()) == (["dog"], [])


def test_a_colleague_may_go_on_working_between_merges(mine, share):
    theirs = share(mine)
    cat, dog = label(theirs, 1, "cat", box(0, 0)), label(theirs, 1, "dog", box(50, 50))
    theirs.item_edits.tag([1], ["check"])
    merge(mine, [theirs.folder])
    edit(theirs, 1, delete, dog)
    edit(theirs, 1, object_edits.set_class, [cat], "fox")
    theirs.item_edits.tag([1], [], ["check"])
    assert not merge(mine, [theirs.folder]).conflicts
    assert (names(mine, 1), mine.item(1).tags) == (["fox"], ())


def test_suggestions_never_conflict_nor_become_labels(mine, share):
    theirs = share(mine)
    label(mine, 1, "cat", box(10, 10))
    mine.accept(mine.any_page(1), partial=False)
    guesses = [
        PictureObject("dog", box(x, x), state=State.SUGGESTED, proposer="detect", confidence=0.5)
        for x in (10, 40, 70)
    ]
    edit(theirs, 1, review.suggest, guesses)
    edit(theirs, 1, review.reject, [guesses[2].id])
    assert not merge(mine, [theirs.folder]).conflicts
    page = mine.any_page(1)
    assert names(mine, 1) == ["cat"]
    assert [o.id for o in (*page.suggested, *page.rejected)] == [o.id for o in guesses[1:]]


def test_classes_that_are_new_renamed_or_merged(mine, share):
    for x, name in enumerate(["cat", "dog", "puppy"]):
        label(mine, 1, name, box(30 * x, 0))
    theirs = share(mine)
    cat, dog, puppy = (each.id for each in mine.classes())
    theirs.rename_class(cat, "feline")
    theirs.merge_class(puppy, dog)
    theirs.add_class("fox")
    mine.add_class("hen")
    label(mine, 2, "cat", box(0, 0))
    label(theirs, 2, "feline", box(1, 0))
    label(mine, 2, "puppy", box(50, 50))
    assert not merge(mine, [theirs.folder]).conflicts
    assert [each.name for each in mine.classes()] == ["feline", "dog", "hen", "fox"]
    assert (names(mine, 1), names(mine, 2)) == (["dog", "dog", "feline"], ["dog", "feline"])


def test_keypoints_follow_a_colleagues_skeleton(mine, share):
    person = mine.add_class("person").id
    mine.set_skeleton(person, Skeleton(("head", "foot")), [None, None])
    theirs = share(mine)
    label(mine, 1, "person", Keypoints.of(np.array([[5, 5, 2], [9, 40, 2]], float)))
    theirs.set_skeleton(person, Skeleton(("foot", "head")), [1, 0])
    merge(mine, [theirs.folder])
    assert mine.any_page(1).objects[0].shape.points.tolist() == [[9, 40], [5, 5]]


def test_labels_and_links_follow_ink_that_another_moved_or_cut(mine, share):
    item = drawn(mine, 0, 1, 2, 3)
    theirs = share(mine)
    edit(theirs, item, stroke_edits.move, [Piece(0, 4, 10)], 0.1, 0.7)
    edit(theirs, item, stroke_edits.erase, whole(4))
    edit(theirs, item, stroke_edits.add_stroke, stroke(8))
    edit(mine, item, symbol_edits.set_class, whole(0), "box")
    edit(mine, item, symbol_edits.set_class, whole(1), "arrow")
    edit(theirs, item, symbol_edits.set_class, whole(2), "arrow")
    edit(theirs, item, symbol_edits.set_class, whole(3), "oval")
    edit(theirs, item, diagram_edits.link, (*whole(2),), {LinkKind.TARGET: (*whole(3),)})

    assert not merge(mine, [theirs.folder]).conflicts

    page, other = mine.page(item), theirs.page(item)
    assert [s.points.tolist() for s in page.strokes] == [s.points.tolist() for s in other.strokes]
    symbols = {each.class_name: each for each in page.objects}
    assert symbols["box"].pieces == (Piece(0, 0, 4), Piece(1, 0, 6))
    assert len(page.objects) == 3
    assert page.links == ((symbols["arrow"].id, LinkKind.TARGET, symbols["oval"].id),)


@pytest.mark.parametrize(("side", "strokes"), [(Side.MINE, 2), (Side.THEIRS, 1)])
def test_labelling_ink_that_another_erased_is_a_conflict(mine, share, side, strokes):
    item = drawn(mine, 0, 1)
    theirs = share(mine)
    edit(theirs, item, stroke_edits.erase, whole(0))
    edit(mine, item, symbol_edits.set_class, whole(0), "box")
    merge(mine, [theirs.folder])
    (conflict,) = mine.conflicts.of(item)
    assert (len(conflict.mine.strokes), len(conflict.theirs.strokes)) == (2, 1)
    mine.conflicts.settle(conflict, side)
    assert not merge(mine, [theirs.folder]).conflicts
    assert (len(mine.page(item).strokes), names(mine, item)) == (strokes, ["box"][: strokes - 1])


def test_new_items_come_with_their_files_and_go_with_undo(mine, share):
    theirs = share(mine)
    write_pictures(theirs.folder, 1, first=7)
    Image.new("RGB", (100, 100), "blue").save(mine.folder / "7.png")
    for project in mine, theirs:
        rescan(project)
    load_picture(theirs, 3)
    label(theirs, 3, "cat", box(0, 0))
    drawn(mine, 1)
    drawn(theirs, 2)
    before = state(mine)
    picture, page = merge(mine, [theirs.folder]).added
    assert (mine.item(picture).path, names(mine, picture)) == ("7-2.png", ["cat"])
    assert len(mine.page(page).strokes) == 1
    after = state(mine)
    mine.undo()
    rescan(mine)
    assert state(mine) == before
    assert merge(mine, [theirs.folder]).added[0] == picture
    assert not merge(mine, [theirs.folder]).added
    assert state(mine) == after


def test_projects_that_began_apart_match_by_content(tmp_path, write_ink, keep):
    write_ink("mine/a.inkml", "box", "oval", "text")
    write_ink("theirs/renamed.inkml", "box", "oval", "text")
    write_pictures(tmp_path / "mine", 1)
    Image.open(tmp_path / "mine/0.png").save(tmp_path / "theirs/z.bmp")
    mine, theirs = (keep(open_project(tmp_path / n).project) for n in ("mine", "theirs"))
    edit(theirs, load_page(theirs, 1).item, delete, theirs.page(1).objects[0].id)
    load_picture(theirs, 2)
    label(theirs, 2, "cat", box(0, 0))
    merged = merge(mine, [theirs.folder])
    assert (merged.added, merged.conflicts) == ((), ())
    assert (names(mine, 1), names(mine, 2)) == (["cat"], ["oval", "text"])
    load_picture(mine, 1)


@pytest.mark.parametrize("release", ["format-1/edited", "format-2"])
def test_a_copy_from_an_earlier_release_shares_its_history(tmp_path, keep, release):
    for name in "mine", "old":
        shutil.copytree(FIXTURES / release / "project", tmp_path / name)
    mine, old = keep(open_project(tmp_path / "mine").project), tmp_path / "old"
    for page in [mine.any_page(each.id) for each in mine.items()]:
        if page.objects:
            edit(mine, page.item, delete, page.objects[-1].id)
    merge(mine, [keep(copy_of(mine, "same")).folder])  # It reads the files that were never opened.
    before, files = state(mine), {f: f.read_bytes() for f in old.rglob("*") if f.is_file()}
    merged = merge(mine, [old])
    assert (merged.added, merged.problems, state(mine)) == ((), (), before)
    assert files == {f: f.read_bytes() for f in old.rglob("*") if f.is_file()}


def test_a_handout_holds_nothing_else(mine, tmp_path, keep):
    frames = [Image.new("RGB", (9, 9), colour) for colour in ("red", "blue")]
    frames[0].save(mine.folder / "pages.tif", save_all=True, append_images=frames[1:])
    rescan(mine)
    mine.flag(2, "secret of another item")
    mine.item_edits.tag([1], ["secret that was taken back"])
    merge(mine, [keep(copy_of(mine, "copy")).folder])
    mine.item_edits.tag([1], [], ["secret that was taken back"])
    made = PictureObject("cat", box(0, 0), source={"labelme": str(mine.folder / "secret")})
    edit(mine, 1, object_edits.add, made)
    (path,) = hand_out(mine, tmp_path, ["Ann"], items=[1, 4])
    with ZipFile(path) as archive:
        assert {*archive.namelist()} == {
            "0.png",
            "pages-page-2.png",
            PROJECT_FILE,
            ".inkapp-ignore",
        }
        assert b"secret" not in archive.read(PROJECT_FILE)
    theirs = keep(open_project(path).project)
    assert theirs.next_undo() is None
    load_picture(theirs, 4)
    label(theirs, 4, "dog", box(0, 0, 5))
    edit(theirs, 1, object_edits.move, [made.id], 1, 1)
    hand_back(theirs, back := tmp_path / "back.inkapp")
    assert merge(mine, [back]).changed == (1, 4)
    assert (names(mine, 4), mine.any_page(1).objects[0].source) == (["dog"], made.source)


def test_a_conflict_over_skipping_awaits_review(mine, share):
    theirs = share(mine)
    mine.skip(1)
    label(theirs, 1, "cat", box(0, 0))
    theirs.accept(theirs.any_page(1))
    assert merge(mine, [theirs.folder]).conflicts == (1,)
    assert not project_dataset(mine, unreviewed=True).pictures[0].read().accepted


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        ("PRAGMA user_version = 99", "newer inkapp"),
        ("UPDATE objects SET attributes = '{'", "damaged"),
        ("UPDATE objects SET shape = 'blot'", "damaged"),
        ("UPDATE objects SET class = 99", "damaged"),
        ("UPDATE items SET path = '../out.png' WHERE id = 1", "damaged"),
        (None, "damaged"),
    ],
)
def test_a_bad_file_changes_nothing(mine, tmp_path, harm, message):
    for name in "good", "bad":
        with copy_of(mine, name) as theirs:
            write_pictures(theirs.folder, 1, first=5)
            rescan(theirs)
            label(theirs, 2, name, box(0, 0))
    if harm:
        with closing(sqlite3.connect(tmp_path / "bad" / PROJECT_FILE)) as db:
            db.executescript(harm)
    else:
        (tmp_path / "bad" / PROJECT_FILE).write_bytes(b"not a database" * 100)
    before = state(mine)
    with pytest.raises(InkappError, match=message):
        merge(mine, [tmp_path / "good", tmp_path / "bad"])
    assert state(mine) == before
    assert not (mine.folder / "5.png").exists()


def handed_out(project, keep, name="Ann"):
    (path,) = hand_out(project, project.folder.parent, [name], items=[1])
    return keep(open_project(path).project)


def test_a_label_undone_after_handing_out_counts_as_deleted(mine, keep):
    kept, _, edited = (label(mine, 1, "cat", box(x, 0)) for x in (0, 30, 60))
    theirs = handed_out(mine, keep)
    mine.undo()
    mine.undo()
    edit(theirs, 1, object_edits.set_class, [kept, edited], "dog")
    assert merge(mine, [theirs.folder]).conflicts == (1,)
    (conflict,) = mine.conflicts.of(1)
    mine.conflicts.settle(conflict, Side.MINE)
    assert names(mine, 1) == ["dog"]


def test_a_second_hand_back_takes_back_what_was_undone(mine, share, tmp_path):
    label(mine, 1, "cat", box(0, 0))
    theirs = share(mine)
    label(theirs, 1, "dog", box(50, 50))
    hand_back(theirs, first := tmp_path / "first.inkapp")
    merge(mine, [first])
    theirs.undo()
    hand_back(theirs, second := tmp_path / "second.inkapp")
    merge(mine, [second, first])
    assert names(mine, 1) == ["cat"]


def test_a_merge_that_was_passed_on_and_undone_can_be_made_again(mine, keep):
    theirs = handed_out(mine, keep)
    label(theirs, 1, "dog", box(50, 50))
    merge(mine, [theirs.folder])
    handed_out(mine, keep, "Bo")
    mine.undo()
    merge(mine, [theirs.folder])
    assert names(mine, 1) == ["dog"]


def test_ink_moved_between_two_handouts_is_still_the_same_ink(mine, keep):
    item, people = drawn(mine, 0, 1), []
    for name in "Ann", "Bo":
        (path,) = hand_out(mine, mine.folder.parent, [name], items=[item])
        people.append(keep(open_project(path).project))
        edit(mine, item, stroke_edits.move, whole(0), 3, 3)
    edit(people[0], item, symbol_edits.set_class, whole(0), "a")
    edit(people[1], item, stroke_edits.erase, whole(1))
    assert not merge(mine, [each.folder for each in people]).conflicts
    assert (len(mine.page(item).strokes), names(mine, item)) == (1, ["a"])


def test_labels_that_a_sidecar_dropped_after_sharing_stay_away(tmp_path, share):
    def opened(*lines):
        (folder / "0.txt").write_text("\n".join(lines))
        project = open_project(folder).project
        read_sources(project, silent)
        return project

    write_pictures(folder := tmp_path / "mine", 1)
    (folder / "classes.txt").write_text("cat\ndog\nfox")
    cat, dog = "0 0.2 0.2 0.2 0.2", "1 0.7 0.7 0.2 0.2"
    with opened(dog, cat) as mine:
        theirs = share(mine)
    assert names(theirs, 1) == ["cat", "dog"]
    edit(theirs, 1, object_edits.set_class, [theirs.any_page(1).objects[1].id], "fox")
    with opened(cat) as mine:
        assert names(mine, 1) == ["cat"]
        assert not merge(mine, [theirs.folder]).conflicts
        assert names(mine, 1) == ["fox"]


def test_classes_that_different_people_add_get_different_colours(mine, share):
    people = mine, share(mine), share(mine, "Bo")
    for project, name in zip(people, ("cat", "dog", "fox"), strict=True):
        label(project, 1, name, box(0, 0))
    for _ in range(2):
        merge(mine, [each.folder for each in people[1:]])
        assert len({each.colour for each in mine.classes()}) == 3
