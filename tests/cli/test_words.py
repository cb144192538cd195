"""Reading words from the command line, keeping them unreviewed, and exporting text crops."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image
from toy_ink import toy_drawing
from toy_onnx import PETS, onnx_file
from toy_words import printed, use_toy_reader

from inkapp.formats import inkml
from inkapp.formats.exchange import InkLabels
from inkapp.formats.ink.files import read_ink_labels
from inkapp.ink.rendering import render

SAMPLE = sorted((Path(__file__).parents[2] / "datasets").rglob("*.inkml"))[0]


def readings(path):
    objects = read_ink_labels(Path(path)).objects
    return {(o.traits.transcription, o.traits.reading_confidence) for o in objects} - {("", None)}


@pytest.fixture
def toy_reader(tmp_path, monkeypatch):
    use_toy_reader(monkeypatch, tmp_path)


@pytest.fixture
def photograph(tmp_path):
    Image.fromarray(render(read_ink_labels(SAMPLE).drawing, 900).rgb).save(tmp_path / "a.png")
    return "a.png"


def test_label_reads_only_when_asked(inkapp, toy_reader):
    assert inkapp("label", SAMPLE, "-o", "out")[0] == 0
    assert not readings(written := Path("out", SAMPLE.name))
    assert inkapp("label", SAMPLE, "-o", "out", "--words")[0] == 0
    assert {(text.split()[0], sure) for text, sure in readings(written)} == {("no", 0.9)}
    for kind in "transcription", "link:source", "link:target", "link:describes":
        assert f'<annotation type="{kind}">' in written.read_text()


def test_trace_does_without_a_reader_and_reads_once_there_is_one(
    inkapp, photograph, tmp_path, monkeypatch
):
    command = "trace", photograph, "-o", "out", "--format", "graphml"
    monkeypatch.setenv("INKAPP_READER", "gone.onnx")
    status, out, _ = inkapp(*command)
    assert (status, "No words were read. Cannot read gone.onnx" in out) == (0, True)
    assert ">no<" not in Path("out/a.graphml").read_text()
    use_toy_reader(monkeypatch, tmp_path)
    assert "No words" not in inkapp(*command)[1]
    assert ">no<" in Path("out/a.graphml").read_text()


def test_the_missing_extra_is_named_with_its_command(inkapp, photograph, toy_reader, monkeypatch):
    monkeypatch.setattr("inkapp.extras.find_spec", lambda name: None)
    status, _, (error,) = inkapp("label", SAMPLE, "-o", "out", "--words")
    assert status != 0
    assert 'pip install "inkapp[words]"' in error
    assert 'pip install "inkapp[words]"' in inkapp("trace", photograph, "-o", "traced")[1]


def test_a_detectors_boxes_are_read(inkapp, toy_reader, tmp_path):
    Path("best.onnx").write_bytes(onnx_file(PETS))
    rgb = printed("a")[0]
    rgb[::9, ::7] = 0
    Image.fromarray(rgb).save("a.png")
    command = "label", "a.png", "--model", "best.onnx", "--words", "-o", "out"
    assert "--format" in inkapp(*command)[2][0]
    assert inkapp(*command, "--format", "paddleocr")[0] == 0
    assert [each.name for each in Path("out").glob("rec_gt*")] == ["rec_gt_unreviewed.txt"]


@pytest.mark.parametrize("through", ["inkml", "jsonl", "coco", "labelme", "cvat", "voc"])
def test_a_reading_of_a_confirmed_symbol_stays_a_suggestion(inkapp, through):
    labels = InkLabels.imported(toy_drawing(0, 6))
    first, second, *rest = labels.objects
    objects = (
        first.but(traits=first.traits.with_reading("guessed", 1.0)),
        second.but(traits=second.traits.with_transcription("typed")),
    )
    Path("a.inkml").write_bytes(inkml.serialise_labels(replace(labels, objects=(*objects, *rest))))
    assert inkapp("export", "a.inkml", "-o", "via", "--format", through, "--unreviewed")[0] == 0
    assert "1 suggestion" in inkapp("export", "via", "-o", "out", "--format", "paddleocr")[1]
    (listed,) = Path("out").glob("rec_gt*")
    assert listed.read_text().split()[1:] == ["typed"]
    inkapp("export", "via", "-o", "all", "--format", "paddleocr", "--unreviewed")
    (listed,) = Path("all").glob("rec_gt*_unreviewed.txt")
    assert listed.read_text().split()[1:] == ["guessed"]


@pytest.mark.parametrize(
    ("lines", "angle", "text", "labels"),
    [
        (["one line"], 0, "one\tline", ["one line"]),
        (["one line"], 90, "one line", ["one line"]),
        (["first one", "second"], 0, "first one\nsecond", ["first one", "second"]),
        (["first one", "second"], 0, "first one second", ["first one second"]),
    ],
)
def test_each_crop_is_one_level_line(inkapp, lines, angle, text, labels):
    rgb, corners = printed(*lines, angle=angle)
    Path("set").mkdir()
    Image.fromarray(rgb).save("set/a.png")
    shape = {"label": "text", "points": corners.tolist(), "shape_type": "rectangle"}
    shapes = [shape | {"attributes": {"text": text}}, shape | {"label": "stain"}]
    document = {"shapes": shapes, "imagePath": "a.png", "imageData": None}
    Path("set/a.json").write_text(json.dumps(document))
    out = inkapp("export", "set", "-o", "out", "--format", "paddleocr")[1]
    assert "objects with no transcription (1)" in out
    rows = [line.split("\t") for line in Path("out/rec_gt.txt").read_text().splitlines()]
    assert [label for _, label in rows] == labels
    for name, label in rows:
        with Image.open(Path("out", name)) as crop:
            assert crop.width / crop.height > len(label) / 3
    assert Path("out/dict.txt").read_text().split() == sorted({*"".join(text.split())})
