"""Settings of a class that two people changed in different ways."""

import numpy as np
import pytest
from toy_teams import box, label

from inkapp.geometry import Keypoints, Skeleton
from inkapp.project.attributes import Attribute, AttributeType
from inkapp.project.merging.conflicts import Side
from inkapp.tasks.teams.merging import merge


@pytest.mark.parametrize(("side", "name"), [(Side.MINE, "feline"), (Side.THEIRS, "kitten")])
def test_they_are_listed_until_they_are_settled_for_everyone(mine, share, side, name):
    cat = mine.add_class("cat").id
    theirs = share(mine)
    for project, own, colour in (mine, "feline", "#111111"), (theirs, "kitten", "#222222"):
        project.rename_class(cat, own)
        project.recolour_class(cat, colour)
    for _ in range(2):
        assert [each.text for each in merge(mine, [theirs.folder]).class_conflicts] == [
            "feline, colour: mine is #111111, theirs is #222222",
            "feline, name: mine is feline, theirs is kitten",
        ]
    mine.recolour_class(cat, "#333333")
    mine.merges.settle_class(*mine.merges.class_conflicts(), side)
    for project, other in (mine, theirs), (theirs, mine):
        assert not merge(project, [other.folder]).class_conflicts
        assert [(each.name, each.colour) for each in project.classes()] == [(name, "#333333")]
        assert {*project.current_names(["cat", "feline", "kitten"]).values()} == {name}


def test_each_kind_of_setting_is_put_in_words(mine, share):
    cat, dog, fox, pet = (mine.add_class(name).id for name in ("cat", "dog", "fox", "pet"))
    theirs = share(mine)
    coats = (
        Attribute("coat", AttributeType.TEXT),
        Attribute("coat", AttributeType.CHOICE, ("a", "b")),
    )
    for project, coat, shape, into in zip(
        (mine, theirs), coats, ("box", "mask"), (cat, dog), strict=True
    ):
        project.class_edits.set_attributes(fox, [coat])
        project.set_geometry(fox, shape)
        project.merge_class(pet, into)
    assert [each.text for each in merge(mine, [theirs.folder]).class_conflicts] == [
        "fox, attribute coat: mine is text, theirs is choice a b",
        "fox, geometry: mine is box, theirs is mask",
        "pet, merged into: mine is cat, theirs is dog",
    ]


def test_what_nobody_chose_is_no_conflict(mine, share):
    theirs = share(mine)
    for project, order in (mine, "ab"), (theirs, "ba"):
        for name in order:
            label(project, 1, name, box(50 * (name == "a"), 0))
    assert not merge(mine, [theirs.folder]).class_conflicts


def test_their_skeleton_brings_their_points_back(mine, share):
    person = mine.add_class("person").id
    mine.set_skeleton(person, Skeleton(("head",)), [None])
    theirs = share(mine)
    mine.set_skeleton(person, Skeleton(("head", "hand", "hip")), [0, None, None])
    theirs.set_skeleton(person, Skeleton(("foot", "head")), [None, 0])
    label(theirs, 1, "person", Keypoints.of(np.array([[9, 40, 2], [5, 5, 2]], float)))
    assert [each.setting for each in merge(mine, [theirs.folder]).class_conflicts] == ["skeleton"]
    assert not merge(mine, [theirs.folder], keep=Side.THEIRS).class_conflicts
    assert mine.classes()[0].skeleton.names == ("foot", "head")
    assert mine.any_page(1).objects[0].shape.points.tolist() == [[9, 40], [5, 5]]
