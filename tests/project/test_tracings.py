"""A photograph and its tracing as one entry, in the states that earlier versions left them in."""

from dataclasses import replace

import numpy as np
import pytest

from inkapp.ink.strokes import Piece, Stroke
from inkapp.project.items import Status
from inkapp.project.objects import InkObject
from inkapp.project.project import Project
from inkapp.project.search.filters import Filter
from inkapp.tasks.datasets.drawings import project_drawings

PICTURE, OTHER, TRACING = 1, 2, 3


@pytest.fixture
def pair(tmp_path):
    """Two pictures, of which the first was skipped and has an accepted tracing."""
    with Project(tmp_path) as project:
        project.add_files(["a.png", "b.png"], {"a.png": 1, "b.png": 1})
        project.skip(PICTURE)
        page = project.page(project.tracings.made_for(PICTURE))
        strokes, box = (Stroke(np.eye(2)),), InkObject("box", (Piece(0, 0, 2),))
        project.accept(project.save("Trace", replace(page, strokes=strokes, objects=(box,))))
        yield project


def test_an_entry_has_the_review_of_its_tracing(pair):
    listing = pair.listing()
    assert (listing.ids, listing.statuses) == ([PICTURE, OTHER], [Status.ACCEPTED, Status.NEW])
    assert pair.tracings.first_to_review() == OTHER
    pair.flag(PICTURE, "odd")
    assert (pair.item(TRACING).status, pair.item(TRACING).note) == (Status.FLAGGED, "odd")


def test_a_search_finds_the_entry_by_what_is_on_either_side(pair):
    pair.item_edits.tag([TRACING], ["old"])
    filters = Filter(classes={"box"}), Filter(statuses={Status.ACCEPTED}), Filter(tags={"old"})
    for wanted in filters:
        assert pair.search.items(wanted).tolist() == [PICTURE]
        assert pair.search.objects(wanted).items.tolist() == [TRACING]
    pair.item_edits.tag([PICTURE], [], pair.item_edits.common_tags([PICTURE]))
    assert not pair.tracings.entry(TRACING).tags


def test_a_tracing_is_exported_by_the_name_and_subset_of_its_entry(pair):
    pair.item_edits.rename([TRACING], "own")
    assert project_drawings(pair)[0].name.stem == "own"
    pair.item_edits.rename([PICTURE], "board")
    pair.imports.subset(PICTURE, "val")
    (source,) = project_drawings(pair)
    assert (source.name.stem, source.read().subset) == ("board", "val")


def test_a_tracing_that_outlived_its_picture_keeps_a_row(pair):
    pair.item_edits.remove([PICTURE])
    assert pair.listing().counts.total() == 1
    pair.item_edits.restore([TRACING])
    assert [each.id for each in pair.tracings.entries()] == [OTHER, TRACING]
    assert pair.listing().statuses == [None, Status.NEW, Status.ACCEPTED]
