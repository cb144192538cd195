import json
from collections import Counter
from dataclasses import replace
from importlib.resources import files

import numpy as np
from PIL import Image
from scipy.spatial import KDTree
from toy_ink import toy_drawing

from inkapp import read_ink
from inkapp.image.scans import sketches
from inkapp.ink.recognise.model import InkModel
from inkapp.ink.recognise.recogniser import Recogniser
from inkapp.ink.rendering import render
from inkapp.ink.tracing.labels import LabelledPoints
from inkapp.models.predictor import load_model
from inkapp.tasks import tracing

CHART = read_ink(files("inkapp.datasets") / "sample/1-make-tea.inkml")


def test_a_shaded_picture_is_labelled_as_its_pen_ink_is_and_bad_ones_are_reported(tmp_path):
    model = InkModel.built_in()
    symbols = Recogniser(model).predict(CHART.strokes).symbols
    picture = render(replace(CHART, symbols=symbols), 1200)
    shade = np.linspace(0.55, 0.95, picture.frame.right)[:, None]
    noise = np.random.default_rng(0).normal(0, 4, picture.rgb.shape)
    photograph = (picture.rgb * shade + noise).clip(0, 255).astype(np.uint8)
    Image.fromarray(photograph).save(tmp_path / "chart.jpg")
    Image.new("RGB", (80, 60), "white").save(tmp_path / "blank.png")
    (tmp_path / "broken.png").write_bytes(b"not a picture")

    report = tracing.trace([tmp_path], tmp_path / "out", load_model("flowchart"))

    assert (report.done, len(report.problems)) == (1, 2)
    assert "blank.png: It shows no ink" in report.problems[0]
    traced, truth = read_ink(tmp_path / "out/chart.inkml"), LabelledPoints.of(picture.drawing)
    found = LabelledPoints.of(traced).owners_near(truth.points)
    right = Counter(
        traced.symbols[a].class_name == symbols[b].class_name
        for a, b in zip(found, truth.owners, strict=True)
    )
    assert right[True] > 0.9 * right.total()


def test_a_format_of_pictures_gets_the_photograph_and_its_masks(tmp_path):
    drawn = render(CHART, 800).rgb
    photograph = np.pad(drawn, ((200, 0), (300, 0), (0, 0)), constant_values=255)
    Image.fromarray(photograph).save(path := tmp_path / "chart.png")

    tracing.trace([path], tmp_path / "out", load_model("flowchart"), format_name="coco")

    coco = json.loads(next((tmp_path / "out").rglob("instances*.json")).read_text())
    assert [(each["height"], each["width"]) for each in coco["images"]] == [photograph.shape[:2]]
    corner = np.min([each["bbox"][:2] for each in coco["annotations"]], axis=0)
    assert np.allclose(corner, np.argwhere(photograph[..., 0] < 128).min(axis=0)[::-1], atol=2)


def test_a_reduced_picture_gives_strokes_in_its_own_pixels(monkeypatch):
    monkeypatch.setattr(sketches, "ENOUGH_PIXELS", 100_000)
    monkeypatch.setattr(sketches, "MOST_PIXELS", 200_000)
    picture = render(toy_drawing(0, count=6), 1200, pen_width=8)
    points = np.vstack([stroke.points for stroke in tracing.trace_picture(picture.rgb)])
    assert KDTree(LabelledPoints.of(picture.drawing).points).query(points)[0].mean() < 1.5
