from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from inkapp.errors import InkappError
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.pictures import read_picture, upright_file

SLOPE = Image.fromarray(np.add.outer(np.arange(20), np.arange(30) * 7).astype(np.uint8))


def assert_read_alike(path, page=0):
    """Pillow ignores EXIF and OpenCV obeys it. Both must see what the window shows."""
    data, suffix, frame = upright_file(path, page)
    shown = read_picture(path, page).rgb.astype(int)
    assert frame.shape == shown.shape[:2]
    by_pillow = np.asarray(Image.open(BytesIO(data)).convert("RGB"))
    by_opencv = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    for seen in (by_pillow, by_opencv):
        assert np.abs(seen - shown).mean() <= (2 if suffix == ".jpg" else 0)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(("kind", "suffix"), [("JPEG", ".jpg"), ("PNG", ".png")])
def test_a_plain_file_is_passed_on_under_the_suffix_of_its_content(tmp_path, mode, kind, suffix):
    path = tmp_path / "a.JPEG"
    SLOPE.convert(mode).save(path, kind)
    assert upright_file(path, 0) == (path.read_bytes(), suffix, (0, 0, 30, 20))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", [2, 3, 6, 7])
def test_a_turned_picture_is_made_upright_and_its_labels_agree(tmp_path, suffix, orientation):
    path, exif = tmp_path / f"a{suffix}", Image.Exif()
    exif[0x0112] = orientation
    SLOPE.convert("RGB").save(path, exif=exif)
    assert_read_alike(path)
    labels = upright_labels(lambda frame: PictureLabels(frame, ()), path)
    assert labels.frame == upright_file(path, 0)[2]


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.jpg"), ("I;16", "a.png"), ("P", "a.png"), ("RGB", "a.bmp")]
)
def test_other_kinds_of_pixel_become_rgb(tmp_path, mode, name):
    SLOPE.convert(mode).save(tmp_path / name)
    assert Image.open(BytesIO(upright_file(tmp_path / name, 0)[0])).mode == "RGB"
    assert_read_alike(tmp_path / name)


def test_transparency_is_put_on_white_and_a_page_stands_alone(tmp_path):
    SLOPE.save(tmp_path / "a.tif", save_all=True, append_images=[Image.new("RGBA", (4, 3))])
    data, _, frame = upright_file(tmp_path / "a.tif", 1)
    assert (frame, np.min(Image.open(BytesIO(data)))) == ((0, 0, 4, 3), 255)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    SLOPE.save(tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-30])
    with pytest.raises(InkappError, match="damaged"):
        upright_file(tmp_path / name, 0)


def test_the_sample_pictures_are_read_alike(shared):
    samples = shared / "annotation-files"
    paths = [*samples.glob("pngsuite/*.png"), *samples.glob("exif/*_[016].jpg")]
    assert len(paths) == 40
    for path in paths:
        assert_read_alike(path)
