"""The learned detector, on painted pictures of discs and bars."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from inkapp.errors import InkappError
from inkapp.geometry import Bounds, Box, Mask, RotatedBox, iou
from inkapp.image import extra
from inkapp.image.objects import boxes
from inkapp.image.objects.detection import LEAST_THRESHOLD, Detection, Lazy, MarkedPicture, extents
from inkapp.image.objects.detector import Detector
from inkapp.image.objects.measures import Evaluation, match_boxes
from inkapp.image.objects.train import fitting
from inkapp.learning import archive
from inkapp.models.predictor import Predictor
from inkapp.progress import Cancelled

COLOURS = {
    "disc": (200, 60, 50),
    "bar": (50, 80, 200),
    "dot": (40, 160, 60),
    "decoy": (200, 75, 40),
}


def painted(seed, names=("disc", "bar"), size=24, cells=(3, 4)):
    """One object in each cell of a grid, of the classes in turn."""
    random, step = np.random.default_rng(seed), int(2.2 * size)
    shape = cells[0] * step, cells[1] * step
    rgb = random.normal(170, 8, (*shape, 3)).astype(np.uint8)
    objects = []
    for index, cell in enumerate(np.ndindex(cells)):
        name, pixels = names[(index + seed) % len(names)], np.zeros(shape, np.uint8)
        centre = (np.array(cell[::-1]) + random.uniform(0.4, 0.6, 2)) * step
        sides = (
            random.uniform(0.85, 1.15) * size * np.array((1.5, 0.6) if name == "bar" else (1, 1))
        )
        cv2.ellipse(pixels, (centre, sides, random.uniform(0, 180)), 1, -1)
        rgb[pixels > 0] = COLOURS[name]
        mask = Mask.of(pixels > 0)
        objects.append(Detection(name, mask, mask.bounds))
    return MarkedPicture(rgb, objects)


def lazily(*pictures):
    return [Lazy(lambda each=each: each) for each in pictures]


def learn(*pictures, engine="classic"):
    return fitting.fit(lazily(*pictures), engine, quick=True)


def f1(detector, *pictures):
    found = (match_boxes(detector.candidates(p.rgb).chosen(), p.objects) for p in pictures)
    return Evaluation.pooled(found).counts().f1


def only(picture, name):
    return [each for each in picture.objects if each.class_name == name]


@pytest.fixture(scope="module")
def detector():
    return learn(painted(0))


def test_one_picture_teaches_its_classes_and_their_masks(detector):
    picture = painted(1)
    found = detector.candidates(picture.rgb).chosen()
    assert match_boxes(found, picture.objects).counts().f1 > 0.9
    overlaps = [max(iou(each.shape, true.shape) for true in picture.objects) for each in found]
    assert np.median(overlaps) > 0.9


@pytest.mark.skipif(not extra.is_installed(), reason="needs the extra 'neural'")
def test_the_neural_engine_learns_too():
    detector = Detector.from_bytes(learn(painted(0), engine="neural").to_bytes())
    assert detector.engine == "neural"
    assert f1(detector, painted(1)) > 0.85


@pytest.mark.parametrize(("size", "cells"), [(8, (4, 5)), (260, (1, 2))])
def test_tiny_and_huge_objects_are_found(size, cells):
    train, test = (painted(seed, ["disc"], size, cells) for seed in (0, 1))
    assert f1(learn(train), test) > 0.9


def test_a_large_picture_has_no_seams(detector):
    picture = painted(2, cells=(2, 60))
    assert len(list(detector.pyramid.tiles(picture.frame, 0))) > 2
    assert f1(detector, picture) > 0.95


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (40, 3)])
def test_a_sliver_of_a_picture_has_no_objects(detector, shape):
    assert detector.candidates(np.full((*shape, 3), 170, np.uint8)).chosen() == []


@pytest.mark.parametrize("kind", ["box", "rotated box", "mask", "polygon"])
def test_objects_come_in_the_geometry_that_is_asked_for(detector, kind):
    found = detector.candidates(painted(1).rgb).chosen(geometries={"bar": kind})
    kinds = {(each.class_name, each.shape.name) for each in found}
    assert kinds == {("bar", kind), ("disc", "mask")}


def test_rotated_boxes_teach_their_angle():
    def turned(picture):
        shapes = (replace(o, shape=RotatedBox.from_mask(o.shape)) for o in picture.objects)
        return replace(picture, objects=list(shapes))

    train, test = (turned(painted(seed, ["bar"])) for seed in (0, 1))
    found, frame = learn(train).candidates(test.rgb).chosen(), test.frame
    assert {type(each.shape) for each in found} == {RotatedBox}
    true = [each.shape.mask(frame) for each in test.objects]
    assert np.median([max(iou(o.shape.mask(frame), t) for t in true) for o in found]) > 0.8


def test_a_confirmed_object_is_not_found_again_and_moves_no_other(detector):
    picture = painted(1)
    candidates = detector.candidates(picture.rgb)
    before, after = candidates.chosen(), candidates.chosen(fixed=picture.objects[:1])
    others = boxes.ious(extents(before), extents(picture.objects[:1]))[:, 0] < 0.5
    assert len(after) == len(before) - 1
    assert np.array_equal(extents(after), extents(before)[others])


def test_a_higher_threshold_only_takes_objects_away(detector):
    candidates = detector.candidates(painted(1, ["disc", "dot"]).rgb)
    boxed = dict.fromkeys(detector.classes, Box.name)
    every = candidates.chosen(LEAST_THRESHOLD, geometries=boxed)
    threshold = every[len(every) // 2].confidence
    surest = candidates.chosen(threshold, geometries=boxed)
    assert [each.box for each in surest] == [o.box for o in every if o.confidence >= threshold]
    assert 0 < len(surest) < len(every)


def test_an_update_adds_a_class_and_keeps_those_of_pictures_that_it_recalls(detector):
    updated = fitting.update(detector, lazily(painted(3, ["dot"])), lazily(painted(0)))
    assert updated.classes == (*detector.classes, "dot")
    assert f1(updated, painted(4, ["disc", "bar", "dot"])) > 0.9


def test_an_update_reads_again_the_one_picture_of_a_rare_class(detector):
    bars = Lazy(lambda: painted(0), classes=["bar"])
    earlier = [*lazily(*[painted(1, ["disc"])] * 40), bars]
    for _ in range(2):
        detector = fitting.update(detector, lazily(painted(3, ["disc"])), earlier)
    assert f1(detector, painted(4)) > 0.9


def test_an_update_first_tests_itself_on_the_new_picture(detector):
    picture = painted(3)
    half = replace(picture, objects=picture.objects[:6])
    scores, right = fitting.update(detector, lazily(half), ()).outcomes.T
    assert (right[scores > 0.5] == 1).sum() == (right[scores > 0.5] == 0).sum() == 6


def test_what_a_partial_picture_leaves_unmarked_is_not_background(detector):
    picture = painted(3)
    unmarked = replace(picture, objects=only(picture, "disc"))
    as_partial = fitting.update(
        detector, lazily(replace(unmarked, is_complete=False)), lazily(painted(0))
    )
    as_complete = fitting.update(detector, lazily(unmarked), ())
    assert f1(as_partial, picture) > 0.9
    found = as_complete.candidates(picture.rgb).chosen()
    assert {each.class_name for each in found} == {"disc"}


def test_rejections_on_a_partial_picture_are_learned():
    detector, test = learn(painted(0, ["disc"])), painted(4, ["disc", "decoy"])
    picture = painted(3, ["disc", "decoy"])

    def decoys_found(detector):
        found = extents(detector.candidates(test.rgb).chosen())
        return (boxes.ious(found, extents(only(test, "decoy"))) > 0.5).any(axis=0).sum()

    silent = MarkedPicture(picture.rgb, only(picture, "disc"), is_complete=False)
    telling = replace(silent, rejected=only(picture, "decoy"))
    earlier = lazily(painted(0, ["disc"]))
    assert decoys_found(fitting.update(detector, lazily(telling), earlier)) == 0
    assert decoys_found(fitting.update(detector, lazily(silent), earlier)) > 0


def test_unknown_pixels_are_not_background():
    picture = painted(0, ["disc"], cells=(4, 4))
    height, width = picture.frame.shape
    crowd = Mask(
        Bounds(0, height // 4, width, height), np.ones((height - height // 4, width), bool)
    )
    detector = learn(replace(picture, objects=picture.objects[:4], unknown=crowd))
    assert f1(detector, picture) > 0.9


def test_partial_pictures_alone_teach_something():
    picture = painted(0, ["disc"])
    detector = learn(replace(picture, objects=picture.objects[:4], is_complete=False))
    assert f1(detector, painted(1, ["disc"])) > 0.8


def test_a_fit_is_calibrated_on_pictures_that_it_holds_out():
    detector = fitting.fit(lazily(*map(painted, range(4))), "classic")
    assert detector.outcomes[:, 1].sum() >= 10
    assert f1(detector, painted(9)) > 0.95


def test_classes_of_one_name_are_one(detector):
    merged, picture = replace(detector, classes=("thing", "thing")), painted(1)
    things = [replace(each, class_name="thing") for each in picture.objects]
    assert f1(merged, replace(picture, objects=things)) > 0.9


def test_a_stored_detector_finds_the_same(detector):
    rgb = painted(1).rgb
    before, after = (
        {each.shape.bounds: each.class_name for each in own.candidates(rgb).chosen()}
        for own in (detector, Detector.from_bytes(detector.to_bytes()))
    )
    assert before == after


def test_a_stored_detector_keeps_the_settings_that_it_was_saved_with(detector):
    rgb, plain = painted(1).rgb, Predictor.from_bytes(detector.to_bytes())
    least = float(np.median([each.confidence for each in plain.predict(rgb)]))
    preset = plain.preset_to({"disc": "polygon", "bar": "polygon"}, least)
    saved = Predictor.from_bytes(preset.model.to_bytes()).renamed({"disc": "o", "bar": "l"})
    found = saved.predict(rgb)
    assert {each.shape.name for each in found} == {"polygon"}
    assert 0 < len(found) < len(plain.predict(rgb))
    assert len(saved.predict(rgb, saved.options_with(0.4))) == len(plain.predict(rgb))


def test_a_released_detector_still_finds_its_objects():
    """It learned `painted(0)`. A change to the features or the heads must keep it working."""
    stored = Path(__file__).parents[2] / "fixtures" / "detector-1" / "classic.model"
    assert f1(Detector.from_bytes(stored.read_bytes()), painted(1), painted(2)) > 0.95


@pytest.mark.parametrize(
    "change",
    [
        {"engine": "quantum"},
        {"classes": ["disc"]},
        {"preset": '{"threshold": 7}'},
        {"geometries": ["mask", "hexagon"]},
        {"pyramid": {"size": 36, "zoom": 1, "finest": -9, "coarsest": 0}},
    ],
)
def test_a_file_whose_parts_disagree_is_refused(detector, change):
    with archive.unpacked(detector.to_bytes()) as (header, arrays):
        kept = {name: arrays[name] for name in arrays if name != "header"}
    with pytest.raises(InkappError, match="damaged"):
        Detector.from_bytes(archive.pack("objects", header | change, kept))


def test_pictures_without_objects_cannot_start_a_detector():
    with pytest.raises(InkappError, match="no object"):
        learn(replace(painted(0), objects=[]))


def test_a_cancelled_update_leaves_the_detector_alone(detector):
    def cancel(share, doing):
        if share > 0.6:
            raise Cancelled

    before = {name: each.copy() for name, each in detector.refiner.items()}
    with pytest.raises(Cancelled):
        fitting.update(detector, lazily(painted(3)), (), cancel)
    assert all(np.array_equal(detector.refiner[name], before[name]) for name in before)
