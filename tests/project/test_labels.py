"""What counts as a label, whatever the user, the proposers and other files do.

The model is what is vouched for at each point of the history. A rule says which objects its act is
on, and only those may become labels or grow. The export must then be just the accepted labels.
"""

import json
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from PIL import Image
from project.toy_pages import answered, box, guessed_object, guessed_symbol, random_ink
from toy_pictures import disc

from inkapp import InkappError
from inkapp.geometry import Bounds
from inkapp.image import extra
from inkapp.ink.corrections import HasClass
from inkapp.ink.diagram.parts import LinkKind
from inkapp.ink.strokes import Stroke
from inkapp.project.edits import (
    diagram_edits,
    hint_edits,
    object_edits,
    review,
    stroke_edits,
    symbol_edits,
)
from inkapp.project.items import Kind
from inkapp.project.models import ModelRole
from inkapp.project.objects import InkObject, PictureObject, Traits
from inkapp.project.page import Request
from inkapp.project.picture_page import CARRY, Hint
from inkapp.project.pieces import InkSet
from inkapp.project.project import Project
from inkapp.project.settings import Switch
from inkapp.proposers.session import Session, with_proposal
from inkapp.proposers.table import COLOURS, FIT
from inkapp.tasks import model_choice
from inkapp.tasks.batch.running import UnreviewedError
from inkapp.tasks.datasets.dataset import open_datasets, project_dataset
from inkapp.tasks.export.job import Export
from inkapp.tasks.importing import import_into
from inkapp.tasks.projects.loading import PictureCache, load_picture
from inkapp.tasks.projects.opening import load_page
from inkapp.tasks.suggesting import resources_of

PICTURE_MODEL = Path(__file__).parents[1] / "fixtures" / "format-1" / "picture.model"
FORMATS = {Kind.INK: "inkml", Kind.IMAGE: "coco"}
RGB = disc()[0]
FRAME = Bounds(0, 0, RGB.shape[1], RGB.shape[0])
MOST_ITEMS = 6

names = st.sampled_from(["arrow", "line", "ball", "coin"])
boxes = st.builds(box, st.integers(0, 4).map(lambda n: 9 * n), st.sampled_from([0, 15, 30]))
kinds = st.sampled_from(Kind)


@pytest.fixture(autouse=True)
def classic_engine(monkeypatch):
    monkeypatch.setattr(extra, "is_installed", lambda: False)


class Vouched(NamedTuple):
    """Whether an item is accepted, and the extent of each of its labels by id."""

    accepted: bool
    labels: dict


def extent(each, holder):
    """Return the points of a symbol or the pixels of an object."""
    if isinstance(each, InkObject):
        strokes = getattr(holder, "drawing", holder).strokes
        return frozenset(
            tuple(xy) for piece in each.pieces for xy in piece.points(strokes).tolist()
        )
    return frozenset(np.flatnonzero(each.shape.mask(FRAME).over(FRAME)).tolist())


def vouched_on(page):
    return Vouched(page.accepted, {each.id: extent(each, page) for each in page.confirmed})


def labels_in(sources):
    """Count the class and the extent of each object, all of which must be labels."""
    found = Counter()
    for source in sources:
        try:
            labels = source.read()
        except UnreviewedError:
            continue
        if labels is None or getattr(labels, "frame", FRAME) != FRAME:
            continue  # A format for pictures also gets the drawings, rendered.
        for each in labels.objects:
            assert each.is_confirmed
            found[each.class_name, extent(each, labels)] += 1
    return found


class Labelling(RuleBasedStateMachine):
    """`history[place]` maps each item to what is `Vouched` for."""

    def __init__(self):
        super().__init__()
        self.scratch = TemporaryDirectory()
        self.home = Path(self.scratch.name)
        (self.home / "project").mkdir()
        self.open()
        self.history, self.place, self.serial = [{}], 0, 0

    def teardown(self):
        self.project.close()
        self.scratch.cleanup()

    def open(self):
        self.project = Project(self.home / "project")
        self.resources = resources_of(self.project, PictureCache(self.project))

    def next_serial(self):
        self.serial += 1
        return self.serial

    def pick(self, data, kind):
        items = [item.id for item in self.project.items() if item.kind is kind]
        return self.project.any_page(data.draw(st.sampled_from(items)))

    def pick_objects(self, data, page):
        places = st.sets(st.integers(0, len(page.shown) - 1), min_size=1, max_size=2)
        return [page.shown[place] for place in sorted(data.draw(places))] if page.shown else []

    def session(self, page):
        return Session(self.resources, page.item, page.kind)

    def stepping(self, change, vouched=dict):
        """Follow a change that may be refused, or may make no step of the history."""
        before = self.steps()
        with suppress(InkappError):
            change()
        if self.steps() != before:
            self.history[self.place + 1 :] = [self.history[self.place] | vouched()]
            self.place += 1

    def steps(self):
        with self.project._database.reading() as db:
            return db.execute("SELECT max(id) FROM steps").fetchone()[0]

    def act(self, page, edit, *, on=(), creates=False, accepts=None):
        """Store an edit that may confirm the objects that it is `on`, and any that it `creates`."""

        def vouched():
            old, new = vouched_on(page), vouched_on(self.project.any_page(page.item))
            shown, meant = {each.id for each in page.shown}, {each.id for each in on}
            for key, ground in new.labels.items():
                is_old = ground <= old.labels.get(key, frozenset())
                assert is_old or key in meant or (creates and key not in shown)
            return {page.item: Vouched(bool(accepts) or old.accepted, new.labels)}

        self.stepping(accepts or (lambda: self.project.save("Edit", edit())), vouched)

    def bring(self, folder, truth):
        """Import files, in which only the extents of `truth` are labels."""
        with suppress(InkappError):
            import_into(self.project, [folder])
        for item in self.project.items():
            if item.kind is Kind.INK:
                load_page(self.project, item.id)
            else:
                load_picture(self.project, item.id)
            old = self.history[self.place].get(item.id, Vouched(False, {}))
            new = vouched_on(self.project.any_page(item.id))
            if new != old or item.id not in self.history[self.place]:
                assert {*new.labels.values()} <= {*old.labels.values(), *truth}
                assert old.labels.items() <= new.labels.items()
                self.history = [each | {item.id: new} for each in self.history]

    def set_with(self, number):
        """Make a folder of one picture, which always lands on the same item."""
        shutil.rmtree(folder := self.home / "set", ignore_errors=True)
        folder.mkdir()
        Image.fromarray(RGB // (number + 1)).save(path := folder / f"{number}.png")
        return path

    def import_coco(self, number, objects, score):
        path = self.set_with(number)
        folder, name = path.parent, path.name
        categories = sorted({each for each, _ in objects})
        annotations = [
            {
                "id": index,
                "image_id": 1,
                "category_id": categories.index(class_name),
                "bbox": [*shape.points[0], *np.ptp(shape.points, axis=0)],
                **({"score": score} if score else {}),
            }
            for index, (class_name, shape) in enumerate(objects)
        ]
        document = {
            "images": [{"id": 1, "file_name": name, "width": FRAME.right, "height": FRAME.bottom}],
            "categories": [{"id": index, "name": each} for index, each in enumerate(categories)],
            "annotations": annotations,
        }
        (folder / "labels.json").write_text(json.dumps(document))
        truth = [] if score else [extent(PictureObject(*each), None) for each in objects]
        before = self.accepted_items()
        self.bring(folder, truth)
        assert not score or self.accepted_items() == before

    def accepted_items(self):
        return {item for item, each in self.history[self.place].items() if each.accepted}

    def accepted_labels(self, kind):
        pages = (self.project.any_page(i.id) for i in self.project.items() if i.kind is kind)
        return Counter(
            (each.class_name, extent(each, page))
            for page in pages
            if page.accepted
            for each in page.confirmed
        )

    @initialize(data=st.data())
    def begin(self, data):
        self.project.add_page()
        self.bring(self.set_with(0).parent, ())
        for _ in range(3):
            self.draw(data)

    # Suggestions and models

    @rule(data=st.data(), kind=kinds, is_real=st.booleans())
    def answer(self, data, kind, is_real):
        page = self.pick(data, kind)
        if not is_real:
            answered(self.project, page)
        elif page.wants_suggestion:
            self.session(page).answer(page, page.question, seen={page.item})

    @rule(data=st.data(), name=st.sampled_from([FIT, COLOURS, CARRY]))
    def ask_for_suggestions(self, data, name):
        page = self.pick(data, Kind.INK if name == FIT else Kind.IMAGE)
        request = Request(name, arguments={"selection": ()})
        self.act(page, lambda: with_proposal(page, self.session(page).propose(page, request)))

    @rule(data=st.data(), kind=kinds, name=names, shape=boxes)
    def suggest(self, data, kind, name, shape):
        page = self.pick(data, kind)
        if kind is Kind.IMAGE:
            found = [guessed_object(name, shape.mask(FRAME), "stub")]
        else:
            found = [guessed_symbol(name, each, proposer="stub") for each in page.loose_ink[:2]]
        self.act(page, lambda: review.suggest(page, found))

    @rule(role=st.sampled_from([ModelRole.SYMBOLS, ModelRole.REGIONS]), back=st.booleans())
    def change_model(self, role, back):
        if back:
            model_choice.restore_model(self.project, role, None)
        elif role is ModelRole.SYMBOLS:
            model_choice.start_without_model(self.project, role)
        else:
            model_choice.use_model_file(self.project, Kind.IMAGE, PICTURE_MODEL)

    @rule(on=st.booleans())
    def switch_suggesting(self, on):
        self.project.settings.turn(Switch.SUGGESTING, on)

    # Review

    @rule(data=st.data(), kind=kinds, confirms=st.booleans())
    def review_some(self, data, kind, confirms):
        page = answered(self.project, self.pick(data, kind))
        chosen = self.pick_objects(data, page)
        edit, on = (review.confirm, chosen) if confirms else (review.reject, ())
        self.act(page, lambda: edit(page, {each.id for each in chosen}), on=on)

    @rule(data=st.data(), kind=kinds, partial=st.sampled_from([None, False, True]))
    def accept(self, data, kind, partial):
        page = answered(self.project, self.pick(data, kind))

        def accepts():
            accepted = self.project.accept(page, partial=partial)
            assert {o.id for o in accepted.confirmed} == {o.id for o in page.shown if o.class_name}

        self.act(page, None, on=page.shown, accepts=accepts)

    # Edits

    @rule(data=st.data())
    def draw(self, data):
        page = self.pick(data, Kind.INK)
        stroke = Stroke(np.c_[np.arange(0.0, 60, 10), np.full(6, 40.0 * self.next_serial())])
        self.act(page, lambda: stroke_edits.add_stroke(page, stroke))

    @rule(data=st.data(), name=names, choice=st.integers(0, 6))
    def edit_ink(self, data, name, choice):
        page = answered(self.project, self.pick(data, Kind.INK))
        if not page.strokes:
            return
        ink = random_ink(data, page)
        touched = InkSet(ink).touched(page.shown)
        labels = [each for each in touched if each.is_confirmed]
        ends = [each.pieces for each in (*touched, *page.shown)] or [()]
        edit, on = [
            (lambda: symbol_edits.set_class(page, ink, name), touched),
            (lambda: symbol_edits.set_traits(page, ink, lambda _: Traits()), touched),
            (lambda: diagram_edits.link(page, ends[0], {LinkKind.TARGET: ends[-1]}), touched[:1]),
            (lambda: symbol_edits.group(page, ink), labels),
            (lambda: symbol_edits.ungroup(page, ink), labels),
            (lambda: symbol_edits.cut(page, ink[0].stroke, ink[0].start), labels),
            (lambda: stroke_edits.erase(page, ink[:1]), ()),
        ][choice]
        if touched or choice != 2:
            self.act(page, edit, on=on, creates=choice == 0 or any(o.is_confirmed for o in on))

    @rule(data=st.data(), name=names, shape=boxes, choice=st.integers(0, 8))
    def edit_picture(self, data, name, shape, choice):
        page = answered(self.project, self.pick(data, Kind.IMAGE))
        chosen, mask = self.pick_objects(data, page), shape.mask(FRAME)
        ids, labels = [o.id for o in chosen], [o for o in chosen if o.is_confirmed]
        edit, on, creates = [
            (lambda: object_edits.add(page, PictureObject(name, shape)), (), True),
            (lambda: object_edits.add(page, PictureObject(name, mask)), (), True),
            (lambda: hint_edits.add(page, Hint(name, shape)), (), False),
            (lambda: hint_edits.confirm(page), page.proposed if page.hints else page.shown, False),
            (lambda: object_edits.set_class(page, ids, name), chosen, False),
            (lambda: object_edits.move(page, ids, 1, 1), chosen, False),
            (lambda: object_edits.rub_out(page, ids, mask), chosen, False),
            (lambda: object_edits.group(page, ids), labels, False),
            (lambda: object_edits.ungroup(page, ids), (), bool(labels)),
        ][choice]
        self.act(page, edit, on=on, creates=creates)

    @rule(data=st.data(), kind=kinds, name=names, choice=st.integers(0, 3))
    def edit_classes(self, data, kind, name, choice):
        project, known = self.project, [each.id for each in self.pick(data, kind).classes]
        one, other = (data.draw(st.sampled_from(known or [None])) for _ in range(2))
        edits = [
            lambda: project.add_class(name),
            lambda: project.remove_unused_classes([each.name for each in project.classes()]),
            lambda: project.rename_class(one, name),
            lambda: project.merge_class(one, other),
        ]
        self.stepping(edits[choice if known else 0])

    # History

    @rule(count=st.integers(1, 3))
    def undo(self, count):
        for _ in range(count):
            self.place -= self.project.undo() is not None

    @rule()
    def redo(self):
        self.place += self.project.redo() is not None

    @rule()
    def reopen(self):
        self.project.close()
        self.open()

    # Files

    @rule(
        number=st.integers(0, 2),
        objects=st.lists(st.tuples(names, boxes), min_size=1, max_size=2),
        score=st.sampled_from([None, 0.02, 0.99]),
    )
    def import_labels(self, number, objects, score):
        self.import_coco(number, objects, score)

    @precondition(lambda self: len(self.history[0]) < MOST_ITEMS)
    @rule(kind=kinds)
    def import_an_unreviewed_export(self, kind):
        folder = self.home / f"unreviewed-{self.next_serial()}"
        with suppress(InkappError):
            source = self.project.folder / ("set" if kind is Kind.IMAGE else "")
            Export(FORMATS[kind], folder, unreviewed=True).of_path(source)
            now, known = self.history[self.place], set(self.history[0])
            self.bring(folder, [each for item in now.values() for each in item.labels.values()])
            accepted = [{*each.labels.values()} for each in now.values() if each.accepted]
            for item, each in self.history[0].items():
                assert item in known or not each.accepted or {*each.labels.values()} in accepted

    @rule(kind=kinds)
    def export(self, kind):
        folder, wanted = self.home / f"export-{self.next_serial()}", self.accepted_labels(kind)
        try:
            Export(FORMATS[kind], folder).of_project(self.project)
        except InkappError:
            assert not wanted
            return
        with open_datasets([folder], unreviewed=True) as (read,):
            assert labels_in(read.drawings if kind is Kind.INK else read.pictures) == wanted

    # Invariants

    @invariant()
    def labels_are_those_that_were_vouched_for(self):
        pages = (self.project.any_page(item.id) for item in self.project.items())
        assert {page.item: vouched_on(page) for page in pages} == self.history[self.place]

    @invariant()
    def the_dataset_is_the_labels_of_the_accepted_items(self):
        dataset = project_dataset(self.project, False).screened(False)
        assert labels_in(dataset.drawings) == self.accepted_labels(Kind.INK)
        assert labels_in(dataset.pictures) == self.accepted_labels(Kind.IMAGE)

    @invariant()
    def every_class_that_is_cited_is_known_once(self):
        listed = [each.name for each in self.project.classes()]
        for page in (self.project.any_page(item.id) for item in self.project.items()):
            marks = [*page.shown, *page.rejected]
            if page.kind is Kind.INK:
                marks += (each for each in page.corrections if isinstance(each, HasClass))
            else:
                marks += filter(None, (*page.hints, page.request))
            known = [each.name for each in page.classes]
            assert {each.class_name for each in marks if each.class_name} <= {*known}
            assert len(known) == len({*known})
            assert {each.class_name for each in page.confirmed} <= {*listed}


TestLabelling = Labelling.TestCase
TestLabelling.settings = settings(max_examples=20, stateful_step_count=40)
