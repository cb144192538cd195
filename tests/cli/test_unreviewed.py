"""A model's output, from `label` through files to `export`, `train`, `evaluate` and `import`."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from inkapp.formats import inkml
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink.files import read_ink_labels
from inkapp.formats.review import scored
from inkapp.ink.strokes import Drawing, Piece, Stroke, Symbol
from inkapp.project.edits import review
from inkapp.project.objects import Origin
from inkapp.project.project import Project
from inkapp.tasks.export.folder import ExportFolder
from tests.toy_pictures import write_mask_folder

SAMPLE = Path(__file__).parents[2] / "datasets" / "sample"
ADVICE = "To include them, add --unreviewed."


@pytest.fixture
def pictures(inkapp, tmp_path, monkeypatch):
    """Leave a `model`, and three pictures with no labels in `photos`."""
    monkeypatch.setenv("INKAPP_CACHE", str(tmp_path / ".cache"))
    inkapp("train", write_mask_folder(Path("set")), "-o", "model", "--engine", "classic")
    return shutil.copytree(Path("set/images"), Path("photos"))


def label(inkapp, source, output):
    assert inkapp("label", source, "-o", output, "--model", "model")[0] == 0


def imported(project):
    with Project(Path(project), read_only=True) as opened:
        return {item.path: bool(opened.picture_page(item.id).shown) for item in opened.items()}


def write_symbols(path, *symbols):
    """Each symbol is a class, an origin and a score."""
    line = np.c_[np.arange(10.0), np.zeros(10)]
    strokes = tuple(Stroke(line + 30 * n) for n in range(len(symbols)))
    plain = tuple(Symbol(name, (Piece(n, 0, 10),)) for n, (name, _, _) in enumerate(symbols))
    labels = InkLabels.imported(Drawing(strokes, plain))
    objects = (
        scored(replace(each, origin=origin), score)
        for each, (_, origin, score) in zip(labels.objects, symbols, strict=True)
    )
    Path(path).write_bytes(inkml.serialise_labels(replace(labels, objects=tuple(objects))))


@pytest.mark.parametrize(
    "words",
    [["export", "--format", "inkml", "-o", "out"], ["train", "-o", "new.model"], ["evaluate"]],
)
def test_labelled_ink_is_left_out_until_it_is_asked_for(inkapp, words):
    inkapp("label", SAMPLE, "-o", "ink")
    status, _, (error,) = inkapp(*words, "ink")
    assert status == 1
    assert error.endswith(f"Awaiting review: 3 drawings. {ADVICE}")


def test_label_writes_confidences_and_the_links_that_it_found(inkapp):
    inkapp("label", SAMPLE, "-o", "ink")
    for path in Path("ink").glob("*.inkml"):
        labels = read_ink_labels(path)
        assert not labels.accepted
        assert not any(each.is_confirmed for each in labels.objects)
        assert min(each.confidence for each in labels.objects) < 1
        assert {link.kind for link in labels.links} == {"source", "target", "describes"}


@pytest.mark.parametrize("name", ["inkml", "jsonl", "coco", "yolo", "voc", "labelme", "masks"])
def test_an_unreviewed_export_is_not_read_back_as_labels(inkapp, name):
    write_symbols("a.inkml", ("box", Origin.USER, None), ("arrow", Origin.MODEL, 0.4))
    assert inkapp("export", "a.inkml", "--format", name, "--unreviewed", "-o", "first")[0] == 0
    status, _, (error,) = inkapp("export", "first", "--format", "coco", "-o", "second")
    assert (status, "--unreviewed" in error) == (1, True)
    inkapp("export", "first", "--format", "coco", "--unreviewed", "-o", "second")
    written = json.loads(next(Path("second/annotations").iterdir()).read_text())
    assert {each.get("score") for each in written["annotations"]} == {None, 0.4}


def test_a_diagram_takes_suggestions_unasked(inkapp):
    inkapp("label", SAMPLE, "-o", "ink")
    assert "Exported 3 drawings" in inkapp("export", "ink", "--format", "drawio", "-o", "out")[1]


def test_an_item_that_is_no_longer_accepted_leaves_the_export(inkapp):
    Path("ink").mkdir()
    for name in "ab":
        write_symbols(f"ink/{name}.inkml", ("box", Origin.USER, None))
    inkapp("export", "ink", "--format", "inkml", "-o", "out")
    write_symbols("ink/b.inkml", ("box", Origin.MODEL, 0.4))
    summary = inkapp("export", "ink", "--format", "inkml", "-o", "out")[1]
    assert "Awaiting review: 1 drawing. To include it, add --unreviewed." in summary
    assert [path.name for path in Path("out").glob("*.inkml")] == ["a.inkml"]


def test_the_card_counts_every_object_once(inkapp):
    confirmed = [("box", origin, None) for origin in Origin]
    write_symbols("a.inkml", *confirmed, ("box", Origin.MODEL, 0.4))
    inkapp("export", "a.inkml", "--format", "coco", "--unreviewed", "-o", "out")
    card = Path("out/DATASET.md").read_text()
    assert card.count("| 1 (20%) |") == 5
    assert "1 picture that nobody has accepted, and 1 suggested object" in card


@pytest.mark.parametrize("name", ["inkml", "jsonl", "coco", "yolo", "masks"])
def test_the_placeholder_is_never_a_class(inkapp, name):
    write_symbols("a.inkml", ("symbol", Origin.MODEL, None), ("box", Origin.USER, None))
    summary = inkapp("export", "a.inkml", "--format", name, "-o", "out")[1]
    assert "symbols with no class (1)" in summary
    written = b"".join(path.read_bytes() for path in Path("out").rglob("*.*"))
    assert not any(word in written for word in (b'"symbol"', b">symbol<", b"symbol\n"))


def test_masks_are_imported_onto_the_pictures_that_they_were_made_on(inkapp, pictures):
    label(inkapp, pictures, "out")
    Path("photos/0.bmp").rename("photos/renamed.bmp")
    inkapp("import", "project", pictures)
    assert inkapp("import", "project", "out")[::2] == (0, [])
    assert imported("project") == {f"photos/{n}.bmp": True for n in (1, 2, "renamed")}


def test_masks_and_pictures_can_be_imported_together(inkapp, pictures):
    label(inkapp, pictures, "out")
    assert inkapp("import", "project", "out", pictures)[::2] == (0, [])
    assert imported("project") == {f"photos/{n}.bmp": True for n in range(3)}


def test_masks_are_not_put_on_other_pixels(inkapp, pictures):
    label(inkapp, pictures, "out")
    Path("photos/0.bmp").unlink()
    shutil.move("photos/2.bmp", "photos/1.bmp")
    status, _, errors = inkapp("import", "photos", "out")
    assert (status, len(errors)) == (1, 2)
    assert "not to be found" in errors[0]
    assert "has changed since" in errors[1]


def test_masks_copied_without_their_review_file_pair_by_name(inkapp, pictures):
    label(inkapp, pictures, "out")
    Path("out/inkapp-review.json").unlink()
    assert inkapp("import", "photos", "out")[::2] == (0, [])
    assert imported("photos") == {f"{n}.bmp": True for n in range(3)}


@pytest.mark.parametrize("place", ["all/x", "all/x/images"])
@pytest.mark.parametrize("given", ["all", "all/x"])
def test_masks_written_into_the_pictures_folder_make_a_dataset(inkapp, pictures, place, given):
    shutil.copytree(pictures, place)
    label(inkapp, place, "all/x/masks")
    status, _, (error,) = inkapp("export", given, "--format", "coco", "-o", "out")
    assert (status, error.endswith(f"3 pictures. {ADVICE}")) == (1, True)
    assert inkapp("export", given, "--format", "coco", "--unreviewed", "-o", "out")[0] == 0
    written = json.loads(Path("out/annotations/instances_default.json").read_text())
    assert {"ball", "pond"} < {each["name"] for each in written["categories"]}
    assert all(0 < each["score"] <= 1 for each in written["annotations"])
    assert inkapp("import", "project", given)[::2] == (0, [])
    assert list(imported("project").values()) == [True] * 3


def test_a_second_batch_keeps_the_marks_of_the_first(inkapp, pictures):
    for name in "0.bmp", "1.bmp":
        label(inkapp, pictures / name, "out")
    listed = json.loads(Path("out/inkapp-review.json").read_text())["files"]
    assert {name: each["unreviewed"] for name, each in listed.items()} == {
        "0.png": True,
        "1.png": True,
    }


def test_the_files_of_an_item_that_fails_to_export_again_keep_their_mark(inkapp):
    Path("ink").mkdir()
    write_symbols("ink/a.inkml", ("box", Origin.USER, None))
    write_symbols("ink/b.inkml", ("box", Origin.MODEL, 0.4))
    export = "export", "ink", "--format", "yolo", "--unreviewed", "-o", "out"
    inkapp(*export)
    Path("ink/b.inkml").write_text("<ink>")
    assert inkapp(*export)[0] == 1
    assert "Awaiting review: 1 picture" in inkapp("export", "out", "--format", "coco", "-o", "2")[1]


def test_an_unfinished_export_is_not_read_as_labels(inkapp, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    write_symbols("a.inkml", ("box", Origin.MODEL, 0.4))
    with monkeypatch.context() as patch:
        patch.setattr(ExportFolder, "finish", interrupt)
        inkapp("export", "a.inkml", "--format", "yolo", "--unreviewed", "-o", "out")
    status, _, (error,) = inkapp("export", "out", "--format", "coco", "-o", "again")
    assert (status, "has not finished" in error) == (1, True)


def test_a_suggestion_on_an_accepted_picture_is_left_out_and_counted(inkapp):
    inkapp("import", "project", write_mask_folder(Path("set"), discs=[(1, 30)]))
    with Project(Path("project")) as project:
        page = project.picture_page(project.items()[0].id)
        pond = replace(page.confirmed[0], class_name="pond").copy()
        project.save("Find", review.suggest(page, [scored(pond, 0.4)]))
    export = "export", "project", "--format", "coco", "-o", "out"
    assert "Awaiting review: 1 suggestion on accepted items." in inkapp(*export)[1]
    assert b"score" not in Path("out/annotations/instances_default.json").read_bytes()
    inkapp(*export, "--unreviewed")
    assert Path("out/annotations/instances_default.json").read_bytes().count(b'"score":0.4') == 1


def test_training_on_masks_alone_says_that_their_pictures_are_missing(inkapp, pictures):
    label(inkapp, pictures, "out")
    status, _, errors = inkapp("train", "out", "-o", "new.model")
    assert (status, "its picture is not to be found" in errors[0]) == (1, True)
