"""The real model, which the first run downloads."""

import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from skimage.data import coins

from inkapp.errors import InkappError
from inkapp.image.extra import is_installed
from inkapp.image.segment.engine import read_prompt
from inkapp.image.segment.neural import NeuralEngine
from inkapp.image.segment.segmenter import Segmenter
from inkapp.progress import Cancelled

pytestmark = pytest.mark.skipif(not is_installed(), reason="the extra 'neural' is not installed")

DISCS = [(80, 90), (230, 150)]


def discs(shape, centres, radius):
    """Return a picture of discs on a noisy ground, and their ids from 1."""
    truth = np.zeros(shape, np.uint8)
    for number, centre in enumerate(centres, 1):
        cv2.circle(truth, centre, radius, number, cv2.FILLED)
    colours = np.array([[110, 140, 100], [210, 50, 40], [40, 60, 200]], np.uint8)
    return colours[truth] + np.random.default_rng(0).integers(0, 20, (*shape, 3), np.uint8), truth


def iou(found, wanted):
    return (found & wanted).sum() / (found | wanted).sum()


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INKAPP_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="module")
def scene():
    rgb, truth = discs((240, 320), DISCS, 45)
    return Segmenter(rgb, "neural"), truth


@pytest.mark.parametrize("prompt", [{"clicks": [(80, 90, 1)]}, {"box": (30, 40, 130, 140)}])
def test_a_click_or_a_box_finds_its_object(scene, prompt):
    segmenter, truth = scene
    assert iou(segmenter.segment(**prompt) == 1, truth == 1) > 0.95


def test_a_box_that_nearly_fills_the_picture_finds_the_object_and_not_the_backdrop():
    rgb, truth = discs((240, 320), [(150, 120)], 70)
    assert iou(Segmenter(rgb, "neural").segment(box=(3, 3, 317, 237)) == 1, truth == 1) > 0.95


def test_a_coarse_engine_finds_objects_and_takes_the_full_encoding_once_there_is_one():
    rgb, truth = discs((200, 300), DISCS, 40)
    segmenter, clicks = Segmenter(rgb, "classic"), [(80, 90, 1), (230, 150, 0)]
    segmenter.use(NeuralEngine(rgb, coarse=True))
    assert iou(segmenter.segment(clicks=clicks) == 1, truth == 1) > 0.95
    prompt, _ = read_prompt(rgb.shape, None, None, clicks)
    first, full, again = (
        NeuralEngine(rgb, coarse=coarse).evidence(prompt).costs for coarse in (True, False, True)
    )
    assert not np.array_equal(first, full)
    assert np.array_equal(again, full)


def test_a_download_reports_its_progress_and_can_be_cancelled(tmp_path, monkeypatch):
    def progress(share, doing):
        if share > 0 and doing.startswith("Downloading"):
            raise Cancelled

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("inkapp.image.pretrained._loaded", {})
    with pytest.raises(Cancelled):
        NeuralEngine(np.zeros((8, 8, 3), np.uint8), progress)


@pytest.mark.parametrize("classes", [(3, 5), (1, 1)])
def test_scribbles_find_several_classes_or_several_objects_of_one(scene, classes):
    segmenter, truth = scene
    scribbles = np.full(truth.shape, -1)
    scribbles[225, 20:300] = 0
    for (x, y), class_id in zip(DISCS, classes, strict=True):
        scribbles[y, x - 25 : x + 25] = class_id
    mask, wanted = segmenter.segment(scribbles), np.array([0, *classes])[truth]
    assert all(iou(mask == each, wanted == each) > 0.95 for each in classes)


def test_the_answer_does_not_depend_on_earlier_prompts(scene):
    segmenter, _ = scene
    clicks = [(80, 90, 1), (230, 150, 1), (160, 120, 0)]
    masks = [segmenter.segment(clicks=clicks[:count]) for count in (1, 2, 3)]
    fresh = Segmenter(discs((240, 320), DISCS, 45)[0], "neural")
    assert np.array_equal(fresh.segment(clicks=clicks), masks[-1])


def test_a_small_object_in_a_large_picture_gets_a_closer_view(cache):
    rgb, truth = discs((2000, 3000), [(2210, 1400)], 30)
    before = len(list(cache.rglob("*.npz")))
    segmenter = Segmenter(rgb, "neural")
    for clicks in ([(2210, 1400, 1)], [(2210, 1400, 1), (2260, 1400, 0)]):
        assert iou(segmenter.segment(clicks=clicks) == 1, truth == 1) > 0.95
    assert len(list(cache.rglob("*.npz"))) == before + 2
    assert segmenter.segment(clicks=clicks[:1], reading=1)[1400, 2210]


def test_a_click_on_a_coin_gives_that_coin_and_further_readings_go_round():
    segmenter = Segmenter(np.dstack([coins()] * 3), "neural")
    for place in (45, 55), (155, 50), (335, 45), (100, 130), (347, 186), (215, 200), (240, 260):
        assert 1000 < segmenter.segment(clicks=[(*place, 1)]).sum() < 3500
    clicks = [(155, 50, 1)]
    count = segmenter.count_readings(clicks=clicks)
    masks = [segmenter.segment(clicks=clicks, reading=n).tobytes() for n in range(count + 1)]
    assert len(set(masks)) == count > 1
    assert masks[0] == masks[-1]
    box = (0, 20, 190, 90)
    assert (segmenter.segment(box=box) != segmenter.segment(box=box, reading=1)).any()


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InkappError, match=f"Cannot load the model in .*{tmp_path.name}"):
        NeuralEngine(np.zeros((8, 8, 3), np.uint8), model=str(tmp_path))


@pytest.mark.usefixtures("scene")
def test_offline_a_downloaded_model_loads_and_another_says_why_not():
    script = """
from inkapp.image.segment.neural import DEFAULT_MODEL
from inkapp.image.pretrained import load_sam
for name in (DEFAULT_MODEL, "inkapp/absent"):
    load_sam(name, print)
"""
    environment = {**os.environ, "HF_HUB_OFFLINE": "1"}
    run = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert "InkappError: Cannot download inkapp/absent: " in run.stderr
    assert "offline" in run.stderr.splitlines()[-1].lower()


def test_importing_the_engine_does_not_import_torch():
    check = "import sys, inkapp.image.segment.neural; sys.exit('torch' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0


def test_both_networks_can_be_imported_at_once():
    pytest.importorskip("transformers")
    script = """
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
import torch
modules = ["inkapp.image.regions.dino", "inkapp.image.segment.sam"]
list(ThreadPoolExecutor().map(import_module, modules))
"""
    assert subprocess.call([sys.executable, "-c", script]) == 0
