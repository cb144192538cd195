"""Masks as people have them: in any usual place, and in black and white, soft or in colour."""

import cv2
import numpy as np
import pytest
from PIL import Image
from toy_annotations import only_labels, only_set, put, put_picture

from inkapp.errors import InkappError
from inkapp.formats.annotations.finding import find_annotations
from inkapp.formats.annotations.tree import is_mask

SIZE = (80, 60)
FIRST, SECOND = (8, 6, 32, 30), (40, 30, 72, 54)
RED, GREEN, WHITE = (255, 0, 0), (0, 255, 0), (255, 255, 255)
COLOURS = "background:0,0,0::\ncat:255,0,0::\ndog:0,255,0::"


def put_mask(path, first=255, second=255, blur=0):
    pixels = np.zeros((*SIZE[::-1], *np.shape(first)), np.uint8)
    for (left, top, right, bottom), value in ((FIRST, first), (SECOND, second)):
        pixels[top:bottom, left:right] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(cv2.GaussianBlur(pixels, (0, 0), blur) if blur else pixels).save(path)
    return path


def boxes(labels):
    return [(each.class_name, tuple(each.shape.bounds)) for each in labels.objects]


def both(first, second=None):
    return [(first, FIRST), (second or first, SECOND)]


@pytest.mark.parametrize(
    ("picture", "mask"),
    [
        ("images/a.png", "masks/a_mask.png"),
        ("images/ISIC_01.jpg", "masks/ISIC_01_Segmentation.png"),
        ("images/img_7.jpg", "masks/mask_7.png"),
        ("images/21.jpg", "masks/21_manual1.png"),
        ("images/train/a.png", "labels/train/a.png"),
        ("train/img/a.png", "train/annotations/a.png"),
        ("JPEGImages/a.jpg", "Annotations/a.png"),
        ("scans/a.tif", "scans/a_mask.tif"),
        ("images/a.jpg", "masks/a.jpg"),
    ],
)
def test_masks_are_found_in_their_usual_places(tmp_path, picture, mask):
    picture, mask = put_picture(tmp_path / picture, SIZE), put_mask(tmp_path / mask)
    assert boxes(only_labels(tmp_path)) == both("object")
    assert (is_mask(picture), is_mask(mask)) == (False, True)


def test_a_mask_goes_to_no_picture_of_another_number(tmp_path):
    picture = put_picture(tmp_path / "images/a_1.png", SIZE)
    put_mask(tmp_path / "masks/a_2_mask.png")
    assert only_set(tmp_path).pictures[picture]() is None


def test_photographs_and_pictures_beside_label_files_are_no_masks(tmp_path):
    put_picture(tmp_path / "images/face.jpg")
    assert not is_mask(put_picture(tmp_path / "images/face_mask.jpg"))
    put_picture(tmp_path / "images/a.png")
    put(tmp_path / "annotations/notes.json", "{}")
    assert not is_mask(put_picture(tmp_path / "annotations/a.png"))
    assert find_annotations(tmp_path) == []


@pytest.mark.parametrize("blur", [0, 0.6, 1.5])
@pytest.mark.parametrize(
    ("listed", "name"), [("", "object"), ("bg\nspot", "spot"), ("spot", "spot")]
)
def test_white_is_the_one_class_however_soft_its_edges(tmp_path, blur, listed, name):
    put_picture(tmp_path / "images/a.png", SIZE)
    put_mask(tmp_path / "masks/a.png", blur=blur)
    if listed:
        put(tmp_path / "classes.txt", listed)
    labels = only_labels(tmp_path)
    assert (boxes(labels), bool(labels.void)) == (both(name), False)


def test_white_is_unlabelled_in_a_set_that_has_class_ids(tmp_path):
    picture = put_picture(tmp_path / "train/images/a.png", SIZE)
    put_mask(tmp_path / "train/masks/a.png")
    put_picture(tmp_path / "val/images/b.png", SIZE)
    put_mask(tmp_path / "val/masks/b.png", first=1)
    put(tmp_path / "classes.txt", "background\nspot")
    labels = only_set(tmp_path).pictures[picture]()
    assert (boxes(labels), bool(labels.void)) == ([], True)


@pytest.mark.parametrize(
    ("mask", "colours", "files", "expected"),
    [
        ("masks/a.png", (RED, GREEN), {"labelmap.txt": COLOURS}, both("cat", "dog")),
        ("masks/a.png", (RED, GREEN), {}, both("#ff0000", "#00ff00")[::-1]),
        ("masks/a.png", (RED, RED), {"classes.txt": "background\ncat"}, both("cat")),
        (
            "masks/a.png",
            (RED, RED),
            {"class_dict.csv": "name, r, g, b\ncat, 255, 0, 0"},
            both("cat"),
        ),
        ("masks/a.png", (RED, RED), {"label_colors.txt": "255 0 0\tcat"}, both("cat")),
        ("masks/a.png", (1, 2), {"_classes.csv": "Pixel Value, Class\n1, a\n2, b"}, both("a", "b")),
        ("masks/a.png", (1, 2), {"labelmap.txt": COLOURS}, both("cat", "dog")),
        ("SegmentationClass/a.png", ((128, 0, 0), (0, 128, 0)), {}, both("1", "2")),
        ("SegmentationClass/a.png", (255, 255), {"labelmap.txt": "a:255,255,255::"}, both("a")),
        ("SegmentationClass/a.png", (1, 1), {"labelmap.txt": "background:::\na:::"}, both("a")),
    ],
)
def test_colours_and_levels_are_read_by_their_list(tmp_path, mask, colours, files, expected):
    put_picture(tmp_path / "JPEGImages/a.jpg", SIZE)
    put_mask(tmp_path / mask, *colours)
    for name, text in files.items():
        put(tmp_path / name, text)
    assert boxes(only_labels(tmp_path)) == expected


@pytest.mark.parametrize("listed", [COLOURS, ""])
def test_blended_colours_go_to_the_nearest_class(tmp_path, listed):
    put_picture(tmp_path / "images/a.png", SIZE)
    put_mask(tmp_path / "masks/a.png", RED, RED, blur=0.6)
    if listed:
        put(tmp_path / "labelmap.txt", listed)
    assert boxes(only_labels(tmp_path)) == both("cat" if listed else "#ff0000")


def test_an_area_of_a_colour_that_is_not_listed_is_unlabelled_and_counted(tmp_path):
    put_picture(tmp_path / "images/a.png", SIZE)
    put_mask(tmp_path / "masks/a.png", RED, WHITE)
    put(tmp_path / "labelmap.txt", COLOURS)
    labels = only_labels(tmp_path)
    assert (labels.void.bounds, labels.losses) == (SECOND, ("colours of no class",))


@pytest.mark.parametrize(
    ("mask", "values", "message"),
    [
        ("a.png", (255, 255), "only black and white, but classes.txt names 3 classes"),
        ("a.png", (RED, GREEN), "classes.txt does not say which class has which"),
        ("a.jpg", (1, 2), "JPEG, which blurs class ids"),
        ("a.jpg", (128, 255), "JPEG, which blurs class ids"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, mask, values, message):
    put_picture(tmp_path / "images/a.png", SIZE)
    put_mask(tmp_path / "masks" / mask, *values)
    put(tmp_path / "classes.txt", "background\ncat\ndog")
    with pytest.raises(InkappError, match=message):
        only_labels(tmp_path)


def test_neither_noise_nor_a_faint_speck_makes_class_ids_of_black_and_white(tmp_path):
    picture = put_picture(tmp_path / "images/a.png", SIZE)
    put_picture(tmp_path / "images/b.png", SIZE)
    (tmp_path / "masks").mkdir()
    with Image.open(put_mask(tmp_path / "noisy.jpg")) as noisy:
        noisy.save(tmp_path / "masks/a.png")
    speck = np.zeros(SIZE[::-1], np.uint8)
    speck[9:12, 9:12] = 255
    Image.fromarray(cv2.GaussianBlur(speck, (0, 0), 1.5)).save(tmp_path / "masks/b.png")
    assert boxes(only_set(tmp_path).pictures[picture]()) == both("object")
