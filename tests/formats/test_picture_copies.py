from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms
from PIL.PngImagePlugin import PngInfo

from inkapp.errors import InkappError
from inkapp.formats.annotations.reading import upright_labels
from inkapp.formats.content import pixel_digest
from inkapp.formats.exchange import PictureLabels
from inkapp.formats.picture_copies import PictureCopy, as_jpeg, copy_picture
from inkapp.formats.pictures import read_picture

SLOPE = Image.fromarray(np.add.outer(np.arange(20), np.arange(30) * 7).astype(np.uint8))


def values_in(data):
    values = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    return values if values.ndim == 2 else values[..., 2::-1]


def assert_read_alike(path, page=0):
    """Pillow ignores EXIF and OpenCV obeys it. Both must see what the window shows."""
    data, suffix, frame, is_deep = vars(copy_picture(path, page)).values()
    shown = read_picture(path, page).rgb.astype(int)
    assert frame.shape == shown.shape[:2]
    if is_deep:
        assert (
            np.atleast_3d(values_in(data)) == np.atleast_3d(read_picture(path, page).deep)
        ).all()
        return
    by_pillow = np.asarray(Image.open(BytesIO(data)).convert("RGB"))
    by_opencv = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    for seen in (by_pillow, by_opencv):
        assert np.abs(seen - shown).mean() <= (2 if suffix == ".jpg" else 0)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(("kind", "suffix"), [("JPEG", ".jpg"), ("PNG", ".png")])
def test_a_plain_file_is_passed_on_under_the_suffix_of_its_content(tmp_path, mode, kind, suffix):
    path = tmp_path / "a.JPEG"
    SLOPE.convert(mode).save(path, kind)
    assert copy_picture(path) == PictureCopy(path.read_bytes(), suffix, (0, 0, 30, 20))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", [2, 3, 6, 7])
def test_a_turned_picture_is_made_upright_and_its_labels_agree(tmp_path, suffix, orientation):
    path, exif = tmp_path / f"a{suffix}", Image.Exif()
    exif[0x0112] = orientation
    SLOPE.convert("RGB").save(path, exif=exif)
    assert_read_alike(path)
    labels = upright_labels(lambda frame: PictureLabels(frame, ()), path)
    assert labels.frame == copy_picture(path).frame


@pytest.mark.parametrize(("mode", "name"), [("CMYK", "a.jpg"), ("P", "a.png"), ("RGB", "a.bmp")])
def test_other_kinds_of_pixel_become_rgb(tmp_path, mode, name):
    SLOPE.convert(mode).save(tmp_path / name)
    assert Image.open(BytesIO(copy_picture(tmp_path / name).data)).mode == "RGB"
    assert_read_alike(tmp_path / name)


def test_transparency_is_put_on_white_and_a_page_stands_alone(tmp_path):
    SLOPE.save(tmp_path / "a.tif", save_all=True, append_images=[Image.new("RGBA", (4, 3))])
    data, _, frame, _ = vars(copy_picture(tmp_path / "a.tif", 1)).values()
    assert (frame, np.min(Image.open(BytesIO(data)))) == ((0, 0, 4, 3), 255)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    SLOPE.save(tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-30])
    with pytest.raises(InkappError, match="damaged"):
        copy_picture(tmp_path / name)


def test_the_sample_pictures_are_read_alike(shared):
    samples = shared / "annotation-files"
    paths = [*samples.glob("pngsuite/*.png"), *samples.glob("exif/*_[016].jpg")]
    assert len(paths) == 40
    for path in paths:
        assert_read_alike(path)


PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SECRET = b"Ada Secret"


def save_telling(path, orientation=1, **options):
    """Save a picture that names its author in every place that its format has."""
    exif, texts = Image.Exif(), PngInfo()
    exif.update(
        {0x0112: orientation, 0x013B: SECRET.decode(), 0x8825: {1: "N", 2: (5.0, 3.0, 1.0)}}
    )
    texts.add_text("Author", SECRET.decode())
    notes = {"exif": exif.tobytes(), "xmp": SECRET, "comment": SECRET, "pnginfo": texts}
    SLOPE.convert("RGB").save(path, icc_profile=PROFILE, **notes, **options)


def position_in(data):
    return Image.open(BytesIO(data)).getexif().get_ifd(ExifTags.IFD.GPSInfo)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", [1, 6])
def test_metadata_leaves_only_if_asked_and_the_profile_always(tmp_path, suffix, orientation):
    save_telling(path := tmp_path / f"a{suffix}", orientation)
    bare, kept = copy_picture(path).data, copy_picture(path, keep_metadata=True).data
    for data, is_kept in (bare, False), (as_jpeg(bare), False), (kept, True), (as_jpeg(kept), True):
        image = Image.open(BytesIO(data))
        assert (SECRET in data, bool(position_in(data))) == (is_kept, is_kept)
        assert (image.info["icc_profile"], image.getexif().get(0x0112, 1)) == (PROFILE, 1)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}])
def test_a_jpeg_loses_what_is_hidden_anywhere_and_keeps_its_coded_pixels(tmp_path, options):
    def segment(marker, body):
        return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body

    SLOPE.save(path := tmp_path / "a.jpg", **options)
    plain, digest = path.read_bytes(), pixel_digest(path)
    thumbnail = segment(0xE0, plain[6:18] + b"\x04\x01" + SECRET + b"..")
    blocks = b"".join(segment(each, b"\xff\xd9" + SECRET) for each in (*range(0xE0, 0xF0), 0xFE))
    path.write_bytes(plain[:2] + thumbnail + blocks + plain[20:-2] + blocks + plain[-2:] + SECRET)
    assert (copy_picture(path).data, pixel_digest(path)) == (plain, digest)


def test_a_png_loses_what_follows_its_end(tmp_path):
    SLOPE.save(path := tmp_path / "a.png")
    plain = path.read_bytes()
    path.write_bytes(plain + SECRET)
    assert copy_picture(path).data == plain


DEEP = np.arange(600, dtype=np.uint16).reshape(20, 30) * 7 + 300


@pytest.mark.parametrize(
    "values", [DEEP, np.dstack([DEEP, DEEP * 2, DEEP * 3]), DEEP.astype(np.float32) / 3]
)
def test_deep_values_survive_a_tiff_of_several_pages(tmp_path, values):
    pages = [each[..., ::-1] if each.ndim == 3 else each for each in (values * 0, values)]
    cv2.imwritemulti(str(path := tmp_path / "a.tif"), pages)
    assert np.array_equal(values_in(copy_picture(path, 1).data), values)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (6, -1)])
def test_deep_values_survive_being_turned(tmp_path, name, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(DEEP).save(tmp_path / name, exif=exif)
    assert np.array_equal(values_in(copy_picture(tmp_path / name).data), np.rot90(DEEP, turns))
