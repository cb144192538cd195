"""Three people make random edits, and their work is merged in different orders."""

from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from toy_teams import box, copy_of, drawn, edit, label, pictures, state, stroke, whole

from inkapp import InkappError
from inkapp.ink.strokes import Piece
from inkapp.project.edits import object_edits, review, stroke_edits, symbol_edits
from inkapp.project.merging.conflicts import Side
from inkapp.project.objects import PictureObject, State
from inkapp.tasks.projects.opening import open_project
from inkapp.tasks.teams.handing_out import hand_back, hand_out
from inkapp.tasks.teams.merging import merge

PICTURE, DRAWING = 1, 2

EDITS = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 7), st.integers(0, 2)), max_size=5)


def edit_picture(project, kind, place, choice):
    page, name, shape = project.any_page(PICTURE), "abc"[choice], box(4 * place, 0)
    ids = [each.id for each in page.objects[place % max(len(page.objects), 1) :][:1]]
    guess = PictureObject(name, shape, state=State.SUGGESTED, proposer="detect", confidence=0.5)
    return [
        lambda: object_edits.add(page, PictureObject(name, shape)),
        lambda: object_edits.set_class(page, ids, name),
        lambda: object_edits.move(page, ids, place, choice),
        lambda: page.with_objects(each for each in page.objects if each.id not in ids),
        lambda: object_edits.set_traits(page, ids, lambda t: t.with_attribute(name, place % 2)),
        lambda: object_edits.paint(page, ids, name, shape.mask(page.frame)),
        lambda: review.suggest(page, [guess]),
        lambda: (review.reject if choice else review.confirm)(page, ids),
    ][kind]()


def edit_drawing(project, kind, place, choice):
    page = project.any_page(DRAWING)
    if kind == 0 or not page.strokes:
        return stroke_edits.add_stroke(page, stroke(4 + place))
    index = place % len(page.strokes)
    size, first = len(page.strokes[index].points), len(page.strokes[0].points)
    all_of, part = [Piece(index, 0, size)], [Piece(index, min(3 * choice, size - 1), size)]
    return [
        lambda: stroke_edits.erase(page, part),
        lambda: stroke_edits.move(page, part, 0.1, 1 + choice),
        lambda: symbol_edits.set_class(page, all_of, "abc"[choice]),
        lambda: symbol_edits.set_class(page, part, "a"),
        lambda: symbol_edits.set_class(page, [*all_of, Piece(0, 0, first)], "b"),
        lambda: symbol_edits.set_traits(page, all_of, lambda t: t.with_attribute("n", choice)),
        lambda: page.with_objects(page.objects[1:]),
    ][kind - 1]()


def work(project, item, edits):
    for kind, place, choice in edits:
        with suppress(InkappError):
            if kind == 8:
                project.item_edits.tag([item], "xy"[:choice], "xy")
            elif kind == 9:
                project.flag(item, "pq"[:choice])
            elif kind == 10:
                project.accept(project.any_page(item), partial=bool(choice))
            elif kind == 11:
                project.rename_class(project.classes()[0].id, "def"[choice])
            else:
                change = edit_picture if item == PICTURE else edit_drawing
                project.save("Edit", change(project, kind, place, choice))


def team(stack, item, edits, by_file):
    """Return an owner and two colleagues, each of whom has made some edits."""
    folder = Path(stack.enter_context(TemporaryDirectory()))
    owner = stack.enter_context(pictures(folder / "owner", 1))
    for x in 0, 30:
        label(owner, PICTURE, "a", box(x, 0))
    edit(owner, drawn(owner, 0, 1, 2), symbol_edits.set_class, whole(1, 2), "a")
    people = [owner]
    for name, own in zip(("Ann", "Bo"), edits[1:], strict=True):
        if by_file:
            (path,) = hand_out(owner, folder, [name], items=[PICTURE, DRAWING])
        other = open_project(path).project if by_file else copy_of(owner, name)
        people.append(stack.enter_context(other))
        other.author = name
        work(other, item, own)
    work(owner, item, edits[0])
    return people


def lawful(test):
    drawn_edits = given(edits=st.tuples(EDITS, EDITS, EDITS), by_file=st.booleans())
    quick = settings(max_examples=6, deadline=None)
    return pytest.mark.parametrize("item", [PICTURE, DRAWING])(quick(drawn_edits(test)))


@lawful
def test_order_and_repetition_do_not_matter_and_undo_takes_it_back(item, edits, by_file):
    with ExitStack() as stack:
        owner, ann, bo = team(stack, item, edits, by_file)
        twin, before = stack.enter_context(copy_of(owner, "twin")), state(owner)
        last = owner.next_undo()
        merge(owner, [ann.folder, bo.folder])
        after = state(owner)
        for other in bo, ann:
            merge(twin, [other.folder])
        assert state(twin) == after
        again = merge(owner, [bo.folder, ann.folder])
        assert (again.changed, again.added, state(owner)) == ((), (), after)
        if owner.next_undo() != last:
            owner.undo()
            assert (state(owner), owner.next_undo()) == (before, last)
            owner.redo()
        assert state(owner) == after


@lawful
def test_what_is_settled_stays_so_for_everyone(item, edits, by_file):
    with ExitStack() as stack:
        owner, ann, bo = team(stack, item, edits, by_file)
        merge(owner, [ann.folder, bo.folder])
        owner.conflicts.settle_all([item], Side.MINE if by_file else Side.THEIRS)
        settled = state(owner)
        merge(owner, [ann.folder, bo.folder])
        assert (state(owner), owner.conflicts.items()) == (settled, [])
        assert not merge(ann, [owner.folder]).conflicts


@pytest.mark.parametrize("item", [PICTURE, DRAWING])
@settings(max_examples=6, deadline=None)
@given(edits=EDITS, steps=st.integers(1, 5))
def test_work_that_is_undone_after_it_was_shared_stays_undone(item, edits, steps):
    with ExitStack() as stack:
        owner, *_ = team(stack, item, (edits,) * 3, by_file=False)
        (path,) = hand_out(owner, owner.folder.parent, ["Cy"], items=[item])
        for _ in range(steps):
            owner.undo()
        pages, *_ = state(owner)
        assert not merge(owner, [path]).conflicts
        assert state(owner)[0] == pages


@pytest.mark.parametrize("item", [PICTURE, DRAWING])
@settings(max_examples=4, deadline=None)
@given(edits=st.tuples(EDITS, EDITS, EDITS))
@example(edits=([(4, 6, 0)], [], [(3, 0, 0)]))
@example(edits=([(7, 7, 1)], [(4, 1, 1)], []))
def test_rounds_of_handing_back_and_undoing_leave_no_conflict(item, edits):
    with ExitStack() as stack:
        owner, ann, _ = team(stack, item, ([], [], []), by_file=True)
        files = []
        for own in edits:
            if len(files) == 1:
                ann.undo()
                ann.undo()
            work(ann, item, own)
            files.append(owner.folder.with_name(f"{len(files)}.inkapp"))
            hand_back(ann, files[-1])
            assert not merge(owner, files[-1:]).conflicts


def check_versions(item, rounds, order, by_file):
    """Each round is some edits, a number of steps to undo and to redo, and whether to copy."""
    with ExitStack() as stack:
        owner, ann, _ = team(stack, item, ([], [], []), by_file)
        versions = []
        for edits, undone, redone, is_copy in rounds:
            work(ann, item, edits)
            for step in [ann.undo] * undone + [ann.redo] * redone:
                step()
            if is_copy:
                versions.append(stack.enter_context(copy_of(ann, f"v{len(versions)}")).folder)
            else:
                versions.append(owner.folder.with_name(f"{len(versions)}.inkapp"))
                hand_back(ann, versions[-1])
        wanted = state(ann)[:2]
        for place in order:
            assert not merge(owner, [versions[place]]).conflicts
            assert not merge(ann, [versions[place]]).conflicts
        assert state(owner)[:2] == state(ann)[:2] == wanted


ROUND = st.tuples(EDITS, st.integers(0, 3), st.integers(0, 2), st.booleans())


@pytest.mark.parametrize("item", [PICTURE, DRAWING])
@settings(max_examples=4, deadline=None)
@given(
    rounds=st.tuples(ROUND, ROUND, ROUND), order=st.permutations(range(3)), by_file=st.booleans()
)
def test_one_persons_versions_merge_into_their_latest(item, rounds, order, by_file):
    check_versions(item, rounds, order, by_file)


@lawful
def test_one_sides_work_is_taken_whole(item, edits, by_file):
    with ExitStack() as stack:
        owner, ann, _ = team(stack, item, ([], edits[0] + edits[1], []), by_file)
        merge(owner, [ann.folder])
        assert state(owner) == state(ann)
