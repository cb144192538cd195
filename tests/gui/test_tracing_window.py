"""A photograph and its tracing as one item of the window, and the paper among the traced ink."""

import json
from dataclasses import replace

import numpy as np
import pytest
import yaml
from gui.coins import stalled
from gui.driver import box, line
from PIL import Image, ImageDraw

from inkapp.formats.ink.files import read_ink_labels
from inkapp.gui.commands.table import Command
from inkapp.gui.theme import LIGHT
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.strokes import PAPER, as_traced
from inkapp.project.items import Status
from inkapp.project.models import ModelRole
from inkapp.proposers.trace import TracedLabels
from inkapp.tasks.datasets.drawings import drawing_source
from inkapp.tasks.export.job import Export
from inkapp.tasks.projects.loading import PictureCache
from inkapp.tasks.statistics.projects import project_statistics
from inkapp.tasks.suggesting import resources_of

PICTURE = 1
RING = (225, 45, 325, 145)


def photograph(path, shift=0):
    photo = Image.new("RGB", (360, 200), (225, 210, 170))
    pen = ImageDraw.Draw(photo)
    pen.rectangle((30, 50 + shift, 170, 140), outline=(30, 30, 70), width=3)
    pen.ellipse((230, 50, 320, 140), outline=(30, 30, 70), width=3)
    photo.save(path)


def trace(user, path):
    user.open(path)
    user.settle_picture()
    user.press("Shift+P")
    user.wait_for_job()
    settle_tracing(user)
    return user


def settle_tracing(user):
    user.wait(lambda: user.underlay or user.notice)
    user.settle()


@pytest.fixture
def traced(user, tmp_path):
    """The window on the tracing of a box and a ring."""
    photograph(tmp_path / "sketch.png")
    return trace(user, tmp_path / "sketch.png")


@pytest.fixture
def album(user, tmp_path):
    """The window on the tracing of the first of three photographs."""
    for shift, name in enumerate("abc"):
        photograph(tmp_path / f"{name}.png", shift)
    return trace(user, tmp_path)


def flip(user):
    was_ink = bool(user.underlay)
    user.press("Shift+P")
    user.settle_picture() if was_ink else settle_tracing(user)


def accept(user):
    user.press("Return")
    user.wait_for_masks()
    return user.stored(PICTURE)


def rows(user):
    return [(each.name, each.status) for each in map(user.items.at, range(len(user.items)))]


def test_a_tracing_lies_over_its_photograph_and_shares_its_row(traced):
    points = np.concatenate([stroke.points for stroke in traced.stored().strokes])
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([31, 51, 320, 140], abs=3)
    assert traced.stored().suggested
    assert traced.colour_at((200, 180)).name() != LIGHT.paper
    assert rows(traced) == [("sketch.png", Status.IN_PROGRESS)]
    accept(traced)
    traced.reopen()
    settle_tracing(traced)
    assert rows(traced) == [("sketch.png", Status.ACCEPTED)]
    with traced.store() as project:
        census = project_statistics(project).census
    assert (census.items.total(), census.suggestions.total()) == (1, 0)


def test_one_key_flips_between_the_sides_and_keeps_the_zoom(traced):
    traced.zoom_at((100, 100), 2)
    zoom, strokes = traced.zoom, len(traced.page.strokes)
    flip(traced)
    assert (traced.item, traced.zoom) == (PICTURE, zoom)
    flip(traced)
    assert (len(traced.page.strokes), traced.zoom) == (strokes, zoom)


def test_undoing_the_trace_goes_back_to_the_picture(traced):
    traced.press("Ctrl+Z")
    traced.wait(lambda: traced.picture)
    assert rows(traced) == [("sketch.png", Status.NEW)]
    flip(traced)
    assert traced.page.strokes


def test_going_on_from_a_tracing_traces_the_next_photograph(album):
    first = album.item
    album.wait_until_idle()
    album.press("Return")
    settle_tracing(album)
    assert (album.page.traced_from, bool(album.page.suggested)) == (2, True)
    assert [status for _, status in rows(album)] == [Status.ACCEPTED, Status.NEW, Status.NEW]
    album.wait_for_masks()
    album.press("Ctrl+Z")
    assert (album.item, rows(album)[0][1]) == (first, Status.IN_PROGRESS)


def test_going_on_from_the_picture_traces_nothing(album):
    album.wait_until_idle()
    flip(album)
    album.press("D")
    album.settle_picture()
    assert album.item == 2


def test_a_photograph_that_changed_is_traced_again_until_it_is_worked_on(album, tmp_path):
    album.press("D")
    settle_tracing(album)
    album.close_project()
    photograph(tmp_path / "b.png", 40)
    album.open(tmp_path)
    settle_tracing(album)
    album.press("D")
    settle_tracing(album)
    points = np.concatenate([stroke.points for stroke in album.page.strokes])
    assert points[points[:, 0] < 200, 1].min() > 80


def test_flagging_and_removing_take_both_sides(album):
    flip(album)
    album.press("F")
    album.answer("smudged")
    assert (album.items.at(0).status, album.items.at(0).note) == (Status.FLAGGED, "smudged")
    album.items.click(0)
    settle_tracing(album)
    album.press("Ctrl+Del")
    album.items.settle()
    assert [name for name, _ in rows(album)] == ["b.png", "c.png"]
    album.press("Ctrl+Z")
    album.items.settle()
    assert rows(album)[0] == ("a.png", Status.FLAGGED)


def test_enter_on_the_bare_picture_turns_to_the_tracing(traced):
    flip(traced)
    traced.press("Return")
    settle_tracing(traced)
    assert rows(traced) == [("sketch.png", Status.IN_PROGRESS)]


def test_exports_give_the_tracing_or_the_masked_photograph(traced, tmp_path):
    accept(traced)
    traced.drag(box(*RING))
    traced.set_class("ring")
    traced.settle()
    traced.press("Shift+Return")
    for name in ("inkml", "drawio", "coco"):
        traced.export(name, tmp_path / "exports" / name)
    assert (tmp_path / "exports/drawio/sketch.drawio").exists()
    symbols = read_ink_labels(tmp_path / "exports/inkml/sketch.inkml").objects
    (path,) = (tmp_path / "exports/coco").rglob("instances*.json")
    coco = json.loads(path.read_text())
    names = {each["id"]: each["name"] for each in coco["categories"]}
    boxes = {names[each["category_id"]]: each["bbox"] for each in coco["annotations"]}
    assert [(each["width"], each["height"]) for each in coco["images"]] == [(360, 200)]
    assert len(coco["annotations"]) == len(symbols)
    assert boxes["ring"] == pytest.approx([230, 50, 91, 91], abs=2)


def test_an_unreviewed_tracing_gives_its_masks_only_if_asked(traced, tmp_path):
    export = Export("coco", tmp_path / "exports", unreviewed=True)
    assert export.of_project(traced.project).done == 1
    assert not replace(export, unreviewed=False).plan(traced.project).survey.entries


def test_the_eraser_marks_paper_which_teaches_and_is_never_written(traced, tmp_path):
    count = len(traced.page.strokes)
    traced.drag(box(*RING))
    traced.press("Del")
    traced.settle()
    assert len(traced.stored().strokes) == count
    assert PAPER not in [*traced.objects.titles, *(each.name for each in traced.page.classes)]
    assert len(accept(traced).shown) == len(traced.objects.titles) == 1
    with traced.store() as project:
        taught = drawing_source(project, project.item(traced.item)).read()
        assert PAPER in {each.class_name for each in taught.objects}
        assert PAPER not in project.class_numbering()
        assert len(project.search.objects()) == 1
    traced.export("inkml", tmp_path / "exports")
    written = read_ink_labels(tmp_path / "exports/sketch.inkml")
    assert (len(written.objects), written.accepted, written.partial) == (1, True, False)
    assert max(stroke.points[:, 0].max() for stroke in written.strokes) < 200


def test_the_model_learns_paper_and_the_class_list_never_shows_it(album):
    album.tick(Command.KEEP_LEARNING)
    album.drag(box(*RING))
    album.press("Del")
    album.settle()
    album.press("Return")
    settle_tracing(album)
    album.wait_for_learning()
    album.wait(lambda: album.page.models and album.page.solved and not album.page.outdated)
    models = resources_of(album.project, PictureCache(album.project)).models
    learned = models[ModelRole.SYMBOLS].get().reader_of(traced=True)
    assert PAPER in learned.classes
    assert learned.digest() != InkModel.built_in().twin.digest()
    assert PAPER not in [each.name for each in album.page.classes]


def test_doubtful_paper_is_visited_until_it_is_settled(user, model, tmp_path):
    for stroke in range(9):
        model.thinks(stroke, PAPER, 0.99 if stroke else 0.4)
    photograph(tmp_path / "sketch.png")
    trace(user, tmp_path / "sketch.png")
    assert user.objects.titles == [PAPER]
    user.press("U")
    assert {piece.stroke for piece in user.selection} == {0}
    user.press("Del")
    user.settle()
    assert (user.objects.titles, "doubt" in user.advice) == ([], False)


def test_sure_paper_is_not_listed_or_doubted_and_takes_a_class(user, model, tmp_path):
    for stroke in range(9):
        model.thinks(stroke, PAPER, 0.99)
    photograph(tmp_path / "sketch.png")
    trace(user, tmp_path / "sketch.png")
    assert (user.objects.titles, user.items.at(0).doubt, "doubt" in user.advice) == (
        [],
        None,
        False,
    )
    user.press("U", "Tab")
    user.drag(box(*RING))
    user.set_class("ring")
    user.settle()
    assert user.objects.titles == ["ring"]


def test_paper_comes_back_by_undo_or_with_a_class(traced):
    traced.press("E")
    traced.drag(line((275, 40), (275, 150)))
    assert traced.stored().paper.pieces
    traced.press("Ctrl+Z")
    assert not traced.stored().paper.pieces
    traced.drag(line((275, 40), (275, 150)))
    traced.press("V")
    traced.drag(box(5, 5, 355, 195))
    assert not traced.page.paper.inside(traced.selection)
    traced.drag(box(*RING))
    traced.set_class("ring")
    traced.settle()
    assert (traced.objects.titles.count("ring"), traced.page.paper.pieces) == (1, ())


def test_a_stroke_of_the_pen_is_erased_outright(traced):
    count = len(traced.page.strokes)
    traced.press("P")
    traced.drag(line((30, 180), (170, 180)))
    traced.press("E")
    traced.click((100, 180))
    assert (len(traced.stored().strokes), traced.stored().paper.pieces) == (count, ())


def test_a_picture_whose_ink_was_all_deleted_is_traced_afresh(traced):
    traced.press("Ctrl+A", "Del")
    flip(traced)
    flip(traced)
    assert traced.page.drawn_ink
    assert not traced.page.confirmed


def test_accepting_suggests_masks_on_the_picture_and_one_undo_takes_both_back(traced):
    names = [each.class_name for each in traced.page.suggested]
    picture = accept(traced)
    assert [each.class_name for each in picture.suggested] == names
    assert any(each.shape.over(picture.frame)[51, 100] for each in picture.suggested)
    assert not picture.confirmed
    traced.press("Ctrl+Z")
    assert not traced.stored(PICTURE).shown
    assert rows(traced) == [("sketch.png", Status.IN_PROGRESS)]


def test_moved_ink_keeps_the_pixels_that_it_was_traced_from(traced, tmp_path):
    before = [each.points for each in traced.page.strokes]
    traced.drag(box(*RING))
    traced.set_class("ring")
    traced.settle()
    for start, end in ((231, 95), (131, 95)), ((131, 95), (61, 95)):
        traced.drag(line(start, end))
        traced.settle()
    assert max(each.points[:, 0].max() for each in traced.stored().strokes) < 200
    (ring,) = (each for each in accept(traced).suggested if each.class_name == "ring")
    assert np.ravel(ring.shape.bounds.corners) == pytest.approx([230, 50, 321, 141], abs=3)
    traced.export("inkml", tmp_path / "exports")
    written = as_traced(read_ink_labels(tmp_path / "exports/sketch.inkml").strokes)
    assert np.vstack([each.points for each in written]) == pytest.approx(np.vstack(before), abs=0.1)


def test_accepting_again_keeps_what_the_user_changed_on_the_picture(traced):
    first, *others = accept(traced).shown
    flip(traced)
    traced.set_object_class(first.id, "x")
    flip(traced)
    traced.press("Ctrl+A", "L")
    kept, *renewed = accept(traced).shown
    assert kept.but(shape=first.shape) == first.edit(class_name="x")
    assert len(renewed) == len(others)


def test_labels_reach_a_picture_that_was_edited_meanwhile(traced):
    count = len(traced.page.suggested)
    with stalled(TracedLabels, "propose"):
        traced.press("Return")
        flip(traced)
        traced.press("R")
        traced.drag(line((5, 5), (20, 20)))
    traced.wait_for_masks()
    picture = traced.stored()
    assert (len(picture.confirmed), len(picture.suggested)) == (1, count)


def test_a_picture_that_is_accepted_itself_puts_its_tracing_behind(traced, tmp_path):
    flip(traced)
    traced.set_class("ring")
    traced.press("R")
    traced.drag(line(RING[:2], RING[2:]))
    assert traced.classes.shortcuts == [("1", "ring")]
    traced.press("Return")
    assert rows(traced) == [("sketch.png", Status.ACCEPTED)]
    traced.export("yolo", tmp_path / "out")
    (path,) = (tmp_path / "out").rglob("data.yaml")
    assert yaml.safe_load(path.read_text())["names"] == {0: "ring"}


def test_a_tracing_opens_without_its_photograph(traced, tmp_path):
    (tmp_path / "sketch.png").unlink()
    traced.open(tmp_path)
    traced.settle()
    assert traced.page.strokes
    assert traced.underlay is None
