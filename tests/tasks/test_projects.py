import json
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from toy_pictures import write_mask_folder

from inkapp import InkappError
from inkapp.formats.files import write_bytes
from inkapp.ink.diagram.parts import LinkKind
from inkapp.ink.strokes import Stroke
from inkapp.project.edits import diagram_edits, stroke_edits, symbol_edits
from inkapp.project.items import Status
from inkapp.project.objects import TRANSCRIPTION
from inkapp.project.project import PROJECT_FILE
from inkapp.tasks.export.job import Export
from inkapp.tasks.projects import opening
from inkapp.tasks.projects.opening import load_page, open_blank_page, open_project, open_sample


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "data_folder", lambda: tmp_path / "data")


def test_files_are_listed_unread_and_once(tmp_path, write_ink):
    (tmp_path / "bad.inkml").write_text("<ink")
    open_project(tmp_path).project.close()
    write_ink("sub/good.inkml", "a")
    with open_project(tmp_path).project as project:
        bad, good = project.items()
        assert (good.path, good.fingerprint) == ("sub/good.inkml", None)
        with pytest.raises(InkappError, match=r"bad\.inkml"):
            load_page(project, bad.id)
        assert len(load_page(project, good.id).confirmed) == 1
        assert project.item(good.id).status is Status.ACCEPTED


def test_a_folder_opens_where_review_is_needed(tmp_path, write_ink):
    write_ink("a.inkml", None)
    write_ink("b.inkml", None)
    first = open_project(tmp_path)
    with first.project as project:
        project.skip(first.item)
    second = open_project(tmp_path / PROJECT_FILE)
    with second.project as project:
        assert project.item(second.item).path == "b.inkml"


def test_a_file_opens_in_the_project_that_lists_it(tmp_path, write_ink):
    path = write_ink("sub/a.inkml", None)
    open_project(tmp_path).project.close()
    opened = open_project(path)
    with opened.project as project:
        assert (project.folder, project.item(opened.item).path) == (tmp_path, "sub/a.inkml")


def test_a_lone_file_opens_without_its_neighbours(write_ink):
    write_ink("a.inkml", None)
    with open_project(write_ink("b.inkml", None)).project as project:
        assert [item.path for item in project.items()] == ["b.inkml"]


@pytest.mark.parametrize("name", ["notes.txt", "missing"])
def test_no_project_is_started_for_what_is_not_ink(tmp_path, name):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(InkappError, match=name):
        open_project(tmp_path / name)
    assert not (tmp_path / PROJECT_FILE).exists()


def test_a_changed_source_is_read_again_only_until_it_is_worked_on(write_ink):
    opened = open_project(write_ink("a.inkml", None))
    with opened.project as project:
        load_page(project, opened.item)
        write_ink("a.inkml", None, None)
        page = load_page(project, opened.item)
        assert len(page.strokes) == 2
        page = project.save("Cut", symbol_edits.cut(page, 0, 5))
        write_ink("a.inkml", None, None, None)
        assert load_page(project, opened.item) == page


def test_stored_ink_outlives_its_source(write_ink):
    path = write_ink("a.inkml", "a")
    opened = open_project(path)
    with opened.project as project:
        page = load_page(project, opened.item)
        path.unlink()
        assert load_page(project, opened.item) == page


def test_the_sample_is_unlabelled_and_keeps_work():
    opened = open_sample()
    with opened.project as project:
        page = load_page(project, opened.item)
        assert page.strokes
        assert not page.confirmed
        project.flag(opened.item, "mine")
    with open_sample().project as project:
        assert [item.note for item in project.items()] == ["mine", *[""] * 5]


def test_a_sample_of_drawings_alone_gains_the_pictures_and_keeps_its_work():
    folder = shutil.copytree(files("inkapp.datasets") / "sample", opening.data_folder() / "Sample")
    with open_project(folder).project as project:
        project.flag(project.items()[1].id, "mine")
    with open_sample().project as project:
        assert [item.note for item in project.items()] == ["", "mine", "", "", "", ""]


def test_a_blank_page_is_reused_until_it_is_drawn_on():
    first = open_blank_page()
    first.project.close()
    again = open_blank_page()
    with again.project as project:
        page = load_page(project, again.item)
        project.save("Draw", stroke_edits.add_stroke(page, Stroke(np.zeros((1, 2)))))
    third = open_blank_page()
    third.project.close()
    assert first.item == again.item != third.item


@pytest.mark.parametrize(
    ("modules", "slow"),
    [
        ("inkapp.tasks.projects.opening", {"numba", "scipy", "PySide6"}),
        ("inkapp.tasks.learning, inkapp.tasks.model_choice", {"numba", "scipy"}),
        ("inkapp.tasks.labelling", {"numba", "scipy.interpolate", "scipy.ndimage"}),
        ("inkapp.__main__", {"numpy", "tqdm", "PySide6"}),
    ],
)
def test_starting_imports_nothing_slow(modules, slow):
    code = f"import sys, {modules}; print(*sys.modules)"
    assert not slow & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_transcriptions_links_and_tags_come_in_with_the_ink(tmp_path, write_ink):
    with open_project(write_ink("in/a.inkml", "process", "text")).project as project:
        page = load_page(project, 1)
        node, text = page.confirmed
        text = replace(text, traits=text.traits.with_attribute(TRANSCRIPTION, "=Boil"))
        page = replace(page, objects=(node, text))
        page = diagram_edits.link(page, text.pieces, {LinkKind.DESCRIBES: node.pieces})
        page = project.accept(project.save("Link", page))
        project.item_edits.tag([1], ["tea"])
        Export("jsonl", tmp_path / "out").of_project(project)
    with open_project(next((tmp_path / "out").rglob("*.jsonl"))).project as project:
        copy = load_page(project, 1)
        diagram, links = copy.diagram_of(copy.confirmed), page.diagram_of(page.confirmed).links
        assert (diagram.transcriptions, diagram.links) == ({1: "=Boil"}, links)
        assert project.item(1).tags == ("tea",)


def test_label_images_are_not_items(tmp_path):
    with open_project(write_mask_folder(tmp_path)).project as project:
        assert [item.path for item in project.items()] == [f"images/{n}.bmp" for n in range(3)]


def test_an_annotation_file_opens_the_folder_that_holds_its_pictures(tmp_path):
    write_mask_folder(tmp_path)
    picture = {"id": 1, "file_name": "0.bmp", "width": 96, "height": 64}
    coco = json.dumps({"images": [picture], "annotations": [], "categories": []})
    write_bytes(path := tmp_path / "annotations" / "train.json", coco.encode())
    with open_project(path).project as project:
        assert (project.folder, len(project.items())) == (tmp_path, 3)


def test_each_drawing_of_a_quick_draw_file_is_an_item(tmp_path):
    rows = ({"word": f"w{n}", "drawing": [[[0, n + 1], [0, 5]]]} for n in range(3))
    (tmp_path / "a.ndjson").write_text("\n".join(map(json.dumps, rows)))
    with open_project(tmp_path).project as project:
        pages = [load_page(project, item.id) for item in project.items()]
    assert [page.strokes[0].points[-1, 0] for page in pages] == [1, 2, 3]
