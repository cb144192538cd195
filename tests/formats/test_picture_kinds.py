from io import BytesIO
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from inkapp import InkappError, read_ink
from inkapp.formats.picture_copies import copy_picture
from inkapp.formats.pictures import is_picture, listed_pages, read_picture, read_thumbnail

HEIC = Path(__file__).parents[1] / "fixtures" / "halves.heic"
"""It shows `halves()`, and is stored turned by a quarter."""


def halves():
    image = Image.new("RGB", (96, 64), (200, 30, 30))
    image.paste((30, 30, 200), (48, 0, 96, 64))
    return image


def assert_shows_halves(path, page=0):
    copy = copy_picture(path, page)
    assert (is_picture(path), copy.suffix in (".jpg", ".png")) == (True, True)
    for rgb in (read_picture(path, page).rgb, np.asarray(Image.open(BytesIO(copy.data)))):
        assert np.abs(rgb.astype(int) - np.asarray(halves())).mean() < 6
    assert read_thumbnail(path, page, 48).shape == (32, 48, 3)


@pytest.mark.parametrize("name", ["a.jfif", "a.AVIF", "a.gif", "a.pdf"])
def test_pictures_are_read_and_leave_as_jpeg_or_png(tmp_path, name):
    halves().save(tmp_path / name)
    assert_shows_halves(tmp_path / name)


def test_heic_and_avif_are_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    halves().transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.avif", exif=exif)
    assert_shows_halves(tmp_path / "a.avif")
    assert_shows_halves(HEIC)


def test_each_page_of_a_scan_keeps_its_pixels(tmp_path):
    path = tmp_path / "scan.pdf"
    Image.new("RGB", (50, 70)).save(path, save_all=True, append_images=[halves()], resolution=300)
    assert (listed_pages(path), read_picture(path).rgb.shape) == (2, (70, 50, 3))
    assert_shows_halves(path, 1)


def test_other_pages_are_rendered_within_the_limit(tmp_path):
    with pypdfium2.PdfDocument.new() as document:
        document.new_page(72, 144)
        document.new_page(14_000, 14_000)
        document.save(tmp_path / "a.pdf")
    assert np.array_equal(read_picture(tmp_path / "a.pdf").rgb, np.full((400, 200, 3), 255))
    with pytest.raises(InkappError, match="megapixels"):
        read_picture(tmp_path / "a.pdf", 1)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(tmp_path, progressive):
    path = tmp_path / "a.jpg"
    noise = np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)
    Image.fromarray(noise).save(path, progressive=progressive)
    data, whole = path.read_bytes(), read_picture(path).rgb
    for lacking in (1, 2):
        path.write_bytes(data[:-lacking])
        assert np.array_equal(read_picture(path).rgb, whole)
        assert np.array_equal(Image.open(BytesIO(copy_picture(path).data)), whole)
    for lacking in (40, len(data) // 2):
        path.write_bytes(data[:-lacking])
        with pytest.raises(InkappError, match="damaged"):
            read_picture(path)


@pytest.mark.parametrize(
    ("name", "data", "read", "words"),
    [
        ("a.dcm", bytes(128) + b"DICM", read_ink, "it is DICOM"),
        ("a.DCM", bytes(128) + b"DICM", read_picture, "it is DICOM"),
        ("a.xlsx", b"PK\3\4", read_ink, "it is a workbook"),
        ("a.tar.gz", b"\x1f\x8b", read_ink, "Unpack it"),
        ("a.xyz", b"\1\2", read_ink, "in no format that inkapp reads"),
        ("a.pdf", b"%PDF-1.4\n", read_picture, "is damaged"),
        ("a.heic", b"\0\0\0\x18ftypheic" + bytes(99), read_picture, "not a kind of HEIC"),
    ],
)
def test_a_file_that_is_not_read_is_named_for_what_it_is(tmp_path, name, data, read, words):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InkappError, match=words):
        read(tmp_path / name)
