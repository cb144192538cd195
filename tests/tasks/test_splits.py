from collections import Counter
from dataclasses import replace
from pathlib import PurePath

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from inkapp.tasks.export.splits import Member, Split, assign

SHARES = st.sampled_from([(80, 20), (80, 10, 10), (70, 15, 15), (1, 1), (60, 0, 40)])
SPLITS = st.builds(Split, SHARES, st.integers(0, 99))
LABELS = st.lists(st.frozensets(st.sampled_from("abcde"), max_size=3), min_size=1, max_size=120)


def members_of(labels, pattern="{n}.png", *, in_order=False, **fields):
    return [
        Member(
            PurePath(pattern.format(n=n, tenth=n // 10, label=min(each, default=""))),
            classes=frozenset(each),
            arrival=n * in_order,
            **fields,
        )
        for n, each in enumerate(labels)
    ]


def assigned(members, split=None, earlier=None, contents=None, **options):
    keys = contents or [f"content of {each.key}" for each in members]
    return assign(members, lambda: keys, split, earlier, **options)


def moved(before, after):
    return sum(old != new for old, new in zip(before.subsets, after.subsets, strict=False))


@given(LABELS, SPLITS, st.booleans())
@example(["a", "b", "c"], Split((80, 10, 10)), False)
def test_the_subsets_are_near_their_shares_and_none_is_empty(labels, split, in_order):
    sizes = Counter(assigned(members_of(labels, in_order=in_order), split).subsets)
    assert len(sizes) == min(len(labels), len(split.subsets))
    for name, share in split.subsets.items():
        assert abs(sizes[name] - len(labels) * share / sum(split.shares)) < 2.5


@pytest.mark.parametrize("pattern", ["{n}.png", "set/{n}.png", "{label}/{n}.png", "{label}s/{n}"])
@pytest.mark.parametrize("labels", ["a" * 100, "ab" * 50, "abcdefghij" * 10, "a" * 97 + "bbb"])
@pytest.mark.parametrize("in_order", [False, True])
def test_a_hundred_items_are_dealt_exactly(pattern, labels, in_order):
    members = members_of(sorted(labels), pattern, in_order=in_order)
    subsets = assigned(members, Split((80, 10, 10))).subsets
    assert abs(subsets.count("val") - 10) + abs(subsets.count("test") - 10) <= 2 * in_order
    assert len({*zip(sorted(labels), subsets, strict=True)}) == 3 * len({*labels})


@given(st.lists(st.integers(3, 40), min_size=1, max_size=5), SPLITS, st.booleans())
def test_every_class_is_in_every_subset_that_has_room(counts, split, in_order):
    labels = [name for name, count in zip("abcde", counts, strict=False) for _ in range(count)]
    subsets = assigned(members_of(labels, "{label}/{n}.png", in_order=in_order), split).subsets
    pairs = {*zip(labels, subsets, strict=True)}
    assert {(name, "train") for name in labels} <= pairs
    if len(labels) * min(split.subsets.values()) / sum(split.shares) >= len(counts):
        assert len(pairs) == len(counts) * len(split.subsets)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 200)), min_size=1), SPLITS)
def test_writers_and_equal_content_stay_together(pairs, split):
    members = members_of("a" * len(pairs))
    members = [replace(each, writer=f"w{w}") for each, (w, _) in zip(members, pairs, strict=True)]
    subsets = assigned(members, split, contents=[str(content) for _, content in pairs]).subsets
    for keys in zip(*pairs, strict=True):
        assert len({*zip(keys, subsets, strict=True)}) == len({*keys})


def test_folders_stay_together_unless_dealt_by_item():
    members = members_of("ab" * 50, "video {tenth}/{n}.png")
    subsets = assigned(members, Split((80, 10, 10))).subsets
    assert Counter(subsets) == {"train": 80, "val": 10, "test": 10}
    assert len({(n // 10, subset) for n, subset in enumerate(subsets)}) == 10
    singly = assigned(members, Split((80, 10, 10), by_item=True)).subsets
    assert len({(n // 10, subset) for n, subset in enumerate(singly)}) > 10


@pytest.mark.parametrize(("name", "subsets"), [("cats.ndjson", 2), ("notes.xopp", 1)])
def test_a_notebook_stays_together_and_a_collection_does_not(name, subsets):
    members = [Member(PurePath(name), page) for page in range(30)]
    assert len({*assigned(members, Split((1, 1))).subsets}) == subsets


@given(LABELS, LABELS, st.none() | SPLITS)
def test_what_a_folder_was_dealt_never_moves(labels, more, split):
    before = assigned(members_of(labels), split, needs_val=True)
    if "val" in before.subsets:
        after = assigned(members_of(labels + more), split, before.dealt, needs_val=True)
        assert moved(before, after) == 0


@given(SPLITS, st.integers(30, 150), st.integers(1, 60))
def test_later_items_of_a_project_move_none(split, count, more):
    before, after = (
        assigned(members_of(("abc" * 70)[:length], in_order=True), split)
        for length in (count, count + more)
    )
    assert moved(before, after) == 0


@settings(max_examples=30, derandomize=True)
@given(SPLITS)
def test_more_files_move_few_even_with_nothing_remembered(split):
    before, after = (assigned(members_of("ab" * pairs), split) for pairs in (100, 110))
    assert moved(before, after) <= 10


def test_new_items_join_in_the_existing_proportions():
    old = members_of("a" * 30, subset="train") + members_of("a" * 10, subset="test")
    result = assigned(old + members_of("a" * 40, "new/{n}.png"))
    assert result.subsets[:40] == [each.subset for each in old]
    assert (Counter(result.subsets[40:]), result.new) == ({"train": 30, "test": 10}, 40)


def test_a_copy_of_a_test_picture_is_not_trained_on():
    members = [*members_of("a" * 9, subset="train"), Member(PurePath("x"), subset="test")]
    members.append(Member(PurePath("copy")))
    assert assigned(members, contents=[*"012345678xx"]).subsets[-1] == "test"


@pytest.mark.parametrize(("shares", "changes"), [((80, 20), 0), ((90, 10), 5), ((70, 30), 5)])
def test_a_new_split_moves_only_what_it_must(shares, changes):
    members = members_of("a" * 40, subset="train") + members_of("a" * 10, subset="val")
    assert moved(assigned(members), assigned(members, Split(shares))) == changes


def test_a_tenth_is_held_out_of_training_alone_even_of_one_writer():
    members = members_of("a" * 50, subset="train", writer="Ada") + members_of("aa", subset="test")
    result = assigned(members, needs_val=True)
    assert (Counter(result.subsets), result.held_out) == ({"train": 45, "val": 5, "test": 2}, 5)
    assert assigned(members).subsets == [each.subset for each in members]
