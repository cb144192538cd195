"""`label --format`, `--threshold`, and `evaluate` for a detector."""

import json
from pathlib import Path

import numpy as np
import pytest
import toy_patches
from PIL import Image
from toy_annotations import ROUND_TRIPS, put
from toy_ink import toy_drawing
from toy_patches import write_patches

from inkapp.formats import inkml
from inkapp.formats.masks.png import read_ids
from inkapp.ink.rendering import render
from inkapp.models import kinds
from inkapp.tasks.datasets.dataset import open_datasets

RED, GREEN = 0, 1


@pytest.fixture(autouse=True)
def files(inkapp, monkeypatch):
    """Leave three `photos`, and the detectors `box` and `mask`."""
    monkeypatch.setattr(kinds, "KINDS", (*kinds.KINDS, toy_patches.KIND))
    monkeypatch.setattr(toy_patches, "looks", [])
    write_patches(Path("photos/a.png"), (RED, 10, 0.8), (GREEN, 40, 0.6), (RED, 70, 0.2))
    write_patches(Path("photos/b.png"), (RED, 30, 1))
    write_patches(Path("photos/empty.png"))
    for name in "box", "mask":
        put(Path(name), name)


def label(inkapp, *words, model="box"):
    return inkapp("label", "photos", "-o", "out", "--model", model, *words)


def read_back(folder="out"):
    with open_datasets([Path(folder)], unreviewed=True) as (dataset,):
        return {each.name.stem: each.read() for each in (*dataset.pictures, *dataset.drawings)}


def confidences(labels):
    assert not labels.accepted
    assert not any(each.is_confirmed for each in labels.objects)
    return sorted((each.class_name, round(each.confidence, 3)) for each in labels.objects)


@pytest.mark.parametrize("model", ["box", "mask"])
@pytest.mark.parametrize("name", [name for name in ROUND_TRIPS if name != "yolo-pose"])
def test_every_format_reads_back_as_suggestions_with_their_confidences(inkapp, name, model):
    assert label(inkapp, "--format", name, model=model)[::2] == (0, [])
    assert {stem: confidences(labels) for stem, labels in read_back().items()} == {
        "a": [("green", 0.6), ("red", 0.8)],
        "b": [("red", 1)],
        "empty": [],
    }


def test_without_a_format_a_detector_writes_class_ids(inkapp):
    assert label(inkapp)[0] == 0
    assert Path("out/classes.txt").read_text().split() == ["background", "red", "green"]
    assert read_ids(Path("out/a.png"))[15, [0, 15, 45, 75]].tolist() == [0, 1, 2, 0]


def test_a_rerun_looks_only_at_what_has_changed_and_drops_what_is_gone(inkapp):
    label(inkapp, "--format", "coco")
    write_patches(Path("photos/b.png"), (GREEN, 30, 0.6))
    Path("photos/empty.png").unlink()
    assert "2 pictures into out; 1 up to date" in label(inkapp, "--format", "coco")[1]
    assert len(toy_patches.looks) == 4
    assert sorted(path.name for path in Path("out/images").iterdir()) == ["a.png", "b.png"]
    assert confidences(read_back()["b"]) == [("green", 0.6)]


def test_another_threshold_is_another_result(inkapp):
    for threshold, count in ("0.1", 3), ("0.7", 1):
        label(inkapp, "--format", "coco", "--threshold", threshold)
        assert len(read_back()["a"].objects) == count


def test_a_bad_file_is_named_once_and_the_rest_are_written(inkapp):
    put(Path("photos/bad.png"), "text")
    status, out, (error,) = label(inkapp, "--format", "coco")
    assert (status, error.count("bad.png")) == (1, 1)
    assert "3 pictures into out; 1 failed" in out
    assert len(read_back()) == 3


def test_output_inside_the_input_does_not_become_input(inkapp):
    for _ in range(2):
        out = inkapp("label", "photos", "-o", "photos/out", "--model", "box", "--format", "voc")[1]
        assert "Labelled 3 pictures" in out


def test_suggestions_never_replace_an_export_or_those_of_other_inputs(inkapp):
    inkapp("label", "photos/a.png", "-o", "first", "--model", "box", "--format", "coco")
    inkapp("export", "first", "--unreviewed", "-o", "second", "--format", "coco")
    for source, folder in ("photos/b.png", "first"), ("first", "second"):
        assert inkapp("label", source, "-o", folder, "--model", "box", "--format", "coco")[0] == 1
        assert list(read_back(folder)) == ["a"]
    assert len(toy_patches.looks) == 1


@pytest.mark.parametrize("name", ["inkml", "jsonl", "coco"])
def test_ink_reads_back_as_it_does_without_a_format(inkapp, name):
    put(Path("ink/chart.inkml"), inkml.serialise(toy_drawing(0, 6)))
    inkapp("label", "ink", "-o", "plain")
    assert inkapp("label", "ink", "-o", "out", "--format", name)[::2] == (0, [])
    (labels,) = read_back().values()
    assert confidences(labels) == confidences(read_back("plain")["chart"])


def test_a_sketch_is_traced_straight_to_a_diagram(inkapp):
    Image.fromarray(render(toy_drawing(0, 6), 500).rgb).save("sketch.png")
    status, out, _ = inkapp("trace", "sketch.png", "-o", "out", "--format", "graphml")
    assert status == 0
    assert out.startswith("Traced 1 picture")
    assert "<node" in Path("out/sketch.graphml").read_text()


def write_truth(outlined):
    """In a.png the green patch is 2 pixels off, and the faint one is true. b.png has a crowd."""

    def entry(image, category, left, is_crowd=0):
        ring = [left, 10, left + 10, 10, left + 10, 20, left, 20]
        fields = {"bbox": [left, 10, 10, 10], "segmentation": [ring] * outlined}
        return {"image_id": image, "category_id": category, "iscrowd": is_crowd, **fields}

    entries = [entry(1, 1, 10), entry(1, 2, 42), entry(1, 1, 70), entry(2, 1, 30, is_crowd=1)]
    document = {
        "images": [
            {"id": n, "file_name": f"{stem}.png", "width": 100, "height": 40}
            for n, stem in enumerate("ab", 1)
        ],
        "categories": [{"id": 1, "name": "red"}, {"id": 2, "name": "green"}],
        "annotations": [{"id": n, **each} for n, each in enumerate(entries, 1)],
    }
    put(Path("photos/instances.json"), document)


def evaluate(inkapp, model, *words):
    return json.loads(inkapp("evaluate", "photos", "--model", model, "--json", *words)[1])


def test_evaluate_measures_what_label_writes(inkapp):
    write_truth(outlined=False)
    scores = evaluate(inkapp, "box")
    assert [scores[key] for key in ("precision", "f1", "f1_75")] == [1, 0.8, 0.4]
    assert scores["ap50"] == pytest.approx((51 / 101 + 1) / 2)
    assert scores["boxes"]["classes"]["green"]["ap"] == pytest.approx(0.4)
    assert evaluate(inkapp, "box", "--threshold", "0.1")["recall"] == 1
    assert evaluate(inkapp, "box", "--threshold", "0.9")["precision"] is None
    heading, everything, *_ = inkapp("evaluate", "photos", "--model", "box")[1].splitlines()[2:]
    assert dict(zip(heading.split(), everything.split(), strict=True))["F1"] == "0.800"


@pytest.mark.parametrize("model", ["box", "mask"])
@pytest.mark.parametrize("outlined", [False, True])
def test_masks_are_measured_if_both_sides_have_them(inkapp, model, outlined):
    write_truth(outlined)
    scores = evaluate(inkapp, model)
    assert scores.get("masks") == (scores["boxes"] if outlined and model == "mask" else None)


def test_suggestions_on_unlabelled_pixels_are_neither_right_nor_wrong(inkapp):
    write_truth(outlined=False)
    document = json.loads(Path("photos/instances.json").read_text())
    document["annotations"] = document["annotations"][:1]
    for partial, precision in (False, 1 / 3), (True, 1):
        document["images"] = [each | {"partial": partial} for each in document["images"]]
        put(Path("photos/instances.json"), document)
        assert np.isclose(evaluate(inkapp, "box")["precision"], precision)


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("label photos -o out --model box --format inkml", 1, "Choose a format for pictures"),
        ("label photos -o photos --model box --format coco", 1, "is an input"),
        ("label photos -o out --threshold 0.5", 1, "Leave out --threshold"),
        ("evaluate photos --threshold 0.5", 1, "Leave out --threshold"),
        ("label photos -o out --model box --threshold 50", 2, "from 0 to 1"),
        ("label photos -o out --model box --threshold nan", 2, "from 0 to 1"),
        ("train photos -o box", 1, "inkapp did not make"),
        ("train photos -o new --from box", 1, "not train it"),
    ],
)
def test_a_mistake_is_one_line_and_costs_no_work(inkapp, command, status, cause):
    code, _, (error,) = inkapp(*command.split())
    assert code == status
    assert cause in error
    assert not toy_patches.looks
