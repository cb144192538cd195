import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from inkapp.errors import InkappError
from inkapp.formats.pictures import count_pages, read_picture, read_thumbnail

RGB = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
UPRIGHT = {
    1: lambda stored: stored,
    2: np.fliplr,
    3: lambda stored: np.rot90(stored, 2),
    4: np.flipud,
    5: lambda stored: stored.swapaxes(0, 1),
    6: lambda stored: np.rot90(stored, -1),
    7: lambda stored: np.rot90(stored, 2).swapaxes(0, 1),
    8: np.rot90,
}


def oriented(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


@pytest.mark.parametrize("orientation", UPRIGHT)
@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp"])
def test_every_orientation_is_made_upright(tmp_path, suffix, orientation):
    path = tmp_path / f"é图{suffix}"
    Image.fromarray(RGB).save(path, exif=oriented(orientation), lossless=True)
    picture = read_picture(path)
    assert np.array_equal(picture.rgb, UPRIGHT[orientation](RGB))
    assert picture.rgb.flags.c_contiguous
    assert picture.deep is None


@pytest.mark.parametrize("orientation", UPRIGHT)
def test_16_bit_colour_keeps_its_low_byte_and_is_upright(tmp_path, orientation):
    deep = RGB.astype(np.uint16) * 3
    exif = np.frombuffer(oriented(orientation).tobytes().removeprefix(b"Exif\0\0"), np.uint8)
    _, data = cv2.imencodeWithMetadata(".png", deep[..., ::-1], [cv2.IMAGE_METADATA_EXIF], [exif])
    (tmp_path / "a.png").write_bytes(data)
    assert np.array_equal(read_picture(tmp_path / "a.png").deep, UPRIGHT[orientation](deep))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK", "YCbCr", "LAB"])
def test_black_and_white_survive_every_mode(tmp_path, mode):
    rgb = np.repeat(np.where(RGB[..., :1] > 127, 255, 0), 3, axis=2).astype(np.uint8)
    Image.fromarray(rgb).convert(mode).save(tmp_path / "a.tif", compression="tiff_lzw")
    assert np.abs(read_picture(tmp_path / "a.tif").rgb - rgb.astype(int)).max() <= 2


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "<i4", "<f4"])
def test_deep_grey_is_stretched_and_its_contrast_can_be_set(tmp_path, dtype):
    values = np.array([[1000, 1200, 2000]], dtype)
    Image.fromarray(values).save(tmp_path / "a.tif")
    picture = read_picture(tmp_path / "a.tif")
    assert np.array_equal(picture.deep, values)
    assert picture.limits == (1000, 2000)
    assert picture.rgb.tolist() == [[[0] * 3, [51] * 3, [255] * 3]]
    assert picture.with_contrast(1100, 1200)[0, :, 0].tolist() == [0, 255, 255]
    assert picture.with_contrast(1500, 1500)[0, :, 0].tolist() == [0, 0, 255]


def test_a_deep_tiff_where_zero_is_white(tmp_path):
    tags = {ExifTags.Base.PhotometricInterpretation: 0}
    Image.fromarray(np.array([[0, 999]], np.uint16)).save(tmp_path / "a.tif", tiffinfo=tags)
    assert read_picture(tmp_path / "a.tif").rgb[0, :, 0].tolist() == [255, 0]


def test_16_bit_colour_in_separate_planes_is_refused(tmp_path):
    data = cv2.imencode(".tif", RGB.astype(np.uint16))[1].tobytes()
    interleaved, planar = (
        struct.pack("<HHIH", ExifTags.Base.PlanarConfiguration, 3, 1, value) for value in (1, 2)
    )
    (tmp_path / "a.tif").write_bytes(data.replace(interleaved, planar))
    with pytest.raises(InkappError, match="separate planes"):
        read_picture(tmp_path / "a.tif")


def test_values_that_are_not_finite_leave_the_contrast_alone(tmp_path):
    Image.fromarray(np.array([[np.nan, 0, 0.2, 1, np.inf]], np.float32)).save(tmp_path / "a.tif")
    assert read_picture(tmp_path / "a.tif").rgb[0, :, 0].tolist() == [0, 0, 51, 255, 255]


def test_a_tiff_has_pages_and_an_animation_does_not(tmp_path):
    first, second = Image.fromarray(RGB), Image.fromarray(~RGB)
    for name in ("a.tif", "a.png"):
        first.save(tmp_path / name, save_all=True, append_images=[second])
    assert (count_pages(tmp_path / "a.tif"), count_pages(tmp_path / "a.png")) == (2, 1)
    assert np.array_equal(read_picture(tmp_path / "a.tif", 1).rgb, ~RGB)
    with pytest.raises(InkappError, match="no page 3"):
        read_picture(tmp_path / "a.tif", 2)


def test_16_bit_colour_pages(tmp_path):
    pages = [RGB.astype(np.uint16) * 3, RGB.astype(np.uint16) * 5]
    cv2.imwritemulti(str(tmp_path / "a.tif"), pages)
    assert np.array_equal(read_picture(tmp_path / "a.tif", 1).deep, pages[1][..., ::-1])


def test_a_thumbnail_is_upright_and_fits(tmp_path):
    Image.new("RGB", (800, 400), "red").save(tmp_path / "a.jpg", exif=oriented(6))
    assert read_thumbnail(tmp_path / "a.jpg", 0, 64).shape == (64, 32, 3)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Truncated File Read")
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".bmp"])
def test_a_file_cut_short_is_refused_by_name(tmp_path, suffix, kept):
    path = tmp_path / f"a{suffix}"
    Image.fromarray(RGB).resize((90, 60)).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InkappError, match=f"a{suffix} is damaged"):
        read_picture(path)


def test_a_picture_over_the_limit_is_refused_by_its_header(tmp_path):
    path = tmp_path / "a.bmp"
    Image.fromarray(RGB).save(path)
    data = path.read_bytes()
    path.write_bytes(data[:18] + struct.pack("<ii", 20_000, 20_000) + data[26:])
    with pytest.raises(InkappError, match="over the limit of 250 megapixels"):
        read_picture(path)


def test_the_loader_does_not_import_numba():
    check = "import sys, inkapp.formats.pictures; sys.exit('numba' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", check]) == 0


def test_photographs_in_every_orientation_agree(shared):
    folder = shared / "annotation-files" / "exif"
    upright = read_picture(folder / "Landscape_1.jpg").rgb.astype(int)
    for orientation in range(9):
        rgb = read_picture(folder / f"Landscape_{orientation}.jpg").rgb
        assert np.abs(rgb - upright).mean() < 5


def test_pngsuite_opens_with_transparency_on_white(shared):
    paths = list((shared / "annotation-files" / "pngsuite").glob("*.png"))
    assert paths
    for path in paths:
        rgb = read_picture(path).rgb
        assert (rgb.dtype, rgb.shape[2]) == (np.uint8, 3)
        if path.name.startswith("tb") or path.name[4:6] in ("4a", "6a"):
            assert rgb[0, 0].tolist() == [255, 255, 255], path.name
