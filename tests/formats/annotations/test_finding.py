import shutil
import unicodedata
from collections import Counter

import numpy as np
import pytest
from toy_annotations import (
    RING,
    ROUND_TRIPS,
    export,
    kinds,
    labelled,
    only_labels,
    only_set,
    put,
    put_picture,
    thing,
)

from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.masks.png import read_ids

TEXTS = (".json", ".txt", ".xml", ".yaml")


def contents(folder):
    """All that the sets say, apart from the names of their files."""
    return sorted(
        (found.format_name, found.classes, sorted(map(_said, found.pictures.values())))
        for found in find_annotations(folder)
    )


def _said(read):
    labels = read()
    masks = [each.shape.mask(labels.frame) for each in labels.objects]
    return labels.frame, kinds(labels), [(mask.bounds, mask.pixels.sum()) for mask in masks]


def windows_text(path):
    if path.suffix in TEXTS:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))


def backslashes(path):
    if path.suffix == ".json":
        path.write_bytes(path.read_bytes().replace(b"JPEGImages/", b"JPEGImages\\\\"))


def upper_case(path):
    path.rename(path.with_name(path.name.upper()))


def pictures_in_upper_case(path):
    if path.suffix in (".jpg", ".webp"):
        upper_case(path)


def pictures_in_nfd(path):
    if path.suffix == ".jpg":
        path.rename(path.with_name(unicodedata.normalize("NFD", path.name)))


SAVINGS = [windows_text, backslashes, upper_case, pictures_in_upper_case, pictures_in_nfd]


def save_again(folder, change):
    for path in sorted(folder.rglob("*"), reverse=True):
        change(path)


@pytest.fixture(scope="module")
def samples(shared):
    return shared / "annotation-files"


@pytest.fixture(scope="module")
def said(samples):
    return contents(samples)


def test_every_sample_opens(said):
    assert Counter(name for name, _, _ in said) == {
        "labelme": 6,
        "x-anylabeling": 2,
        "coco": 2,
        "voc": 1,
        "yolo": 1,
    }
    counts = [len(objects) for _, _, pictures in said for _, objects, _ in pictures]
    assert (len(counts), sum(counts)) == (18, 118)


@pytest.mark.parametrize("change", SAVINGS)
def test_the_samples_as_other_systems_save_them(samples, said, tmp_path, change):
    ignored = shutil.ignore_patterns("exif", "pngsuite")
    shutil.copytree(samples, tmp_path / "copy", copy_function=shutil.copyfile, ignore=ignored)
    for path in tmp_path.rglob("*"):
        path.chmod(0o700)
    save_again(tmp_path / "copy", change)
    assert contents(tmp_path) == said


@pytest.mark.parametrize("change", SAVINGS)
def test_our_own_sets_as_other_systems_save_them(tmp_path, change):
    for name in ROUND_TRIPS:
        export(tmp_path / name, name, {("x/café", "val"): labelled(thing("dog", RING))})
    before = contents(tmp_path)
    assert [name for name, _, _ in before] == sorted(ROUND_TRIPS)
    save_again(tmp_path, change)
    assert contents(tmp_path) == before


def test_labelmes_own_conversion_to_voc_agrees_with_ours(samples, tmp_path):
    found = only_set(samples / "labelme" / "v4.0_instances")
    for picture, read in found.pictures.items():
        labels = read()
        item = labelled(*labels.objects, frame=labels.frame, void=labels.void)
        export(tmp_path, "voc", item, found.classes)
        theirs = read_ids(samples / "voc/SegmentationClass" / f"{picture.stem}.png")
        assert np.mean(read_ids(tmp_path / "SegmentationClass/a.png") == theirs) > 0.98


def test_one_polygon_is_the_same_in_yolo_and_in_json(samples):
    yolo, labelme = (only_labels(samples / name) for name in ("yolo_seg", "xanylabeling/polygons"))
    for first, second in zip(yolo.objects, labelme.objects, strict=True):
        assert np.allclose(first.shape.points, second.shape.points)


def test_other_files_and_ignored_folders_hold_no_sets(tmp_path):
    picture = put_picture(tmp_path / "a.jpg")
    put(tmp_path / "a.json", {"title": "a", "images": ["a.jpg"], "shapes": []})
    put(tmp_path / "a.xml", '<ink><annotation type="truth">a</annotation></ink>')
    put(tmp_path / "notes.yaml", "names: [Ann]")
    put(tmp_path / "b.json", "{")
    export(tmp_path / "out", "coco", labelled())
    put(tmp_path / "out" / ".inkapp-ignore", "")
    assert find_annotations(tmp_path) == find_annotations(picture) == []
    assert find_annotations(tmp_path / "gone.json") == []
    assert only_set(tmp_path / "out").format_name == "coco"
